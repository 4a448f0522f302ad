"""What a host can see: metrics, the log, history, replays and load."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.clients import Native, WebSocket, assert_covers, seat_all, take_turns
from tests.processes import one_line_failure, run

STORES = sorted(Path(__file__).with_name("stores").glob("format-*.sql"))


def test_metrics_count_every_way_in_and_the_log_holds_no_token(serve):
    server = serve("arcade", "--web", "0", "--metrics", "0")
    players = [Native(server.port, "Ann"), WebSocket(server.ports["web"], "Bob")]
    seat_all(players, "CREATE tictactoe")
    players[1].do("MOVE A1", "error")
    take_turns(players, "A1 B1 A2 B2 A3")
    text = (
        urlopen(f"http://127.0.0.1:{server.ports['metrics']}/metrics").read().decode()
    )
    found = dict(re.findall(r"^twisted_games_(\S+) (\S+)$", text, re.M))
    expected = {
        'connections{way="tcp"}': "1.0",
        'connections{way="web"}': "1.0",
        'rooms{game="tictactoe"}': "1.0",
        'running_matches{game="tictactoe"}': "0.0",
        'matches_total{game="tictactoe"}': "1.0",
        'moves_total{game="tictactoe"}': "5.0",
        'moves_total{game="hangman"}': "0.0",
        'refusals_total{code="not_your_turn"}': "1.0",
        "commit_seconds_count": "8.0",
    }
    assert {name: found.get(name) for name in expected} == expected
    assert "reactor_lag_seconds_count" in found
    server.wait_for(r"of tictactoe \(Ann, Bob\) ended, finished: Ann won")
    assert not any(player.token in server.output for player in players)


@pytest.mark.slow
def test_history_and_replay_read_a_running_servers_store(serve, tmp_path):
    server = serve("tictactoe", "--store", "games.db")
    players = [Native(server.port, "Ann"), Native(server.port, "Bob")]
    seat_all(players)
    match = players[0].latest["start"]["match"]

    def tool(*words):
        return run("twisted-games", words[0], "games.db", *words[1:], cwd=tmp_path)

    take_turns(players, "A1 B1 A2 B2")
    assert "No finished match" in one_line_failure(tool("replay", match))
    take_turns(players, "A3")
    assert re.fullmatch(rf"{match} .* Ann, Bob  Ann won.\n", tool("history").stdout)
    assert tool("replay", match).stdout.endswith(
        "A(# # #)\nB O O .\nC . . .\nAnn won.\n"
    )
    for words in ("history",), ("replay", match):
        over_the_wire = players[0].do(" ".join(words), words[0])
        assert json.loads(tool(*words, "--json").stdout) == over_the_wire


def test_a_mistaken_store_is_one_line(tmp_path):
    for path in tmp_path / "missing.db", tmp_path, __file__:
        assert str(path) in one_line_failure(run("twisted-games", "history", path))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_load_reports_and_stays_out_of_the_history(serve):
    server = serve("arcade")
    for game in "tictactoe", "hangman":
        flags = "--game", game, "--matches", "5", "--seconds", "1", "--json"
        result = run("twisted-games", "load", "127.0.0.1", server.port, *flags)
        report = json.loads(result.stdout)
        assert report["moves"] > 0
        assert list(report["latency_ms"]) == ["p50", "p90", "p99", "p100"]
        assert "moves" in result.stderr
    visitor = Native(server.port)
    assert visitor.do("HISTORY", "history")["matches"] == []


@pytest.mark.slow
@pytest.mark.parametrize("script", STORES, ids=lambda path: path.stem)
def test_a_store_of_every_released_format_opens_whole(serve, tmp_path, script):
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript(script.read_text())
    expected = json.loads(script.with_suffix(".json").read_text())
    read = run("twisted-games", "history", tmp_path / "old.db", "--json")
    assert json.loads(read.stdout)["matches"] == expected["history"]
    server = serve("arcade", "--store", "old.db")
    visitor = Native(server.port)
    assert visitor.do("HISTORY", "history")["matches"] == expected["history"]
    for replay in expected["replays"]:
        assert_covers(visitor.do(f"REPLAY {replay['match']}", "replay"), replay)
    for token, state in expected["states"].items():
        found = Native(server.port).resume(token).expect("state", "room")
        assert_covers(found, state)
    for line, answer in expected.get("answers", ()):
        assert_covers(visitor.do(line, answer["event"]), answer)
    assert len(expected["states"]) >= 4
    assert "set aside" not in server.output

"""twisted-games tournament"""

import csv
import json
import os
import re
import shlex
import signal
import sys
from collections import Counter
from functools import partial
from itertools import combinations
from pathlib import Path

import pytest

from tests.clients import Native
from tests.processes import (
    BIN,
    EXAMPLES,
    PATIENCE,
    linux_only,
    one_line_failure,
    run,
    succeed,
)
from tests.tournaments import FIRST, faults, play, results, write
from twisted_games import events
from twisted_games.protocols.native import to_json
from twisted_games.tournament.programs import python_command
from twisted_games.tournament.schedule import one_round

CONNECT_FOUR = EXAMPLES / "connect_four.py"
#: As a program would be written for a server: it greets, plays once, and quits.
ONE_MATCH = f"""#!{sys.executable}
import json, sys

def wait_for(*kinds):
    return next(e for e in map(json.loads, sys.stdin) if e["event"] in kinds)

for line, answer in ("JSON", "hello"), ("NAME x", "named"), ("PLAY", "start"):
    print(line, flush=True)
    seat = wait_for(answer).get("seat")
while (event := wait_for("state", "end"))["event"] == "state":
    if seat in event["to_move"]:
        print("/AT", event["step"], event["moves"][-1], flush=True)
print("QUIT", flush=True)
"""


@pytest.fixture
def entrants(tmp_path):
    return partial(write, tmp_path)


@pytest.fixture
def tournament(tmp_path):
    return partial(play, tmp_path)


@pytest.mark.slow
def test_all_play_all_from_each_seat_and_the_replays_can_be_browsed(
    tournament, serve, tmp_path
):
    given = EXAMPLES / "entrants/first.sh", EXAMPLES / "entrants/middle.py", "easy"
    done = tournament(CONNECT_FOUR, *given, "--rounds", "2", "--json", "all.json")
    matches = json.loads((tmp_path / "all.json").read_text())["matches"]
    assert set(Counter(tuple(m["entrants"]) for m in matches).values()) == {2}
    assert (len(matches), done.returncode) == (12, 0)
    assert all(sum(match["points"]) == 1 for match in matches)
    assert "3 entrants will play 12 matches." in done.stderr
    assert re.search(r"\n\d\. +middle +\S+ +8 +\d +\d +\d +0\n", done.stdout)
    assert re.search(r"\n1  \w+ +-  +\S+ +\S+\n", done.stdout)
    page, history, replay = map(shlex.split, done.stdout.splitlines()[-3:])
    assert len(run(*history, cwd=tmp_path).stdout.splitlines()) == 12
    assert "played" in run(*replay, cwd=tmp_path).stdout
    assert page[-4:] == ["--interface", "127.0.0.1", "--web", "8000"]
    listed = Native(serve(*page[2:-4]).port).do("HISTORY", "history")["matches"]
    assert {m["match"]: m["players"] for m in listed} == {
        m["match"]: m["entrants"] for m in matches
    }


def test_each_format_links_to_the_entrants_matches_and_to_replays(
    entrants, tournament, tmp_path
):
    files = entrants({"Zoë Jr..py": FIRST, "a#b.py": "def choose(state): pass"})
    done = tournament("tictactoe", *files, "--csv", "all.csv", "--json", "all.json")
    page = "http://127.0.0.1:8000/"
    lists = {
        "Zoë Jr.": f"{page}#history/Zo%C3%AB%20Jr%2E",
        "a#b": f"{page}#history/a-b",
    }
    document = json.loads((tmp_path / "all.json").read_text())
    ids = [match["match"] for match in document["matches"]]
    replays = [f"{page}#replay/{match}" for match in ids]
    assert document["links"] == {
        "command": done.stdout.splitlines()[-3].strip(),
        "entrants": lists,
        "matches": dict(zip(ids, replays, strict=True)),
    }

    for entrant, link in lists.items():
        assert re.search(rf"\n{re.escape(entrant)} +{re.escape(link)}\n", done.stdout)
    assert f"such as {ids[0]})\n  {replays[0]}\n" in done.stdout

    with open(tmp_path / "all.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["entrant"]: row["replays"] for row in rows} == lists
    assert [row["first fault's replay"] for row in rows] == ["", replays[0]]


def test_a_report_has_no_links_if_no_replay_was_kept(tournament):
    done = tournament("tictactoe", "easy", "easy", "--store", "memory", "--json")
    assert json.loads(done.stdout)["links"] is None
    assert "No replay was kept." in done.stderr
    assert "http" not in done.stderr


@pytest.mark.slow
def test_a_crash_and_an_illegal_move_lose_and_are_explained(entrants, tournament):
    crash = "def choose(state):\n    return 1 / 0\n"
    files = entrants({"crash.py": crash, "illegal.py": "def choose(state): pass"})
    table, matches = results(tournament("tictactoe", *files, "easy", "--json"))
    [crashed] = faults(matches, "crash")
    [refused] = faults(matches, "illegal")
    assert crashed.endswith("crash.py:2: ZeroDivisionError: division by zero")
    assert "played 'None': None is not on the board" in refused
    assert table["easy"]["points"] == 4


@pytest.mark.slow
def test_a_faulty_entrant_loses_only_its_own_matches_and_is_told_why(
    entrants, tournament
):
    causes = {
        "crash.py": (
            "def choose(state):\n    return 1 / 0\n",
            r"crash.py:2: ZeroDivisionError",
        ),
        "exits.py": (
            "import os\ndef choose(s):\n    os._exit(3)\n",
            "exited with status 3",
        ),
        "asks.py": ("def choose(state):\n    return input()\n", "asks.py:2: EOFError"),
        "hang.py": (
            "import time\ndef choose(s):\n    time.sleep(99)\n",
            r"hang.py:3: time.sleep|no move in 3",
        ),
        "illegal.py": (
            "def choose(state):\n    pass\n",
            "played 'None': None is not on the board",
        ),
        "syntax.py": (
            "\ndef choose(state)\n",
            "did not load: .*syntax.py:2: SyntaxError",
        ),
        "empty.py": ("", "has no function choose"),
        "notes.txt": ("hello", "cannot be run: Permission denied"),
        "chatty": (
            "#!/bin/sh\nread a\nread b\necho thinking\n",
            "no command: 'thinking'",
        ),
        "parent": ("#!/bin/sh\nsleep 99 &\nexit 4\n", "status 4|no move in 3"),
        "broken": (
            "#!/bin/sh\nread a\nread b\necho line 4: oops >&2\nexit 2\n",
            "status 2: line 4: oops",
        ),
    }
    sound = {
        "random.py": FIRST,
        "prints.py": "import random\ndef choose(s):\n    print('MOVE 9' * 99999)\n"
        "    return random.choice(s.moves)\n",
        "once": ONE_MATCH,
    }
    files = entrants({name: text for name, (text, _) in causes.items()} | sound)
    done = tournament("tictactoe", *files, "--clock", "3", "--json")
    table, matches = results(done)
    for name, (_, cause) in causes.items():
        found = faults(matches, Path(name).stem)
        assert found and all(re.search(cause, fault) for fault in found), (name, found)
        assert all(fault in done.stderr for fault in found)
        assert table[Path(name).stem]["points"] == 0
    for name in "random", "prints", "once":
        assert faults(matches, name) == set()
        assert {table[name]["against"][Path(file).stem] for file in causes} == {2}


@pytest.mark.slow
def test_nobody_is_charged_for_loading_or_for_waiting(entrants, tournament):
    slow = "import time\ntime.sleep(2.5)\n" + FIRST
    clocked = FIRST.replace("return", "assert state.seconds_left >= 1\n    return")
    files = entrants({"slow.py": slow, "a.py": clocked, "b.py": clocked})
    table, _ = results(tournament("tictactoe", *files, "--clock", "2", "--json"))
    assert [one["faults"] for one in table.values()] == [0, 0, 0]


def test_moves_may_be_made_at_once(entrants, tournament):
    files = entrants({"a.py": FIRST, "b.py": FIRST.replace("0", "-1")})
    game = EXAMPLES / "rock_paper_scissors.py"
    table, _ = results(tournament(game, *files, "easy", "--json"))
    assert [(one["matches"], one["faults"]) for one in table.values()] == [(4, 0)] * 3


def test_choose_is_called_once_for_each_move_and_keeps_its_globals(
    entrants, tournament, tmp_path
):
    """Each sees the other's move while its own is on its way. Neither chooses again."""
    counts = (
        "calls = 0\n"
        "def choose(state):\n"
        "    global calls\n"
        "    calls += 1\n"
        "    open(__file__ + '.calls', 'w').write(str(calls))\n"
        "    return {!r}\n"
    )
    files = entrants({f"{hand}.py": counts.format(hand) for hand in ("rock", "paper")})
    game = EXAMPLES / "rock_paper_scissors.py"
    flags = "--rounds", "10", "--clock", "0", "--no-sandbox", "--json"
    table, matches = results(tournament(game, *files, *flags))
    assert table["paper"]["won"] == 20
    rounds = sum(sum(match["scores"]) for match in matches)
    assert [int((tmp_path / f"{file}.calls").read_text()) for file in files] == [
        rounds,
        rounds,
    ]


@pytest.mark.slow
def test_a_python_file_that_fails_after_a_match_is_blamed_in_plain_words(
    entrants, tournament
):
    """Unlike a program, it is not free to exit between matches."""
    fails_in_second_match = (
        "import os\n"
        "matches = 0\n"
        "def choose(state):\n"
        "    global matches\n"
        "    matches += state.step < 2\n"
        "    return state.moves[0] if matches == 1 else {}\n"
    )
    failures = {"exits": "os._exit(3)", "raises": "{}['key']", "blank": "' '"}
    files = entrants(
        {
            f"{name}/{name}.py": fails_in_second_match.format(failure)
            for name, failure in failures.items()
        }
    )
    found = {}
    for name, file in zip(failures, files, strict=True):
        _, matches = results(tournament("tictactoe", file, "easy", "--json"))
        [found[name]] = faults(matches, name)
    assert found.pop("exits") == "crashed: it exited with status 3"
    assert found.pop("blank") == "played '': A move cannot be blank."
    assert re.fullmatch(r"crashed: /.*/raises.py:6: KeyError: 'key'", found["raises"])


def test_a_python_file_is_run_by_a_program_that_speaks_the_native_protocol(
    entrants, tmp_path
):
    checks = "import sys\nassert 'twisted' not in sys.modules\nprint('noise')\n"
    [file] = entrants({"a.py": checks + FIRST})
    start = events.Start("m", "r", "nim", ("a", "b"), seat=0)
    first = events.State(0, None, (0,), ("take 1",), (), [])
    second = events.State(2, None, (0,), ("take 2",), (), [])
    told = start, first, first, second, events.Pong(), events.End((0,), "finished")
    lines = "".join(f"{to_json(event).decode()}\n" for event in told)
    said = succeed(*python_command(tmp_path / file), input=lines).splitlines()
    assert said == ["PLAY", "/AT 0 take 1", "PING", "/AT 2 take 2", "PING", "PLAY"]


@pytest.mark.slow
def test_a_table_of_four_plays_on_past_a_faulty_entrant(entrants, tournament):
    files = entrants({"a.py": FIRST, "b.py": FIRST.replace("0", "-1"), "c.py": "1 / 0"})
    table, matches = results(
        tournament(EXAMPLES / "hearts.py", *files, "easy", "--json")
    )
    assert len(matches) == 12
    assert {name: one["faults"] for name, one in table.items() if one["faults"]} == {
        "c": 12
    }
    assert (table["c"]["place"], table["a"]["score"] > 0) == (4, True)


@pytest.mark.slow
def test_hard_enters_and_a_game_of_one_goes_by_its_scores(entrants, tournament):
    table, _ = results(tournament("tictactoe", "hard", "easy", "easy", "--json"))
    assert (table["hard"]["lost"], sorted(table)) == (0, ["easy", "easy (2)", "hard"])
    counts = "def choose(state):\n    return state.step\n"
    stutters = "def choose(state):\n    return max(0, state.step - 600)\n"
    files = entrants({"slow/bot.py": stutters, "quick/bot.py": counts})
    table, _ = results(tournament("guessgame", *files, "--json"))
    assert [(name, one["place"]) for name, one in table.items()] == [
        ("quick/bot", 1),
        ("slow/bot", 2),
    ]


@pytest.mark.slow
def test_a_folder_stands_for_its_entrants(entrants, tournament):
    long = "smithjonathan_123456_connect_four"
    entrants(
        {f"subs/{long}.py": FIRST, f"subs/{long}-1.py": FIRST, "subs/README": "Hi"}
    )
    entrants({"subs/ann/bot.py": FIRST, "subs/ann/helper.py": "", "subs/.git/x": "#!"})
    done = tournament("tictactoe", "subs", "--json")
    assert sorted(results(done)[0]) == ["bot", long, f"{long}-1"]
    assert "Left out: subs/ann/helper.py has no choose." in done.stderr
    assert f"{long}-1 is smithjonath.._four-1." in done.stderr


def test_a_failed_entry_is_in_the_results_and_data_is_not_mentioned(
    entrants, tournament, tmp_path
):
    misspelt = FIRST.replace("choose", "chose")
    entrants({"class/ann/bot.py": FIRST, "class/ann/lib/helper.py": ""})
    entrants({"class/ann/book.json": "{}", "class/cy/Bot.java": ""})
    entrants({"class/dan/bot.py": misspelt, "class/eve.py": misspelt})
    done = tournament("tictactoe", "class", "easy", "--json", "all.json")
    left_out = [
        "class/cy/Bot.java is no program, as it has no #! line.",
        "class/dan/bot.py has no choose.",
        "class/eve.py has no choose.",
    ]
    assert "\n".join(["These did not enter:", *left_out, ""]) in done.stdout
    assert json.loads((tmp_path / "all.json").read_text())["left_out"] == left_out
    assert "book.json" not in done.stdout + done.stderr


@pytest.mark.slow
def test_a_match_that_never_ends_is_stopped(entrants, tournament):
    files = entrants({"stuck.py": "def choose(state):\n    return 0\n"})
    for _ in range(3):  # Its one guess may be right.
        [match] = results(tournament("guessgame", *files, "--json"))[1]
        if match["reason"] != "finished":
            break
    assert match["faults"] == ["made 5,000 moves, to no end"]


def test_a_name_stays_text_in_a_spreadsheet(entrants, tournament, tmp_path):
    names = ["=1+1", "@Zoë", "-a,b", "+\x1b[2Jc"]
    files = entrants({f"./{name}.py": FIRST for name in names})
    done = tournament("tictactoe", *files, "--csv", "marks.csv")
    assert "\x1b" not in done.stdout
    with open(tmp_path / "marks.csv", encoding="utf-8-sig", newline="") as file:
        heads, *rows = csv.reader(file)
    shown = ["'=1+1", "'@Zoë", "'-a,b", "'+c"]
    assert (heads[-6:-2], [row[1] for row in rows]) == (shown, shown)
    assert rows[0][2:8] == ["3", "6", "3", "0", "3", "0"]


@pytest.mark.slow
def test_a_mistaken_command_is_one_line_and_harms_nothing(
    entrants, tournament, serve, tmp_path
):
    entrants({"a.py": FIRST, "b.py": FIRST})
    server = serve("arcade", "--store", "club.db")
    Native(server.port, "Ann").do("/REGISTER plum jam on toast", "account")
    server.stop()
    for words, cause in {
        "a.py": "needs 2 entrants",
        "a.py c.py": "c.py does not exist",
        "--csv a.py b.py easy": "would write over a.py",
        "a.py b.py --csv nowhere/marks.csv": "No such file",
        "a.py b.py --option size=4": "has no option size",
        "a.py b.py --store club.db": "Give another --store",
    }.items():
        assert cause in one_line_failure(tournament("tictactoe", *words.split()))
    assert (tmp_path / "a.py").read_text() == FIRST


SPAWNS = """
import subprocess, time
alive = open("alive", "w")
subprocess.Popen(["sleep", "1000"], stdout=alive)
def choose(state):
    print("thinking", file=alive, flush=True)
    {}
"""


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize(
    "ending",
    [
        None,
        signal.SIGINT,
        pytest.param(signal.SIGTERM, marks=pytest.mark.slow),
        signal.SIGKILL,
    ],
)
def test_no_unconfined_process_is_left_however_it_ends(
    entrants, spawn, tmp_path, ending
):
    """The pipe reads as ended only once all that have it open are gone."""
    os.mkfifo(tmp_path / "alive")
    last = "time.sleep(1000)" if ending else "return state.moves[0]"
    files = entrants({"a.py": SPAWNS.format(last)})
    running = spawn(
        BIN / "twisted-games",
        "tournament",
        "tictactoe",
        *files,
        "easy",
        "--clock",
        PATIENCE * 10,
        "--no-sandbox",
    )
    with open(tmp_path / "alive") as alive:
        assert alive.readline() == "thinking\n"
        status = running.stop(ending) if ending else running.wait()
        assert set(alive) <= {"thinking\n"}
    assert status == {None: 0, signal.SIGINT: 130}.get(ending, -(ending or 0))
    assert "Traceback" not in running.output
    assert ("stopped after 0 of 2" in running.output) == (ending == signal.SIGINT)


@pytest.mark.parametrize(
    ("count", "seats", "teams"),
    [(4, 4, 2), (5, 3, 0), (6, 4, 0), (12, 4, 2), (30, 4, 0)],
)
def test_a_schedule_for_more_than_two_is_balanced(count, seats, teams):
    tables = one_round(count, seats, teams)
    assert all(len(set(table)) == seats for table in tables)
    sittings = Counter(place for table in tables for place in enumerate(table))
    assert (len(sittings), set(sittings.values())) == (count * seats, {count - 1})
    groups = [tables] + [
        [t[side::teams] for t in tables for side in range(teams)]
    ] * bool(teams)
    for group in groups:
        met = Counter(pair for some in group for pair in combinations(sorted(some), 2))
        assert len(met) == count * (count - 1) / 2
        assert max(met.values()) - min(met.values()) <= 2

"""What was written against a released version, or by it, keeps working."""

import subprocess
import sys

import pytest

from tests.clients import Native, seat_all, take_turns
from tests.processes import BIN, ROOT, run, succeed
from tests.terminals import program

RELEASES = ["efe7356"]
BOT = """
import sys
from twisted_games.bot import Bot
bot = Bot("tictactoe", lambda state: state.moves[0])
print(bot.play("127.0.0.1", int(sys.argv[1]), against="hard"))
"""


@pytest.fixture(scope="module", params=RELEASES)
def released(request, tmp_path_factory):
    """The bin folder of an environment that has the release."""
    git, folder = program("git"), tmp_path_factory.mktemp("release")
    if subprocess.run([git, "cat-file", "-e", request.param], cwd=ROOT).returncode:
        pytest.skip("needs the repository's history")
    succeed(sys.executable, "-m", "venv", folder)
    succeed(folder / "bin/pip", "install", f"git+file://{ROOT}@{request.param}")
    return folder / "bin"


@pytest.fixture(params=["released client", "released server"])
def sides(request, released):
    """The client's bin folder, and the server's."""
    return (released, BIN) if request.param == "released client" else (BIN, released)


def test_the_terminal_clients_play(serve, words, tmp_path, sides):
    client, server = sides
    arcade = serve("arcade", bin=server).port
    own = {
        game: serve(game, *flags, bin=server).port
        for game, flags in [("guessgame", ()), ("tictactoe", ()), ("hangman", words)]
    }
    cells = ["A1", "A2", "A3", "B1", "B3", "C1"]
    for game, port, flags, lines, ending in [
        ("guessgame", own["guessgame"], [], range(501), "Correct!"),
        ("guessgame", arcade, [], range(501), "Correct!"),
        ("tictactoe", own["tictactoe"], ["--bot"], cells, "Your opponent won"),
        ("hangman", own["hangman"], [], ["A", "create", "start", "word banana"], "won"),
        ("hangman", arcade, [], ["word zzz"], "Nobody won."),
    ]:
        typed = "".join(f"{line}\n" for line in lines)
        command = "twisted-games", "play", game, "127.0.0.1", port, *flags
        played = run(*command, bin=client, input=typed, cwd=tmp_path)
        assert (played.returncode, played.stderr) == (0, "")
        assert ending in played.stdout


def test_a_bot_and_a_load_play(serve, tmp_path, sides):
    client, server = sides
    port = serve("tictactoe", bin=server).port
    assert run("python", "-c", BOT, port, bin=client, cwd=tmp_path).stdout == "lost\n"
    load = "load", "127.0.0.1", port, "--matches", "2", "--seconds", "0.3"
    assert "a second" in run("twisted-games", *load, bin=client, cwd=tmp_path).stdout


def test_its_store_resumes_and_replays(serve, released):
    old = serve("arcade", "--store", "games.db", bin=released)
    games = {"tictactoe": "B2 A1", "hangman": "E A", "guessgame": "0"}
    seated, replays = {}, {}
    for game, moves in games.items():
        players = [Native(old.port) for _ in moves.split()]
        seat_all(players, f"CREATE {game}")
        take_turns(players, moves)
        finished = players[0].latest["start"]["match"]
        for player in players:
            player.send("RESIGN")
        players[0].expect("end")
        replays[finished] = Native(old.port).do(f"REPLAY {finished}", "replay")

        players = seated[game] = [Native(old.port) for _ in players]
        seat_all(players, f"CREATE {game}")
        take_turns(players, moves)
    history = Native(old.port).do("HISTORY", "history")
    old.kill()

    new = serve("arcade", "--store", "games.db")
    assert_covers(Native(new.port).do("HISTORY", "history"), history)
    for id, replay in replays.items():
        assert_covers(Native(new.port).do(f"REPLAY {id}", "replay"), replay)
    for game, move in zip(games, ("C3", "O", "500"), strict=True):
        players = [Native(new.port).resume(p.token) for p in seated[game]]
        for player, before in zip(players, seated[game], strict=True):
            before.latest["state"].pop("seconds_left", None)
            assert_covers(player.expect("state"), before.latest["state"])
        if players[0].latest["state"]["to_move"]:
            take_turns(players, move)


def assert_covers(new, old):
    """The same, but that objects may have gained keys."""
    if isinstance(old, dict):
        for key in old:
            assert_covers(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_covers(*pair)
    else:
        assert new == old

"""What was written against a released version, or by it, keeps working."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from random import Random

import pytest

from tests.clients import Native, assert_covers, seat_all, take_turns
from tests.processes import EXAMPLES, KILLED, ROOT, run, succeed
from tests.terminals import program
from twisted_games.store.interface import FORMAT

pytestmark = pytest.mark.slow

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
    succeed(
        folder / "bin/pip", "install", "chess", f"git+file://{ROOT}@{request.param}"
    )
    return folder / "bin"


def test_the_released_terminal_clients_play(serve, words, tmp_path, released):
    arcade = serve("arcade").port
    own = {
        game: serve(game, *flags).port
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
        played = run(*command, bin=released, input=typed, cwd=tmp_path)
        assert (played.returncode, played.stderr) == (0, "")
        assert ending in played.stdout


def test_a_released_bot_and_load_play(serve, tmp_path, released):
    port = serve("tictactoe").port
    assert run("python", "-c", BOT, port, bin=released, cwd=tmp_path).stdout == "lost\n"
    load = "load", "127.0.0.1", port, "--matches", "2", "--seconds", "0.3"
    assert "a second" in run("twisted-games", *load, bin=released, cwd=tmp_path).stdout


#: Every bundled game and example, in one file.
GAMES = """
import sys
sys.path.append("examples")
import chess_game, connect_four, liars_dice, rock_paper_scissors
from twisted_games.games.guess.rules import Guess
from twisted_games.games.hangman.rules import Hangman
from twisted_games.games.tictactoe.rules import TicTacToe

class A(Guess): pass
class B(Hangman): pass
class C(TicTacToe): pass
class D(chess_game.Chess): pass
class E(connect_four.ConnectFour): pass
class F(liars_dice.LiarsDice): pass
class G(rock_paper_scissors.RockPaperScissors): pass
"""


def play_some(players, luck, most):
    for _ in range(most):
        movers = players[0].latest["state"]["to_move"]
        if movers:
            moves = players[movers[0]].latest["state"]["moves"]
            take_turns(players, [luck.choice(moves or ["7"])])


def views_of(replay):
    return [state["view"] for state in replay["states"]]


def fill_with_matches(server, luck):
    """Of each game, finish one match and begin another. Return players and replays."""
    seated, replays = [], {}
    for game in Native(server.port).do("GAMES", "games")["games"]:
        for most in 40, 2:
            players = [Native(server.port) for _ in range(min(2, game["players"][-1]))]
            seat_all(players, f"CREATE {game['game']}")
            play_some(players, luck, most)
            if most == 2:
                seated.append(players)
                continue
            for player in players:
                player.send("RESIGN")
            players[0].expect("end")
            id = players[0].latest["start"]["match"]
            replays[id] = Native(server.port).do(f"REPLAY {id}", "replay")
    return seated, replays


def kill_the_migration_at_each_statement(tmp_path):
    for statement in range(1, 99):
        if run("python", "-c", KILLED, statement, cwd=tmp_path).returncode != -9:
            assert statement > 12
            break
        assert (
            "Traceback"
            not in run("twisted-games", "history", "games.db", cwd=tmp_path).stderr
        )


@pytest.mark.parametrize("killed", [False, True], ids=["at once", "after kills"])
def test_its_store_migrates_resumes_and_replays(serve, released, tmp_path, killed):
    (tmp_path / "games.py").write_text(GAMES)
    archive = subprocess.check_output(
        ["git", "archive", RELEASES[0], "examples"], cwd=ROOT
    )
    subprocess.run(["tar", "x"], input=archive, cwd=tmp_path, check=True)
    old = serve("game", "games.py", "--store", "games.db", bin=released)
    luck = Random(0)
    seated, replays = fill_with_matches(old, luck)
    history = Native(old.port).do("HISTORY", "history")
    old.kill()
    assert len(seated) == len(replays) == 7

    if killed:
        kill_the_migration_at_each_statement(tmp_path)

    new = serve("game", "games.py", "--store", "games.db")
    assert_covers(Native(new.port).do("HISTORY", "history"), history)
    for id, replay in replays.items():
        again = Native(new.port).do(f"REPLAY {id}", "replay")
        assert_covers(again, replay)
        if replay["game"] not in ("guessgame", "hangman", "tictactoe"):
            assert views_of(again) == views_of(replay)
    for before in seated:
        players = [Native(new.port).resume(player.token) for player in before]
        for player, earlier in zip(players, before, strict=True):
            earlier.latest["state"].pop("seconds_left", None)
            assert_covers(player.expect("state"), earlier.latest["state"])
        play_some(players, luck, 2)
    assert "set aside" not in new.output
    new.kill()
    shutil.copytree(EXAMPLES, tmp_path / "examples", dirs_exist_ok=True)
    redrawn = serve("game", "games.py", "--store", "games.db")
    for id in replays:
        assert "why" not in Native(redrawn.port).do(f"REPLAY {id}", "replay")
    assert "set aside" not in redrawn.output
    with closing(sqlite3.connect(tmp_path / "games.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT,)

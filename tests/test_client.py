"""The client that plays any game."""

import subprocess

import pytest

from tests.clients import Native
from tests.plot import PLOT
from tests.processes import BIN, EXAMPLES, one_line_failure, run


@pytest.mark.slow
def test_it_completes_moves_and_comes_back_after_a_crash(serve, terminal):
    server = serve("game", EXAMPLES / "rock_paper_scissors.py", "--store", "games.db")
    command = (
        "play",
        "rps",
        "127.0.0.1",
        server.port,
        "--name",
        "Ann",
        "--option",
        "wins=1",
    )
    ann, bob = terminal(BIN / "twisted-games", *command), Native(server.port, "Bob")
    ann.shows("Waiting for an opponent")
    bob.do("PLAY wins=1", "state")
    ann.shows("rock paper scissors")
    ann.type("sc\t")
    ann.ends_with("> scissors")
    server.kill()
    ann.shows("Reconnecting")
    server.start_again()
    ann.shows("Reconnected.")
    ann.answer("> scissors", "")
    Native(server.port).resume(bob.token).do("MOVE paper", "end")
    ann.shows("You won!")
    ann.type("\x04")
    assert ann.wait() == 0


@pytest.mark.slow
def test_it_holds_back_a_line_that_was_begun_for_fewer_and_agrees_to_a_draw(
    serve, terminal, tmp_path
):
    (tmp_path / "plot.py").write_text(PLOT)
    server = serve("game", "plot.py")
    bob, cat = Native(server.port, "Bob"), Native(server.port, "Cat")
    code = bob.do("CREATE", "room")["room"]
    command = "play", "plot", "127.0.0.1", server.port, "--name", "Ann", "--join", code
    ann = terminal(BIN / "twisted-games", *command)
    bob.expect("room", players=["Bob", "Ann"])
    cat.do(f"JOIN {code}", "room")
    bob.do("START", "state")
    ann.shows("Your chat now goes only to Bob.")
    ann.type("SAY in time\r")
    bob.expect("chat", text="in time", aside=True)
    ann.type("SAY too la")
    bob.do("MOVE wake", "state")
    ann.shows("Everyone hears your chat now.")
    ann.type("te\r")
    ann.shows("That was not sent")
    ann.type("SAY good morning\r")
    assert cat.expect("chat")["text"] == "good morning"

    bob.do("/DRAW", "draw")
    cat.do("/DRAW", "draw", asked=["Bob", "Cat"])
    ann.shows("Offering a draw: Bob, Cat.")
    ann.type("/DRAW\r")
    ann.shows("The players agreed to a draw.")


@pytest.mark.slow
def test_it_gives_up_on_a_server_that_does_not_come_back(serve, spawn):
    server = serve("tictactoe")
    command = "play", "tictactoe", "127.0.0.1", server.port, "--reconnect", "1"
    client = spawn(BIN / "twisted-games", *command, stdin=subprocess.PIPE)
    client.wait_for("Waiting")
    server.kill()
    assert client.wait() == 1
    assert client.output.endswith("the server has not come back.\n")


@pytest.mark.slow
def test_local_play_needs_no_server_and_leaves_no_file(tmp_path):
    def play(game, lines):
        result = run(
            "twisted-games", "play", "--local", game, input=lines, cwd=tmp_path
        )
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    assert "won" in play(EXAMPLES / "rock_paper_scissors.py", "rock\n" * 60)
    assert "Your opponent won" in play("tictactoe", "A1\nA2\nA3\nB1\nB3\nC1\nC2\nC3\n")
    assert "Nobody won" in play("hangman", "word zzz\n")
    assert "Correct!" in play("guessgame", "".join(f"{n}\n" for n in range(501)))
    assert list(tmp_path.iterdir()) == []


def test_a_game_with_no_bots_is_played_at_one_keyboard(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from twisted_games.test.games import Auction\nclass Mine(Auction): pass\n"
    )
    result = run(
        "twisted-games", "play", "--local", tmp_path / "mine.py", input="x\n1\n2\n"
    )
    assert "Bid a number." in result.stdout
    assert "To player 2: It is worth" in result.stdout.partition("player 1> 1")[2]
    assert result.stdout.endswith("player 2 won.\n")
    result = run(
        "twisted-games", "play", "--local", tmp_path / "mine.py", input="quit\n1\n"
    )
    assert result.stdout.endswith("player 1> quit\n")


def test_a_fault_at_one_keyboard_gives_its_line(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from twisted_games.test.games import Auction, Illegal\n"
        "class Mine(Auction):\n"
        "    def play(self, seat, move): raise Illegal('No.')\n"
    )
    result = run("twisted-games", "play", "--local", tmp_path / "mine.py", input="1\n")
    assert "mine.py:3: Illegal: No. (only parse can refuse a move)" in result.stderr


@pytest.mark.slow
def test_mistakes_are_one_line(serve):
    address = "127.0.0.1", serve("tictactoe").port
    for words, cause in [
        (["dance"], "dance"),
        (["play"], "GAME"),
        (["play", "x", "localhost", "99999"], "99999"),
        (["play", "--local", "nothing"], "No game called nothing"),
        (["play", "chess", *address], "There is no game chess"),
        (["play", "tictactoe", *address, "--join", "BBBBB"], "no room BBBBB"),
        (["play", "tictactoe", *address, "--name", "<b>"], "A name is"),
        (["check", "missing.py"], "no such file"),
        (["new", "not a name"], "name"),
        (["new", "hangman"], "taken"),
        (["load", *address, "--game", "chess"], "tictactoe"),
    ]:
        assert cause in one_line_failure(run("twisted-games", *words))


@pytest.mark.slow
@pytest.mark.parametrize(
    "game, flags", [("nim", []), ("nim", ["--login", "Ann"]), ("guessgame", [])]
)
def test_at_a_port_with_another_wire_format_it_suggests_netcat(serve, game, flags):
    port = serve("hangman").port
    played = run("twisted-games", "play", game, "127.0.0.1", port, *flags, input="1\n")
    assert played.returncode == 1
    [line] = played.stderr.splitlines()
    assert line.startswith("That port does not")
    assert line.endswith(f"use netcat: nc 127.0.0.1 {port}")

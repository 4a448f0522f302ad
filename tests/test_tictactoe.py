"""Tic-tac-toe's operator and client, with real processes."""

import re
import subprocess

import pytest

from tests.clients import Native, take_turns
from tests.processes import BIN, run

ASK = "([ABC][123]): "
WAITING = "Waiting for opponent to connect...."
WON, LOST = "Congratulations, you won!", "Your opponent won the game!"
TIE = "The game is a tie!"


def operator_at(terminal, *flags):
    command = BIN / "twistd", "-n", "tictactoe", "--interface", "127.0.0.1"
    operator = terminal(*command, *flags or ("--port", "0"))
    operator.shows("aiting for opponent" if not flags else "Listening on")
    return operator, int(re.match(r"Listening on 127.0.0.1:(\d+)", operator.text)[1])


def client_at(terminal, port, **env):
    return terminal(
        BIN / "twisted-games", "play", "tictactoe", "127.0.0.1", port, **env
    )


def alternate(first, second, moves):
    for number, move in enumerate(moves.split()):
        (second if number % 2 else first).answer(ASK, move)


@pytest.mark.slow
def test_the_two_screens_through_wrong_moves_wins_and_a_tie(terminal):
    operator, port = operator_at(terminal)
    client = client_at(terminal, port)
    alternate(client, operator, "A1 B2")
    client.answer(ASK, "B2")
    client.answer(ASK, "D4")
    client.ends_with("D4 is not on the board.\nEnter a move([ABC][123]):")
    assert client.text == (
        "  1 2 3\nA . . .\nB . . .\nC . . .\n"
        "Enter a move([ABC][123]): A1\n"
        "  1 2 3\nA # . .\nB . . .\nC . . .\n"
        "Wait for your opponent move (don't type anything)!\n"
        "  1 2 3\nA # . .\nB . O .\nC . . .\n"
        "Your opponent played B2, your move([ABC][123]): B2\n"
        "B2 is already taken.\n"
        "Enter a move([ABC][123]): D4\n"
        "D4 is not on the board.\n"
        "Enter a move([ABC][123]):"
    )
    assert re.sub(r"\d{4,}", "PORT", operator.text).startswith(
        f"Listening on 127.0.0.1:PORT\n{WAITING}\n"
        "Receive opponent connection from ('127.0.0.1', PORT)\n"
        "  1 2 3\nA . . .\nB . . .\nC . . .\n"
        "Waiting for opponent's first move. Don't type anything!\n"
        "  1 2 3\nA # . .\nB . . .\nC . . .\n"
        "Your opponent played A1, your move([ABC][123]): B2"
    )
    client.answer(ASK, "a 2")
    operator.answer(ASK, "2a")
    operator.shows("A2 is already taken.")
    alternate(operator, client, "C3 3A")

    for moves, clients_end, operators_end in [
        ("", f"A # # #\nB . O .\nC . . O\n{WON}", LOST),
        ("A1 B1 A2 B2 C3 B3", LOST, WON),
        ("A1 B2 A2 A3 C1 B1 B3 C2 C3", TIE, TIE),
    ]:
        if moves:
            client = client_at(terminal, port)
            alternate(client, operator, moves)
        assert client.wait() == 0
        assert client.text.endswith(clients_end)
        operator.ends_with(f"{operators_end}\n{WAITING}")
    operator.type("\x03")
    operator.wait()
    assert "twistd" not in operator.text


def test_a_line_typed_out_of_turn_is_dropped(terminal):
    operator, port = operator_at(terminal)
    client = client_at(terminal, port)
    client.ends_with(ASK)
    operator.type("C3\r")
    operator.shows("that line was dropped")
    client.answer(ASK, "A1")
    client.shows("Wait for your opponent")
    client.type("C2\r")
    client.shows("that line was dropped")
    operator.answer(ASK, "B2")
    client.ends_with("B . O .\nC . . .\nYour opponent played B2, your move" + ASK)
    client.type("\x04")
    assert client.wait() == 0
    operator.ends_with(f"Your opponent left the game.\n{WON}\n{WAITING}")


@pytest.mark.slow
def test_either_side_offers_a_draw_out_of_turn_and_the_other_accepts(terminal):
    operator, port = operator_at(terminal)
    offer = "Your opponent offers a draw. Type /DRAW to accept, or play on.\n"
    client = client_at(terminal, port)
    client.ends_with(ASK)
    operator.type("/DRAW\r")
    operator.shows("You have offered a draw.")
    client.ends_with(f"{offer}Enter a move{ASK}")
    client.answer(ASK, "A1")
    client.shows("The offer of a draw has lapsed.")
    client.type("/draw\r")
    operator.ends_with(f"{offer}Your opponent played A1, your move{ASK}")
    operator.answer(ASK, "/DRAW")
    assert client.wait() == 0
    assert client.text.endswith(TIE)
    operator.ends_with(f"{TIE}\n{WAITING}")


@pytest.mark.slow
def test_the_client_asks_for_a_takeback_and_the_operator_agrees(terminal):
    operator, port = operator_at(terminal)
    client = client_at(terminal, port)
    client.answer(ASK, "A1")
    operator.ends_with(ASK)
    client.type("/undo\r")
    operator.shows("Your opponent asks for a takeback. Type /UNDO to agree")
    operator.answer(ASK, "/UNDO")
    client.shows("last move was taken back.")
    client.answer(f"C . . .\nEnter a move{ASK}", "B2")
    operator.ends_with(f"Your opponent played B2, your move{ASK}")


@pytest.mark.slow
def test_a_draw_is_agreed_from_pipes(serve):
    server = serve("tictactoe", "--console", stdin=subprocess.PIPE)
    server.type("/DRAW\nB2\n")
    server.wait_for(WAITING)
    address = "127.0.0.1", server.port
    client = run("twisted-games", "play", "tictactoe", *address, input="A1\n/DRAW\n")
    assert (client.returncode, client.stderr) == (0, "")
    assert client.stdout.endswith(f"{TIE}\n")
    server.wait_for(f"{TIE}\n{WAITING}")


def test_others_are_paired_and_one_left_waiting_gets_the_operator_next(terminal):
    operator, port = operator_at(terminal)
    ann, bob, cat, dan = (Native(port, name) for name in ("Ann", "Bob", "Cat", "Dan"))
    assert ann.do("PLAY", "start")["players"] == ["Ann", "operator"]
    bob.do("PLAY", "waiting")
    assert cat.do("PLAY", "start")["players"] == ["Bob", "Cat"]
    dan.do("PLAY", "waiting")
    ann.send("QUIT")
    assert dan.expect("start")["players"] == ["Dan", "operator"]

    operator.shows("Receive opponent", times=2)
    operator.type("\x04")
    dan.expect("end", winners=[0], reason="resigned")
    bob.expect("state")
    cat.expect("state")
    take_turns([bob, cat], "A1 B1 A2 B2 A3")
    dan.do("PLAY", "waiting")


def test_both_sides_play_from_pipes(serve):
    server = serve("tictactoe", "--console", stdin=subprocess.PIPE)
    server.type("A1\nB1\nB2\n")
    server.process.stdin.close()
    server.wait_for(WAITING)
    address = "127.0.0.1", server.port
    client = run("twisted-games", "play", "tictactoe", *address, input="A1\nA2\nA3")
    assert (client.returncode, client.stderr) == (0, "")
    assert "Your opponent played B2, your move([ABC][123]): A3\n" in client.stdout
    assert client.stdout.endswith(f"{WON}\n")
    assert "\x1b" not in client.stdout
    server.wait_for(rf"A1\nA1 is already taken.\n(?s:.*){LOST}\n{WAITING}\n$")
    assert "Serving tictactoe" in (server.folder / "tictactoe.log").read_text()


def test_piped_lines_wait_for_a_prompt_when_an_opponent_has_left(serve):
    server = serve("tictactoe", "--console", stdin=subprocess.PIPE)
    ann, bob = Native(server.port), Native(server.port)
    server.wait_for(WAITING)
    ann.do("PLAY", "state")
    ann.do("MOVE A1", "state")
    server.wait_for("played A1")
    ann.do("QUIT", "bye")
    server.wait_for(f"{WON}\n{WAITING}")
    server.type("B2\nC3\n")
    bob.do("PLAY", "state")
    for mine, theirs in ("A1", "B2"), ("A2", "C3"):
        bob.do(f"MOVE {mine}", "state", last={"seat": 1, "move": theirs})


def test_client_and_operator_come_back_after_a_crash(terminal):
    operator, port = operator_at(terminal, "--port", "0", "--store", "games.db")
    client = client_at(terminal, port)
    alternate(client, operator, "A1 B1 A2")
    operator.ends_with("played A2, your move" + ASK)
    operator.child.kill(9)
    operator.wait()
    client.shows("Reconnecting")
    operator, _ = operator_at(terminal, "--port", port, "--store", "games.db")
    client.shows("Reconnected.")
    alternate(operator, client, "B2 A3")
    assert client.wait() == 0
    assert client.text.endswith(WON)


def test_a_server_in_the_background_of_a_terminal_has_no_console(terminal):
    server = f"{BIN}/twistd -n tictactoe --port 0 --interface 127.0.0.1"
    shell = terminal("bash", "-mc", f"{server} & read; kill $!; wait")
    shell.shows("Serving tictactoe")
    Native(int(re.search(r"127.0.0.1:(\d+)", shell.text)[1])).do("PLAY", "waiting")
    shell.type("\r")
    assert shell.wait() == 0

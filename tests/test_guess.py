"""Guess the Number, with real processes."""

import socket
import subprocess

import pytest

from tests.clients import Lines
from tests.processes import BIN, one_line_failure, run
from tests.terminals import program

PROMPT = "Your guess (0-500): "


def find_the_number(is_higher):
    """`is_higher` answers a guess with True, False, or None if it is right."""
    low, high, attempts = 0, 500, 1
    while (higher := is_higher(guess := (low + high) // 2)) is not None:
        low, high = (guess + 1, high) if higher else (low, guess - 1)
        attempts += 1
    return attempts


def test_several_rounds_and_the_summary_after_a_half_close(serve):
    ann, scores = Lines(serve("guessgame").port), []
    for _ in range(5):
        ann.send("START")
        hints = {"TOO_LOW": True, "TOO_HIGH": False}
        scores.append(find_the_number(lambda n, h=hints: h.get(ann.ask(f"GUESS {n}"))))
        assert ann.transcript[-1] == b"CORRECT %d %d\n" % (scores[-1], min(scores))
    ann.socket.shutdown(socket.SHUT_WR)
    assert ann.rest() == [f"Your best score this session: {min(scores)} attempts"]


def test_netcat_gets_every_reply_to_piped_input(serve):
    command = [program("nc"), "-N", "127.0.0.1", str(serve("guessgame").port)]
    guesses = "\n".join(f"GUESS {n}" for n in range(501))
    output = subprocess.run(
        command, input=f"START\n{guesses}", text=True, capture_output=True, timeout=60
    ).stdout.splitlines()
    attempts = output.count("TOO_LOW") + 1
    assert len(output) == 502
    assert output[-1] == f"Your best score this session: {attempts} attempts"


@pytest.mark.slow
def test_the_client_plays_rounds_at_a_terminal(serve, terminal):
    for server in serve("guessgame"), serve("arcade"):
        ann = terminal(
            BIN / "twisted-games", "play", "guessgame", "127.0.0.1", server.port
        )

        def is_higher(guess, ann=ann):
            ann.answer(PROMPT, guess)
            ann.wait_until(lambda text: text.endswith(("0-500):", "(y/n)")))
            hints = {"The number is higher": True, "The number is lower": False}
            return hints.get(ann.text.splitlines()[-2])

        ann.answer(PROMPT, "lots")
        ann.shows("Please enter a whole number from 0 to 500.")
        first = find_the_number(is_higher)
        ann.shows(f"Correct! You found it in {first} attempts. Best: {first} attempts.")
        ann.answer("Play again? (y/n) ", "y")
        best = min(first, find_the_number(is_higher))
        ann.type("\x03")
        assert ann.wait() == 0
        assert ann.text.endswith(f"Your best score this session: {best} attempts")


def test_the_client_plays_from_a_pipe_against_a_server_with_no_summary(spawn):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = "play", "guessgame", "127.0.0.1", listener.getsockname()[1]
        client = spawn(BIN / "twisted-games", *command, stdin=subprocess.PIPE)
        client.type("250\n400\n321\nn\n")
        server = Lines(over=listener.accept()[0])
    assert [server.read(), server.read()] == ["START", "GUESS 250"]
    assert server.ask("TOO_LOW") == "GUESS 400"
    assert server.ask("TOO_HIGH") == "GUESS 321"
    assert server.ask("CORRECT 3 3") == "QUIT"
    server.close()
    assert client.wait() == 0
    assert client.output.splitlines() == [
        PROMPT + "250",
        "The number is higher",
        PROMPT + "400",
        "The number is lower",
        PROMPT + "321",
        "Correct! You found it in 3 attempts. Best: 3 attempts.",
        "Play again? (y/n) n",
        "Your best score this session: 3 attempts",
    ]


@pytest.mark.slow
def test_a_refused_or_lost_connection_is_one_line_and_status_1(serve, spawn):
    server = serve("guessgame")
    address = "127.0.0.1", server.port
    client = spawn(
        BIN / "twisted-games", "play", "guessgame", *address, stdin=subprocess.PIPE
    )
    client.type("0\n")
    client.wait_for("higher|Correct")
    server.kill()
    assert client.wait() == 1
    assert client.output.endswith("\nThe connection to the server was lost.\n")
    for game in "guessgame", "tictactoe", "hangman", "other":
        result = run("twisted-games", "play", game, *address)
        assert "Connection refused" in one_line_failure(result)
        assert result.returncode == 1

"""Hangman, with real processes."""

import json
import re
import socket

import pytest

from tests.clients import Hangman
from tests.processes import BIN, one_line_failure, run


def all_get(players, event):
    return [player.expect(event) for player in players][-1]


def gather(host, others):
    room = host.do(f"room create Fruit {host.id} hard", "RoomCreated")["data"]["uid"]
    for count, other in enumerate(others, 1):
        other.send(f"room join {room} {other.id}")
        all_get([host, *others[:count]], "RoomChanged")
    return room


def test_three_players_through_kick_chat_a_wrong_word_a_win_and_no_win(serve, words):
    server = serve("hangman", *words)
    ann, bob, cat, dan = (Hangman(server.port, n) for n in ("Ann", "Bob", "Cat", "Dan"))
    players = [ann, bob, cat]
    room = gather(ann, [bob, dan, cat])
    ann.send(f"room kick {room} {ann.id} 1")
    assert all_get(players, "RoomChanged")["data"]["players"] == ["Bob", "Cat", "Ann"]
    dan.expect("RoomDeleted")
    bob.send(f"room send_msg {room} {bob.id} olá a todos")
    assert all_get(players, "RoomMessageReceived")["data"]["message"] == "olá a todos"

    ann.send(f"room start_game {room} {ann.id}")
    game = all_get(players, "GameStarted")["data"]["uid"]
    ann.send(f"game guess_word {game} {ann.id} cabana")
    all_get(players, "GameChanged")
    ann.expect("PlayerEliminated")
    for player, letter in (bob, "a"), (bob, "z"), (cat, "n"):
        player.send(f"game guess_letter {game} {player.id} {letter}")
        changed = all_get(players, "GameChanged")
    assert changed["data"]["hidden_word"] == " ANANA"
    assert not any(b"BANANA" in line for p in players for line in p.transcript)
    cat.send(f"game guess_letter {game} {cat.id} b")
    assert all_get(players, "GameFinished")["data"]["winner"] == "Cat"

    room = gather(ann, [bob, cat])
    ann.send(f"room start_game {room} {ann.id}")
    game = all_get(players, "GameStarted")["data"]["uid"]
    for player in ann, bob:
        player.send(f"game guess_word {game} {player.id} wrong")
        all_get(players, "GameChanged")
        player.expect("PlayerEliminated")
    cat.send(f"game guess_word {game} {cat.id} wrong")
    finished = all_get(players, "GameFinished")["data"]
    assert (finished["winner"], finished["hidden_word"]) == (None, "BANANA")
    server.stop()
    assert not any(player.id in server.output for player in players)


def test_the_qt_client_gets_one_document_for_each_read(serve, words):
    with socket.create_connection(
        ("127.0.0.1", serve("hangman", *words).port), 60
    ) as qt:

        def click(text):
            qt.sendall(text.encode())
            return json.loads(qt.recv(65536))["data"]

        me = click("player register Ann")["uid"]
        room = click(f"room create Solo {me} Facil")["uid"]
        game = click(f"room start_game {room} {me}")["uid"]
        assert click(f"game player_index {game} {me}") == {"player_index": 0}
        assert click(f"game guess_word {game} {me} banana")["winner"] == "Ann"


@pytest.mark.slow
def test_two_clients_play_at_terminals_and_a_half_typed_line_survives(
    serve, terminal, words
):
    server = serve("hangman", *words, "--store", "games.db")
    command = BIN / "twisted-games", "play", "hangman", "127.0.0.1", server.port
    ann, bob = terminal(*command), terminal(*command, NO_COLOR="1")
    ann.answer("Your name: ", "Ann")
    ann.answer(">", "create Fruit hard")
    ann.shows("Ann (creator)")
    bob.answer("Your name: ", "ann")
    bob.shows("taken")
    bob.answer("Your name: ", "Bob")
    bob.shows("1.  Fruit  hard  1 of 6 players")
    bob.answer(">", "join 1")
    ann.shows("Bob joined.")
    bob.type("say good lu")
    bob.ends_with("say good lu")
    ann.answer(">", "start")
    ann.answer("Your guess: ", "z")
    bob.ends_with("Your turn.\nYour guess: say good lu")
    bob.type("ck\r")
    ann.shows("<Bob> good luck")
    assert "  O   |   Ann  lives: 2" in ann.text

    server.stop()
    server.start_again()
    for player in ann, bob:
        player.shows("Reconnected.")
    bob.answer("Your guess: ", "a")
    ann.shows("Word:  _ A _ A _ A")
    bob.answer("Your guess: ", "word banana")
    ann.shows("Bob won. The word was BANANA.")
    for player in ann, bob:
        player.answer(">", "quit")
        assert player.wait() == 0
        assert not re.search("[A-Za-z0-9]{16}", player.text)
    colour = re.compile(rb"\x1b\[3\dm")
    assert colour.search(ann.raw) and not colour.search(bob.raw)


@pytest.mark.slow
def test_the_client_plays_from_a_pipe_on_its_own_port_and_an_arcades(serve, words):
    def play(server, lines):
        command = "play", "hangman", "127.0.0.1", server.port
        return run("twisted-games", *command, input=lines)

    own = play(serve("hangman", *words), "Ann\ncreate\nstart\nb\na\nn\n")
    assert "You won. The word was BANANA." in own.stdout
    arcade = play(serve("arcade"), "e\nword zzz\n")
    assert "Nobody won." in arcade.stdout
    assert (own.returncode, arcade.returncode) == (0, 0)


def test_word_files_warn_by_line_and_an_empty_one_stops_the_start(serve, tmp_path):
    (tmp_path / "some.txt").write_text("r2d2\napple\n")
    assert (
        "some.txt:1: skipped 'r2d2'" in serve("hangman", "--words", "some.txt").output
    )
    (tmp_path / "none.txt").write_text("# nothing\n")
    for name in "none.txt", "missing.txt":
        result = run(
            "twistd", "-n", "hangman", "--port", "0", "--words", name, cwd=tmp_path
        )
        assert name in one_line_failure(result)

"""Our clients keep passwords and keys from the network and from other players."""

import json
import re
import socket
import subprocess
from contextlib import suppress
from threading import Thread

import pytest

from tests.clients import Native
from tests.processes import BIN, one_line_failure, run
from twisted_games import commands, events
from twisted_games.bot import Bot, BotError
from twisted_games.client import connect, loop
from twisted_games.client.dialogue import SECRET_DROPPED, Intent
from twisted_games.client.endpoints import ServerEndpoint
from twisted_games.client.general import GeneralDialogue
from twisted_games.client.keys import Keys
from twisted_games.events import Refused
from twisted_games.games.tictactoe.client import TicTacToeDialogue

PASSWORD = "hunter2222"
STARRED = [
    f"/login Ann:{PASSWORD}",
    f"register {PASSWORD}",
    f"say /password {PASSWORD}",
]


def id_and_command(line):
    return re.match(r"(?:/ID (\S+) )?(.*)", line).groups()


class Wire:
    """A proxy that records what clients send, and can change what they are told."""

    def __init__(self, port):
        self.sent = b""
        self.insecure = False
        #: For a command's first word, the code with which to refuse it.
        self.refusals = {}
        self._to, self._sockets = port, []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        Thread(target=self._accept, daemon=True).start()

    def drop(self):
        for end in [*self._sockets]:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._sockets.append(self.listener)
        self.drop()
        for end in self._sockets:
            end.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                server = socket.create_connection(("127.0.0.1", self._to))
                self._sockets += [client, server]
                for carry in self._to_server, self._to_client:
                    Thread(target=carry, args=(client, server), daemon=True).start()

    def _to_server(self, client, server):
        with suppress(OSError), client.makefile("rb") as lines:
            for line in lines:
                self.sent += line
                id, command = id_and_command(line.decode())
                if code := self.refusals.get(command.partition(" ")[0]):
                    refusal = {"event": "error", "code": code, "message": "Not now."}
                    for event in refusal, {"event": "done", "id": id}:
                        client.sendall(json.dumps(event).encode() + b"\n")
                else:
                    server.sendall(line)

    def _to_client(self, client, server):
        with suppress(OSError), server.makefile("rb") as lines:
            for line in lines:
                if self.insecure and line.startswith(b'{"event":"hello"'):
                    line = line.replace(b'"name"', b'"insecure":true,"name"')
                client.sendall(line)
            client.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def server(serve):
    return serve("arcade")


@pytest.fixture
def wire(server):
    wire = Wire(server.port)
    yield wire
    wire.close()


@pytest.fixture
def keys(server, wire, tmp_path, monkeypatch):
    """The terminal client's, with Ann's in it."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    keys = Keys(f"127.0.0.1:{wire.port}")
    account = Native(server.port, "Ann").do(f"/REGISTER {PASSWORD}", "account")
    keys.put("Ann", account["key"])
    return keys


def play(port, *flags, game="tictactoe", lines=()):
    words = "play", game, "127.0.0.1", port, *flags
    return run("twisted-games", *words, input="".join(f"{line}\n" for line in lines))


@pytest.mark.slow
def test_login_sends_nothing_in_the_clear_and_keeps_its_key(wire, keys):
    key, wire.insecure = keys.get("Ann"), True
    for name in "Ann", "Bob":  # With no password in the pipe, a prompt would fail.
        message = one_line_failure(play(wire.port, "--login", name))
        assert "--tls" in message
        assert "--plain-passwords" in message
    assert keys.get("Ann") == key

    result = play(wire.port, "--logout", "Ann")
    assert (result.stdout, keys.get("Ann")) == ("Ann is logged out here.\n", "")
    assert "the key was not sent" in result.stderr
    assert b"LOGIN" not in wire.sent


def test_typed_commands_and_bots_send_nothing_in_the_clear(wire, keys):
    wire.insecure = True
    lines = f"/register {PASSWORD}", f"login Ann:{PASSWORD}", f"/password {PASSWORD}"
    result = play(wire.port, "--create", lines=lines)
    assert result.stdout.count("no password or key was sent") == 3
    bot = Bot("tictactoe", lambda state: "A1", name="Ann", key=keys.get("Ann"))
    with pytest.raises(BotError, match="tls=True"):
        bot.play("127.0.0.1", wire.port)
    assert b"CREATE" in wire.sent
    assert PASSWORD.encode() not in wire.sent
    assert b"key-" not in wire.sent


def test_a_session_sends_no_secret_on_a_connection_that_came_back_insecure(wire):
    async def main(reactor):
        endpoint = ServerEndpoint(reactor, "127.0.0.1", wire.port)
        session = await loop.wait(connect(endpoint, lambda _: None, reactor=reactor))
        await loop.wait(session.do(commands.Ping()))
        wire.insecure = True
        wire.drop()
        with pytest.raises(Refused) as refusal:
            await loop.wait(session.do(commands.Login("Ann", PASSWORD)))
        session.send(commands.Rooms())
        session.send(commands.Register(PASSWORD))  # It waits, and closing sends it.
        await loop.wait(session.close())
        return refusal.value.code

    assert loop.run(main) == "insecure"
    assert wire.sent.count(b"JSON") == 2
    assert PASSWORD.encode() not in wire.sent


@pytest.mark.slow
def test_a_passing_refusal_of_a_key_asks_for_no_password(wire, keys):
    key, wire.refusals = keys.get("Ann"), {"/LOGIN": "not_saved"}
    assert "Not now." in one_line_failure(play(wire.port, "--login", "Ann"))
    assert keys.get("Ann") == key


@pytest.mark.slow
def test_login_needs_nothing_that_a_barred_guest_is_refused(wire, keys):
    wire.refusals = {"/PROFILE": "banned", "NAME": "banned"}
    keys.put("Ann", "")
    for lines in [PASSWORD], []:
        result = play(wire.port, "--login", "Ann", "--create", lines=lines)
        assert "Ann (host)" in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "served, game, flags",
    [
        ("arcade", "tictactoe", ["--bot"]),
        ("arcade", "guessgame", []),
        ("hangman", "hangman", []),
    ],
)
def test_a_games_own_screen_drops_a_starred_line(serve, served, game, flags):
    wire = Wire(serve(served).port)
    result = play(wire.port, *flags, game=game, lines=STARRED)
    wire.close()
    assert result.stdout.count(SECRET_DROPPED) == len(STARRED)
    assert PASSWORD not in result.stdout + result.stderr + wire.sent.decode()


@pytest.mark.slow
def test_the_general_screen_sends_a_starred_line_only_as_an_account_command(wire):
    lines = [*STARRED[1:], f"/register {PASSWORD}"]
    result = play(wire.port, "--name", "Ann", game="hangman", lines=lines)
    assert "You are logged in as Ann." in result.stdout
    assert PASSWORD not in result.stdout
    with_it = [line for line in wire.sent.decode().splitlines() if PASSWORD in line]
    assert [id_and_command(line)[1] for line in with_it] == [f"/REGISTER {PASSWORD}"]


def test_a_starred_line_is_no_move_at_one_keyboard(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from twisted_games.test.games import Auction, Illegal\n"
        "class Mine(Auction):\n"
        "    def parse(self, seat, text): raise Illegal(f'Not {text}.')\n"
    )
    lines = "\n".join([*STARRED, "this\n"])
    result = run("twisted-games", "play", "--local", tmp_path / "mine.py", input=lines)
    assert result.stdout.count(SECRET_DROPPED) == len(STARRED)
    assert "Not this." in result.stdout
    assert PASSWORD not in result.stdout + result.stderr


def test_a_starred_line_among_pasted_ones_is_neither_said_nor_recalled(wire, terminal):
    command = "play", "tictactoe", "127.0.0.1", wire.port, "--create"
    ann = terminal(BIN / "twisted-games", *command)
    ann.shows("(host)")
    ann.answer(">", "say first")
    ann.shows("> first")
    ann.type(f"\x1b[200~say hello\nsay /login Ann:{PASSWORD}\x1b[201~\r")
    ann.shows(SECRET_DROPPED)
    ann.type("\x1b[A")
    ann.ends_with("> say first")
    assert PASSWORD.encode() not in ann.raw + wire.sent


def test_the_operators_console_drops_a_starred_line(serve):
    server = serve("tictactoe", "--console", stdin=subprocess.PIPE)
    ann = Native(server.port, "Ann")
    ann.do("PLAY", "state")
    server.type("".join(f"{line}\n" for line in [*STARRED, "A1"]))
    ann.do("MOVE B2", "state", last={"seat": 1, "move": "A1"})
    server.wait_for("A1\n")
    assert server.output.count(SECRET_DROPPED) == len(STARRED)
    assert PASSWORD not in server.output


@pytest.mark.parametrize("screen", [GeneralDialogue, TicTacToeDialogue])
def test_a_screen_says_nothing_when_an_account_is_deleted(screen):
    dialogue = screen(Intent(commands.Play("tictactoe")))
    kept, deleted = events.Chat("Bob", "good luck"), events.Chat("Zoe", "hello")
    for event in kept, deleted, events.Forgotten(), events.Story(chat=(kept,)):
        dialogue.event_received(event)
    assert dialogue.shown == ["<Bob> good luck", "<Zoe> hello"]

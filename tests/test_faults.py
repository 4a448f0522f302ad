"""Real faults. Through each, another pair plays on and memory stays bounded."""

import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.clients import Lines, Native, WebSocket, seat_all, take_turns
from tests.processes import PATIENCE, linux_only
from twisted_games.tap.listeners import raise_file_limit

pytestmark = linux_only

MIB = 1024


class Bystanders:
    """Two players, and the server's memory when they sat down."""

    def __init__(self, server):
        self.server = server
        self.players = [Native(server.port), Native(server.port)]
        seat_all(self.players)
        self.play_a_match()
        self._memory = server.memory()

    def play_a_match(self):
        take_turns(self.players, "A1 B1 A2 B2 A3")
        for player in self.players:
            assert player.expect("end")["winners"] == [0]
            player.send("REMATCH")
        for player in self.players:
            player.expect("state")

    def play_through(self, fault):
        with ThreadPoolExecutor() as pool:
            result = pool.submit(fault)
            while not result.done():
                self.play_a_match()
        self.play_a_match()
        return result.result()

    def growth(self):
        return self.server.memory() - self._memory


@pytest.fixture
def pair(serve):
    flags = "--store", "games.db", "--max-per-address", "0", "--web", "0"
    return Bystanders(serve("tictactoe", *flags))


def test_a_full_disk_refuses_moves_until_there_is_room_again(serve):
    server = serve("tictactoe", "--store", "games.db", "--metrics", "0")
    ann, bob = Bystanders(server).players[::-1]
    health = f"http://127.0.0.1:{server.ports['metrics']}/healthz"
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, unlimited))
    for _ in range(3):
        assert ann.do("MOVE B2", "error", "state")["code"] == "not_saved"
    assert bob.do("LOOK", "state")["step"] == 0
    with pytest.raises(HTTPError, match="503"):
        urlopen(health)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    take_turns([ann, bob], "A1")
    assert urlopen(health).read() == b"ok\n"
    assert server.output.count("Moves are refused") == 1
    server.kill()
    server.start_again()
    state = Native(server.port).resume(bob.token).expect("state")
    assert (state["step"], state["last"]["move"]) == (1, "A1")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["port", "web"])
def test_a_client_that_never_reads_is_paused(pair, way):
    deaf = (Native if way == "port" else WebSocket)(pair.server.ports[way])
    deaf.socket.settimeout(2)

    def flood():
        with pytest.raises(TimeoutError):
            for _ in range(20_000):
                deaf.send(*["HELP" + " " * 100] * 50)

    pair.play_through(flood)
    assert pair.growth() < 10 * MIB


@pytest.mark.slow
def test_a_spectator_who_never_reads_is_dropped(serve, tmp_path):
    (tmp_path / "wordy.py").write_text(
        "from twisted_games.test.games import Nim\n"
        "class Wordy(Nim):\n"
        "    def play(self, seat, move): pass\n"
        "    def view(self, seat): return 'x' * 100_000 if seat is None else ''\n"
    )
    server = serve("game", "wordy.py")
    players, deaf = [Native(server.port), Native(server.port)], Native(server.port)
    deaf.do(f"WATCH {seat_all(players)}", "state")
    before = server.memory()
    take_turns(players, "1" + " 1" * 500)
    assert server.memory() - before < 10 * MIB
    players[0].expect("watchers", count=0)
    with suppress(ConnectionError):
        deaf.rest()
    assert len(deaf.transcript) < 250


@pytest.mark.slow
def test_100_mb_with_no_line_ending_is_not_buffered(pair):
    client = Native(pair.server.port)

    def flood():
        for _ in range(100):
            client.socket.sendall(b"x" * 1_000_000)
        return client.do("", "error")

    assert pair.play_through(flood)["code"] == "too_long"
    client.do("PING", "pong")
    assert pair.growth() < 10 * MIB


@pytest.mark.slow
def test_a_megabyte_of_commands_is_answered_in_full(pair):
    client, count = Native(pair.server.port), 200_000

    def flood():
        with ThreadPoolExecutor() as pool:
            pool.submit(client.send, *["PING"] * count, "QUIT")
            return client.rest()

    assert pair.play_through(flood) == ['{"event":"pong"}'] * count + [
        '{"event":"bye"}'
    ]
    assert pair.growth() < 10 * MIB


@pytest.mark.slow
def test_5000_connections_at_once(pair):
    raise_file_limit()

    def crowd():
        with ExitStack() as stack:
            address = "127.0.0.1", pair.server.port
            sockets = [
                stack.enter_context(socket.create_connection(address, PATIENCE))
                for _ in range(5000)
            ]
            return sum(s.recv(7) == b"Welcome" for s in sockets), pair.growth()

    greeted, growth = pair.play_through(crowd)
    assert greeted == 5000
    assert growth < 40 * MIB


@pytest.mark.slow
def test_resets_in_mid_line_leave_nothing_behind(pair):
    def resets():
        for number in range(2000):
            client = Lines(pair.server.port)
            client.socket.sendall(b"PLAY\nSAY half a li"[number % 2 * 5 :])
            client.reset()

    lines = len(pair.server.output.splitlines())
    pair.play_through(resets)
    assert pair.growth() < 15 * MIB
    assert len(pair.server.output.splitlines()) - lines <= 25


@pytest.mark.parametrize("flag", ["--max-connections", "--max-per-address"])
def test_past_a_connection_limit_there_is_one_line(serve, flag):
    server = serve("tictactoe", flag, "3", "--web", "0")
    pair, third = Bystanders(server), Native(server.port)
    [line] = Lines(server.port).rest()
    assert "server_full" in line
    with pytest.raises(HTTPError, match="503"):
        urlopen(f"http://127.0.0.1:{server.ports['web']}/")
    pair.play_a_match()
    third.do("QUIT", "bye")
    third.rest()
    pair.play_a_match()
    Native(server.port)


def test_running_out_of_descriptors_is_survived(serve):
    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 100))

    flags = "--max-connections", "0", "--store", "games.db"
    pair = Bystanders(serve("tictactoe", *flags, preexec_fn=few_files))
    clients = [Lines(pair.server.port) for _ in range(300)]
    assert 64 < sum(client.read() is not None for client in clients) < 100
    pair.play_a_match()
    for client in clients:
        client.close()
    pair.play_a_match()
    Native(pair.server.port)
    assert len(pair.server.output.splitlines()) < 30

"""
Each load is served in full and in bounded memory, and a polite client in its turn.

To see whose turn comes first, a test stops the server, lets a flood and then the polite
client's move arrive, and lets the server go on. The game numbers the moves as the
server carries them out. A server that simply took what came first would give the polite
client the last number.
"""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest

from tests.clients import Native, WebSocket
from tests.loads import EMPTY_PART, FIRST_PART, GAMES, LOADS, PING_FRAME, large_states
from tests.processes import PATIENCE, linux_only
from tests.raw_ssh import RawSSH

pytestmark = [pytest.mark.slow, linux_only]

#: A move is given the next number in the whole server. A hundred fill several batches.
TICKETS = """
import itertools, time
from twisted_games import Rules

numbers = itertools.count(1)

class Tickets(Rules):
    name, players = "tickets", 1
    def setup(self): pass
    def legal_moves(self, seat): return ["take"]
    def view(self, seat): return "tickets"
    def play(self, seat, move):
        time.sleep(0.002)
        print(f"{self.names[seat]} has ticket {next(numbers)}.", flush=True)
"""


def connect_from_elsewhere(server, name=None):
    """The server shares its time among addresses, and the loads use 127.0.0.1."""
    address, elsewhere = ("127.0.0.1", server.port), ("127.0.0.2", 0)
    return Native(
        name=name, over=socket.create_connection(address, PATIENCE, elsewhere)
    )


#: A bot's worker has a low priority, and is taken for stuck if other tests starve it.
MARKS = {large_states: pytest.mark.alone}


@pytest.mark.parametrize(
    "load", [pytest.param(load, marks=MARKS.get(load, ())) for load in LOADS]
)
def test_a_load(serve, load):
    server, round = load(partial(serve, *GAMES, "--store", "games.db"))
    polite = connect_from_elsewhere(server)
    before = server.memory()
    with ThreadPoolExecutor() as pool:
        rounds = pool.submit(lambda: [round() for _ in range(3)])
        while not rounds.done():
            polite.do("PING", "pong")
        rounds.result()
    assert server.memory() - before < 30 * 1024


@contextmanager
def stopped(server):
    server.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, server.pid, os.WSTOPPED)
    yield
    server.process.send_signal(signal.SIGCONT)


# A flood seats its rude clients, and returns a function for each. That function sends
# no more than the server takes in one read, and ends with a move.


def blank_lines(server):
    client = Native(server.port)
    client.do("PLAY", "state")
    return [partial(client.send, *[""] * 20_000, "MOVE take")]


def websocket_pings(server):
    client = WebSocket(server.ports["web"])
    client.do("PLAY", "state")
    move = b"\x81\x89\0\0\0\0MOVE take"
    return [partial(client.socket.sendall, PING_FRAME * 4000 + move)]


def websocket_fragments(server):
    client = WebSocket(server.ports["web"])
    client.do("PLAY", "state")
    last_part = b"\x80\x89\0\0\0\0MOVE take"
    return [partial(client.socket.sendall, FIRST_PART + EMPTY_PART * 4000 + last_part)]


def ssh_keys(server):
    client = RawSSH(server.ports["ssh"])
    client.type(b"PLAY\r")
    client.until(b"Your move")
    for key in b"x\x7f" * 300 + b"MOVE take\r":
        client.type(bytes([key]))
    return [client.flush]


def many_connections(server):
    clients = [Native(server.port) for _ in range(100)]
    for client in clients:
        client.do("PLAY", "state")
    return [partial(client.send, "MOVE take") for client in clients]


FLOODS = [blank_lines, websocket_pings, websocket_fragments, ssh_keys, many_connections]


@pytest.mark.parametrize("flood", FLOODS)
def test_a_polite_client_is_served_before_most_of_a_flood(serve, tmp_path, flood):
    (tmp_path / "tickets.py").write_text(TICKETS)
    server = serve("game", "tickets.py", "--web", "0", "--ssh", "0")
    polite = connect_from_elsewhere(server, "Polite")
    polite.do("PLAY", "state")
    senders = flood(server)
    with stopped(server):
        for send in senders:
            send()
        polite.send("MOVE take")
    last_ticket = len(senders) + 1
    server.wait_for(rf"has ticket {last_ticket}\.")
    ticket = int(server.wait_for(r"Polite has ticket (\d+)\.")[1])
    assert ticket <= last_ticket / 2

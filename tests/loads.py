"""
What one rude client can do, for the tests and for the benchmark.

A load takes a function that starts a server with more flags. It returns the server,
and a function that does a bounded round of the load and checks its answers.
"""

import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from tests.clients import Lines, Native, WebSocket, seat_all
from tests.processes import EXAMPLES, PATIENCE, ROOT
from tests.raw_ssh import RawSSH

GAMES = "game", ROOT / "tests/load_games.py", EXAMPLES / "connect_four.py"

# WebSocket frames, with a mask of zeros.
PING_FRAME = b"\x89\x80\0\0\0\0"
FIRST_PART = b"\x01\x81\0\0\0\0 "
EMPTY_PART = b"\0\x80\0\0\0\0"


def _while_reading(read, send, *data):
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(send, *data)
        read()
        sent.result()


def _flood(client, lines):
    _while_reading(partial(client.until, "PONG"), client.send, *lines, "PING")


def _match(server, steps, game="endless", finish=True):
    """The player of a match of one, with so many steps."""
    player = Native(server.port)
    player.do(f"PLAY {game}", "state")
    wait = partial(player.expect, "state", step=steps)
    _while_reading(wait, player.send, *["MOVE on"] * steps)
    player.transcript.clear()
    if finish:
        player.do("RESIGN", "end")
    return player


def websocket_pings(serve):
    server = serve("--web", "0")
    client = WebSocket(server.ports["web"])

    def send():
        client.socket.sendall(PING_FRAME * 20_000)
        client.send("PING")

    def read():
        pongs = b""
        while not pongs.endswith(b'"pong"}'):
            pongs += client.socket.recv(1 << 16)
        assert pongs.count(b"\x8a\0") == 20_000

    return server, partial(_while_reading, read, send)


def websocket_fragments(serve):
    server = serve("--web", "0")
    client = WebSocket(server.ports["web"])

    def round():
        last = b"\x80\x84\0\0\0\0PING"
        client.socket.sendall(FIRST_PART + EMPTY_PART * 20_000 + last)
        client.expect("pong")

    return server, round


def ssh_keys(serve):
    server = serve("--ssh", "0")
    client = RawSSH(server.ports["ssh"])

    def round():
        for key in b"x\x7f" * 1000 + b"PING\r":
            client.type(bytes([key]))
        client.type(b"\r" * 4000 + b"PING\r")
        for _ in range(2):
            client.until(b"PONG")

    return server, round


def ssh_tiny_packets(serve):
    server = serve("--ssh", "0")
    client = RawSSH(server.ports["ssh"], largest_packet=1)

    def round():
        client.type(b"HELP\rHELP\rPING\r")
        client.until(b"PONG")

    return server, round


def text_spectators(serve):
    server = serve()
    mover = _match(server, 1, finish=False)
    crowd = [Lines(server.port) for _ in range(480)]
    for spectator in crowd:
        spectator.send(f"WATCH {mover.latest['start']['room']}")
        spectator.until("count: 1")

    def round():
        step = mover.latest["state"]["step"] + 40
        mover.send(*["MOVE on"] * 40)
        mover.expect("state", step=step)
        for spectator in crowd:
            spectator.until(f"count: {step}")
            spectator.transcript.clear()

    return server, round


def long_lists(serve):
    server = serve()
    author = Native(server.port, "語" * 24)
    for _ in range(100):
        author.send("PLAY endless")
        author.do("RESIGN", "end")
    askers = [Lines(server.port) for _ in range(100)]
    for asker in askers:
        asker.send("CREATE endless")

    def round():
        for asker in askers:
            asker.send("HISTORY", "ROOMS", "GAMES", "HELP", "PING")
        for asker in askers:
            asker.until("PONG")
            assert sum("語".encode() in line for line in asker.transcript) == 100
            asker.transcript.clear()

    return server, round


def text_replays(serve):
    server = serve()
    match, asker = _match(server, 1990).latest["start"]["match"], Lines(server.port)

    def round():
        asker.transcript.clear()
        _flood(asker, [f"REPLAY {match}"] * 3)
        assert asker.transcript.count(b"count: 1990\n") == 3

    return server, round


def abandoned_replays(serve):
    server = serve()
    long, player = _match(server, 1990).latest["start"]["match"], _match(server, 2)

    def round():
        for client in [Native(server.port) for _ in range(100)]:
            client.do(f"PING\nREPLAY {long}", "pong")
            client.reset()
        player.do(f"REPLAY {player.latest['start']['match']}", "replay")

    return server, round


def unread_http(serve):
    server, held = serve("--web", "0"), []

    def round():
        client = socket.create_connection(("127.0.0.1", server.ports["web"]), PATIENCE)
        client.sendall(b"GET /main.js HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1500)
        assert client.recv(12) == b"HTTP/1.1 200"
        held[:] = *held[-9:], client

    return server, round


def absent_spectators(serve):
    server = serve()
    host = Native(server.port)
    code = host.do("CREATE endless", "room")["room"]

    def round():
        for client in [Native(server.port) for _ in range(200)]:
            client.do(f"WATCH {code}", "room")
            client.reset()
        host.do("PING", "pong")

    return server, round


def joining_and_leaving(serve):
    server = serve()
    host, stranger = Native(server.port), Lines(server.port)
    code = host.do("CREATE endless", "room")["room"]

    def round():
        _flood(stranger, [f"JOIN {code}", "LEAVE"] * 200)
        host.do("PING", "pong")

    return server, round


def many_bots(serve):
    server = serve()
    players = [Native(server.port) for _ in range(300)]

    def round():
        for player in players:
            player.send("BOT connect4", "MOVE 4")
        for player in players:
            player.expect("state", step=2)
            player.do("LEAVE", "left")

    return server, round


def large_views(serve):
    server = serve("--web", "0")
    players = [WebSocket(server.ports["web"]), Native(server.port)]
    seat_all(players, "CREATE endless view=1100000")

    def round():
        for mover in players:
            mover.send("MOVE on")
            for player in players:
                assert len(player.expect("state")["view"][1]["text"]) == 1_100_000
                player.transcript.clear()

    return server, round


def large_states(serve):
    server = serve()
    player = Native(server.port)
    player.do("BOT heavy", "state")

    def round():
        player.do("MOVE on", "state", step=player.latest["state"]["step"] + 2)

    return server, round


def pruning(serve):
    server = serve("--keep", "1")
    _match(server, 1).do("QUIT", "bye")
    server.stop()
    count = "WITH RECURSIVE n(i) AS (SELECT 2 UNION SELECT i + 1 FROM n WHERE i < ?)"
    with closing(sqlite3.connect(server.folder / "games.db")) as db, db:
        db.execute(
            f"{count} INSERT INTO matches (number, id, game, names, options, private, "
            "ended, winners, reason) SELECT i, i, 'endless', '[\"a\"]', '{}', 0, 1, "
            "'[]', 'left' FROM n",
            [20],
        )
        db.execute(
            f"{count} INSERT INTO steps SELECT number, i, 0, 'move', 'on', '', 0 "
            "FROM matches, n WHERE number > 1",
            [50_000],
        )
    server.start_again()
    asker = Native(server.port)

    def round():
        while len(asker.do("HISTORY", "history")["matches"]) > 1:
            pass

    return server, round


def locked_store(serve):
    server = serve("--sync", "normal")
    player = _match(server, 20_000, "timed", finish=False)
    player.do("MOVE and on", "state")
    db = sqlite3.connect(server.folder / "games.db", PATIENCE, check_same_thread=False)

    def round():
        db.execute("BEGIN IMMEDIATE")
        for _ in range(300):
            assert player.do("MOVE on", "error")["code"] == "not_saved"
        db.rollback()
        player.do("MOVE on", "state", last={"seat": 0, "move": "on"})

    return server, round


LOADS = [
    websocket_pings,
    websocket_fragments,
    ssh_keys,
    ssh_tiny_packets,
    text_spectators,
    long_lists,
    text_replays,
    abandoned_replays,
    unread_http,
    absent_spectators,
    joining_and_leaving,
    many_bots,
    large_views,
    large_states,
    pruning,
    locked_store,
]

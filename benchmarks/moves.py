"""CPU for a move: ours, the relay and the peers, in alternation."""

import os
import socket
import statistics
import subprocess
import sys
import time
from functools import partial

from benchmarks import rig
from benchmarks.chart import draw_chart
from benchmarks.tables import GuessTable, HangmanTable, RelayTable, WebSocketLine
from tests.processes import ROOT, Process
from twisted_games.protocols.drawing import align

MATCHES = 200
TARGET = 1.3
# Node's compiler needs this long to settle.
_PEER_WARM_UP = 3


def relay(seconds):
    command = [sys.executable, "-m", "benchmarks.relay"]
    with rig.running(Process(command, preexec_fn=rig.on_the_servers_core)) as server:
        port = int(server.wait_for(r"Ready on (\d+)\.")[1])
        with rig.loaded(port, (RelayTable() for _ in range(MATCHES))) as load:
            return rig.cost(server, load, seconds)


def tictactoe(seconds):
    with (
        rig.ours("tictactoe") as server,
        rig.loaded(server.port, rig.tictactoe(MATCHES)) as load,
    ):
        return rig.cost(server, load, seconds)


def websocket(seconds):
    with rig.ours("tictactoe", "--web", "0") as server:
        port, tables = server.ports["web"], rig.tictactoe(MATCHES)
        with rig.loaded(port, tables, line=WebSocketLine) as load:
            return rig.cost(server, load, seconds)


def own_protocol(command, table, seconds):
    with (
        rig.ours(command) as server,
        rig.loaded(server.port, (table() for _ in range(MATCHES))) as load,
    ):
        return rig.cost(server, load, seconds)


def peer(script, seconds):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    node = ["node", ROOT / "benchmarks" / "peers" / script]
    start = partial(Process, env={**os.environ, "NODE_ENV": "production"})
    serving = start([*node, "serve", port], preexec_fn=rig.on_the_servers_core)
    with rig.running(serving) as server:
        server.wait_for("Ready")
        loading = start([*node, "load", port, MATCHES], stdin=subprocess.PIPE)
        with rig.running(loading) as load:
            load.wait_for("Ready")
            samples = []
            for label, wait in ("before", _PEER_WARM_UP), ("after", seconds):
                time.sleep(wait)
                load.type(f"{label}\n")
                samples.append(
                    (int(load.wait_for(rf"{label} (\d+)\.")[1]), server.cpu())
                )
    (moves, cpu), (more_moves, more_cpu) = samples
    return (more_cpu - cpu) / (more_moves - moves) * 1e6


OURS = "Twisted Games"
SERVERS = {
    "relay": relay,
    OURS: tictactoe,
    "Colyseus": partial(peer, "colyseus.js"),
    "boardgame.io": partial(peer, "boardgame.js"),
    "ours, WebSocket": websocket,
    "ours, guessgame": partial(own_protocol, "guessgame", GuessTable),
    "ours, hangman": partial(own_protocol, "hangman", HangmanTable),
}


def measure(args):
    node = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    if int(node[1:].partition(".")[0]) < 22:
        sys.exit(f"Colyseus needs Node 22 or later, and this is {node.strip()}.")
    costs = {name: [] for name in SERVERS}
    for _ in range(args.rounds):
        for name, server in SERVERS.items():
            costs[name].append(server(args.seconds))
    against = {name: rig.ratios(costs[name], costs["relay"]) for name in costs}
    rows = [(n, rig.spread(costs[n], 1), rig.spread(against[n])) for n in costs]
    yield from align([("server", "µs a move", "against the relay"), *rows])
    medians = {name: statistics.median(values) for name, values in against.items()}
    yield f"At most {TARGET} times the relay: {rig.verdict(medians[OURS] <= TARGET)}"
    to_peer = rig.ratios(costs[OURS], costs["Colyseus"])
    below = rig.verdict(statistics.median(to_peer) < 1)
    yield f"Against Colyseus: {rig.spread(to_peer)}, below 1: {below}"
    if args.chart:
        args.chart.write_text(draw_chart(medians, OURS))

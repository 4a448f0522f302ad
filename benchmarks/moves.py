"""CPU for a move: ours, the relay and the peers, in alternation."""

import os
import signal
import socket
import statistics
import subprocess
import sys
import time
from functools import partial
from itertools import count

from benchmarks import rig
from benchmarks.chart import draw_chart
from benchmarks.driver import Line
from benchmarks.tables import (
    ConnectFourTable,
    GuessTable,
    HangmanTable,
    IslandTable,
    RelayTable,
    TextTable,
    TicTacToeTable,
    WatchedTable,
    WebSocketLine,
)
from tests.processes import ROOT, Process
from twisted_games.engine.plain_text import align

OURS = "ours, WebSocket"
CONNECT_FOUR = "ours, Connect Four"
PICTURE = "ours, a large picture"
#: The game that has the picture. Commits from before there were pictures lack it.
PICTURE_GAME = "benchmarks/island.py"
PICTURE_TARGET = (PICTURE, 3, CONNECT_FOUR)
#: The most that each may cost, against another in the same run.
TARGETS = [
    (OURS, 1, "Colyseus"),
    ("ours, TCP", 1.3, "relay"),
    ("ours, hangman", 2, "relay"),
    PICTURE_TARGET,
]
_CROWD = "ours, 1,000 spectators"


def relay(stack):
    command = [sys.executable, "-m", "benchmarks.relay"]
    server = Process(command, preexec_fn=rig.on_the_servers_core)
    stack.enter_context(rig.running(server))
    port = int(server.wait_for(r"Ready on (\d+)\.")[1])
    tables = (RelayTable() for _ in range(rig.MATCHES))
    return server, rig.player(stack.enter_context(rig.loaded(port, tables)))


def ours(command, table, way, stack, matches=rig.MATCHES, tree=ROOT):
    words = [word.format(tree=tree) for word in command]
    server = stack.enter_context(rig.ours(*words, f"--{way}", "0", tree=tree))
    tables = (table() for _ in range(matches))
    line = WebSocketLine if way == "web" else Line
    load = rig.loaded(server.ports[way], tables, line=line)
    return server, rig.player(stack.enter_context(load))


def peer(script, stack):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def start(role, **options):
        command = ["node", ROOT / "benchmarks/peers" / script, role, port, rig.MATCHES]
        env = {**os.environ, "NODE_ENV": "production"}
        process = stack.enter_context(rig.running(Process(command, env=env, **options)))
        process.wait_for("Ready")
        return process

    server = start("serve", preexec_fn=rig.on_the_servers_core)
    load, labels = start("load", stdin=subprocess.PIPE), count()

    def moves_so_far():
        label = next(labels)
        load.type(f"{label}\n")
        return int(load.wait_for(rf"\n{label} (\d+)\.")[1])

    def play(seconds):
        load.process.send_signal(signal.SIGCONT)
        before = moves_so_far()
        time.sleep(seconds)
        moves = moves_so_far() - before
        load.process.send_signal(signal.SIGSTOP)
        return moves

    play(3)  # Node's compiler needs this long to settle.
    return server, play


OUR_SERVERS = {
    OURS: partial(ours, ["tictactoe"], TicTacToeTable, "web"),
    "ours, TCP": partial(ours, ["tictactoe"], TicTacToeTable, "port"),
    "ours, text": partial(ours, ["tictactoe"], TextTable, "port"),
    "ours, guessgame": partial(ours, ["guessgame"], GuessTable, "port"),
    "ours, hangman": partial(ours, ["hangman"], HangmanTable, "port"),
    CONNECT_FOUR: partial(
        ours, ["game", "{tree}/examples/connect_four.py"], ConnectFourTable, "web"
    ),
    PICTURE: partial(ours, ["game", "{tree}/" + PICTURE_GAME], IslandTable, "web"),
}
SERVERS = {
    "relay": relay,
    **OUR_SERVERS,
    _CROWD: partial(ours, ["tictactoe"], WatchedTable, "web", matches=1),
    "boardgame.io": partial(peer, "boardgame.js"),
    # Last, since it drops clients that are silent while another server starts.
    "Colyseus": partial(peer, "colyseus.js"),
}


def measure(args):
    node = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    if int(node[1:].partition(".")[0]) < 22:
        sys.exit(f"Colyseus needs Node 22 or later, and this is {node.strip()}.")
    costs = dict(zip(SERVERS, rig.costs(SERVERS.values(), args), strict=True))
    against = {name: rig.ratios(costs[name], costs["relay"]) for name in costs}
    rows = [(n, rig.spread(costs[n], 1), rig.spread(against[n])) for n in costs]
    yield from align([("server", "µs a move", "against the relay"), *rows])
    medians = {name: statistics.median(values) for name, values in against.items()}
    for target in TARGETS:
        yield _judged(target, costs)
    del medians[_CROWD]  # Its bar would dwarf the others.
    if args.chart:
        args.chart.write_text(draw_chart(medians, OURS))


def picture(args):
    """Only the large picture and Connect Four, which need no Node."""
    names = CONNECT_FOUR, PICTURE
    cases = [OUR_SERVERS[name] for name in names]
    costs = dict(zip(names, rig.costs(cases, args), strict=True))
    rows = [(name, rig.spread(costs[name], 1)) for name in names]
    yield from align([("server", "µs a move"), *rows])
    yield _judged(PICTURE_TARGET, costs)


def _judged(target, costs):
    name, most, other = target
    found = rig.ratios(costs[name], costs[other])
    met = rig.verdict(statistics.median(found) <= most)
    return f"{name} against {other}: {rig.spread(found)}, at most {most}: {met}"

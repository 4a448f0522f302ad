"""How long a polite client waits under each load, in the server's CPU time."""

import multiprocessing
import socket
import statistics
import time
from contextlib import ExitStack

from benchmarks import rig
from tests.clients import Native
from tests.loads import GAMES, LOADS
from twisted_games.engine.plain_text import align

MEDIAN_MS, WORST_MS = 20, 100


def _probe(server, pipe):
    """In a process of its own, so that the load's threads do not hold it up."""
    elsewhere = "127.0.0.2", 0
    line = socket.create_connection(("127.0.0.1", server.port), 60, elsewhere)
    polite, stalls = Native(over=line), []
    pipe.send(None)
    while not pipe.poll(0.005) or not stalls:
        before = server.cpu()
        polite.do("PING", "pong")
        stalls.append((server.cpu() - before) * 1000)
    pipe.send(stalls)


def _under(load, seconds):
    def serve(*flags):
        limit = "--max-per-address", "500"
        return stack.enter_context(rig.ours(*GAMES, *flags, limit=limit))

    with ExitStack() as stack:
        server, round = load(serve)
        before, (pipe, other_end) = server.memory(), multiprocessing.Pipe()
        probe = multiprocessing.get_context("fork").Process(
            target=_probe, args=(server, other_end), daemon=True
        )
        probe.start()
        other_end.close()
        pipe.recv()
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            round()
        pipe.send(None)
        stalls = pipe.recv()
        probe.join()
        return statistics.median(stalls), max(stalls), (server.memory() - before) / 1024


def measure(args):
    found = {load.__name__: _under(load, args.seconds) for load in LOADS}
    rows = [(name, *(f"{x:.1f}" for x in found[name])) for name in found]
    yield from align([("load", "median ms", "worst ms", "MiB more"), *rows])
    met = all(m < MEDIAN_MS and worst < WORST_MS for m, worst, _ in found.values())
    yield f"Under {MEDIAN_MS} ms and {WORST_MS} ms: {rig.verdict(met)}"

"""Servers on one core and the load on another, and how figures are told."""

import os
import statistics
from contextlib import ExitStack, closing, contextmanager
from math import ceil
from tempfile import TemporaryDirectory

from benchmarks.driver import Line, Load
from benchmarks.tables import TicTacToeTable
from tests.processes import ROOT, Server

CORES = sorted(os.sched_getaffinity(0))
MATCHES = 200

_WARM_UP, _SETTLE, _TURN = 1.0, 0.1, 0.4


def on_the_servers_core():
    os.sched_setaffinity(0, CORES[:1])


def on_the_loads_core():
    os.sched_setaffinity(0, CORES[-1:])


def scratch():
    """A folder on the checkout's disk, since the usual one may be in memory."""
    (ROOT / "build").mkdir(exist_ok=True)
    return TemporaryDirectory(dir=ROOT / "build")


@contextmanager
def running(process):
    try:
        yield process
    finally:
        process.kill()


@contextmanager
def ours(*args, store="games.db", limit=("--max-per-address", "0"), tree=ROOT):
    """
    A server with its default flags, except that one address may bring everyone.

    It runs the package that is in the folder `tree`.
    """
    flags = "--store", store, *limit
    options = {"preexec_fn": on_the_servers_core, "env": {"PYTHONPATH": str(tree)}}
    with (
        scratch() as folder,
        running(Server(folder, *args, *flags, **options)) as server,
    ):
        yield server


def tictactoe(matches):
    return (TicTacToeTable() for _ in range(matches))


@contextmanager
def loaded(port, tables, pace=0.0, line=Line):
    with closing(Load(("127.0.0.1", port), pace, line)) as load:
        load.seat(tables)
        yield load


def player(load):
    """A function that plays for some seconds, and returns the moves made."""
    load.run(_WARM_UP)
    return lambda seconds: load.run(seconds).moves


def costs(cases, args):
    """
    For each case, its CPU microseconds a move in each round.

    A case takes an ExitStack, and returns a new server and its `player`. The cases
    take short turns, since a shared machine's speed drifts within seconds.
    """
    rounds = []
    for _ in range(args.rounds):
        with ExitStack() as stack:
            running = [case(stack) for case in cases]
            cpu, moves = [0.0] * len(running), [0] * len(running)
            for _ in range(ceil(args.seconds / _TURN)):
                for index, (server, play) in enumerate(running):
                    play(_SETTLE)  # Works off what piled up during the others' turns.
                    before = server.cpu()
                    moves[index] += play(_TURN)
                    cpu[index] += server.cpu() - before
        rounds.append([each * 1e6 for each in ratios(cpu, moves)])
    return list(zip(*rounds, strict=True))


def spread(values, digits=2):
    """The median, and the least and the most."""
    figures = statistics.median(values), min(values), max(values)
    return "{:.{n}f} ({:.{n}f} to {:.{n}f})".format(*figures, n=digits)


def ratios(values, bases):
    return [value / base for value, base in zip(values, bases, strict=True)]


def verdict(met):
    return "met" if met else "MISSED"

"""Three servers on PostgreSQL: what a move costs each, and what a fault costs play."""

import os
import statistics
from contextlib import ExitStack, contextmanager
from itertools import cycle
from math import ceil
from pathlib import Path

from benchmarks import rig
from benchmarks.driver import Line
from tests.cluster import Cluster
from tests.failovers import FAULTS, Trial
from tests.postgres import Postgres
from tests.processes import cpu_of
from twisted_games.engine.plain_text import align

MATCHES = 1000
ROUNDS = 200
_TURN = 1.0


@contextmanager
def _on_all_cores():
    """For the processes that are started meanwhile."""
    os.sched_setaffinity(0, rig.CORES)
    try:
        yield
    finally:
        rig.on_the_loads_core()


@contextmanager
def _playing(pace=0.0):
    """The leader has no players of its own, and each match is across the other two."""
    with ExitStack() as stack:
        with _on_all_cores():
            postgres = stack.enter_context(Postgres())
            folder = stack.enter_context(rig.scratch())
            cluster = stack.enter_context(Cluster(postgres, folder, cuttable=False))
            _, *others = [cluster.add("tictactoe") for _ in range(3)]
        addresses = cycle([("127.0.0.1", server.port) for server in others])

        def line(_, table):
            return Line(next(addresses), table)

        tables = rig.tictactoe(MATCHES)
        yield cluster, stack.enter_context(rig.loaded(0, tables, pace, line))


def _database_cpu(postgres):
    pid = postgres.process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    ended = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
    ticks = sum(map(int, ended)) / os.sysconf("SC_CLK_TCK")
    return ticks + sum(cpu_of(int(each)) for each in [pid, *children])


def _costs(args):
    """Microseconds a move: of a lone server, the leader, the others, the database."""
    with (
        rig.ours("tictactoe") as lone,
        rig.loaded(lone.port, rig.tictactoe(MATCHES)) as alone,
        _playing() as (cluster, together),
    ):
        leader, *others = cluster.servers
        meters = {
            alone: [lone.cpu],
            together: [
                leader.cpu,
                lambda: sum(other.cpu() for other in others),
                lambda: _database_cpu(cluster.postgres),
            ],
        }
        cpu, moves = {}, {}
        for turn in range(ceil(args.seconds / _TURN) + 1):
            for load, own in meters.items():
                load.run(_TURN / 2)  # Works off what piled up during the other's turn.
                before = [meter() for meter in own]
                made = load.run(_TURN).moves
                for meter, began in zip(own, before, strict=True):
                    if turn:
                        cpu[meter] = cpu.get(meter, 0) + meter() - began
                        moves[meter] = moves.get(meter, 0) + made
        return [1e6 * cpu[meter] / moves[meter] for meter in cpu]


def _pause(harm):
    """The longest that a move took, when the leader was harmed."""
    with _playing(pace=0.5) as (cluster, load):
        load.run(6)
        harm(cluster, cluster.servers[0])
        result = load.run(12)
        assert result.moves > 4 * MATCHES, "play did not go on"
        return result.percentile(100)


def cluster(args):
    costs = [*zip(*[_costs(args) for _ in range(args.rounds)], strict=True)]
    names = "a lone server", "the leader", "the other two together", "PostgreSQL"
    yield from align(
        [("process", "µs a move", "against a lone server")]
        + [
            (name, rig.spread(own, 1), rig.spread(rig.ratios(own, costs[0])))
            for name, own in zip(names, costs, strict=True)
        ]
    )
    is_cheaper = statistics.median(rig.ratios(costs[1], costs[0])) < 1
    yield f"The leader costs less than a lone server: {rig.verdict(is_cheaper)}"
    with _playing(pace=2) as (_, load):
        load.run(2)
        result = load.run(30)
    p50, p99 = (result.percentile(p) * 1000 for p in (50, 99))
    yield f"At a move in 2 s for each match: p50 {p50:.1f} ms, p99 {p99:.1f} ms"
    for fault, most, harm in (
        ("SIGTERM", 2, lambda _, leader: leader.process.terminate()),
        ("a kill", 2, lambda _, leader: leader.process.kill()),
        ("a freeze", 8, Cluster.freeze),
    ):
        pauses = [_pause(harm) for _ in range(args.rounds)]
        met = rig.verdict(max(pauses) < most)
        yield f"The pause after {fault}: {rig.spread(pauses)} s, under {most}: {met}"


def failovers(args):
    seen = matches = 0
    with (
        _on_all_cores(),
        Postgres() as postgres,
        rig.scratch() as folder,
        Cluster(postgres, folder) as servers,
    ):
        trial = Trial(servers, folder)
        for seed, (fault, whom) in zip(range(ROUNDS), cycle(FAULTS)):
            moves, played = trial.round(fault, whom, seed)
            seen, matches = seen + moves, matches + played
    yield (
        f"{ROUNDS} faults: none of {seen:,} seen moves was lost or doubled, "
        f"and all {matches:,} matches ended and were rated once"
    )

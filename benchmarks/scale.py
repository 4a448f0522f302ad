"""Memory, idle cost, growth, latency at a human pace, and recovery."""

import sqlite3
import statistics
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from benchmarks import rig
from benchmarks.driver import Line
from benchmarks.tables import TicTacToeTable, WebSocketLine
from tests.clients import Native, seat_all
from tests.processes import ROOT

BUSY = 5000
FINISHED = 1_000_000
_LONG_PACE = 3600


@contextmanager
def seated(way, tree=ROOT):
    """Give a server with many idle matches, and the KiB that each player takes."""
    line = WebSocketLine if way == "web" else Line
    with rig.ours("tictactoe", f"--{way}", "0", tree=tree) as server:
        port = server.ports[way]
        with rig.loaded(port, rig.tictactoe(1), line=line) as load:
            load.run(0.1)
        empty = server.memory()
        with rig.loaded(port, rig.tictactoe(BUSY), _LONG_PACE, line):
            yield server, (server.memory() - empty) / (2 * BUSY)


def idle(args):
    for way, name, most in ("web", "WebSocket", 10), ("port", "TCP", 5):
        with seated(way) as (server, each):
            met = rig.verdict(each <= most)
            yield f"KiB for a player over {name}: {each:.2f}, at most {most}: {met}"
            if way == "port":
                yield _at_rest(server)


def _at_rest(server):
    before = server.cpu()
    time.sleep(65)  # Long enough for the work that is done once a minute.
    share = (server.cpu() - before) / 65
    met = rig.verdict(share < 0.01)
    return f"CPU with {2 * BUSY:,} idle players: {share:.3%}, under 1%: {met}"


def _case(matches, store, stack):
    server = stack.enter_context(rig.ours("tictactoe", store=store))
    load = stack.enter_context(rig.loaded(server.port, rig.tictactoe(matches)))
    return server, rig.player(load)


def _compare(args, base, other):
    """The cost of a move in one case against another: each is matches and a store."""
    bases, others = rig.costs([partial(_case, *base), partial(_case, *other)], args)
    return rig.ratios(others, bases)


def growth(args):
    found = _compare(args, (rig.MATCHES, "games.db"), (10 * rig.MATCHES, "games.db"))
    met = rig.verdict(statistics.median(found) <= 1.3)
    yield f"A move at 2,000 matches against 200: {rig.spread(found)}, within 1.3: {met}"


class _Hall:
    """A server with so many waiting rooms, and clients to time commands with."""

    def __init__(self, stack, rooms):
        self.server = stack.enter_context(rig.ours("tictactoe"))
        clients = [
            stack.enter_context(closing(Native(self.server.port)))
            for _ in range(rooms + 3)
        ]
        self.one, self.two, self.other, *hosts = clients
        self.code = [host.do("CREATE", "room")["room"] for host in hosts][rooms // 2]

    def rooms(self):
        self.one.do("ROOMS", "rooms")

    def join(self):
        self.one.do(f"JOIN {self.code}", "room")
        self.one.do("LEAVE", "left")

    def play(self):
        self.one.do("PLAY", "waiting")
        self.two.do("PLAY", "state")
        self.one.do("LEAVE", "left")
        self.two.do("LEAVE", "left")

    def resume(self):
        with closing(self.other):
            self.other = Native(self.server.port).resume(self.other.token)

    def cost(self, command):
        before = self.server.cpu()
        for _ in range(300):
            getattr(self, command)()
        return self.server.cpu() - before


def lobby(args):
    with ExitStack() as stack:
        few, many = _Hall(stack, 100), _Hall(stack, 10_000)
        for command in "rooms", "join", "play", "resume":
            found = [many.cost(command) / few.cost(command) for _ in range(args.rounds)]
            yield f"{command.upper()} at 10,000 rooms against 100: {rig.spread(found)}"


def _fill(path, matches):
    """Copy one real finished match until the store holds so many."""
    with rig.ours("tictactoe", store=path) as server:
        with rig.loaded(server.port, rig.tictactoe(1)) as load:
            load.run(0.5)
        server.stop()
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(
            f"""
            PRAGMA cache_size = -200000;
            BEGIN;
            DELETE FROM rooms; DELETE FROM members;
            DELETE FROM matches WHERE number > 1; DELETE FROM steps WHERE match > 1;
            DELETE FROM seats WHERE match > 1;
            WITH RECURSIVE n(i) AS (
                SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < {matches}
            )
            INSERT INTO matches (number, id, game, names, options, private,
                ended, winners, reason, version, tie, last_view)
            SELECT i, hex(randomblob(8)), game, names, options, private,
                ended, winners, reason, version, tie, last_view
            FROM n, matches WHERE number = 1;
            INSERT INTO steps
            SELECT number, step, seat, kind, move, draws, mark
            FROM matches CROSS JOIN steps WHERE match = 1 AND number > 1;
            INSERT INTO seats
            SELECT number, seat, printf('%016x', 2 * number + seat)
            FROM matches CROSS JOIN seats WHERE match = 1 AND number > 1;
            COMMIT;
            """
        )


def _start(path):
    began = time.perf_counter()
    with rig.ours("tictactoe", store=path) as server, closing(Native(server.port)):
        return time.perf_counter() - began, server.memory()


def history(args):
    with rig.scratch() as folder:
        small, large = Path(folder, "small.db"), Path(folder, "large.db")
        _fill(small, 2)
        _fill(large, FINISHED)
        yield f"A store with {FINISHED:,} matches: {large.stat().st_size >> 20} MiB"
        starts = [(_start(small), _start(large)) for _ in range(args.rounds)]
        for index, what in enumerate(("Start-up time", "Memory")):
            found = [full[index] / empty[index] for empty, full in starts]
            yield f"{what} against an empty store: {rig.spread(found)}"
        found = _compare(args, (rig.MATCHES, small), (rig.MATCHES, large))
        yield f"A move against an empty store: {rig.spread(found)}"


def paced(args):
    waits = []

    class Timed(TicTacToeTable):
        ended_at = 0.0

        def heard(self, line, text):
            if text.startswith(b'{"event":"end"'):
                self.ended_at = time.perf_counter()
            elif self.ended_at and text.startswith(b'{"event":"start"'):
                waits.append(time.perf_counter() - self.ended_at)
            super().heard(line, text)

    with (
        rig.ours("tictactoe") as server,
        rig.loaded(server.port, (Timed() for _ in range(BUSY)), pace=2) as load,
    ):
        load.run(2)
        result = load.run(65)
    p50, p99, most = (result.percentile(p) * 1000 for p in (50, 99, 100))
    yield (
        f"{BUSY:,} matches, {result.moves / result.seconds:,.0f} moves a second: "
        f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, most {most:.0f} ms, "
        f"p99 under 20 ms: {rig.verdict(p99 < 20)}"
    )
    p50, most = statistics.median(waits) * 1000, max(waits) * 1000
    yield f"From an end to the rematch's start: p50 {p50:.0f} ms, most {most:.0f} ms"


def recovery(args):
    """Every match is at its fifth move, since a start replays them all."""
    halfway = set()

    class Halfway(TicTacToeTable):
        def heard(self, line, text):
            if b'"step":5' in text:
                halfway.add(self)
            else:
                super().heard(line, text)

    with rig.ours("tictactoe") as server:
        players = [Native(server.port), Native(server.port)]
        seat_all(players)
        with rig.loaded(server.port, (Halfway() for _ in range(BUSY))) as load:
            while len(halfway) < BUSY:
                load.run(0.1)
            server.kill()
        seconds = []
        for _ in range(args.rounds):
            began = time.perf_counter()
            server.start_again()
            Native(server.port).resume(players[0].token).expect("state")
            seconds.append(time.perf_counter() - began)
            restored = int(server.wait_for(r"Restored (\d+) rooms")[1])
            server.kill()
    met = rig.verdict(max(seconds) < 5)
    yield f"{restored:,} rooms are back in {rig.spread(seconds)} s, under 5: {met}"

"""
Many matches at once, in any wire format.

It uses bare sockets, so that it costs less for a move than the server does.
"""

import gc
import selectors
import socket
from collections.abc import Iterable
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from random import Random
from time import perf_counter

from twisted_games.client.load import Result

_PATIENCE = 30.0
_CONNECTED_AT_ONCE = 100


class Line:
    """One player's connection."""

    def __init__(self, address: tuple[str, int], table: "Table") -> None:
        self.table = table
        self.seat: int | None = None
        self.socket = socket.create_connection(address, _PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.settimeout(None)  # A timeout costs a system call for each use.
        self._rest = b""

    def send(self, line: bytes) -> None:
        self.socket.sendall(line + b"\n")

    def split(self, data: bytes) -> list[bytes]:
        """The lines that `data` completes."""
        *lines, self._rest = (self._rest + data).split(b"\n")
        return lines


class Table:
    """The players of one match after another. A subclass speaks their protocol."""

    size = 2
    #: What a player says before closing.
    farewell = b"QUIT"
    load: "Load"
    lines: list[Line]
    #: The latest move that has not been seen: who sent it, and when.
    mover: Line | None = None
    moved_at = 0.0

    def opened(self) -> None:
        """Every line is connected: begin the first match."""
        raise NotImplementedError

    def heard(self, line: Line, text: bytes) -> None:
        """Call `load.move` when a player is to move, and `load.seen` on its result."""
        raise NotImplementedError


class Load:
    """Call `seat` to open the matches, `run` as often as needed, and `close`."""

    def __init__(
        self, address: tuple[str, int], pace: float = 0.0, line: type[Line] = Line
    ) -> None:
        gc.disable()  # Its pauses would be put down to the server.
        self.luck = Random(0)
        self._address, self._pace, self._line = address, pace, line
        self._selector = selectors.DefaultSelector()
        self._running = False
        self._unready: set[Table] = set()
        self._due: list[tuple[float, int, Line, bytes]] = []
        self._order = count()
        self._latencies: list[float] = []

    def seat(self, tables: Iterable[Table]) -> None:
        """Connect each table's players, and wait until one of them is to move."""
        for table in tables:
            table.load, table.lines = self, []
            for _ in range(table.size):
                line = self._line(self._address, table)
                table.lines.append(line)
                self._selector.register(line.socket, selectors.EVENT_READ, line)
            self._unready.add(table)
            table.opened()
            self._wait_for_tables(_CONNECTED_AT_ONCE)
        self._wait_for_tables(0)

    def _wait_for_tables(self, most_unready: int) -> None:
        while len(self._unready) > most_unready:
            if not self._read(_PATIENCE):
                raise RuntimeError("The server does not answer.")

    def move(self, line: Line, text: bytes) -> None:
        if self._running and not self._pace:
            self._send(line, text)
        else:
            self._unready.discard(line.table)
            when = perf_counter() + self._pace
            heappush(self._due, (when, next(self._order), line, text))

    def _send(self, line: Line, text: bytes) -> None:
        table = line.table
        table.mover, table.moved_at = line, perf_counter()
        line.send(text)

    def seen(self, line: Line) -> None:
        """`line` has been told of its table's latest move."""
        table = line.table
        if table.mover is not None and (table.mover is not line or table.size == 1):
            table.mover = None
            self._latencies.append(perf_counter() - table.moved_at)

    def run(self, seconds: float) -> Result:
        began = now = perf_counter()
        due, self._latencies = self._due, []
        if not self._running:
            # People do not all move in the same instant.
            self._running = True
            due[:] = sorted(
                (now + self.luck.random() * self._pace, *d[1:]) for d in due
            )
        while now < began + seconds:
            while due and due[0][0] <= now:
                self._send(*heappop(due)[2:])
            wake = began + seconds
            self._read(min(wake, due[0][0] if due else wake) - now)
            now = perf_counter()
        return Result(now - began, sorted(self._latencies))

    def _read(self, timeout: float) -> bool:
        ready = self._selector.select(timeout)
        for key, _ in ready:
            line = key.data
            data = line.socket.recv(65536)
            if not data:
                raise RuntimeError("The server closed a connection.")
            for text in line.split(data):
                line.table.heard(line, text)
        return bool(ready)

    def close(self) -> None:
        for key in list(self._selector.get_map().values()):
            with suppress(OSError), key.data.socket:
                key.data.send(key.data.table.farewell)
        self._selector.close()
        gc.enable()

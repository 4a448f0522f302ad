"""A server's open connections, and closing them all."""

from typing import TYPE_CHECKING

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IDelayedCall, IReactorTime

if TYPE_CHECKING:
    from twisted_games.protocols.connection import Connection


class Connections:
    def __init__(self) -> None:
        self.open: dict[Connection, None] = {}
        self._seeing_off: list[Deferred[None]] = []
        self._limit: IDelayedCall | None = None

    def add(self, connection: "Connection") -> None:
        self.open[connection] = None

    def remove(self, connection: "Connection") -> None:
        self.open.pop(connection, None)
        if not self.open and self._limit is not None:
            if self._limit.active():
                self._limit.cancel()
            waiting, self._seeing_off, self._limit = self._seeing_off, [], None
            for all_closed in waiting:
                all_closed.callback(None)

    async def see_off(self, clock: IReactorTime, seconds: float) -> None:
        """Wait for all to take their last lines, and then cut off those left."""
        for connection in list(self.open):
            # Only a socket will ever say that it has closed.
            if not hasattr(connection.transport, "getHandle"):
                connection.lost()
        if self.open:
            self._limit = self._limit or clock.callLater(seconds, self._cut_off, clock)
            self._seeing_off.append(all_closed := Deferred[None]())
            await all_closed

    def _cut_off(self, clock: IReactorTime) -> None:
        for connection in list(self.open):
            connection.abortConnection()
        if self.open:  # An abort takes a turn.
            self._limit = clock.callLater(0, self._forget)

    def _forget(self) -> None:
        for connection in list(self.open):
            connection.lost()

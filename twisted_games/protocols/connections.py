"""What a server's connections share: their host, and its list of the open ones."""

from collections.abc import Callable
from typing import Protocol

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import (
    IAddress,
    IDelayedCall,
    IReactorTime,
    ISystemHandle,
)
from twisted.python.failure import Failure
from zope.interface import Attribute

from twisted_games.interfaces import IHub, ISession, Receiver
from twisted_games.scheduler import Scheduler


class OpenConnection(Protocol):
    """What `Connections` needs of each `Connection`."""

    def minute_passed(self) -> None:
        """Close, if the client has been silent for too long."""

    def abortConnection(self) -> None:
        """Have the transport close without sending what waits."""

    def finish(self) -> None:
        """End now, without waiting for the transport to report that it has closed."""


class Connections:
    """The open connections. One timer serves them all, while there are any."""

    def __init__(self, clock: IReactorTime) -> None:
        #: A dict serves as a set that keeps its order.
        self.open: dict[OpenConnection, None] = {}
        self._clock = clock
        self._minute_timer: IDelayedCall | None = None
        #: These two are for `wait_until_closed`.
        self._waiting: list[Deferred[None]] = []
        self._cut_off_timer: IDelayedCall | None = None

    def add(self, connection: OpenConnection) -> None:
        """Note a connection that has begun."""
        self.open[connection] = None
        if self._minute_timer is None:
            self._minute_timer = self._clock.callLater(60, self._minute_passed)

    def remove(self, connection: OpenConnection) -> None:
        """Forget a connection that has finished."""
        del self.open[connection]
        if self.open:
            return
        for timer in self._minute_timer, self._cut_off_timer:
            if timer is not None and timer.active():
                timer.cancel()
        self._minute_timer = None
        self._cut_off_timer = None
        waiting = self._waiting
        self._waiting = []
        for all_closed in waiting:
            all_closed.callback(None)

    def _minute_passed(self) -> None:
        self._minute_timer = self._clock.callLater(60, self._minute_passed)
        for connection in list(self.open):
            connection.minute_passed()

    async def wait_until_closed(self, seconds: float) -> None:
        """Give the clients `seconds` to read their last lines, and then cut off all."""
        for connection in list(self.open):
            # A transport with no socket, such as a test's, never reports its end.
            if not ISystemHandle.providedBy(connection):
                connection.finish()
        if not self.open:
            return
        if self._cut_off_timer is None:
            self._cut_off_timer = self._clock.callLater(seconds, self._cut_off)
        all_closed: Deferred[None] = Deferred()
        self._waiting.append(all_closed)
        await all_closed

    def _cut_off(self) -> None:
        for connection in list(self.open):
            connection.abortConnection()
        if self.open:  # An abort takes one turn of the reactor.
            self._cut_off_timer = self._clock.callLater(0, self._finish_all)

    def _finish_all(self) -> None:
        for connection in list(self.open):
            connection.finish()


class IHost(IHub):
    """
    A hub that also has all else that a `Connection` needs, as a `GameService` has.

    `HubAdapter` makes one of any other `IHub`.
    """

    clock: IReactorTime = Attribute("For timers.")
    scheduler: Scheduler = Attribute("Shares the connections' long work by address.")
    connections: Connections = Attribute("The open connections.")
    running: int = Attribute("Whether it opens sessions just now.")

    def session(
        receive: Receiver,
        *,
        address: IAddress | None = None,
        transient: bool = False,
        token: str | None = None,
        flush: Callable[[], object] | None = None,
        insecure: bool = False,
        admin: bool = False,
    ) -> ISession:
        """
        As in `IHub`, but the session has all of `IConnectionSession`.

        No event comes during this call or during a `send`. An `admin` may moderate.
        """

    def count_refusal(code: str) -> None:
        """Count a line that a protocol has refused by itself, for the metrics."""

    def log_failure(doing: str, failure: Failure | None = None) -> None:
        """Log a protocol's mistake. By default it is the exception being handled."""

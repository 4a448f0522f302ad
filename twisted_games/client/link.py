"""Lines to and from a server, over connections that are made again after a drop."""

import random
from typing import Any, Protocol

from twisted.application.internet import ClientService
from twisted.internet.defer import Deferred, succeed
from twisted.internet.interfaces import IDelayedCall, IStreamClientEndpoint
from twisted.internet.protocol import Factory, connectionDone
from twisted.protocols.basic import LineOnlyReceiver
from twisted.python.failure import Failure

from twisted_games.transports.keepalive import tune

#: How long to try to come back, at least: a server's default grace.
PATIENCE = 60.0
#: How long a server may keep a seat in a waiting room, and in a match.
WAITING_ROOM_SECONDS = 15 * 60
MATCH_SECONDS = 24 * 3600
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0
GOODBYE_SECONDS = 2.0


class Failed(Exception):
    """The client cannot go on. The message is one line that says why."""


class Listener(Protocol):
    def connected(self) -> None:
        """A connection was made. Call `settle` when the server has taken it."""

    def line_received(self, line: bytes) -> None: ...

    def dropped(self) -> None:
        """The connection is gone, and the link is trying to make another."""

    def lost(self, why: str) -> None:
        """The link has given up."""

    def seat_kept_for(self) -> float:
        """The most seconds for which the server may keep the player's seat, if any."""


class _Lines(LineOnlyReceiver):
    delimiter = b"\n"
    MAX_LENGTH = 64 << 20  # A replay is one line.
    transport: Any

    def __init__(self, link: "Link") -> None:
        self._link = link

    def connectionMade(self) -> None:
        tune(self.transport)
        self._link._connection_made(self.transport)

    def lineReceived(self, line: bytes) -> None:
        self._link._line_received(line.removesuffix(b"\r"))

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._link._connection_lost()


class Link:
    """
    Call `attach` and `open`, and at last `close`.

    After a drop it tries for `patience` seconds. With None, it tries for as long as the
    server may keep the player's seat.
    """

    def __init__(
        self,
        endpoint: IStreamClientEndpoint,
        reactor: Any,
        patience: float | None = PATIENCE,
    ) -> None:
        if not hasattr(endpoint, "connect"):
            raise TypeError(
                f"{endpoint!r} is not an endpoint: "
                "see twisted.internet.endpoints.clientFromString"
            )
        self.reactor = reactor
        self.patience = patience
        #: Whether the server has ever sent a line.
        self.answered = False
        factory: Any = Factory.forProtocol(lambda: _Lines(self))
        factory.noisy = False
        self._service = ClientService(endpoint, factory, self._next_pause, reactor)
        self._transport: Any = None
        self._pause = _FIRST_PAUSE
        #: Gives up, while the link is trying to come back.
        self._deadline: IDelayedCall | None = None
        self._closing = self._closed = False
        self._waiting_for_close: list[Deferred[None]] = []

    def attach(self, listener: Listener) -> None:
        self._listener = listener
        if self._transport is not None:
            listener.connected()

    async def open(self) -> None:
        """Make the first connection, or raise what the endpoint does."""
        connected = self._service.whenConnected(failAfterFailures=1)
        self._service.startService()
        try:
            await connected
        except BaseException:
            await self.close()
            raise

    def send(self, *lines: str) -> None:
        if self._transport is not None:
            self._transport.write("".join(f"{line}\r\n" for line in lines).encode())

    def settle(self) -> None:
        """The server has taken the player back."""
        if self._deadline is not None and self._deadline.active():
            self._deadline.cancel()
        self._deadline, self._pause = None, _FIRST_PAUSE

    def try_again(self) -> None:
        """The server cannot take the player back just now."""
        if self._transport is not None:
            self._transport.loseConnection()

    def abort(self) -> None:
        """The connection has fallen silent."""
        if self._transport is not None:
            self._transport.abortConnection()

    def close(self) -> Deferred[None]:
        """Tell the listener nothing more. It fires when the reactor is rid of all."""
        if self._closed:
            return succeed(None)
        if not self._closing:
            self._closing = True
            self.settle()
            # A ClientService cannot be stopped from within its own callbacks.
            self.reactor.callLater(0, lambda: Deferred.fromCoroutine(self._stop()))
        self._waiting_for_close.append(Deferred())
        return self._waiting_for_close[-1]

    async def _stop(self) -> None:
        limit = self.reactor.callLater(GOODBYE_SECONDS, self.abort)
        await self._service.stopService()
        if limit.active():
            limit.cancel()
        self._closed = True
        for waiting in self._waiting_for_close:
            waiting.callback(None)

    def _next_pause(self, attempt: int) -> float:
        # Uneven, so that a whole class does not come back in the same instant.
        pause, self._pause = self._pause, min(2 * self._pause, _LONGEST_PAUSE)
        return pause * random.uniform(0.5, 1)

    def _connection_made(self, transport: Any) -> None:
        self._transport = transport
        if not self._closing:
            self._listener.connected()

    def _line_received(self, line: bytes) -> None:
        self.answered = True
        if not self._closing:
            self._listener.line_received(line)

    def _connection_lost(self) -> None:
        self._transport = None
        if self._closing or self._deadline is not None:
            return
        patience = self.patience
        if patience is None:
            patience = max(PATIENCE, self._listener.seat_kept_for())
        if self.answered and patience:
            self._deadline = self.reactor.callLater(
                patience,
                self._give_up,
                "The connection was lost, and the server has not come back.",
            )
            self._listener.dropped()
        else:
            self._give_up("The connection to the server was lost.")

    def _give_up(self, why: str) -> None:
        self.close()
        self._listener.lost(why)

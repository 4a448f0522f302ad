"""
Lines to and from a server, over connections that are made again after a drop.

A link knows nothing of what the lines mean. It tells its `Listener` of each connection,
line and drop. Twisted's `ClientService` makes the connections.

When a connection drops, the link starts a deadline, and tries again with longer and
longer pauses. A new connection does not stop the deadline, since the server may yet
refuse to take the player back. The listener stops it, by calling `settle`. If the
deadline comes first, the link closes itself and tells the listener that it is `lost`.
"""

import random
from typing import Any, Protocol, cast

from twisted.application.internet import ClientService
from twisted.internet.defer import Deferred, succeed
from twisted.internet.interfaces import (
    IDelayedCall,
    IReactorTime,
    IStreamClientEndpoint,
    ITCPTransport,
)
from twisted.internet.protocol import Factory, connectionDone
from twisted.protocols.basic import LineOnlyReceiver
from twisted.python.failure import Failure

from twisted_games.transports.keepalive import tune

#: For how many seconds a client tries to come back, by default. It is the default of a
#: server's --grace.
PATIENCE = 60.0
#: How long a server may keep a seat in a waiting room, and in a match.
WAITING_ROOM_SECONDS = 15 * 60
MATCH_SECONDS = 24 * 3600
#: How long a client waits for the server to answer its goodbye, or to close.
GOODBYE_SECONDS = 2.0

_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 5.0


class Failed(Exception):
    """The client cannot go on. The message is one line that says why."""


class OtherWireFormat(Failed):
    """The port speaks a wire format that this client does not know."""


def global_reactor() -> IReactorTime:
    """Return Twisted's reactor. It is imported only now, since that installs it."""
    from twisted.internet import reactor

    return cast(IReactorTime, reactor)


class Listener(Protocol):
    """Whoever uses a link. It is told nothing after the link's `close`, but `lost`."""

    def connected(self) -> None:
        """A connection was made. Call the link's `settle` once the server takes it."""

    def line_received(self, line: bytes) -> None:
        """The server has sent a line. It comes without its line ending."""

    def dropped(self) -> None:
        """The connection is gone, and the link is trying to make another."""

    def lost(self, why: str) -> None:
        """The link has given up, and is closed. `why` is a sentence for the player."""

    def seat_kept_for(self) -> float:
        """Return the most seconds for which the server may keep the player's seat."""


class _Connection(LineOnlyReceiver):
    """One of a link's connections. It passes on all that happens to it."""

    delimiter = b"\n"
    MAX_LENGTH = 64 << 20  # A whole replay is one line.

    def __init__(self, link: "Link") -> None:
        self._link = link

    def connectionMade(self) -> None:
        tune(self.transport)
        self._link._connection_made(cast(ITCPTransport, self.transport))

    def lineReceived(self, line: bytes) -> None:
        self._link._line_received(line.removesuffix(b"\r"))

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._link._connection_lost()


class Link:
    """
    A line to one server. Call `attach`, then `open`, and in the end `close`.

    After a drop it tries to come back for `patience` seconds. With None, it tries for
    as long as the server may keep the player's seat, and for `PATIENCE` at least.
    """

    def __init__(
        self,
        endpoint: IStreamClientEndpoint,
        reactor: IReactorTime,
        patience: float | None = PATIENCE,
    ) -> None:
        if not hasattr(endpoint, "connect"):
            raise TypeError(
                f"{endpoint!r} is not an endpoint: "
                "see twisted.internet.endpoints.clientFromString"
            )
        self.reactor = reactor
        self.patience = patience
        #: Whether the server has ever sent a line. If not, a drop is final.
        self.answered = False
        factory: Factory[Any] = Factory.forProtocol(lambda: _Connection(self))
        factory.noisy = False
        self._service = ClientService(endpoint, factory, self._next_pause, reactor)
        #: None while there is no connection.
        self._transport: ITCPTransport | None = None
        self._pause = _FIRST_PAUSE_SECONDS
        #: It is set from a drop until `settle`.
        self._deadline: IDelayedCall | None = None
        self._is_closing = False
        self._is_closed = False
        self._waiting_for_close: list[Deferred[None]] = []

    def attach(self, listener: Listener) -> None:
        """Set or replace the listener. It is told at once of an open connection."""
        self._listener = listener
        if self._transport is not None:
            listener.connected()

    async def open(self) -> None:
        """Make the first connection, or raise what the endpoint raises."""
        connected = self._service.whenConnected(failAfterFailures=1)
        self._service.startService()
        try:
            await connected
        except BaseException:
            await self.close()
            raise

    def send(self, *lines: str) -> None:
        """Send lines in one write. They are lost if there is no connection."""
        if self._transport is not None:
            text = "\r\n".join(lines) + "\r\n"
            self._transport.write(text.encode())

    def settle(self) -> None:
        """Stop the deadline, because the server has taken the player back."""
        if self._deadline is not None and self._deadline.active():
            self._deadline.cancel()
        self._deadline = None
        self._pause = _FIRST_PAUSE_SECONDS

    def try_again(self) -> None:
        """Close this connection and make another, as when the server is full."""
        if self._transport is not None:
            self._transport.loseConnection()

    def abort(self) -> None:
        """Drop this connection at once, as when it has fallen silent."""
        if self._transport is not None:
            self._transport.abortConnection()

    def close(self) -> Deferred[None]:
        """Close for good. It fires when the reactor holds nothing more of the link."""
        if self._is_closed:
            return succeed(None)
        if not self._is_closing:
            self._is_closing = True
            self.settle()
            # A ClientService cannot be stopped from within its own callbacks.
            self.reactor.callLater(0, lambda: Deferred.fromCoroutine(self._stop()))
        closed: Deferred[None] = Deferred()
        self._waiting_for_close.append(closed)
        return closed

    async def _stop(self) -> None:
        time_limit = self.reactor.callLater(GOODBYE_SECONDS, self.abort)
        await self._service.stopService()
        if time_limit.active():
            time_limit.cancel()
        self._is_closed = True
        for waiting in self._waiting_for_close:
            waiting.callback(None)

    def _next_pause(self, attempt: int) -> float:
        pause = self._pause
        self._pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        # It is uneven, so that a whole classroom does not come back in one instant.
        return pause * random.uniform(0.5, 1)

    # For its connections

    def _connection_made(self, transport: ITCPTransport) -> None:
        self._transport = transport
        if not self._is_closing:
            self._listener.connected()

    def _line_received(self, line: bytes) -> None:
        self.answered = True
        if not self._is_closing:
            self._listener.line_received(line)

    def _connection_lost(self) -> None:
        self._transport = None
        is_already_trying = self._deadline is not None
        if self._is_closing or is_already_trying:
            return
        patience = self.patience
        if patience is None:
            patience = max(PATIENCE, self._listener.seat_kept_for())
        if self.answered and patience:
            why = "The connection was lost, and the server has not come back."
            self._deadline = self.reactor.callLater(patience, self._give_up, why)
            self._listener.dropped()
        else:
            self._give_up("The connection to the server was lost.")

    def _give_up(self, why: str) -> None:
        self.close()
        self._listener.lost(why)

"""
What a WebSocket and an SSH shell have in common: each is a *tunnel* for lines.

A tunnel is given to a game's protocol in place of a socket. It differs from one in
three ways. It wraps the lines that go out, so it brings its own outlet. It may know
where the incoming lines end, and then hands them over whole. And it knows more than its
socket about who is at the far end.
"""

from collections.abc import Iterable, Iterator
from typing import Protocol

from twisted.internet.interfaces import IAddress
from twisted.python.failure import Failure
from zope.interface import Attribute, Interface

from twisted_games.transports.framing import Item
from twisted_games.transports.outlet import Outlet
from twisted_games.transports.sockets import Socket


class TunnelOutlet(Outlet):
    """An outlet that wraps its lines in the tunnel's own format."""

    __slots__ = ()

    def wrap(self, lines: bytes) -> bytes:
        """Return the bytes that carry `lines`, each of which has its line ending."""
        raise NotImplementedError

    def send(self, data: bytes) -> None:
        """Wrap whole lines, and send them."""
        Outlet.send(self, self.wrap(data))

    def send_lazily(self, parts: Iterator[bytes]) -> None:
        """Wrap each part of a long answer when it is rendered, and send it."""
        super().send_lazily(map(self.wrap, parts))

    def send_unwrapped(self, data: bytes) -> None:
        """Send bytes of the tunnel's own, such as a ping or the echo of a key."""
        super().send(data)


class ITunnel(Interface):
    """Carries a player's lines inside another protocol."""

    socket: Socket = Attribute("The transport that carries the tunnel itself.")
    outlet: TunnelOutlet = Attribute("Takes all output, and closes the tunnel.")
    is_secure: bool = Attribute("Whether the whole way may carry a password.")

    def getPeer() -> IAddress:
        """The player's address, which behind a proxy is not the socket's peer."""

    def pauseProducing() -> None:
        """Stop handing input over, at the latest after the current slice."""

    def resumeProducing() -> None:
        """Go on handing input over."""


class _Connection(Protocol):
    def items_received(self, items: Iterable[Item]) -> None: ...


class LineProtocol(Protocol):
    """What a tunnel needs of a `GameProtocol`, which this package lies beneath."""

    delimiter: bytes

    @property
    def transport(self) -> _Connection:
        """Its `Connection`, which takes input that is already framed."""

    def makeConnection(self, transport: ITunnel) -> None:
        """Begin."""

    def dataReceived(self, data: bytes) -> None:
        """Take input that is not framed."""

    def readConnectionLost(self) -> None:
        """Take the end of the input."""

    def connectionLost(self, reason: Failure = ...) -> None:
        """Take the end of the tunnel."""

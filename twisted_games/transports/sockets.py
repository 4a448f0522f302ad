"""What this package needs of Twisted's transports, which it calls sockets."""

from collections.abc import Iterator
from typing import Any, Protocol

from twisted.internet.interfaces import IAddress
from twisted.protocols.policies import ProtocolWrapper


class Source(Protocol):
    """Something that input comes from, and that can be told to wait."""

    def getPeer(self) -> IAddress:
        """The address of the far end."""

    def pauseProducing(self) -> None:
        """Stop reading."""

    def resumeProducing(self) -> None:
        """Go on reading."""


class Socket(Source, Protocol):
    """A TCP, TLS or Unix transport. None of Twisted's interfaces has all of this."""

    def getHost(self) -> IAddress:
        """The address of this end."""

    def write(self, data: bytes) -> None:
        """Buffer `data`, and send it when the reactor can."""

    def loseConnection(self) -> None:
        """Close when the buffer has been sent."""

    def abortConnection(self) -> None:
        """Close now, and throw the buffer away."""

    def registerProducer(self, producer: Any, streaming: bool) -> None:
        """Tell `producer` when the buffer is full, and when it is empty."""

    def unregisterProducer(self) -> None:
        """Forget the producer."""


def layers_of(socket: object) -> Iterator[Any]:
    """Yield `socket` and, if it is a wrapper such as TLS, all that lies beneath it."""
    yield socket
    while isinstance(socket, ProtocolWrapper):
        socket = socket.transport
        yield socket

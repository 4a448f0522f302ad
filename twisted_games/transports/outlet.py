"""Writing to a connection, by the shortest way that its transport allows."""

from collections.abc import Callable
from typing import Any

from twisted.internet import tcp
from twisted.internet.interfaces import IPushProducer
from zope.interface import implementer

from twisted_games.transports.keepalive import tune

#: A client that has left this much unread counts as dropped.
UNREAD_LIMIT = 1 << 20


@implementer(IPushProducer)
class Outlet:
    """
    Sends at once on a plain TCP socket, and uses `transport.write` for the rest.

    `transport.write` asks the reactor to watch the socket and sends a turn later,
    which costs two more system calls than the send itself.
    """

    __slots__ = ("_send", "_transport", "_unblocked", "_unread", "blocked")

    def __init__(self, transport: Any, unblocked: Callable[[], None]) -> None:
        self._transport = transport
        self._unblocked = unblocked
        self._unblock()
        transport.registerProducer(self, True)
        tune(transport)

    def _unblock(self) -> None:
        transport = self._transport
        plain = type(transport) is tcp.Server and not transport.TLS
        #: Whether the transport holds more than it wants to.
        self.blocked = False
        self._unread = 0
        self._send = transport.getHandle().send if plain else None

    def write(self, data: bytes) -> None:
        if self._send is not None:
            try:
                sent = self._send(data)
            except OSError:
                # Full or broken: the transport knows what to do about either.
                sent = 0
            if sent == len(data):
                return
            # Later writes must queue up behind the rest of this one.
            self._send, data = None, data[sent:]
        if self.blocked:
            self._unread += len(data)
        if self._unread > UNREAD_LIMIT:
            self._transport.abortConnection()
        else:
            self._transport.write(data)

    def pauseProducing(self) -> None:
        self.blocked = True

    def resumeProducing(self) -> None:
        self._unblock()
        self._unblocked()

    def stopProducing(self) -> None:
        """The connection is being lost, which its protocol hears of."""

"""Writing to a connection, by the shortest way that its transport allows."""

from typing import Any

from twisted.internet import tcp

#: A client that has left this much unread counts as dropped.
UNREAD_LIMIT = 1 << 20


def is_plain_tcp(transport: Any) -> bool:
    """Whether nothing stands between a transport and its socket."""
    return type(transport) is tcp.Server and not transport.TLS


class Outlet:
    """
    Sends at once on a plain TCP socket, and uses `transport.write` for the rest.

    `transport.write` asks the reactor to watch the socket and sends a turn later,
    which costs two more system calls than the send itself.
    """

    __slots__ = ("_plain", "_send", "_transport", "_unread", "blocked")

    def __init__(self, transport: Any) -> None:
        self._transport = transport
        self._plain = is_plain_tcp(transport)
        self.unblock()

    def unblock(self) -> None:
        """The transport has sent all that it held."""
        #: Whether the transport holds more than it wants to.
        self.blocked = False
        self._unread = 0
        self._send = self._transport.getHandle().send if self._plain else None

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

"""Writing to a connection: by the shortest way, and no faster than it is read."""

from collections import deque
from collections.abc import Iterator
from socket import socket
from typing import Any

from twisted.internet import tcp
from twisted.internet.interfaces import IAddress, IDelayedCall, IPushProducer
from zope.interface import implementer

from twisted_games.addresses import peer_of
from twisted_games.scheduler import Scheduler
from twisted_games.transports.keepalive import tune

#: A client that has left this much unread is behind.
UNREAD_LIMIT = 1 << 20
#: It counts as dropped if it has also read nothing for this many seconds.
PATIENCE = 15
#: Only a protocol that writes of its own accord gets this far ahead of its reader.
_MOST_UNREAD = 16 * UNREAD_LIMIT
PIECE = 1 << 14


class _Backlog:
    """What a transport has not been given yet."""

    def __init__(self, now: float) -> None:
        self.current = memoryview(b"")
        self.later: deque[bytes | Iterator[bytes]] = deque()
        #: The bytes in `later`.
        self.size = 0
        self.moved_at = now
        self.moving = self.closing = False
        self.giving_up: IDelayedCall | None = None


@implementer(IPushProducer)
class Outlet:
    """
    Sends at once on a plain TCP socket, and uses `transport.write` for the rest.

    `transport.write` asks the reactor to watch the socket and sends a turn later,
    which costs two more system calls than the send itself. It is given a piece at
    a time, which shows whether the client is still reading.
    """

    __slots__ = (
        "_backlog",
        "_full",
        "_scheduler",
        "_socket",
        "_transport",
        "blocked",
        "writer",
    )

    #: The most that the transport is given at once.
    piece = PIECE

    def __init__(self, transport: Any, scheduler: Scheduler) -> None:
        self._transport = transport
        self._scheduler = scheduler
        self._backlog: _Backlog | None = None
        self._full = False
        self._socket = _plain_socket(transport)
        #: Whether output is waiting. The `writer` is told when it no longer is.
        self.blocked = False
        self.writer: Any = None
        # A producer that is not streaming is resumed whenever all has been sent.
        transport.registerProducer(self, self._socket is None)
        tune(transport)

    @property
    def is_behind(self) -> bool:
        """One write, however long, does not put a client behind."""
        return self._backlog is not None and self._backlog.size > UNREAD_LIMIT

    def wrap(self, lines: bytes) -> bytes:
        """The bytes that carry whole lines. A subclass may say otherwise."""
        return lines

    def write_lazily(self, runs_of_lines: Iterator[bytes]) -> None:
        """Each run is made only when the client has read those before it."""
        self._keep(runs_of_lines, 0)

    def send(self, data: bytes) -> None:
        if self._socket is not None:
            try:
                sent = self._socket.send(data)
            except OSError:
                # Full or broken: the transport knows what to do about either.
                sent = 0
            if sent == len(data):
                return
            # Later writes must queue up behind the rest of this one.
            self._socket, data = None, data[sent:]
        if self.blocked or len(data) > self.piece:
            self._keep(data, len(data))
        elif data:
            self.hand_over(data)

    def hand_over(self, data: bytes) -> None:
        """Leave `data` to the transport, behind whatever it still has to send."""
        self._transport.write(data)
        if _plain_socket(self._transport) is not None:
            self.pauseProducing()

    def drained(self) -> None:
        if self.writer is not None:
            self.writer.drained()

    def loseConnection(self) -> None:
        if self._backlog is None:
            self._transport.unregisterProducer()
            self._transport.loseConnection()
        else:
            self._backlog.closing = True

    def abortConnection(self) -> None:
        self.stopProducing()
        self._transport.abortConnection()

    def getPeer(self) -> IAddress:
        peer: IAddress = self._transport.getPeer()
        return peer

    # The backlog

    def _keep(self, item: bytes | Iterator[bytes], size: int) -> None:
        self.blocked, self._socket = True, None
        if (backlog := self._backlog) is None:
            backlog = self._backlog = _Backlog(self._scheduler.clock.seconds())
            if isinstance(item, bytes):
                backlog.current, item, size = memoryview(item), b"", 0
        backlog.later.append(item)
        backlog.size += size
        if backlog.size > _MOST_UNREAD:
            self.abortConnection()
            return
        if backlog.giving_up is None:
            self._watch(backlog)
        self._move(backlog)

    def _watch(self, backlog: _Backlog) -> None:
        backlog.giving_up, clock = None, self._scheduler.clock
        if backlog.size + len(backlog.current) > UNREAD_LIMIT:
            if (left := backlog.moved_at + PATIENCE - clock.seconds()) > 0:
                backlog.giving_up = clock.callLater(left, self._watch, backlog)
            else:
                self.abortConnection()

    def _move(self, backlog: _Backlog) -> None:
        if not (self._full or backlog.moving):
            backlog.moving = True
            self._scheduler.run(peer_of(self.getPeer()), self._pass_on(backlog))

    def _pass_on(self, backlog: _Backlog) -> Iterator[None]:
        while self._backlog is backlog and not self._full:
            backlog.moved_at = self._scheduler.clock.seconds()
            if rest := backlog.current:
                backlog.current = rest[self.piece :]
                self.hand_over(bytes(rest[: self.piece]))
            elif not backlog.later:
                self.stopProducing()
                self.loseConnection() if backlog.closing else self._reopen()
            elif isinstance(item := backlog.later.popleft(), bytes):
                backlog.current = memoryview(item)
                backlog.size -= len(item)
            elif (lines := self._next_run(item)) is not None:
                backlog.current = memoryview(self.wrap(lines))
                backlog.later.appendleft(item)
            yield
        backlog.moving = False

    def _next_run(self, runs_of_lines: Iterator[bytes]) -> bytes | None:
        try:
            return next(runs_of_lines, None)
        except Exception:
            self.abortConnection()
            raise

    def _reopen(self) -> None:
        self.blocked, self._socket = False, _plain_socket(self._transport)
        self.drained()

    # For the transport

    def pauseProducing(self) -> None:
        self._full, self.blocked, self._socket = True, True, None

    def resumeProducing(self) -> None:
        self._full = False
        if self._backlog is None:
            self._reopen()
        else:
            self._move(self._backlog)

    def stopProducing(self) -> None:
        """Throw away what waits."""
        backlog, self._backlog = self._backlog, None
        self._full = self.blocked = False
        if backlog is not None and backlog.giving_up is not None:
            backlog.giving_up.cancel()


def _plain_socket(transport: Any) -> socket | None:
    """It may be used only while the transport itself has nothing left to send."""
    plain = type(transport) is tcp.Server and not transport.TLS
    return transport.getHandle() if plain else None

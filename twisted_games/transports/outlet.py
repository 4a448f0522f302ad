"""
Sends a connection's output: by the shortest way, and no faster than it is read.

Output takes one of three ways, and always keeps its order:

1. On plain TCP, `socket.send` is called at once. Twisted's `transport.write` would ask
   the reactor to watch the socket and send a turn later, which costs two more system
   calls than the send itself. That would be a third of the price of a move.
2. On any other transport, such as TLS, it goes to `transport.write`.
3. What cannot go at once waits in the *backlog*, and the outlet is then *blocked*. The
   scheduler gives the transport one piece of the backlog whenever it has room. So the
   outlet knows how much a client has left unread, and whether it is still reading.

A client that leaves too much unread is cut off, so the backlog is bounded.

The outlet is its transport's producer, which is how it hears that the transport is full
or has drained. A protocol's own producer is therefore registered here instead.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from socket import socket
from typing import Any, Protocol

from twisted.internet import tcp
from twisted.internet.interfaces import IAddress, IDelayedCall, IPushProducer
from twisted.logger import Logger
from zope.interface import implementer

from twisted_games.addresses import peer_of
from twisted_games.scheduler import Scheduler
from twisted_games.transports.sockets import Socket

#: A client that has left this many bytes unread is behind.
UNREAD_LIMIT = 1 << 20
#: It is cut off if it has also read nothing for this many seconds.
PATIENCE = 15
#: It is cut off at once with this many. Only a protocol that writes of its own accord
#: gets so far ahead of its reader.
_MOST_UNREAD = 16 * UNREAD_LIMIT
#: The most bytes that a transport is given at once.
PIECE = 1 << 14

_log = Logger()


class _State(Enum):
    OPEN = auto()
    #: The transport will be closed when the backlog and the producer have finished.
    CLOSING = auto()
    #: Nothing more is sent.
    CLOSED = auto()
    #: The transport has reported the end of the connection, and is no longer held.
    LOST = auto()


class Listener(Protocol):
    """Whoever waits while an outlet is blocked."""

    def output_drained(self) -> None:
        """The outlet is no longer blocked."""


class _Backlog:
    """The output that the transport has not been given yet."""

    def __init__(self, now: float) -> None:
        #: What is left of the write that is under way.
        self.current = memoryview(b"")
        #: The writes after it. An iterator is a long answer that is not yet rendered.
        self.later: deque[bytes | Iterator[bytes]] = deque()
        #: The number of bytes in `later`.
        self.size = 0
        #: When the transport last had room.
        self.moved_at = now
        self.is_scheduled = False
        #: Fires when the client's time may be up.
        self.timer: IDelayedCall | None = None


@dataclass
class _Registration:
    """A protocol's own producer."""

    #: An IPushProducer if it is streaming, and otherwise an IPullProducer.
    producer: Any
    is_streaming: bool
    #: For a push producer: whether it has been paused.
    is_paused: bool = False
    #: For a pull producer: whether the scheduler is about to ask it for more.
    is_scheduled: bool = False


@implementer(IPushProducer)
class Outlet:
    """All output to one transport, which nothing else may write to."""

    __slots__ = (
        "_backlog",
        "_direct",
        "_is_full",
        "_plain_socket",
        "_scheduler",
        "_state",
        "_transport",
        "is_blocked",
        "listener",
        "registration",
    )

    #: A subclass may give its transport smaller pieces.
    piece = PIECE

    def __init__(self, transport: Socket, scheduler: Scheduler) -> None:
        #: Whether there is a backlog, or the transport is full.
        self.is_blocked = False
        self.listener: Listener | None = None
        self.registration: _Registration | None = None
        self._transport = transport
        self._scheduler = scheduler
        self._state = _State.OPEN
        self._backlog: _Backlog | None = None
        self._is_full = False
        self._plain_socket = _plain_socket_of(transport)
        #: The plain socket, but only while nothing earlier is waiting to be sent.
        self._direct = self._plain_socket
        # Twisted resumes a producer that is not streaming whenever its buffer has
        # emptied, and that is just when the plain socket may be used again.
        transport.registerProducer(self, self._plain_socket is None)

    @property
    def is_open(self) -> bool:
        """Whether nobody has begun to close it."""
        return self._state is _State.OPEN

    @property
    def is_behind(self) -> bool:
        """Whether too much is unread. The write under way does not count."""
        return self._backlog is not None and self._backlog.size > UNREAD_LIMIT

    def getPeer(self) -> IAddress:
        """The address that work on the backlog is charged to."""
        return self._transport.getPeer()

    # Sending

    def send(self, data: bytes) -> None:
        """Send `data` now if that is possible, and otherwise when it is."""
        if self._direct is not None:
            try:
                sent = self._direct.send(data)
            except OSError:
                sent = 0  # It is full or broken, and the transport will see to either.
            if sent == len(data):
                return
            data = data[sent:]

        is_producing = self.registration is not None
        if not data or not (self._state is _State.OPEN or is_producing):
            return
        if self.is_blocked or self._plain_socket is not None or len(data) > self.piece:
            self._add_to_backlog(data)
        else:
            self._transport.write(data)

    def send_lazily(self, parts: Iterator[bytes]) -> None:
        """Send a long answer. Each part is rendered when the last has been read."""
        if self.is_open:
            self._add_to_backlog(parts)

    def hand_over(self, data: bytes) -> None:
        """Give `data` to the transport, behind whatever it still has to send."""
        self._transport.write(data)
        if self._plain_socket is not None:
            self.pauseProducing()  # Twisted pauses only a streaming producer.

    # The backlog

    def _add_to_backlog(self, write: bytes | Iterator[bytes]) -> None:
        self.is_blocked = True
        self._direct = None
        is_first = self._backlog is None
        backlog = self._backlog or _Backlog(self._scheduler.clock.seconds())
        self._backlog = backlog
        if not isinstance(write, bytes):
            backlog.later.append(write)
        elif is_first:
            backlog.current = memoryview(write)
        else:
            backlog.later.append(write)
            backlog.size += len(write)

        if backlog.size > _MOST_UNREAD:
            self.abortConnection()
            return
        if backlog.timer is None:
            self._check_patience(backlog)
        self._schedule(backlog)

    def _check_patience(self, backlog: _Backlog) -> None:
        """Cut off a client that has much to read, and has long read none of it."""
        backlog.timer = None
        if backlog.size + len(backlog.current) <= UNREAD_LIMIT:
            return
        clock = self._scheduler.clock
        seconds_left = backlog.moved_at + PATIENCE - clock.seconds()
        if seconds_left > 0:
            backlog.timer = clock.callLater(seconds_left, self._check_patience, backlog)
        else:
            self.abortConnection()

    def _schedule(self, backlog: _Backlog) -> None:
        if self._backlog is backlog and not (self._is_full or backlog.is_scheduled):
            backlog.is_scheduled = True
            self._scheduler.run(peer_of(self.getPeer()), self._work_off(backlog))

    def _work_off(self, backlog: _Backlog) -> Iterator[None]:
        while self._backlog is backlog and not self._is_full:
            backlog.moved_at = self._scheduler.clock.seconds()
            if backlog.current:
                piece = bytes(backlog.current[: self.piece])
                backlog.current = backlog.current[self.piece :]
                self.hand_over(piece)
            elif backlog.later:
                self._begin_next_write(backlog)
            else:
                self._discard_backlog()
                self._drained()
            yield
        backlog.is_scheduled = False

    def _begin_next_write(self, backlog: _Backlog) -> None:
        write = backlog.later.popleft()
        if isinstance(write, bytes):
            backlog.current = memoryview(write)
            backlog.size -= len(write)
            return
        try:
            part = next(write, None)
        except Exception:
            self.abortConnection()
            raise
        if part is not None:
            backlog.current = memoryview(part)
            backlog.later.appendleft(write)

    def _discard_backlog(self) -> None:
        if self._backlog is not None and self._backlog.timer is not None:
            self._backlog.timer.cancel()
        self._backlog = None

    def _drained(self) -> None:
        """There is no backlog, and the transport has room. A subclass may extend it."""
        self.is_blocked = False
        if self.is_open and self.registration is None:
            self._direct = self._plain_socket
        self._close_if_finished()
        self.regulate_producer()
        if self.listener is not None:
            self.listener.output_drained()

    # A protocol's own producer

    def registerProducer(self, producer: Any, streaming: bool) -> None:
        """Have `producer` follow the client's pace, as `IConsumer` describes."""
        if self.registration is not None:
            raise RuntimeError(f"Cannot register {producer}: there is a producer.")
        if not self.is_open:
            producer.stopProducing()
            return
        self.registration = _Registration(producer, streaming)
        # With direct sends, a quick reader could keep a producer running for ever.
        self._direct = None
        self.regulate_producer()

    def unregisterProducer(self) -> None:
        """Forget the producer. A close that was waiting for it goes ahead."""
        self.registration = None
        self._close_if_finished()

    def regulate_producer(self) -> None:
        """Pause the producer if the outlet is blocked, and else let it go on."""
        registration = self.registration
        if registration is None:
            return
        if not registration.is_streaming:
            if not (self.is_blocked or registration.is_scheduled):
                registration.is_scheduled = True
                self._scheduler.run(peer_of(self.getPeer()), self._pull(registration))
        elif self.is_blocked != registration.is_paused:
            registration.is_paused = self.is_blocked
            if self.is_blocked:
                self._call_producer(registration.producer.pauseProducing)
            else:
                self._call_producer(registration.producer.resumeProducing)

    def _pull(self, registration: _Registration) -> Iterator[None]:
        registration.is_scheduled = False
        if self.registration is registration and not self.is_blocked:
            self._call_producer(registration.producer.resumeProducing)
        yield

    def _call_producer(self, method: Callable[[], object]) -> None:
        """
        A producer is a protocol's code, so its failure closes only its connection.
        """
        with _log.failuresHandled("A producer has failed") as operation:
            method()
        if operation.failed:
            self.abortConnection()

    # Closing

    def loseConnection(self) -> None:
        """Close the transport when all has been sent, and no producer is registered."""
        if self.is_open:
            self._state = _State.CLOSING
            self._direct = None
            self._close_if_finished()

    def _close_if_finished(self) -> None:
        is_finished = self._backlog is None and self.registration is None
        if is_finished and self._state is _State.CLOSING:
            self._state = _State.CLOSED
            self._transport.unregisterProducer()
            self._transport.loseConnection()

    def abortConnection(self) -> None:
        """Close the transport now, and throw away what waits."""
        self.stopProducing()
        if self._state is not _State.LOST:
            self._transport.abortConnection()

    def connectionLost(self) -> None:
        """Let go of the transport and the listener, which both refer to this outlet."""
        self.stopProducing()
        if self._state is not _State.LOST:
            self._state = _State.LOST
            self.listener = None
            del self._transport

    # What the transport tells its producer

    def pauseProducing(self) -> None:
        """The transport is full."""
        self._is_full = True
        self.is_blocked = True
        self._direct = None

    def resumeProducing(self) -> None:
        """The transport has room again."""
        self._is_full = False
        if self._backlog is None:
            self._drained()
        else:
            self._schedule(self._backlog)

    def stopProducing(self) -> None:
        """The transport will take no more, so throw away what waits."""
        if self._state is not _State.LOST:
            self._state = _State.CLOSED
        self._discard_backlog()
        self._direct = None
        self._is_full = False
        self.is_blocked = False
        registration = self.registration
        self.registration = None
        if registration is not None:
            with _log.failuresHandled("A producer has failed"):
                registration.producer.stopProducing()


def _plain_socket_of(transport: object) -> socket | None:
    """The operating system's socket, if bytes go into it just as they are written."""
    if type(transport) is not tcp.Server or transport.TLS:
        return None
    handle: socket = transport.getHandle()
    return handle

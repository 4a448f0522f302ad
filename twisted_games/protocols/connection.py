"""
The connection, which lies between a `GameProtocol` and its socket and session.

    socket ──bytes──▶ Connection ──line──▶ protocol ──command──▶ session
    socket ◀──bytes── Connection ◀──line── protocol ◀── Connection ◀──event── session

Like a `ProtocolWrapper` in Twisted, it is the protocol's transport. `base.py` explains
how the socket's calls reach it. It lets a protocol be simple, by keeping four promises.

**One line at a time.** Input is framed into items, which wait in a queue. The protocol
is given the next item only when it has finished with the last, the commands that it
sent have had their events, and the client has read the replies.

**A flood delays nobody else.** Lines that become commands are held back by the promise
above: each must wait for a batch of the hub. Lines that never reach the hub, such as
nonsense, use up an allowance of 16 items, which each delivery renews. When it is used
up, the connection waits for its address's turn in the scheduler. Either way, reading is
paused while much input waits, so the queue is bounded.

**One write for each cause.** What the protocol writes during one read, or one delivery
of events, is gathered and sent together. What it writes from a timer is sent at once.

**A slow reader costs little.** A client that is far behind is sent no more of its
room's news. When it has caught up, it gets a recap instead. See `_Lag`.

A connection goes through these phases. It may skip some, but never goes back.

=========== ============================================= ========= ======== =======
Phase       What has happened                             Input     Writes   Session
=========== ============================================= ========= ======== =======
OPEN        The client has connected.                     read      sent     open
HALF_CLOSED The client has said that it will send no      the rest  sent     open
            more. It may still be reading.
LAST_LINES  The socket has closed. The lines that came    a few     dropped  open
            just before get one second to finish.
DISMISSED   The session has ended. The protocol has been  dropped   sent     closed
            told to hang up, and may take a while.
CLOSING     The protocol has hung up, and the client is   dropped   dropped  closed
            reading what was written before.
ENDING      The protocol's `connectionLost` is running.   dropped   dropped  either
CLOSED      All is over.                                  dropped   dropped  closed
=========== ============================================= ========= ======== =======

If the protocol has registered a producer, then in CLOSING its writes are still sent,
and the socket is closed only when it is unregistered.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from inspect import iscoroutine
from operator import attrgetter
from typing import Any, Protocol, cast

from twisted.internet.defer import Deferred, ensureDeferred
from twisted.internet.error import ConnectionDone
from twisted.internet.interfaces import (
    IAddress,
    IConsumer,
    IDelayedCall,
    INegotiated,
    IProducer,
    IPushProducer,
    ISSLTransport,
    ISystemHandle,
    ITCPTransport,
    ITransport,
)
from twisted.internet.protocol import connectionDone
from twisted.protocols.basic import LineReceiver
from twisted.python.failure import Failure
from zope.interface import directlyProvides, implementer

from twisted_games import events
from twisted_games.addresses import peer_of
from twisted_games.events import Error, Event, Notice, Refused
from twisted_games.interfaces import IConnectionSession
from twisted_games.protocols.connections import IHost
from twisted_games.transports.framing import Answer, Framer, Item, Overlong, decode
from twisted_games.transports.intake import SLICE
from twisted_games.transports.keepalive import tune
from twisted_games.transports.outlet import Outlet
from twisted_games.transports.security import is_secure
from twisted_games.transports.sockets import Socket
from twisted_games.transports.tunnel import ITunnel

#: A connection is closed when this many lines in a row have been refused.
MOST_REFUSALS = 1000
#: A connection is closed after this much silence, unless its protocol objects.
IDLE_MINUTES = 30
#: How many items a connection may take before others have their turn. To frame one
#: slice of bytes counts as an item.
_ITEMS_PER_TURN = 16
_LAST_LINES_SECONDS = 1.0

#: A connection provides each of these interfaces if its socket does.
_SOCKET_INTERFACES = (ITCPTransport, ISSLTransport, INegotiated, ISystemHandle)

#: What each of these events says of whether the player is in a room.
_IN_ROOM: dict[type[Event], bool] = {
    events.Room: True,
    events.Start: True,
    events.Hello: False,
    events.Waiting: False,
    events.Left: False,
}
#: The events that give the player's name.
_NAMING = (events.Hello, events.Named, events.Account)
#: The events that matter to the connection itself.
_FOLLOWED = {*_IN_ROOM, *_NAMING, Error, *map(type, events.LAST)}
#: The events that other players can cause without end, and that a recap makes up for.
_NEWS = (
    events.Chat,
    events.Draw,
    events.Presence,
    events.Rematch,
    events.Room,
    events.Start,
    events.State,
    events.Undo,
    events.Watchers,
)


class Phase(Enum):
    """How far a connection is from its end. The module's table explains each."""

    OPEN = auto()
    HALF_CLOSED = auto()
    LAST_LINES = auto()
    DISMISSED = auto()
    CLOSING = auto()
    ENDING = auto()
    CLOSED = auto()


#: The phases in which neither side has begun to end the session.
_PLAYING = (Phase.OPEN, Phase.HALF_CLOSED)
#: The phases in which the session has ended, but the socket has not yet closed.
_HANGING_UP = (Phase.DISMISSED, Phase.CLOSING)


@dataclass
class _Unframed:
    """In the queue of input: bytes that are framed only when their turn comes."""

    data: bytes


class _EndOfInput:
    """In the queue of input: the client's half-close."""


_Input = Item | _Unframed | _EndOfInput


class _Lag:
    """
    Exists from when a client falls behind until its recap begins.

    Meanwhile the room's news is skipped. When the client has read all else, the
    connection asks for the recap, which opens with the notice `BEHIND`.
    """

    def __init__(self) -> None:
        self.has_asked_for_recap = False
        self._has_skipped_a_start = False

    def skips(self, event: Event) -> bool:
        if isinstance(event, events.Start):
            self._has_skipped_a_start = True
        if isinstance(event, events.End):
            # Whoever has seen a match begin must hear how it ended.
            return self._has_skipped_a_start
        return isinstance(event, _NEWS)


class _Protocol(Protocol):
    """What a connection uses of its `GameProtocol`, which documents all of it."""

    MAX_LENGTH: int
    connected: int
    delimiter: bytes
    transient: bool

    def lineReceived(self, line: bytes) -> Any: ...
    def lineLengthExceeded(self, line: bytes) -> Any: ...
    def interrupted(self) -> Any: ...
    def input_ended(self) -> Any: ...
    def event_received(self, event: Event) -> None: ...
    def flush(self) -> None: ...
    def hang_up(self) -> None: ...
    def may_be_silent(self) -> bool: ...
    def connectionLost(self, reason: Failure) -> None: ...


def _of_the_socket(name: str) -> Any:
    """An attribute that a connection has if its socket has it."""
    return property(attrgetter(f"_socket.{name}"))


@implementer(ITransport, IConsumer, IPushProducer)
class Connection:
    """The transport of `protocol`. Its own `transport` is a socket or a tunnel."""

    # What would bypass the outlet, such as startTLS, is deliberately not here.
    getHandle = _of_the_socket("getHandle")
    getPeerCertificate = _of_the_socket("getPeerCertificate")
    getTcpKeepAlive = _of_the_socket("getTcpKeepAlive")
    getTcpNoDelay = _of_the_socket("getTcpNoDelay")
    negotiatedProtocol = _of_the_socket("negotiatedProtocol")
    setTcpKeepAlive = _of_the_socket("setTcpKeepAlive")
    setTcpNoDelay = _of_the_socket("setTcpNoDelay")

    #: It is set by `open_session`.
    session: IConnectionSession

    def __init__(self, transport: Any, protocol: _Protocol, host: IHost) -> None:
        self.phase = Phase.OPEN
        self.transport: Socket | ITunnel = transport
        #: It is deleted in the phase CLOSED, so that no reference cycle is left.
        self.wrappedProtocol = protocol
        #: The player's name and place, as far as the protocol has been told.
        self.player: str | None = None
        self.in_room = False
        self._host = host

        if ITunnel.providedBy(transport):
            self._socket: Socket = transport.socket
            self._outlet: Outlet = transport.outlet
        else:
            self._socket = transport
            self._outlet = Outlet(transport, host.scheduler)
        self._outlet.listener = self
        tune(self._socket)
        provided = [one for one in _SOCKET_INTERFACES if one.providedBy(self._socket)]
        directlyProvides(self, *provided)

        self._framer = Framer()
        self._input: list[_Input] = []
        #: How many more items it may take in this turn.
        self._allowance = _ITEMS_PER_TURN
        self._is_scheduled = False
        #: Whether the protocol, or a coroutine of its, is dealing with an item.
        self._is_busy = False
        self._is_paused_by_protocol = False
        self._is_transport_paused = False

        #: The writes that `flush` will send. While it is None, each is sent at once.
        self._gathered: list[bytes] | None = None
        self._lag: _Lag | None = None

        #: Lines are numbered, to find the length of the latest run of refused ones.
        self._line_number = 0
        self._first_refused = 0
        self._last_refused = -1
        self._silent_minutes = 0
        self._reason = connectionDone
        #: It runs in the phase LAST_LINES, and only then.
        self._last_lines_timer: IDelayedCall | None = None

    # The beginning

    def open_session(self, is_admin: bool, has_own_flush: bool) -> IConnectionSession:
        """Open the player's session. If this raises Refused, call `turn_away`."""
        if not self._host.running:
            raise Refused("shutdown", "The server is not running.")
        if ITunnel.providedBy(self.transport):
            secure = self.transport.is_secure
        else:
            secure = is_secure(self._socket)
        try:
            session = self._host.session(
                self._event_received,
                address=self.getPeer(),
                transient=self.wrappedProtocol.transient or is_admin,
                # The protocol's own `flush` is called only if it does anything more.
                flush=self._flush_protocol if has_own_flush else self._flush_and_go_on,
                insecure=not secure,
                admin=is_admin,
            )
        except Refused:
            raise
        except Exception:
            self._host.log_failure("by a hub, which opened no session")
            raise Refused("server_error", "The server made a mistake.") from None
        self.session = cast(IConnectionSession, session)
        self._host.connections.add(self)
        return self.session

    def turn_away(self, line: bytes) -> None:
        """Send one line and close, for want of a session. The protocol is not told."""
        self.phase = Phase.CLOSED
        del self.wrappedProtocol
        self._outlet.send(line)
        self._outlet.loseConnection()

    # Input

    def dataReceived(self, data: bytes) -> None:
        """Take one read. It is framed at once if it is small and nothing waits."""
        if self.phase is not Phase.OPEN or not data:
            return
        self._silent_minutes = 0
        if self._input or len(data) > SLICE:
            self._input.append(_Unframed(data))
        else:
            self._input = self._frame(data)
        self._give_input()

    def items_received(self, items: Iterable[Item]) -> None:
        """Take input that a tunnel has already framed."""
        if self.phase is Phase.OPEN:
            self._silent_minutes = 0
            self._input += items
            self._give_input()

    def readConnectionLost(self) -> None:
        """Take the client's half-close, which the protocol hears of in its turn."""
        if self.phase is Phase.OPEN:
            self.phase = Phase.HALF_CLOSED
            self._input.append(_EndOfInput())
            self._give_input()

    def _frame(self, data: bytes) -> list[Any]:
        framer = self._framer
        framer.limit = self.wrappedProtocol.MAX_LENGTH
        is_first_line = framer.ending is None
        items = framer.feed(data)
        if is_first_line:
            self._learn_about_client()
        return items

    def _learn_about_client(self) -> None:
        """Its line ending and, behind a proxy, its address come only with its input."""
        ending = self._framer.ending
        if ending is not None and not _has_own_delimiter(self.wrappedProtocol):
            self.wrappedProtocol.delimiter = ending
        peer = peer_of(self.getPeer())
        if peer != self.session.peer:
            self.session.locate(peer)

    def _give_input(self) -> None:
        """Work through the queue, until it is empty or there is a reason to wait."""
        is_outermost = self._gathered is None
        if is_outermost:
            self._gathered = []

        while self._input and not (
            self._is_busy
            or self.session.unsettled
            or self._outlet.is_blocked
            or self._is_paused_by_protocol
        ):
            if self._allowance == 0:
                self._wait_for_turn()
                break
            self._allowance -= 1
            self._give(self._input.pop(0))

        if is_outermost and self._gathered:
            self.flush()
        elif is_outermost:
            self._gathered = None
        if self._last_lines_timer is not None:
            self._finish_if_idle()
        elif self._input or self._is_transport_paused:
            self._regulate_reading()

    def _give(self, item: _Input) -> None:
        """Have the protocol deal with one item. It is busy until it has."""
        self._is_busy = True
        result = None
        try:
            if isinstance(item, bytes):
                self._line_number += 1
                line = item if item.isascii() else decode(item).encode()
                result = self.wrappedProtocol.lineReceived(line)
            else:
                result = self._give_other(item)
        except Refused as refusal:
            self._tell_refusal(refusal)
        except Exception:
            self._abort_for(Failure())

        if result is not None and (iscoroutine(result) or isinstance(result, Deferred)):
            ensureDeferred(result).addErrback(self._failed).addBoth(self._awaited)
        else:
            self._is_busy = False

    def _give_other(self, item: _Input) -> object:
        """Deal with an item that is not a line. Return what the protocol returns."""
        if isinstance(item, Answer):
            self.write(item.data)
            return None
        if isinstance(item, _Unframed):
            if len(item.data) > SLICE:
                self._input.insert(0, _Unframed(item.data[SLICE:]))
            self._input[:0] = self._frame(item.data[:SLICE])
            return None
        if isinstance(item, _EndOfInput):
            last_line = self._framer.close()
            if last_line:
                self._input[:0] = [*last_line, item]
                return None

        self._line_number += 1
        if isinstance(item, _EndOfInput):
            return self.wrappedProtocol.input_ended()
        if isinstance(item, Overlong):
            return self.wrappedProtocol.lineLengthExceeded(item.start)
        return self.wrappedProtocol.interrupted()

    def _failed(self, failure: Failure) -> None:
        if isinstance(failure.value, Refused):
            self._tell_refusal(failure.value)
        else:
            self._abort_for(failure)

    def _awaited(self, result: object) -> None:
        self._is_busy = False
        # Otherwise a read or a delivery is under way, and goes on with the input.
        if self._gathered is None:
            self._give_input()

    def _wait_for_turn(self) -> None:
        def take_turn() -> Iterator[None]:
            self._is_scheduled = False
            self._flush_and_go_on()
            yield

        if not self._is_scheduled:
            self._is_scheduled = True
            self._host.scheduler.run(peer_of(self.getPeer()), take_turn())

    def _flush_and_go_on(self) -> None:
        """After a delivery, or in the scheduler: send the output, and resume input."""
        self.flush()
        self._allowance = _ITEMS_PER_TURN
        if self._input or self._last_lines_timer is not None:
            self._give_input()

    def _regulate_reading(self) -> None:
        """
        Pause the transport while much input waits, or while input may wait for long.

        With no input waiting it always reads, because TLS blocks output until it has
        read the client's handshake.
        """
        if self.phase is not Phase.OPEN:
            return
        must_pause = bool(self._input) and (
            len(self._input) > _ITEMS_PER_TURN
            or isinstance(self._input[-1], _Unframed)
            or self._outlet.is_blocked
            or self._is_paused_by_protocol
        )
        if must_pause != self._is_transport_paused:
            self._is_transport_paused = must_pause
            if must_pause:
                self.transport.pauseProducing()
            else:
                self.transport.resumeProducing()

    def pauseProducing(self) -> None:
        """Give the protocol no more lines for now."""
        self._is_paused_by_protocol = True

    def resumeProducing(self) -> None:
        """Go on giving the protocol its lines."""
        self._is_paused_by_protocol = False
        self._give_input()

    # Events

    def _event_received(self, event: Event) -> None:
        """Pass an event on. The session calls its `flush` when it has given all."""
        if self._gathered is None:
            self._gathered = []
        may_be_behind = self._outlet.is_blocked or self._lag is not None
        if may_be_behind and self._skips(event):
            return
        try:
            if type(event) in _FOLLOWED:
                self._follow(event)
            else:
                self.wrappedProtocol.event_received(event)
        except Exception:
            self._abort_for(Failure())

    def _follow(self, event: Event) -> None:
        """Pass on an event that also changes the connection."""
        self.in_room = _IN_ROOM.get(type(event), self.in_room)
        if isinstance(event, _NAMING):
            self.player = event.name
        self.wrappedProtocol.event_received(event)
        if event in events.LAST:
            self._dismiss()
        elif isinstance(event, Error) and self.phase in _PLAYING:
            self._count_refused_line()

    def _count_refused_line(self) -> None:
        if self._line_number > self._last_refused + 1:
            self._first_refused = self._line_number
        self._last_refused = self._line_number
        if self._last_refused - self._first_refused + 1 >= MOST_REFUSALS:
            self._dismiss(Error("too_fast", "Too many lines in a row were refused."))

    def _skips(self, event: Event) -> bool:
        if event == events.BEHIND:
            self._lag = None
            return False
        # The answer to the client's own command is never skipped.
        may_skip = self.session.can_catch_up and not self.session.unsettled
        if self._lag is None and self._outlet.is_behind and may_skip:
            self._lag = _Lag()
        return self._lag is not None and self._lag.skips(event)

    def _tell_refusal(self, refusal: Refused) -> None:
        if not refusal.told:
            self._host.count_refusal(refusal.code)
            self._tell(refusal.as_event())

    def _tell(self, event: Event) -> None:
        """Give the protocol an event that does not come from the session."""
        if self.phase is Phase.CLOSED:
            return
        is_outermost = self._gathered is None
        self._event_received(event)
        if is_outermost:
            self.flush()

    def _flush_protocol(self) -> None:
        """End a delivery for a protocol that has overridden `flush`."""
        try:
            self.wrappedProtocol.flush()
        except Exception:
            self._abort_for(Failure())
        self._flush_and_go_on()

    # Output

    def write(self, data: bytes) -> None:
        """Send `data`, with all else that the current read or delivery causes."""
        # A producer's writes are not gathered, since it must be paused in time.
        if self._gathered is not None and self._outlet.registration is None:
            self._gathered.append(data)
        else:
            self._outlet.send(bytes(data))
            self._outlet.regulate_producer()

    def writeSequence(self, data: Iterable[bytes]) -> None:
        """Like `write`, for several pieces."""
        self.write(b"".join(data))

    def write_lazily(self, parts: Iterator[bytes]) -> None:
        """Send a long answer. Each part is rendered when the last has been read."""
        was_gathering = self._gathered is not None
        self.flush()
        self._outlet.send_lazily(parts)
        if was_gathering:
            self._gathered = []

    def flush(self) -> None:
        """Send what has been gathered, and stop gathering."""
        gathered = self._gathered
        self._gathered = None
        if gathered:
            self._outlet.send(b"".join(gathered))

    def output_drained(self) -> None:
        """For the outlet: the client has read all that was waiting."""
        if self._lag is not None and not self._lag.has_asked_for_recap:
            self._lag.has_asked_for_recap = True
            self.session.catch_up()
        self._give_input()

    def registerProducer(self, producer: IProducer, streaming: bool) -> None:
        """Have `producer` write no faster than the client reads."""
        self.flush()
        self._outlet.registerProducer(producer, streaming)

    def unregisterProducer(self) -> None:
        """Forget the producer. A close that was waiting for it goes ahead."""
        self._outlet.unregisterProducer()

    def getPeer(self) -> IAddress:
        """The player's address."""
        return self.transport.getPeer()

    def getHost(self) -> IAddress:
        """The server's address."""
        return self._socket.getHost()

    # The end

    @property
    def disconnecting(self) -> bool:
        """Whether it is too late to write, as on Twisted's own transports."""
        return self.phase not in (*_PLAYING, Phase.DISMISSED)

    def loseConnection(self) -> None:
        """End the session, and close when the client has read what was written."""
        self._end_session()
        if self.phase is Phase.DISMISSED:
            self.phase = Phase.CLOSING
            self.flush()
            self._outlet.loseConnection()

    # The server never closes only its own half.
    loseWriteConnection = loseConnection

    def stopProducing(self) -> None:
        """Close, since the protocol wants no more input."""
        self.loseConnection()

    def abortConnection(self) -> None:
        """End the session, and close without sending what waits."""
        self._end_session()
        if self.phase in _HANGING_UP:
            self.phase = Phase.CLOSING
            self._outlet.abortConnection()

    def _abort_for(self, mistake: Failure) -> None:
        self._host.log_failure("by a protocol, whose connection is closed", mistake)
        self.abortConnection()

    def _dismiss(self, why: Event | None = None) -> None:
        """End the session, tell the protocol why, and have it hang up."""
        self._end_session()
        if why is not None:
            self._tell(why)
        if self.phase is not Phase.CLOSED:
            self.wrappedProtocol.hang_up()

    def _end_session(self) -> None:
        if self.phase is Phase.CLOSED:
            return
        if self.phase in _PLAYING:
            self.phase = Phase.DISMISSED
        elif self._last_lines_timer is not None:
            self._last_lines_timer.reset(0)
        self._input = []
        self.player = None
        self.session.close(orderly=self._reason.check(ConnectionDone) is not None)

    def minute_passed(self) -> None:
        """Close a connection that has been idle, or has been closing, for too long."""
        self._silent_minutes += 1
        if self.phase in _HANGING_UP and self._silent_minutes > 1:
            # The client never read its last lines, which would keep it open for ever.
            self.abortConnection()
            self.finish()
        elif self.phase in _PLAYING and self._silent_minutes > IDLE_MINUTES:
            try:
                self._dismiss_if_idle()
            except Exception:
                self._abort_for(Failure())

    def _dismiss_if_idle(self) -> None:
        if not self.wrappedProtocol.may_be_silent():
            self._silent_minutes = 0
            self._dismiss(Notice("idle", f"Closed after {IDLE_MINUTES} idle minutes."))

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        """Take the end of the socket. Lines that came just before it still count."""
        self._outlet.connectionLost()
        if self.phase in _HANGING_UP:
            self._reason = reason
            self.finish()
        elif self.phase in _PLAYING:
            self._reason = reason
            self.phase = Phase.LAST_LINES
            self.session.listening = False
            self._input = self._last_lines()
            clock = self._host.clock
            self._last_lines_timer = clock.callLater(_LAST_LINES_SECONDS, self.finish)
            self._give_input()

    def _last_lines(self) -> list[_Input]:
        """The first few items that wait. No more than one slice is framed for them."""
        items: list[_Input] = []
        bytes_left = SLICE
        for item in self._input:
            if isinstance(item, _Unframed):
                items += self._frame(item.data[:bytes_left])
                bytes_left -= len(item.data)
                if bytes_left < 0:
                    break
            elif isinstance(item, _EndOfInput):
                items += self._framer.close()
            else:
                items.append(item)
        return items[:_ITEMS_PER_TURN]

    def _finish_if_idle(self) -> None:
        if not (self._input or self._is_busy or self.session.unsettled):
            self.finish()

    def finish(self) -> None:
        """Call the protocol's `connectionLost`, end the session, and let go of both."""
        if self.phase in (Phase.ENDING, Phase.CLOSED):
            return
        self.phase = Phase.ENDING
        self._input = []
        self._outlet.stopProducing()
        if self._last_lines_timer is not None and self._last_lines_timer.active():
            self._last_lines_timer.cancel()
        self._last_lines_timer = None

        self.wrappedProtocol.connected = False
        try:
            self.wrappedProtocol.connectionLost(self._reason)
        except Exception:
            self._host.log_failure("by a protocol's connectionLost")

        self._end_session()
        self.phase = Phase.CLOSED
        self.session.flush = None
        del self.wrappedProtocol
        self._host.connections.remove(self)


def _has_own_delimiter(protocol: _Protocol) -> bool:
    """Whether the protocol or its class has chosen a line ending, even CR LF."""
    classes = type(protocol).__mro__
    subclasses = classes[: classes.index(LineReceiver)]
    if any("delimiter" in vars(subclass) for subclass in subclasses):
        return True
    return protocol.delimiter is not LineReceiver.delimiter

"""Joins a GameProtocol to its socket and its session, and keeps the limits."""

from collections.abc import Callable, Collection
from inspect import iscoroutine
from typing import TYPE_CHECKING, Any, Protocol

from twisted.internet.defer import Deferred, ensureDeferred
from twisted.internet.error import ConnectionDone
from twisted.internet.protocol import connectionDone
from twisted.protocols.basic import LineReceiver
from twisted.python.failure import Failure

from twisted_games import events
from twisted_games.addresses import peer_of
from twisted_games.events import Error, Event, Notice, Refused
from twisted_games.protocols.connections import Connections
from twisted_games.scheduler import Scheduler
from twisted_games.transports.framing import Item, Overlong, decode
from twisted_games.transports.lines import LineTransport
from twisted_games.transports.security import is_secure

if TYPE_CHECKING:
    from twisted_games.protocols.base import GameProtocol

MOST_REFUSALS = 1000
IDLE_MINUTES = 30

#: What each of these events says of whether the player is in a room.
_IN_ROOM: dict[type, bool] = {
    events.Room: True,
    events.Start: True,
    events.Hello: False,
    events.Waiting: False,
    events.Left: False,
}
_FOLLOWED = {*_IN_ROOM, events.Named, events.Account, Error, *map(type, events.LAST)}
#: What others can cause without end, and a recap makes up for.
_NEWS = {
    events.Chat,
    events.Draw,
    events.Presence,
    events.Rematch,
    events.Room,
    events.Start,
    events.State,
    events.Watchers,
}
#: The end of a match is news like the rest only if its start was skipped.
_NEWS_AND_ENDS = {*_NEWS, events.End}


class Host(Protocol):
    """What a Connection needs of a GameService, beyond IHub."""

    scheduler: Scheduler
    running: int
    connections: Connections
    session: Callable[..., Any]

    def count_refusal(self, code: str) -> None: ...

    def log_failure(self, doing: str, failure: Failure | None = None) -> None: ...


class Connection(LineTransport):
    """A GameProtocol's transport. It gives a line when the last one is settled."""

    __slots__ = (
        "_awaiting",
        "_follows_ending",
        "_host",
        "_lines",
        "_owed_a_recap",
        "_protocol",
        "_reason",
        "_refused",
        "_skipping",
        "in_room",
        "player",
        "session",
    )

    def __init__(
        self,
        transport: Any,
        protocol: "GameProtocol",
        host: Host,
        own_flush: bool,
        admin: bool,
    ) -> None:
        super().__init__(transport, host.scheduler)
        self.player: str | None = None
        self.in_room = False
        self._protocol = protocol
        self._host = host
        self._follows_ending = not _sets_delimiter(protocol)
        self._awaiting = self._owed_a_recap = False
        self._skipping: Collection[type] = ()
        self._reason = connectionDone
        self._lines = 0
        #: The numbers of the first and the last line in the latest run of refusals.
        self._refused = (0, -1)
        self.session = host.session(
            self._receive,
            address=transport.getPeer(),
            transient=protocol.transient or admin,
            insecure=not is_secure(transport),
            admin=admin,
            # Unless it is overridden, the protocol's `flush` adds only a call.
            flush=self._delivered if own_flush else self.new_turn,
        )
        host.connections.add(self)

    # Input

    def ready(self) -> bool:
        if not self._lines:
            self._meet_the_client()
        return not (self.session.unsettled or self._awaiting)

    def _meet_the_client(self) -> None:
        """Its line ending and, behind a proxy, its address come with its input."""
        if self._follows_ending:
            self._protocol.delimiter = self.ending
        peer = peer_of(self.getPeer())
        if peer != self.session.peer:
            self.session.locate(peer)

    def take(self, item: Item | None) -> None:
        protocol, result = self._protocol, None
        self._lines += 1
        try:
            if type(item) is bytes:
                line = item if item.isascii() else decode(item).encode()
                if len(line) > protocol.MAX_LENGTH:  # It has only grown as UTF-8.
                    result = protocol.lineReceived(line)  # type: ignore[no-untyped-call]
                else:
                    line += protocol.delimiter
                    result = LineReceiver.dataReceived(protocol, line)
            elif isinstance(item, Overlong):
                result = protocol.lineLengthExceeded(item.start)
            elif item is None:
                result = protocol.input_ended()
            else:
                result = protocol.interrupted()
        except Exception:
            self._failed(Failure())
        if result is not None and (iscoroutine(result) or isinstance(result, Deferred)):
            self._awaiting = True
            ensureDeferred(result).addErrback(self._failed).addBoth(self._awaited)

    def _awaited(self, _: object) -> None:
        self._awaiting = False
        if not self.corked:  # Else a delivery is under way, and goes on afterwards.
            self.pump()

    def _failed(self, failure: Failure) -> None:
        error = failure.value
        if not isinstance(error, Refused):
            self._close_for(failure)
        elif not error.told:
            self._host.count_refusal(error.code)
            self._tell(Error(error.code, error.message))

    def _close_for(self, mistake: Failure) -> None:
        self._host.log_failure("by a protocol, whose connection is closed", mistake)
        self.abortConnection()

    # Events

    def _tell(self, event: Event) -> None:
        """Give the protocol an event that does not come from the session."""
        corked = self.corked
        self._receive(event)
        if not corked:
            self.flush()

    def _receive(self, event: Event) -> None:
        self.corked = True
        if (self.outlet.blocked or self._skipping) and self._skips(event):
            return
        try:
            if type(event) in _FOLLOWED:
                self._follow(event)
            else:
                self._protocol.event_received(event)
        except Exception:
            self._close_for(Failure())

    def _skips(self, event: Event) -> bool:
        """A reader who is far behind gets no news, and afterwards a recap."""
        if event == events.BEHIND:
            self._skipping = ()
        elif self.outlet.is_behind and not (self._skipping or self.session.unsettled):
            self._skipping, self._owed_a_recap = _NEWS, True
        if self._skipping and type(event) is events.Start:
            self._skipping = _NEWS_AND_ENDS
        return type(event) in self._skipping

    def drained(self) -> None:
        if self._owed_a_recap:
            self._owed_a_recap = False
            self.session.catch_up()
        super().drained()

    def _follow(self, event: Any) -> None:
        kind = type(event)
        self.in_room = _IN_ROOM.get(kind, self.in_room)
        if kind in (events.Hello, events.Named, events.Account):
            self.player = event.name
        self._protocol.event_received(event)
        if event in events.LAST:
            self._dismiss()
        elif kind is Error and not self.deaf:
            first, last = self._refused
            first = first if self._lines <= last + 1 else self._lines
            self._refused = (first, self._lines)
            if self._lines - first + 1 >= MOST_REFUSALS:
                self._dismiss(
                    Error("too_fast", "Too many lines in a row were refused.")
                )

    def _delivered(self) -> None:
        try:
            self._protocol.flush()
        except Exception:
            self._close_for(Failure())
        self.new_turn()

    # The end

    def _dismiss(self, why: Event | None = None) -> None:
        self._end_session()
        if why is not None:
            self._tell(why)
        self._protocol.hang_up()

    def _end_session(self) -> None:
        self.deaf, self.player = True, None
        self.session.close(orderly=self._reason.check(ConnectionDone) is not None)

    def loseConnection(self) -> None:
        self._end_session()
        super().loseConnection()

    def abortConnection(self) -> None:
        self._end_session()
        super().abortConnection()

    def connection_lost(self, reason: Failure = connectionDone) -> None:
        self._reason, self.session.listening = reason, False
        self.socket_lost()

    def lost(self) -> None:
        super().lost()
        protocol = self._protocol
        if protocol.connected:
            protocol.connected = False
            try:
                type(protocol).connectionLost(protocol, self._reason)
            except Exception:
                self._host.log_failure("by a protocol's connectionLost")
        self._end_session()
        self._host.connections.remove(self)

    def minute_passed(self) -> None:
        self.silent_minutes += 1
        if self.deaf:
            if self.silent_minutes > 1:
                # It never read its last lines, which would keep it open for ever.
                self.abortConnection()
                self.lost()
        elif self.silent_minutes > IDLE_MINUTES and not self._protocol.may_be_silent():
            self.silent_minutes = 0
            self._dismiss(Notice("idle", f"Closed after {IDLE_MINUTES} idle minutes."))


def _sets_delimiter(protocol: LineReceiver) -> bool:
    classes = type(protocol).__mro__
    by_class = any(
        "delimiter" in vars(c) for c in classes[: classes.index(LineReceiver)]
    )
    return by_class or protocol.delimiter is not LineReceiver.delimiter

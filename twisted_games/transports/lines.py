"""The wrapper beneath a LineReceiver: clean lines in, and one write out."""

from collections.abc import Iterable, Iterator
from typing import Any

from twisted.internet.interfaces import (
    IAddress,
    IDelayedCall,
    IPushProducer,
    ITransport,
)
from zope.interface import implementer

from twisted_games.addresses import peer_of
from twisted_games.scheduler import Scheduler
from twisted_games.transports.framing import Answer, Framer, Item, is_plain_line
from twisted_games.transports.outlet import Outlet

#: One connection's part of a reactor turn, in lines.
_SHARE = 16
#: Framing this many bytes counts as one line.
_SLICE = 512
#: How long the lines that a client sent before it vanished may take.
_LAST_LINES_SECONDS = 1.0


@implementer(ITransport, IPushProducer)
class LineTransport:
    """
    Takes whatever a terminal sends, and hands it on one item at a time.

    Input waits while a subclass is not `ready`, while output is not being read, and
    when the connection has had its share of a turn. Reading pauses meanwhile, so
    what waits is bounded. What is written in one go is sent as one.
    """

    __slots__ = (
        "_ended",
        "_framer",
        "_framer_class",
        "_items",
        "_last_call",
        "_longest_line",
        "_output",
        "_paused",
        "_pumping",
        "_reading_paused",
        "_scheduler",
        "_share",
        "_unframed",
        "_waits_for_a_share",
        "corked",
        "deaf",
        "disconnecting",
        "ending",
        "outlet",
        "silent_minutes",
        "transport",
    )

    def __init__(self, transport: Any, scheduler: Scheduler) -> None:
        self.transport = transport
        self.disconnecting = False
        #: Whether writes wait for `flush`.
        self.corked = False
        #: Whether the connection is ending, so that input is thrown away.
        self.deaf = False
        #: For a subclass to raise. Any input sets it back.
        self.silent_minutes = 0
        self._scheduler = scheduler
        #: A transport whose input is not a terminal's names a class of its own.
        self._framer_class: type[Framer] = getattr(transport, "framer_class", Framer)
        #: None between lines, where a connection spends most of its time.
        self._framer: Framer | None = self._framer_class()
        #: How the client ends its lines.
        self.ending, self._longest_line = self._framer.ending, self._framer.limit
        self._unframed = b""
        # Neither is a list while it is empty, as both are for most connections.
        self._items: tuple[Item, ...] = ()
        self._output: list[bytes] | None = None
        self._share = _SHARE
        self._waits_for_a_share = False
        #: Set while the socket is gone, and its last lines are being dealt with.
        self._last_call: IDelayedCall | None = None
        self._paused = self._pumping = self._reading_paused = self._ended = False
        #: A transport that has a framing of its own brings an outlet for that.
        own = getattr(transport, "outlet", None)
        self.outlet = own if isinstance(own, Outlet) else Outlet(transport, scheduler)
        self.outlet.writer = self

    # For a subclass to write

    def ready(self) -> bool:
        """Whether the last item has been dealt with. Call `pump` when it has."""
        raise NotImplementedError

    def take(self, item: Item | None) -> None:
        """Deal with the next line or signal or, with None, the end of input."""
        raise NotImplementedError

    def drained(self) -> None:
        """All that was written has been read."""
        self.pump()

    def lost(self) -> None:
        """The connection is over. A subclass extends this."""
        self.deaf = self.disconnecting = True
        self._unframed, self._items = b"", ()
        call, self._last_call = self._last_call, None
        if call is not None and call.active():
            call.cancel()

    # From beneath

    def feed(self, data: bytes, longest_line: int) -> None:
        if self.deaf:
            return
        self.silent_minutes, self._longest_line = 0, longest_line
        held = self.corked or self._paused or self.outlet.blocked or self._share <= 0
        if self._items or self._unframed or (size := len(data)) > _SLICE:
            self._unframed += data
        elif self._framer or size > longest_line or not is_plain_line(data):
            self._items = tuple(self._frame(data))
        elif held or not self.ready():
            self._items = (data[:-1],)
        else:  # What `pump` would do with one line and nothing in its way, as is usual.
            self._share -= 1
            self.corked = True
            self.take(data[:-1])
            self.corked = False
            if self._output:
                self.flush()
            return
        self.pump()

    def _frame(self, data: bytes | None) -> list[Item]:
        """What `data` completes or, with None, what the end of input does."""
        framer = self._framer or self._framer_class(self.ending)
        framer.limit = self._longest_line
        items = framer.close() if data is None else framer.feed(data)
        self.ending = framer.ending
        self._framer = None if framer.is_between_lines else framer
        return items

    def end_input(self) -> None:
        self._ended = True
        self.pump()

    def socket_lost(self) -> None:
        """A client may send a few lines and close at once. Those still count."""
        late = self._frame(self._unframed[:_SLICE])
        if self._ended and len(self._unframed) <= _SLICE:
            late += self._frame(None)
        self._items = (*self._items, *late)[:_SHARE]
        self._unframed, self._ended, self.disconnecting = b"", False, True
        self.outlet.stopProducing()
        if self.deaf or (not self._items and self.ready()):
            self.lost()
        elif self._last_call is None:
            clock = self._scheduler.clock
            self._last_call = clock.callLater(_LAST_LINES_SECONDS, self.lost)
            self.pump()

    def pump(self) -> None:
        """Work through the input until it is used up, or something says to wait."""
        if self._pumping:
            return
        corked = self.corked
        self._pumping = self.corked = True
        try:
            while self._items or self._unframed or self._ended:
                if self.deaf or self._paused or self.outlet.blocked or not self.ready():
                    break
                if self._share <= 0:
                    if not self._waits_for_a_share:
                        self._waits_for_a_share = True
                        self._scheduler.run(peer_of(self.getPeer()), self._go_on())
                    break
                self._share -= 1
                if not self._items:
                    self._frame_more()
                    continue
                item, self._items = self._items[0], self._items[1:]
                if type(item) is Answer:
                    self.write(item.data)
                else:
                    self.take(item)
        finally:
            self._pumping, self.corked = False, corked
        if self._output and not corked:
            self.flush()
        if self._last_call is not None:
            if self.deaf or (not self._items and self.ready()):
                self.lost()
        elif self._items or self._unframed or self._reading_paused:
            self._regulate()

    def _regulate(self) -> None:
        if self.deaf:
            return
        # Only once input is waiting: TLS blocks output until it has read a handshake.
        stalled = self._paused or self.outlet.blocked
        if self._unframed or (self._items and stalled):
            self._reading_paused = True
            self.transport.pauseProducing()
        elif self._reading_paused and not stalled:
            self._reading_paused = False
            self.transport.resumeProducing()

    def _frame_more(self) -> None:
        if self._unframed:
            data, self._unframed = self._unframed[:_SLICE], self._unframed[_SLICE:]
            self._items = tuple(self._frame(data))
        elif last := self._frame(None):
            self._items = tuple(last)
        else:
            self._ended = False
            self.take(None)

    def _go_on(self) -> Iterator[None]:
        self._waits_for_a_share = False
        self.new_turn()
        yield

    def new_turn(self) -> None:
        """Send what has been written, and go on with a new share of input."""
        if self.corked:
            self.flush()
        self._share = _SHARE
        if self._items or self._unframed or self._ended or self._last_call:
            self.pump()

    # From above

    def write(self, data: bytes) -> None:
        if not self.disconnecting:
            if self._output is None:
                self._output = [data]
            else:
                self._output.append(data)
            if not self.corked:
                self.flush()

    def writeSequence(self, data: Iterable[bytes]) -> None:
        self.write(b"".join(data))

    def write_lazily(self, runs_of_lines: Iterator[bytes]) -> None:
        """A long answer, of which each run is made when those before it are read."""
        corked = self.corked
        self.flush()
        self.corked = corked
        if not self.disconnecting:
            self.outlet.write_lazily(runs_of_lines)

    def flush(self) -> None:
        output, self.corked = self._output, False
        if output and not self.disconnecting:
            self._output, outlet = None, self.outlet
            outlet.send(outlet.wrap(b"".join(output)))

    def loseConnection(self) -> None:
        if not self.disconnecting:
            self.flush()
            self.deaf = self.disconnecting = True
            self.outlet.loseConnection()

    def abortConnection(self) -> None:
        self.deaf = self.disconnecting = True
        self.outlet.abortConnection()

    def getPeer(self) -> IAddress:
        peer: IAddress = self.transport.getPeer()
        return peer

    def getHost(self) -> IAddress:
        host: IAddress = self.transport.getHost()
        return host

    def pauseProducing(self) -> None:
        self._paused = True

    def resumeProducing(self) -> None:
        self._paused = False
        self.pump()

    def stopProducing(self) -> None:
        self.loseConnection()

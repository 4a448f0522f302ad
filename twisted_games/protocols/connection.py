"""What all protocols share: framing, fair shares, back-pressure and closing."""

from collections.abc import Callable
from typing import Any

from twisted.internet.interfaces import IAddress, IHalfCloseableProtocol, IPushProducer
from twisted.internet.protocol import Factory, connectionDone
from twisted.protocols.basic import LineReceiver
from twisted.python.failure import Failure
from zope.interface import implementer

from twisted_games.events import Error, Event, Notice, Refusal
from twisted_games.interfaces import IGame, IGameFactory, IGameProtocol, IHub
from twisted_games.lobby.players import Player
from twisted_games.protocols.messages import Then
from twisted_games.transports.framing import (
    LINE_LIMIT,
    Answer,
    Framer,
    Item,
    Signal,
    decode,
)
from twisted_games.transports.outlet import Outlet

MOST_REFUSALS = 1000
IDLE_MINUTES = 30

#: One connection's part of a reactor turn, in lines.
_SHARE = 16
#: Framing this many bytes counts as one line.
_SLICE = 512


@implementer(IGameProtocol, IHalfCloseableProtocol, IPushProducer)
class Connection(LineReceiver):
    """
    A player's connection. A protocol writes `command`, `quit` and `event_received`.

    Replies go through `post`, so they keep their order with the lobby's events
    and are never sent ahead of a commit.
    """

    MAX_LENGTH = LINE_LIMIT
    transport: Any

    def __init__(self, hub: IHub) -> None:
        self.hub = hub
        self.lobby = hub.lobby
        self.closing = False
        self._players = hub.lobby.roster.by_address
        self._framer = Framer()
        self._unframed = b""
        self._items: list[Item] = []  # The next one is last.
        self._output: list[bytes] = []
        self._share = _SHARE
        self._held = self._reading_paused = self._input_ended = False
        self._refusals = self._silent_minutes = 0

    # For each protocol to write

    def command(self, line: str) -> None:
        """Carry out a line, or raise a Refusal."""
        raise NotImplementedError

    def quit(self) -> None:
        """The player pressed Ctrl-C or Ctrl-D."""
        raise NotImplementedError

    def event_received(self, event: Event) -> None:
        raise NotImplementedError

    def hang_up(self) -> None:
        """The client will send no more, and may still be reading."""
        self.close()

    def engaged(self) -> bool:
        """Whether there is a reason for the client to be silent."""
        return self.player is not None and self.player.room is not None

    # For each protocol to use

    @property
    def player(self) -> Player | None:
        return self._players.get(self)

    def post(self, event: Event) -> None:
        """Address an event to this connection, from within a command."""
        self.lobby.turn.events.append((self, event))

    def remember(self, name: str, value: object) -> None:
        """Set an attribute from within a command, so that a rollback resets it."""
        self.lobby.turn.undo.append((setattr, self, name, getattr(self, name)))
        setattr(self, name, value)

    def look_up(self, find: Callable[[str], Any], key: str) -> Any:
        """Find something by a key that must not be open to guessing."""
        return self.hub.look_up(host_of(self.transport.getPeer()), find, key)

    def close(self) -> None:
        """From within a command: read no more, and close after the last reply."""
        self.remember("closing", True)
        # If this is taken back, go on with the input that came after it.
        self.lobby.turn.undo.append((self.hub.reactor.callLater, 0, self._pump))
        self.hub.attendance.drop(self)
        self.post(Then(self.finish))

    def dismiss(self, why: Event) -> None:
        """Say why, and close."""
        if not self.closing:
            self.hub.run(None, self.post, why)
            self.hub.run(None, self.close)

    def hold(self) -> None:
        """Take no further line until `release`."""
        self._held = True

    def rest(self, seconds: float) -> None:
        self.hold()
        self.hub.reactor.callLater(seconds, self.release)

    def release(self) -> None:
        self._held = False
        self._share = _SHARE
        self._pump()

    # Input

    def connectionMade(self) -> None:
        self._outlet = Outlet(self.transport)
        self.transport.registerProducer(self, True)
        self.hub.connected(self)

    def dataReceived(self, data: bytes) -> None:
        self._silent_minutes = 0
        if self.closing:
            return
        if self._items or self._unframed or self._share <= 0 or len(data) > _SLICE:
            self._unframed += data
        else:
            items = self._framer.feed(data)
            free = not (self._held or self._outlet.blocked)
            if free and len(items) == 1 and type(line := items[0]) is bytes:
                self._share -= 1
                self.lineReceived(line)
                return
            self._items = items[::-1]
        self._pump()

    def lineReceived(self, line: bytes) -> None:
        if self.hub.run(self, self.command, decode(line)):
            self._refusals = 0
        else:
            self._refused()

    def lineLengthExceeded(self, line: bytes) -> None:
        self.hub.run(self, _refuse_long_line)
        self._refused()

    def _refused(self) -> None:
        self._refusals += 1
        if self._refusals >= MOST_REFUSALS:
            self.dismiss(Error("too_fast", "Too many lines in a row were refused."))

    def _pump(self) -> None:
        """Work through the input until it is used up, or something says to wait."""
        while not (self.closing or self._held or self._outlet.blocked):
            if not (self._items or self._unframed or self._input_ended):
                if self._reading_paused:
                    self._reading_paused = False
                    self.transport.resumeProducing()
                return
            self._share -= 1
            if self._share < 0:
                self.rest(0)
            elif self._items:
                self._take(self._items.pop())
            elif self._unframed:
                data, self._unframed = self._unframed[:_SLICE], self._unframed[_SLICE:]
                self._items = self._framer.feed(data)[::-1]
            elif last := self._framer.close():
                self._items = last
            else:
                self.hub.run(None, self.hang_up)
        # Only once input is waiting: TLS blocks output until it has read a handshake.
        waiting = self._items or self._unframed
        if waiting and not self.closing:
            self._reading_paused = True
            self.transport.pauseProducing()

    def _take(self, item: Item) -> None:
        if isinstance(item, bytes):
            self.lineReceived(item)
        elif isinstance(item, Answer):
            self._outlet.write(item.data)
        elif item is Signal.TOO_LONG:
            self.lineLengthExceeded(b"")
        else:
            self.hub.run(self, self.quit)

    def readConnectionLost(self) -> None:
        self._input_ended = True
        self._pump()

    def writeConnectionLost(self) -> None:
        """The server never closes only its own half."""

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self.closing, self.connected = True, False
        self._unframed, self._items = b"", []
        self.hub.disconnected(self)

    def minute_passed(self) -> None:
        self._silent_minutes += 1
        if self.closing:
            if self._silent_minutes > 1:
                # It never read its last lines, which would keep it open for ever.
                self.transport.abortConnection()
        elif self._silent_minutes > IDLE_MINUTES and not self.engaged():
            self._silent_minutes = 0
            self.dismiss(Notice("idle", f"Closed after {IDLE_MINUTES} idle minutes."))

    # Output

    def sendLine(self, line: bytes) -> None:
        """Add a line to this turn's one write."""
        self._output.append(line)

    def flush(self) -> None:
        lines = self._output
        if lines:
            self._share = _SHARE
            if self.connected:
                ending = self._framer.ending
                self._outlet.write(ending.join(lines) + ending)
            lines.clear()

    def finish(self) -> None:
        """Write the last lines, and close the transport."""
        self.flush()
        if self.connected:
            self.transport.unregisterProducer()
            self.transport.loseConnection()

    def pauseProducing(self) -> None:
        self._outlet.blocked = True

    def resumeProducing(self) -> None:
        self._outlet.unblock()
        self._pump()

    def stopProducing(self) -> None:
        self.closing = True


def _refuse_long_line() -> None:
    raise Refusal("too_long", f"A line has at most {LINE_LIMIT} bytes.")


def host_of(address: IAddress) -> str:
    """A peer's IP address, or "" if it has none."""
    host = getattr(address, "host", "")
    return (host.decode() if isinstance(host, bytes) else str(host)).removeprefix(
        "::ffff:"
    )


@implementer(IGameFactory)
class GameFactory(Factory[Any]):
    """The part of a factory that is the same for every protocol."""

    noisy = False
    protocol: Callable[[IHub], Connection]

    def __init__(self, game: IGame | None, hub: IHub) -> None:
        self.game = game
        self.hub = hub

    def buildProtocol(self, addr: IAddress | None) -> Connection:
        connection = self.protocol(self.hub)
        connection.factory = self
        return connection

    def turn_away(self, refusal: Refusal) -> bytes:
        raise NotImplementedError

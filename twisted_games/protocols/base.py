"""The classes that a wire format extends."""

from typing import Any

from twisted.internet.interfaces import IHalfCloseableProtocol, IReactorTime
from twisted.internet.protocol import Factory
from twisted.protocols.basic import LineReceiver
from zope.interface import implementer

from twisted_games.commands import Quit
from twisted_games.events import Event, Refused
from twisted_games.interfaces import (
    IGame,
    IGameFactory,
    IGameProtocol,
    IHub,
    ISession,
    require_receiver,
)
from twisted_games.protocols.connection import Connection
from twisted_games.transports.framing import LINE_LIMIT

_MISSPELT = {"eventReceived": "event_received", "line_received": "lineReceived"}


@implementer(IGameProtocol, IHalfCloseableProtocol)
class GameProtocol(LineReceiver):
    """
    A player's connection. Write `lineReceived` and `event_received`.

    `lineReceived` gets valid UTF-8, and each line only when the commands sent for
    the last one have had their events. It may be a coroutine, and may raise Refused,
    which `event_received` then gets as an Error. So may the hooks for input below.
    """

    MAX_LENGTH = LINE_LIMIT
    #: Whether the player goes with the connection, and is not waited for.
    transient = False

    factory: Any = None
    #: The player's line to the server, from before `connectionMade`.
    session: ISession
    transport: Any = None

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        require_receiver(cls.event_received)
        for wrong, right in _MISSPELT.items():
            if hasattr(cls, wrong) and getattr(cls, right) is getattr(
                GameProtocol, right
            ):
                raise TypeError(f"{cls.__name__}.{wrong} must be spelled {right}")

    @property
    def player(self) -> str | None:
        return self.transport.player if self.transport else None

    def event_received(self, event: Event) -> None:
        """Take one of the session's events."""

    def sendLine(self, line: bytes) -> None:
        self.transport.write(line + self.delimiter)

    def flush(self) -> None:
        """Send what has been written. It is called after each delivery of events."""
        self.transport.flush()

    def setRawMode(self) -> None:
        raise NotImplementedError("A GameProtocol has lines only.")

    # Hooks

    def lineLengthExceeded(self, line: bytes) -> Any:
        """A line over MAX_LENGTH has ended. `line` is how it began."""
        raise Refused("too_long", f"A line has at most {self.MAX_LENGTH} bytes.")

    def interrupted(self) -> Any:
        """The player pressed Ctrl-C, or Ctrl-D on an empty line."""
        self.session.send(Quit())

    def input_ended(self) -> Any:
        """The client will send no more, and may still be reading."""
        self.hang_up()

    def hang_up(self) -> None:
        """Close the connection. It is called when the session has ended."""
        self.transport.loseConnection()

    def may_be_silent(self) -> bool:
        """Whether to keep a connection that has long been idle."""
        return bool(self.transport.in_room)

    @staticmethod
    def turn_away(refusal: Refused) -> bytes:
        """The one line for a client that the server cannot take."""
        return refusal.message.encode()

    # The wrapper goes in beneath the protocol here, as it does for startTLS. It
    # gives its clean lines to LineReceiver's own `dataReceived`, and calls the
    # class's `connectionLost` after the last of them.

    def makeConnection(self, transport: Any) -> None:
        hub = getattr(self.factory, "hub", None)
        if hub is None:
            name = type(self).__name__
            raise TypeError(f"{name} must be built by GameService.factory({name})")
        if hub.running:
            own_flush = getattr(self.flush, "__func__", None) is not GameProtocol.flush
            admin = isinstance(self.factory, AdminFactory)
            connection = Connection(transport, self, hub, own_flush, admin)
            self.session = connection.session
            self.connectionLost = connection.connection_lost  # type: ignore[method-assign]
            super().makeConnection(connection)  # type: ignore[no-untyped-call]
        else:
            self.connectionLost = lambda reason=None: None  # type: ignore[method-assign]
            refusal = Refused("shutdown", "The server is not running.")
            transport.write(self.turn_away(refusal) + self.delimiter)
            transport.loseConnection()

    def dataReceived(self, data: bytes) -> None:
        """Take bytes as they came, before any framing."""
        if self.transport is not None:
            self.transport.feed(data, self.MAX_LENGTH)

    def readConnectionLost(self) -> None:
        if self.transport is not None:
            self.transport.end_input()

    def writeConnectionLost(self) -> None:
        """The server never closes only its own half."""


@implementer(IGameFactory)
class GameFactory(Factory[Any]):
    """Gives each connection a `protocol`, with a session of `hub`'s."""

    noisy = False
    protocol: type[GameProtocol] = GameProtocol

    def __init__(
        self, game: IGame | None, hub: IHub, protocol: type[GameProtocol] | None = None
    ) -> None:
        self.game = game
        self.hub = hub
        if protocol is not None:
            if not (isinstance(protocol, type) and issubclass(protocol, GameProtocol)):
                raise TypeError(f"{protocol!r} is not a subclass of GameProtocol")
            self.protocol = protocol

    @property
    def clock(self) -> IReactorTime:
        """For a protocol's own timers. Steps of the system clock do not move it."""
        clock: IReactorTime = self.hub.clock  # type: ignore[attr-defined]
        return clock

    def turn_away(self, refusal: Refused) -> bytes:
        return self.protocol.turn_away(refusal) + self.protocol.delimiter


class AdminFactory(GameFactory):
    """Its connections' sessions are admins'."""

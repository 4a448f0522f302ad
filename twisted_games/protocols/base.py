"""
The two classes that a wire format extends: `GameProtocol` and `GameFactory`.

Nearly all of a protocol's work is done beneath it, by a `Connection`. Twisted would
have the factory return such a wrapper in place of the protocol. But programs expect
`buildProtocol` to return their own `LineReceiver`, and some build it in factories of
their own. So the transport calls the protocol, and the protocol passes these four calls
straight down to its connection, which calls back when the time is right:

==================== ===============================================================
The transport calls  The connection then calls
==================== ===============================================================
makeConnection       connectionMade, once the protocol has a session
dataReceived         lineReceived, for one line at a time
readConnectionLost   input_ended, after the last line
connectionLost       connectionLost, after the last line
==================== ===============================================================

The last of these has one name for both calls, and a subclass may override it without
calling `super`. So `_delay_connection_lost` decorates that method of the class.
"""

from collections.abc import Callable
from functools import wraps
from types import MethodType
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from twisted.internet.interfaces import IHalfCloseableProtocol, IReactorTime
from twisted.internet.protocol import Factory, connectionDone
from twisted.protocols.basic import LineReceiver
from twisted.python.failure import Failure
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
from twisted_games.protocols.connection import Connection, Phase
from twisted_games.protocols.connections import IHost
from twisted_games.protocols.hub_adapter import HubAdapter
from twisted_games.transports.framing import LINE_LIMIT

#: Likely misspellings of the two main methods, which would silently never be called.
_MISSPELT = {"eventReceived": "event_received", "line_received": "lineReceived"}


#: The methods that `_delay_connection_lost` has made.
_delayed: WeakSet[Callable[..., None]] = WeakSet()


def _delay_connection_lost(cls: type["GameProtocol"]) -> None:
    """Have the class's `connectionLost` run only when its connection is the caller."""
    connection_lost = cls.connectionLost
    if connection_lost in _delayed:
        return

    @wraps(connection_lost)
    def delayed(self: "GameProtocol", reason: Failure = connectionDone) -> None:
        connection = self._connection
        if connection is None or connection.phase is Phase.ENDING:
            connection_lost(self, reason)
        else:
            connection.connectionLost(reason)

    _delayed.add(delayed)
    # It replaces the method where that was written, unless that is in a plain mixin.
    owner = next(base for base in cls.__mro__ if "connectionLost" in vars(base))
    target = owner if issubclass(owner, GameProtocol) else cls
    target.connectionLost = delayed  # type: ignore[method-assign]


@implementer(IGameProtocol, IHalfCloseableProtocol)
class GameProtocol(LineReceiver):
    """
    One player's connection. A subclass writes `lineReceived` and `event_received`.

    `lineReceived` gets valid UTF-8. It gets each line only when the commands that were
    sent for the last line have had their events. It may be a coroutine. If it raises
    Refused, then `event_received` gets that as an Error. The same goes for the hooks
    `lineLengthExceeded`, `interrupted` and `input_ended`.
    """

    MAX_LENGTH = LINE_LIMIT
    #: Whether the player leaves with the connection, instead of being waited for.
    transient = False
    #: One sentence that says what to type first. The server prints it when it starts.
    how_to_begin = ""

    #: A `GameFactory`, or any other factory that has a `hub`.
    factory: Any = None
    #: The player's session. It is set before `connectionMade` is called.
    session: ISession
    transport: Connection
    #: The same, even if a subclass has put a wrapper of its own into `transport`.
    _connection: Connection | None = None

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        require_receiver(cls.event_received)
        for wrong, right in _MISSPELT.items():
            is_written = getattr(cls, right) is not getattr(GameProtocol, right)
            if hasattr(cls, wrong) and not is_written:
                raise TypeError(f"{cls.__name__}.{wrong} must be spelled {right}")

    @property
    def player(self) -> str | None:
        """The player's name, or None while there is no session."""
        return self.transport.player if self.transport else None

    def event_received(self, event: Event) -> None:
        """Take one of the session's events. Any change that it tells of is saved."""

    if TYPE_CHECKING:  # LineReceiver's own method serves, but has no annotations.

        def sendLine(self, line: bytes) -> None:
            """Write `line`, and the delimiter after it."""

    def flush(self) -> None:
        """Send what has been written. It is called after each delivery of events."""
        self.transport.flush()

    def setRawMode(self) -> None:
        """Raise an error, because input is always cut into lines."""
        raise NotImplementedError("A GameProtocol has lines only.")

    # Hooks that a subclass may override

    def lineLengthExceeded(self, line: bytes) -> Any:
        """A line over MAX_LENGTH has ended. `line` is how it began."""
        raise Refused("too_long", f"A line has at most {self.MAX_LENGTH} bytes.")

    def interrupted(self) -> Any:
        """The player pressed Ctrl-C, or Ctrl-D on an empty line."""
        self.session.send(Quit())

    def input_ended(self) -> Any:
        """The client will send no more, but may still be reading."""
        self.hang_up()

    def hang_up(self) -> None:
        """Close the connection. It is called when the session has ended."""
        self.transport.loseConnection()

    def may_be_silent(self) -> bool:
        """Whether to keep a connection that has long been idle."""
        return self.transport.in_room

    @staticmethod
    def turn_away(refusal: Refused) -> bytes:
        """Return the one line for a client that the server cannot take."""
        return refusal.message.encode()

    # The transport's calls, which go down to the connection

    def makeConnection(self, transport: Any) -> None:
        """Put a `Connection` between this protocol and `transport`."""
        if getattr(self.factory, "hub", None) is None:
            name = type(self).__name__
            raise TypeError(f"{name} must be built by GameService.factory({name})")
        _delay_connection_lost(type(self))
        self.transport = Connection(transport, self, _host_of(self.factory))
        self._connection = self.transport
        try:
            self.session = self.transport.open_session(
                is_admin=isinstance(self.factory, AdminFactory),
                has_own_flush=self.flush != MethodType(GameProtocol.flush, self),
            )
        except Refused as refusal:
            self.transport.turn_away(self.turn_away(refusal) + self.delimiter)
        else:
            super().makeConnection(self.transport)  # type: ignore[no-untyped-call]

    def dataReceived(self, data: bytes) -> None:
        """Take bytes as they came, before any framing."""
        self.transport.dataReceived(data)

    def readConnectionLost(self) -> None:
        """Take a half-close, after which replies are still sent."""
        self.transport.readConnectionLost()

    def writeConnectionLost(self) -> None:
        """Do nothing, since the server never closes only its own half."""

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        """The connection has closed, and its last lines have been dealt with."""
        super().connectionLost(reason)


@implementer(IGameFactory)
class GameFactory(Factory[Any]):
    """
    Gives each connection a `protocol`, with a session of `hub`.

    The hub may be any provider of `IHub`. A `GameService` brings its own reactor. With
    any other hub, timers run on `reactor`, which by default is the global one.
    """

    noisy = False
    protocol: type[GameProtocol] = GameProtocol

    _reactor: IReactorTime | None = None
    _adapter: HubAdapter | None = None

    def __init__(
        self,
        game: IGame | None,
        hub: IHub,
        protocol: type[GameProtocol] | None = None,
        *,
        reactor: IReactorTime | None = None,
    ) -> None:
        self.game = game
        self.hub = hub
        self._reactor = reactor
        if protocol is not None:
            if not (isinstance(protocol, type) and issubclass(protocol, GameProtocol)):
                raise TypeError(f"{protocol!r} is not a subclass of GameProtocol")
            self.protocol = protocol

    @property
    def clock(self) -> IReactorTime:
        """For a protocol's timers. A `GameService`'s ignores the system clock."""
        return _host_of(self).clock

    def turn_away(self, refusal: Refused) -> bytes:
        """Return all that is sent to a client that the server has no room for."""
        return self.protocol.turn_away(refusal) + self.protocol.delimiter

    def _adapted_hub(self) -> HubAdapter:
        """The connections share one adapter, so that they share its scheduler."""
        if self._adapter is None or self._adapter.hub is not self.hub:
            self._adapter = HubAdapter(self.hub, self._reactor)
        return self._adapter


class AdminFactory(GameFactory):
    """A factory whose connections may all use the admin's commands."""


def _host_of(factory: Any) -> IHost:
    """The factory's hub, in an adapter if it is only an `IHub`."""
    if IHost.providedBy(factory.hub):
        return IHost(factory.hub)
    if isinstance(factory, GameFactory):
        return factory._adapted_hub()
    return HubAdapter(factory.hub)

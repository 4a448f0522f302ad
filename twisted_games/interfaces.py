"""The interfaces that join a game to a server."""

from collections.abc import Callable
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IProtocol, IProtocolFactory, IReactorTime
from zope.interface import Attribute, Interface

from twisted_games.engine.rules import Rules
from twisted_games.events import Event, Refusal
from twisted_games.lobby.arrivals import Attendance
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Player

__all__ = ["IGame", "IGameFactory", "IGameProtocol"]


class IGameProtocol(IProtocol):
    """One connection: it turns lines into commands, and events into lines."""

    player: Player | None = Attribute("The player at this connection, if any.")

    def event_received(event: Event) -> None:
        """Take an event that is addressed to this connection, and has been saved."""

    def flush() -> None:
        """Write out what this reactor turn's events have produced."""


class IHub(Interface):
    """What a protocol sees of the server. Provisional."""

    lobby: Lobby = Attribute("The rooms and matches.")
    attendance: Attendance = Attribute("The players' comings and goings.")
    reactor: IReactorTime = Attribute("The clock.")

    def run(
        sender: IGameProtocol | None, command: Callable[..., object], *args: Any
    ) -> bool:
        """
        Call `command`, which uses the lobby, and see to its changes and events.

        A Refusal becomes an Error event for `sender`, and the result is then False.
        If the store fails, the lobby is rolled back and `command` is called again.
        """

    def look_up(host: str, find: Callable[[str], Any], key: str) -> Any:
        """Return `find(key)`, unless `host` has had None too often of late."""

    def history() -> Event:
        """The newest finished matches that were not private, or an Error."""

    def replay(match: str) -> Deferred[Event]:
        """A finished match as a spectator saw it, or an Error."""

    def connected(connection: Any) -> None:
        """Watch over a connection, to dismiss it when idle or at shutdown."""

    def disconnected(connection: Any) -> None:
        """Forget a connection, and drop its player."""


class IGameFactory(IProtocolFactory):
    """Makes an IGameProtocol for each connection."""

    game: "IGame | None" = Attribute("Its game, or None if it serves several.")
    hub: IHub = Attribute("The hub that its protocols use.")

    def turn_away(refusal: Refusal) -> bytes:
        """The one line for a connection that the server has no room for."""


class IGame(Interface):
    """A game that can be served. `getPlugins(IGame)` finds those installed."""

    name: str = Attribute("Its twistd command.")
    description: str = Attribute("One line of help.")
    rules: type[Rules] = Attribute("Its Rules class.")
    default_port: int = Attribute("Where it listens unless told otherwise.")

    def build_factory(hub: IHub) -> IGameFactory:
        """The factory for the game's own port."""

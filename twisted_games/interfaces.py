"""The interfaces that join a game, a protocol and a player to a server."""

from collections.abc import Callable
from inspect import iscoroutinefunction

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IAddress, IProtocol, IProtocolFactory
from zope.interface import Attribute, Interface

from twisted_games.commands import Command
from twisted_games.engine.rules import Rules
from twisted_games.events import Event, Refused

__all__ = ["IGame", "IGameFactory", "IGameProtocol", "IHub", "ISession"]

#: Takes a session's events.
Receiver = Callable[[Event], object]


def require_receiver(receive: object) -> None:
    if not callable(receive) or iscoroutinefunction(receive):
        raise TypeError(f"events need a plain function, not async, and got {receive!r}")


class ISession(Interface):
    """
    One player's line to a server, in this process or over a network.

    It begins as a guest, and its first event is Hello. Its commands are carried out
    in order.
    """

    def send(command: Command) -> None:
        """The answer comes as events, after the commit. A refusal is an Error."""

    def do(command: Command) -> Deferred[None]:
        """`send`, and fire once the events are delivered, or fail with Refused."""

    def close() -> Deferred[None]:
        """Drop the line, and fire when that is done. The player's place is kept."""


class IHub(Interface):
    """What a factory sees of the server."""

    def session(
        receive: Receiver,
        *,
        address: IAddress | None = None,
        transient: bool = False,
        token: str | None = None,
        flush: Callable[[], object] | None = None,
        insecure: bool = False,
    ) -> ISession:
        """
        Open a session, whose events go to `receive`.

        `address` is the peer's, for the limits. A `transient` player is not waited
        for after a drop. With a `token`, it is the player who has that token, or else
        a guest who gets it. `flush` is called after each delivery. An `insecure`
        session's commands cross a network in the clear, so it cannot log in.
        """


class IGameProtocol(IProtocol):
    """One connection: it turns lines into commands, and events into lines."""

    player: str | None = Attribute("The name of this connection's player, if any.")

    def event_received(event: Event) -> None:
        """Take an event that is addressed to this connection, and has been saved."""

    def flush() -> None:
        """Write out what the events just delivered have produced."""


class IGameFactory(IProtocolFactory):
    """Makes an IGameProtocol for each connection."""

    game: "IGame | None" = Attribute("Its game, or None if it serves several.")
    hub: IHub = Attribute("The hub that its protocols use.")

    def turn_away(refusal: Refused) -> bytes:
        """The one line for a connection that the server has no room for."""


class IGame(Interface):
    """A game that can be served. `getPlugins(IGame)` finds those installed."""

    name: str = Attribute("Its twistd command.")
    description: str = Attribute("One line of help.")
    rules: type[Rules] = Attribute("Its Rules class.")
    default_port: int = Attribute("Where it listens unless told otherwise.")

    def build_factory(hub: IHub) -> IGameFactory:
        """The factory for the game's own port."""

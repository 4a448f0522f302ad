"""The interfaces that join a game, a protocol and a player to a server."""

from collections.abc import Callable
from inspect import iscoroutinefunction

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IAddress, IProtocol, IProtocolFactory
from zope.interface import Attribute, Interface

from twisted_games.addresses import Peer
from twisted_games.commands import Command
from twisted_games.engine.rules import Rules
from twisted_games.events import Event, Refused

__all__ = ["IGame", "IGameFactory", "IGameProtocol", "IHub", "ISession"]

#: Takes a session's events.
Receiver = Callable[[Event], object]


def require_receiver(receive: object) -> None:
    """Raise TypeError unless `receive` is a function that can take events."""
    if not callable(receive) or iscoroutinefunction(receive):
        raise TypeError(f"events need a plain function, not async, and got {receive!r}")


class ISession(Interface):
    """
    One player's link to a server, in this process or over a network.

    The player begins as a guest, and the first event is Hello. Commands are carried
    out in the order in which they were sent.
    """

    def send(command: Command) -> None:
        """Send a command. Its answer comes as events, and a refusal as an Error."""

    def do(command: Command) -> Deferred[None]:
        """
        Like `send`, but also fire once the command's events have been delivered.

        If the command is refused, the Error event comes, and this fails with Refused.
        """

    def close() -> Deferred[None]:
        """End the session, and fire when that is done. The player's seat is kept."""


class IConnectionSession(ISession):
    """
    A session with the extras that a `Connection` uses. The server's own have them.

    No provider of `IHub` needs to offer these, because an adapter adds them.
    """

    unsettled: object = Attribute("True while Hello or a command's events are to come.")
    peer: Peer | None = Attribute("The player's address, as the hub knows it.")
    listening: bool = Attribute("Set to False when nobody can read an answer.")
    can_catch_up: bool = Attribute("Whether `catch_up` may be called.")
    flush: Callable[[], object] | None = Attribute("Is called after each delivery.")

    def close(orderly: bool = True) -> Deferred[None]:
        """End the session. Unless it is `orderly`, the latest events may be lost."""

    def locate(peer: Peer | None) -> None:
        """Correct the player's address, after a proxy has said what it is."""

    def catch_up() -> None:
        """Ask for a recap of the player's room, after events were skipped."""


class IHub(Interface):
    """
    What a factory sees of the server. Any provider can serve a `GameFactory`.

    `GameService` provides it, and passes the sessions' commands to the `Hub` inside it.
    """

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

        - `address` is the player's, and is used for the limits on each address.
        - A `transient` player is not waited for after the session has closed.
        - With a `token`, the session resumes the player who has that token. If nobody
          has it, the new guest gets it.
        - `flush` is called after each delivery of one or more events.
        - An `insecure` session's commands cross a network in the clear, so it is not
          allowed to log in.

        If it raises Refused, a `GameProtocol` turns its client away with that.
        """


class IGameProtocol(IProtocol):
    """One connection: it turns lines into commands, and events into lines."""

    player: str | None = Attribute("The name of this connection's player, if any.")

    def event_received(event: Event) -> None:
        """Take an event that is addressed to this connection, and has been saved."""

    def flush() -> None:
        """Send all that was written for the events that were just delivered."""


class IGameFactory(IProtocolFactory):
    """Makes an IGameProtocol for each connection."""

    game: "IGame | None" = Attribute("Its game, or None if it serves several.")
    hub: IHub = Attribute("The hub that its protocols use.")

    def turn_away(refusal: Refused) -> bytes:
        """Return the one line for a connection that the server has no room for."""


class IGame(Interface):
    """A game that can be served. `getPlugins(IGame)` finds those installed."""

    name: str = Attribute("Its twistd command.")
    description: str = Attribute("One line of help.")
    rules: type[Rules] = Attribute("Its Rules class.")
    default_port: int = Attribute("Where it listens unless told otherwise.")

    def build_factory(hub: IHub) -> IGameFactory:
        """Return the factory for the game's own port."""

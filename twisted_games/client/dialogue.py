"""A client's side of a conversation with a player and a server."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from twisted.python.failure import Failure

from twisted_games import commands, events
from twisted_games.client.advice import how_to_register, reminded_room, reword_reminder
from twisted_games.client.link import Failed, Link
from twisted_games.client.session import DROPPED, RemoteSession
from twisted_games.commands import Command
from twisted_games.events import Event
from twisted_games.interfaces import IHub, ISession, Receiver
from twisted_games.protocols.narrator import WELCOME
from twisted_games.text import holds_secret

#: A server over a network, or in this process.
Server = Link | IHub
PLACE_LOST = "The connection was lost, and your place in the match with it."
SECRET_DROPPED = "That line looks like a password, so it was dropped."


@dataclass(frozen=True)
class Wish:
    """How a player wants to get into a match."""

    #: Play, Bot, Create, Join or Watch.
    command: Command
    name: str = ""
    #: Whether a person follows the match, so that bots should take their time.
    paced: bool = False
    #: With a key, `name` is an account to log in to.
    key: str = field(default="", repr=False)
    #: The code of a room where the account has a seat to take up, before `command`.
    dropped_room: str = ""

    @property
    def is_quick(self) -> bool:
        return isinstance(self.command, commands.Play)


class Dialogue:
    """
    A client writes `begin`, `typed` and `quit`, and may raise Failed in any of them.

    Whoever runs it sets `changed`, and there empties `shown`.
    """

    #: What a terminal shows before its cursor while nothing is asked.
    idle_prompt = ""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self.completions: Sequence[str] = ()
        self.changed: Callable[[], object] = lambda: None
        #: Whether the connection has dropped, and may come back.
        self.away = False
        self.quitting = self.done = False
        self.failure: BaseException | None = None
        #: Another dialogue that has taken over.
        self.successor: Dialogue | None = None
        #: False with no server, and on a game's own port, which has only guests.
        self._may_have_accounts = False

    @property
    def prompt(self) -> str | None:
        """What the player is asked, or None while the client waits."""
        return None

    def begin(self, server: Server) -> None:
        raise NotImplementedError

    def entered(self, text: str) -> None:
        """The player entered a line. At a terminal, that can be at any time."""
        if holds_secret(text):
            self.typed_secret(text)
        else:
            self.typed(text)

    def typed(self, text: str) -> None:
        """Act on a line that the terminal showed as it was typed."""
        raise NotImplementedError

    def typed_secret(self, text: str) -> None:
        """Act on a line that the terminal starred out. Nobody else may see it."""
        self.shown.append(SECRET_DROPPED)
        if self._may_have_accounts:
            self.shown.append(f"{how_to_register()} To log in, use --login NAME.")

    def quit(self) -> None:
        """Say goodbye, and set `done` then or when the server has answered."""
        raise NotImplementedError

    def closed(self) -> None:
        """The conversation has ended well."""

    def takes_unasked(self, text: str) -> bool:
        """Whether a piped line need not wait for a prompt."""
        return False

    def call(self, method: Callable[..., object], *args: Any) -> None:
        """The one way in for whatever happens."""
        if not self.done:
            try:
                method(*args)
            except BaseException as failure:
                self.failure, self.done = failure, True
            self.changed()

    def open_session(self, server: Server, receive: Receiver) -> ISession:
        guarded = partial(self.call, receive)
        if isinstance(server, Link):
            self._may_have_accounts = True
            return RemoteSession(server, guarded)
        return server.session(guarded)

    def went_away(self) -> None:
        self.away, self.done = True, self.quitting
        self.shown += [DROPPED.message] * (not self.done)

    def came_back(self) -> None:
        self.shown += ["Reconnected."] * self.away
        self.away = False

    def gave_up(self, why: str) -> None:
        if not self.quitting:
            raise Failed(why)
        self.done = True


class LineDialogue(Dialogue):
    """For a game's own port. A client also writes `opened`, `heard` and `go_native`."""

    link: Link

    def opened(self) -> None:
        """A connection was made."""
        raise NotImplementedError

    def heard(self, line: bytes) -> None:
        raise NotImplementedError

    def go_native(self, server: Server) -> None:
        """The server gives sessions, and does not speak the game's own format."""
        raise NotImplementedError

    def begin(self, server: Server) -> None:
        if isinstance(server, Link):
            self.link = server
            server.attach(self)
        else:
            self.go_native(server)

    def connected(self) -> None:
        self.call(self.opened)

    def line_received(self, line: bytes) -> None:
        if line.startswith(WELCOME.encode()):
            self.call(self.go_native, self.link)
        else:
            self.call(self.heard, line)

    def dropped(self) -> None:
        self.call(self.went_away)

    def lost(self, why: str) -> None:
        self.call(self.gave_up, why)

    def seat_kept_for(self) -> float:
        return 0


class SessionDialogue(Dialogue):
    """Gets into a match, and back into it after a drop. Write `event_received`."""

    def __init__(self, wish: Wish) -> None:
        super().__init__()
        self.wish = wish
        self.name = ""
        self.hello: events.Hello | None = None
        self.start: events.Start | None = None
        self.state: events.State | None = None
        #: Whether the player has reached a queue or a room.
        self.arrived = False
        self.unanswered = 0
        #: For a server that has forgotten the player, as after a restart.
        self._login = commands.Login(wish.name, wish.key) if wish.key else None
        self._logged_in = False
        self._dropped_room = wish.dropped_room

    @property
    def playing(self) -> bool:
        return self.state is not None and bool(self.state.to_move)

    @property
    def my_turn(self) -> bool:
        start, state = self.start, self.state
        if start is None or state is None or self.unanswered or self.away:
            return False
        return start.seat in state.to_move

    def event_received(self, event: Event) -> None:
        raise NotImplementedError

    def begin(self, server: Server) -> None:
        self.session = self.open_session(server, self._receive)

    def ask(self, command: Command) -> None:
        def settled(result: Failure | None) -> None:
            self.unanswered -= 1
            self.call(self._answered)

        self.unanswered += 1
        self.session.do(command).addBoth(settled)

    def quit(self) -> None:
        self.quitting = True
        self.session.send(commands.Quit())

    def _answered(self) -> None:
        if not (self.arrived or self.unanswered or self.quitting):
            self._enter()  # The last try was lost in a drop.

    def _enter(self) -> None:
        if self._login is not None and not self._logged_in:
            self.ask(self._login)  # And nothing more, or a guest might play.
            return
        if self.wish.name and self._login is None:
            self.ask(commands.Name(self.wish.name))
        if self._dropped_room:
            self.ask(commands.Join(self._dropped_room))
        else:
            self.ask(self.wish.command)

    def _is_joining(self, room: str) -> bool:
        command = self.wish.command
        if isinstance(command, commands.Join | commands.Watch):
            return not self.arrived and command.room.upper() == room
        return self._dropped_room == room

    def _receive(self, event: Event) -> None:
        match event:
            case events.Hello():
                self.came_back()
                first, self.hello, self.name = self.hello is None, event, event.name
                if self._logged_in and not event.account:
                    self._login = None  # It was ended.
                self._logged_in = event.account
                if self.wish.paced and event.revision > 1:
                    self.session.send(commands.Pace())
                if not (self.arrived or self.unanswered):
                    self._enter()
                if not first:
                    return
            case events.Room() if (
                self.start and self.start.seat is None and self.name in event.players
            ):
                self.start = self.state = None  # A spectator has taken a seat.
            case events.Named():
                self.name = event.name
            case events.Account():
                self.name, self._logged_in = event.name, True
                self._login = commands.Login(event.name, event.key)
            case events.Waiting() | events.Room():
                self.arrived = True
            case events.Start():
                self.start, self.state, self.arrived = event, None, True
                self._dropped_room = ""
            case events.State():
                self.state = event
            case events.Error(code) if not self.arrived and code != "dropped":
                raise Failed(event.message)
            case events.Left("replaced"):
                raise Failed("You came back on another connection.")
            case events.Left("expired"):
                if self.playing:
                    raise Failed(PLACE_LOST)
                self.start, self.state, self.arrived = None, None, False
                self._logged_in = False
                return
            case events.Left():
                self.start = self.state = None
            case events.Notice("seat"):
                if self._is_joining(reminded_room(event)):
                    return
                event = reword_reminder(event, self.name)
            case events.Notice("dropped"):
                return self.went_away()
            case events.Notice("idle" | "lost" | "banned"):
                return self.gave_up(event.message)
            case events.Bye():
                self.done = True
        self.event_received(event)

"""
Dialogues: what a terminal client shows its player, and what their typing means.

A dialogue does no input or output at the terminal. It is told what the player has typed
and what the server has sent, and it answers by changing its attributes: it adds lines
to `shown`, offers a `prompt`, or sets `done`. A `Conversation` shows them.

Everything that happens reaches a dialogue through `Dialogue.call`. That method turns an
exception into the dialogue's `failure`, and afterwards calls `changed`.

There are two base classes. A `SessionDialogue` uses a session, on a native port or in
this process. A `LineDialogue` speaks the wire format of a game's own port.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from twisted.python.failure import Failure

from twisted_games import commands, events
from twisted_games.client.advice import how_to_register, reminded_room, reword_reminder
from twisted_games.client.link import Failed, Link, OtherWireFormat
from twisted_games.client.session import DROPPED, NOT_NATIVE, RemoteSession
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
class Intent:
    """How a player wants to get into a match, and as whom."""

    #: Play, Bot, Create, Join or Watch.
    command: Command
    name: str = ""
    #: Whether a person follows the match, so that bots should take their time.
    paced: bool = False
    #: With a key, `name` is an account to log in to.
    key: str = field(default="", repr=False)
    #: The code of a room whose match the account has dropped out of. If it is set, the
    #: player joins that room in place of sending `command`.
    dropped_room: str = ""

    @property
    def is_quick(self) -> bool:
        """Whether the player asks for a quick match, with whoever comes next."""
        return isinstance(self.command, commands.Play)


class Dialogue:
    """
    The base class. A subclass writes `begin`, `typed` and `quit`.

    Any of its methods may raise Failed, which ends the client with that message.
    """

    #: What a terminal shows before its cursor while there is no `prompt`.
    idle_prompt = ""

    def __init__(self) -> None:
        #: Lines for the screen. Whoever runs the dialogue shows them, and empties this.
        self.shown: list[str] = []
        #: What the Tab key may complete.
        self.completions: Sequence[str] = ()
        #: It is called after anything has happened. Whoever runs the dialogue sets it.
        self.changed: Callable[[], object] = lambda: None
        #: Whether the connection has dropped, and may come back.
        self.away = False
        #: Whether the player has asked to quit.
        self.quitting = False
        self.done = False
        #: The exception that has ended the dialogue, if one has.
        self.failure: BaseException | None = None
        #: Another dialogue that has taken over.
        self.successor: Dialogue | None = None
        #: False with no server, and on a game's own port, which has only guests.
        self._may_have_accounts = False

    @property
    def prompt(self) -> str | None:
        """What the player is asked, or None while the client waits for the server."""
        return None

    def begin(self, server: Server) -> None:
        """Start talking to the server. A link may not be connected yet."""
        raise NotImplementedError

    def entered(self, text: str) -> None:
        """Take a line from the player. At a terminal, one can come at any time."""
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
        """Say goodbye, and set `done`, either now or when the server has answered."""
        raise NotImplementedError

    def closed(self) -> None:
        """Show any last words. It is called if the dialogue ends with no failure."""

    def takes_unasked(self, text: str) -> bool:
        """Return whether this piped line may be taken while there is no prompt."""
        return False

    def call(self, method: Callable[..., object], *args: object) -> None:
        """Run a method unless the dialogue is done, and keep what it raises."""
        if self.done:
            return
        try:
            method(*args)
        except BaseException as failure:
            self.failure = failure
            self.done = True
        self.changed()

    def open_session(self, server: Server, receive: Receiver) -> ISession:
        """Open a session whose events reach `receive` through `call`."""
        guarded = partial(self.call, receive)
        if isinstance(server, Link):
            self._may_have_accounts = True
            return RemoteSession(server, guarded)
        return server.session(guarded)

    def went_away(self) -> None:
        """Note a drop. A player who was quitting has no need to come back."""
        self.away = True
        self.done = self.quitting
        if not self.done:
            self.shown.append(DROPPED.message)

    def came_back(self) -> None:
        """Note that the server is answering, and say so if there had been a drop."""
        if self.away:
            self.shown.append("Reconnected.")
        self.away = False

    def gave_up(self, why: str) -> None:
        """End because the server is gone. It is a failure, unless the player quit."""
        if not self.quitting:
            raise Failed(why)
        self.done = True


class LineDialogue(Dialogue):
    """
    A dialogue in a game's own wire format. It is its link's `Listener`.

    A subclass also writes `opened`, `heard` and `go_native`.
    """

    link: Link

    def opened(self) -> None:
        """Send the first lines on a new connection, which may follow a drop."""
        raise NotImplementedError

    def heard(self, line: bytes) -> None:
        """Act on a line from the server. Raise OtherWireFormat if it is foreign."""
        raise NotImplementedError

    def go_native(self, server: Server) -> None:
        """Go on with a session, since the server does not speak the game's format."""
        raise NotImplementedError

    def begin(self, server: Server) -> None:
        """Listen to a link. A server in this process has only sessions."""
        if isinstance(server, Link):
            self.link = server
            server.attach(self)
        else:
            self.go_native(server)

    def connected(self) -> None:
        """Pass a new connection on to `opened`."""
        self.call(self.opened)

    def line_received(self, line: bytes) -> None:
        """Pass a line on to `heard`, unless it is the native protocol's greeting."""
        if line.startswith(WELCOME.encode()):
            self.call(self.go_native, self.link)
        else:
            self.call(self.heard, line)

    def dropped(self) -> None:
        """Pass a drop on to `went_away`."""
        self.call(self.went_away)

    def lost(self, why: str) -> None:
        """Pass the end of the link on to `gave_up`."""
        self.call(self.gave_up, why)

    def seat_kept_for(self) -> float:
        """Return 0. A subclass overrides this if its port keeps seats after a drop."""
        return 0


class SessionDialogue(Dialogue):
    """
    A dialogue that gets its player into a match, and back into it after a drop.

    It logs in or takes a name, and sends the intent's command. Until the player has
    `arrived`, any refusal ends the dialogue, and what is lost in a drop is sent again.
    A subclass writes `event_received` and `typed`.
    """

    def __init__(self, intent: Intent) -> None:
        super().__init__()
        self.intent = intent
        self.name = ""
        #: The latest of these events. The last two are None outside a match.
        self.hello: events.Hello | None = None
        self.start: events.Start | None = None
        self.state: events.State | None = None
        #: Whether the player has reached a queue or a room.
        self.arrived = False
        #: How many commands that were sent with `ask` are not settled yet.
        self.unanswered = 0
        #: It is kept for a server that forgets the player, as after a restart.
        self._login = commands.Login(intent.name, intent.key) if intent.key else None
        self._is_logged_in = False
        self._dropped_room = intent.dropped_room

    @property
    def playing(self) -> bool:
        """Whether a match is running in the player's room."""
        return self.state is not None and bool(self.state.to_move)

    @property
    def my_turn(self) -> bool:
        """Whether the player is to move, is connected, and waits for no answer."""
        if self.start is None or self.state is None or self.unanswered or self.away:
            return False
        return self.start.seat in self.state.to_move

    def event_received(self, event: Event) -> None:
        """Show an event. The attributes above already take it into account."""
        raise NotImplementedError

    def begin(self, server: Server) -> None:
        """Open the session. Its `Hello` sets the rest going."""
        self.session = self.open_session(server, self._receive)

    def ask(self, command: Command) -> None:
        """Send a command, and count it as `unanswered` until it is settled."""
        self.unanswered += 1
        self.session.do(command).addBoth(self._settled)

    def quit(self) -> None:
        """Send Quit. The server's `Bye` ends the dialogue."""
        self.quitting = True
        self.session.send(commands.Quit())

    # Getting into a match

    def _settled(self, result: Failure | None) -> None:
        # A refusal needs nothing more, since it has also come as an Error.
        self.unanswered -= 1
        self.call(self._enter_if_needed)

    def _enter_if_needed(self) -> None:
        if self.arrived or self.unanswered or self.quitting:
            return
        if self._login is not None and not self._is_logged_in:
            # Nothing is queued behind it. If it failed, a guest would play.
            self.ask(self._login)
            return
        if self.intent.name and self._login is None:
            self.ask(commands.Name(self.intent.name))
        if self._dropped_room:
            self.ask(commands.Join(self._dropped_room))
        else:
            self.ask(self.intent.command)

    def _is_joining(self, room: str) -> bool:
        command = self.intent.command
        if isinstance(command, commands.Join | commands.Watch):
            return not self.arrived and command.room.upper() == room
        return self._dropped_room == room

    # Events

    def _receive(self, event: Event) -> None:
        """Note an event, and pass it to `event_received` if it is to be shown."""
        match event:
            case events.Hello():
                self._hello_received(event)
            case events.Left():
                self._left_received(event)
            case events.Notice():
                self._notice_received(event)
            case events.Error() if not self.arrived and event.code != "dropped":
                raise Failed(event.message)
            case _:
                self._note(event)
                self.event_received(event)

    def _note(self, event: Event) -> None:
        match event:
            case events.State():
                self.state = event
            case events.Start():
                self.start = event
                self.state = None
                self.arrived = True
                self._dropped_room = ""
            case events.Room():
                self.arrived = True
                was_watching = self.start is not None and self.start.seat is None
                if was_watching and self.name in event.players:
                    self._forget_match()
            case events.Waiting():
                self.arrived = True
            case events.Named():
                self.name = event.name
            case events.Account():
                self.name = event.name
                self._is_logged_in = True
                self._login = commands.Login(event.name, event.key)
            case events.Bye():
                self.done = True

    def _hello_received(self, hello: events.Hello) -> None:
        is_first = self.hello is None
        self.came_back()
        self.hello = hello
        self.name = hello.name
        if self._is_logged_in and not hello.account:
            self._login = None  # The login was ended, so its key no longer works.
        self._is_logged_in = hello.account
        if self.intent.paced:
            self.session.send(commands.Pace())
        self._enter_if_needed()
        if is_first:
            self.event_received(hello)

    def _left_received(self, left: events.Left) -> None:
        if left.reason == "replaced":
            raise Failed("You came back on another connection.")
        if left.reason == "expired":
            if self.playing:
                raise Failed(PLACE_LOST)
            # A guest's Hello follows, on which the player starts from the beginning.
            self._forget_match()
            self.arrived = False
            self._is_logged_in = False
        else:
            self._forget_match()
            self.event_received(left)

    def _notice_received(self, notice: events.Notice) -> None:
        if notice == NOT_NATIVE:
            raise OtherWireFormat(notice.message)
        if notice.code == "dropped":
            self.went_away()
        elif notice.code in ("idle", "lost", "banned"):
            self.gave_up(notice.message)
        elif notice.code != "seat":
            self.event_received(notice)
        elif not self._is_joining(reminded_room(notice)):
            self.event_received(reword_reminder(notice, self.name))

    def _forget_match(self) -> None:
        self.start = None
        self.state = None

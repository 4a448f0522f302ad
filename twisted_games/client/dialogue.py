"""A client's side of a conversation with a player and a server. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass

from twisted_games import events
from twisted_games.events import Event
from twisted_games.protocols.messages import Hello, from_json


class Failed(Exception):
    """The client cannot go on. The message is one line that says why."""


class Dialogue:
    """
    A client writes `opened`, `heard`, `typed` and `quit`.

    Whoever runs it empties `shown` and `sent` after each call.
    """

    #: Whether to connect again after a drop, and call `opened` again.
    resumes = True
    #: What a terminal shows before its cursor while nothing is asked.
    idle_prompt = ""

    def __init__(self) -> None:
        self.shown: list[str] = []
        self.sent: list[str] = []
        self.completions: Sequence[str] = ()
        self.quitting = self.done = False
        #: Another dialogue that takes over this connection.
        self.successor: Dialogue | None = None

    @property
    def prompt(self) -> str | None:
        """What the player is asked, or None while the client waits."""
        return None

    @property
    def settled(self) -> bool:
        """Whether the server has taken the player back, after a drop."""
        return True

    def opened(self) -> None:
        """A connection was made."""
        raise NotImplementedError

    def heard(self, line: bytes) -> None:
        """The server sent a line."""
        raise NotImplementedError

    def typed(self, text: str) -> None:
        """The player entered a line. At a terminal, that can be at any time."""
        raise NotImplementedError

    def quit(self) -> None:
        """Say goodbye. Set `done`, or wait for the server to close."""
        raise NotImplementedError

    def closed(self) -> None:
        """The server closed, or kept silent, after `quit`."""

    def takes_unasked(self, text: str) -> bool:
        """Whether a piped line need not wait for a prompt."""
        return False


@dataclass(frozen=True)
class Wish:
    """How a player wants to get into a match."""

    game: str
    name: str = ""
    #: PLAY, BOT, CREATE, JOIN or WATCH.
    verb: str = "PLAY"
    #: A room's code, or else a bot's level and options.
    words: tuple[str, ...] = ()

    @property
    def command(self) -> str:
        game = () if self.verb in ("JOIN", "WATCH") else (self.game,)
        return " ".join((self.verb, *game, *self.words))


class NativeDialogue(Dialogue):
    """Gets into a match in the native protocol, and back into it after a drop."""

    def __init__(self, wish: Wish) -> None:
        super().__init__()
        self.wish = wish
        self.start: events.Start | None = None
        self.state: events.State | None = None
        #: Whether the player has reached a queue or a room.
        self.arrived = False
        self._token = self._guest_token = ""
        self._resuming = self._had_a_place = False
        self._unanswered_move: tuple[int, str] | None = None

    @property
    def playing(self) -> bool:
        return self.state is not None and bool(self.state.to_move)

    @property
    def my_turn(self) -> bool:
        start, state = self.start, self.state
        if start is None or state is None or self._unanswered_move:
            return False
        return start.seat in state.to_move

    @property
    def settled(self) -> bool:
        return not self._resuming

    def event_received(self, event: Event) -> None:
        raise NotImplementedError

    def opened(self) -> None:
        self._guest_token, self._resuming = "", bool(self._token)
        self.sent.append("JSON")
        if self._resuming:
            self.sent.append(f"RESUME {self._token}")
            # Nothing is asked until the server has said where the match stands.
            self._had_a_place = self._had_a_place or self.playing
            self.state = None

    def move(self, text: str) -> None:
        if self.my_turn and self.state is not None:
            self._unanswered_move = (self.state.step, text)
        self.sent.append(f"MOVE {text}")

    def quit(self) -> None:
        self.sent.append("QUIT")

    def heard(self, line: bytes) -> None:
        event = from_json(line)
        if isinstance(event, Hello):
            self._hello(event)
        elif isinstance(event, events.Error) and (self._resuming or not self.arrived):
            self._refused(event)
        elif event is not None:
            self._follow(event)
            self.event_received(event)
        elif line.startswith((b"ERROR", b'{"error"')):
            raise Failed("That port has a game's own protocol. This needs an arcade's.")

    def _hello(self, hello: Hello) -> None:
        if not self._resuming:
            self._token = hello.token
            self.event_received(events.Named(hello.name))
            self._enter()
        elif not self._guest_token:
            self._guest_token = hello.token
        else:
            self._resuming = self._had_a_place = False
            if not self.arrived:
                self._enter()

    def _enter(self) -> None:
        self.arrived = False
        self.sent += [f"NAME {self.wish.name}"] * bool(self.wish.name)
        self.sent.append(self.wish.command)

    def _refused(self, error: events.Error) -> None:
        if self._resuming and error.code in ("server_full", "too_fast"):
            raise ConnectionError(error.message)
        if error.code != "unknown_token":
            raise Failed(error.message)
        if self._had_a_place:
            raise Failed(
                "The connection was lost, and your place in the match with it."
            )
        self._token, self._resuming = self._guest_token, False
        self.start = self.state = None
        self._enter()

    def _follow(self, event: Event) -> None:
        match event:
            case events.Waiting() | events.RoomChanged():
                self.arrived = True
            case events.Start():
                if self.start is None or self.start.match != event.match:
                    self._unanswered_move = None
                self.start, self.state, self.arrived = event, None, True
            case events.State():
                returned, self.state = self.state is None, event
                step, move = self._unanswered_move or (None, "")
                if returned and step == event.step and event.to_move:
                    self.sent.append(f"MOVE {move}")  # It was lost in the drop.
                elif returned or not event.to_move or self._is_mine(event.last):
                    self._unanswered_move = None
            case events.Error():
                self._unanswered_move = None
            case events.Left(reason="replaced"):
                raise Failed("You came back on another connection.")
            case events.Left():
                self.start = self.state = self._unanswered_move = None
            case events.Notice(code="idle"):
                raise Failed(event.message)

    def _is_mine(self, last: events.Last | None) -> bool:
        return bool(last and self.start and last.seat == self.start.seat)

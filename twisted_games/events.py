"""
What a session is told: frozen values, with ids in place of objects.

An event's fields are its keys in the native protocol's JSON. Only `detail` and
`Paired` have no place there.
"""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Raw, Struct, field
from msgspec.json import decode

__all__ = [
    "Bye",
    "Chat",
    "End",
    "Error",
    "Event",
    "GameEntry",
    "Games",
    "Hello",
    "Help",
    "History",
    "Last",
    "Left",
    "MatchEntry",
    "Named",
    "Notice",
    "Paired",
    "Pong",
    "Presence",
    "Refused",
    "Rematch",
    "Replay",
    "Room",
    "RoomDetail",
    "RoomEntry",
    "Rooms",
    "Standing",
    "Start",
    "State",
    "Story",
    "StoryStep",
    "Waiting",
    "Watchers",
]

#: The version of the native protocol, which `Hello` gives.
PROTOCOL = 1
#: Goes up when commands are added to it. The first release sends none.
REVISION = 2
#: How many lines of chat a `Story` holds.
CHAT_RETOLD = 50
NO_DATA = Raw(b"{}")

Departure = Literal["resigned", "left", "timeout"]
Change = Literal["created", "joined", "left", "kicked", "seen", ""]


class Refused(Exception):
    """A command was not carried out. People read `message`; programs read `code`."""

    def __init__(self, code: str, message: str, *, told: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        #: Whether a session has already delivered it, as an Error.
        self.told = told


class Event(
    Struct, frozen=True, tag_field="event", tag=str.lower, omit_defaults=True, gc=False
):
    """Something that a session is told."""


# The session itself


class Hello(Event, frozen=True):
    """Who this session is. `token` is the secret that `Resume` takes."""

    protocol: int
    name: str
    token: str
    games: tuple[str, ...]
    revision: int = 1


class Named(Event, frozen=True):
    name: str


class Error(Event, frozen=True):
    """The session's latest command was refused, and has changed nothing."""

    code: str
    message: str

    def refused(self) -> Refused:
        """What `do` fails with."""
        return Refused(self.code, self.message, told=True)


class Notice(Event, frozen=True):
    code: str
    message: str


class Help(Event, frozen=True):
    text: str


class Pong(Event, frozen=True):
    pass


class Bye(Event, frozen=True):
    pass


# Queues and rooms


class Waiting(Event, frozen=True):
    game: str


class Paired(Event, frozen=True):
    """To one who stood by, before `Start`: each opponent's host and port, if any."""

    addresses: tuple[tuple[str, int] | None, ...]


class RoomDetail(Struct, frozen=True):
    """What a protocol with a format of its own may need to know about a room."""

    #: Longer than the room's code, and not open to guessing.
    id: str
    name: str
    options: dict[str, str]
    started: bool
    #: What has just happened to `player`, if anything. After a return, "seen" if
    #: they had been told of the match's start and of any end.
    change: Change = ""
    player: str = ""


class Room(Event, frozen=True):
    room: str
    game: str
    host: str
    players: tuple[str, ...]
    options: dict[str, str] = {}
    clock: float | None = None
    private: bool = False
    #: Whether it has had a match, so that the next begins by `Rematch`.
    started: bool = False
    detail: RoomDetail | None = None
    title: str = ""
    #: Seat `s` is in team `s % len(teams)`.
    teams: tuple[str, ...] = ()


class Watchers(Event, frozen=True):
    count: int
    names: tuple[str, ...]


class Chat(Event, frozen=True):
    sender: str = field(name="from")
    text: str
    #: Whether the game let only some seats hear it.
    aside: bool = False


class Presence(Event, frozen=True):
    player: str
    connected: bool
    seconds_left: int | None = None


class Left(Event, frozen=True):
    reason: str


class Rematch(Event, frozen=True):
    asked: tuple[str, ...]


# A match


class Standing(Struct, frozen=True, omit_defaults=True, gc=False):
    """What one player has done in a room."""

    player: str
    wins: int
    best: int | float | None = None


class Start(Event, frozen=True):
    match: str
    room: str
    game: str
    players: tuple[str, ...]
    seat: int | None
    host: str = ""
    options: dict[str, str] = {}
    clock: float | None = None
    private: bool = False
    detail: RoomDetail | None = None
    title: str = ""
    teams: tuple[str, ...] = ()
    tally: tuple[Standing, ...] = ()


class Last(Struct, frozen=True, omit_defaults=True, gc=False):
    seat: int
    move: str | None
    #: Whether a bot made the move, in place of the seat's player.
    by_bot: bool = False


class _EncodedState(Event, frozen=True):
    step: int
    last: Last | None
    to_move: tuple[int, ...]
    moves: tuple[str, ...]
    notes: tuple[str, ...]
    view: Raw
    seconds_left: int | None = None
    departure: str | None = None
    data: Raw = NO_DATA
    out: tuple[int, ...] = ()
    together: tuple[int, ...] = ()
    stood_in: tuple[int, ...] = ()


class State(_EncodedState, frozen=True):
    """
    One seat's share of a match, after a step.

    `view` and `data` are kept as JSON, which most receivers only pass on. Each
    reading decodes them afresh, so no reader can change what another gets.
    """

    @property  # type: ignore[misc]
    def view(self) -> list[dict[str, Any]]:  # type: ignore[override]
        blocks: list[dict[str, Any]] = _thaw(super().view)
        return blocks

    @property  # type: ignore[misc]
    def data(self) -> dict[str, Any]:  # type: ignore[override]
        values: dict[str, Any] = _thaw(super().data)
        return values

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in self.__struct_fields__)
        return f"State({', '.join(shown)})"


def _thaw(value: object) -> Any:
    """A test may have given a State plain values."""
    return decode(value) if isinstance(value, Raw) else value


class End(Event, frozen=True):
    winners: tuple[int, ...]
    reason: str
    scores: tuple[int | float, ...] = ()
    #: The seats that a bot played on. Their players have lost, whoever won.
    stood_in: tuple[int, ...] = ()
    tally: tuple[Standing, ...] = ()


class StoryStep(Struct, frozen=True, omit_defaults=True):
    """What a `State` said had happened."""

    step: int
    last: Last | None
    notes: tuple[str, ...] = ()
    departure: str | None = None
    together: tuple[int, ...] = ()


class Story(Event, frozen=True):
    """After a return: the latest of what this player was told, or would have been."""

    notes: tuple[str, ...] = ()
    chat: tuple[Chat, ...] = ()
    steps: tuple[StoryStep, ...] = ()
    #: The step of their own last move.
    moved: int = 0

    def unheard(self, heard: Sequence[Chat]) -> tuple[Chat, ...]:
        """The part of `chat` that follows what was `heard` before the drop."""
        for count in range(min(len(heard), len(self.chat)), 0, -1):
            if tuple(heard[-count:]) == self.chat[:count]:
                return self.chat[count:]
        return self.chat


# Lists


class RoomEntry(Struct, frozen=True, omit_defaults=True):
    room: str
    game: str
    players: tuple[str, ...]
    playing: bool
    detail: RoomDetail | None = None


class Rooms(Event, frozen=True):
    total: int
    rooms: tuple[RoomEntry, ...]


class GameEntry(Struct, frozen=True, omit_defaults=True):
    game: str
    description: str
    players: tuple[int, ...]
    choices: dict[str, tuple[str, ...]]
    bots: bool = True
    title: str = ""
    #: The rule sheet, if there is more to it than the description.
    rules: str = ""
    #: The levels of bot that play differently.
    levels: tuple[str, ...] = ()


class Games(Event, frozen=True):
    games: tuple[GameEntry, ...]


class MatchEntry(Struct, frozen=True, omit_defaults=True):
    """A finished match."""

    match: str
    game: str
    players: tuple[str, ...]
    winners: tuple[int, ...]
    reason: str
    ended: str
    tie: bool = False
    scores: tuple[int | float, ...] = ()
    stood_in: tuple[int, ...] = ()


class History(Event, frozen=True):
    matches: tuple[MatchEntry, ...]
    more: bool = False


class Replay(Event, frozen=True):
    match: str
    game: str
    players: tuple[str, ...]
    states: tuple[State, ...]
    winners: tuple[int, ...]
    reason: str
    tie: bool = False
    #: Why `states` has only the last, if the match cannot be played again.
    why: str = ""
    scores: tuple[int | float, ...] = ()
    stood_in: tuple[int, ...] = ()


SHUTDOWN = Notice("shutdown", "The server is shutting down.")
#: A session in the server's own process ends with any of these.
LAST = (Bye(), Left("replaced"), SHUTDOWN)


def closed() -> Refused:
    return Refused("closed", "The session is closed.", told=True)

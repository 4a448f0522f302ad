"""The events of queues and rooms."""

from typing import Literal

from msgspec import Struct, field

from twisted_games.events.session import RECONNECT, SHUTDOWN, UNAVAILABLE, Bye, Event

Change = Literal["created", "joined", "left", "kicked", "seen", ""]
#: Why a match is not rated, or nothing if it is.
Unrated = Literal[
    "by_choice", "clock", "bot", "guest", "alone", "unplayed", "unfinished", ""
]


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
    #: A server always says whether its next match would be rated and, if not, why.
    rated: bool | None = None
    unrated: Unrated = ""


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


#: A session in the server's own process ends with any of these.
LAST = (Bye(), Left("replaced"), SHUTDOWN, UNAVAILABLE, RECONNECT)

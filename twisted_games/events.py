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
    "Account",
    "BanEntry",
    "Bans",
    "Bye",
    "Chat",
    "Draw",
    "End",
    "Error",
    "Event",
    "Forgotten",
    "GameEntry",
    "Games",
    "Hello",
    "Help",
    "History",
    "Last",
    "Left",
    "MatchEntry",
    "Mine",
    "MineEntry",
    "Named",
    "Notice",
    "Paired",
    "Password",
    "Pong",
    "Presence",
    "Profile",
    "ProfileEntry",
    "Rating",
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
    "Top",
    "TopEntry",
    "Waiting",
    "Watchers",
    "Who",
    "WhoEntry",
]

# The session itself


#: The version of the native protocol, which `Hello` gives.
PROTOCOL = 1
#: Goes up when commands are added to it. The first release sends none.
REVISION = 2


class Refused(Exception):
    """A command was not carried out. People read `message`; programs read `code`."""

    def __init__(self, code: str, message: str, *, told: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        #: Whether a session has already delivered it, as an Error.
        self.told = told

    def as_event(self) -> "Error":
        """The event that tells a session of this refusal."""
        return Error(self.code, self.message)


class Event(
    Struct, frozen=True, tag_field="event", tag=str.lower, omit_defaults=True, gc=False
):
    """Something that a session is told."""


class Hello(Event, frozen=True):
    """Who this session is. `token` is the secret that `Resume` takes."""

    protocol: int
    name: str
    token: str
    games: tuple[str, ...]
    revision: int = 1
    #: Whether the session is logged in.
    account: bool = False
    #: Whether others could read this connection, so that it must carry no password.
    insecure: bool = False
    #: The `command_id` of the player's latest command that had one and changed
    #: something. It is empty if there is none, or if the server has restarted since.
    last_command_id: str = ""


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


def insecure() -> Refused:
    return Refused(
        "insecure",
        "This connection is not encrypted, so it cannot carry a password or a key. "
        "Play as a guest, or connect by HTTPS, TLS or SSH.",
    )


def closed() -> Refused:
    return Refused("closed", "The session is closed.", told=True)


SHUTDOWN = Notice("shutdown", "The server is shutting down.")
#: For a new session, when one of several servers cannot reach the lobby.
UNAVAILABLE = Notice("shutdown", "The server cannot reach its store. Try again soon.")
#: For a session that the lobby cannot take on again as it was.
RECONNECT = Notice("shutdown", "This connection ends here. Please connect again.")
RECOVERED = Notice("recovered", "The server is answering again.")
DELAYED = Notice("delayed", "The server is taking long to answer. Please wait.")
#: It comes before the events that bring a slow reader up to date.
BEHIND = Notice("behind", "Your connection fell behind, so some news was skipped.")


# Rooms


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


# Matches


#: How many lines of chat a `Story` holds.
CHAT_RETOLD = 50
NO_DATA = Raw(b"{}")

Departure = Literal["resigned", "left", "timeout"]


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
    #: A server always says whether it is rated and, if it is not, why.
    rated: bool | None = None
    unrated: Unrated = ""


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
    #: The seats that would hear the receiver's chat, or None for the whole room.
    hearers: tuple[int, ...] | None = None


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


class Rating(Struct, frozen=True, gc=False):
    """A player's rating after a match, and by how much the match changed it."""

    rating: int
    change: int


class End(Event, frozen=True):
    winners: tuple[int, ...]
    reason: str
    scores: tuple[int | float, ...] = ()
    #: The seats that a bot played on. Their players have lost, whoever won.
    stood_in: tuple[int, ...] = ()
    tally: tuple[Standing, ...] = ()
    #: By seat, if the match was rated.
    ratings: tuple[Rating, ...] = ()
    #: Whether it was drawn, rather than abandoned or lost by all.
    tie: bool = False
    #: Why a match that began as rated has not counted.
    unrated: Unrated = ""


class Draw(Event, frozen=True):
    """The players whose offers of a draw stand."""

    asked: tuple[str, ...]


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
    #: How many accounts the server has.
    accounts: int = 0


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


# Accounts, ratings and moderation


class Account(Event, frozen=True):
    """The session is logged in. `Login` takes `key` in place of the password."""

    name: str
    key: str

    def __repr__(self) -> str:
        return f"Account(name={self.name!r}, key=...)"


class Forgotten(Event, frozen=True):
    """An account was deleted. Lists that were asked for earlier may hold its name."""


class MineEntry(Struct, frozen=True, omit_defaults=True):
    room: str
    game: str
    players: tuple[str, ...]
    playing: bool
    to_move: tuple[str, ...]
    your_move: bool
    seconds_left: int | None = None


class Mine(Event, frozen=True):
    """Those where it is the account's move come first."""

    rooms: tuple[MineEntry, ...]


class TopEntry(Struct, frozen=True, omit_defaults=True):
    name: str
    matches: int
    rating: int | None = None
    #: In a game of one player, in place of a rating: the best.
    score: int | float | None = None


class Top(Event, frozen=True):
    game: str
    players: tuple[TopEntry, ...]


class ProfileEntry(Struct, frozen=True, omit_defaults=True):
    game: str
    matches: int
    wins: int
    ties: int
    rating: int | None = None
    score: int | float | None = None


class Profile(Event, frozen=True):
    name: str
    games: tuple[ProfileEntry, ...]


class WhoEntry(Struct, frozen=True, omit_defaults=True):
    name: str
    account: bool
    connected: bool
    address: str = ""
    room: str = ""
    muted: bool = False


class Who(Event, frozen=True):
    total: int
    players: tuple[WhoEntry, ...]


class BanEntry(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: Literal["ban", "mute"]
    account: bool
    addresses: tuple[str, ...] = ()
    #: Until it ends for a guest, and for the addresses.
    seconds_left: int | None = None


class Bans(Event, frozen=True):
    bans: tuple[BanEntry, ...]


class Password(Event, frozen=True):
    """The answer to `Reset`."""

    name: str
    password: str

    def __repr__(self) -> str:
        return f"Password(name={self.name!r}, password=...)"

"""
The events: what the server tells a session.

An event is delivered only after whatever it reports has been saved. It is a frozen
value that names things by their ids and holds no live object, so many sessions can
share it, and it can be sent to another process.

An event's fields are its keys in the native protocol's JSON, where a field that has its
default is left out. Only `detail` and `Paired` never appear there.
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
    "Preview",
    "Profile",
    "ProfileEntry",
    "QueueEntry",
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
    "Undo",
    "Waiting",
    "Watchers",
    "Who",
    "WhoEntry",
]

# The session itself


#: The version of the native protocol, which `Hello` gives.
PROTOCOL = 1
#: It goes up when something is added to the protocol. Revision 2 added the commands
#: that need a slash, and 3 added ids.
REVISION = 3


class Refused(Exception):
    """
    A command was not carried out, and has changed nothing.

    `message` is a sentence for people. `code` is a word for programs, such as
    "not_your_turn".
    """

    def __init__(self, code: str, message: str, *, told: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        #: Whether a session has already delivered it, as an Error.
        self.told = told

    def as_event(self) -> "Error":
        """Return the event that tells a session of this refusal."""
        return Error(self.code, self.message)


class Event(
    Struct, frozen=True, tag_field="event", tag=str.lower, omit_defaults=True, gc=False
):
    """The base class of all that a session can be told."""


class Hello(Event, frozen=True):
    """
    Says who the session's player is. It is the first event of every session.

    It comes again when the session becomes another player, as after `Resume`. `token`
    is the secret that `Resume` takes, and `games` has the names of the server's games.
    """

    protocol: int
    name: str
    token: str
    games: tuple[str, ...]
    #: A server that sends none has the first revision.
    revision: int = 1
    #: Whether the session is logged in.
    account: bool = False
    #: Whether others could read this connection, so that it must carry no password.
    insecure: bool = False
    #: The `command_id` of the player's latest command that had one and changed
    #: something. It is kept only in memory, so it is empty after a restart, or after
    #: another server of a cluster has become the leader.
    last_command_id: str = ""


class Named(Event, frozen=True):
    """The session's player now has this name."""

    name: str


class Error(Event, frozen=True):
    """The session's latest command was refused, and has changed nothing."""

    code: str
    message: str

    def refused(self) -> Refused:
        """Return the exception that a session's `do` fails with for this error."""
        return Refused(self.code, self.message, told=True)


class Notice(Event, frozen=True):
    """
    News from the server that answers no command, such as a warning of the clock.

    `message` is a sentence for people, and `code` is a word for programs.
    """

    code: str
    message: str
    #: With the code "seat": the code of the room where the seat is kept.
    room: str = ""
    #: With the code "logged_out": whether that is because the account was deleted.
    deleted: bool = False


class Help(Event, frozen=True):
    """The answer to the command `Help`: lines of text for a person."""

    text: str


class Pong(Event, frozen=True):
    """The answer to `Ping`."""


class Bye(Event, frozen=True):
    """The player has left the server, as by `Quit`. The session is over."""


class Done(Event, frozen=True):
    """
    Ends the answer to a line of the native protocol that began with this id.

    It exists only on the wire. A session fires the Deferred of `do` in its place.
    """

    id: str


def insecure() -> Refused:
    """Return the refusal for a secret on a connection that others could read."""
    return Refused(
        "insecure",
        "This connection is not encrypted, so it cannot carry a password or a key. "
        "Play as a guest, or connect by HTTPS, TLS or SSH.",
    )


def closed() -> Refused:
    """Return the refusal for a command to a session that is over. No event tells it."""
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


#: What has just happened to a player in a room. See `RoomDetail.change`.
Change = Literal["created", "joined", "left", "kicked", "seen", ""]
#: Why a match is not rated. It is empty if the match is rated.
Unrated = Literal[
    "by_choice", "clock", "bot", "guest", "alone", "unplayed", "unfinished", ""
]


class Waiting(Event, frozen=True):
    """The player is in the queue for this game. `Start` comes when a match is found."""

    game: str


class Paired(Event, frozen=True):
    """
    Comes before `Start`, to a player who sent `StandBy`.

    It has each opponent's host and port, or None for one who has no address.
    """

    addresses: tuple[tuple[str, int] | None, ...]


class RoomDetail(Struct, frozen=True):
    """What a protocol with a format of its own may need to know about a room."""

    #: The room's long id. Unlike its code, it cannot be guessed.
    id: str
    name: str
    options: dict[str, str]
    started: bool
    #: What has just happened to `player`, if anything. For a player who comes back, it
    #: is "seen" if they had already been told of the match's start, and of any end.
    change: Change = ""
    player: str = ""


class Room(Event, frozen=True):
    """
    Describes the room that the player is in.

    It comes on entering a room, and again when its players or its host change.
    """

    #: The code that `Join` and `Watch` take.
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
    #: Whether its next match would be rated. If not, `unrated` says why.
    rated: bool | None = None
    unrated: Unrated = ""
    #: If any player is a bot: each seat's level, or "" for a person.
    levels: tuple[str, ...] = ()


class Watchers(Event, frozen=True):
    """How many spectators are connected to the room, with the names of up to 50."""

    count: int
    names: tuple[str, ...]


class Chat(Event, frozen=True):
    """A line that somebody in the room has said. In JSON, `sender` is "from"."""

    sender: str = field(name="from")
    text: str
    #: Whether the game let only some seats hear it.
    aside: bool = False


class Presence(Event, frozen=True):
    """
    A player in the room has lost their connection, or has come back.

    `seconds_left` is how much longer their seat is kept, while that time is running.
    """

    player: str
    connected: bool
    seconds_left: int | None = None


class Left(Event, frozen=True):
    """
    The player is no longer in their room or queue.

    `reason` is "left", "kicked", "closed", "replaced" or "logged_out". A session over a
    network adds "expired".
    """

    reason: str


class Rematch(Event, frozen=True):
    """The players who have asked for a rematch. It is empty when all are withdrawn."""

    asked: tuple[str, ...]


#: A session in the server's own process ends with any of these.
LAST = (Bye(), Left("replaced"), SHUTDOWN, UNAVAILABLE, RECONNECT)


# Matches


#: How many lines of chat a `Story` holds.
CHAT_RETOLD = 50
#: The `data` of a state whose view has none.
NO_DATA = Raw(b"{}")
NO_FORMS = Raw(b"[]")

#: How a player can go out of a match, other than by its rules.
Departure = Literal["resigned", "left", "timeout"]


class Standing(Struct, frozen=True, omit_defaults=True, gc=False):
    """
    One player's wins in this room's matches, and their best score if they have one.
    """

    player: str
    wins: int
    best: int | float | None = None


class Start(Event, frozen=True):
    """
    A match has begun, or the player has come to one that began earlier.

    A `State` always follows. `match` is the match's id, and `room` is its room's code.
    """

    match: str
    room: str
    game: str
    #: The players' names, by seat.
    players: tuple[str, ...]
    #: The receiver's seat, or None for a spectator.
    seat: int | None
    host: str = ""
    options: dict[str, str] = {}
    clock: float | None = None
    private: bool = False
    detail: RoomDetail | None = None
    title: str = ""
    teams: tuple[str, ...] = ()
    tally: tuple[Standing, ...] = ()
    #: Whether the match is rated. If not, `unrated` says why.
    rated: bool | None = None
    unrated: Unrated = ""
    #: If any player is a bot: each seat's level, or "" for a person.
    levels: tuple[str, ...] = ()
    #: Whether moves may be taken back, by the command `Undo`.
    takebacks: bool = False


class Last(Struct, frozen=True, omit_defaults=True, gc=False):
    """Which seat made a step, and with which move."""

    seat: int
    #: None if the move is hidden from the receiver, or if the seat has departed.
    move: str | None
    #: Whether a bot made the move, in place of the seat's player.
    by_bot: bool = False


class _EncodedState(Event, frozen=True):
    """The fields of `State`, with `view`, `data` and `forms` still as JSON."""

    #: It counts moves, departures, timers and takebacks, from 0.
    step: int
    #: None if no seat made this step.
    last: Last | None
    #: The seats that may move. It is empty when the match is over.
    to_move: tuple[int, ...]
    #: The receiver's legal moves, if it is to move and the game lists them.
    moves: tuple[str, ...]
    #: What the game has said to the receiver in this step.
    notes: tuple[str, ...]
    view: Raw
    #: The time left on the clock or the game's timer, if either runs.
    seconds_left: int | None = None
    #: How the seat in `last` went out, if this step is a departure.
    departure: str | None = None
    data: Raw = NO_DATA
    #: All the seats that are out of the match.
    out: tuple[int, ...] = ()
    #: The other seats that departed in this step.
    together: tuple[int, ...] = ()
    #: The seats that a bot plays in place of their player.
    stood_in: tuple[int, ...] = ()
    #: The seats that would hear the receiver's chat, or None for the whole room.
    hearers: tuple[int, ...] | None = None
    forms: Raw = NO_FORMS
    #: If this step is a takeback: the earlier step whose position has come back.
    back_to: int | None = None


class State(_EncodedState, frozen=True):
    """
    A match as one seat, or a spectator, may see it. One comes after every step.

    `view`, `data` and `forms` are kept as JSON, since most receivers only pass them on.
    Each reading decodes them afresh, so no reader can change what another gets.
    """

    @property  # type: ignore[misc]
    def view(self) -> list[dict[str, Any]]:  # type: ignore[override]
        """What the game shows the receiver, as blocks such as a text or a grid."""
        blocks: list[dict[str, Any]] = _decoded(super().view)
        return blocks

    @property  # type: ignore[misc]
    def data(self) -> dict[str, Any]:  # type: ignore[override]
        """The values that the game has put in its view's `Data`, for programs."""
        values: dict[str, Any] = _decoded(super().data)
        return values

    @property  # type: ignore[misc]
    def forms(self) -> list[dict[str, Any]]:  # type: ignore[override]
        """The families of legal moves that are too large to be listed in `moves`."""
        forms: list[dict[str, Any]] = _decoded(super().forms)
        return forms

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in self.__struct_fields__)
        return f"State({', '.join(shown)})"


def _decoded(value: object) -> Any:
    """Decode a field. One that is not JSON, as in a State that a test made, is kept."""
    return decode(value) if isinstance(value, Raw) else value


class Rating(Struct, frozen=True, gc=False):
    """A player's rating after a match, and by how much the match changed it."""

    rating: int
    change: int


class End(Event, frozen=True):
    """
    The match is over. It follows the last `State`, and `winners` are seats.

    `reason` is "finished", "resigned", "left", "timeout", "agreed", or "error" if the
    game's code failed.
    """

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
    """The players who are offering a draw. It is empty when the offers have lapsed."""

    asked: tuple[str, ...]


class Undo(Event, frozen=True):
    """
    The players who want a move taken back. The first of them made that move.

    An empty one follows the `State` that has carried the request out, or made it lapse.
    """

    asked: tuple[str, ...]


class StoryStep(Struct, frozen=True, omit_defaults=True):
    """One step in a `Story`. Its fields are those that the step's `State` had."""

    step: int
    last: Last | None
    notes: tuple[str, ...] = ()
    departure: str | None = None
    together: tuple[int, ...] = ()
    back_to: int | None = None


class Story(Event, frozen=True):
    """
    Recent steps and chat, for a player who has come back and may have missed them.

    It holds only what this player was told, or would have been told had they stayed.
    """

    notes: tuple[str, ...] = ()
    chat: tuple[Chat, ...] = ()
    steps: tuple[StoryStep, ...] = ()
    #: The step that the player's own last move made, or 0 if they have not moved.
    moved: int = 0

    def unheard(self, heard: Sequence[Chat]) -> tuple[Chat, ...]:
        """Return the part of `chat` that follows what was `heard` before the drop."""
        # Find the longest run of lines that ends `heard` and begins `chat`.
        for overlap in range(min(len(heard), len(self.chat)), 0, -1):
            if tuple(heard[-overlap:]) == self.chat[:overlap]:
                return self.chat[overlap:]
        return self.chat


# Lists


class RoomEntry(Struct, frozen=True, omit_defaults=True):
    """One room in `Rooms`. `playing` says whether a match is running there."""

    room: str
    game: str
    players: tuple[str, ...]
    playing: bool
    detail: RoomDetail | None = None


class QueueEntry(Struct, frozen=True, omit_defaults=True):
    """One queue in `Rooms`: how many wait in it, and how many more a match needs."""

    game: str
    waiting: int
    needed: int
    options: dict[str, str] = {}


class Rooms(Event, frozen=True):
    """The newest public rooms. `total` also counts those that are not in the list."""

    total: int
    rooms: tuple[RoomEntry, ...]
    #: How many accounts the server has.
    accounts: int = 0
    #: How many sessions are connected, with the receiver's own.
    online: int = 0
    queues: tuple[QueueEntry, ...] = ()


class GameEntry(Struct, frozen=True, omit_defaults=True):
    """
    One game in `Games`.

    `players` has the numbers of players that it allows. `choices` has the values that
    each of its options may take.
    """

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
    """The games that the server has. It answers the command `Games`."""

    games: tuple[GameEntry, ...]
    #: The seconds for a move in a room that has no clock of its own, or 0 for no limit.
    move_time: float = 0.0
    #: What the server's host calls it, if anything.
    title: str = ""


class Preview(Event, frozen=True):
    """How a game looks as it begins: the first seat's view of a sample match."""

    game: str
    #: Blocks, as in `State.view`. There are none if the game failed to make them.
    view: tuple[dict[str, Any], ...]


class MatchEntry(Struct, frozen=True, omit_defaults=True):
    """A finished match and its result, which reads as in `End`. `match` is its id."""

    match: str
    game: str
    players: tuple[str, ...]
    winners: tuple[int, ...]
    reason: str
    #: The time in UTC, such as "2026-01-31T12:00:00Z".
    ended: str
    tie: bool = False
    scores: tuple[int | float, ...] = ()
    stood_in: tuple[int, ...] = ()


class History(Event, frozen=True):
    """
    One page of finished matches, the newest first. `more` says if there are older.
    """

    matches: tuple[MatchEntry, ...]
    more: bool = False


class Replay(Event, frozen=True):
    """A finished match, with every state as a spectator saw it, and its result."""

    match: str
    game: str
    players: tuple[str, ...]
    states: tuple[State, ...]
    winners: tuple[int, ...]
    reason: str
    tie: bool = False
    #: If today's rules cannot play the match again, this says why, and `states` has
    #: only the last state.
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


#: What a room needs before its next match: more players, START from the receiver or
#: from another host, or REMATCH from the receiver or from the others.
Awaited = Literal["players", "your_start", "start", "your_rematch", "rematch", ""]
OwnResult = Literal["won", "lost", "tie", ""]


class MineEntry(Struct, frozen=True, omit_defaults=True):
    """One room in `Mine`. `to_move` has the names of the players who may move."""

    room: str
    game: str
    players: tuple[str, ...]
    playing: bool
    to_move: tuple[str, ...]
    your_move: bool
    seconds_left: int | None = None
    #: It is empty during a match, and after one until somebody asks for a rematch.
    awaits: Awaited = ""
    #: How the room's latest match has ended for the receiver.
    result: OwnResult = ""


class Mine(Event, frozen=True):
    """The rooms where the account has a seat. Those where it is to move come first."""

    rooms: tuple[MineEntry, ...]


class TopEntry(Struct, frozen=True, omit_defaults=True):
    """One account in `Top`, with the number of matches that have counted for it."""

    name: str
    matches: int
    rating: int | None = None
    #: The best score. A game for one player has it in place of a rating.
    score: int | float | None = None


class Top(Event, frozen=True):
    """A game's standings, the best account first."""

    game: str
    players: tuple[TopEntry, ...]


class ProfileEntry(Struct, frozen=True, omit_defaults=True):
    """An account's results in one game. `rating` and `score` are as in `TopEntry`."""

    game: str
    matches: int
    wins: int
    ties: int
    rating: int | None = None
    score: int | float | None = None


class Profile(Event, frozen=True):
    """An account's results in each game that it has played."""

    name: str
    games: tuple[ProfileEntry, ...]


class WhoEntry(Struct, frozen=True, omit_defaults=True):
    """One player in `Who`. `account` says whether they are logged in."""

    name: str
    account: bool
    connected: bool
    address: str = ""
    room: str = ""
    muted: bool = False


class Who(Event, frozen=True):
    """For an admin: the server's players. `total` also counts those not in the list."""

    total: int
    players: tuple[WhoEntry, ...]


class BanEntry(Struct, frozen=True, omit_defaults=True):
    """One ban or mute in `Bans`, with the addresses that it bars."""

    name: str
    kind: Literal["ban", "mute"]
    account: bool
    addresses: tuple[str, ...] = ()
    #: The time until the addresses are free again, and until a guest's ban ends.
    seconds_left: int | None = None


class Bans(Event, frozen=True):
    """For an admin: the bans and mutes that are in force."""

    bans: tuple[BanEntry, ...]


class Password(Event, frozen=True):
    """For an admin: the new password that `Reset` has given an account."""

    name: str
    password: str

    def __repr__(self) -> str:
        return f"Password(name={self.name!r}, password=...)"

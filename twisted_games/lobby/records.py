"""
What is saved: plain values that pass between the lobby and the store.

`RoomRecord`, `Results` and `BanRecord` are stored as JSON. The keys of that JSON, and
the order of the fields in the small records inside it, are part of the store's format.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import Struct, field

from twisted_games.engine.steps import Step
from twisted_games.events import End

# Matches


@dataclass(slots=True)
class MatchRecord:
    """A match's set-up, and its result once it has one."""

    #: The store's key. Matches are numbered in the order in which they start.
    number: int
    #: The random id that players see.
    id: str
    game: str
    #: The name of the player in each seat.
    names: tuple[str, ...]
    options: dict[str, str]
    private: bool
    #: The `version` of the rules that the match began under.
    version: int = 1
    end: End | None = None
    #: When it ended, in Unix time.
    ended: float | None = None
    #: The spectators' view of its last step, as JSON.
    last_view: str | None = None
    #: Whether it began as a rated match.
    rated: bool = False
    #: The id of the person in each seat, or "" for a bot. This is filled in only while
    #: a room has the match.
    players: tuple[str, ...] = ()
    #: Whether the match's row is unreadable, so that this record is a placeholder.
    is_damaged: bool = False

    @property
    def is_forgotten(self) -> bool:
        """Whether a player's account was deleted, and the match's steps with it."""
        return "" in self.names


class StepRecord(Struct, frozen=True, gc=False):
    """A step, with its place in the store."""

    #: The `number` of its match.
    match: int
    #: Its own number in that match, from 0.
    number: int
    step: Step


class PastSeat(NamedTuple):
    """A seat in a stored match."""

    #: The `number` of the match.
    match: int
    seat: int


# Rooms


class TallyRow(
    Struct, frozen=True, array_like=True, forbid_unknown_fields=True, gc=False
):
    """What one player has achieved in one room."""

    wins: int
    best_score: int | float | None


#: A room's running score, by player's id. One who has no win or score may have no row.
Tally = dict[str, TallyRow]


class ViewsChecksum(NamedTuple):
    """
    How the first steps of a match looked, after an update had changed the game's views.

    Each stored step keeps the checksum of the views that it was played with. So every
    later restart would find the same update again, if this did not record it.
    """

    step_count: int
    checksum: int


class ClockReading(NamedTuple):
    """How much of a slow game's clock had been used, for the sake of a restart."""

    #: The match's `number` and its count of steps say which move was being timed.
    match: int
    step_count: int
    seconds_used: float


VIEWS_NEVER_UPDATED = ViewsChecksum(step_count=0, checksum=0)
NO_CLOCK_READING = ClockReading(match=0, step_count=0, seconds_used=0.0)


class RoomRecord(Struct, frozen=True, omit_defaults=True):
    """An open room. It refers to players by their ids. `Room` explains its fields."""

    id: str
    code: str
    name: str
    game: str
    options: dict[str, str]
    host: str
    #: Each player's id, and their seat in the latest match if they have one.
    players: list[tuple[str, int | None]]
    #: The `number` of its latest match.
    match: int | None = None
    opened: float = 0.0
    private: bool = False
    clock: float | None = None
    closes_with_host: bool = False
    rematch_requests: tuple[str, ...] = field(default=(), name="asked")
    kicked: tuple[str, ...] = ()
    updated_views: ViewsChecksum = field(default=VIEWS_NEVER_UPDATED, name="redrawn")
    clock_reading: ClockReading = field(default=NO_CLOCK_READING, name="used")
    tally: Tally = {}
    seats_arranged: bool = field(default=False, name="arranged")
    unrated: bool = False
    draw_offers: tuple[str, ...] = ()
    undo_requests: tuple[str, ...] = ()
    absent_host: str = ""


@dataclass(frozen=True, slots=True)
class MemberRecord:
    """A player or a spectator of an open room."""

    #: The hash of the player's token.
    key: str
    #: The room's id.
    room: str
    name: str
    #: "person", "transient", or a bot's level.
    kind: str
    #: The id of their account, if they have one, and the hash of their login's key.
    account: str = ""
    login: str = ""


@dataclass(frozen=True, slots=True)
class SavedRoom:
    """All that it takes to bring a room back after a restart."""

    room: RoomRecord
    members: list[MemberRecord]
    match: MatchRecord | None
    steps: list[Step]
    #: What is unreadable, if anything. The other fields then hold what could be read.
    damage: str = ""


# Accounts and moderation


class AccountRecord(Struct, frozen=True, gc=False):
    """A registered name, and the secrets that open it."""

    id: str
    name: str
    #: The Argon2 hash of its password.
    password: str
    #: The hashes of its logins' keys. The one that was used most recently is last.
    logins: tuple[str, ...] = ()


class Results(Struct, frozen=True, omit_defaults=True, gc=False):
    """An account's results in the rated matches of one game."""

    account: str
    name: str
    game: str
    matches: int = 0
    wins: int = 0
    ties: int = 0
    #: In a game of several players: the fields of a `ratings.Skill`.
    skill: tuple[float, float] | None = None
    #: In a game of one player: the best score.
    best: int | float | None = None
    #: The standings put the highest rank first, and among equals the earliest `since`.
    rank: float | None = None
    since: float = 0.0
    #: The points that it has gained from each opponent's account, the latest last.
    gained_from: dict[str, float] = {}


class BanRecord(Struct, frozen=True, omit_defaults=True):
    """A ban or a mute of an account or a guest, or a bar on an address."""

    #: The id of the account or the guest. If only an address is barred, that address.
    id: str
    name: str
    kind: Literal["ban", "mute"]
    #: When it began, in Unix time.
    since: float
    #: Whether `id` is an account's.
    account: bool = False
    #: The addresses that it bars.
    addresses: tuple[str, ...] = ()


class Visitor(NamedTuple):
    """Somebody who has used an address."""

    address: str
    #: An account's id, or "" for any guest. `bans.Visits` has one more mark.
    account: str


@dataclass(frozen=True, slots=True)
class SavedAccounts:
    """All that the lobby loads at its start, apart from the rooms."""

    accounts: list[AccountRecord]
    results: list[Results]
    bans: list[BanRecord]
    #: When each visitor was last seen, in Unix time. The earliest is first.
    visits: dict[Visitor, float]


# One commit


class Changes(Struct):
    """What one commit saves. In each dict, a value of None deletes that key's row."""

    started: list[MatchRecord] = []
    steps: list[StepRecord] = []
    ended: list[MatchRecord] = []
    rooms: dict[str, RoomRecord | None] = {}
    members: dict[str, MemberRecord | None] = {}
    accounts: dict[str, AccountRecord | None] = {}
    results: list[Results] = []
    bans: dict[str, BanRecord | None] = {}
    visits: dict[Visitor, float | None] = {}
    #: These seats lose their names, and their matches lose their steps.
    erased: list[PastSeat] = []
    #: The numbers of the finished matches that `on_result` has yet to be called for.
    unreported: dict[int, Literal[True] | None] = {}

    @property
    def of_accounts(self) -> bool:
        """Whether anything changes in the tables of accounts and moderation."""
        return bool(
            self.accounts or self.results or self.bans or self.visits or self.erased
        )

    def __bool__(self) -> bool:
        of_rooms = self.started or self.ended or self.rooms or self.members
        return bool(self.steps or of_rooms or self.of_accounts or self.unreported)

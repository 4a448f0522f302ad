"""What is saved: plain values that pass between the lobby and the store."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import Struct

from twisted_games.engine.steps import Step
from twisted_games.events import End

#: Wins and the best score, by a player's id.
Tally = dict[str, tuple[int, int | float | None]]


@dataclass(slots=True)
class MatchRecord:
    """A match's set-up, and its result once it has one."""

    number: int
    id: str
    game: str
    names: tuple[str, ...]
    options: dict[str, str]
    private: bool
    #: The `version` of the rules that it began under.
    version: int = 1
    end: End | None = None
    #: Unix time.
    ended: float | None = None
    #: The blocks that a spectator last saw, as JSON.
    last_view: str | None = None
    #: Whether it began as a rated match.
    rated: bool = False
    #: While a room has it: the id of the person in each seat, or nothing for a bot.
    players: tuple[str, ...] = ()
    #: Whether its row is unreadable, so that it only stands in for the match.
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


class RoomRecord(Struct, frozen=True, omit_defaults=True):
    """An open room. It knows its players by their ids, and is stored as JSON."""

    id: str
    code: str
    name: str
    game: str
    options: dict[str, str]
    host: str
    #: Each player, and their seat in the latest match if they have one.
    players: list[tuple[str, int | None]]
    #: The number of its latest match.
    match: int | None = None
    #: Unix time.
    opened: float = 0.0
    private: bool = False
    #: Seconds for a move, where the room set its own.
    clock: float | None = None
    closes_with_host: bool = False
    asked: tuple[str, ...] = ()
    kicked: tuple[str, ...] = ()
    #: If the game was redrawn during that match: after how many steps, and a
    #: checksum of those steps as they were then drawn.
    redrawn: tuple[int, int] = (0, 0)
    #: In a slow game: a match, its number of steps, and the seconds then used.
    used: tuple[int, int, float] = (0, 0, 0.0)
    #: Of the matches before the latest.
    tally: Tally = {}
    #: Whether the host has set the seats for the next match.
    arranged: bool = False
    #: Whether its host asked for matches that are not rated.
    unrated: bool = False
    draw_offers: tuple[str, ...] = ()
    #: The real host, while `host` stands in.
    absent_host: str = ""


@dataclass(frozen=True, slots=True)
class MemberRecord:
    #: The hash of the player's token.
    key: str
    room: str
    name: str
    #: "person", "transient", or a bot's level.
    kind: str
    #: The id of their account, if they have one, and the hash of their login's key.
    account: str = ""
    login: str = ""


@dataclass(frozen=True, slots=True)
class SavedRoom:
    """All that it takes to bring a room back."""

    room: RoomRecord
    members: list[MemberRecord]
    match: MatchRecord | None
    steps: list[Step]
    #: What is unreadable, if anything. The other fields then hold what is not.
    damage: str = ""


class AccountRecord(Struct, frozen=True, gc=False):
    id: str
    name: str
    #: Its Argon2 hash.
    password: str
    #: The hashes of its keys, the latest to be used last.
    logins: tuple[str, ...] = ()


class Results(Struct, frozen=True, omit_defaults=True, gc=False):
    """An account's rated matches of one game."""

    account: str
    name: str
    game: str
    matches: int = 0
    wins: int = 0
    ties: int = 0
    #: OpenSkill's mu and sigma or, in a game of one player, the best score.
    skill: tuple[float, float] | None = None
    best: int | float | None = None
    #: The standings' order: the highest rank first, and then whoever had it first.
    rank: float | None = None
    since: float = 0.0
    #: The points that it has gained from each opponent's account, the latest last.
    gained_from: dict[str, float] = {}


class BanRecord(Struct, frozen=True, omit_defaults=True):
    #: An account's or a guest's. Where only an address is barred, that address.
    id: str
    name: str
    kind: Literal["ban", "mute"]
    #: Unix time.
    since: float
    account: bool = False
    addresses: tuple[str, ...] = ()


class Visitor(NamedTuple):
    """Somebody who has used an address."""

    address: str
    #: An account's id, or nothing for any guest.
    account: str


class PastSeat(NamedTuple):
    """A seat in a stored match."""

    match: int
    seat: int


@dataclass(frozen=True, slots=True)
class SavedAccounts:
    accounts: list[AccountRecord]
    results: list[Results]
    bans: list[BanRecord]
    #: When each was last seen, in Unix time. The earliest is first.
    visits: dict[Visitor, float]


class Changes(Struct):
    """What must be saved before anyone hears of it. None stands for a removal."""

    started: list[MatchRecord] = []
    steps: list[StepRecord] = []
    ended: list[MatchRecord] = []
    rooms: dict[str, RoomRecord | None] = {}
    members: dict[str, MemberRecord | None] = {}
    accounts: dict[str, AccountRecord | None] = {}
    results: list[Results] = []
    bans: dict[str, BanRecord | None] = {}
    visits: dict[Visitor, float | None] = {}
    #: These lose their names, and their matches lose their steps.
    erased: list[PastSeat] = []
    #: The numbers of finished matches whose results the embedding program is owed.
    unreported: dict[int, Literal[True] | None] = {}

    @property
    def of_accounts(self) -> bool:
        return bool(
            self.accounts or self.results or self.bans or self.visits or self.erased
        )

    def __bool__(self) -> bool:
        of_rooms = self.started or self.ended or self.rooms or self.members
        return bool(self.steps or of_rooms or self.of_accounts or self.unreported)

"""What is saved: plain values that pass between the lobby and the store."""

from dataclasses import dataclass, field

from twisted_games.engine.match import Step
from twisted_games.events import End


@dataclass(slots=True)
class MatchRecord:
    """A match's set-up, and its result once it has one."""

    number: int
    id: str
    game: str
    names: tuple[str, ...]
    options: dict[str, str]
    private: bool
    end: End | None = None
    ended: float | None = None


@dataclass(slots=True)
class RoomRecord:
    id: str
    code: str
    name: str
    #: Seconds for a move, where the room set its own.
    clock: float | None
    #: The name of whoever was its host when its latest match began.
    host: str
    #: The number of its latest match.
    match: int


@dataclass(frozen=True, slots=True)
class MemberRecord:
    #: The hash of the player's token.
    key: str
    room: str
    name: str
    #: "person", "transient", or a bot's level.
    kind: str
    seated: bool


@dataclass(frozen=True, slots=True)
class SavedRoom:
    """All that it takes to bring a room back."""

    room: RoomRecord
    members: list[MemberRecord]
    match: MatchRecord
    steps: list[Step]


@dataclass(slots=True)
class Changes:
    """What must be saved before anyone hears of it. None stands for a removal."""

    started: list[MatchRecord] = field(default_factory=list)
    #: The match's number, the step's number, and then the fields of a Step.
    steps: list[tuple[int, int, int, str, str, str, int]] = field(default_factory=list)
    ended: list[MatchRecord] = field(default_factory=list)
    rooms: dict[str, RoomRecord | None] = field(default_factory=dict)
    members: dict[str, MemberRecord | None] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(
            self.steps or self.started or self.ended or self.rooms or self.members
        )

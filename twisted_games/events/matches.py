"""The events of a match."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Raw, Struct
from msgspec.json import decode

from twisted_games.events.rooms import Chat, RoomDetail, Unrated
from twisted_games.events.session import Event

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

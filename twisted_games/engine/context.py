"""What the engine keeps for one instance of a game's rules."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cache
from random import Random
from typing import Any

from twisted_games.engine.dice import Dice

#: The seat that it is for, or None for everyone, and its text.
Note = tuple[int | None, str]


class Context:
    __slots__ = (
        "acting",
        "active",
        "dice",
        "names",
        "notes",
        "options",
        "revealed",
        "scores",
        "source",
        "timer",
        "timer_is_new",
        "winners",
    )

    def __init__(
        self, names: tuple[str, ...], options: Mapping[str, str], source: Random | None
    ) -> None:
        self.names = names
        self.options = options
        self.source = source
        self.dice: Dice | None = None
        self.active = _all_seats(len(names))
        self.acting = 0
        self.notes: tuple[Note, ...] = ()
        self.winners: tuple[int, ...] | None = None
        self.scores: tuple[float, ...] = ()
        #: Whether everyone is shown the move that is being played.
        self.revealed = False
        #: The whole duration of the game's timer, while one runs.
        self.timer: float | None = None
        self.timer_is_new = False

    @property
    def random(self) -> Dice:
        # A Random weighs 2.5 KiB, and many games never draw.
        if self.dice is None:
            self.dice = Dice(self.source)
        return self.dice

    def __deepcopy__(self, memo: dict[int, Any]) -> "Context":
        """For rules that try a move on a copy of themselves."""
        return self.twin(Random(0))

    def twin(self, source: Random) -> "Context":
        twin = copy(self)
        twin.source, twin.dice = source, None
        return twin

    def require_seats(self, seats: Iterable[object]) -> None:
        for seat in seats:
            if seat not in range(len(self.names)):
                raise ValueError(f"{seat!r} is not a seat in this match")


@cache
def _all_seats(count: int) -> tuple[int, ...]:
    return tuple(range(count))


def seat_names(size: int) -> tuple[str, ...]:
    """Names for the seats of a match that has no lobby."""
    return tuple(f"player {number}" for number in range(1, size + 1))

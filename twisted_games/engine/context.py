"""
What the engine keeps beside one instance of a game's rules.

The attributes of a `Rules` instance belong to the game's author. So all that the engine
and the rules tell each other is in one `Context`, at `rules.__match__`. Methods such as
`finish` and `announce` only write there, and the match reads it when the step is over.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from random import Random

from msgspec import Struct

from twisted_games.engine.dice import Dice


class Note(Struct, frozen=True, array_like=True, gc=False):
    """Something that the rules announced. Its JSON is part of a step's checksum."""

    #: The seat that it is for, or None for everyone.
    to: int | None
    text: str


class Context:
    """The engine's side of one instance of a game's rules."""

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
        #: Where new draws come from. It is None while a match is being replayed.
        self.source = source
        #: Made at the first draw, as a Random weighs 2.5 KiB and many games use none.
        self.dice: Dice | None = None
        #: The seats that have not been eliminated.
        self.active = _all_seats(len(names))
        #: The seat whose move, departure or timeout the rules are handling.
        self.acting = 0
        #: What has been announced in the step that is under way.
        self.notes: tuple[Note, ...] = ()
        #: None until the rules finish the match.
        self.winners: tuple[int, ...] | None = None
        self.scores: tuple[float, ...] = ()
        #: Whether everyone is shown the move that is being played.
        self.revealed = False
        #: The whole duration of the game's timer, while one runs.
        self.timer: float | None = None
        #: Whether the timer was set or stopped in the step that is under way.
        self.timer_is_new = False

    @property
    def random(self) -> Dice:
        """The generator that the rules know as `self.random`."""
        if self.dice is None:
            self.dice = Dice(self.source)
        return self.dice

    def draw_from(self, source: Random | None) -> None:
        """Have all further draws come from `source`, as when a replay has caught up."""
        self.source = source
        if self.dice is not None:
            self.dice.source = source

    def __deepcopy__(self, memo: dict[int, object]) -> "Context":
        """Rules may try a move on a copy of themselves, which must not use up draws."""
        return self.copy_with_source(Random(0))

    def copy_with_source(self, source: Random) -> "Context":
        """Return a copy whose draws come from `source`, and are not the match's."""
        other = Context(self.names, self.options, source)
        other.active = self.active
        other.acting = self.acting
        other.notes = self.notes
        other.winners = self.winners
        other.scores = self.scores
        other.revealed = self.revealed
        other.timer = self.timer
        other.timer_is_new = self.timer_is_new
        return other

    def require_seats(self, seats: Iterable[object]) -> None:
        """Raise ValueError if the rules have named a seat that does not exist."""
        for seat in seats:
            if seat not in range(len(self.names)):
                raise ValueError(f"{seat!r} is not a seat in this match")


class ReadOnlyOptions(Mapping[str, str]):
    """A match's options, as its rules get them. A MappingProxyType cannot be copied."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    def __getitem__(self, name: str) -> str:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


@cache
def _all_seats(count: int) -> tuple[int, ...]:
    """All matches of one size share this tuple, which saves memory."""
    return tuple(range(count))


def seat_names(size: int) -> tuple[str, ...]:
    """Make up names for the seats of a match that has no lobby."""
    return tuple(f"player {number}" for number in range(1, size + 1))

"""The class that a game's author extends."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy, deepcopy
from random import Random
from typing import Any, ClassVar, Generic, NoReturn, TypeVar

from twisted_games.engine.dice import Dice
from twisted_games.engine.views import View

T = TypeVar("T")

#: The seat that it is for, or None for everyone, and its text.
Note = tuple[int | None, str]

_MOVES_HINTED = 12


class Illegal(Exception):
    """Refuses a move. The player reads `message`; programs read `code`."""

    def __init__(
        self, message: str = "That move is not allowed.", code: str = "illegal_move"
    ) -> None:
        super().__init__(message)
        self.message = str(message)
        self.code = str(code)


class Context:
    """What the engine keeps for one instance of a game's rules."""

    __slots__ = (
        "acting",
        "active",
        "dice",
        "names",
        "notes",
        "options",
        "source",
        "winners",
    )

    def __init__(
        self, names: tuple[str, ...], options: Mapping[str, str], source: Random | None
    ) -> None:
        self.names = names
        self.options = options
        self.source = source
        self.dice: Dice | None = None
        self.active = tuple(range(len(names)))
        self.acting = 0
        self.notes: tuple[Note, ...] = ()
        self.winners: tuple[int, ...] | None = None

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


class _Options(Mapping[str, str]):
    """Read-only, and unlike a MappingProxyType it can be copied."""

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


class _Given(Generic[T]):
    """An attribute that rules can read and only the engine can set."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, rules: "Rules | None", owner: type) -> T:
        value: Any = self if rules is None else getattr(rules.__match__, self._name)
        given: T = _Options(value) if type(value) is dict else value  # type: ignore[assignment]
        return given

    def __set__(self, rules: "Rules", value: NoReturn) -> None:
        raise AttributeError(
            f"self.{self._name} is read-only: the server sets it. "
            "Give your own attribute another name."
        )


class Rules:
    """
    The rules of one game. An instance is the state of one match.

    Write `setup`, `play` and `view`, and `legal_moves` or `parse`. The state must
    survive `copy.deepcopy`; `legal_moves`, `parse` and `view` must change nothing;
    and the same draws and moves must give the same match.
    """

    #: The game's command name.
    name: ClassVar[str]
    #: How many play: a number or a range.
    players: ClassVar[int | range] = 2
    #: Options that a room may set. The first value of each is its default.
    choices: ClassVar[Mapping[str, Sequence[str]]] = {}
    #: Whether nothing is secret. If so, moves are shown to all and bots may search.
    perfect_information: ClassVar[bool] = False

    #: The players' names, by seat.
    names = _Given[tuple[str, ...]]()
    #: The seats not eliminated, in order.
    active = _Given[tuple[int, ...]]()
    #: The value taken for each of `choices`.
    options = _Given[Mapping[str, str]]()
    #: The only randomness that a game may use.
    random = _Given[Random]()
    #: The seats that may move: at first, seat 0.
    to_move: set[int]

    # Spelled so that no attribute of an author's can collide with it.
    __match__: Context
    __declared__: ClassVar[Mapping[str, Any]] = {"version": 1}

    def __init_subclass__(cls, **keywords: Any) -> None:
        try:
            # A keyword that another base takes is that base's, whatever its name.
            super().__init_subclass__(**keywords)
        except TypeError:
            ours = {k: keywords.pop(k) for k in Rules.__declared__ if k in keywords}
            if not ours:
                raise
            super().__init_subclass__(**keywords)
            cls.__declared__ = {**cls.__declared__, **ours}

    def setup(self) -> None:
        """Deal the starting state."""
        raise NotImplementedError

    def legal_moves(self, seat: int) -> Sequence[str]:
        """The moves open to `seat`. Games with free-form moves write `parse`."""
        return []

    def parse(self, seat: int, text: str) -> str:
        """Return the move that `text` means, or raise `Illegal`."""
        moves = list(self.legal_moves(seat))
        move = find_move(text, moves)
        if move is None:
            more = ", ..." if len(moves) > _MOVES_HINTED else "."
            hint = ", ".join(moves[:_MOVES_HINTED]) + more
            raise Illegal(f"{text} is not a legal move. Try: {hint}")
        return move

    def play(self, seat: int, move: str) -> None:
        """Apply a move that has passed every check."""
        raise NotImplementedError

    def view(self, seat: int | None) -> View:
        """All that `seat` may see. A spectator's seat is None."""
        raise NotImplementedError

    def on_leave(self, seat: int) -> None:
        """An active seat resigned, left or ran out of time."""
        had_the_turn = set(self.to_move) == {seat}
        self.eliminate(seat)
        if len(self.active) == 1:
            self.finish(winners=self.active)
        elif had_the_turn:
            self.next_turn()

    def next_turn(self) -> None:
        """Give the turn to the next active seat after the one that is acting."""
        context = self.__match__
        for seat in context.active:
            if seat > context.acting:
                self.to_move = {seat}
                return
        self.to_move = set(context.active[:1])

    def eliminate(self, seat: int) -> None:
        """Take `seat` out of `active` and `to_move`. It goes on watching."""
        context = self.__match__
        _require_seats(context, [seat])
        context.active = tuple(other for other in context.active if other != seat)
        self.to_move = set(self.to_move) - {seat}

    def announce(self, text: str, to: int | None = None) -> None:
        """Send a note to everyone, or to the seat `to`."""
        context = self.__match__
        if to is not None:
            _require_seats(context, [to])
        context.notes += ((to, str(text)),)

    def finish(self, winners: Iterable[int] = ()) -> None:
        """End the match. With no winners, nobody wins."""
        context = self.__match__
        seats = set(winners)
        _require_seats(context, seats)
        context.winners = tuple(sorted(map(int, seats)))


def _require_seats(context: Context, seats: Iterable[object]) -> None:
    for seat in seats:
        if seat not in range(len(context.names)):
            raise ValueError(f"{seat!r} is not a seat in this match")


def find_move(text: str, moves: Sequence[str]) -> str | None:
    """The move that is `text` exactly, else the only one that is so ignoring case."""
    if text in moves:
        return text
    folded = text.casefold()
    alike = {move for move in moves if move.casefold() == folded}
    return alike.pop() if len(alike) == 1 else None


def deal(game: type[Rules], context: Context) -> Rules:
    """A new instance of `game` in `context`, set up."""
    rules = game.__new__(game)
    rules.__match__ = context
    rules.to_move = {0}
    rules.__init__()  # type: ignore[misc]
    rules.setup()
    return rules


def fork(rules: Rules, source: Random) -> Rules:
    """A copy to try moves on. It draws from `source`, so it foresees nothing."""
    context = rules.__match__
    memo: dict[int, Any] = {id(context): context.twin(source)}
    if context.dice is not None:
        memo[id(context.dice)] = source
    return deepcopy(rules, memo)

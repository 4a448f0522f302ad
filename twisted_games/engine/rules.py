"""
The class that a game's author extends. docs/rules.rst is its reference.

Authors are promised that every name which that page does not give is theirs, in later
versions too. So `Rules` can never gain another plain attribute or method. What the
engine needs has a name like `__match__`, and a new hook's name starts with `on_`.
"""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from math import inf, isfinite
from numbers import Integral, Real
from pathlib import Path
from random import Random
from typing import Any, ClassVar, NoReturn, Protocol, TypedDict, cast

from twisted_games.engine.context import Context, Note, ReadOnlyOptions
from twisted_games.engine.forms import Form, explain, find_filling, split_moves
from twisted_games.engine.views import View

#: A player whose move is refused is shown this many of the legal moves.
_MOVES_HINTED = 12


class Illegal(Exception):
    """Refuses a move. The player reads `message`; programs read `code`."""

    def __init__(
        self, message: str = "That move is not allowed.", code: str = "illegal_move"
    ) -> None:
        super().__init__(message)
        self.message = str(message)
        self.code = str(code)


class Declarations(TypedDict):
    """What a game may declare either in its class's body or as class keywords."""

    title: str
    teams: tuple[str, ...]
    lowest_wins: bool
    bots_stand_in: bool
    version: int


_DEFAULTS = Declarations(
    title="", teams=(), lowest_wins=False, bots_stand_in=False, version=1
)


class Rules:
    """
    The rules of one game. An instance is the state of one match.

    Write `setup`, `play` and `view`, and `legal_moves` or `parse`. The state must
    survive `copy.deepcopy`; `legal_moves`, `parse` and `view` must change nothing;
    and the same draws and moves must give the same match.

    The class may declare `title`, `teams`, `lowest_wins`, `bots_stand_in` and
    `version`, in its body or as keywords. The keyword `images` names a folder beside
    its file. It may write `on_timeout`, `on_out_of_time`, `on_chat`, `on_evaluate`,
    `on_resample` and `on_shortlist`.
    """

    #: The game's command name.
    name: ClassVar[str]
    #: How many play: a number or a range.
    players: ClassVar[int | range] = 2
    #: Options that a room may set. The first value of each is its default.
    choices: ClassVar[Mapping[str, Sequence[str]]] = {}
    #: Whether nothing is secret. If so, moves are shown to all and bots may search.
    perfect_information: ClassVar[bool] = False

    #: The seats that may move: at first, seat 0.
    to_move: set[int]

    __match__: Context
    #: What the class itself has declared as keywords.
    __keywords__: ClassVar[dict[str, object]]
    #: What holds for it, by its own declarations and those of all its bases.
    __declared__: ClassVar[Declarations] = _DEFAULTS
    #: The folder of images as a Path, or None. `catalogue.validate` refuses all else.
    __images__: ClassVar[object] = None

    def __init_subclass__(cls, **keywords: object) -> None:
        our_keywords = {}
        try:
            # A keyword that another base takes is that base's, whatever its name.
            super().__init_subclass__(**keywords)
        except TypeError:
            for name in [*_DEFAULTS, "images"]:
                if name in keywords:
                    our_keywords[name] = keywords.pop(name)
            if not our_keywords:
                raise
            super().__init_subclass__(**keywords)

        if "images" in our_keywords:
            cls.__images__ = _beside_file_of(cls, our_keywords.pop("images"))
        # A decorator that adds slots makes the class again, with no keywords.
        cls.__keywords__ = vars(cls).get("__keywords__", {}) | our_keywords
        declared: dict[str, object] = {}
        for base in reversed(cls.__mro__):
            declared |= _declared_in_body(base) | vars(base).get("__keywords__", {})
        # `catalogue.validate` checks the values, where it can name the file.
        cls.__declared__ = cast(Declarations, _DEFAULTS | declared)

    # What a game writes

    def setup(self) -> None:
        """Deal the starting state."""
        raise NotImplementedError

    def legal_moves(self, seat: int) -> Sequence[str | Form]:
        """List the moves open to `seat`. A `Form` stands for a whole family of them."""
        return []

    def parse(self, seat: int, text: str) -> str:
        """Return the move that `text` means, or raise `Illegal`."""
        moves, forms = split_moves(self.legal_moves(seat))
        move = find_move(text, moves)
        if move is None:
            move = find_filling(text, forms)
        if move is not None:
            return move

        hints = [*map(explain, forms), *moves]
        hint = ", ".join(hints[:_MOVES_HINTED])
        ending = ", ..." if len(hints) > _MOVES_HINTED else "."
        raise Illegal(f"{text} is not a legal move. Try: {hint}{ending}")

    def play(self, seat: int, move: str) -> None:
        """Apply a move that has passed every check."""
        raise NotImplementedError

    def view(self, seat: int | None) -> View:
        """Return all that `seat` may see. A spectator's seat is None."""
        raise NotImplementedError

    def on_leave(self, seat: int) -> None:
        """An active seat resigned, left or ran out of time. Its team goes with it."""
        team = team_of(self, seat)
        movers = set(self.to_move)
        for member in team:
            self.eliminate(member)

        remaining_teams = {team_of(self, other) for other in self.active}
        if len(remaining_teams) == 1:
            self.finish(winners=remaining_teams.pop())
        elif movers and movers <= set(team):
            if seat not in movers:  # The turn goes on from the teammate who had it.
                self.__match__.acting = max(movers)
            self.next_turn()

    # What a game may read, and not set

    @property
    def names(self) -> tuple[str, ...]:
        """The players' names, by seat."""
        return self.__match__.names

    @names.setter
    def names(self, value: NoReturn) -> None:
        raise _read_only("names")

    @property
    def active(self) -> tuple[int, ...]:
        """The seats that have not been eliminated, in order."""
        return self.__match__.active

    @active.setter
    def active(self, value: NoReturn) -> None:
        raise _read_only("active")

    @property
    def options(self) -> Mapping[str, str]:
        """The value that this match has for each of `choices`."""
        return ReadOnlyOptions(self.__match__.options)

    @options.setter
    def options(self, value: NoReturn) -> None:
        raise _read_only("options")

    @property
    def random(self) -> Random:
        """The only randomness that a game may use."""
        return self.__match__.random

    @random.setter
    def random(self, value: NoReturn) -> None:
        raise _read_only("random")

    # What a game may call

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
        context.require_seats([seat])
        context.active = tuple(other for other in context.active if other != seat)
        self.to_move = set(self.to_move) - {seat}

    def announce(self, text: str, to: int | None = None) -> None:
        """Send a note to everyone, or to the seat `to`."""
        context = self.__match__
        if to is not None:
            context.require_seats([to])
        context.notes += (Note(to, str(text)),)

    def finish(
        self,
        winners: Iterable[int] | None = None,
        *,
        scores: Iterable[float] | None = None,
    ) -> None:
        """End the match. With `scores` alone the best win, and with neither nobody."""
        context = self.__match__
        context.scores = () if scores is None else _by_seat(scores, len(context.names))
        if winners is None:
            winners = _best_scorers(self) if context.scores else ()
        seats = set(winners)
        context.require_seats(seats)
        context.winners = tuple(sorted(map(int, seats)))

    def set_timer(self, seconds: float | None) -> None:
        """Have `on_timeout` called once, after so long. None stops the timer."""
        is_duration = isinstance(seconds, Real) and 0 <= seconds < inf
        if seconds is not None and not is_duration:
            raise ValueError(f"a timer takes a number of seconds, not {seconds!r}")
        context = self.__match__
        context.timer = None if seconds is None else float(seconds)
        context.timer_is_new = True

    def reveal_move(self) -> None:
        """Show everyone the move that is being played."""
        self.__match__.revealed = True


class OptionalHooks(Protocol):
    """The methods that `Rules` lacks and a game may write. Ask `has_hook` first."""

    def on_timeout(self, seat: int) -> None:
        """The game's timer has run out, and `seat` is still to move."""

    def on_out_of_time(self, seat: int) -> None:
        """A seat has run out of time. This is called in place of `on_leave`."""

    def on_chat(self, seat: int, text: str) -> Iterable[int] | None:
        """Return the seats that hear this chat, or None for the whole room."""

    def on_evaluate(self, seat: int) -> float:
        """Return the chance, from 0 to 1, that `seat` wins the unfinished match."""

    def on_resample(self, seat: int) -> None:
        """Deal again all that `seat` cannot know. This is called only on a copy."""

    def on_shortlist(self, seat: int) -> Iterable[str]:
        """Return the listed moves that a bot should choose among."""


def hooks_of(rules: Rules) -> OptionalHooks:
    """Return the same object, with a type that has the optional hooks."""
    return cast(OptionalHooks, rules)


def team_of(rules: Rules, seat: int) -> tuple[int, ...]:
    """Return the seats on that seat's team. In a game with no teams, it is alone."""
    teams = len(rules.__declared__["teams"])
    if not teams:
        return (seat,)
    return tuple(range(seat % teams, len(rules.__match__.names), teams))


def find_move(text: str, moves: Sequence[str]) -> str | None:
    """Return the move that equals `text`, or else the only one that differs in case."""
    if text in moves:
        return text
    folded = text.casefold()
    alike = {move for move in moves if move.casefold() == folded}
    return alike.pop() if len(alike) == 1 else None


def _read_only(name: str) -> AttributeError:
    return AttributeError(
        f"self.{name} is read-only: the server sets it. "
        "Give your own attribute another name."
    )


def _declared_in_body(game: type) -> dict[str, object]:
    """An attribute with a declaration's name and another type is the author's own."""
    declared: dict[str, object] = {}
    for name, default in _DEFAULTS.items():
        value = vars(game).get(name)
        if name == "teams" and isinstance(value, list | tuple):
            if all(isinstance(team, str) for team in value):
                declared[name] = tuple(value)
        elif type(value) is type(default):
            declared[name] = value
    return declared


def _beside_file_of(game: type[Rules], folder: object) -> object:
    """
    Return a folder's full path, now, since a daemon changes its current folder.

    A class that has no file counts from the current folder. A value that is no path is
    returned as it is.
    """
    if not isinstance(folder, str | os.PathLike):
        return folder
    file = getattr(sys.modules.get(game.__module__), "__file__", None)
    home = Path(file).absolute().parent if file else Path.cwd()
    return home / folder


def _by_seat(scores: Iterable[Any], seats: int) -> tuple[float, ...]:
    """Check a list or a mapping of scores, and return plain numbers by seat."""
    if isinstance(scores, Mapping):
        listed = [scores.get(seat) for seat in range(seats)]
    else:
        listed = list(scores)
    numbers = [score for score in listed if isinstance(score, Real) and isfinite(score)]
    if not len(numbers) == len(listed) == seats:
        raise ValueError(f"scores needs a number for each of {seats} seats: {listed}")
    return tuple([int(n) if isinstance(n, Integral) else float(n) for n in numbers])


def _best_scorers(rules: Rules) -> list[int]:
    """Return the active seats that share the best score."""
    context = rules.__match__
    best_of = min if rules.__declared__["lowest_wins"] else max
    best = best_of([context.scores[seat] for seat in context.active], default=0)
    return [seat for seat in context.active if context.scores[seat] == best]

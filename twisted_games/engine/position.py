"""
A position: a match as a value, for whoever looks ahead.

A position has a copy of a game's state, with a context of its own, so nothing that is
done to it reaches a real match. A move on it is far cheaper than a real one, because no
view is made and no step is kept. Whatever the game's code raises reaches the caller.

**Dice.** A position has a generator of its own, so it neither foresees nor uses up a
match's draws. `after` must leave even that generator as it was. Copying one is slow,
and most moves draw nothing. So a position shares its parent's, until a move draws.

The class is all that a bot's author needs. The functions after it are the engine's.
"""

from collections.abc import Mapping
from copy import copy
from random import Random
from typing import Any, Generic, TypeVar, cast

from msgspec.json import decode

from twisted_games.engine.catalogue import (
    choose_size_and_options,
    has_hook,
    writes,
)
from twisted_games.engine.context import Context, seat_names
from twisted_games.engine.copying import Memo, copy_instance
from twisted_games.engine.forms import Form, split_moves
from twisted_games.engine.match import Stuck, calls_the_game, deal, not_a_move
from twisted_games.engine.picks import in_listed_order
from twisted_games.engine.rules import Illegal, Rules, hooks_of
from twisted_games.engine.views import FrozenView, freeze
from twisted_games.text import clean

R = TypeVar("R", bound=Rules)

#: The moves that a game lists for a seat, and its forms.
LegalMoves = tuple[tuple[str, ...], tuple[Form, ...]]


class Position(Generic[R]):
    """
    One moment of a match, from which any move can be tried::

        start = Position(Nim)
        later = start.after("3")
        assert (start.rules.stones, later.rules.stones) == (21, 18)

    By default it has the fewest `players` that the game allows, and its default
    `options`. The same `seed` gives the same random draws. A spectator's seat is None.
    """

    __slots__ = ("_legal_moves", "_rules", "_source", "_to_move")

    _rules: R
    #: Where the next move's draws begin. Positions share it, so nothing may draw on it.
    _source: Random
    #: By seat, for those that the game has been asked about.
    _legal_moves: dict[int, LegalMoves]
    #: None until it is first asked for.
    _to_move: tuple[int, ...] | None

    def __init__(
        self,
        game: type[R],
        players: int | None = None,
        options: Mapping[str, object] | None = None,
        seed: int = 0,
    ) -> None:
        size, chosen = choose_size_and_options(game, players, options)
        self._source = Random(seed)
        self._rules = deal(game, Context(seat_names(size), chosen, self._source))
        self._legal_moves = {}
        self._to_move = None

    def __repr__(self) -> str:
        how = f"to_move={self.to_move}" if self.to_move else f"winners={self.winners}"
        return f"<Position of {self._rules.name}, {how}>"

    def __deepcopy__(self, memo: Memo) -> "Position[R]":
        return self  # It never changes.

    @property
    def rules(self) -> R:
        """The game's own state. It is for reading only."""
        return self._rules

    @property
    def to_move(self) -> tuple[int, ...]:
        """The seats that may move, in order. After the end there are none."""
        if self._to_move is None:
            movers = _movers(self._rules)
            if not movers and self.winners is None:
                raise Stuck("the match is not finished, and nobody is to move")
            self._to_move = movers
        return self._to_move

    @property
    def winners(self) -> tuple[int, ...] | None:
        """The seats that have won, or None while the match goes on."""
        context = self._rules.__match__
        if context.winners is None and not context.active:
            return ()
        return context.winners

    @property
    def scores(self) -> tuple[float, ...] | None:
        """The scores that the rules gave to `finish`, by seat, or else None."""
        return self._rules.__match__.scores or None

    def moves(self, seat: int | None = None) -> list[str]:
        """Return the listed moves of `seat`, or else of the first seat to move."""
        return list(self._open_to(seat)[0])

    def forms(self, seat: int | None = None) -> list[dict[str, Any]]:
        """Return that seat's forms, as in the `state` event."""
        return [decode(form.json) for form in self._open_to(seat)[1]]

    def _open_to(self, seat: int | None) -> LegalMoves:
        to_move = self.to_move
        if seat is None and to_move:
            seat = to_move[0]
        if seat is None or seat not in to_move:
            return (), ()
        return legal_moves(self, seat)

    @calls_the_game
    def after(
        self, move: str, seat: int | None = None, *, seed: int | None = None
    ) -> "Position[R]":
        """
        Return the position after `seat`, or else the first seat to move, plays `move`.

        Raises Illegal if a match would refuse it. The same move always makes the same
        draws, unless it is given a `seed` for other ones.
        """
        to_move = self.to_move
        if not to_move:
            raise Illegal("The match is over.", "not_playing")
        if seat is None:
            seat = to_move[0]
        elif seat not in to_move:
            raise Illegal(f"Seat {seat} is not to move.", "not_your_turn")
        parsed = self._parse(seat, move)

        dice = _CopyOnFirstDraw(self._source if seed is None else Random(seed))
        later = _with_copy_of(self._rules, cast(Random, dice))
        _play(later._rules, seat, parsed)
        later._source = dice.generator
        return later

    def _parse(self, seat: int, text: str) -> str:
        if not isinstance(text, str):
            raise TypeError(f"a move is a str, not {text!r}")
        moves, _ = legal_moves(self, seat)
        if text not in moves:
            text = in_listed_order(clean(text), moves, lambda: self.view(seat))
        elif not writes(type(self._rules), "parse"):
            return text
        move = self._rules.parse(seat, text)
        if not isinstance(move, str):
            raise not_a_move(move, "parse")
        return move

    def view(self, seat: int | None) -> list[dict[str, Any]]:
        """Return the blocks that `seat` would be sent, as in the `state` event."""
        blocks: list[dict[str, Any]] = decode(frozen_view(self, seat).blocks)
        return blocks

    def data(self, seat: int | None) -> dict[str, Any]:
        """Return the values of the `Data` that `seat` would be sent."""
        values: dict[str, Any] = decode(frozen_view(self, seat).data)
        return values


class _CopyOnFirstDraw:
    """Stands in for a generator that must not change, by drawing from a copy of it."""

    __slots__ = ("_is_copy", "generator")

    def __init__(self, generator: Random) -> None:
        self.generator = generator
        self._is_copy = False

    def __reduce__(self) -> tuple[type["_CopyOnFirstDraw"], tuple[Random]]:
        return _CopyOnFirstDraw, (self.generator,)

    def __getattr__(self, method: str) -> Any:
        if not self._is_copy:
            self.generator = copy(self.generator)
            self._is_copy = True
        return getattr(self.generator, method)


@calls_the_game
def position_of(rules: R, source: Random) -> Position[R]:
    """Return a position with a copy of these rules, whose draws come from `source`."""
    return _with_copy_of(rules, source)


def _with_copy_of(rules: R, source: Random) -> Position[R]:
    context = rules.__match__
    own_context = context.copy_with_source(source)
    memo: Memo = {id(context): own_context}
    if context.dice is not None:  # The game may have kept `self.random` somewhere.
        memo[id(context.dice)] = own_context.random

    position: Position[R] = Position.__new__(Position)
    position._rules = copy_instance(rules, memo)
    position._source = source
    position._legal_moves = {}
    position._to_move = None
    return position


@calls_the_game
def imagined_by(position: Position[R], seat: int, source: Random) -> Position[R]:
    """Return a copy in which all that `seat` cannot know has been dealt again."""
    imagined = position_of(position.rules, source)
    if has_hook(type(imagined.rules), "on_resample"):
        hooks_of(imagined.rules).on_resample(seat)
    return imagined


def legal_moves(position: Position[Any], seat: int) -> LegalMoves:
    """Return the moves that the game lists for `seat`, and its forms."""
    known = position._legal_moves
    if seat not in known:
        known[seat] = _ask_for_moves(position._rules, seat)
    return known[seat]


@calls_the_game
def _ask_for_moves(rules: Rules, seat: int) -> LegalMoves:
    return split_moves(rules.legal_moves(seat))


@calls_the_game
def frozen_view(position: Position[Any], seat: int | None) -> FrozenView:
    """Return what `seat` sees, as JSON."""
    if seat is not None:
        position.rules.__match__.require_seats([seat])
    return freeze(position.rules.view(seat), seat in position.to_move)


@calls_the_game
def advance(position: Position[Any], seat: int, move: str) -> int | None:
    """
    Play a parsed move in place, on a position that nobody else holds.

    A playout has no use for the positions on its way, so this saves it their copies.
    Returns the first seat that is then to move, if any is.
    """
    _play(position._rules, seat, move)
    position._legal_moves.clear()
    position._to_move = to_move = _movers(position._rules)
    return to_move[0] if to_move else None


def _movers(rules: Rules) -> tuple[int, ...]:
    context = rules.__match__
    if context.winners is not None:
        return ()
    movers = rules.to_move
    return tuple([seat for seat in context.active if seat in movers])


def _play(rules: Rules, seat: int, move: str) -> None:
    context = rules.__match__
    context.acting = seat
    context.notes = ()
    rules.play(seat, move)

"""What a bot is shown, and how one of each level picks its move."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any, Literal

from twisted_games.engine.catalogue import can_search, writes
from twisted_games.engine.fillings import fillable
from twisted_games.engine.forms import forms_in
from twisted_games.engine.match import Match, calls_the_game, not_a_move
from twisted_games.engine.plain_text import Block
from twisted_games.engine.position import Position, position_of
from twisted_games.engine.rules import Rules
from twisted_games.events import State

#: Makes the position that a bot is to move in. That takes time, and few bots want it.
FindPosition = Callable[[], Position[Any]]


class NoMove(ValueError):
    """A bot is to move, and has found nothing that it could play."""

    def __init__(self) -> None:
        super().__init__(
            "a bot is to move, and legal_moves lists nothing that it can play: no "
            "string, and no form of numbers and choices with a filling that parse takes"
        )


class _LazyPosition:
    """Makes a position when it is first read."""

    def __init__(self, find: FindPosition | None = None) -> None:
        self._find = find

    @cached_property
    def value(self) -> Position[Any] | None:
        return None if self._find is None else self._find()

    def __deepcopy__(self, memo: object) -> "_LazyPosition":
        return self  # A position never changes.

    def __reduce__(self) -> tuple[type["_LazyPosition"], tuple[()]]:
        """The rules and the match stay in this process, so a pickle has no position."""
        return _LazyPosition, ()


class _WithPosition:
    """Keeps the position in a slot, so that `vars` of a state is only plain data."""

    __slots__ = ("_position",)

    @property
    def position(self) -> Position[Any] | None:
        """The match as a value, if it has no secrets and its rules are at hand."""
        return getattr(self, "_position", _LazyPosition()).value

    def __setstate__(self, state: Any) -> None:
        """Restore a copy or a pickle, although the state is frozen."""
        fields, slots = state if isinstance(state, tuple) else (state, {})
        for name, value in {**fields, **slots}.items():
            object.__setattr__(self, name, value)


@dataclass(frozen=True)
class BotState(_WithPosition):
    """What a bot is shown: its seat, and the fields of the `state` event."""

    seat: int
    step: int
    last: dict[str, Any] | None
    to_move: list[int]
    moves: list[str]
    notes: list[str]
    view: list[Block]
    seconds_left: int | None = None
    data: dict[str, Any] = field(default_factory=dict)
    forms: list[dict[str, Any]] = field(default_factory=list)
    back_to: int | None = None

    @classmethod
    def of(
        cls, seat: int, state: State, find_position: FindPosition | None = None
    ) -> "BotState":
        """Copy a `state` event into plain lists and dicts, which a bot may change."""
        last = state.last
        bot_state = cls(
            seat=seat,
            step=state.step,
            last={"seat": last.seat, "move": last.move} if last else None,
            to_move=list(state.to_move),
            moves=list(state.moves),
            notes=list(state.notes),
            view=state.view,
            seconds_left=state.seconds_left,
            data=state.data,
            forms=state.forms,
            back_to=state.back_to,
        )
        if find_position is not None:
            object.__setattr__(bot_state, "_position", _LazyPosition(find_position))
        return bot_state


def strategy(
    game: type[Rules], level: str, state: State
) -> Literal["own", "search", "random"]:
    """Say whether a bot of this level asks the game's `bot`, searches or guesses."""
    has_forms = bool(fillable(forms_in(state)))
    if writes(game, "bot") and (level == "hard" or not (state.moves or has_forms)):
        return "own"
    # Where there are secrets, a quick answer would tell that the move was forced.
    fewest_to_search = 2 if game.perfect_information else 1
    is_worth_searching = has_forms or len(state.moves) >= fewest_to_search
    if level == "hard" and can_search(game) and is_worth_searching:
        return "search"
    return "random"


def position_for_bot(match: Match, seed: int) -> Position[Rules]:
    """Its dice are neither the match's, nor the bot's own `Random(seed)`."""
    return position_of(match.rules, Random(f"dice {seed}"))


@calls_the_game
def own_move(
    game: type[Rules],
    seat: int,
    state: State,
    source: Random,
    find_position: FindPosition | None = None,
) -> str:
    """Ask the game's own `bot` for a move. With secrets, it is given no position."""
    if not game.perfect_information:
        find_position = None
    bot = game.bot  # type: ignore[attr-defined]
    move = bot(BotState.of(seat, state, find_position), source)
    if not isinstance(move, str):
        raise not_a_move(move, "bot")
    return move


def random_move(state: State, source: Random) -> str:
    """Pick any of the listed moves. Raises NoMove if there is none."""
    if not state.moves:
        raise NoMove
    return source.choice(state.moves)

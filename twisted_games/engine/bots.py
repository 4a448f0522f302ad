"""What a bot is shown, and how one of each level picks its move."""

from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal

from twisted_games.engine.catalogue import can_search, writes
from twisted_games.engine.plain_text import Block
from twisted_games.engine.rules import Rules
from twisted_games.events import State


@dataclass(frozen=True)
class BotState:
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

    @classmethod
    def of(cls, seat: int, state: State) -> "BotState":
        last = state.last
        return cls(
            seat,
            state.step,
            {"seat": last.seat, "move": last.move} if last else None,
            list(state.to_move),
            list(state.moves),
            list(state.notes),
            state.view,
            state.seconds_left,
            state.data,
        )


def strategy(
    game: type[Rules], level: str, state: State
) -> Literal["own", "search", "random"]:
    """How a bot of this level picks its move."""
    if writes(game, "bot") and (level == "hard" or not state.moves):
        return "own"
    # Where there are secrets, a quick answer would tell that the move was forced.
    fewest = 2 if game.perfect_information else 1
    if level == "hard" and can_search(game) and len(state.moves) >= fewest:
        return "search"
    return "random"


def own_move(game: type[Rules], seat: int, state: State, source: Random) -> str:
    """The move of the game's own bot. It needs no match, so any process may ask."""
    bot = game.bot  # type: ignore[attr-defined]
    return a_move(bot(BotState.of(seat, state), source), "bot")


def a_move(value: object, method: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{method} must return a str, not {value!r}")
    return value


def random_move(state: State, source: Random) -> str:
    if not state.moves:
        raise ValueError("a bot is to move, and legal_moves lists nothing")
    return source.choice(state.moves)

"""The bots that a game gets for nothing: random play, and tree search."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log, sqrt
from random import Random
from typing import Any, Literal

from twisted_games.engine.catalogue import sizes, writes
from twisted_games.engine.rules import Rules, fork
from twisted_games.engine.views import Block, thaw
from twisted_games.events import State

PLAYOUTS = 1000
#: A search that has not finished by then plays the best move that it has found.
SEARCH_SECONDS = 1.5
_PLAYOUT_LENGTH = 200
_EXPLORATION = 0.8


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
            thaw(state.view),
            state.seconds_left,
        )


def has_bots(game: type[Rules]) -> bool:
    return sizes(game)[-1] > 1 and (writes(game, "legal_moves") or writes(game, "bot"))


def strategy(
    game: type[Rules], level: str, state: State
) -> Literal["own", "search", "random"]:
    """How a bot of this level picks its move."""
    if writes(game, "bot") and (level == "hard" or not state.moves):
        return "own"
    if level == "hard" and game.perfect_information and len(state.moves) > 1:
        return "search"
    return "random"


def own_move(game: type[Rules], seat: int, state: State, source: Random) -> str:
    """Ask the game's own bot."""
    move = game.bot(BotState.of(seat, state), source)  # type: ignore[attr-defined]
    if not isinstance(move, str):
        raise TypeError(f"bot must return a str, not {move!r}")
    return move


def random_move(state: State, source: Random) -> str:
    if not state.moves:
        raise ValueError("a bot is to move, and legal_moves lists nothing")
    return source.choice(state.moves)


class _Node:
    __slots__ = ("children", "score", "visits")

    def __init__(self) -> None:
        #: By seat and move. Dice may open other moves on each visit.
        self.children: dict[tuple[int, str], _Node] = {}
        #: The sum of the results for the seat that moved into this node.
        self.score = 0.0
        self.visits = 0


class Search:
    """Monte Carlo tree search, in steps small enough to share a thread."""

    def __init__(self, rules: Rules, seat: int, source: Random) -> None:
        self._rules = fork(rules, source)
        self._seat = seat
        self._source = source
        self._root = _Node()

    def run(self, playouts: int = PLAYOUTS) -> Iterator[None]:
        """Search, pausing after each move tried. It can be abandoned at any pause."""
        for _ in range(playouts):
            yield from self._playout()

    def best(self) -> str:
        """The move that the search has tried most."""
        children = self._root.children
        if not children:
            return self._source.choice(list(self._rules.legal_moves(self._seat)))
        return max(children, key=lambda k: (children[k].visits, children[k].score))[1]

    def _playout(self) -> Iterator[None]:
        rules = fork(self._rules, self._source)
        table = rules.__table__
        path: list[tuple[int, _Node]] = []
        node: _Node | None = self._root
        seat: int | None = self._seat
        length = 0
        while seat is not None and length < _PLAYOUT_LENGTH:
            moves = list(rules.legal_moves(seat))
            if not moves:
                break
            if node is None:
                move = self._source.choice(moves)
            else:
                move = self._select(node, seat, moves)
                child = node.children.setdefault((seat, move), _Node())
                path.append((seat, child))
                node = child if child.visits else None
            table.acting, table.notes = seat, ()
            rules.play(seat, move)
            length += 1
            yield
            if table.winners is not None:
                break
            seat = next((s for s in table.active if s in rules.to_move), None)
        self._root.visits += 1
        # A result counts for less the further off it is: win soon, and lose late.
        weight = 0.5 * 0.99**length
        for mover, child in path:
            child.visits += 1
            child.score += 0.5
            if table.winners:
                child.score += weight if mover in table.winners else -weight

    def _select(self, node: _Node, seat: int, moves: list[str]) -> str:
        children = node.children
        untried = [move for move in moves if (seat, move) not in children]
        if untried:
            return self._source.choice(untried)
        reach = _EXPLORATION * sqrt(log(node.visits))

        def promise(move: str) -> float:
            child = children[seat, move]
            return child.score / child.visits + reach / sqrt(child.visits)

        return max(moves, key=promise)

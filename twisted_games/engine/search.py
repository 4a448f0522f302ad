"""Monte Carlo tree search: the bot that a game gets for nothing."""

from collections.abc import Iterator
from math import log, sqrt
from random import Random

from twisted_games.engine.bots import random_move
from twisted_games.engine.catalogue import has_hook
from twisted_games.engine.match import Match

PLAYOUTS = 1000
#: A search that has not finished by then plays the best move that it has found.
SEARCH_SECONDS = 1.5
_PLAYOUT_LENGTH = 200
#: With `on_evaluate`, the random moves that follow those of the tree. Where nothing
#: is hidden they only blur the position. What is hidden shows its worth in play.
_OPEN_HORIZON, _HIDDEN_HORIZON = 0, 16
_EXPLORATION = 0.8


def easy_move(match: Match, seat: int, source: Random) -> str:
    """A move with no search: any of the game's shortlist, or else any listed move."""
    if has_hook(match.game, "on_shortlist"):
        shortlist = match.trial(source).shortlist(seat, source)
        if shortlist:
            return source.choice(shortlist)
    return random_move(match.state(seat), source)


class _Node:
    __slots__ = ("children", "score", "visits")

    def __init__(self) -> None:
        #: By seat and move. Dice may open other moves on each visit.
        self.children: dict[tuple[int, str], _Node] = {}
        #: The sum of the results for the seat that moved into this node.
        self.score = 0.0
        self.visits = 0


class Search:
    """A search for one seat's move, in steps small enough to share a thread."""

    def __init__(self, match: Match, seat: int, source: Random) -> None:
        self._position = match.trial(source)
        self._seat = seat
        self._source = source
        self._root = _Node()
        self._shortlist = self._position.shortlist(seat, source)
        self._horizon = _PLAYOUT_LENGTH
        if has_hook(game := match.game, "on_evaluate"):
            hidden = not game.perfect_information
            self._horizon = _HIDDEN_HORIZON if hidden else _OPEN_HORIZON
        #: The worst and the best result so far, by which differences are judged.
        self._worst, self._best = 1.0, 0.0

    def run(self, playouts: int = PLAYOUTS) -> Iterator[None]:
        """Search, pausing after each move tried. It can be abandoned at any pause."""
        is_forced = self._shortlist is not None and len(self._shortlist) == 1
        if is_forced and self._position.rules.perfect_information:
            return
        for _ in range(playouts):
            yield from self._playout()

    def best(self) -> str:
        """The move that the search has tried most."""
        children = self._root.children
        if not children:
            moves = self._shortlist or self._position.moves(self._seat)
            return self._source.choice(moves)
        return max(children, key=lambda k: (children[k].visits, children[k].score))[1]

    def _playout(self) -> Iterator[None]:
        trial = self._position.as_imagined_by(self._seat, self._source)
        path: list[tuple[int, _Node]] = []
        node: _Node | None = self._root
        seat: int | None = self._seat
        length = 0
        while seat is not None and length < _PLAYOUT_LENGTH:
            if node is None and length >= len(path) + self._horizon:
                break
            if node is self._root and self._shortlist:
                moves = self._shortlist
            else:
                moves = trial.moves(seat)
            if not moves:
                break
            if node is None:
                move = self._source.choice(moves)
            else:
                move = self._select(node, seat, moves)
                child = node.children.setdefault((seat, move), _Node())
                path.append((seat, child))
                node = child if child.visits else None
            seat = trial.play(seat, move)
            length += 1
            yield
        self._root.visits += 1
        # A result counts for less the further off it is: win soon, and lose late.
        worths = {
            mover: 0.5 + (trial.worth(mover) - 0.5) * 0.99**length
            for mover in dict(path)
        }
        for mover, child in path:
            child.visits += 1
            child.score += worths[mover]
        own = worths.get(self._seat, 0.5)
        self._worst, self._best = min(self._worst, own), max(self._best, own)

    def _select(self, node: _Node, seat: int, moves: list[str]) -> str:
        children = node.children
        untried = [move for move in moves if (seat, move) not in children]
        if untried:
            return self._source.choice(untried)
        spread = self._best - self._worst or 1.0
        reach = _EXPLORATION * spread * sqrt(log(node.visits))

        def promise(move: str) -> float:
            child = children[seat, move]
            return child.score / child.visits + reach / sqrt(child.visits)

        return max(moves, key=promise)

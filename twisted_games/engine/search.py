"""
Monte Carlo tree search: the `hard` bot of a game that has none of its own.

The search grows a tree of moves from the present position, by one **playout** at a
time. A playout works on a fresh `Position`, in which the secrets have been dealt again:

1. It goes down the tree. At each node it takes a move that has not been tried there, or
   else the one that best combines good results with few visits (the UCB1 rule).
2. The first new move is added to the tree. From there it plays random moves, to the end
   of the match or, if the game has `on_evaluate`, only a little further.
3. Each node on its path is credited with the outcome's worth to the seat that moved.

The best move is the one at the root that was visited most.

In the tree, a form is a few of its fillings, which are the same at every visit. In the
random moves it may be any of them.
"""

from collections.abc import Callable, Iterator, Sequence
from math import log, sqrt
from random import Random

from twisted_games.engine.bots import NoMove, random_move
from twisted_games.engine.candidates import (
    Candidates,
    accepted,
    any_move,
    candidates,
    parse_filling,
    shortlist,
    worth,
)
from twisted_games.engine.catalogue import has_hook
from twisted_games.engine.fillings import fillings_to_try
from twisted_games.engine.forms import Form, forms_in
from twisted_games.engine.match import Match
from twisted_games.engine.position import (
    Position,
    advance,
    imagined_by,
    legal_moves,
    position_of,
)
from twisted_games.engine.rules import Rules

PLAYOUTS = 1000
#: A search that has not finished by then plays the best move that it has found.
SEARCH_SECONDS = 1.5
_LONGEST_PLAYOUT = 200
#: How many random moves come before `on_evaluate`, in a game with secrets. What is
#: hidden shows its worth only in play. Without secrets, they only blur a position.
_RANDOM_MOVES_WITH_SECRETS = 16
#: The higher this is, the more the search tries moves that have done badly so far.
_EXPLORATION = 0.8
#: Each move before an outcome makes it count for less: win soon, and lose late.
_DISCOUNT = 0.99


def easy_move(match: Match, seat: int, source: Random) -> str:
    """Pick a move at random, from the game's shortlist if it has one, or NoMove."""
    if has_hook(match.game, "on_shortlist"):
        preferred = shortlist(position_of(match.rules, source), seat, source)
        if preferred:
            return source.choice(preferred)
    state = match.state(seat)
    filling = _random_filling(match.rules, seat, state.moves, forms_in(state), source)
    return random_move(state, source) if filling is None else filling


def _random_filling(
    rules: Rules, seat: int, moves: Sequence[str], forms: Sequence[Form], source: Random
) -> str | None:
    """Return a filling that the game accepts, or None to have a listed move played."""
    for text in fillings_to_try(moves, forms, source):
        if parse_filling(rules, seat, text) is not None:
            return text
    return None


class _Node:
    """One seat's move, after those of the nodes above it."""

    __slots__ = ("children", "move", "score", "seat", "visits")

    def __init__(self, seat: int, move: str) -> None:
        self.seat = seat
        #: As the seat would send it. A game's `parse` may make another of a filling.
        self.move = move
        #: By seat and move, since dice may open other moves on each visit.
        self.children: dict[tuple[int, str], _Node] = {}
        #: The sum of what the playouts through this node were worth to `seat`.
        self.score = 0.0
        self.visits = 0


class Search:
    """A search for one seat's move, in pieces small enough to share a thread."""

    def __init__(self, match: Match, seat: int, source: Random) -> None:
        self._position = position_of(match.rules, source)
        self._seat = seat
        self._source = source
        self._root = _Node(seat, "")
        preferred = shortlist(self._position, seat, source)
        moves, forms = legal_moves(self._position, seat)
        self._listed = set(moves)
        #: What the bot chooses among. The real match accepts each of these texts.
        self._first_moves = preferred or self._find_first_moves(forms)
        # With a single listed move, `strategy` has decided whether to search.
        self._is_forced = len(self._first_moves) == 1 and bool(preferred or forms)
        self._most_random_moves = _most_random_moves(match.game)
        #: The range of the outcomes so far, against which differences are judged.
        self._worst = 1.0
        self._best = 0.0

    def _find_first_moves(self, forms: Sequence[Form]) -> list[str]:
        position = self._position
        texts = list(candidates(position, self._seat))
        if texts:
            return texts
        # The game refuses nearly every filling, so it takes more tries to find one.
        filling = _random_filling(position.rules, self._seat, (), forms, self._source)
        return [] if filling is None else [filling]

    def run(self, playouts: int = PLAYOUTS) -> Iterator[None]:
        """Search, yielding after each move tried. It can be abandoned at any yield."""
        # Where there are secrets, a quick answer would tell that the move was forced.
        if self._is_forced and self._position.rules.perfect_information:
            return
        for _ in range(playouts):
            yield from self._playout()

    def best_by(self, deadline: float, now: Callable[[], float]) -> str:
        """Search until the playouts or the time run out, and return the best move."""
        for _ in self.run():
            if now() > deadline:
                break
        return self.best()

    def best(self) -> str:
        """Return the move that was tried most, or else any move. Raises NoMove."""
        tried = self._root.children.values()
        if tried:
            return max(tried, key=lambda node: (node.visits, node.score)).move
        if not self._first_moves:
            raise NoMove
        return self._source.choice(self._first_moves)

    def _playout(self) -> Iterator[None]:
        position = imagined_by(self._position, self._seat, self._source)
        seat: int | None = self._seat

        # Down the tree, as far as the first node that is new.
        path: list[_Node] = []
        node = self._root
        while seat is not None and len(path) < _LONGEST_PLAYOUT:
            if node is self._root:
                moves = accepted(position, seat, self._first_moves, self._listed)
            else:
                moves = candidates(position, seat)
            if not moves:  # The turn is free-form, so the playout can go no further.
                seat = None
                break
            node = self._choose_child(node, seat, moves)
            path.append(node)
            seat = advance(position, seat, moves[node.move])
            yield
            if not node.visits:
                break

        # Onwards at random.
        length = len(path)
        longest = min(length + self._most_random_moves, _LONGEST_PLAYOUT)
        while seat is not None and length < longest:
            move = any_move(position, seat, self._source)
            seat = None if move is None else advance(position, seat, move)
            length += 1
            yield

        self._credit(path, position, length)

    def _choose_child(self, node: _Node, seat: int, moves: Candidates) -> _Node:
        """Return a new child for an untried move, or else the most promising child."""
        untried = [move for move in moves if (seat, move) not in node.children]
        if untried:
            child = _Node(seat, self._source.choice(untried))
            node.children[seat, child.move] = child
            return child

        spread = (self._best - self._worst) or 1.0
        bonus = _EXPLORATION * spread * sqrt(log(node.visits))

        def promise(child: _Node) -> float:
            return child.score / child.visits + bonus / sqrt(child.visits)

        return max([node.children[seat, move] for move in moves], key=promise)

    def _credit(self, path: list[_Node], outcome: Position[Rules], length: int) -> None:
        """Add a playout of `length` moves to the statistics of each node on `path`."""
        self._root.visits += 1
        worth_to: dict[int, float] = {}
        for node in path:
            if node.seat not in worth_to:
                advantage = worth(outcome, node.seat) - 0.5
                worth_to[node.seat] = 0.5 + advantage * _DISCOUNT**length
            node.visits += 1
            node.score += worth_to[node.seat]

        own_worth = worth_to.get(self._seat, 0.5)
        self._worst = min(self._worst, own_worth)
        self._best = max(self._best, own_worth)


def _most_random_moves(game: type[Rules]) -> int:
    """Return how far a playout goes on after it has left the tree."""
    if not has_hook(game, "on_evaluate"):
        return _LONGEST_PLAYOUT
    return 0 if game.perfect_information else _RANDOM_MOVES_WITH_SECRETS

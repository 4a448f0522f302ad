"""How many positions a second a search can look at."""

import time
from copy import deepcopy
from random import Random

from benchmarks import rig
from tests.processes import EXAMPLES
from twisted_games import Position
from twisted_games.engine.plain_text import align
from twisted_games.loading import load_file

_GAMES = "connect_four.py", "checkers.py"
#: Each search looks this many moves ahead, from every position of a random match.
_DEPTH = 3


def measure(args):
    rows = [("positions a second", "Position", "deepcopy and play", "ratio")]
    for file in _GAMES:
        [game] = load_file(str(EXAMPLES / file))
        starts = _random_match(game)
        ours, plain = zip(*[_rates(starts) for _ in range(args.rounds)], strict=True)
        ratio = rig.spread(rig.ratios(ours, plain))
        rows.append((game.name, rig.spread(ours, 0), rig.spread(plain, 0), ratio))
    return align(rows)


def _random_match(game):
    luck = Random(0)
    positions = [Position(game)]
    while positions[-1].to_move:
        positions.append(positions[-1].after(luck.choice(positions[-1].moves())))
    return positions


def _rates(starts):
    """The two take turns, since a shared machine's speed drifts within seconds."""
    count = ours = plain = 0
    for start in starts:
        began = time.process_time()
        found = _search(start, _DEPTH)
        between = time.process_time()
        assert _search_by_deepcopy(start.rules, _DEPTH) == found
        plain += time.process_time() - between
        ours += between - began
        count += found
    return count / ours, count / plain


def _search(position, depth):
    """Count the positions that are at most `depth` moves away."""
    count = 0
    for move in position.moves():
        later = position.after(move)
        count += 1 + (_search(later, depth - 1) if depth > 1 else 0)
    return count


def _search_by_deepcopy(rules, depth):
    """The same, as an author would write it. It does not check the moves."""
    if rules.__match__.winners is not None:
        return 0
    [seat] = rules.to_move
    count = 0
    for move in rules.legal_moves(seat):
        later = deepcopy(rules)
        later.__match__.acting = seat
        later.play(seat, move)
        count += 1 + (_search_by_deepcopy(later, depth - 1) if depth > 1 else 0)
    return count

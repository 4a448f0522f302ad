"""Who plays whom, and from which seat."""

from collections import Counter
from itertools import combinations, permutations
from random import Random

#: The number of the entrant in each seat.
Table = tuple[int, ...]
#: How far apart two entrants' numbers are, and whether they are partners.
_Meeting = tuple[int, bool]

_TRIES, _PASSES = 200, 4


def one_round(entrants: int, seats: int, teams: int = 0) -> list[Table]:
    """
    With two seats, every entrant plays every other from each.

    With more there are as many matches: each entrant has each seat equally often, and
    meets the others as nearly equally often as a short search finds.
    """
    source = Random(0)
    if seats <= 2:
        tables = [*permutations(range(entrants), seats)]
    else:
        tables = [
            tuple([(number + shift) % entrants for number in pattern])
            for pattern in _patterns(entrants, seats, teams or seats, source)
            for shift in range(entrants)
        ]
    source.shuffle(tables)  # So that neighbours seldom need the same entrant.
    return tables


def _patterns(entrants: int, seats: int, sides: int, source: Random) -> list[Table]:
    """Shifting a table all the way round makes all who are as far apart meet once."""
    met: Counter[_Meeting] = Counter()

    def meetings(table: Table) -> Counter[_Meeting]:
        return Counter(
            (sign * (table[a] - table[b]) % entrants, (a - b) % sides == 0)
            for a, b in combinations(range(len(table)), 2)
            for sign in (1, -1)
        )

    def unevenness(table: Table) -> int:
        return sum(n * (2 * met[kind] + n) for kind, n in meetings(table).items())

    patterns: list[Table] = [()] * (entrants - 1)
    for _ in range(_PASSES):
        for at, old in enumerate(patterns):
            met.subtract(meetings(old))
            tries = [
                tuple(source.sample(range(entrants), seats)) for _ in range(_TRIES)
            ]
            patterns[at] = min([*tries, old] if old else tries, key=unevenness)
            met.update(meetings(patterns[at]))
    return patterns

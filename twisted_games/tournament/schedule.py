"""
Who plays whom, and from which seat. Entrants are numbered from 0.

With one or two seats, a round has every possible match. With more seats there would be
far too many, so a round is built from a few *patterns*. A pattern is one table. Adding
1 to each of its numbers, again and again and wrapping round, gives as many tables as
there are entrants. In those tables, each entrant has each seat once.

How often two entrants meet then depends only on the distance between their numbers. So
a short random search looks for patterns in which all distances are about equally
common, among partners and among opponents. Its seed is fixed, and so is the schedule.
"""

from collections import Counter
from itertools import combinations, permutations
from random import Random
from typing import NamedTuple

#: The number of the entrant in each seat.
Table = tuple[int, ...]

#: How often the search reconsiders each pattern, and how many others it tries for it.
_PASSES = 4
_TRIES = 200


class _Meeting(NamedTuple):
    """How two entrants at one table stand to each other."""

    distance: int
    are_partners: bool


def one_round(entrants: int, seats: int, teams: int = 0) -> list[Table]:
    """
    The matches of one round. `teams` is 0 if each seat plays for itself.

    With two seats, every entrant plays every other from each seat. With more seats
    there are just as many matches, and each entrant has each seat equally often.
    """
    source = Random(0)
    tables: list[Table] = []
    if seats <= 2:
        tables += permutations(range(entrants), seats)
    else:
        for pattern in _find_patterns(entrants, seats, teams or seats, source):
            for shift in range(entrants):
                tables.append(tuple((number + shift) % entrants for number in pattern))
    # So that neighbouring matches seldom need the same entrant, and can run at once.
    source.shuffle(tables)
    return tables


def _find_patterns(
    entrants: int, seats: int, teams: int, source: Random
) -> list[Table]:
    """Replace each pattern in turn by the candidate that best evens out the others."""
    in_other_patterns: Counter[_Meeting] = Counter()

    def unevenness(table: Table) -> int:
        """How much this pattern would add to the sum of the squares of the counts."""
        added = 0
        for meeting, count in _meetings(table, entrants, teams).items():
            before = in_other_patterns[meeting]
            added += (before + count) ** 2 - before**2
        return added

    patterns: list[Table] = [()] * (entrants - 1)
    for _ in range(_PASSES):
        for index, current in enumerate(patterns):
            in_other_patterns.subtract(_meetings(current, entrants, teams))
            candidates = [
                tuple(source.sample(range(entrants), seats)) for _ in range(_TRIES)
            ]
            if current:
                candidates.append(current)
            patterns[index] = min(candidates, key=unevenness)
            in_other_patterns.update(_meetings(patterns[index], entrants, teams))
    return patterns


def _meetings(table: Table, entrants: int, teams: int) -> Counter[_Meeting]:
    """Count each pair of seats twice: once as each of the two entrants sees it."""
    meetings = []
    for seat, other in combinations(range(len(table)), 2):
        are_partners = seat % teams == other % teams
        difference = table[seat] - table[other]
        meetings.append(_Meeting(difference % entrants, are_partners))
        meetings.append(_Meeting(-difference % entrants, are_partners))
    return Counter(meetings)

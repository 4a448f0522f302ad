"""
From a tournament's matches to its standings.

`Played` and `Standing` are written out as they are by --json, so their fields are part
of that format.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

#: The reason of a match that the tournament stopped. It counts as a tie.
TOO_LONG = "too_long"
#: The reason of a match in which the game's own code failed. It does not count.
GAME_FAILED = "error"

_WIN = 1
_TIE = 0.5
_LOSS = 0


class Played(Struct, frozen=True):
    """One finished match. Each of the lists has an item for each seat."""

    #: The match's id.
    match: str
    #: The entrants' labels.
    entrants: list[str]
    reason: str
    #: 1 for a win, a half for a tie, and 0 for a loss.
    points: list[float]
    #: Empty in a game that has no scores.
    scores: list[float]
    #: Why the entrant lost by a fault of its own, or an empty string.
    faults: list[str]


class Standing(Struct):
    """One entrant's row in the standings."""

    #: From 1. Entrants that are level share a place.
    place: int
    entrant: str
    points: float
    matches: int
    won: int
    tied: int
    lost: int
    faults: int
    #: In a game that has scores, its mean score in the matches where it had no fault.
    score: float | None
    #: For each other entrant, this one's points in the matches that they both played.
    against: dict[str, float]


class _Merit(NamedTuple):
    """What standings are ordered by, in order of importance. Greater is better."""

    points: float
    has_score: bool
    score: float


def points(winners: Sequence[int], reason: str, faults: Sequence[str]) -> list[float]:
    """Each seat's points for one match. A seat that has a fault gets none."""
    is_tie = _is_tie(winners, reason, len(faults))
    earned: list[float] = []
    for seat, fault in enumerate(faults):
        if fault:
            earned.append(_LOSS)
        elif is_tie:
            earned.append(_TIE)
        else:
            earned.append(_WIN if seat in winners else _LOSS)
    return earned


def _is_tie(winners: Sequence[int], reason: str, seats: int) -> bool:
    """It is a tie if all have won, or if the match was played out and none has."""
    if seats == 1:
        return False
    if winners:
        return len(winners) == seats
    return reason in ("finished", "agreed", TOO_LONG)


def without_walkovers(
    matches: Sequence[Played], never_moved: Collection[str]
) -> list[Played]:
    """
    Take all points from each entrant that has a fault and is among `never_moved`.

    Otherwise a broken entrant would win whenever another broken one failed first.
    """
    broken = set()
    for match in matches:
        for label, fault in zip(match.entrants, match.faults, strict=True):
            if fault and label in never_moved:
                broken.add(label)

    corrected = []
    for match in matches:
        earned = list(match.points)
        for seat, label in enumerate(match.entrants):
            if label in broken:
                earned[seat] = _LOSS
        corrected.append(replace(match, points=earned))
    return corrected


def standings(
    labels: Sequence[str], matches: Sequence[Played], lowest_wins: bool
) -> list[Standing]:
    """The entrants from best to worst, by points and then by mean score."""

    def merit(standing: Standing) -> _Merit:
        score = standing.score or 0
        has_score = standing.score is not None
        return _Merit(standing.points, has_score, -score if lowest_wins else score)

    counted = [match for match in matches if match.reason != GAME_FAILED]
    rows = [_standing(label, counted) for label in labels]
    rows.sort(key=merit, reverse=True)
    for row in rows:
        row.place = 1 + sum(merit(other) > merit(row) for other in rows)
    return rows


def _standing(label: str, matches: Sequence[Played]) -> Standing:
    """One entrant's totals. Its place is not yet known."""
    outcomes: Counter[float] = Counter()
    faults = 0
    scores = []
    against: dict[str, float] = {}
    for match in matches:
        if label not in match.entrants:
            continue
        seat = match.entrants.index(label)
        outcomes[match.points[seat]] += 1
        if match.faults[seat]:
            faults += 1
        elif match.scores:
            scores.append(match.scores[seat])
        for other in match.entrants:
            if other != label:
                against[other] = against.get(other, 0) + match.points[seat]
    return Standing(
        place=0,
        entrant=label,
        points=outcomes[_WIN] * _WIN + outcomes[_TIE] * _TIE,
        matches=outcomes.total(),
        won=outcomes[_WIN],
        tied=outcomes[_TIE],
        lost=outcomes[_LOSS],
        faults=faults,
        score=fmean(scores) if scores else None,
        against=against,
    )

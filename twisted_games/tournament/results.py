"""What a tournament's matches come to."""

from collections import Counter
from collections.abc import Collection, Sequence
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

#: The reason of a match that was stopped. It is a tie.
TOO_LONG = "too_long"


class Played(Struct, frozen=True):
    """One match. All but its id and reason are by seat."""

    match: str
    entrants: list[str]
    reason: str
    #: 1 for a win, a half for a tie.
    points: list[float]
    scores: list[float]
    #: Why the entrant lost by a fault of its own, or nothing.
    faults: list[str]


class Standing(Struct):
    place: int
    entrant: str
    points: float
    matches: int
    won: int
    tied: int
    lost: int
    faults: int
    #: In a game that has scores: the mean of the matches that it played out.
    score: float | None
    #: Its points in the matches that it had with each other entrant.
    against: dict[str, float]


def points(winners: Sequence[int], reason: str, faults: Sequence[str]) -> list[float]:
    """A match that all win is a tie, as is one that is played out and none wins."""
    seats = range(len(faults))
    played_out = not winners and reason in ("finished", "agreed", TOO_LONG)
    tied = len(seats) > 1 and (played_out or len(winners) == len(seats))
    return [0 if faults[s] else 0.5 if tied else int(s in winners) for s in seats]


def without_walkovers(matches: Sequence[Played], idle: Collection[str]) -> list[Played]:
    """One that has faults, and never made a move, earns nothing by another's fault."""
    broken = {
        label
        for match in matches
        for label, fault in zip(match.entrants, match.faults, strict=True)
        if fault and label in idle
    }
    return [
        replace(
            match,
            points=[
                0 if label in broken else earned
                for label, earned in zip(match.entrants, match.points, strict=True)
            ],
        )
        for match in matches
    ]


def standings(
    labels: Sequence[str], matches: Sequence[Played], lowest_wins: bool
) -> list[Standing]:
    """By points and then by score. A match that the game itself failed in is void."""
    counted = [match for match in matches if match.reason != "error"]
    table = [_standing(label, counted) for label in labels]

    def merit(one: Standing) -> tuple[float, bool, float]:
        score = one.score or 0
        return one.points, one.score is not None, -score if lowest_wins else score

    table.sort(key=merit, reverse=True)
    for one in table:
        one.place = 1 + sum(merit(other) > merit(one) for other in table)
    return table


def _standing(label: str, matches: Sequence[Played]) -> Standing:
    own = [(m, m.entrants.index(label)) for m in matches if label in m.entrants]
    earned = Counter(match.points[seat] for match, seat in own)
    scores = [m.scores[seat] for m, seat in own if m.scores and not m.faults[seat]]
    against: dict[str, float] = {}
    for match, seat in own:
        for other in match.entrants:
            if other != label:
                against[other] = against.get(other, 0) + match.points[seat]
    return Standing(
        0,
        label,
        earned[1] + earned[0.5] / 2,
        len(own),
        earned[1],
        earned[0.5],
        earned[0],
        sum(bool(match.faults[seat]) for match, seat in own),
        fmean(scores) if scores else None,
        against,
    )

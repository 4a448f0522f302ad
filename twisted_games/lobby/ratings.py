"""
What a rated match does to its accounts' ratings and best scores.

OpenSkill's Bradley-Terry model compares each side of a match with each other side. A
side is one player or a team. Three things are done to its answer:

- A team is rated as one player of its average skill, so that its size does not count.
- The change is divided by the number of other sides, so that a match at a large table
  weighs as much as one between two.
- An account gains at most MOST_FROM_ONE points from any one opponent, less what it has
  since lost to them. So no number of wins over one account makes a champion.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace
from openskill.models import BradleyTerryFull

from twisted_games.engine.catalogue import is_solo, teams
from twisted_games.engine.match import Match
from twisted_games.events import End, Rating
from twisted_games.lobby.accounts import Accounts
from twisted_games.lobby.records import Results

MOST_FROM_ONE = 400
#: An account's gains are remembered for so many of its latest opponents.
_OPPONENTS_REMEMBERED = 100

_MODEL = BradleyTerryFull()
#: A lower one is a better result.
_Place = tuple[float, ...]
_LAST: _Place = (2,)


class Skill(NamedTuple):
    """A belief about how well someone plays: its mean, and its standard deviation."""

    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma

    @property
    def points(self) -> float:
        """What the player is almost sure to be worth. A newcomer has 1000."""
        return 1000 + 40 * (self.mu - 3 * self.sigma)

    def part_way_to(self, other: "Skill", fraction: float) -> "Skill":
        return Skill(
            self.mu + fraction * (other.mu - self.mu),
            self.sigma + fraction * (other.sigma - self.sigma),
        )


def rating(stored: tuple[float, float] | None) -> int:
    return round(Skill(*stored or ()).points)


def count(
    accounts: Accounts, ids: Sequence[str], match: Match, date: float
) -> tuple[Rating, ...]:
    """Save the results of the accounts in the match's seats."""
    end, game = match.end, match.game
    assert end is not None
    tallied = []
    for seat, id in enumerate(ids):
        before = accounts.results(id).get(game.name.lower())
        before = before or Results(id, accounts.by_id[id].name, game.name)
        tallied.append(_tallied(before, seat, match, end))
    if is_solo(game):
        accounts.save_results(_scored(tallied[0], match, end, date))
        return ()
    sides = _sides(match)
    skills = _rate([Skill(*one.skill or ()) for one in tallied], sides, match, end)
    changes = []
    for seat, before in enumerate(tallied):
        opponents = [ids[other] for side in sides if seat not in side for other in side]
        after = _within_limit(before, skills[seat], opponents)
        points = rating(after.skill)
        accounts.save_results(replace(after, rank=points, since=date))
        changes.append(Rating(points, points - rating(before.skill)))
    return tuple(changes)


def _tallied(results: Results, seat: int, match: Match, end: End) -> Results:
    stayed = seat not in match.departed
    return replace(
        results,
        matches=results.matches + 1,
        wins=results.wins + (stayed and seat in end.winners),
        ties=results.ties + (stayed and end.tie),
    )


def _scored(results: Results, match: Match, end: End, date: float) -> Results:
    if not end.scores:
        return results
    rank = _merit(match, end.scores[0])
    if results.rank is not None and rank <= results.rank:
        return results
    return replace(results, best=end.scores[0], rank=rank, since=date)


def _merit(match: Match, score: float) -> float:
    """A float, since a database has no room for every integer."""
    return float(-score if match.game.__declared__["lowest_wins"] else score)


def _sides(match: Match) -> list[range]:
    seats = range(len(match.context.names))
    count = len(teams(match.game)) or len(seats)
    return [seats[first::count] for first in range(count)]


def _rate(
    skills: list[Skill], sides: list[range], match: Match, end: End
) -> dict[int, Skill]:
    places = [_place(side, match, end) for side in sides]
    rated = _update(skills, sides, places)
    # Whoever leaves has come last, however their team went on to do.
    for seat in match.departed:
        last = [_LAST if seat in s else p for s, p in zip(sides, places, strict=True)]
        rated[seat] = _update(skills, sides, last)[seat]
    return rated


def _place(side: range, match: Match, end: End) -> _Place:
    stayed = [seat for seat in side if seat not in match.departed]
    if not stayed:
        return _LAST
    if any(seat in end.winners for seat in stayed):
        return (0,)
    is_out = not any(seat in match.context.active for seat in stayed)
    if end.scores:
        return (1, is_out, -_merit(match, fmean(end.scores[seat] for seat in side)))
    return (1, is_out and end.tie)


def _update(
    skills: list[Skill], sides: list[range], places: list[_Place]
) -> dict[int, Skill]:
    averages = [_average([skills[seat] for seat in side]) for side in sides]
    order = sorted(set(places))
    rated = _MODEL.rate(
        [[_MODEL.rating(*average)] for average in averages],
        ranks=[order.index(place) for place in places],
    )
    updated = {}
    for side, before, [result] in zip(sides, averages, rated, strict=True):
        after = before.part_way_to(Skill(result.mu, result.sigma), 1 / (len(sides) - 1))
        for seat in side:
            mu, sigma = skills[seat]
            doubt = (sigma / before.sigma) ** 2  # The less known move the more.
            updated[seat] = Skill(
                mu + doubt * (after.mu - before.mu), sigma * after.sigma / before.sigma
            )
    return updated


def _average(team: list[Skill]) -> Skill:
    variance = fmean(member.sigma**2 for member in team)
    return Skill(fmean(member.mu for member in team), sqrt(variance))


def _within_limit(results: Results, skill: Skill, opponents: list[str]) -> Results:
    """`results` with as much of the new skill as these opponents still have to give."""
    before, gained = Skill(*results.skill or ()), dict(results.gained_from)
    change = skill.points - before.points
    allowed = 0.0
    for opponent in opponents:
        so_far = gained.pop(opponent, 0.0)
        share = min(change / len(opponents), MOST_FROM_ONE - so_far)
        gained[opponent] = so_far + share
        allowed += share
    if change > 0:
        skill = before.part_way_to(skill, allowed / change)
    ahead_of = [(opponent, points) for opponent, points in gained.items() if points > 0]
    remembered = dict(ahead_of[-_OPPONENTS_REMEMBERED:])
    return replace(results, skill=(skill.mu, skill.sigma), gained_from=remembered)

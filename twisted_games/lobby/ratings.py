"""
What a rated match does to its accounts' ratings and best scores.

Whether a match is rated is mostly known before it starts (`Room.why_unrated`). Whether
it was really played is known only at its end (`why_uncounted`).

A game of one player keeps each account's best score. Any other game keeps a rating, by
OpenSkill's Bradley-Terry model, which compares each side of a match with each other
side. A side is one player or a team. The model's answer is adjusted in three ways:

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

from twisted_games.engine.catalogue import is_solo, lowest_wins, teams
from twisted_games.engine.match import Match
from twisted_games.events import End, Rating, Unrated
from twisted_games.lobby.accounts import Accounts
from twisted_games.lobby.records import Results

MOST_FROM_ONE = 400
#: An account's gains are remembered for this many of its latest opponents.
_OPPONENTS_REMEMBERED = 100

_MODEL = BradleyTerryFull()


class Skill(NamedTuple):
    """A belief about how well someone plays: its mean, and its standard deviation."""

    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma

    @classmethod
    def from_stored(cls, stored: tuple[float, float] | None) -> "Skill":
        """Read `Results.skill`, in which None stands for a newcomer."""
        return cls() if stored is None else cls(*stored)

    @property
    def points(self) -> float:
        """What the player is almost sure to be worth. A newcomer has 1000."""
        return 1000 + 40 * (self.mu - 3 * self.sigma)

    def part_way_to(self, other: "Skill", fraction: float) -> "Skill":
        """Return the skill at this fraction of the way from here to `other`."""
        return Skill(
            self.mu + fraction * (other.mu - self.mu),
            self.sigma + fraction * (other.sigma - self.sigma),
        )


class _Place(NamedTuple):
    """How a side has done. Places are sorted, and a lower one is a better result."""

    #: One of the three below.
    group: int
    is_out: bool = False
    negated_merit: float = 0.0


_WON = 0
_DID_NOT_WIN = 1
_DEPARTED = 2


def rating(stored: tuple[float, float] | None) -> int:
    """Return the number that players are shown for a stored skill."""
    return round(Skill.from_stored(stored).points)


def why_uncounted(match: Match, end: End) -> Unrated:
    """Say why a match that began as rated does not count, or "" if it counts."""
    seat_count = len(match.context.names)
    has_a_result = end.winners or end.tie or end.reason == "finished"
    if not has_a_result or len(match.departed) == seat_count:
        return "unfinished"
    movers = match.seats_that_moved()
    is_early_draw = end.reason == "agreed" and len(movers) < seat_count
    has_idle_seat = not movers.issuperset(match.late_seats)
    if match.has_early_leaver or is_early_draw or has_idle_seat or not movers:
        return "unplayed"
    return ""


def save_results(
    accounts: Accounts, ids: Sequence[str], match: Match, date: float
) -> tuple[Rating, ...]:
    """
    Add a finished match to the results of the accounts whose `ids` are given by seat.

    Returns each seat's new rating, or nothing for a game of one player.
    """
    end = match.end
    assert end is not None
    results = []
    for seat, id in enumerate(ids):
        earlier = accounts.results(id).get(match.game.name.lower())
        if earlier is None:
            earlier = Results(id, accounts.by_id[id].name, match.game.name)
        results.append(_with_match_counted(earlier, seat, match, end))
    if is_solo(match.game):
        accounts.save_results(_with_best_score(results[0], match, end, date))
        return ()

    sides = _sides(match)
    old_skills = [Skill.from_stored(row.skill) for row in results]
    new_skills = _new_skills(old_skills, sides, match, end)
    ratings = []
    for seat, before in enumerate(results):
        other_sides = [side for side in sides if seat not in side]
        opponents = [ids[other] for side in other_sides for other in side]
        after = _with_limited_gain(before, new_skills[seat], opponents)
        points = rating(after.skill)
        accounts.save_results(replace(after, rank=points, since=date))
        ratings.append(Rating(points, points - rating(before.skill)))
    return tuple(ratings)


def _with_match_counted(results: Results, seat: int, match: Match, end: End) -> Results:
    wins = results.wins
    ties = results.ties
    if seat not in match.departed:
        if seat in end.winners:
            wins += 1
        if end.tie:
            ties += 1
    return replace(results, matches=results.matches + 1, wins=wins, ties=ties)


def _with_best_score(results: Results, match: Match, end: End, date: float) -> Results:
    if not end.scores:
        return results
    rank = _merit(match, end.scores[0])
    if results.rank is not None and rank <= results.rank:
        return results
    return replace(results, best=end.scores[0], rank=rank, since=date)


def _merit(match: Match, score: float) -> float:
    """Turn a score into a number that is higher the better the score is."""
    # It is a float because a database has no room for every integer.
    return float(-score if lowest_wins(match.game) else score)


def _sides(match: Match) -> list[range]:
    """The seats of each team or, in a game without teams, each seat alone."""
    seats = range(len(match.context.names))
    side_count = len(teams(match.game)) or len(seats)
    return [seats[first::side_count] for first in range(side_count)]


def _new_skills(
    skills: list[Skill], sides: list[range], match: Match, end: End
) -> dict[int, Skill]:
    """Each seat's skill after the match, before the limit on gains."""
    places = [_place(side, match, end) for side in sides]
    new_skills = _ask_model(skills, sides, places)
    # Whoever leaves has come last, however their team went on to do.
    for seat in match.departed:
        as_if_last = [
            _Place(_DEPARTED) if seat in side else place
            for side, place in zip(sides, places, strict=True)
        ]
        new_skills[seat] = _ask_model(skills, sides, as_if_last)[seat]
    return new_skills


def _place(side: range, match: Match, end: End) -> _Place:
    stayed = [seat for seat in side if seat not in match.departed]
    if not stayed:
        return _Place(_DEPARTED)
    if any(seat in end.winners for seat in stayed):
        return _Place(_WON)
    is_out = not any(seat in match.context.active for seat in stayed)
    if end.scores:
        score = fmean(end.scores[seat] for seat in side)
        return _Place(_DID_NOT_WIN, is_out, -_merit(match, score))
    # With no scores, all losers are equal. But those who tie beat those who were out.
    return _Place(_DID_NOT_WIN, is_out and end.tie)


def _ask_model(
    skills: list[Skill], sides: list[range], places: list[_Place]
) -> dict[int, Skill]:
    """Rate each side as one player, and share its change out among its seats."""
    averages = [_average([skills[seat] for seat in side]) for side in sides]
    ranking = sorted(set(places))
    answers = _MODEL.rate(
        [[_MODEL.rating(average.mu, average.sigma)] for average in averages],
        ranks=[ranking.index(place) for place in places],
    )
    other_sides = len(sides) - 1
    new_skills = {}
    for side, before, [answer] in zip(sides, averages, answers, strict=True):
        after = before.part_way_to(Skill(answer.mu, answer.sigma), 1 / other_sides)
        for seat in side:
            own = skills[seat]
            # The less is known about a member of a team, the more their skill moves.
            weight = (own.sigma / before.sigma) ** 2
            new_skills[seat] = Skill(
                mu=own.mu + weight * (after.mu - before.mu),
                sigma=own.sigma * after.sigma / before.sigma,
            )
    return new_skills


def _average(team: list[Skill]) -> Skill:
    variance = fmean(member.sigma**2 for member in team)
    return Skill(fmean(member.mu for member in team), sqrt(variance))


def _with_limited_gain(results: Results, skill: Skill, opponents: list[str]) -> Results:
    """Move `results` to the new skill, as far as MOST_FROM_ONE allows."""
    before = Skill.from_stored(results.skill)
    change = skill.points - before.points
    gained_from = dict(results.gained_from)
    allowed = 0.0
    for opponent in opponents:
        so_far = gained_from.pop(opponent, 0.0)  # So that it moves to the end.
        portion = min(change / len(opponents), MOST_FROM_ONE - so_far)
        gained_from[opponent] = so_far + portion
        allowed += portion
    if change > 0:
        skill = before.part_way_to(skill, allowed / change)

    gains = [(id, points) for id, points in gained_from.items() if points > 0]
    remembered = dict(gains[-_OPPONENTS_REMEMBERED:])
    return replace(results, skill=(skill.mu, skill.sigma), gained_from=remembered)

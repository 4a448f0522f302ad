"""What a finished match does to its accounts' ratings and best scores."""

from collections.abc import Sequence
from statistics import fmean

from msgspec.structs import replace
from openskill.models import PlackettLuce

from twisted_games.engine.catalogue import is_solo, teams
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.events import End, Rating
from twisted_games.lobby.accounts import Accounts
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import Results

_MODEL = PlackettLuce()
#: The mean of a belief about someone's skill, and its deviation.
Skill = tuple[float, float]
#: A lower one is a better result.
_Place = tuple[float, ...]
_LAST: _Place = (2,)


def rating(skill: Skill | None) -> int:
    """What the player is almost sure to be worth. A newcomer has 1000."""
    mu, sigma = skill or (_MODEL.mu, _MODEL.sigma)
    return round(1000 + 40 * (mu - 3 * sigma))


def is_rated(game: type[Rules], players: Sequence[Player]) -> bool:
    """To play alone at a game for several is only practice."""
    return all(p.account for p in players) and (len(players) > 1 or is_solo(game))


def count(
    accounts: Accounts, ids: Sequence[str], match: Match, date: float
) -> tuple[Rating, ...]:
    """Save the results of the accounts in the match's seats, if it counts."""
    end, game = match.end, match.game
    assert end is not None
    if end.reason == "error" or len(match.departed) == len(ids):
        return ()
    if not end.winners and end.reason != "finished":
        return ()
    before = [
        accounts.results(id).get(game.name.lower())
        or Results(id, accounts.by_id[id].name, game.name)
        for id in ids
    ]
    after = [_tallied(one, seat, match, end) for seat, one in enumerate(before)]
    if is_solo(game):
        accounts.save_results(_scored(after[0], match, end, date))
        return ()
    skills = _rate([one.skill for one in before], match, end)
    for one, skill in zip(after, skills, strict=True):
        accounts.save_results(replace(one, skill=skill, rank=rating(skill), since=date))
    return tuple(
        Rating(rating(skill), rating(skill) - rating(old.skill))
        for old, skill in zip(before, skills, strict=True)
    )


def _tallied(results: Results, seat: int, match: Match, end: End) -> Results:
    stayed = seat not in match.departed
    return replace(
        results,
        matches=results.matches + 1,
        wins=results.wins + (stayed and seat in end.winners),
        ties=results.ties + (stayed and match.is_tied),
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


def _rate(skills: list[Skill | None], match: Match, end: End) -> list[Skill]:
    seats = range(len(skills))
    count = len(teams(match.game)) or len(seats)
    sides = [seats[first::count] for first in range(count)]
    places = [_place(side, match, end) for side in sides]
    rated = _update(skills, sides, places)
    # Whoever leaves has come last, however their team went on to do.
    for seat in match.departed:
        last = [_LAST if seat in s else p for s, p in zip(sides, places, strict=True)]
        rated[seat] = _update(skills, sides, last)[seat]
    return [rated[seat] for seat in seats]


def _place(side: range, match: Match, end: End) -> _Place:
    stayed = [seat for seat in side if seat not in match.departed]
    if not stayed:
        return _LAST
    if any(seat in end.winners for seat in stayed):
        return (0,)
    if not end.scores:
        return (1,)
    is_out = not any(seat in match.context.active for seat in stayed)
    return (1, is_out, -_merit(match, fmean(end.scores[seat] for seat in side)))


def _update(
    skills: list[Skill | None], sides: list[range], places: list[_Place]
) -> dict[int, Skill]:
    order = sorted(set(places))
    rated = _MODEL.rate(
        [[_MODEL.rating(*skills[seat] or ()) for seat in side] for side in sides],
        ranks=[order.index(place) for place in places],
    )
    return {
        seat: (player.mu, player.sigma)
        for side, team in zip(sides, rated, strict=True)
        for seat, player in zip(side, team, strict=True)
    }

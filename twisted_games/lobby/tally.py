"""Each player's wins and best score in one room."""

from collections.abc import Iterable, Mapping

from twisted_games.engine.match import Match
from twisted_games.events import Standing
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import Tally


def counting(tally: Tally, match: Match, seats: Mapping[Player, int]) -> Tally:
    """`tally` with the match's result, if it has one."""
    end, counted = match.end, dict(tally)
    if end is None:
        return counted
    pick = min if match.game.__declared__["lowest_wins"] else max
    for player, seat in seats.items():
        wins, best = tally.get(player.id, (0, None))
        if seat not in end.stood_in:
            if end.scores and seat in match.context.active:
                best = (
                    end.scores[seat] if best is None else pick(best, end.scores[seat])
                )
            counted[player.id] = wins + (seat in end.winners), best
    return counted


def standings(tally: Tally, players: Iterable[Player]) -> tuple[Standing, ...]:
    """One for each player, or none while there is nothing to tell."""
    rows = [Standing(p.name, *tally.get(p.id, (0, None))) for p in players]
    return tuple(rows) if any(r.wins or r.best is not None for r in rows) else ()

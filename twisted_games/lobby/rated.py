"""
What "rated" means: a fair contest between accounts.

Most of that is known before a match, and its players are told. The rest is known only
at its end.
"""

from collections.abc import Sequence

from twisted_games.engine.catalogue import is_solo
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.events import Unrated
from twisted_games.lobby.players import Player

#: With less, a host could win before the other has seen the board. With no clock at
#: all, whoever is losing could win by never moving.
SHORTEST_CLOCK = 5


def why_not_before(
    game: type[Rules],
    players: Sequence[Player],
    *,
    clock: float,
    by_choice: bool,
    more_may_join: bool,
) -> Unrated:
    """Why a match between these players would not be rated, or nothing."""
    if by_choice:
        return "by_choice"
    if clock < SHORTEST_CLOCK and not is_solo(game):
        return "clock"
    if any(player.is_bot for player in players):
        return "bot"
    if not all(player.account for player in players):
        return "guest"
    if len(players) == 1 and not (more_may_join or is_solo(game)):
        return "alone"
    return ""


def why_not_after(match: Match) -> Unrated:
    """Why a finished match that began as rated does not count, or nothing."""
    end, seats = match.end, len(match.context.names)
    assert end is not None
    has_a_result = end.winners or end.tie or end.reason == "finished"
    if not has_a_result or len(match.departed) == seats:
        return "unfinished"
    agreed_early = end.reason == "agreed" and len(match.seats_that_moved()) < seats
    if match.has_early_leaver or agreed_early or not match.seats_that_moved():
        return "unplayed"
    return ""

"""
Who may put words before others, by chat or by a new name, and how often.

A player has a clock for each. Every use puts that clock ahead by the interval, and it
may lead the server's by no more than one burst.
"""

from twisted_games.events import Refused
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Player

_BURST = 10
_INTERVAL = 0.5
_ROUNDING = 0.001


def clock_after(lobby: Lobby, player: Player, clock: float, doing: str) -> float:
    """Where one more use would put `clock`. Raises Refused if there may be none."""
    if lobby.bans.mutes_of(player):
        raise Refused("muted", "The server's host has muted you.")
    ahead = max(clock, lobby.batch.now) + _INTERVAL
    if ahead - lobby.batch.now > _BURST * _INTERVAL + _ROUNDING:
        raise Refused("too_fast", f"You are {doing} too fast.")
    return ahead

"""A bot's move in one call, for an author's tools, which may block while it thinks."""

from collections.abc import Callable
from functools import partial
from random import Random

from twisted_games.engine.bots import own_move, position_for_bot, strategy
from twisted_games.engine.match import Match
from twisted_games.engine.search import SEARCH_SECONDS, Search, easy_move


def bot_move(
    match: Match, seat: int, level: str, seed: int, now: Callable[[], float]
) -> str:
    """
    Return what a bot of this level would play. `now` gives the time in seconds.

    Raises NoMove, or whatever the game's code raises.
    """
    source = Random(seed)
    state = match.state(seat)
    way = strategy(match.game, level, state)
    if way == "random":
        return easy_move(match, seat, source)
    if way == "own":
        find_position = partial(position_for_bot, match, seed)
        return own_move(match.game, seat, state, source, find_position)

    deadline = now() + SEARCH_SECONDS
    return Search(match, seat, source).best_by(deadline, now)

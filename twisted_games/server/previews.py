"""
The opening view of each game, from which the page draws its shelf.

A preview is the first seat's view of a sample match. That match has made-up players,
the default options and a fixed seed, so it tells nothing about any real one.
"""

from random import Random

from twisted_games import commands
from twisted_games.engine.catalogue import choose, sizes
from twisted_games.engine.context import seat_names
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.events import Preview, State
from twisted_games.lobby.games import Games
from twisted_games.scheduler import TaskGroup
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.sessions import Session


class Previews:
    """Answers PREVIEW. Each game's code is run for it only once."""

    def __init__(self, games: Games, tasks: TaskGroup, log: RateLimitedLog) -> None:
        self._games = games
        self._tasks = tasks
        self._log = log
        self._made: dict[type[Rules], State] = {}

    async def answer(self, session: Session, asked: commands.Preview) -> Preview:
        """The preview of one game, or Refused if the server has no such game."""
        game = self._games.named(asked.game)
        await self._tasks.turn_of(session.peer)
        if game not in self._made:
            self._made[game] = self._opening_state(game)
        return Preview(game.name, tuple(self._made[game].view))

    def _opening_state(self, game: type[Rules]) -> State:
        match = Match(game, seat_names(sizes(game)[0]), choose(game, {}), Random(0))
        match.begin()
        if match.fault is not None:
            self._log.warn(f"{game.name} has no preview: {match.fault.error!r}")
        return match.state(0)

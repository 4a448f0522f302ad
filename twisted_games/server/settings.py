"""What the parts of a running server are made from."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from twisted.internet.interfaces import IReactorTime

from twisted_games.engine.rules import Rules
from twisted_games.lobby.absences import AbsenceLimits
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.records import MatchRecord
from twisted_games.scheduler import Scheduler
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.metrics import Metrics
from twisted_games.store.interface import IStore


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The arguments of a `GameService`, and the objects that all its parts share."""

    #: Its time is the date. For durations, use the scheduler's steady clock.
    reactor: IReactorTime
    scheduler: Scheduler
    store: IStore
    log: RateLimitedLog
    metrics: Metrics
    games: list[type[Rules]]
    #: What the host calls the server, or an empty string.
    title: str
    #: The source of all ids, tokens and draws.
    source: Random
    move_time: float
    grace: float
    #: How many players may be away at once, in all and from one address.
    max_absent: int
    max_absent_per_address: int
    #: The level of a bot that takes over a player's seat.
    stand_in: str
    #: Whether bots think in worker processes.
    starts_processes: bool
    #: Takes each match that has ended, after its commit.
    finished: Callable[[MatchRecord], None]
    #: Whether the store lists each finished match until a `Reported` request comes.
    reports_results: bool
    #: Makes the list of commands for HELP, with or without the admin's.
    help_text: Callable[[bool], str]

    def new_lobby(self) -> Lobby:
        """An empty lobby with these settings."""
        limits = AbsenceLimits(self.max_absent, self.max_absent_per_address)
        lobby = Lobby(
            self.games, self.source, self.move_time, self.grace, limits, self.title
        )
        lobby.batch.reports_results = self.reports_results
        return lobby

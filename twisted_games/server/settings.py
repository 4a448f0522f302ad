"""What the parts of a server are made from."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from twisted_games.engine.rules import Rules
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.records import MatchRecord
from twisted_games.scheduler import Scheduler
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.metrics import Metrics
from twisted_games.store.interface import IStore


class Settings(NamedTuple):
    reactor: Any
    scheduler: Scheduler
    games: list[type[Rules]]
    store: IStore
    source: Random
    move_time: float
    grace: float
    most_absent: tuple[int, int]
    #: Whether bots think in worker processes.
    starts_processes: bool
    log: RateLimitedLog
    metrics: Metrics
    finished: Callable[[MatchRecord], None]
    #: Whether each call of `finished` is owed until a `Reported` settles it.
    reports_results: bool

    def new_lobby(self) -> Lobby:
        limits = self.move_time, self.grace, self.most_absent
        return Lobby(self.games, self.source, *limits)

"""Long work, cut into slices so that no player waits for it."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from time import perf_counter
from typing import Any

from twisted.internet.defer import Deferred, DeferredLock
from twisted.internet.interfaces import IDelayedCall, IReactorTime
from twisted.internet.task import Cooperator

from twisted_games.engine.rules import Rules
from twisted_games.events import Error, Event, Refusal
from twisted_games.server.log import Journal
from twisted_games.server.replays import replaying
from twisted_games.store.sqlite.archive import Archive
from twisted_games.store.sqlite.schema import StoreError
from twisted_games.store.sqlite.store import Store

#: The time that all background work together gets in one reactor turn.
_SLICE = 0.002
#: A replay is one line, which a client may leave unread.
LONGEST_REPLAY = 2000


def _slice_timer() -> Callable[[], bool]:
    end = perf_counter() + _SLICE
    return lambda: perf_counter() >= end


class Background:
    def __init__(self, reactor: IReactorTime, journal: Journal) -> None:
        self.stopped = False
        self._journal = journal
        self._reactor = reactor
        self._cooperator = Cooperator(_slice_timer, self._schedule)
        self._one_replay = DeferredLock()
        self._pruning = False

    def _schedule(self, tick: Callable[[], None]) -> IDelayedCall:
        return self._reactor.callLater(0, tick)

    def share(self, work: Iterator[Any]) -> None:
        """Run `work`, which yields often and handles its own errors."""
        self._cooperator.cooperate(work)

    def stop(self) -> None:
        self.stopped = True
        self._cooperator.stop()

    def replay(
        self, archive: Archive, games: Mapping[str, type[Rules]], match: str
    ) -> Deferred[Event]:
        """The Replay of a match, or an Error. One is built at a time."""

        def work(done: Deferred[Event]) -> Iterator[None]:
            try:
                for result in replaying(archive, games, match, LONGEST_REPLAY):
                    yield None
                    if result is not None:
                        done.callback(result)
            except Refusal as refusal:
                done.callback(Error(refusal.code, refusal.message))
            except sqlite3.Error as error:
                self._journal.warn(f"Cannot read the store: {error}")
                done.callback(Error("unknown_match", "That match cannot be read."))

        def begin() -> Deferred[Event]:
            done: Deferred[Event] = Deferred()
            self.share(work(done))
            return done

        return self._one_replay.run(begin)

    def prune(self, store: Store, ended_before: float) -> None:
        def work() -> Iterator[None]:
            try:
                while store.prune(ended_before):
                    yield None
            except StoreError as error:
                self._journal.warn(str(error))
            self._pruning = False

        if not self._pruning:
            self._pruning = True
            self.share(work())

"""A tournament's store, which says when it can save no more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from twisted_games.lobby.records import Changes
from twisted_games.store.interface import StoreError
from twisted_games.store.sqlite.store import SQLiteStore


class WatchedStore(SQLiteStore):
    """
    A server whose store is full or locked refuses moves, and waits for it to mend.

    In a tournament nobody would mend it, and a refused move would look like an
    entrant's fault. So `on_failure` is called first, before any entrant hears of it.
    """

    def __init__(self, path: str) -> None:
        super().__init__(path, survive_power_cuts=False)
        #: The first one.
        self.failure: StoreError | None = None
        self.on_failure: Callable[[], object] = lambda: None

    def commit(self, changes: Changes) -> None:
        with self._watching():
            super().commit(changes)

    def probe(self) -> None:
        with self._watching():
            super().probe()

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            if self.failure is None:
                self.failure = error
                self.on_failure()
            raise

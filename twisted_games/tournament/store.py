"""A tournament's store, which says when it can save no more."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from twisted_games.lobby.records import Changes
from twisted_games.store.interface import StoreError
from twisted_games.store.sqlite.store import SQLiteStore


class WatchedStore(SQLiteStore):
    """
    An SQLite store that calls `on_failure` the first time that it cannot save.

    A server whose store is full or locked refuses moves until its host mends that.
    In a tournament nobody would, and a refused move would look like an entrant's fault.
    So `on_failure` can stop the tournament before any entrant hears of the refusal.
    """

    def __init__(self, path: str) -> None:
        super().__init__(path, survive_power_cuts=False)
        #: The first error, if there has been one.
        self.failure: StoreError | None = None
        self.on_failure: Callable[[], object] = lambda: None

    def commit(self, changes: Changes) -> None:
        """Save the changes, and report a failure before it is raised."""
        with self._watching():
            super().commit(changes)

    def probe(self) -> None:
        """Test whether saving works, and report a failure before it is raised."""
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

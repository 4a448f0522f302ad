"""Deleting old matches from the store, a few at a time."""

from collections.abc import Iterator

from twisted_games.scheduler import TaskGroup
from twisted_games.server.settings import Settings
from twisted_games.store.interface import StoreError


class Pruner:
    """Prunes in the scheduler, so that players never wait for more than one round."""

    def __init__(self, settings: Settings, tasks: TaskGroup) -> None:
        self._store = settings.store
        self._log = settings.log
        self._tasks = tasks
        self._is_running = False

    def prune(self, ended_before: float) -> None:
        """Begin to delete matches that ended before this Unix time, unless busy."""
        if not self._is_running:
            self._is_running = True
            self._tasks.run(None, self._rounds(ended_before))

    def _rounds(self, ended_before: float) -> Iterator[None]:
        count = 0
        more = True
        try:
            while more:
                pruned = self._store.prune(ended_before)
                count += pruned.matches
                more = pruned.more
                yield
        except StoreError as error:
            self._log.warn(str(error))
        if count:
            self._log.pruned(count, ended_before)
        self._is_running = False

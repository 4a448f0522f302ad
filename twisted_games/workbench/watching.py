"""
Notices that one of the author's files has been saved.

Many editors save by renaming a new file over the old one, so it is the files' folders
that are watched. An event there is only a reason to look: a file has been saved if its
stamp is no longer the one that it had when it was read. The stamps are also compared
twice a second, which catches a save that came before its folder was being watched.
"""

from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread

from twisted.internet.interfaces import IReactorFromThreads
from watchfiles import watch

from twisted_games.workbench.jobs import Stamp, stamp_of

#: A save is taken to be complete when its folder has been quiet for so long.
_QUIET_MILLISECONDS = 40
_MILLISECONDS_BETWEEN_LOOKS = 500


class Watcher:
    """Calls `on_save` in the reactor's thread, once for each save."""

    def __init__(
        self, reactor: IReactorFromThreads, on_save: Callable[[], None]
    ) -> None:
        self._reactor = reactor
        self._on_save = on_save
        self._stamps: dict[str, Stamp] = {}
        #: The thread reads this, so it is replaced and never changed.
        self._folders: frozenset[Path] = frozenset()
        self._stopped = Event()
        self._thread = Thread(target=self._run, daemon=True)

    def add(self, path: str, stamp: Stamp) -> None:
        """Watch a file that had this stamp when it was read."""
        self._stamps.setdefault(path, stamp)
        if stamp:
            self._folders |= {Path(path).resolve().parent}

    def start(self) -> None:
        """Begin to watch."""
        self._thread.start()

    def stop(self) -> None:
        """End the thread, and wait for it."""
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._watch(self._folders)
            except (OSError, RuntimeError):
                # A folder has gone, or the system has no more watches to give.
                self._stopped.wait(_MILLISECONDS_BETWEEN_LOOKS / 1000)
                self._reactor.callFromThread(self._look)

    def _watch(self, folders: frozenset[Path]) -> None:
        """Watch until there are other folders to watch."""
        for _ in watch(
            *folders,
            watch_filter=None,
            recursive=False,
            step=_QUIET_MILLISECONDS,
            debounce=_MILLISECONDS_BETWEEN_LOOKS,
            rust_timeout=_MILLISECONDS_BETWEEN_LOOKS,
            yield_on_timeout=True,
            stop_event=self._stopped,
        ):
            self._reactor.callFromThread(self._look)
            if folders != self._folders:
                return

    def _look(self) -> None:
        if any(stamp_of(path) != stamp for path, stamp in self._stamps.items()):
            # The files are added again as they are read again.
            self._stamps = {}
            self._on_save()

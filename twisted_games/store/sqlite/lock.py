"""
Keeping a second server out of a store.

The lock is on an empty file beside the store, because on some systems `flock` collides
with SQLite's own locks. It survives a daemon's fork, and ends with its process, so a
crash leaves nothing to clean up.
"""

import os
import sqlite3
from collections.abc import Callable
from functools import partial

from twisted_games.store.interface import StoreError


def lock(name: str, store: str) -> Callable[[], None]:
    """
    Take the lock in the file `name`, and return a function that gives it up.

    It raises StoreError, whose message calls the locked thing `store`.
    """
    try:
        os.close(os.open(name, os.O_CREAT | os.O_RDWR, 0o600))
    except OSError as error:
        raise StoreError(f"cannot write to {store}: {error.strerror}") from None
    try:
        return _take(name)
    except (OSError, sqlite3.Error):
        raise StoreError(f"{store} is in use by another server") from None


def is_locked(name: str) -> bool:
    """Whether a server holds the lock in the file `name`."""
    if not os.path.exists(name):
        return False
    try:
        unlock = _take(name)
    except (OSError, sqlite3.Error):
        return True
    unlock()
    return False


def _take(name: str) -> Callable[[], None]:
    try:
        import fcntl
    except ImportError:
        return _take_through_sqlite(name)
    with open(name, "rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # The lock lasts for as long as any copy of the descriptor is open.
        return partial(os.close, os.dup(file.fileno()))


def _take_through_sqlite(name: str) -> Callable[[], None]:
    """For Windows. SQLite's lock would not survive a fork, but Windows has none."""
    db = sqlite3.connect(name, isolation_level=None, timeout=0)
    db.execute("PRAGMA journal_mode = OFF")
    db.execute("BEGIN EXCLUSIVE")
    return db.close

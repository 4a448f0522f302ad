"""Keeps a second server out of a store. The lock ends with its process."""

import os
import sqlite3
from collections.abc import Callable
from functools import partial

from twisted_games.store.interface import StoreError


def lock(name: str, store: str) -> Callable[[], None]:
    """Take the lock in the file `name`, and return what gives it up."""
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
        # SQLite's own locks would not outlive a fork, but here there is none.
        db = sqlite3.connect(name, isolation_level=None, timeout=0)
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("BEGIN EXCLUSIVE")
        return db.close
    with open(name, "rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return partial(os.close, os.dup(file.fileno()))

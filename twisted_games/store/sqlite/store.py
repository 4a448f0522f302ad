"""Writing a store: one server at a time, and one commit for many moves."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from io import FileIO

from zope.interface import implementer

from twisted_games.lobby.records import Changes, SavedRoom
from twisted_games.store import forgetting, rows
from twisted_games.store.archive import Archive
from twisted_games.store.interface import (
    FORMAT,
    MEMORY,
    IStore,
    Pruned,
    StoreError,
    Unsavable,
)
from twisted_games.store.sqlite import schema, scrubbing, writing
from twisted_games.store.sqlite.lock import lock
from twisted_games.store.sqlite.reading import archive_of, cause, explained, reading

#: Finished matches that a store in memory keeps.
KEPT_IN_MEMORY = 1000

#: How long a lock is waited for, unless the last wait was in vain.
_WAIT_MS = 50
#: How long the deletion of an account waits for a reader to finish.
_SCRUB_WAIT_MS = 250
#: The write-ahead log is folded into the file at this size, of 4 KiB pages. The
#: longer it is, the more of its pages have been written over, and need no copying.
_LOG_PAGES = 3000
#: A log that a long reader has let grow is cut back to this.
_LOG_BYTES = 16 << 20
#: A probe writes about this much, which is enough for a step that ends its match.
_PROBE_BYTES = 64 << 10


@implementer(IStore)
class SQLiteStore:
    """SQLite's connections must not cross a fork, so `claim` leaves none open."""

    archive: Archive
    is_shared = False

    def __init__(self, path: str, survive_power_cuts: bool = True) -> None:
        self.location = path
        self._synchronous = "FULL" if survive_power_cuts else "NORMAL"
        self._saved: list[SavedRoom] = []
        self._unlock: Callable[[], None] | None = None
        self._failing = False
        #: The store's file while it is open, and whether it is yet to be scrubbed.
        self._file: FileIO | None = None
        self._owes_a_scrub = False
        self.last_number = 0

    def claim(self) -> None:
        path = self.location
        if path == MEMORY or self._unlock is not None:
            return
        if os.path.isdir(path):
            raise StoreError(f"{path} is a folder, not a Twisted Games store")
        exists = os.path.exists(path) and os.path.getsize(path) > 0
        # A file of its own, since on some systems flock and SQLite's locks collide.
        real = os.path.realpath(path)
        # Where there is a lock it comes first: to look into a store that this very
        # process serves would undo SQLite's locks on it.
        if exists and not os.path.exists(f"{real}-lock"):
            schema.check_header(path)
        if exists and not os.access(path, os.W_OK):
            raise StoreError(f"cannot write to {path}: Permission denied")
        self._unlock = lock(f"{real}-lock", path)
        try:
            if exists and os.path.exists(f"{real}-journal"):
                # A start was killed. Only a writer can take back what it left undone.
                with explained(path), closing(sqlite3.connect(path)) as db:
                    schema.format_of(db)
            if exists and os.path.getsize(path):
                with reading(path) as archive:
                    archive.history(1)
                    self._saved = archive.rooms()
                    archive.check_accounts()
        except StoreError:
            self._release()
            raise

    def open(self) -> list[SavedRoom]:
        self.claim()
        path, on_disk = self.location, self.location != MEMORY
        try:
            if on_disk:
                # SQLite gives its other files the mode of this one.
                os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
                os.chmod(path, 0o600)
                self._file = FileIO(path, "r+")
            db = self._db = sqlite3.connect(
                path if on_disk else ":memory:",
                isolation_level=None,
                timeout=_WAIT_MS / 1000,
                cached_statements=256,
            )
            db.text_factory = schema.text_or_bytes
            db.execute("PRAGMA secure_delete = ON")
            self._bring_up_to_date(db)
            db.execute("PRAGMA journal_mode = WAL")
            db.execute(f"PRAGMA synchronous = {self._synchronous}")
            db.execute("PRAGMA fullfsync = ON")  # Without it, macOS does not sync.
            db.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
            db.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
            db.execute("PRAGMA temp_store = MEMORY")
            (last,) = db.execute("SELECT max(number) FROM matches").fetchone()
            self._owes_a_scrub = on_disk and scrubbing.is_owed(db)
            self._read = schema.open_read_only(path) if on_disk else db
            self.archive = archive_of(self._read, path)
        except (OSError, sqlite3.Error) as error:
            self._release()
            raise StoreError(f"cannot open {path}: {cause(error, path)}") from None
        self._scrub_if_owed()
        saved, self._saved, self.last_number = self._saved, [], last or 0
        return saved

    def _bring_up_to_date(self, db: sqlite3.Connection) -> None:
        if (found := schema.format_of(db)) == FORMAT:
            return
        try:
            if found:  # Older versions may have left deleted text in the file.
                db.execute("VACUUM")
            db.execute("BEGIN IMMEDIATE")
            if found:
                writing.migrate(db, self._saved)
            else:
                schema.create(db)
            db.execute("COMMIT")
        except sqlite3.Error:
            db.close()
            raise

    def close(self) -> None:
        with self.archive.reading():  # So that no thread is.
            self._read.close()
        self._scrub_if_owed()
        self._db.close()  # Last, since only a writer can fold the log into the file.
        self._release()

    def _release(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None
        if self._unlock is not None:
            self._unlock()
            self._unlock = None

    def commit(self, changes: Changes) -> None:
        db = self._db
        leaves_traces = self._file is not None and forgetting.deletes_an_account(
            changes
        )
        try:
            db.execute("BEGIN IMMEDIATE")
            writing.write(db, changes)
            if changes.ended and self.location == MEMORY:
                oldest = changes.ended[-1].number - KEPT_IN_MEMORY
                rows.prune(db, "number <= ?", oldest)
            if leaves_traces:
                scrubbing.owe(db)
            db.execute("COMMIT")
        except Exception as error:  # Whatever it is, nobody may hear of the changes.
            self._recover()
            kind = StoreError if _is_the_stores_fault(error) else Unsavable
            raise kind(self._cannot("save to", error)) from None
        if self._failing:
            self._failing = False
            db.execute(f"PRAGMA busy_timeout = {_WAIT_MS}")
        if leaves_traces:
            self._owes_a_scrub = True
            self._scrub_if_owed(_SCRUB_WAIT_MS)
        elif self._owes_a_scrub:
            self._scrub_if_owed()

    def _scrub_if_owed(self, wait_ms: int = 0) -> None:
        """If it cannot be done now, each commit and each `tidy` tries again."""
        if not self._owes_a_scrub or self._file is None:
            return
        db = self._db
        db.execute(f"PRAGMA busy_timeout = {wait_ms}")
        try:
            self._owes_a_scrub = not scrubbing.scrub(db, self._file)
        except (OSError, sqlite3.Error):
            with suppress(sqlite3.Error):
                db.rollback()
        db.execute(f"PRAGMA busy_timeout = {0 if self._failing else _WAIT_MS}")

    def probe(self) -> None:
        try:
            self._db.execute("BEGIN IMMEDIATE")
            if self._failing:  # Only a write shows whether the disk is still full.
                self._write_a_trial_step()
            self._db.execute("ROLLBACK")
        except sqlite3.Error as error:
            self._recover()
            raise StoreError(self._cannot("save to", error)) from None

    def _write_a_trial_step(self) -> None:
        """
        With no cache, its pages reach the log although it is never committed.

        The next commit writes over them, so it needs no more room on the disk.
        """
        (usual,) = self._db.execute("PRAGMA cache_size").fetchone()
        self._db.execute("PRAGMA cache_size = 1")
        try:
            self._db.execute(
                "INSERT INTO steps VALUES (-1, 0, 0, 'move', zeroblob(?), '', 0)",
                (_PROBE_BYTES,),
            )
        finally:
            self._db.execute(f"PRAGMA cache_size = {usual}")

    def _cannot(self, doing: str, error: Exception) -> str:
        return f"cannot {doing} {self.location}: {cause(error, self.location)}"

    def prune(self, ended_before: float) -> Pruned:
        try:
            self._db.execute("BEGIN IMMEDIATE")
            pruned = rows.prune_old(self._db, ended_before)
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            self._recover()
            raise StoreError(self._cannot("prune", error)) from None
        return pruned

    def tidy(self) -> None:
        self._scrub_if_owed()
        with suppress(OSError, sqlite3.Error):
            if os.path.getsize(f"{os.path.realpath(self.location)}-wal") > _LOG_BYTES:
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _recover(self) -> None:
        self._failing = True
        with suppress(sqlite3.Error):
            self._db.rollback()
            self._db.execute("PRAGMA busy_timeout = 0")
        # If it was the write-ahead log that could not grow, let it start over.
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")


def _is_the_stores_fault(error: Exception) -> bool:
    return isinstance(error, sqlite3.Error) and not isinstance(error, sqlite3.DataError)

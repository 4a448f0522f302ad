"""
Writing a store in SQLite: one server at a time, and one commit for many moves.

A store is first *claimed*, which checks the file and takes its lock, and then *opened*.
These are two steps because `twistd` forks between them, and no connection of SQLite may
cross a fork. An open store has one connection that writes, and another for its archive.

The file is in WAL mode: a commit appends the pages that it changed to the write-ahead
log, `PATH-wal`, and SQLite now and then copies those into the file itself.

The whole server waits for each commit. So the store waits only briefly for another
program's lock, and from a failed commit until a successful one it does not wait at all.
"""

import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from io import FileIO

from msgspec.structs import astuple
from zope.interface import implementer

from twisted_games.lobby.records import Changes, SavedRoom
from twisted_games.store import accounts, forgetting, pruning, rows
from twisted_games.store.archive import Archive
from twisted_games.store.interface import (
    FORMAT,
    MEMORY,
    BadValue,
    IStore,
    Pruned,
    StoreError,
)
from twisted_games.store.sqlite import schema, scrubbing
from twisted_games.store.sqlite.lock import lock
from twisted_games.store.sqlite.reading import (
    archive_of,
    as_store_errors,
    cause,
    reading,
)

#: How many finished matches a store in memory keeps.
_MATCHES_KEPT_IN_MEMORY = 1000
#: How long a commit waits for another program's lock.
_LOCK_WAIT_MS = 50
#: How long the deletion of an account waits for a reader to finish.
_SCRUB_WAIT_MS = 250
#: The write-ahead log is copied into the file at this size, of 4 KiB pages. The
#: longer it is, the more of its pages have been written over, and need no copying.
_LOG_PAGES = 3000
#: A log that a long reader has let grow is cut back to this.
_LOG_BYTES = 16 << 20
#: A probe writes about this much, which is enough for a step that ends its match.
_PROBE_BYTES = 64 << 10

_INSERT_STEP = "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)"
_INSERT_SEAT = "INSERT INTO seats VALUES (?, ?, ?)"
_START_MATCH = "INSERT INTO matches ({}) VALUES ({})".format(
    ", ".join(rows.START_COLUMNS), ", ".join("?" for _ in rows.START_COLUMNS)
)
_END_MATCH = "UPDATE matches SET {} WHERE number = ?".format(
    ", ".join(f"{column} = ?" for column in rows.END_COLUMNS)
)


@implementer(IStore)
class SQLiteStore:
    """The store in the file at `path`, or in memory. `IStore` gives the contract."""

    archive: Archive
    is_shared = False

    def __init__(self, path: str, survive_power_cuts: bool = True) -> None:
        self.location = path
        self.last_number = 0
        self._survive_power_cuts = survive_power_cuts
        #: Gives up the lock. It is None unless a file has been claimed.
        self._unlock: Callable[[], None] | None = None
        #: The rooms that `claim` has read, until `open` returns them.
        self._claimed_rooms: list[SavedRoom] = []
        #: The file itself, for scrubbing. It is None in memory, and while closed.
        self._file: FileIO | None = None
        #: True from a write that fails until a commit that succeeds.
        self._is_failing = False
        self._owes_a_scrub = False

    # Committing

    def commit(self, changes: Changes) -> None:
        """Save all of `changes`, or save none and raise StoreError or BadValue."""
        db = self._db
        leaves_traces = False
        if changes.accounts and self._file is not None:
            leaves_traces = forgetting.deletes_an_account(changes)
        try:
            db.execute("BEGIN IMMEDIATE")
            _write(db, changes)
            if changes.ended and self.location == MEMORY:
                newest = changes.ended[-1].number
                pruning.prune_by_number(db, newest - _MATCHES_KEPT_IN_MEMORY)
            if leaves_traces:
                scrubbing.mark_as_owed(db)
            db.execute("COMMIT")
        except Exception as error:  # Whatever it is, nobody may hear of the changes.
            self._recover()
            kind = StoreError if _is_the_stores_fault(error) else BadValue
            raise kind(self._describe("save to", error)) from None

        if self._is_failing:
            self._is_failing = False
            self._wait_for_locks(_LOCK_WAIT_MS)
        if leaves_traces:
            self._owes_a_scrub = True
            self._scrub_if_owed(_SCRUB_WAIT_MS)
        elif self._owes_a_scrub:
            self._scrub_if_owed()

    def probe(self) -> None:
        """
        Raise StoreError if the store is locked or, after a failure, still cannot write.

        Nothing is changed. A disk that has only just filled up shows at the commit.
        """
        try:
            self._db.execute("BEGIN IMMEDIATE")
            if self._is_failing:  # Only a write shows whether the disk is still full.
                self._write_a_trial_step()
            self._db.execute("ROLLBACK")
        except sqlite3.Error as error:
            self._recover()
            raise StoreError(self._describe("save to", error)) from None

    def _write_a_trial_step(self) -> None:
        """
        Write a large step with no cache, so that it reaches the log uncommitted.

        The next commit writes over its pages, and so needs no more room on the disk.
        """
        (usual_size,) = self._db.execute("PRAGMA cache_size").fetchone()
        self._db.execute("PRAGMA cache_size = 1")
        try:
            self._db.execute(
                "INSERT INTO steps VALUES (-1, 0, 0, 'move', zeroblob(?), '', 0)",
                (_PROBE_BYTES,),
            )
        finally:
            self._db.execute(f"PRAGMA cache_size = {usual_size}")

    def _recover(self) -> None:
        """Take back a write that has failed, and give the next its best chance."""
        self._is_failing = True
        with suppress(sqlite3.Error):
            self._db.rollback()
            self._wait_for_locks(0)
        # If it was the write-ahead log that could not grow, let it start over.
        with suppress(sqlite3.Error):
            self._db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _wait_for_locks(self, milliseconds: int) -> None:
        self._db.execute(f"PRAGMA busy_timeout = {milliseconds}")

    def _describe(self, doing: str, error: Exception) -> str:
        return f"cannot {doing} {self.location}: {cause(error, self.location)}"

    # Upkeep

    def prune(self, ended_before: float) -> Pruned:
        """Delete a few of the matches that ended before this Unix time."""
        try:
            self._db.execute("BEGIN IMMEDIATE")
            pruned = pruning.prune_by_age(self._db, ended_before)
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            self._recover()
            raise StoreError(self._describe("prune", error)) from None
        return pruned

    def tidy(self) -> None:
        """Catch up on what a long reader has held up: a scrub, or emptying the log."""
        if self._file is None:
            return
        self._scrub_if_owed()
        with suppress(OSError, sqlite3.Error):
            if os.path.getsize(f"{self._file.name}-wal") > _LOG_BYTES:
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _scrub_if_owed(self, wait_ms: int = 0) -> None:
        """If the scrub cannot be done now, each commit and each `tidy` tries again."""
        if not self._owes_a_scrub or self._file is None:
            return
        self._wait_for_locks(wait_ms)
        try:
            self._owes_a_scrub = not scrubbing.scrub(self._db, self._file)
        except (OSError, sqlite3.Error):
            with suppress(sqlite3.Error):
                self._db.rollback()
        self._wait_for_locks(0 if self._is_failing else _LOCK_WAIT_MS)

    # Claiming, opening and closing

    def claim(self) -> None:
        """Take the lock, and check the file by reading its rooms. Raises StoreError."""
        path = self.location
        if path == MEMORY or self._unlock is not None:
            return
        if os.path.isdir(path):
            raise StoreError(f"{path} is a folder, not a Twisted Games store")
        lock_file = f"{os.path.realpath(path)}-lock"
        if _has_content(path):
            # Another program's file must not get a lock file. But where there is one,
            # this very process may serve the store, and to open and close the file
            # here would give up SQLite's locks on it.
            if not os.path.exists(lock_file):
                schema.check_header(path)
            if not os.access(path, os.W_OK):
                raise StoreError(f"cannot write to {path}: Permission denied")

        self._unlock = lock(lock_file, path)
        try:
            self._claimed_rooms = _check_and_read_rooms(path)
        except StoreError:
            self._release()
            raise

    def open(self) -> list[SavedRoom]:
        """Make or migrate the tables, and return the open rooms. Raises StoreError."""
        self.claim()
        try:
            self._connect()
        except (OSError, sqlite3.Error) as error:
            self._release()
            raise StoreError(self._describe("open", error)) from None
        self._scrub_if_owed()
        rooms = self._claimed_rooms
        self._claimed_rooms = []
        return rooms

    def _connect(self) -> None:
        path = self.location
        is_on_disk = path != MEMORY
        if is_on_disk:
            # SQLite gives its other files the mode of this one.
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
            os.chmod(path, 0o600)
            self._file = FileIO(os.path.realpath(path), "r+")

        with ExitStack() as on_failure:
            self._db = sqlite3.connect(
                path if is_on_disk else ":memory:",
                isolation_level=None,
                timeout=_LOCK_WAIT_MS / 1000,
            )
            on_failure.callback(self._db.close)
            self._set_up(self._db)
            self._owes_a_scrub = is_on_disk and scrubbing.is_owed(self._db)
            self._reader = schema.open_read_only(path) if is_on_disk else self._db
            self.archive = archive_of(self._reader, path)
            on_failure.pop_all()

    def _set_up(self, db: sqlite3.Connection) -> None:
        db.text_factory = schema.text_or_bytes
        db.execute("PRAGMA secure_delete = ON")
        _bring_up_to_date(db, self._claimed_rooms)
        synchronous = "FULL" if self._survive_power_cuts else "NORMAL"
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA synchronous = {synchronous}")
        db.execute("PRAGMA fullfsync = ON")  # Without it, macOS does not sync.
        db.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
        db.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
        db.execute("PRAGMA temp_store = MEMORY")
        (last_number,) = db.execute("SELECT max(number) FROM matches").fetchone()
        self.last_number = last_number or 0

    def close(self) -> None:
        """Close the file and give up its lock. The store can be opened again."""
        with self.archive.reading():  # This waits for any thread that is reading.
            self._reader.close()
        self._scrub_if_owed()
        self._db.close()  # Last, since only a writer can copy the log into the file.
        self._release()

    def _release(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None
        if self._unlock is not None:
            self._unlock()
            self._unlock = None


# The statements of a commit


def _write(db: sqlite3.Connection, changes: Changes) -> None:
    """Save `changes` in the caller's transaction. Most commits have only steps."""
    steps = [(one.match, one.number, *astuple(one.step)) for one in changes.steps]
    db.executemany(_INSERT_STEP, steps)
    if changes.started:
        db.executemany(_START_MATCH, map(rows.match_start, changes.started))
        db.executemany(_INSERT_SEAT, rows.seats(changes.started))
    for match in changes.ended:
        db.execute(_END_MATCH, (*rows.match_end(match), match.number))

    for id, room in changes.rooms.items():
        if room is None:
            db.execute("DELETE FROM rooms WHERE id = ?", (id,))
        else:
            db.execute("REPLACE INTO rooms VALUES (?, ?, ?)", rows.room(room))
    for key, member in changes.members.items():
        if member is None:
            db.execute("DELETE FROM members WHERE key = ?", (key,))
        else:
            row = rows.member(member)
            db.execute("REPLACE INTO members VALUES (?, ?, ?, ?, ?, ?)", row)
    for number, is_owed in changes.unreported.items():
        if is_owed:
            db.execute("REPLACE INTO unreported VALUES (?)", (number,))
        else:
            db.execute("DELETE FROM unreported WHERE match = ?", (number,))

    if (
        changes.accounts
        or changes.results
        or changes.bans
        or changes.visits
        or changes.erased
    ):
        accounts.write(db, changes)


def _is_the_stores_fault(error: Exception) -> bool:
    """
    Whether a commit failed because of the store, and not of a value in it.

    A broken constraint counts as the store's. The lobby never repeats a key, so it
    means that the file has been damaged or altered, which the server's host must hear
    of.
    """
    return isinstance(error, sqlite3.Error) and not isinstance(error, sqlite3.DataError)


# Checking and migrating a file


def _has_content(path: str) -> bool:
    return os.path.exists(path) and os.path.getsize(path) > 0


def _check_and_read_rooms(path: str) -> list[SavedRoom]:
    """Read all that a start reads, so that damage shows before the server forks."""
    if _has_content(path) and os.path.exists(f"{os.path.realpath(path)}-journal"):
        # A start was killed while it made or migrated the tables. The first query of
        # a connection that may write rolls that back, perhaps to an empty file.
        with as_store_errors(path), closing(sqlite3.connect(path)) as db:
            schema.format_of(db)
    if not _has_content(path):
        return []
    with reading(path) as archive:
        archive.history(1)
        rooms = archive.rooms()
        archive.check_accounts()
    return rooms


def _bring_up_to_date(db: sqlite3.Connection, rooms: Sequence[SavedRoom]) -> None:
    """Make or migrate the tables in one transaction. `rooms` are the store's own."""
    found = schema.format_of(db)
    if found == FORMAT:
        return
    if found:
        db.execute("VACUUM")  # Older versions may have left deleted text in the file.
    db.execute("BEGIN IMMEDIATE")
    if not found:
        schema.create(db)
    else:
        if found == 1:
            _migrate_from_format_1(db, rooms)
        for statement in schema.SINCE_FORMAT_2:
            db.execute(statement)
    db.execute("COMMIT")


def _migrate_from_format_1(db: sqlite3.Connection, rooms: Sequence[SavedRoom]) -> None:
    """Reach format 2, whose rooms and members have another shape, by saving `rooms`."""
    db.execute("DROP TABLE rooms")
    db.execute("DROP TABLE members")
    for statement in schema.SINCE_FORMAT_1:
        db.execute(statement)

    changes = Changes()
    running_matches = []
    for saved in rooms:
        changes.rooms[saved.room.id] = saved.room
        for member in saved.members:
            changes.members[member.key] = member
        if saved.match is not None and saved.match.end is None:
            running_matches.append(saved.match)
    _write(db, changes)
    db.executemany(_INSERT_SEAT, rows.seats(running_matches))

"""
The tables of a store's file, and the checks that a file passes before it is used.

A new store is made by the same statements that migrate an old one, so the two cannot
differ. The columns keep the names that they were released with: in `steps`, `move` is
a Step's `text`, and `mark` is its `checksum`.
"""

import os
import sqlite3
from pathlib import Path

from twisted_games.store.interface import FORMAT, StoreError

#: "TwGa", in the file's header.
APPLICATION_ID = 0x54774761

#: The part of format 1 that every later format has kept.
_KEPT_FROM_FORMAT_1 = (
    """CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    game TEXT NOT NULL,
    names TEXT NOT NULL,    -- JSON, by seat
    options TEXT NOT NULL,  -- JSON
    private INTEGER NOT NULL,
    ended REAL,             -- Unix time; this and the next two are NULL until the end
    winners TEXT,           -- JSON
    reason TEXT
)""",
    "CREATE INDEX finished ON matches (private, ended) WHERE ended IS NOT NULL",
    """CREATE TABLE steps (
    match INTEGER NOT NULL,
    step INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    kind TEXT NOT NULL,     -- setup, move, timer, undo, resigned, left or timeout
    move TEXT NOT NULL,     -- as typed; or the other seats that departed together
    draws TEXT NOT NULL,    -- JSON, or empty
    mark INTEGER NOT NULL,  -- CRC-32 of what the seats then saw
    PRIMARY KEY (match, step)
) WITHOUT ROWID""",
)

#: What a store of format 1 lacks, once its rooms and members have been dropped.
SINCE_FORMAT_1 = (
    "ALTER TABLE matches ADD version INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE matches ADD tie INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE matches ADD last_view TEXT",
    "ALTER TABLE matches ADD scores TEXT",
    "ALTER TABLE matches ADD stood_in TEXT",
    "ALTER TABLE matches ADD rated INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE matches ADD ratings TEXT",
    """CREATE INDEX finished_by_game ON matches (game, private, ended)
    WHERE ended IS NOT NULL""",
    """CREATE TABLE seats (        -- those of people
    match INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,   -- an account's id, or the start of a guest's key
    PRIMARY KEY (match, seat)
) WITHOUT ROWID""",
    "CREATE INDEX seats_by_player ON seats (player, match)",
    """CREATE TABLE rooms (
    id TEXT PRIMARY KEY,
    match INTEGER,          -- its latest; NULL while it waits for its first
    record TEXT NOT NULL    -- JSON of a RoomRecord
) WITHOUT ROWID""",
    """CREATE TABLE members (
    key TEXT PRIMARY KEY,   -- SHA-256 of the token
    room TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,     -- person, transient, easy or hard
    account TEXT NOT NULL,  -- this and the next are empty for a guest
    login TEXT NOT NULL     -- SHA-256 of the key
) WITHOUT ROWID""",
    """CREATE TABLE accounts (
    id TEXT PRIMARY KEY,
    name_key TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL    -- JSON of an AccountRecord
)""",
    """CREATE TABLE results (
    account TEXT NOT NULL,
    game TEXT NOT NULL,     -- in lower case
    rank REAL,
    since REAL NOT NULL,
    record TEXT NOT NULL,   -- JSON of Results
    PRIMARY KEY (account, game)
) WITHOUT ROWID""",
    "CREATE INDEX standings ON results (game, rank DESC, since, record)",
    """CREATE TABLE bans (
    id TEXT PRIMARY KEY,    -- an account's, or a guest's
    kind TEXT NOT NULL,     -- ban or mute
    record TEXT NOT NULL    -- JSON of a BanRecord
) WITHOUT ROWID""",
)

#: What a store of format 2 lacks.
SINCE_FORMAT_2 = (
    """CREATE TABLE visits (       -- those of the last day
    address TEXT NOT NULL,
    account TEXT NOT NULL,  -- an account's id, or empty for any guest
    seen REAL NOT NULL,     -- Unix time
    PRIMARY KEY (address, account)
) WITHOUT ROWID""",
    """CREATE TABLE unreported (   -- finished matches that on_result is still owed
    match INTEGER PRIMARY KEY
)""",
    """CREATE TABLE unscrubbed (   -- a row while a deleted account may have left traces
    id INTEGER PRIMARY KEY
)""",
    f"PRAGMA user_version = {FORMAT}",
)

# Checking every page takes time in proportion to the file. Above this size only
# the pages that a start reads are checked, so that history never slows a start.
_LARGEST_CHECKED_WHOLE = 4 << 20

# The file's header, as in https://www.sqlite.org/fileformat2.html, section 1.3.
_HEADER_SIZE = 100
_MAGIC = b"SQLite format 3\0"
_APPLICATION_ID_FIELD = slice(68, 72)
_WRITE_VERSION_FIELD = 18
_WITHOUT_WAL = 1


def create(db: sqlite3.Connection) -> None:
    """Give an empty database its tables. The caller holds a transaction."""
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    for statement in *_KEPT_FROM_FORMAT_1, *SINCE_FORMAT_1, *SINCE_FORMAT_2:
        db.execute(statement)


def format_of(db: sqlite3.Connection) -> int:
    """Return the number of the store's format, or 0 for an empty database."""
    number: int = db.execute("PRAGMA user_version").fetchone()[0]
    return number


# Connections


def open_read_only(path: str) -> sqlite3.Connection:
    """Return a connection that changes nothing, for one thread at a time."""
    uri = Path(path).absolute().as_uri() + "?mode=ro"
    db = sqlite3.connect(uri, uri=True, check_same_thread=False)
    try:
        format_of(db)
    except sqlite3.DatabaseError:
        db.close()
        real_path = os.path.realpath(path)
        if not _is_idle_in_a_read_only_folder(real_path):
            raise
        # SQLite cannot make the shared index of the write-ahead log in this folder.
        # With no writer it needs neither that nor locks.
        has_log = os.path.exists(f"{real_path}-wal")
        uri += "&vfs=unix-none" if has_log else "&immutable=1"
        db = sqlite3.connect(uri, uri=True, check_same_thread=False)
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
    db.text_factory = text_or_bytes
    return db


def _is_idle_in_a_read_only_folder(real_path: str) -> bool:
    if os.path.exists(f"{real_path}-shm") or os.path.exists(f"{real_path}-journal"):
        return False  # A server may be writing.
    return not os.access(os.path.dirname(real_path), os.W_OK)


def open_new(path: str) -> sqlite3.Connection:
    """Return a connection that fills a copy. If anything fails, discard the file."""
    db = sqlite3.connect(path)
    db.execute("PRAGMA journal_mode = OFF")
    db.execute("PRAGMA secure_delete = ON")
    return db


def text_or_bytes(stored: bytes) -> str | bytes:
    """Decode text, so that invalid UTF-8 is one bad value and not a failed query."""
    try:
        return stored.decode()
    except UnicodeDecodeError:
        return stored


# Checks


def check_header(path: str) -> None:
    """Raise StoreError for another program's file, before SQLite can touch it."""
    try:
        with open(path, "rb") as file:
            header = file.read(_HEADER_SIZE)
    except OSError as error:
        raise StoreError(f"cannot read {path}: {error.strerror}") from None
    application_id = int.from_bytes(header[_APPLICATION_ID_FIELD], "big")
    if not header.startswith(_MAGIC) or application_id != APPLICATION_ID:
        raise StoreError(f"{path} is not a Twisted Games store")

    # A copy has no write-ahead log, and SQLite would play a stray one into it.
    is_copy = header[_WRITE_VERSION_FIELD] == _WITHOUT_WAL
    log = f"{os.path.realpath(path)}-wal"
    if is_copy and os.path.exists(log) and os.path.getsize(log):
        raise StoreError(
            f"{path} is a copy, and {log} is an older store's: remove that"
        )


def check_format(db: sqlite3.Connection, path: str) -> None:
    """Raise StoreError or sqlite3.Error unless this version knows the format."""
    found = format_of(db)
    if found > FORMAT:
        raise StoreError(
            f"{path} has format {found}, which is newer than this version's "
            f"({FORMAT}): upgrade twisted_games"
        )
    if found < 1:
        raise StoreError(f"{path} is damaged: its format is unknown")


def check_pages(db: sqlite3.Connection, path: str) -> None:
    """Raise sqlite3.Error if the file is small enough to be checked, and damaged."""
    if os.path.getsize(path) <= _LARGEST_CHECKED_WHOLE:
        damage = find_damage(db)
        if damage:
            raise sqlite3.DatabaseError(damage)


def find_damage(db: sqlite3.Connection, table: str = "") -> str:
    """Describe a fault in the file, or in one table and its indexes, if it has one."""
    # The pragma takes either a table's name, or the number of faults to stop at.
    scope = table or "1"
    try:
        (verdict,) = db.execute(f"PRAGMA integrity_check({scope})").fetchone()
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return str(error)
    return "" if verdict == "ok" else str(verdict).splitlines()[-1]


def is_damage(error: Exception) -> bool:
    """Whether an error of reading comes from what the file holds, and so will last."""
    if isinstance(error, sqlite3.OperationalError):
        return "no such" in str(error) or "unsupported file format" in str(error)
    return True

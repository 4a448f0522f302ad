"""The store's file format, and the checks that a file passes before it is used."""

import os
import sqlite3
from pathlib import Path

from twisted_games.store.interface import StoreError

#: "TwGa", in the file's header.
APPLICATION_ID = 0x54774761
FORMAT = 1

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    game TEXT NOT NULL,
    names TEXT NOT NULL,    -- JSON, by seat
    options TEXT NOT NULL,  -- JSON
    private INTEGER NOT NULL,
    ended REAL,             -- Unix time; this and the next two are NULL until the end
    winners TEXT,           -- JSON
    reason TEXT
);
CREATE INDEX finished ON matches (private, ended) WHERE ended IS NOT NULL;
CREATE TABLE steps (
    match INTEGER NOT NULL,
    step INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    kind TEXT NOT NULL,     -- setup, move, resigned, left or timeout
    move TEXT NOT NULL,     -- as typed
    draws TEXT NOT NULL,    -- JSON, or empty
    mark INTEGER NOT NULL,  -- CRC-32 of what the seats then saw
    PRIMARY KEY (match, step)
) WITHOUT ROWID;
CREATE TABLE rooms (        -- from a room's first match until it closes
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL,
    name TEXT NOT NULL,
    clock REAL,
    host TEXT NOT NULL,     -- a name, as of the latest match
    match INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE members (
    key TEXT PRIMARY KEY,   -- SHA-256 of the token
    room TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,     -- person, transient, easy or hard
    seated INTEGER NOT NULL
) WITHOUT ROWID;
COMMIT;
"""

# Checking every page takes time in proportion to the file. Above this size only
# the pages that a start reads are checked, so that history never slows a start.
_CHECKED_WHOLE = 4 << 20


def create(db: sqlite3.Connection) -> None:
    """Give an empty database its tables."""
    if not db.execute("PRAGMA application_id").fetchone()[0]:
        db.executescript(_SCHEMA)


def check_header(path: str) -> None:
    """Raise StoreError for another program's file, before SQLite can touch it."""
    try:
        with open(path, "rb") as file:
            header = file.read(100)
    except OSError as error:
        raise StoreError(f"cannot read {path}: {error.strerror}") from None
    ours = int.from_bytes(header[68:72], "big") == APPLICATION_ID
    if not (header.startswith(b"SQLite format 3\0") and ours):
        raise StoreError(f"{path} is not a Twisted Games store")


def open_read_only(path: str) -> sqlite3.Connection:
    """A connection that changes nothing, for one thread at a time."""
    uri = Path(path).absolute().as_uri() + "?mode=ro"
    return sqlite3.connect(uri, uri=True, check_same_thread=False)


def check(db: sqlite3.Connection, path: str) -> None:
    """Raise StoreError or sqlite3.Error unless this version can use the store."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise StoreError(
            f"{path} has format {version}, which is newer than this version's "
            f"({FORMAT}): upgrade twisted_games"
        )
    if os.path.getsize(path) <= _CHECKED_WHOLE:
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])

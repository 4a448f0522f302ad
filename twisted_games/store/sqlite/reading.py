"""Opening a store's file only to read it, and putting SQLite's errors into one line."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from twisted_games.store.archive import Archive
from twisted_games.store.interface import StoreError
from twisted_games.store.sql import Damaged
from twisted_games.store.sqlite import schema
from twisted_games.store.sqlite.format_1 import Format1Archive
from twisted_games.text import clean

_LONGEST_CAUSE = 200


@contextmanager
def reading(path: str) -> Iterator[Archive]:
    """Check the store at `path`, and give its archive. Raises StoreError."""
    with opened(path) as db, as_store_errors(path):
        schema.check_pages(db, path)
        yield archive_of(db, path)


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """Give a read-only connection to a store, whose pages have not been checked."""
    schema.check_header(path)
    with as_store_errors(path):
        db = schema.open_read_only(path)
    with closing(db):
        with as_store_errors(path):
            schema.check_format(db, path)
        yield db


def archive_of(db: sqlite3.Connection, path: str) -> Archive:
    """Return an archive that reads through `db`, and suits the store's format."""

    @contextmanager
    def borrow() -> Iterator[sqlite3.Connection]:
        with as_store_errors(path):
            yield db

    if schema.format_of(db) == 1:
        return Format1Archive(borrow)
    return Archive(borrow)


@contextmanager
def as_store_errors(path: str) -> Iterator[None]:
    """Turn a failure to read the store at `path` into a StoreError."""
    try:
        yield
    except Damaged as error:
        raise StoreError(f"{path} is damaged: {error}") from None
    # SQLite's message may quote a damaged schema, and then need not be UTF-8.
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        verdict = "is damaged" if schema.is_damage(error) else "cannot be read"
        raise StoreError(f"{path} {verdict}: {cause(error, path)}") from None


def cause(error: Exception, path: str) -> str:
    """Describe an error in one line, with the remedy if a page is damaged."""
    line = clean(str(error))[:_LONGEST_CAUSE]
    # Only damage raises the base class. Without a schema, no rows can be rescued.
    if type(error) is sqlite3.DatabaseError and "schema" not in line:
        return f"{line}. Rescue its rows with: twisted-games copy {path} NEW.db"
    return line

"""A store's file, opened for reading."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from twisted_games.store.archive import Archive
from twisted_games.store.interface import StoreError
from twisted_games.store.sql import Damaged
from twisted_games.store.sqlite import format_1, schema
from twisted_games.text import clean


def archive_of(db: sqlite3.Connection, path: str) -> Archive:
    @contextmanager
    def lend() -> Iterator[sqlite3.Connection]:
        with explained(path):
            yield db

    return format_1.OldArchive(lend) if schema.format_of(db) == 1 else Archive(lend)


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """A store of a known format, whose pages may be damaged."""
    schema.check_header(path)
    with explained(path):
        db = schema.open_read_only(path)
    with closing(db):
        with explained(path):
            schema.check_format(db, path)
        yield db


@contextmanager
def reading(path: str) -> Iterator[Archive]:
    """Check the store at `path`, and read it."""
    with opened(path) as db, explained(path):
        schema.check_pages(db, path)
        yield archive_of(db, path)


@contextmanager
def explained(path: str) -> Iterator[None]:
    try:
        yield
    except Damaged as error:
        raise StoreError(f"{path} is damaged: {error}") from None
    # SQLite's message may quote a damaged schema, and then need not be UTF-8.
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        verdict = "is damaged" if schema.is_damage(error) else "cannot be read"
        raise StoreError(f"{path} {verdict}: {cause(error, path)}") from None


def cause(error: Exception, path: str) -> str:
    """One line, with the way out if pages are damaged."""
    line = clean(str(error))[:200]
    if type(error) is sqlite3.DatabaseError and "schema" not in line:
        return f"{line}. Rescue its rows with: twisted-games copy {path} NEW.db"
    return line

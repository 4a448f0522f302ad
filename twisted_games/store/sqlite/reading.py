"""A store's file, opened for reading."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from twisted_games.store.archive import Archive
from twisted_games.store.interface import StoreError
from twisted_games.store.sql import Damaged
from twisted_games.store.sqlite import format_1, schema


def archive_of(db: sqlite3.Connection, path: str) -> Archive:
    @contextmanager
    def lend() -> Iterator[sqlite3.Connection]:
        with explained(path):
            yield db

    return format_1.OldArchive(lend) if schema.format_of(db) == 1 else Archive(lend)


@contextmanager
def checked(path: str) -> Iterator[sqlite3.Connection]:
    schema.check_header(path)
    with explained(path), closing(schema.open_read_only(path)) as db:
        schema.check(db, path)
        yield db


@contextmanager
def reading(path: str) -> Iterator[Archive]:
    """Check the store at `path`, and read it."""
    with checked(path) as db:
        yield archive_of(db, path)


@contextmanager
def explained(path: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, Damaged) as error:
        passing = isinstance(error, sqlite3.OperationalError)
        damaged = not passing or "no such" in str(error)
        verdict = "is damaged" if damaged else "cannot be read"
        raise StoreError(f"{path} {verdict}: {error}") from None

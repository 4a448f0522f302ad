"""Copying a store into PostgreSQL or out of it, table by table."""

import os
import sqlite3
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from math import inf
from tempfile import TemporaryDirectory

from twisted_games.store.address import is_address
from twisted_games.store.interface import FORMAT, StoreError
from twisted_games.store.postgres import reading, schema
from twisted_games.store.postgres.connection import Address
from twisted_games.store.postgres.store import try_lock
from twisted_games.store.sql import Row
from twisted_games.store.sqlite import backup
from twisted_games.store.sqlite import reading as sqlite_reading
from twisted_games.store.sqlite import schema as sqlite_schema
from twisted_games.store.sqlite.store import SQLiteStore

Read = Callable[[str], Iterable[Row]]
Write = Callable[[str, Iterable[Row]], None]

_STRIDE = 10_000


def copy(place: str, to: str, report: Callable[[float], None]) -> None:
    """As of one moment, into a store with nothing in it: whole, or not at all."""
    source = _from_postgres if is_address(place) else _from_file
    target = _to_postgres if is_address(to) else _to_file
    done = 0

    def rows(table: str) -> Generator[Row, None, None]:
        nonlocal done
        for row in read(f"SELECT {_columns(table)} FROM {table}"):
            if not (done := done + 1) % _STRIDE:
                report(done / total)
            yield row

    with source(place) as read, target(to) as write:
        counts = [[*read(f"SELECT count(*) FROM {table}")] for table in schema.TABLES]
        total = sum(count for [(count,)] in counts)
        for table in schema.TABLES:
            with closing(each := rows(table)):
                write(table, each)


def _columns(table: str) -> str:
    return ", ".join(schema.TABLES[table])


@contextmanager
def _from_postgres(url: str) -> Iterator[Read]:
    def read(query: str) -> Iterator[Row]:
        with address.explained("read"), db.cursor("copied") as cursor:
            cursor.itersize = _STRIDE
            yield from cursor.execute(query)

    with reading.checked(address := Address(url)) as db:
        db.patience = inf
        db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield read


@contextmanager
def _from_file(path: str) -> Iterator[Read]:
    def read(query: str) -> Iterator[Row]:
        with sqlite_reading.explained(path):
            yield from db.execute(query)

    with ExitStack() as stack:
        db = stack.enter_context(sqlite_reading.checked(path))
        if sqlite_schema.format_of(db) < FORMAT:  # A copy is migrated, and it is not.
            folder = stack.enter_context(TemporaryDirectory())
            migrated = os.path.join(folder, "store.db")
            backup.copy(path, migrated, lambda done: None)
            (store := SQLiteStore(migrated)).open()
            store.close()
            db = stack.enter_context(sqlite_reading.checked(migrated))
        db.execute("BEGIN")
        yield read


@contextmanager
def _to_postgres(url: str) -> Iterator[Write]:
    def write(table: str, rows: Iterable[Row]) -> None:
        with db.cursor().copy(f"COPY {table} ({_columns(table)}) FROM STDIN") as sink:
            for row in rows:
                sink.write_row(row)

    address = Address(url)
    where = address.location
    with closing(address.connect()) as db, address.explained("write to"):
        schema.ensure(db, where)
        if not try_lock(db):
            raise StoreError(f"{where} is in use by a server: stop its servers first")
        if any(db.execute(f"SELECT FROM {t} LIMIT 1").rowcount for t in schema.TABLES):
            raise StoreError(f"{where} holds a store, and a copy never overwrites")
        db.patience = inf
        with db.transaction():
            db.execute("DELETE FROM cards; DELETE FROM letters; DELETE FROM servers")
            yield write
            db.execute(f"ANALYZE {', '.join(schema.TABLES)}")


@contextmanager
def _to_file(path: str) -> Iterator[Write]:
    def write(table: str, rows: Iterable[Row]) -> None:
        places = ", ".join("?" * len(schema.TABLES[table]))
        db.executemany(
            f"INSERT INTO {table} ({_columns(table)}) VALUES ({places})", rows
        )

    with backup.new_file(path) as partial, closing(sqlite3.connect(partial)) as db:
        db.execute("PRAGMA journal_mode = OFF")
        with db:
            db.execute("BEGIN")
            sqlite_schema.create(db)
            yield write

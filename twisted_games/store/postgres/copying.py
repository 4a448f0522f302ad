"""Copying a store into PostgreSQL or out of it, table by table."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from math import inf
from tempfile import TemporaryDirectory
from typing import NamedTuple

from twisted_games.store.address import is_address
from twisted_games.store.interface import StoreError
from twisted_games.store.postgres import reading, schema
from twisted_games.store.postgres.connection import Address
from twisted_games.store.postgres.store import try_lock
from twisted_games.store.sql import Row
from twisted_games.store.sqlite import backup
from twisted_games.store.sqlite import reading as sqlite_reading
from twisted_games.store.sqlite import schema as sqlite_schema
from twisted_games.store.sqlite.store import SQLiteStore

Write = Callable[[str, Iterable[Row]], None]

_STRIDE = 10_000


class Source(NamedTuple):
    #: Gives the rows of a query.
    read: Callable[[str], Iterable[Row]]
    format: int
    copied: backup.Copied


def copy(place: str, to: str, report: Callable[[float], None]) -> backup.Copied:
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

    with source(place) as (read, format, copied), target(to) as write:
        tables = schema.tables_of(format)
        counts = [[*read(f"SELECT count(*) FROM {table}")] for table in tables]
        total = sum(count for [(count,)] in counts)
        for table in tables:
            with closing(each := rows(table)):
                write(table, each)
    return copied


def _columns(table: str) -> str:
    return ", ".join(schema.TABLES[table])


@contextmanager
def _from_postgres(url: str) -> Iterator[Source]:
    def read(query: str) -> Iterator[Row]:
        with address.explained("read"), db.cursor("copied") as cursor:
            cursor.itersize = _STRIDE
            yield from cursor.execute(query)

    with reading.checked(address := Address(url)) as db:
        db.patience = inf
        db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        yield Source(read, schema.check(db, address.location), backup.Copied())


@contextmanager
def _from_file(path: str) -> Iterator[Source]:
    def read(query: str) -> Iterator[Row]:
        with sqlite_reading.explained(path):
            yield from db.execute(query)

    with ExitStack() as stack:
        db = stack.enter_context(sqlite_reading.opened(path))
        with sqlite_reading.explained(path):
            is_format_1 = sqlite_schema.format_of(db) == 1
            is_damaged = bool(sqlite_schema.damage(db))
        copied = backup.Copied()
        if is_format_1 or is_damaged:  # A copy is put right, and the original is not.
            folder = stack.enter_context(TemporaryDirectory())
            interim = os.path.join(folder, "store.db")
            copied = backup.copy(path, interim, lambda done: None)
            if is_format_1:
                (store := SQLiteStore(interim)).open()
                store.close()
            db = stack.enter_context(sqlite_reading.opened(interim))
        db.execute("BEGIN")
        yield Source(read, sqlite_schema.format_of(db), copied)


@contextmanager
def _to_postgres(url: str) -> Iterator[Write]:
    def write(table: str, rows: Iterable[Row]) -> None:
        with db.cursor().copy(f"COPY {table} ({_columns(table)}) FROM STDIN") as sink:
            for row in rows:
                sink.write_row(row)

    address = Address(url)
    where = address.location
    with closing(address.connect()) as db, address.explained("write to"):
        if not try_lock(db):
            raise StoreError(f"{where} is in use by a server: stop its servers first")
        format = schema.check(db, where)
        tables = schema.tables_of(format) if format else []
        if any(db.execute(f"SELECT FROM {table} LIMIT 1").rowcount for table in tables):
            raise StoreError(f"{where} holds a store, and a copy never overwrites")
        schema.ensure(db, where)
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

    with (
        backup.new_file(path) as partial,
        closing(sqlite_schema.open_new(partial)) as db,
        db,
    ):
        db.execute("BEGIN")
        sqlite_schema.create(db)
        yield write

"""
Copying a store into PostgreSQL or out of it, table by table.

Each side is a file or a database. A source is opened as a `_Source`, and a target as a
function that writes one table. What only running servers need is not copied.
"""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from math import inf
from tempfile import TemporaryDirectory
from typing import NamedTuple

from twisted_games.store.address import is_address
from twisted_games.store.interface import StoreError
from twisted_games.store.postgres import reading, schema
from twisted_games.store.postgres.connection import Address, Connection
from twisted_games.store.postgres.store import try_lock
from twisted_games.store.sql import Row
from twisted_games.store.sqlite import backup
from twisted_games.store.sqlite import reading as sqlite_reading
from twisted_games.store.sqlite import schema as sqlite_schema
from twisted_games.store.sqlite.store import SQLiteStore

#: Takes a table's name and all of its rows.
_WriteTable = Callable[[str, Iterable[Row]], None]

#: This many rows are fetched at once, and go between two reports of progress.
_ROWS_AT_ONCE = 10_000


class _Source(NamedTuple):
    """A store that is being read as of one moment."""

    select: Callable[[str], Iterable[Row]]
    format: int
    findings: backup.Copied


def copy(place: str, to: str, report: Callable[[float], None]) -> backup.Copied:
    """
    Copy the store at `place` to an empty place: whole, or not at all.

    Now and then `report` is given the part that is done, from 0 to 1.
    """
    open_source = _from_postgres if is_address(place) else _from_file
    open_target = _to_postgres if is_address(to) else _to_file
    with open_source(place) as source, open_target(to) as write_table:
        _copy_tables(source, write_table, report)
    return source.findings


def _copy_tables(
    source: _Source, write_table: _WriteTable, report: Callable[[float], None]
) -> None:
    tables = schema.tables_of(source.format)
    total = 0
    for table in tables:
        [(count,)] = source.select(f"SELECT count(*) FROM {table}")
        total += count
    done = 0

    def rows_of(table: str) -> Generator[Row, None, None]:
        nonlocal done
        for row in source.select(f"SELECT {_columns(table)} FROM {table}"):
            done += 1
            if done % _ROWS_AT_ONCE == 0:
                report(done / total)
            yield row

    for table in tables:
        with closing(rows_of(table)) as rows:
            write_table(table, rows)


def _columns(table: str) -> str:
    return ", ".join(schema.TABLES[table])


@contextmanager
def _from_postgres(url: str) -> Iterator[_Source]:
    address = Address(url)

    def select(query: str) -> Iterator[Row]:
        # A cursor with a name leaves its rows in the database until they are needed.
        with address.as_store_errors("read"), db.cursor("copied") as cursor:
            cursor.itersize = _ROWS_AT_ONCE
            yield from cursor.execute(query)

    with reading.opened(address) as db:
        db.timeout_seconds = inf
        db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        format = schema.checked_format(db, address.location)
        yield _Source(select, format, backup.Copied())


@contextmanager
def _from_file(path: str) -> Iterator[_Source]:
    def select(query: str) -> Iterator[Row]:
        with sqlite_reading.as_store_errors(path):
            yield from db.execute(query)

    with ExitStack() as stack:
        db = stack.enter_context(sqlite_reading.opened(path))
        with sqlite_reading.as_store_errors(path):
            is_format_1 = sqlite_schema.format_of(db) == 1
            is_damaged = bool(sqlite_schema.find_damage(db))

        findings = backup.Copied()
        if is_format_1 or is_damaged:
            # The original must not change, so a temporary copy is rescued or migrated.
            folder = stack.enter_context(TemporaryDirectory())
            temporary = os.path.join(folder, "store.db")
            findings = backup.copy(path, temporary, lambda done: None)
            if is_format_1:
                store = SQLiteStore(temporary)
                store.open()
                store.close()
            db = stack.enter_context(sqlite_reading.opened(temporary))
        db.execute("BEGIN")
        yield _Source(select, sqlite_schema.format_of(db), findings)


@contextmanager
def _to_postgres(url: str) -> Iterator[_WriteTable]:
    def write_table(table: str, rows: Iterable[Row]) -> None:
        with db.cursor().copy(f"COPY {table} ({_columns(table)}) FROM STDIN") as sink:
            for row in rows:
                sink.write_row(row)

    address = Address(url)
    with closing(address.connect()) as db, address.as_store_errors("write to"):
        _lock_an_empty_store(db, address.location)
        schema.bring_up_to_date(db, address.location)
        db.timeout_seconds = inf
        with db.transaction():
            db.execute(schema.FORGET_ALL_SERVERS)
            yield write_table
            db.execute(f"ANALYZE {', '.join(schema.TABLES)}")


def _lock_an_empty_store(db: Connection, location: str) -> None:
    if not try_lock(db):
        raise StoreError(f"{location} is in use by a server: stop its servers first")
    format = schema.checked_format(db, location)
    if not format:
        return
    for table in schema.tables_of(format):
        if db.execute(f"SELECT FROM {table} LIMIT 1").rowcount:
            raise StoreError(f"{location} holds a store, and a copy never overwrites")


@contextmanager
def _to_file(path: str) -> Iterator[_WriteTable]:
    def write_table(table: str, rows: Iterable[Row]) -> None:
        places = ", ".join("?" * len(schema.TABLES[table]))
        insert = f"INSERT INTO {table} ({_columns(table)}) VALUES ({places})"
        db.executemany(insert, rows)

    with (
        backup.new_file(path) as unfinished,
        closing(sqlite_schema.open_new(unfinished)) as db,
    ):
        db.execute("BEGIN")
        sqlite_schema.create(db)
        yield write_table
        db.commit()

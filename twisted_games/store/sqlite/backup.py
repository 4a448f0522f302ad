"""
Copying a store as of one moment, while its server goes on.

SQLite itself copies a sound file. A damaged file is *rescued* instead: each table is
read without its indexes, which the new file builds afresh, so damage to an index loses
nothing. A table with a damaged page is read from both ends up to the damage. Whatever
may be missing is reported, since nothing can bring it back.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from tempfile import mkstemp
from typing import Literal, NamedTuple

from twisted_games.store.interface import StoreError
from twisted_games.store.sql import Row
from twisted_games.store.sqlite import schema
from twisted_games.store.sqlite.reading import as_store_errors, opened
from twisted_games.text import clean

_INSTRUCTIONS_PER_REPORT = 100_000


class Copied(NamedTuple):
    """What a copy has found out about its original."""

    #: The first fault that was found in the original, if any.
    damage: str = ""
    #: The tables of which the copy may lack rows.
    incomplete: Sequence[str] = ()


def copy(path: str, to: str, report: Callable[[float], None]) -> Copied:
    """
    Copy the store at `path` to a new file of the same format. Raises StoreError.

    Now and then `report` is given the part that is done, from 0 to 1.
    """
    with opened(path) as db, new_file(to) as unfinished:
        with as_store_errors(path):
            damage = schema.find_damage(db)
        if not damage:
            _vacuum_into(db, unfinished, report)
            return Copied()
        try:
            return Copied(clean(damage), incomplete=_rescue(db, unfinished))
        except (sqlite3.DatabaseError, UnicodeError, TypeError) as error:
            if not schema.is_damage(error):
                raise
            raise StoreError(f"{path} is damaged beyond rescue: {error}") from None


@contextmanager
def new_file(to: str) -> Iterator[str]:
    """Give the path of a private file to fill. It becomes `to` only if that works."""
    # A log left by an earlier store there would be read as a part of the copy.
    for taken in to, f"{to}-wal", f"{to}-journal":
        if os.path.lexists(taken):
            raise StoreError(f"{taken} exists, and a copy never overwrites")
    folder, name = os.path.split(os.path.abspath(to))
    unfinished = ""
    try:
        descriptor, unfinished = mkstemp(".partial", prefix=f"{name}.", dir=folder)
        with open(descriptor, "rb+") as file:
            yield unfinished
            os.fsync(file.fileno())
        open(to, "x").close()  # This fails if the name was taken in the meantime.
        os.replace(unfinished, to)
    except (OSError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StoreError(f"cannot write {to}: {cause}") from None
    finally:
        with suppress(OSError):
            os.remove(unfinished)


def _vacuum_into(
    db: sqlite3.Connection, to: str, report: Callable[[float], None]
) -> None:
    (expected_size,) = db.execute(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()

    def report_progress() -> None:
        report(min(1, os.path.getsize(to) / expected_size))

    db.set_progress_handler(report_progress, _INSTRUCTIONS_PER_REPORT)
    try:
        db.execute("PRAGMA secure_delete = ON")  # The new file inherits it.
        db.execute("VACUUM INTO ?", (to,))
    except sqlite3.OperationalError as error:
        if str(error) == "interrupted":  # Ctrl-C, which landed in `report_progress`.
            raise KeyboardInterrupt from None
        raise


# Rescuing a damaged file


def _rescue(db: sqlite3.Connection, to: str) -> list[str]:
    """Fill the empty file `to`, and return the names of tables that may lack rows."""
    db.execute("BEGIN")  # So that all tables are read as of one moment.
    definitions = db.execute(
        "SELECT type, name, sql FROM sqlite_master "
        "WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY type = 'index'"
    ).fetchall()
    incomplete = []
    with closing(schema.open_new(to)) as new:
        new.execute("BEGIN")
        new.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        new.execute(f"PRAGMA user_version = {schema.format_of(db)}")
        for _, _, statement in definitions:
            new.execute(statement)
        for kind, name, _ in definitions:
            if kind == "table" and not _TableRescue(db, name).copy_to(new):
                incomplete.append(name)
        new.commit()
    return incomplete


class _TableRescue:
    """Reads what can be read of one table of a damaged file."""

    def __init__(self, db: sqlite3.Connection, table: str) -> None:
        self._db = db
        self._table = table
        self._columns = self._names("SELECT name FROM pragma_table_info(?)")
        #: The indexes that have an entry for every row, and are not the table itself.
        self._indexes = self._names(
            "SELECT name FROM pragma_index_list(?) WHERE NOT partial"
        )
        # The columns that the table itself is ordered by, and a FROM that reads it.
        if self._has_rowid():
            self._key = ["rowid"]
            self._source = f"{table} NOT INDEXED"
        else:
            self._key = self._names(
                "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
            )
            [primary] = self._names(
                "SELECT name FROM pragma_index_list(?) WHERE origin = 'pk'"
            )
            self._indexes.remove(primary)
            self._source = f"{table} INDEXED BY {primary}"

        self._rows_read = 0
        self._has_met_damage = False

    def _names(self, query: str) -> list[str]:
        return [name for (name,) in self._db.execute(query, [self._table])]

    def _has_rowid(self) -> bool:
        try:
            self._db.execute(f"SELECT rowid FROM {self._table} LIMIT 0")
        except sqlite3.OperationalError:
            return False
        return True

    def copy_to(self, new: sqlite3.Connection) -> bool:
        """Copy the rows that can be read, and return whether those are all."""
        columns = ", ".join(self._columns)
        places = ", ".join("?" * len(self._columns))
        insert = f"INSERT OR IGNORE INTO {self._table} ({columns}) VALUES ({places})"
        copied = new.executemany(insert, self._scan("ASC")).rowcount
        if self._has_met_damage:
            new.executemany(insert, self._scan("DESC"))
            return False
        return copied == self._rows_read and not self._may_have_hidden_rows()

    def _scan(self, direction: Literal["ASC", "DESC"]) -> Iterator[Row]:
        """Yield the rows from one end of the table, as far as the first damage."""
        order = ", ".join(f"{column} {direction}" for column in self._key)
        columns = ", ".join(self._columns)
        query = f"SELECT {columns} FROM {self._source} ORDER BY {order}"
        self._rows_read = 0
        try:
            for row in self._db.execute(query):
                self._rows_read += 1
                yield row
        except sqlite3.DatabaseError:
            self._has_met_damage = True
            # Python reads one row ahead, so the error has cost the last sound one.
            with suppress(sqlite3.DatabaseError):
                yield from self._db.execute(f"{query} LIMIT 1 OFFSET {self._rows_read}")

    def _may_have_hidden_rows(self) -> bool:
        """Whether a damaged page may have left rows out of a scan, with no error."""
        if not schema.find_damage(self._db, self._table):
            return False
        if not self._indexes:
            return True
        # The damage may be in an index. If so, another still counts the table's rows.
        counts = [self._count_entries(index) for index in self._indexes]
        return self._rows_read not in counts and max(counts) > self._rows_read

    def _count_entries(self, index: str) -> int:
        """Return the number of entries in an index, or -1 if it cannot be read."""
        [(first_column,)] = self._db.execute(
            "SELECT name FROM pragma_index_info(?) WHERE seqno = 0", [index]
        )
        query = f"SELECT count({first_column}) FROM {self._table} INDEXED BY {index}"
        try:
            count: int = self._db.execute(query).fetchone()[0]
        except sqlite3.DatabaseError:
            return -1
        return count

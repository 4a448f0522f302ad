"""
Copying the rows out of a damaged file.

Each table is read without its indexes, which the new file builds afresh. So damage to
an index loses nothing. A table with a damaged page is read from both ends up to the
damage. Whatever may be missing is reported, since nothing can bring it back.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from twisted_games.store.sql import Row
from twisted_games.store.sqlite import schema


def rescue(db: sqlite3.Connection, to: str) -> list[str]:
    """Fill the empty file `to`. Returns the tables that may lack rows."""
    made = db.execute(
        "SELECT type, name, sql FROM sqlite_master "
        "WHERE sql IS NOT NULL AND name NOT LIKE 'sqlite%' ORDER BY type = 'index'"
    ).fetchall()
    with closing(schema.open_new(to)) as new, new:
        new.execute("BEGIN")
        new.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        new.execute(f"PRAGMA user_version = {schema.format_of(db)}")
        for _, _, statement in made:
            new.execute(statement)
        tables = [_Table(db, name) for kind, name, _ in made if kind == "table"]
        return [table.name for table in tables if not table.copy_to(new)]


class _Table:
    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self.name = name
        self._db = db
        #: How many rows the latest scan gave, and whether an error ended one.
        self._read = 0
        self._is_cut_short = False
        columns = db.execute("SELECT name, pk FROM pragma_table_info(?)", [name])
        by_key = sorted(columns, key=lambda column: column[1])
        self._columns = [column for column, _ in by_key]
        self._key = ["rowid"]
        self._source = f"{name} NOT INDEXED"
        #: Its other indexes that have an entry for every row.
        self._indexes = []
        query = "SELECT name, origin FROM pragma_index_list(?) WHERE NOT partial"
        for index, origin in db.execute(query, [name]).fetchall():
            if origin == "pk" and not self._has_rowid():  # That index is the table.
                self._key = [column for column, place in by_key if place]
                self._source = f"{name} INDEXED BY {index}"
            else:
                self._indexes.append(index)

    def _has_rowid(self) -> bool:
        try:
            self._db.execute(f"SELECT rowid FROM {self.name} LIMIT 0")
        except sqlite3.OperationalError:
            return False
        return True

    def copy_to(self, new: sqlite3.Connection) -> bool:
        """Returns whether every row was copied."""
        columns, places = ", ".join(self._columns), ", ".join("?" * len(self._columns))
        insert = f"INSERT OR IGNORE INTO {self.name} ({columns}) VALUES ({places})"
        copied = new.executemany(insert, self._rows("ASC")).rowcount
        if self._is_cut_short:
            new.executemany(insert, self._rows("DESC"))
            return False
        return copied == self._read and not self._has_hidden_rows()

    def _rows(self, direction: str) -> Iterator[Row]:
        order = ", ".join(f"{column} {direction}" for column in self._key)
        columns = ", ".join(self._columns)
        query = f"SELECT {columns} FROM {self._source} ORDER BY {order}"
        self._read = 0
        try:
            for row in self._db.execute(query):
                self._read += 1
                yield row
        except sqlite3.DatabaseError:
            self._is_cut_short = True
            # Python reads one row ahead, so the error has cost the last sound one.
            with suppress(sqlite3.DatabaseError):
                yield from self._db.execute(f"{query} LIMIT 1 OFFSET {self._read}")

    def _has_hidden_rows(self) -> bool:
        """Whether a page may have left rows out, with no error."""
        if not schema.damage(self._db, self.name):
            return False
        # The fault may be an index's. If so, another still counts the table's rows.
        counts = [*map(self._entries_in, self._indexes)]
        if not counts:
            return True
        return self._read not in counts and any(n > self._read for n in counts)

    def _entries_in(self, index: str) -> int:
        """Or -1, if the index cannot be read."""
        [(first,)] = self._db.execute(
            "SELECT name FROM pragma_index_info(?) WHERE seqno = 0", [index]
        )
        query = f"SELECT count({first}) FROM {self.name} INDEXED BY {index}"
        try:
            count: int = self._db.execute(query).fetchone()[0]
        except sqlite3.DatabaseError:
            return -1
        return count

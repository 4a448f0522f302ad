"""
What the SQL that both stores share needs of a connection.

That SQL marks its parameters with `?`, and keeps to what both databases understand.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeVar

from msgspec import MsgspecError
from msgspec.json import decode

from twisted_games.codec import encode

T = TypeVar("T")

#: The values of one row. In a damaged store, a column may hold a value of any type.
Row = tuple[Any, ...]

#: A LIMIT that leaves nothing out.
NO_LIMIT = 2**63 - 1
#: What decoding or checking a damaged value may raise.
UNREADABLE = (TypeError, ValueError, MsgspecError)


class Cursor(Protocol):
    """The result of a query."""

    def fetchall(self) -> list[Row]:
        """Return all of the rows that the query found."""


class Database(Protocol):
    """A connection of `sqlite3`, or an adapter that looks like one."""

    def execute(self, sql: str, values: Sequence[Any] = ..., /) -> Cursor:
        """Run one statement, with a value for each `?` in it."""

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> object:
        """Run one statement once for each row of values."""


class Damaged(Exception):
    """A row does not hold what it should. Each store turns this into a StoreError."""


def to_json(value: object) -> str:
    """Encode a value for a column of text."""
    return encode(value).decode()


def select_records(db: Database, kind: type[T], query: str, *values: object) -> list[T]:
    """Run a query for one column of JSON, and decode each row. Raises Damaged."""
    found = db.execute(query, values).fetchall()
    try:
        return [decode(record, type=kind) for (record,) in found]
    except UNREADABLE as error:
        raise Damaged(f"a row of {kind.__name__} is unreadable") from error

"""What the stores' common SQL needs of a database. Its parameters are `?`."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeVar

from msgspec import DecodeError
from msgspec.json import decode

from twisted_games.codec import encode

T = TypeVar("T")

Row = tuple[Any, ...]

#: A LIMIT that leaves nothing out.
ALL = 2**63 - 1


class Cursor(Protocol):
    def fetchall(self) -> list[Any]: ...


class Database(Protocol):
    def execute(self, sql: str, values: Sequence[Any] = ..., /) -> Cursor: ...

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> object: ...


class Damaged(Exception):
    """A row does not hold what it should."""


def to_json(value: object) -> str:
    return encode(value).decode()


def records(db: Database, kind: type[T], query: str, *values: object) -> list[T]:
    """The answer to a query for one column, of JSON."""
    rows = db.execute(query, values).fetchall()
    try:
        return [decode(record, type=kind) for (record,) in rows]
    except (TypeError, ValueError, DecodeError) as error:
        raise Damaged(f"a row of {kind.__name__} is unreadable") from error

"""Connections that never wait long, and errors of one line without the password."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from twisted_games.store.interface import StoreError
from twisted_games.store.sql import Damaged, Row

#: A database that says nothing for so long is away.
PATIENCE = 4.0
_LOOK_EVERY = 0.1
_CONNECT_SECONDS = "3"
# Plans are kept, and one that was made for an empty table must suit a full one.
_SETTINGS = (
    "SET search_path = twisted_games; SET enable_seqscan = off; SET jit = off; "
    "SET lock_timeout = '2s'; SET default_transaction_isolation = 'read committed'"
)
_WRONG = (
    "a store's URL is postgresql:// and then USER:PASSWORD@HOST:PORT/DATABASE, "
    "with %40 for an @, %2F for a / and %25 for a % in the password"
)


class Connection(psycopg.Connection[Row]):
    patience = PATIENCE

    def wait(self, gen: Any, interval: float = 0, *args: Any, **options: Any) -> Any:
        return super().wait(self._impatiently(gen), _LOOK_EVERY, *args, **options)

    def _impatiently(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """It counts looks in vain, so that a frozen process is not blamed on others."""
        silence = 0.0
        try:
            wanted = next(steps)
            while silence < self.patience:
                ready = yield wanted
                silence = 0.0 if ready else silence + _LOOK_EVERY
                wanted = steps.send(ready)
        except StopIteration as done:
            return done.value
        self.close()
        raise psycopg.OperationalError(f"no answer for {self.patience:g} seconds")


class Portable:
    """A connection, for the SQL that the stores have in common."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def execute(self, sql: str, values: Sequence[Any] = ()) -> psycopg.Cursor[Row]:
        return self._db.execute(sql.replace("?", "%s"), values)

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        if rows := list(rows):
            self._db.cursor().executemany(sql.replace("?", "%s"), rows)


class Address:
    """A URL, of which only `location` is ever shown."""

    def __init__(self, url: str) -> None:
        try:
            parts: dict[str, Any] = conninfo_to_dict(url.strip())
        except (psycopg.Error, UnicodeError):  # Its message would quote the URL.
            raise StoreError(_WRONG) from None
        user, host, port, name = (
            parts.get(part, "") for part in ("user", "host", "port", "dbname")
        )
        # Else the end of a password has been read as one of these.
        if "@" in host + name or port.strip("0123456789,") or "://" in user + name:
            raise StoreError(_WRONG)
        place = f"{user}{'@' * bool(user)}{host}{':' * bool(port)}{port}"
        self.location = f"postgresql://{place}/{name}"
        if "service" in parts:
            self.location += f"?service={parts['service']}"
        limit = os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)
        self._parts = {"connect_timeout": limit, **parts, "client_encoding": "UTF8"}

    def connect(self, name: str = "twisted_games") -> Connection:
        """Each statement is a transaction, unless one is begun."""
        with self.explained("connect to"):
            parts = self._parts | {"application_name": name}
            db = Connection.connect(autocommit=True, prepare_threshold=1, **parts)
            try:
                db.execute(_SETTINGS)
            except psycopg.Error:
                db.close()
                raise
            return db

    @contextmanager
    def explained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except (Damaged, psycopg.errors.UndefinedTable) as error:
            raise StoreError(f"{self.location} is damaged: {cause(error)}") from None
        except (psycopg.Error, UnicodeError) as error:
            why = f"cannot {doing} {self.location}: {cause(error)}"
            raise StoreError(why) from None


def cause(error: Exception) -> str:
    """The first line, without what libpq puts before the cause."""
    line = str(error).partition("\n")[0]
    return line.rpartition("failed: ")[2].removeprefix("FATAL:").strip()

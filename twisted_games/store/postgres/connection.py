"""
Connections that never wait long, and errors of one line without the password.

The reactor's thread makes queries and waits for them, as it does with SQLite. A lost
network would hold such a query, and so the whole server, for many minutes. So a
connection here closes itself when the database has said nothing for a few seconds.
"""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from twisted_games.store.interface import StoreError
from twisted_games.store.sql import Damaged, Row

_POLL_SECONDS = 0.1
_CONNECT_SECONDS = "3"
# Plans are kept, and one that was made for an empty table must suit a full one.
_SETTINGS = (
    "SET search_path = twisted_games; SET enable_seqscan = off; SET jit = off; "
    "SET lock_timeout = '2s'; SET default_transaction_isolation = 'read committed'"
)
_MALFORMED_URL = (
    "a store's URL is postgresql:// and then USER:PASSWORD@HOST:PORT/DATABASE, "
    "with %40 for an @, %2F for a / and %25 for a % in the password"
)


class Connection(psycopg.Connection[Row]):
    """A connection that closes itself and raises, if the database does not answer."""

    #: A database that says nothing for this long counts as away.
    timeout_seconds = 4.0

    def wait(self, gen: Any, interval: float = 0, *args: Any, **options: Any) -> Any:
        """Psycopg runs each operation through this, as a generator of socket waits."""
        return super().wait(self._with_timeout(gen), _POLL_SECONDS, *args, **options)

    def _with_timeout(
        self, operation: Generator[Any, Any, Any]
    ) -> Generator[Any, Any, Any]:
        # This counts polls instead of reading a clock. Otherwise a process that has
        # itself been frozen would blame the database when it wakes.
        silence = 0.0
        try:
            awaited = next(operation)
            while silence < self.timeout_seconds:
                ready = yield awaited
                silence = 0.0 if ready else silence + _POLL_SECONDS
                awaited = operation.send(ready)
        except StopIteration as done:
            return done.value
        self.close()
        raise psycopg.OperationalError(
            f"no answer for {self.timeout_seconds:g} seconds"
        )


class SharedSQLAdapter:
    """Makes a connection a `Database`, for the SQL that both stores share."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def execute(self, sql: str, values: Sequence[Any] = ()) -> psycopg.Cursor[Row]:
        """Run one statement, with a value for each `?` in it."""
        return self._db.execute(sql.replace("?", "%s"), values)

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run one statement for each row. With no rows, nothing is sent."""
        rows = list(rows)
        if rows:
            self._db.cursor().executemany(sql.replace("?", "%s"), rows)


class Address:
    """A database's URL or keywords. It raises StoreError if they are malformed."""

    def __init__(self, url: str) -> None:
        try:
            parts: dict[str, Any] = conninfo_to_dict(url.strip())
        except (psycopg.Error, UnicodeError):  # Its message would quote the URL.
            raise StoreError(_MALFORMED_URL) from None
        #: The address without its password. No other form of it is ever shown.
        self.location = _location(parts)
        timeout = os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)
        self._parts = {"connect_timeout": timeout, **parts, "client_encoding": "UTF8"}

    def connect(self, name: str = "twisted_games") -> Connection:
        """
        Make a connection with this application name. Raises StoreError.

        Each of its statements is a transaction, unless one is begun.
        """
        with self.as_store_errors("connect to"):
            parts = self._parts | {"application_name": name}
            db = Connection.connect(autocommit=True, prepare_threshold=1, **parts)
            with closed_on_failure(db):
                db.execute(_SETTINGS)
            return db

    @contextmanager
    def as_store_errors(self, doing: str) -> Iterator[None]:
        """Turn the database's errors into a StoreError that says "cannot `doing`"."""
        try:
            yield
        except (Damaged, psycopg.errors.UndefinedTable) as error:
            raise StoreError(f"{self.location} is damaged: {cause(error)}") from None
        except (psycopg.Error, UnicodeError) as error:
            why = f"cannot {doing} {self.location}: {cause(error)}"
            raise StoreError(why) from None


def _location(parts: dict[str, str]) -> str:
    user = parts.get("user", "")
    host = parts.get("host", "")
    port = parts.get("port", "")
    database = parts.get("dbname", "")
    # In a mistyped URL, libpq takes a part of the password for one of these.
    is_port_a_number = not port.strip("0123456789,")
    if "@" in host + database or "://" in user + database or not is_port_a_number:
        raise StoreError(_MALFORMED_URL)

    location = "postgresql://"
    if user:
        location += f"{user}@"
    location += host
    if port:
        location += f":{port}"
    location += f"/{database}"
    if "service" in parts:
        location += f"?service={parts['service']}"
    return location


@contextmanager
def closed_on_failure(db: Connection) -> Iterator[Connection]:
    """Close `db` if the block raises, and otherwise leave it open."""
    try:
        yield db
    except BaseException:
        db.close()
        raise


def cause(error: BaseException) -> str:
    """Return an error's first line, without what libpq puts before the cause."""
    line = str(error).partition("\n")[0]
    return line.rpartition("failed: ")[2].removeprefix("FATAL:").strip()

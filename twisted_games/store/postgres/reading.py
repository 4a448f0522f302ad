"""Reading a PostgreSQL store, for a server's archive and for the tools."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import psycopg
from msgspec.json import decode

from twisted_games.store.archive import Archive
from twisted_games.store.interface import StoreError
from twisted_games.store.postgres import schema
from twisted_games.store.postgres.connection import (
    Address,
    Connection,
    SharedSQLAdapter,
)

#: An archive's query keeps only its asker waiting, so it may take longer than most.
_TIMEOUT_SECONDS = 25.0


class ClusterArchive(Archive):
    """The archive of one of a cluster's servers."""

    def leaders_games(self) -> list[str]:
        """Return the names of the games of the server that leads, or that led last."""
        with self.reading() as db:
            [(games,)] = db.execute("SELECT games FROM leader").fetchall()
        return list(decode(games or "{}"))


class ArchiveConnection:
    """An archive's connection, which is made when it is needed, and again if lost."""

    def __init__(self, address: Address, db: Connection | None = None) -> None:
        self._address = address
        #: It is None while it is borrowed, so that `close` cannot disturb a query.
        self._idle = db

    @contextmanager
    def borrow(self) -> Iterator[SharedSQLAdapter]:
        """Give a live connection, and turn the block's errors into StoreError."""
        db = self._take_idle()
        if db is not None:
            with suppress(psycopg.Error):
                db.execute("")  # If it has died in the meantime, this closes it.
        if db is None or db.closed:
            db = self._address.connect()

        usual_timeout = db.timeout_seconds
        db.timeout_seconds = _TIMEOUT_SECONDS
        try:
            with self._address.as_store_errors("read"):
                yield SharedSQLAdapter(db)
        finally:
            db.timeout_seconds = usual_timeout
            self.close()  # Another may have been made in the meantime.
            self._idle = db

    def close(self) -> None:
        """Close the connection, unless it is borrowed just now."""
        db = self._take_idle()
        if db is not None:
            db.close()

    def _take_idle(self) -> Connection | None:
        db, self._idle = self._idle, None
        return db


@contextmanager
def opened(address: Address) -> Iterator[Connection]:
    """Give a connection to a store of a known format. Raises StoreError."""
    with closing(address.connect()) as db, address.as_store_errors("read"):
        if not schema.checked_format(db, address.location):
            raise StoreError(f"{address.location} holds no Twisted Games store")
        yield db


@contextmanager
def reading(url: str) -> Iterator[Archive]:
    """Check the store at `url`, and give its archive. Raises StoreError."""
    address = Address(url)
    with opened(address) as db, closing(ArchiveConnection(address, db)) as connection:
        yield Archive(connection.borrow)

"""A PostgreSQL store, opened for reading."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import psycopg
from msgspec.json import decode

from twisted_games.store.archive import Archive
from twisted_games.store.interface import StoreError
from twisted_games.store.postgres import schema
from twisted_games.store.postgres.connection import Address, Connection, Portable

#: For a query that keeps no player waiting but the one who asked.
LONG_PATIENCE = 25.0


class SharedArchive(Archive):
    def leaders_games(self) -> list[str]:
        with self.reading() as db:
            [(games,)] = db.execute("SELECT games FROM leader").fetchall()
        return [*decode(games or "{}")]


class Lender:
    """One connection for an Archive, made when it is needed and again when lost."""

    def __init__(self, address: Address, db: Connection | None = None) -> None:
        self._address = address
        self._db = db

    @contextmanager
    def __call__(self) -> Iterator[Portable]:
        db, self._db = self._db, None
        if db is not None:
            with suppress(psycopg.Error):
                db.execute("")
        if db is None or db.closed:
            db = self._address.connect()
        usual, db.patience = db.patience, LONG_PATIENCE
        try:
            with self._address.explained("read"):
                yield Portable(db)
        finally:
            self.close()  # Another may have been made meanwhile.
            self._db, db.patience = db, usual

    def close(self) -> None:
        """A connection that is lent is not waited for."""
        db, self._db = self._db, None
        if db is not None:
            db.close()


@contextmanager
def checked(address: Address) -> Iterator[Connection]:
    with closing(address.connect()) as db, address.explained("read"):
        if not schema.check(db, address.location):
            raise StoreError(f"{address.location} holds no Twisted Games store")
        yield db


@contextmanager
def reading(url: str) -> Iterator[Archive]:
    address = Address(url)
    with checked(address) as db, closing(Lender(address, db)) as lender:
        yield Archive(lender)

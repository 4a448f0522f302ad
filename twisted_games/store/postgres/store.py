"""Writing a PostgreSQL store, on the connection that holds its lock."""

from contextlib import closing, suppress

import psycopg
from zope.interface import implementer

from twisted_games.lobby.records import Changes, SavedRoom
from twisted_games.store import accounts, forgetting, rows
from twisted_games.store.interface import IStore, Pruned, StoreError, Unsavable
from twisted_games.store.postgres import schema, servers
from twisted_games.store.postgres.connection import (
    Address,
    Connection,
    Portable,
    cause,
)
from twisted_games.store.postgres.reading import Lender, SharedArchive
from twisted_games.store.postgres.writing import Statement

_SYNCHRONOUS = (
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off'"
)
_TRIAL_STEP = "INSERT INTO steps SELECT -1, 0, 0, 'move', repeat('x', 1000), '', 0"


def try_lock(db: Connection) -> bool:
    """The lock goes with the connection, so one that has lost it cannot write."""
    query = "SELECT pg_try_advisory_lock(%s)"
    return db.execute(query, [schema.LEADING]).fetchall() == [(True,)]


@implementer(IStore)
class PostgresStore:
    """Its archive can be read at any time. Only one server at a time can open it."""

    is_shared = True

    def __init__(self, url: str, survive_power_cuts: bool = True) -> None:
        self.address = Address(url)
        self.location = self.address.location
        self.last_number = 0
        #: While it is open. Before that, one that already holds the lock may be given.
        self.db: Connection | None = None
        self._survives = survive_power_cuts
        self._failing = False
        self._lender = Lender(self.address)
        self.archive = SharedArchive(self._lender)

    def claim(self) -> None:
        with closing(self.address.connect()) as db, self.address.explained("set up"):
            schema.ensure(db, self.location)
        with (
            closing(servers.connect(self.address)) as db,
            self.address.explained("join"),
        ):
            if why := servers.missing_right(db):
                raise StoreError(f"cannot join {self.location}: {why}")

    def open(self) -> list[SavedRoom]:
        db = self.db = self.db or self.address.connect()
        try:
            with self.address.explained("open"):
                schema.ensure(db, self.location)
                if not try_lock(db):
                    raise StoreError(f"{self.location} is in use by another server")
                db.execute(
                    _SYNCHRONOUS if self._survives else "SET synchronous_commit = off"
                )
                [(last,)] = db.execute("SELECT max(number) FROM matches")
            self.last_number = last or 0
            return self.archive.rooms()
        except StoreError:
            self.close()
            raise

    def commit(self, changes: Changes, statement: Statement | None = None) -> None:
        """Whatever `statement` already holds is saved in the same commit."""
        assert self.db is not None
        statement = statement or Statement()
        try:
            statement.add_changes(changes)
            if changes.of_accounts:
                with self.db.transaction():
                    statement.run(self.db)
                    accounts.write(Portable(self.db), changes)
                    if forgetting.deletes_an_account(changes):
                        servers.note_a_forget(self.db)
            else:
                statement.run(self.db)
        except Exception as error:  # Whatever it is, nobody may hear of the changes.
            self._failing = True
            kind = StoreError if _is_the_stores_fault(error) else Unsavable
            raise kind(f"cannot save to {self.location}: {cause(error)}") from None
        if changes:
            self._failing = False

    def probe(self) -> None:
        assert self.db is not None
        with self.address.explained("save to"):
            if self._failing:  # Only a write shows whether the disk is still full.
                with self.db.transaction(force_rollback=True):
                    self.db.execute(_TRIAL_STEP)
            else:
                self.db.execute(f"{_TRIAL_STEP} WHERE false")

    def prune(self, ended_before: float) -> Pruned:
        assert self.db is not None
        with self.address.explained("prune"), self.db.transaction():
            return rows.prune_old(Portable(self.db), ended_before)

    def tidy(self) -> None:
        if self.db is not None:
            with suppress(StoreError), self.address.explained("tidy"):
                servers.delete_stray_letters(self.db)

    def close(self) -> None:
        self._lender.close()
        db, self.db = self.db, None
        if db is not None:
            db.close()


def _is_the_stores_fault(error: Exception) -> bool:
    return isinstance(error, psycopg.Error) and not isinstance(error, psycopg.DataError)

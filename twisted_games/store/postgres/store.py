"""
Writing a PostgreSQL store.

Only one server may write, and the database sees to that: the writer holds an advisory
lock, and commits on the very connection that holds it. The lock ends with that
connection. So a server that has lost the lock cannot write, whatever it believes.
"""

from contextlib import closing, suppress

import psycopg
from zope.interface import implementer

from twisted_games.lobby.records import Changes, SavedRoom
from twisted_games.store import accounts, forgetting, pruning
from twisted_games.store.interface import BadValue, IStore, Pruned, StoreError
from twisted_games.store.postgres import schema, servers, versions
from twisted_games.store.postgres.connection import (
    Address,
    Connection,
    SharedSQLAdapter,
    cause,
)
from twisted_games.store.postgres.reading import ArchiveConnection, ClusterArchive
from twisted_games.store.postgres.writing import Statement

# Any setting other than "off" waits for the disk too, and is the host's to choose.
_WAIT_FOR_THE_DISK = (
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off'"
)
_TRIAL_STEP = "INSERT INTO steps SELECT -1, 0, 0, 'move', repeat('x', 1000), '', 0"


def try_lock(db: Connection) -> bool:
    """Take the writer's lock for `db`, or return False if another connection has it."""
    query = "SELECT pg_try_advisory_lock(%s)"
    [(is_taken,)] = db.execute(query, [schema.LEADER_LOCK])
    return bool(is_taken)


@implementer(IStore)
class PostgresStore:
    """
    The store in the database at `url`. `IStore` gives the contract.

    Its archive can be read at any time, but only one server at a time can open it.
    """

    is_shared = True

    def __init__(self, url: str, survive_power_cuts: bool = True) -> None:
        self.address = Address(url)
        self.location = self.address.location
        self.last_number = 0
        #: The connection that writes, while the store is open. Before `open`, a server
        #: that has been elected puts the connection here with which it won the lock.
        self.db: Connection | None = None
        self._survive_power_cuts = survive_power_cuts
        #: True from a commit that fails until one with changes succeeds.
        self._is_failing = False
        self._archive_connection = ArchiveConnection(self.address)
        self.archive = ClusterArchive(self._archive_connection.borrow)

    def claim(self) -> None:
        """Make or migrate the tables, and check that this server may join."""
        address = self.address
        with closing(address.connect()) as db, address.as_store_errors("set up"):
            schema.bring_up_to_date(db, self.location)
        with closing(servers.connect(address)) as db, address.as_store_errors("join"):
            missing_right = servers.missing_right(db)
            if missing_right:
                raise StoreError(f"cannot join {self.location}: {missing_right}")
            versions.claim_cluster(db, self.location)

    def open(self) -> list[SavedRoom]:
        """Take the lock, and return the open rooms. Raises StoreError."""
        if self.db is None:
            self.db = self.address.connect()
        try:
            with self.address.as_store_errors("open"):
                self._set_up(self.db)
            return self.archive.rooms()
        except StoreError:
            self.close()
            raise

    def _set_up(self, db: Connection) -> None:
        schema.bring_up_to_date(db, self.location)
        if not try_lock(db):
            raise StoreError(f"{self.location} is in use by another server")
        if self._survive_power_cuts:
            db.execute(_WAIT_FOR_THE_DISK)
        else:
            db.execute("SET synchronous_commit = off")
        [(last_number,)] = db.execute("SELECT max(number) FROM matches")
        self.last_number = last_number or 0

    def commit(self, changes: Changes, statement: Statement | None = None) -> None:
        """
        Save `changes`, together with whatever `statement` already holds.

        If this raises StoreError and the connection is lost, the commit may have held.
        """
        assert self.db is not None
        statement = statement or Statement()
        try:
            statement.add_changes(changes)
            if changes.of_accounts:
                with self.db.transaction():
                    statement.run(self.db)
                    accounts.write(SharedSQLAdapter(self.db), changes)
                    if forgetting.deletes_an_account(changes):
                        servers.note_deleted_account(self.db)
            else:
                statement.run(self.db)
        except Exception as error:  # Whatever it is, nobody may hear of the changes.
            self._is_failing = True
            kind = StoreError if _is_the_stores_fault(error) else BadValue
            raise kind(f"cannot save to {self.location}: {cause(error)}") from None
        if changes:
            self._is_failing = False

    def probe(self) -> None:
        """Raise StoreError if a step could not be saved now. Nothing is changed."""
        assert self.db is not None
        with self.address.as_store_errors("save to"):
            if self._is_failing:  # Only a write shows whether the disk is still full.
                with self.db.transaction(force_rollback=True):
                    self.db.execute(_TRIAL_STEP)
            else:
                self.db.execute(f"{_TRIAL_STEP} WHERE false")

    def prune(self, ended_before: float) -> Pruned:
        """Delete a few of the matches that ended before this Unix time."""
        assert self.db is not None
        with self.address.as_store_errors("prune"), self.db.transaction():
            return pruning.prune_by_age(SharedSQLAdapter(self.db), ended_before)

    def tidy(self) -> None:
        """If this server is the writer, delete the outbox rows of servers that left."""
        if self.db is not None:
            with suppress(StoreError), self.address.as_store_errors("tidy"):
                servers.delete_stray_outbox_rows(self.db)

    def close(self) -> None:
        """Close the connections, which gives up the lock. It can be opened again."""
        self._archive_connection.close()
        if self.db is not None:
            self.db.close()
            self.db = None


def _is_the_stores_fault(error: Exception) -> bool:
    """Whether a commit failed because of the store, and not of a value in it."""
    return isinstance(error, psycopg.Error) and not isinstance(error, psycopg.DataError)

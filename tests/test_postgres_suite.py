"""The suites that lean on a store, run again with one in PostgreSQL."""

import pytest

from twisted_games.store.interface import MEMORY
from twisted_games.store.postgres.schema import TABLES
from twisted_games.store.postgres.store import PostgresStore
from twisted_games.test import (
    test_account_seats,
    test_accounts,
    test_admin,
    test_ratings,
    test_returns,
    test_store,
)
from twisted_games.test.harness import Breakable, WorldCase

#: These read an SQLite file's own bytes or tables.
OF_FILES = {"FileTests"}


class Store(Breakable, PostgresStore):
    is_shared = False  # So that one lobby has it, on a clock that the test turns.

    def dump(self):
        return repr([self.db.execute(f"TABLE {name}").fetchall() for name in TABLES])

    def close(self):
        if self.db is not None:  # A restart must not race the end of its backend.
            self.db.execute("SELECT pg_advisory_unlock_all()")
        super().close()


class OnPostgres:
    @pytest.fixture(autouse=True)
    def _take(self, postgres):
        self._postgres = postgres

    def path(self):
        return self._postgres.new_database()

    def new_store(self, place):
        if place != MEMORY:
            return Store(place)
        store = Store(self.path())
        store.location = MEMORY  # It is read without threads, as these tests expect.
        return store


for module in (
    test_store,
    test_returns,
    test_accounts,
    test_account_seats,
    test_ratings,
    test_admin,
):
    for name, suite in vars(module).items():
        if name.endswith("Tests") and name not in OF_FILES:
            assert issubclass(suite, WorldCase)
            name = f"{module.__name__.rpartition('_')[2].title()}{name}"
            globals()[name] = type(name, (OnPostgres, suite), {})
del suite

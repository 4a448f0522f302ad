"""The suites that lean on a store, run again with one in PostgreSQL."""

import pytest

from tests.postgres import Store
from twisted_games.store.interface import MEMORY
from twisted_games.test import (
    test_account_seats,
    test_accounts,
    test_admin,
    test_failed_steps,
    test_first_screen,
    test_ratings,
    test_returns,
    test_store,
    test_takebacks,
)
from twisted_games.test.harness import WorldCase

pytestmark = pytest.mark.slow

#: These read an SQLite file's own bytes or tables.
OF_FILES = {"FileTests"}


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
    test_first_screen,
    test_takebacks,
    test_failed_steps,
):
    for name, suite in vars(module).items():
        if name.endswith("Tests") and name not in OF_FILES:
            assert issubclass(suite, WorldCase)
            name = f"{module.__name__.rpartition('_')[2].title()}{name}"
            globals()[name] = type(name, (OnPostgres, suite), {})
del suite

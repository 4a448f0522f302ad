"""From what a host gives as a store's place, to the store."""

from contextlib import AbstractContextManager
from importlib import import_module

from twisted_games.store.address import is_address
from twisted_games.store.archive import Archive
from twisted_games.store.interface import IStore, StoreError
from twisted_games.store.sqlite import reading as sqlite
from twisted_games.store.sqlite.store import SQLiteStore


def store_at(place: str, survive_power_cuts: bool = True) -> IStore:
    """Nothing is opened yet."""
    if not is_address(place):
        return SQLiteStore(place, survive_power_cuts)
    require_postgres()
    from twisted_games.store.postgres.store import PostgresStore

    return PostgresStore(place, survive_power_cuts)


def reading(place: str) -> AbstractContextManager[Archive]:
    """Check the store, and read it, changing nothing."""
    if not is_address(place):
        return sqlite.reading(place)
    require_postgres()
    from twisted_games.store.postgres import reading as postgres

    return postgres.reading(place)


def require_postgres() -> None:
    try:
        import_module("psycopg")
    except ImportError:
        raise StoreError(
            "a PostgreSQL store needs an extra: pip install 'twisted_games[postgres]'"
        ) from None

"""From a store's place, which is a path or a database's address, to the store."""

from contextlib import AbstractContextManager
from importlib import import_module

from twisted_games.store.address import is_address
from twisted_games.store.archive import Archive
from twisted_games.store.interface import IStore, StoreError
from twisted_games.store.sqlite import reading as sqlite_reading
from twisted_games.store.sqlite.store import SQLiteStore


def store_at(place: str, survive_power_cuts: bool = True) -> IStore:
    """Return the right kind of store for `place`, without opening anything."""
    if not is_address(place):
        return SQLiteStore(place, survive_power_cuts)
    _require_psycopg()
    from twisted_games.store.postgres.store import PostgresStore

    return PostgresStore(place, survive_power_cuts)


def reading(place: str) -> AbstractContextManager[Archive]:
    """Check the store at `place`, and give its archive. The store is not changed."""
    if not is_address(place):
        return sqlite_reading.reading(place)
    _require_psycopg()
    from twisted_games.store.postgres import reading as postgres_reading

    return postgres_reading.reading(place)


def _require_psycopg() -> None:
    try:
        import_module("psycopg")
    except ImportError:
        raise StoreError(
            "a PostgreSQL store needs an extra: pip install 'twisted_games[postgres]'"
        ) from None

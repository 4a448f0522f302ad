"""Copying a store as of one moment, while its server goes on."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from tempfile import mkstemp

from twisted_games.store.interface import StoreError
from twisted_games.store.sqlite import schema
from twisted_games.store.sqlite.reading import explained

#: SQLite's instructions between two reports of progress.
_STRIDE = 100_000


def copy(path: str, to: str, report: Callable[[float], None]) -> None:
    schema.check_header(path)
    with new_file(to) as partial:
        _vacuum(path, partial, report)


@contextmanager
def new_file(to: str) -> Iterator[str]:
    """Gives a private file to fill, which then becomes `to`: whole, or not at all."""
    # A log left by an earlier store there would be read as a part of the copy.
    for taken in to, f"{to}-wal", f"{to}-journal":
        if os.path.lexists(taken):
            raise StoreError(f"{taken} exists, and a copy never overwrites")
    folder, name = os.path.split(os.path.abspath(to))
    partial = ""
    try:
        file, partial = mkstemp(prefix=f"{name}.", suffix=".partial", dir=folder)
        with open(file, "rb+") as written:
            yield partial
            os.fsync(written.fileno())
        open(to, "x").close()
        os.replace(partial, to)
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StoreError(f"cannot write {to}: {cause}") from None
    finally:
        with suppress(OSError):
            os.remove(partial)


def _vacuum(path: str, to: str, report: Callable[[float], None]) -> None:
    with explained(path):
        db = schema.open_read_only(path)
    with closing(db):
        with explained(path):
            schema.check(db, path)
            (size,) = db.execute(
                "SELECT (page_count - freelist_count) * page_size "
                "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            ).fetchone()
        db.set_progress_handler(
            lambda: report(min(1, os.path.getsize(to) / size)), _STRIDE
        )
        try:
            db.execute("VACUUM INTO ?", (to,))
        except sqlite3.OperationalError as error:
            if str(error) == "interrupted":  # Ctrl-C, which landed in the report.
                raise KeyboardInterrupt from None
            raise
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{path} is damaged: {error}") from None

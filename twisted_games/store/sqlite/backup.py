"""Copying a store as of one moment, while its server goes on."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import mkstemp
from typing import NamedTuple

from twisted_games.store.interface import StoreError
from twisted_games.store.sqlite import schema
from twisted_games.store.sqlite.reading import explained, opened
from twisted_games.store.sqlite.rescue import rescue
from twisted_games.text import clean

#: SQLite's instructions between two reports of progress.
_STRIDE = 100_000


class Copied(NamedTuple):
    #: The first fault that was found in the original, if any.
    damage: str = ""
    #: The tables of which the copy may lack rows.
    incomplete: Sequence[str] = ()


def copy(path: str, to: str, report: Callable[[float], None]) -> Copied:
    """The copy has the format of the original, and none of its damaged pages."""
    with opened(path) as db, new_file(to) as partial:
        with explained(path):
            damage = schema.damage(db)
        if not damage:
            _vacuum(db, partial, report)
            return Copied()
        try:
            db.execute("BEGIN")
            return Copied(clean(damage), rescue(db, partial))
        except (sqlite3.DatabaseError, UnicodeError, TypeError) as error:
            if not schema.is_damage(error):
                raise
            raise StoreError(f"{path} is damaged beyond rescue: {error}") from None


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
    except (OSError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "strerror", None) or error
        raise StoreError(f"cannot write {to}: {cause}") from None
    finally:
        with suppress(OSError):
            os.remove(partial)


def _vacuum(db: sqlite3.Connection, to: str, report: Callable[[float], None]) -> None:
    (size,) = db.execute(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).fetchone()
    db.set_progress_handler(lambda: report(min(1, os.path.getsize(to) / size)), _STRIDE)
    try:
        db.execute("PRAGMA secure_delete = ON")  # The new file inherits it.
        db.execute("VACUUM INTO ?", (to,))
    except sqlite3.OperationalError as error:
        if str(error) == "interrupted":  # Ctrl-C, which landed in the report.
            raise KeyboardInterrupt from None
        raise

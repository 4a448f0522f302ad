"""Reading a store, which is safe while a server writes to it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Lock
from typing import Any

from msgspec.json import decode
from zope.interface import implementer

from twisted_games.engine.match import Step
from twisted_games.events import End
from twisted_games.lobby.records import (
    MatchRecord,
    MemberRecord,
    RoomRecord,
    SavedRoom,
)
from twisted_games.store.interface import IArchive, StoreError
from twisted_games.store.sqlite import schema

_MATCHES = (
    "SELECT number, id, game, names, options, private, ended, winners, reason "
    "FROM matches "
)


@implementer(IArchive)
class Archive:
    """The questions that can be put to a store."""

    def __init__(self, db: sqlite3.Connection, path: str) -> None:
        self._db = db
        self._path = path
        self._one_reader = Lock()

    def close(self) -> None:
        with self._one_reader:
            self._db.close()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with self._one_reader, _explained(self._path):
            yield self._db

    def history(self, most: int, private: bool = False) -> list[MatchRecord]:
        query = (
            "WHERE private = ? AND ended IS NOT NULL "
            "ORDER BY ended DESC, number DESC LIMIT ?"
        )
        with self._reading() as db:
            return [*map(_record, db.execute(_MATCHES + query, (private, most)))]

    def finished(self, id: str, most: int) -> tuple[MatchRecord, list[Step]] | None:
        query = "WHERE id = ? AND ended IS NOT NULL"
        with self._reading() as db:
            rows = db.execute(_MATCHES + query, (id,)).fetchall()
            return (_record(rows[0]), _steps(db, rows[0][0], most)) if rows else None

    def rooms(self) -> list[SavedRoom]:
        """The rooms that were open, the one with the newest match first."""
        members, saved = defaultdict(list), []
        with self._reading() as db:
            for key, id, name, kind, seated in db.execute(
                "SELECT key, room, name, kind, seated FROM members"
            ):
                members[id].append(MemberRecord(key, id, name, kind, bool(seated)))
            for row in db.execute(
                "SELECT id, code, name, clock, host, match FROM rooms "
                "ORDER BY match DESC"
            ).fetchall():
                room = RoomRecord(*row)
                found = db.execute(_MATCHES + "WHERE number = ?", (room.match,))
                match, steps = _record(found.fetchone()), _steps(db, room.match)
                saved.append(SavedRoom(room, members[room.id], match, steps))
        return saved


def _steps(db: sqlite3.Connection, match: int, most: int = -1) -> list[Step]:
    return db.execute(
        "SELECT seat, kind, move, draws, mark FROM steps "
        "WHERE match = ? ORDER BY step LIMIT ?",
        (match, most),
    ).fetchall()


def _record(row: Any) -> MatchRecord:
    try:
        number, id, game, names, options, private, ended, winners, reason = row
        return MatchRecord(
            number,
            id,
            game,
            decode(names, type=tuple[str, ...]),
            decode(options, type=dict[str, str]),
            bool(private),
            End(decode(winners, type=tuple[int, ...]), reason) if reason else None,
            ended,
        )
    except (TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a match is missing or unreadable") from error


@contextmanager
def reading(path: str) -> Iterator[Archive]:
    """Check the store at `path`, and read it."""
    schema.check_header(path)
    with _explained(path), closing(schema.open_read_only(path)) as db:
        schema.check(db, path)
        yield Archive(db, path)


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        passing = isinstance(error, sqlite3.OperationalError)
        damaged = not passing or "no such" in str(error)
        verdict = "is damaged" if damaged else "cannot be read"
        raise StoreError(f"{path} {verdict}: {error}") from None

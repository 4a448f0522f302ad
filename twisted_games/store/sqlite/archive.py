"""Reading a store, which is safe while a server writes to it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.json import decode

from twisted_games.engine.match import Step
from twisted_games.events import End
from twisted_games.lobby.records import (
    MatchRecord,
    MemberRecord,
    RoomRecord,
    SavedRoom,
)
from twisted_games.store.sqlite.schema import StoreError, open_read_only

_MATCHES = (
    "SELECT number, id, game, names, options, private, ended, winners, reason "
    "FROM matches "
)


class Archive:
    """The questions that can be put to a store."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def last_number(self) -> int:
        return int(
            self._db.execute("SELECT max(number) FROM matches").fetchone()[0] or 0
        )

    def history(self, most: int, private: bool = False) -> list[MatchRecord]:
        """The newest finished matches of public rooms, or of private ones."""
        query = (
            "WHERE private = ? AND ended IS NOT NULL "
            "ORDER BY ended DESC, number DESC LIMIT ?"
        )
        return [*map(_record, self._db.execute(_MATCHES + query, (private, most)))]

    def finished(self, id: str) -> MatchRecord | None:
        """The match with this id, unless it is still running."""
        query = "WHERE id = ? AND ended IS NOT NULL"
        row = self._db.execute(_MATCHES + query, (id,)).fetchone()
        return _record(row) if row else None

    def steps(self, record: MatchRecord, most: int = -1) -> list[Step]:
        return self._db.execute(
            "SELECT seat, kind, move, draws, mark FROM steps "
            "WHERE match = ? ORDER BY step LIMIT ?",
            (record.number, most),
        ).fetchall()

    def rooms(self) -> list[SavedRoom]:
        """The rooms that were open, the one with the newest match first."""
        members = defaultdict(list)
        for key, id, name, kind, seated in self._db.execute(
            "SELECT key, room, name, kind, seated FROM members"
        ):
            members[id].append(MemberRecord(key, id, name, kind, bool(seated)))
        saved = []
        for row in self._db.execute(
            "SELECT id, code, name, clock, host, match FROM rooms ORDER BY match DESC"
        ).fetchall():
            room = RoomRecord(*row)
            found = self._db.execute(_MATCHES + "WHERE number = ?", (room.match,))
            match = _record(found.fetchone())
            saved.append(SavedRoom(room, members[room.id], match, self.steps(match)))
        return saved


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
    """Read the store at `path`. Whatever is wrong with it is a StoreError."""
    try:
        db = open_read_only(path)
        try:
            yield Archive(db)
        finally:
            db.close()
    except sqlite3.DatabaseError as error:
        passing = isinstance(error, sqlite3.OperationalError)
        damaged = not passing or "no such" in str(error)
        verdict = "is damaged" if damaged else "cannot be read"
        raise StoreError(f"{path} {verdict}: {error}") from None

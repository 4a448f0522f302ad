"""Reading a store, which is safe while a server writes to it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Lock
from typing import Any

from msgspec import DecodeError
from msgspec.json import decode
from zope.interface import implementer

from twisted_games.engine.steps import Step
from twisted_games.events import End, Rating
from twisted_games.lobby.records import (
    MatchRecord,
    MemberRecord,
    Results,
    RoomRecord,
    SavedAccounts,
    SavedRoom,
)
from twisted_games.store.interface import IArchive, StoreError
from twisted_games.store.sqlite import accounts, format_1, schema

_MATCHES = (
    "SELECT number, id, game, names, options, private, ended, winners, reason, {} "
    "FROM matches "
)
_SINCE_FORMAT_1 = "version, tie, last_view, scores, stood_in, rated, ratings"


@implementer(IArchive)
class Archive:
    """The questions that can be put to a store of any format."""

    def __init__(self, db: sqlite3.Connection, path: str) -> None:
        self._db = db
        self._path = path
        self._one_reader = Lock()
        self._is_old = schema.format_of(db) == 1
        later = format_1.LACKING if self._is_old else _SINCE_FORMAT_1
        self._matches = _MATCHES.format(later)

    def close(self) -> None:
        with self._one_reader:
            self._db.close()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with self._one_reader, explained(self._path):
            yield self._db

    def history(
        self,
        most: int,
        private: bool = False,
        *,
        player: str = "",
        game: str = "",
        before: str = "",
    ) -> list[MatchRecord] | None:
        if player:
            query = "JOIN seats ON match = number WHERE player = :player"
            earlier, order = "match < :number", "match DESC"
        else:
            query = "WHERE private = :private"
            earlier = "(ended, number) < (:ended, :number)"
            order = "ended DESC, number DESC"
        query += " AND ended IS NOT NULL" + (" AND game = :game" if game else "")
        values = {"most": most, "private": private, "player": player, "game": game}
        with self._reading() as db:
            if before:
                if (last := self._finished(db, before)) is None:
                    return None
                query += f" AND {earlier}"
                values |= {"ended": last.ended, "number": last.number}
            query += f" ORDER BY {order} LIMIT :most"
            return [*map(_record, db.execute(self._matches + query, values))]

    def finished(self, id: str, most: int) -> tuple[MatchRecord, list[Step]] | None:
        with self._reading() as db:
            record = self._finished(db, id)
            return (record, _steps(db, record.number, most)) if record else None

    def _finished(self, db: sqlite3.Connection, id: str) -> MatchRecord | None:
        query = self._matches + "WHERE id = ? AND ended IS NOT NULL"
        return next(map(_record, db.execute(query, (id,)).fetchall()), None)

    def accounts(self) -> SavedAccounts:
        with self._reading() as db:
            return accounts.read(db)

    def password(self, name: str) -> str | None:
        with self._reading() as db:
            return accounts.password(db, name)

    def top(self, game: str, most: int) -> list[Results]:
        with self._reading() as db:
            return accounts.top(db, game, most)

    def rooms(self) -> list[SavedRoom]:
        """The rooms that were open, the oldest first."""
        members, saved = defaultdict(list), []
        with self._reading() as db:
            later = "" if self._is_old else ", account, login"
            for row in db.execute(f"SELECT key, room, name, kind{later} FROM members"):
                members[row[1]].append(MemberRecord(*row))
            for room in sorted(self._rooms(db), key=lambda r: (r.opened, r.match or 0)):
                match, steps = None, []
                if room.match is not None:
                    query = self._matches + "WHERE number = ?"
                    match = _record(db.execute(query, (room.match,)).fetchone())
                    match.players = self._players(db, room, len(match.names))
                    steps = _steps(db, room.match)
                saved.append(SavedRoom(room, members[room.id], match, steps))
        return saved

    def _players(
        self, db: sqlite3.Connection, room: RoomRecord, size: int
    ) -> tuple[str, ...]:
        if self._is_old:
            ids = {seat: id for id, seat in room.players}
        else:
            query = "SELECT seat, player FROM seats WHERE match = ?"
            ids = dict(db.execute(query, (room.match,)).fetchall())
        return tuple([ids.get(seat, "") for seat in range(size)])

    def _rooms(self, db: sqlite3.Connection) -> list[RoomRecord]:
        try:
            if self._is_old:
                return format_1.rooms(db)
            rows = db.execute("SELECT record FROM rooms")
            return [decode(record, type=RoomRecord) for (record,) in rows]
        except (TypeError, ValueError, DecodeError) as error:
            raise sqlite3.DatabaseError("a room is missing or unreadable") from error


def _steps(db: sqlite3.Connection, match: int, most: int = -1) -> list[Step]:
    return db.execute(
        "SELECT seat, kind, move, draws, mark FROM steps "
        "WHERE match = ? ORDER BY step LIMIT ?",
        (match, most),
    ).fetchall()


def _record(row: Any) -> MatchRecord:
    try:
        number, id, game, names, options, private, ended, winners, reason = row[:9]
        version, tie, last_view, scores, stood_in, rated, ratings = row[9:]
        end = reason and End(
            decode(winners, type=tuple[int, ...]),
            reason,
            decode(scores or "[]", type=tuple[int | float, ...]),
            decode(stood_in or "[]", type=tuple[int, ...]),
            ratings=decode(ratings or "[]", type=tuple[Rating, ...]),
        )
        return MatchRecord(
            number,
            id,
            game,
            decode(names, type=tuple[str, ...]),
            decode(options, type=dict[str, str]),
            bool(private),
            version,
            end or None,
            ended,
            bool(tie),
            last_view,
            bool(rated),
        )
    except (TypeError, ValueError, DecodeError) as error:
        raise sqlite3.DatabaseError("a match is missing or unreadable") from error


@contextmanager
def reading(path: str) -> Iterator[Archive]:
    """Check the store at `path`, and read it."""
    schema.check_header(path)
    with explained(path), closing(schema.open_read_only(path)) as db:
        schema.check(db, path)
        yield Archive(db, path)


@contextmanager
def explained(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        passing = isinstance(error, sqlite3.OperationalError)
        damaged = not passing or "no such" in str(error)
        verdict = "is damaged" if damaged else "cannot be read"
        raise StoreError(f"{path} {verdict}: {error}") from None

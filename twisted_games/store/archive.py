"""Reading a store, which is safe while a server writes to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Lock

from msgspec import DecodeError
from msgspec.json import decode
from zope.interface import implementer

from twisted_games.engine.steps import Step
from twisted_games.events import End, Rating
from twisted_games.lobby.records import (
    AccountRecord,
    MatchRecord,
    MemberRecord,
    PastSeat,
    Results,
    RoomRecord,
    SavedAccounts,
    SavedRoom,
)
from twisted_games.store import accounts, forgetting
from twisted_games.store.interface import IArchive
from twisted_games.store.sql import ALL, Damaged, Database, Row, records

_MATCH = "number, id, game, names, options, private, ended, winners, reason"
_STEP = "seat, kind, move, draws, mark"
_IN_ROOMS = "IN (SELECT match FROM rooms)"


@implementer(IArchive)
class Archive:
    """`lend` gives the database for a while, and turns its errors into StoreError."""

    #: The columns that came with format 2.
    _later = "version, tie, last_view, scores, stood_in, rated, ratings"
    _later_of_members = "account, login"

    def __init__(self, lend: Callable[[], AbstractContextManager[Database]]) -> None:
        self._lend = lend
        self._one_reader = Lock()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._one_reader, self._lend() as db:
            yield db

    def history(
        self,
        most: int,
        private: bool = False,
        *,
        player: str = "",
        game: str = "",
        before: str = "",
    ) -> list[MatchRecord] | None:
        values: list[object] = [player or int(private)]
        if player:
            query, order = "JOIN seats ON match = number WHERE player = ?", "match DESC"
        else:
            query, order = "WHERE private = ?", "ended DESC, number DESC"
        if game:
            query += " AND game = ?"
            values.append(game)
        with self.reading() as db:
            if before:
                if (last := self._finished(db, before)) is None:
                    return None
                query += " AND match < ?" if player else " AND (ended, number) < (?, ?)"
                values += [last.number] if player else [last.ended, last.number]
            query += f" AND ended IS NOT NULL ORDER BY {order} LIMIT ?"
            return self._matches(db, query, *values, _limit(most))

    def finished(self, id: str, most: int) -> tuple[MatchRecord, list[Step]] | None:
        with self.reading() as db:
            if (record := self._finished(db, id)) is None:
                return None
            query = f"SELECT {_STEP} FROM steps WHERE match = ? ORDER BY step LIMIT ?"
            return record, db.execute(query, (record.number, _limit(most))).fetchall()

    def _finished(self, db: Database, id: str) -> MatchRecord | None:
        found = self._matches(db, "WHERE id = ? AND ended IS NOT NULL", id)
        return found[0] if found else None

    def _matches(self, db: Database, which: str, *values: object) -> list[MatchRecord]:
        query = f"SELECT {_MATCH}, {self._later} FROM matches {which}"
        return [*map(_record, db.execute(query, values).fetchall())]

    def accounts(self) -> SavedAccounts:
        with self.reading() as db:
            return accounts.read(db)

    def has_accounts(self) -> bool:
        with self.reading() as db:
            return bool(db.execute("SELECT 1 FROM accounts LIMIT 1").fetchall())

    def account(self, name: str) -> AccountRecord | None:
        with self.reading() as db:
            return accounts.named(db, name)

    def past_seats(self, account: AccountRecord) -> list[PastSeat]:
        with self.reading() as db:
            return forgetting.past_seats(db, account)

    def unreported(self) -> list[MatchRecord]:
        which = "WHERE number IN (SELECT match FROM unreported) ORDER BY ended"
        with self.reading() as db:
            return self._matches(db, which)

    def top(self, game: str, most: int) -> list[Results]:
        with self.reading() as db:
            return accounts.top(db, game, most)

    def rooms(self) -> list[SavedRoom]:
        """The rooms that were open, the oldest first. Nobody may be writing."""
        members, saved = defaultdict(list), []
        with self.reading() as db:
            query = f"SELECT key, room, name, kind, {self._later_of_members}"
            for row in db.execute(f"{query} FROM members").fetchall():
                members[row[1]].append(MemberRecord(*row))
            rooms = self._rooms(db)
            matches, steps = self._matches_of(db, rooms), _steps_in_rooms(db)
            for room in sorted(rooms, key=lambda r: (r.opened, r.match or 0)):
                if room.match not in matches:
                    raise Damaged("a room's match is missing")
                match = matches[room.match]
                saved.append(
                    SavedRoom(room, members[room.id], match, steps[room.match])
                )
        return saved

    def _matches_of(
        self, db: Database, rooms: list[RoomRecord]
    ) -> dict[int | None, MatchRecord | None]:
        ids = self._seats(db, rooms)
        matches: dict[int | None, MatchRecord | None] = {None: None}
        for match in self._matches(db, f"WHERE number {_IN_ROOMS}"):
            seats = range(len(match.names))
            match.players = tuple([ids.get((match.number, s), "") for s in seats])
            matches[match.number] = match
        return matches

    def _rooms(self, db: Database) -> list[RoomRecord]:
        return records(db, RoomRecord, "SELECT record FROM rooms")

    def _seats(self, db: Database, rooms: list[RoomRecord]) -> dict[Row, str]:
        """The players' ids, by match and seat."""
        query = f"SELECT match, seat, player FROM seats WHERE match {_IN_ROOMS}"
        return {row[:2]: row[2] for row in db.execute(query).fetchall()}


def _limit(most: int) -> int:
    return ALL if most < 0 else min(most, ALL)


def _steps_in_rooms(db: Database) -> dict[int | None, list[Step]]:
    steps: dict[int | None, list[Step]] = defaultdict(list)
    query = f"SELECT match, {_STEP} FROM steps WHERE match {_IN_ROOMS}"
    for row in db.execute(f"{query} ORDER BY match, step").fetchall():
        steps[row[0]].append(row[1:])
    return steps


def _record(row: Row) -> MatchRecord:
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
        raise Damaged("a match is unreadable") from error

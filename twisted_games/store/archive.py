"""Reading a store, which is safe while a server writes to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Lock

from zope.interface import implementer

from twisted_games.engine.steps import Step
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
from twisted_games.store import accounts, forgetting, parsing
from twisted_games.store.interface import IArchive
from twisted_games.store.sql import ALL, Database, Row

_MATCH = "number, id, game, names, options, private, ended, winners, reason"
_STEP = "step, seat, kind, move, draws, mark"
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
            rows = db.execute(query, (record.number, _limit(most))).fetchall()
        return record, parsing.steps(rows)

    def _finished(self, db: Database, id: str) -> MatchRecord | None:
        found = self._matches(db, "WHERE id = ? AND ended IS NOT NULL", id)
        return found[0] if found else None

    def _matches(self, db: Database, which: str, *values: object) -> list[MatchRecord]:
        query = f"SELECT {_MATCH}, {self._later} FROM matches {which}"
        return [*map(parsing.match, db.execute(query, values).fetchall())]

    def accounts(self) -> SavedAccounts:
        with self.reading() as db:
            return accounts.read(db)

    def check_accounts(self) -> None:
        """Raise StoreError if an account, a result or a ban is unreadable."""
        with self.reading() as db:
            accounts.read_records(db)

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
            return [match for match in self._matches(db, which) if not match.is_damaged]

    def top(self, game: str, most: int) -> list[Results]:
        with self.reading() as db:
            return accounts.top(db, game, most)

    def leaders_games(self) -> list[str]:
        return []

    def rooms(self) -> list[SavedRoom]:
        """The rooms that were open, the oldest first. Nobody may be writing."""
        with self.reading() as db:
            members = self._members(db)
            rooms = self._rooms(db)
            matches = self._matches_of(db, rooms)
            steps = _steps_in_rooms(db)
        saved = []
        for room in sorted(rooms, key=lambda r: (r.opened, r.match or 0)):
            own, match = members[room.id], matches.get(room.match)
            readable = [member for member in own if member is not None]
            damage = ""
            if not room.code:
                damage = "its room is unreadable"
            elif len(readable) < len(own):
                damage = "one of its members is unreadable"
            elif room.match is not None and (match is None or match.is_damaged):
                damage = "its match is missing or unreadable"
            own_steps = parsing.steps(steps[room.match])
            saved.append(SavedRoom(room, readable, match, own_steps, damage))
        return saved

    def _members(self, db: Database) -> dict[str, list[MemberRecord | None]]:
        """By their room's id. One that is unreadable is None."""
        members = defaultdict(list)
        query = f"SELECT key, room, name, kind, {self._later_of_members} FROM members"
        for row in db.execute(query).fetchall():
            members[row[1]].append(parsing.member(row))
        return members

    def _matches_of(
        self, db: Database, rooms: list[RoomRecord]
    ) -> dict[int | None, MatchRecord]:
        ids = self._seats(db, rooms)
        matches: dict[int | None, MatchRecord] = {}
        for match in self._matches(db, f"WHERE number {_IN_ROOMS}"):
            seats = range(len(match.names))
            match.players = tuple([ids.get((match.number, s), "") for s in seats])
            matches[match.number] = match
        return matches

    def _rooms(self, db: Database) -> list[RoomRecord]:
        """One that is unreadable has only its id and its match, and no code."""
        rooms = []
        query = "SELECT id, match, record FROM rooms"
        for id, match, record in db.execute(query).fetchall():
            room = parsing.room(record)
            if room is None or (room.id, room.match) != (id, match):
                number = match if isinstance(match, int) else None
                room = RoomRecord(str(id), "", "", "", {}, "", [], number)
            rooms.append(room)
        return rooms

    def _seats(self, db: Database, rooms: list[RoomRecord]) -> dict[Row, str]:
        """The players' ids, by match and seat."""
        query = f"SELECT match, seat, player FROM seats WHERE match {_IN_ROOMS}"
        return {row[:2]: str(row[2]) for row in db.execute(query).fetchall()}


def _limit(most: int) -> int:
    return ALL if most < 0 else min(most, ALL)


def _steps_in_rooms(db: Database) -> dict[int | None, list[Row]]:
    steps: dict[int | None, list[Row]] = defaultdict(list)
    query = f"SELECT match, {_STEP} FROM steps WHERE match {_IN_ROOMS}"
    for row in db.execute(f"{query} ORDER BY match, step").fetchall():
        steps[row[0]].append(row[1:])
    return steps

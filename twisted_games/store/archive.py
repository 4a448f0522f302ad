"""
Reading a store of either kind: its history, its accounts, and the rooms at a start.

An archive has a connection of its own, so it can be read in a thread while the server
goes on writing. `IArchive` gives the contract of the methods that the server uses.
"""

import re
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
from twisted_games.store import accounts, forgetting, rows
from twisted_games.store.interface import IArchive
from twisted_games.store.sql import NO_LIMIT, Database, Row

#: The ids of the people in matches, by a match's number and a seat.
PlayerIds = dict[tuple[int | None, int | None], str]
#: Rooms' members, by the id of the room. A member who is unreadable is None.
MembersByRoom = defaultdict[str, list[MemberRecord | None]]

#: No index has the players' names, so only this many recent matches are searched.
SEARCHED_BY_NAME = 100_000
#: Guests' numbers rise with time, so the highest is in one of the latest matches.
_SEARCHED_FOR_GUESTS = 5_000
_GUESTS_NUMBER = re.compile(r'"guest-([0-9]{1,9})"')

_STEP_COLUMNS = "step, seat, kind, move, draws, mark"
_IS_RECENT = "number > (SELECT max(number) FROM matches) - ?"
_IN_AN_OPEN_ROOM = "IN (SELECT match FROM rooms)"


@implementer(IArchive)
class Archive:
    """
    Reads a store through `borrow`, from one thread at a time.

    `borrow` gives a connection for the length of a `with` block, and turns the block's
    database errors into StoreError.
    """

    #: A subclass for an older format selects constants for the columns that it lacks.
    _MATCH_COLUMNS = ", ".join(rows.MatchRow._fields)
    _MEMBER_COLUMNS = "key, room, name, kind, account, login"

    def __init__(self, borrow: Callable[[], AbstractContextManager[Database]]) -> None:
        self._borrow = borrow
        self._one_reader = Lock()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """Give the connection, once no other thread is using it."""
        with self._one_reader, self._borrow() as db:
            yield db

    # Finished matches

    def history(
        self,
        most: int,
        private: bool = False,
        *,
        player: str = "",
        game: str = "",
        name: str = "",
        before: str = "",
    ) -> list[MatchRecord] | None:
        """Return finished matches, the newest first, or None if `before` is unknown."""
        # Each of the two orders is that of an index, so that no list needs sorting.
        values: list[object]
        if player:
            clauses = "JOIN seats ON match = number WHERE player = ?"
            values = [player]
            order = "match DESC"
        else:
            clauses = "WHERE private = ?"
            values = [int(private)]
            order = "ended DESC, number DESC"
        if game:
            clauses += " AND game = ?"
            values.append(game)
        if name:
            patterns = _patterns_for(name)
            has_name = ["lower(names) LIKE lower(?) ESCAPE '!'"] * len(patterns)
            clauses += f" AND {_IS_RECENT} AND ({' OR '.join(has_name)})"
            values += [SEARCHED_BY_NAME, *patterns]

        with self.reading() as db:
            if before:
                last_listed = self._finished_match(db, before)
                if last_listed is None:
                    return None
                if player:
                    clauses += " AND match < ?"
                    values.append(last_listed.number)
                else:
                    clauses += " AND (ended, number) < (?, ?)"
                    values += [last_listed.ended, last_listed.number]
            clauses += f" AND ended IS NOT NULL ORDER BY {order} LIMIT ?"
            return self._select_matches(db, clauses, *values, _limit(most))

    def finished(self, id: str, most: int) -> tuple[MatchRecord, list[Step]] | None:
        """Return a finished match and up to `most` steps. None if there is none."""
        with self.reading() as db:
            match = self._finished_match(db, id)
            if match is None:
                return None
            found = db.execute(
                f"SELECT {_STEP_COLUMNS} FROM steps WHERE match = ? "
                "ORDER BY step LIMIT ?",
                (match.number, _limit(most)),
            ).fetchall()
        return match, rows.read_steps(found)

    def failed_step(self, id: str) -> Step | None:
        """Return the step in which a finished match's game failed, if there is one."""
        query = (
            f"SELECT {_STEP_COLUMNS} FROM steps "
            "WHERE match = (SELECT number FROM matches WHERE id = ?) "
            "ORDER BY step DESC LIMIT 1"
        )
        with self.reading() as db:
            found = db.execute(query, (id,)).fetchall()
        return rows.read_failed_step(found[0]) if found else None

    def last_guest_number(self) -> int:
        """Return the highest number in a recent guest's name, such as 7 for guest-7."""
        query = f"SELECT names FROM matches WHERE {_IS_RECENT}"
        with self.reading() as db:
            found = db.execute(query, (_SEARCHED_FOR_GUESTS,)).fetchall()
        names = "".join(str(names) for (names,) in found)
        return max(map(int, _GUESTS_NUMBER.findall(names)), default=0)

    def unreported(self) -> list[MatchRecord]:
        """Return the matches that `on_result` is still owed, except damaged ones."""
        clauses = "WHERE number IN (SELECT match FROM unreported) ORDER BY ended"
        with self.reading() as db:
            matches = self._select_matches(db, clauses)
        return [match for match in matches if not match.is_damaged]

    def _finished_match(self, db: Database, id: str) -> MatchRecord | None:
        found = self._select_matches(db, "WHERE id = ? AND ended IS NOT NULL", id)
        return found[0] if found else None

    def _select_matches(
        self, db: Database, clauses: str, *values: object
    ) -> list[MatchRecord]:
        query = f"SELECT {self._MATCH_COLUMNS} FROM matches {clauses}"
        found = db.execute(query, values).fetchall()
        return [rows.read_match(rows.MatchRow(*row)) for row in found]

    # Accounts

    def accounts(self) -> SavedAccounts:
        """Return all accounts, results, bans and visits, for a lobby that starts."""
        with self.reading() as db:
            return accounts.read_all(db)

    def check_accounts(self) -> None:
        """Raise StoreError if an account, a result or a ban is unreadable."""
        with self.reading() as db:
            accounts.read_without_visits(db)

    def has_accounts(self) -> bool:
        """Whether anybody has registered. No account is decoded for this."""
        with self.reading() as db:
            return bool(db.execute("SELECT 1 FROM accounts LIMIT 1").fetchall())

    def account(self, name: str) -> AccountRecord | None:
        """Return the account that has this name, however it is capitalised."""
        with self.reading() as db:
            return accounts.named(db, name)

    def past_seats(self, account: AccountRecord) -> list[PastSeat]:
        """Return the account's seats in finished matches, and guests' of its name."""
        with self.reading() as db:
            return forgetting.past_seats(db, account)

    def top(self, game: str, most: int) -> list[Results]:
        """Return the results of a game's best accounts, leaving banned ones out."""
        with self.reading() as db:
            return accounts.top(db, game, most)

    def leaders_games(self) -> list[str]:
        """Return no names, since only a cluster's store has a leader."""
        return []

    # Open rooms

    def rooms(self) -> list[SavedRoom]:
        """
        Return the rooms that were open, the oldest first.

        This takes several queries, so nobody may be writing to the store meanwhile.
        """
        with self.reading() as db:
            members_by_room = self._members_by_room(db)
            rooms = self._open_rooms(db)
            matches = self._matches_of_rooms(db, rooms)
            step_rows = _step_rows_of_rooms(db)

        saved = []
        for room in sorted(rooms, key=lambda room: (room.opened, room.match or 0)):
            members = members_by_room[room.id]
            match = matches.get(room.match)
            saved.append(
                SavedRoom(
                    room=room,
                    members=[member for member in members if member is not None],
                    match=match,
                    steps=rows.read_steps(step_rows[room.match]),
                    damage=_damage(room, members, match),
                )
            )
        return saved

    def _members_by_room(self, db: Database) -> MembersByRoom:
        members: MembersByRoom = defaultdict(list)
        query = f"SELECT room, {self._MEMBER_COLUMNS} FROM members"
        for room, *columns in db.execute(query).fetchall():
            members[room].append(rows.read_member(tuple(columns)))
        return members

    def _open_rooms(self, db: Database) -> list[RoomRecord]:
        rooms = []
        query = "SELECT id, match, record FROM rooms"
        for id, match, record in db.execute(query).fetchall():
            room = rows.read_room(record)
            if room is None or room.id != id or room.match != match:
                room = _unreadable_room(id, match)
            rooms.append(room)
        return rooms

    def _matches_of_rooms(
        self, db: Database, rooms: list[RoomRecord]
    ) -> dict[int | None, MatchRecord]:
        """Return each room's latest match, with its `players`, by its number."""
        ids = self._player_ids(db, rooms)
        matches: dict[int | None, MatchRecord] = {}
        for match in self._select_matches(db, f"WHERE number {_IN_AN_OPEN_ROOM}"):
            seats = range(len(match.names))
            match.players = tuple(ids.get((match.number, seat), "") for seat in seats)
            matches[match.number] = match
        return matches

    def _player_ids(self, db: Database, rooms: list[RoomRecord]) -> PlayerIds:
        query = f"SELECT match, seat, player FROM seats WHERE match {_IN_AN_OPEN_ROOM}"
        found = db.execute(query).fetchall()
        return {(match, seat): str(player) for match, seat, player in found}


def _patterns_for(name: str) -> set[str]:
    """
    Return patterns for a JSON list that has `name`, in the ways that people write it.

    One would do for ASCII, which is the only script whose cases SQLite knows.
    """
    escaped = name.replace("_", "!_")  # A name has neither % nor !.
    spellings = {escaped.lower()}
    if not name.isascii():
        spellings |= {escaped, escaped.upper(), escaped.title(), escaped.capitalize()}
    return {f'%"{spelling}"%' for spelling in spellings}


def _limit(most: int) -> int:
    """Return the LIMIT for `most` rows, where a negative number stands for all."""
    return NO_LIMIT if most < 0 else min(most, NO_LIMIT)


def _step_rows_of_rooms(db: Database) -> defaultdict[int | None, list[Row]]:
    """Return the rows of the steps of each room's latest match, by its number."""
    step_rows: defaultdict[int | None, list[Row]] = defaultdict(list)
    query = (
        f"SELECT match, {_STEP_COLUMNS} FROM steps WHERE match {_IN_AN_OPEN_ROOM} "
        "ORDER BY match, step"
    )
    for match, *columns in db.execute(query).fetchall():
        step_rows[match].append(tuple(columns))
    return step_rows


def _unreadable_room(id: object, match: object) -> RoomRecord:
    """Return what is known of a room without its record. Its empty code marks it."""
    return RoomRecord(
        id=str(id),
        code="",
        name="",
        game="",
        options={},
        host="",
        players=[],
        match=match if isinstance(match, int) else None,
    )


def _damage(
    room: RoomRecord, members: list[MemberRecord | None], match: MatchRecord | None
) -> str:
    """Say what is unreadable about a room, or return an empty string."""
    if not room.code:
        return "its room is unreadable"
    if None in members:
        return "one of its members is unreadable"
    if room.match is not None and (match is None or match.is_damaged):
        return "its match is missing or unreadable"
    return ""

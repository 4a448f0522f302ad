"""Reading a store of format 1, which knew a room's players by their names."""

from collections import defaultdict

from msgspec.json import decode

from twisted_games.lobby.players import player_id
from twisted_games.lobby.records import MemberRecord, RoomRecord
from twisted_games.store.archive import Archive
from twisted_games.store.parsing import UNREADABLE
from twisted_games.store.sql import Damaged, Database, Row, to_json


class OldArchive(Archive):
    _later = "1, 0, NULL, NULL, NULL, 0, NULL"
    _later_of_members = "'', ''"

    def check_accounts(self) -> None:
        """It has none."""

    def _rooms(self, db: Database) -> list[RoomRecord]:
        try:
            return _rooms(db)
        except UNREADABLE as error:
            raise Damaged("a room is missing or unreadable") from error

    def _members(self, db: Database) -> dict[str, list[MemberRecord | None]]:
        """A migration writes rooms and members anew, so it would lose a damaged one."""
        members = super()._members(db)
        if any(None in own for own in members.values()):
            raise Damaged("a member is unreadable")
        return members

    def _seats(self, db: Database, rooms: list[RoomRecord]) -> dict[Row, str]:
        return {(room.match, seat): id for room in rooms for id, seat in room.players}


def _rooms(db: Database) -> list[RoomRecord]:
    seated: dict[str, dict[str, str]] = defaultdict(dict)
    for key, room, name in db.execute(
        "SELECT key, room, name FROM members WHERE seated"
    ).fetchall():
        seated[room][name] = player_id(key)
    records = []
    for id, code, name, clock, host, match, game, names, options, private in db.execute(
        "SELECT rooms.id, code, name, clock, host, match, game, names, options, "
        "private FROM rooms LEFT JOIN matches ON number = match"
    ).fetchall():
        ids = seated[id]
        by_seat = enumerate(decode(names, type=list[str]))
        records.append(
            RoomRecord(
                id,
                code,
                name,
                game,
                decode(options, type=dict[str, str]),
                ids.get(host, ""),
                [(ids[player], seat) for seat, player in by_seat if player in ids],
                match,
                private=bool(private),
                clock=clock,
            )
        )
    return decode(to_json(records), type=list[RoomRecord])  # This checks each field.

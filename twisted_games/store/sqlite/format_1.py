"""
Reading a store of format 1, for the tools and for its migration.

That format has no accounts and no table `seats`. A room has plain columns instead of a
JSON record, and knows its players by their names instead of their ids.

Any damage to a room or a member stops the reading here, and does not only set one room
aside. The migration writes both tables anew, so it would lose what it could not read.
"""

from collections import defaultdict

from msgspec.json import decode

from twisted_games.lobby.players import player_id
from twisted_games.lobby.records import RoomRecord
from twisted_games.store.archive import Archive, MembersByRoom, PlayerIds
from twisted_games.store.sql import UNREADABLE, Damaged, Database, to_json


class Format1Archive(Archive):
    """Gives the matches and rooms of format 1 as today's records."""

    _MATCH_COLUMNS = (
        "number, id, game, names, options, private, ended, winners, reason, "
        "1 AS version, 0 AS tie, NULL AS last_view, NULL AS scores, NULL AS stood_in, "
        "0 AS rated, NULL AS ratings"
    )
    _MEMBER_COLUMNS = "key, room, name, kind, '' AS account, '' AS login"

    def check_accounts(self) -> None:
        """Do nothing, because this format has no accounts."""

    def _open_rooms(self, db: Database) -> list[RoomRecord]:
        try:
            return _read_rooms(db)
        except UNREADABLE as error:
            raise Damaged("a room is missing or unreadable") from error

    def _members_by_room(self, db: Database) -> MembersByRoom:
        members_by_room = super()._members_by_room(db)
        if any(None in members for members in members_by_room.values()):
            raise Damaged("a member is unreadable")
        return members_by_room

    def _player_ids(self, db: Database, rooms: list[RoomRecord]) -> PlayerIds:
        ids: PlayerIds = {}
        for room in rooms:
            for player, seat in room.players:
                ids[room.match, seat] = player
        return ids


def _read_rooms(db: Database) -> list[RoomRecord]:
    ids_by_room: dict[str, dict[str, str]] = defaultdict(dict)
    seated = db.execute("SELECT key, room, name FROM members WHERE seated")
    for key, room, name in seated.fetchall():
        ids_by_room[room][name] = player_id(key)

    found = db.execute(
        "SELECT rooms.id, code, name, clock, host, match, game, names, options, "
        "private FROM rooms LEFT JOIN matches ON number = match"
    ).fetchall()
    rooms = []
    for id, code, name, clock, host, match, game, names, options, private in found:
        ids_by_name = ids_by_room[id]
        players: list[tuple[str, int | None]] = []
        for seat, player in enumerate(decode(names, type=list[str])):
            if player in ids_by_name:
                players.append((ids_by_name[player], seat))
        rooms.append(
            RoomRecord(
                id=id,
                code=code,
                name=name,
                game=game,
                options=decode(options, type=dict[str, str]),
                host=ids_by_name.get(host, ""),
                players=players,
                match=match,
                private=bool(private),
                clock=clock,
            )
        )
    # Making a record checks no types, but decoding one does.
    return decode(to_json(rooms), type=list[RoomRecord])

"""Reading a store of format 1, which knew a room's players by their names."""

import sqlite3
from collections import defaultdict

from msgspec.json import decode

from twisted_games.lobby.players import player_id
from twisted_games.lobby.records import RoomRecord

#: In place of the columns that its matches lack.
LACKING = "1, 0, NULL, NULL, NULL, 0, NULL"


def rooms(db: sqlite3.Connection) -> list[RoomRecord]:
    seated: dict[str, dict[str, str]] = defaultdict(dict)
    for key, room, name in db.execute(
        "SELECT key, room, name FROM members WHERE seated"
    ):
        seated[room][name] = player_id(key)
    records = []
    for id, code, name, clock, host, match, game, names, options, private in db.execute(
        "SELECT rooms.id, code, name, clock, host, match, game, names, options, "
        "private FROM rooms LEFT JOIN matches ON number = match"
    ):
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
    return records

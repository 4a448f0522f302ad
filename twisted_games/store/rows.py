"""The lobby's changes as rows. The caller holds a transaction."""

import sqlite3
import sys
from collections.abc import Sequence
from itertools import chain

from twisted_games.codec import encode
from twisted_games.lobby.records import Changes, MatchRecord, SavedRoom
from twisted_games.store.sqlite import accounts, schema

_ROWS_AT_ONCE = 32


def write(db: sqlite3.Connection, changes: Changes) -> None:
    _insert(db, "INSERT INTO steps", changes.steps)
    _insert(
        db,
        "INSERT INTO matches "
        "(number, id, game, names, options, private, version, rated)",
        [
            (
                m.number,
                m.id,
                m.game,
                _json(m.names),
                _json(m.options),
                int(m.private),
                m.version,
                int(m.rated),
            )
            for m in changes.started
        ],
    )
    _insert_seats(db, changes.started)
    if changes.ended:
        db.executemany(
            "UPDATE matches SET ended = ?, winners = ?, reason = ?, tie = ?, "
            "last_view = ?, scores = ?, stood_in = ?, ratings = ? WHERE number = ?",
            [
                (
                    m.ended,
                    _json(m.end.winners),
                    m.end.reason,
                    int(m.tie),
                    m.last_view,
                    _json(m.end.scores) if m.end.scores else None,
                    _json(m.end.stood_in) if m.end.stood_in else None,
                    _json(m.end.ratings) if m.end.ratings else None,
                    m.number,
                )
                for m in changes.ended
                if m.end
            ],
        )
    if rooms := changes.rooms:
        kept = [(r.id, r.match, _json(r)) for r in rooms.values() if r]
        _insert(db, "INSERT OR REPLACE INTO rooms", kept)
        closed = [(id,) for id in rooms if not rooms[id]]
        db.executemany("DELETE FROM rooms WHERE id = ?", closed)
    if members := changes.members:
        staying = [
            (m.key, m.room, m.name, m.kind, m.account, m.login)
            for m in members.values()
            if m
        ]
        _insert(db, "INSERT OR REPLACE INTO members", staying)
        gone = [(key,) for key in members if not members[key]]
        db.executemany("DELETE FROM members WHERE key = ?", gone)
    if changes.of_accounts:
        accounts.write(db, changes)


def _insert_seats(db: sqlite3.Connection, matches: Sequence[MatchRecord]) -> None:
    seats = [
        (m.number, seat, id) for m in matches for seat, id in enumerate(m.players) if id
    ]
    _insert(db, "INSERT INTO seats", seats)


def migrate(db: sqlite3.Connection, rooms: Sequence[SavedRoom]) -> None:
    """Bring a store of format 1, whose open rooms these are, to today's."""
    for statement in "DROP TABLE rooms", "DROP TABLE members", *schema.SINCE_FORMAT_1:
        db.execute(statement)
    changes = Changes()
    for saved in rooms:
        changes.rooms[saved.room.id] = saved.room
        changes.members |= {member.key: member for member in saved.members}
    write(db, changes)
    _insert_seats(db, [r.match for r in rooms if r.match and r.match.end is None])


def prune(
    db: sqlite3.Connection,
    condition: str,
    bound: float,
    most: int = -1,
    most_steps: int = sys.maxsize,
) -> bool:
    """Delete finished matches that meet `condition`. Returns whether more may."""
    found = db.execute(
        "SELECT number, (SELECT max(step) FROM steps WHERE match = number) "
        f"FROM matches WHERE ended IS NOT NULL AND {condition} LIMIT ?",
        (bound, most),
    ).fetchall()
    for number, last in found:
        first = max(0, (last or 0) - most_steps)
        db.execute("DELETE FROM steps WHERE match = ? AND step >= ?", (number, first))
        if first:  # A long match goes in several parts, from its end.
            return True
        most_steps -= last or 0
        db.execute("DELETE FROM seats WHERE match = ?", (number,))
        db.execute("DELETE FROM matches WHERE number = ?", (number,))
    return len(found) == most


def _insert(
    db: sqlite3.Connection, into: str, rows: Sequence[tuple[object, ...]]
) -> None:
    # Several rows to a statement, which spares Python and SQLite a round each.
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[first : first + _ROWS_AT_ONCE]
        row = f"({','.join('?' * len(some[0]))})"
        values = ",".join([row] * len(some))
        db.execute(f"{into} VALUES {values}", [*chain.from_iterable(some)])


def _json(value: object) -> str:
    return encode(value).decode()

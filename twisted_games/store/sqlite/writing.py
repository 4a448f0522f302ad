"""Saving the lobby's changes in SQLite. The caller holds a transaction."""

import sqlite3
from collections.abc import Sequence
from itertools import chain

from twisted_games.lobby.records import Changes, SavedRoom
from twisted_games.store import accounts, rows
from twisted_games.store.sql import Row
from twisted_games.store.sqlite import schema

_ROWS_AT_ONCE = 32
_START = f"INSERT INTO matches ({', '.join(rows.START)})"
_END = f"UPDATE matches SET {' = ?, '.join(rows.END)} = ? WHERE number = ?"


def write(db: sqlite3.Connection, changes: Changes) -> None:
    _insert(db, "INSERT INTO steps", rows.steps(changes.steps))
    if started := changes.started:
        _insert(db, _START, [*map(rows.start, started)])
        _insert(db, "INSERT INTO seats", rows.seats(started))
    if ended := changes.ended:
        db.executemany(_END, [(*rows.end(match), match.number) for match in ended])
    if rooms := changes.rooms:
        _insert(db, "INSERT OR REPLACE INTO rooms", rows.rooms(rooms))
        db.executemany("DELETE FROM rooms WHERE id = ?", rows.removed(rooms))
    if members := changes.members:
        _insert(db, "INSERT OR REPLACE INTO members", rows.members(members))
        db.executemany("DELETE FROM members WHERE key = ?", rows.removed(members))
    if owed := changes.unreported:
        _insert(db, "INSERT OR REPLACE INTO unreported", rows.unreported(owed))
        db.executemany("DELETE FROM unreported WHERE match = ?", rows.removed(owed))
    if changes.of_accounts:
        accounts.write(db, changes)


def migrate(db: sqlite3.Connection, rooms: Sequence[SavedRoom]) -> None:
    """Bring an older store, whose open rooms these are, to today's format."""
    if schema.format_of(db) == 1:
        _leave_format_1(db, rooms)
    for statement in schema.SINCE_FORMAT_2:
        db.execute(statement)


def _leave_format_1(db: sqlite3.Connection, rooms: Sequence[SavedRoom]) -> None:
    for statement in "DROP TABLE rooms", "DROP TABLE members", *schema.SINCE_FORMAT_1:
        db.execute(statement)
    changes = Changes()
    for saved in rooms:
        changes.rooms[saved.room.id] = saved.room
        changes.members |= {member.key: member for member in saved.members}
    write(db, changes)
    running = [r.match for r in rooms if r.match and r.match.end is None]
    _insert(db, "INSERT INTO seats", rows.seats(running))


def _insert(db: sqlite3.Connection, into: str, added: Sequence[Row]) -> None:
    # Several rows to a statement, which spares Python and SQLite a round each.
    for first in range(0, len(added), _ROWS_AT_ONCE):
        some = added[first : first + _ROWS_AT_ONCE]
        row = f"({','.join('?' * len(some[0]))})"
        values = ",".join([row] * len(some))
        db.execute(f"{into} VALUES {values}", [*chain.from_iterable(some)])

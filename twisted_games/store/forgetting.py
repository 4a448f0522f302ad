"""
Deleting an account, and its name from past matches.

This takes several commits, so that players never wait long. `past_seats` finds where
the name is, `erase` takes it out of a few seats at a time, and `delete_account` comes
last. The caller of those two holds a transaction.

An erased seat keeps its place in the match's result, with an empty name. The match
loses its steps and its last view, since either may show the name.
"""

from collections.abc import Iterator, Sequence
from time import time

from msgspec.json import decode
from msgspec.structs import replace

from twisted_games.lobby.records import AccountRecord, Changes, PastSeat
from twisted_games.names import mentions, name_key
from twisted_games.store import rows
from twisted_games.store.sql import UNREADABLE, Database, select_records, to_json

#: How many seats one set of statements erases.
ERASED_AT_ONCE = 100
_READ_AT_ONCE = 5000


def past_seats(db: Database, account: AccountRecord) -> list[PastSeat]:
    """
    Return the account's seats in finished matches, and guests' seats with its name.

    Its owner may have played as a guest before, so this has to read every match.
    """
    own = db.execute(
        "SELECT match, seat FROM seats JOIN matches ON number = match "
        "WHERE player = ? AND ended IS NOT NULL",
        (account.id,),
    )
    seats = {PastSeat(match, seat) for match, seat in own.fetchall()}
    for match, stored_names in _finished_matches(db):
        seats.update(_seats_called(account.name, match, stored_names))
    return sorted(seats)


def _finished_matches(db: Database) -> Iterator[tuple[int, str]]:
    """Yield each one's number and names. SQL cannot tell which are the same name."""
    last = -1
    while page := db.execute(
        "SELECT number, names FROM matches WHERE number > ? AND ended IS NOT NULL "
        "ORDER BY number LIMIT ?",
        (last, _READ_AT_ONCE),
    ).fetchall():
        yield from page
        last, _ = page[-1]


def erase(db: Database, seats: Sequence[PastSeat]) -> None:
    """Take the names out of these seats, and delete their matches' steps."""
    for first in range(0, len(seats), ERASED_AT_ONCE):
        _erase_some(db, seats[first : first + ERASED_AT_ONCE])


def _erase_some(db: Database, seats: Sequence[PastSeat]) -> None:
    matches = [match for match, _ in seats]
    places = ", ".join("?" * len(matches))
    query = f"SELECT number, names FROM matches WHERE number IN ({places})"
    names_by_match = {
        match: _decode_names(stored_names)
        for match, stored_names in db.execute(query, matches).fetchall()
    }
    for match, seat in seats:
        names = names_by_match.get(match, [])  # The match may have been pruned.
        if seat in range(len(names)):
            names[seat] = ""

    # A match that was set aside has not ended. Without steps it never can, so end it.
    db.executemany(
        "UPDATE matches SET names = ?, last_view = NULL, "
        "ended = coalesce(ended, ?), winners = coalesce(winners, '[]'), "
        "reason = coalesce(reason, 'left') WHERE number = ?",
        [(to_json(names), time(), match) for match, names in names_by_match.items()],
    )
    db.execute(f"DELETE FROM steps WHERE match IN ({places})", matches)
    db.executemany("DELETE FROM seats WHERE match = ? AND seat = ?", seats)


def deletes_an_account(changes: Changes) -> bool:
    """Whether a commit of these changes calls `delete_account`."""
    return None in changes.accounts.values()


def delete_account(db: Database, id: str) -> None:
    """
    Delete an account, its results, and its name wherever that is still left.

    The lobby must already have taken it out of the open rooms, and have saved those.
    """
    query = "SELECT record FROM accounts WHERE id = ?"
    for account in select_records(db, AccountRecord, query, id):
        _remove_from_rooms_set_aside(db, account)
    seats = db.execute("SELECT match, seat FROM seats WHERE player = ?", (id,))
    erase(db, [PastSeat(match, seat) for match, seat in seats.fetchall()])
    db.execute("DELETE FROM results WHERE account = ?", (id,))
    db.execute("DELETE FROM accounts WHERE id = ?", (id,))


def _remove_from_rooms_set_aside(db: Database, account: AccountRecord) -> None:
    """
    The lobby does not hold these rooms, so they have to be changed here.

    The account's owner may be in one as a guest, from before the name was registered.
    """
    own_key = name_key(account.name)
    for key, owner, name in db.execute(
        "SELECT key, account, name FROM members"
    ).fetchall():
        if owner == account.id or name_key(str(name)) == own_key:
            db.execute("DELETE FROM members WHERE key = ?", (key,))

    # A room keeps the name in its title and its match, even after its owner has left.
    rooms = db.execute(
        "SELECT rooms.id, record, match, names FROM rooms "
        "LEFT JOIN matches ON number = match"
    )
    for room_id, record, match, stored_names in rooms.fetchall():
        if stored_names is not None:
            erase(db, _seats_called(account.name, match, stored_names))
        room = rows.read_room(record)
        if room is not None and mentions(room.name, account.name):
            renamed = to_json(replace(room, name=room.code))
            db.execute("UPDATE rooms SET record = ? WHERE id = ?", (renamed, room_id))


def _seats_called(name: str, match: int, stored_names: str) -> list[PastSeat]:
    key = name_key(name)
    return [
        PastSeat(match, seat)
        for seat, seats_name in enumerate(_decode_names(stored_names))
        if name_key(seats_name) == key
    ]


def _decode_names(stored_names: str) -> list[str]:
    """Damaged names count as none, so that erasing one seat erases them all."""
    try:
        return decode(stored_names, type=list[str])
    except UNREADABLE:
        return []

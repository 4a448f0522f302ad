"""
Deleting an account, and its name from past matches.

An erased seat keeps its place in the match's result, with an empty name. The match
loses its steps and its last view, since either may show the name.

To write, the caller holds a transaction.
"""

from collections.abc import Sequence
from time import time

from msgspec.json import decode
from msgspec.structs import replace

from twisted_games.lobby.records import AccountRecord, Changes, PastSeat
from twisted_games.names import mentions, name_key
from twisted_games.store import parsing
from twisted_games.store.sql import Database, records, to_json

#: How many seats one set of statements erases.
ERASED_AT_ONCE = 100


def past_seats(db: Database, account: AccountRecord) -> list[PastSeat]:
    """This reads every match, since its owner may have played as a guest before."""
    own = db.execute(
        "SELECT match, seat FROM seats JOIN matches ON number = match "
        "WHERE player = ? AND ended IS NOT NULL",
        (account.id,),
    )
    seats = {PastSeat(*row) for row in own.fetchall()}
    alike = db.execute(
        "SELECT number, names FROM matches "
        "WHERE lower(names) LIKE lower(?) AND ended IS NOT NULL",
        (f"%{to_json(account.name)}%",),
    )
    for match, names in alike.fetchall():
        seats.update(_seats_called(account.name, match, names))
    return sorted(seats)


def deletes_an_account(changes: Changes) -> bool:
    return None in changes.accounts.values()


def delete_account(db: Database, id: str) -> None:
    """The lobby has taken the account out of its own rooms, and saved them."""
    query = "SELECT record FROM accounts WHERE id = ?"
    for account in records(db, AccountRecord, query, id):
        _leave_rooms_set_aside(db, account)
    seats = db.execute("SELECT match, seat FROM seats WHERE player = ?", (id,))
    erase(db, [PastSeat(*row) for row in seats.fetchall()])
    db.execute("DELETE FROM results WHERE account = ?", (id,))
    db.execute("DELETE FROM accounts WHERE id = ?", (id,))


def _leave_rooms_set_aside(db: Database, account: AccountRecord) -> None:
    """Its owner may be in one as a guest, from before the name was registered."""
    places = db.execute(
        "SELECT key, rooms.id, match, record FROM members "
        "LEFT JOIN rooms ON rooms.id = room "
        "WHERE account = ? OR lower(name) = lower(?)",
        (account.id, account.name),
    )
    for key, id, match, record in places.fetchall():
        db.execute("DELETE FROM members WHERE key = ?", (key,))
        found = db.execute("SELECT names FROM matches WHERE number = ?", (match,))
        for (names,) in found.fetchall():
            erase(db, _seats_called(account.name, match, names))
        room = parsing.room(record)
        if room is not None and mentions(room.name, account.name):
            renamed = to_json(replace(room, name=room.code))
            db.execute("UPDATE rooms SET record = ? WHERE id = ?", (renamed, id))


def _seats_called(name: str, match: int, names: str) -> list[PastSeat]:
    keys = map(name_key, _names(names))
    return [PastSeat(match, n) for n, key in enumerate(keys) if key == name_key(name)]


def _names(stored: str) -> list[str]:
    """There are none if they are damaged, and then erasing a seat erases them all."""
    try:
        return decode(stored, type=list[str])
    except parsing.UNREADABLE:
        return []


def erase(db: Database, seats: Sequence[PastSeat]) -> None:
    for first in range(0, len(seats), ERASED_AT_ONCE):
        _erase_some(db, seats[first : first + ERASED_AT_ONCE])


def _erase_some(db: Database, seats: Sequence[PastSeat]) -> None:
    matches = [match for match, _ in seats]
    listed = f"({', '.join('?' * len(matches))})"
    found = db.execute(
        f"SELECT number, names FROM matches WHERE number IN {listed}", matches
    )
    names = {number: _names(text) for number, text in found.fetchall()}
    for match, seat in seats:
        if seat in range(len(names.get(match, ()))):  # It may have been pruned.
            names[match][seat] = ""
    # A match that was set aside has not ended, and now it never can go on.
    db.executemany(
        "UPDATE matches SET names = ?, last_view = NULL, "
        "ended = coalesce(ended, ?), winners = coalesce(winners, '[]'), "
        "reason = coalesce(reason, 'left') WHERE number = ?",
        [(to_json(kept), time(), number) for number, kept in names.items()],
    )
    db.execute(f"DELETE FROM steps WHERE match IN {listed}", matches)
    db.executemany("DELETE FROM seats WHERE match = ? AND seat = ?", seats)

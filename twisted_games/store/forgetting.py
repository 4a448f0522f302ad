"""
Deleting an account, and its name from past matches.

An erased seat keeps its place in the match's result, with an empty name. The match
loses its steps and its last view, since either may show the name.

To write, the caller holds a transaction.
"""

from collections.abc import Sequence
from time import time

from msgspec.json import decode

from twisted_games.lobby.records import AccountRecord, PastSeat
from twisted_games.names import name_key
from twisted_games.store.sql import Database, to_json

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
        for seat, name in enumerate(decode(names)):
            if name_key(name) == name_key(account.name):
                seats.add(PastSeat(match, seat))
    return sorted(seats)


def delete_account(db: Database, id: str) -> None:
    seats = db.execute("SELECT match, seat FROM seats WHERE player = ?", (id,))
    erase(db, [PastSeat(*row) for row in seats.fetchall()])
    db.execute("DELETE FROM members WHERE account = ?", (id,))
    db.execute("DELETE FROM results WHERE account = ?", (id,))
    db.execute("DELETE FROM accounts WHERE id = ?", (id,))


def erase(db: Database, seats: Sequence[PastSeat]) -> None:
    for first in range(0, len(seats), ERASED_AT_ONCE):
        _erase_some(db, seats[first : first + ERASED_AT_ONCE])


def _erase_some(db: Database, seats: Sequence[PastSeat]) -> None:
    matches = [match for match, _ in seats]
    listed = f"({', '.join('?' * len(matches))})"
    found = db.execute(
        f"SELECT number, names FROM matches WHERE number IN {listed}", matches
    )
    names = {number: decode(text) for number, text in found.fetchall()}
    for match, seat in seats:
        if match in names:  # Else it has been pruned meanwhile.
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

"""Accounts, results and bans as rows. To write, the caller holds a transaction."""

import sqlite3
from typing import TypeVar

from msgspec import DecodeError
from msgspec.json import decode

from twisted_games.codec import encode
from twisted_games.lobby.records import (
    AccountRecord,
    BanRecord,
    Changes,
    Results,
    SavedAccounts,
)
from twisted_games.names import name_key

T = TypeVar("T")


def write(db: sqlite3.Connection, changes: Changes) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)",
        [
            (r.account, r.game.lower(), r.rank, r.since, encode(r).decode())
            for r in changes.results
        ],
    )
    for id, ban in changes.bans.items():
        db.execute("DELETE FROM bans WHERE id = ?", (id,))
        if ban is not None:
            row = id, ban.kind, encode(ban).decode()
            db.execute("INSERT INTO bans VALUES (?, ?, ?)", row)
    # The forgotten first, since another may have taken the name.
    for id in [id for id, account in changes.accounts.items() if account is None]:
        _forget(db, id)
    db.executemany(
        "INSERT INTO accounts VALUES (?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET record = excluded.record",
        [
            (a.id, name_key(a.name), encode(a).decode())
            for a in changes.accounts.values()
            if a
        ],
    )


def _forget(db: sqlite3.Connection, id: str) -> None:
    seats = db.execute("SELECT seat, match FROM seats WHERE player = ?", (id,))
    for seat, match in seats.fetchall():
        db.execute("DELETE FROM steps WHERE match = ?", (match,))
        # One that was set aside has not ended, and now it never can go on.
        db.execute(
            "UPDATE matches SET names = json_set(names, ?, ''), last_view = NULL, "
            "ended = coalesce(ended, strftime('%s', 'now')), "
            "winners = coalesce(winners, '[]'), reason = coalesce(reason, 'left') "
            "WHERE number = ?",
            (f"$[{seat}]", match),
        )
    db.execute("DELETE FROM seats WHERE player = ?", (id,))
    db.execute("DELETE FROM members WHERE account = ?", (id,))
    db.execute("DELETE FROM results WHERE account = ?", (id,))
    db.execute("DELETE FROM accounts WHERE id = ?", (id,))


def read(db: sqlite3.Connection) -> SavedAccounts:
    return SavedAccounts(
        _records(db, "accounts", AccountRecord),
        _records(db, "results", Results),
        _records(db, "bans", BanRecord),
    )


def _records(db: sqlite3.Connection, table: str, kind: type[T]) -> list[T]:
    rows = db.execute(f"SELECT record FROM {table}")
    return [_decode(record, kind) for (record,) in rows]


def _decode(record: str, kind: type[T]) -> T:
    try:
        return decode(record, type=kind)
    except (TypeError, DecodeError) as error:
        raise sqlite3.DatabaseError("an account is unreadable") from error


def password(db: sqlite3.Connection, name: str) -> str | None:
    query = "SELECT record FROM accounts WHERE name_key = ?"
    found = db.execute(query, (name_key(name),)).fetchall()
    return _decode(found[0][0], AccountRecord).password if found else None


def top(db: sqlite3.Connection, game: str, most: int) -> list[Results]:
    rows = db.execute(
        "SELECT record FROM results WHERE game = ? AND rank IS NOT NULL "
        "AND NOT EXISTS (SELECT 1 FROM bans WHERE id = account AND kind = 'ban') "
        "ORDER BY rank DESC, since LIMIT ?",
        (game.lower(), most),
    )
    return [_decode(record, Results) for (record,) in rows]

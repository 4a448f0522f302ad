"""Accounts, results and bans as rows. To write, the caller holds a transaction."""

from time import time

from twisted_games.lobby.records import (
    AccountRecord,
    BanRecord,
    Changes,
    Results,
    SavedAccounts,
)
from twisted_games.names import name_key
from twisted_games.store.sql import Database, records, to_json


def write(db: Database, changes: Changes) -> None:
    db.executemany(
        "INSERT INTO results VALUES (?, ?, ?, ?, ?) ON CONFLICT (account, game) DO "
        "UPDATE SET rank = excluded.rank, since = excluded.since, "
        "record = excluded.record",
        [
            (r.account, r.game.lower(), r.rank, r.since, to_json(r))
            for r in changes.results
        ],
    )
    for id, ban in changes.bans.items():
        db.execute("DELETE FROM bans WHERE id = ?", (id,))
        if ban is not None:
            db.execute(
                "INSERT INTO bans VALUES (?, ?, ?)", (id, ban.kind, to_json(ban))
            )
    # The forgotten first, since another may have taken the name.
    for id in [id for id, account in changes.accounts.items() if account is None]:
        _forget(db, id)
    db.executemany(
        "INSERT INTO accounts VALUES (?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET record = excluded.record",
        [(a.id, name_key(a.name), to_json(a)) for a in changes.accounts.values() if a],
    )


def _forget(db: Database, id: str) -> None:
    seats = db.execute("SELECT seat, match FROM seats WHERE player = ?", (id,))
    for seat, match in seats.fetchall():
        query = "SELECT names FROM matches WHERE number = ?"
        [names] = records(db, list[str], query, match)
        names[seat] = ""
        db.execute("DELETE FROM steps WHERE match = ?", (match,))
        # One that was set aside has not ended, and now it never can go on.
        db.execute(
            "UPDATE matches SET names = ?, last_view = NULL, "
            "ended = coalesce(ended, ?), winners = coalesce(winners, '[]'), "
            "reason = coalesce(reason, 'left') WHERE number = ?",
            (to_json(names), time(), match),
        )
    db.execute("DELETE FROM seats WHERE player = ?", (id,))
    db.execute("DELETE FROM members WHERE account = ?", (id,))
    db.execute("DELETE FROM results WHERE account = ?", (id,))
    db.execute("DELETE FROM accounts WHERE id = ?", (id,))


def read(db: Database) -> SavedAccounts:
    return SavedAccounts(
        records(db, AccountRecord, "SELECT record FROM accounts"),
        records(db, Results, "SELECT record FROM results"),
        records(db, BanRecord, "SELECT record FROM bans"),
    )


def password(db: Database, name: str) -> str | None:
    query = "SELECT record FROM accounts WHERE name_key = ?"
    found = records(db, AccountRecord, query, name_key(name))
    return found[0].password if found else None


def top(db: Database, game: str, most: int) -> list[Results]:
    return records(
        db,
        Results,
        "SELECT record FROM results WHERE game = ? AND rank IS NOT NULL "
        "AND NOT EXISTS (SELECT 1 FROM bans WHERE id = account AND kind = 'ban') "
        "ORDER BY rank DESC, since LIMIT ?",
        game.lower(),
        most,
    )

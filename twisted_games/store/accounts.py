"""
Accounts, results, bans and visits as rows.

To write, the caller holds a transaction.
"""

from twisted_games.lobby.records import (
    AccountRecord,
    BanRecord,
    Changes,
    Results,
    SavedAccounts,
    Visitor,
)
from twisted_games.names import name_key
from twisted_games.store import forgetting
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
    db.executemany(
        "INSERT INTO visits VALUES (?, ?, ?) "
        "ON CONFLICT (address, account) DO UPDATE SET seen = excluded.seen",
        [(*who, seen) for who, seen in changes.visits.items() if seen is not None],
    )
    db.executemany(
        "DELETE FROM visits WHERE address = ? AND account = ?",
        [who for who, seen in changes.visits.items() if seen is None],
    )
    forgetting.erase(db, changes.erased)
    # The forgotten first, since another may have taken the name.
    for id in [id for id, account in changes.accounts.items() if account is None]:
        forgetting.delete_account(db, id)
    db.executemany(
        "INSERT INTO accounts VALUES (?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET record = excluded.record",
        [(a.id, name_key(a.name), to_json(a)) for a in changes.accounts.values() if a],
    )


def read_records(
    db: Database,
) -> tuple[list[AccountRecord], list[Results], list[BanRecord]]:
    return (
        records(db, AccountRecord, "SELECT record FROM accounts"),
        records(db, Results, "SELECT record FROM results"),
        records(db, BanRecord, "SELECT record FROM bans"),
    )


def read(db: Database) -> SavedAccounts:
    visits = db.execute("SELECT address, account, seen FROM visits ORDER BY seen")
    return SavedAccounts(
        *read_records(db),
        {
            Visitor(str(address), str(id)): seen
            for address, id, seen in visits.fetchall()
            if isinstance(seen, float)  # A damaged visit is no reason not to start.
        },
    )


def named(db: Database, name: str) -> AccountRecord | None:
    query = "SELECT record FROM accounts WHERE name_key = ?"
    found = records(db, AccountRecord, query, name_key(name))
    return found[0] if found else None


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

"""
The SQL of accounts, and of what belongs to them: results, bans and visits.

Most of a row is one column of JSON. The other columns repeat what queries look for.
"""

from collections.abc import Iterable, Mapping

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
from twisted_games.store.sql import Database, select_records, to_json

# Writing


def write(db: Database, changes: Changes) -> None:
    """Save the part of `changes` that is about accounts, in an open transaction."""
    _write_results(db, changes.results)
    _write_bans(db, changes.bans)
    _write_visits(db, changes.visits)
    forgetting.erase(db, changes.erased)
    _write_accounts(db, changes.accounts)


def _write_results(db: Database, results: Iterable[Results]) -> None:
    db.executemany(
        "INSERT INTO results VALUES (?, ?, ?, ?, ?) ON CONFLICT (account, game) DO "
        "UPDATE SET rank = excluded.rank, since = excluded.since, "
        "record = excluded.record",
        [
            (
                result.account,
                result.game.lower(),
                result.rank,
                result.since,
                to_json(result),
            )
            for result in results
        ],
    )


def _write_bans(db: Database, bans: Mapping[str, BanRecord | None]) -> None:
    for id, ban in bans.items():
        db.execute("DELETE FROM bans WHERE id = ?", (id,))
        if ban is not None:
            row = id, ban.kind, to_json(ban)
            db.execute("INSERT INTO bans VALUES (?, ?, ?)", row)


def _write_visits(db: Database, visits: Mapping[Visitor, float | None]) -> None:
    saved = []
    removed = []
    for visitor, seen in visits.items():
        if seen is None:
            removed.append((visitor.address, visitor.account))
        else:
            saved.append((visitor.address, visitor.account, seen))
    db.executemany(
        "INSERT INTO visits VALUES (?, ?, ?) "
        "ON CONFLICT (address, account) DO UPDATE SET seen = excluded.seen",
        saved,
    )
    db.executemany("DELETE FROM visits WHERE address = ? AND account = ?", removed)


def _write_accounts(db: Database, accounts: Mapping[str, AccountRecord | None]) -> None:
    saved = []
    for id, account in accounts.items():
        if account is None:
            forgetting.delete_account(db, id)
        else:
            saved.append((account.id, name_key(account.name), to_json(account)))
    # After the deletions, since a new account may have taken a deleted one's name.
    db.executemany(
        "INSERT INTO accounts VALUES (?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET record = excluded.record",
        saved,
    )


# Reading


def read_all(db: Database) -> SavedAccounts:
    """Return all that a lobby needs at its start. Raises Damaged."""
    saved = read_without_visits(db)
    query = "SELECT address, account, seen FROM visits ORDER BY seen"
    for address, account, seen in db.execute(query).fetchall():
        if isinstance(seen, float):  # A damaged visit is no reason not to start.
            saved.visits[Visitor(str(address), str(account))] = seen
    return saved


def read_without_visits(db: Database) -> SavedAccounts:
    """Return what a store of format 2 has too. Raises Damaged."""
    return SavedAccounts(
        accounts=select_records(db, AccountRecord, "SELECT record FROM accounts"),
        results=select_records(db, Results, "SELECT record FROM results"),
        bans=select_records(db, BanRecord, "SELECT record FROM bans"),
        visits={},
    )


def named(db: Database, name: str) -> AccountRecord | None:
    """Return the account that has this name, however it is capitalised."""
    query = "SELECT record FROM accounts WHERE name_key = ?"
    found = select_records(db, AccountRecord, query, name_key(name))
    return found[0] if found else None


def top(db: Database, game: str, most: int) -> list[Results]:
    """Return the results of a game's best accounts, leaving banned ones out."""
    query = (
        "SELECT record FROM results WHERE game = ? AND rank IS NOT NULL "
        "AND NOT EXISTS (SELECT 1 FROM bans WHERE id = account AND kind = 'ban') "
        "ORDER BY rank DESC, since LIMIT ?"
    )
    return select_records(db, Results, query, game.lower(), most)

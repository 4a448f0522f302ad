"""Deleting finished matches. The caller holds a transaction."""

from twisted_games.store.interface import Pruned
from twisted_games.store.sql import NO_LIMIT, Database

#: One round deletes no more than this, since players wait for it.
_MATCHES_PER_ROUND = 50
_STEPS_PER_ROUND = 2000

# `private IN (0, 1)` is always true. It lets the query use the index `finished`.
_OLD_AND_UNNEEDED = (
    "private IN (0, 1) AND ended < ? "
    "AND number NOT IN (SELECT match FROM rooms WHERE match IS NOT NULL) "
    "AND number NOT IN (SELECT match FROM unreported)"
)


def prune_by_age(db: Database, ended_before: float) -> Pruned:
    """Delete a few old matches, but none that a room or `on_result` still needs."""
    return _prune(
        db, _OLD_AND_UNNEEDED, ended_before, _MATCHES_PER_ROUND, _STEPS_PER_ROUND
    )


def prune_by_number(db: Database, last_number: int) -> None:
    """Delete all the finished matches up to the one with this number."""
    _prune(db, "number <= ?", last_number, NO_LIMIT, NO_LIMIT)


def _prune(
    db: Database, condition: str, bound: float, most_matches: int, most_steps: int
) -> Pruned:
    """`bound` is the value for the one `?` in `condition`."""
    found = db.execute(
        "SELECT number, "
        "coalesce((SELECT max(step) FROM steps WHERE match = number), 0) "
        f"FROM matches WHERE ended IS NOT NULL AND {condition} LIMIT ?",
        (bound, most_matches),
    ).fetchall()

    steps_left = most_steps
    for deleted, (match, last_step) in enumerate(found):
        # A match with too many steps loses its last ones now, and the others later.
        steps_kept = max(0, last_step - steps_left)
        query = "DELETE FROM steps WHERE match = ? AND step >= ?"
        db.execute(query, (match, steps_kept))
        if steps_kept:
            return Pruned(deleted, more=True)
        steps_left -= last_step
        db.execute("DELETE FROM seats WHERE match = ?", (match,))
        db.execute("DELETE FROM matches WHERE number = ?", (match,))
    return Pruned(len(found), more=len(found) == most_matches)

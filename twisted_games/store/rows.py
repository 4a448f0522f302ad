"""Matches and rooms as rows, which are the same in every store."""

from collections.abc import Iterable, Mapping

from msgspec.structs import astuple

from twisted_games.lobby.records import (
    MatchRecord,
    MemberRecord,
    RoomRecord,
    StepRecord,
)
from twisted_games.store.interface import Pruned
from twisted_games.store.sql import ALL, Database, Row, to_json

#: The columns of a match that its start gives, and those that its end does.
START = ("number", "id", "game", "names", "options", "private", "version", "rated")
END = (
    "ended",
    "winners",
    "reason",
    "tie",
    "last_view",
    "scores",
    "stood_in",
    "ratings",
)

_PRUNED_AT_ONCE, _STEPS_PRUNED_AT_ONCE = 50, 2000


def start(m: MatchRecord) -> Row:
    names, options = to_json(m.names), to_json(m.options)
    private, rated = int(m.private), int(m.rated)
    return m.number, m.id, m.game, names, options, private, m.version, rated


def end(m: MatchRecord) -> Row:
    if m.end is None:
        return None, None, None, 0, None, None, None, None
    return (
        m.ended,
        to_json(m.end.winners),
        m.end.reason,
        int(m.end.tie),
        m.last_view,
        to_json(m.end.scores) if m.end.scores else None,
        to_json(m.end.stood_in) if m.end.stood_in else None,
        to_json(m.end.ratings) if m.end.ratings else None,
    )


def steps(records: Iterable[StepRecord]) -> list[Row]:
    return [(record.match, record.number, *astuple(record.step)) for record in records]


def seats(matches: Iterable[MatchRecord]) -> list[Row]:
    return [
        (m.number, seat, id) for m in matches for seat, id in enumerate(m.players) if id
    ]


def rooms(changed: Mapping[str, RoomRecord | None]) -> list[Row]:
    return [(r.id, r.match, to_json(r)) for r in changed.values() if r]


def members(changed: Mapping[str, MemberRecord | None]) -> list[Row]:
    return [
        (m.key, m.room, m.name, m.kind, m.account, m.login)
        for m in changed.values()
        if m
    ]


def removed(changed: Mapping[str, object] | Mapping[int, object]) -> list[Row]:
    return [(key,) for key, value in changed.items() if value is None]


def unreported(changed: Mapping[int, object]) -> list[Row]:
    return [(number,) for number, is_owed in changed.items() if is_owed]


def prune_old(db: Database, ended_before: float) -> Pruned:
    """Delete a little of the old matches, except those that are still needed."""
    old = (
        "private IN (0, 1) AND ended < ? "
        "AND number NOT IN (SELECT match FROM rooms WHERE match IS NOT NULL) "
        "AND number NOT IN (SELECT match FROM unreported)"
    )
    return prune(db, old, ended_before, _PRUNED_AT_ONCE, _STEPS_PRUNED_AT_ONCE)


def prune(
    db: Database, condition: str, bound: float, most: int = ALL, most_steps: int = ALL
) -> Pruned:
    """Delete finished matches that meet `condition`."""
    found = db.execute(
        "SELECT number, (SELECT max(step) FROM steps WHERE match = number) "
        f"FROM matches WHERE ended IS NOT NULL AND {condition} LIMIT ?",
        (bound, most),
    ).fetchall()
    for deleted, (number, last) in enumerate(found):
        first = max(0, (last or 0) - most_steps)
        db.execute("DELETE FROM steps WHERE match = ? AND step >= ?", (number, first))
        if first:  # A long match goes in several parts, from its end.
            return Pruned(deleted, more=True)
        most_steps -= last or 0
        db.execute("DELETE FROM seats WHERE match = ?", (number,))
        db.execute("DELETE FROM matches WHERE number = ?", (number,))
    return Pruned(len(found), more=len(found) == most)

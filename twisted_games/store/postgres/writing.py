"""The lobby's changes as one statement, which costs far less than one for each row."""

from collections.abc import Mapping, Sequence
from functools import cache

from twisted_games.lobby.records import Changes
from twisted_games.store import rows
from twisted_games.store.postgres.connection import Connection
from twisted_games.store.postgres.schema import TABLES
from twisted_games.store.sql import Row, to_json

_COLUMNS = {**TABLES, "cards": {"session": "bigint", "record": "text"}}
#: The tables whose rows may be replaced, by their first column, and what then changes.
_CHANGING = {
    "matches": rows.END,
    **{table: tuple(_COLUMNS[table])[1:] for table in ("rooms", "members", "cards")},
}


class Statement:
    """Several writes in a WITH, and the query that follows them."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._values: list[object] = []
        self.query = "SELECT"
        self.query_values: list[object] = []

    def add(self, name: str, sql: str, *values: object) -> None:
        self._parts.append(f"{name} AS ({sql})")
        self._values += values

    def put(self, table: str, added: Sequence[Row]) -> None:
        if added:
            self.add(f"to_{table}", _insert(table), to_json(added))

    def remove(
        self, table: str, changed: Mapping[str, object] | Mapping[int, object]
    ) -> None:
        if keys := rows.removed(changed):
            self.add(f"from_{table}", _delete(table), to_json(keys))

    def add_changes(self, changes: Changes) -> None:
        """All but those of accounts."""
        self.put("steps", rows.steps(changes.steps))
        matches = {match.number: match for match in changes.started + changes.ended}
        self.put("matches", [rows.start(m) + rows.end(m) for m in matches.values()])
        self.put("seats", rows.seats(changes.started))
        self.put("rooms", rows.rooms(changes.rooms))
        self.remove("rooms", changes.rooms)
        self.put("members", rows.members(changes.members))
        self.remove("members", changes.members)
        self.put("unreported", rows.unreported(changes.unreported))
        self.remove("unreported", changes.unreported)

    def run(self, db: Connection) -> None:
        if self._parts:
            values = self._values + self.query_values
            db.execute(f"WITH {', '.join(self._parts)} {self.query}", values)


@cache
def _insert(table: str) -> str:
    columns = _COLUMNS[table]
    values = [f"(r ->> {at})::{kind}" for at, kind in enumerate(columns.values())]
    sql = f"INSERT INTO {table} SELECT {', '.join(values)} "
    sql += "FROM jsonb_array_elements(%s::jsonb) r"
    if table in _CHANGING:
        changed = ", ".join(f"{name} = excluded.{name}" for name in _CHANGING[table])
        sql += f" ON CONFLICT ({next(iter(columns))}) DO UPDATE SET {changed}"
    return sql


@cache
def _delete(table: str) -> str:
    key, kind = next(iter(_COLUMNS[table].items()))
    keys = f"SELECT (r ->> 0)::{kind} FROM jsonb_array_elements(%s::jsonb) r"
    return f"DELETE FROM {table} WHERE {key} = ANY (ARRAY({keys}))"

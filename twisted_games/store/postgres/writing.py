"""
A commit's many writes as one statement, which costs far less than one for each row.

The statement has the form `WITH write, write, ... query`. Each write takes all of its
rows as one JSON array. So the text does not depend on the number of rows, and the
database can use its plan again.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from msgspec.structs import astuple

from twisted_games.lobby.records import Changes
from twisted_games.store import rows
from twisted_games.store.postgres.connection import Connection
from twisted_games.store.postgres.schema import TABLES
from twisted_games.store.sql import Row, to_json

#: A table's first column is the key by which its rows are replaced or deleted.
_COLUMNS = {**TABLES, "cards": {"session": "bigint", "record": "text"}}
#: The tables whose rows may be replaced, and the columns that then change.
_REPLACED_COLUMNS = {
    "matches": rows.END_COLUMNS,
    "rooms": ("match", "record"),
    "members": ("room", "name", "kind", "account", "login"),
    "cards": ("record",),
}


class Statement:
    """Gathers writes and queries, and runs them as one statement."""

    def __init__(self) -> None:
        self._writes: list[str] = []
        self._write_values: list[object] = []
        self._queries: list[str] = []
        self._query_values: list[object] = []

    def add_write(self, name: str, sql: str, *values: object) -> None:
        """Add any write. A query can select what it returns from `name`."""
        self._writes.append(f"{name} AS ({sql})")
        self._write_values += values

    def add_query(self, sql: str, *values: object) -> None:
        """Add a query that is run for its effect. All must select the same types."""
        self._queries.append(sql)
        self._query_values += values

    def put(self, table: str, new_rows: Sequence[Row]) -> None:
        """Insert rows, or replace those with the same keys where `table` allows it."""
        if new_rows:
            self.add_write(f"to_{table}", _insert_sql(table), to_json(new_rows))

    def delete(
        self, table: str, changed: Mapping[str, object] | Mapping[int, object]
    ) -> None:
        """Delete the row of each key whose value in `changed` is None."""
        keys = [key for key, value in changed.items() if value is None]
        if keys:
            self.add_write(f"from_{table}", _delete_sql(table), to_json(keys))

    def add_changes(self, changes: Changes) -> None:
        """Add all of `changes` but the part that is about accounts."""
        steps = [(one.match, one.number, *astuple(one.step)) for one in changes.steps]
        self.put("steps", steps)
        # One statement cannot write a row twice, and a match may be in both lists.
        matches = {match.number: match for match in changes.started + changes.ended}
        self.put(
            "matches",
            [rows.match_start(one) + rows.match_end(one) for one in matches.values()],
        )
        self.put("seats", rows.seats(changes.started))

        self.put("rooms", [rows.room(one) for one in changes.rooms.values() if one])
        self.delete("rooms", changes.rooms)
        members = [rows.member(one) for one in changes.members.values() if one]
        self.put("members", members)
        self.delete("members", changes.members)
        owed = [(match,) for match, is_owed in changes.unreported.items() if is_owed]
        self.put("unreported", owed)
        self.delete("unreported", changes.unreported)

    def run(self, db: Connection) -> None:
        """Send the statement, unless it has no writes."""
        if self._writes:
            query = " UNION ALL ".join(self._queries) or "SELECT"
            values = self._write_values + self._query_values
            db.execute(f"WITH {', '.join(self._writes)} {query}", values)


@cache
def _insert_sql(table: str) -> str:
    types = _COLUMNS[table].values()
    values = ", ".join(f"(r ->> {place})::{kind}" for place, kind in enumerate(types))
    sql = f"INSERT INTO {table} SELECT {values} FROM jsonb_array_elements(%s::jsonb) r"
    if table not in _REPLACED_COLUMNS:
        return sql
    key = next(iter(_COLUMNS[table]))
    updates = [f"{column} = excluded.{column}" for column in _REPLACED_COLUMNS[table]]
    return f"{sql} ON CONFLICT ({key}) DO UPDATE SET {', '.join(updates)}"


@cache
def _delete_sql(table: str) -> str:
    key, kind = next(iter(_COLUMNS[table].items()))
    keys = f"SELECT k::{kind} FROM jsonb_array_elements_text(%s::jsonb) k"
    return f"DELETE FROM {table} WHERE {key} = ANY (ARRAY({keys}))"

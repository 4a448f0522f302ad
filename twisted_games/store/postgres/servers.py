"""The servers that share a store: signs of life, and cutting off the silent."""

from typing import NamedTuple

from twisted_games.store.interface import StoreError
from twisted_games.store.postgres.connection import Connection

#: Seconds without a sign of life, after which a server is silent; the same for one
#: that has no connection left; and those after which it is forgotten.
SILENT, DEAD, FORGOTTEN = 5, 1, 3600

_CONNECTIONS = """pg_stat_activity WHERE datname = current_database()
    AND usename = session_user AND application_name = 'twisted_games ' || {}"""
# One that is writing is spared. It may be waiting for a standby, and cutting it off
# would let its commit be seen before the standby has it.
_CUT = """CASE WHEN state = 'active' AND backend_xid IS NOT NULL
        AND wait_event_type IS DISTINCT FROM 'Client'
    THEN 'spared' ELSE pg_terminate_backend(pid)::text END"""
_BEAT = f"""
WITH trimmed AS (
    DELETE FROM letters
    WHERE server = %(id)s AND number >= %(trimmed)s AND number < %(read)s
)
UPDATE servers SET seen = now(),
    since = CASE WHEN seen < now() - interval '{SILENT / 2} s' THEN now() ELSE since END
WHERE id = %(id)s"""
# Judging and cutting off are one statement, on the database's clock. A server that
# was itself away judges nobody, until the others have had as long to come back.
_JUDGE = f"""
WITH judge AS (
    SELECT FROM servers WHERE id = %s AND since < now() - interval '{SILENT} s'
        AND seen > now() - interval '{DEAD} s'
), silent AS (
    SELECT id, seen FROM servers, judge WHERE CASE
        WHEN seen > now() - interval '{DEAD} s' THEN false
        WHEN seen > now() - interval '{SILENT} s'
            THEN NOT EXISTS (SELECT FROM {_CONNECTIONS.format("id")})
        ELSE (
            SELECT count({_CUT}) FROM {_CONNECTIONS.format("id")}
        ) >= 0
    END
), forgotten AS (
    DELETE FROM servers WHERE id IN (
        SELECT id FROM silent WHERE seen < now() - interval '{FORGOTTEN} s'
    )
)
SELECT channel, games,
    pid > 0 AND EXISTS (SELECT FROM pg_stat_get_activity(leader.pid)),
    ARRAY(SELECT id FROM servers WHERE seen > now() - interval '{DEAD} s'),
    ARRAY(SELECT id FROM silent),
    ARRAY(SELECT id FROM servers)
FROM leader"""


class Report(NamedTuple):
    #: Of the latest server to lead, and whether it still does.
    channel: str
    games: str
    is_led: bool
    #: The ids of servers. One that is known may be neither alive nor silent yet.
    alive: list[int]
    silent: list[int]
    known: list[int]


def name_of(server: int) -> str:
    """The name of its connections, by which they can be cut."""
    return f"twisted_games {server}"


def register(db: Connection) -> int:
    [(server,)] = db.execute("INSERT INTO servers DEFAULT VALUES RETURNING id")
    return int(server)


def settle_in(db: Connection, server: int, is_back: bool) -> None:
    """Make `db` the connection for its signs of life, which need not reach a disk."""
    # Its id may be newer than the connection.
    db.execute("SELECT set_config('application_name', %s, false)", [name_of(server)])
    db.execute("SET synchronous_commit = off")
    if is_back:
        db.execute("UPDATE servers SET since = now() WHERE id = %s", [server])


def leave(db: Connection, server: int) -> None:
    db.execute("DELETE FROM servers WHERE id = %s", [server])


def is_remembered(db: Connection, server: int, read: int) -> bool:
    """Whether the store still has the server, and the last letter that it `read`."""
    query = """SELECT FROM servers WHERE id = %(id)s AND (%(read)s = 0
        OR EXISTS (SELECT FROM letters WHERE server = id AND number = %(read)s))"""
    return db.execute(query, {"id": server, "read": read}).rowcount > 0


def cut_off_earlier(db: Connection, server: int) -> None:
    """The database may not have seen that its other connections were given up."""
    cut = f"SELECT {_CUT} FROM {_CONNECTIONS.format('%s::text')}"
    found = db.execute(f"{cut} AND pid <> pg_backend_pid()", [server]).fetchall()
    if ("spared",) in found:
        raise StoreError("a commit is still waiting, for a disk or a standby")


def beat(db: Connection, server: int, trimmed: int, read: int) -> bool:
    """Show life, and delete the letters before `read`. False if it is forgotten."""
    values = {"id": server, "trimmed": trimmed, "read": read}
    return db.execute(_BEAT, values).rowcount > 0


def judge(db: Connection, server: int) -> Report:
    [row] = db.execute(_JUDGE, [server])
    return Report(*row)

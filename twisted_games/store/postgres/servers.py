"""
The servers that share a store: their heartbeats, and cutting off the silent ones.

Each server has a row in `servers`, which its heartbeat touches four times a second.
Every server also judges the others, by the database's clock. A server is:

========== ===========================================================================
alive      if its last heartbeat is less than a second old
silent     after 5 seconds without one; or after 1, if it has no connection left
forgotten  after an hour of silence. Its row and its outbox rows are then deleted.
========== ===========================================================================

A silent server may be frozen while it holds the leader's lock. So the others *cut it
off*: they end its connections, which they know by their application name. That takes a
right, which is checked between every two servers when one joins.

A silent server's outbox rows are kept in case it comes back. If an account is deleted
before it has read them, they may hold the name, so the server is forgotten at once.
"""

from typing import NamedTuple

from twisted_games.store.interface import StoreError
from twisted_games.store.postgres.connection import (
    Address,
    Connection,
    closed_on_failure,
)

#: A session's id is its server's id, followed by this many bits.
SESSION_BITS = 36

_ALIVE_SINCE = "now() - interval '1 s'"
_SILENT_SINCE = "now() - interval '5 s'"
_FORGOTTEN_SINCE = "now() - interval '1 h'"
#: A server whose own heartbeats were further apart has been paused.
_PAUSED_SINCE = "now() - interval '2.5 s'"

# The connections of a row of `servers`. The role is compared too, because any role can
# give a connection such a name.
_ITS_CONNECTIONS = """pg_stat_activity WHERE datname = current_database()
    AND usename = login AND application_name = 'twisted_games ' || id"""

# PostgreSQL's rule for whether the role `judge` may see and end connections of `login`.
_MAY_CUT = """(pg_has_role({judge}, {login}, 'USAGE') OR (
        pg_has_role({judge}, 'pg_signal_backend', 'USAGE')
        AND pg_has_role({judge}, 'pg_read_all_stats', 'USAGE')
    )) AND (SELECT rolsuper FROM pg_roles WHERE rolname = {judge})
        >= (SELECT rolsuper FROM pg_roles WHERE rolname = {login})"""

# Ends one connection, unless it is writing. Such a one may be waiting for a standby,
# and to end it would let its commit be seen before the standby has it.
_CUT = f"""CASE
    WHEN NOT ({_MAY_CUT.format(judge="current_user", login="usename")}) THEN 'denied'
    WHEN state = 'active' AND backend_xid IS NOT NULL
        AND wait_event_type IS DISTINCT FROM 'Client' THEN 'spared'
    ELSE pg_terminate_backend(pid)::text END"""

# Whether a server has gone, and left outbox rows that may name a deleted account.
_MISSED_A_DELETION = f"""seen < {_ALIVE_SINCE}
    AND EXISTS (SELECT FROM letters WHERE server = id AND body <> ''
        AND number <= (SELECT last_forget FROM leader))
    AND NOT EXISTS (SELECT FROM {_ITS_CONNECTIONS})"""

# The last outbox row that was read stays, without its body, for `is_remembered`.
_DISCARD_READ_ROWS = """
discarded AS (
    DELETE FROM letters
    WHERE server = %(id)s AND number >= %(first)s AND number < %(last)s
), emptied AS (
    UPDATE letters SET body = ''
    WHERE server = %(id)s AND number = %(last)s AND body <> ''
)"""

_BEAT = f"""
WITH {_DISCARD_READ_ROWS}
UPDATE servers SET seen = now(),
    since = CASE WHEN seen < {_PAUSED_SINCE} THEN now() ELSE since END
WHERE id = %(id)s"""

# Judging and cutting off are one statement, so that no pause can come between them.
# `awake` is empty if the judge was itself away in the last 5 seconds. It then finds
# nobody silent, since the others may have been away for the same reason.
_JUDGE = f"""
WITH awake AS (
    SELECT FROM servers WHERE id = %s AND since < {_SILENT_SINCE}
        AND seen > {_ALIVE_SINCE}
), silent AS (
    SELECT id, login, seen, CASE WHEN seen <= {_SILENT_SINCE}
        THEN ARRAY(SELECT {_CUT} FROM {_ITS_CONNECTIONS})
    END AS cuts
    FROM servers, awake WHERE CASE
        WHEN seen > {_ALIVE_SINCE} THEN false
        WHEN seen > {_SILENT_SINCE} THEN NOT EXISTS (SELECT FROM {_ITS_CONNECTIONS})
        ELSE true
    END
), forgotten AS (
    DELETE FROM servers WHERE id IN (
        SELECT id FROM silent WHERE seen < {_FORGOTTEN_SINCE} OR ({_MISSED_A_DELETION})
    ) RETURNING id
), unread AS (
    DELETE FROM letters WHERE server = ANY (ARRAY(SELECT id FROM forgotten))
)
SELECT channel, games,
    pid > 0 AND EXISTS (SELECT FROM pg_stat_get_activity(leader.pid)) AS is_led,
    ARRAY(SELECT id FROM servers WHERE seen > {_ALIVE_SINCE}) AS alive,
    ARRAY(SELECT id FROM silent) AS silent,
    ARRAY(SELECT id FROM servers) AS known,
    ARRAY(SELECT id FROM silent WHERE 'denied' = ANY (cuts)) AS cannot_cut_off
FROM leader"""

# The pairs of roles, among the running servers and a new one, that lack the right.
_PAIRS_WITHOUT_THE_RIGHT = f"""
WITH running AS MATERIALIZED (
    SELECT true AS is_new, current_user AS judge, session_user AS login
    UNION SELECT false, judge, login FROM servers
    WHERE (seen > {_ALIVE_SINCE} OR EXISTS (SELECT FROM {_ITS_CONNECTIONS}))
        AND ARRAY[judge, login] <@ ARRAY(SELECT rolname FROM pg_roles)
)
SELECT one.judge, other.login FROM running one, running other
WHERE (one.is_new OR other.is_new)
    AND NOT ({_MAY_CUT.format(judge="one.judge", login="other.login")})"""


class Report(NamedTuple):
    """The state of the cluster, as one server has found it at one moment."""

    #: The channel and the games of the latest server to lead.
    channel: str
    games: str
    #: Whether that server still leads.
    is_led: bool
    #: The ids of servers. One that is known may be neither alive nor silent yet.
    alive: list[int]
    silent: list[int]
    known: list[int]
    #: The silent ones whose connections this server has no right to end.
    cannot_cut_off: list[int]


def server_of(session: int) -> int:
    """Return the id of the server that holds the session with this id."""
    return session >> SESSION_BITS


def connection_name(server: int) -> str:
    """Return the application name by which others know a server's connections."""
    return f"twisted_games {server}"


# Joining and leaving


def connect(address: Address, name: str = "twisted_games") -> Connection:
    """
    Make a connection that can cut others off. Raises StoreError.

    After `ALTER ROLE app SET ROLE owner` it begins as `owner`, who may not end the
    connections of `app`. So it goes back to `app`, if that has all of `owner`'s rights.
    """
    db = address.connect(name)
    with closed_on_failure(db), address.as_store_errors("connect to"):
        db.execute(
            "SELECT set_config('role', 'none', false) "
            "WHERE pg_has_role(session_user, current_user, 'USAGE')"
        )
    return db


def missing_right(db: Connection) -> str:
    """Say what would keep a new server and another from cutting each other off."""
    function = "pg_terminate_backend(integer, bigint)"
    query = "SELECT current_user, has_function_privilege(%s, 'EXECUTE')"
    [(role, may_call)] = db.execute(query, [function])
    if not may_call:
        return (
            f"the role {role} could not end a frozen server's connections: "
            f"GRANT EXECUTE ON FUNCTION {function} TO {role}"
        )
    pair = db.execute(_PAIRS_WITHOUT_THE_RIGHT).fetchone()
    if pair is None:
        return ""
    role, other_role = pair
    return (
        f"the role {role} could not end the connections of {other_role} if that server "
        "froze: give all servers one role that owns the tables, or "
        f"GRANT pg_signal_backend, pg_read_all_stats TO {role}"
    )


def register(db: Connection) -> int:
    """Add a server to the list, and return its new id."""
    [(server,)] = db.execute(
        "INSERT INTO servers (login, judge) VALUES (session_user, current_user) "
        "RETURNING id"
    )
    return int(server)


def leave(db: Connection, server: int) -> None:
    """Take a server off the list. The leader then drops its sessions at once."""
    db.execute("DELETE FROM servers WHERE id = %s", [server])
    db.execute("DELETE FROM letters WHERE server = %s", [server])


def is_remembered(db: Connection, server: int, last_read: int) -> bool:
    """
    Whether the store still has the server, and the last outbox row that it has read.

    A promoted standby may lack that row, and with it commits that players have seen.
    """
    query = """SELECT FROM servers WHERE id = %(id)s AND (%(last)s = 0
        OR EXISTS (SELECT FROM letters WHERE server = id AND number = %(last)s))"""
    return db.execute(query, {"id": server, "last": last_read}).rowcount > 0


def end_earlier_connections(db: Connection, server: int) -> None:
    """
    End the server's connections other than `db`. Raises StoreError if one is writing.

    The server has given them up, but the database may not have noticed.
    """
    itself = "(SELECT %s::integer AS id, session_user AS login) itself"
    cut = f"SELECT {_CUT} FROM {itself}, {_ITS_CONNECTIONS} AND pid <> pg_backend_pid()"
    if ("spared",) in db.execute(cut, [server]).fetchall():
        raise StoreError("a commit is still waiting, for a disk or a standby")


# Heartbeats


def prepare_to_beat(db: Connection, server: int, was_away: bool) -> None:
    """Make `db` the connection for heartbeats, which need not reach a disk."""
    # The server may have got a new id since the connection was made.
    name = connection_name(server)
    db.execute("SELECT set_config('application_name', %s, false)", [name])
    db.execute("SET synchronous_commit = off")
    if was_away:
        db.execute("UPDATE servers SET since = now() WHERE id = %s", [server])


def beat(db: Connection, server: int, first_read: int, last_read: int) -> bool:
    """
    Show that the server is alive, and return False if it has been forgotten.

    The same statement discards its outbox rows from `first_read` to `last_read`.
    """
    values = {"id": server, "first": first_read, "last": last_read}
    return db.execute(_BEAT, values).rowcount > 0


def judge(db: Connection, server: int) -> Report:
    """Have `server` cut off the silent servers, and report on all."""
    [row] = db.execute(_JUDGE, [server])
    return Report(*row)


# Deleting what is no longer needed


def discard_outbox_rows(db: Connection, server: int, last_read: int) -> None:
    """Discard the rows that the server has read, without waiting for its next beat."""
    values = {"id": server, "first": 0, "last": last_read}
    db.execute(f"WITH {_DISCARD_READ_ROWS} SELECT", values)


def delete_stray_outbox_rows(db: Connection) -> None:
    """Delete the rows that were written for servers after they had left."""
    db.execute("DELETE FROM letters WHERE server NOT IN (SELECT id FROM servers)")


def note_deleted_account(db: Connection) -> None:
    """Delete what dead servers have left, since it may name a deleted account."""
    db.execute(
        "UPDATE leader SET last_forget = (SELECT coalesce(max(number), 0) FROM letters)"
    )
    db.execute(f"DELETE FROM servers WHERE {_MISSED_A_DELETION}")
    delete_stray_outbox_rows(db)
    db.execute(
        f"DELETE FROM cards WHERE session >> {SESSION_BITS} "
        "NOT IN (SELECT id FROM servers)"
    )

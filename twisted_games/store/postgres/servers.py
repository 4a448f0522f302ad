"""
The servers that share a store: signs of life, and cutting off the silent.

Each server has a row, which it touches four times a second. One that has stopped
doing so may be frozen with the leader's lock, so the others end its connections.
That takes a right, which is checked between every two servers when one joins.

A silent server's letters are kept for an hour, in case it comes back. If an account is
deleted before it has read them, they may hold the name, so it is forgotten at once.
"""

from contextlib import ExitStack
from typing import NamedTuple

from twisted_games.store.interface import StoreError
from twisted_games.store.postgres.connection import Address, Connection

#: Seconds without a sign of life, after which a server is silent; the same for one
#: that has no connection left; and those after which it is forgotten.
SILENT, DEAD, FORGOTTEN = 5, 1, 3600
#: A session's id is its server's, followed by so many bits.
SESSION_BITS = 36

# Those of a row of `servers`. Any role can give a connection such a name.
_CONNECTIONS = """pg_stat_activity WHERE datname = current_database()
    AND usename = login AND application_name = 'twisted_games ' || id"""
# PostgreSQL's rule for whether one role may see and end the connections of another.
_MAY_CUT = """(pg_has_role({judge}, {login}, 'USAGE') OR (
        pg_has_role({judge}, 'pg_signal_backend', 'USAGE')
        AND pg_has_role({judge}, 'pg_read_all_stats', 'USAGE')
    )) AND (SELECT rolsuper FROM pg_roles WHERE rolname = {judge})
        >= (SELECT rolsuper FROM pg_roles WHERE rolname = {login})"""
# One that is writing is spared. It may be waiting for a standby, and cutting it off
# would let its commit be seen before the standby has it.
_CUT = f"""CASE
    WHEN NOT ({_MAY_CUT.format(judge="current_user", login="usename")}) THEN 'denied'
    WHEN state = 'active' AND backend_xid IS NOT NULL
        AND wait_event_type IS DISTINCT FROM 'Client' THEN 'spared'
    ELSE pg_terminate_backend(pid)::text END"""
_MISSED_A_FORGET = f"""seen < now() - interval '{DEAD} s'
    AND EXISTS (SELECT FROM letters WHERE server = id AND body <> ''
        AND number <= (SELECT last_forget FROM leader))
    AND NOT EXISTS (SELECT FROM {_CONNECTIONS})"""
# The last letter that was read stays, without its body, for `is_remembered`.
_DISCARD = """
trimmed AS (
    DELETE FROM letters
    WHERE server = %(id)s AND number >= %(trimmed)s AND number < %(read)s
), emptied AS (
    UPDATE letters SET body = ''
    WHERE server = %(id)s AND number = %(read)s AND body <> ''
)"""
_BEAT = f"""
WITH {_DISCARD}
UPDATE servers SET seen = now(),
    since = CASE WHEN seen < now() - interval '{SILENT / 2} s' THEN now() ELSE since END
WHERE id = %(id)s"""
# Judging and cutting off are one statement, on the database's clock. A server that
# was itself away judges nobody, until the others have had as long to come back.
_JUDGE = f"""
WITH awake AS (
    SELECT FROM servers WHERE id = %s AND since < now() - interval '{SILENT} s'
        AND seen > now() - interval '{DEAD} s'
), silent AS (
    SELECT id, login, seen, CASE WHEN seen <= now() - interval '{SILENT} s'
        THEN ARRAY(SELECT {_CUT} FROM {_CONNECTIONS})
    END AS cuts
    FROM servers, awake WHERE CASE
        WHEN seen > now() - interval '{DEAD} s' THEN false
        WHEN seen > now() - interval '{SILENT} s'
            THEN NOT EXISTS (SELECT FROM {_CONNECTIONS})
        ELSE true
    END
), forgotten AS (
    DELETE FROM servers WHERE id IN (
        SELECT id FROM silent
        WHERE seen < now() - interval '{FORGOTTEN} s' OR ({_MISSED_A_FORGET})
    ) RETURNING id
), unread AS (
    DELETE FROM letters WHERE server = ANY (ARRAY(SELECT id FROM forgotten))
)
SELECT channel, games,
    pid > 0 AND EXISTS (SELECT FROM pg_stat_get_activity(leader.pid)),
    ARRAY(SELECT id FROM servers WHERE seen > now() - interval '{DEAD} s'),
    ARRAY(SELECT id FROM silent),
    ARRAY(SELECT id FROM servers),
    ARRAY(SELECT id FROM silent WHERE 'denied' = ANY (cuts))
FROM leader"""
_WITHOUT_THE_RIGHT = f"""
WITH running AS MATERIALIZED (
    SELECT true AS is_new, current_user AS judge, session_user AS login
    UNION SELECT false, judge, login FROM servers
    WHERE (seen > now() - interval '{DEAD} s' OR EXISTS (SELECT FROM {_CONNECTIONS}))
        AND ARRAY[judge, login] <@ ARRAY(SELECT rolname FROM pg_roles)
)
SELECT one.judge, other.login FROM running one, running other
WHERE (one.is_new OR other.is_new)
    AND NOT ({_MAY_CUT.format(judge="one.judge", login="other.login")})"""
_FUNCTION = "pg_terminate_backend(integer, bigint)"


class Report(NamedTuple):
    #: Of the latest server to lead, and whether it still does.
    channel: str
    games: str
    is_led: bool
    #: The ids of servers. One that is known may be neither alive nor silent yet.
    alive: list[int]
    silent: list[int]
    known: list[int]
    #: The silent ones whose connections this server has no right to end.
    out_of_reach: list[int]


def name_of(server: int) -> str:
    """The name of its connections, by which they can be cut."""
    return f"twisted_games {server}"


def connect(address: Address, name: str = "twisted_games") -> Connection:
    """
    A connection that is to cut others off.

    After `ALTER ROLE app SET ROLE owner` it begins as `owner`, who may not end the
    connections of `app`. So it goes back to `app`, if that has all of `owner`'s rights.
    """
    with ExitStack() as unless_all_goes_well, address.explained("connect to"):
        db = address.connect(name)
        unless_all_goes_well.callback(db.close)
        db.execute(
            "SELECT set_config('role', 'none', false) "
            "WHERE pg_has_role(session_user, current_user, 'USAGE')"
        )
        unless_all_goes_well.pop_all()
        return db


def register(db: Connection) -> int:
    [(server,)] = db.execute(
        "INSERT INTO servers (login, judge) VALUES (session_user, current_user) "
        "RETURNING id"
    )
    return int(server)


def missing_right(db: Connection) -> str:
    """What would keep a new server and another from cutting each other off."""
    query = "SELECT current_user WHERE NOT has_function_privilege(%s, 'EXECUTE')"
    for (judge,) in db.execute(query, [_FUNCTION]):
        return (
            f"the role {judge} could not end a frozen server's connections: "
            f"GRANT EXECUTE ON FUNCTION {_FUNCTION} TO {judge}"
        )
    for judge, login in db.execute(_WITHOUT_THE_RIGHT):
        return (
            f"the role {judge} could not end the connections of {login} if that server "
            "froze: give all servers one role that owns the tables, or "
            f"GRANT pg_signal_backend, pg_read_all_stats TO {judge}"
        )
    return ""


def settle_in(db: Connection, server: int, is_back: bool) -> None:
    """Make `db` the connection for its signs of life, which need not reach a disk."""
    # Its id may be newer than the connection.
    db.execute("SELECT set_config('application_name', %s, false)", [name_of(server)])
    db.execute("SET synchronous_commit = off")
    if is_back:
        db.execute("UPDATE servers SET since = now() WHERE id = %s", [server])


def leave(db: Connection, server: int) -> None:
    db.execute("DELETE FROM servers WHERE id = %s", [server])
    db.execute("DELETE FROM letters WHERE server = %s", [server])


def is_remembered(db: Connection, server: int, read: int) -> bool:
    """Whether the store still has the server, and the last letter that it `read`."""
    query = """SELECT FROM servers WHERE id = %(id)s AND (%(read)s = 0
        OR EXISTS (SELECT FROM letters WHERE server = id AND number = %(read)s))"""
    return db.execute(query, {"id": server, "read": read}).rowcount > 0


def cut_off_earlier(db: Connection, server: int) -> None:
    """The database may not have seen that its other connections were given up."""
    itself = "(SELECT %s::integer AS id, session_user AS login) itself"
    cut = f"SELECT {_CUT} FROM {itself}, {_CONNECTIONS} AND pid <> pg_backend_pid()"
    found = db.execute(cut, [server]).fetchall()
    if ("spared",) in found:
        raise StoreError("a commit is still waiting, for a disk or a standby")


def beat(db: Connection, server: int, trimmed: int, read: int) -> bool:
    """Show life, and discard the letters up to `read`. False if it is forgotten."""
    values = {"id": server, "trimmed": trimmed, "read": read}
    return db.execute(_BEAT, values).rowcount > 0


def discard_letters(db: Connection, server: int, read: int) -> None:
    """Do now what the next `beat` would."""
    values = {"id": server, "trimmed": 0, "read": read}
    db.execute(f"WITH {_DISCARD} SELECT", values)


def note_a_forget(db: Connection) -> None:
    """An account is being deleted, so nothing that dead servers have left may stay."""
    db.execute(
        "UPDATE leader SET last_forget = (SELECT coalesce(max(number), 0) FROM letters)"
    )
    db.execute(f"DELETE FROM servers WHERE {_MISSED_A_FORGET}")
    delete_stray_letters(db)
    db.execute(
        f"DELETE FROM cards WHERE session >> {SESSION_BITS} "
        "NOT IN (SELECT id FROM servers)"
    )


def delete_stray_letters(db: Connection) -> None:
    db.execute("DELETE FROM letters WHERE server NOT IN (SELECT id FROM servers)")


def judge(db: Connection, server: int) -> Report:
    [row] = db.execute(_JUDGE, [server])
    return Report(*row)

"""
The tables, which lie in a schema of their own, and the check of their format.

A new store is made as format 2 was, and is then migrated like an old one, so the two
cannot differ. Every table has a replica identity, since PostgreSQL refuses to change
one without it once a publication includes it.
"""

from psycopg import sql

from twisted_games.store.interface import FORMAT, StoreError
from twisted_games.store.postgres.connection import Connection

# The keys of advisory locks. Each is "TwGa" and a number.
#: Whoever holds this is the store's one writer.
LEADER_LOCK = 0x54774761_00000001
_MIGRATION_LOCK = 0x54774761_00000002

_OLDEST_POSTGRESQL = 14_00_00

#: Each table's columns and their types. `sqlite/schema.py` says what they mean.
TABLES = {
    "matches": {
        "number": "bigint",
        "id": "text",
        "game": "text",
        "names": "text",
        "options": "text",
        "private": "integer",
        "version": "bigint",
        "rated": "integer",
        "ended": "float8",
        "winners": "text",
        "reason": "text",
        "tie": "integer",
        "last_view": "text",
        "scores": "text",
        "stood_in": "text",
        "ratings": "text",
    },
    "steps": {
        "match": "bigint",
        "step": "integer",
        "seat": "integer",
        "kind": "text",
        "move": "text",
        "draws": "text",
        "mark": "bigint",
    },
    "seats": {"match": "bigint", "seat": "integer", "player": "text"},
    "rooms": {"id": "text", "match": "bigint", "record": "text"},
    "members": {
        "key": "text",
        "room": "text",
        "name": "text",
        "kind": "text",
        "account": "text",
        "login": "text",
    },
    "accounts": {"id": "text", "name_key": "text", "record": "text"},
    "results": {
        "account": "text",
        "game": "text",
        "rank": "float8",
        "since": "float8",
        "record": "text",
    },
    "bans": {"id": "text", "kind": "text", "record": "text"},
    "visits": {"address": "text", "account": "text", "seen": "float8"},
    "unreported": {"match": "bigint"},
}

_NEW_IN_FORMAT_3 = ("visits", "unreported")

_KEYS_OF_FORMAT_2 = """
ALTER TABLE matches ADD PRIMARY KEY (number), ADD UNIQUE (id);
CREATE INDEX finished ON matches (private, ended, number) WHERE ended IS NOT NULL;
CREATE INDEX finished_by_game ON matches (game, private, ended, number)
    WHERE ended IS NOT NULL;
ALTER TABLE steps ADD PRIMARY KEY (match, step);
ALTER TABLE seats ADD PRIMARY KEY (match, seat);
CREATE INDEX seats_by_player ON seats (player, match);
ALTER TABLE rooms ADD PRIMARY KEY (id);
ALTER TABLE members ADD PRIMARY KEY (key);
ALTER TABLE accounts ADD PRIMARY KEY (id), ADD UNIQUE (name_key);
ALTER TABLE results ADD PRIMARY KEY (account, game);
CREATE INDEX standings ON results (game, rank DESC, since);
ALTER TABLE bans ADD PRIMARY KEY (id);
"""

# What running servers need. A copy of the store has none of it. The tables and columns
# keep the names that they were released with: `letters` is the outbox, and `cards`
# holds the sessions' snapshots.
_CLUSTER_OF_FORMAT_2 = """
CREATE TABLE servers (
    id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (MAXVALUE 100000000 CYCLE),
    seen timestamptz NOT NULL DEFAULT now(),  -- its latest heartbeat
    since timestamptz NOT NULL                -- the end of its latest silence
        DEFAULT pg_postmaster_start_time()
);
CREATE TABLE leader (                         -- one row, of the latest to lead
    pid integer NOT NULL,                     -- of the connection with the lock
    channel text NOT NULL,                    -- where it listens for requests
    games text NOT NULL,
    guests bigint NOT NULL                    -- the last number in a made-up name
);
INSERT INTO leader VALUES (0, '', '', 0);
CREATE TABLE cards (session bigint PRIMARY KEY, record text NOT NULL);
CREATE TABLE letters (                        -- until their server has read them
    server integer,
    number bigint,
    body bytea NOT NULL,
    PRIMARY KEY (server, number)
) WITH (vacuum_truncate = false, toast.vacuum_truncate = false);
ALTER TABLE letters ALTER body SET STORAGE EXTERNAL;
"""

# A server of format 2 fills in neither role, so it can no longer join.
_SINCE_FORMAT_2 = """
ALTER TABLE visits ADD PRIMARY KEY (address, account);
ALTER TABLE unreported ADD PRIMARY KEY (match);
ALTER TABLE format REPLICA IDENTITY FULL;
ALTER TABLE leader REPLICA IDENTITY FULL,
    ADD last_forget bigint NOT NULL DEFAULT 0;  -- the newest outbox row at a FORGET
DELETE FROM cards;
DELETE FROM letters;
DELETE FROM servers;
ALTER TABLE servers
    ADD login name NOT NULL,                    -- the role that it connects as
    ADD judge name NOT NULL;                    -- the role that cuts others off
UPDATE format SET number = 3;
"""

#: Deletes all that servers have left for each other. None of them may be running.
FORGET_ALL_SERVERS = "DELETE FROM cards; DELETE FROM letters; DELETE FROM servers"

_CONNECTED_SERVERS = """
SELECT FROM servers JOIN pg_stat_activity ON application_name = 'twisted_games ' || id
WHERE datname = current_database()"""


def tables_of(format: int) -> list[str]:
    """Return those of `TABLES` that a store of this format has, from format 2 on."""
    if format >= 3:
        return list(TABLES)
    return [table for table in TABLES if table not in _NEW_IN_FORMAT_3]


def has_connected_servers(db: Connection) -> bool:
    """Whether a server that has joined the cluster is still connected to it."""
    return db.execute(_CONNECTED_SERVERS).rowcount > 0


def checked_format(db: Connection, location: str) -> int:
    """
    Return the store's format, or 0 if the database holds no store yet.

    It raises StoreError if this version cannot use the database, or the store in it.
    """
    encoding = db.info.parameter_status("server_encoding")
    if db.info.server_version < _OLDEST_POSTGRESQL:
        raise StoreError(f"{location} is older than PostgreSQL 14")
    if encoding != "UTF8":
        raise StoreError(f"{location} has the encoding {encoding}, and not UTF8")
    query = "SELECT tablename FROM pg_tables WHERE schemaname = 'twisted_games'"
    tables = db.execute(query).fetchall()
    if not tables:
        return 0
    if ("format",) not in tables:
        raise StoreError(f"{location} has another program's schema twisted_games")
    [(found,)] = db.execute("SELECT max(number) FROM twisted_games.format")
    if found is None or found < 2:
        raise StoreError(f"{location} is damaged: its format is unknown")
    if found > FORMAT:
        raise StoreError(
            f"{location} has format {found}, which is newer than this version's "
            f"({FORMAT}): upgrade twisted_games"
        )
    return int(found)


def bring_up_to_date(db: Connection, location: str) -> None:
    """Make or migrate the tables in one transaction. Servers may try it at once."""
    if checked_format(db, location) == FORMAT:
        return
    with db.transaction():
        db.execute("SELECT pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
        found = checked_format(db, location)
        if found == FORMAT:
            return
        if found:
            _prepare_migration(db, location)
        else:
            _create_format_2(db)
        for table in _NEW_IN_FORMAT_3:
            _create_table(db, table)
        db.execute(_SINCE_FORMAT_2)


def _create_format_2(db: Connection) -> None:
    # IF NOT EXISTS would need a right that the owner of an empty schema may lack.
    query = "SELECT FROM pg_namespace WHERE nspname = 'twisted_games'"
    if not db.execute(query).rowcount:
        db.execute("CREATE SCHEMA twisted_games")
    for table in tables_of(2):
        _create_table(db, table)
    db.execute(_KEYS_OF_FORMAT_2 + _CLUSTER_OF_FORMAT_2)
    db.execute("CREATE TABLE format AS SELECT 2 AS number")


def _create_table(db: Connection, table: str) -> None:
    columns = ", ".join(f"{name} {kind}" for name, kind in TABLES[table].items())
    db.execute(f"CREATE TABLE twisted_games.{table} ({columns})")


def _prepare_migration(db: Connection, location: str) -> None:
    """Raise StoreError if an older server runs, and else keep any from leading."""
    lock = "SELECT WHERE pg_try_advisory_xact_lock(%s)"
    if has_connected_servers(db) or not db.execute(lock, [LEADER_LOCK]).rowcount:
        raise StoreError(
            f"{location} has format 2, and a server of an older version is using it: "
            "stop all of those first, and this one will migrate it"
        )
    # So that the new tables belong to the owner of the old ones.
    [(owner,)] = db.execute(
        "SELECT tableowner FROM pg_tables "
        "WHERE schemaname = 'twisted_games' AND tablename = 'format'"
    )
    db.execute(sql.SQL("SET LOCAL ROLE {}").format(sql.Identifier(owner)))

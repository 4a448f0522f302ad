"""The tables, which lie in a schema of their own, and the check of their format."""

from twisted_games.store.interface import FORMAT, StoreError
from twisted_games.store.postgres.connection import Connection

#: Advisory locks: the leader's, and one for making the tables. "TwGa", and a number.
LEADING, _CREATING = 0x54774761_00000001, 0x54774761_00000002

#: Each table's columns and their types. They mean what they mean in SQLite.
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
    "members": dict.fromkeys(
        ["key", "room", "name", "kind", "account", "login"], "text"
    ),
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

_KEYS = """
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
ALTER TABLE visits ADD PRIMARY KEY (address, account);
ALTER TABLE unreported ADD PRIMARY KEY (match);
"""

# What running servers need. A copy of the store has none of it.
_CLUSTER = """
CREATE TABLE servers (
    id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (MAXVALUE 100000000 CYCLE),
    seen timestamptz NOT NULL DEFAULT now(),  -- its latest sign of life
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


def check(db: Connection, location: str) -> bool:
    """Whether the tables are there. Raises StoreError unless they can be used."""
    encoding = db.info.parameter_status("server_encoding")
    if db.info.server_version < 140000:
        raise StoreError(f"{location} is older than PostgreSQL 14")
    if encoding != "UTF8":
        raise StoreError(f"{location} has the encoding {encoding}, and not UTF8")
    query = "SELECT tablename FROM pg_tables WHERE schemaname = 'twisted_games'"
    tables = db.execute(query).fetchall()
    if not tables:
        return False
    if ("format",) not in tables:
        raise StoreError(f"{location} has another program's schema twisted_games")
    for (found,) in db.execute("SELECT number FROM twisted_games.format"):
        if found > FORMAT:
            raise StoreError(
                f"{location} has format {found}, which is newer than this version's "
                f"({FORMAT}): upgrade twisted_games"
            )
    return True


def ensure(db: Connection, location: str) -> None:
    """Make the tables, unless they are there. Several servers may try at once."""
    if check(db, location):
        return
    with db.transaction():
        db.execute("SELECT pg_advisory_xact_lock(%s)", [_CREATING])
        if check(db, location):
            return
        # IF NOT EXISTS would need a right that the owner of an empty schema may lack.
        query = "SELECT FROM pg_namespace WHERE nspname = 'twisted_games'"
        if not db.execute(query).rowcount:
            db.execute("CREATE SCHEMA twisted_games")
        for table, columns in TABLES.items():
            typed = ", ".join(f"{name} {kind}" for name, kind in columns.items())
            db.execute(f"CREATE TABLE twisted_games.{table} ({typed})")
        db.execute(_KEYS + _CLUSTER)
        db.execute(f"CREATE TABLE format AS SELECT {FORMAT} AS number")

"""
What passes between servers.

Requests go to the leader by NOTIFY. Any role may listen or notify, so its channel is
random. Events come back in letters, which are rows of the commit that caused them:
they arrive if and only if that was saved, and wait for a server that is away. The
notification of a letter says nothing, and does no harm if it is false.

Answers to questions are not stored. They are notifications of the same commit as
their letter, on a channel whose name is made from the leader's, and is as secret.
"""

import secrets
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from twisted_games.store.postgres.connection import Connection
from twisted_games.store.postgres.writing import Statement

#: In base 64, this fits the 8,000 bytes of a notification.
_PART = 5700
_BELL = "twisted_games_"
_NOTIFY = "SELECT pg_notify(%s, part) FROM string_to_table(%s, ',') part"


class Term(NamedTuple):
    """What a leader takes over from the last one."""

    channel: str
    #: Above any letter's number, even of those that a replica has lost.
    letter: int
    guests: int
    cards: list[tuple[int, str]]


def answers_channel(leaders_channel: str, server: int) -> str:
    return f"{leaders_channel}_{server}"


# The leader's side


def begin_term(db: Connection) -> Term:
    channel = f"twisted_games_{secrets.token_hex(16)}"
    db.execute(f"LISTEN {channel}", prepare=False)
    [(letter, guests)] = db.execute(
        "SELECT greatest((SELECT max(number) FROM letters), "
        "(extract(epoch FROM now()) * 1e6)::bigint), guests FROM leader"
    )
    cards = db.execute("SELECT session, record FROM cards ORDER BY session").fetchall()
    return Term(channel, letter, guests, cards)


def proclaim(db: Connection, channel: str, games: str) -> None:
    query = "UPDATE leader SET pid = pg_backend_pid(), channel = %s, games = %s"
    db.execute(query, [channel, games])


def enclose(
    number: int,
    letters: Mapping[int, bytes],
    cards: Mapping[int, str | None],
    guests: int | None,
    answers: Mapping[str, bytes],
) -> Statement:
    """
    The part of a commit that is for the servers, and for the next leader.

    `letters` are by server, `cards` by session, and `answers` by channel.
    """
    statement = Statement()
    if cards:
        statement.put("cards", [row for row in cards.items() if row[1]])
        statement.remove("cards", cards)
    if guests is not None:
        statement.add("counted", "UPDATE leader SET guests = %s", guests)
    if letters:
        values = [v for server, body in letters.items() for v in (server, number, body)]
        rows = ", ".join(["(%s, %s, %b)"] * len(letters))
        sql = f"INSERT INTO letters VALUES {rows} RETURNING server"
        statement.add("posted", sql, *values)
        statement.query = f"SELECT pg_notify('{_BELL}' || server, '') FROM posted"
    for channel, message in answers.items():
        statement.query = f"{statement.query} UNION ALL {_NOTIFY}"
        statement.query_values += [channel, _in_parts(message)]
    return statement


class Parts:
    """Puts together a message that came as several notifications."""

    def __init__(self) -> None:
        self._parts: dict[int, list[bytes]] = defaultdict(list)

    def add(self, sender: int, payload: bytes) -> bytes | None:
        remaining, _, part = payload.partition(b" ")
        self._parts[sender].append(b64decode(part))
        return b"".join(self._parts.pop(sender)) if remaining == b"0" else None


# Every server's side


def listen(db: Connection, server: int) -> None:
    db.execute(f"LISTEN {_BELL}{server}; SET synchronous_commit = off")


def listen_for_answers(db: Connection, leaders_channel: str, server: int) -> None:
    db.execute(f"LISTEN {answers_channel(leaders_channel, server)}", prepare=False)


def is_bell(channel: bytes, server: int) -> bool:
    """Whether a notification only says that there is a letter. Anyone may send one."""
    return channel.decode() == f"{_BELL}{server}"


def send(db: Connection, channel: str, message: bytes) -> None:
    db.execute(_NOTIFY, [channel, _in_parts(message)])


def _in_parts(message: bytes) -> str:
    """The parts are numbered, since equal ones in a transaction would be merged."""
    starts = range(0, len(message), _PART)
    parts = [
        f"{len(starts) - number} {b64encode(message[at : at + _PART]).decode()}"
        for number, at in enumerate(starts, 1)
    ]
    return ",".join(parts)


def collect(db: Connection, server: int, read: int) -> list[tuple[int, bytes]]:
    """The letters after the one that was last `read`, each with its number."""
    query = "SELECT number, body FROM letters WHERE server = %s AND number > %s"
    return db.execute(f"{query} ORDER BY 1", [server, read], binary=True).fetchall()

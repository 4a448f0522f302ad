"""
The outbox: how events and receipts get from the leader's commit to each server.

A commit writes one row for each server that has something to hear. So a server hears of
a change if and only if it was saved, and its rows wait for it while it is away. All the
rows of a commit have one number, which is higher than any before. The outbox's table is
called `letters`, and that of the snapshots is called `cards`.

**Answers are not stored.** A *question* is a request that changes nothing and is
answered to its asker alone, such as LOOK or ROOMS. Anyone can ask without end, and an
answer may be large, so answers could fill the database's disk. An answer therefore
travels as a notification of the same commit. The outbox row only keeps its place, so
that all events stay in their order.

A notification is lost if its server is not listening just then. That server finds the
place empty, and asks the question again. Since the question changed nothing, its asker
still gets exactly one answer.
"""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import psycopg
from msgspec import Raw
from psycopg.pq import PGnotify

from twisted_games.cluster import notifications
from twisted_games.codec import encode
from twisted_games.lobby.batch import Message, Outcome
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.store.postgres import messages, servers
from twisted_games.store.postgres.connection import Connection
from twisted_games.store.postgres.messages import (
    NOT_STORED,
    Answers,
    ChangedSnapshots,
    EncodedMessage,
    OutboxRow,
)
from twisted_games.store.postgres.servers import server_of
from twisted_games.store.postgres.writing import Statement
from twisted_games.store.sql import to_json

# The leader's side


class Answer(Message, frozen=True):
    """One of a batch's messages that answers a question, and so is not to be stored."""


def read_snapshots(db: Connection) -> dict[int, SessionSnapshot]:
    """Return the snapshots that the last leader saved, by session."""
    found = db.execute("SELECT session, record FROM cards ORDER BY session")
    return {session: messages.decode_snapshot(record) for session, record in found}


class OutboxWriter:
    """Makes the part of each commit that is for the servers, during one term."""

    def __init__(self, db: Connection, requests_channel: str) -> None:
        self._requests_channel = requests_channel
        # A promoted standby may lack rows that servers have read. The time in
        # microseconds is above their numbers too.
        [(number,)] = db.execute(
            "SELECT greatest((SELECT max(number) FROM letters), "
            "(extract(epoch FROM now()) * 1e6)::bigint)"
        )
        self._number: int = number

    def statement(
        self, outcome: Outcome, snapshots: ChangedSnapshots, deletes_an_account: bool
    ) -> Statement:
        """Return the writes that save `snapshots`, and tell the servers of a batch."""
        rows, answers = _sort_by_server(outcome, snapshots)
        self._number += 1
        for row in rows.values():
            row.deletes_an_account = deletes_an_account

        statement = Statement()
        saved = [(id, to_json(one)) for id, one in snapshots.items() if one is not None]
        statement.put("cards", saved)
        statement.delete("cards", snapshots)
        if rows:
            self._add_rows(statement, rows)
        for server, events in answers.items():
            statement.add_query(
                notifications.NOTIFY_PARTS,
                notifications.answers_channel(self._requests_channel, server),
                notifications.split_message(encode(Answers(self._number, events))),
            )
        return statement

    def _add_rows(self, statement: Statement, rows: dict[int, OutboxRow]) -> None:
        values: list[object] = []
        for server, row in rows.items():
            values += [server, self._number, encode(row)]
        places = ", ".join(["(%s, %s, %b)"] * len(rows))
        insert = f"INSERT INTO letters VALUES {places} RETURNING server"
        statement.add_write("written", insert, *values)
        channel = f"'{notifications.OUTBOX_CHANNEL_PREFIX}' || server"
        statement.add_query(f"SELECT pg_notify({channel}, '') FROM written")


def _sort_by_server(
    outcome: Outcome, snapshots: ChangedSnapshots
) -> tuple[dict[int, OutboxRow], dict[int, list[Raw]]]:
    """Return each server's outbox row, and the answers that were left out of it."""
    rows: dict[int, OutboxRow] = defaultdict(OutboxRow)
    answers: dict[int, list[Raw]] = defaultdict(list)
    for message in outcome.messages:
        event = Raw(encode(message.event))
        if isinstance(message, Answer):
            [asker] = message.sessions
            answers[server_of(asker)].append(event)
            event = NOT_STORED
        for server in set(map(server_of, message.sessions)):
            rows[server].messages.append(EncodedMessage(message.sessions, event))
    for receipt in outcome.receipts:
        rows[server_of(receipt.session)].receipts.append(receipt)
    for session, snapshot in snapshots.items():
        rows[server_of(session)].snapshots[session] = snapshot
    return rows, answers


# A member's side


class FetchedRow(NamedTuple):
    """An outbox row as it was stored, and the number of its commit."""

    number: int
    row: OutboxRow


class OutboxReader:
    """Reads one server's outbox rows, and their answers, on one connection."""

    def __init__(self, server: int) -> None:
        self._server = server
        self._outbox_channel = notifications.outbox_channel(server).encode()
        self._reassembler = notifications.Reassembler()
        #: The answers that have come before their row was read, by the row's number.
        self._answers: dict[int, list[Raw]] = {}

    def keep_answers(self, arrived: list[PGnotify]) -> None:
        """Keep the answers among these notifications, until their rows are read."""
        for notification in arrived:
            if notification.relname == self._outbox_channel:
                continue  # Anyone may have sent it, so its text means nothing.
            message = self._reassembler.add(notification)
            if message is not None:
                answers = messages.decode_answers(message)
                self._answers[answers.row_number] = answers.events

    def fetch(self, db: Connection, last_read: int) -> list[FetchedRow]:
        """Return the rows after `last_read`, in order. Raises psycopg.Error."""
        found = db.execute(
            "SELECT number, body FROM letters WHERE server = %s AND number > %s "
            "ORDER BY number",
            [self._server, last_read],
            binary=True,
        ).fetchall()
        rows = [
            FetchedRow(number, messages.decode_outbox_row(body))
            for number, body in found
        ]
        if any(fetched.row.deletes_an_account for fetched in rows):
            # The name must be gone before the admin hears so. If this fails, the next
            # heartbeat does the same.
            with suppress(psycopg.Error):
                servers.discard_outbox_rows(db, self._server, rows[-1].number)
        return rows

    def with_answers(self, fetched: FetchedRow) -> OutboxRow:
        """Return the row with its answers in their places, unless they were lost."""
        row = fetched.row
        if fetched.number in self._answers:
            answers = iter(self._answers[fetched.number])
            for place, message in enumerate(row.messages):
                if message.event == NOT_STORED:
                    row.messages[place] = EncodedMessage(
                        message.sessions, next(answers)
                    )
        # This also drops answers that came too late, and were asked for again.
        for number in list(self._answers):
            if number <= fetched.number:
                del self._answers[number]
        return row

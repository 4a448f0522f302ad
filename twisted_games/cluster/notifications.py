"""
PostgreSQL's LISTEN and NOTIFY, by which servers wake each other and send messages.

A notification reaches those who listen to its channel when its transaction commits. It
is lost to anyone who is not listening just then. There are three kinds of channel:

=========== ========================================== ==============================
channel     carries                                    its name is
=========== ========================================== ==============================
requests    members' requests, to the leader           random, and new in each term
answers     answers that are not stored, to one server made from that of the requests
outbox      no text: only that a server has a new row  made from the server's id
=========== ========================================== ==============================

Any role of the database may listen to any channel, or notify it. So the first two have
names that only those know who can read the store. A false notification on the third
does no harm.
"""

import os
import secrets
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Callable
from time import monotonic
from typing import cast

import psycopg
from psycopg.pq import PGnotify
from twisted.internet.interfaces import IReactorFDSet, IReadDescriptor
from twisted.python.failure import Failure
from zope.interface import implementer

from twisted_games.scheduler import TaskGroup
from twisted_games.server.settings import Settings
from twisted_games.store.postgres import versions
from twisted_games.store.postgres.connection import Connection, cause

#: A server's id follows this, in the name of its outbox's channel.
OUTBOX_CHANNEL_PREFIX = "twisted_games_"
#: Takes a channel and the result of `split_message`, and notifies it of each part.
NOTIFY_PARTS = "SELECT pg_notify(%s, part) FROM string_to_table(%s, ',') part"

#: In base 64, this fits the 8,000 bytes of a notification.
_BYTES_PER_PART = 5700
_PING_SECONDS = 1.0


# Channels


def new_requests_channel() -> str:
    """Return a name that cannot be guessed, for the channel of a new term."""
    return versions.channel_prefix() + secrets.token_hex(16)


def answers_channel(requests_channel: str, server: int) -> str:
    """Return the channel on which one leader sends one server its answers."""
    return f"{requests_channel}_{server}"


def outbox_channel(server: int) -> str:
    """Return the channel on which a server hears of its new outbox rows."""
    return f"{OUTBOX_CHANNEL_PREFIX}{server}"


def listen(db: Connection, channel: str) -> None:
    """Have `db` get the notifications of `channel` from now on."""
    db.execute(f"LISTEN {channel}", prepare=False)


# Messages of any length


def send(db: Connection, channel: str, message: bytes) -> None:
    """Send a message in one transaction, so that all its parts arrive or none."""
    db.execute(NOTIFY_PARTS, [channel, split_message(message)])


def split_message(message: bytes) -> str:
    """
    Return the payloads of a message's notifications, joined by commas.

    Each begins with the number of parts that follow it. That marks the last one, and
    keeps PostgreSQL from merging two parts that are equal.
    """
    starts = range(0, len(message), _BYTES_PER_PART)
    payloads = []
    for number, start in enumerate(starts, 1):
        part = b64encode(message[start : start + _BYTES_PER_PART]).decode()
        payloads.append(f"{len(starts) - number} {part}")
    return ",".join(payloads)


class Reassembler:
    """Puts together the messages that `split_message` has split."""

    def __init__(self) -> None:
        self._parts_by_sender: dict[int, list[bytes]] = defaultdict(list)

    def add(self, notification: PGnotify) -> bytes | None:
        """Take one part, and return the whole message if that was its last."""
        sender = notification.be_pid
        parts_to_come, _, part = notification.extra.partition(b" ")
        self._parts_by_sender[sender].append(b64decode(part))
        if parts_to_come != b"0":
            return None
        return b"".join(self._parts_by_sender.pop(sender))


# Waiting for notifications


@implementer(IReadDescriptor)
class Listener:
    """
    A connection to the database, which the reactor watches for notifications.

    They are given to `on_notifications`, though never in the middle of a query on `db`.
    If the connection dies, `on_lost` is told why. Neither is called after `close`.
    """

    def __init__(
        self,
        settings: Settings,
        db: Connection,
        on_notifications: Callable[[list[PGnotify]], None],
        on_lost: Callable[[str], None],
    ) -> None:
        self.db = db
        self._reactor = cast(IReactorFDSet, settings.reactor)
        self._timers = TaskGroup(settings.scheduler)
        self._on_notifications = on_notifications
        self._on_lost = on_lost
        self._pending: list[PGnotify] = []
        self._seen_alive_at = monotonic()
        # The reactor needs it until it is removed, and libpq may close its own sooner.
        self._descriptor = os.dup(db.fileno())
        db.pgconn.notify_handler = self._came_during_a_query
        self._reactor.addReader(self)
        self._timers.after(_PING_SECONDS, self._ping)

    def ping_if_quiet_for(self, seconds: float) -> None:
        """Try a connection that has been quiet. Raises psycopg.Error if it is dead."""
        if monotonic() > self._seen_alive_at + seconds:
            self.db.execute("")
            self._seen_alive_at = monotonic()

    def take_pending(self) -> list[PGnotify]:
        """Take the notifications that came during queries. They are not passed on."""
        pending = self._pending
        self._pending = []
        return pending

    def close(self) -> None:
        """Stop watching the connection, and close it."""
        self._timers.stop()
        self._reactor.removeReader(self)
        os.close(self._descriptor)
        self._descriptor = -1
        self.db.close()

    def _ping(self) -> None:
        self._timers.after(_PING_SECONDS, self._ping)
        try:
            self.ping_if_quiet_for(_PING_SECONDS / 2)
        except psycopg.Error as error:
            self._on_lost(cause(error))

    def _came_during_a_query(self, notification: PGnotify) -> None:
        if not self._pending:
            self._timers.after(0, self._pass_on)
        self._pending.append(notification)

    def _pass_on(self) -> None:
        notifications = self.take_pending()
        if notifications:
            self._seen_alive_at = monotonic()
            self._on_notifications(notifications)

    # For the reactor

    def doRead(self) -> None:
        """Pass on all the notifications that have arrived. This never blocks."""
        try:
            self.db.pgconn.consume_input()
            self._pending += iter(self.db.pgconn.notifies, None)
        except psycopg.Error as error:
            self._on_lost(cause(error))
        else:
            self._pass_on()

    def connectionLost(self, reason: Failure) -> None:
        """The reactor has given the descriptor up, so the connection counts as lost."""
        self._on_lost(reason.getErrorMessage())

    def fileno(self) -> int:
        """Return the descriptor to watch, which is -1 after `close`."""
        return self._descriptor

    def logPrefix(self) -> str:
        """Return the name under which the reactor logs this reader's failures."""
        return "twisted_games"

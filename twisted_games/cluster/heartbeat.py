"""
The thread that shows a server's life, judges the others, and stands for election.

It is a thread so that it goes on while the reactor is busy: a leader that loads a large
lobby is not dead. It also makes the reactor's connections, since connecting may block.

A server has up to four connections:

============== =======================================================================
the heartbeat  stays in this thread
the link       carries requests out and outbox rows in. It is handed to the reactor.
the candidate  tries to take the lock. Once it has it, it is handed to the new leader.
the archive    belongs to the store, and is made when it is first needed
============== =======================================================================

After any failure, of this thread or of the reactor, all are closed and made anew. So
there is only one way to recover, and a leader in trouble always gives up the lock.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from threading import Event, Thread
from time import monotonic
from typing import Protocol

from twisted.internet.interfaces import IReactorFromThreads

from twisted_games.cluster import notifications
from twisted_games.store.postgres import servers, versions
from twisted_games.store.postgres.connection import (
    Address,
    Connection,
    cause,
    closed_on_failure,
)
from twisted_games.store.postgres.servers import Report
from twisted_games.store.postgres.store import try_lock

BEAT_SECONDS = 0.25
#: The least time between one server's elections, since each loads the whole lobby.
_SECONDS_BETWEEN_TERMS = 5.0


class HeartbeatOwner(Protocol):
    """Its methods are called in the reactor's thread, and own any `db` they get."""

    #: The number of the last outbox row that it has read.
    last_read: int
    #: When its reactor counts as stuck, unless it has moved this on by then.
    stuck_at: float

    def on_linked(self, server: int, db: Connection) -> None:
        """Take a new link. `server` is a new id if the store has forgotten the old."""

    def on_report(self, report: Report, asked_at: float) -> None:
        """Take the state of the cluster, which is no older than `asked_at`."""

    def on_elected(self, db: Connection) -> None:
        """Take the connection that has won the lock."""

    def on_database_lost(self, why: str) -> None:
        """Close all connections. A new link will follow when one can be made."""

    def on_other_version(self) -> None:
        """Stop taking part in the cluster for good. The heartbeat has ended."""


class Heartbeat:
    """One server's thread. Its public methods are for the reactor's thread."""

    def __init__(
        self, reactor: IReactorFromThreads, address: Address, owner: HeartbeatOwner
    ) -> None:
        self._reactor = reactor
        self._address = address
        self._owner = owner
        self._server = 0
        self._next_election_at = monotonic()
        self._thread = Thread(target=self._run, daemon=True)
        self._woken = Event()
        self._must_reconnect = Event()
        self._must_stop = Event()

    def start(self) -> int:
        """Join the cluster, and return the server's id. Raises StoreError."""
        address = self._address
        with closing(servers.connect(address)) as db, address.as_store_errors("join"):
            server = servers.register(db)
        self._server = server
        self._thread.start()
        return server

    def wake(self) -> None:
        """Have the next beat come at once, and with it the next report."""
        self._woken.set()

    def reconnect(self) -> None:
        """Have all connections made anew, because the reactor has lost one."""
        self._must_reconnect.set()

    def stop(self) -> None:
        """End the thread, but do not wait long for one that is blocked."""
        self._must_stop.set()
        self.wake()
        self._thread.join(BEAT_SECONDS)

    # In the thread

    def _run(self) -> None:
        was_away = False
        while not self._must_stop.is_set():
            self._must_reconnect.clear()
            try:
                self._connect_and_beat(was_away)
                why = "the connections are made anew"
            except versions.OtherVersion:
                self._reactor.callFromThread(self._owner.on_other_version)
                return
            except Exception as error:  # No other failure may end this thread.
                why = cause(error)
            was_away = True
            self._reactor.callFromThread(self._owner.on_database_lost, why)
            self._sleep()

    def _connect_and_beat(self, was_away: bool) -> None:
        name = servers.connection_name(self._server)
        with closing(servers.connect(self._address, name)) as db:
            self._rejoin(db, was_away)
            name = servers.connection_name(self._server)
            with ExitStack() as unless_elected:
                candidate = unless_elected.enter_context(
                    closing(self._address.connect(name))
                )
                self._hand_over_a_link(name)
                is_elected = False
                for _ in self._beats(db):
                    if not is_elected and self._stand_for_election(candidate):
                        is_elected = True
                        unless_elected.pop_all()
                        self._reactor.callFromThread(self._owner.on_elected, candidate)

    def _rejoin(self, db: Connection, was_away: bool) -> None:
        versions.require_same_version(versions.leaders_channel(db))
        servers.end_earlier_connections(db, self._server)
        if not servers.is_remembered(db, self._server, self._owner.last_read):
            servers.leave(db, self._server)
            self._server = servers.register(db)
            self._owner.last_read = 0
        servers.prepare_to_beat(db, self._server, was_away)

    def _hand_over_a_link(self, name: str) -> None:
        with closed_on_failure(self._address.connect(name)) as link:
            notifications.listen(link, notifications.outbox_channel(self._server))
            link.execute("SET synchronous_commit = off")  # It only sends requests.
        self._reactor.callFromThread(self._owner.on_linked, self._server, link)

    def _beats(self, db: Connection) -> Iterator[None]:
        """Beat, report and yield, until the connections must be made anew."""
        discarded_up_to = 0
        while not (self._must_stop.is_set() or self._must_reconnect.is_set()):
            last_read = self._owner.last_read
            now = monotonic()
            # A server whose reactor is stuck falls silent, so that it is replaced.
            if now <= self._owner.stuck_at:
                if not servers.beat(db, self._server, discarded_up_to, last_read):
                    return
                discarded_up_to = last_read
                report = servers.judge(db, self._server)
                versions.require_same_version(report.channel)
                self._reactor.callFromThread(self._owner.on_report, report, now)
                yield
            self._sleep()

    def _stand_for_election(self, candidate: Connection) -> bool:
        now = monotonic()
        if now < self._next_election_at or not try_lock(candidate):
            return False
        self._next_election_at = now + _SECONDS_BETWEEN_TERMS
        return True

    def _sleep(self) -> None:
        if not self._must_stop.is_set():
            self._woken.wait(BEAT_SECONDS)
            self._woken.clear()

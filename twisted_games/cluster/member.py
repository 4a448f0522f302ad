"""
One server of a cluster: it sends its sessions' requests to whoever leads.

A `GameService` has a `Member` where a lone one has a `Hub`. The member's heartbeat
tells it of connections, leaders and elections, and those move it between these states:

============== =============================== ========================================
state          it is entered when              a request that has not been sent
============== =============================== ========================================
JOINING        the server starts               waits, and is refused after 15 seconds
FOLLOWING      a report names a leader         is sent at the end of the reactor's turn
LEADERLESS     that leader has gone            waits, and is refused after 15 seconds
DATABASE_AWAY  any connection is lost          waits, and is refused after 1 second
OTHER_VERSION  the cluster's version changes   is refused. The server stays so for good.
STOPPED        the server has stopped          fails with its session
============== =============================== ========================================

Those times count from when the server last had a leader. When the database is back, the
member is LEADERLESS until the next report, or JOINING if it has never had a leader.

To lead is not a state. A member that is elected runs a `Leader` beside itself, and
follows that like any other.
"""

from contextlib import suppress
from enum import Enum, auto
from itertools import count
from math import inf
from time import monotonic
from typing import cast

import psycopg
from psycopg.pq import PGnotify
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorFromThreads

from twisted_games.cluster import notifications
from twisted_games.cluster.forwarder import Forwarder
from twisted_games.cluster.games import describe_games, differences_of_games
from twisted_games.cluster.heartbeat import BEAT_SECONDS, Heartbeat
from twisted_games.cluster.leader import Leader, Stage
from twisted_games.cluster.notifications import Listener
from twisted_games.cluster.outbox import OutboxReader
from twisted_games.commands import Request
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.scheduler import TaskGroup
from twisted_games.server.answerers import new_sessions
from twisted_games.server.log import log
from twisted_games.server.settings import Settings
from twisted_games.store.interface import StoreError
from twisted_games.store.postgres import servers
from twisted_games.store.postgres.connection import Connection, cause
from twisted_games.store.postgres.servers import Report
from twisted_games.store.postgres.store import PostgresStore
from twisted_games.text import clean, series


class State(Enum):
    """Whether a member can reach a leader, and if not, why not."""

    JOINING = auto()
    FOLLOWING = auto()
    LEADERLESS = auto()
    DATABASE_AWAY = auto()
    OTHER_VERSION = auto()
    STOPPED = auto()


#: How long a server goes without a leader, before it begins to refuse requests.
_SECONDS_BEFORE_REFUSING = {
    State.JOINING: 15.0,
    State.FOLLOWING: inf,
    State.LEADERLESS: 15.0,
    State.DATABASE_AWAY: 1.0,
    State.OTHER_VERSION: 0.0,
    State.STOPPED: 0.0,
}
#: How long a stop waits for the receipts of the requests that are under way.
_LAST_RECEIPTS_SECONDS = 1.0
#: A link that has been quiet for this long is tried before requests are sent on it.
#: If it is dead they then count as not sent, and can be refused.
_QUIET_SECONDS = 0.05
#: A server whose reactor has not turned for this long stops its heartbeats.
STUCK_SECONDS = 30.0

_CANNOT_CUT_OFF = (
    "Server {id} is silent, and this server's database role has no right to end its "
    "connections. If it leads, nobody can take over until it is killed. "
    "GRANT pg_signal_backend, pg_read_all_stats to this server's role."
)
_OTHER_VERSION = (
    "The cluster now runs another version of twisted_games, so this server takes no "
    "more players: install that version here, and start it again."
)


class Member:
    """Holds one server's sessions, from `start` to `stop`, and leads when elected."""

    def __init__(self, settings: Settings) -> None:
        assert isinstance(settings.store, PostgresStore)
        self.sessions = new_sessions(settings, self._submit, self._snapshot)
        #: It is None unless this server leads.
        self.leader: Leader | None = None
        #: The heartbeat reads these two. See `HeartbeatOwner`.
        self.last_read = 0
        self.stuck_at = inf

        self._settings = settings
        self._store = settings.store
        self._clock = settings.scheduler.clock
        self._timers = TaskGroup(settings.scheduler)
        self._forwarder = Forwarder(settings, self.sessions)
        reactor = cast(IReactorFromThreads, settings.reactor)
        self._heartbeat = Heartbeat(reactor, self._store.address, self)
        self._games = describe_games(settings.games)

        self._state = State.JOINING
        self._leaderless_since = self._clock.seconds()
        #: The channel of the leader that it follows or last followed, if there was one.
        self._leaders_channel = ""
        #: It is None while the server is not connected.
        self._link: Listener | None = None
        self._is_end_of_turn_scheduled = False
        #: The silent servers of which the log has said that they cannot be cut off.
        self._cannot_cut_off: list[int] = []
        #: A stop waits for this, which fires when no request is under way.
        self._drained: Deferred[None] | None = None

    @property
    def trouble(self) -> str:
        """Why nobody can play here just now, or an empty string."""
        if self._state is State.OTHER_VERSION:
            return "the cluster runs another version"
        if self._state is State.DATABASE_AWAY:
            return "the database is away"
        if self._state is State.JOINING or self._is_refusing():
            return "no server leads"
        if self._forwarder.is_unanswered:
            return "the leader does not answer"
        return self.leader.trouble if self.leader else ""

    def _is_refusing(self) -> bool:
        waited = self._clock.seconds() - self._leaderless_since
        return waited > _SECONDS_BEFORE_REFUSING[self._state]

    def _enter(self, state: State) -> None:
        if self._state is State.FOLLOWING:
            self._leaderless_since = self._clock.seconds()
        self._state = state

    def _snapshot(self, session: int) -> SessionSnapshot | None:
        return self._forwarder.snapshots.get(session)

    # Requests out

    def _submit(self, session: int, request: Request) -> None:
        self._forwarder.submit(session, request)
        self._schedule_end_of_turn()

    def _schedule_end_of_turn(self) -> None:
        if not self._is_end_of_turn_scheduled:
            self._is_end_of_turn_scheduled = True
            self._timers.after(0, self._end_turn)

    def _end_turn(self) -> None:
        """Send this turn's requests, and deliver what has needed no leader."""
        self._is_end_of_turn_scheduled = False
        if self._state is State.FOLLOWING and self._forwarder.has_outgoing:
            self._send_requests()
        if self._forwarder.has_local_receipts:
            self._read_outbox()  # So that a pong comes after all that has been saved.
        if self._state is not State.STOPPED:
            self._forwarder.deliver_local()

    def _send_requests(self) -> None:
        assert self._link is not None
        try:
            self._link.ping_if_quiet_for(_QUIET_SECONDS)
            message = self._forwarder.take_message()
            notifications.send(self._link.db, self._leaders_channel, message)
        except psycopg.Error as error:
            self._reconnect(cause(error))

    def _tick(self) -> None:
        """Show the heartbeat that the reactor turns, and see to requests that wait."""
        self._timers.after(BEAT_SECONDS, self._tick)
        self.stuck_at = monotonic() + STUCK_SECONDS
        if self._is_refusing():
            self._forwarder.refuse_unsent()
        self._forwarder.tell_of_delays()
        self._schedule_end_of_turn()

    # Events in

    def _on_notifications(self, arrived: list[PGnotify]) -> None:
        self._outbox.keep_answers(arrived)
        self._read_outbox()

    def _read_outbox(self) -> None:
        """Deliver all new outbox rows. If the link fails, it is None afterwards."""
        if self._link is None:
            return
        try:
            rows = self._outbox.fetch(self._link.db, self.last_read)
        except psycopg.Error as error:
            self._reconnect(cause(error))
            return
        # The rows' answers may have come during that query, and so may news of more.
        arrived = self._link.take_pending()
        if arrived:
            self._outbox.keep_answers(arrived)
            self._timers.after(0, self._read_outbox)

        for fetched in rows:
            if self._state is State.STOPPED:  # A receiver has stopped the server.
                return
            self.last_read = fetched.number
            self._forwarder.deliver_row(self._outbox.with_answers(fetched))
        if self._forwarder.has_outgoing:
            self._schedule_end_of_turn()
        if self._forwarder.is_idle:
            self._stop_draining()

    # Following

    def on_linked(self, server: int, db: Connection) -> None:
        """Begin to use a new link, and read what has waited in the outbox."""
        if self._state is State.STOPPED:
            db.close()
            return
        try:
            self._link = Listener(
                self._settings, db, self._on_notifications, self._reconnect
            )
        except OSError as error:
            db.close()
            self._reconnect(str(error))
            return
        self._outbox = OutboxReader(server)
        if self._state is State.DATABASE_AWAY:
            self._enter(State.LEADERLESS if self._leaders_channel else State.JOINING)
            self._settings.log.warn("The database is back.")
        if server != self._server:
            log.warn("The store has forgotten this server, so its players must return.")
            self._take_id(server)
            self._forwarder.end_all_sessions()
        self._read_outbox()

    def on_report(self, report: Report, asked_at: float) -> None:
        """Notice a leader that has gone, and follow the one that the report names."""
        if self._link is None:
            return
        if self.leader is not None:
            self.leader.reconcile(report, asked_at)
        for server in set(report.cannot_cut_off) - set(self._cannot_cut_off):
            log.error(_CANNOT_CUT_OFF, id=server)
        self._cannot_cut_off = report.cannot_cut_off

        is_same_leader = report.is_led and report.channel == self._leaders_channel
        if self._leaders_channel and not is_same_leader:
            self._take_requests_back()
        if report.is_led and self._state in (State.JOINING, State.LEADERLESS):
            self._follow(report)

    def _take_requests_back(self) -> None:
        """The leader has gone, so its outbox rows show all that it carried out."""
        self._enter(State.LEADERLESS)
        self._read_outbox()
        if self._link is not None:
            self._forwarder.take_back()

    def _follow(self, report: Report) -> None:
        assert self._link is not None
        try:
            channel = notifications.answers_channel(report.channel, self._server)
            notifications.listen(self._link.db, channel)
        except psycopg.Error as error:
            self._reconnect(cause(error))
            return
        self._enter(State.FOLLOWING)
        self._leaders_channel = report.channel
        self._forwarder.tell_of_recovery()
        self._forwarder.send_all_again()
        self._schedule_end_of_turn()

        differences = differences_of_games(self._games, report.games)
        if differences:
            log.warn(
                "The leader's games differ from this server's, and are the ones that "
                "are played: {differences}.",
                differences=clean(series(differences)),
            )

    # Leading

    def on_elected(self, db: Connection) -> None:
        """Begin a term. If that fails, give the lock up so that another can try."""
        if self._link is None:
            db.close()
            return
        self.stuck_at = inf  # Loading may take any time. The next tick sets it again.
        try:
            self.leader = Leader(
                self._settings, self.sessions, self._store, db, self._reconnect
            )
            self.leader.begin(self._server, self._games)
        except (StoreError, OSError) as error:
            why = str(error)
        except Exception:
            self._settings.log.failure("while the lobby was loaded")
            why = "the lobby cannot be loaded"
        else:
            self._settings.metrics.takeovers += 1
            log.info("This server leads.")
            self._heartbeat.wake()
            return
        self._reconnect(why)
        db.close()

    # Losing the cluster

    def _reconnect(self, why: str) -> None:
        self._heartbeat.reconnect()
        self.on_database_lost(why)

    def on_database_lost(self, why: str) -> None:
        """Close all connections, which ends this server's term if it leads."""
        if self._state in (State.JOINING, State.FOLLOWING, State.LEADERLESS):
            self._enter(State.DATABASE_AWAY)
            self._settings.log.warn(f"Moves wait for the database: {why}")
        self._disconnect()

    def on_other_version(self) -> None:
        """Send all players to the other servers, and take no more."""
        if self._state is not State.STOPPED:
            self._enter(State.OTHER_VERSION)
            log.error(_OTHER_VERSION)
            self._disconnect()
            self._forwarder.end_all_sessions()

    def _disconnect(self) -> None:
        if self._link is not None:
            self._link.close()
            self._link = None
        if self.leader is not None:
            self.leader.resign()
            if self.leader.stage is Stage.LEADING:
                log.info("This server no longer leads.")
            self.leader = None
        self._store.close()

    # Starting and stopping

    def start(self) -> None:
        """Join the cluster, without waiting for a leader. Raises StoreError."""
        self._store.claim()
        self._take_id(self._heartbeat.start())
        self._tick()

    def _take_id(self, server: int) -> None:
        self._server = server
        log.info("This is server {id} of those that share the store.", id=server)
        self.sessions.ids = count((server << servers.SESSION_BITS) + 1)

    async def stop(self) -> None:
        """Wait briefly for the last receipts, leave the cluster, and tell everyone."""
        await self.sessions.stop(self._finish)

    async def _finish(self) -> None:
        if self._state is State.FOLLOWING and not self._forwarder.is_idle:
            self._drained = Deferred()
            self._timers.after(_LAST_RECEIPTS_SECONDS, self._stop_draining)
            await self._drained
        self._enter(State.STOPPED)
        self._timers.stop()
        self._heartbeat.stop()
        if self._link is not None:
            with suppress(psycopg.Error):
                servers.leave(self._link.db, self._server)
        self._disconnect()

    def _stop_draining(self) -> None:
        if self._drained is not None and not self._drained.called:
            self._drained.callback(None)

"""The back of a server that shares its store with others."""

from contextlib import suppress
from itertools import count
from math import inf
from time import monotonic

import psycopg
from psycopg.pq import PGnotify
from twisted.internet.defer import Deferred

from twisted_games.cluster import messages
from twisted_games.cluster import outbox as mail
from twisted_games.cluster.answers import Arrived
from twisted_games.cluster.forwarder import Forwarder
from twisted_games.cluster.heartbeat import BEAT, Heartbeat
from twisted_games.cluster.leader import Leader
from twisted_games.cluster.notifications import Listener
from twisted_games.commands import Request
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.scheduler import TaskGroup
from twisted_games.server.log import log
from twisted_games.server.questions import Questions
from twisted_games.server.sessions import Sessions
from twisted_games.server.settings import Settings
from twisted_games.store.interface import StoreError
from twisted_games.store.postgres import servers
from twisted_games.store.postgres.connection import Connection, cause
from twisted_games.store.postgres.servers import Report
from twisted_games.store.postgres.store import PostgresStore
from twisted_games.text import clean, series

#: How long commands wait, before they are refused: for the database; for a leader.
_FOR_THE_DATABASE, _FOR_A_LEADER = 1.0, 15.0
#: How long a stop waits for the leader's last answers.
_FOR_THE_LAST_ANSWERS = 1.0
#: A link that was quiet so long is tried first. What is not sent can be refused.
_QUIET = 0.05
#: A server whose reactor has not turned for so long stops showing life.
STUCK = 30.0

_OUT_OF_REACH = (
    "Server {id} is silent, and this server's database role has no right to end its "
    "connections. If it leads, nobody can take over until it is killed. "
    "GRANT pg_signal_backend, pg_read_all_stats to this server's role."
)


class Member:
    """Sends its sessions' requests to whoever leads, and leads when it is elected."""

    def __init__(self, settings: Settings) -> None:
        assert isinstance(settings.store, PostgresStore)
        self.read = 0
        self.stuck_at = inf
        self._settings = settings
        self._store = settings.store
        self._clock = settings.scheduler.clock
        self._timers = TaskGroup(settings.scheduler)
        self.sessions = Sessions(settings, self.submit)
        self.sessions.answerers = Questions(settings, self.sessions, self.card).table
        self._forwarder = Forwarder(settings, self.sessions)
        self._heartbeat = Heartbeat(settings.reactor, self._store.address, self)
        self._games = messages.describe(settings.games)
        self._link: Listener | None = None
        self.leader: Leader | None = None
        #: The leader's, while there is one; and since when there has been none.
        self._channel: str | None = None
        self._unled_since = self._clock.seconds()
        #: The channel of the last leader that was followed, until that has surely gone.
        self._followed: str | None = None
        self._has_been_led = self._is_turn_ending = self._is_stopped = False
        self._is_away = False
        #: The silent servers that it was last unable to cut off.
        self._out_of_reach: list[int] = []
        self._on_last_answer: Deferred[None] | None = None

    @property
    def trouble(self) -> str:
        if self._is_away:
            return "the database is away"
        if self._is_overdue() or not self._has_been_led:
            return "no server leads"
        if self._forwarder.is_unanswered:
            return "the leader does not answer"
        return self.leader.trouble if self.leader else ""

    def _is_overdue(self) -> bool:
        patience = _FOR_THE_DATABASE if self._is_away else _FOR_A_LEADER
        waited = self._clock.seconds() - self._unled_since
        return self._channel is None and waited > patience

    def card(self, session: int) -> SessionSnapshot | None:
        return self._forwarder.cards.get(session)

    def start(self) -> None:
        self._store.claim()
        self._become(self._heartbeat.start())
        self._tick()

    def _become(self, server: int) -> None:
        self._server = server
        log.info("This is server {id} of those that share the store.", id=server)
        self.sessions.ids = count((server << servers.SESSION_BITS) + 1)

    async def stop(self) -> None:
        await self.sessions.stop(self._finish)

    async def _finish(self) -> None:
        if self._forwarder.submissions.waiting and self._channel is not None:
            self._on_last_answer = answered = Deferred[None]()
            self._timers.after(_FOR_THE_LAST_ANSWERS, self._wait_no_longer)
            await answered
        self._is_stopped = True
        self._timers.stop()
        self._heartbeat.stop()
        if self._link is not None:
            with suppress(psycopg.Error):
                servers.leave(self._link.db, self._server)
        self._disconnect()

    def _wait_no_longer(self) -> None:
        answered, self._on_last_answer = self._on_last_answer, None
        if answered is not None:
            answered.callback(None)

    # Each turn

    def submit(self, session: int, request: Request) -> None:
        self._forwarder.submit(session, request)
        self._end_turn_soon()

    def _end_turn_soon(self) -> None:
        if not self._is_turn_ending:
            self._is_turn_ending = True
            self._timers.after(0, self._end_turn)

    def _end_turn(self) -> None:
        self._is_turn_ending = False
        submissions = self._forwarder.submissions
        try:
            if self._link and self._channel and submissions.are_unsent:
                self._link.check(_QUIET)
                mail.send(self._link.db, self._channel, submissions.take_message())
        except psycopg.Error as error:
            self._break(cause(error))
        # A pong comes after all that has been saved.
        if self._forwarder.answers.receipts:
            self._collect()
        if not self._is_stopped:
            self._forwarder.tell_answers()

    def _hear(self, notes: list[PGnotify]) -> None:
        self._arrived.add(notes)
        self._collect()

    def _collect(self) -> None:
        try:
            letters = self._fetch_letters(self._link) if self._link else []
        except psycopg.Error as error:
            self._break(cause(error))
            return
        for number, letter in letters:
            if not self._is_stopped:
                self.read = number
                self._forwarder.open_letter(letter, self._arrived.take(number))
        if self._forwarder.submissions.are_unsent:
            self._end_turn_soon()
        if not self._forwarder.submissions.waiting:
            self._wait_no_longer()

    def _fetch_letters(self, link: Listener) -> list[tuple[int, messages.Letter]]:
        found = mail.collect(link.db, self._server, self.read)
        letters = [(number, messages.read_letter(body)) for number, body in found]
        if notes := link.take_notes():
            self._arrived.add(notes)
            self._timers.after(0, self._collect)  # One may tell of a later letter.
        if any(letter.follows_a_forget for _, letter in letters):
            # Before the admin hears of it. If this fails, the next beat does it.
            with suppress(psycopg.Error):
                servers.discard_letters(link.db, self._server, letters[-1][0])
        return letters

    def _tick(self) -> None:
        self._timers.after(BEAT, self._tick)
        self.stuck_at = monotonic() + STUCK
        self._forwarder.give_notice(self._is_overdue())
        self._end_turn_soon()

    # From its heartbeat

    def linked(self, server: int, db: Connection) -> None:
        if self._is_stopped:
            db.close()
            return
        reactor = self._settings.reactor
        try:
            self._link = Listener(
                reactor, self._settings.scheduler, db, self._hear, self._break
            )
        except OSError as error:
            db.close()
            self._break(str(error))
            return
        self._arrived = Arrived(server)
        if self._is_away:
            self._is_away = False
            self._settings.log.warn("The database is back.")
        if server != self._server:
            log.warn("The store has forgotten this server, so its players must return.")
            self._become(server)
            self._forwarder.end_all()
        self._collect()

    def reported(self, report: Report, asked_at: float) -> None:
        if self._link is None:
            return
        if self.leader is not None:
            self.leader.reported(report, asked_at)
        for server in {*report.out_of_reach} - {*self._out_of_reach}:
            log.error(_OUT_OF_REACH, id=server)
        self._out_of_reach = report.out_of_reach
        channel = report.channel if report.is_led else None
        if self._followed not in (None, channel):
            self._lose_the_leader()
            self._collect()
            if self._link is None:
                return
            self._followed = None
            self._forwarder.take_back()
        if channel not in (None, self._channel):
            self._follow(report)

    def _follow(self, report: Report) -> None:
        if self._link is None:
            return
        try:
            mail.listen_for_answers(self._link.db, report.channel, self._server)
        except psycopg.Error as error:
            self._break(cause(error))
            return
        self._channel = self._followed = report.channel
        if self._has_been_led:
            self._forwarder.tell_of_recovery()
        self._has_been_led = True
        self._forwarder.submissions.send_all_again()
        self._end_turn_soon()
        if found := messages.differences(self._games, report.games):
            log.warn(
                "The leader's games differ from this server's, and are the ones that "
                "are played: {found}.",
                found=clean(series(found)),
            )

    def elected(self, db: Connection) -> None:
        if self._link is None:
            db.close()
            return
        self.stuck_at = inf  # Loading may take any time.
        try:
            self.leader = Leader(self._settings, self._store, db, self._break)
            self.leader.begin(self._server, self._games)
        except (StoreError, OSError) as error:
            db.close()
            self._break(str(error))
        except Exception:
            self._settings.log.failure("while the lobby was loaded")
            self._break("the lobby cannot be loaded")
        else:
            self._settings.metrics.takeovers += 1
            log.info("This server leads.")
            self._heartbeat.wake()

    def lose(self, why: str) -> None:
        if not (self._is_away or self._is_stopped):
            self._is_away = True
            self._settings.log.warn(f"Moves wait for the database: {why}")
        self._disconnect()

    def _break(self, why: str) -> None:
        self._heartbeat.start_anew()
        self.lose(why)

    def _lose_the_leader(self) -> None:
        if self._channel is not None:
            self._channel, self._unled_since = None, self._clock.seconds()

    def _disconnect(self) -> None:
        link, leader, self._link, self.leader = self._link, self.leader, None, None
        self._lose_the_leader()
        if link is not None:
            link.close()
        if leader is not None:
            leader.resign()
            if leader.has_begun:
                log.info("This server no longer leads.")
        self._store.close()

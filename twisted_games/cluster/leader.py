"""
One term of the server that holds the store's lock, and so runs the lobby for all.

The leader is a `Hub` whose sessions are elsewhere. It hears their requests as
notifications, also those of its own server. And it delivers nothing itself: its `save`
adds an outbox row for each server to the commit, so to save is to tell.

**When a commit fails,** the hub rolls back and refuses requests, as a lone server does.
But here a refusal must be committed too. So the term ends if not even that works, or if
the connection is lost, since nobody then knows whether the commit held. The lobby in
memory is thrown away, and the next leader goes on from what the store has.
"""

from collections.abc import Callable, Collection, Iterable
from enum import Enum, auto
from time import monotonic
from typing import NamedTuple

from msgspec.structs import replace
from psycopg.pq import PGnotify

from twisted_games.addresses import Peer
from twisted_games.cluster import notifications
from twisted_games.cluster.followers import Followers
from twisted_games.cluster.outbox import Answer, OutboxWriter, read_snapshots
from twisted_games.cluster.tokens import LeadersTokens
from twisted_games.commands import Resume
from twisted_games.lobby.batch import Outcome
from twisted_games.lobby.records import Changes
from twisted_games.lobby.rooms import Room
from twisted_games.lobby.snapshots import SessionSnapshot, changed_sessions
from twisted_games.server.backlog import Submission
from twisted_games.server.hub import Hub
from twisted_games.server.sessions import Sessions
from twisted_games.server.settings import Settings
from twisted_games.store.forgetting import deletes_an_account
from twisted_games.store.interface import BadValue, StoreError
from twisted_games.store.postgres import messages, servers
from twisted_games.store.postgres.connection import Connection
from twisted_games.store.postgres.messages import ChangedSnapshots
from twisted_games.store.postgres.servers import Report
from twisted_games.store.postgres.store import PostgresStore

#: About what it takes a server to tell one more spectator of an event.
_SECONDS_PER_SPECTATOR = 25e-6


class Stage(Enum):
    """How far a term has come."""

    #: It loads the rooms, as a lone server does at its start.
    LOADING = auto()
    #: It gives the last leader's sessions their players again.
    TAKING_OVER = auto()
    #: The other servers can find it, and it takes their requests.
    LEADING = auto()


class _TermOver(BaseException):
    """
    A commit has failed so that the leader cannot go on.

    It is no Exception, because the hub must not roll back and try again.
    """


class _CrowdQueue(NamedTuple):
    """Those whose requests wait in one line for a room's crowd."""

    room: str
    #: Players have a line of their own, so that spectators' chat cannot delay a move.
    of_players: bool


class Leader(Hub):
    """
    One term, from `begin` to `resign`, on the connection `db` that holds the lock.

    If the term cannot go on, `on_lost` is told why, and must call `resign`.
    """

    def __init__(
        self,
        settings: Settings,
        sessions: Sessions,
        store: PostgresStore,
        db: Connection,
        on_lost: Callable[[str], None],
    ) -> None:
        super().__init__(settings, sessions)
        self.stage = Stage.LOADING
        self._postgres = store
        self._on_lost = on_lost
        self._channel = notifications.new_requests_channel()
        self._reassembler = notifications.Reassembler()
        self._followers = Followers(settings.log)
        self._tokens = LeadersTokens(self.lobby.batch, settings.source)
        self.lobby.roster.tokens = self._tokens
        #: The number in the last name that was made up for a guest, as it is saved.
        self._saved_guests = 0
        #: When each crowd will have been told all that has been let through to it.
        self._crowd_ready_at: dict[_CrowdQueue, float] = {}
        self._listener = notifications.Listener(settings, db, self._receive, on_lost)

    # The term

    def begin(self, server: int, games: str) -> None:
        """Load the lobby, and tell the others where to send. Raises StoreError."""
        db = self._listener.db
        self._postgres.db = db
        with self._postgres.address.as_store_errors("lead"):
            notifications.listen(db, self._channel)
            self._began_at = monotonic()
            self._outbox = OutboxWriter(db, self._channel)
            [(self._saved_guests,)] = db.execute("SELECT guests FROM leader")
            self.lobby.roster.last_guest_number = self._saved_guests
            try:
                self.start()
                self._take_over(read_snapshots(db))
            except _TermOver as why:
                raise StoreError(str(why)) from None

            # So that no newcomer meets the players of a server that died long ago.
            self.reconcile(servers.judge(db, server), monotonic())
            db.execute(
                "UPDATE leader SET pid = pg_backend_pid(), channel = %s, games = %s",
                [self._channel, games],
            )
        self.stage = Stage.LEADING

    def _take_over(self, snapshots: dict[int, SessionSnapshot]) -> None:
        """
        Attach the last leader's sessions, in a commit of its own.

        The hub goes on if it cannot save what loading has changed, since the next start
        would change the same. That will not do here, because sessions are told of this.
        """
        self.stage = Stage.TAKING_OVER
        for session, snapshot in snapshots.items():
            self._followers.note_saved(session, snapshot)
            self._tokens.add_reserved(session, snapshot.reserved_token_keys)
        self.dispatcher.detached_sessions.take_over(snapshots)
        super().carry_out([])

    def reconcile(self, report: Report, asked_at: float) -> None:
        """Detach the sessions of servers that have gone, and attach those now back."""
        if asked_at < self._began_at:
            return
        for request in self._followers.reconcile(report, asked_at):
            self.submit(None, request)
        self._forget_ready_crowds()

    def resign(self) -> None:
        """Stop leading at once, and close the connection that holds the lock."""
        self.abandon()
        self._listener.close()

    # Requests in

    def _receive(self, arrived: list[PGnotify]) -> None:
        for notification in arrived:
            message = self._reassembler.add(notification)
            if message is None:
                continue
            requests = messages.decode_requests(message)
            for new in self._followers.without_repeats(requests):
                if new.reserved_token_keys:
                    self._tokens.add_reserved(new.session, new.reserved_token_keys)
                self.submit(new.session, new.request)

    def fetch_requests(self, sessions: Collection[int]) -> None:
        """Submit the requests of all sessions that wait on the connection."""
        self._listener.doRead()

    def carry_out(
        self, submissions: Iterable[Submission], cause: Peer | None = None
    ) -> None:
        """Carry out a batch, unless the term is over. The batch may end the term."""
        if self.tasks.is_stopped:
            return
        try:
            super().carry_out(submissions, cause)
        except _TermOver as why:
            self._on_lost(str(why))

    def apply(self, submission: Submission) -> None:
        """Apply a request. If it turns out to be a question, mark its answers."""
        session = submission.session
        if session is None:
            super().apply(submission)
            return
        batch = self.lobby.batch
        changes_before = batch.change_count
        first_message = len(batch.outcome.messages)
        player_before = self.lobby.roster.by_session.get(session)
        super().apply(submission)

        if batch.outcome.receipts[-1].refusal is not None:
            return
        # To resume oneself sets each of one's fields to the value that it had.
        is_own_resume = (
            type(submission.request) is Resume
            and self.lobby.roster.by_session.get(session) is player_before
        )
        if batch.change_count != changes_before and not is_own_resume:
            return
        told = batch.outcome.messages[first_message:]
        if all(message.sessions == (session,) for message in told):
            answers = [Answer(message.sessions, message.event) for message in told]
            batch.outcome.messages[first_message:] = answers

    # Events out

    def save(self, changes: Changes | None) -> None:
        """Commit the changes, with the snapshots and the outbox rows of their batch."""
        try:
            self._commit_with_outbox_rows(changes)
        except Exception as error:
            if self._ends_the_term(error, changes):
                raise _TermOver(error) from None
            raise

    def _ends_the_term(self, error: Exception, changes: Changes | None) -> bool:
        if self._listener.db.closed or self.stage is Stage.TAKING_OVER:
            return True
        is_the_stores_fault = isinstance(error, StoreError) and not isinstance(
            error, BadValue
        )
        # If outbox rows alone cannot be saved, then neither can a refusal.
        return is_the_stores_fault and changes is None

    def _commit_with_outbox_rows(self, changes: Changes | None) -> None:
        outcome = self.lobby.batch.outcome
        snapshots = self._changed_snapshots()
        has_hearers = any(message.sessions for message in outcome.messages)
        if changes is None:
            if not (has_hearers or outcome.receipts or snapshots):
                return
            changes = Changes()

        statement = self._outbox.statement(
            outcome, snapshots, deletes_an_account(changes)
        )
        guests = self.lobby.roster.last_guest_number
        if guests != self._saved_guests:
            statement.add_write("counted", "UPDATE leader SET guests = %s", guests)
        self._postgres.commit(changes, statement)

        self._saved_guests = guests
        self._tokens.changed_sessions.clear()
        for session, snapshot in snapshots.items():
            self._followers.note_saved(session, snapshot)
        for session in *snapshots, *(receipt.session for receipt in outcome.receipts):
            if session not in self._followers.snapshots:
                self._tokens.forget(session)

    def _changed_snapshots(self) -> ChangedSnapshots:
        changed: ChangedSnapshots = {}
        for session in changed_sessions(self.lobby) | self._tokens.changed_sessions:
            snapshot = self.snapshot(session) or self.lobby.detached.get(session)
            if snapshot is not None:
                snapshot = replace(
                    snapshot, reserved_token_keys=self._tokens.reserved_for(session)
                )
            if snapshot != self._followers.snapshots.get(session):
                changed[session] = snapshot
        return changed

    def deliver(self, outcome: Outcome, cause: Peer | None) -> None:
        """Do nothing, because each server reads its own outbox row."""

    # Sharing the leader's time

    def peer_of(self, session: int | None) -> Peer | None:
        """Return the address in the session's snapshot, if it has one yet."""
        snapshot = None if session is None else self._followers.snapshots.get(session)
        return None if snapshot is None else snapshot.enter.peer

    def call_when_crowd_is_ready(
        self, room: Room, session: int | None, function: Callable[[], None]
    ) -> None:
        """
        Call `function` once the room's crowd should have been told all earlier events.

        The leader cannot see how far the servers are, so it allows their usual time.
        """
        is_players = session is None or any(
            player.session == session for player in room.players
        )
        queue = _CrowdQueue(room.id, of_players=is_players)
        now = self.tasks.clock.seconds()
        ready_at = max(now, self._crowd_ready_at.get(queue, now))
        telling = _SECONDS_PER_SPECTATOR * len(room.spectators)
        self._crowd_ready_at[queue] = ready_at + telling
        self.tasks.after(
            ready_at - now, self.tasks.call, self.peer_of(session), function
        )

    def _forget_ready_crowds(self) -> None:
        now = self.tasks.clock.seconds()
        for queue, ready_at in list(self._crowd_ready_at.items()):
            if ready_at <= now:
                del self._crowd_ready_at[queue]

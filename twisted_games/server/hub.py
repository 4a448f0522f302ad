"""
The hub: it takes requests, applies them to the lobby, commits, and then delivers.

This is the one place where anything enters or leaves the lobby, and it keeps the
library's promise: **nobody is told of a change before it is saved.**

`submit` queues a request. When the reactor's turn ends, `carry_out` takes the requests
that wait as one *batch*, and does three things with it:

1. `apply` gives each request to the lobby, which changes itself in memory. The lobby
   sends nothing. It only notes in its `batch` what must be saved and who must be told.
2. `_commit` saves all of the batch's changes in one transaction of the store.
3. `_act_on` has the sessions given their events, and a *receipt* for each request. A
   session submits its next request only when it has the receipt for the last.

**When something fails.** If the lobby refuses a request, its batch simply goes on. Any
other failure is an exception, after which the lobby rolls the whole batch back:

- If the server's own code has raised it, for one request, then that request is refused
  as a "server_error", and the others are applied again without it.
- If the store is down, as on a full disk, each request is applied again alone. Those
  that have something to save are refused as "not_saved", and the store is not asked
  again until the next batch. The others, such as chat, go through. `Clocks`, in
  `lobby/referee.py`, explains why nobody loses on time during such an *outage*.
- If the store rejects a value, each request is applied and committed alone. The one
  that made the value is refused as a "server_error".

**So that nobody can hold the others up**, a batch stops taking requests after 10 ms.
Those that still wait then take turns by address, in the `Backlog`. A request that is
known to be costly stays out of the batch, and waits for its address in the scheduler.

The leader of a cluster is a subclass. It replaces the methods of the last section, and
wraps `carry_out` and `apply`.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from itertools import chain
from math import inf
from time import perf_counter

from twisted.internet.interfaces import IDelayedCall

from twisted_games.addresses import Peer
from twisted_games.commands import Request
from twisted_games.events import Refused
from twisted_games.lobby import costs
from twisted_games.lobby.batch import Outcome, Receipt, StoreIsDown
from twisted_games.lobby.dispatch import Dispatcher
from twisted_games.lobby.records import Changes
from twisted_games.lobby.referee import LONG_MATCH
from twisted_games.lobby.requests import Expire, Sweep
from twisted_games.lobby.restoring import restore
from twisted_games.lobby.rooms import Room
from twisted_games.lobby.snapshots import SessionSnapshot, snapshot_of
from twisted_games.scheduler import TaskGroup
from twisted_games.server.answerers import new_sessions
from twisted_games.server.backlog import Backlog, Postponed, Submission
from twisted_games.server.bots.turns import Bots
from twisted_games.server.log import log
from twisted_games.server.pruning import Pruner
from twisted_games.server.sessions import MISTAKE, NOT_SAVED, Sessions
from twisted_games.server.settings import Settings
from twisted_games.store.interface import BadValue, StoreError
from twisted_games.text import clean

#: When a batch has taken this long, the requests that still wait are left for the next.
BATCH_SECONDS = 0.01
#: A request that takes this long is logged.
_SLOW_SECONDS = 1.0
#: One of the server's own requests is tried again after this long, if it has failed.
_RETRY_SECONDS = 1.0
#: A rollback replays the matches that it touches. After a slow one, those whose
#: requests failed wait this long for each replayed step, before their next request is
#: taken.
_BACKOFF_SECONDS_PER_STEP = 0.0005
#: The most deadlines that are taken up in one turn of the reactor.
_DEADLINES_PER_TURN = 64


class _Mistake(Exception):
    """The server's own code has failed while it applied a request. That is logged."""


class _StoreReply(Enum):
    """The latest that the store has said in the current batch."""

    NOT_ASKED = auto()
    PASSED_A_PROBE = auto()
    SAVED = auto()
    FAILED = auto()


class Hub:
    """
    One lobby and its store, from `start` to `stop`. The lobby's only writer.

    It makes its own `sessions`, unless it is given those of a cluster's member.
    """

    def __init__(self, settings: Settings, sessions: Sessions | None = None) -> None:
        self.lobby = settings.new_lobby()
        self.tasks = TaskGroup(settings.scheduler)
        self.sessions = sessions or new_sessions(settings, self.submit, self.snapshot)
        self.pruner = Pruner(settings, self.tasks)
        self._settings = settings
        self._clock = settings.scheduler.clock
        self._store = settings.store
        self._log = settings.log
        self._metrics = settings.metrics
        self._batch = self.lobby.batch
        self._batch.probe = self._probe_store
        self.dispatcher = Dispatcher(self.lobby)
        self._bots = Bots(settings, self.lobby, self.tasks, partial(self.submit, None))

        #: A request waits in one of these three.
        self._arrived: deque[Submission] = deque()
        self._backlog = Backlog(self.peer_of)
        self._costly = Postponed()
        self._next_batch: IDelayedCall | None = None
        self._is_finishing = False

        #: One timer serves all of the lobby's deadlines, by aiming at the earliest.
        self._deadline_timer: IDelayedCall | None = None
        self._timer_aims_at = inf

        self._store_reply = _StoreReply.NOT_ASKED
        self._outage_began_at = 0.0

    # The path of a request

    def submit(self, session: int | None, request: Request) -> None:
        """Queue a request of a session's or, with no session, of the server's own."""
        if self.tasks.is_stopped:
            return
        submission = Submission(session, request)
        may_be_costly = type(request) in costs.COSTLY or self.lobby.rooms.crowded
        if may_be_costly and self._postpone_if_costly(submission):
            return
        self._arrived.append(submission)
        if self._next_batch is None:
            self._next_batch = self._clock.callLater(0, self._run_batch)

    def _run_batch(self) -> None:
        self._cancel_next_batch()
        self.carry_out(self._take_until(self._clock.seconds() + BATCH_SECONDS))
        is_behind = self._backlog.waiting and not self.tasks.is_stopped
        if is_behind and self._next_batch is None:
            self._next_batch = self._clock.callLater(0, self._run_batch)

    def _take_until(self, end: float) -> Iterator[Submission]:
        """
        Yield the waiting requests in the order in which they are to be applied.

        Each is applied before the next is taken, and so the time is seen to run out.
        """
        if not self._backlog.waiting:
            while self._arrived and self._clock.seconds() <= end:
                yield self._arrived.popleft()
        while self._arrived:
            self._backlog.add(self._arrived.popleft())
        while self._backlog.waiting and self._clock.seconds() <= end:
            yield self._backlog.take()

    def carry_out(
        self, submissions: Iterable[Submission], cause: Peer | None = None
    ) -> None:
        """
        Apply, commit and deliver one batch. Telling a crowd is charged to `cause`.
        """
        self._batch.begin(self._clock.seconds(), self._settings.reactor.seconds())
        self._store_reply = _StoreReply.NOT_ASKED
        remaining = iter(submissions)
        outcome = self._apply_and_commit(remaining)
        for following in remaining:  # There are any left only after a mistake.
            outcome.extend(self._apply_and_commit(chain([following], remaining)))
        self._act_on(outcome, cause)

    def _apply_and_commit(self, submissions: Iterator[Submission]) -> Outcome:
        """Take requests until there are no more, or until one causes a mistake."""
        applied: list[Submission] = []
        try:
            for submission in submissions:
                applied.append(submission)
                self.apply(submission)
            return self._commit()
        except _Mistake:
            # The caller goes on with the requests that had not been reached.
            outcome = self._give_up(applied.pop(), MISTAKE)
            outcome.extend(self._apply_and_commit(iter(applied)))
            return outcome
        except Exception:
            # It is StoreIsDown, or BadValue or another failure of the commit. This also
            # takes over the requests that had not been reached.
            return self._carry_out_one_by_one(chain(applied, submissions))

    def apply(self, submission: Submission) -> None:
        """Have the lobby carry out one request. Any exception calls for a rollback."""
        began = perf_counter()
        try:
            self.dispatcher.apply(submission.session, submission.request)
        except Refused as refusal:
            self._batch.outcome.refuse(submission.session, refusal.as_event())
        except StoreIsDown:
            raise
        except Exception:
            self._log.failure(f"by {type(submission.request).__name__}")
            raise _Mistake from None
        else:
            if submission.session is not None:
                self._batch.outcome.receipts.append(Receipt(submission.session))
        seconds = perf_counter() - began
        if seconds > _SLOW_SECONDS:
            self._log_slow_request(submission, seconds)

    def _commit(self) -> Outcome:
        """Save what has been applied, and return what may now be told of it."""
        changes = self._batch.gather()
        if changes is not None and self._store_reply is _StoreReply.FAILED:
            raise StoreIsDown
        began = perf_counter()
        try:
            self.save(changes)
        except BadValue:
            raise  # This kind of StoreError is a request's fault, and no outage.
        except StoreError as error:
            self._note_store_failure(error)
            raise StoreIsDown from None

        if changes is not None:
            self._store_reply = _StoreReply.SAVED
            self._metrics.commits.observe(perf_counter() - began)
        return self._batch.make_final()

    def _act_on(self, outcome: Outcome, cause: Peer | None = None) -> None:
        """Do all that had to wait for the commit."""
        if self._batch.in_outage and self._store_reply is _StoreReply.SAVED:
            self._end_outage()
        self._metrics.moves.update(outcome.moves)
        for fault in outcome.faults:
            self._log.game_fault(
                fault.match_id, fault.match, fault.fault, self._store.location
            )
        for record in outcome.results:
            self._metrics.matches[record.game] += 1
            self._log.result(record)
        if self.tasks.is_stopped:
            return

        if self.lobby.deadlines.earliest < self._timer_aims_at:
            # A deadline whose request has failed is due again at once. So that it is
            # not tried without a pause, all deadlines then wait a little.
            self._set_deadline_timer(_RETRY_SECONDS if outcome.has_failures else 0)
        for turn in outcome.bot_turns:
            self._bots.think(turn)
        with self.sessions.delaying_stop:
            self.deliver(outcome, cause)
            for record in outcome.results:
                self._settings.finished(record)

    # When something fails

    def _carry_out_one_by_one(self, submissions: Iterable[Submission]) -> Outcome:
        """Roll back a batch that could not be saved, and try each request alone."""
        replayed = self.lobby.rollback()
        # The rollback itself may have something to tell: see `Lobby.rollback`.
        outcome = self._commit_without_changes()
        for submission in submissions:
            try:
                self.apply(submission)
                outcome.extend(self._commit())
            except StoreIsDown:
                outcome.extend(self._give_up(submission, NOT_SAVED, replayed))
            except _Mistake:
                outcome.extend(self._give_up(submission, MISTAKE))
            except Exception:
                self._log.failure(f"by saving {type(submission.request).__name__}")
                outcome.extend(self._give_up(submission, MISTAKE))
        return outcome

    def _give_up(
        self, submission: Submission, why: Refused, replayed: int = 0
    ) -> Outcome:
        """
        Roll back, and refuse the request that has failed.

        Its sender backs off if the rollbacks were slow. `replayed` is how many steps an
        earlier rollback of the same batch has replayed, in all of its matches.
        """
        session = submission.session
        replayed += self.lobby.rollback()
        backoff = replayed * _BACKOFF_SECONDS_PER_STEP if replayed > LONG_MATCH else 0
        self._batch.outcome.refuse(session, why.as_event(), backoff)
        self._batch.outcome.has_failures = True

        if session is not None and why is NOT_SAVED:
            self.dispatcher.restart_clock_of(session)
        # The rollback has set an Expire's deadline again, and Sweeps keep coming.
        if session is None and not isinstance(submission.request, Expire | Sweep):
            self.tasks.after(_RETRY_SECONDS, self.submit, None, submission.request)
        return self._commit_without_changes()

    def _commit_without_changes(self) -> Outcome:
        """This works on a full disk, since there is nothing for the store to save."""
        self._batch.discard_changes()
        return self._commit()

    def _probe_store(self) -> None:
        """
        Raise StoreIsDown if the store says that it is down. It is asked once a batch.
        """
        if self._store_reply is _StoreReply.NOT_ASKED:
            try:
                self._store.probe()
                self._store_reply = _StoreReply.PASSED_A_PROBE
            except StoreError as error:
                self._note_store_failure(error)
        if self._store_reply is _StoreReply.FAILED:
            raise StoreIsDown

    def _note_store_failure(self, error: StoreError) -> None:
        self._store_reply = _StoreReply.FAILED
        if not self._batch.in_outage:
            self._batch.in_outage = True
            self._outage_began_at = self._batch.now
            self._log.warn(f"Moves are refused until this is mended: {error}")

    def _end_outage(self) -> None:
        """Nobody could move during the outage, so the matches get that time back."""
        self._batch.in_outage = False
        self._log.warn("The store is saving again.")
        self.lobby.give_back_time(self._batch.now - self._outage_began_at)

    @property
    def trouble(self) -> str:
        """Why nobody can play here just now, or an empty string."""
        return "the store cannot save" if self._batch.in_outage else ""

    def _log_slow_request(self, submission: Submission, seconds: float) -> None:
        room = self.dispatcher.room_of(submission.session, submission.request)
        if room is None:
            what = type(submission.request).__name__
        else:
            what = f"A step of {room.game.name}"
        self._log.warn(f"{what} took {seconds:.1f} seconds, and every match waited.")

    # Costly requests

    def _postpone_if_costly(self, submission: Submission) -> bool:
        """Have the scheduler carry out a slow request, or one that a crowd hears of."""
        session = submission.session
        room = costs.crowded_room(self.lobby, session, submission.request)
        is_slow = type(submission.request) in costs.COSTLY
        if self._is_finishing or (room is None and not is_slow):
            return False

        peer = self.peer_of(session)
        carry_out = self._costly.add(session, self.carry_out, [submission], peer)
        if room is None:
            self.tasks.call(peer, carry_out)
        else:
            self.call_when_crowd_is_ready(room, session, carry_out)
        return True

    # Deadlines

    def _set_deadline_timer(self, least_delay: float) -> None:
        """Aim the timer at the earliest deadline. It does no harm by firing early."""
        if self._deadline_timer is not None:
            self._deadline_timer.cancel()
        self._timer_aims_at = self.lobby.deadlines.earliest
        delay = max(self._timer_aims_at - self._clock.seconds(), least_delay)
        self._deadline_timer = self._clock.callLater(delay, self._expire_deadlines)

    def _expire_deadlines(self) -> None:
        # Rounding may bring a timer in a hair before its time.
        self._batch.now = max(self._timer_aims_at, self._clock.seconds())
        self._deadline_timer = None
        self._timer_aims_at = inf
        expired = self.lobby.deadlines.due(self._batch.now, _DEADLINES_PER_TURN)

        # A move must not lose on time because it waited in one of the hub's queues.
        self._hurry(costs.sessions_at_risk(self.lobby, expired))
        if not self.tasks.is_stopped:
            self._arrived.extend(Submission(None, request) for request in expired)
            self._run_batch()

    def _hurry(self, sessions: Collection[int]) -> None:
        """Carry out these sessions' requests now, wherever they wait."""
        self.fetch_requests(sessions)
        self._costly.hurry(sessions)
        urgent = [one for one in self._arrived if one.session in sessions]
        self._arrived = deque(
            one for one in self._arrived if one.session not in sessions
        )
        urgent += self._backlog.take_those_of(sessions)
        if urgent and not self.tasks.is_stopped:
            self.carry_out(urgent)

    # Starting and stopping

    def start(self) -> None:
        """Open the store, and bring back what is in it. Raises StoreError."""
        self._batch.now = self._clock.seconds()
        self.restore()
        try:
            outcome = self._commit()
        except (StoreIsDown, BadValue):
            # The next start will make the same changes again.
            outcome = self._commit_without_changes()
        # Bots set their pace by who is connected, which a cluster's leader has yet to
        # say.
        for turn in outcome.bot_turns:
            self.tasks.after(0, self._bots.think, turn)
        outcome.bot_turns = []
        self._act_on(outcome)

        if self._settings.reports_results:
            for record in self._store.archive.unreported():
                self.tasks.after(0, self._settings.finished, record)

    def restore(self) -> None:
        """Fill the lobby from the store."""
        rooms = self._store.open()
        accounts = self._store.archive.accounts()
        roster = self.lobby.roster
        with suppress(StoreError):  # Damage to the history need not stop the start.
            in_history = self._store.archive.last_guest_number()
            roster.last_guest_number = max(roster.last_guest_number, in_history)
        for news in restore(self.lobby, rooms, accounts, self._store.last_number):
            log.warn("{news}", news=clean(news))
        if self.lobby.rooms.by_id:
            count = len(self.lobby.rooms.by_id)
            log.info("Restored {count} rooms from the store.", count=count)

    async def stop(self) -> None:
        """Carry out all that has been asked, close the store, and tell everyone."""
        await self.sessions.stop(self._finish)

    async def _finish(self) -> None:
        self._is_finishing = True
        self._costly.hurry()
        self.submit(None, Sweep())
        while self._next_batch is not None:
            self._run_batch()
        self.abandon()
        self._store.close()

    def abandon(self) -> None:
        """Stop at once. Requests that still wait are never carried out."""
        self.tasks.stop()
        self._cancel_next_batch()
        if self._deadline_timer is not None:
            self._deadline_timer.cancel()
            self._deadline_timer = None

    def _cancel_next_batch(self) -> None:
        if self._next_batch is not None and self._next_batch.active():
            self._next_batch.cancel()
        self._next_batch = None

    def snapshot(self, session: int) -> SessionSnapshot | None:
        """Who the session's player is, or None if the lobby has let it go."""
        player = self.lobby.roster.by_session.get(session)
        return None if player is None else snapshot_of(self.lobby, player)

    # Where the sessions are. Here they are in this process. A cluster's leader
    # overrides these methods, because its sessions are on many servers.

    def save(self, changes: Changes | None) -> None:
        """Commit `changes`, if there are any. Raises StoreError."""
        if changes is not None:
            self._store.commit(changes)

    def deliver(self, outcome: Outcome, cause: Peer | None) -> None:
        """Give the sessions their events and receipts, now that all is saved."""
        self.sessions.deliver(outcome, cause)

    def peer_of(self, session: int | None) -> Peer | None:
        """The address that a session's work is charged to."""
        return None if session is None else self.sessions.by_id[session].peer

    def fetch_requests(self, sessions: Collection[int]) -> None:
        """
        Fetch any request of these sessions that is still on its way to the hub.

        Here that is one which waits behind a slow answer, such as that to HISTORY.
        """
        self.sessions.hurry(sessions)

    def call_when_crowd_is_ready(
        self, room: Room, session: int | None, function: Callable[[], None]
    ) -> None:
        """
        Call `function` once the room's crowd has been told all earlier events.

        Otherwise a busy room could pile events up faster than they can be delivered.
        """
        members = [member.session for member in room.members]

        def work() -> Iterator[None]:
            yield from self.sessions.empty_inboxes(members)
            function()

        self.tasks.run(self.peer_of(session), work())

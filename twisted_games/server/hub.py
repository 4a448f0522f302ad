"""
Joins sessions, the lobby, the store and the clock.

Requests wait for the end of the reactor's turn. They are then applied and saved
together, and only then are their events delivered. That is the one place where
anything reaches a player, so whatever a player has seen is on disk.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from random import Random

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IDelayedCall, IReactorTime

from twisted_games.addresses import Peer
from twisted_games.commands import Request
from twisted_games.events import SHUTDOWN, Error, Event, Refused
from twisted_games.interfaces import Receiver
from twisted_games.lobby.costs import LISTS, crowded_room, racing
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.records import MatchRecord
from twisted_games.lobby.referee import LONG_MATCH
from twisted_games.lobby.requests import Enter, Expire
from twisted_games.server.bots.processes import Processes
from twisted_games.server.bots.turns import Bots
from twisted_games.server.delivery import Delivery
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.logins import Logins
from twisted_games.server.metrics import Metrics
from twisted_games.server.passwords import Passwords
from twisted_games.server.pending import Pending
from twisted_games.server.questions import questions
from twisted_games.server.reader import Reader
from twisted_games.server.sessions import Session
from twisted_games.server.timers import DeadlineTimer, Timers
from twisted_games.server.transactions import (
    MISTAKE,
    Asked,
    Outcome,
    Transactions,
)
from twisted_games.server.workers import Workers
from twisted_games.slices import Slices
from twisted_games.store.interface import IStore, StoreError

_RETRY = 1.0
_EXPIRED_IN_A_TURN = 64
# Taking a step back replays its match. Whoever causes a long replay waits a while.
_REST_FOR_A_STEP = 0.0005


class Hub:
    """One run of a server: call `start` first, and `stop` last."""

    def __init__(
        self,
        reactor: IReactorTime,
        slices: Slices,
        lobby: Lobby,
        store: IStore,
        *,
        source: Random,
        processes: Processes | None,
        log: RateLimitedLog,
        help_text: Callable[[bool], str],
        finished: Callable[[MatchRecord], None],
    ) -> None:
        self.lobby, clock = lobby, slices.clock
        self.metrics = Metrics()
        self.timers = Timers(clock)
        self.sessions: dict[int, Session] = {}
        self.transactions = Transactions(clock.seconds, lobby, store, self.metrics, log)
        self._reactor = reactor
        self._clock = clock
        self._store = store
        self._log = log
        self._finished = finished
        self._processes = processes
        self._workers = workers = Workers(reactor, slices)
        self._delivery = Delivery(self.sessions, log)
        self.bots = Bots(
            clock,
            lobby,
            workers,
            processes,
            self.timers,
            source,
            partial(self._submit, None),
        )
        self._deadline_timer = DeadlineTimer(clock, self._expire)
        self._ids = count(1)
        self._pending = Pending(self.sessions, workers)
        self._end_of_turn: IDelayedCall | None = None
        self._pruning = self._stopped = False
        #: Those who wait for the delivery that is under way, if one is.
        self._after_delivery: list[Deferred[None]] | None = None
        reader = Reader(store, lobby, self.sessions, workers, log)
        self._logins = logins = Logins(
            Passwords(workers, reader.password), self._submit
        )
        self._questions = questions(lobby, reader, logins, help_text)
        self._apart = {*self._questions, *LISTS}
        # Bound once, since every session keeps them.
        self._for_sessions = self._submit, self.sessions.pop

    def start(self) -> None:
        self._announce(self.transactions.restore(self._clock.seconds()))

    async def stop(self) -> None:
        """Finish what was asked, tell everyone, and close the store."""
        for session in self.sessions.values():
            session.taking = False
        if self._after_delivery is not None:  # A receiver, or a callback, has asked.
            self._after_delivery.append(delivered := Deferred[None]())
            await delivered
        if self._stopped:
            return
        self._stopped = True
        self._pending.hurry({None, *self.sessions})
        while self._end_of_turn is not None:
            self._end_turn()
        for stoppable in self._workers, self.timers, self._processes:
            if stoppable is not None:
                stoppable.stop()
        self._deadline_timer.cancel()
        self._store.close()
        sessions, farewell = list(self.sessions.values()), Outcome()
        farewell.events.append((tuple(self.sessions), SHUTDOWN))
        self._deliver(farewell)
        for _ in self._delivery.catch_up([*self.sessions]):
            pass
        for session in sessions:
            session.abandon()

    def open_session(
        self, receive: Receiver, flush: Callable[[], object] | None, enter: Enter
    ) -> Session:
        session = Session(next(self._ids), receive, flush, *self._for_sessions)
        self.sessions[session.id] = session
        session.place(enter.peer)
        session.request(enter)
        return session

    # In

    def _submit(self, session: int | None, request: Request) -> None:
        unusual = type(request) in self._apart or self.lobby.rooms.crowded
        if not (unusual and self._take_apart(session, request)):
            self._pending.requests.append((session, request))
            if self._end_of_turn is None:
                self._end_of_turn = self._clock.callLater(0, self._end_turn)

    def _take_apart(self, session: int | None, request: Request) -> bool:
        """See to a request that does not belong in a batch, if this is one."""
        if session is not None and type(request) in self._questions:
            Deferred.fromCoroutine(self._answer(session, request))
            return True
        room = crowded_room(self.lobby, session, request)
        if self._stopped or (room is None and type(request) not in LISTS):
            return False
        # A crowd is told more only when it has been told all.
        first = self._catch_up([p.session for p in room.members]) if room else ()
        cause = self._pending.peer(session)
        carry_out = partial(self._carry_out_whole, [(session, request)], cause)
        self._pending.put_off(session, carry_out, first)
        return True

    async def _answer(self, session: int, request: Request) -> None:
        try:
            event = await self._questions[type(request)](session, request.checked())
        except Refused as refusal:
            event = Error(refusal.code, refusal.message)
            if refusal.told:
                self._settle_in_share(session, event)
                return
        except Exception:
            self._log.failure(f"by {type(request).__name__}")
            event = MISTAKE
        error = event if isinstance(event, Error) else None
        if error is not None:
            self.metrics.refused(error.code)
        self._settle_in_share(session, error, *filter(None, [event]))

    def _settle_in_share(self, session: int, error: Error | None, *told: Event) -> None:
        self._pending.put_off(session, partial(self._settle, session, error, *told))

    def _settle(self, session: int, error: Error | None, *events: Event) -> None:
        """Settle a request outside the lobby."""
        outcome = Outcome()
        outcome.events += [((session,), event) for event in events]
        outcome.settled[session] = error
        self._deliver(outcome)

    def _expire(self, now: float) -> None:
        due = self.lobby.deadlines.due(now, _EXPIRED_IN_A_TURN)
        players = racing(self.lobby, due)  # A move that came in time is in time.
        self._pending.hurry(players)
        self._carry_out_whole(self._pending.take_requests(players))
        if not self._stopped:
            self._pending.requests += [(None, Expire(id)) for id in due]
            self._end_turn(max(now, self._clock.seconds()))

    def _end_turn(self, now: float | None = None) -> None:
        call, self._end_of_turn = self._end_of_turn, None
        if call is not None and call.active():
            call.cancel()
        now = self._clock.seconds() if now is None else now
        requests, date = self._pending.next_batch(), self._reactor.seconds()
        outcome = self.transactions.carry_out(requests, now, date)
        if outcome.left_over:
            self._pending.put_back(outcome.left_over)
            self._end_of_turn = self._clock.callLater(0, self._end_turn)
        self._announce(outcome)

    def _carry_out_whole(self, asked: list[Asked], cause: Peer | None = None) -> None:
        while asked:
            now, date = self._clock.seconds(), self._reactor.seconds()
            outcome = self.transactions.carry_out(asked, now, date)
            self._announce(outcome, cause)
            asked = outcome.left_over

    # Out

    def _announce(self, outcome: Outcome, cause: Peer | None = None) -> None:
        for session, request, replayed in outcome.taken_back:
            if session is None:
                if not isinstance(request, Expire):  # A deadline is still set.
                    self.timers.after(_RETRY, self._submit, None, request)
            elif replayed > LONG_MATCH:
                rest, error = replayed * _REST_FOR_A_STEP, outcome.settled.pop(session)
                self.timers.after(rest, self._settle, session, error)
        delay = _RETRY if outcome.taken_back else 0.0
        self._deadline_timer.set(self.lobby.deadlines.soonest(), delay)
        for turn in outcome.bot_turns:
            self.bots.think(turn)
        self._deliver(outcome, cause)

    def _deliver(self, outcome: Outcome, cause: Peer | None = None) -> None:
        self._undisturbed(self._tell, outcome, cause)

    def _tell(self, outcome: Outcome, cause: Peer | None) -> None:
        answers = self._logins.take_answers(outcome) if self._logins.waiting else ()
        if crowd := self._delivery.tell(outcome.events, outcome.settled):
            self._workers.in_slices(self._catch_up(crowd), cause)
        for record in outcome.results:
            self._finished(record)
        for answered, error in answers:
            answered.callback(error)

    def _catch_up(self, sessions: Iterable[int | None]) -> Iterator[None]:
        steps = self._delivery.catch_up(sessions)
        while self._undisturbed(next, steps, False) is None:
            yield

    def _undisturbed(self, deliver: Callable[..., object], *args: object) -> object:
        """A `stop` that this causes waits until it has returned."""
        waiting = self._after_delivery = []
        result = deliver(*args)
        self._after_delivery = None
        for delivered in waiting:
            delivered.callback(None)
        return result

    def prune(self, ended_before: float) -> None:
        """Delete old finished matches, a few at a time."""

        def work() -> Iterator[None]:
            try:
                while self._store.prune(ended_before):
                    yield None
            except StoreError as error:
                self._log.warn(str(error))
            self._pruning = False

        if not self._pruning:
            self._pruning = True
            self._workers.in_slices(work())

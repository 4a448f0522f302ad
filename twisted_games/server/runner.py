"""
Joins the lobby, the store, the clock and the bots.

Requests wait for the end of the reactor's turn. They are then applied and saved
together, and only then are their events told. That is the one place where anything
leaves the lobby, so whatever a player has seen is on disk.
"""

from collections.abc import Iterator
from functools import partial
from random import Random

from twisted.internet.interfaces import IDelayedCall

from twisted_games.addresses import Peer
from twisted_games.commands import Request
from twisted_games.lobby.costs import LISTS, crowded_room, racing
from twisted_games.lobby.requests import Expire, Sweep
from twisted_games.server.bots.processes import Processes
from twisted_games.server.bots.turns import Bots
from twisted_games.server.ends import Front
from twisted_games.server.pending import Pending, PutOff
from twisted_games.server.settings import Settings
from twisted_games.server.timers import DeadlineTimer, Timers
from twisted_games.server.transactions import Asked, Outcome, Transactions
from twisted_games.server.workers import Workers
from twisted_games.store.interface import StoreError

_RETRY = 1.0
_EXPIRED_IN_A_TURN = 64


class Runner:
    """One lobby, from `start` to `stop`."""

    def __init__(
        self, settings: Settings, front: Front, transactions: Transactions
    ) -> None:
        self.lobby = transactions.lobby
        self._settings = settings
        self._front = front
        self._transactions = transactions
        self._clock = clock = settings.scheduler.clock
        self._timers = Timers(clock)
        self._workers = Workers(settings.reactor, settings.scheduler)
        self._processes = None
        if settings.starts_processes:
            self._processes = Processes(
                settings.reactor, clock, settings.games, settings.log
            )
        self.bots = Bots(
            clock,
            self.lobby,
            self._workers,
            self._processes,
            self._timers,
            Random(settings.source.getrandbits(128)),
            partial(self.submit, None),
        )
        self._deadline_timer = DeadlineTimer(clock, self._expire)
        self._pending = Pending(front.peer)
        self._put_off = PutOff(self._workers, front.peer)
        self._end_of_turn: IDelayedCall | None = None
        self._pruning = self._finishing = self._stopped = False

    @property
    def trouble(self) -> str:
        return "" if self.lobby.batch.saving else "the store cannot save"

    def start(self) -> None:
        self._announce(self._transactions.restore(self._clock.seconds()))
        if self._settings.reports_results:
            for record in self._settings.store.archive.unreported():
                self._timers.after(0, self._settings.finished, record)

    def finish(self) -> None:
        """Carry out all that has been submitted."""
        self._finishing = True
        self._put_off.hurry()
        self.submit(None, Sweep())
        while self._end_of_turn is not None:
            self._end_turn()

    def stop(self) -> None:
        """Abandon whatever is under way."""
        self._stopped = True
        for stoppable in self._workers, self._timers, self._processes:
            if stoppable is not None:
                stoppable.stop()
        self._deadline_timer.cancel()
        self._cancel_end_of_turn()

    def submit(self, session: int | None, request: Request) -> None:
        if self._stopped:
            return
        unusual = type(request) in LISTS or self.lobby.rooms.crowded
        if not (unusual and self._take_apart(session, request)):
            self._pending.requests.append((session, request))
            if self._end_of_turn is None:
                self._end_of_turn = self._clock.callLater(0, self._end_turn)

    def _take_apart(self, session: int | None, request: Request) -> bool:
        """See to a request that does not belong in a batch, if this is one."""
        room = crowded_room(self.lobby, session, request)
        if self._finishing or (room is None and type(request) not in LISTS):
            return False
        cause = self._front.peer(session)
        carry_out = partial(self._carry_out_whole, [(session, request)], cause)
        wait, first = self._front.before_telling(room, session) if room else (0, ())
        work = self._put_off.add(session, carry_out, first)
        if wait:
            self._timers.after(wait, work)
        else:
            work()
        return True

    def _expire(self, now: float) -> None:
        due = self.lobby.deadlines.due(now, _EXPIRED_IN_A_TURN)
        players = racing(self.lobby, due)  # A move that came in time is in time.
        self._front.hurry(players)
        self._put_off.hurry(players)
        self._carry_out_whole(self._pending.take_requests(players))
        if not self._stopped:
            self._pending.requests += [(None, Expire(id)) for id in due]
            self._end_turn(max(now, self._clock.seconds()))

    def _cancel_end_of_turn(self) -> None:
        call, self._end_of_turn = self._end_of_turn, None
        if call is not None and call.active():
            call.cancel()

    def _end_turn(self, now: float | None = None) -> None:
        self._cancel_end_of_turn()
        now = self._clock.seconds() if now is None else now
        requests, date = self._pending.next_batch(), self._settings.reactor.seconds()
        taken = len(requests)
        outcome = self._transactions.carry_out(requests, now, date)
        self._pending.put_back(outcome.left_over, taken - len(outcome.left_over))
        if self._pending.is_behind and not self._stopped:
            self._end_of_turn = self._clock.callLater(0, self._end_turn)
        self._announce(outcome)

    def _carry_out_whole(self, asked: list[Asked], cause: Peer | None = None) -> None:
        while asked and not self._stopped:
            now, date = self._clock.seconds(), self._settings.reactor.seconds()
            outcome = self._transactions.carry_out(asked, now, date)
            self._announce(outcome, cause)
            asked = outcome.left_over

    def _announce(self, outcome: Outcome, cause: Peer | None = None) -> None:
        if self._stopped:
            return
        for session, request in outcome.taken_back:
            # The deadline of an Expire is still set, and another Sweep is coming.
            if session is None and not isinstance(request, Expire | Sweep):
                self._timers.after(_RETRY, self.submit, None, request)
        delay = _RETRY if outcome.taken_back else 0.0
        self._deadline_timer.set(self.lobby.deadlines.soonest(), delay)
        for turn in outcome.bot_turns:
            self.bots.think(turn)
        self._front.tell(outcome, cause)

    def prune(self, ended_before: float) -> None:
        """Delete old finished matches, a few at a time."""

        def work() -> Iterator[None]:
            count, more = 0, True
            try:
                while more:
                    matches, more = self._settings.store.prune(ended_before)
                    count += matches
                    yield None
            except StoreError as error:
                self._settings.log.warn(str(error))
            if count:
                self._settings.log.pruned(count, ended_before)
            self._pruning = False

        if not self._pruning:
            self._pruning = True
            self._workers.in_slices(work())

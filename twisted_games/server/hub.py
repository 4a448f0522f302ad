"""
Joins sessions, the lobby, the store and the clock.

Requests wait for the end of the reactor's turn. They are then applied and saved
together, and only then are their events delivered. That is the one place where
anything reaches a player, so whatever a player has seen is on disk.
"""

from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from itertools import count
from random import Random
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IDelayedCall, IReactorTime

from twisted_games import commands
from twisted_games.commands import Request
from twisted_games.engine.catalogue import rule_sheet, title
from twisted_games.events import LAST, SHUTDOWN, Error, Event, Help, Refused
from twisted_games.interfaces import Receiver
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.records import MatchRecord
from twisted_games.lobby.requests import Enter, Expire
from twisted_games.server.bots import Bots
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.logins import Logins
from twisted_games.server.metrics import Metrics
from twisted_games.server.passwords import Passwords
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
from twisted_games.store.interface import IStore, StoreError
from twisted_games.text import clean

_RETRY = 1.0
_LAST_KINDS = {*map(type, LAST)}
# Taking a step back replays its match. Whoever causes a long replay waits a while.
_LONG_MATCH, _REST_FOR_A_STEP = 100, 0.0005

_Question = Callable[[int, Any], Coroutine[Deferred[Any], Any, Event | None]]


class Hub:
    """One run of a server: call `start` first, and `stop` last."""

    def __init__(
        self,
        reactor: IReactorTime,
        clock: IReactorTime,
        lobby: Lobby,
        store: IStore,
        *,
        source: Random,
        log: RateLimitedLog,
        help_text: Callable[[bool], str],
        finished: Callable[[MatchRecord], None],
    ) -> None:
        self.lobby = lobby
        self.metrics = Metrics()
        self.timers = Timers(clock)
        self.sessions: dict[int, Session] = {}
        self.transactions = Transactions(lobby, store, self.metrics, log)
        self._reactor = reactor
        self._clock = clock
        self._store = store
        self._log = log
        self._finished = finished
        self._workers = workers = Workers(reactor, clock)
        self.bots = Bots(
            clock, lobby, workers, self.timers, source, partial(self._submit, None)
        )
        self._deadline_timer = DeadlineTimer(clock, self._expire)
        self._ids = count(1)
        self._requests: list[Asked] = []
        self._end_of_turn: IDelayedCall | None = None
        self._pruning = self._stopped = False
        #: Those who wait for the delivery that is under way, if one is.
        self._after_delivery: list[Deferred[None]] | None = None
        reader = Reader(store, lobby, workers, log)
        self._logins = logins = Logins(
            Passwords(workers, reader.password), self._submit
        )

        async def show_help(session: int, command: commands.Help) -> Event:
            player = lobby.roster.by_session.get(session)
            text = help_text(player is not None and player.admin)
            if player is None or player.room is None:
                return Help(text)
            game = player.room.game
            sheet = f"{title(game) or game.name}\n{rule_sheet(game)}"
            return Help(f"{text}\n\n{sheet}" if rule_sheet(game) else text)

        #: The commands that are not the lobby's work, or not its alone.
        self._questions: dict[type, _Question] = {
            commands.Help: show_help,
            commands.History: reader.history,
            commands.Replay: lambda _, command: reader.replay(clean(command.match)),
            commands.Top: reader.top,
            commands.Register: logins.register,
            commands.Login: logins.log_in,
            commands.Password: logins.change_password,
            commands.Reset: logins.reset,
        }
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
        while self._end_of_turn is not None:
            self._end_turn()
        for stoppable in self._workers, self.timers:
            stoppable.stop()
        self._deadline_timer.cancel()
        self._store.close()
        sessions, farewell = list(self.sessions.values()), Outcome()
        farewell.events.append((tuple(self.sessions), SHUTDOWN))
        self._deliver(farewell)
        for session in sessions:
            session.abandon()

    def open_session(
        self, receive: Receiver, flush: Callable[[], object] | None, enter: Enter
    ) -> Session:
        session = Session(next(self._ids), receive, flush, *self._for_sessions)
        self.sessions[session.id] = session
        session.request(enter)
        return session

    # In

    def _submit(self, session: int | None, request: Request) -> None:
        if session is not None and type(request) in self._questions:
            Deferred.fromCoroutine(self._answer(session, request))
        else:
            self._requests.append((session, request))
            if self._end_of_turn is None:
                self._end_of_turn = self._clock.callLater(0, self._end_turn)

    async def _answer(self, session: int, request: Request) -> None:
        try:
            event = await self._questions[type(request)](session, request.checked())
        except Refused as refusal:
            event = Error(refusal.code, refusal.message)
            if refusal.told:
                self.timers.after(0, self._settle, session, event)
                return
        except Exception:
            self._log.failure(f"by {type(request).__name__}")
            event = MISTAKE
        error = event if isinstance(event, Error) else None
        if error is not None:
            self.metrics.refused(error.code)
        self.timers.after(0, self._settle, session, error, *filter(None, [event]))

    def _settle(self, session: int, error: Error | None, *events: Event) -> None:
        """Settle a request outside the lobby."""
        outcome = Outcome()
        outcome.events += [((session,), event) for event in events]
        outcome.settled[session] = error
        self._deliver(outcome)

    def _expire(self, now: float) -> None:
        self._requests += [(None, Expire(id)) for id in self.lobby.deadlines.due(now)]
        self._end_turn(now)

    def _end_turn(self, now: float | None = None) -> None:
        call, self._end_of_turn = self._end_of_turn, None
        if call is not None and call.active():
            call.cancel()
        requests, self._requests = self._requests, []
        now = self._clock.seconds() if now is None else now
        date = self._reactor.seconds()
        self._announce(self.transactions.carry_out(requests, now, date))

    # Out

    def _announce(self, outcome: Outcome) -> None:
        for session, request, replayed in outcome.taken_back:
            if session is None:
                if not isinstance(request, Expire):  # A deadline is still set.
                    self.timers.after(_RETRY, self._submit, None, request)
            elif replayed > _LONG_MATCH:
                rest, error = replayed * _REST_FOR_A_STEP, outcome.settled.pop(session)
                self.timers.after(rest, self._settle, session, error)
        delay = _RETRY if outcome.taken_back else 0.0
        self._deadline_timer.set(self.lobby.deadlines.soonest(), delay)
        for turn in outcome.bot_turns:
            self.bots.think(turn)
        self._deliver(outcome)

    def _deliver(self, outcome: Outcome) -> None:
        waiting = self._after_delivery = []
        answers = self._logins.take_answers(outcome) if self._logins.waiting else ()
        self._tell_sessions(outcome)
        for record in outcome.results:
            self._finished(record)
        for answered, error in answers:
            answered.callback(error)
        self._after_delivery = None
        for delivered in waiting:
            delivered.callback(None)

    def _tell_sessions(self, outcome: Outcome) -> None:
        sessions, reached = self.sessions, dict[Session, None]()
        for ids, event in outcome.events:
            for id in ids:
                if (
                    id in sessions
                    and (receive := (session := sessions[id]).receive) is not None
                ):
                    reached[session] = None
                    if type(event) in _LAST_KINDS and event in LAST:
                        session.end()
                    try:
                        receive(event)
                    except Exception:
                        self._log.failure("by a session's receiver")
        for id, error in outcome.settled.items():
            reached[session := sessions[id]] = None
            session.settle(error)
        for session in reached:
            if session.flush is not None:
                try:
                    session.flush()
                except Exception:
                    self._log.failure("by a session's flush")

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

"""Holds a server's sessions: takes their requests in, and hands their events out."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial

from twisted.internet.defer import Deferred

from twisted_games.addresses import Peer
from twisted_games.commands import Request
from twisted_games.events import SHUTDOWN, Error, Event, Refused
from twisted_games.interfaces import Receiver
from twisted_games.lobby.games import Games
from twisted_games.lobby.requests import Enter
from twisted_games.lobby.rooms import Room
from twisted_games.server.address_turns import AddressTurns
from twisted_games.server.delivery import Delivery
from twisted_games.server.ends import Back
from twisted_games.server.logins import Logins
from twisted_games.server.passwords import Passwords
from twisted_games.server.pending import PutOff
from twisted_games.server.questions import questions
from twisted_games.server.reader import Reader
from twisted_games.server.sessions import Session
from twisted_games.server.settings import Settings
from twisted_games.server.timers import Timers
from twisted_games.server.transactions import MISTAKE, Outcome
from twisted_games.server.workers import Workers


class Hub:
    """One run of a server: call `start` first, and `stop` last."""

    def __init__(
        self,
        settings: Settings,
        new_back: Callable[[Settings, "Hub"], Back],
        help_text: Callable[[bool], str],
    ) -> None:
        self.metrics = settings.metrics
        self.timers = Timers(settings.scheduler.clock)
        self.sessions: dict[int, Session] = {}
        self.back = back = new_back(settings, self)
        self._log = log = settings.log
        self._finished = settings.finished
        self._workers = workers = Workers(settings.reactor, settings.scheduler)
        self._delivery = Delivery(self.sessions, log)
        self._put_off = PutOff(workers, self.peer)
        self._stopping = False
        #: Those who wait for the delivery or the stop that is under way, if one is.
        self._after_delivery: list[Deferred[None]] | None = None
        self._after_stop: list[Deferred[None]] | None = []
        games = Games(settings.games)
        reader = Reader(settings.store, games, back.card, self.sessions, workers, log)
        passwords = Passwords(workers, reader.account)
        turns = AddressTurns(self.sessions, workers)
        self._logins = logins = Logins(passwords, back.submit, back.card, turns)
        self._questions = questions(games, back.card, reader, logins, help_text)
        # Bound once, since every session keeps them.
        self._for_sessions = self._submit, self.sessions.pop

    def start(self) -> None:
        self.back.start()

    async def stop(self) -> None:
        """Finish what was asked, tell everyone, and close the store."""
        for session in self.sessions.values():
            session.taking = False
        await _wait_in(self._after_delivery)  # A receiver, or a callback, has asked.
        if self._stopping:
            await _wait_in(self._after_stop)
            return
        self._stopping = True
        self._put_off.hurry()
        await self.back.stop()
        self._workers.stop()
        self.timers.stop()
        sessions, farewell = list(self.sessions.values()), Outcome()
        farewell.events.append((tuple(self.sessions), SHUTDOWN))
        self.tell(farewell)
        for _ in self._delivery.catch_up([*self.sessions]):
            pass
        for session in sessions:
            session.abandon()
        waiting, self._after_stop = self._after_stop or [], None
        for stopped in waiting:
            stopped.callback(None)

    def open_session(
        self, receive: Receiver, flush: Callable[[], object] | None, enter: Enter
    ) -> Session:
        session = Session(next(self.back.ids), receive, flush, *self._for_sessions)
        self.sessions[session.id] = session
        session.peer = enter.peer
        session.request(enter)
        return session

    def peer(self, session: int | None) -> Peer | None:
        return None if session is None else self.sessions[session].peer

    # In

    def _submit(self, session: int, request: Request) -> None:
        if type(request) in self._questions:
            Deferred.fromCoroutine(self._answer(session, request))
        else:
            self.back.submit(session, request)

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
        self._settle_in_share(session, error, *filter(None, [event]))

    def _settle_in_share(self, session: int, error: Error | None, *told: Event) -> None:
        self._put_off.add(session, partial(self.settle, session, error, *told))()

    def settle(self, session: int, error: Error | None, *events: Event) -> None:
        """Settle a request outside the lobby."""
        outcome = Outcome()
        outcome.events += [((session,), event) for event in events]
        outcome.settled[session] = error
        self.tell(outcome)

    def hurry(self, sessions: Collection[int | None]) -> None:
        self._put_off.hurry(sessions)

    # Out

    def tell(self, outcome: Outcome, cause: Peer | None = None) -> None:
        self._undisturbed(self._tell, outcome, cause)

    def _tell(self, outcome: Outcome, cause: Peer | None) -> None:
        answers = self._logins.take_answers(outcome) if self._logins.waiting else ()
        for session in outcome.rests.keys() & outcome.settled if outcome.rests else ():
            error = outcome.settled.pop(session)
            self.timers.after(outcome.rests[session], self.settle, session, error)
        for refusal in filter(None, outcome.settled.values()):
            self.metrics.refused(refusal.code)
        if crowd := self._delivery.tell(outcome.events, outcome.settled):
            self._workers.in_slices(self._catch_up(crowd), cause)
        for record in outcome.results:
            self._finished(record)
        for answered, error in answers:
            answered.callback(error)

    def before_telling(
        self, room: Room, session: int | None
    ) -> tuple[float, Iterable[None]]:
        """A crowd is told more only when it has been told all."""
        return 0, self._catch_up([player.session for player in room.members])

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


async def _wait_in(queue: list[Deferred[None]] | None) -> None:
    if queue is not None:
        queue.append(turn := Deferred[None]())
        await turn

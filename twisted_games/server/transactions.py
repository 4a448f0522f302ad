"""Carries out requests so that each is either saved whole or never happened."""

from collections import deque
from itertools import count
from time import perf_counter

from twisted_games.commands import Request
from twisted_games.events import Error, Refused
from twisted_games.lobby.batch import Addressed, CannotSave
from twisted_games.lobby.dispatch import Dispatcher
from twisted_games.lobby.records import Changes, MatchRecord
from twisted_games.lobby.referee import LONG_MATCH
from twisted_games.lobby.requests import BotTurn
from twisted_games.lobby.restoring import restore
from twisted_games.server.log import log
from twisted_games.server.settings import Settings
from twisted_games.store.interface import StoreError, Unsavable
from twisted_games.text import clean

#: A session's id, or None for the server itself, and what it asks.
Asked = tuple[int | None, Request]

MISTAKE = Error("server_error", "The server made a mistake, and nothing has changed.")
NOT_SAVED = Error("not_saved", "The server could not save that. Please try again.")
#: When a batch has taken this long, its other requests are left for the next.
BATCH_SECONDS = 0.01
#: A request that takes this long is logged.
SLOW_SECONDS = 1.0
# Taking a step back replays its match. Whoever causes a long replay waits a while.
_REST_FOR_A_STEP = 0.0005


class Outcome:
    """What has become final, and may now be told."""

    def __init__(self) -> None:
        self.events: list[Addressed] = []
        self.settled: dict[int, Error | None] = {}
        self.bot_turns: list[BotTurn] = []
        self.results: list[MatchRecord] = []
        self.rests: dict[int, float] = {}
        self.taken_back: list[Asked] = []
        self.left_over: list[Asked] = []


class Transactions:
    """The lobby's one writer."""

    def __init__(self, settings: Settings) -> None:
        self.lobby = lobby = settings.new_lobby()
        self._seconds = settings.scheduler.clock.seconds
        self._batch = lobby.batch
        self._dispatcher = Dispatcher(lobby)
        self._store = settings.store
        self._metrics = settings.metrics
        self._log = settings.log
        self._reports_results = settings.reports_results
        self._failing_since = 0.0
        #: The number of the batch that last probed the store, and what it found.
        self._probed = 0, True
        self._batch.probe = self._probe

    def carry_out(self, requests: list[Asked], now: float, date: float) -> Outcome:
        """Apply `requests` in order, and save them in one commit if all goes well."""
        batch = self._batch
        batch.number, batch.now, batch.date = batch.number + 1, now, date
        outcome, groups = Outcome(), deque([requests])
        while groups:
            group = groups.popleft()
            try:
                retries = self._apply_and_commit(group, outcome)
            except Unsavable:
                retries = self._isolate_unsavable(group, outcome)
            groups.extendleft(reversed(retries))
            self._make_final(outcome)
        return outcome

    def _apply_and_commit(
        self, group: list[Asked], outcome: Outcome
    ) -> list[list[Asked]]:
        """Returns the groups that were taken back, and must be applied again."""
        at, why = self._apply(group, outcome)
        if why is MISTAKE:
            self._take_back(group[at], MISTAKE, outcome)
            return [group[:at], group[at + 1 :]]
        if why is NOT_SAVED or not self._commit(outcome):
            replayed = self.lobby.rollback()
            self._make_final(outcome)
            for asked in group:
                self._apply_unless_it_needs_saving(asked, outcome, replayed)
        return []

    def _isolate_unsavable(
        self, group: list[Asked], outcome: Outcome
    ) -> list[list[Asked]]:
        """One request made a value that the store cannot take. Only it is refused."""
        if len(group) == 1:
            self._log.failure(f"by saving {type(group[0][1]).__name__}")
            self._take_back(group[0], MISTAKE, outcome)
            return []
        self.lobby.rollback()
        return [[asked] for asked in group]

    def _apply(
        self, requests: list[Asked], outcome: Outcome
    ) -> tuple[int, Error | None]:
        """It stops at a request that must be taken back, and says which and why."""
        apply, settled = self._dispatcher.apply, self._batch.settled
        until = self._seconds() + BATCH_SECONDS
        for index, (session, request) in enumerate(requests):
            if index % 8 == 1 and self._seconds() > until:
                outcome.left_over += requests[index:]
                del requests[index:]
                break
            began = perf_counter()
            try:
                apply(session, request)
            except Refused as refusal:
                self._refuse(session, Error(refusal.code, refusal.message))
            except CannotSave:
                return index, NOT_SAVED
            except Exception:
                self._log.failure(f"by {type(request).__name__}")
                return index, MISTAKE
            else:
                if session is not None:
                    settled[session] = None
            if (seconds := perf_counter() - began) > SLOW_SECONDS:
                self._log_slow_step(session, request, seconds)
        return 0, None

    def _log_slow_step(
        self, session: int | None, request: Request, seconds: float
    ) -> None:
        room = self._dispatcher.room_of(session, request)
        what = f"A step of {room.game.name}" if room else type(request).__name__
        self._log.warn(f"{what} took {seconds:.1f} seconds, and every match waited.")

    def _probe(self) -> None:
        if self._probed[0] != self._batch.number:
            try:
                self._store.probe()
                self._probed = self._batch.number, True
            except StoreError as error:
                self._cannot_save(error)
        if not self._probed[1]:
            raise CannotSave

    def _cannot_save(self, error: StoreError) -> None:
        if self._batch.saving:
            self._log.warn(f"Moves are refused until this is mended: {error}")
            self._failing_since = self._batch.now
        self._batch.saving = False
        self._probed = self._batch.number, False

    def _apply_unless_it_needs_saving(
        self, asked: Asked, outcome: Outcome, replayed: int
    ) -> None:
        if why := self._apply([asked], outcome)[1]:
            self._take_back(asked, why, outcome, replayed)
        elif self._batch.gather():
            self._take_back(asked, NOT_SAVED, outcome, replayed)
        self._make_final(outcome)

    def _take_back(
        self, asked: Asked, why: Error, outcome: Outcome, replayed: int = 0
    ) -> None:
        """`replayed` is how many steps it has already cost to take its batch back."""
        session = asked[0]
        replayed += self.lobby.rollback()
        outcome.taken_back.append(asked)
        self._refuse(session, why)
        if session is not None and replayed > LONG_MATCH:
            self._batch.rests[session] = replayed * _REST_FOR_A_STEP
        if session is not None and why is NOT_SAVED:
            self._dispatcher.excuse(session)

    def _refuse(self, session: int | None, why: Error) -> None:
        if session is not None:
            self._batch.events.append(((session,), why))
            self._batch.settled[session] = why

    def _commit(self, outcome: Outcome) -> bool:
        changes = self._batch.gather()
        if not changes:
            return True
        self.lobby.visits.save()
        if self._reports_results:
            changes.unreported |= {match.number: True for match in changes.ended}
        began = perf_counter()
        try:
            self._save(changes)
        except Unsavable:
            raise
        except StoreError as error:
            self._cannot_save(error)
            return False
        self._metrics.commits.add(perf_counter() - began)
        if not self._batch.saving:
            self._batch.saving = True
            self._log.warn("The store is saving again.")
            outage = self._batch.now - self._failing_since
            for room in self.lobby.rooms.by_match.values():
                if room.match is not None:
                    self.lobby.clocks.give_back(room, room.match, outage)
        self._batch.changes = Changes()
        outcome.results += changes.ended
        for record in changes.ended:
            self._metrics.matches[record.game] += 1
            self._log.result(record)
        return True

    def _save(self, changes: Changes) -> None:
        self._store.commit(changes)

    def _make_final(self, outcome: Outcome) -> None:
        batch = self._batch
        batch.undo.clear()
        self._metrics.moves.update(batch.moves)
        for fault in batch.faults:
            self._log.game_fault(*fault)
        outcome.events += batch.events
        outcome.settled |= batch.settled
        outcome.rests |= batch.rests
        outcome.bot_turns += batch.bot_turns
        batch.begin()

    def restore(self, now: float) -> Outcome:
        """Open the store, and bring back the rooms in it."""
        self._batch.now, outcome = now, Outcome()
        rooms = self._store.open()
        saved_accounts = self._store.archive.accounts()
        self.lobby.accounts.load(saved_accounts.accounts, saved_accounts.results)
        self.lobby.bans.load(saved_accounts.bans)
        self.lobby.visits.load(saved_accounts.visits)
        self.lobby.referee.numbers = count(self._store.last_number + 1)
        for saved in rooms:
            if news := restore(self.lobby, saved):
                log.warn("{news}", news=clean(news))
            self._make_final(outcome)
        if not self._commit(outcome):
            self._batch.changes = Changes()  # The next start will make them again.
        if restored := len(self.lobby.rooms.by_id):
            log.info("Restored {count} rooms from the store.", count=restored)
        return outcome

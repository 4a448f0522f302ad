"""
Joins the lobby, the store and the clock.

Commands run as they arrive. At the end of the reactor's turn their changes are
saved in one commit, and only then are their events delivered. That is the one
place where anything reaches a player, so whatever a player has seen is on disk.
"""

import sqlite3
from collections.abc import Callable, Iterable
from itertools import count
from random import Random, SystemRandom
from time import perf_counter
from typing import Any

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IDelayedCall, IReactorTime
from zope.interface import implementer

from twisted_games.engine.dice import Diverged
from twisted_games.engine.rules import Rules
from twisted_games.events import Error, Event, Notice, Refusal
from twisted_games.interfaces import IHub
from twisted_games.lobby.arrivals import Attendance
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import Changes, SavedRoom
from twisted_games.protocols.connection import Connection
from twisted_games.protocols.messages import History, MatchEntry, Then
from twisted_games.server.bots import Bots
from twisted_games.server.log import Journal, log
from twisted_games.server.metrics import Figures
from twisted_games.server.timers import Alarm
from twisted_games.server.workers import Background
from twisted_games.store.sqlite.schema import StoreError
from twisted_games.store.sqlite.store import Store
from twisted_games.transports.limits import Misses

_HISTORY = 100
_RETRY = 1.0
# Taking a step back replays its match. Whoever causes a long replay waits a while.
_LONG_MATCH, _REST_FOR_A_STEP = 100, 0.0005
_NOT_SAVED = Refusal("not_saved", "The server could not save that. Please try again.")

_Command = tuple[Any, Callable[..., object], tuple[Any, ...]]


@implementer(IHub)
class Hub:
    """See IHub. Call `start` before any command."""

    def __init__(
        self,
        reactor: IReactorTime,
        games: Iterable[type[Rules]],
        store: Store,
        *,
        grace: float = 60.0,
        move_time: float = 300.0,
        keep: float | None = None,
        source: Random | None = None,
    ) -> None:
        source = source or SystemRandom()
        self.reactor = reactor
        self.store = store
        self.lobby = Lobby(games, source, move_time)
        self.attendance = Attendance(self.lobby, grace)
        self.figures = Figures()
        self.journal = Journal()
        self.connections: set[Connection] = set()
        #: False from a commit that fails until one that succeeds.
        self.saving = True
        self._turn = self.lobby.turn
        self._background = Background(reactor, self.journal)
        self._bots = Bots(self, self._background, Random(source.getrandbits(128)))
        self._misses = Misses(reactor)
        self._keep = keep
        self._commands: list[_Command] = []
        self._end_of_turn: IDelayedCall | None = None
        self._alarm = Alarm(reactor, self._ring)
        self._stopped = False

    def start(self) -> None:
        """Open the store, and bring back the rooms in it."""
        saved = self.store.open()
        self.lobby.referee.numbers = count(self.store.last_number + 1)
        self._turn.now = self.reactor.seconds()
        restored = sum(self._restore(room) for room in saved)
        if restored:
            log.info("Restored {count} rooms from the store.", count=restored)
        self._minute = self.reactor.callLater(60, self._minute_passed)
        self._prune()
        self._set_alarm()

    def stop(self) -> None:
        """Tell everyone, and close the store. Nobody loses their place."""
        self._end_turn()
        notice = Notice("shutdown", "The server is shutting down.")
        self._stopped = True
        for connection in list(self.connections):
            if not connection.closing:
                connection.closing = True
                connection.event_received(notice)
                connection.finish()
        self._background.stop()
        self._alarm.cancel()
        for call in (self._end_of_turn, self._minute):
            if call is not None and call.active():
                call.cancel()
        self.journal.minute_passed()
        self.store.close()

    # Commands

    def run(self, sender: Any, command: Callable[..., object], *args: Any) -> bool:
        if self._end_of_turn is None:
            if self._stopped:
                return True
            self._turn.now = self.reactor.seconds()
            self._end_of_turn = self.reactor.callLater(0, self._end_turn)
        self._commands.append((sender, command, args))
        try:
            command(*args)
        except Exception as error:
            self._failed(sender, error)
            return False
        return True

    def _failed(self, sender: Any, error: Exception) -> None:
        if not isinstance(error, Refusal):
            self._abandon(sender)
        elif sender is not None:
            self._turn.events.append((sender, Error(error.code, error.message)))
            self._turn.refusals.append(error.code)

    def _abandon(self, address: object) -> None:
        """Keep a mistake in the server from spreading beyond one connection."""
        self.journal.own_fault()
        if isinstance(address, Connection):
            address.closing = True
            address.transport.abortConnection()

    def _end_turn(self) -> None:
        if self._end_of_turn is not None and self._end_of_turn.active():
            self._end_of_turn.cancel()
        commands, self._commands = self._commands, []
        events = self._settle() if self._commit() else self._refuse_changes(commands)
        self._end_of_turn = None
        self._deliver(events)
        self._set_alarm()

    def _commit(self) -> bool:
        changes = self._turn.changes
        if not changes:
            return True
        began = perf_counter()
        try:
            self.store.commit(changes)
        except StoreError as error:
            if self.saving:
                self.journal.warn(f"Moves are refused until this is mended: {error}")
            self.saving = False
            return False
        self.figures.commits.add(perf_counter() - began)
        if not self.saving:
            self.saving = True
            self.journal.warn("The store is saving again.")
        self._turn.changes = Changes()
        for record in changes.ended:
            self.figures.matches[record.game] += 1
            self.journal.result(record)
        return True

    def _settle(self) -> list[tuple[Any, Event]]:
        """Make what has happened final, and return its events."""
        turn = self._turn
        turn.undo.clear()
        self.figures.count(turn.moves, turn.refusals)
        for id, match in turn.faults.items():
            self.journal.game_fault(id, match)
        events = turn.events
        turn.begin()
        return events

    def _refuse_changes(self, commands: list[_Command]) -> list[tuple[Any, Event]]:
        """Go through a turn again, and refuse only the commands that need saving."""
        self.lobby.rollback()
        events, resting = self._settle(), set()
        for sender, command, args in commands:
            try:
                if sender in resting:
                    self._failed(sender, _NOT_SAVED)
                else:
                    command(*args)
            except Exception as error:
                self._failed(sender, error)
            if self._turn.changes:
                replayed = self.lobby.rollback()
                if replayed > _LONG_MATCH and isinstance(sender, Connection):
                    resting.add(sender)
                    sender.rest(replayed * _REST_FOR_A_STEP)
                if sender is not None:
                    self.attendance.excuse(sender)
                    self._failed(sender, _NOT_SAVED)
            events += self._settle()
        return events

    def _deliver(self, events: list[tuple[Any, Event]]) -> None:
        receivers: dict[Any, None] = {}
        for address, event in events:
            try:
                if type(address) is Player:
                    self._bots.event_received(address, event)
                    continue
                receivers[address] = None
                if type(event) is Then:
                    event.function()
                else:
                    address.event_received(event)
            except Exception:
                self._abandon(address)
        for address in receivers:
            try:
                address.flush()
            except Exception:
                self._abandon(address)

    # Time

    def _set_alarm(self) -> None:
        self._alarm.set(self.lobby.agenda.soonest(), 0.0 if self.saving else _RETRY)

    def _ring(self, now: float) -> None:
        self.run(None, lambda: None)  # Starts a turn, which sets the next alarm.
        self._turn.now = now
        for item in self.lobby.agenda.due(now):
            self.run(None, self.attendance.ring, item)

    def _minute_passed(self) -> None:
        self._minute = self.reactor.callLater(60, self._minute_passed)
        self.journal.minute_passed()
        self._misses.forget_old()
        for connection in list(self.connections):
            connection.minute_passed()
        self._prune()

    def _prune(self) -> None:
        if self._keep is not None:
            self._background.prune(self.store, self.reactor.seconds() - self._keep)

    # The store

    def _restore(self, saved: SavedRoom) -> bool:
        restored = True
        try:
            self.attendance.restore(saved)
        except Diverged as why:
            restored = False
            self.lobby.rollback()
            if saved.match.end is None:
                log.warn(
                    "Match {id} of {game} is set aside, and its rows are kept: {why}",
                    id=saved.match.id,
                    game=saved.match.game,
                    why=str(why),
                )
            else:
                self._turn.changes.rooms[saved.room.id] = None
                self._turn.changes.members = dict.fromkeys(m.key for m in saved.members)
                self._commit()
                self._turn.changes = Changes()
        for bot, event in self._settle():
            self.reactor.callLater(0, self._bots.event_received, bot, event)
        return restored

    def history(self) -> Event:
        try:
            return History([*map(MatchEntry.of, self.store.archive.history(_HISTORY))])
        except sqlite3.Error as error:
            self.journal.warn(f"Cannot read {self.store.path}: {error}")
            return Error("not_saved", "The server cannot read its history.")

    def replay(self, match: str) -> Deferred[Event]:
        return self._background.replay(self.store.archive, self.lobby.games, match)

    # Connections

    def look_up(self, host: str, find: Callable[[str], Any], key: str) -> Any:
        return self._misses.look_up(host, find, key)

    def connected(self, connection: Connection) -> None:
        self.connections.add(connection)

    def disconnected(self, connection: Connection) -> None:
        self.connections.discard(connection)
        self.run(None, self.attendance.drop, connection)

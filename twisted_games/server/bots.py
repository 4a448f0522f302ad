"""Makes the bots' moves without keeping anyone else waiting."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import NamedTuple

from twisted.internet.interfaces import IReactorTime
from twisted.python.failure import Failure

from twisted_games.commands import Request
from twisted_games.engine.bots import random_move, strategy
from twisted_games.engine.match import GAME_ERRORS
from twisted_games.engine.search import SEARCH_SECONDS, Search
from twisted_games.events import State
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.requests import BotFailure, BotMove, BotTurn
from twisted_games.lobby.rooms import RoomMatch
from twisted_games.server.pace import Pace
from twisted_games.server.timers import Timers
from twisted_games.server.workers import Workers
from twisted_games.text import clean, printable

#: A game's own bot that takes longer than this has failed.
BOT_SECONDS = 10.0
# Each busy thread makes the reactor wait its turn for the interpreter.
_THREADS = 2


class _Task(NamedTuple):
    turn: BotTurn
    state: State
    #: The move is held back until then.
    earliest: float


class Bots:
    """Answers each BotTurn with a request to the lobby. It sees only saved matches."""

    def __init__(
        self,
        clock: IReactorTime,
        lobby: Lobby,
        workers: Workers,
        timers: Timers,
        source: Random,
        submit: Callable[[Request], None],
    ) -> None:
        self._clock = clock
        self._lobby = lobby
        self._workers = workers
        self._timers = timers
        self._pace = Pace(clock, timers)
        self._source = source
        self._submit = submit
        #: The level of a bot that takes over a seat.
        self.stand_in = "hard"
        self._free_threads = _THREADS
        self._waiting: deque[_Task] = deque()

    def think(self, turn: BotTurn) -> None:
        room = self._lobby.rooms.waiting_on(turn)
        if room is None or (match := room.match) is None:
            return
        state = match.state(turn.seat, self._lobby.clocks.seconds_left(match))
        earliest = self._pace.earliest(room, match, turn.seat, state.seconds_left)
        task = _Task(turn, state, earliest)
        levels = {seat: bot.level for bot, seat in match.seats.items() if bot.level}
        way = strategy(match.game, levels.get(turn.seat, self.stand_in), state)
        if way == "own":
            self._waiting.append(task)
            self._use_free_threads()
        elif state.moves or match.context.timer is None:  # Else it sits the timer out.
            self._workers.in_slices(self._work_out(task, way == "search"))

    def _match(self, turn: BotTurn) -> RoomMatch | None:
        room = self._lobby.rooms.waiting_on(turn)
        return room.match if room else None

    def _work_out(self, task: _Task, by_search: bool) -> Iterator[None]:
        turn, state, _ = task
        try:
            if not by_search:
                self._answer(random_move(state, self._source), task)
            elif match := self._match(turn):
                search = Search(match, turn.seat, self._source)
                deadline = self._clock.seconds() + _time_to_search(match, state)
                for _step in search.run():
                    if self._clock.seconds() > deadline or not self._match(turn):
                        break
                    yield
                self._answer(search.best(), task)
        except GAME_ERRORS:
            self._answer(Failure(), task)

    def _use_free_threads(self) -> None:
        while self._waiting and self._free_threads:
            task = self._waiting.popleft()
            if match := self._match(task.turn):
                self._free_threads -= 1
                source = Random(self._source.getrandbits(128))
                ask = partial(match.ask_bot, task.turn.seat, task.state, source)
                answer = self._workers.in_thread(ask, BOT_SECONDS)
                answer.addBoth(self._thread_done, task)

    def _thread_done(self, answer: str | Failure, task: _Task) -> None:
        self._free_threads += 1
        self._answer(answer, task)
        self._use_free_threads()

    def _answer(self, answer: str | Failure, task: _Task) -> None:
        if isinstance(answer, Failure):
            self._submit(BotFailure(task.turn, printable(answer.getTraceback())))
        elif (wait := task.earliest - self._clock.seconds()) > 0:
            self._timers.after(wait, self._submit, BotMove(task.turn, clean(answer)))
        else:
            self._submit(BotMove(task.turn, clean(answer)))


def _time_to_search(match: RoomMatch, state: State) -> float:
    """A game's timer does not wait for bots, as a clock does."""
    if match.context.timer is None or state.seconds_left is None:
        return SEARCH_SECONDS
    return min(SEARCH_SECONDS, state.seconds_left / (2 * len(match.to_move)))

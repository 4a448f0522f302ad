"""Makes the bots' moves without keeping anyone else waiting."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from random import Random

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
from twisted_games.server.workers import Workers
from twisted_games.text import clean, printable

#: A game's own bot that takes longer than this has failed.
BOT_SECONDS = 10.0
# Each busy thread makes the reactor wait its turn for the interpreter.
_THREADS = 2


class Bots:
    """Answers each BotTurn with a request to the lobby. It sees only saved matches."""

    def __init__(
        self,
        clock: IReactorTime,
        lobby: Lobby,
        workers: Workers,
        source: Random,
        submit: Callable[[Request], None],
    ) -> None:
        self._clock = clock
        self._lobby = lobby
        self._workers = workers
        self._source = source
        self._submit = submit
        self._free_threads = _THREADS
        self._waiting: deque[tuple[BotTurn, State]] = deque()

    def think(self, turn: BotTurn) -> None:
        match = self._match(turn)
        if match is None:
            return
        state = match.state(turn.seat, self._lobby.clocks.seconds_left(match))
        level = next(bot.kind for bot, seat in match.seats.items() if seat == turn.seat)
        way = strategy(match.game, level, state)
        if way == "own":
            self._waiting.append((turn, state))
            self._use_free_threads()
        else:
            self._workers.in_slices(self._work_out(turn, state, way == "search"))

    def _match(self, turn: BotTurn) -> RoomMatch | None:
        room = self._lobby.rooms.waiting_on(turn)
        return room.match if room else None

    def _work_out(self, turn: BotTurn, state: State, by_search: bool) -> Iterator[None]:
        try:
            if not by_search:
                self._answer(random_move(state, self._source), turn)
            elif match := self._match(turn):
                search = Search(match, turn.seat, self._source)
                deadline = self._clock.seconds() + SEARCH_SECONDS
                for _ in search.run():
                    if self._clock.seconds() > deadline or not self._match(turn):
                        break
                    yield
                self._answer(search.best(), turn)
        except GAME_ERRORS:
            self._answer(Failure(), turn)

    def _use_free_threads(self) -> None:
        while self._waiting and self._free_threads:
            turn, state = self._waiting.popleft()
            if match := self._match(turn):
                self._free_threads -= 1
                source = Random(self._source.getrandbits(128))
                ask = partial(match.ask_bot, turn.seat, state, source)
                answer = self._workers.in_thread(ask, BOT_SECONDS)
                answer.addBoth(self._thread_done, turn)

    def _thread_done(self, answer: str | Failure, turn: BotTurn) -> None:
        self._free_threads += 1
        self._answer(answer, turn)
        self._use_free_threads()

    def _answer(self, answer: str | Failure, turn: BotTurn) -> None:
        if isinstance(answer, Failure):
            self._submit(BotFailure(turn, printable(answer.getTraceback())))
        else:
            self._submit(BotMove(turn, clean(answer)))

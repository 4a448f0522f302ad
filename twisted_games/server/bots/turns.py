"""Makes the bots' moves without keeping anyone else waiting."""

from collections.abc import Callable, Generator
from functools import partial
from random import Random
from typing import NamedTuple

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorTime
from twisted.python.failure import Failure

from twisted_games.addresses import Peer, subscriber
from twisted_games.commands import Request
from twisted_games.engine.bots import own_move, strategy
from twisted_games.engine.match import GAME_ERRORS
from twisted_games.engine.search import SEARCH_SECONDS, Search, easy_move
from twisted_games.events import State
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.requests import BotFailure, BotMove, BotTurn
from twisted_games.lobby.rooms import RoomMatch
from twisted_games.server.bots.pace import Pace
from twisted_games.server.bots.parcels import Job, Position
from twisted_games.server.bots.processes import Answer, Processes
from twisted_games.server.bots.shifts import Shifts
from twisted_games.server.cores import cores
from twisted_games.server.timers import Timers
from twisted_games.server.workers import Workers
from twisted_games.text import clean, printable

#: A bot that takes longer than this has failed.
BOT_SECONDS = 10.0
#: So has a search that overruns its time by this much, in one step of the game's.
_OVERRUN = 5.0
_SHORTEST_SEARCH = 0.005
_MOST_PLACES = 8
#: Stands for the rooms whose people are all away, which have one share between them.
_NOBODY = "nobody", 0


class _Task(NamedTuple):
    turn: BotTurn
    by_search: bool
    asked_at: float
    #: The move is held back until then.
    earliest: float


class Bots:
    """Answers each BotTurn with a request to the lobby. It sees only saved matches."""

    def __init__(
        self,
        clock: IReactorTime,
        lobby: Lobby,
        workers: Workers,
        processes: Processes | None,
        timers: Timers,
        source: Random,
        submit: Callable[[Request], None],
    ) -> None:
        self._clock = clock
        self._lobby = lobby
        self._workers = workers
        self._processes = processes
        self._timers = timers
        self._pace = Pace(clock, timers)
        self._source = source
        self._submit = submit
        #: The level of a bot that takes over a seat.
        self.stand_in = "hard"
        # Apart, since a search is cut short when others wait, and a game's bot is not.
        places = min(cores(), _MOST_PLACES) if processes else 0
        self._searches = Shifts(max(places, 2), workers, self._address, self._begin)
        self._own_bots = Shifts(max(places, 3), workers, self._address, self._begin)

    def think(self, turn: BotTurn) -> None:
        room = self._lobby.rooms.waiting_on(turn)
        if room is None or (match := room.match) is None:
            return
        state = self._state(match, turn)
        earliest = self._pace.earliest(room, match, turn.seat, state.seconds_left)
        levels = {seat: bot.level for bot, seat in match.seats.items() if bot.level}
        way = strategy(match.game, levels.get(turn.seat, self.stand_in), state)
        task = _Task(turn, way == "search", self._clock.seconds(), earliest)
        if way != "random":
            (self._searches if task.by_search else self._own_bots).add(task)
        elif state.moves or match.context.timer is None:  # Else it sits the timer out.
            share = self._workers.share(self._peer(turn))
            share.addCallback(lambda _: self._answer(self._at_random(turn), task))

    def _at_random(self, turn: BotTurn) -> Answer:
        if (match := self._match(turn)) is None:
            return "cancelled", ""
        try:
            return "move", easy_move(match, turn.seat, self._source)
        except GAME_ERRORS:
            return _failed(Failure())

    def _state(self, match: RoomMatch, turn: BotTurn) -> State:
        return match.state(turn.seat, self._lobby.clocks.seconds_left(match))

    def _match(self, turn: BotTurn) -> RoomMatch | None:
        room = self._lobby.rooms.waiting_on(turn)
        return room.match if room else None

    def _peer(self, turn: BotTurn) -> Peer | None:
        """Whose share a bot thinks in."""
        room = self._lobby.rooms.waiting_on(turn)
        here = [p for p in room.players if p.session is not None] if room else []
        return here[0].peer if here else _NOBODY

    def _address(self, task: _Task) -> str | None:
        return subscriber(self._peer(task.turn)) if self._match(task.turn) else None

    def _begin(self, task: _Task, rivals: float) -> Deferred[None]:
        turn, match = task.turn, self._match(task.turn)
        assert match is not None
        state, record = self._state(match, turn), match.record
        # However many wait, each has its move within about twice a whole search.
        left = task.asked_at + 2 * SEARCH_SECONDS - self._clock.seconds()
        seconds = min(max(left / rivals, _SHORTEST_SEARCH), _longest(match, state))
        position, limit = None, BOT_SECONDS
        if task.by_search:
            limit = round(seconds + _OVERRUN, 1)
            position = Position(record.id, record.names, record.options, match.steps)
        seed = self._source.getrandbits(63)
        job = Job(match.game.name, turn.seat, seed, state, seconds, limit, position)
        answer = Deferred.fromCoroutine(self._do(job, turn))
        return answer.addErrback(_failed).addCallback(self._answer, task)

    async def _do(self, job: Job, turn: BotTurn) -> Answer:
        if self._processes is not None:
            is_wanted = partial(self._match, turn)
            answer = await self._processes.think(job, is_wanted)
            if answer[0] not in ("unable", "astray"):
                return answer
        if (match := self._match(turn)) is None:
            return "cancelled", ""
        if job.position is not None:
            search = self._search_here(job, turn)
            return await self._workers.result_of(search, self._peer(turn))
        ask = partial(own_move, match.game, job.seat, job.state, Random(job.seed))
        thought = self._workers.in_thread(ask, BOT_SECONDS, may_loop=True)
        return await thought.addCallbacks(lambda move: ("move", move), _failed)

    def _search_here(self, job: Job, turn: BotTurn) -> Generator[None, None, Answer]:
        if (match := self._match(turn)) is None:
            return "cancelled", ""
        try:
            search = Search(match, turn.seat, Random(job.seed))
            deadline = self._clock.seconds() + job.seconds
            for _step in search.run():
                if self._clock.seconds() > deadline or not self._match(turn):
                    break
                yield
            return "move", search.best()
        except GAME_ERRORS:
            return _failed(Failure())

    def _answer(self, answer: Answer, task: _Task) -> None:
        word, text = answer
        if word == "failed":
            self._submit(BotFailure(task.turn, printable(text)))
        elif word == "move":
            move = BotMove(task.turn, clean(text))
            if (wait := task.earliest - self._clock.seconds()) > 0:
                self._timers.after(wait, self._submit, move)
            else:
                self._submit(move)


def _failed(failure: Failure) -> Answer:
    return "failed", failure.getTraceback()


def _longest(match: RoomMatch, state: State) -> float:
    """A game's timer does not wait for bots, as a clock does."""
    if match.context.timer is None or state.seconds_left is None:
        return SEARCH_SECONDS
    return min(SEARCH_SECONDS, state.seconds_left / (2 * len(match.to_move)))

"""Makes the bots' moves without keeping anyone else waiting."""

import ctypes
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from threading import Thread
from typing import Any

from twisted.internet.defer import Deferred

from twisted_games.engine import bots
from twisted_games.engine.match import GAME_ERRORS
from twisted_games.events import Error, Event, Refusal, State
from twisted_games.interfaces import IHub
from twisted_games.lobby.players import Player
from twisted_games.lobby.rooms import Bout, Room
from twisted_games.server.workers import Background
from twisted_games.text import clean

#: A game's own bot that takes longer than this has failed.
BOT_SECONDS = 10.0
# Each busy thread makes the reactor wait its turn for the interpreter.
_THREADS = 2
_RETRY = 1.0

#: A move, what the game raised, or None if the question was found closed.
_Answer = str | BaseException | None


@dataclass(frozen=True)
class _Question:
    """A move that a bot has to find."""

    bot: Player
    room: Room
    bout: Bout
    seat: int
    state: State

    def is_open(self) -> bool:
        match = self.bout.match
        return match.end is None and len(match.steps) - 1 == self.state.step


class Bots:
    """Takes the events of every bot in a hub."""

    def __init__(self, hub: IHub, background: Background, source: Random) -> None:
        self._hub = hub
        self._reactor: Any = hub.reactor
        self._background = background
        self._source = source
        self._free_threads = _THREADS
        self._waiting: deque[_Question] = deque()

    def event_received(self, bot: Player, event: Event) -> None:
        if isinstance(event, State) and event.to_move:
            self._think(bot, event.step)
        elif isinstance(event, Error):  # The move could not be saved.
            self._reactor.callLater(_RETRY, self._think, bot, None)

    def _think(self, bot: Player, step: int | None) -> None:
        room = bot.room
        if room is None or room.bout is None or self._background.stopped:
            return
        bout, seat = room.bout, room.bout.seats[bot]
        state = bout.match.state(seat, self._hub.lobby.referee.seconds_left(bout))
        if seat not in state.to_move or step not in (None, state.step):
            return
        question = _Question(bot, room, bout, seat, state)
        strategy = bots.strategy(room.game, bot.kind, state)
        if strategy == "own":
            self._waiting.append(question)
            self._use_free_threads()
        else:
            self._background.share(self._work_out(question, strategy == "search"))

    def _work_out(self, question: _Question, by_search: bool) -> Iterator[None]:
        answer: _Answer = None
        try:
            if not by_search:
                answer = bots.random_move(question.state, self._source)
            elif question.is_open():
                rules = question.bout.match.rules
                search = bots.Search(rules, question.seat, self._source)
                deadline = self._reactor.seconds() + bots.SEARCH_SECONDS
                for _ in search.run():
                    if self._reactor.seconds() > deadline or not question.is_open():
                        break
                    yield
                answer = search.best()
        except GAME_ERRORS as error:
            answer = error
        self._answer(answer, question)

    def _use_free_threads(self) -> None:
        while self._waiting and self._free_threads and not self._background.stopped:
            question = self._waiting.popleft()
            if not question.is_open():
                self._answer(None, question)
                continue
            self._free_threads -= 1
            game, source = question.room.game, Random(self._source.getrandbits(128))
            ask = partial(bots.own_move, game, question.seat, question.state, source)
            in_thread(self._reactor, ask).addCallback(self._thread_done, question)

    def _thread_done(self, answer: _Answer, question: _Question) -> None:
        self._free_threads += 1
        self._answer(answer, question)
        self._use_free_threads()

    def _answer(self, answer: _Answer, question: _Question) -> None:
        self._hub.run(question.bot, self._move, answer, question)  # type: ignore[arg-type]

    def _move(self, answer: _Answer, question: _Question) -> None:
        if not question.is_open():
            return
        lobby = self._hub.lobby
        if answer is None:  # What closed the question could not be saved.
            lobby.turn.tell([question.bot], question.state)
            return
        if isinstance(answer, str):
            try:
                lobby.move(question.bot, clean(answer))
                return
            except Refusal as refusal:
                answer = ValueError(f"the bot's move {answer!r} was refused: {refusal}")
        lobby.referee.fail(question.room, question.bout, answer, "the bot's turn")


def in_thread(
    reactor: Any, function: Callable[[], str]
) -> Deferred[str | BaseException]:
    """
    The result of a call that cannot be sliced, or its error, within BOT_SECONDS.

    The thread is a daemon of its own, since the reactor would wait at shutdown for
    one from its pool.
    """
    done: Deferred[str | BaseException] = Deferred()

    def call() -> None:
        answer: str | BaseException
        try:
            answer = function()
        except GAME_ERRORS as error:
            answer = error
        reactor.callFromThread(finish, answer)

    def finish(answer: str | BaseException) -> None:
        if limit.active():
            limit.cancel()
            done.callback(answer)

    def give_up() -> None:
        # The only way to end a thread's endless loop, which would slow every match.
        if thread.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
            )
        done.callback(TimeoutError(f"bot took more than {BOT_SECONDS:g} seconds"))

    limit = reactor.callLater(BOT_SECONDS, give_up)
    thread = Thread(target=call, daemon=True)
    thread.start()
    return done

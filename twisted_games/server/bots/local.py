"""Bots that think in the server's own process."""

from collections.abc import Generator
from functools import partial
from random import Random
from traceback import format_exc

from twisted.python.failure import Failure

from twisted_games.addresses import Peer
from twisted_games.engine.bots import own_move, position_for_bot
from twisted_games.engine.match import GAME_ERRORS, Match
from twisted_games.engine.position import Position
from twisted_games.engine.rules import Rules
from twisted_games.engine.search import Search
from twisted_games.scheduler import TaskGroup
from twisted_games.server.bots.jobs import BotFailed, Job, NotWanted, Waiting, replayed
from twisted_games.server.threads import Threads


class LocalThinker:
    """
    A `Thinker` that needs no other process.

    The search pauses often, so it runs in the scheduler. A game's own bot is one call
    of unknown length, so it runs in a thread.
    """

    def __init__(self, tasks: TaskGroup, threads: Threads) -> None:
        self._tasks = tasks
        self._threads = threads

    async def think(self, job: Job, waiting: Waiting, peer: Peer | None) -> str:
        """See `Thinker`."""
        if job.by_search:
            return await self._tasks.result_of(peer, self._search(job, waiting))
        game = _require(waiting).game
        find_position = partial(_position, game, job)
        ask = partial(
            own_move, game, job.seat, job.state, Random(job.seed), find_position
        )
        move = self._threads.call(ask, job.time_limit, may_loop=True)
        return await move.addErrback(_raise_bot_failed)

    def _search(self, job: Job, waiting: Waiting) -> Generator[None, None, str]:
        match = _require(waiting)
        clock = self._tasks.clock
        try:
            search = Search(match, job.seat, Random(job.seed))
            deadline = clock.seconds() + job.search_seconds
            for _ in search.run():
                if clock.seconds() > deadline or waiting() is None:
                    break
                yield
            return search.best()
        except GeneratorExit:
            raise  # The search was abandoned, which is no fault of the game's.
        except GAME_ERRORS:
            raise BotFailed(format_exc()) from None


def _position(game: type[Rules], job: Job) -> Position[Rules]:
    """This runs in the bot's thread, so it replays the match rather than copying it."""
    assert job.history is not None
    return position_for_bot(replayed(game, job.history), job.seed)


def _require(waiting: Waiting) -> Match:
    match = waiting()
    if match is None:
        raise NotWanted
    return match


def _raise_bot_failed(failure: Failure) -> str:
    raise BotFailed(failure.getTraceback())

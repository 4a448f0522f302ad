"""
A worker process: it reads a job, thinks, and writes the move.

The server writes an `Order` as one line of JSON, and the worker answers with `Report`
lines. First it loads the game and the match, and reports "thinking", or else why it
cannot. Then it reports "move", "failed" or "cancelled". The server cancels a job with
SIGUSR1, and kills a worker that takes too long.
"""

import faulthandler
import os
import signal
import sys
import traceback
from contextlib import suppress
from functools import partial
from random import Random
from time import monotonic
from typing import BinaryIO, Literal

from msgspec import Struct
from msgspec.json import decode

from twisted_games.codec import encode
from twisted_games.engine.bots import own_move, position_for_bot
from twisted_games.engine.dice import Diverged
from twisted_games.engine.forms import forms_in, without_order
from twisted_games.engine.match import GAME_ERRORS, Match
from twisted_games.engine.position import Position
from twisted_games.engine.rules import Rules
from twisted_games.engine.search import Search
from twisted_games.events import State
from twisted_games.server.bots.jobs import Job, replayed
from twisted_games.server.bots.parcels import Parcel, unpack

#: The latest matches are kept, so that a later job need replay only the new steps.
_MATCHES_KEPT = 64
#: Below the server, which must not wait for a core.
_NICENESS = 5
#: Longer than the server waits. It matters only if the server has been killed.
_LOADING_SECONDS = 90

#: "cannot load" is said of a game, and "cannot replay" of one match.
Status = Literal[
    "cannot load", "cannot replay", "thinking", "move", "failed", "cancelled"
]


class Order(Struct, frozen=True):
    """From the server to a worker."""

    job: Job
    #: The game, with this worker's first job of it.
    parcel: Parcel | None


class Report(Struct, frozen=True):
    """From a worker to the server."""

    status: Status
    #: The move, or what went wrong.
    text: str = ""


class _Cancelled(BaseException):
    """Not an Exception, so that a game's own `except Exception` lets it pass."""


class _Worker:
    def __init__(self, output: BinaryIO) -> None:
        self._output = output
        self._games: dict[str, type[Rules]] = {}
        #: By id, the least recently used first.
        self._matches: dict[str, Match] = {}
        self._is_thinking = False

    def cancel(self, *_: object) -> None:
        if self._is_thinking:
            self._is_thinking = False
            raise _Cancelled

    def carry_out(self, order: Order) -> None:
        job = order.job
        try:
            if order.parcel is not None:
                self._games[job.game] = unpack(order.parcel)
            game = self._games[job.game]
            match = self._replay(game, job) if job.by_search else None
        except Diverged as error:
            self._report("cannot replay", str(error))
            return
        except GAME_ERRORS as error:
            self._report("cannot load", str(error) or repr(error))
            return

        self._report("thinking")
        _die_after(job.time_limit + 2)
        # Just before the server kills it, the log learns where it is stuck.
        faulthandler.dump_traceback_later(job.time_limit - 0.5)
        status: Status
        try:
            status, text = "move", self._think(job, game, match)
        except _Cancelled:
            status, text = "cancelled", ""
        except GAME_ERRORS:
            status, text = "failed", traceback.format_exc()
        faulthandler.cancel_dump_traceback_later()
        self._report(status, text)

    def _think(self, job: Job, game: type[Rules], match: Match | None) -> str:
        source = Random(job.seed)
        deadline = monotonic() + job.search_seconds
        self._is_thinking = True
        try:
            if match is None:
                find_position = partial(self._position, game, job)
                return own_move(game, job.seat, job.state, source, find_position)
            return Search(match, job.seat, source).best_by(deadline, monotonic)
        finally:
            self._is_thinking = False

    def _position(self, game: type[Rules], job: Job) -> Position[Rules]:
        return position_for_bot(self._replay(game, job), job.seed)

    def _replay(self, game: type[Rules], job: Job) -> Match:
        """
        Bring this worker's copy of the match to the job's step, or raise Diverged.
        """
        history = job.history
        assert history is not None
        match = replayed(game, history, self._matches.pop(history.match_id, None))
        if _legal_moves(match.state(job.seat)) != _legal_moves(job.state):
            raise Diverged("the same steps lead to other moves")

        self._matches[history.match_id] = match
        if len(self._matches) > _MATCHES_KEPT:
            del self._matches[next(iter(self._matches))]
        return match

    def _report(self, status: Status, text: str = "") -> None:
        # JSON cannot hold a lone surrogate, which a game's text may.
        text = text.encode(errors="replace").decode()
        self._output.write(encode(Report(status, text)) + b"\n")
        self._output.flush()


def _legal_moves(state: State) -> tuple[set[str], list[str]]:
    """A state's moves and forms, without the order, which may depend on the process."""
    return set(state.moves), without_order(forms_in(state))


def _die_after(seconds: float) -> None:
    """If its server has been killed, nobody else will end a worker that is stuck."""
    if hasattr(signal, "alarm"):
        signal.alarm(round(seconds))


def main() -> None:
    """Carry out orders from standard input, until the server closes it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server.
    with (
        suppress(BrokenPipeError),
        open(os.dup(0), "rb") as orders,
        open(os.dup(1), "wb") as reports,
    ):
        # A game that reads or prints must not touch the orders or the reports.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr

        worker = _Worker(reports)
        if os.name == "posix":
            os.nice(_NICENESS)
            signal.signal(signal.SIGUSR1, worker.cancel)
        for line in orders:
            _die_after(_LOADING_SECONDS)
            worker.carry_out(decode(line, type=Order))
            _die_after(0)

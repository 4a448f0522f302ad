"""A worker's own process: it reads a job, thinks, and writes the move."""

import faulthandler
import json
import os
import signal
import sys
import traceback
from contextlib import suppress
from random import Random
from time import monotonic
from typing import TextIO

from msgspec.json import decode

from twisted_games.engine.bots import own_move
from twisted_games.engine.catalogue import version
from twisted_games.engine.dice import Diverged
from twisted_games.engine.match import GAME_ERRORS, Match
from twisted_games.engine.replay import replay
from twisted_games.engine.rules import Rules
from twisted_games.engine.search import Search
from twisted_games.server.bots.parcels import Job, Position, Word, unpack

_MATCHES_KEPT = 64
#: Below the server, which must not wait for a core.
_NICENESS = 5
_LOADING_SECONDS = 90


class _Cancelled(BaseException):
    pass


class _Worker:
    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._games: dict[str, type[Rules]] = {}
        self._matches: dict[str, Match] = {}
        self._thinking = False

    def cancel(self, *_: object) -> None:
        if self._thinking:
            self._thinking = False
            raise _Cancelled

    def do(self, job: Job) -> None:
        try:
            if job.parcel is not None:
                self._games[job.game] = unpack(job.parcel)
            game = self._games[job.game]
            match = self._reach(game, job, job.position) if job.position else None
        except GAME_ERRORS as error:
            word: Word = "astray" if isinstance(error, Diverged) else "unable"
            self._say(word, str(error) or repr(error))
            return
        self._say("thinking", "")
        _end_in(job.limit + 2)
        faulthandler.dump_traceback_later(job.limit - 0.5)  # Where it is stuck.
        try:
            answer = self._think(job, game, match)
        except _Cancelled:
            answer = "cancelled", ""
        faulthandler.cancel_dump_traceback_later()
        self._say(*answer)

    def _think(
        self, job: Job, game: type[Rules], match: Match | None
    ) -> tuple[Word, str]:
        source, deadline = Random(job.seed), monotonic() + job.seconds
        self._thinking = True
        try:
            if match is None:
                return "move", own_move(game, job.seat, job.state, source)
            search = Search(match, job.seat, source)
            for _ in search.run():
                if monotonic() > deadline:
                    break
            return "move", search.best()
        except _Cancelled:
            raise
        except GAME_ERRORS:
            return "failed", traceback.format_exc()
        finally:
            self._thinking = False

    def _reach(self, game: type[Rules], job: Job, position: Position) -> Match:
        match = self._matches.pop(position.match, None)
        match = match or Match(game, position.names, position.options, None)
        new_steps = position.steps[len(match.steps) :]
        for _ in replay(match, version(game), new_steps, None, None):
            pass
        if {*match.state(job.seat).moves} != {*job.state.moves}:
            raise Diverged("the same steps lead to other moves")
        self._matches[position.match] = match
        if len(self._matches) > _MATCHES_KEPT:
            del self._matches[next(iter(self._matches))]
        return match

    def _say(self, word: Word, text: str) -> None:
        print(json.dumps([word, text]), file=self._out, flush=True)


def _end_in(seconds: float) -> None:
    """If its server has been killed, nobody else will end a worker that is stuck."""
    if hasattr(signal, "alarm"):
        signal.alarm(round(seconds))


def main() -> None:
    # Ctrl-C is for the server. A game's own input and output must not be ours.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jobs, worker = open(os.dup(0), "rb"), _Worker(open(os.dup(1), "w"))  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if os.name == "posix":
        os.nice(_NICENESS)
        signal.signal(signal.SIGUSR1, worker.cancel)
    with suppress(BrokenPipeError):
        for line in jobs:
            _end_in(_LOADING_SECONDS)
            worker.do(decode(line, type=Job))
            _end_in(0)

"""Worker processes, as their server sees them."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from twisted.internet.defer import Deferred
from twisted.internet.error import ProcessExitedAlready
from twisted.internet.interfaces import IDelayedCall, IReactorTime
from twisted.internet.protocol import ProcessProtocol
from twisted.python.failure import Failure

from twisted_games.codec import encode
from twisted_games.engine.rules import Rules
from twisted_games.server.bots.parcels import Job, Parcel, Word, pack
from twisted_games.server.log import RateLimitedLog

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from twisted_games.server.bots.worker import main; main()"
)
#: For starting, loading the game, and taking a match's steps.
_LOADING_SECONDS = 60.0
_LOOK_EVERY = 0.1

Answer = tuple[Word, str]


class _Died(Exception):
    """A process has ended by itself, before or after it began to think."""


class _Process(ProcessProtocol):
    """It has one job at a time, and is killed if that takes too long."""

    transport: Any

    def __init__(self, clock: IReactorTime) -> None:
        self.games: set[str] = set()
        self.alive = True
        self._clock = clock
        self._unread = b""
        self._done: Deferred[Answer] | None = None
        self._call: IDelayedCall | None = None

    def ask(self, job: Job, is_wanted: Callable[[], object]) -> Deferred[Answer]:
        self._limit, self._is_wanted, self._thinking = job.limit, is_wanted, False
        self._deadline = self._clock.seconds() + _LOADING_SECONDS
        self._call = self._clock.callLater(_LOOK_EVERY, self._look)
        self._done = done = Deferred[Answer]()
        self.transport.write(encode(job) + b"\n")
        return done

    def _look(self) -> None:
        if self._clock.seconds() < self._deadline:
            self._call = self._clock.callLater(_LOOK_EVERY, self._look)
            if self._thinking and os.name == "posix" and not self._is_wanted():
                self._signal(signal.SIGUSR1)
            return
        self.kill()
        if self._thinking:
            self._finish(("failed", f"It took more than {self._limit:g} seconds."))
        else:
            self._finish(("astray", "loading it takes too long"))

    def outReceived(self, data: bytes) -> None:
        *lines, self._unread = (self._unread + data).split(b"\n")
        for line in lines:
            try:
                word, text = json.loads(line)
            except ValueError:  # Python's own start-up may print.
                continue
            if word == "thinking":
                self._thinking = True
                self._deadline = self._clock.seconds() + self._limit
            else:
                self._finish((word, text))

    def errReceived(self, data: bytes) -> None:
        sys.stdout.write(data.decode(errors="replace"))

    def processExited(self, reason: Failure) -> None:
        self.alive = False
        why = f"Its process died: {reason.getErrorMessage()}"
        self._finish(Failure(_Died("failed" if self._thinking else "unable", why)))

    def _finish(self, result: Answer | Failure) -> None:
        if (done := self.abandon()) is not None:
            done.callback(result)

    def abandon(self) -> Deferred[Answer] | None:
        done, self._done = self._done, None
        if self._call is not None and self._call.active():
            self._call.cancel()
        return done

    def kill(self) -> None:
        self.alive = False
        self._signal("KILL")

    def _signal(self, number: int | str) -> None:
        with suppress(ProcessExitedAlready):
            self.transport.signalProcess(number)


class Processes:
    """They start as they are needed. After `stop`, no Deferred of theirs fires."""

    def __init__(
        self,
        reactor: Any,
        clock: IReactorTime,
        games: Iterable[type[Rules]],
        log: RateLimitedLog,
    ) -> None:
        self._reactor, self._clock, self._log = reactor, clock, log
        self._command = [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)]
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        #: Each game, or why workers cannot have it, or None once that has been said.
        self._parcels: dict[str, Parcel | str | None] = {}
        for game in games:
            try:
                self._parcels[game.name] = pack(game)
            except Exception as error:
                self._parcels[game.name] = str(error)

    async def think(self, job: Job, is_wanted: Callable[[], object]) -> Answer:
        """After "unable" or "astray", the job has to be done in this process."""
        parcel = self._parcels[job.game]
        if not isinstance(parcel, Parcel):
            return self._do_without(job.game, parcel)
        try:
            try:
                word, text = await self._ask(job, parcel, is_wanted)
            except _Died:  # Once may be the system's doing, or the host's.
                word, text = await self._ask(job, parcel, is_wanted)
        except _Died as death:
            word, text = death.args
        except OSError as error:
            self._log.warn(f"Cannot start a process for a bot: {error}")
            return "unable", ""
        return self._do_without(job.game, text) if word == "unable" else (word, text)

    def _do_without(self, game: str, why: str | None) -> Answer:
        if self._parcels[game] is not None:
            self._parcels[game] = None
            self._log.warn(f"The bots of {game} think in the server's process: {why}")
        return "unable", ""

    def _ask(
        self, job: Job, parcel: Parcel, is_wanted: Callable[[], object]
    ) -> Deferred[Answer]:
        def release(result: Any) -> Any:
            self._busy.remove(process)
            self._idle.append(process)
            return result

        self._idle = [process for process in self._idle if process.alive]
        process = self._idle.pop() if self._idle else self._start()
        if job.game not in process.games:
            process.games.add(job.game)
            job = replace(job, parcel=parcel)
        self._busy.add(process)
        return process.ask(job, is_wanted).addBoth(release)

    def _start(self) -> _Process:
        process = _Process(self._clock)
        self._reactor.spawnProcess(process, sys.executable, self._command, os.environ)
        return process

    def stop(self) -> None:
        for process in *self._idle, *self._busy:
            process.abandon()
            process.kill()

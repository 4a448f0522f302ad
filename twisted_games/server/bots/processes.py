"""Bots that think in worker processes, as the server sees them. See `worker`."""

import os
import signal
import sys
from contextlib import suppress
from typing import cast

from msgspec import DecodeError
from msgspec.json import decode
from twisted.internet.defer import Deferred
from twisted.internet.error import ProcessExitedAlready
from twisted.internet.interfaces import (
    IDelayedCall,
    IProcessTransport,
    IReactorProcess,
    IReactorTime,
)
from twisted.internet.protocol import ProcessProtocol
from twisted.python.failure import Failure

from twisted_games.addresses import Peer
from twisted_games.codec import encode
from twisted_games.scheduler import TaskGroup
from twisted_games.server.bots.jobs import BotFailed, Job, NotWanted, Thinker, Waiting
from twisted_games.server.bots.parcels import Parcel, pack
from twisted_games.server.bots.worker import Order, Report
from twisted_games.server.settings import Settings

#: A worker's program. Its arguments are the server's `sys.path`.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from twisted_games.server.bots.worker import main; main()"
)
#: For starting, loading the game, and replaying the match.
_LOADING_SECONDS = 60.0
#: How often the server looks whether a job is overdue, or is no longer wanted.
_CHECK_SECONDS = 0.1


class _Died(Exception):
    """A worker has ended by itself. `report` stands for what it could not say."""

    def __init__(self, report: Report) -> None:
        super().__init__(report.text)
        self.report = report


class _Process(ProcessProtocol):
    """One worker. It has one job at a time, and is killed if that takes too long."""

    transport: IProcessTransport

    def __init__(self, clock: IReactorTime) -> None:
        #: The names of the games that it has been sent.
        self.games: set[str] = set()
        self.is_alive = True
        self._clock = clock
        self._unfinished_line = b""
        self._done: Deferred[Report] | None = None
        self._next_check: IDelayedCall | None = None

    def ask(self, order: Order, waiting: Waiting) -> Deferred[Report]:
        """Fire with the worker's last report on this order, or fail with _Died."""
        self._time_limit = order.job.time_limit
        self._waiting = waiting
        self._is_thinking = False
        self._deadline = self._clock.seconds() + _LOADING_SECONDS
        self._next_check = self._clock.callLater(_CHECK_SECONDS, self._check)
        done = self._done = Deferred[Report]()
        self.transport.write(encode(order) + b"\n")
        return done

    def _check(self) -> None:
        if self._clock.seconds() < self._deadline:
            self._next_check = self._clock.callLater(_CHECK_SECONDS, self._check)
            if self._is_thinking and os.name == "posix" and self._waiting() is None:
                self._signal(signal.SIGUSR1)
            return
        self.kill()
        if self._is_thinking:
            why = f"It took more than {self._time_limit:g} seconds."
            self._finish(Report("failed", why))
        else:
            self._finish(Report("cannot replay", "loading it takes too long"))

    def outReceived(self, data: bytes) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
        for line in lines:
            try:
                report = decode(line, type=Report)
            except (DecodeError, UnicodeDecodeError):
                continue  # Python's own start-up may print.
            if report.status == "thinking":
                self._is_thinking = True
                self._deadline = self._clock.seconds() + self._time_limit
            else:
                self._finish(report)

    def errReceived(self, data: bytes) -> None:
        sys.stdout.write(data.decode(errors="replace"))

    def processExited(self, reason: Failure) -> None:
        self.is_alive = False
        why = f"Its process died: {reason.getErrorMessage()}"
        report = Report("failed" if self._is_thinking else "cannot load", why)
        self._finish(Failure(_Died(report)))

    def _finish(self, result: Report | Failure) -> None:
        done = self._done
        self.abandon()
        if done is not None:
            done.callback(result)

    def abandon(self) -> None:
        """Never answer the current job."""
        self._done = None
        if self._next_check is not None and self._next_check.active():
            self._next_check.cancel()

    def kill(self) -> None:
        self.is_alive = False
        self._signal("KILL")

    def _signal(self, number: int | str) -> None:
        with suppress(ProcessExitedAlready):
            self.transport.signalProcess(number)


class ProcessThinker:
    """
    A `Thinker` that uses other cores, and can kill a bot that is stuck.

    Workers start as they are needed, and end when `tasks` is stopped. A job that no
    worker can do goes to `fallback`.
    """

    def __init__(self, settings: Settings, tasks: TaskGroup, fallback: Thinker) -> None:
        self._reactor = cast(IReactorProcess, settings.reactor)
        self._clock = tasks.clock
        self._log = settings.log
        self._fallback = fallback
        self._command = [
            sys.executable,
            "-c",
            _PROGRAM,
            *map(os.path.abspath, sys.path),
        ]
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        #: By name, the games that workers can have.
        self._parcels: dict[str, Parcel] = {}
        #: By name, why a game cannot be packed. It is logged when a bot is first
        #: needed.
        self._unpackable: dict[str, str] = {}
        for game in settings.games:
            try:
                self._parcels[game.name] = pack(game)
            except Exception as error:
                self._unpackable[game.name] = str(error)
        tasks.on_stop(self._kill_all)

    async def think(self, job: Job, waiting: Waiting, peer: Peer | None) -> str:
        """See `Thinker`."""
        if job.game in self._unpackable:
            self._log_no_workers(job.game, self._unpackable.pop(job.game))
        parcel = self._parcels.get(job.game)
        if parcel is not None:
            report = await self._ask_twice(job, parcel, waiting)
            if report.status == "move":
                return report.text
            if report.status == "failed":
                raise BotFailed(report.text)
            if report.status == "cancelled":
                raise NotWanted
            if report.status == "cannot load" and job.game in self._parcels:
                del self._parcels[job.game]
                self._log_no_workers(job.game, report.text)
        return await self._fallback.think(job, waiting, peer)

    def _log_no_workers(self, game: str, why: str) -> None:
        self._log.warn(f"The bots of {game} think in the server's process: {why}")

    async def _ask_twice(self, job: Job, parcel: Parcel, waiting: Waiting) -> Report:
        """One death may be the doing of the system or the host, and not of the game."""
        try:
            with suppress(_Died):
                return await self._ask(job, parcel, waiting)
            return await self._ask(job, parcel, waiting)
        except _Died as death:
            return death.report
        except OSError as error:
            self._log.warn(f"Cannot start a process for a bot: {error}")
            return Report("cannot replay")

    async def _ask(self, job: Job, parcel: Parcel, waiting: Waiting) -> Report:
        self._idle = [process for process in self._idle if process.is_alive]
        process = self._idle.pop() if self._idle else self._start()
        order = Order(job, None if job.game in process.games else parcel)
        process.games.add(job.game)
        self._busy.add(process)
        try:
            return await process.ask(order, waiting)
        finally:
            self._busy.remove(process)
            self._idle.append(process)

    def _start(self) -> _Process:
        process = _Process(self._clock)
        self._reactor.spawnProcess(process, sys.executable, self._command, os.environ)
        return process

    def _kill_all(self) -> None:
        for process in [*self._idle, *self._busy]:
            process.abandon()
            process.kill()

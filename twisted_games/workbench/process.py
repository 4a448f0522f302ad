"""
Starts a worker, gives it jobs, and reports its end as the failure of its job.

The worker leads a process group, which is killed when the worker ends. Otherwise a
process that the game had forked would outlive it, and would keep its pipes open.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from msgspec.json import Decoder, encode
from twisted.internet.defer import Deferred
from twisted.internet.error import ProcessExitedAlready
from twisted.internet.interfaces import IProcessTransport, IReactorProcess
from twisted.internet.protocol import ProcessProtocol
from twisted.python.failure import Failure

from twisted_games.workbench import jobs, problems

R = TypeVar("R")

#: Its own session also keeps Ctrl-C from the worker, which is for the workbench to act
#: on. The current folder leaves the path, or a game in chess.py would import itself.
_PROGRAM = """
import os, sys
os.setsid()
sys.path[:] = [folder for folder in sys.path if folder]
from twisted_games.workbench.worker import main
main()
"""
_DESCRIPTORS: dict[int, int | str] = {
    0: "w",
    1: 1,
    2: 2,
    jobs.JOBS_FD: "w",
    jobs.REPLIES_FD: "r",
    jobs.STACK_FD: "r",
}
_decoder: Decoder[jobs.Reply | jobs.Imports] = Decoder(jobs.Reply | jobs.Imports)


class Interrupted(Exception):
    """The worker was stopped from outside before it had done the job."""


class WorkerProcess(ProcessProtocol):
    """A new worker for `file`. `on_import` hears of each module of the author's."""

    def __init__(
        self,
        reactor: IReactorProcess,
        file: str,
        on_import: Callable[[str, jobs.Stamp], None],
    ) -> None:
        self.is_alive = True
        #: Fires when the process has gone.
        self.exited: Deferred[None] = Deferred()
        self._on_import = on_import
        self._own_files = {file}
        self._reply: Deferred[jobs.Reply] | None = None
        self._unread = b""
        self._dump = b""
        # Every worker must go through a set in the same order, or replays would differ.
        environment = {"PYTHONHASHSEED": "0", **os.environ}
        self._process: IProcessTransport = reactor.spawnProcess(
            self,
            sys.executable,
            [sys.executable, "-u", "-c", _PROGRAM],
            environment,
            childFDs=_DESCRIPTORS,
        )
        self._process.closeStdin()
        self._group: int = self._process.pid

    async def ask(self, job: jobs.Job, expected: type[R]) -> R | jobs.Failed:
        """Have one job done, after the last has been answered. Raises Interrupted."""
        if not self.is_alive:
            raise Interrupted
        self._reply = Deferred()
        self._process.writeToChild(jobs.JOBS_FD, encode(job) + b"\n")
        reply = await self._reply
        assert isinstance(reply, expected | jobs.Failed)
        return reply

    def stop(self) -> None:
        """Kill the worker, whatever it is doing."""
        self.is_alive = False
        with suppress(ProcessExitedAlready):
            self._process.signalProcess("KILL")
        reply, self._reply = self._reply, None
        if reply is not None:
            reply.errback(Interrupted())

    def childDataReceived(self, childFD: int, data: bytes) -> None:
        """Collect the stack, or act on each whole message."""
        if childFD == jobs.STACK_FD:
            self._dump += data
            return
        *lines, self._unread = (self._unread + data).split(b"\n")
        for line in lines:
            if not self.is_alive:
                return
            message = _decoder.decode(line)
            if isinstance(message, jobs.Imports):
                self._own_files.add(message.path)
                self._on_import(message.path, message.stamp)
            else:
                self._answer(message)

    def processExited(self, reason: Failure) -> None:
        """End its group, and say so, although its pipes may not have been read."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._group, signal.SIGKILL)
        self.exited.callback(None)

    def processEnded(self, reason: Failure) -> None:
        """Fail the job that was under way."""
        self.is_alive = False
        self._answer(jobs.Failed(problems.from_dump(self._dump, self._own_files)))

    def _answer(self, message: jobs.Reply) -> None:
        reply, self._reply = self._reply, None
        if reply is not None:
            reply.callback(message)

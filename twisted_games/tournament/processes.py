"""
An entrant's process, with all that it starts, and the lines to and from it.

An entrant is a stranger's code, so nothing here trusts it. Its lines, its unread input
and what is kept of its standard error all have limits, and so has every wait for it to
exit. It runs in a process group of its own, which is killed as a whole.

A `Launcher` decides where a process starts: in a sandbox, or `Unconfined`.
"""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from twisted_games.text import clean
from twisted_games.tournament import reaper
from twisted_games.tournament.entrants import Fault

MIB = 1 << 20
#: An entrant that leaves more of its input unread than this is at fault.
_MOST_UNREAD_BYTES = 4 * MIB
_LONGEST_LINE = 1 << 16
#: How much is kept of the end of its standard error, and how much of that is reported.
_ERROR_BYTES_KEPT = 4096
_ERROR_LINES_SHOWN = 4
#: How long a process that has closed its output may take to finish exiting.
_EXIT_SECONDS = 1.0
#: A wrapper exits with this plus the number of the signal that ended its program.
_SIGNAL_STATUS = 128


class Reaper:
    """
    A process that cleans up after the tournament, even if that is ended by SIGKILL.

    It runs the module `reaper`, which acts when its standard input closes.
    """

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def kill_at_end(self, group: int) -> None:
        """Have a process group killed, unless `forget` is called for it first."""
        self._send("kill", group)

    def forget(self, group: int) -> None:
        """Note that a process group has ended, since its id may be used again."""
        self._send("forget", group)

    def remove_at_end(self, folder: Path) -> None:
        """Have a temporary folder removed, with all that is in it."""
        self._send("remove", str(folder))

    def close(self) -> None:
        """Clean up now, and wait until that is done."""
        self._process.communicate()

    def _send(self, action: str, target: int | str) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(json.dumps([action, target]).encode() + b"\n")


class Process:
    """One running entrant. Make it with `start`, and always end it with `stop`."""

    def __init__(self, child: asyncio.subprocess.Process, reaper: Reaper) -> None:
        assert child.stdin and child.stdout and child.stderr
        self.pid = child.pid
        #: Whether the child is a wrapper, such as bwrap, around the entrant's program.
        self.is_wrapped = False
        #: Called with each piece of its standard error.
        self.on_errors: Callable[[bytes], None] = lambda data: None
        #: Whether `describe_exit` quotes its standard error.
        self.quotes_errors = True
        self._child = child
        self._reaper = reaper
        self._input = child.stdin
        self._output = child.stdout
        self._errors = b""
        self._reading_errors = asyncio.create_task(self._read_errors(child.stderr))
        #: These are cancelled when the process is stopped.
        self._tasks = [self._reading_errors]
        #: The limit that it was killed for breaking, in the words of a Fault.
        self._broken_limit = ""
        reaper.kill_at_end(child.pid)

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        reaper: Reaper,
        *,
        folder: Path,
        environment: Mapping[str, str],
        descriptors: Sequence[int] = (),
    ) -> "Process":
        """Run `command` in `folder`, and let it inherit `descriptors`."""
        child = await asyncio.create_subprocess_exec(
            *command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            pass_fds=descriptors,
            # It has a process group of its own, and no controlling terminal.
            start_new_session=True,
            limit=_LONGEST_LINE,
        )
        return cls(child, reaper)

    @property
    def has_exited(self) -> bool:
        """Whether the process itself has ended. Its children may still run."""
        return self._child.returncode is not None

    def run_alongside(self, work: Coroutine[None, None, None]) -> None:
        """Run `work` until the process is stopped."""
        self._tasks.append(asyncio.create_task(work))

    def kill_for(self, broken_limit: str) -> None:
        """Kill it for breaking a limit. From now on, `read` raises that as a Fault."""
        self._broken_limit = self._broken_limit or broken_limit
        self.signal(signal.SIGKILL)

    def write(self, line: bytes) -> None:
        """Send a line without waiting. A process that is too far behind is killed."""
        if self._broken_limit or self._input.is_closing():
            return
        if self._input.transport.get_write_buffer_size() > _MOST_UNREAD_BYTES:
            most = _MOST_UNREAD_BYTES // MIB
            self.kill_for(f"left over {most} MiB of its input unread")
        else:
            self._input.write(line + b"\n")

    async def wait_until_read(self) -> None:
        """Wait until it has read most of its input, or has closed that."""
        with suppress(ConnectionError):
            await self._input.drain()

    async def read(self) -> str | None:
        """Wait for its next line. Return None once it has closed its output."""
        await asyncio.sleep(0)  # One that floods must not keep the others waiting.
        try:
            line = await self._output.readline()
        except ValueError:
            line = f"(a line of over {_LONGEST_LINE:,} bytes)".encode()
        if self._broken_limit:
            raise Fault(self._broken_limit)
        return clean(line.decode(errors="replace")) if line else None

    def signal(self, number: int) -> None:
        """Send a signal to its whole process group, if any of that is left."""
        with suppress(OSError):
            os.killpg(self._child.pid, number)

    async def describe_exit(self) -> str:
        """Say how it has ended, with the last lines of its standard error."""
        exiting = asyncio.create_task(self._child.wait())
        await asyncio.wait([exiting, self._reading_errors], timeout=_EXIT_SECONDS)
        exiting.cancel()
        how = self._describe_status()
        if not self.quotes_errors:
            return how
        lines = map(clean, self._errors.decode(errors="replace").splitlines())
        last_lines = [line for line in lines if line][-_ERROR_LINES_SHOWN:]
        return f"{how}: {' / '.join(last_lines)}" if last_lines else how

    def _describe_status(self) -> str:
        status = self._child.returncode
        if status is None:
            return "closed its output"
        if status < 0:
            number = -status
        elif self.is_wrapped and status - _SIGNAL_STATUS in signal.valid_signals():
            number = status - _SIGNAL_STATUS
        else:
            return f"exited with status {status}"
        return f"was ended by a signal ({signal.strsignal(number)})"

    async def stop(self) -> None:
        """Kill its process group, and wait a moment for the process to be gone."""
        self.signal(signal.SIGKILL)
        self._reaper.forget(self._child.pid)
        self._input.close()
        # Until its output is read to the end, asyncio does not count it as gone.
        draining = asyncio.create_task(self._discard_output())
        exiting = asyncio.create_task(self._child.wait())
        try:
            endings = [draining, exiting, self._reading_errors]
            await asyncio.wait(endings, timeout=_EXIT_SECONDS)
        finally:
            for task in draining, exiting, *self._tasks:
                task.cancel()

    async def _discard_output(self) -> None:
        while await self._output.read(_LONGEST_LINE):
            pass

    async def _read_errors(self, errors: asyncio.StreamReader) -> None:
        while data := await errors.read(_LONGEST_LINE):
            self._errors = (self._errors + data)[-_ERROR_BYTES_KEPT:]
            self.on_errors(data)


class Launcher(Protocol):
    """Starts entrants' processes, and knows what those can see."""

    def find_program(self, name: str) -> str | None:
        """The file that an entrant would run by this name or path, if there is one."""

    async def start(self, entrant: Path, command: Sequence[str]) -> Process:
        """Run `command` in the entrant's folder. It may raise Fault or OSError."""

    def advice(self, entrant: Path, fault: str) -> str:
        """Sentences to add to a fault if files were hidden from the entrant, or ""."""


class Unconfined:
    """The Launcher of --no-sandbox. Entrants have all of the teacher's rights."""

    def __init__(self, reaper: Reaper) -> None:
        self._reaper = reaper

    def find_program(self, name: str) -> str | None:
        """Look on the teacher's own PATH."""
        return shutil.which(name)

    async def start(self, entrant: Path, command: Sequence[str]) -> Process:
        """Run `command` in the entrant's real folder, with the teacher's variables."""
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        return await Process.start(
            command, self._reaper, folder=entrant.parent, environment=environment
        )

    def advice(self, entrant: Path, fault: str) -> str:
        """There is none, because no file is hidden."""
        return ""

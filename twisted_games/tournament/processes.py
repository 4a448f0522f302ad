"""An entrant's process, with all that it starts, and lines to and from it."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from twisted_games.text import clean
from twisted_games.tournament import reaper
from twisted_games.tournament.entrants import Fault

MIB = 1 << 20
#: An entrant that leaves more of its input unread is at fault.
MOST_UNREAD = 4 * MIB
_LONGEST_LINE = 1 << 16
_KEPT_OF_ERRORS = 4096
#: For a process that has closed its output to finish exiting.
_EXIT_SECONDS = 1.0
#: A wrapper exits with this plus the number of the signal that ended its program.
_SIGNALLED = 128


class Reaper:
    """Its input closes when this process ends, even by SIGKILL."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper.__file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def toggle(self, group: int) -> None:
        self._send(group)

    def remove_at_end(self, folder: Path) -> None:
        self._send(str(folder))

    def _send(self, item: int | str) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(json.dumps(item).encode() + b"\n")

    def close(self) -> None:
        self._process.communicate()


class Process:
    """Make one with `start`, and end it with `stop`."""

    def __init__(self, child: asyncio.subprocess.Process, reaper: Reaper) -> None:
        assert child.stdin and child.stdout and child.stderr
        self.pid = child.pid
        #: Whether the child is a wrapper, such as bwrap, around the entrant's program.
        self.is_wrapped = False
        self._child, self._reaper = child, reaper
        self._input, self._output = child.stdin, child.stdout
        self._errors = b""
        self._reading_errors = asyncio.create_task(self._read_errors(child.stderr))
        self._companions = [self._reading_errors]
        #: The limit that it was ended for breaking, as words that follow its name.
        self._offence = ""
        reaper.toggle(child.pid)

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
        return self._child.returncode is not None

    def accompany(self, work: Coroutine[None, None, None]) -> None:
        """Run `work` until the process is stopped."""
        self._companions.append(asyncio.create_task(work))

    def expel(self, offence: str) -> None:
        """End it for breaking a limit. From now on, `read` raises that as a Fault."""
        self._offence = self._offence or offence
        self.signal(signal.SIGKILL)

    def write(self, line: bytes) -> None:
        if self._offence or self._input.is_closing():
            return
        if self._input.transport.get_write_buffer_size() > MOST_UNREAD:
            self.expel(f"left over {MOST_UNREAD // MIB} MiB of its input unread")
        else:
            self._input.write(line + b"\n")

    async def read(self) -> str | None:
        """The next line, or None once it has closed its output."""
        await asyncio.sleep(0)  # One that floods must not keep the others waiting.
        try:
            line = await self._output.readline()
        except ValueError:
            line = f"(a line of over {_LONGEST_LINE:,} bytes)".encode()
        if self._offence:
            raise Fault(self._offence)
        return clean(line.decode(errors="replace")) if line else None

    def signal(self, number: int) -> None:
        with suppress(OSError):
            os.killpg(self._child.pid, number)

    async def ending(self) -> str:
        """How it has ended, with the last that it wrote to its standard error."""
        exit = asyncio.create_task(self._child.wait())
        await asyncio.wait([exit, self._reading_errors], timeout=_EXIT_SECONDS)
        exit.cancel()
        status = self._child.returncode
        if self.is_wrapped and status and status - _SIGNALLED in signal.valid_signals():
            status = _SIGNALLED - status
        if status is None:
            how = "closed its output"
        elif status < 0:
            how = f"was ended by a signal ({signal.strsignal(-status)})"
        else:
            how = f"exited with status {status}"
        lines = map(clean, self._errors.decode(errors="replace").splitlines())
        said = " / ".join([*filter(None, lines)][-4:])
        return f"{how}: {said}" if said else how

    async def stop(self) -> None:
        self.signal(signal.SIGKILL)
        self._reaper.toggle(self._child.pid)
        self._input.close()
        # Until its output is read to the end, asyncio does not count it as gone.
        ends = [*map(asyncio.ensure_future, [self._drop_output(), self._child.wait()])]
        try:
            await asyncio.wait(ends, timeout=_EXIT_SECONDS)
        finally:
            for task in *ends, *self._companions:
                task.cancel()

    async def _drop_output(self) -> None:
        while await self._output.read(_LONGEST_LINE):
            pass

    async def _read_errors(self, errors: asyncio.StreamReader) -> None:
        while data := await errors.read(_LONGEST_LINE):
            self._errors = (self._errors + data)[-_KEPT_OF_ERRORS:]

"""An entrant's process, with all that it starts, and lines to and from it."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from twisted_games.text import clean
from twisted_games.tournament import reaper

_LONGEST_LINE = 1 << 16
_KEPT_OF_ERRORS = 4096
#: For a process that has closed its output to finish exiting.
_EXIT_SECONDS = 1.0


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
        assert self._process.stdin is not None
        self._process.stdin.write(b"%d\n" % group)

    def close(self) -> None:
        self._process.communicate()


class Process:
    """Make one with `start`, and end it with `stop`."""

    def __init__(self, child: asyncio.subprocess.Process, reaper: Reaper) -> None:
        assert child.stdin and child.stdout and child.stderr
        self._child, self._reaper = child, reaper
        self._input, self._output = child.stdin, child.stdout
        self._errors = b""
        self._reading_errors = asyncio.create_task(self._read_errors(child.stderr))
        reaper.toggle(child.pid)

    @classmethod
    async def start(
        cls, command: Sequence[str], folder: Path, reaper: Reaper
    ) -> "Process":
        child = await asyncio.create_subprocess_exec(
            *command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
            start_new_session=True,
            limit=_LONGEST_LINE,
        )
        return cls(child, reaper)

    @property
    def has_exited(self) -> bool:
        return self._child.returncode is not None

    def write(self, line: bytes) -> None:
        if not self._input.is_closing():
            self._input.write(line + b"\n")

    async def read(self) -> str | None:
        """The next line, or None once it has closed its output."""
        await asyncio.sleep(0)  # One that floods must not keep the others waiting.
        try:
            line = await self._output.readline()
        except ValueError:
            return f"(a line of over {_LONGEST_LINE:,} bytes)"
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
        ends = [*map(asyncio.ensure_future, [self._output.read(), self._child.wait()])]
        try:
            await asyncio.wait(ends, timeout=_EXIT_SECONDS)
        finally:
            for task in *ends, self._reading_errors:
                task.cancel()

    async def _read_errors(self, errors: asyncio.StreamReader) -> None:
        while data := await errors.read(_LONGEST_LINE):
            self._errors = (self._errors + data)[-_KEPT_OF_ERRORS:]

"""Programs on a pseudo-terminal, seen as a person would see them."""

import os
import shutil

import pexpect
import pyte
import pytest

from tests.processes import PATIENCE


def program(*names):
    """A system program's path. Without it the test is skipped, which fails CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip(f"needs {names[0]}")
    return path


def ssh_command(port, user, *flags):
    settings = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null"]
    options = [f"-o{setting}" for setting in (*settings, "LogLevel=ERROR")]
    target = ["-p", str(port), f"{user}@127.0.0.1"]
    return [program("ssh"), "-F/dev/null", *flags, *options, *target]


class Terminal:
    def __init__(self, command, cwd=None, **env):
        inherited = {k: v for k, v in os.environ.items() if k != "NO_COLOR"}
        self.raw = b""
        self._screen = pyte.Screen(100, 300)
        self._rows = [""] * self._screen.lines
        self._stream = pyte.ByteStream(self._screen)
        self.child = pexpect.spawn(
            str(command[0]),
            [*map(str, command[1:])],
            cwd=cwd,
            env={**inherited, "TERM": "xterm", "LANG": "C.UTF-8", **env},
            dimensions=(300, 100),
        )

    @property
    def text(self):
        """The same as pyte's `display`, which is slow on a screen of this size."""
        for row in self._screen.dirty:
            cells = self._screen.buffer[row]
            used = range(max(cells, default=-1) + 1)
            self._rows[row] = "".join(cells[column].data for column in used).rstrip()
        self._screen.dirty.clear()
        return "\n".join(self._rows).rstrip()

    def _read(self):
        try:
            data = self.child.read_nonblocking(65536, PATIENCE)
        except pexpect.EOF:
            return False
        except pexpect.TIMEOUT:
            raise AssertionError(f"nothing more came after:\n{self.text}") from None
        self.raw += data
        self._stream.feed(data)
        return True

    def wait_until(self, condition):
        while not condition(self.text):
            assert self._read(), f"it ended with:\n{self.text}"

    def shows(self, text, times=1):
        self.wait_until(lambda screen: screen.count(text) >= times)

    def ends_with(self, text):
        self.wait_until(lambda screen: screen.endswith(text.rstrip()))

    def type(self, keys):
        self.child.send(keys)

    def answer(self, prompt, line):
        """Wait for the prompt, enter the line, and wait until it has been taken."""
        self.ends_with(prompt)
        row = self._screen.cursor.y
        self.type(f"{line}\r")
        self.wait_until(lambda _: self._screen.cursor.y > row)

    def wait(self):
        while self._read():
            pass
        self.child.close()
        return self.child.exitstatus

    def close(self):
        self.child.close(force=True)

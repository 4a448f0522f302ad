"""
Keeps what the entrants print, in a file for each, for --logs.

A log is a row of sections: one for each start of the entrant's process, and one for
each match. A section's heading is written only once it has something to show.

All output is always read, so that no entrant waits, but only so much is kept. The start
of a section goes straight to the file. Of the rest, the latest bytes wait in memory
until the section ends, because they hold the traceback or the last words before a
timeout. When a file is nearly full, only the ends of sections with a fault are added.

The first line of a file marks it as a log. Only such a file is ever replaced, and the
sandbox shows no such file to an entrant.
"""

import codecs
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from twisted_games.client.link import Failed
from twisted_games.text import clean, printable

LOG_MARK = b"twisted-games tournament: what was printed by "

_KIB = 1 << 10
_MIB = 1 << 20
#: How much is kept of the start of a section, and of its end.
FIRST_BYTES = 64 * _KIB
LAST_BYTES = 8 * _KIB
#: No file is larger than this. Its last MiB is kept for faults.
MOST_BYTES = 8 * _MIB
_MOST_WITHOUT_A_FAULT = MOST_BYTES - _MIB

_NEARLY_FULL = "This log is nearly full. From here on it has only the ends of faults."
_FULL = f"\n[Cut here: this log has reached {MOST_BYTES // _MIB} MiB.]\n".encode()
_LONGEST_NAME = 50


class Log:
    """One entrant's log. It keeps nothing before `open`, or after a write fails."""

    def __init__(self, label: str, path: Path) -> None:
        self.path = path
        #: A sentence, if the file could not be written.
        self.failure = ""
        self._label = label
        self._file: BinaryIO | None = None
        self._size = 0
        self._is_at_line_start = True
        self._has_said_nearly_full = False
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        #: The section's heading, until that has been written.
        self._heading = ""
        #: How many more bytes of the section go straight to the file.
        self._room = 0
        #: How many bytes came after those, and the last of them.
        self._overflow = 0
        self._last = b""

    def require_free(self) -> None:
        """Raise Failed if anything but an earlier log has this log's path."""
        if not os.path.lexists(self.path):
            return
        if self.path.is_file() and not self.path.is_symlink():
            with open(self.path, "rb") as file:
                if file.read(len(LOG_MARK)) == LOG_MARK:
                    return
        raise Failed(
            f"--logs would write over {self.path}, which is not an entrant's log. "
            "Give another folder."
        )

    def open(self) -> None:
        """Make the file, in place of an earlier log. Raises Failed or OSError."""
        self.require_free()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.unlink(missing_ok=True)
        self._file = self.path.open("xb")
        self._append(f"{LOG_MARK.decode()}{self._label}\n")

    def begin(self, heading: str) -> None:
        """End the section, and begin another."""
        self._end_section()
        self._heading = clean(heading)
        self._room = FIRST_BYTES

    def write(self, output: bytes) -> None:
        """Take what the entrant has printed."""
        room = self._room if self._size < _MOST_WITHOUT_A_FAULT else 0
        first = output[:room]
        rest = output[room:]
        self._room -= len(first)
        self._overflow += len(rest)
        self._last = (self._last + rest[-LAST_BYTES:])[-LAST_BYTES:]
        if first:
            self._append_output(first)

    def note_fault(self, fault: str) -> None:
        """End the section with a fault. The entrant's process must have stopped."""
        self._append_end()
        self._append_note(f"Fault: {clean(fault)}")

    def close(self) -> None:
        """End the section, and close the file."""
        self._end_section()
        self._close_file()

    def _end_section(self) -> None:
        if self._size < _MOST_WITHOUT_A_FAULT:
            self._append_end()
        elif self._overflow and not self._has_said_nearly_full:
            self._has_said_nearly_full = True
            self._append_note(f"Cut here: {_NEARLY_FULL}")
        self._overflow = 0
        self._last = b""
        self._decoder.reset()

    def _append_end(self) -> None:
        left_out = self._overflow - len(self._last)
        if left_out:
            self._decoder.reset()
            self._append_note(f"Cut here: {left_out:,} bytes are left out.")
        if self._last:
            self._append_output(self._last)
        self._overflow = 0
        self._last = b""

    def _append_output(self, output: bytes) -> None:
        self._append_heading()
        self._append(printable(self._decoder.decode(output).replace("\t", "    ")))

    def _append_note(self, note: str) -> None:
        self._append_heading()
        self._append_line(f"[{note}]")

    def _append_heading(self) -> None:
        if self._heading:
            self._append_line(f"\n=== {self._heading} ===")
            self._heading = ""

    def _append_line(self, line: str) -> None:
        self._append(f"{line}\n" if self._is_at_line_start else f"\n{line}\n")

    def _append(self, text: str) -> None:
        if self._file is None or not text:
            return
        data = text.encode()
        is_full = self._size + len(data) + len(_FULL) > MOST_BYTES
        try:
            self._size += self._file.write(_FULL if is_full else data)
            self._file.flush()
        except OSError as error:
            self.failure = f"{self.path} could not be written: {error.strerror}."
        self._is_at_line_start = text.endswith("\n")
        if is_full or self.failure:
            self._close_file()

    def _close_file(self) -> None:
        if self._file is not None:
            with suppress(OSError):  # The write that failed has been reported.
                self._file.close()
            self._file = None


def plan_logs(folder: Path, labels: Iterable[str]) -> list[Log]:
    """Return a log for each label, and write nothing yet. Raises Failed."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise Failed(f"--logs needs a folder, and {folder} is not one.")
    logs = []
    taken = set()
    for label in labels:
        wanted = re.sub(r"[^\w.]+", "-", label).strip(".-")[:_LONGEST_NAME] or "entrant"
        name = wanted
        attempt = 1
        while name.casefold() in taken:  # Some file systems ignore case.
            attempt += 1
            name = f"{wanted}-{attempt}"
        taken.add(name.casefold())
        log = Log(label, folder / f"{name}.log")
        log.require_free()
        logs.append(log)
    return logs

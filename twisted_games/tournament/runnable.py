"""
Why a file cannot be run as a program.

The system's own errors mislead. For example, a script with CR LF line endings is "not
found", because the carriage return is taken for part of its interpreter's name.
"""

import codecs
import os
from collections.abc import Callable
from pathlib import Path

#: The first bytes of a compiled program on Linux, and on macOS.
_COMPILED = b"\x7fELF", b"\xcf\xfa\xed\xfe"
#: The first bytes of a script that an editor has given a byte order mark.
_MARKED_SCRIPTS = (
    codecs.BOM_UTF8 + b"#!",
    codecs.BOM_UTF16_LE + "#!".encode("utf-16-le"),
    codecs.BOM_UTF16_BE + "#!".encode("utf-16-be"),
)
_LONGEST_FIRST_LINE = 256


def is_meant_to_run(path: Path) -> bool:
    """Whether the file starts like a script or a program, even a faulty one."""
    starts = b"#!", *_MARKED_SCRIPTS, *_COMPILED
    return _first_line(path).startswith(starts)


def obstacles(path: Path, find_program: Callable[[str], str | None]) -> list[str]:
    """
    Everything that keeps the file from running, each as a clause for the report.

    `find_program` looks an interpreter up where the entrant would find it.
    """
    if not os.access(path, os.R_OK):
        return ["Permission denied, so it needs chmod +r"]
    found = []
    if not os.access(path, os.X_OK):
        found.append("Permission denied, so it needs chmod +x")
    line = _first_line(path)
    if line.startswith(_MARKED_SCRIPTS):
        found.append("it has a byte order mark before #!, so save it as plain UTF-8")
    elif not line.startswith((b"#!", *_COMPILED)):
        found.append("it has no #! line, such as #!/bin/sh, to name its interpreter")
    if line.startswith((b"#!", *_MARKED_SCRIPTS)) and line.endswith(b"\r\n"):
        found.append("it has Windows line endings (CR LF), so save it with LF")
    if line.startswith(b"#!"):
        for name in _interpreters(line):
            if find_program(name) is None:
                found.append(f"its interpreter {name} is not installed for entrants")
    return found


def _first_line(path: Path) -> bytes:
    with open(path, "rb") as file:
        return file.readline(_LONGEST_FIRST_LINE)


def _interpreters(line: bytes) -> list[str]:
    """The programs that a #! line names: one, or env and the one that env runs."""
    words = os.fsdecode(line[2:]).split()
    if not words or not os.path.isabs(words[0]):
        return []  # A relative path leads into the entrant's own folder.
    if os.path.basename(words[0]) == "env" and len(words) == 2:
        return words
    return words[:1]

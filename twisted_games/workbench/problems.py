"""Describes a failure of the author's code, and finds the author's own line in it."""

import linecache
import re
import traceback
from collections.abc import Container, Sequence

from msgspec.structs import replace

from twisted_games.engine.catalogue import BadGame
from twisted_games.workbench.messages import Frame, Problem

_LONGEST_MESSAGE = 1000
_LONGEST_TRACEBACK = 50_000
#: How `faulthandler` writes a call.
_DUMPED_CALL = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
#: How the message of a BadGame begins.
_FILE_AND_LINE = re.compile(r"(.+?):(\d+): (.*)")


def shortened(text: str, most: int) -> str:
    """Return about `most` characters at most, all of which can be sent as JSON."""
    if len(text) > most:
        text = f"{text[:most]}..."
    return text.encode(errors="backslashreplace").decode()


def from_error(error: BaseException, own_files: Container[str]) -> Problem:
    """Describe an exception. `own_files` are the paths of the author's modules."""
    described = traceback.TracebackException.from_exception(error)
    frames = [
        _frame(one.filename, one.lineno or 0, one.name) for one in described.stack
    ]
    message = "".join(described.format_exception_only()).strip()
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(_frame(error.filename, error.lineno or 1, "<module>"))
        message = f"{type(error).__name__}: {error.msg}"
    return Problem(
        "error",
        shortened(message, _LONGEST_MESSAGE),
        place=_innermost(frames, own_files),
        traceback=shortened("".join(described.format()), _LONGEST_TRACEBACK),
    )


def from_bad_game(error: BadGame, own_files: Container[str]) -> Problem:
    """Describe why `load_file` has failed."""
    cause = error.__context__
    if cause is not None:
        # The calls that come before the author's are only those of the import system.
        calls = cause.__traceback__
        while calls and calls.tb_frame.f_code.co_filename not in own_files:
            calls = calls.tb_next
        return from_error(cause.with_traceback(calls), own_files)

    message = shortened(str(error), _LONGEST_MESSAGE)
    found = _FILE_AND_LINE.match(message)
    if found is None:
        return Problem("error", message)
    return Problem("error", found[3], place=_frame(found[1], int(found[2]), "<module>"))


def from_dump(dump: bytes, own_files: Container[str]) -> Problem:
    """Describe the end of a worker, from what `faulthandler` wrote, if anything."""
    text = dump.decode("unicode_escape", errors="replace")
    # The main thread comes last, and its innermost call first.
    main_thread = text.rpartition("(most recent call first)")[2]
    linecache.clearcache()
    frames = [
        _frame(file, int(line), function)
        for file, line, function in reversed(_DUMPED_CALL.findall(main_thread))
    ]
    problem = Problem("error", "The game's code ended the process that it ran in.")
    timeout = re.match(r"Timeout \(0:00:0?(\d+)\)", text)
    if timeout:
        problem = Problem(
            "loop",
            f"The game's code was stopped after {timeout[1]} seconds. "
            "It may be in an endless loop.",
        )
    return replace(
        problem,
        place=_innermost(frames, own_files),
        traceback=_as_traceback(frames, own_files),
    )


def _as_traceback(frames: Sequence[Frame], own_files: Container[str]) -> str:
    """Write the calls as Python would, from the first one that is the author's."""
    for index, frame in enumerate(frames):
        if frame.file in own_files:
            calls = [(f.file, f.line, f.function, f.source) for f in frames[index:]]
            lines = traceback.StackSummary.from_list(calls).format()
            return "".join(["Traceback (most recent call last):\n", *lines])
    return ""


def _frame(file: str, line: int, function: str) -> Frame:
    source = shortened(linecache.getline(file, line).strip(), _LONGEST_MESSAGE)
    return Frame(file, line, function, source)


def _innermost(frames: Sequence[Frame], own_files: Container[str]) -> Frame | None:
    return next((frame for frame in reversed(frames) if frame.file in own_files), None)

"""
The small program that plays for an entrant's Python file, in the native protocol.

Like any other entrant, it reads JSON events and writes commands:

- `PLAY` says that it is ready for a match. It sends that when the file has loaded, and
  again after each `end`.
- `/AT step move` answers a state with what the file's `choose(state)` has returned.
- `PING` follows each move. Until the `pong` it chooses no other, because the states
  that come before the `pong` may be older than that move. So `choose` is called once
  for each move, even in a game where several seats move at once.
- `SAY` tells why it cannot go on. The tournament puts that in its report.

In a game with perfect information it also gets the lines that `positions` describes.
What the file prints goes to standard error if a log is kept, and otherwise nowhere.

Every Python entrant starts one of these, so it imports neither Twisted nor the client.
"""

import faulthandler
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from types import FrameType

from twisted_games import events
from twisted_games.codec import decode_event
from twisted_games.engine.bots import BotState
from twisted_games.engine.catalogue import BadGame
from twisted_games.loading import explain, import_file
from twisted_games.text import clean
from twisted_games.tournament.positions import NoPosition, Positions

#: On this signal the program says which line of the file it is running. The signal goes
#: to a whole process group, so it is one that other processes ignore by default.
WHERE_SIGNAL = signal.SIGURG
#: The argument with which the program passes on what the file prints.
KEEP_OUTPUT = "--keep-output"
_LONGEST_TEXT = 1000


class _Connection:
    """Takes standard input and output over, out of the reach of `print` and `input`."""

    def __init__(self, keeps_output: bool) -> None:
        self.lines: Iterable[bytes] = os.fdopen(os.dup(0), "rb")
        self._output = os.dup(1)
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        if keeps_output:
            faulthandler.enable()  # A crash of Python itself gets a traceback too.
        else:
            os.dup2(nothing, 2)
        os.dup2(2, 1)

    def send(self, *lines: str) -> None:
        # Unbuffered, so that a signal handler may send too.
        os.write(self._output, "".join(f"{line}\n" for line in lines).encode())

    def say(self, text: object) -> None:
        self.send(f"SAY {_one_line(text)}")


def main(*arguments: str) -> None:
    """Play for the file that is named last. With none, only show that Python runs."""
    if not arguments:
        return
    *flags, path = arguments
    connection = _Connection(keeps_output=KEEP_OUTPUT in flags)
    signal.signal(WHERE_SIGNAL, partial(_say_where, connection, path))
    sys.argv = [path]
    try:
        choose = getattr(import_file(path), "choose", None)
    except BadGame as error:
        _print_traceback(error.__context__ or error, path)
        connection.say(error)
        return
    if not callable(choose):
        connection.say(f"{path} has no function choose(state)")
        return
    try:
        _play(connection, choose)
    except NoPosition as error:
        _print_traceback(error, path)
        connection.say(error)
    except BaseException as error:  # The file may even call sys.exit.
        _print_traceback(error, path)
        connection.say(explain(error, path))


def _play(connection: _Connection, choose: Callable[[BotState], object]) -> None:
    """Play one match after another, until the input ends."""
    seat: int | None = None
    state: events.State | None = None
    awaits_pong = False
    positions = Positions()
    connection.send("PLAY")
    for line in connection.lines:
        match event := decode_event(line):
            case None:
                positions.take(line)
                continue
            case events.Start():
                seat = event.seat
                positions.begin_match(event)
            case events.State():
                state = event
            case events.Pong():
                awaits_pong = False
            case events.End() if seat is not None:
                seat = None
                state = None
                connection.send("PLAY")
        if awaits_pong or seat is None or state is None:
            continue
        if seat in state.to_move:
            shown = BotState.of(seat, state, positions.finder(state.step))
            move = _one_line(choose(shown))
            connection.send(f"/AT {state.step} {move}", "PING")
            awaits_pong = True


def _print_traceback(error: BaseException, path: str) -> None:
    """Print it from the file's first frame on, whatever has become of sys.stderr."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename != path:
        frames = frames.tb_next
    with suppress(Exception):  # The fault must be reported even with no memory left.
        lines = traceback.format_exception(type(error), error, frames)
        with open(2, "w", encoding="utf-8", errors="replace", closefd=False) as errors:
            errors.writelines(lines)


def _say_where(
    connection: _Connection, path: str, signal_number: int, frame: FrameType | None
) -> None:
    """Say the file's innermost running line, or nothing if none of it is running."""
    stack = traceback.extract_stack(frame)
    own = [entry for entry in stack if entry.filename == path]
    connection.say(f"{path}:{own[-1].lineno}: {own[-1].line}" if own else "")


def _one_line(value: object) -> str:
    return clean(" ".join(str(value).splitlines()))[:_LONGEST_TEXT]

"""
Ends a call into a game's code that does not return, since it would stop every match.

The engine notes which such call is under way, in `this_thread.game_call`. A signal
interrupts the main thread twice a second, and its handler looks at that note. So a move
sets no timer, and a bot in another thread is never taken for the main thread's call. If
the handler finds the same call for 5 seconds, it raises `TooSlow` in the game's code.
The engine treats that like any other exception of a game's, and ends that one match.

Three cases need more:

- **The game swallows the exception**, with a bare `except` in its loop. At the next
  look, the watchdog raises it again, and once more inside the `except` clause.
- **A replay is too slow.** A server that starts replays all of its stored matches, and
  a loop in one of them may be in a thousand. So until the reactor next gets to run, the
  watchdog looks 20 times as often, which leaves each replayed step a quarter second.
- **The host has asked the server to stop.** Then the watchdog waits only a second, and
  ends the process. The step may be merely slow, so its match stays as it was saved.
"""

import os
import signal
import sys
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from twisted.application.service import Service
from twisted.internet.interfaces import IReactorFromThreads

from twisted_games import engine
from twisted_games.engine.match import GameCall, this_thread
from twisted_games.server.log import log

#: The time that one call into a game's code may take.
STEP_SECONDS = 5
#: The same, once the host has asked the server to stop.
_HURRIED_SECONDS = 1
_SECONDS_BETWEEN_LOOKS = 0.5
_SPEED_AFTER_SLOW_REPLAY = 20
_ENGINE_FOLDER = Path(engine.__file__).parent


class TooSlow(SystemExit):
    """A call took too long. It is no Exception, which a game might well catch."""


class Watchdog(Service):
    """While it runs, it limits the main thread's calls. On Windows it does nothing."""

    def __init__(self) -> None:
        #: Whether the host has asked the server to stop.
        self.hurried = False
        #: The call that was under way at the latest look.
        self._call: GameCall | None = None
        #: For how long that call has been seen, on a clock that runs at `_speed`.
        self._seconds = 0.0
        #: How many times as often as usual it looks.
        self._speed = 1
        self._is_tracing = False

    def startService(self) -> None:
        """Take over SIGALRM, and begin to look."""
        super().startService()  # type: ignore[no-untyped-call]
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGALRM, self._look)
            self._set_speed(1)

    def stopService(self) -> None:
        """Stop the signals."""
        super().stopService()  # type: ignore[no-untyped-call]
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _set_speed(self, speed: int) -> None:
        self._speed = speed
        if self.running:
            interval = _SECONDS_BETWEEN_LOOKS / speed
            signal.setitimer(signal.ITIMER_REAL, interval, interval)

    def _look(self, signal_number: int, interrupted: FrameType | None) -> None:
        """Handle the signal. What this raises is raised in the `interrupted` frame."""
        if self._is_tracing:
            self._is_tracing = False
            sys.settrace(None)

        call = this_thread.game_call
        if call is None or call is not self._call:
            self._call = call
            self._seconds = 0.0
            if call is not None and not call.is_replay and self._speed > 1:
                self._set_speed(1)
            return

        self._seconds += _SECONDS_BETWEEN_LOOKS
        limit = _HURRIED_SECONDS if self.hurried else STEP_SECONDS
        # In its own frame the call has already returned, and is about to say so.
        if self._seconds >= limit and interrupted is not call.frame:
            self._interrupt(call, _games_frames(call, interrupted))

    def _interrupt(self, call: GameCall, frames: list[FrameType]) -> NoReturn:
        """End a call that has had its time. The game's code is now in `frames`."""
        place = ""
        if frames:
            outermost = frames[-1]
            place = f", at {outermost.f_code.co_filename}:{outermost.f_lineno}"
        if self.hurried:
            log.warn("Stopped in the middle of a step{place}.", place=place)
            os._exit(0)

        seconds = STEP_SECONDS / self._speed
        error = TooSlow(f"one step took more than {seconds:g} seconds{place}")
        if call.is_replay and self._speed == 1:
            self._hurry_the_other_replays()
        was_swallowed = self._seconds > STEP_SECONDS
        if was_swallowed:
            self._is_tracing = True
            _raise_at_the_next_line(error, frames)
        raise error

    def _hurry_the_other_replays(self) -> None:
        # An import at the top would install a reactor before twistd has chosen one.
        from twisted.internet import reactor

        self._set_speed(_SPEED_AFTER_SLOW_REPLAY)
        # Only this way of scheduling a call is safe in a signal handler.
        IReactorFromThreads(reactor).callFromThread(self._set_speed, 1)


def _games_frames(call: GameCall, frame: FrameType | None) -> list[FrameType]:
    """Return the call's frames that are not the engine's, from `frame` outwards."""
    frames = []
    while frame is not None and frame is not call.frame:
        if Path(frame.f_code.co_filename).parent != _ENGINE_FOLDER:
            frames.append(frame)
        frame = frame.f_back
    return frames


def _raise_at_the_next_line(error: TooSlow, frames: list[FrameType]) -> None:
    """
    Have `error` raised as soon as any of these frames starts another line.

    When an exception has just been caught, that line is in the `except` clause, from
    where the same `try` cannot catch it again.
    """

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise error
        return trace

    # A frame's own trace function is called only while the thread has one too.
    sys.settrace(lambda *_: None)
    for frame in frames:
        frame.f_trace = trace

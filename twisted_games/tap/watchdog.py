"""Ends a step that a game's code does not finish, which would stop every match."""

import os
import signal
import sys
from types import FrameType
from typing import Any

from twisted.application.service import Service

from twisted_games.engine import match, trial
from twisted_games.server.hub import Hub
from twisted_games.server.log import log

STEP_SECONDS = 5
_HURRIED_SECONDS = 1
_TICK = 0.5
#: Every call into a game's code is made from one of these modules.
_CALLERS = (vars(match), vars(trial))


class TooSlow(SystemExit):
    """The engine catches it, and a game's `except Exception` does not."""


class Watchdog(Service):
    """It looks at the stack twice a second, so a move itself costs nothing more."""

    #: Whether the host has asked the server to stop.
    hurried = False
    _step: FrameType | None = None
    _ticks = 0
    #: How many times as often it looks. One loop in a stored match may be in them all.
    _pace = 1

    def startService(self) -> None:
        super().startService()  # type: ignore[no-untyped-call]
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGALRM, self._look)
            self._set_pace(1)

    def _set_pace(self, pace: int) -> None:
        self._pace = pace
        signal.setitimer(signal.ITIMER_REAL, _TICK / pace, _TICK / pace)

    def stopService(self) -> None:
        super().stopService()  # type: ignore[no-untyped-call]
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _look(self, number: int, frame: FrameType | None) -> None:
        inside, stack = [], []
        while frame is not None:
            stack.append(frame)
            if any(frame.f_globals is module for module in _CALLERS):
                inside = stack[:]
            frame = frame.f_back
        step = inside[-1] if inside else None
        is_restoring = any(f.f_code is Hub.restore.__code__ for f in stack)
        if self._pace > 1 and not is_restoring:
            self._set_pace(1)
            self._step = None
        if self._ticks * _TICK > STEP_SECONDS:
            sys.settrace(None)
        self._ticks = self._ticks + 1 if step and step is self._step else 0
        self._step = step
        if self._ticks * _TICK < (_HURRIED_SECONDS if self.hurried else STEP_SECONDS):
            return
        own = [
            f
            for f in inside
            if not f.f_globals.get("__name__", "").startswith("twisted_games.engine")
        ]
        place = f", at {own[-1].f_code.co_filename}:{own[-1].f_lineno}" if own else ""

        if self.hurried:
            # The step may be only slow, so its match is left as a crash would leave it.
            log.warn("Stopped in the middle of a step{place}.", place=place)
            os._exit(0)
        seconds = STEP_SECONDS / self._pace
        error = TooSlow(f"one step took more than {seconds:g} seconds{place}")
        if is_restoring:
            self._set_pace(20)

        def at_the_next_line(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line":
                raise error
            return at_the_next_line

        if self._ticks * _TICK > STEP_SECONDS:
            # A bare `except` has swallowed it. Raise it again inside that clause.
            sys.settrace(lambda *_: None)
            for looping in own:
                looping.f_trace = at_the_next_line
        raise error

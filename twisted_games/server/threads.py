"""Calls that cannot be cut into slices, and so run in a thread with a time limit."""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any, NamedTuple, TypeVar

from twisted.internet.defer import Deferred, execute
from twisted.internet.interfaces import IDelayedCall, IReactorFromThreads, IReactorTime
from twisted.python.failure import Failure

from twisted_games.scheduler import TaskGroup

T = TypeVar("T")

#: Far below the reactor, and not so far below the bots that they could starve it.
_NICENESS = 10


class _Running(NamedTuple):
    thread: Thread
    time_limit: IDelayedCall
    #: Whether the thread is to be ended if its result is no longer wanted.
    may_loop: bool


class Threads:
    """
    Runs each call in a daemon thread of its own, until `tasks` is stopped.

    Twisted's thread pool would not do: the reactor waits for its threads at shutdown,
    and a game's bot may never return. With a bare `Clock` for a reactor, as in a test,
    there are no threads, and each call is made at once.
    """

    def __init__(self, reactor: IReactorTime, tasks: TaskGroup) -> None:
        self._reactor = IReactorFromThreads(reactor, None)
        self._clock = tasks.clock
        self._running: dict[Deferred[Any], _Running] = {}
        tasks.on_stop(self._stop)

    def call(
        self,
        function: Callable[[], T],
        seconds: float,
        *,
        may_loop: bool = False,
        low_priority: bool = False,
    ) -> Deferred[T]:
        """
        Fire with the function's result, or fail with TimeoutError after `seconds`.

        A function that `may_loop` for ever is ended when its time is up. One that has
        `low_priority` must spend its time outside Python, or else the reactor would
        wait for the interpreter's lock behind it.
        """
        reactor = self._reactor
        if reactor is None:
            return execute(function)
        done: Deferred[T] = Deferred()

        def run() -> None:
            result: T | Failure
            try:
                if low_priority:
                    _lower_own_priority()
                result = function()
            except BaseException:
                result = Failure()
            if done in self._running:
                reactor.callFromThread(self._finish, done, result)

        thread = Thread(target=run, daemon=True)
        time_limit = self._clock.callLater(seconds, self._time_out, done, seconds)
        self._running[done] = _Running(thread, time_limit, may_loop)
        thread.start()
        return done

    def _finish(self, done: Deferred[T], result: T | Failure) -> None:
        running = self._running.pop(done, None)
        if running is not None:
            running.time_limit.cancel()
            done.callback(result)

    def _time_out(self, done: Deferred[T], seconds: float) -> None:
        running = self._running.pop(done)
        message = f"it took more than {seconds:g} seconds{_place_of(running.thread)}"
        if running.may_loop:
            _end(running.thread)
        done.errback(TimeoutError(message))

    def _stop(self) -> None:
        while self._running:
            _, running = self._running.popitem()
            running.time_limit.cancel()
            if running.may_loop:
                _end(running.thread)


def _lower_own_priority() -> None:
    # Only on Linux does this apply to one thread alone. A sandbox may forbid it.
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


def _place_of(thread: Thread) -> str:
    """The line that a thread has reached, for an error's message."""
    frame = sys._current_frames().get(thread.ident or 0)
    return f", at {frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""


def _end(thread: Thread) -> None:
    """Raise SystemExit in a thread, through the C API that Python has for this."""
    if thread.is_alive() and thread.ident is not None:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit)
        )

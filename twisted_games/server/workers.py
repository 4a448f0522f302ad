"""Long work, in slices or in threads, so that no player waits for it."""

import ctypes
from collections.abc import Callable, Iterator
from threading import Thread
from time import perf_counter
from typing import Any, TypeVar

from twisted.internet.defer import Deferred, execute
from twisted.internet.interfaces import IDelayedCall, IReactorFromThreads, IReactorTime
from twisted.internet.task import Cooperator
from twisted.python.failure import Failure

T = TypeVar("T")

#: The time that all sliced work together gets in one reactor turn.
_SLICE = 0.002


def _slice_timer() -> Callable[[], bool]:
    end = perf_counter() + _SLICE
    return lambda: perf_counter() >= end


class Workers:
    """After `stop`, no Deferred of theirs fires."""

    def __init__(self, reactor: Any, clock: IReactorTime) -> None:
        self._reactor = reactor
        self._clock = clock
        self._has_threads = IReactorFromThreads.providedBy(reactor)
        self._cooperator = Cooperator(_slice_timer, self._schedule)
        #: Each call in a thread: its thread, and its time limit.
        self._calls: dict[Deferred[Any], tuple[Thread, IDelayedCall]] = {}

    def _schedule(self, tick: Callable[[], None]) -> IDelayedCall:
        return self._clock.callLater(0, tick)

    def in_slices(self, work: Iterator[object]) -> None:
        """Run `work`, which yields often and handles its own errors."""
        self._cooperator.cooperate(work)

    def in_thread(self, function: Callable[[], T], seconds: float) -> Deferred[T]:
        """
        The result of a call that cannot be sliced, or TimeoutError after `seconds`.

        The thread is a daemon of its own, since the reactor would wait at shutdown
        for one from its pool. With a bare clock for a reactor, there is no thread.
        """
        if not self._has_threads:
            return execute(function)
        done: Deferred[T] = Deferred()

        def call() -> None:
            result: T | Failure
            try:
                result = function()
            except BaseException:
                result = Failure()
            if done in self._calls:
                self._reactor.callFromThread(finish, result)

        def finish(result: T | Failure) -> None:
            if self._calls.pop(done, None):
                limit.cancel()
                done.callback(result)

        def give_up() -> None:
            _interrupt(self._calls.pop(done)[0])
            done.errback(TimeoutError(f"it took more than {seconds:g} seconds"))

        limit = self._clock.callLater(seconds, give_up)
        thread = Thread(target=call, daemon=True)
        self._calls[done] = thread, limit
        thread.start()
        return done

    def stop(self) -> None:
        self._cooperator.stop()
        calls, self._calls = self._calls, {}
        for thread, limit in calls.values():
            limit.cancel()
            _interrupt(thread)


def _interrupt(thread: Thread) -> None:
    """The only way to end a thread's endless loop, which would slow every match."""
    if thread.is_alive():
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
        )

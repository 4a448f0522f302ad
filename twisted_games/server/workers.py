"""Long work, in slices or in threads, so that no player waits for it."""

import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from threading import Thread
from types import FrameType
from typing import Any, TypeVar

from twisted.internet.defer import Deferred, execute
from twisted.internet.interfaces import IDelayedCall, IReactorFromThreads
from twisted.python.failure import Failure

from twisted_games.addresses import Peer
from twisted_games.scheduler import Scheduler

T = TypeVar("T")

#: Far below the reactor, and not so far below the bots that they could starve it.
_NICENESS = 10


class Workers:
    """After `stop`, no Deferred of theirs fires."""

    def __init__(self, reactor: Any, scheduler: Scheduler) -> None:
        self._reactor = reactor
        self._scheduler = scheduler
        self._has_threads = IReactorFromThreads.providedBy(reactor)
        self._stopped = False
        #: Each call in a thread: its thread, and its time limit.
        self._calls: dict[Deferred[Any], tuple[Thread, IDelayedCall]] = {}

    def in_slices(self, work: Iterator[None], peer: Peer | None = None) -> None:
        """Run `work`, which yields often, in the share of `peer` or of the server."""

        def until_stopped() -> Iterator[None]:
            while not self._stopped and next(work, False) is None:
                yield

        if not self._stopped:
            self._scheduler.run(until_stopped(), peer)

    def result_of(
        self, work: Generator[None, None, T], peer: Peer | None
    ) -> Deferred[T]:
        """`in_slices`, for work that returns or raises."""
        done: Deferred[T] = Deferred()

        def report() -> Iterator[None]:
            try:
                result = yield from work
            except Exception:
                done.errback()
            else:
                done.callback(result)

        self.in_slices(report(), peer)
        return done

    def share(self, peer: Peer | None) -> Deferred[None]:
        """Fires in the share of `peer`, against which its callbacks count."""

        def nothing() -> Generator[None, None, None]:
            yield from ()

        return self.result_of(nothing(), peer)

    def in_thread(
        self,
        function: Callable[[], T],
        seconds: float,
        may_loop: bool = False,
        gives_way: bool = False,
    ) -> Deferred[T]:
        """
        The result of a call that cannot be sliced, or TimeoutError after `seconds`.

        The thread is a daemon of its own, since the reactor would wait at shutdown
        for one from its pool. With a bare clock for a reactor, there is no thread.
        A function that `may_loop` for ever runs more slowly, so that it can be ended.
        One that `gives_way` leaves the core to the reactor, and so it must spend its
        time outside Python, whose lock the reactor would wait for.
        """
        if not self._has_threads:
            return execute(function)
        done: Deferred[T] = Deferred()

        def call() -> None:
            result: T | Failure
            if may_loop:
                sys.settrace(lambda *_: None)
            if gives_way and sys.platform == "linux":
                with suppress(OSError):  # A sandbox may forbid it.
                    os.nice(_NICENESS)  # On Linux, that of this thread alone.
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
            place = _interrupt(self._calls.pop(done)[0])
            done.errback(TimeoutError(f"it took more than {seconds:g} seconds{place}"))

        limit = self._scheduler.clock.callLater(seconds, give_up)
        thread = Thread(target=call, daemon=True)
        self._calls[done] = thread, limit
        thread.start()
        return done

    def stop(self) -> None:
        self._stopped = True
        calls, self._calls = self._calls, {}
        for thread, limit in calls.values():
            limit.cancel()
            _interrupt(thread)


def _interrupt(thread: Thread) -> str:
    """A thread that is being traced ends at its next line, as a debugger's would."""

    def leave(frame: FrameType, event: str, argument: object) -> None:
        raise SystemExit

    frame = sys._current_frames().get(thread.ident or 0)
    place = f", at {frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""
    while frame is not None and frame.f_globals is not globals():
        frame.f_trace, frame = leave, frame.f_back
    return place

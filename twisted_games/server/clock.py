"""
A clock that counts only the time in which the server was able to serve.

Players' clocks cannot go by the reactor's. That is the system clock, which may be set
forward or back, and which runs on while the server is frozen or its machine sleeps. A
player would then lose on time without ever having had the chance to move.

So `SteadyClock` adds up the time between its own readings, and counts any one gap as
half a second at most. To keep the gaps short on an idle server, a thread has the
reactor read the clock four times a second. It must be a thread, because when the system
clock is set back, all of the reactor's own timers stand still.
"""

from collections.abc import Callable
from threading import Event, Thread
from time import monotonic
from typing import Any

from twisted.internet.base import DelayedCall, ReactorBase
from twisted.internet.interfaces import IDelayedCall, IReactorTime
from zope.interface import implementer

_BEAT = 0.25
#: Of a longer silence than this, the rest was a stall, a freeze or a sleep.
_LONGEST_GAP = 2 * _BEAT
#: Timers fire a hair early or late, and two clocks drift.
_SLACK = 0.01


def clock_of(reactor: IReactorTime) -> IReactorTime:
    """Wrap a real reactor in a SteadyClock. A test's own clock is returned as it is."""
    return SteadyClock(reactor) if isinstance(reactor, ReactorBase) else reactor


@implementer(IReactorTime)
class SteadyClock:
    """Provides `IReactorTime`. Each of its timers rides on one of the reactor's."""

    def __init__(self, reactor: ReactorBase) -> None:
        self._reactor = reactor
        self._served = 0.0
        #: The monotonic time of the latest reading. None until the first beat.
        self._read_at: float | None = None
        #: How far the system clock is ahead of monotonic time. A change is a step.
        self._offset = reactor.seconds() - monotonic()
        #: Each call of ours, and the reactor's that stands for it.
        self._calls: dict[IDelayedCall, IDelayedCall] = {}
        self._stopped = Event()
        self._thread: Thread | None = None

    def start(self) -> None:
        """Start the thread. Time begins to count when the reactor runs."""
        stopped = self._stopped = Event()

        def beat() -> None:
            while not stopped.is_set():
                self._reactor.callFromThread(self._beat)
                stopped.wait(_BEAT)

        self._thread = Thread(target=beat, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """End the thread. The timers still fire."""
        self._stopped.set()
        if self._thread is not None:
            self._thread.join()
        self._beat()

    def seconds(self) -> float:
        """The seconds that the server has served. They never go back."""
        if self._read_at is not None:
            now = monotonic()
            gap = now - self._read_at
            self._served += gap if gap < _LONGEST_GAP else _LONGEST_GAP
            self._read_at = now
        return self._served

    def callLater(
        self, delay: float, callable: Callable[..., Any], *args: Any, **kw: Any
    ) -> IDelayedCall:
        """Make a call after the server has served for `delay` more seconds."""
        due = self.seconds() + delay
        call = DelayedCall(
            due, callable, args, kw, self._disarm, self._arm, self.seconds
        )
        self._calls[call] = self._reactor.callLater(delay, self._fire, call)
        return call

    def getDelayedCalls(self) -> list[IDelayedCall]:
        """The calls that have been neither made nor cancelled."""
        return list(self._calls)

    def _arm(self, call: IDelayedCall) -> None:
        self._disarm(call)
        delay = max(0.0, call.getTime() - self.seconds())
        self._calls[call] = self._reactor.callLater(delay, self._fire, call)

    def _disarm(self, call: IDelayedCall) -> None:
        armed = self._calls.pop(call, None)
        if armed is not None:
            armed.cancel()

    def _fire(self, call: DelayedCall) -> None:
        del self._calls[call]
        if call.getTime() > self.seconds() + _SLACK:
            self._arm(call)  # The system clock was set forward, or the server stalled.
        else:
            call.called = 1
            call.func(*call.args, **call.kw)

    def _beat(self) -> None:
        self.seconds()
        self._read_at = monotonic()
        offset = self._reactor.seconds() - monotonic()
        was_set_back = offset < self._offset - _SLACK
        self._offset = offset
        if was_set_back:
            for call in list(self._calls):
                self._arm(call)

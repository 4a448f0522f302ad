"""The time that the server has been able to serve, which is all that counts."""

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


def clock_of(reactor: Any) -> "SteadyClock | IReactorTime":
    """A real reactor goes by the system clock. Any other is a test's, and is kept."""
    return SteadyClock(reactor) if isinstance(reactor, ReactorBase) else reactor


@implementer(IReactorTime)
class SteadyClock:
    """
    A reactor's timers, proof against steps of the system clock and against stalls.

    When the system clock steps back, all of the reactor's own timers stand still.
    So the beat that notices it comes from a thread, between `start` and `stop`.
    """

    def __init__(self, reactor: Any) -> None:
        self._reactor = reactor
        self._served = 0.0
        self._read_at: float | None = None
        self._offset = reactor.seconds() - monotonic()
        #: Each call of ours, and the reactor's that stands for it.
        self._calls: dict[IDelayedCall, IDelayedCall] = {}
        self._stopped = Event()
        self._thread: Thread | None = None

    def start(self) -> None:
        """Time begins to count when the reactor gets to the first beat."""
        stopped = self._stopped = Event()

        def beat() -> None:
            while not stopped.is_set():
                self._reactor.callFromThread(self._beat)
                stopped.wait(_BEAT)

        self._thread = Thread(target=beat, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        if self._thread is not None:
            self._thread.join()
        self._beat()

    def seconds(self) -> float:
        if self._read_at is not None:
            before, self._read_at = self._read_at, monotonic()
            self._served += min(self._read_at - before, _LONGEST_GAP)
        return self._served

    def callLater(
        self, delay: float, callable: Callable[..., Any], *args: Any, **kw: Any
    ) -> IDelayedCall:
        due = self.seconds() + delay
        call = DelayedCall(
            due, callable, args, kw, self._disarm, self._arm, self.seconds
        )
        self._calls[call] = self._reactor.callLater(delay, self._fire, call)
        return call

    def getDelayedCalls(self) -> list[IDelayedCall]:
        return list(self._calls)

    def _arm(self, call: IDelayedCall) -> None:
        self._disarm(call)
        delay = max(0.0, call.getTime() - self.seconds())
        self._calls[call] = self._reactor.callLater(delay, self._fire, call)

    def _disarm(self, call: IDelayedCall) -> None:
        if armed := self._calls.pop(call, None):
            armed.cancel()

    def _fire(self, call: DelayedCall) -> None:
        del self._calls[call]
        if call.getTime() > self.seconds() + _SLACK:
            self._arm(call)
        else:
            call.called = 1
            call.func(*call.args, **call.kw)

    def _beat(self) -> None:
        self.seconds()
        self._read_at = monotonic()
        before, self._offset = self._offset, self._reactor.seconds() - monotonic()
        if self._offset < before - _SLACK:
            for call in list(self._calls):
                self._arm(call)

"""A server's delayed calls."""

from collections.abc import Callable
from math import inf

from twisted.internet.interfaces import IDelayedCall, IReactorTime


class Timers:
    """Delayed calls that can all be cancelled, so that a stopped server leaves none."""

    def __init__(self, clock: IReactorTime) -> None:
        self._clock = clock
        self._calls: set[IDelayedCall] = set()
        self._stopped = False

    def after(
        self, seconds: float, function: Callable[..., object], *args: object
    ) -> None:
        def fire() -> None:
            self._calls.remove(call)
            function(*args)

        if not self._stopped:
            call = self._clock.callLater(seconds, fire)
            self._calls.add(call)

    def stop(self) -> None:
        self._stopped = True
        while self._calls:
            self._calls.pop().cancel()


class DeadlineTimer:
    """One timer for every deadline. Setting it for later than it is costs nothing."""

    def __init__(self, clock: IReactorTime, due: Callable[[float], None]) -> None:
        self._clock = clock
        self._due = due
        self._call: IDelayedCall | None = None
        self._time = inf

    def set(self, when: float | None, least_delay: float = 0.0) -> None:
        if when is not None and when < self._time:
            self.cancel()
            delay = max(when - self._clock.seconds(), least_delay)
            self._call, self._time = self._clock.callLater(delay, self._fire), when

    def cancel(self) -> None:
        if self._call is not None:
            self._call.cancel()
        self._call, self._time = None, inf

    def _fire(self) -> None:
        when, self._call, self._time = self._time, None, inf
        # Rounding may bring a timer in a hair before its time.
        self._due(max(when, self._clock.seconds()))

"""One timer for every deadline on the server."""

from collections.abc import Callable
from math import inf

from twisted.internet.interfaces import IDelayedCall, IReactorTime


class Alarm:
    """Calls `ring` with the time. Setting it for later than it is set costs nothing."""

    def __init__(self, clock: IReactorTime, ring: Callable[[float], None]) -> None:
        self._clock = clock
        self._ring = ring
        self._call: IDelayedCall | None = None
        self._time = inf

    def set(self, when: float | None, least_delay: float = 0.0) -> None:
        if when is not None and when < self._time:
            self.cancel()
            delay = max(when - self._clock.seconds(), least_delay)
            self._call, self._time = self._clock.callLater(delay, self._go_off), when

    def cancel(self) -> None:
        if self._call is not None:
            self._call.cancel()
        self._call, self._time = None, inf

    def _go_off(self) -> None:
        when, self._call, self._time = self._time, None, inf
        # Rounding may bring a timer in a hair before its time.
        self._ring(max(when, self._clock.seconds()))

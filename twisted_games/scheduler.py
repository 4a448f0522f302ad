"""Long work in the reactor's thread, a slice of it in each turn."""

from collections.abc import Iterator
from time import perf_counter

from twisted.internet.interfaces import IDelayedCall, IReactorTime
from twisted.logger import Logger

from twisted_games.addresses import Peer, subscriber
from twisted_games.fair_queue import FairQueue

#: The time that all the work together gets in one reactor turn, and one piece in a go.
_SLICE, _GO = 0.002, 0.0005
_DONE = object()


class Scheduler:
    """Like a Cooperator, but the time is shared among those who cause the work."""

    _log = Logger()

    def __init__(self, clock: IReactorTime) -> None:
        self.clock = clock
        self._queue: FairQueue[Iterator[object]] = FairQueue()
        self._call: IDelayedCall | None = None

    def run(self, work: Iterator[object], peer: Peer | None = None) -> None:
        """Run `work`, which yields often, in the share of `peer` or of the server."""
        self._queue.add(subscriber(peer), work)
        if self._call is None:
            self._call = self.clock.callLater(0, self._slice)

    def clear(self) -> None:
        """Abandon all the work."""
        if self._call is not None and self._call.active():
            self._call.cancel()
        self._queue, self._call = FairQueue(), None

    def _slice(self) -> None:
        queue, now = self._queue, perf_counter()
        end = now + _SLICE
        while now < end and queue is self._queue and (first := queue.pop()):
            address, work = first
            with self._log.failuresHandled("Long work has failed"):
                while next(work, _DONE) is not _DONE:
                    if perf_counter() > now + _GO:
                        queue.add(address, work)
                        break
            began, now = now, perf_counter()
            queue.charge(address, now - began)
        if queue is self._queue:
            self._call = self.clock.callLater(0, self._slice) if queue.waiting else None

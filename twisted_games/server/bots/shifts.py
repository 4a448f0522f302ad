"""Sharing a few places to think in among addresses, by the time that each uses."""

from collections import Counter
from collections.abc import Callable
from time import perf_counter
from typing import Generic, TypeVar

from twisted.internet.defer import Deferred

from twisted_games.fair_queue import FairQueue
from twisted_games.server.workers import Workers

T = TypeVar("T")


class Shifts(Generic[T]):
    """
    Calls `work` for at most `places` tasks at once. No address gets the last place.

    `address_of` is asked again when a task's time has come, and None drops the task.
    `work` is told how many tasks there are for its part of a place.
    """

    def __init__(
        self,
        places: int,
        workers: Workers,
        address_of: Callable[[T], str | None],
        work: Callable[[T, float], Deferred[None]],
    ) -> None:
        self._places, self._workers = places, workers
        self._address_of, self._work = address_of, work
        self._queue: FairQueue[T] = FairQueue()
        self._busy: Counter[str] = Counter()

    def add(self, task: T) -> None:
        if (address := self._address_of(task)) is not None:
            self._queue.add(address, task)
            self._fill_places()

    def _fill_places(self) -> None:
        queue, busy, most = self._queue, self._busy, self._places - 1
        while busy.total() < self._places and (
            first := queue.pop(but=[a for a in busy if busy[a] >= most])
        ):
            address, task = first
            if (now := self._address_of(task)) == address:
                own = (len(queue.waiting.get(address, ())) + 1) / most
                addresses = len({address, *queue.waiting}) / self._places
                busy[address] += 1
                done = self._work(task, max(own, 1) * max(addresses, 1))
                done.addBoth(self._done, address, perf_counter())
            elif now is not None:
                queue.add(now, task)

    def _done(self, result: object, address: str, began: float) -> object:
        self._queue.charge(address, perf_counter() - began)
        # Not at once: work that ends as it begins would make this recurse.
        self._workers.share(None).addCallback(lambda _: self._free(address))
        return result

    def _free(self, address: str) -> None:
        self._busy -= Counter([address])
        self._fill_places()

"""Deadlines as values, so that one timer can serve them all."""

from heapq import heapify, heappop, heappush
from itertools import count
from typing import Generic, TypeVar

from twisted_games.lobby.undo import Undo

T = TypeVar("T")


class Agenda(Generic[T]):
    """At most one time for each item."""

    def __init__(self, undo: Undo) -> None:
        self.times: dict[T, float] = {}
        self._undo = undo
        # An entry counts only while it agrees with `times`.
        self._heap: list[tuple[float, int, T]] = []
        self._order = count()

    def set(self, item: T, when: float | None) -> None:
        """Give `item` a time, or with None take it off the agenda."""
        before = self.times.get(item)
        if before != when:
            self._undo.append((self._put, item, before))
            self._put(item, when)

    def _put(self, item: T, when: float | None) -> None:
        if when is None:
            del self.times[item]
        else:
            self.times[item] = when
            heappush(self._heap, (when, next(self._order), item))
        if len(self._heap) > 2 * len(self.times):
            self._heap = [(t, next(self._order), i) for i, t in self.times.items()]
            heapify(self._heap)

    def soonest(self) -> float | None:
        """The earliest time on the agenda."""
        heap = self._heap
        while heap and self.times.get(heap[0][2]) != heap[0][0]:
            heappop(heap)
        return heap[0][0] if heap else None

    def due(self, now: float) -> list[T]:
        """The items whose time has come. The caller must `set` each of them."""
        items: dict[T, None] = {}
        while (when := self.soonest()) is not None and when <= now:
            items[heappop(self._heap)[2]] = None
        return list(items)

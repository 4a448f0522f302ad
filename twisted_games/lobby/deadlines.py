"""Deadlines as values, so that one timer can serve them all."""

from heapq import heapify, heappop, heappush
from itertools import count
from math import inf

from twisted_games.lobby.requests import Expire
from twisted_games.lobby.undo import Undo


class Deadlines:
    """At most one time for a player's key, a room's id or code, or a match's id."""

    def __init__(self, undo: Undo) -> None:
        self.times: dict[str, float] = {}
        #: No deadline is earlier than this. It may have been moved later, or removed.
        self.earliest = inf
        self._undo = undo
        # An entry counts only while it agrees with `times`.
        self._heap: list[tuple[float, int, str]] = []
        self._order = count()

    def set(self, item: str, when: float | None) -> None:
        """Give `item` a time, or with None take its time away."""
        before = self.times.get(item)
        if before != when:
            self._undo.append((self._put, item, before))
            self._put(item, when)

    def _put(self, item: str, when: float | None) -> None:
        if when is None:
            del self.times[item]
        else:
            self.times[item] = when
            self.earliest = min(self.earliest, when)
            heappush(self._heap, (when, next(self._order), item))
        if len(self._heap) > 2 * len(self.times):
            self._heap = [(t, next(self._order), i) for i, t in self.times.items()]
            heapify(self._heap)

    def due(self, now: float, most: int) -> list[Expire]:
        """A request for each of the first deadlines whose time has come."""
        items: dict[str, None] = {}
        while self._first_time() <= now and len(items) < most:
            items[heappop(self._heap)[2]] = None
        self.earliest = self._first_time()
        return [Expire(item) for item in items]

    def _first_time(self) -> float:
        heap = self._heap
        while heap and self.times.get(heap[0][2]) != heap[0][0]:
            heappop(heap)
        return heap[0][0] if heap else inf

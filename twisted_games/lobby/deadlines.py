"""Deadlines as values, so that one timer can serve them all."""

from heapq import heapify, heappop, heappush
from itertools import count

from twisted_games.lobby.undo import Undo


class Deadlines:
    """At most one time for a player's key, a room's id or code, or a match's id."""

    def __init__(self, undo: Undo) -> None:
        self.times: dict[str, float] = {}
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
            heappush(self._heap, (when, next(self._order), item))
        if len(self._heap) > 2 * len(self.times):
            self._heap = [(t, next(self._order), i) for i, t in self.times.items()]
            heapify(self._heap)

    def soonest(self) -> float | None:
        """The earliest deadline."""
        heap = self._heap
        while heap and self.times.get(heap[0][2]) != heap[0][0]:
            heappop(heap)
        return heap[0][0] if heap else None

    def due(self, now: float, most: int) -> list[str]:
        """The first items whose time has come. The caller must `set` each of them."""
        items: dict[str, None] = {}
        while (
            len(items) < most and (when := self.soonest()) is not None and when <= now
        ):
            items[heappop(self._heap)[2]] = None
        return list(items)

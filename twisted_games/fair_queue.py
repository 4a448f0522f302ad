"""A queue that is shared among addresses by the time that each has used."""

from collections import deque
from collections.abc import Container
from heapq import heappop, heappush
from itertools import count
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    """The address that has used least goes next. None saves up time by being idle."""

    def __init__(self) -> None:
        self.waiting: dict[str, deque[T]] = {}
        self._used: dict[str, float] = {}
        #: Each waiting address once, under what it had used when it was put there.
        self._heap: list[tuple[float, int, str]] = []
        self._order = count()
        #: What the address that went last had used, which is where a newcomer starts.
        self._level = 0.0
        self._forget_at = 0

    def add(self, address: str, item: T) -> None:
        if not self.waiting:
            self._used.clear()  # Nobody was kept waiting.
        if address not in self.waiting:
            self.waiting[address] = deque()
            self.charge(address, 0.0)
            self._push(address)
        self.waiting[address].append(item)

    def pop(self, but: Container[str] = ()) -> tuple[str, T] | None:
        """The next address, and its oldest item."""
        passed_over, found = [], None
        while self._heap and found is None:
            used, _, address = heappop(self._heap)
            if used != self._used[address]:
                self._push(address)
            elif address in but:
                passed_over.append(address)
            else:
                self._level = max(self._level, used)
                found = address, self._take(address)
        for address in passed_over:
            self._push(address)
        return found

    def charge(self, address: str, seconds: float) -> None:
        if len(self._used) > self._forget_at:
            self._used = {
                a: used
                for a, used in self._used.items()
                if a in self.waiting or used > self._level
            }
            self._forget_at = 2 * len(self._used) + 1
        self._used[address] = max(self._used.get(address, 0.0), self._level) + seconds

    def _take(self, address: str) -> T:
        item = self.waiting[address].popleft()
        if self.waiting[address]:
            self._push(address)
        else:
            del self.waiting[address]
        return item

    def _push(self, address: str) -> None:
        heappush(self._heap, (self._used[address], next(self._order), address))

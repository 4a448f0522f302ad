"""A queue that is shared among addresses by the time that each has used."""

from collections import deque
from collections.abc import Container
from typing import Generic, TypeVar

T = TypeVar("T")


class FairQueue(Generic[T]):
    """The address that has used least goes next. None saves up time by being idle."""

    def __init__(self) -> None:
        self.waiting: dict[str, deque[T]] = {}
        self._used: dict[str, float] = {}
        #: What the address that went last had used, which is where a newcomer starts.
        self._level = 0.0

    def add(self, address: str, item: T) -> None:
        if not self.waiting:
            self._used.clear()  # Nobody was kept waiting.
        self.waiting.setdefault(address, deque()).append(item)
        self._used.setdefault(address, self._level)

    def pop(self, but: Container[str] = ()) -> tuple[str, T] | None:
        """The next address, and its oldest item."""
        waiting, used = self.waiting, self._used
        address = min(
            (a for a in waiting if a not in but), key=used.__getitem__, default=None
        )
        if address is None:
            return None
        self._level = level = max(self._level, used[address])
        if len(used) > 2 * len(waiting):
            self._used = {a: u for a, u in used.items() if a in waiting or u > level}
        item = waiting[address].popleft()
        if not waiting[address]:
            del waiting[address]
        return address, item

    def charge(self, address: str, seconds: float) -> None:
        self._used[address] = max(self._used.get(address, 0.0), self._level) + seconds

"""
The times at which the lobby wants to act, kept as values so that one timer serves all.

A deadline is an `Expire` request with a time. The hub aims its timer at `earliest`,
calls `due` when that fires, and submits the requests. The dispatcher then calls `take`.

A deadline stays in `times` until it is taken, and taking it can be undone. So if its
request is rolled back, the deadline is due again, and the hub tries once more.

A heap finds the first deadline. Nothing is removed from the middle of that heap: an
entry that no longer agrees with `times` is stale, and is skipped when it comes up.
"""

from heapq import heapify, heappop, heappush
from itertools import count
from math import inf

from msgspec import Struct

from twisted_games.lobby.requests import DeadlineKind, Expire
from twisted_games.lobby.undo import Undo, UndoEntry


class _HeapEntry(Struct, order=True, gc=False):
    when: float
    #: Keeps deadlines with the same time in the order in which they were set.
    serial: int
    request: Expire


class Deadlines:
    """At most one time for each kind of deadline and each id."""

    def __init__(self, undo: Undo) -> None:
        self.times: dict[Expire, float] = {}
        #: No deadline is earlier than this, but the first one may be later.
        self.earliest = inf
        self._undo = undo
        self._heap: list[_HeapEntry] = []
        self._serials = count()

    def get(self, kind: DeadlineKind, id: str) -> float | None:
        """Return the time of a deadline, or None if it is not set."""
        return self.times.get(Expire(kind, id))

    def set(self, kind: DeadlineKind, id: str, when: float | None) -> None:
        """Set or move a deadline. A time of None cancels it."""
        request = Expire(kind, id)
        old_time = self.times.get(request)
        if when != old_time:
            self._undo.append(_DeadlineChange(self, request, old_time))
            self._put(request, when)

    def cancel(self, kind: DeadlineKind, id: str) -> None:
        """Remove a deadline, if it is set."""
        self.set(kind, id, None)

    def due(self, now: float, most: int) -> list[Expire]:
        """Return the requests whose time has come, in order, but at most `most`."""
        requests: dict[Expire, None] = {}  # The heap may hold a deadline twice.
        while self._first_time() <= now and len(requests) < most:
            requests[heappop(self._heap).request] = None
        self.earliest = self._first_time()
        return list(requests)

    def take(self, request: Expire, now: float) -> bool:
        """
        Remove a deadline that `due` returned, and say whether to act on it.

        The answer is no if another request has since cancelled it, or moved it later.
        """
        when = self.times.get(request)
        if when is None or when > now:
            return False
        self.cancel(request.kind, request.id)
        return True

    def _put(self, request: Expire, when: float | None) -> None:
        if when is None:
            del self.times[request]
        else:
            self.times[request] = when
            self.earliest = min(self.earliest, when)
            heappush(self._heap, _HeapEntry(when, next(self._serials), request))
        if len(self._heap) > 2 * len(self.times):
            self._drop_stale_entries()

    def _drop_stale_entries(self) -> None:
        self._heap = [
            _HeapEntry(when, next(self._serials), request)
            for request, when in self.times.items()
        ]
        heapify(self._heap)

    def _first_time(self) -> float:
        while self._heap:
            first = self._heap[0]
            if self.times.get(first.request) == first.when:
                return first.when
            heappop(self._heap)
        return inf


class _DeadlineChange(UndoEntry):
    deadlines: Deadlines
    request: Expire
    old_time: float | None

    def undo(self) -> None:
        self.deadlines._put(self.request, self.old_time)

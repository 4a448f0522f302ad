"""
The one scheduler, which shares all of a server's long work out by address.

A server has one thread, so every player waits while anything runs. Short work, such as
a move that no crowd is watching, is simply done. Long work is everything that a client
can cause much of: parsing a flood, listing rooms, drawing a replay, telling a crowd,
and a bot's thinking.

Long work is written as an iterator that yields often. In each turn of the reactor, the
`Scheduler` runs such work for 2 ms in all, and then lets the reactor read its sockets.
The time is charged to the address that caused the work, and the address that has used
least goes next. So an address gets no more of this time by asking for more, or by
opening more connections. It only makes its own queue longer.

Short work has bounds of its own, before it gets here: `protocols/connection.py` takes
one command at a time from each connection, and `server/hub.py` limits each batch.

This module has four classes:

- `FairQueue` decides which address goes next.
- `Scheduler` runs iterators in the reactor's thread.
- `TaskGroup` holds one owner's work and timers, so that it can abandon them together.
- `Pool` shares out a few places for work that runs in a thread or another process.
"""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from heapq import heapify, heappop, heappush
from itertools import count, filterfalse
from math import inf
from time import perf_counter
from typing import Generic, NamedTuple, TypeVar

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IDelayedCall, IReactorTime
from twisted.logger import Logger

from twisted_games.addresses import Peer, address_key

T = TypeVar("T")

#: The time that all long work together gets in one turn of the reactor.
_TURN_SECONDS = 0.002
#: One piece of work runs for this long, and then goes to the back of its queue.
_SLICE_SECONDS = 0.0005


class _HeapEntry(NamedTuple):
    """A key's entry in the heap of a `FairQueue`. The least entry is served next."""

    used: float
    #: Keys that have used the same amount go in order of arrival.
    arrival: int
    key: str


class FairQueue(Generic[T]):
    """
    A queue for each key, which is usually an address. The key that has used least goes.

    The caller says with `charge` what each item has cost. A key cannot save up credit
    by being idle: it starts level with the key that was served last.
    """

    def __init__(self) -> None:
        #: Each key's items, oldest first. No key's queue is empty.
        self.waiting: dict[str, deque[T]] = {}
        self._used: dict[str, float] = {}
        #: Has each waiting key once. `pop` corrects entries that are out of date.
        self._heap: list[_HeapEntry] = []
        self._arrivals = count()
        #: What the key that was served last had used by then.
        self._level = 0.0
        self._prune_above = 0

    def add(self, key: str, item: T) -> None:
        """Put `item` behind the key's other items."""
        if not self.waiting:
            # Nobody was kept waiting, so nobody owes anything.
            self._used.clear()
        if key not in self.waiting:
            self.waiting[key] = deque()
            self.charge(key, 0.0)
            self._push(key)
        self.waiting[key].append(item)

    def pop(self) -> tuple[str, T]:
        """Take the oldest item of the key whose turn it is. Something must wait."""
        entry = heappop(self._heap)
        while entry.used != self._used[entry.key]:
            self._push(entry.key)
            entry = heappop(self._heap)
        self._level = max(self._level, entry.used)

        item = self.waiting[entry.key].popleft()
        if self.waiting[entry.key]:
            self._push(entry.key)
        else:
            del self.waiting[entry.key]
        return entry.key, item

    def remove(self, is_wanted: Callable[[T], bool]) -> list[T]:
        """Take out of turn all the items for which `is_wanted` is true."""
        removed: list[T] = []
        for key, items in list(self.waiting.items()):
            removed += filter(is_wanted, items)
            self.waiting[key] = deque(filterfalse(is_wanted, items))
            if not self.waiting[key]:
                del self.waiting[key]
        self._heap = [entry for entry in self._heap if entry.key in self.waiting]
        heapify(self._heap)
        return removed

    def charge(self, key: str, cost: float) -> None:
        """Count `cost` against `key`, in any unit that the caller keeps to."""
        if len(self._used) > self._prune_above:
            self._forget_idle_keys()
        self._used[key] = max(self._used.get(key, 0.0), self._level) + cost

    def _push(self, key: str) -> None:
        heappush(self._heap, _HeapEntry(self._used[key], next(self._arrivals), key))

    def _forget_idle_keys(self) -> None:
        """A key that neither waits nor is ahead of the others is like a new one."""
        self._used = {
            key: used
            for key, used in self._used.items()
            if key in self.waiting or used > self._level
        }
        self._prune_above = 2 * len(self._used) + 1


class Scheduler:
    """Like Twisted's `Cooperator`, but it shares the time by address."""

    _log = Logger()

    def __init__(self, clock: IReactorTime) -> None:
        self.clock = clock
        self._queue: FairQueue[Iterator[object]] = FairQueue()
        self._next_turn: IDelayedCall | None = None

    def run(self, peer: Peer | None, work: Iterator[object]) -> None:
        """
        Run `work` to its end, beginning in a later turn of the reactor.

        Its time is charged to the address of `peer`. None stands for the server itself.
        """
        self._queue.add(address_key(peer), work)
        if self._next_turn is None:
            self._next_turn = self.clock.callLater(0, self._take_turn)

    def clear(self) -> None:
        """Abandon all the work."""
        if self._next_turn is not None and self._next_turn.active():
            self._next_turn.cancel()
        self._next_turn = None
        self._queue = FairQueue()

    def _take_turn(self) -> None:
        queue = self._queue
        now = perf_counter()
        end_of_turn = now + _TURN_SECONDS
        while queue.waiting and now < end_of_turn:
            address, work = queue.pop()
            began = now
            if not self._run_until(work, began + _SLICE_SECONDS):
                queue.add(address, work)
            if queue is not self._queue:
                return  # The work has stopped the server, which called `clear`.
            now = perf_counter()
            queue.charge(address, now - began)

        self._next_turn = None
        if queue.waiting:
            self._next_turn = self.clock.callLater(0, self._take_turn)

    def _run_until(self, work: Iterator[object], end: float) -> bool:
        """Return whether the work is over. Work that raises is logged, and is over."""
        with self._log.failuresHandled("Long work has failed"):
            for _ in work:
                if perf_counter() > end:
                    return False
        return True


class TaskGroup:
    """
    One owner's timers and long work.

    After `stop`, none of it runs and none of its Deferreds fires. That lets a part of
    a server stop while the scheduler goes on for the others.
    """

    def __init__(self, scheduler: Scheduler) -> None:
        self.clock = scheduler.clock
        self.is_stopped = False
        self._scheduler = scheduler
        self._timers: set[IDelayedCall] = set()
        self._on_stop: list[Callable[[], None]] = []

    def after(
        self, seconds: float, function: Callable[..., object], *args: object
    ) -> None:
        """Call `function(*args)` after a delay."""

        def fire() -> None:
            self._timers.remove(timer)
            function(*args)

        if not self.is_stopped:
            timer = self.clock.callLater(seconds, fire)
            self._timers.add(timer)

    def run(self, peer: Peer | None, work: Iterator[object]) -> None:
        """Run `work`, which yields often, at the expense of `peer`."""

        def until_stopped() -> Iterator[None]:
            if self.is_stopped:
                return
            for _ in work:
                yield
                if self.is_stopped:
                    return

        if not self.is_stopped:
            self._scheduler.run(peer, until_stopped())

    def call(
        self, peer: Peer | None, function: Callable[..., object], *args: object
    ) -> None:
        """Call `function(*args)` when it is the turn of `peer`, and at its expense."""

        def work() -> Iterator[None]:
            function(*args)
            yield from ()

        self.run(peer, work())

    def turn_of(self, peer: Peer | None) -> Deferred[None]:
        """Fire when it is the turn of `peer`, to whom the callbacks are charged."""
        turn: Deferred[None] = Deferred()
        self.call(peer, turn.callback, None)
        return turn

    def result_of(
        self, peer: Peer | None, work: Generator[None, None, T]
    ) -> Deferred[T]:
        """
        Like `run`, but fire with what `work` returns, or fail with what it raises.
        """
        done: Deferred[T] = Deferred()

        def report() -> Iterator[None]:
            try:
                result = yield from work
            except Exception:
                done.errback()
            else:
                done.callback(result)

        self.run(peer, report())
        return done

    def on_stop(self, clean_up: Callable[[], None]) -> None:
        """Have `stop` also call this, to end work that runs elsewhere."""
        self._on_stop.append(clean_up)

    def stop(self) -> None:
        """Cancel the timers, and abandon the work."""
        self.is_stopped = True
        while self._timers:
            self._timers.pop().cancel()
        while self._on_stop:
            self._on_stop.pop()()


class _Ticket:
    """One piece of work's claim to a place in a `Pool`."""

    def __init__(self, pool: "Pool", peer: Peer | None) -> None:
        self.peer = peer
        self.admitted: Deferred[None] = Deferred()
        self._pool = pool

    async def __aenter__(self) -> None:
        self._pool._enter(self)
        await self.admitted
        self._began = perf_counter()

    async def __aexit__(self, *exception: object) -> None:
        self._pool._leave(self, perf_counter() - self._began)


class Pool:
    """
    Limits how much asynchronous work is under way, for each address and in all.

    Work waits in two stages. First it waits behind its own address's work, until that
    address has fewer than `places_per_address`. Then it waits for one of the `places`,
    which goes to the address that has held places for the least time.
    """

    def __init__(
        self, tasks: TaskGroup, places_per_address: int, places: float = inf
    ) -> None:
        self._tasks = tasks
        self._places = places
        self._places_per_address = places_per_address
        #: By address, the work in the first stage.
        self._held_back: dict[str, deque[_Ticket]] = {}
        #: The work in the second stage.
        self._queue: FairQueue[_Ticket] = FairQueue()
        #: By address, how much work is in the second stage or is running.
        self._past_first_stage: Counter[str] = Counter()
        self._running = 0

    def place(self, peer: Peer | None) -> _Ticket:
        """Wait for a place, and hold it for the body of an `async with`."""
        return _Ticket(self, peer)

    def load(self, peer: Peer | None) -> float:
        """
        Estimate how many pieces of work must share each place that `peer` can get.

        It is 1 while nothing waits. Work that can be cut short divides its time by it.
        """
        address = address_key(peer)
        waiting = len(self._held_back.get(address, ()))
        waiting += len(self._queue.waiting.get(address, ()))
        own_load = (waiting + 1) / self._places_per_address
        addresses = len({address, *self._held_back, *self._queue.waiting})
        return max(own_load, 1) * max(addresses / self._places, 1)

    def _enter(self, ticket: _Ticket) -> None:
        address = address_key(ticket.peer)
        self._held_back.setdefault(address, deque()).append(ticket)
        self._advance(address)

    def _leave(self, ticket: _Ticket, seconds: float) -> None:
        address = address_key(ticket.peer)
        self._queue.charge(address, seconds)
        self._running -= 1
        self._past_first_stage[address] -= 1
        if not self._past_first_stage[address]:
            del self._past_first_stage[address]
        self._advance(address)

    def _advance(self, address: str) -> None:
        """Move work on through both stages, after a change at `address`."""
        has_room = self._past_first_stage[address] < self._places_per_address
        if has_room and address in self._held_back:
            self._past_first_stage[address] += 1
            self._queue.add(address, self._held_back[address].popleft())
            if not self._held_back[address]:
                del self._held_back[address]

        while self._queue.waiting and self._running < self._places:
            _, ticket = self._queue.pop()
            self._running += 1
            # It begins in the scheduler, so that work which ends at once does not
            # recurse. A place that others may want must not stand idle behind its
            # address's flood.
            payer = ticket.peer if self._places == inf else None
            self._tasks.call(payer, ticket.admitted.callback, None)

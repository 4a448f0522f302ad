"""
Runs the garbage collector on a timer, so that its pauses stay short.

No choice of thresholds does that. Python collects when more objects have been made than
freed, by some threshold. A busy server frees as many as it makes, so no collection
comes, while nearly every live object is replaced by a young one. The next collection
must then look at all of them. With a low threshold, Python instead makes frequent full
collections. Either way, a server with 10,000 players pauses for over 100 ms.

So the young objects are collected several times a second, while they are still few.

That leaves old garbage, such as a cycle that a game's code has made. Only a full
collection finds it, and its pause grows with the number of players. So there is one
only when memory has grown by much more than the players account for.
"""

import gc
import sys
from collections.abc import Callable

from twisted.internet.interfaces import IReactorTime

_INTERVAL_SECONDS = 0.15
#: Python's own threshold is only for code that makes this many objects in one go.
_THRESHOLD = 50_000
#: Memory is counted in blocks. A player holds up to about this many.
_BLOCKS_PER_PLAYER = 100
#: A full collection is worth its pause once this share of the blocks may be garbage,
_GARBAGE_SHARE = 1 / 3
#: and at least this many.
_FEWEST_GARBAGE_BLOCKS = 20_000


def raise_threshold() -> None:
    """Call this before rooms are restored, which makes many objects and no garbage."""
    gc.set_threshold(_THRESHOLD)


class Collector:
    """Collects from `start` until the process ends."""

    def __init__(self, clock: IReactorTime, count_players: Callable[[], int]) -> None:
        self._clock = clock
        self._count_players = count_players
        self._frozen_blocks = 0
        #: The fewest unexplained blocks since the last full collection. So many are
        #: known not to be garbage.
        self._baseline = 0

    def start(self) -> None:
        """Freeze all that exists by now, so that no collection need look at it."""
        gc.freeze()
        self._frozen_blocks = sys.getallocatedblocks()
        self._clock.callLater(_INTERVAL_SECONDS, self._collect)

    def _collect(self) -> None:
        blocks = self._blocks_since_start()
        unexplained = self._unexplained(blocks)
        maybe_garbage = unexplained - self._baseline
        if maybe_garbage > max(blocks * _GARBAGE_SHARE, _FEWEST_GARBAGE_BLOCKS):
            gc.collect()
            self._baseline = self._unexplained(self._blocks_since_start())
        else:
            gc.collect(1)
            self._baseline = min(self._baseline, unexplained)
        self._clock.callLater(_INTERVAL_SECONDS, self._collect)

    def _blocks_since_start(self) -> int:
        return sys.getallocatedblocks() - self._frozen_blocks

    def _unexplained(self, blocks: int) -> int:
        """How many of these blocks the players do not account for."""
        return max(0, blocks - _BLOCKS_PER_PLAYER * self._count_players())

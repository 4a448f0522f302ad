"""
Runs the garbage collector in short pauses.

Python collects when new objects outnumber freed ones. A busy server frees as many
as it makes, so its young objects pile up unseen, and one pass over them stops every
match for a tenth of a second.
"""

import gc
import sys
from collections.abc import Callable

from twisted.internet.interfaces import IReactorTime

#: Seconds between passes, and between them while a pass takes longer than _BRIEF.
_INTERVAL, _BUSY_INTERVAL = 0.4, 0.15
_BRIEF = 0.003
#: A full pass is worth its pause only once this share of what it must look at may
#: be garbage, and so many blocks of memory. What players hold is not.
_SHARE, _FEWEST_BLOCKS = 1 / 3, 20_000
_BLOCKS_FOR_A_PLAYER = 100
#: Python's own trigger stays, for code that makes this many objects in one go.
_SAFETY_NET = 50_000


def hold_the_collector() -> None:
    """Restoring many rooms makes no garbage, and would cause pass upon pass."""
    gc.set_threshold(_SAFETY_NET)


def pace_the_collector(clock: IReactorTime, players: Callable[[], int]) -> None:
    def unexplained() -> int:
        return sys.getallocatedblocks() - _BLOCKS_FOR_A_PLAYER * players()

    def collect(least: int) -> None:
        began, blocks = clock.seconds(), unexplained()
        unfrozen = blocks + _BLOCKS_FOR_A_PLAYER * players() - at_start
        if blocks - least > max(unfrozen * _SHARE, _FEWEST_BLOCKS):
            gc.collect()
            least = unexplained()
        else:
            gc.collect(1)
            least = min(least, blocks)
        interval = _INTERVAL if clock.seconds() - began < _BRIEF else _BUSY_INTERVAL
        clock.callLater(interval, collect, max(least, at_start))

    gc.freeze()  # What start-up has made will stay.
    at_start = sys.getallocatedblocks()
    collect(at_start)

"""
Runs the garbage collector in short pauses.

Python collects when new objects outnumber freed ones. A busy server frees as many
as it makes, so its young objects pile up unseen, and one pass over them stops every
match for a tenth of a second.
"""

import gc
import sys

from twisted.internet.interfaces import IReactorTime

#: Seconds between passes, and between them while a pass takes longer than _BRIEF.
_INTERVAL, _BUSY_INTERVAL = 0.4, 0.15
_BRIEF = 0.003
#: A full pass is worth its pause only once memory has grown by this much.
_GROWTH = 1.5
#: Python's own trigger stays, for code that makes this many objects in one go.
_SAFETY_NET = 50_000


def pace_the_collector(clock: IReactorTime) -> None:
    gc.freeze()  # What start-up has made will stay.
    gc.set_threshold(_SAFETY_NET)
    _collect(clock, sys.getallocatedblocks())


def _collect(clock: IReactorTime, least: int) -> None:
    began, blocks = clock.seconds(), sys.getallocatedblocks()
    if blocks > least * _GROWTH:
        gc.collect()
        least = sys.getallocatedblocks()
    else:
        gc.collect(1)
    interval = _INTERVAL if clock.seconds() - began < _BRIEF else _BUSY_INTERVAL
    clock.callLater(interval, _collect, clock, min(least, blocks))

"""The pace of the garbage collector."""

import gc
import weakref

from twisted.internet.task import Clock
from twisted.trial.unittest import TestCase

from twisted_games.tap.collector import hold_the_collector, pace_the_collector


class Cycle:
    def __init__(self):
        self.itself = self


class CollectorTests(TestCase):
    def survives(self, garbage, players=0):
        """Whether so many old cycles outlast a second, once they are garbage."""
        self.addCleanup(gc.set_threshold, *gc.get_threshold())
        self.addCleanup(gc.unfreeze)
        hold_the_collector()
        clock, present = Clock(), [0]
        pace_the_collector(clock, lambda: present[0])
        _held = [[] for _ in range(100 * players)]
        present[0], cycles = players, [Cycle() for _ in range(garbage)]
        gc.collect(1)
        first = weakref.ref(cycles[0])
        del cycles
        clock.advance(1)
        return first() is not None

    def test_a_small_server_soon_frees_its_old_garbage(self):
        self.assertFalse(self.survives(25_000))

    def test_a_little_is_not_worth_a_pause(self):
        self.assertTrue(self.survives(1000))

    def test_a_large_server_waits_for_more(self):
        self.assertTrue(self.survives(25_000, players=2000))

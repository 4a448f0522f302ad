"""The pace of the garbage collector."""

import gc
import weakref

from twisted.internet.task import Clock
from twisted.trial.unittest import TestCase

from twisted_games.tap.collector import Collector, raise_threshold


class Cycle:
    def __init__(self):
        self.itself = self


class CollectorTests(TestCase):
    def survives(self, garbage, players=0):
        """Whether so many old cycles outlast a second, once they are garbage."""
        self.addCleanup(gc.set_threshold, *gc.get_threshold())
        self.addCleanup(gc.unfreeze)
        raise_threshold()
        clock, present = Clock(), [0]
        Collector(clock, lambda: present[0]).start()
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

    def test_young_garbage_is_freed_although_the_threshold_is_far_off(self):
        self.addCleanup(gc.set_threshold, *gc.get_threshold())
        self.addCleanup(gc.unfreeze)
        raise_threshold()
        clock = Clock()
        Collector(clock, lambda: 0).start()
        for _ in range(3):
            cycle = weakref.ref(Cycle())
            self.assertIsNotNone(cycle())
            clock.advance(0.2)
            self.assertIsNone(cycle())

"""What the server counts. Plain numbers, so that counting costs a move nothing."""

from bisect import bisect_left
from collections import Counter

BOUNDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0)


class Durations:
    """How many durations fell up to each of BOUNDS, and beyond."""

    def __init__(self) -> None:
        self.counts = [0] * (len(BOUNDS) + 1)
        self.total = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS, seconds)] += 1
        self.total += seconds


class Metrics:
    def __init__(self) -> None:
        self.moves: Counter[str] = Counter()
        self.matches: Counter[str] = Counter()
        self.refusals: Counter[str] = Counter()
        self.commits = Durations()
        #: Of a server that is one of several.
        self.takeovers = 0
        self.link = Durations()

    def refused(self, code: str) -> None:
        # A game may make codes up from what players type.
        known = code in self.refusals or len(self.refusals) < 100
        self.refusals[code if known else "other"] += 1

"""What a server counts, for the page that `--metrics` serves."""

from collections import Counter

from prometheus_client import Histogram

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0)
#: A game may make refusals' codes up from what players type, so their number is
#: bounded.
_MOST_CODES = 100


def durations(name: str, meaning: str) -> Histogram:
    """A histogram of seconds. It is in no registry, since a process may have many."""
    return Histogram(f"twisted_games_{name}", meaning, buckets=_BUCKETS, registry=None)


class Metrics:
    """One server's figures. What is counted at every move is a plain `Counter`."""

    def __init__(self) -> None:
        #: By the name of the game.
        self.moves: Counter[str] = Counter()
        self.matches: Counter[str] = Counter()
        #: By code.
        self.refusals: Counter[str] = Counter()
        self.commits = durations("commit_seconds", "Time to save one turn.")
        # Only a server in a cluster has the rest.
        self.takeovers = 0
        self.link = durations(
            "link_seconds", "Time from a request's sending to the leader's answer."
        )

    def count_refusal(self, code: str) -> None:
        """Count a refused command under its code, or under "other"."""
        if code not in self.refusals and len(self.refusals) >= _MOST_CODES:
            code = "other"
        self.refusals[code] += 1

"""Progress, on standard error."""

import sys
from time import monotonic


class Progress:
    """On the error stream: one line at a terminal, and elsewhere one now and then."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._live = sys.stderr.isatty()
        self._interval = 0.2 if self._live else 5.0
        self._began = self._shown = monotonic()

    def show(self, doing: str) -> None:
        if (now := monotonic()) > self._shown + self._interval:
            self._shown = now
            self.clear()
            line = f"{self._name}: {now - self._began:.0f} s, {doing}"
            print(line, end="" if self._live else "\n", file=sys.stderr, flush=True)

    def clear(self) -> None:
        print("\r\x1b[K" * self._live, end="", file=sys.stderr, flush=True)

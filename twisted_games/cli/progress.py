"""Shows the progress of a long command on standard error."""

import sys
from time import monotonic

_ERASE_LINE = "\r\x1b[K"


class Progress:
    """Keeps one line up to date at a terminal. Elsewhere it adds a line every 5 s."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._is_terminal = sys.stderr.isatty()
        self._interval = 0.2 if self._is_terminal else 5.0
        self._began_at = monotonic()
        self._shown_at = self._began_at

    def show(self, doing: str) -> None:
        """Say what is being done, if it is time to. It is cheap to call often."""
        now = monotonic()
        if now <= self._shown_at + self._interval:
            return
        self._shown_at = now
        self.clear()
        line = f"{self._name}: {now - self._began_at:.0f} s, {doing}"
        print(line, end="" if self._is_terminal else "\n", file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Erase the line at a terminal. Call this before printing anything else."""
        if self._is_terminal:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)

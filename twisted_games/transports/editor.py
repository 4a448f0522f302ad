"""
A line editor for a remote terminal that does no echoing of its own, as under SSH.

The bottom row of the screen shows a prompt and the line that is being typed. When the
server has lines to show, the editor clears that row, prints them, and draws the row
again below them. There is no I/O here.
"""

import codecs
from typing import NamedTuple

from wcwidth import wcwidth

from twisted_games.text import masked, printable
from twisted_games.transports.framing import Answer, Framer, Item, decode

_PROMPT = "> "
#: For a terminal that does not say how wide it is.
_USUAL_COLUMNS = 80
#: One key may redraw the whole row, so a client must not choose just any width.
_MOST_COLUMNS = 300
_CLEAR_ROW = "\r\x1b[K"


class Typed(NamedTuple):
    """What some keys have brought about."""

    #: The bytes that show them on the screen.
    echo: bytes
    #: The input that they have completed.
    items: list[Item]


class Editor:
    """Keeps the prompt and the half-typed line below whatever arrives."""

    def __init__(self, columns: int) -> None:
        self.columns = columns
        self._framer = Framer()
        #: What the bottom row shows now.
        self._shown = ""

    def type(self, keys: bytes) -> Typed:
        """Take the keys that the player has pressed."""
        echo = ""
        items: list[Item] = []
        for item in self._framer.feed(keys):
            if isinstance(item, Answer):
                continue  # This is no telnet client.
            if isinstance(item, bytes):
                echo += self._show(_PROMPT + masked(printable(decode(item))))
            echo += "\r\n"
            self._shown = ""
            items.append(item)
        echo += self._show(self._bottom_row())
        return Typed(echo.encode(), items)

    def print(self, lines: bytes) -> bytes:
        """Return what to send so that `lines` appear above the line being typed."""
        self._shown = ""
        return self.clear() + lines + self._show(self._bottom_row()).encode()

    def clear(self) -> bytes:
        """Return what to send to empty the bottom row."""
        return _CLEAR_ROW.encode()

    def _bottom_row(self) -> str:
        """The prompt and as much of the line's end as fits, since it must not wrap."""
        # The decoding is not final, so half a character waits for its other half.
        typed, _ = codecs.utf_8_decode(self._framer.partial, "replace", False)
        text = masked(printable(typed))
        columns = min(self.columns or _USUAL_COLUMNS, _MOST_COLUMNS)
        columns_left = max(1, columns - len(_PROMPT) - 1)
        start = len(text)
        while start > 0:
            columns_left -= max(0, wcwidth(text[start - 1]))
            if columns_left < 0:
                break
            start -= 1
        return _PROMPT + text[start:]

    def _show(self, row: str) -> str:
        """Return the least that must be sent for the bottom row to show `row`."""
        shown = self._shown
        self._shown = row
        if row.startswith(shown):
            return row.removeprefix(shown)
        return _CLEAR_ROW + row

"""A line editor for a remote terminal that does no echoing of its own. No I/O."""

import codecs

from wcwidth import wcwidth

from twisted_games.text import masked, printable
from twisted_games.transports.framing import (
    LINE_LIMIT,
    Answer,
    Framer,
    Interrupt,
    decode,
)

_PROMPT = "> "
# One key may redraw the whole line.
_WIDEST = 300
_CLEAR_LINE = "\r\x1b[K"


class Editor:
    """Keeps the prompt and the half-typed line below whatever arrives."""

    def __init__(self, columns: int) -> None:
        self.columns = columns
        self._framer = Framer()
        self._shown = ""

    def type(self, keys: bytes) -> tuple[bytes, bytes]:
        """Take keystrokes. Return their echo, and the input that they complete."""
        echo, entered = "", b""
        for item in self._framer.feed(keys):
            if isinstance(item, bytes):
                echo += self._show(_PROMPT + masked(printable(decode(item)))) + "\r\n"
                entered += item + b"\r\n"
            elif not isinstance(item, Answer):
                echo += "\r\n"
                entered += (
                    b"\x03" if item == Interrupt() else b"?" * LINE_LIMIT + b"?\r\n"
                )
            self._shown = ""
        return (echo + self._show(self._line())).encode(), entered

    def print(self, lines: bytes) -> bytes:
        """What to send so that `lines` appear above the line being typed."""
        self._shown = ""
        return _CLEAR_LINE.encode() + lines + self._show(self._line()).encode()

    def clear(self) -> bytes:
        return _CLEAR_LINE.encode()

    def _line(self) -> str:
        """The prompt and as much of the line's end as fits, since it must not wrap."""
        # Not final, so half a character waits for its other half.
        text = printable(codecs.utf_8_decode(self._framer.partial, "replace", False)[0])
        text = masked(text)
        room = max(1, min(self.columns or 80, _WIDEST) - len(_PROMPT) - 1)
        start = len(text)
        while start and (room := room - max(0, wcwidth(text[start - 1]))) >= 0:
            start -= 1
        return _PROMPT + text[start:]

    def _show(self, line: str) -> str:
        shown, self._shown = self._shown, line
        return line[len(shown) :] if line.startswith(shown) else _CLEAR_LINE + line

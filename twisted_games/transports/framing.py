"""
Bytes to lines, for netcat, telnet, PuTTY, MUD clients and raw terminals.

The result never depends on how the bytes were split across reads, and the work is
linear in their number. There is no I/O here.
"""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass

LINE_LIMIT = 4096

# Looked up now, because a server that is out of descriptors cannot import a codec.
_WINDOWS = codecs.lookup("cp1252")

#: Between lines, such bytes need no Framer.
is_plain_line = re.compile(rb"[ -~]*\n").fullmatch
_PLAIN = re.compile(rb"[^\x03\x04\x08\n\r\x1b\x7f\xff]+").match
_LAST_CHARACTER = re.compile(
    rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})[\x80-\xbf]\Z"
).search

_NUL, _CTRL_C, _CTRL_D, _BELL, _LF, _CR, _ESC = 0, 3, 4, 7, 10, 13, 27
_BACKSPACES = (8, 127)
# Telnet, from RFC 854, 860 and 1184.
_EOF, _SE, _IP, _EC, _EL, _SB = 236, 240, 244, 247, 248, 250
_WILL, _WONT, _DO, _DONT, _IAC = 251, 252, 253, 254, 255
_TIMING_MARK = 6


@dataclass(frozen=True)
class Interrupt:
    """Ctrl-C, or Ctrl-D on an empty line."""


@dataclass(frozen=True)
class Overlong:
    """A line over the limit has ended. Only what fitted was kept."""

    start: bytes


@dataclass(frozen=True)
class Answer:
    """Bytes that telnet expects in return."""

    data: bytes


Item = bytes | Interrupt | Overlong | Answer


def decode(line: bytes) -> str:
    """A line as UTF-8, or failing that as Windows-1252."""
    try:
        return line.decode()
    except UnicodeDecodeError:
        return _WINDOWS.decode(line, "replace")[0]


class Framer:
    """
    One connection's input.

    Each byte passes the telnet layer and then the terminal layer. A layer that is
    in the middle of a sequence holds the method that takes its next byte.
    """

    __slots__ = (
        "_has_ended_a_line",
        "_items",
        "_skipped",
        "_telnet",
        "_terminal",
        "_too_long",
        "_verb",
        "ending",
        "limit",
        "partial",
    )

    def __init__(self, ending: bytes | None = None) -> None:
        """With an `ending`, it carries on from one that was between lines."""
        self.limit = LINE_LIMIT
        #: The line so far.
        self.partial = b""
        #: How to end the lines that go the other way.
        self.ending = ending or b"\r\n"
        self._has_ended_a_line, self._too_long = ending is not None, False
        self._items: list[Item] = []
        self._telnet: Callable[[Framer, int], None] | None = None
        self._terminal: Callable[[Framer, int], None] | None = None
        self._verb = self._skipped = 0

    @property
    def is_between_lines(self) -> bool:
        busy = self.partial or self._telnet or self._terminal or self._too_long
        return self._has_ended_a_line and not busy

    def feed(self, data: bytes) -> list[Item]:
        """Take the next bytes, and return what they complete."""
        at, self._items = 0, []
        while at < len(data):
            if not (self._telnet or self._terminal) and (plain := _PLAIN(data, at)):
                self._append(plain[0])
                at = plain.end()
                continue
            byte = data[at]
            at += 1
            if self._telnet:
                step, self._telnet = self._telnet, None
                step(self, byte)
            elif byte == _IAC:
                self._telnet = Framer._command
            else:
                self._key(byte)
        return self._items

    def close(self) -> list[Item]:
        """The input has ended: return a last line that had no ending."""
        self._items = []
        if self.partial or self._too_long:
            self._end_line(self.ending)
        return self._items

    # Telnet

    def _command(self, byte: int) -> None:
        if byte in (_WILL, _WONT, _DO, _DONT):
            self._verb, self._telnet = byte, Framer._option
        elif byte == _SB:
            self._skipped, self._telnet = 0, Framer._subnegotiation
        elif byte == _IP:
            # telnet follows this with DO TIMING-MARK, and is mute until answered.
            self._items += [Answer(bytes([_IAC, _WONT, _TIMING_MARK])), Interrupt()]
        elif byte == _EOF:
            self._key(_CTRL_D)
        elif byte == _EC:
            self._erase()
        elif byte == _EL:
            self.partial = b""
        elif byte == _IAC or byte < _EOF:
            self._key(byte)

    def _option(self, byte: int) -> None:
        refusal = {_WILL: _DONT, _DO: _WONT}.get(self._verb)
        if refusal:
            self._items.append(Answer(bytes([_IAC, refusal, byte])))

    def _subnegotiation(self, byte: int) -> None:
        self._skipped += 1
        if byte == _IAC:
            self._telnet = Framer._subnegotiation_command
        elif self._skipped < LINE_LIMIT:
            self._telnet = Framer._subnegotiation

    def _subnegotiation_command(self, byte: int) -> None:
        if byte != _SE:
            self._telnet = Framer._subnegotiation

    # The terminal

    def _key(self, byte: int) -> None:
        if self._terminal:
            step, self._terminal = self._terminal, None
            step(self, byte)
        elif byte == _LF:
            self._end_line(b"\n")
        elif byte == _CR:
            self._end_line(b"\r\n")
            self._terminal = Framer._after_return
        elif byte == _ESC:
            self._terminal = Framer._escape
        elif byte in _BACKSPACES:
            self._erase()
        elif byte not in (_CTRL_C, _CTRL_D):
            self._append(bytes([byte]))
        elif byte == _CTRL_C or not (self.partial or self._too_long):
            self._items.append(Interrupt())

    def _after_return(self, byte: int) -> None:
        if byte not in (_LF, _NUL):
            self._key(byte)

    def _escape(self, byte: int) -> None:
        if byte in b"[O":
            self._terminal = Framer._control_sequence
        elif byte in b"]PX^_":
            self._terminal = Framer._control_string
        elif 0x20 <= byte <= 0x2F:
            self._terminal = Framer._escape
        elif not 0x30 <= byte <= 0x7E:
            self._key(byte)

    def _control_sequence(self, byte: int) -> None:
        if 0x20 <= byte <= 0x3F:
            self._terminal = Framer._control_sequence
        elif not 0x40 <= byte <= 0x7E:
            self._key(byte)

    def _control_string(self, byte: int) -> None:
        if byte in (_ESC, _LF, _CR, _CTRL_C):
            self._key(byte)
        elif byte != _BELL:
            self._terminal = Framer._control_string

    # The line

    def _append(self, data: bytes) -> None:
        if not self._too_long:
            room = self.limit - len(self.partial)
            self.partial += data[:room]
            self._too_long = len(data) > room

    def _erase(self) -> None:
        last = _LAST_CHARACTER(self.partial[-4:])
        self.partial = self.partial[: -len(last[0]) if last else -1]

    def _end_line(self, ending: bytes) -> None:
        if not self._has_ended_a_line:
            self._has_ended_a_line, self.ending = True, ending
        line = self.partial.removeprefix(codecs.BOM_UTF8)
        self._items.append(Overlong(line) if self._too_long else line)
        self.partial, self._too_long = b"", False


class TextFramer(Framer):
    """For input that is text and not a terminal's keys. Only LF means anything."""

    __slots__ = ()

    def feed(self, data: bytes) -> list[Item]:
        self._items = []
        *lines, unfinished = data.split(b"\n")
        for line in lines:
            self._append(line)
            self._end_line(b"\n")
        self._append(unfinished)
        return self._items

"""
Turns bytes into lines, for netcat, telnet, PuTTY, MUD clients and raw terminals.

Such clients send more than text. Their lines end in LF, CR LF, CR NUL or CR. Telnet
mixes its commands in, and a raw terminal sends every key, such as Backspace and the
arrows. The `Framer` takes all that out, and returns a list of *items*. An item is a
line, or one of `Interrupt`, `Overlong` and `Answer`.

The items never depend on how the bytes were split across reads, and the work is linear
in the number of bytes. There is no I/O here.
"""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass

#: The most bytes in a line, without its ending.
LINE_LIMIT = 4096

# Looked up now, because a server that is out of descriptors cannot import a codec.
_WINDOWS_1252 = codecs.lookup("cp1252")

#: The bytes that are keys or telnet's, and so are never simply text.
_SPECIAL = rb"\x03\x04\x08\x1b\x7f\xff"
#: Matches a run of text and the line ending after it. Either may be absent, not both.
_match_text = re.compile(
    rb"(?![%s])([^%s\r\n]*)(\r\n?|\n)?" % (_SPECIAL, _SPECIAL)
).match
#: Finds a character of several bytes at the end of UTF-8.
_find_last_character = re.compile(
    rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})[\x80-\xbf]\Z"
).search

_NUL = 0
_CTRL_C = 3
_CTRL_D = 4
_BELL = 7
_LF = 10
_CR = 13
_ESC = 27
_BACKSPACES = (8, 127)

# Telnet's commands, from RFC 854, 860 and 1184. Each one follows an IAC.
_END_OF_FILE = 236
_SUBNEGOTIATION_END = 240
_INTERRUPT_PROCESS = 244
_ERASE_CHARACTER = 247
_ERASE_LINE = 248
_SUBNEGOTIATION = 250
_WILL = 251
_WONT = 252
_DO = 253
_DONT = 254
_IAC = 255
_TIMING_MARK = 6


@dataclass(frozen=True)
class Interrupt:
    """The player pressed Ctrl-C, or Ctrl-D on an empty line."""


@dataclass(frozen=True)
class Overlong:
    """A line over the limit has ended. Only what fitted was kept."""

    start: bytes


@dataclass(frozen=True)
class Answer:
    """Bytes that a telnet client expects in return for one of its commands."""

    data: bytes


Item = bytes | Interrupt | Overlong | Answer

#: Takes the next byte of a sequence, and returns whether it has used that byte up.
_Step = Callable[["Framer", int], bool]


def decode(line: bytes) -> str:
    """
    Read a line as UTF-8 or, if it is not valid UTF-8, as Windows-1252.

    A detector such as chardet does not suit one short line. It takes some lines in
    Windows-1252 for UTF-8 that was cut short, and it imports codecs as it goes.
    """
    try:
        return line.decode()
    except UnicodeDecodeError:
        return _WINDOWS_1252.decode(line, "replace")[0]


class Framer:
    """
    One connection's input, between one read and the next.

    Text is taken a whole run at a time, with the line ending after it. Any other byte
    is taken singly, and passes two layers: first telnet, and then the terminal. A layer
    that is in the middle of a sequence holds the method that takes its next byte.
    """

    __slots__ = (
        "_items",
        "_line",
        "_skipped",
        "_telnet",
        "_terminal",
        "ending",
        "limit",
    )

    def __init__(self) -> None:
        #: The most bytes in a line. It may be changed between reads.
        self.limit = LINE_LIMIT
        #: LF if the first line ended so, CR LF if it ended otherwise, and None before.
        self.ending: bytes | None = None
        #: The line so far. It keeps one byte over the limit, as a sign of overflow.
        self._line = b""
        #: What the current call of `feed` will return.
        self._items: list[Item] = []
        self._telnet: _Step | None = None
        self._terminal: _Step | None = None
        #: How many bytes the current subnegotiation has had.
        self._skipped = 0

    @property
    def partial(self) -> bytes:
        """The line that is being typed, as far as it fits within the limit."""
        return self._line[: self.limit]

    def feed(self, data: bytes) -> list[Item]:
        """Take the next bytes, and return the items that they complete."""
        items = self._items = []
        position = 0
        while position < len(data):
            in_a_sequence = self._telnet or self._terminal
            run = None if in_a_sequence else _match_text(data, position)
            if run is None:
                if self._take_byte(data[position]):
                    position += 1
                continue

            position = run.end()
            text, ending = run.groups()
            line = self._line + text
            if ending is None:
                self._line = line[: self.limit + 1]
                continue

            self._line = b""
            if len(line) > self.limit:
                items.append(Overlong(line[: self.limit].removeprefix(codecs.BOM_UTF8)))
            else:
                items.append(line.removeprefix(codecs.BOM_UTF8))
            if self.ending is None:
                self.ending = b"\n" if ending == b"\n" else b"\r\n"
            if ending == b"\r":
                self._terminal = Framer._after_return
        return items

    def close(self) -> list[Item]:
        """Take the end of the input, and return a last line that had no ending."""
        self._telnet = None
        self._terminal = None
        return self.feed(b"\r\n") if self._line else []

    def _take_byte(self, byte: int) -> bool:
        """Return False for a line ending, which is left for `feed` to take."""
        step = self._telnet
        if step is not None:
            self._telnet = None
            return step(self, byte)
        if byte == _IAC:
            self._telnet = Framer._command
            return True
        return self._key(byte)

    # Telnet

    def _command(self, byte: int) -> bool:
        if byte == _IAC or byte < _END_OF_FILE:
            return self._key(byte)  # It is no command.
        if byte in _OPENING_COMMANDS:
            self._skipped = 0
            self._telnet = _OPENING_COMMANDS[byte]
        elif byte == _INTERRUPT_PROCESS:
            # telnet follows this with DO TIMING-MARK, and is mute until answered.
            self._answer(_WONT, _TIMING_MARK)
            self._items.append(Interrupt())
        elif byte == _END_OF_FILE:
            self._key(_CTRL_D)
        elif byte == _ERASE_CHARACTER:
            self._erase_character()
        elif byte == _ERASE_LINE and len(self._line) <= self.limit:
            self._line = b""
        return True

    def _option_offered(self, option: int) -> bool:
        self._answer(_DONT, option)
        return True

    def _option_requested(self, option: int) -> bool:
        self._answer(_WONT, option)
        return True

    def _option_refused(self, option: int) -> bool:
        return True

    def _answer(self, verb: int, option: int) -> None:
        self._items.append(Answer(bytes([_IAC, verb, option])))

    def _subnegotiation(self, byte: int) -> bool:
        self._skipped += 1
        if byte == _IAC:
            self._telnet = Framer._command_in_subnegotiation
        elif self._skipped < LINE_LIMIT:
            self._telnet = Framer._subnegotiation
        return True

    def _command_in_subnegotiation(self, byte: int) -> bool:
        if byte != _SUBNEGOTIATION_END:
            self._telnet = Framer._subnegotiation
        return True

    # The terminal. Its escape sequences are those of ECMA-48.

    def _key(self, byte: int) -> bool:
        step = self._terminal
        self._terminal = None
        if step is not None and step(self, byte):
            return True
        if byte in (_LF, _CR):
            return False

        if byte == _ESC:
            self._terminal = Framer._escape
        elif byte in _BACKSPACES:
            self._erase_character()
        elif byte == _CTRL_C or (byte == _CTRL_D and not self._line):
            self._items.append(Interrupt())
        elif byte != _CTRL_D and len(self._line) <= self.limit:
            self._line += bytes([byte])
        return True

    def _after_return(self, byte: int) -> bool:
        return byte in (_LF, _NUL)

    def _escape(self, byte: int) -> bool:
        if byte in b"[O":
            self._terminal = Framer._control_sequence
        elif byte in b"]PX^_":
            self._terminal = Framer._control_string
        elif 0x20 <= byte <= 0x2F:
            self._terminal = Framer._escape
        return 0x20 <= byte <= 0x7E

    def _control_sequence(self, byte: int) -> bool:
        if 0x20 <= byte <= 0x3F:
            self._terminal = Framer._control_sequence
        return 0x20 <= byte <= 0x7E

    def _control_string(self, byte: int) -> bool:
        if byte in (_ESC, _LF, _CR, _CTRL_C):
            return False
        if byte != _BELL:
            self._terminal = Framer._control_string
        return True

    def _erase_character(self) -> None:
        if len(self._line) > self.limit:
            return  # Its end was not kept, so no erasing can make it right.
        character = _find_last_character(self._line[-4:])
        size = 1 if character is None else len(character[0])
        self._line = self._line[:-size]


#: The telnet commands that more bytes follow, and what takes the first of those.
_OPENING_COMMANDS: dict[int, _Step] = {
    _WILL: Framer._option_offered,
    _DO: Framer._option_requested,
    _WONT: Framer._option_refused,
    _DONT: Framer._option_refused,
    _SUBNEGOTIATION: Framer._subnegotiation,
}

"""A line protocol inside a WebSocket, from the end of the handshake on."""

import re
from struct import pack
from typing import Any

from twisted.internet.interfaces import IAddress
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure
from wsproto.frame_protocol import (
    CloseReason,
    Frame,
    FrameDecoder,
    MessageDecoder,
    Opcode,
    ParseFailed,
)

from twisted_games.scheduler import Scheduler
from twisted_games.transports.framing import LINE_LIMIT, TextFramer
from twisted_games.transports.intake import Intake
from twisted_games.transports.keepalive import Keepalive
from twisted_games.transports.outlet import Outlet
from twisted_games.transports.proxies import Client

_NO_ENDINGS = bytes.maketrans(b"\r\n", b"  ")
_IS_PLAIN = re.compile(rb"[ -~]+").fullmatch
# From RFC 6455, 5.2.
_FINAL = _MASKED = 0x80
_WHOLE_TEXT = _FINAL | Opcode.TEXT.value
_SHORT = 126
#: The codes that a peer may close with, from RFC 6455, 7.4, and IANA's registry.
_CLOSE_CODES = (range(1000, 1004), range(1007, 1015), range(3000, 5000))


def _frame(payload: bytes, first: int = _WHOLE_TEXT) -> bytes:
    if (size := len(payload)) < _SHORT:
        return pack("!BB", first, size) + payload
    if size < 1 << 16:
        return pack("!BBH", first, _SHORT, size) + payload
    return pack("!BBQ", first, _SHORT + 1, size) + payload


def _answer_to_close(payload: bytes) -> bytes:
    """The peer's own code if its Close frame is valid, or else what is wrong."""
    if not payload:
        return b""
    code, reason = payload[:2], payload[2:]
    number = int.from_bytes(code, "big")  # A single byte is below every code.
    if not any(number in codes for codes in _CLOSE_CODES):
        return pack("!H", CloseReason.PROTOCOL_ERROR)
    try:
        reason.decode()
    except UnicodeDecodeError:
        return pack("!H", CloseReason.INVALID_FRAME_PAYLOAD_DATA)
    return code


class _Messages(Outlet):
    """Each line goes out as a message, and all of one write in one send."""

    __slots__ = ("_intake", "_reader", "closed", "keepalive")

    def __init__(
        self, socket: Any, scheduler: Scheduler, intake: Intake, reader: IAddress
    ) -> None:
        self._reader = reader
        self._intake = intake
        self.closed = False
        self.keepalive = Keepalive(scheduler.clock, self._ping, self.abortConnection)
        super().__init__(socket, scheduler)

    def getPeer(self) -> IAddress:
        return self._reader

    def wrap(self, lines: bytes) -> bytes:
        if self.closed:
            return b""
        if lines.find(b"\n") == (size := len(lines) - 1) and _SHORT <= size < 1 << 16:
            return pack("!BBH", _WHOLE_TEXT, _SHORT, size) + lines[:-1]  # As most are.
        return b"".join(map(_frame, lines.splitlines()))

    def control(self, opcode: Opcode, payload: bytes) -> None:
        if not self.closed:
            self.send(_frame(payload, _FINAL | opcode))

    def _ping(self) -> None:
        self.control(Opcode.PING, b"")

    def close(self, code: bytes) -> None:
        self.control(Opcode.CLOSE, code)
        self.closed = True
        super().loseConnection()

    def loseConnection(self) -> None:
        self.close(pack("!H", CloseReason.NORMAL_CLOSURE))

    def drained(self) -> None:
        self._intake.go_on()
        super().drained()

    def resumeProducing(self) -> None:
        self.keepalive.heard()  # It has read what waited, though its pong could not be.
        super().resumeProducing()


class _Parser:
    """The frames of one message, or of a run of them. It keeps only enough."""

    def __init__(self) -> None:
        self.frames = FrameDecoder(client=False)
        self._messages = MessageDecoder()
        self._message = b""

    @property
    def is_empty(self) -> bool:
        frames = self.frames
        return not (frames.header or frames.buffer) and self._messages.opcode is None

    def add(self, frame: Frame) -> bytes | None:
        """The message that this frame ends, if it ends one."""
        assert isinstance(frame.payload, bytes)
        # Enough to be too long even after a line ending is taken off.
        self._message += frame.payload[: LINE_LIMIT + 3 - len(self._message)]
        if not self._messages.process_frame(frame).message_finished:
            return None
        message, self._message = self._message, b""
        return message


class WebSocket:
    """The protocol of a socket, and the transport of the lines inside it."""

    __slots__ = (
        "_intake",
        "_lines",
        "_parser",
        "_paused",
        "_socket",
        "is_secure",
        "outlet",
    )

    framer_class = TextFramer

    def __init__(
        self, socket: Any, lines: Any, acceptance: bytes, client: Client | None = None
    ) -> None:
        """Behind a proxy, the `client` is not the socket's peer."""
        client = client or Client.at_the_end_of(socket)
        scheduler = lines.factory.hub.scheduler
        self.is_secure = client.is_secure
        self._socket, self._lines = socket, lines
        self._parser: _Parser | None = None
        self._paused = False
        self._intake = Intake(
            socket, scheduler, self._parse, self._is_ready, client.address
        )
        self.outlet = _Messages(socket, scheduler, self._intake, client.address)
        self.outlet.hand_over(acceptance)
        lines.delimiter = b"\n"
        lines.makeConnection(self)

    # For the socket

    def dataReceived(self, data: bytes) -> None:
        self.outlet.keepalive.heard()
        # Nearly every read is one short message, which wsproto takes 20 µs over.
        size, held = len(data) - 6, self._paused or self.outlet.blocked
        short = 0 < size < _SHORT and data[1] == _MASKED | size
        if (
            short
            and data[0] == _WHOLE_TEXT
            and not (held or self._parser or self._intake.waiting)
        ):
            mask = int.from_bytes((data[2:6] * 32)[:size], "big")
            text = (int.from_bytes(data[6:], "big") ^ mask).to_bytes(size, "big")
            if _IS_PLAIN(text):
                self._lines.dataReceived(text + b"\n")
                return
        self._intake.feed(data)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._intake.stop()
        self.outlet.keepalive.stop()
        self._lines.connectionLost(reason)

    def _is_ready(self) -> bool:
        """Not while output waits, since pings are answered below the lines."""
        return not (self._paused or self.outlet.blocked)

    def _parse(self, data: bytes) -> None:
        parser = self._parser or _Parser()
        parser.frames.receive_bytes(data)
        try:
            while not self.outlet.closed and (frame := parser.frames.process_buffer()):
                if frame.opcode.iscontrol():
                    self._obey(frame)
                elif (message := parser.add(frame)) is not None:
                    self._take(message)
        except ParseFailed as error:
            self.outlet.close(pack("!H", error.code))
        self._parser = None if parser.is_empty or self.outlet.closed else parser

    def _obey(self, frame: Frame) -> None:
        assert isinstance(frame.payload, bytes)
        if frame.opcode is Opcode.PING:
            self.outlet.control(Opcode.PONG, frame.payload)
        elif frame.opcode is Opcode.CLOSE:
            self.outlet.close(_answer_to_close(frame.payload))

    def _take(self, message: bytes) -> None:
        """One message is one line, whatever it holds."""
        if len(message) > LINE_LIMIT + 2:
            message = b"?" * len(message)
        self._lines.dataReceived(message.rstrip(b"\r\n").translate(_NO_ENDINGS) + b"\n")

    # For the lines

    def pauseProducing(self) -> None:
        self._paused = True

    def resumeProducing(self) -> None:
        self._paused = False
        self._intake.go_on()

    def write(self, lines: bytes) -> None:
        self.outlet.send(self.outlet.wrap(lines))

    def loseConnection(self) -> None:
        self.outlet.loseConnection()

    def getPeer(self) -> IAddress:
        return self.outlet.getPeer()

    def __getattr__(self, name: str) -> Any:
        """The rest of a transport is the socket's."""
        return getattr(self._socket, name)

"""
A WebSocket (RFC 6455) that carries a game's lines, from the end of its handshake on.

Each message that comes in is one line, and each line that goes out is one message.

wsproto parses what comes in, with one exception. Nearly every read is one short text
message, over which wsproto takes 20 µs, so `_read_short_message` reads those itself.
Outgoing frames need only a header, which `_frame` writes.
"""

from codecs import BOM_UTF8
from struct import pack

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
from zope.interface import implementer

from twisted_games.scheduler import Scheduler
from twisted_games.transports.framing import LINE_LIMIT, Overlong
from twisted_games.transports.intake import Intake
from twisted_games.transports.keepalive import Keepalive
from twisted_games.transports.proxies import Client
from twisted_games.transports.sockets import Socket
from twisted_games.transports.tunnel import ITunnel, LineProtocol, TunnelOutlet

# A frame's first byte has its opcode, and its second has its length (RFC 6455, 5.2).
_FINAL = 0x80
_WHOLE_TEXT = _FINAL | Opcode.TEXT.value
_MASKED = 0x80
#: In place of a length, these say that it follows in two bytes, or in eight.
_LENGTH_IN_2_BYTES = 126
_LENGTH_IN_8_BYTES = 127
#: A client's short frame begins with those two bytes, and four bytes of mask.
_SHORT_HEADER = 6

#: The codes that a peer may close with, from RFC 6455, 7.4, and IANA's registry.
_CLOSE_CODES = (range(1000, 1004), range(1007, 1015), range(3000, 5000))
#: A message may be a line of the greatest length, with CR LF after it.
_LONGEST_MESSAGE = LINE_LIMIT + 2
_ENDINGS_TO_SPACES = bytes.maketrans(b"\r\n", b"  ")


def _frame(payload: bytes, first_byte: int = _WHOLE_TEXT) -> bytes:
    size = len(payload)
    if size < _LENGTH_IN_2_BYTES:
        return pack("!BB", first_byte, size) + payload
    if size < 1 << 16:
        return pack("!BBH", first_byte, _LENGTH_IN_2_BYTES, size) + payload
    return pack("!BBQ", first_byte, _LENGTH_IN_8_BYTES, size) + payload


def _read_short_message(data: bytes) -> bytes | None:
    """Return the text, if `data` is exactly one short message in ASCII."""
    size = len(data) - _SHORT_HEADER
    if not 0 < size < _LENGTH_IN_2_BYTES:
        return None
    if data[0] != _WHOLE_TEXT or data[1] != _MASKED | size:
        return None
    # The mask is repeated over the payload, and XOR is quickest on one long integer.
    mask = int.from_bytes((data[2:_SHORT_HEADER] * 32)[:size], "big")
    masked = int.from_bytes(data[_SHORT_HEADER:], "big")
    text = (masked ^ mask).to_bytes(size, "big")
    return text if text.isascii() else None


def _line_of(message: bytes) -> bytes | Overlong:
    """One message is one line, whatever it holds."""
    line = message.rstrip(b"\r\n").translate(_ENDINGS_TO_SPACES)
    if len(line) > LINE_LIMIT or len(message) > _LONGEST_MESSAGE:
        return Overlong(line[:LINE_LIMIT])
    return line.removeprefix(BOM_UTF8)


def _answer_to_close(payload: bytes) -> bytes:
    """The peer's own code if its Close frame is valid, or else what is wrong."""
    if not payload:
        return b""
    code = payload[:2]
    reason = payload[2:]
    number = int.from_bytes(code, "big")  # A single byte is below every code.
    if not any(number in codes for codes in _CLOSE_CODES):
        return pack("!H", CloseReason.PROTOCOL_ERROR)
    try:
        reason.decode()
    except UnicodeDecodeError:
        return pack("!H", CloseReason.INVALID_FRAME_PAYLOAD_DATA)
    return code


class _MessageOutlet(TunnelOutlet):
    """Sends each line as a message. It also pings a client that has gone silent."""

    __slots__ = ("_client", "_intake", "keepalive")

    def __init__(
        self, socket: Socket, scheduler: Scheduler, intake: Intake, client: IAddress
    ) -> None:
        self._client = client
        self._intake = intake
        self.keepalive = Keepalive(scheduler.clock, self._ping, self.abortConnection)
        super().__init__(socket, scheduler)

    def getPeer(self) -> IAddress:
        return self._client

    def wrap(self, lines: bytes) -> bytes:
        return b"".join(map(_frame, lines.splitlines()))

    def send_control(self, opcode: Opcode, payload: bytes) -> None:
        self.send_unwrapped(_frame(payload, _FINAL | opcode))

    def _ping(self) -> None:
        self.send_control(Opcode.PING, b"")

    def close(self, code: bytes) -> None:
        self.send_control(Opcode.CLOSE, code)
        super().loseConnection()

    def loseConnection(self) -> None:
        self.close(pack("!H", CloseReason.NORMAL_CLOSURE))

    def _drained(self) -> None:
        self._intake.resume()
        super()._drained()

    def resumeProducing(self) -> None:
        # The client is reading. Its pong could not be heard while input was paused.
        self.keepalive.heard()
        super().resumeProducing()


class _Parser:
    """wsproto's decoders, which are kept only while a frame or message is partial."""

    def __init__(self) -> None:
        self.frames = FrameDecoder(client=False)
        self._messages = MessageDecoder()
        self._message = b""

    @property
    def is_between_messages(self) -> bool:
        is_in_a_frame = self.frames.header or self.frames.buffer
        return not is_in_a_frame and self._messages.opcode is None

    def add(self, frame: Frame) -> bytes | None:
        """Take a frame of data, and return the message if it has now ended."""
        assert isinstance(frame.payload, bytes)
        # One byte too many is enough to show that a message is too long.
        self._message += frame.payload[: _LONGEST_MESSAGE + 1 - len(self._message)]
        if not self._messages.process_frame(frame).message_finished:
            return None
        message = self._message
        self._message = b""
        return message


@implementer(ITunnel)
class WebSocket:
    """
    The protocol of `socket`, and the tunnel of `lines`, which it connects at once.

    `acceptance` is the answer to the handshake, which has still to be sent. Behind a
    proxy, the `client` is not the socket's peer.
    """

    __slots__ = (
        "_intake",
        "_is_paused",
        "_lines",
        "_parser",
        "is_secure",
        "outlet",
        "socket",
    )

    def __init__(
        self,
        socket: Socket,
        scheduler: Scheduler,
        lines: LineProtocol,
        acceptance: bytes,
        client: Client,
    ) -> None:
        self.socket = socket
        self.is_secure = client.is_secure
        self._lines = lines
        self._parser: _Parser | None = None
        self._is_paused = False
        self._intake = Intake(
            socket, scheduler, self._parse, self._is_ready, client.address
        )
        self.outlet: _MessageOutlet = _MessageOutlet(
            socket, scheduler, self._intake, client.address
        )
        # The socket may still be sending the response to an earlier HTTP request.
        self.outlet.hand_over(acceptance)
        lines.delimiter = b"\n"
        lines.makeConnection(self)

    # As the socket's protocol

    def dataReceived(self, data: bytes) -> None:
        """Take one read, which may hold any part of any number of frames."""
        self.outlet.keepalive.heard()
        self._intake.feed(data)

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        """Tell the game's protocol, and let go of it."""
        self._intake.stop()
        self.outlet.keepalive.stop()
        self._lines.connectionLost(reason)
        del self._lines

    def _is_ready(self) -> bool:
        """Input also waits for a blocked outlet, or else pongs could pile up in it."""
        return not (self._is_paused or self.outlet.is_blocked)

    def _parse(self, data: bytes) -> None:
        message = _read_short_message(data) if self._parser is None else None
        if message is None:
            self._parse_with_wsproto(data)
        else:
            self._lines.transport.items_received([_line_of(message)])

    def _parse_with_wsproto(self, data: bytes) -> None:
        parser = self._parser or _Parser()
        parser.frames.receive_bytes(data)
        try:
            while self.outlet.is_open:
                frame = parser.frames.process_buffer()
                if frame is None:
                    break
                self._take_frame(parser, frame)
        except ParseFailed as error:
            self.outlet.close(pack("!H", error.code))
        if not self.outlet.is_open:
            self._intake.stop()
        self._parser = None if parser.is_between_messages else parser

    def _take_frame(self, parser: _Parser, frame: Frame) -> None:
        assert isinstance(frame.payload, bytes)
        if frame.opcode is Opcode.PING:
            self.outlet.send_control(Opcode.PONG, frame.payload)
        elif frame.opcode is Opcode.CLOSE:
            self.outlet.close(_answer_to_close(frame.payload))
        elif frame.opcode is not Opcode.PONG:
            message = parser.add(frame)
            if message is not None:
                self._lines.transport.items_received([_line_of(message)])

    # As the tunnel of the lines

    def getPeer(self) -> IAddress:
        """The player's address."""
        return self.outlet.getPeer()

    def pauseProducing(self) -> None:
        """Parse no further slice."""
        self._is_paused = True

    def resumeProducing(self) -> None:
        """Go on parsing."""
        self._is_paused = False
        self._intake.resume()

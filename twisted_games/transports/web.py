"""The page, and beside it at ws a line protocol over WebSocket."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.resources import files
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from twisted.python.failure import Failure
from twisted.web.resource import Resource
from twisted.web.server import Request
from twisted.web.util import redirectTo
from twisted.web.websocket import WebSocketResource
from wsproto import ConnectionType
from wsproto.handshake import H11Handshake
from wsproto.utilities import LocalProtocolError

from twisted_games.events import Refused
from twisted_games.interfaces import IGameFactory
from twisted_games.transports.framing import LINE_LIMIT
from twisted_games.transports.http import QuietSite
from twisted_games.transports.keepalive import Keepalive

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_NO_ENDINGS = bytes.maketrans(b"\r\n", b"  ")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


class Page(Resource):
    """It works under any path, since all of its own addresses are relative."""

    def __init__(self, lines: IGameFactory, origins: Iterable[str]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        for file in files("twisted_games.transports").joinpath("page").iterdir():
            if kind := _TYPES.get(PurePath(file.name).suffix):
                path = b"" if file.name == "index.html" else file.name.encode()
                self.putChild(path, _File(file.read_bytes(), kind))
        self.putChild(b"ws", _Socket(lines, origins))

    def render_GET(self, request: Request) -> bytes:
        """Add the slash that those addresses need."""
        assert request.prepath
        return redirectTo(f"./{quote(request.prepath[-1])}/".encode(), request)


class WebFactory(QuietSite):
    def turn_away(self, refusal: Refused) -> bytes:
        return (
            "HTTP/1.1 503 Service Unavailable\r\nContent-Type: text/plain\r\n"
            f"Connection: close\r\n\r\n{refusal.message}\n"
        ).encode()


class _File(Resource):
    def __init__(self, content: bytes, kind: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._content = content
        self._headers = {**_HEADERS, "Content-Type": f"{kind}; charset=utf-8"}

    def render_GET(self, request: Request) -> bytes:
        for name, value in self._headers.items():
            request.setHeader(name, value)
        request.setHeader("Content-Length", str(len(self._content)))
        return b"" if request.method == b"HEAD" else self._content


class _Socket(WebSocketResource):
    def __init__(self, lines: IGameFactory, origins: Iterable[str]) -> None:
        super().__init__(self)  # type: ignore[arg-type]
        self._lines = lines
        self._origins = {origin.lower().rstrip("/") for origin in origins}

    def buildProtocol(self, request: Request) -> "_Bridge":
        socket: Any = request.channel.transport
        return _Bridge(self._lines.buildProtocol(socket.getPeer()), socket)

    def render_GET(self, request: Request) -> bytes | int:
        request.setHeader("Content-Type", "text/plain")
        if not self._is_welcome(request):
            request.setResponseCode(403)
            return b"Pages from that origin may not connect: see --allow-origin.\n"
        if not _is_handshake(request):
            request.setResponseCode(400)
            return b"This is a WebSocket. The page is beside it.\n"
        return super().render_GET(request)

    def _is_welcome(self, request: Request) -> bool:
        # Browsers always send an origin. Programs need not.
        origin = (request.getHeader(b"origin") or b"").decode("latin-1").lower()
        host = (request.getHeader(b"host") or b"").decode("latin-1").lower()
        own = (f"http://{host}", f"https://{host}")
        return not origin or origin in own or origin in self._origins


def _is_handshake(request: Request) -> bool:
    """Asked beforehand, because Twisted logs each bad handshake."""
    headers = request.requestHeaders.getAllRawHeaders()
    try:
        H11Handshake(ConnectionType.SERVER).initiate_upgrade_connection(
            [(name, value) for name, values in headers for value in values],
            request.path,
        )
    except Exception:  # wsproto, h11 and idna each have their own.
        return False
    return bool(request.method == b"GET")


class _Message:
    """Stands in for Twisted's buffer, which has no limit, and keeps only enough."""

    def __init__(self) -> None:
        self._data = b""

    def add(self, part: str | bytes) -> None:
        # Enough to be too long even after a line ending is taken off.
        room = LINE_LIMIT + 3 - len(self._data)
        self._data += (part.encode() if isinstance(part, str) else part)[:room]

    def done(self) -> bytes:
        data, self._data = self._data, b""
        return data


class _Bridge:
    """A WebSocket's protocol, and a transport for the lines inside it."""

    def __init__(self, lines: Any, socket: Any) -> None:
        self._lines = lines
        self._socket = socket
        self._websocket: Any = None
        self._keepalive: Keepalive | None = None

    # For the WebSocket

    def negotiationStarted(self, transport: Any) -> None:
        self._websocket = transport
        transport._textBuffer = transport._bytesBuffer = _Message()

    def negotiationFinished(self) -> None:
        self._socket.unregisterProducer()  # The HTTP channel.
        self._socket.resumeProducing()
        clock = self._lines.factory.clock
        self._keepalive = Keepalive(clock, self._ping, self._socket.abortConnection)
        self._lines.makeConnection(self)

    def _ping(self) -> None:
        with suppress(LocalProtocolError):
            self._websocket.ping()

    def _heard(self) -> None:
        if self._keepalive is not None:
            self._keepalive.heard()

    def textMessageReceived(self, data: bytes) -> None:
        self._heard()
        line = data.rstrip(b"\r\n") if len(data) <= LINE_LIMIT + 2 else b"?" * len(data)
        # One message is one line, whatever it holds.
        self._lines.dataReceived(line.translate(_NO_ENDINGS) + b"\n")

    bytesMessageReceived = textMessageReceived

    def pongReceived(self, payload: bytes) -> None:
        self._heard()

    def connectionLost(self, reason: Failure) -> None:
        if self._keepalive is not None:
            self._keepalive.stop()
        self._lines.connectionLost(reason)

    # For the lines

    def write(self, data: bytes) -> None:
        with suppress(LocalProtocolError):  # The browser has begun to close.
            for line in data.splitlines():
                self._websocket.sendTextMessage(line.decode(errors="replace"))

    def loseConnection(self) -> None:
        with suppress(LocalProtocolError):
            self._websocket.loseConnection()
        self._socket.loseConnection()

    def registerProducer(self, producer: Any, streaming: bool) -> None:
        self._socket.registerProducer(
            _Brake(self._socket, producer, self._heard), streaming
        )

    def __getattr__(self, name: str) -> Any:
        """Addresses, pausing and aborting are the socket's."""
        return getattr(self._socket, name)


class _Brake:
    """Stops all reading while output waits, since pings are answered below lines."""

    def __init__(self, socket: Any, lines: Any, alive: Callable[[], None]) -> None:
        self._alive = alive
        self._socket = socket
        self._lines = lines
        self.stopProducing = lines.stopProducing

    def pauseProducing(self) -> None:
        self._lines.pauseProducing()
        self._socket.pauseProducing()

    def resumeProducing(self) -> None:
        self._alive()  # It has read what was waiting, though its pong could not be.
        self._socket.resumeProducing()
        self._lines.resumeProducing()

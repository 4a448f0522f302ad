"""The page, and beside it at ws a line protocol over WebSocket."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from twisted.web.pages import errorPage
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET, Request
from twisted.web.util import redirectTo
from wsproto import ConnectionType
from wsproto.events import AcceptConnection
from wsproto.handshake import H11Handshake

from twisted_games.events import Refused
from twisted_games.interfaces import IGameFactory
from twisted_games.transports.http import QuietSite
from twisted_games.transports.limits import admit_request, count_client, switch_protocol
from twisted_games.transports.proxies import TrustedProxies
from twisted_games.transports.websocket import WebSocket

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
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

    def __init__(
        self, lines: IGameFactory, origins: Iterable[str], proxies: Iterable[str]
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        for file in files("twisted_games.transports").joinpath("page").iterdir():
            if kind := _TYPES.get(PurePath(file.name).suffix):
                path = b"" if file.name == "index.html" else file.name.encode()
                self.putChild(path, _File(file.read_bytes(), kind))
        self.putChild(b"ws", _Socket(lines, origins, TrustedProxies(proxies)))

    def render_GET(self, request: Request) -> bytes:
        """Add the slash that those addresses need."""
        assert request.prepath
        return redirectTo(f"./{quote(request.prepath[-1])}/".encode(), request)


class WebFactory(QuietSite):
    def getResourceFor(self, request: Any) -> Any:
        try:
            admit_request(request.channel.transport, request.requestHeaders)
        except Refused as refusal:
            return errorPage(503, "Service Unavailable", refusal.message)
        return super().getResourceFor(request)  # type: ignore[no-untyped-call]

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


class _Socket(Resource):
    def __init__(
        self, lines: IGameFactory, origins: Iterable[str], proxies: TrustedProxies
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._lines = lines
        self._proxies = proxies
        self._origins = {origin.lower().rstrip("/") for origin in origins}

    def render_GET(self, request: Request) -> bytes | int:
        request.setHeader("Content-Type", "text/plain")
        if not self._is_welcome(request):
            request.setResponseCode(403)
            return b"Pages from that origin may not connect: see --allow-origin.\n"
        if (acceptance := _accept(request)) is None:
            request.setResponseCode(400)
            return b"This is a WebSocket. The page is beside it.\n"
        socket: Any = request.channel.transport
        client = self._proxies.client_of(socket, request.requestHeaders)
        count_client(socket, client.address)
        lines = self._lines.buildProtocol(client.address)
        switch_protocol(socket, lambda: WebSocket(socket, lines, acceptance, client))
        return NOT_DONE_YET

    def _is_welcome(self, request: Request) -> bool:
        # Browsers always send an origin. Programs need not.
        origin = (request.getHeader(b"origin") or b"").decode("latin-1").lower()
        host = (request.getHeader(b"host") or b"").decode("latin-1").lower()
        own = (f"http://{host}", f"https://{host}")
        return not origin or origin in own or origin in self._origins


def _accept(request: Request) -> bytes | None:
    """The answer to a WebSocket's handshake, if the request is one."""
    headers = request.requestHeaders.getAllRawHeaders()
    handshake = H11Handshake(ConnectionType.SERVER)
    try:
        handshake.initiate_upgrade_connection(
            [(name, value) for name, values in headers for value in values],
            request.path,
        )
    except Exception:  # wsproto, h11 and idna each have their own.
        return None
    return handshake.send(AcceptConnection()) if request.method == b"GET" else None

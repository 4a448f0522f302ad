"""
The web port: the page's files, the games' `images`, and a WebSocket at the path `ws`.

A WebSocket begins as an HTTP request. Once `_Handshake` has accepted that, it takes the
socket away from HTTP and gives it to a `WebSocket`.
"""

from collections.abc import Iterable
from html import escape
from importlib.resources import files
from pathlib import PurePath
from typing import Any, cast
from urllib.parse import quote

from twisted.web.pages import errorPage
from twisted.web.resource import IResource, Resource
from twisted.web.server import NOT_DONE_YET, Request
from twisted.web.util import redirectTo
from wsproto import ConnectionType
from wsproto.events import AcceptConnection
from wsproto.handshake import H11Handshake

from twisted_games.engine.rules import Rules
from twisted_games.events import Refused
from twisted_games.interfaces import IGameFactory
from twisted_games.scheduler import Scheduler
from twisted_games.transports.http import QuietSite
from twisted_games.transports.images import Images
from twisted_games.transports.limits import admit_request, count_client, switch_protocol
from twisted_games.transports.proxies import TrustedProxies
from twisted_games.transports.tunnel import LineProtocol
from twisted_games.transports.websocket import WebSocket

_DEFAULT_TITLE = b"<title>Twisted Games</title>"
_CONTENT_TYPES = {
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
    """
    The page, the images of `games`, and a WebSocket whose protocols come from `lines`.

    It works under any path, since all of its own links are relative. Pages from
    `origins` may use the WebSocket too, and `proxies` are the trusted networks. The
    page takes its name from `title`, unless that is empty.
    """

    def __init__(
        self,
        games: Iterable[type[Rules]],
        lines: IGameFactory,
        scheduler: Scheduler,
        origins: Iterable[str],
        proxies: Iterable[str],
        title: str,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        for file in files("twisted_games.transports").joinpath("page").iterdir():
            content_type = _CONTENT_TYPES.get(PurePath(file.name).suffix)
            if content_type is None:
                continue
            content = file.read_bytes()
            if file.name == "index.html":
                self.putChild(b"", _File(_with_title(content, title), content_type))
            else:
                self.putChild(file.name.encode(), _File(content, content_type))
        self.putChild(b"images", Images(games))
        handshake = _Handshake(lines, scheduler, origins, TrustedProxies(proxies))
        self.putChild(b"ws", handshake)

    def render_GET(self, request: Request) -> bytes:
        """Redirect from /play to /play/, since relative links need the slash."""
        assert request.prepath
        return redirectTo(f"./{quote(request.prepath[-1])}/".encode(), request)


def _with_title(html: bytes, title: str) -> bytes:
    if not title:
        return html
    return html.replace(_DEFAULT_TITLE, f"<title>{escape(title)}</title>".encode())


class WebFactory(QuietSite):
    """The site of a whole server, which keeps the limits on connections."""

    def getResourceFor(self, request: Any) -> IResource:
        """Find the resource, unless the player's address is at its limit."""
        try:
            admit_request(request.channel.transport, request.requestHeaders)
        except Refused as refusal:
            return errorPage(503, "Service Unavailable", refusal.message)
        return IResource(super().getResourceFor(request))  # type: ignore[no-untyped-call]

    def turn_away(self, refusal: Refused) -> bytes:
        """Return the whole response for a client that there is no room for."""
        return (
            "HTTP/1.1 503 Service Unavailable\r\nContent-Type: text/plain\r\n"
            f"Connection: close\r\n\r\n{refusal.message}\n"
        ).encode()


class _File(Resource):
    """One of the page's files, served from memory."""

    def __init__(self, content: bytes, content_type: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._content = content
        self._headers = {**_HEADERS, "Content-Type": f"{content_type}; charset=utf-8"}

    def render_GET(self, request: Request) -> bytes:
        for name, value in self._headers.items():
            request.setHeader(name, value)
        request.setHeader("Content-Length", str(len(self._content)))
        return b"" if request.method == b"HEAD" else self._content


class _Handshake(Resource):
    """Turns a request into a WebSocket."""

    def __init__(
        self,
        lines: IGameFactory,
        scheduler: Scheduler,
        origins: Iterable[str],
        proxies: TrustedProxies,
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._lines = lines
        self._scheduler = scheduler
        self._proxies = proxies
        self._origins = {origin.lower().rstrip("/") for origin in origins}

    def render_GET(self, request: Request) -> bytes | int:
        request.setHeader("Content-Type", "text/plain")
        if not self._has_allowed_origin(request):
            request.setResponseCode(403)
            return b"Pages from that origin may not connect: see --allow-origin.\n"
        acceptance = _accept(request)
        if acceptance is None:
            request.setResponseCode(400)
            return b"This is a WebSocket. The page is beside it.\n"

        socket: Any = request.channel.transport
        client = self._proxies.client_of(socket, request.requestHeaders)
        count_client(socket, client.address)
        lines = cast(LineProtocol, self._lines.buildProtocol(client.address))
        switch_protocol(
            socket,
            lambda: WebSocket(socket, self._scheduler, lines, acceptance, client),
        )
        return NOT_DONE_YET

    def _has_allowed_origin(self, request: Request) -> bool:
        # Browsers always send an origin. Programs need not.
        origin = (request.getHeader(b"origin") or b"").decode("latin-1").lower()
        host = (request.getHeader(b"host") or b"").decode("latin-1").lower()
        own = (f"http://{host}", f"https://{host}")
        return not origin or origin in own or origin in self._origins


def _accept(request: Request) -> bytes | None:
    """Return the answer to a WebSocket's handshake, or None if this is not one."""
    if request.method != b"GET":
        return None
    headers = []
    for name, values in request.requestHeaders.getAllRawHeaders():
        headers += [(name, value) for value in values]
    handshake = H11Handshake(ConnectionType.SERVER)
    try:
        handshake.initiate_upgrade_connection(headers, request.path)
    except Exception:  # wsproto, h11 and idna each raise errors of their own.
        return None
    return handshake.send(AcceptConnection())

"""
Serves the games' images, at images/GAME/FILE beside the page.

All of them are read when the resource is made. A request only looks a name up in
memory, so no request can reach the disk, however its path is spelled.

An image may be large, and its client slow. So it is written a piece at a time, as the
client reads, and a connection never holds a copy of more than a piece or two.
"""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from twisted.internet.interfaces import IPushProducer
from twisted.web.pages import notFound
from twisted.web.resource import IResource, Resource
from twisted.web.server import NOT_DONE_YET, Request
from zope.interface import implementer

from twisted_games.engine import catalogue
from twisted_games.engine.images import CONTENT_TYPES, ImageNames, image_files
from twisted_games.engine.rules import Rules

_HEADERS = {
    # An SVG that is opened directly is a document, with the page's own origin. This
    # takes that origin away, and lets it use only the styles and data that it holds.
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # After a minute a browser asks again, and the ETag spares it an unchanged image.
    "Cache-Control": "max-age=60",
}
_PIECE_BYTES = 32 * 1024


class Images(Resource):
    """The images of all of `games`. Raises OSError if one cannot be read."""

    def __init__(self, games: Iterable[type[Rules]]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        folders: dict[Path, _Folder] = {}
        for game in games:
            path = catalogue.images(game)
            if path is None:
                continue
            if path not in folders:  # The variants of a game share its images.
                folders[path] = _Folder(path)
            self.putChild(game.name.lower().encode(), folders[path])

    def render(self, request: Request) -> bytes:
        """There is no listing."""
        return bytes(notFound().render(request))


class _Folder(Resource):
    """The images of one game."""

    def __init__(self, folder: Path) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._images = {file.name: _Image(file) for file in image_files(folder)}
        self._names = ImageNames(self._images)

    def getChild(self, path: bytes, request: Request) -> IResource:
        name = self._names.find(path.decode(errors="replace"))
        return notFound() if name is None else self._images[name]

    def render(self, request: Request) -> bytes:
        """There is no listing."""
        return bytes(notFound().render(request))


class _Image(Resource):
    """One image, served from memory."""

    def __init__(self, file: Path) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._content = file.read_bytes()
        self._content_type = CONTENT_TYPES[file.suffix.lower()]
        self._etag = f'"{sha256(self._content).hexdigest()[:32]}"'

    def render_GET(self, request: Request) -> bytes | int:
        for name, value in _HEADERS.items():
            request.setHeader(name, value)
        request.setHeader("ETag", self._etag)
        request.setHeader("Content-Type", self._content_type)
        request.setHeader("Content-Length", str(len(self._content)))
        # The header may list several tags, and a proxy that compresses adds "W/".
        if self._etag.encode() in (request.getHeader(b"if-none-match") or b""):
            request.setResponseCode(304)
            return b""
        if request.method == b"HEAD":
            return b""
        if len(self._content) <= _PIECE_BYTES:
            return self._content
        _Download(request, self._content).start()
        return NOT_DONE_YET


@implementer(IPushProducer)
class _Download:
    """Writes `content` for as long as the socket has room, and then ends `request`."""

    def __init__(self, request: Request, content: bytes) -> None:
        self._request = request
        self._content = content
        self._sent = 0
        self._is_paused = False
        self._is_over = False

    def start(self) -> None:
        self._request.registerProducer(self, True)
        self._write()

    def pauseProducing(self) -> None:
        self._is_paused = True

    def resumeProducing(self) -> None:
        self._is_paused = False
        self._write()

    def stopProducing(self) -> None:
        self._is_over = True

    def _write(self) -> None:
        while not (self._is_paused or self._is_over):
            piece = self._content[self._sent : self._sent + _PIECE_BYTES]
            self._sent += len(piece)
            if piece:
                self._request.write(piece)
            else:
                self._is_over = True
                self._request.unregisterProducer()
                self._request.finish()

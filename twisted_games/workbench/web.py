"""
The workbench's site: its page, the game's images, the snapshot and the actions.

The workbench shows every secret and has no login, so only its own page may use it. It
listens on loopback, but any site that the author visits can send requests there:

- A site can point a name of its own at 127.0.0.1. So the `Host` must be ours.
- A site can send a request from a script or a form. So the `Origin` must be ours or
  absent, and an action must be JSON, which a form cannot send.
- A site can embed a script or an image, with no `Origin`. The browser then says where
  the request comes from in `Sec-Fetch-Site`, and only a link to the page is let in.
"""

from importlib.resources import files
from pathlib import Path, PurePath
from typing import Any

from msgspec import DecodeError
from msgspec.json import Decoder, encode
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorTime
from twisted.web.resource import Resource
from twisted.web.server import NOT_DONE_YET, Request, Site

from twisted_games.engine.images import CONTENT_TYPES, ImageNames, image_files
from twisted_games.workbench.bench import Bench
from twisted_games.workbench.messages import Answer, AnyAction

_LONGEST_WAIT_SECONDS = 25
_LARGEST_ACTION = 64 * 1024
_PAGE_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
#: An SVG that is opened directly is a document, which must not have our origin.
_IMAGE_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_action_decoder: Decoder[AnyAction] = Decoder(AnyAction)


class WorkbenchSite(Site):
    """The site of one bench. It logs no requests."""

    noisy = False

    def __init__(self, reactor: IReactorTime, bench: Bench) -> None:
        super().__init__(_Root(reactor, bench), reactor=reactor)  # type: ignore[no-untyped-call]

    def log(self, request: object) -> None:
        """Leave the terminal to what the rules print."""


class _Root(Resource):
    """Answers every request, so that none can get round the check of its sender."""

    isLeaf = True

    def __init__(self, clock: IReactorTime, bench: Bench) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._clock = clock
        self._bench = bench

    def render(self, request: Any) -> bytes | int:
        for name, value in _HEADERS.items():
            request.setHeader(name, value)
        if not _is_from_our_page(request):
            return _error(request, 403, "The workbench answers only its own page.")

        path = [part.decode(errors="replace") for part in request.postpath]
        method = "GET" if request.method == b"HEAD" else request.method.decode()
        match method, path:
            case "GET", [""]:
                return _page_file(request, "workbench", "index.html")
            case "GET", ["workbench" | "transports" as package, "page", name]:
                return _page_file(request, package, name)
            case "GET", ["images", game, name]:
                return self._image(request, game, name)
            case "GET", ["snapshot"]:
                return self._snapshot(request)
            case "POST", ["action"]:
                return self._action(request)
        return _not_found(request)

    def _image(self, request: Request, game: str, wanted: str) -> bytes:
        """Read an image afresh, since the author may be drawing it."""
        folder = self._bench.loaded.images.get(game)
        if folder is None:
            return _not_found(request)
        try:
            images = {file.name: file for file in image_files(Path(folder))}
            name = ImageNames(images).find(wanted)
            if name is None:
                return _not_found(request)
            content = images[name].read_bytes()
        except OSError:
            return _not_found(request)
        request.setHeader("Content-Security-Policy", _IMAGE_POLICY)
        request.setHeader("Content-Type", CONTENT_TYPES[images[name].suffix.lower()])
        return content

    def _snapshot(self, request: Any) -> bytes | int:
        bench = self._bench
        if request.args.get(b"after") != [b"%d" % bench.snapshot.version]:
            return _json(request, bench.snapshot)

        def answer() -> None:
            request.write(_json(request, bench.snapshot))
            request.finish()

        def stop_waiting(result: object) -> None:
            bench.listeners.discard(answer)
            if timeout.active():
                timeout.cancel()

        timeout = self._clock.callLater(_LONGEST_WAIT_SECONDS, answer)
        bench.listeners.add(answer)
        request.notifyFinish().addBoth(stop_waiting)
        return NOT_DONE_YET

    def _action(self, request: Any) -> bytes | int:
        content_type = request.getHeader(b"content-type") or b""
        if content_type.partition(b";")[0].strip().lower() != b"application/json":
            return _error(request, 415, "An action must be application/json.")
        body = request.content.read(_LARGEST_ACTION + 1)
        if len(body) > _LARGEST_ACTION:
            return _error(request, 413, "That action is too long.")
        try:
            action = _action_decoder.decode(body)
        except (DecodeError, UnicodeDecodeError) as error:
            return _error(request, 400, f"That is not an action: {error}")

        closed = request.notifyFinish().addErrback(lambda failure: None)

        def answer(refused: str | None) -> None:
            if not closed.called:
                request.write(_json(request, Answer(refused, self._bench.snapshot)))
                request.finish()

        acting = Deferred.fromCoroutine(self._bench.act(action))
        acting.addCallbacks(answer, request.processingFailed)
        return NOT_DONE_YET


def _is_from_our_page(request: Any) -> bool:
    def values(name: bytes) -> list[bytes]:
        return [one.lower() for one in request.requestHeaders.getRawHeaders(name, [])]

    port = request.getHost().port
    suffix = b"" if port == 80 else b":%d" % port
    hosts = values(b"host")
    if hosts not in ([b"127.0.0.1" + suffix], [b"localhost" + suffix]):
        return False
    if values(b"origin") not in ([], [b"http://" + hosts[0]]):
        return False
    if values(b"sec-fetch-site") in ([], [b"same-origin"], [b"none"]):
        return True
    is_link = values(b"sec-fetch-dest") == [b"document"]
    return is_link and request.method == b"GET" and request.path == b"/"


def _page_file(request: Request, package: str, name: str) -> bytes:
    """Serve a file of a package's page. The name is looked up, and never joined."""
    content_type = _PAGE_TYPES.get(PurePath(name).suffix)
    for file in (files(f"twisted_games.{package}") / "page").iterdir():
        if file.name == name and content_type is not None:
            request.setHeader("Content-Type", content_type)
            return file.read_bytes()
    return _not_found(request)


def _json(request: Request, value: object) -> bytes:
    request.setHeader("Content-Type", "application/json")
    request.setHeader("Cache-Control", "no-store")
    return encode(value)


def _not_found(request: Request) -> bytes:
    return _error(request, 404, "There is no such page.")


def _error(request: Request, status: int, message: str) -> bytes:
    request.setResponseCode(status)
    request.setHeader("Content-Type", "text/plain; charset=utf-8")
    return f"{message}\n".encode(errors="replace")

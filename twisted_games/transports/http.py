"""An HTTP site with no log, no uploads and no patience."""

from typing import Any

from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure
from twisted.web.http import HTTPChannel
from twisted.web.resource import IResource
from twisted.web.server import Request, Site

from twisted_games.scheduler import Scheduler
from twisted_games.transports.intake import Intake

#: For a request to arrive, and for its response to be read.
REQUEST_SECONDS = 30
#: A browser opens six to load the page, and each counts against the limits.
_IDLE_SECONDS = 3


class _NoBody(Request):
    channel: Any

    def handleContentChunk(self, data: bytes) -> None:
        # Twisted would spool a body of any size to disk.
        self.channel.transport.abortConnection()


class _Channel(HTTPChannel):
    """It answers requests no faster than the answers are read."""

    factory: Any
    transport: Any
    _blocked = _idle = False

    def connectionMade(self) -> None:
        self._intake = Intake(
            self.transport, self.factory.scheduler, super().dataReceived, self._is_ready
        )
        super().connectionMade()  # type: ignore[no-untyped-call]

    def _is_ready(self) -> bool:
        return not (self._blocked or self.transport.disconnecting)

    def dataReceived(self, data: bytes) -> None:
        if self._idle:
            self._idle = False
            self.setTimeout(REQUEST_SECONDS)  # type: ignore[no-untyped-call]
        self._intake.feed(data)

    def requestDone(self, request: Request) -> None:
        super().requestDone(request)  # type: ignore[no-untyped-call]
        if self.persistent and not self._intake.waiting:
            self._idle = True
            self.setTimeout(_IDLE_SECONDS)  # type: ignore[no-untyped-call]

    def pauseProducing(self) -> None:
        self._blocked = True

    def resumeProducing(self) -> None:
        self._blocked = False
        self._intake.go_on()

    def resetTimeout(self) -> None:
        """A request that comes a byte at a time gets no more time for that."""

    def loseConnection(self) -> None:
        self.setTimeout(REQUEST_SECONDS)  # type: ignore[no-untyped-call]
        super().loseConnection()  # type: ignore[no-untyped-call]

    def timeoutConnection(self) -> None:
        idle, self._idle = self._idle, False
        (self.loseConnection if idle else self.transport.abortConnection)()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._intake.stop()
        super().connectionLost(reason)  # type: ignore[no-untyped-call]


class QuietSite(Site):
    noisy = False
    displayTracebacks = False
    protocol = _Channel  # type: ignore[assignment]

    def __init__(self, root: IResource, scheduler: Scheduler) -> None:
        super().__init__(  # type: ignore[no-untyped-call]
            root,
            requestFactory=_NoBody,
            timeout=REQUEST_SECONDS,
            reactor=scheduler.clock,
        )
        self.scheduler = scheduler

    def logPrefix(self) -> str:
        return "Listener (http)"

    def acceptableProtocols(self) -> list[bytes]:
        """A Site offers HTTP/2 if h2 is installed, but this channel cannot speak it."""
        return [b"http/1.1"]

    def startFactory(self) -> None:
        """There is no log to open."""

    def log(self, request: Any) -> None:
        """Log no request."""

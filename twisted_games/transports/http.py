"""
An HTTP site that is safe to leave open to anyone, for the page and the metrics.

Twisted's own `Site` logs each request, stores a body of any size, waits as long as
bytes trickle in, and answers requests whether or not the answers are read. This one
does none of that.
"""

from typing import Any

from twisted.internet.interfaces import IPushProducer
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure
from twisted.web.http import HTTPChannel
from twisted.web.resource import IResource
from twisted.web.server import Request, Site

from twisted_games.scheduler import Scheduler
from twisted_games.transports.intake import Intake

#: How long a request may take to arrive, and its response to be read.
REQUEST_SECONDS = 30
#: How long a client may take to read a long response, such as a large image.
_DOWNLOAD_SECONDS = 120
#: How long a connection is kept between requests. A browser opens six of them to load
#: the page, and each counts against the limits.
_IDLE_SECONDS = 3


class _NoBody(Request):
    """A request that cuts its client off at the first byte of a body."""

    channel: Any

    def handleContentChunk(self, data: bytes) -> None:
        self.channel.transport.abortConnection()


class _Channel(HTTPChannel):
    """One connection. It parses requests no faster than the answers are read."""

    factory: "QuietSite"
    transport: Any
    #: Whether the socket's buffer is full.
    _is_full = False
    #: Whether it is between requests.
    _is_idle = False
    #: What is writing a long response, a piece at a time.
    _writer: IPushProducer | None = None

    def connectionMade(self) -> None:
        self._intake = Intake(
            self.transport, self.factory.scheduler, super().dataReceived, self._is_ready
        )
        super().connectionMade()  # type: ignore[no-untyped-call]

    def _is_ready(self) -> bool:
        is_busy = self._is_full or self._writer is not None
        return not (is_busy or self.transport.disconnecting)

    def dataReceived(self, data: bytes) -> None:
        if self._is_idle:
            self._is_idle = False
            self.setTimeout(REQUEST_SECONDS)  # type: ignore[no-untyped-call]
        self._intake.feed(data)

    def setLineMode(self, extra: bytes = b"") -> None:
        """Parse what Twisted held back during a response, before all that waits."""
        super().setLineMode()  # type: ignore[no-untyped-call]
        if extra:
            super().dataReceived(extra)  # type: ignore[no-untyped-call]

    def requestDone(self, request: Request) -> None:
        super().requestDone(request)  # type: ignore[no-untyped-call]
        has_more_to_do = self._intake.waiting or self._writer is not None
        if self.persistent and not has_more_to_do:
            self._is_idle = True
            self.setTimeout(_IDLE_SECONDS)  # type: ignore[no-untyped-call]

    def registerProducer(self, producer: IPushProducer, streaming: bool) -> None:
        """Begin a long response. Twisted would give its client for ever to read it."""
        super().registerProducer(producer, streaming)  # type: ignore[no-untyped-call]
        self._writer = producer
        self._is_idle = False
        self.setTimeout(_DOWNLOAD_SECONDS)  # type: ignore[no-untyped-call]
        if self._is_full:
            producer.pauseProducing()

    def unregisterProducer(self) -> None:
        super().unregisterProducer()  # type: ignore[no-untyped-call]
        self._writer = None

    def pauseProducing(self) -> None:
        self._is_full = True
        if self._writer is not None:
            self._writer.pauseProducing()

    def resumeProducing(self) -> None:
        self._is_full = False
        if self._writer is not None:
            self._writer.resumeProducing()
        self._intake.resume()

    def resetTimeout(self) -> None:
        """Do nothing, so that a request gains no time by coming a byte at a time."""

    def loseConnection(self) -> None:
        self.setTimeout(REQUEST_SECONDS)  # type: ignore[no-untyped-call]
        super().loseConnection()  # type: ignore[no-untyped-call]

    def timeoutConnection(self) -> None:
        if self._is_idle:
            self._is_idle = False
            self.loseConnection()
        else:
            self.transport.abortConnection()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self._intake.stop()
        self._writer = None
        super().connectionLost(reason)  # type: ignore[no-untyped-call]


class QuietSite(Site):
    """Serves `root`. A flood of requests is parsed in `scheduler`."""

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
        """Name the port in Twisted's log."""
        return "Listener (http)"

    def acceptableProtocols(self) -> list[bytes]:
        """A Site offers HTTP/2 if h2 is installed, but this channel cannot speak it."""
        return [b"http/1.1"]

    def startFactory(self) -> None:
        """Do nothing, since there is no log to open."""

    def log(self, request: object) -> None:
        """Log no request."""

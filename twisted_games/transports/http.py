"""An HTTP site with no log, no uploads and no patience."""

from typing import Any

from twisted.web.resource import IResource
from twisted.web.server import Request, Site

_PATIENCE = 30


class _NoBody(Request):
    channel: Any

    def handleContentChunk(self, data: bytes) -> None:
        # Twisted would spool a body of any size to disk.
        self.channel.transport.abortConnection()


class QuietSite(Site):
    noisy = False
    displayTracebacks = False

    def __init__(self, root: IResource) -> None:
        super().__init__(root, requestFactory=_NoBody, timeout=_PATIENCE)  # type: ignore[no-untyped-call]

    def logPrefix(self) -> str:
        return "Listener (http)"

    def log(self, request: Any) -> None:
        """Log no request."""

"""
Feeds a parser no faster than its connection's share of the server allows.

One read may bring 64 KiB of tiny WebSocket frames, SSH packets or HTTP requests, and
to parse them all at once would hold up every other player. So only a small read is
parsed at once. A larger one is parsed a slice at a time in the scheduler, at the
expense of the sender's address. The socket is paused until all of it has been parsed,
so no more than one read ever waits.

Plain lines need no parser, so a `Connection` cuts its own reads into the same slices.
"""

from collections.abc import Callable, Iterator

from twisted.internet.interfaces import IAddress

from twisted_games.addresses import peer_of
from twisted_games.scheduler import Scheduler
from twisted_games.transports.sockets import Source

#: Whatever lines, frames, packets or requests fit in this many bytes parse quickly.
SLICE = 512


class Intake:
    """
    Hands the bytes from `source` to `parse`, but only while `is_ready` returns true.

    Its owner must call `resume` when it is ready again. The work is charged to the
    source's peer or, if that is a proxy, to the `sender` behind it.
    """

    __slots__ = (
        "_is_ready",
        "_is_scheduled",
        "_parse",
        "_scheduler",
        "_sender",
        "_source",
        "waiting",
    )

    def __init__(
        self,
        source: Source,
        scheduler: Scheduler,
        parse: Callable[[bytes], object],
        is_ready: Callable[[], bool] = lambda: True,
        sender: IAddress | None = None,
    ) -> None:
        #: The bytes that have not been parsed yet.
        self.waiting = b""
        self._source = source
        self._scheduler = scheduler
        self._parse = parse
        self._is_ready = is_ready
        self._sender = sender
        self._is_scheduled = False

    def feed(self, data: bytes) -> None:
        """Take one read."""
        if self.waiting or len(data) > SLICE or not self._is_ready():
            self.waiting += data
            self._source.pauseProducing()
            self.resume()
        else:
            self._parse(data)

    def resume(self) -> None:
        """Have the scheduler go on with whatever waits."""
        if self.waiting and not self._is_scheduled:
            self._is_scheduled = True
            sender = self._sender or self._source.getPeer()
            self._scheduler.run(peer_of(sender), self._parse_slices())

    def stop(self) -> None:
        """Throw away what waits and all that follows, and let go of the owner."""
        self.waiting = b""
        self._parse = lambda data: None
        self._is_ready = lambda: True

    def _parse_slices(self) -> Iterator[None]:
        while self.waiting and self._is_ready():
            data = self.waiting[:SLICE]
            self.waiting = self.waiting[SLICE:]
            if not self.waiting:
                self._source.resumeProducing()
            self._parse(data)
            if self.waiting:
                self._source.pauseProducing()  # The parser may have resumed it.
                yield
        self._is_scheduled = False

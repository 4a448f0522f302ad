"""Reading from a socket no faster than its share of the server allows."""

from collections.abc import Callable, Iterator
from typing import Any

from twisted.internet.interfaces import IAddress

from twisted_games.addresses import peer_of
from twisted_games.scheduler import Scheduler

#: Whatever frames, packets or requests fit in this, parsing them takes little time.
SLICE = 512


class Intake:
    """
    Hands a socket's bytes to `parse`: a few at once, and any more in slices.

    They wait while the connection is not `ready`, and `go_on` must be called when
    it is again. The socket is paused meanwhile, so what waits is bounded.

    The slices count against the socket's peer or, if that is a proxy, the `sender`.
    """

    __slots__ = (
        "_parse",
        "_ready",
        "_scheduler",
        "_sender",
        "_socket",
        "_working",
        "waiting",
    )

    def __init__(
        self,
        socket: Any,
        scheduler: Scheduler,
        parse: Callable[[bytes], object],
        ready: Callable[[], bool],
        sender: IAddress | None = None,
    ) -> None:
        self._sender = sender
        self._socket, self._scheduler = socket, scheduler
        self._parse, self._ready = parse, ready
        self._working = False
        self.waiting = b""

    def feed(self, data: bytes) -> None:
        if self.waiting or len(data) > SLICE or not self._ready():
            self.waiting += data
            self._socket.pauseProducing()
            self.go_on()
        else:
            self._parse(data)

    def go_on(self) -> None:
        if self.waiting and not self._working:
            self._working = True
            sender = self._sender or self._socket.getPeer()
            self._scheduler.run(peer_of(sender), self._work())

    def stop(self) -> None:
        """Throw away what waits, and leave the socket alone from now on."""
        self.waiting, self._parse = b"", lambda data: None

    def _work(self) -> Iterator[None]:
        while self.waiting and self._ready():
            data, self.waiting = self.waiting[:SLICE], self.waiting[SLICE:]
            if not self.waiting:
                self._socket.resumeProducing()
            self._parse(data)
            if self.waiting:
                self._socket.pauseProducing()  # A parser may have resumed it.
                yield
        self._working = False

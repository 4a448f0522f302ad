"""
Reads many plain TCP connections for the price of one reactor event.

The reactor builds a logging context around each read, which costs a tenth of a
move. Here it watches one epoll object that holds the connections instead. This does
the ordinary read alone: at a pause, an error or the end, the reactor takes over.
"""

import select
from collections.abc import Callable
from functools import partial
from typing import Any

from twisted.internet.interfaces import IReadDescriptor
from twisted.python.failure import Failure
from zope.interface import implementer

from twisted_games.server.log import Journal
from twisted_games.transports.outlet import is_plain_tcp

_READ = 65536


@implementer(IReadDescriptor)
class ExpressLane:
    def __init__(self, reactor: Any, journal: Journal) -> None:
        self._journal = journal
        self._readers: dict[int, tuple[Any, Any, Callable[[bytes], None]]] = {}
        self._epoll = select.epoll() if hasattr(select, "epoll") else None
        if self._epoll is not None:
            reactor.addReader(self)

    def admit(self, transport: Any, receive: Callable[[bytes], None]) -> None:
        """Do the reading for a new connection, if its transport allows that."""
        if self._epoll is not None and is_plain_tcp(transport):
            descriptor = transport.fileno()
            self._epoll.register(descriptor, select.EPOLLIN)
            self._readers[descriptor] = (transport, transport.getHandle(), receive)
            transport.stopReading()
            # Pausing, closing and aborting all call this.
            transport.stopReading = partial(self._release, descriptor)

    def _release(self, descriptor: int) -> None:
        assert self._epoll is not None
        transport = self._readers.pop(descriptor)[0]
        self._epoll.unregister(descriptor)
        del transport.stopReading
        transport.stopReading()

    def doRead(self) -> None:
        assert self._epoll is not None
        readers = self._readers
        for descriptor, _ in self._epoll.poll(0):
            if descriptor not in readers:
                continue
            transport, socket, receive = readers[descriptor]
            try:
                data = socket.recv(_READ)
            except OSError:
                data = b""
            try:
                if data:
                    receive(data)
                else:
                    transport.stopReading()
                    transport.startReading()
            except Exception:
                self._journal.own_fault()
                transport.abortConnection()

    def fileno(self) -> int:
        return -1 if self._epoll is None else self._epoll.fileno()

    def logPrefix(self) -> str:
        return "-"

    def connectionLost(self, reason: Failure) -> None:
        """The reactor is stopping, and the server has closed its connections."""

"""Work of which each address may have only one piece under way."""

from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from twisted.internet.defer import DeferredLock

from twisted_games.addresses import subscriber
from twisted_games.events import closed
from twisted_games.server.sessions import Session
from twisted_games.server.workers import Workers

T = TypeVar("T")


class AddressTurns:
    """The sessions of one address wait for each other, so that none fills a queue."""

    def __init__(self, sessions: Mapping[int, Session], workers: Workers) -> None:
        self._sessions = sessions
        self._workers = workers
        #: By address, while it has work under way.
        self._locks: dict[str, DeferredLock] = {}

    async def run(self, session: int, work: Callable[[], Awaitable[T]]) -> T:
        """Do `work` when it is the session's turn, unless it has gone by then."""
        asker = self._sessions[session]
        address = subscriber(asker.peer)

        async def begin() -> T:
            await self._workers.share(asker.peer)
            if not asker.listening:
                raise closed()
            return await work()

        # Never by `async with`: once the server has stopped, collecting a coroutine
        # would release its lock, and set off the next.
        lock = self._locks.setdefault(address, DeferredLock())
        try:
            return await lock.run(begin)
        finally:
            if not lock.locked:
                self._locks.pop(address, None)

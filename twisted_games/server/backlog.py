"""Where requests wait when they cannot simply go into the hub's next batch."""

from collections.abc import Callable, Container
from itertools import count
from typing import NamedTuple

from msgspec import Struct

from twisted_games.addresses import Peer, address_key
from twisted_games.commands import Move, Request
from twisted_games.scheduler import FairQueue


class Submission(Struct, frozen=True, gc=False):
    """A request, and who made it."""

    #: The id of a session, or None for the server itself.
    session: int | None
    request: Request


class Backlog:
    """
    The requests that a batch had no time for. They take turns by address.

    Each address has two queues: one for its moves, and one for everything else. So a
    class behind one address can go on playing while part of it starts new matches.
    """

    def __init__(self, peer_of: Callable[[int | None], Peer | None]) -> None:
        self._peer_of = peer_of
        self._queue: FairQueue[Submission] = FairQueue()
        #: Empty unless the hub is behind.
        self.waiting = self._queue.waiting

    def add(self, submission: Submission) -> None:
        """Put a request at the end of its queue."""
        if submission.session is None:
            key = "the server"
        else:
            address = address_key(self._peer_of(submission.session))
            kind = "moves" if type(submission.request) is Move else "others"
            key = f"{address} {kind}"
        self._queue.add(key, submission)

    def take(self) -> Submission:
        """Take the request whose turn it is. Something must be waiting."""
        key, submission = self._queue.pop()
        self._queue.charge(key, 1)
        return submission

    def take_those_of(self, sessions: Container[int | None]) -> list[Submission]:
        """Take these sessions' requests out of turn."""
        return self._queue.remove(lambda submission: submission.session in sessions)


class _Call(NamedTuple):
    session: int | None
    function: Callable[..., None]
    args: tuple[object, ...]


class Postponed:
    """
    Calls that wait in the scheduler on a session's behalf, and may be brought forward.

    A deadline or a shutdown cannot wait for an address's turn, and calls `hurry`.
    """

    def __init__(self) -> None:
        self._calls: dict[int, _Call] = {}
        self._numbers = count()

    def add(
        self, session: int | None, function: Callable[..., None], *args: object
    ) -> Callable[[], None]:
        """Return a function that makes the call, unless `hurry` has already made it."""
        number = next(self._numbers)
        self._calls[number] = _Call(session, function, args)
        return lambda: self._make(number)

    def hurry(self, sessions: Container[int | None] | None = None) -> None:
        """Make the calls of these sessions now, or all of the calls."""
        for number, call in list(self._calls.items()):
            if sessions is None or call.session in sessions:
                self._make(number)

    def _make(self, number: int) -> None:
        call = self._calls.pop(number, None)
        if call is not None:
            call.function(*call.args)

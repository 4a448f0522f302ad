"""What a server has been asked for, and has not yet done."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from itertools import count

from twisted_games.addresses import Peer, subscriber
from twisted_games.commands import Move, Request
from twisted_games.server.transactions import Asked
from twisted_games.server.workers import Workers

#: Gives the peer of a session, or of the server itself.
PeerOf = Callable[[int | None], Peer | None]


class Pending:
    """The requests that wait for the next batch."""

    def __init__(self, peer: PeerOf) -> None:
        self.requests: list[Asked] = []
        self._peer = peer
        self._is_behind = False

    def next_batch(self) -> list[Asked]:
        """In order of arrival or, when one batch was not enough, by turns of lanes."""
        requests, self.requests = self.requests, []
        if self._is_behind:
            ranks = defaultdict[object, "count[int]"](count)
            requests.sort(key=lambda asked: next(ranks[self._lane(*asked)]))
        self._is_behind = False
        return requests

    def put_back(self, left_over: list[Asked]) -> None:
        self.requests[:0], self._is_behind = left_over, True

    def take_requests(self, sessions: Container[int | None]) -> list[Asked]:
        taken = [asked for asked in self.requests if asked[0] in sessions]
        self.requests = [asked for asked in self.requests if asked[0] not in sessions]
        return taken

    def _lane(self, session: int | None, request: Request) -> object:
        """Each address has one for its moves, which others wait for, and one more."""
        address = None if session is None else subscriber(self._peer(session))
        return address, type(request) is Move


class PutOff:
    """Calls that take long, each of which waits for its session's share."""

    def __init__(self, workers: Workers, peer: PeerOf) -> None:
        self._workers = workers
        self._peer = peer
        self._calls: dict[Callable[[], None], int | None] = {}

    def add(
        self, session: int | None, call: Callable[[], None], first: Iterable[None] = ()
    ) -> Callable[[], None]:
        """Returns what begins to work through `first`, and then makes the call."""

        def work() -> Iterator[None]:
            yield from first
            self._make(call)

        self._calls[call] = session
        return partial(self._workers.in_slices, work(), self._peer(session))

    def hurry(self, sessions: Container[int | None] | None = None) -> None:
        """Make the calls of these sessions now, or of all."""
        for call, session in [*self._calls.items()]:
            if sessions is None or session in sessions:
                self._make(call)

    def _make(self, call: Callable[[], None]) -> None:
        if call in self._calls:
            del self._calls[call]
            call()

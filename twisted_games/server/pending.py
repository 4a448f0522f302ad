"""What a server has been asked for, and has not yet done."""

from collections import OrderedDict, deque
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial

from twisted_games.addresses import Peer, subscriber
from twisted_games.commands import Move, Request
from twisted_games.server.transactions import Asked
from twisted_games.server.workers import Workers

#: Gives the peer of a session, or of the server itself.
PeerOf = Callable[[int | None], Peer | None]

#: The most that a batch of quick requests has time for.
_MOST_BY_TURNS = 512


class Pending:
    """
    The requests that wait for the next batch.

    They go in order of arrival or, once a batch was not enough, by turns of lanes.
    Each address has a lane for its moves, which others wait for, and one for the rest.
    """

    def __init__(self, peer: PeerOf) -> None:
        #: Those that have come since the last batch.
        self.requests: list[Asked] = []
        self._peer = peer
        #: Whose turn it is comes first. None is empty.
        self._lanes = OrderedDict[object, deque[Asked]]()
        self._carried_out = 0

    @property
    def is_behind(self) -> bool:
        return bool(self._lanes)

    def next_batch(self) -> list[Asked]:
        """Not many more than the last had time for, since the rest are put back."""
        requests, self.requests, lanes = self.requests, [], self._lanes
        if not lanes:
            return requests
        for asked in requests:
            lanes[self._lane_for(*asked)].append(asked)
        batch: list[Asked] = []
        most = min(_MOST_BY_TURNS, 2 * self._carried_out + 64)
        while lanes and len(batch) < most:
            name, lane = lanes.popitem(last=False)
            batch.append(lane.popleft())
            if lane:
                lanes[name] = lane
        return batch

    def put_back(self, left_over: list[Asked], carried_out: int) -> None:
        self._carried_out = carried_out
        for asked in reversed(left_over):
            self._lanes.move_to_end(name := self._lane_for(*asked), last=False)
            self._lanes[name].appendleft(asked)

    def take_requests(self, sessions: Container[int | None]) -> list[Asked]:
        taken = [asked for asked in self.requests if asked[0] in sessions]
        self.requests = [asked for asked in self.requests if asked[0] not in sessions]
        for name, lane in [*self._lanes.items()]:
            taken += [asked for asked in lane if asked[0] in sessions]
            self._lanes[name] = deque([a for a in lane if a[0] not in sessions])
            if not self._lanes[name]:
                del self._lanes[name]
        return taken

    def _lane_for(self, session: int | None, request: Request) -> object:
        address = None if session is None else subscriber(self._peer(session))
        if (name := (address, type(request) is Move)) not in self._lanes:
            self._lanes[name] = deque()
        return name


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
        return partial(self._workers.in_scheduler, work(), self._peer(session))

    def hurry(self, sessions: Container[int | None] | None = None) -> None:
        """Make the calls of these sessions now, or of all."""
        for call, session in [*self._calls.items()]:
            if sessions is None or session in sessions:
                self._make(call)

    def _make(self, call: Callable[[], None]) -> None:
        if call in self._calls:
            del self._calls[call]
            call()

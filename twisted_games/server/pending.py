"""What a hub has been asked for, and has not yet done."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import count

from twisted_games.addresses import Peer
from twisted_games.server.sessions import Session
from twisted_games.server.transactions import Asked
from twisted_games.server.workers import Workers


class Pending:
    """Most requests wait for the next batch. What takes long waits for its share."""

    def __init__(self, sessions: Mapping[int, Session], workers: Workers) -> None:
        self.requests: list[Asked] = []
        self._sessions = sessions
        self._workers = workers
        self._is_behind = False
        #: Each call that waits for a share, and its session.
        self._put_off: dict[Callable[[], None], int | None] = {}

    def next_batch(self) -> list[Asked]:
        """In order of arrival or, when one batch was not enough, by turns."""
        requests, self.requests = self.requests, []
        if self._is_behind:
            ranks = defaultdict[str | None, "count[int]"](count)
            requests.sort(key=lambda asked: next(ranks[self._address(asked[0])]))
        self._is_behind = False
        return requests

    def put_back(self, left_over: list[Asked]) -> None:
        self.requests[:0], self._is_behind = left_over, True

    def take_requests(self, sessions: Container[int | None]) -> list[Asked]:
        taken = [asked for asked in self.requests if asked[0] in sessions]
        self.requests = [asked for asked in self.requests if asked[0] not in sessions]
        return taken

    def put_off(
        self, session: int | None, call: Callable[[], None], first: Iterable[None] = ()
    ) -> None:
        """Work through `first` and then make the call, in the session's share."""

        def work() -> Iterator[None]:
            yield from first
            self._make(call)

        self._put_off[call] = session
        self._workers.in_slices(work(), self.peer(session))

    def hurry(self, sessions: Container[int | None]) -> None:
        """Make these sessions' calls now."""
        for call in [c for c, session in self._put_off.items() if session in sessions]:
            self._make(call)

    def _make(self, call: Callable[[], None]) -> None:
        if call in self._put_off:
            del self._put_off[call]
            call()

    def peer(self, session: int | None) -> Peer | None:
        return None if session is None else self._sessions[session].peer

    def _address(self, session: int | None) -> str | None:
        return None if session is None else self._sessions[session].address

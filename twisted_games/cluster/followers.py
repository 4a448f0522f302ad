"""
What the leader knows of each server, its own included, and of that server's sessions.

A session is *attached* while its server is in touch. When the server falls silent, the
leader *detaches* its sessions: their players count as dropped, but their snapshots are
kept. If the server comes back they are attached again, and if it is forgotten they are
dropped for good.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from time import monotonic

from twisted_games.commands import Request
from twisted_games.lobby.requests import Attach, Detach
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.server.log import RateLimitedLog
from twisted_games.store.postgres.messages import NumberedRequest
from twisted_games.store.postgres.servers import Report, server_of


@dataclass
class _Follower:
    """One server."""

    attached: set[int] = field(default_factory=set)
    detached: set[int] = field(default_factory=set)
    #: The highest number of its requests in this term, and when it last sent any.
    last_number: int = 0
    heard_at: float = -inf


class Followers:
    """The servers of one term, and their sessions as of the last commit."""

    def __init__(self, log: RateLimitedLog) -> None:
        self._log = log
        #: By session. They are the same as those in the store.
        self.snapshots: dict[int, SessionSnapshot] = {}
        self._by_id: dict[int, _Follower] = defaultdict(_Follower)

    def without_repeats(
        self, requests: list[NumberedRequest[Request]]
    ) -> list[NumberedRequest[Request]]:
        """Return those of one message's requests that have not come in this term."""
        follower = self._by_id[server_of(requests[0].session)]
        new = [one for one in requests if one.number > follower.last_number]
        if new:
            follower.last_number = new[-1].number
        follower.heard_at = monotonic()
        return new

    def note_saved(self, session: int, snapshot: SessionSnapshot | None) -> None:
        """Note a session's snapshot in the store, or that it no longer has one."""
        follower = self._by_id[server_of(session)]
        follower.attached.discard(session)
        follower.detached.discard(session)
        if snapshot is None:
            self.snapshots.pop(session, None)
            return
        self.snapshots[session] = snapshot
        if snapshot.is_detached:
            follower.detached.add(session)
        else:
            follower.attached.add(session)

    def reconcile(self, report: Report, asked_at: float) -> list[Attach | Detach]:
        """Return the requests that bring the sessions in line with their servers."""
        requests: list[Attach | Detach] = []
        for server, follower in list(self._by_id.items()):
            # If the server has spoken since, the report on it is out of date.
            if follower.heard_at < asked_at:
                requests += self._reconcile(server, follower, report)
        return requests

    def _reconcile(
        self, server: int, follower: _Follower, report: Report
    ) -> Iterator[Attach | Detach]:
        is_forgotten = server not in report.known
        if follower.attached and (is_forgotten or server in report.silent):
            self._log.warn(
                f"Server {server} has gone, and its players count as dropped."
            )

        if is_forgotten:
            sessions = follower.attached | follower.detached
            for session in sessions:
                yield Detach(session, for_good=True)
            if not sessions:
                del self._by_id[server]
        elif server in report.silent:
            for session in follower.attached:
                yield Detach(session)
        elif server in report.alive and follower.detached:
            self._log.warn(f"Server {server} is back.")
            for session in follower.detached:
                yield Attach(session)

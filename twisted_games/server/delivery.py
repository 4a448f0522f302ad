"""Handing events to their sessions: at once, or to a crowd in slices."""

from collections.abc import Iterable, Iterator, Mapping

from twisted_games.events import LAST, Error, Event
from twisted_games.lobby.batch import Addressed
from twisted_games.lobby.rooms import CROWD
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.sessions import Session

_LAST_KINDS = {*map(type, LAST)}


class Delivery:
    """An event for a crowd waits in inboxes, which later events never overtake."""

    def __init__(self, sessions: Mapping[int, Session], log: RateLimitedLog) -> None:
        self._sessions = sessions
        self._log = log

    def tell(
        self, events: list[Addressed], settled: Mapping[int, Error | None]
    ) -> dict[int, None]:
        """Returns the ids of the crowd, whose events are left for `catch_up`."""
        sessions, reached = self._sessions, dict[Session, None]()
        crowd: dict[int, None] = {}
        for ids, event in events:
            if len(ids) > CROWD:
                crowd.update(dict.fromkeys(ids))
                for session in filter(None, map(sessions.get, ids)):
                    session.inbox += (event,)
                continue
            for id in ids:
                if id in sessions:
                    reached[session := sessions[id]] = None
                    if session.inbox:
                        self._empty_inbox(session)
                    self._give(session, event)
        for id, error in settled.items():
            reached[session := sessions[id]] = None
            if session.inbox:
                self._empty_inbox(session)
            session.settle(error)
        self._flush(reached)
        return crowd

    def catch_up(self, ids: Iterable[int | None]) -> Iterator[None]:
        """Empty the inboxes of these sessions, pausing after each."""
        for id in ids:
            if id and (session := self._sessions.get(id)) and session.inbox:
                self._empty_inbox(session)
                self._flush([session])
                yield

    def _empty_inbox(self, session: Session) -> None:
        inbox, session.inbox = session.inbox, ()
        for event in inbox:
            self._give(session, event)

    def _give(self, session: Session, event: Event) -> None:
        if (receive := session.receive) is not None:
            if type(event) in _LAST_KINDS and event in LAST:
                session.end()
            try:
                receive(event)
            except Exception:
                self._log.failure("by a session's receiver")

    def _flush(self, sessions: Iterable[Session]) -> None:
        for session in sessions:
            if session.flush is not None:
                try:
                    session.flush()
                except Exception:
                    self._log.failure("by a session's flush")

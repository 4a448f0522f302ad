"""A connection to the database, watched by the reactor for notifications."""

import os
from collections.abc import Callable
from time import monotonic
from typing import Any

import psycopg
from psycopg.pq import PGnotify
from twisted.internet.interfaces import IReadDescriptor
from twisted.python.failure import Failure
from zope.interface import implementer

from twisted_games.scheduler import Scheduler, TaskGroup
from twisted_games.store.postgres.connection import Connection, cause

_PING_EVERY = 1.0


@implementer(IReadDescriptor)
class Listener:
    """`heard` is never called from inside a query. Nothing is called after `close`."""

    def __init__(
        self,
        reactor: Any,
        scheduler: Scheduler,
        db: Connection,
        heard: Callable[[list[PGnotify]], None],
        lost: Callable[[str], None],
    ) -> None:
        self.db = db
        self._reactor = reactor
        self._timers = TaskGroup(scheduler)
        self._heard = heard
        self._lost = lost
        self._notes: list[PGnotify] = []
        self._checked = monotonic()
        # The reactor needs it until it is removed, and libpq may close its own sooner.
        self._descriptor = os.dup(db.fileno())
        db.pgconn.notify_handler = self._came_during_a_query
        reactor.addReader(self)
        self._timers.after(_PING_EVERY, self._ping)

    def check(self, quiet: float) -> None:
        """Raises psycopg.Error if the connection, quiet for so long, has died."""
        if monotonic() > self._checked + quiet:
            self.db.execute("")
            self._checked = monotonic()

    def _ping(self) -> None:
        self._timers.after(_PING_EVERY, self._ping)
        try:
            self.check(_PING_EVERY / 2)
        except psycopg.Error as error:
            self._lost(cause(error))

    def _came_during_a_query(self, note: PGnotify) -> None:
        if not self._notes:
            self._timers.after(0, self._pass_on)
        self._notes.append(note)

    def take_notes(self) -> list[PGnotify]:
        """Those that came during a query. They are then not passed to `heard`."""
        notes, self._notes = self._notes, []
        return notes

    def _pass_on(self) -> None:
        if notes := self.take_notes():
            self._checked = monotonic()
            self._heard(notes)

    def doRead(self) -> None:
        try:
            self.db.pgconn.consume_input()
            self._notes += iter(self.db.pgconn.notifies, None)
        except psycopg.Error as error:
            self._lost(cause(error))
        else:
            self._pass_on()

    def connectionLost(self, reason: Failure) -> None:
        self._lost(reason.getErrorMessage())

    def fileno(self) -> int:
        return self._descriptor

    def logPrefix(self) -> str:
        return "twisted_games"

    def close(self) -> None:
        self._timers.stop()
        self._reactor.removeReader(self)
        os.close(self._descriptor)
        self._descriptor = -1
        self.db.close()

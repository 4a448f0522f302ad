"""
A thread that shows life, looks at the other servers, and stands for the lead.

It goes on while the reactor is busy, and it makes the reactor's connections for it.
After any failure, all of a server's connections are made anew.
"""

from collections.abc import Callable
from contextlib import ExitStack, closing
from threading import Event, Thread
from time import monotonic
from typing import Any, Protocol

from twisted_games.cluster import outbox as mail
from twisted_games.store.postgres import servers
from twisted_games.store.postgres.connection import Address, Connection, cause
from twisted_games.store.postgres.servers import Report
from twisted_games.store.postgres.store import try_lock

BEAT = 0.25
#: The least time between a server's elections, since each loads the whole lobby.
_BETWEEN_TERMS = 5.0


class Owner(Protocol):
    """It is called in the reactor's thread, and owns the connections that it gets."""

    #: The number of the last letter that it has read.
    read: int
    #: When its reactor counts as stuck, unless it has turned by then.
    stuck_at: float

    def linked(self, server: int, db: Connection) -> None: ...

    def reported(self, report: Report, asked_at: float) -> None: ...

    def elected(self, db: Connection) -> None: ...

    def lose(self, why: str) -> None: ...


class Heartbeat:
    def __init__(self, reactor: Any, address: Address, member: Owner) -> None:
        self._call: Callable[..., None] = reactor.callFromThread
        self._address = address
        self._member = member
        self._thread = Thread(target=self._run, daemon=True)
        self._woken = Event()
        self._is_broken = self._is_stopped = self._is_back = False
        self._stands_at = monotonic()

    def start(self) -> int:
        """Returns the server's id, or raises StoreError."""
        address = self._address
        with closing(servers.connect(address)) as db, address.explained("join"):
            self._server = server = servers.register(db)
        self._thread.start()
        return server

    def wake(self) -> None:
        self._woken.set()

    def start_anew(self) -> None:
        """The reactor has lost a connection."""
        self._is_broken = True

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()
        self._thread.join(BEAT)

    def _run(self) -> None:
        while not self._is_stopped:
            self._is_broken = False
            try:
                self._live()
                why = "the connections are made anew"
            except Exception as error:  # Nothing may end this thread.
                why = cause(error)
            self._is_back = True
            self._call(self._member.lose, why)
            self._rest()

    def _live(self) -> None:
        with closing(self._rejoin()) as db, ExitStack() as standing:
            server, name = self._server, servers.name_of(self._server)
            spare = standing.enter_context(closing(self._address.connect(name)))
            with ExitStack() as unless_handed_over:
                link = self._address.connect(name)
                unless_handed_over.callback(link.close)
                mail.listen(link, server)
                unless_handed_over.pop_all()
            self._call(self._member.linked, server, link)
            trimmed, is_elected = 0, False
            while not (self._is_stopped or self._is_broken):
                read, asked_at = self._member.read, monotonic()
                if asked_at > self._member.stuck_at:
                    self._rest()
                    continue
                if not servers.beat(db, server, trimmed, read):
                    return
                trimmed = read
                self._call(self._member.reported, servers.judge(db, server), asked_at)
                if not is_elected and asked_at > self._stands_at and try_lock(spare):
                    is_elected, self._stands_at = True, asked_at + _BETWEEN_TERMS
                    standing.pop_all()
                    self._call(self._member.elected, spare)
                self._rest()

    def _rejoin(self) -> Connection:
        with ExitStack() as unless_all_goes_well:
            db = servers.connect(self._address, servers.name_of(self._server))
            unless_all_goes_well.callback(db.close)
            servers.cut_off_earlier(db, self._server)
            if not servers.is_remembered(db, self._server, self._member.read):
                servers.leave(db, self._server)
                self._server, self._member.read = servers.register(db), 0
            servers.settle_in(db, self._server, self._is_back)
            unless_all_goes_well.pop_all()
            return db

    def _rest(self) -> None:
        if not self._is_stopped:
            self._woken.wait(BEAT)
            self._woken.clear()

"""A session in the server's own process."""

from collections.abc import Callable

from twisted.internet.defer import Deferred, fail, succeed
from zope.interface import implementer

from twisted_games.addresses import Peer
from twisted_games.commands import Command, Request, require_command
from twisted_games.events import Error, Event, Settled, State, closed, is_last
from twisted_games.interfaces import ISession, Receiver
from twisted_games.lobby.requests import Drop, Locate


@implementer(ISession)
class Session:
    """
    Gives the hub one request at a time, and the next when that one is settled.

    So its commands keep their order, each Error has one cause, and no session has
    more than one command in a batch.
    """

    __slots__ = (
        "_error",
        "_forget",
        "_receive",
        "_submit",
        "flush",
        "id",
        "taking",
        "unsettled",
    )

    def __init__(
        self,
        id: int,
        receive: Receiver,
        flush: Callable[[], object] | None,
        submit: Callable[[int, Request], None],
        forget: Callable[[int], object],
    ) -> None:
        self.id = id
        self.flush = flush
        #: Whether it takes further commands.
        self.taking = True
        #: Each request, and who waits for it. The hub has the first.
        self.unsettled: list[tuple[Request, Deferred[None] | None]] = []
        self._receive: Receiver | None = receive
        self._submit = submit
        self._forget = forget
        self._error: Error | None = None

    def send(self, command: Command) -> None:
        self.request(require_command(command))

    def do(self, command: Command) -> Deferred[None]:
        done: Deferred[None] = Deferred()
        return done if self.request(require_command(command), done) else fail(closed())

    def close(self) -> Deferred[None]:
        self.request(Drop())
        self.taking, self._receive = False, None
        return succeed(None)

    def locate(self, peer: Peer | None) -> None:
        self.request(Locate(peer))

    def request(self, request: Request, done: Deferred[None] | None = None) -> bool:
        """Queue a request, unless it is too late for that."""
        if not self.taking:
            return False
        self.unsettled.append((request, done))
        if len(self.unsettled) == 1:
            self._submit(self.id, request)
        return True

    def deliver(self, event: Event) -> None:
        receive, kind = self._receive, type(event)
        if kind is Settled:
            self._settle()
            return
        if kind is not State:  # Most events are, and they need no more.
            if isinstance(event, Error):
                self._error = event
            elif is_last(event):
                self.taking, self._receive = False, None
                self._forget_if_over()
        if receive is not None:
            receive(event)

    def abandon(self) -> None:
        """The server has stopped, and will settle nothing more."""
        unsettled, self.unsettled = self.unsettled, []
        for _, done in unsettled:
            if done is not None:
                done.errback(closed())

    def _settle(self) -> None:
        done, error, self._error = self.unsettled.pop(0)[1], self._error, None
        if self.unsettled:
            self._submit(self.id, self.unsettled[0][0])
        elif self._receive is None:
            self._forget_if_over()
        if done is None:
            return
        if error is None:
            done.callback(None)
        else:
            done.errback(error.refused())

    def _forget_if_over(self) -> None:
        if not self.unsettled:
            self._forget(self.id)

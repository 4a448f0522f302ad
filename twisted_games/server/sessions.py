"""A session in the server's own process."""

from collections.abc import Callable

from twisted.internet.defer import Deferred, fail, succeed
from zope.interface import implementer

from twisted_games.addresses import Peer
from twisted_games.commands import Command, Request, require_command
from twisted_games.events import Error, Event, closed
from twisted_games.interfaces import ISession, Receiver
from twisted_games.lobby.requests import CatchUp, Drop, Locate


@implementer(ISession)
class Session:
    """
    Gives the hub one request at a time, and the next when that one is settled.

    So its commands keep their order, each Error has one cause, and no session has
    more than one command in a batch.
    """

    __slots__ = (
        "_forget",
        "_submit",
        "flush",
        "id",
        "inbox",
        "listening",
        "peer",
        "receive",
        "taking",
        "unsettled",
    )

    def __init__(
        self,
        id: int,
        receive: Receiver,
        flush: Callable[[], object] | None,
        submit: Callable[[int, Request], None],
        forget: Callable[[int, None], object],
    ) -> None:
        self.id = id
        self.flush = flush
        #: Whether it takes further commands.
        self.taking = True
        #: Each request, and who waits for it. The hub has the first.
        self.unsettled: list[tuple[Request, Deferred[None] | None]] = []
        #: None once the session has ended.
        self.receive: Receiver | None = receive
        #: Events that it shares with a crowd, and has not been given yet.
        self.inbox: tuple[Event, ...] = ()
        #: False once nobody is left to read an answer.
        self.listening = True
        self.peer: Peer | None = None
        self._submit = submit
        self._forget = forget

    def send(self, command: Command) -> None:
        if self.taking and not self.unsettled and isinstance(command, Command):
            self.unsettled.append((command, None))  # The usual case of `request`.
            self._submit(self.id, command)
        else:
            self.request(require_command(command))

    def do(self, command: Command) -> Deferred[None]:
        done: Deferred[None] = Deferred()
        return done if self.request(require_command(command), done) else fail(closed())

    def close(self, orderly: bool = True) -> Deferred[None]:
        self.request(Drop(orderly))
        self.end()
        return succeed(None)

    def locate(self, peer: Peer | None) -> None:
        self.peer = peer
        self.request(Locate(peer))

    def catch_up(self) -> None:
        self.request(CatchUp())

    def request(self, request: Request, done: Deferred[None] | None = None) -> bool:
        """Queue a request, unless it is too late for that."""
        if not self.taking:
            return False
        self.unsettled.append((request, done))
        if len(self.unsettled) == 1:
            self._submit(self.id, request)
        return True

    def end(self) -> None:
        """Take no more commands, and hear no more events."""
        self.taking, self.listening, self.receive = False, False, None
        if not self.unsettled:
            self._forget(self.id, None)

    def abandon(self) -> None:
        """The server has stopped, and will settle nothing more."""
        unsettled, self.unsettled = self.unsettled, []
        for _, done in unsettled:
            if done is not None:
                done.errback(closed())

    def settle(self, error: Error | None) -> None:
        """The first request's events have been delivered."""
        done = self.unsettled.pop(0)[1]
        if self.unsettled:
            self._submit(self.id, self.unsettled[0][0])
        elif self.receive is None:
            self._forget(self.id, None)
        if done is None:
            return
        if error is None:
            done.callback(None)
        else:
            done.errback(error.refused())

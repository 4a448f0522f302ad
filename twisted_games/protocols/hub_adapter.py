"""
Lets a `GameFactory` use any provider of `IHub`.

`IHub` and `ISession` are small, so that they are easy to provide. A `Connection` needs
more: above all, it must know whether a session's commands are still under way. The
server's own sessions simply show that. For any other, `SessionAdapter` finds it out by
sending every command with `do`, at the price of a Deferred for each.

Two things cannot be had through these interfaces. A hub is not told the address in a
PROXY header, which comes after the session has begun. And a slow reader cannot ask for
a recap, so it is sent every event until the outlet's limits cut it off.
"""

from collections.abc import Callable
from functools import partial

from twisted.internet.defer import Deferred, succeed
from twisted.internet.interfaces import IAddress, IReactorTime
from twisted.logger import Logger
from twisted.python.failure import Failure
from zope.interface import implementer

from twisted_games.addresses import Peer, peer_of
from twisted_games.commands import Command
from twisted_games.events import Event, Refused
from twisted_games.interfaces import IConnectionSession, IHub, ISession, Receiver
from twisted_games.protocols.connections import Connections, IHost
from twisted_games.scheduler import Scheduler

_log = Logger("twisted_games")


@implementer(IHost)
class HubAdapter:
    """Gives the connections of `hub` a scheduler, a clock and a log of their own."""

    running: int = True

    def __init__(self, hub: IHub, reactor: IReactorTime | None = None) -> None:
        if reactor is None:
            from twisted.internet import reactor as global_reactor

            reactor = IReactorTime(global_reactor)
        self.hub = hub
        self.clock = reactor
        self.scheduler = Scheduler(reactor)
        self.connections = Connections(reactor)

    def session(
        self,
        receive: Receiver,
        *,
        address: IAddress | None = None,
        transient: bool = False,
        token: str | None = None,
        flush: Callable[[], object] | None = None,
        insecure: bool = False,
        admin: bool = False,
    ) -> ISession:
        """Open a session of the hub's. It is never an admin's, as `IHub` has none."""
        open_session = partial(
            self.hub.session,
            address=address,
            transient=transient,
            token=token,
            insecure=insecure,
        )
        session = SessionAdapter(open_session, self.clock, receive, flush)
        session.peer = peer_of(address)
        return session

    def count_refusal(self, code: str) -> None:
        """Do nothing, since there are no metrics."""

    def log_failure(self, doing: str, failure: Failure | None = None) -> None:
        """Log a protocol's mistake. By default it is the exception being handled."""
        _log.failure("An error was raised {doing}.", failure, doing=doing)


@implementer(IConnectionSession)
class SessionAdapter:
    """
    Any `ISession`, made to behave like one of the server's own.

    A hub may call back at any time, even before `session` or `do` has returned. So its
    events and results are queued, and are delivered together in the next reactor turn.
    """

    can_catch_up = False

    def __init__(
        self,
        open_session: Callable[[Receiver], ISession],
        clock: IReactorTime,
        receive: Receiver,
        flush: Callable[[], object] | None,
    ) -> None:
        self.flush = flush
        self.peer: Peer | None = None
        self.listening = True
        self._clock = clock
        #: None once the session is closed.
        self._receive: Receiver | None = receive
        self._has_had_an_event = False
        self._commands_under_way = 0
        self._queue: list[Callable[[], None]] = []
        self._session = open_session(partial(self._enqueue, self._give))

    @property
    def unsettled(self) -> bool:
        """Whether the first event, or the result of a command, is still to come."""
        return self._commands_under_way > 0 or not self._has_had_an_event

    def send(self, command: Command) -> None:
        """Pass a command on. A refusal comes only as an Error event."""
        self.do(command).addErrback(lambda failure: failure.trap(Refused))

    def do(self, command: Command) -> Deferred[None]:
        """Pass a command on, and fire after its events have been delivered."""
        result = self._session.do(command)
        self._commands_under_way += 1
        done: Deferred[None] = Deferred()
        result.addBoth(partial(self._enqueue, self._settle, done))
        return done

    def close(self, orderly: bool = True) -> Deferred[None]:
        """Close the hub's session, if this is the first call."""
        if self._receive is None:
            return succeed(None)
        self._receive = None
        return self._session.close()

    def locate(self, peer: Peer | None) -> None:
        """Note the address. The hub cannot be told of it."""
        self.peer = peer

    def catch_up(self) -> None:
        """Never called, because a connection skips none of this session's events."""
        raise NotImplementedError

    def _enqueue(self, function: Callable[..., None], *args: object) -> None:
        if not self._queue:
            self._clock.callLater(0, self._deliver)
        self._queue.append(partial(function, *args))

    def _deliver(self) -> None:
        queue = self._queue
        self._queue = []
        for step in queue:
            step()
        if self.flush is not None:
            self.flush()

    def _give(self, event: Event) -> None:
        self._has_had_an_event = True
        if self._receive is not None:
            self._receive(event)

    def _settle(self, done: Deferred[None], result: Failure | None) -> None:
        self._commands_under_way -= 1
        if not isinstance(result, Failure):
            done.callback(None)
        elif isinstance(result.value, Refused):
            # `ISession.do` promises that the refusal has come as an event too.
            done.errback(Refused(result.value.code, result.value.message, told=True))
        else:
            done.errback(result)

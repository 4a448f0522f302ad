"""A session over a network, in the native protocol."""

from typing import Any

from twisted.internet.defer import Deferred, fail
from twisted.internet.interfaces import IStreamClientEndpoint
from twisted.logger import Logger
from zope.interface import implementer

from twisted_games import commands, events
from twisted_games.client.link import GOODBYE_SECONDS, PATIENCE, Link
from twisted_games.client.outbox import Outbox
from twisted_games.client.seat import Seat
from twisted_games.codec import decode_event
from twisted_games.commands import Command, require_command
from twisted_games.events import Error, Event, Hello, Notice, Refused, closed
from twisted_games.interfaces import ISession, Receiver, require_receiver
from twisted_games.protocols.narrator import WELCOME
from twisted_games.transports.keepalive import Keepalive

DROPPED = Notice("dropped", "The connection was lost. Reconnecting...")
_NOT_NATIVE = "That port does not speak the native protocol, as an arcade's does."
_GREETING_SECONDS = 30

_log = Logger("twisted_games.client")


def connect(
    endpoint: IStreamClientEndpoint,
    receive: Receiver,
    *,
    reactor: Any = None,
    patience: float | None = PATIENCE,
) -> Deferred[ISession]:
    """
    Open a session on a native port.

    After a drop it tries for `patience` seconds. With None, that is as long as the
    server may keep the player's seat, and a minute at least.

    It fails as the endpoint does, or with Refused if the server gives no session.
    """
    if reactor is None:
        from twisted.internet import reactor
    require_receiver(receive)
    link = Link(endpoint, reactor, patience)
    session = RemoteSession(link, receive)
    greeted = session.greeted = Deferred()

    async def wait_for_hello() -> ISession:
        try:
            await link.open()
            await greeted
        except BaseException:
            await session.close()
            raise
        return session

    return Deferred.fromCoroutine(wait_for_hello())


def say_goodbye(session: ISession, reactor: Any) -> Deferred[None]:
    """Quit, so that nobody waits out the grace, and close whatever the answer."""
    quitting = session.do(commands.Quit())
    limit = reactor.callLater(GOODBYE_SECONDS, session.close)

    def close(_: object) -> Deferred[None]:
        if limit.active():
            limit.cancel()
        return session.close()

    return quitting.addBoth(close)


@implementer(ISession)
class RemoteSession:
    """Greets the server, and takes its player back after each drop."""

    #: If set, it fires before the first Hello is delivered, or fails in its place.
    greeted: Deferred[None] | None = None

    def __init__(self, link: Link, receive: Receiver) -> None:
        self._link = link
        self._receive = receive
        self._native = link.answered
        self._outbox = Outbox(link.send, self._tell)
        self._seat = Seat()
        self._token = ""
        #: The guest whom a new connection begins as, during a return.
        self._guest: Hello | None = None
        #: Why the server has not taken the player back, if it has said.
        self._set_aside = ""
        self._over = False
        self._greeting_limit: Any = None
        self._keepalive: Keepalive | None = None
        link.attach(self)

    # ISession

    def send(self, command: Command) -> None:
        require_command(command)
        if not self._over:
            self._outbox.add(command, None)

    def do(self, command: Command) -> Deferred[None]:
        require_command(command)
        if self._over:
            return fail(closed())
        self._outbox.add(command, done := Deferred[None]())
        return done

    def close(self) -> Deferred[None]:
        self._over = True
        self._stop_timers()
        self._outbox.close()
        return self._link.close()

    # For the link

    def connected(self) -> None:
        self._guest = None
        self._stop_timers()
        self._greeting_limit = self._link.reactor.callLater(
            _GREETING_SECONDS, self._not_taken, Error("no_answer", _NOT_NATIVE)
        )
        self._link.send("JSON", *[f"RESUME {self._token}", "PING"] * bool(self._token))

    def line_received(self, line: bytes) -> None:
        if self._keepalive is not None:
            self._keepalive.heard()
        event = decode_event(line)
        if isinstance(event, Hello):
            self._outbox.insecure = event.insecure
        if event is None:
            self._native = self._native or line.startswith(WELCOME.encode())
            if not self._native:
                self._not_taken(Error("not_native", _NOT_NATIVE))
        elif self._outbox.ready:
            self._deliver(event)
        else:
            self._arrive(event)

    def dropped(self) -> None:
        self._outbox.ready = False
        self._stop_timers()
        if self._token:
            self._deliver(DROPPED)
        else:
            self.lost("The connection to the server was lost.")

    def lost(self, why: str) -> None:
        if self._set_aside:
            why = f"{self._set_aside} To come back then, send: RESUME {self._token}"
        self._end(Notice("lost", why))

    def seat_kept_for(self) -> float:
        return self._seat.kept_for

    # Arriving, and coming back

    def _arrive(self, event: Event) -> None:
        match event:
            case Hello() if not self._token:
                self._token, self._outbox.has_at = event.token, event.revision > 1
                self._become_ready()
                greeted, self.greeted = self.greeted, None
                if greeted is not None:
                    greeted.callback(None)
                self._deliver(event)
            case Hello() if self._guest is None:
                self._guest, self._outbox.has_at = event, event.revision > 1
            case Error("unknown_token") if self._guest is not None:
                self._deliver(events.Left("expired"))
                self._deliver(self._guest)
            case Error():
                if event.code == "set_aside" and not self._set_aside:
                    self._set_aside = event.message
                    self._tell(Notice(event.code, event.message))
                self._not_taken(event)
            case events.Pong():
                self._become_ready()
            case _:
                self._deliver(event)

    def _not_taken(self, why: Error) -> None:
        if self._token:
            self._link.try_again()
        else:
            self._end(Notice("lost", why.message), why.code)

    def _become_ready(self) -> None:
        self._stop_timers()
        self._keepalive = Keepalive(self._link.reactor, self._probe, self._link.abort)
        self._link.settle()
        self._set_aside = ""
        self._outbox.come_back()

    def _probe(self) -> None:
        # Outside a room silence is left alone, so that the server can tell it is idle.
        if self._keepalive is not None and not self._outbox.probe():
            self._keepalive.heard()

    def _stop_timers(self) -> None:
        if self._keepalive is not None:
            self._keepalive.stop()
        if self._greeting_limit is not None and self._greeting_limit.active():
            self._greeting_limit.cancel()

    # Events

    def _deliver(self, event: Event) -> None:
        self._seat.note(event)
        match event:
            case Hello():
                self._token = event.token
            case events.Bye() | events.Left("replaced") | Notice("idle"):
                self._end(event)
                return
        self._outbox.deliver(event)

    def _tell(self, event: Event) -> None:
        if not self._over:
            with _log.failuresHandled("A session's receiver raised an error."):
                self._receive(event)

    def _end(self, last: Event, code: str = "lost") -> None:
        greeted, self.greeted = self.greeted, None
        if greeted is not None and isinstance(last, Notice):
            greeted.errback(Refused(code, last.message))
        self._tell(last)
        quitting = self._outbox.take_quit() if isinstance(last, events.Bye) else None
        closing = self.close()
        if quitting is not None:
            closing.chainDeferred(quitting)

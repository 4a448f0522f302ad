"""A session over a network, in the native protocol."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from twisted.internet.defer import Deferred, fail
from twisted.internet.interfaces import IStreamClientEndpoint
from twisted.logger import Logger
from zope.interface import implementer

from twisted_games import commands, events
from twisted_games.client.link import GOODBYE_SECONDS, PATIENCE, Link
from twisted_games.codec import decode_event
from twisted_games.commands import Command, require_command
from twisted_games.events import Error, Event, Hello, Notice, Refused, closed
from twisted_games.interfaces import ISession, Receiver, require_receiver
from twisted_games.protocols import grammar
from twisted_games.protocols.narrator import WELCOME

DROPPED = Notice("dropped", "The connection was lost. Reconnecting...")
_IN_DOUBT = Error("dropped", "The connection was lost before that was answered.")
_NOT_NATIVE = "That port does not speak the native protocol, as an arcade's does."
_GREETING_SECONDS = 30

_log = Logger("twisted_games.client")


def connect(
    endpoint: IStreamClientEndpoint,
    receive: Receiver,
    *,
    reactor: Any = None,
    patience: float = PATIENCE,
) -> Deferred[ISession]:
    """
    Open a session on a native port. After a drop it tries for `patience` seconds.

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


@dataclass
class _Asked:
    command: Command | None
    done: Deferred[None] | None = None
    #: The match and the step that the session had last been told of.
    position: tuple[str, int] | None = None
    error: Error | None = None
    #: Whether it was refused here, and never sent.
    unspelled: bool = False


@implementer(ISession)
class RemoteSession:
    """
    The wire does not say when a command's answer is complete, or whose an error is.

    So a command that is waited for goes between two PINGs.
    """

    #: If set, it fires before the first Hello is delivered, or fails in its place.
    greeted: Deferred[None] | None = None

    def __init__(self, link: Link, receive: Receiver) -> None:
        self._link = link
        self._receive = receive
        self._native = link.answered
        self._token = self._match = ""
        self._position: tuple[str, int] | None = None
        #: The guest whom a new connection begins as, during a return.
        self._guest: Hello | None = None
        self._ready = self._over = self._unfenced = False
        self._unsent: list[_Asked] = []
        #: What each PING that is on its way follows.
        self._fenced: deque[_Asked] = deque()
        #: The latest move that was sent with no PING.
        self._move: _Asked | None = None
        self._greeting_limit: Any = None
        link.attach(self)

    # ISession

    def send(self, command: Command) -> None:
        self._ask(_Asked(require_command(command), None, self._position))

    def do(self, command: Command) -> Deferred[None]:
        done: Deferred[None] = Deferred()
        self._ask(_Asked(require_command(command), done, self._position))
        return fail(closed()) if self._over and not done.called else done

    def close(self) -> Deferred[None]:
        self._over, self._ready = True, False
        self._stop_the_greeting_limit()
        left, self._fenced, self._unsent = [*self._fenced, *self._unsent], deque(), []
        closing = self._link.close()
        for asked in left:
            if asked.done is not None:
                asked.done.errback(closed())
        return closing

    def _ask(self, asked: _Asked) -> None:
        if not self._ready:
            self._unsent += [asked] * (not self._over)
            return
        assert asked.command is not None
        try:
            lines = [grammar.write(asked.command)]
        except Refused as refusal:
            lines, asked.unspelled = [], True
            asked.error = Error(refusal.code, refusal.message)
        if asked.done is None and lines not in ([], ["PING"]):
            self._unfenced = True
            if isinstance(asked.command, commands.Move):
                self._move = asked
        else:
            fences = [_Asked(None)] * self._unfenced
            self._fenced += [*fences, asked]
            self._unfenced = False
            lines = ["PING"] * len(fences) + lines + ["PING"] * (lines != ["PING"])
        self._link.send(*lines)

    # For the link

    def connected(self) -> None:
        self._guest = None
        self._stop_the_greeting_limit()
        self._greeting_limit = self._link.reactor.callLater(
            _GREETING_SECONDS, self._not_taken, Error("no_answer", _NOT_NATIVE)
        )
        self._link.send("JSON", *[f"RESUME {self._token}", "PING"] * bool(self._token))

    def line_received(self, line: bytes) -> None:
        event = decode_event(line)
        if event is None:
            self._native = self._native or line.startswith(WELCOME.encode())
            if not self._native:
                self._not_taken(Error("not_native", _NOT_NATIVE))
        elif not self._ready:
            self._arrive(event)
        elif isinstance(event, events.Pong):
            self._settle()
        else:
            self._deliver(event)
            if isinstance(event, Error):
                self._blame(event)

    def dropped(self) -> None:
        self._ready = False
        if self._token:
            self._deliver(DROPPED)
        else:
            self.lost("The connection to the server was lost.")

    def lost(self, why: str) -> None:
        self._end(Notice("lost", why))

    # Arriving, and coming back

    def _arrive(self, event: Event) -> None:
        match event:
            case Hello() if not self._token:
                self._token = event.token
                self._become_ready()
                greeted, self.greeted = self.greeted, None
                if greeted is not None:
                    greeted.callback(None)
                self._deliver(event)
            case Hello() if self._guest is None:
                self._guest = event
            case Error("unknown_token") if self._guest is not None:
                self._deliver(events.Left("expired"))
                self._deliver(self._guest)
            case Error():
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
        """Send what has waited. A move is sent only if the match has not gone on."""
        self._stop_the_greeting_limit()
        self._link.settle()
        in_doubt = [*self._fenced, *filter(None, [self._move])]
        unsent, self._unsent, self._move = self._unsent, [], None
        self._fenced, self._unfenced, self._ready = deque(), False, True
        failed = []
        # The receiver has seen the position again, and may have answered it again.
        answered = {a.position for a in unsent if isinstance(a.command, commands.Move)}
        for asked, was_sent in [(a, True) for a in in_doubt] + [
            (a, False) for a in unsent
        ]:
            if isinstance(asked.command, commands.Move):
                is_due = asked.position == self._position and asked.error is None
                is_due = is_due and not (was_sent and asked.position in answered)
            else:
                is_due = not was_sent
            if is_due:
                self._ask(asked)
            elif asked.done is not None:
                failed.append((asked.done, asked.error or _IN_DOUBT))
        for done, error in failed:
            done.errback(error.refused())

    def _stop_the_greeting_limit(self) -> None:
        if self._greeting_limit is not None and self._greeting_limit.active():
            self._greeting_limit.cancel()

    # Events

    def _deliver(self, event: Event) -> None:
        match event:
            case events.State():
                self._position = self._match, event.step
            case events.Start():
                self._match = event.match
            case Hello():
                self._token, self._position = event.token, None
            case events.Bye() | events.Left("replaced") | Notice("idle"):
                self._end(event)
                return
        self._tell(event)

    def _tell(self, event: Event) -> None:
        if not self._over:
            with _log.failuresHandled("A session's receiver raised an error."):
                self._receive(event)

    def _blame(self, error: Error) -> None:
        self._move = None
        if not self._fenced or (asked := self._fenced[0]).command is None:
            return
        if asked.error is None:
            asked.error = error
        else:  # A server of the first release may refuse the PING too, as not saved.
            self._settle()

    def _settle(self) -> None:
        asked = self._fenced.popleft()
        if isinstance(asked.command, commands.Ping):
            self._tell(events.Pong())
        elif asked.error is not None and asked.unspelled:
            self._tell(asked.error)
        if asked.done is not None and asked.error is not None:
            asked.done.errback(asked.error.refused())
        elif asked.done is not None:
            asked.done.callback(None)

    def _end(self, last: Event, code: str = "lost") -> None:
        greeted, self.greeted = self.greeted, None
        if greeted is not None and isinstance(last, Notice):
            greeted.errback(Refused(code, last.message))
        self._tell(last)
        quits = [a for a in self._fenced if isinstance(a.command, commands.Quit)]
        if quits and isinstance(last, events.Bye) and quits[0].done is not None:
            self._fenced.remove(quits[0])
            self.close().chainDeferred(quits[0].done)
        else:
            self.close()

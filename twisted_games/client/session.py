"""
A session over a network, in the native protocol.

To its user it is an `ISession` like one in the server's process, which outlives any one
connection. The server, however, takes each new connection for a new guest. So the
session keeps its player's token, and on every connection it goes through these states:

DISCONNECTED
    There is no usable connection. The link is trying to make one.
GREETING
    It has sent JSON, and waits for the guest's `Hello`. On the first connection that
    guest is the player, and the session is READY at once.
RESUMING
    It has also sent RESUME with the token. The events of the answer bring the user up
    to date. If the server no longer knows the token, the player goes on as the guest.
READY
    Commands are sent only in this state. In the others they wait in the `Outbox`.
CLOSED
    The session is over, and its user is told nothing more.
"""

from enum import Enum, auto

from twisted.internet.defer import Deferred, fail
from twisted.internet.interfaces import (
    IDelayedCall,
    IReactorTime,
    IStreamClientEndpoint,
)
from twisted.logger import Logger
from zope.interface import implementer

from twisted_games import commands, events
from twisted_games.client.link import GOODBYE_SECONDS, PATIENCE, Link, global_reactor
from twisted_games.client.outbox import OWN_ID_PREFIX, Outbox
from twisted_games.client.place import Place
from twisted_games.codec import decode_event
from twisted_games.commands import Command, require_command
from twisted_games.events import Error, Event, Hello, Notice, Refused, closed
from twisted_games.interfaces import ISession, Receiver, require_receiver
from twisted_games.protocols import grammar
from twisted_games.protocols.narrator import WELCOME
from twisted_games.transports.keepalive import Keepalive

DROPPED = Notice("dropped", "The connection was lost. Reconnecting...")
#: The last event of a session whose port has another wire format, or stays silent.
NOT_NATIVE = Notice(
    "lost", "That port does not speak the native protocol, as an arcade's does."
)
_OLD_SERVER = Notice(
    "lost",
    "That server is too old for this client. "
    "Upgrade the server, or install its version of twisted_games here.",
)
#: How long the server has to take a new connection, up to the state READY.
_GREETING_SECONDS = 30
_RESUME_ID = f"{OWN_ID_PREFIX}resume"
#: A line with an id and no command. The server answers it with nothing but `Done`.
_PROBE = grammar.with_id(f"{OWN_ID_PREFIX}probe", "")

_log = Logger("twisted_games.client")


def connect(
    endpoint: IStreamClientEndpoint,
    receive: Receiver,
    *,
    reactor: IReactorTime | None = None,
    patience: float | None = PATIENCE,
) -> Deferred[ISession]:
    """
    Open a session on a native port. Its events go to `receive`.

    After a drop, the session tries to come back for `patience` seconds. With None, it
    tries for as long as the server may keep the player's seat, and a minute at least.

    The Deferred fails as the endpoint does, or with Refused if the server gives no
    session: because it is full, silent or too old, or speaks another protocol.
    """
    require_receiver(receive)
    link = Link(endpoint, reactor or global_reactor(), patience)
    greeted: Deferred[None] = Deferred()
    session = RemoteSession(link, receive, greeted)

    async def wait_for_hello() -> ISession:
        try:
            await link.open()
            await greeted
        except BaseException:
            await session.close()
            raise
        return session

    return Deferred.fromCoroutine(wait_for_hello())


def say_goodbye(session: ISession, reactor: IReactorTime) -> Deferred[None]:
    """
    Quit, so that nobody waits for the player to come back, and close the session.

    It is closed within `GOODBYE_SECONDS`, whether or not the server has answered.
    """
    quitting = session.do(commands.Quit())
    time_limit = reactor.callLater(GOODBYE_SECONDS, session.close)

    def close(_: object) -> Deferred[None]:
        if time_limit.active():
            time_limit.cancel()
        return session.close()

    return quitting.addBoth(close)


class _State(Enum):
    DISCONNECTED = auto()
    GREETING = auto()
    RESUMING = auto()
    READY = auto()
    CLOSED = auto()


@implementer(ISession)
class RemoteSession:
    """
    An `ISession` over a `Link`, whose `Listener` it is.

    `greeted` fires just before the first `Hello` is delivered, or fails with Refused if
    the server gives no session.
    """

    def __init__(
        self, link: Link, receive: Receiver, greeted: Deferred[None] | None = None
    ) -> None:
        self._link = link
        self._receive = receive
        self._greeted = greeted
        self._state = _State.DISCONNECTED
        self._place = Place()
        self._outbox = Outbox(self._place, link.send, self._tell)
        #: The player's, from the first `Hello` on.
        self._token = ""
        #: Whether the port has sent the native greeting. A link that has had a line
        #: already comes from a dialogue which has recognised that greeting.
        self._is_native_port = link.answered
        #: While RESUMING: the guest that the new connection began as.
        self._guest: Hello | None = None
        #: The server's explanation, while the player's match waits for its old rules.
        self._why_set_aside = ""
        self._greeting_limit: IDelayedCall | None = None
        self._keepalive: Keepalive | None = None
        link.attach(self)

    # ISession

    def send(self, command: Command) -> None:
        """Queue a command. Its answer comes as events."""
        require_command(command)
        if self._state is not _State.CLOSED:
            self._outbox.add(command, None)

    def do(self, command: Command) -> Deferred[None]:
        """Queue a command, and fire when it is settled, or fail with Refused."""
        require_command(command)
        if self._state is _State.CLOSED:
            return fail(closed())
        settled: Deferred[None] = Deferred()
        self._outbox.add(command, settled)
        return settled

    def close(self) -> Deferred[None]:
        """End the session, and fire when its connection is gone."""
        self._state = _State.CLOSED
        self._stop_timers()
        self._outbox.close()
        return self._link.close()

    # Listener

    def connected(self) -> None:
        """Ask for JSON and, unless this is the first connection, for the player."""
        self._state = _State.GREETING
        self._stop_timers()
        self._greeting_limit = self._link.reactor.callLater(
            _GREETING_SECONDS, self._abandon_connection, "no_answer", NOT_NATIVE
        )
        lines = ["JSON"]
        if self._token:
            lines.append(grammar.with_id(_RESUME_ID, f"RESUME {self._token}"))
        self._link.send(*lines)

    def line_received(self, line: bytes) -> None:
        """Take a line from the server, which is an event unless it is the greeting."""
        if self._keepalive is not None:
            self._keepalive.heard()
        event = decode_event(line)
        if event is None:
            self._text_received(line)
        elif self._state is _State.READY:
            self._deliver(event)
        elif self._state is _State.GREETING:
            self._event_while_greeting(event)
        elif self._state is _State.RESUMING:
            self._event_while_resuming(event)

    def dropped(self) -> None:
        """Hold commands back, and tell the user that the link is trying again."""
        self._state = _State.DISCONNECTED
        self._outbox.stop_sending()
        self._stop_timers()
        if self._token:
            self._deliver(DROPPED)
        else:
            self.lost("The connection to the server was lost.")

    def lost(self, why: str) -> None:
        """End the session, since the link has given up."""
        if self._why_set_aside:
            advice = f"To come back then, send: RESUME {self._token}"
            why = f"{self._why_set_aside} {advice}"
        self._end(Notice("lost", why))

    def seat_kept_for(self) -> float:
        """Return the most seconds for which the server may keep the player's seat."""
        return self._place.seat_kept_for

    # From a new connection to READY

    def _text_received(self, line: bytes) -> None:
        if line.startswith(WELCOME.encode()):
            self._is_native_port = True
        if self._state is _State.GREETING and not self._is_native_port:
            self._abandon_connection("not_native", NOT_NATIVE)

    def _event_while_greeting(self, event: Event) -> None:
        match event:
            case Error():
                self._abandon_connection(event.code, Notice("lost", event.message))
            case Hello() if event.revision < events.REVISION:
                self._end(_OLD_SERVER, "old_server")
            case Hello():
                self._outbox.is_insecure = event.insecure
                if self._token:
                    self._guest = event
                    self._state = _State.RESUMING
                else:
                    self._first_hello_received(event)

    def _first_hello_received(self, hello: Hello) -> None:
        self._token = hello.token
        self._become_ready()
        # This comes first, so that the receiver can already use the session.
        greeted = self._take_greeted()
        if greeted is not None:
            greeted.callback(None)
        self._deliver(hello)

    def _event_while_resuming(self, event: Event) -> None:
        match event:
            case events.Done():
                self._become_ready()
            case Error("unknown_token"):
                assert self._guest is not None
                self._deliver(events.Left("expired"))
                self._deliver(self._guest)
            case Error():
                self._abandon_connection(event.code, Notice("lost", event.message))
                if event.code == "set_aside" and not self._why_set_aside:
                    self._why_set_aside = event.message
                    self._tell(Notice(event.code, event.message))
            case _:
                self._deliver(event)

    def _abandon_connection(self, code: str, last_event: Notice) -> None:
        """
        Give up a connection that the server has not taken.

        If there is a player to come back as, it tries again. If not, the session ends.
        """
        if self._token:
            self._state = _State.DISCONNECTED
            self._link.try_again()
        else:
            self._end(last_event, code)

    def _become_ready(self) -> None:
        self._state = _State.READY
        self._why_set_aside = ""
        self._stop_timers()
        self._keepalive = Keepalive(self._link.reactor, self._probe, self._link.abort)
        self._link.settle()
        self._outbox.start_sending()

    # Timers

    def _probe(self) -> None:
        """The server has been silent for a while. Make sure that it owes an answer."""
        if not self._outbox.is_empty:
            return
        if self._place.is_in_room_or_queue:
            self._link.send(_PROBE)
        elif self._keepalive is not None:
            # Elsewhere nothing is sent, so that the server can close an idle session.
            self._keepalive.heard()

    def _stop_timers(self) -> None:
        if self._keepalive is not None:
            self._keepalive.stop()
        if self._greeting_limit is not None and self._greeting_limit.active():
            self._greeting_limit.cancel()

    # Events for the user

    def _deliver(self, event: Event) -> None:
        match event:
            case Hello():
                self._token = event.token
                self._outbox.is_insecure = event.insecure
            case events.Bye() | events.Left("replaced") | Notice("idle"):
                self._end(event)
                return
        self._outbox.deliver(event)

    def _tell(self, event: Event) -> None:
        if self._state is not _State.CLOSED:
            with _log.failuresHandled("A session's receiver raised an error."):
                self._receive(event)

    def _end(self, last_event: Event, code: str = "lost") -> None:
        """Tell the last event, and close. If `connect` still waits, it gets `code`."""
        greeted = self._take_greeted()
        if greeted is not None and isinstance(last_event, Notice):
            greeted.errback(Refused(code, last_event.message))
        self._tell(last_event)

        quitting = None
        if isinstance(last_event, events.Bye):
            quitting = self._outbox.take_quit()
        closing = self.close()
        if quitting is not None:
            closing.chainDeferred(quitting)

    def _take_greeted(self) -> Deferred[None] | None:
        greeted = self._greeted
        self._greeted = None
        return greeted

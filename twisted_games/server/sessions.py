"""
The sessions of this process: commands go in to the hub, and events come back out.

A `Session` is one player's line to the server. It gives the hub one request at a time,
and the next only when the last is *settled*, which means that its receipt has come and
its events have been delivered. So a session's commands keep their order, each `Error`
has one cause, and a session that sends a flood has still only one request in a batch.

`Sessions` holds all of them, and delivers. Most events go to a few players, who get
them at once. An event for a crowd is only put into each session's inbox, and the
inboxes are emptied in the scheduler. No event overtakes those in an inbox.

A few commands, such as `History` and `Login`, need slow work that the lobby must not
wait for. Those go to a coroutine in `answerers` instead of the hub.
"""

from collections.abc import (
    Awaitable,
    Callable,
    Collection,
    Coroutine,
    Iterable,
    Iterator,
    Mapping,
)
from itertools import count
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from twisted.internet.defer import Deferred, DeferredLock, fail, succeed
from zope.interface import implementer

from twisted_games import events
from twisted_games.addresses import Peer
from twisted_games.commands import Command, Request, require_command
from twisted_games.events import LAST, SHUTDOWN, Error, Event, Refused, closed
from twisted_games.interfaces import IConnectionSession, Receiver
from twisted_games.lobby.batch import Message, Outcome, Receipt
from twisted_games.lobby.requests import CatchUp, Drop, Enter, Locate
from twisted_games.lobby.rooms import CROWD
from twisted_games.scheduler import TaskGroup
from twisted_games.server.backlog import Postponed
from twisted_games.server.settings import Settings

MISTAKE = Refused("server_error", "The server made a mistake, and nothing has changed.")
NOT_SAVED = Refused("not_saved", "The server could not save that. Please try again.")

#: Takes a session and its command. It returns the answer, or raises Refused.
Answerer = Callable[["Session", Any], Coroutine[Deferred[Any], Any, Event | None]]

#: The classes of the events after which a session is over.
_LAST_KINDS = {type(event) for event in LAST}


class _Unsettled(Struct):
    """One of a session's requests, and whoever waits for it."""

    request: Request
    done: Deferred[None] | None


class _LobbyStep(Struct):
    """A request that an answerer has made of the lobby, in the course of a command."""

    done: Deferred[None]
    #: A key or a password for the player. The lobby has only its hash.
    secret: str


@implementer(IConnectionSession)
class Session:
    """One player's line to the server. The methods up to `close` are `ISession`."""

    can_catch_up = True

    __slots__ = (
        "_lobby_step",
        "_owner",
        "flush",
        "id",
        "inbox",
        "is_open",
        "listening",
        "peer",
        "receive",
        "unsettled",
    )

    def __init__(
        self,
        id: int,
        owner: "Sessions",
        receive: Receiver,
        flush: Callable[[], object] | None,
    ) -> None:
        self.id = id
        self.peer: Peer | None = None
        #: Takes its events. It is None once the session has ended.
        self.receive: Receiver | None = receive
        #: Is called after each delivery. A connection then sends all of the delivery's
        #: lines in one write, and goes on with any input that waited for a receipt.
        self.flush = flush
        #: Whether it takes further commands.
        self.is_open = True
        #: False once nobody is left to read an answer, so that slow work can be
        #: dropped.
        self.listening = True
        #: Its requests, oldest first. Only the first has been submitted.
        self.unsettled: list[_Unsettled] = []
        #: Events that it shares with a crowd, and has not been given yet.
        self.inbox: tuple[Event, ...] = ()
        self._owner = owner
        self._lobby_step: _LobbyStep | None = None

    def send(self, command: Command) -> None:
        """Queue a command. Its answer comes as events."""
        if not isinstance(command, Command):
            require_command(command)
        self.request(command)

    def do(self, command: Command) -> Deferred[None]:
        """Queue a command, and fire when it is settled, or fail with Refused."""
        require_command(command)
        if not self.is_open:
            return fail(closed())
        done: Deferred[None] = Deferred()
        self.request(command, done)
        return done

    def close(self, orderly: bool = True) -> Deferred[None]:
        """End the session. Unless it is `orderly`, the latest events may be lost."""
        self.request(Drop(orderly))
        self._end()
        return succeed(None)

    def locate(self, peer: Peer | None) -> None:
        """Correct the player's address, after a proxy has said what it is."""
        self.peer = peer
        self.request(Locate(peer))

    def catch_up(self) -> None:
        """Ask for the state of the player's room, after events were skipped."""
        self.request(CatchUp())

    def request(self, request: Request, done: Deferred[None] | None = None) -> None:
        """Queue a request, unless the session is closed."""
        if self.is_open:
            self.unsettled.append(_Unsettled(request, done))
            if len(self.unsettled) == 1:
                self._owner.route(self, request)

    def ask_lobby(self, request: Request, secret: str = "") -> Deferred[None]:
        """
        For an answerer: have the lobby carry out one step of the current command.

        It fails with Refused if the lobby refuses. The lobby never sees `secret`, which
        is put into its `Account` or `Password` event on the way to the player.
        """
        done: Deferred[None] = Deferred()
        self._lobby_step = _LobbyStep(done, secret)
        self._owner.submit(self.id, request)
        return done

    def require_listening(self) -> None:
        """For an answerer: raise Refused if nobody would read its answer."""
        if not self.listening:
            raise closed()

    def give(self, event: Event) -> None:
        """Hand over one event. Whatever the receiver raises is logged."""
        receive = self.receive
        if receive is None:
            return
        if self._lobby_step is not None:
            event = _with_secret(event, self._lobby_step.secret)
        if type(event) in _LAST_KINDS and event in LAST:
            self._end()
        try:
            receive(event)
        except Exception:
            self._owner.log.failure("by a session's receiver")

    def empty_inbox(self) -> None:
        """Hand over the events that have waited."""
        inbox = self.inbox
        self.inbox = ()
        for event in inbox:
            self.give(event)

    def settle(self, refusal: Error | None) -> None:
        """Take the receipt for the request that is under way, and submit the next."""
        if self._lobby_step is not None:
            done: Deferred[None] | None = self._lobby_step.done
            self._lobby_step = None
        else:
            done = self.unsettled.pop(0).done
            if refusal is not None:
                self._owner.metrics.count_refusal(refusal.code)
            if self.unsettled:
                self._owner.route(self, self.unsettled[0].request)
            elif self.receive is None:
                self._owner.by_id.pop(self.id, None)

        if done is None:
            return
        if refusal is None:
            done.callback(None)
        else:
            done.errback(refusal.refused())

    def abandon(self) -> None:
        """Fail all that is unsettled, because the server has stopped."""
        unsettled = self.unsettled
        self.unsettled = []
        for one in unsettled:
            if one.done is not None:
                one.done.errback(closed())

    def _end(self) -> None:
        """Take no more commands or events. What is queued is still carried out."""
        self.is_open = False
        self.listening = False
        self.receive = None
        if not self.unsettled:
            self._owner.by_id.pop(self.id, None)


def _with_secret(event: Event, secret: str) -> Event:
    if isinstance(event, events.Account):
        return replace(event, key=secret)
    if isinstance(event, events.Password):
        return replace(event, password=secret)
    return event


class _StopDelay:
    """
    While a `with` block of this runs, `Sessions.stop` waits.

    Receivers and callbacks may stop the server in the middle of a delivery. The rest of
    that delivery must still reach its sessions, and so it is finished first.
    """

    def __init__(self) -> None:
        self._depth = 0
        self._waiting: list[Deferred[None]] = []

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        while self._waiting and not self._depth:
            self._waiting.pop(0).callback(None)

    async def wait(self) -> None:
        if self._depth:
            over: Deferred[None] = Deferred()
            self._waiting.append(over)
            await over


class Sessions:
    """All of this process's sessions. Their requests go to `submit`."""

    def __init__(
        self, settings: Settings, submit: Callable[[int, Request], None]
    ) -> None:
        self.submit = submit
        self.log = settings.log
        self.metrics = settings.metrics
        self.tasks = TaskGroup(settings.scheduler)
        #: A session stays here until it has ended and all its requests are settled.
        self.by_id: dict[int, Session] = {}
        #: For new sessions. In a cluster, each server has a range of its own.
        self.ids: Iterator[int] = count(1)
        #: By the class of the command.
        self.answerers: Mapping[type, Answerer] = {}
        self._answers = Postponed()
        self._stop_lock = DeferredLock()
        self.delaying_stop = _StopDelay()

    def open(
        self, receive: Receiver, flush: Callable[[], object] | None, enter: Enter
    ) -> Session:
        """Make a session, and ask the lobby to let it in."""
        session = Session(next(self.ids), self, receive, flush)
        session.peer = enter.peer
        self.by_id[session.id] = session
        session.request(enter)
        return session

    # Requests in

    def route(self, session: Session, request: Request) -> None:
        """Pass a session's next request on, to its answerer or else to the hub."""
        if type(request) in self.answerers:
            Deferred.fromCoroutine(self._answer(session, request))
        else:
            self.submit(session.id, request)

    async def _answer(self, session: Session, request: Request) -> None:
        outcome = Outcome()
        try:
            answer = await self.answerers[type(request)](session, request.checked())
        except Refused as refusal:
            if refusal.told:
                outcome.receipts.append(Receipt(session.id, refusal.as_event()))
            else:
                outcome.refuse(session.id, refusal.as_event())
        except Exception:
            self.log.failure(f"by {type(request).__name__}")
            outcome.refuse(session.id, MISTAKE.as_event())
        else:
            if answer is not None:
                outcome.messages.append(Message((session.id,), answer))
            outcome.receipts.append(Receipt(session.id))
        # An answer may be long, so sending it is charged to the asker's address.
        deliver = self._answers.add(session.id, self.deliver, outcome)
        self.tasks.call(session.peer, deliver)

    def hurry(self, sessions: Collection[int]) -> None:
        """Deliver these sessions' answers now, so that their next requests can go."""
        self._answers.hurry(sessions)

    # Events out

    def deliver(self, outcome: Outcome, cause: Peer | None = None) -> None:
        """
        Give the sessions their events, then their receipts, and then flush each once.

        Telling a crowd is charged to the address of `cause`.
        """
        with self.delaying_stop:
            # These are sets that keep their order.
            reached: dict[Session, None] = {}
            crowd: dict[int, None] = {}
            self._give_events(outcome.messages, reached, crowd)
            self._settle(outcome.receipts, reached)
            self._flush(reached)
            if crowd:
                self.tasks.run(cause, self.empty_inboxes(crowd))

    def _give_events(
        self,
        messages: list[Message],
        reached: dict[Session, None],
        crowd: dict[int, None],
    ) -> None:
        for message in messages:
            if len(message.sessions) > CROWD:
                self._put_in_inboxes(message)
                crowd.update(dict.fromkeys(message.sessions))
                continue
            for id in message.sessions:
                session = self.by_id.get(id)
                if session is not None:
                    reached[session] = None
                    if session.inbox:
                        session.empty_inbox()
                    session.give(message.event)

    def _put_in_inboxes(self, message: Message) -> None:
        for id in message.sessions:
            session = self.by_id.get(id)
            if session is not None:
                session.inbox += (message.event,)

    def _settle(self, receipts: list[Receipt], reached: dict[Session, None]) -> None:
        for receipt in receipts:
            if receipt.backoff:
                later = Outcome(receipts=[replace(receipt, backoff=0)])
                self.tasks.after(receipt.backoff, self.deliver, later)
                continue
            session = self.by_id[receipt.session]
            reached[session] = None
            if session.inbox:
                session.empty_inbox()
            session.settle(receipt.refusal)

    def empty_inboxes(self, ids: Iterable[int | None]) -> Iterator[None]:
        """Work for the scheduler: tell these sessions what has waited, one by one."""
        for id in ids:
            session = None if id is None else self.by_id.get(id)
            if session is not None and session.inbox:
                with self.delaying_stop:
                    session.empty_inbox()
                    self._flush([session])
                yield

    def _flush(self, reached: Iterable[Session]) -> None:
        for session in reached:
            if session.flush is not None:
                try:
                    session.flush()
                except Exception:
                    self.log.failure("by a session's flush")

    # Stopping

    async def stop(self, finish: Callable[[], Awaitable[None]]) -> None:
        """
        Close all sessions, after `finish` has carried out what they have already asked.

        It may be called again, and even by a receiver in the middle of a delivery.
        """
        for session in self.by_id.values():
            session.is_open = False
        await self.delaying_stop.wait()
        await self._stop_lock.run(self._stop, finish)

    async def _stop(self, finish: Callable[[], Awaitable[None]]) -> None:
        if self.tasks.is_stopped:
            return
        self._answers.hurry()
        await finish()
        self.tasks.stop()

        sessions = list(self.by_id.values())
        self.deliver(Outcome(messages=[Message(tuple(self.by_id), SHUTDOWN)]))
        for _ in self.empty_inboxes(list(self.by_id)):
            pass
        for session in sessions:
            session.abandon()

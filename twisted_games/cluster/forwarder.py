"""
A member's requests, from their sessions until their receipts come back.

A session has at most one request here, which is in one of two states:

- *Not sent* to any leader that could still carry it out. It may safely be refused.
- *Sent.* It may have been carried out, so it must wait until that is known: either its
  receipt comes, or its leader goes and `take_back` returns it to the first state.

The forwarder does no I/O, and does not know who leads. The `Member` tells it.
"""

from dataclasses import dataclass
from itertools import count
from math import inf

from msgspec import DecodeError

from twisted_games.cluster.tokens import MembersTokens
from twisted_games.codec import encode
from twisted_games.commands import Ping, Request
from twisted_games.events import (
    DELAYED,
    RECONNECT,
    RECOVERED,
    UNAVAILABLE,
    Error,
    Event,
    Hello,
    Pong,
    Refused,
    closed,
)
from twisted_games.lobby.batch import Message, Outcome, Receipt
from twisted_games.lobby.requests import CatchUp, Drop, Enter, Locate
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.server.sessions import MISTAKE, NOT_SAVED, Sessions
from twisted_games.server.settings import Settings
from twisted_games.store.postgres import messages
from twisted_games.store.postgres.messages import NOT_STORED, NumberedRequest, OutboxRow

_CLOSED = closed().as_event()
_UNREACHABLE = Error(NOT_SAVED.code, UNAVAILABLE.message)

#: Nobody would ask these again, so they are never refused for having waited.
_NEVER_REFUSED = (Drop, Locate, CatchUp)
#: While there is no leader, a new session is turned away after this long.
_ENTERING_SECONDS = 10.0
#: A leader that leaves a request unanswered for this long is in trouble.
_ANSWERING_SECONDS = 15.0
#: A person is told that their command is delayed after this long, and then this often.
_FIRST_NOTICE_SECONDS = 3.0
_NEXT_NOTICE_SECONDS = 20.0
#: A request that this many leaders have gone down with may be what brings them down.
_MOST_LEADERS_LOST = 2


@dataclass(slots=True)
class _Waiting:
    """A request that has no receipt yet."""

    numbered: NumberedRequest[Request]
    since: float
    next_notice_at: float
    #: Whether a leader has it, or may have it.
    is_sent: bool = False
    leaders_lost: int = 0


class Forwarder:
    """Takes the requests of one server's sessions, and delivers what comes back."""

    def __init__(self, settings: Settings, sessions: Sessions) -> None:
        #: Who each of this server's sessions is, as the leader last said.
        self.snapshots: dict[int, SessionSnapshot] = {}
        self._sessions = sessions
        self._clock = settings.scheduler.clock
        self._log = settings.log
        self._link_seconds = settings.metrics.link
        self._tokens = MembersTokens(settings.source)
        self._numbers = count(1)
        #: By session, in the order of their numbers.
        self._waiting: dict[int, _Waiting] = {}
        #: Those of them that go into the next message, in the same order.
        self._outgoing: dict[int, _Waiting] = {}
        #: The events and receipts that this server has made without the leader.
        self._local = Outcome()
        self._gave_up_at = -inf

    @property
    def is_idle(self) -> bool:
        """Whether every request has its receipt."""
        return not self._waiting

    @property
    def has_outgoing(self) -> bool:
        """Whether there is anything for `take_message`."""
        return bool(self._outgoing)

    @property
    def has_local_receipts(self) -> bool:
        """Whether `deliver_local` would settle a request."""
        return bool(self._local.receipts)

    @property
    def is_unanswered(self) -> bool:
        """Whether a request has waited too long, or was lately given up."""
        long_ago = self._clock.seconds() - _ANSWERING_SECONDS
        oldest = next(iter(self._waiting.values()), None)
        if oldest is not None and oldest.since < long_ago:
            return True
        return self._gave_up_at > long_ago

    # Requests out

    def submit(self, session: int, request: Request) -> None:
        """Queue a request for the leader, or settle it here if it needs none."""
        if session not in self.snapshots and type(request) is not Enter:
            self._settle_locally(session, _CLOSED)
        elif type(request) is Ping:
            self._tell_locally(session, Pong())
            self._settle_locally(session, None)
        else:
            try:
                self._forward(session, request)
            except Refused as refusal:
                self._refuse(session, refusal.as_event())
            except Exception:
                self._log.failure(f"by {type(request).__name__}")
                self._refuse(session, MISTAKE.as_event())

    def _forward(self, session: int, request: Request) -> None:
        request = self._tokens.hide(session, request.checked())
        messages.require_decodable(request)
        keys = self._tokens.reserve(session, self.snapshots.get(session))
        self._queue(session, request, keys)

    def _queue(self, session: int, request: Request, keys: tuple[str, ...]) -> None:
        numbered = NumberedRequest(next(self._numbers), session, request, keys)
        now = self._clock.seconds()
        waiting = _Waiting(numbered, now, now + _FIRST_NOTICE_SECONDS)
        self._waiting[session] = waiting
        self._outgoing[session] = waiting

    def _remove(self, session: int) -> _Waiting | None:
        self._outgoing.pop(session, None)
        return self._waiting.pop(session, None)

    def take_message(self) -> bytes:
        """Return the outgoing requests as one message. They now count as sent."""
        requests = []
        for waiting in self._outgoing.values():
            waiting.is_sent = True
            requests.append(waiting.numbered)
        self._outgoing.clear()
        return encode(requests)

    # Events in

    def deliver_row(self, row: OutboxRow) -> None:
        """Give the sessions the events and receipts of one outbox row."""
        outcome = Outcome()
        lost_answers: set[int] = set()
        for message in row.messages:
            if message.event == NOT_STORED:
                lost_answers.update(message.sessions)
            else:
                self._add_decoded(outcome, message)
        for session in lost_answers:
            self._ask_again(session)

        for session, snapshot in row.snapshots.items():
            if snapshot is None:
                self.snapshots.pop(session, None)
            else:
                self.snapshots[session] = snapshot
        for receipt in row.receipts:
            if receipt.session not in lost_answers:
                self._add_receipt(outcome, receipt)
        for session in *row.snapshots, *(one.session for one in outcome.receipts):
            if session not in self._waiting:
                self._tokens.discard_unneeded(session, self.snapshots.get(session))
        self._sessions.deliver(outcome)

    def _add_decoded(self, outcome: Outcome, message: messages.EncodedMessage) -> None:
        try:
            event = messages.decode_event(message.event)
        except DecodeError:
            # A field holds a value of the wrong type. That is a mistake in the leader's
            # code, which must not cost other sessions the rest of the row.
            self._log.failure("by decoding an event")
            return
        if type(event) is Hello:
            event = self._tokens.reveal(message.sessions[0], event)
        outcome.messages.append(Message(message.sessions, event))

    def _add_receipt(self, outcome: Outcome, receipt: Receipt) -> None:
        waiting = self._remove(receipt.session)
        if waiting is not None:
            self._link_seconds.observe(self._clock.seconds() - waiting.since)
            outcome.receipts.append(receipt)

    def _ask_again(self, session: int) -> None:
        """Queue a question under a new number, or the leader would ignore it."""
        waiting = self._remove(session)
        if waiting is not None:
            self._queue(session, waiting.numbered.request, ())

    # When the leader changes, or is missing

    def send_all_again(self) -> None:
        """Put every waiting request into the next message, under its old number."""
        self._outgoing = dict(self._waiting)

    def take_back(self) -> None:
        """
        Count every request as not sent, and give up those that have lost two leaders.

        The leader must have gone, and all of its outbox rows must have been delivered.
        """
        for session, waiting in list(self._waiting.items()):
            if not waiting.is_sent:
                continue
            waiting.is_sent = False
            waiting.leaders_lost += 1
            is_suspect = waiting.leaders_lost >= _MOST_LEADERS_LOST
            if is_suspect and not isinstance(waiting.numbered.request, _NEVER_REFUSED):
                self._give_up(session)

    def _give_up(self, session: int) -> None:
        self._gave_up_at = self._clock.seconds()
        if session in self.snapshots:
            self._refuse(session, NOT_SAVED.as_event())
        else:
            self._end(session, UNAVAILABLE)

    def refuse_unsent(self) -> None:
        """Refuse what can safely be refused, because no leader is to be had."""
        entered_before = self._clock.seconds() - _ENTERING_SECONDS
        for session, waiting in list(self._waiting.items()):
            request = waiting.numbered.request
            if waiting.is_sent or isinstance(request, _NEVER_REFUSED):
                continue
            if not isinstance(request, Enter):
                self._refuse(session, _UNREACHABLE)
            elif waiting.since < entered_before:
                self._end(session, UNAVAILABLE)

    def tell_of_delays(self) -> None:
        """Ask the people whose commands are taking long to wait."""
        now = self._clock.seconds()
        for session, waiting in self._waiting.items():
            if waiting.next_notice_at >= now:
                continue
            waiting.next_notice_at = now + _NEXT_NOTICE_SECONDS
            is_command = not isinstance(waiting.numbered.request, _NEVER_REFUSED)
            if is_command and self._is_a_persons(session):
                self._tell_locally(session, DELAYED)

    def tell_of_recovery(self) -> None:
        """Tell all people, whose clients may show a refusal or a clock that ran on."""
        people = tuple(filter(self._is_a_persons, self.snapshots))
        if people:
            self._local.messages.append(Message(people, RECOVERED))

    def _is_a_persons(self, session: int) -> bool:
        """Only a person's client asks to be paced. A program gets no such notices."""
        snapshot = self.snapshots.get(session)
        return snapshot is not None and snapshot.enter.paced

    def end_all_sessions(self) -> None:
        """Have all players connect again, because no leader knows their sessions."""
        self.snapshots.clear()
        for session in list(self._sessions.by_id):
            self._end(session, RECONNECT)

    # What this server says without the leader

    def deliver_local(self) -> None:
        """Deliver the events and receipts that this server has made itself."""
        if self._local.messages or self._local.receipts:
            outcome = self._local
            self._local = Outcome()
            self._sessions.deliver(outcome)

    def _tell_locally(self, session: int, event: Event) -> None:
        self._local.messages.append(Message((session,), event))

    def _settle_locally(self, session: int, refusal: Error | None) -> None:
        self._remove(session)
        self._tokens.discard_unneeded(session, self.snapshots.get(session))
        self._local.receipts.append(Receipt(session, refusal))

    def _refuse(self, session: int, why: Error) -> None:
        self._tell_locally(session, why)
        self._settle_locally(session, why)

    def _end(self, session: int, last_event: Event) -> None:
        self._tell_locally(session, last_event)
        self._tokens.discard_unneeded(session, None)
        if self._remove(session) is not None:
            self._local.receipts.append(Receipt(session, _CLOSED))

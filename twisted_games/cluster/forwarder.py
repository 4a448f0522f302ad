"""Between a member's hub and the database: requests go out, and letters come in."""

from collections.abc import Callable, Iterable
from math import inf

from twisted_games import commands
from twisted_games.cluster.messages import APART, Answers, Letter
from twisted_games.cluster.submissions import Submissions
from twisted_games.cluster.tokens import Secrets
from twisted_games.codec import decode_event
from twisted_games.commands import Request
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
from twisted_games.lobby.requests import Enter
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.server.sessions import MISTAKE, NOT_SAVED, Sessions
from twisted_games.server.settings import Settings

_CLOSED = Error(closed().code, closed().message)
_UNREACHABLE = Error(NOT_SAVED.code, UNAVAILABLE.message)
#: How long a new session waits for a lobby.
_ENTERING_SECONDS = 10.0
#: A leader that leaves a request unanswered for so long is in trouble.
_ANSWERING_SECONDS = 15.0


class Forwarder:
    """It knows nothing of connections, or of who leads."""

    def __init__(self, settings: Settings, sessions: Sessions) -> None:
        self.cards: dict[int, SessionSnapshot] = {}
        self.submissions = Submissions()
        #: What needs no leader. It is told at the end of the turn, after any letters.
        self.answers = Outcome()
        self._sessions = sessions
        self._log = settings.log
        self._link_seconds = settings.metrics.link
        self._seconds: Callable[[], float] = settings.scheduler.clock.seconds
        self._secrets = Secrets(settings.source)
        self._gave_up_at = -inf

    @property
    def is_unanswered(self) -> bool:
        since = self._seconds() - _ANSWERING_SECONDS
        return self.submissions.oldest() < since or self._gave_up_at > since

    def submit(self, session: int, request: Request) -> None:
        card = self.cards.get(session)
        if card is None and type(request) is not Enter:
            self._answer(session, _CLOSED)
        elif type(request) is commands.Ping:
            self._answer(session, None, Pong())
        else:
            self._forward(session, request, card)

    def _forward(
        self, session: int, request: Request, card: SessionSnapshot | None
    ) -> None:
        try:
            request = self._secrets.hide(session, request.checked())
            spares = self._secrets.spares(session, card)
            self.submissions.add(session, request, spares, self._seconds())
        except Refused as refusal:
            error = Error(refusal.code, refusal.message)
            self._answer(session, error, error)
        except Exception:
            self._log.failure(f"by {type(request).__name__}")
            self._answer(session, MISTAKE.as_event(), MISTAKE.as_event())

    def _answer(self, session: int, error: Error | None, *events: Event) -> None:
        self.submissions.remove(session)
        self._secrets.tidy(session, self.cards.get(session))
        self.answers.messages += [Message((session,), event) for event in events]
        self.answers.receipts.append(Receipt(session, error))

    def tell_answers(self) -> None:
        answers, self.answers = self.answers, Outcome()
        if answers.messages or answers.receipts:
            self._sessions.deliver(answers)

    def open_letter(self, letter: Letter, answers: Answers | None) -> None:
        outcome, now = Outcome(), self._seconds()
        if answers is None:
            self._ask_again(letter)
        apart = iter(answers.events if answers else ())
        for sessions, encoded in letter.events:
            event = decode_event(next(apart) if encoded == APART else encoded)
            if type(event) is Hello:
                event = self._secrets.reveal(sessions[0], event)
            if event is not None:  # Else the leader is of a later version.
                outcome.messages.append(Message(sessions, event))
        for session, card in letter.cards.items():
            if card is None:
                self.cards.pop(session, None)
            else:
                self.cards[session] = card
        for receipt in letter.receipts:
            if (waiting := self.submissions.remove(receipt.session)) is not None:
                self._link_seconds.observe(now - waiting.since)
                outcome.receipts.append(receipt)
        for session in (*letter.cards, *(one.session for one in outcome.receipts)):
            if session not in self.submissions.waiting:
                self._secrets.tidy(session, self.cards.get(session))
        self._sessions.deliver(outcome)

    def _ask_again(self, letter: Letter) -> None:
        """Take the questions whose answers were lost out of `letter`."""
        askers = {told[0] for told, encoded in letter.events if encoded == APART}
        for session in askers:
            self.submissions.renew(session, self._seconds())
        letter.receipts = [one for one in letter.receipts if one.session not in askers]
        letter.events = [told for told in letter.events if told[1] != APART]

    def take_back(self) -> None:
        """The leader has gone. What it has not settled was not carried out."""
        self.submissions.take_back()
        for session in self.submissions.lost_too_often():
            self._gave_up_at = self._seconds()
            if session in self.cards:
                self._answer(session, NOT_SAVED.as_event(), NOT_SAVED.as_event())
            else:
                self._end([session], UNAVAILABLE)

    def give_notice(self, is_overdue: bool) -> None:
        """See to those who have waited long."""
        now = self._seconds()
        if is_overdue:
            for session in self.submissions.refusable():
                self._answer(session, _UNREACHABLE, _UNREACHABLE)
            self._end(
                self.submissions.entering_since(now - _ENTERING_SECONDS), UNAVAILABLE
            )
        for session in self.submissions.late(now):
            if (card := self.cards.get(session)) and card.enter.paced:
                self.answers.messages.append(Message((session,), DELAYED))

    def tell_of_recovery(self) -> None:
        """People's clients may have a refusal on show, or a clock that has run on."""
        if people := [s for s, card in self.cards.items() if card.enter.paced]:
            self.answers.messages.append(Message(tuple(people), RECOVERED))

    def end_all(self) -> None:
        """The store has forgotten these sessions, so their players must come anew."""
        sessions = [*self._sessions.by_id]
        self.cards.clear()
        self._end(sessions, RECONNECT)

    def _end(self, sessions: Iterable[int], last: Event) -> None:
        for session in sessions:
            self.answers.messages.append(Message((session,), last))
            self._secrets.tidy(session, None)
            if self.submissions.remove(session) is not None:
                self.answers.receipts.append(Receipt(session, _CLOSED))

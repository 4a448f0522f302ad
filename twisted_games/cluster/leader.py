"""
The server that holds the database's lock, and so runs the lobby for all.

The leader is a `Hub` whose sessions are elsewhere. It hears their requests as
notifications from the database, also those of its own server. And it delivers nothing
itself: each commit also holds a letter for every server that has something to hear.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from time import monotonic

from msgspec import DecodeError, Raw
from msgspec.structs import replace
from psycopg.pq import PGnotify

from twisted_games.addresses import Peer
from twisted_games.cluster import messages
from twisted_games.cluster import outbox as mail
from twisted_games.cluster.answers import Answer
from twisted_games.cluster.messages import APART, Answers, Letter, Submission, read_card
from twisted_games.cluster.notifications import Listener
from twisted_games.cluster.tokens import Keys
from twisted_games.codec import encode
from twisted_games.commands import Request, Resume
from twisted_games.lobby.batch import Outcome
from twisted_games.lobby.records import Changes
from twisted_games.lobby.requests import Attach, Detach, Unknown
from twisted_games.lobby.rooms import Room
from twisted_games.lobby.snapshots import SessionSnapshot, changed_sessions
from twisted_games.server import backlog
from twisted_games.server.hub import Hub
from twisted_games.server.settings import Settings
from twisted_games.store.forgetting import deletes_an_account
from twisted_games.store.interface import StoreError, Unsavable
from twisted_games.store.postgres import servers
from twisted_games.store.postgres.connection import Connection
from twisted_games.store.postgres.servers import SESSION_BITS, Report
from twisted_games.store.postgres.store import PostgresStore

#: About what it takes a server to tell one more of a crowd.
_SECONDS_FOR_A_HEARER = 25e-6


class _Lost(BaseException):
    """
    Nobody can be told anything more, nor is it known whether a commit held.

    It is no Exception, because the hub must not roll back and try again.
    """


class Leader(Hub):
    """One term of leading, from `begin` to `resign`."""

    def __init__(
        self,
        settings: Settings,
        store: PostgresStore,
        db: Connection,
        lost: Callable[[str], None],
    ) -> None:
        super().__init__(settings)
        self.has_begun = False
        self._postgres = store
        self._lost = lost
        self._listener = Listener(
            settings.reactor, settings.scheduler, db, self._hear, lost
        )
        self._parts = mail.Parts()
        self._keys = Keys(self.lobby.batch.undo, settings.source)
        self.lobby.roster.tokens = self._keys
        #: By server: the number of its latest submission, and when that came.
        self._heard: dict[int, tuple[int, float]] = {}
        #: When a room's crowd may next be told of a player, or of a spectator.
        self._next_told: dict[tuple[str, bool], float] = {}
        #: The saved cards. The same by server, of those attached and those detached.
        self._cards: dict[int, SessionSnapshot] = {}
        self._attached: dict[int, set[int]] = {}
        self._detached: dict[int, set[int]] = {}

    def begin(self, server: int, games: str) -> None:
        """Load the lobby, and tell the others where to write. Or raise StoreError."""
        db = self._postgres.db = self._listener.db
        with self._postgres.address.explained("lead"):
            term = mail.begin_term(db)
            self._began = monotonic()
            self._channel = term.channel
            self._number = term.letter
            self.lobby.roster.guests = self._guests = term.guests
            for session, record in term.cards:
                card = read_card(record)
                self._file(session, card)
                self._keys.offer(session, card.spares)
            try:
                self.start()
            except _Lost as why:
                raise StoreError(str(why)) from None
            # So that no newcomer meets the players of a server that died long ago.
            self.reported(servers.judge(db, server), monotonic())
            mail.proclaim(db, term.channel, games)
        self.has_begun = True

    def resign(self) -> None:
        """Stop leading at once, and close the connection that holds the lock."""
        self.abandon()
        self._listener.close()

    def _hear(self, notes: list[PGnotify]) -> None:
        for note in notes:
            if message := self._parts.add(note.be_pid, note.extra):
                submissions = messages.read_submissions(message)
                server = submissions[0].session >> SESSION_BITS
                latest = self._heard.get(server, (0, 0))[0]
                self._heard[server] = max(latest, submissions[-1].number), monotonic()
                for submission in submissions:
                    if submission.number > latest:
                        self.submit(submission.session, self._request(submission))

    def _request(self, submission: Submission) -> Request:
        if submission.spares:
            self._keys.offer(submission.session, submission.spares)
        try:
            request: Request = messages.read_request(submission.request)
        except DecodeError:
            return Unknown()
        return request

    def reported(self, report: Report, asked_at: float) -> None:
        """Bring the sessions in line with their servers."""
        if asked_at < self._began:
            return
        for server in {*self._attached, *self._detached, *self._heard}:
            if self._heard.get(server, (0, 0))[1] < asked_at:  # Else it spoke since.
                self._follow(report, server)
        now = self.tasks.clock.seconds()
        self._next_told = {key: at for key, at in self._next_told.items() if at > now}

    def _follow(self, report: Report, server: int) -> None:
        attached = [*self._attached.get(server, ())]
        detached = [*self._detached.get(server, ())]
        warn = self._settings.log.warn
        if attached and (server in report.silent or server not in report.known):
            warn(f"Server {server} has gone, and its players count as dropped.")
        if server not in report.known:
            self._heard.pop(server, None)
            for session in attached + detached:
                self.submit(None, Detach(session, True))
        elif server in report.silent:
            for session in attached:
                self.submit(None, Detach(session))
        elif server in report.alive and detached:
            warn(f"Server {server} is back.")
            for session in detached:
                self.submit(None, Attach(session))

    # What it does otherwise than a lone hub

    def restore(self) -> None:
        """Also take on the sessions that the last leader had."""
        super().restore()
        self.dispatcher.detached.take_over(self._cards)
        self._keys.touched.update(self._cards)

    def carry_out(
        self, submissions: Iterable[backlog.Submission], cause: Peer | None = None
    ) -> None:
        """End the term if the database is lost in the course of a batch."""
        try:
            super().carry_out(submissions, cause)
        except _Lost as why:
            self._lost(str(why))

    def apply(self, submission: backlog.Submission) -> None:
        """Also mark the events of a request that turns out to be a question."""
        batch, players = self.lobby.batch, self.lobby.roster.by_session
        session, request = submission.session, submission.request
        changes, first = batch.change_count, len(batch.outcome.messages)
        asker = players.get(session or 0)
        super().apply(submission)
        if session is None or batch.outcome.receipts[-1].refusal is not None:
            return
        # To resume oneself sets each of one's fields to the value that it had.
        is_own_resume = type(request) is Resume and players.get(session) is asker
        if batch.change_count != changes and not is_own_resume:
            return
        told = batch.outcome.messages[first:]
        if all(message.sessions == (session,) for message in told):
            batch.outcome.messages[first:] = [Answer(m.sessions, m.event) for m in told]

    def save(self, changes: Changes | None) -> None:
        """Commit the letters that tell of the changes together with them."""
        outcome, guests = self.lobby.batch.outcome, self.lobby.roster.guests
        cards = self._changed_cards()
        letters, apart = self._letters(outcome, cards)
        if not letters and changes is None:
            return
        self._number += 1
        if changes is not None and deletes_an_account(changes):
            for letter in letters.values():
                letter.follows_a_forget = True
        answers = {}
        for server, events in apart.items():
            channel = mail.answers_channel(self._channel, server)
            answers[channel] = encode(Answers(self._number, events))
        statement = mail.enclose(
            self._number,
            {server: encode(letter) for server, letter in letters.items()},
            {s: encode(card).decode() if card else None for s, card in cards.items()},
            guests if guests != self._guests else None,
            answers,
        )
        try:
            self._postgres.commit(changes or Changes(), statement)
        except StoreError as error:
            is_connected = (
                self._postgres.db is not None and not self._postgres.db.closed
            )
            # A refusal is a letter too, so without letters nothing can go on.
            is_fatal = changes is None and not isinstance(error, Unsavable)
            if is_fatal or not (is_connected and self.has_begun):
                raise _Lost(error) from None
            raise
        for session, card in cards.items():
            self._file(session, card)
        for receipt in outcome.receipts:
            if receipt.session not in self._cards:
                self._keys.spares.pop(receipt.session, None)
        self._guests = guests
        self._keys.touched.clear()

    def deliver(self, outcome: Outcome, cause: Peer | None) -> None:
        """Do nothing, because each server reads its own letter from the database."""

    def peer_of(self, session: int | None) -> Peer | None:
        """The address on the session's card."""
        card = self._cards.get(session or 0)
        return card.enter.peer if card else None

    def submit_arrived(self, sessions: Collection[int]) -> None:
        """Read the notifications that wait on the connection."""
        self._listener.doRead()

    def call_when_crowd_is_ready(
        self, room: Room, session: int | None, function: Callable[[], None]
    ) -> None:
        """
        It cannot see how far other servers are, so it allows them their usual time.
        """
        now, players = self.tasks.clock.seconds(), [p.session for p in room.players]
        key = room.id, session in players or session is None
        at = max(now, self._next_told.get(key, now))
        self._next_told[key] = at + _SECONDS_FOR_A_HEARER * len(room.spectators)
        self.tasks.after(at - now, self.tasks.call, self.peer_of(session), function)

    def _changed_cards(self) -> dict[int, SessionSnapshot | None]:
        sessions = changed_sessions(self.lobby) | self._keys.touched
        cards = {session: self._card(session) for session in sessions}
        return {s: card for s, card in cards.items() if card != self._cards.get(s)}

    def _card(self, session: int) -> SessionSnapshot | None:
        card = self.snapshot(session) or self.lobby.detached.get(session)
        return card and replace(card, spares=self._keys.spares.get(session, ()))

    def _letters(
        self, outcome: Outcome, cards: dict[int, SessionSnapshot | None]
    ) -> tuple[dict[int, Letter], dict[int, list[Raw]]]:
        """By server: its letter, and the events that are to travel apart from it."""
        letters = defaultdict[int, Letter](Letter)
        apart = defaultdict[int, list[Raw]](list)
        for message in outcome.messages:
            sessions = message.sessions
            encoded = Raw(encode(message.event))
            if isinstance(message, Answer):
                apart[sessions[0] >> SESSION_BITS].append(encoded)
                encoded = APART
            for server in {session >> SESSION_BITS for session in sessions}:
                letters[server].events.append((sessions, encoded))
        for receipt in outcome.receipts:
            letters[receipt.session >> SESSION_BITS].receipts.append(receipt)
        for session, card in cards.items():
            letters[session >> SESSION_BITS].cards[session] = card
        return letters, apart

    def _file(self, session: int, card: SessionSnapshot | None) -> None:
        server = session >> SESSION_BITS
        if (old := self._cards.pop(session, None)) is not None:
            index = self._detached if old.is_detached else self._attached
            index[server].remove(session)
            if not index[server]:
                del index[server]
        if card is None:
            self._keys.spares.pop(session, None)
        else:
            self._cards[session] = card
            index = self._detached if card.is_detached else self._attached
            index.setdefault(server, set()).add(session)

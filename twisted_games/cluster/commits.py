"""The leader's commits, which also hold the letters that tell of them."""

from collections import defaultdict
from collections.abc import Callable

from msgspec import Raw
from msgspec.structs import replace

from twisted_games.cluster.answers import Answer, MarkingDispatcher
from twisted_games.cluster.messages import APART, Answers, Letter, read_card
from twisted_games.cluster.tokens import Keys
from twisted_games.codec import encode
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import Changes
from twisted_games.lobby.snapshots import Card, card_of
from twisted_games.server.settings import Settings
from twisted_games.server.transactions import Asked, Outcome, Transactions
from twisted_games.store.forgetting import deletes_an_account
from twisted_games.store.interface import StoreError
from twisted_games.store.postgres import mail
from twisted_games.store.postgres.servers import SESSION_BITS
from twisted_games.store.postgres.store import PostgresStore

#: The attributes of a player that a card is made from, beside those of a new one.
_ON_A_CARD = {
    "account",
    "barred",
    "key",
    "known",
    "login",
    "name",
    "paced",
    "peer",
    "queue",
    "room",
}


class _Lost(Exception):
    """Nobody can be told anything more, nor is it known whether a commit held."""


class Commits(Transactions):
    """Its outcomes hold no events: each server reads its own from the store."""

    def __init__(
        self,
        settings: Settings,
        store: PostgresStore,
        term: mail.Term,
        lost: Callable[[str], None],
    ) -> None:
        super().__init__(settings)
        roster = self.lobby.roster
        roster.tokens = self._keys = Keys(self._batch.undo, settings.source)
        roster.guests = self._guests = term.guests
        self._dispatcher = MarkingDispatcher(self.lobby)
        self._channel = term.channel
        self._postgres = store
        self._lost = lost
        self._number = term.letter
        #: The sessions whose cards may have changed, other than in the batch.
        self._touched: set[int] = set()
        #: The saved cards. The same by server, of those attached and those detached.
        self.cards: dict[int, Card] = {}
        self.attached: dict[int, set[int]] = {}
        self.detached: dict[int, set[int]] = {}
        for session, record in term.cards:
            self._file(session, card := read_card(record))
            self._keys.offer(session, card.spares)

    def offer(self, session: int, spares: tuple[str, ...]) -> None:
        self._keys.offer(session, spares)
        self._touched.add(session)

    def restore(self, now: float) -> Outcome:
        try:
            outcome = super().restore(now)
            self._dispatcher.detached.take_over(self.cards)
            self._touched.update(self.cards)
            if not self._commit(outcome):
                raise _Lost("the store cannot save")
            self._make_final(outcome)
        except _Lost as why:
            raise StoreError(str(why)) from None
        return outcome

    def carry_out(self, requests: list[Asked], now: float, date: float) -> Outcome:
        try:
            return super().carry_out(requests, now, date)
        except _Lost as why:
            self._lost(str(why))
            return Outcome()

    def _make_final(self, outcome: Outcome) -> None:
        try:
            self._save(Changes())
        except StoreError as error:
            raise _Lost(error) from None
        super()._make_final(outcome)

    def _save(self, changes: Changes) -> None:
        batch, guests = self._batch, self.lobby.roster.guests
        cards = self._changed_cards()
        letters, apart = self._letters(cards)
        if not (letters or changes):
            return
        self._number += 1
        if deletes_an_account(changes):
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
            self._postgres.commit(changes, statement)
        except StoreError as error:
            if self._postgres.db is None or self._postgres.db.closed:
                raise _Lost(error) from None
            raise
        for session, card in cards.items():
            self._file(session, card)
        for session in batch.settled:
            if session not in self.cards:
                self._keys.spares.pop(session, None)
        self._guests = guests
        self._touched.clear()
        for posted in batch.undo, batch.events, batch.settled, batch.rests:
            posted.clear()

    def _changed_cards(self) -> dict[int, Card | None]:
        lobby, sessions = self.lobby, {*self._touched}
        tables = lobby.roster.by_session, lobby.detached, self._keys.spares
        by_session = {*map(id, tables)}
        for entry in self._batch.undo:
            changed, key = entry[1:3]
            if type(changed) is Player:
                if key in _ON_A_CARD and changed.session is not None:
                    sessions.add(changed.session)
            elif id(changed) in by_session:
                sessions.add(key)
        cards = {session: self._card(session) for session in sessions}
        return {s: card for s, card in cards.items() if card != self.cards.get(s)}

    def _card(self, session: int) -> Card | None:
        lobby = self.lobby
        player = lobby.roster.by_session.get(session)
        card = card_of(lobby, player) if player else lobby.detached.get(session)
        return card and replace(card, spares=self._keys.spares.get(session, ()))

    def _letters(
        self, cards: dict[int, Card | None]
    ) -> tuple[dict[int, Letter], dict[int, list[Raw]]]:
        """By server: its letter, and the events that are to travel apart from it."""
        batch, letters = self._batch, defaultdict[int, Letter](Letter)
        apart = defaultdict[int, list[Raw]](list)
        for addressed in batch.events:
            sessions, event = addressed
            encoded = Raw(encode(event))
            if isinstance(addressed, Answer):
                apart[sessions[0] >> SESSION_BITS].append(encoded)
                encoded = APART
            for server in {session >> SESSION_BITS for session in sessions}:
                letters[server].events.append((sessions, encoded))
        for session, error in batch.settled.items():
            letters[session >> SESSION_BITS].settled[session] = error
        for session, seconds in batch.rests.items():
            letters[session >> SESSION_BITS].rests[session] = seconds
        for session, card in cards.items():
            letters[session >> SESSION_BITS].cards[session] = card
        return letters, apart

    def _file(self, session: int, card: Card | None) -> None:
        server = session >> SESSION_BITS
        if (old := self.cards.pop(session, None)) is not None:
            index = self.detached if old.is_detached else self.attached
            index[server].remove(session)
            if not index[server]:
                del index[server]
        if card is None:
            self._keys.spares.pop(session, None)
        else:
            self.cards[session] = card
            index = self.detached if card.is_detached else self.attached
            index.setdefault(server, set()).add(session)

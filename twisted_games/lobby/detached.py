"""
Sessions that are open on a server which the lobby cannot reach.

Their players count as dropped. Their cards are kept, so that they can be attached
again without a word from them: when their server is back, or to a new leader's lobby.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from twisted_games.events import BEHIND, RECONNECT, Left, Named, Notice, Refused
from twisted_games.lobby import matchmaking
from twisted_games.lobby.arrivals import Arrivals
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import PERSON, TRANSIENT, Player, player_id
from twisted_games.lobby.recap import recap
from twisted_games.lobby.requests import Detach, Drop
from twisted_games.lobby.seating import watchers
from twisted_games.lobby.snapshots import SessionSnapshot, snapshot_of
from twisted_games.names import likenesses

_LAPSED = Notice(
    "lapsed", "The server was out of reach so long that your place is gone."
)


class Detached:
    def __init__(self, lobby: Lobby, arrivals: Arrivals) -> None:
        self._lobby = lobby
        self._arrivals = arrivals
        self._roster = lobby.roster
        self._tell = lobby.batch.tell

    def detach(self, request: Detach) -> None:
        lobby, session = self._lobby, request.session
        if (player := self._roster.by_session.get(session)) is not None:
            lobby.detached[session] = replace(
                snapshot_of(lobby, player), is_detached=True
            )
            self._arrivals.drop(player, Drop(orderly=False))
        if request.for_good:
            lobby.detached.discard(session)

    def attach(self, session: int) -> None:
        lobby = self._lobby
        if (card := lobby.detached.get(session)) is None:
            return
        lobby.detached.discard(session)
        if (player := self._player(session, card)) is None:
            return
        self._arrivals.take_back(player, session, card.enter)
        if player.room is not None:
            self._tell([player], BEHIND, *recap(lobby, player))
            lobby.settle_in(player, player.room)
        self._mend(player, card)

    def take_over(self, cards: Mapping[int, SessionSnapshot]) -> None:
        """The sessions have heard all that was saved, so they are told only changes."""
        lobby, attached = self._lobby, dict[Player, SessionSnapshot]()
        for session, card in cards.items():
            if card.is_detached:
                lobby.detached[session] = card
            elif (player := self._player(session, card)) is not None:
                self._arrivals.connect(player, session, card.enter)
                attached[player] = card
        for room in lobby.rooms.by_id.values():
            room.watchers = watchers(room)
        for player, card in attached.items():
            if (place := player.room) is not None:
                if player.missed is not None:  # The game has been updated.
                    anew = [place.event()] if place.match is None else []
                    self._tell([player], player.missed[0], *anew)
                if player in place.players:
                    lobby.absences.someone_came(player, place)
                    lobby.settle_in(player, place)
            self._mend(player, card)

    def _player(self, session: int, card: SessionSnapshot) -> Player | None:
        """Whom the session may be again. If nobody, it has been told so."""
        lobby, player = self._lobby, self._roster.by_key.get(card.key)
        if player is not None and player.session is not None:
            lobby.batch.tell_session(session, Left("replaced"))
            return None
        if why := lobby.rooms.set_aside.get(card.key):
            # As at a restart, its client keeps the token, and asks again.
            for event in Notice("set_aside", why), RECONNECT:
                lobby.batch.tell_session(session, event)
            return None
        if player is None and self._may_be_made(card):
            return self._make(session, card)
        if player is not None and lobby.accounts.vouches_for(player):
            return player
        if card.game or card.queue:
            lobby.batch.tell_session(session, Left("logged_out"))
        self._arrivals.enter(session, card.enter)
        guest = self._roster.by_session[session]
        self._tell([guest], Named(guest.name))
        return None

    def _may_be_made(self, card: SessionSnapshot) -> bool:
        lobby = self._lobby
        if not card.account:
            return player_id(card.key) not in lobby.accounts.by_id
        account = lobby.accounts.by_id.get(card.account)
        return account is not None and card.login in account.logins

    def _make(self, session: int, card: SessionSnapshot) -> Player:
        roster, name = self._roster, card.name
        kind = TRANSIENT if card.enter.transient else PERSON
        is_taken = not roster.by_name.keys().isdisjoint(likenesses(name))
        if not card.account and (is_taken or self._lobby.accounts.has_name_like(name)):
            name = roster.made_up_name(kind)
            self._lobby.batch.tell_session(session, Named(name))
        player = roster.add(name, kind, card.key)
        if card.account:
            roster.log_in(player, card.account, name, card.login)
        player.known, player.barred = card.known, card.barred
        return player

    def _mend(self, player: Player, card: SessionSnapshot) -> None:
        """Give back a place in a queue, or say that a place is gone."""
        missed, player.missed = player.missed, None
        if player.room is not None:
            return
        if card.queue is not None:
            try:
                matchmaking.queue_again(self._lobby, player, card.queue, card.stands_by)
            except Refused:
                self._tell([player], Left("closed"))
        elif card.game and missed is not None and isinstance(missed[0], Left):
            self._tell([player], missed[0])
        elif card.game:
            self._tell([player], _LAPSED, Left("left"))

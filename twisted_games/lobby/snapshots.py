"""
Sessions as values, so that they can outlive the link to the lobby, or the lobby itself.

In a cluster, a session is on one server and the lobby on another. A `SessionSnapshot`
holds what the store's rooms do not say about a session, such as a guest's name or a
place in a queue. With it the session can be given its player again, while its
connection stays open and its client does nothing. That is needed in two cases:

- The session's server is out of reach. The session is *detached*: its player counts as
  dropped, and the lobby keeps a snapshot with which to attach it again.
- The leader has failed. The new leader restores the rooms from the store, and then
  takes over every session from the snapshots that the old leader saved.

A lone server uses a snapshot only to tell code outside the lobby who a session is.
"""

from collections.abc import Mapping

from msgspec.structs import replace

from twisted_games.events import BEHIND, RECONNECT, Left, Named, Notice, Refused
from twisted_games.lobby import matchmaking
from twisted_games.lobby.arrivals import Arrivals
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import PERSON, TRANSIENT, enter_request, player_id
from twisted_games.lobby.queries import recap
from twisted_games.lobby.requests import Detach, Drop, SessionSnapshot
from twisted_games.lobby.rooms import Player, Room
from twisted_games.lobby.seating import watchers_event
from twisted_games.lobby.undo import FieldChange, ItemChange

__all__ = ["DetachedSessions", "SessionSnapshot", "changed_sessions", "snapshot_of"]

#: The fields of a player that are in a snapshot, and can change during a session.
_SNAPSHOT_FIELDS = {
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
_PLACE_IS_GONE = Notice(
    "lapsed", "The server was out of reach so long that your place is gone."
)


def snapshot_of(lobby: Lobby, player: Player) -> SessionSnapshot:
    """Describe a connected player's session as it is now."""
    queue = player.queue
    return SessionSnapshot(
        key=player.key,
        name=player.name,
        enter=enter_request(player, player.token),
        account=player.account,
        login=player.login,
        known=player.known,
        queue=queue,
        stands_by=queue is not None and lobby.standby.get(queue) is player,
        game=player.room.game.name if player.room else "",
        barred=player.barred,
    )


def changed_sessions(lobby: Lobby) -> set[int]:
    """Find in the undo log the sessions whose snapshots this batch may have changed."""
    sessions = set()
    for entry in lobby.batch.undo:
        if isinstance(entry, FieldChange) and entry.name in _SNAPSHOT_FIELDS:
            if isinstance(entry.target, Player) and entry.target.session is not None:
                sessions.add(entry.target.session)
        elif isinstance(entry, ItemChange) and (
            entry.table is lobby.roster.by_session or entry.table is lobby.detached
        ):
            sessions.add(entry.key)
    return sessions


class DetachedSessions:
    """Parts sessions from their players, and joins them again by their snapshots."""

    def __init__(self, lobby: Lobby, arrivals: Arrivals) -> None:
        self._lobby = lobby
        self._arrivals = arrivals
        self._roster = lobby.roster
        self._batch = lobby.batch

    def detach(self, request: Detach) -> None:
        """Drop a session's player. Keep a snapshot, unless the session is gone."""
        lobby = self._lobby
        player = self._roster.by_session.get(request.session)
        if player is not None:
            snapshot = replace(snapshot_of(lobby, player), is_detached=True)
            lobby.detached[request.session] = snapshot
            self._arrivals.drop(player, Drop(orderly=False))
        if request.for_good:
            lobby.detached.discard(request.session)

    def attach(self, session: int) -> None:
        """Give a detached session its player again, and tell it what it has missed."""
        lobby = self._lobby
        snapshot = lobby.detached.get(session)
        if snapshot is None:
            return
        lobby.detached.discard(session)
        player = self._find_player(session, snapshot)
        if player is None:
            return
        self._arrivals.reconnect(player, session, snapshot.enter)
        if player.room is not None:
            self._batch.tell([player], BEHIND, *recap(lobby, player))
            lobby.after_return(player, player.room)
        self._restore_place(player, snapshot)

    def take_over(self, snapshots: Mapping[int, SessionSnapshot]) -> None:
        """
        Connect the last leader's sessions to a lobby that has just been restored.

        They have heard all that was saved, so they get no recap, but only what changes.
        """
        connected: dict[Player, SessionSnapshot] = {}
        for session, snapshot in snapshots.items():
            if snapshot.is_detached:
                self._lobby.detached[session] = snapshot
                continue
            player = self._find_player(session, snapshot)
            if player is not None:
                self._arrivals.connect(player, session, snapshot.enter)
                connected[player] = snapshot

        # This waits until all are connected, or rooms would be told of false absences.
        for room in self._lobby.rooms.by_id.values():
            room.watchers = watchers_event(room)
        for player, snapshot in connected.items():
            if player.room is not None:
                self._continue_in_room(player, player.room)
            self._restore_place(player, snapshot)

    def _continue_in_room(self, player: Player, room: Room) -> None:
        if player.missed is not None:  # Restoring found that the game has been updated.
            self._batch.tell([player], player.missed.event)
            if room.match is None:
                self._batch.tell([player], room.event())
        if player in room.players:
            self._lobby.absences.player_arrived(player, room)
            self._lobby.after_return(player, room)

    def _find_player(self, session: int, snapshot: SessionSnapshot) -> Player | None:
        """
        Return the player whom the session may be again, who is made anew if need be.

        If there is none, the session has been ended here, or has become a new guest.
        """
        lobby = self._lobby
        player = self._roster.by_key.get(snapshot.key)
        if player is not None and player.session is not None:
            self._batch.tell_session(session, Left("replaced"))
            return None
        if snapshot.key in lobby.rooms.set_aside:
            # As after a restart, its client keeps the token, and tries again.
            why = lobby.rooms.set_aside[snapshot.key]
            self._batch.tell_session(session, Notice("set_aside", why))
            self._batch.tell_session(session, RECONNECT)
            return None
        if player is None and self._may_recreate(snapshot):
            return self._recreate(session, snapshot)
        if player is not None and lobby.accounts.may_return(player):
            return player

        # Its login has ended in the meantime.
        if snapshot.game or snapshot.queue:
            self._batch.tell_session(session, Left("logged_out"))
        self._arrivals.enter(session, snapshot.enter)
        guest = self._roster.by_session[session]
        self._batch.tell_session(session, Named(guest.name))
        return None

    def _may_recreate(self, snapshot: SessionSnapshot) -> bool:
        accounts = self._lobby.accounts
        if snapshot.account:
            return accounts.has_login(snapshot.account, snapshot.login)
        # A guest must not get the id of an account that was made with their token.
        return player_id(snapshot.key) not in accounts.by_id

    def _recreate(self, session: int, snapshot: SessionSnapshot) -> Player:
        name = snapshot.name
        kind = TRANSIENT if snapshot.enter.transient else PERSON
        is_taken = bool(self._roster.with_name_like(name))
        is_registered = self._lobby.accounts.has_name_like(name)
        if not snapshot.account and (is_taken or is_registered):
            name = self._roster.made_up_name(kind)
            self._batch.tell_session(session, Named(name))
        player = self._roster.add(name, kind, snapshot.key)
        if snapshot.account:
            self._roster.log_in(player, snapshot.account, name, snapshot.login)
        player.known = snapshot.known
        player.barred = snapshot.barred
        return player

    def _restore_place(self, player: Player, snapshot: SessionSnapshot) -> None:
        """Put the player back in their queue, or tell them that their place is gone."""
        missed = player.missed
        player.missed = None
        if player.room is not None:
            return
        if snapshot.queue is not None:
            try:
                matchmaking.queue_again(
                    self._lobby, player, snapshot.queue, snapshot.stands_by
                )
            except Refused:
                self._batch.tell([player], Left("closed"))
        elif snapshot.game:
            if missed is not None and isinstance(missed.event, Left):
                self._batch.tell([player], missed.event)
            else:
                self._batch.tell([player], _PLACE_IS_GONE, Left("left"))

"""
Players coming and going: sessions that open, close and resume, and players' names.

A session is one connection, and a player may outlive it. A person is in one of these
states:

connected  A session speaks for them. Every new session gets a new guest, unless it
           brings the token of a player who is already here.
away       Their session has closed, and their name or place is kept. `absences.py` says
           for how long. A session that shows their token makes them connected again.
gone       They have quit, or their time has run out. They are no longer in the roster.

A player has at most one session. If a second shows their token, the first is told that
it has been replaced.
"""

from msgspec.structs import replace

from twisted_games import commands
from twisted_games.events import (
    BEHIND,
    PROTOCOL,
    REVISION,
    Bye,
    Hello,
    Left,
    Named,
    Notice,
    Refused,
)
from twisted_games.lobby import chat
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.matchmaking import require_may_leave_room
from twisted_games.lobby.players import PERSON, TRANSIENT, enter_request, player_id
from twisted_games.lobby.queries import recap, remind_of_seats
from twisted_games.lobby.requests import CatchUp, Drop, Enter, Locate
from twisted_games.lobby.rooms import Player, Room, RoomMatch
from twisted_games.names import name_key


class Arrivals:
    """Handles the requests that join sessions to players, and part them again."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._roster = lobby.roster
        self._batch = lobby.batch
        self._game_names = tuple(game.name for game in lobby.games.values())

    # Coming

    def enter(self, session: int, request: Enter) -> None:
        """Give a session its token's player or a new guest, and bring it up to date."""
        lobby = self._lobby
        key = self._roster.tokens.key(request.token) if request.token else ""
        player = lobby.player_by_key(key)
        if player is not None:
            self.reconnect(player, session, request)
        elif self._is_key_reserved(key):
            player = self._new_guest(session, request, None)
        else:
            player = self._new_guest(session, request, request.token)

        self._batch.tell([player], self._hello(player), *recap(lobby, player))
        if key in lobby.rooms.set_aside:
            self._batch.tell([player], Notice("set_aside", lobby.rooms.set_aside[key]))
        if player.missed and player.missed.batch >= player.first_unheard_batch:
            self._batch.tell([player], player.missed.event)
        player.missed = None
        player.first_unheard_batch = 0
        if player.room is not None:
            lobby.after_return(player, player.room)

    def _is_key_reserved(self, key: str) -> bool:
        """Whether a new guest with this key would be taken for somebody else."""
        return (
            key in self._lobby.rooms.set_aside
            or key in self._roster.by_key
            or player_id(key) in self._lobby.accounts.by_id
        )

    def _new_guest(self, session: int, request: Enter, token: str | None) -> Player:
        kind = TRANSIENT if request.transient else PERSON
        guest = self._roster.create(kind, token or self._roster.tokens.new(session))
        self.connect(guest, session, request)
        self._lobby.bans.check_newcomer(guest)
        return guest

    def connect(self, player: Player, session: int, request: Enter) -> None:
        """Make the session the player's. This tells nobody."""
        self._roster.set_session(player, session)
        player.peer = request.peer
        player.paced = request.paced
        player.admin = request.admin
        player.level = request.level
        player.insecure = request.insecure
        player.muted_as = tuple(sorted({*player.muted_as, *request.muted_as}))
        player.token = player.token or request.token or ""
        self._lobby.deadlines.cancel("absence", player.key)
        if player.account:
            self._lobby.visits.note(player)

    def reconnect(self, player: Player, session: int, request: Enter) -> None:
        """Connect a player who is already here, and tell their room or old session."""
        if player.session != session:
            if player.session is not None:
                self._batch.tell_session(player.session, Left("replaced"))
            player.password_given_at = None
        room = player.room
        if player.away and room is not None and player in room.players:
            self._lobby.before_return(player, room)
            self.connect(player, session, request)
            self._lobby.absences.player_arrived(player, room)
        else:
            self.connect(player, session, request)

    def resume(self, current: Player, command: commands.Resume) -> None:
        """Carry out RESUME: `current`'s session goes to the player with that token."""
        session = _session_of(current)
        key = self._roster.tokens.key(command.token)
        if key not in self._roster.by_key:
            # The token will be refused, but its kicks and mutes pass to this guest.
            current.former_id = player_id(key)
        if self._lobby.person_by_token(command.token) is not current:
            require_may_leave_room(current)
            self._lobby.step_away(current)
            self._lobby.remove(current)
        self.enter(session, self._enter_again(current, command.token))

    def _enter_again(self, player: Player, token: str | None) -> Enter:
        """The request by which a session becomes somebody else. A mute goes with it."""
        muted_as = self._lobby.bans.muted_ids(player)
        return replace(enter_request(player, token), muted_as=muted_as)

    def _hello(self, player: Player) -> Hello:
        return Hello(
            PROTOCOL,
            player.name,
            player.token,
            self._game_names,
            REVISION,
            account=bool(player.account),
            insecure=player.insecure,
            last_command_id=player.last_command_id,
        )

    # While connected

    def locate(self, player: Player, request: Locate) -> None:
        """Note the address that a proxy has given, and whether it is barred."""
        player.peer = request.peer
        self._lobby.bans.check_newcomer(player)

    def catch_up(self, player: Player, request: CatchUp) -> None:
        """Send a recap to a session that has skipped some of its events."""
        self._batch.tell([player], BEHIND, *recap(self._lobby, player))

    def greet(self, player: Player, command: commands.Json) -> None:
        """Carry out JSON: a program is here, which needs a `Hello` that it can read."""
        player.paced = False
        self._batch.tell([player], self._hello(player))

    def pace(self, player: Player, command: commands.Pace) -> None:
        """Carry out PACE: a person is here, so bots in their room take their time."""
        player.paced = True
        remind_of_seats(self._lobby, player)

    def renew_token(self, player: Player) -> None:
        """Replace the player's token. The caller must save any membership again."""
        self._batch.changes.members[player.key] = None
        self._roster.renew_token(player)
        self._batch.tell([player], self._hello(player), *recap(self._lobby, player))

    # Names

    def rename(self, player: Player, command: commands.Name | commands.Rename) -> None:
        """Carry out NAME or /RENAME, of which only /RENAME is allowed in a room."""
        room = player.room
        if room is not None and isinstance(command, commands.Name):
            raise Refused("busy", "In a room, change your name with /RENAME.")
        if room is not None and room.playing and player in room.players:
            raise Refused("busy", "You can change your name when the match is over.")
        if player.account and name_key(command.name) == name_key(player.name):
            self._batch.tell([player], Named(player.name))
            return
        if self._lobby.accounts.has_name_like(command.name):
            raise Refused("name_taken", f"The name {command.name} is registered.")
        if self._roster.is_still_to_be_made_up(command.name):
            # After a restart, the guests' numbers would go on from this one.
            raise Refused("name_taken", f"The name {command.name} is reserved.")
        if player.account:
            raise Refused("busy", "An account keeps its name. To be a guest: /LOGOUT")
        paid_until = chat.charge(
            self._lobby, player, player.renames_paid_until, "changing your name"
        )

        self._claim_name(command.name, player)
        player.renames_paid_until = paid_until
        self._roster.rename(player, command.name)
        self._batch.tell([player], Named(player.name))
        if room is not None:
            self._batch.save_member(player, room)
            self._lobby.seating.announce_identity(player, room)

    def _claim_name(self, name: str, claimant: Player) -> None:
        """Take a name from absent players who have no use for it, or raise Refused."""
        lobby = self._lobby
        holders = self._roster.with_name_like(name) - {claimant}
        for holder in holders:
            has_no_place = holder.away and holder.room is None
            if not has_no_place and not lobby.absences.has_abandoned_a_match(holder):
                raise Refused("name_taken", f"The name {name} is taken.")
        for holder in holders:
            if holder.room is None:
                lobby.remove(holder)
            else:  # Their seat is still kept, and its match keeps the old name.
                self._roster.rename(holder, self._roster.made_up_name(holder.kind))
                self._batch.save_member(holder, holder.room)

    # Going

    def quit(self, player: Player, command: commands.Quit) -> None:
        """Carry out QUIT: the player leaves the server, and the session ends."""
        self._lobby.visits.note(player)
        self._lobby.step_away(player)
        self._batch.tell([player], Bye())
        self._lobby.remove(player)

    def sign_out(self, player: Player, command: commands.SignOut) -> None:
        """Have the player leave the server, while the session stays as a new guest."""
        session = _session_of(player)
        self._lobby.visits.note(player)
        self._lobby.step_away(player)
        self._lobby.remove(player)
        self.enter(session, self._enter_again(player, None))

    def become_guest(self, player: Player) -> None:
        """Give a session whose login has ended a new guest. Its seat is kept."""
        session = _session_of(player)
        room = player.room
        if room is not None or player.queue is not None:
            self._batch.tell([player], Left("logged_out"))
        if room and (room.is_relying_on(player) or room.keeps_seat_of(player)):
            self.drop(player, Drop())
        else:
            self._lobby.remove(player)
        guest = self._new_guest(session, self._enter_again(player, None), None)
        self._batch.tell([guest], Named(guest.name), self._hello(guest))
        if guest.muted_as:
            self._batch.tell([guest], chat.MUTED)

    def drop(self, player: Player, request: Drop) -> None:
        """Part a player from a session that has closed. Any name or place is kept."""
        lobby = self._lobby
        room = player.room
        # After a log-out, the page comes back for a muted guest on another connection.
        may_come_back = player.known or bool(player.muted_as)
        if room is None and (player.queue is not None or not may_come_back):
            lobby.visits.note(player)
            lobby.remove(player)
            return
        if player.account:
            lobby.visits.note(player)

        # Leaving a room must be saved, which can fail. So even with no grace the player
        # leaves through a deadline, which is tried again until it succeeds.
        self._roster.set_session(player, None)
        player.first_unheard_batch = self._batch.number if request.orderly else 0
        lobby.absences.begin(player)
        if room is None:
            return
        if player not in room.players:
            lobby.seating.announce_watchers(room)
        elif not lobby.absences.has_run_out(player):
            self._batch.tell(room.members, lobby.absences.presence(player, room))

    def check_absence(self, player: Player) -> None:
        """Act on an "absence" deadline: remove the player, if their time is over."""
        lobby = self._lobby
        room = player.room
        if room is not None:
            lobby.absences.review(room)
        if not lobby.absences.has_run_out(player):
            is_overdue = lobby.absences.has_kept_others_waiting(player)
            if is_overdue and room is not None and room.match is None:
                self._appoint_acting_host(room)
            lobby.absences.track(player)
            return

        leavers = [player]
        if room and room.match and player in room.active_players:
            leavers = self._take_out_of_match(player, room, room.match)
        for leaver in leavers:
            if not leaver.account:
                lobby.visits.note(leaver)
            lobby.remove(leaver, by_choice=False)

    def _take_out_of_match(
        self, player: Player, room: Room, match: RoomMatch
    ) -> list[Player]:
        """
        See that no absent player wins because this one is removed first.

        Returns the players to remove. One who goes alone departs by being removed.
        """
        absences = self._lobby.absences
        if absences.ends_with_no_winner(room):
            self._lobby.referee.stop(room, match, "left")
            return [player]
        leavers = [one for one in room.active_players if absences.has_run_out(one)]
        if len(leavers) > 1:
            seats = [match.seats[leaver] for leaver in leavers]
            self._lobby.referee.depart(room, match, seats, "left")
        return leavers

    def _appoint_acting_host(self, room: Room) -> None:
        """Let somebody who is connected host a waiting room, until its host is back."""
        room.absent_host = room.absent_host or room.host
        room.host = next(one for one in room.players if one.session is not None)
        self._lobby.seating.announce(room, "", room.host)
        self._lobby.absences.review(room)


def _session_of(player: Player) -> int:
    assert player.session is not None, "the player must be connected"
    return player.session

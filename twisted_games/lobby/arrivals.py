"""Players coming and going: arrivals, names, drops and returns."""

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
from twisted_games.lobby.matchmaking import require_no_place
from twisted_games.lobby.players import PERSON, TRANSIENT, Player, player_id
from twisted_games.lobby.queries import remind
from twisted_games.lobby.recap import recap
from twisted_games.lobby.requests import CatchUp, Drop, Enter, Locate
from twisted_games.lobby.rooms import Room
from twisted_games.lobby.snapshots import as_before
from twisted_games.names import name_key


class Arrivals:
    """Commands like the lobby's, for the players themselves."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._roster = lobby.roster
        self._batch = lobby.batch
        self._games = tuple(game.name for game in lobby.games.values())

    def enter(self, session: int, request: Enter) -> None:
        lobby, token = self._lobby, request.token
        key = self._roster.tokens.key(token) if token else ""
        player, aside = self._holder(key), lobby.rooms.set_aside.get(key)
        if player is None:
            spoken_for = aside or key in self._roster.by_key
            if spoken_for or player_id(key) in lobby.accounts.by_id:
                token = None
            player = self._new_guest(session, request, token)
        else:
            self.take_back(player, session, request)
        self._batch.tell([player], self._hello(player), *recap(lobby, player))
        if aside:
            self._batch.tell([player], Notice("set_aside", aside))
        if player.missed and player.missed[1] >= player.heard_until:
            self._batch.tell([player], player.missed[0])
        player.missed, player.heard_until = None, 0
        if player.room is not None:
            lobby.settle_in(player, player.room)

    def _holder(self, key: str) -> Player | None:
        """A token ends with the login that it belongs to."""
        player = self._roster.by_key.get(key)
        return player if player and self._lobby.accounts.vouches_for(player) else None

    def _new_guest(self, session: int, request: Enter, token: str | None) -> Player:
        token = token or self._roster.tokens.new(session)
        player = self._roster.create(TRANSIENT if request.transient else PERSON, token)
        self.connect(player, session, request)
        self._lobby.bans.check_newcomer(player)
        return player

    def take_back(self, player: Player, session: int, request: Enter) -> None:
        room, was_away = player.room, player.away
        if was_away and room is not None and player in room.players:
            self._lobby.absences.end(player, room)
        elif not was_away and player.session != session:
            self._batch.tell([player], Left("replaced"))
        if player.session != session:
            player.proved_at = None
        self.connect(player, session, request)
        if was_away and room is not None and player in room.players:
            self._lobby.absences.someone_came(player, room)

    def connect(self, player: Player, session: int, request: Enter) -> None:
        self._roster.move(player, session)
        player.peer, player.paced = request.peer, request.paced
        player.admin, player.level = request.admin, request.level
        player.insecure = request.insecure
        player.token = player.token or request.token or ""
        player.muted_as = request.muted_as
        self._lobby.deadlines.set(player.key, None)
        if player.account:
            self._lobby.visits.note(player)

    def has_heard(self, player: Player) -> None:
        """The player has spoken since `missed` was told, so it did reach them."""
        if player.missed and player.missed[1] < self._batch.number:
            player.missed = None

    def locate(self, player: Player, request: Locate) -> None:
        player.peer = request.peer
        self._lobby.bans.check_newcomer(player)

    def catch_up(self, player: Player, request: CatchUp) -> None:
        self._batch.tell([player], BEHIND, *recap(self._lobby, player))

    def greet(self, player: Player, command: commands.Json) -> None:
        player.paced = False
        self._batch.tell([player], self._hello(player))

    def pace(self, player: Player, command: commands.Pace) -> None:
        player.paced = True
        remind(self._lobby, player)

    def name(self, player: Player, command: commands.Name) -> None:
        if player.room is not None:
            raise Refused("busy", "In a room, change your name with /RENAME.")
        self.rename(player, command)

    def rename(self, player: Player, command: commands.Name | commands.Rename) -> None:
        room = player.room
        if room is not None and room.playing and player in room.players:
            raise Refused("busy", "You can change your name when the match is over.")
        accounts = self._lobby.accounts
        if player.account and name_key(command.name) == name_key(player.name):
            self._batch.tell([player], Named(player.name))
            return
        if accounts.has_name_like(command.name):
            raise Refused("name_taken", f"The name {command.name} is registered.")
        if player.account:
            raise Refused("busy", "An account keeps its name. To be a guest: /LOGOUT")
        clock = chat.clock_after(
            self._lobby, player, player.rename_clock, "changing your name"
        )
        self._claim(command.name, player)
        player.rename_clock = clock
        self._roster.rename(player, command.name)
        self._batch.tell([player], Named(player.name))
        if room is not None:
            self._batch.save_member(player, room)
            self._lobby.seating.introduce(player, room)

    def _claim(self, name: str, claimant: Player) -> None:
        """Take a name from those who are away and have no use for it, or refuse."""
        lobby, holders = self._lobby, self._roster.holders(name) - {claimant}
        for holder in holders:
            has_no_place = holder.away and holder.room is None
            if not (has_no_place or lobby.absences.has_abandoned_a_match(holder)):
                raise Refused("name_taken", f"The name {name} is taken.")
        for holder in holders:
            if holder.room is None:
                lobby.remove(holder)
            else:  # Their seat is still kept, and its match keeps the old name.
                self._roster.rename(holder, self._roster.made_up_name(holder.kind))
                self._batch.save_member(holder, holder.room)

    def find(self, token: str) -> Player:
        """The person whose token this is."""
        player = self._holder(key := self._roster.tokens.key(token))
        if player is None:
            self._lobby.rooms.require_not_set_aside(key)
        if player is None or player.kind != PERSON:
            raise Refused("unknown_token", "That token is unknown, or has run out.")
        return player

    def resume(self, current: Player, command: commands.Resume) -> None:
        """Give `current`'s session to the player who has the token."""
        session, token = current.session, command.token
        if (key := self._roster.tokens.key(token)) not in self._roster.by_key:
            current.former_id = player_id(key)  # Although the token is refused.
        if self.find(token) is not current:
            require_no_place(current)
            self._lobby.step_away(current)
            self._lobby.remove(current)
        assert session is not None
        self.enter(session, self._same_session(current, token))

    def sign_out(self, player: Player, command: commands.SignOut) -> None:
        session = player.session
        assert session is not None
        self._lobby.visits.note(player)
        self._lobby.step_away(player)
        self._lobby.remove(player)
        self.enter(session, self._same_session(player, None))

    def _same_session(self, player: Player, token: str | None) -> Enter:
        """How the player's session enters as somebody else. A mute goes with it."""
        muted_as = self._lobby.bans.mutes_of(player)
        return replace(as_before(player, token), muted_as=muted_as)

    def renew_token(self, player: Player) -> None:
        """The caller saves the player's place again."""
        self._batch.changes.members[player.key] = None
        self._roster.renew_token(player)
        self._batch.tell([player], self._hello(player), *recap(self._lobby, player))

    def become_guest(self, player: Player) -> None:
        """The player's login has ended. Their seat is kept, as after a drop."""
        session, room = player.session, player.room
        assert session is not None
        if room is not None or player.queue is not None:
            self._batch.tell([player], Left("logged_out"))
        if room is not None and (room.holds(player) or room.keeps_seat_of(player)):
            self.drop(player, Drop())
        else:
            self._lobby.remove(player)
        guest = self._new_guest(session, self._same_session(player, None), None)
        self._batch.tell([guest], Named(guest.name), self._hello(guest))

    def quit(self, player: Player, command: commands.Quit) -> None:
        self._lobby.visits.note(player)
        self._lobby.step_away(player)
        self._batch.tell([player], Bye())
        self._lobby.remove(player)

    def drop(self, player: Player, request: Drop) -> None:
        """The player's session has closed. Their place is kept a while."""
        room, lobby = player.room, self._lobby
        is_gone = room is None and (player.queue or not player.known)
        if is_gone or player.account:
            lobby.visits.note(player)
        if is_gone:
            lobby.remove(player)
            return
        # Leaving a room must be saved, which can fail. So even with no grace it
        # goes through a deadline, which is tried again.
        self._roster.move(player, None)
        player.heard_until = self._batch.number if request.orderly else 0
        lobby.absences.begin(player)
        if room is not None and player not in room.players:
            lobby.seating.count_watchers(room)
        elif room is not None and not lobby.absences.is_over(player):
            self._batch.tell(room.members, lobby.absences.presence(player, room))

    def lapse(self, player: Player) -> None:
        """The deadline of a player who is away has come."""
        lobby, room = self._lobby, player.room
        if room is not None:
            lobby.absences.review(room)
        if not lobby.absences.is_over(player):
            if (
                room
                and not room.match
                and lobby.absences.has_kept_others_waiting(player)
            ):
                self._stand_in_for_host(room)
            lobby.absences.watch(player)
            return
        gone = [player]
        if room and room.match and player in room.active:
            if lobby.absences.ends_with_no_winner(room):
                lobby.referee.stop(room, room.match, "left")
            else:
                gone = [other for other in room.active if lobby.absences.is_over(other)]
                if len(gone) > 1:
                    seats = [room.match.seats[other] for other in gone]
                    lobby.referee.depart(room, room.match, seats, "left")
        for other in gone:
            if not other.account:
                lobby.visits.note(other)
            lobby.remove(other, by_choice=False)

    def _stand_in_for_host(self, room: Room) -> None:
        """Somebody who is connected hosts, until the host is back."""
        room.absent_host = room.absent_host or room.host
        room.host = next(p for p in room.players if p.session is not None)
        self._lobby.seating.announce(room, "", room.host)
        self._lobby.absences.review(room)

    def _hello(self, player: Player) -> Hello:
        return Hello(
            PROTOCOL,
            player.name,
            player.token,
            self._games,
            REVISION,
            account=bool(player.account),
            insecure=player.insecure,
            last_command_id=player.last_command_id,
        )

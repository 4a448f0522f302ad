"""Players coming and going: arrivals, names, drops and returns."""

from twisted_games import commands
from twisted_games.events import (
    PROTOCOL,
    REVISION,
    Bye,
    Hello,
    Left,
    Named,
    Notice,
    Presence,
    Refused,
)
from twisted_games.lobby.absences import heir
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.matchmaking import require_no_place
from twisted_games.lobby.players import PERSON, TRANSIENT, Player, token_key
from twisted_games.lobby.recap import recap
from twisted_games.lobby.requests import Drop, Enter, Locate


class Arrivals:
    """Commands like the lobby's, for the players themselves."""

    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._roster = lobby.roster
        self._batch = lobby.batch
        self._games = tuple(game.name for game in lobby.games.values())

    def enter(self, session: int, request: Enter) -> None:
        token = request.token
        key = token_key(token) if token else ""
        player, aside = (
            self._roster.by_key.get(key),
            self._lobby.rooms.set_aside.get(key),
        )
        if player is None:
            kind = TRANSIENT if request.transient else PERSON
            player = self._roster.create(kind, None if aside else token)
            self._roster.move(player, session)
        else:
            self._take_back(player, session)
            player.token = token or ""
        player.peer, player.paced = request.peer, request.paced
        self._batch.tell([player], self._hello(player), *recap(self._lobby, player))
        if aside:
            self._batch.tell([player], Notice("set_aside", aside))
        if player.missed and player.missed[1] >= player.heard_until:
            self._batch.tell([player], player.missed[0])
        player.missed, player.heard_until = None, 0
        if player.room is not None:
            self._lobby.seating.count_watchers(player.room)
            if player in player.room.asked:  # Apart, since a start must be saved.
                self._lobby.deadlines.set(player.room.id, self._batch.now)

    def has_heard(self, player: Player) -> None:
        """The player has spoken since `missed` was told, so it did reach them."""
        if player.missed and player.missed[1] < self._batch.number:
            player.missed = None

    def locate(self, player: Player, request: Locate) -> None:
        player.peer = request.peer

    def greet(self, player: Player, command: commands.Json) -> None:
        player.paced = False
        self._batch.tell([player], self._hello(player))

    def pace(self, player: Player, command: commands.Pace) -> None:
        player.paced = True

    def name(self, player: Player, command: commands.Name) -> None:
        if player.room is not None:
            raise Refused("busy", "In a room, change your name with /RENAME.")
        self.rename(player, command)

    def rename(self, player: Player, command: commands.Name | commands.Rename) -> None:
        room, seating = player.room, self._lobby.seating
        if room is not None and room.playing and player in room.players:
            raise Refused("busy", "You can change your name when the match is over.")
        for absent_holder in self._roster.claim(command.name, player):
            self.remove(absent_holder)
        self._roster.rename(player, command.name)
        self._batch.tell([player], Named(player.name))
        if room is not None:
            self._batch.save_member(player, room)
            seating.count_watchers(room)
            if player in room.players:
                seating.announce(room, "", player)
            if player in room.asked:
                self._batch.tell(room.members, room.requests())

    def find(self, asker: Player, token: str) -> Player:
        """The person whose token this is."""
        player = self._roster.by_key.get(key := token_key(token))
        if player is None:
            self._lobby.rooms.require_not_set_aside(key)
        return self._lobby.misses.require(
            asker,
            player if player and player.kind == PERSON else None,
            "unknown_token",
            "That token is unknown, or has run out.",
        )

    def resume(self, current: Player, command: commands.Resume) -> None:
        """Give `current`'s session to the player who has the token."""
        session, token = current.session, command.token
        if self.find(current, token) is not current:
            require_no_place(current)
            self.remove(current)
        assert session is not None
        self.enter(session, Enter(current.peer, False, token, current.paced))

    def sign_out(self, player: Player, command: commands.SignOut) -> None:
        session = player.session
        assert session is not None
        self.remove(player)
        transient = player.kind == TRANSIENT
        self.enter(session, Enter(player.peer, transient, None, player.paced))

    def quit(self, player: Player, command: commands.Quit) -> None:
        self._lobby.withdraw(player)
        self._batch.tell([player], Bye())
        self.remove(player)

    def drop(self, player: Player, request: Drop) -> None:
        """The player's session has closed. Their place is kept a while."""
        room, lobby = player.room, self._lobby
        if room is None and (player.queue or not player.known):
            self.remove(player)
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
        room, absences = player.room, self._lobby.absences
        if not absences.is_over(player):
            late = absences.grace_ends(player) <= self._batch.now
            if late and room is not None and (host := heir(player, room)):
                room.host = host  # The seat is kept, as in a slow game.
                self._lobby.seating.announce(room, "", host)
            absences.watch(player)
            return
        gone = [player]
        if room is not None and room.match is not None and player in room.active:
            gone = [other for other in room.active if absences.is_over(other)]
            if len(gone) > 1:
                seats = [room.match.seats[other] for other in gone]
                self._lobby.referee.depart(room, room.match, seats, "left")
        for other in gone:
            self.remove(other, by_choice=False)

    def remove(self, player: Player, by_choice: bool = True) -> None:
        """Take the player off the server, and out of any match."""
        self._lobby.withdraw(player, by_choice)
        self._lobby.deadlines.set(player.key, None)
        self._roster.remove(player)

    def _hello(self, player: Player) -> Hello:
        return Hello(PROTOCOL, player.name, player.token, self._games, REVISION)

    def _take_back(self, player: Player, session: int) -> None:
        room, was_away = player.room, player.away
        seated = room is not None and player in room.players
        if was_away and room is not None and seated:
            self._batch.tell(room.members, Presence(player.name, True))
            match, active = room.match, room.active
            if match and player in active and room.is_deserted:
                stood = self._batch.now - max(other.away_since for other in active)
                self._lobby.clocks.give_back(room, match, stood)
        elif not was_away and player.session != session:
            self._batch.tell([player], Left("replaced"))
        self._roster.move(player, session)
        self._lobby.deadlines.set(player.key, None)
        if was_away and room is not None and seated:
            self._lobby.absences.someone_came(player, room)

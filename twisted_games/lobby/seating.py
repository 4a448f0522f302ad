"""Putting players into rooms and taking them out, with all that follows from it."""

from twisted_games.engine.catalogue import sizes
from twisted_games.engine.rules import Rules
from twisted_games.events import Change, Left
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.players import Player, Roster
from twisted_games.lobby.referee import Referee
from twisted_games.lobby.rooms import Directory, Room, RoomMatch


class Seating:
    """The steps that the lobby's commands share. It checks nothing: they have."""

    def __init__(
        self,
        batch: Batch,
        roster: Roster,
        rooms: Directory,
        deadlines: Deadlines,
        referee: Referee,
    ) -> None:
        self._batch = batch
        self._roster = roster
        self._rooms = rooms
        self._deadlines = deadlines
        self._referee = referee

    def open(
        self, game: type[Rules], options: dict[str, str], players: tuple[Player, ...]
    ) -> Room:
        room = self._rooms.add(game, options)
        room.host, room.players = players[0], players
        for player in players:
            player.room = room
        return room

    def seat(self, player: Player, room: Room) -> None:
        player.room = room
        room.players += (player,)
        self.announce(room, "joined", player)

    def announce(self, room: Room, change: Change, player: Player) -> None:
        self._batch.tell(room.members, room.event(change, player.name))

    def _release(self, player: Player, room: Room) -> None:
        player.room = None
        if room.match is not None:
            self._batch.changes.members[player.key] = None
        if player.is_bot:
            self._roster.remove(player)

    def exit(self, player: Player, room: Room, change: Change) -> None:
        self._release(player, room)
        if player not in room.players:
            room.spectators = without(room.spectators, player)
            return
        match, seat = room.match, room.active_seat(player)
        room.players = without(room.players, player)
        room.asked = without(room.asked, player)
        people = [other for other in room.players if not other.is_bot]
        if match is not None:
            self._unseat(player, room, match, seat)
        if not people or (match is None and player is room.host):
            self._close(room)
            return
        if player is room.host:
            room.host = people[0]
        if seat is None:
            self.announce(room, change, player)
            self.rematch_if_agreed(room)

    def _unseat(
        self, player: Player, room: Room, match: RoomMatch, seat: int | None
    ) -> None:
        self._batch.undo.append((setattr, match, "seats", match.seats))
        match.seats = {p: s for p, s in match.seats.items() if p is not player}
        if seat is not None:
            self._referee.depart(room, match, seat, "left")

    def _close(self, room: Room) -> None:
        if room.match is not None:
            if room.playing:
                self._referee.stop(room, room.match, "left")
            self._batch.changes.rooms[room.id] = None
        self._batch.tell(room.members, Left("closed"))
        for member in room.members:
            self._release(member, room)
        room.host, room.players, room.spectators = None, (), ()
        self._rooms.remove(room)
        self._deadlines.set(room.id, None)

    def rematch_if_agreed(self, room: Room) -> None:
        players = room.players
        agreed = all(player.is_bot or player in room.asked for player in players)
        if agreed and len(players) in sizes(room.game):
            room.players, room.asked = players[1:] + players[:1], ()
            self._referee.start(room)


def without(players: tuple[Player, ...], player: Player) -> tuple[Player, ...]:
    return tuple(other for other in players if other is not player)

"""Putting players into rooms and taking them out, with all that follows from it."""

from twisted_games.engine.catalogue import sizes
from twisted_games.engine.rules import Rules
from twisted_games.events import Change, Left, Rematch, Watchers
from twisted_games.lobby.absences import Absences
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.players import Player, Roster, without
from twisted_games.lobby.referee import Referee
from twisted_games.lobby.rooms import Directory, Room, RoomMatch
from twisted_games.lobby.tally import counting

_WATCHERS_NAMED = 50
_WATCHERS_INTERVAL = 1.0


def watchers(room: Room) -> Watchers:
    names = [player.name for player in room.spectators if not player.away]
    return Watchers(len(names), tuple(names[:_WATCHERS_NAMED]))


class Seating:
    """The steps that the lobby's commands share. It checks nothing: they have."""

    def __init__(
        self,
        batch: Batch,
        roster: Roster,
        rooms: Directory,
        deadlines: Deadlines,
        absences: Absences,
        referee: Referee,
    ) -> None:
        self._batch = batch
        self._roster = roster
        self._rooms = rooms
        self._deadlines = deadlines
        self._absences = absences
        self._referee = referee

    # In

    def open(
        self, game: type[Rules], options: dict[str, str], players: tuple[Player, ...]
    ) -> Room:
        room = self._rooms.add(game, options)
        room.host, room.players, room.opened = players[0], players, self._batch.date
        for player in players:
            self._admit(player, room)
        return room

    def seat(self, player: Player, room: Room) -> None:
        """The player may be one of its spectators."""
        watched = player.room is room
        self._admit(player, room)
        room.players += (player,)
        room.spectators.discard(player)
        self.announce(room, "joined", player)
        if watched:
            self.count_watchers(room)

    def add_spectator(self, player: Player, room: Room) -> None:
        self._admit(player, room)
        self._rooms.add_spectator(room, player)

    def substitute(self, old: Player, new: Player, room: Room) -> None:
        """Give a seat to a player of the same account, and so of the same id."""

        def changed(player: Player) -> Player:
            return new if player is old else player

        room.players = tuple(map(changed, room.players))
        room.asked = tuple(map(changed, room.asked))
        room.draw_offers = tuple(map(changed, room.draw_offers))
        room.host = room.host and changed(room.host)
        room.absent_host = room.absent_host and changed(room.absent_host)
        if (match := room.match) is not None:
            self._batch.undo.append((setattr, match, "seats", match.seats))
            match.seats = {changed(p): seat for p, seat in match.seats.items()}
        self._admit(new, room)
        new.chat = old.chat
        self._release(old)

    def _admit(self, player: Player, room: Room) -> None:
        player.room, player.known, player.missed = room, True, None
        self._batch.save_member(player, room)

    # News

    def announce(self, room: Room, change: Change, player: Player) -> None:
        """Save the room, and tell its members who is in it."""
        self._batch.save_room(room)
        self._batch.tell(room.members, room.event(change, player.name))

    def introduce(self, player: Player, room: Room) -> None:
        """Tell the room of a member's new name, or that they are no longer a guest."""
        self.count_watchers(room)
        if player in room.players and not room.playing:
            self.announce(room, "", player)
        if player in room.asked:
            self._batch.tell(room.members, room.requests())

    def count_watchers(self, room: Room) -> None:
        """Tell the room who is watching: now, or when it may next be told."""
        now = self._batch.now
        if now < room.watchers_due:
            self._deadlines.set(room.code, room.watchers_due)
            return
        if (counted := watchers(room)) != room.watchers:
            room.watchers, room.watchers_due = counted, now + _WATCHERS_INTERVAL
            self._batch.tell(room.members, counted)

    def send_out(self, player: Player, reason: str) -> None:
        """Tell a player why they are out of a room, now or on their return."""
        player.missed = Left(reason), self._batch.number
        self._batch.tell([player], Left(reason))

    def rematch_if_agreed(self, room: Room) -> None:
        """In a slow game they need not be connected, as the clock gives them time."""
        players = room.players
        for person in [player for player in players if not player.is_bot]:
            if person not in room.asked or (person.away and not room.is_slow):
                return
        if len(players) in sizes(room.game):
            if room.arranged:
                room.arranged = False
            else:
                room.players = players[1:] + players[:1]
            room.asked = ()
            self._referee.start(room)

    def withdraw_requests(self, room: Room) -> None:
        """Those who asked for a rematch asked for one with other seats."""
        if room.asked:
            room.asked = ()
            self._batch.tell(room.members, Rematch(()))

    # Out

    def exit(
        self, player: Player, room: Room, change: Change, by_choice: bool = True
    ) -> None:
        self._release(player)
        if player not in room.players:
            room.spectators.discard(player)
            if not player.away:  # Else the room has been told.
                self.count_watchers(room)
            return
        match, seat, hosted = room.match, room.active_seat(player), player is room.host
        room.players = without(room.players, player)
        people = [other for other in room.players if not other.is_bot]
        if match is not None:
            self._unseat(player, room, match, seat)
        is_real_host = hosted and room.absent_host is None
        closing = (
            is_real_host and match is None and (by_choice or room.closes_with_host)
        )
        if closing or not people:
            self.close(room)
            return
        if hosted:
            room.host = min(people, key=lambda person: person.away)
        if room.absent_host in (player, room.host):
            room.absent_host = None
        self._absences.review(room)
        self.withdraw_requests(room)
        if seat is None:
            self.announce(room, change, player)
        elif hosted:
            self.announce(room, "", player)
        else:
            self._batch.save_room(room)

    def _release(self, player: Player) -> None:
        player.room, player.chat = None, ()
        self._batch.changes.members[player.key] = None
        if player.is_bot:
            self._roster.remove(player)
        elif player.away:  # They are kept a while, to be told on their return.
            self._absences.begin(player)

    def _unseat(
        self, player: Player, room: Room, match: RoomMatch, seat: int | None
    ) -> None:
        if match.end is not None and player in match.seats:  # They may join again.
            room.tally = counting(room.tally, match, {player: match.seats[player]})
        self._batch.undo.append((setattr, match, "seats", match.seats))
        match.seats = {p: s for p, s in match.seats.items() if p is not player}
        if seat is not None:
            self._referee.depart(room, match, [seat], "left")

    def close(self, room: Room) -> None:
        if room.match is not None and room.playing:
            self._referee.stop(room, room.match, "left")
        self._batch.save_room(room)
        for member in room.members:
            self.send_out(member, "closed")
            self._release(member)
            room.spectators.discard(member)
        room.host, room.players = None, ()
        self._rooms.remove(room)
        self._deadlines.set(room.id, None)
        self._deadlines.set(room.code, None)

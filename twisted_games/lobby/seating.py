"""
Who is in a room: putting players in, taking them out, and the commands that do so.

Every change of a room's members goes through `Seating`, which does all that follows
from it: it saves the room, tells the members, finds a leaving host's heir, takes a
leaver out of the running match, and closes a room that has no person left.

The methods that take a command check it, and may raise Refused. The others check
nothing. Their callers must have checked that the change is allowed.
"""

from twisted_games import commands
from twisted_games.engine.catalogue import sizes
from twisted_games.engine.rules import Rules
from twisted_games.events import Change, Left, Refused, Watchers
from twisted_games.lobby.absences import Absences
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.players import Roster
from twisted_games.lobby.referee import Referee
from twisted_games.lobby.rooms import (
    Directory,
    MissedEvent,
    Player,
    Room,
    RoomMatch,
    without,
)
from twisted_games.text import clean

#: A `Watchers` event counts every spectator, but names only this many.
_WATCHERS_NAMED = 50
#: A room gets at most one `Watchers` event in this many seconds.
_WATCHERS_INTERVAL = 1.0
#: A room remembers this many of the players whom it has kicked.
_KICKS_REMEMBERED = 1000


def watchers_event(room: Room) -> Watchers:
    """List the room's spectators who are connected."""
    names = [spectator.name for spectator in room.spectators if not spectator.away]
    return Watchers(len(names), tuple(names[:_WATCHERS_NAMED]))


class Seating:
    """Changes the members of rooms, and starts their matches."""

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

    # Starting a match

    def start(self, host: Player, command: commands.Start) -> None:
        """Carry out START, by which the host begins the room's first match."""
        room = host.require_hosted_room()
        if room.match is not None:
            raise Refused("busy", "This room has already started. Ask for a rematch.")
        _require_enough_players(room)
        self._referee.start(room)

    def rematch(self, player: Player, command: commands.Rematch) -> None:
        """Carry out REMATCH. The next match starts when every person has asked."""
        room = player.require_room()
        if player not in room.players:
            raise Refused("not_playing", "Only players can ask for a rematch.")
        if room.match is None or room.match.end is None:
            raise Refused("busy", "Ask for a rematch when a match is over.")
        _require_enough_players(room)
        if player in room.rematch_requests:
            self._batch.tell([player], room.rematch_event())
        else:
            room.rematch_requests += (player,)
            self._batch.save_room(room)
            self._batch.tell(room.members, room.rematch_event())
        self.start_rematch_if_agreed(room)

    def start_rematch_if_agreed(self, room: Room) -> None:
        """Start the next match if every person has asked for it, and is there."""
        for player in room.players:
            if player.is_bot:
                continue
            if player not in room.rematch_requests:
                return
            if player.session is None and not room.is_slow:
                return  # Only the clock of a slow game gives them time to come back.
        if len(room.players) not in sizes(room.game):
            return
        if room.seats_arranged:
            room.seats_arranged = False
        else:
            room.players = room.players[1:] + room.players[:1]
        room.rematch_requests = ()
        self._referee.start(room)

    def _cancel_rematch_requests(self, room: Room) -> None:
        """The seats have changed, so this is not the rematch that was asked for."""
        if room.rematch_requests:
            room.rematch_requests = ()
            self._batch.tell(room.members, room.rematch_event())

    # The host's commands

    def kick(self, host: Player, command: commands.Kick) -> None:
        """Carry out KICK: a player or a spectator is sent out, and may not return."""
        room = host.require_hosted_room()
        target = _other_member(room, host, command.name)
        if room.playing and target in room.players:
            raise Refused("busy", "A player cannot be kicked during a match.")
        if target is room.absent_host:
            raise Refused("not_host", f"You host only until {target.name} is back.")

        if not target.is_bot:
            room.kicked = (*room.kicked, target.id)[-_KICKS_REMEMBERED:]
        self._batch.save_room(room)
        self._tell_why_out(target, "kicked")
        if target in room.spectators:
            # No announcement follows a spectator's going, but the host needs an answer.
            self._batch.tell([host], room.event())
        self.remove(target, room, "kicked")

    def change_host(self, host: Player, command: commands.Host) -> None:
        """Carry out HOST, by which the host gives that role to another person."""
        room = host.require_hosted_room()
        new_host = _other_member(room, host, command.name)
        if new_host.is_bot or new_host not in room.players:
            raise Refused("bad_arguments", "Only a person who has a seat can host.")
        room.host = new_host
        if new_host is room.absent_host:
            room.absent_host = None
        self.announce(room, "", new_host)
        self._absences.review(room)

    def swap_seats(self, host: Player, command: commands.Seat) -> None:
        """Carry out SEAT: a player changes places with the one in the given seat."""
        room = host.require_hosted_room()
        if room.playing:
            raise Refused("busy", "Seats cannot change during a match.")
        name = clean(command.name)
        player = room.member_named(name)
        players = list(room.players)
        if player is None or player not in players:
            raise Refused("bad_arguments", f"No player here is called {name}.")
        if command.number not in range(len(players)):
            raise Refused("bad_arguments", f"The seats are 0 to {len(players) - 1}.")

        players[players.index(player)] = players[command.number]
        players[command.number] = player
        room.players = tuple(players)
        room.seats_arranged = room.match is not None
        self._cancel_rematch_requests(room)
        self.announce(room, "", player)

    # Coming in

    def open(
        self, game: type[Rules], options: dict[str, str], players: tuple[Player, ...]
    ) -> Room:
        """Make a room that the first player hosts. Nobody is told of it yet."""
        room = self._rooms.add(game, options)
        room.host = players[0]
        room.players = players
        room.opened = self._batch.date
        for player in players:
            self._admit(player, room)
        return room

    def add_player(self, player: Player, room: Room) -> None:
        """Give the next seat to a player who is in no room, or is watching this one."""
        was_watching = player.room is room
        self._admit(player, room)
        room.players += (player,)
        room.remove_spectator(player)
        self.announce(room, "joined", player)
        if was_watching:
            self.announce_watchers(room)

    def add_spectator(self, player: Player, room: Room) -> None:
        """Let a player watch. The caller tells them, and calls `announce_watchers`."""
        self._admit(player, room)
        self._rooms.add_spectator(room, player)

    def substitute(self, old: Player, new: Player, room: Room) -> None:
        """
        Give all that `old` has in the room to another player of the same account.

        The two have the same name and id, so the room is neither told nor saved.
        """

        def swapped(player: Player) -> Player:
            return new if player is old else player

        room.players = tuple(map(swapped, room.players))
        room.rematch_requests = tuple(map(swapped, room.rematch_requests))
        room.draw_offers = tuple(map(swapped, room.draw_offers))
        room.undo_requests = tuple(map(swapped, room.undo_requests))
        if room.host is old:
            room.host = new
        if room.absent_host is old:
            room.absent_host = new
        if room.match is not None:
            seats = {swapped(player): seat for player, seat in room.match.seats.items()}
            self._batch.undo.assign(room.match, "seats", seats)
        self._admit(new, room)
        new.chat = old.chat
        self._release(old)

    def _admit(self, player: Player, room: Room) -> None:
        player.room = room
        player.known = True
        player.missed = None
        self._batch.save_member(player, room)

    # Telling the members

    def announce(self, room: Room, change: Change, player: Player) -> None:
        """Save the room, and tell its members what has happened to `player`."""
        self._batch.save_room(room)
        self._batch.tell(room.members, room.event(change, player.name))

    def announce_identity(self, player: Player, room: Room) -> None:
        """Tell the room of a member's new name, or that they are no longer a guest."""
        self.announce_watchers(room)
        if player in room.players and not room.playing:
            self.announce(room, "", player)
        if player in room.rematch_requests:
            self._batch.tell(room.members, room.rematch_event())

    def announce_watchers(self, room: Room) -> None:
        """Tell the room who is watching if that has changed: now, or when it may be."""
        now = self._batch.now
        if now < room.watchers_due:
            self._deadlines.set("watchers", room.id, room.watchers_due)
            return
        watchers = watchers_event(room)
        if watchers != room.watchers:
            room.watchers = watchers
            room.watchers_due = now + _WATCHERS_INTERVAL
            self._batch.tell(room.members, watchers)

    def _tell_why_out(self, player: Player, reason: str) -> None:
        """Tell a player why they are out of their room: now, or on their return."""
        player.missed = MissedEvent(Left(reason), self._batch.number)
        self._batch.tell([player], Left(reason))

    # Going out

    def remove(
        self, player: Player, room: Room, change: Change, by_choice: bool = True
    ) -> None:
        """Take a member out of the room and its match. Only the others are told."""
        self._release(player)
        if player in room.players:
            self._remove_player(player, room, change, by_choice)
        else:
            room.remove_spectator(player)
            if not player.away:  # Otherwise the room was told when they dropped.
                self.announce_watchers(room)

    def _remove_player(
        self, player: Player, room: Room, change: Change, by_choice: bool
    ) -> None:
        was_host = player is room.host
        was_playing = room.active_seat(player) is not None
        room.players = without(room.players, player)
        if room.match is not None:
            self._unseat(player, room, room.match)

        # A room that has had no match goes with its real host, unless they timed out.
        is_given_up = was_host and room.absent_host is None and room.match is None
        if not room.people or (is_given_up and (by_choice or room.closes_with_host)):
            self.close(room)
            return

        if was_host:
            connected = [person for person in room.people if not person.away]
            room.host = (connected or room.people)[0]
        if room.absent_host in (player, room.host):
            room.absent_host = None
        self._absences.review(room)
        self._cancel_rematch_requests(room)
        if not was_playing:
            self.announce(room, change, player)
        elif was_host:
            self.announce(room, "", player)
        else:  # The match's new state has told of the departure.
            self._batch.save_room(room)

    def _unseat(self, player: Player, room: Room, match: RoomMatch) -> None:
        seats = dict(match.seats)
        seat = seats.pop(player, None)
        if seat is None:  # They joined after this match.
            return
        if match.end is not None:  # Their result is kept, since they may join again.
            room.tally = match.added_to(room.tally, {player: seat})
        self._batch.undo.assign(match, "seats", seats)
        if match.is_playing(seat):
            self._referee.depart(room, match, [seat], "left")

    def close(self, room: Room) -> None:
        """Stop the room's match, send every member out, and delete the room."""
        if room.match is not None and room.playing:
            self._referee.stop(room, room.match, "left")
        self._batch.save_room(room)
        for member in room.members:
            self._tell_why_out(member, "closed")
            self._release(member)
            room.remove_spectator(member)
        room.host = None
        room.players = ()
        self._rooms.remove(room)
        self._deadlines.cancel("clock", room.id)
        self._deadlines.cancel("rematch", room.id)
        self._deadlines.cancel("watchers", room.id)

    def _release(self, player: Player) -> None:
        """The reverse of `_admit`. The caller takes the player off the room's lists."""
        player.room = None
        player.chat = ()
        self._batch.changes.members[player.key] = None
        if player.is_bot:
            self._roster.remove(player)
        elif player.away:  # They are kept for a while, to be told on their return.
            self._absences.begin(player)


def _other_member(room: Room, host: Player, name: str) -> Player:
    name = clean(name)
    member = room.member_named(name)
    if member is None or member is host:
        raise Refused("bad_arguments", f"Nobody else here is called {name}.")
    return member


def _require_enough_players(room: Room) -> None:
    allowed = sizes(room.game)
    present = len(room.players)
    if present not in allowed:
        needed = next((size for size in allowed if size > present), allowed[-1])
        why = f"This game needs {needed} players, and has {present}."
        raise Refused("not_enough_players", why)

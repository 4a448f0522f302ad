"""
How long a place is kept for a player who is away, and for how many such players.

Being away costs nothing while nobody is waiting for you. So in a match, the *grace* (a
setting, in seconds) runs only while the absent player is to move and another person is
connected and waiting. It starts afresh whenever that situation begins again. In a slow
game there is no grace, since the clock takes its place.

The other times only clear away what has been abandoned:

- A match with none of its people connected ends after a day, with no winner.
- A seat in a waiting room is kept for 15 minutes.
- A name, a spectator's place, or a seat after a match is kept for the grace.

Each absent player has an "absence" deadline. Code that changes who is connected or who
is to move calls `review`, which keeps those deadlines up to date. A deadline is never
late but may be early, so `Arrivals.check_absence` asks `has_run_out` before it acts.

Places for absent players take memory, and anybody can leave one behind. So their number
is limited for each address, and for the whole server.
"""

from math import ceil, inf
from typing import NamedTuple

from twisted_games.addresses import address_key
from twisted_games.events import Presence
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.players import PERSON, Roster
from twisted_games.lobby.rooms import AbsenceGroup, Kept, Player, Room, without

WAITING_ROOM_SECONDS = 15 * 60
ABANDONED_MATCH_SECONDS = 24 * 3600


class AbsenceLimits(NamedTuple):
    """How many places of each kind may be kept. A limit of 0 means no limit."""

    in_all: int
    per_address: int


class Absences:
    """Keeps the deadlines of the players who are away, and tells their rooms."""

    def __init__(
        self,
        batch: Batch,
        roster: Roster,
        deadlines: Deadlines,
        grace: float,
        limits: AbsenceLimits,
    ) -> None:
        self.limits = limits
        self._batch = batch
        self._roster = roster
        self._deadlines = deadlines
        self._grace = grace

    # Going and coming

    def begin(self, player: Player) -> None:
        """Start counting for a player who has gone, or lost their room while away."""
        player.away_since = self._batch.now
        player.awaited_since = None
        self._roster.set_absence_groups(player, ())
        if _kept_for(player) == "name" and self.full_group(player, "name"):
            # Too many are away, and this player loses no seat by going at once.
            player.away_since -= self._grace

        room = player.room
        if room is not None and player in room.players:
            self.review(room, because_of=player)
        else:
            self.track(player)

    def player_arrived(self, player: Player, room: Room) -> None:
        """
        Update a room in which a connected player has taken a seat, or is back in one.

        That player is told nothing here. The caller tells them how the room stands.
        """
        if room.absent_host is player:
            room.host = player
            room.absent_host = None
            self._batch.tell(without(room.members, player), room.event("", player.name))
        self.review(room, because_of=player)

    def review(self, room: Room, because_of: Player | None = None) -> None:
        """
        Start or stop the grace of each absent player, and tell the room of that.

        `because_of` is a player who has just come or gone. The caller sends the events
        that are about that player, and those that are for them.
        """
        for player in room.players:
            if not player.away:
                continue
            was_awaited = player.awaited_since is not None
            is_awaited = _is_awaited(player, room)
            if is_awaited != was_awaited:
                player.awaited_since = self._batch.now if is_awaited else None
                if room.playing and player is not because_of:
                    hearers = [one for one in room.members if one is not because_of]
                    self._batch.tell(hearers, self.presence(player, room))
            self.track(player)

    def track(self, player: Player) -> None:
        """Count an absent player against the limits, and set their deadline."""
        self._roster.set_absence_groups(player, _groups(player, _kept_for(player)))
        when = min(self.kept_until(player), self._grace_ends(player))
        self._deadlines.set("absence", player.key, None if when == inf else when)

    def presence(self, player: Player, room: Room) -> Presence:
        """Say that a player is away and, if it is soon, when they lose their seat."""
        is_not_needed = player in room.active_people and player.awaited_since is None
        if room.is_slow or is_not_needed:
            return Presence(player.name, False)
        seconds_left = max(0, ceil(self.kept_until(player) - self._batch.now))
        return Presence(player.name, False, seconds_left)

    # How long

    def kept_until(self, player: Player) -> float:
        """When an absent player will lose their place if nothing changes, or inf."""
        room = player.room
        if player.kind != PERSON:
            return player.away_since
        if room is None or player not in room.players:
            return player.away_since + self._grace
        if room.match is None:
            return self._kept_until_in_waiting_room(player, room)
        if room.playing:
            return self._kept_until_in_match(player, room)
        match_ended = room.match.deadline
        return max(player.away_since, match_ended) + (room.slow_clock or self._grace)

    def _kept_until_in_waiting_room(self, player: Player, room: Room) -> float:
        if room.closes_with_host:
            return player.away_since + self._grace
        seconds = max(WAITING_ROOM_SECONDS, self._grace)
        if not room.is_slow:
            return player.away_since + seconds

        # The players of a slow game come and go, so the time counts from the last.
        if room.is_attended:
            return inf
        if any(other.account for other in room.players):
            seconds = max(seconds, room.slow_clock)
        return max(other.away_since for other in room.players) + seconds

    def _kept_until_in_match(self, player: Player, room: Room) -> float:
        if room.is_slow:
            return inf
        people = room.active_people
        if player not in people:  # They are out, and only watch the rest.
            return player.away_since + self._grace
        if all(person.away for person in people):
            last_left = max(person.away_since for person in people)
            return last_left + ABANDONED_MATCH_SECONDS
        return self._grace_ends(player)

    def _grace_ends(self, player: Player) -> float:
        if player.awaited_since is None:
            return inf
        return player.awaited_since + self._grace

    def has_run_out(self, player: Player) -> bool:
        """Whether the player is away, and their place is kept no longer."""
        return player.away and self.kept_until(player) <= self._batch.now

    def ends_with_no_winner(self, room: Room) -> bool:
        """
        Whether a match simply stops, now that one player's time has run out.

        It does if that would leave only absent people to win by having gone last.
        """
        people = room.active_people
        if not all(person.away for person in people):
            return False
        return len(people) <= 2 or all(self.has_run_out(person) for person in people)

    def has_kept_others_waiting(self, player: Player) -> bool:
        """Whether somebody has waited for this absent player for the whole grace."""
        return player.away and self._grace_ends(player) <= self._batch.now

    def is_holding_up_a_match(self, player: Player) -> bool:
        """Whether the player is away from a match, and their grace is running."""
        is_playing = player.room is not None and player.room.playing
        return is_playing and player.away and player.awaited_since is not None

    def is_away_on_their_move(self, player: Player) -> bool:
        """Whether the player is away from a match in which it is their move."""
        room = player.room
        if room is None or room.match is None or not player.away:
            return False
        return room.active_seat(player) in room.match.to_move

    def has_abandoned_a_match(self, player: Player) -> bool:
        """Whether nobody attends their match, and they have been away for the grace."""
        room = player.room
        if room is None or not room.playing or not _is_abandoned(room):
            return False
        return player.away_since + self._grace <= self._batch.now

    # How many

    def full_group(self, player: Player, kept: Kept) -> AbsenceGroup | None:
        """Find a group that is too full for this player. Their address comes first."""
        in_all, per_address = self.limits
        for group in reversed(_groups(player, kept)):
            limit = in_all if group.address is None else per_address
            if limit > 0 and len(self._roster.absent.get(group, ())) >= limit:
                return group
        return None

    def room_to_clear(self, group: AbsenceGroup) -> Room | None:
        """
        Choose the room to close so that a full group shrinks: the longest abandoned.

        A room of several people is chosen only if there is no other, and not within
        the grace. Otherwise a player who is losing could have their match cleared away.
        """
        shared_room = None
        for player in self._roster.absent[group]:
            room = player.room
            if room is None or not _is_abandoned(room):
                continue
            people = room.people
            if len(people) == 1:
                return room
            last_left = max(person.away_since for person in people)
            if shared_room is None and last_left + self._grace <= self._batch.now:
                shared_room = room
        return shared_room


def _is_awaited(player: Player, room: Room) -> bool:
    """Whether a connected person can do nothing until this absent player is back."""
    match = room.match
    if match is None:  # Only the host can start the first match.
        return room.host is player and room.is_attended and not room.closes_with_host
    if room.is_slow or room.active_seat(player) not in match.to_move:
        return False
    return any(
        person.session is not None and match.seats[person] not in match.to_move
        for person in room.active_people
    )


def _is_abandoned(room: Room) -> bool:
    return not room.is_slow and not room.is_attended


def _kept_for(player: Player) -> Kept:
    room = player.room
    if room is None or player not in room.players:
        return "name"
    if room.keeps_seat_of(player):
        return "slow seat"
    if room.is_relying_on(player) or room.is_slow:
        return "seat"
    return "name"


def _groups(player: Player, kept: Kept) -> tuple[AbsenceGroup, ...]:
    """The whole server's group, and then that of the player's address if known."""
    whole_server = AbsenceGroup(None, kept)
    address = address_key(player.peer)
    if not address:
        return (whole_server,)
    return whole_server, AbsenceGroup(address, kept)

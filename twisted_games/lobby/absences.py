"""
How long a place is kept for a player who is away.

Being away costs nothing while nobody is waiting for you. So in a match, the grace runs
only while the absent player is to move and another person is connected and waiting. It
starts again whenever that begins anew. In a slow game, the clock takes its place.

The other times only clear away what has been abandoned. A match with none of its people
connected ends after a day, with no winner. A seat in a waiting room is kept for 15
minutes. A spectator's place, or a seat after a match, is kept for the grace.

Whoever changes who is connected or who is to move calls `review`, which keeps each
absent player's deadline. A deadline may be early, so whoever acts on one asks again.
"""

from math import ceil, inf

from twisted_games.addresses import subscriber
from twisted_games.events import Presence
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.clocks import Clocks
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.players import PERSON, Kept, Player, Roster, Tag, without
from twisted_games.lobby.rooms import Room

WAITING_ROOM_SECONDS = 15 * 60
ABANDONED_MATCH_SECONDS = 24 * 3600


class Absences:
    def __init__(
        self,
        batch: Batch,
        roster: Roster,
        deadlines: Deadlines,
        clocks: Clocks,
        grace: float,
        limits: tuple[int, int],
    ) -> None:
        #: How many may be away, in all and from one address. A limit of 0 is none.
        self.limits = limits
        self._roster = roster
        self._batch = batch
        self._deadlines = deadlines
        self._clocks = clocks
        self._grace = grace

    # Going and coming

    def begin(self, player: Player) -> None:
        """The player has gone away or, while away, has lost their place."""
        player.away_since, player.awaited_since = self._batch.now, None
        self._roster.count_as_absent(player, ())
        if _kept_for(player) == "name" and self.full_limit(player, "name"):
            player.away_since -= self._grace  # They lose nothing by going at once.
        room = player.room
        if room is not None and player in room.players:
            self.review(room, because_of=player)
        else:
            self.watch(player)

    def end(self, player: Player, room: Room) -> None:
        """A player who has a seat, and is still away, is about to be back."""
        self._batch.tell(room.members, Presence(player.name, True))
        if room.match and room.is_paused and player in room.people:
            paused_at = max(person.away_since for person in room.people)
            self._clocks.give_back(room, room.match, self._batch.now - paused_at)

    def someone_came(self, player: Player, room: Room) -> None:
        """The player is in their seat. The caller tells them how the room stands."""
        if room.absent_host is player:
            room.host, room.absent_host = player, None
            self._batch.tell(without(room.members, player), room.event("", player.name))
        self.review(room, because_of=player)

    def review(self, room: Room, because_of: Player | None = None) -> None:
        """Start or stop each absent player's grace, and tell the room of that."""
        for player in room.players:
            if player.session is not None or player.is_bot:
                continue
            is_awaited = _is_awaited(player, room)
            if is_awaited != (player.awaited_since is not None):
                player.awaited_since = self._batch.now if is_awaited else None
                if room.playing and player is not because_of:
                    hearers = [p for p in room.members if p is not because_of]
                    self._batch.tell(hearers, self.presence(player, room))
            self.watch(player)

    def watch(self, player: Player) -> None:
        """Count the player as absent, and set their deadline."""
        self._roster.count_as_absent(player, _tags(player, _kept_for(player)))
        when = min(self.until(player), self._grace_ends(player))
        self._deadlines.set(player.key, None if when == inf else when)

    # How long

    def until(self, player: Player) -> float:
        """When the player will have left, if nothing changes."""
        room, since = player.room, player.away_since
        if player.kind != PERSON:
            return since
        if room is None or player not in room.players:
            return since + self._grace
        if room.match is None:
            return self._until_before_a_match(player, room)
        if not room.playing:
            ended = room.match.deadline
            return max(since, ended) + (room.slow_clock or self._grace)
        if room.is_slow:
            return inf
        if player not in (people := room.people):  # They are out of the match.
            return since + self._grace
        if all(person.away for person in people):
            return max(p.away_since for p in people) + ABANDONED_MATCH_SECONDS
        return self._grace_ends(player)

    def _until_before_a_match(self, player: Player, room: Room) -> float:
        if room.closes_with_host:
            return player.away_since + self._grace
        kept = max(WAITING_ROOM_SECONDS, self._grace)
        if not room.is_slow:
            return player.away_since + kept
        # Its players come and go, so it lives until all have been away for so long.
        if room.is_attended:
            return inf
        if any(other.account for other in room.players):
            kept = max(kept, room.slow_clock)
        return max(other.away_since for other in room.players) + kept

    def _grace_ends(self, player: Player) -> float:
        if player.awaited_since is None:
            return inf
        return player.awaited_since + self._grace

    def is_over(self, player: Player) -> bool:
        return player.away and self.until(player) <= self._batch.now

    def ends_with_no_winner(self, room: Room) -> bool:
        """When one player's time is over: nobody who is away wins by going last."""
        people = room.people
        is_deserted = all(person.away for person in people)
        return is_deserted and (len(people) <= 2 or all(map(self.is_over, people)))

    def has_kept_others_waiting(self, player: Player) -> bool:
        return player.away and self._grace_ends(player) <= self._batch.now

    def is_holding_up_a_match(self, player: Player) -> bool:
        is_playing = player.room is not None and player.room.playing
        return is_playing and player.away and player.awaited_since is not None

    def has_abandoned_a_match(self, player: Player) -> bool:
        """Whether they have been away for the grace, and so has everyone else."""
        room = player.room
        is_abandoned = room is not None and room.playing and _is_abandoned(room)
        return is_abandoned and player.away_since + self._grace <= self._batch.now

    def presence(self, player: Player, room: Room) -> Presence:
        """That the player is away and, if that is soon, when they lose their seat."""
        if room.is_slow or (player in room.people and player.awaited_since is None):
            return Presence(player.name, False)
        left = max(0, ceil(self.until(player) - self._batch.now))
        return Presence(player.name, False, left)

    # How many

    def full_limit(self, player: Player, kept: Kept) -> Tag | None:
        """The limit that has no room for one more like this player, if there is one."""
        limits = zip(_tags(player, kept), self.limits, strict=False)
        for tag, most in reversed([*limits]):
            if 0 < most <= len(self._roster.absent.get(tag, ())):
                return tag
        return None

    def longest_abandoned(self, tag: Tag) -> Room | None:
        """
        Of the seats under a limit, the room of the oldest that nobody waits for.

        A room of several people goes only if there is no other, and not within the
        grace. Or else a player who is losing could have their match cleared away.
        """
        shared = None
        for player in self._roster.absent[tag]:
            room = player.room
            if room is None or not _is_abandoned(room):
                continue
            people = [other for other in room.players if not other.is_bot]
            if len(people) == 1:
                return room
            last_left = max(person.away_since for person in people)
            if shared is None and last_left + self._grace <= self._batch.now:
                shared = room
        return shared


def _is_awaited(player: Player, room: Room) -> bool:
    """Whether a connected person can do nothing until this absent player is back."""
    match = room.match
    if match is None:  # Only the host can start it.
        return room.host is player and room.is_attended and not room.closes_with_host
    if room.is_slow or room.active_seat(player) not in match.to_move:
        return False
    return any(
        person.session is not None and match.seats[person] not in match.to_move
        for person in room.people
    )


def _is_abandoned(room: Room) -> bool:
    return not (room.is_slow or room.is_attended)


def _kept_for(player: Player) -> Kept:
    room = player.room
    if room is None or player not in room.players:
        return "name"
    if room.keeps_seat_of(player):
        return "slow seat"
    return "seat" if room.holds(player) or room.is_slow else "name"


def _tags(player: Player, kept: Kept) -> tuple[Tag, ...]:
    address = subscriber(player.peer)
    return ((None, kept), (address, kept)) if address else ((None, kept),)

"""How long a place is kept for a player who is away."""

from math import ceil

from twisted_games.addresses import subscriber
from twisted_games.events import Presence, Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.clocks import Clocks
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.players import PERSON, Kept, Player, Roster, Tag
from twisted_games.lobby.rooms import Room

#: How long a waiting room's link lives with none of its players connected.
LINK_SECONDS = 15 * 60


class Absences:
    """A deadline may be early, so whoever acts on one asks `until` again."""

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

    def begin(self, player: Player) -> None:
        player.away_since = self._batch.now
        if _kept_for(player) == "name" and self._too_many(player, "name"):
            player.away_since -= self._grace  # They lose nothing by going at once.
        self.watch(player)

    def _too_many(self, player: Player, kept: Kept) -> bool:
        """Whether no more like this player may be away."""
        counts = (self._roster.absent.get(tag, 0) for tag in _tags(player, kept))
        return any(
            0 < most <= count for most, count in zip(self.limits, counts, strict=False)
        )

    def require_few(self, player: Player, kept: Kept) -> None:
        """Before the player opens another room, which they too could leave empty."""
        if self._roster.absent and self._too_many(player, kept):
            raise Refused(
                "server_full",
                "Too many seats are kept for players who are away, from your address "
                "or in all. Join one of the rooms, or try again in some minutes.",
            )

    def end(self, player: Player, room: Room) -> None:
        """A player who has a seat, and is still away, is about to be back."""
        self._batch.tell(room.members, Presence(player.name, True))
        if room.match and player in (deserters := room.deserters):
            stood = self._batch.now - max(other.away_since for other in deserters)
            self._clocks.give_back(room, room.match, stood)

    def watch(self, player: Player) -> None:
        when, room = self.until(player), player.room
        self._roster.count_as_absent(player, _tags(player, _kept_for(player)))
        if room is not None and heir(player, room):
            when = min(when, self.grace_ends(player))
        self._deadlines.set(player.key, when)

    def is_holding_up_a_match(self, player: Player) -> bool:
        room = player.room
        if room is None or room.is_slow:
            return False
        return player.away and player in room.active

    def grace_ends(self, player: Player) -> float:
        return player.away_since + (self._grace if player.kind == PERSON else 0.0)

    def is_over(self, player: Player) -> bool:
        return player.away and self.until(player) <= self._batch.now

    def until(self, player: Player) -> float:
        """When the player will have left, if nothing changes."""
        room, since = player.room, player.away_since
        if room is None or player not in room.players:
            return self.grace_ends(player)
        if player.kind == PERSON and _awaits_anyone(room):
            last = max(other.away_since for other in room.players)
            slow = room.clock if any(map(room.keeps_seat_of, room.players)) else 0
            return last + max(LINK_SECONDS, self._grace, slow or 0)
        if player.kind == PERSON and room.clock and room.is_slow:
            if room.match is None or room.playing:
                return self._batch.now + LINK_SECONDS  # And then it is asked again.
            return max(since, room.match.deadline) + room.clock
        if player in (deserters := room.deserters):
            # Nobody wins by being the last to go.
            return max(map(self.grace_ends, deserters))
        return self.grace_ends(player)

    def someone_came(self, player: Player, room: Room) -> None:
        """There is now a player who waits for those who are away."""
        others = [p for p in room.players if p is not player and not p.is_bot]
        afresh = room.match is None and all(other.away for other in others)
        for other in others:
            if other.away:
                (self.begin if afresh else self.watch)(other)

    def presence(self, player: Player, room: Room) -> Presence:
        """That the player is away, and for how long their seat is kept."""
        left = max(0, ceil(self.until(player) - self._batch.now))
        return Presence(player.name, False, None if room.is_slow else left)


def heir(host: Player, room: Room) -> Player | None:
    """Who could start a waiting room's match in place of its host, who is away."""
    if room.host is not host or room.match is not None or room.closes_with_host:
        return None
    return next((p for p in room.players if p.session is not None), None)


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


def _awaits_anyone(room: Room) -> bool:
    nobody = all(player.session is None for player in room.players)
    return nobody and room.match is None and not room.closes_with_host

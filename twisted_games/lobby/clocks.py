"""The time that players have for a move, and the timers that games set."""

from math import ceil, floor, inf

from twisted_games.events import Notice
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.rooms import Room, RoomMatch

_WARNING = 10.0
#: A slow game's clock is saved so often in a turn, or restarts would wind it for ever.
_SAVES = 100


class Clocks:
    """A move only puts a match's `deadline` later, and leaves `deadlines` alone."""

    def __init__(self, batch: Batch, deadlines: Deadlines) -> None:
        self._batch = batch
        self._deadlines = deadlines

    def set(self, room: Room, match: RoomMatch) -> None:
        """A room's own clock always runs; the server's, while another person waits."""
        if room.clock is not None:
            match.clock = room.clock
        else:
            match.clock = room.move_time if len(room.people) > 1 else 0.0
        if match.clock and room.id not in self._deadlines.times:
            self._look_again(
                room, match, self._batch.now + match.clock - _warning(match)
            )

    def wind(self, match: RoomMatch) -> None:
        """Give those who are to move their whole time again."""
        match.deadline = self._batch.now + match.clock

    def charge(self, room: Room, match: RoomMatch, seconds: float) -> None:
        """Take off the time that a slow game's move had used before a restart."""
        match.deadline -= seconds
        self._look_again(room, match, match.deadline - _warning(match))

    def give_back(self, room: Room, match: RoomMatch, seconds: float) -> None:
        """Take back time in which nobody could move."""
        batch, timer = self._batch, match.context.timer
        if match.clock:
            batch.undo.append((setattr, match, "deadline", match.deadline))
            match.deadline = min(match.deadline + seconds, batch.now + match.clock)
            self._deadlines.set(room.id, batch.now)
        if timer is not None:
            self._end_timer_at(
                match, min(match.timer_ends + seconds, batch.now + timer)
            )

    def seconds_left(self, match: RoomMatch) -> int | None:
        when = match.deadline if match.clock else inf
        if match.context.timer is not None:
            when = min(when, match.timer_ends)
        if when == inf or match.end is not None:
            return None
        left = when - self._batch.now
        return floor(left + 0.5) if left > 0 else 0

    def wind_timer(self, match: RoomMatch) -> None:
        if match.context.timer is None:
            self.stop_timer(match)
        else:
            self._end_timer_at(match, self._batch.now + match.context.timer)

    def stop_timer(self, match: RoomMatch) -> None:
        self._deadlines.set(match.record.id, None)

    def _end_timer_at(self, match: RoomMatch, when: float) -> None:
        self._batch.undo.append((setattr, match, "timer_ends", match.timer_ends))
        match.timer_ends = when
        self._deadlines.set(match.record.id, when)

    def timer_has_run_out(self, room: Room, match: RoomMatch) -> bool:
        """Its time has come. But like a clock, it waits while nobody can move."""
        if room.is_paused:
            self._deadlines.set(match.record.id, self._batch.now + _WARNING)
            return False
        if not self._batch.saving:
            self._deadlines.set(match.record.id, self._batch.now)
            self._batch.save_room(room)
        return self._batch.saving

    def check(self, room: Room, match: RoomMatch) -> list[int]:
        """
        Look at a room's clock, and return the seats that have run out of time.

        It is often called early, and then does no more than set the next call.
        """
        if not match.clock or match.end is not None:
            return []
        batch, warning = self._batch, _warning(match)
        late = {
            player: seat
            for player, seat in match.seats.items()
            if seat in match.to_move and match.is_playing(seat) and not player.level
        }
        if room.is_paused:
            self._look_again(room, match, batch.now + match.clock)  # It stands still.
        elif batch.now < match.deadline - warning:
            self._look_again(room, match, match.deadline - warning)
            if room.is_slow:
                left = match.deadline - batch.now
                room.used = match.record.number, len(match.steps), match.clock - left
                batch.save_room(room)
        elif batch.now < match.deadline:
            left = ceil(match.deadline - batch.now)
            message = f"{left} second{'' if left == 1 else 's'} left."
            batch.tell(late, Notice("clock", message))
            self._look_again(room, match, match.deadline)
        else:
            self._look_again(room, match, batch.now)
            if not batch.saving:
                # They may have tried to move. This write shows whether they now can.
                batch.save_room(room)
            elif late:
                return [*late.values()]
            else:
                self.wind(match)
        return []

    def _look_again(self, room: Room, match: RoomMatch, when: float) -> None:
        if room.is_slow:
            when = min(when, self._batch.now + match.clock / _SAVES)
        self._deadlines.set(room.id, when)


def _warning(match: RoomMatch) -> float:
    # At most half the clock, so the next move's warning is never due before
    # this move's deadline, at which the room is looked at anyway.
    return min(_WARNING, match.clock / 2)

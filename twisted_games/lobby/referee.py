"""Runs the rooms' matches: each step becomes events, a record and a deadline."""

from itertools import count
from math import ceil, floor
from random import Random

from twisted_games.engine.dice import Diverged
from twisted_games.engine.match import Step
from twisted_games.engine.replay import replay
from twisted_games.events import Departure, End, Event, Notice, RoomDetail, Start
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.players import Player, match_ids
from twisted_games.lobby.records import MatchRecord, RoomRecord
from twisted_games.lobby.requests import BotTurn
from twisted_games.lobby.rooms import Directory, Room, RoomMatch

_WARNING = 10.0


class Referee:
    """The one way by which a match in a room goes forward."""

    def __init__(
        self,
        batch: Batch,
        rooms: Directory,
        deadlines: Deadlines,
        source: Random,
        move_time: float,
    ) -> None:
        self.numbers = count(1)
        self._batch = batch
        self._rooms = rooms
        self._deadlines = deadlines
        self._source = source
        self._ids = match_ids(source)
        self._move_time = move_time
        self._rewound: dict[RoomMatch, tuple[Room, int]] = {}

    def start(self, room: Room) -> None:
        """Begin a match between the room's players, seated in order."""
        batch, first, names = self._batch, room.match is None, room.names
        record = MatchRecord(
            next(self.numbers),
            next(self._ids),
            room.game.name,
            names,
            room.options,
            room.private,
        )
        seats = {player: seat for seat, player in enumerate(room.players)}
        match = room.match = RoomMatch(room.game, record, seats, self._source)
        batch.changes.started.append(record)
        batch.changes.rooms[room.id] = RoomRecord(
            room.id, room.code, room.name, room.clock, room.host_name, record.number
        )
        if first:
            self._rooms.waiting.discard(room)
            for member in room.members:
                batch.save_member(member, room)
        detail = room.detail()
        for member in room.members:
            if member.session is not None:
                start = _start_event(room, match, member, detail)
                batch.events.append(((member.session,), start))
        match.begin()
        self.admit(room, match)
        self._publish(room, match, 0)

    def admit(self, room: Room, match: RoomMatch) -> None:
        """List a running match, and start its clock afresh."""
        if match.end is None:
            self._rooms.by_match[match.record.id] = room
            if not room.private:
                self._rooms.listed[room] = None
            self._set_clock(room, match)
            self.wind(match)

    def wind(self, match: RoomMatch) -> None:
        """Give those who are to move their whole time again."""
        match.deadline = self._batch.now + match.clock

    def move(self, room: Room, match: RoomMatch, seat: int, text: str) -> None:
        kept, waited, active = len(match.steps), match.to_move, match.context.active
        match.move(seat, text)
        self._batch.undo.append(
            (self._rewind, room, match, kept, match.clock, match.deadline)
        )
        self._batch.moves.append(match.record.game)
        if match.context.active is not active:
            self._set_clock(room, match)
        self._pass_clock(match, seat, waited)
        self._publish(room, match, kept)

    def depart(self, room: Room, match: RoomMatch, seat: int, why: Departure) -> None:
        waited = match.to_move
        kept = self._checkpoint(room, match)
        match.depart(seat, why)
        self._set_clock(room, match)
        self._pass_clock(match, seat, waited)
        self._publish(room, match, kept)

    def stop(self, room: Room, match: RoomMatch, reason: str) -> None:
        """End a match that no person is left to play."""
        kept = self._checkpoint(room, match)
        match.stop(reason)
        self._publish(room, match, kept)

    def fail(
        self, room: Room, match: RoomMatch, error: BaseException, doing: str
    ) -> None:
        """End a match because its game's code failed."""
        kept = self._checkpoint(room, match)
        match.fail(error, doing)
        self._publish(room, match, kept)

    def open_to_spectators(self, room: Room, match: RoomMatch) -> None:
        """Make the spectators' view before the first of them comes in."""
        running = match.end is None
        match.open_to_spectators()
        if running and match.fault:
            self.fail(room, match, *match.fault)

    def recap(self, room: Room, match: RoomMatch, player: Player) -> list[Event]:
        """The events that bring a member up to date: start, state and perhaps end."""
        state = match.state(match.seats.get(player), self.seconds_left(match))
        end = [match.end] if match.end else []
        return [_start_event(room, match, player, room.detail()), state, *end]

    def check_clock(self, room: Room, match: RoomMatch) -> None:
        """
        Look at a room's clock.

        A move only puts `deadline` later and leaves `deadlines` alone, so this is
        often called early, and then does no more than set the next call.
        """
        if not match.clock or match.end is not None:
            return
        now, warning = self._batch.now, _warning(match)
        late = [
            player
            for player, seat in match.seats.items()
            if seat in match.to_move and not player.is_bot
        ]
        if now < match.deadline - warning:
            self._deadlines.set(room.id, match.deadline - warning)
        elif now < match.deadline:
            left = ceil(match.deadline - now)
            message = f"{left} second{'' if left == 1 else 's'} left."
            self._batch.tell(late, Notice("clock", message))
            self._deadlines.set(room.id, match.deadline)
        else:
            if late:
                self.depart(room, match, match.seats[late[0]], "timeout")
            else:
                self.wind(match)
            if match.end is None:
                self._deadlines.set(room.id, now)

    def rebuild(self) -> int:
        """After an undo, replay each match's saved steps. Returns their number."""
        rewound, self._rewound = self._rewound, {}
        for spoilt, (room, kept) in rewound.items():
            if room.match is not spoilt:
                continue
            record, seats = spoilt.record, spoilt.seats
            record.end = record.ended = None
            try:
                match = self.revive(room, record, seats, spoilt.steps[:kept])
            except Diverged as error:
                # Only a game that breaks its promise to repeat itself gets here.
                match = RoomMatch(room.game, record, seats, None)
                match.fail(error, "taking back a move that was not saved")
                self._publish(room, match, 0)
            match.clock, match.deadline = spoilt.clock, spoilt.deadline
            room.match = match
        return sum(kept for _, kept in rewound.values())

    def revive(
        self,
        room: Room,
        record: MatchRecord,
        seats: dict[Player, int],
        steps: list[Step],
    ) -> RoomMatch:
        """The match that `steps` lead to. Raises Diverged if they no longer do."""
        match = RoomMatch(room.game, record, seats, None)
        for _ in replay(match, steps, record.end, self._source):
            pass
        if room.spectators:
            match.open_to_spectators()
        return match

    def _checkpoint(self, room: Room, match: RoomMatch) -> int:
        kept = len(match.steps)
        self._batch.undo.append(
            (self._rewind, room, match, kept, match.clock, match.deadline)
        )
        return kept

    def _rewind(
        self, room: Room, match: RoomMatch, kept: int, clock: float, deadline: float
    ) -> None:
        match.clock, match.deadline = clock, deadline
        self._rewound[match] = (room, kept)

    def _set_clock(self, room: Room, match: RoomMatch) -> None:
        """A room's own clock always runs; the server's, while another person waits."""
        if room.clock is not None:
            match.clock = room.clock
        else:
            active = match.context.active
            people = [p for p, s in match.seats.items() if s in active and not p.is_bot]
            match.clock = self._move_time if len(people) > 1 else 0.0
        if match.clock and room.id not in self._deadlines.times:
            self._deadlines.set(
                room.id, self._batch.now + match.clock - _warning(match)
            )

    def _pass_clock(self, match: RoomMatch, seat: int, waited: tuple[int, ...]) -> None:
        """Start the clock again, unless all who are to move were already thinking."""
        for mover in match.to_move:
            if mover == seat or mover not in waited:
                match.deadline = self._batch.now + match.clock
                return

    def seconds_left(self, match: RoomMatch) -> int | None:
        if match.clock and match.end is None:
            left = match.deadline - self._batch.now
            return floor(left + 0.5) if left > 0 else 0
        return None

    def show(self, room: Room, match: RoomMatch) -> None:
        """Tell every member the state, and ask the bots that are to move."""
        batch, seconds = self._batch, self.seconds_left(match)
        for player, seat in match.seats.items():
            if player.session is not None:
                batch.events.append(((player.session,), match.state(seat, seconds)))
            elif player.is_bot and seat in match.to_move:
                step = len(match.steps) - 1
                batch.bot_turns.append(BotTurn(match.record.id, seat, step))
        if room.spectators:
            batch.tell(room.spectators, match.state(None, seconds))

    def _publish(self, room: Room, match: RoomMatch, kept: int) -> None:
        """Record the match's new step, if it has one, and tell every member."""
        batch = self._batch
        if len(match.steps) > kept:
            batch.changes.steps.append((match.record.number, kept) + match.steps[kept])
        if room.spectators:
            match.open_to_spectators()
        self.show(room, match)
        if match.end is not None:
            self._close(room, match, match.end)

    def _close(self, room: Room, match: RoomMatch, end: End) -> None:
        batch, record = self._batch, match.record
        record.end, record.ended = end, batch.now
        batch.changes.ended.append(record)
        if match.fault:
            batch.faults[record.id] = match
        self._rooms.by_match.discard(record.id)
        self._rooms.listed.discard(room)
        batch.tell(room.members, end)


def _start_event(
    room: Room, match: RoomMatch, player: Player, detail: RoomDetail
) -> Start:
    record, seat = match.record, match.seats.get(player)
    return Start(record.id, room.code, record.game, record.names, seat, detail)


def _warning(match: RoomMatch) -> float:
    # At most half the clock, so the next move's warning is never due before
    # this move's deadline, at which the room is looked at anyway.
    return min(_WARNING, match.clock / 2)

"""Runs the rooms' matches: each step becomes events, a record and a deadline."""

from itertools import count
from math import ceil, floor
from random import Random

from twisted_games.engine.dice import Diverged
from twisted_games.engine.match import Match, Step, replay
from twisted_games.events import Departure, End, Event, Notice, Start
from twisted_games.lobby.batch import Turn
from twisted_games.lobby.deadlines import Agenda
from twisted_games.lobby.players import Player, match_ids
from twisted_games.lobby.records import MatchRecord, RoomRecord
from twisted_games.lobby.rooms import Bout, Directory, Room

_WARNING = 10.0


class Referee:
    """The one way by which a match in a room goes forward."""

    def __init__(
        self,
        turn: Turn,
        rooms: Directory,
        agenda: Agenda[Player | Room],
        source: Random,
        move_time: float,
    ) -> None:
        self.numbers = count(1)
        self._turn = turn
        self._rooms = rooms
        self._agenda = agenda
        self._source = source
        self._ids = match_ids(source)
        self._move_time = move_time
        self._rewound: dict[Bout, tuple[Room, int]] = {}

    def start(self, room: Room) -> None:
        """Begin a match between the room's players, seated in order."""
        turn, first, names = self._turn, room.bout is None, room.names
        record = MatchRecord(
            next(self.numbers),
            next(self._ids),
            room.game.name,
            names,
            room.options,
            room.private,
        )
        match = Match(room.game, names, room.options, self._source)
        seats = {player: seat for seat, player in enumerate(room.players)}
        bout = room.bout = Bout(match, record, seats)
        turn.changes.started.append(record)
        turn.changes.rooms[room.id] = RoomRecord(
            room.id, room.code, room.name, room.clock, room.host_name, record.number
        )
        if first:
            self._rooms.waiting.discard(room)
            for member in room.members:
                turn.save_member(member, room)
        for member in room.members:
            if member.address is not None:
                turn.events.append((member.address, _start_event(room, bout, member)))
        match.begin()
        self.admit(room, bout)
        self._publish(room, bout, 0)

    def admit(self, room: Room, bout: Bout) -> None:
        """List a running match, and start its clock afresh."""
        if bout.match.end is None:
            self._rooms.by_match[bout.record.id] = room
            if not room.private:
                self._rooms.listed[room] = None
            self._set_clock(room, bout)
            self.wind(bout)

    def wind(self, bout: Bout) -> None:
        """Give those who are to move their whole time again."""
        bout.deadline = self._turn.now + bout.clock

    def move(self, room: Room, bout: Bout, seat: int, text: str) -> None:
        match = bout.match
        kept, waited, active = len(match.steps), match.to_move, match.table.active
        match.move(seat, text)
        self._turn.undo.append(
            (self._rewind, room, bout, kept, bout.clock, bout.deadline)
        )
        self._turn.moves.append(bout.record.game)
        if match.table.active is not active:
            self._set_clock(room, bout)
        self._pass_clock(bout, seat, waited)
        self._publish(room, bout, kept)

    def depart(self, room: Room, bout: Bout, seat: int, why: Departure) -> None:
        waited = bout.match.to_move
        kept = self._checkpoint(room, bout)
        bout.match.depart(seat, why)
        self._set_clock(room, bout)
        self._pass_clock(bout, seat, waited)
        self._publish(room, bout, kept)

    def stop(self, room: Room, bout: Bout, reason: str) -> None:
        """End a match that no person is left to play."""
        kept = self._checkpoint(room, bout)
        bout.match.stop(reason)
        self._publish(room, bout, kept)

    def fail(self, room: Room, bout: Bout, error: BaseException, doing: str) -> None:
        """End a match because its game's code failed."""
        kept = self._checkpoint(room, bout)
        bout.match.fail(error, doing)
        self._publish(room, bout, kept)

    def open_to_spectators(self, room: Room, bout: Bout) -> None:
        """Make the spectators' view before the first of them comes in."""
        match = bout.match
        running = match.end is None
        match.open_to_spectators()
        if running and match.fault:
            self.fail(room, bout, *match.fault)

    def recap(self, room: Room, bout: Bout, player: Player) -> list[Event]:
        """The events that bring a member up to date: start, state and perhaps end."""
        state = bout.match.state(bout.seats.get(player), self.seconds_left(bout))
        end = [bout.match.end] if bout.match.end else []
        return [_start_event(room, bout, player), state, *end]

    def ring(self, room: Room, bout: Bout) -> None:
        """
        Look at a room's clock.

        A move only puts `deadline` later and leaves the agenda alone, so this is
        often called early, and then does no more than set the next call.
        """
        if not bout.clock or bout.match.end is not None:
            return
        now, warning = self._turn.now, _warning(bout)
        late = [
            player
            for player, seat in bout.seats.items()
            if seat in bout.match.to_move and not player.is_bot
        ]
        if now < bout.deadline - warning:
            self._agenda.set(room, bout.deadline - warning)
        elif now < bout.deadline:
            left = ceil(bout.deadline - now)
            message = f"{left} second{'' if left == 1 else 's'} left."
            self._turn.tell(late, Notice("clock", message))
            self._agenda.set(room, bout.deadline)
        else:
            if late:
                self.depart(room, bout, bout.seats[late[0]], "timeout")
            else:
                self.wind(bout)
            if bout.match.end is None:
                self._agenda.set(room, now)

    def rebuild(self) -> int:
        """After an undo, replay each match's saved steps. Returns their number."""
        rewound, self._rewound = self._rewound, {}
        for bout, (room, kept) in rewound.items():
            if room.bout is not bout:
                continue
            bout.record.end = bout.record.ended = None
            try:
                bout.match = self.revive(room, bout.record, bout.match.steps[:kept])
            except Diverged as error:
                # Only a game that breaks its promise to repeat itself gets here.
                bout.match = Match(room.game, bout.record.names, room.options, None)
                bout.match.fail(error, "taking back a move that was not saved")
                self._publish(room, bout, 0)
        return sum(kept for _, kept in rewound.values())

    def revive(self, room: Room, record: MatchRecord, steps: list[Step]) -> Match:
        """The match that `steps` lead to. Raises Diverged if they no longer do."""
        match = Match(room.game, record.names, room.options, None)
        for _ in replay(match, steps, record.end, self._source):
            pass
        if room.spectators:
            match.open_to_spectators()
        return match

    def _checkpoint(self, room: Room, bout: Bout) -> int:
        kept = len(bout.match.steps)
        self._turn.undo.append(
            (self._rewind, room, bout, kept, bout.clock, bout.deadline)
        )
        return kept

    def _rewind(
        self, room: Room, bout: Bout, kept: int, clock: float, deadline: float
    ) -> None:
        bout.clock, bout.deadline = clock, deadline
        self._rewound[bout] = (room, kept)

    def _set_clock(self, room: Room, bout: Bout) -> None:
        """A room's own clock always runs; the server's, while another person waits."""
        if room.clock is not None:
            bout.clock = room.clock
        else:
            active = bout.match.table.active
            people = [p for p, s in bout.seats.items() if s in active and not p.is_bot]
            bout.clock = self._move_time if len(people) > 1 else 0.0
        if bout.clock and room not in self._agenda.times:
            self._agenda.set(room, self._turn.now + bout.clock - _warning(bout))

    def _pass_clock(self, bout: Bout, seat: int, waited: tuple[int, ...]) -> None:
        """Start the clock again, unless all who are to move were already thinking."""
        for mover in bout.match.to_move:
            if mover == seat or mover not in waited:
                bout.deadline = self._turn.now + bout.clock
                return

    def seconds_left(self, bout: Bout) -> int | None:
        if bout.clock and bout.match.end is None:
            left = bout.deadline - self._turn.now
            return floor(left + 0.5) if left > 0 else 0
        return None

    def _publish(self, room: Room, bout: Bout, kept: int) -> None:
        """Record the match's new step, if it has one, and tell every member."""
        turn, match = self._turn, bout.match
        if len(match.steps) > kept:
            turn.changes.steps.append((bout.record.number, kept) + match.steps[kept])
        if room.spectators:
            match.open_to_spectators()
        seconds = self.seconds_left(bout)
        for player, seat in bout.seats.items():
            if player.address is not None:
                turn.events.append((player.address, match.state(seat, seconds)))
        if room.spectators:
            turn.tell(room.spectators, match.state(None, seconds))
        if match.end is not None:
            self._close(room, bout, match.end)

    def _close(self, room: Room, bout: Bout, end: End) -> None:
        turn, record = self._turn, bout.record
        record.end, record.ended = end, turn.now
        turn.changes.ended.append(record)
        if bout.match.fault:
            turn.faults[record.id] = bout.match
        self._rooms.by_match.discard(record.id)
        self._rooms.listed.discard(room)
        turn.tell(room.members, end)


def _start_event(room: Room, bout: Bout, player: Player) -> Start:
    record, seat = bout.record, bout.seats.get(player)
    return Start(record.id, room.code, record.game, record.names, seat)


def _warning(bout: Bout) -> float:
    # At most half the clock, so the next move's warning is never due before
    # this move's deadline, at which the room is on the agenda anyway.
    return min(_WARNING, bout.clock / 2)

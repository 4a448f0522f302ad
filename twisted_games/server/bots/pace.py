"""How long a bot waits before it moves, so that people can follow the match."""

from typing import NamedTuple

from twisted_games.lobby.rooms import Room, RoomMatch
from twisted_games.scheduler import TaskGroup

_SHORTEST_WAIT = 0.6
_LONGEST_WAIT = 3.0
#: How fast people read a step's notes.
_CHARACTERS_A_SECOND = 35
#: The seconds between the moves of bots that are to move at once.
_STAGGER = 0.3


class _Turn(NamedTuple):
    """A seat's turn. Where several move at once, it lasts through the others' moves."""

    match_id: str
    seat: int
    first_step: int


class Pace:
    """Remembers when each turn began, so that others' moves do not put a bot's off."""

    def __init__(self, tasks: TaskGroup) -> None:
        self._tasks = tasks
        self._earliest: dict[_Turn, float] = {}

    def earliest(
        self, room: Room, match: RoomMatch, seat: int, seconds_left: int | None
    ) -> float:
        """The time before which the seat's bot must not move. Programs need no wait."""
        if not any(member.paced and not member.away for member in room.members):
            return 0.0
        turn = _Turn(match.record.id, seat, match.turn_ended[seat])
        if turn not in self._earliest:
            wait = _wait(match, seat, seconds_left)
            self._earliest[turn] = self._tasks.clock.seconds() + wait
            self._tasks.after(wait + _LONGEST_WAIT, self._earliest.pop, turn)
        return self._earliest[turn]


def _wait(match: RoomMatch, seat: int, seconds_left: int | None) -> float:
    """It goes by the notes that everyone was told, so its length gives nothing away."""
    characters = sum(len(note) for note in match.state(None).notes)
    wait = min(_SHORTEST_WAIT + characters / _CHARACTERS_A_SECOND, _LONGEST_WAIT)
    wait += _STAGGER * match.to_move.index(seat)
    if seconds_left is not None:
        wait = min(wait, seconds_left / 2)
    return wait

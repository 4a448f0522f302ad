"""How long a bot waits before it moves, so that people can follow the match."""

from twisted.internet.interfaces import IReactorTime

from twisted_games.lobby.rooms import Room, RoomMatch
from twisted_games.server.timers import Timers

_SHORTEST, _LONGEST = 0.6, 3.0
_CHARACTERS_A_SECOND = 35
#: Between bots that are to move at once.
_STAGGER = 0.3


class Pace:
    def __init__(self, clock: IReactorTime, timers: Timers) -> None:
        self._clock, self._timers = clock, timers
        #: By match, seat and turn, so that others' moves do not put a bot's off.
        self._earliest: dict[tuple[str, int, int], float] = {}

    def earliest(
        self, room: Room, match: RoomMatch, seat: int, seconds_left: int | None
    ) -> float:
        """It goes by what everyone was told, so the wait gives nothing away."""
        if not any(member.paced and not member.away for member in room.members):
            return 0.0
        turn = match.record.id, seat, match.turn_ended[seat]
        if turn not in self._earliest:
            to_read = sum(map(len, match.state(None).notes)) / _CHARACTERS_A_SECOND
            wait = min(_SHORTEST + to_read, _LONGEST)
            wait += _STAGGER * match.to_move.index(seat)
            if seconds_left is not None:
                wait = min(wait, seconds_left / 2)
            self._earliest[turn] = self._clock.seconds() + wait
            self._timers.after(wait + _LONGEST, self._earliest.pop, turn)
        return self._earliest[turn]

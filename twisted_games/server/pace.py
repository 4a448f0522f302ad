"""How long a bot waits before it moves, so that people can follow the match."""

from twisted_games.lobby.rooms import Room, RoomMatch

_SHORTEST, _LONGEST = 0.6, 3.0
_CHARACTERS_A_SECOND = 50


def pause(room: Room, match: RoomMatch, seconds_left: int | None) -> float:
    """It goes by what everyone was told, so its length gives nothing away."""
    if not any(member.paced and not member.away for member in room.members):
        return 0.0
    to_read = sum(map(len, match.state(None).notes)) / _CHARACTERS_A_SECOND
    seconds = min(max(_SHORTEST, to_read), _LONGEST)
    if seconds_left is None:
        return seconds
    return min(seconds, seconds_left / (2 * len(match.to_move)))

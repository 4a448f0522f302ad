"""
What the hub needs to know in order to put requests in a fair order.

Most requests are quick, and the hub applies them as they come. A list, a takeback, or
a request that a crowd of spectators hears of, takes long. The hub makes those wait for
their address's turn, but never so long that a player loses on time.
"""

from twisted_games import commands
from twisted_games.commands import Request
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.requests import BotMove, Expire
from twisted_games.lobby.rooms import CROWD, Room

#: The commands whose answers may be long lists, and the one that replays a match.
COSTLY = {
    commands.Bans,
    commands.Games,
    commands.Mine,
    commands.Profile,
    commands.Rooms,
    commands.Undo,
    commands.Who,
}


def crowded_room(lobby: Lobby, session: int | None, request: Request) -> Room | None:
    """Find the room whose whole crowd may hear of this request, if there is one."""
    room = _room_that_hears(lobby, session, request)
    return room if room is not None and len(room.spectators) > CROWD else None


def _room_that_hears(
    lobby: Lobby, session: int | None, request: Request
) -> Room | None:
    rooms = lobby.rooms
    if isinstance(request, BotMove):
        return rooms.by_match.get(request.turn.match)
    if session is None or isinstance(request, commands.Ping | commands.Look):
        return None
    if isinstance(request, commands.Join):
        return rooms.by_id.get(request.room) or rooms.by_code.get(request.room.upper())

    player = lobby.roster.by_session.get(session)
    if player is None or player.room is None:
        return None
    # Of all that a spectator does, only chat reaches the others at once.
    is_heard = player in player.room.players or isinstance(request, commands.Say)
    return player.room if is_heard else None


def sessions_at_risk(lobby: Lobby, expired: list[Expire]) -> set[int]:
    """Return the sessions whose commands these deadlines could make too late."""
    sessions = set()
    for deadline in expired:
        room = lobby.rooms.of_deadline(deadline)
        if room is None or deadline.kind == "watchers":
            continue
        for player in room.players:
            if player.session is not None:
                sessions.add(player.session)
    return sessions

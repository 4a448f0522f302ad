"""Which requests take long, so that they must be shared out by address."""

from twisted_games import commands
from twisted_games.commands import Request
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.requests import BotMove, Expire
from twisted_games.lobby.rooms import CROWD, Room

#: Their answers may be long.
LISTS = {
    commands.Bans,
    commands.Games,
    commands.Mine,
    commands.Profile,
    commands.Rooms,
    commands.Who,
}


def crowded_room(lobby: Lobby, session: int | None, request: Request) -> Room | None:
    """The room whose whole crowd may hear of this request, if there is one."""
    room = None
    if isinstance(request, BotMove):
        room = lobby.rooms.by_match.get(request.turn.match)
    elif session is None or isinstance(request, commands.Ping | commands.Look):
        pass
    elif isinstance(request, commands.Join):
        rooms = lobby.rooms
        room = rooms.by_id.get(request.room) or rooms.by_code.get(request.room.upper())
    elif (player := lobby.roster.by_session.get(session)) and player.room:
        heard = player in player.room.players or isinstance(request, commands.Say)
        room = player.room if heard else None
    return room if room is not None and len(room.spectators) > CROWD else None


def racing(lobby: Lobby, expired: list[Expire]) -> set[int]:
    """The sessions whose moves these deadlines would make too late."""
    rooms = lobby.rooms
    due = [rooms.by_id.get(e.item) or rooms.by_match.get(e.item) for e in expired]
    return {p.session for room in filter(None, due) for p in room.players if p.session}

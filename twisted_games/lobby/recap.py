"""The events that bring a player up to date, as if they had been there all along."""

from msgspec.structs import replace

from twisted_games.engine.steps import last_move_of
from twisted_games.events import Event, Story, Waiting
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Player
from twisted_games.lobby.referee import start_event
from twisted_games.lobby.rooms import Room, RoomMatch


def recap(lobby: Lobby, player: Player) -> list[Event]:
    room = player.room
    if room is None:
        return [Waiting(player.queue[0])] if player.queue else []
    match = match_of(player, room)
    place = _place(lobby, player, room, match) if match else [room.event()]
    story = _story(player, match)
    return [*place, *company(lobby, room), *([story] if story != Story() else [])]


def match_of(player: Player, room: Room) -> RoomMatch | None:
    """The room's latest match, unless the player took their seat after it."""
    match = room.match
    newcomer = match and player not in match.seats and player in room.players
    return None if newcomer else match


def company(lobby: Lobby, room: Room) -> list[Event]:
    """Who is away, who wants a draw or a rematch, and who is watching."""
    events: list[Event] = [
        lobby.absences.presence(player, room) for player in room.players if player.away
    ]
    if room.draw_offers:
        events.append(room.offers())
    if room.asked:
        events.append(room.requests())
    if room.watchers.count:
        events.append(room.watchers)
    return events


def _place(lobby: Lobby, player: Player, room: Room, match: RoomMatch) -> list[Event]:
    seen = match.news < player.heard_until
    events: list[Event] = [
        start_event(room, match, player, room.detail("seen" if seen else "")),
        match.players_state(match.seats.get(player), lobby.clocks.seconds_left(match)),
    ]
    if match.record.end:
        events.append(replace(match.record.end, tally=match.tally_after))
    if room.names != match.record.names or room.players != tuple(match.seats):
        events.append(room.event())
    return events


def _story(player: Player, match: RoomMatch | None) -> Story:
    if match is None:
        return Story(chat=player.chat)
    seat = match.seats.get(player)
    steps = tuple([step for step in match.retell(seat) if step.last or step.notes])
    notes = tuple([note for step in steps for note in step.notes])
    return Story(
        notes,
        player.chat,
        steps,
        0 if seat is None else last_move_of(match.steps, seat),
    )

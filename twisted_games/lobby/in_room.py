"""The commands of a player who is in a room."""

from twisted_games import commands
from twisted_games.engine.catalogue import sizes
from twisted_games.engine.match import GAME_ERRORS
from twisted_games.events import CHAT_RETOLD, Chat, Left, Refused
from twisted_games.lobby import chat
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Player
from twisted_games.lobby.recap import match_of
from twisted_games.lobby.rooms import Room
from twisted_games.text import clean

_KICKS_KEPT = 1000


def kick(lobby: Lobby, host: Player, command: commands.Kick) -> None:
    room = hosted(host)
    target = _other(host, room, command.name)
    if room.playing and target in room.players:
        raise Refused("busy", "A player cannot be kicked during a match.")
    if target is room.absent_host:
        raise Refused("not_host", f"You host only until {target.name} is back.")
    watched = target in room.spectators
    if not target.is_bot:
        room.kicked = (*room.kicked, target.id)[-_KICKS_KEPT:]
    lobby.batch.save_room(room)
    lobby.seating.send_out(target, "kicked")
    if watched:
        lobby.batch.tell([host], room.event())
    lobby.seating.exit(target, room, "kicked")


def hand_over(lobby: Lobby, host: Player, command: commands.Host) -> None:
    room = hosted(host)
    heir = _other(host, room, command.name)
    if heir.is_bot or heir not in room.players:
        raise Refused("bad_arguments", "Only a person who has a seat can host.")
    room.host = heir
    if heir is room.absent_host:
        room.absent_host = None
    lobby.seating.announce(room, "", heir)
    lobby.absences.review(room)


def seat(lobby: Lobby, host: Player, command: commands.Seat) -> None:
    room, name = hosted(host), clean(command.name)
    players, player = list(room.players), room.member(name)
    if room.playing:
        raise Refused("busy", "Seats cannot change during a match.")
    if player is None or player not in players:
        raise Refused("bad_arguments", f"No player here is called {name}.")
    if command.number not in range(len(players)):
        raise Refused("bad_arguments", f"The seats are 0 to {len(players) - 1}.")
    players[players.index(player)] = players[command.number]
    players[command.number] = player
    room.players, room.arranged = tuple(players), room.match is not None
    lobby.seating.withdraw_requests(room)
    lobby.seating.announce(room, "", player)


def _other(host: Player, room: Room, name: str) -> Player:
    other = room.member(name := clean(name))
    if other is None or other is host:
        raise Refused("bad_arguments", f"Nobody else here is called {name}.")
    return other


def start(lobby: Lobby, host: Player, command: commands.Start) -> None:
    room = hosted(host)
    if room.match is not None:
        raise Refused("busy", "This room has already started. Ask for a rematch.")
    _require_players(room)
    lobby.referee.start(room)


def rematch(lobby: Lobby, player: Player, command: commands.Rematch) -> None:
    room = _room(player)
    if player not in room.players:
        raise Refused("not_playing", "Only players can ask for a rematch.")
    if room.match is None or room.match.end is None:
        raise Refused("busy", "Ask for a rematch when a match is over.")
    _require_players(room)
    repeated = player in room.asked
    if not repeated:
        room.asked += (player,)
        lobby.batch.save_room(room)
    lobby.batch.tell([player] if repeated else room.members, room.requests())
    lobby.seating.rematch_if_agreed(room)


def leave(lobby: Lobby, player: Player, command: commands.Leave) -> None:
    if player.room is None and player.queue is None:
        raise Refused("not_playing", "You are not in a room or a queue.")
    lobby.batch.tell([player], Left("left"))
    lobby.withdraw(player)


def move(lobby: Lobby, player: Player, command: commands.Move) -> None:
    room = player.room
    if room is None or (match := room.match) is None:
        raise Refused("not_playing", "You are not in a match.")
    seat = match.seats.get(player)
    if seat is None:
        watching = player not in room.players
        why = "You are only watching." if watching else "You are not in a match."
        raise Refused("not_playing", why)
    if seat in match.stood_in and match.end is None:
        raise Refused("not_playing", "A bot has taken your place in this match.")
    lobby.referee.move(room, match, seat, command.text, command.step)


def resign(lobby: Lobby, player: Player, command: commands.Resign) -> None:
    room = _room(player)
    seat = room.active_seat(player)
    if room.match is None or seat is None:
        raise Refused("not_playing", "You are not playing a match.")
    lobby.referee.depart(room, room.match, [seat], "resigned")


def draw(lobby: Lobby, player: Player, command: commands.Draw) -> None:
    room = _room(player)
    match = room.match
    if match is None or room.active_seat(player) is None:
        raise Refused("not_playing", "You are not playing a match.")
    people = [person for person in room.people if not person.level]
    if len(people) < max(2, len(match.context.active)):
        raise Refused("bad_arguments", "A draw is agreed among people, with no bot.")
    lobby.referee.offer_draw(room, match, player)


def say(lobby: Lobby, player: Player, command: commands.Say) -> None:
    room = _room(player)
    clock = chat.clock_after(lobby, player, player.chat_clock, "chatting")
    match, seats = room.match, None
    hearers = room.members
    if command.begun_for is not None:
        _require_no_more_hearers(room, player, command.begun_for)
    if match is not None and player in match.seats:
        try:
            seats = match.hearers(match.seats[player], command.text)
        except Refused:
            raise
        except GAME_ERRORS as error:
            lobby.referee.fail(room, match, error, "on_chat")
            return
        if seats is not None:
            hearers = tuple([p for p, seat in match.seats.items() if seat in seats])
    elif room.playing:
        hearers = tuple(room.spectators)
    player.chat_clock = clock
    said = Chat(player.name, command.text, seats is not None)
    lobby.batch.tell(hearers, said)
    for hearer in hearers:
        hearer.chat = (*hearer.chat, said)[-CHAT_RETOLD:]


def _require_no_more_hearers(
    room: Room, player: Player, begun_for: tuple[int, ...]
) -> None:
    match = room.match
    audience = match.audience(match.seats.get(player)) if match else None
    if audience is None or not set(audience) <= set(begun_for):
        raise Refused(
            "more_hearers",
            "That was not sent, because more players hear you now than before. "
            "If it is meant for them all, send it again.",
        )


def look(lobby: Lobby, player: Player, command: commands.Look) -> None:
    room = _room(player)
    if match := match_of(player, room):
        seconds = lobby.clocks.seconds_left(match)
        state = match.players_state(match.seats.get(player), seconds)
        lobby.batch.tell([player], state)
    else:
        lobby.batch.tell([player], room.event())


def _room(player: Player) -> Room:
    if player.room is None:
        raise Refused("not_playing", "You are not in a room.")
    return player.room


def hosted(player: Player) -> Room:
    room = _room(player)
    if room.host is not player:
        raise Refused("not_host", "Only the room's host can do that.")
    return room


def _require_players(room: Room) -> None:
    allowed, here = sizes(room.game), len(room.players)
    if here not in allowed:
        needed = next((size for size in allowed if size > here), allowed[-1])
        raise Refused(
            "not_enough_players", f"This game needs {needed} players, and has {here}."
        )

"""
What the lobby reports without changing anything.

The first half makes the *recap*: the events that bring a player up to date, as if they
had been there all along. A player gets one after a return, on beginning to watch, and
after their connection has fallen behind. The second half answers the commands that only
ask. (History, replays and standings come from the store: see `server/reader.py`.)
"""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from msgspec.structs import replace

from twisted_games import commands, events
from twisted_games.engine import catalogue
from twisted_games.engine.steps import last_move_of
from twisted_games.events import Event, Refused
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.ratings import rating
from twisted_games.lobby.rooms import Player, Room, RoomMatch

_ROOMS_LISTED = 100
_WAITING_ROOMS_LISTED = 1000
_QUEUES_LISTED = 100
_EMPTY_STORY = events.Story()

# The recap


def recap(lobby: Lobby, player: Player) -> list[Event]:
    """Return the events that tell a player where they are, and how things stand."""
    room = player.room
    if room is None:
        return [events.Waiting(player.queue.game)] if player.queue else []
    match = room.match_shown_to(player)
    told = _recap_of_match(lobby, player, room, match) if match else [room.event()]
    told += recap_of_members(lobby, room)
    story = _story(player, match)
    if story != _EMPTY_STORY:
        told.append(story)
    return told


def recap_of_members(lobby: Lobby, room: Room) -> list[Event]:
    """Say who is away, who wants a draw, a takeback or a rematch, and who watches."""
    told: list[Event] = []
    for player in room.players:
        if player.away:
            told.append(lobby.absences.presence(player, room))
    if room.draw_offers:
        told.append(room.draw_event())
    if room.undo_requests:
        told.append(room.undo_event())
    if room.rematch_requests:
        told.append(room.rematch_event())
    if room.watchers.count:
        told.append(room.watchers)
    return told


def _recap_of_match(
    lobby: Lobby, player: Player, room: Room, match: RoomMatch
) -> list[Event]:
    unrated: events.Unrated = ""
    if not match.record.rated:
        # If the room has no reason now, a guest has registered since the match began.
        unrated = room.why_unrated(more_may_join=False) or "guest"
    has_seen_it = match.announced_in_batch < player.first_unheard_batch
    start = room.start_event(match, unrated, "seen" if has_seen_it else "")

    told: list[Event] = [
        replace(start, seat=match.seats.get(player)),
        _state(lobby, player, match),
    ]
    if match.record.end:
        told.append(replace(match.record.end, tally=match.standings_after))
    has_other_players = room.names != match.record.names or room.players != tuple(
        match.seats
    )
    if has_other_players or room.has_become_rated:
        told.append(room.event())  # The room is no longer as Start gave it.
    return told


def _state(lobby: Lobby, player: Player, match: RoomMatch) -> events.State:
    seat = match.seats.get(player)
    return match.state_for_player(seat, lobby.clocks.seconds_left(match))


def _story(player: Player, match: RoomMatch | None) -> events.Story:
    """The latest chat and steps, as this player was told them or would have been."""
    if match is None:
        return events.Story(chat=player.chat)
    seat = match.seats.get(player)
    steps = tuple(step for step in match.retell(seat) if step.last or step.notes)
    return events.Story(
        notes=tuple(note for step in steps for note in step.notes),
        chat=player.chat,
        steps=steps,
        moved=0 if seat is None else last_move_of(match.steps, seat),
    )


def remind_of_seats(lobby: Lobby, player: Player) -> None:
    """Tell a person of the running matches that their account has dropped out of."""
    for other in lobby.roster.of_account(player.account):
        room = other.room
        if room is None or room.is_slow:
            continue
        if not other.away or other not in room.active_players:
            continue
        seconds_left = lobby.absences.presence(other, room).seconds_left
        how_long = "" if seconds_left is None else f" for {seconds_left} s more"
        text = (
            f"Your seat in {room.game.name} is kept{how_long}. "
            f"To play on, type: JOIN {room.code}"
        )
        lobby.batch.tell([player], events.Notice("seat", text, room.code))


# Commands that only ask


def ping(lobby: Lobby, player: Player, command: commands.Ping) -> None:
    """Answer PING, by which a client learns that the server is still there."""
    lobby.batch.tell([player], events.Pong())


def look(lobby: Lobby, player: Player, command: commands.Look) -> None:
    """Answer LOOK with the state of the player's match, or else with their room."""
    room = player.require_room()
    match = room.match_shown_to(player)
    lobby.batch.tell([player], _state(lobby, player, match) if match else room.event())


def find(lobby: Lobby, player: Player, command: commands.Find) -> None:
    """Refuse the command unless the player, the room or the match exists."""
    if command.kind == "player":
        lobby.person_by_token(command.id)
    elif command.kind == "match":
        if command.id not in lobby.rooms.by_match:
            raise Refused("unknown_match", "There is no such game, or it is over.")
    else:
        must_be_waiting = command.kind == "waiting room"
        lobby.room_by_id(player, command.id, must_be_waiting)


def list_games(lobby: Lobby, player: Player, command: commands.Games) -> None:
    """Answer GAMES with each game's description and choices."""
    entries = tuple(catalogue.entry(game) for game in lobby.games.values())
    lobby.batch.tell([player], events.Games(entries, lobby.move_time, lobby.title))


def list_rooms(lobby: Lobby, player: Player, command: commands.Rooms) -> None:
    """Answer ROOMS with the newest public rooms, the queues, and some counts."""
    rooms: Collection[Room]
    if command.waiting_for:
        game = lobby.games.named(command.waiting_for)
        rooms = [room for room in lobby.rooms.waiting if room.game is game]
        newest = islice(reversed(rooms), _WAITING_ROOMS_LISTED)
    else:
        rooms = lobby.rooms.listed
        newest = islice(reversed(lobby.rooms.listed), _ROOMS_LISTED)
    entries = [
        events.RoomEntry(
            room=room.code,
            game=room.game.name,
            players=room.names,
            playing=room.playing,
            detail=room.detail() if command.waiting_for else None,
        )
        for room in newest
    ]
    answer = events.Rooms(
        total=len(rooms),
        rooms=tuple(entries),
        accounts=len(lobby.accounts.by_id),
        online=len(lobby.roster.by_session),
        queues=tuple(islice(_queue_entries(lobby), _QUEUES_LISTED)),
    )
    lobby.batch.tell([player], answer)


def _queue_entries(lobby: Lobby) -> Iterator[events.QueueEntry]:
    only_standing_by = [queue for queue in lobby.standby if queue not in lobby.queues]
    for queue in chain(lobby.queues, only_standing_by):
        waiting = len(lobby.queues.get(queue, ()))
        if queue in lobby.standby:
            waiting += 1
        needed = catalogue.sizes(lobby.games.named(queue.game))[0] - waiting
        yield events.QueueEntry(
            queue.game, waiting, max(needed, 1), dict(queue.options)
        )


def list_own_rooms(lobby: Lobby, player: Player, command: commands.Mine) -> None:
    """Answer MINE with the rooms where the account has a seat, by urgency."""
    account = lobby.accounts.of(player)
    entries = []
    for other in lobby.roster.of_account(account.id):
        if other.room is not None and other in other.room.players:
            entries.append(_own_room_entry(lobby, other, other.room))
    entries.sort(key=_urgency)
    lobby.batch.tell([player], events.Mine(tuple(entries)))


def _own_room_entry(lobby: Lobby, player: Player, room: Room) -> events.MineEntry:
    entry = events.MineEntry(
        room.code, room.game.name, room.names, room.playing, to_move=(), your_move=False
    )
    match = room.match
    if match is None or match.end is not None:
        return replace(
            entry, awaits=_awaited(player, room), result=_own_result(player, room)
        )
    return replace(
        entry,
        to_move=tuple(match.record.names[seat] for seat in match.to_move),
        your_move=room.active_seat(player) in match.to_move,
        seconds_left=lobby.clocks.seconds_left(match),
    )


def _awaited(player: Player, room: Room) -> events.Awaited:
    """What the next match waits for, in a room where none is running."""
    if len(room.players) not in catalogue.sizes(room.game):
        return "players"
    if room.match is None:
        return "your_start" if player is room.host else "start"
    if player in room.rematch_requests:
        return "rematch"
    return "your_rematch" if room.rematch_requests else ""


def _own_result(player: Player, room: Room) -> events.OwnResult:
    match = room.match_shown_to(player)
    if match is None or match.end is None:
        return ""
    seat = match.seats[player]
    if seat in match.departed:
        return "lost"
    if seat in match.end.winners:
        return "won"
    if match.end.tie and seat in match.context.active:
        return "tie"
    was_played_out = (
        match.end.winners or match.end.tie or match.end.reason == "finished"
    )
    return "lost" if was_played_out else ""


def _urgency(entry: events.MineEntry) -> tuple[bool, bool, int]:
    """A key that sorts what waits for the player first, then running matches."""
    is_awaited = entry.your_move or entry.awaits in ("your_start", "your_rematch")
    return not is_awaited, not entry.playing, entry.seconds_left or 0


def profile(lobby: Lobby, player: Player, command: commands.Profile) -> None:
    """Answer PROFILE with an account's results in each game."""
    if command.name:
        account = lobby.accounts.require(command.name)
    else:
        account = lobby.accounts.of(player)
    entries = [
        events.ProfileEntry(
            game=results.game,
            matches=results.matches,
            wins=results.wins,
            ties=results.ties,
            rating=rating(results.skill) if results.skill else None,
            score=results.best,
        )
        for _, results in sorted(lobby.accounts.results(account.id).items())
    ]
    lobby.batch.tell([player], events.Profile(account.name, tuple(entries)))

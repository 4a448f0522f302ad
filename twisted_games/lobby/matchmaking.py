"""
The commands that take a player into a queue or a room, and out again.

A player is in at most one place. One whom a room relies on must LEAVE before going
elsewhere. So must one in a queue, unless they give up waiting for BOT or CREATE. A
spectator, or a player whose match is over, leaves without being asked. So does an
account in a slow game, whose seat is kept for it.

A refused command must change nothing, so each handler makes all of its checks before
it takes the player out of their old place.
"""

from collections.abc import Mapping

from twisted_games import commands
from twisted_games.engine.catalogue import choose, has_bots, sizes
from twisted_games.engine.rules import Rules
from twisted_games.events import Left, Paired, Refused, Story, Waiting
from twisted_games.lobby import chat
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.queries import recap, recap_of_members
from twisted_games.lobby.requests import Queue
from twisted_games.lobby.rooms import Kept, Player, Room, is_slow

#: One account may wait or play in this many rooms at once.
MOST_ROOMS = 50
_ALREADY_IN_A_ROOM = "You are already in a room. Leave it first."

# Queues


def play(lobby: Lobby, player: Player, command: commands.Play) -> None:
    """Carry out PLAY: wait for others who ask for the same, and start when enough."""
    game = lobby.games.named(command.game)
    queue = _queue_for(game, command.options)
    _require_account_not_queued(lobby, player, queue)
    _require_free(player)
    _prepare_for_new_room(lobby, player)
    _enqueue(lobby, player, queue)
    _start_if_full(lobby, game, queue)
    if player.queue is not None:
        lobby.batch.tell([player], Waiting(game.name))


def stand_by(lobby: Lobby, player: Player, command: commands.StandBy) -> None:
    """Have the player take the last seat of the next quick match that lacks one."""
    game = lobby.games.named(command.game)
    queue = _queue_for(game, {})
    _require_nobody_standing_by(lobby, queue)
    _require_account_not_queued(lobby, player, queue)
    _require_free(player)
    _prepare_for_new_room(lobby, player)
    player.queue = queue
    lobby.standby[queue] = player
    lobby.batch.tell([player], Waiting(game.name))
    _start_if_full(lobby, game, queue)


def queue_again(lobby: Lobby, player: Player, old: Queue, stands_by: bool) -> None:
    """Put back a player who believes that they still wait, or raise Refused."""
    game = lobby.games.named(old.game)
    queue = _queue_for(game, dict(old.options))
    _require_account_not_queued(lobby, player, queue)
    if stands_by:
        _require_nobody_standing_by(lobby, queue)
        player.queue = queue
        lobby.standby[queue] = player
    else:
        _enqueue(lobby, player, queue)
    _start_if_full(lobby, game, queue)


def _queue_for(game: type[Rules], asked: Mapping[str, str]) -> Queue:
    return Queue(game.name, tuple(choose(game, asked).items()))


def _enqueue(lobby: Lobby, player: Player, queue: Queue) -> None:
    player.queue = queue
    lobby.queues[queue] = (*lobby.queues.get(queue, ()), player)


def _start_if_full(lobby: Lobby, game: type[Rules], queue: Queue) -> None:
    """Start a match if the queue has the fewest players that the game allows."""
    players = lobby.queues.get(queue, ())
    needed = sizes(game)[0]
    if players and len(players) == needed - 1 and queue in lobby.standby:
        standby = lobby.standby[queue]
        lobby.batch.tell([standby], Paired(tuple(player.peer for player in players)))
        players += (standby,)
    if len(players) == needed:
        for player in players:
            lobby.dequeue(player)
        room = lobby.seating.open(game, dict(queue.options), players)
        lobby.referee.start(room)


# New rooms


def create(lobby: Lobby, player: Player, command: commands.Create) -> None:
    """Carry out CREATE: open a waiting room, with the player as its host."""
    game = lobby.games.named(command.game)
    options = choose(game, command.options)
    if is_slow(command.clock):
        _clear_abandoned_rooms(lobby, player, "slow seat")
    _prepare_for_new_room(lobby, player)

    room = lobby.seating.open(game, options, (player,))
    if command.name and not lobby.bans.muted_ids(player):
        room.name = command.name
    room.clock = command.clock
    room.private = command.private
    room.closes_with_host = command.closes_with_host
    room.unrated = command.unrated
    if not room.private:
        lobby.rooms.list_as_waiting(room)
    lobby.seating.announce(room, "created", player)


def bot(lobby: Lobby, player: Player, command: commands.Bot) -> None:
    """Carry out BOT: add a bot to a waiting room, or else start a match with bots."""
    room = player.room
    game = lobby.games.named(command.game or _present_game(player))
    if room is None or room.match is not None or player not in room.players:
        _play_against_bots(lobby, player, game, command)
        return
    if game is not room.game or command.options:
        raise Refused("busy", _ALREADY_IN_A_ROOM)
    player.require_hosted_room()
    _require_bots(game)
    _require_free_seat(room)
    lobby.seating.add_player(lobby.roster.create(command.level), room)


def _present_game(player: Player) -> str:
    if player.queue is not None:
        return player.queue.game
    return player.room.game.name if player.room else ""


def _play_against_bots(
    lobby: Lobby, player: Player, game: type[Rules], command: commands.Bot
) -> None:
    """Start a match with as few bots as will do. The player may be in a queue."""
    asked = command.options
    if player.queue is not None and player.queue.game == game.name:
        asked = dict(player.queue.options) | asked
    options = choose(game, asked)
    _require_bots(game)
    _prepare_for_new_room(lobby, player)

    size = next(size for size in sizes(game) if size > 1)
    bots = [lobby.roster.create(command.level) for _ in range(size - 1)]
    room = lobby.seating.open(game, options, (player, *bots))
    lobby.referee.start(room)


def _prepare_for_new_room(lobby: Lobby, player: Player) -> None:
    """Check that the player may have a new room, and take them out of their place."""
    require_may_leave_room(player)
    require_below_room_limit(lobby, player.account)
    _clear_abandoned_rooms(lobby, player, "seat")
    lobby.step_away(player)
    player.missed = None


def _clear_abandoned_rooms(lobby: Lobby, player: Player, kept: Kept) -> None:
    """
    Close abandoned rooms until one more seat could be kept, or raise Refused.

    The limits on absent players are enforced here, before a room is opened, because
    nobody can be stopped from dropping their connection afterwards.
    """
    while group := lobby.absences.full_group(player, kept):
        abandoned = lobby.absences.room_to_clear(group)
        if abandoned is None:
            raise Refused(
                "server_full",
                "Too many seats are kept for players who are away, from your address "
                "or in all. Join one of the rooms, or try again in some minutes.",
            )
        lobby.seating.close(abandoned)


# Rooms that exist


def join(lobby: Lobby, player: Player, command: commands.Join) -> None:
    """Carry out JOIN: take a new seat, or the one that the player's account has."""
    if command.by_id:
        room = lobby.room_by_id(player, command.room, must_be_waiting=True)
    else:
        room = lobby.room_by_code(player, command.room)
    if take_seat_back(lobby, player, room):
        return
    _require_free(player)
    if player in room.players and not room.playing:
        lobby.batch.tell([player], *recap(lobby, player))
        return

    _require_free_seat(room)
    is_newcomer = player.room is not room
    if is_newcomer:
        _prepare_to_enter(lobby, player, room)
        player.chat = chat.shown_to_newcomers(lobby, room)
    lobby.seating.add_player(player, room)
    lobby.absences.player_arrived(player, room)
    lobby.batch.tell([player], *recap_of_members(lobby, room))
    if is_newcomer and player.chat:
        lobby.batch.tell([player], Story(chat=player.chat))


def watch(lobby: Lobby, player: Player, command: commands.Watch) -> None:
    """Carry out WATCH. An account that has a seat in the room gets that instead."""
    room = lobby.room_by_code(player, command.room)
    if take_seat_back(lobby, player, room):
        return
    _require_free(player)
    if player.room is not room:
        if room.match is not None:
            lobby.referee.require_watchable(room.match)
        _prepare_to_enter(lobby, player, room)
        if room.private:  # Otherwise this may be any stranger.
            player.chat = chat.shown_to_newcomers(lobby, room)
        lobby.seating.add_spectator(player, room)
    lobby.batch.tell([player], *recap(lobby, player))
    lobby.seating.announce_watchers(room)


def leave(lobby: Lobby, player: Player, command: commands.Leave) -> None:
    """Carry out LEAVE: give up a place in a queue or a room, even in a slow game."""
    if player.room is None and player.queue is None:
        raise Refused("not_playing", "You are not in a room or a queue.")
    lobby.batch.tell([player], Left("left"))
    lobby.withdraw(player)


def leave_queue(lobby: Lobby, player: Player, command: commands.LeaveQueue) -> None:
    """Carry out LEAVEQUEUE, which does nothing once the queue has become a match."""
    if player.queue is not None:
        lobby.batch.tell([player], Left("left"))
        lobby.dequeue(player)


def take_seat_back(lobby: Lobby, player: Player, room: Room) -> bool:
    """Give the player their account's seat in the room. Say whether it has one."""
    holder = lobby.member_of_account(room, player.account)
    if holder is None or holder not in room.players:
        return False
    if holder is not player:
        _require_free(player)
        lobby.step_away(player)
        was_away = holder.away
        if was_away:
            lobby.before_return(holder, room)
        lobby.seating.substitute(holder, player, room)
        remove_as_replaced(lobby, holder)
        if was_away:
            lobby.absences.player_arrived(player, room)
    lobby.batch.tell([player], *recap(lobby, player))
    lobby.after_return(player, room)
    return True


def remove_as_replaced(lobby: Lobby, player: Player) -> None:
    """Remove a player whose place goes to another connection of their account."""
    lobby.batch.tell([player], Left("replaced"))
    lobby.remove(player)


def _prepare_to_enter(lobby: Lobby, player: Player, room: Room) -> None:
    """Check that the player may come into the room, and take them out of any other."""
    # Two players can have one name only if a room was set aside, and later restored.
    if player.name in room.names:
        raise Refused("name_taken", f"A player in that room is called {player.name}.")
    require_below_room_limit(lobby, player.account)
    spectator = lobby.member_of_account(room, player.account)
    if spectator is not None:
        remove_as_replaced(lobby, spectator)
    lobby.step_away(player)


# Checks


def require_may_leave_room(player: Player) -> None:
    """Raise Refused if the player would lose a seat by going elsewhere."""
    room = player.room
    if room and room.is_relying_on(player) and not room.keeps_seat_of(player):
        raise Refused("busy", _ALREADY_IN_A_ROOM)


def require_below_room_limit(lobby: Lobby, account: str) -> None:
    """Raise Refused if the account already waits or plays in MOST_ROOMS rooms."""
    seated = [
        player
        for player in lobby.roster.of_account(account)
        if player.room is not None and player.room.is_relying_on(player)
    ]
    if len(seated) >= MOST_ROOMS:
        raise Refused("busy", f"An account plays in {MOST_ROOMS} rooms at most.")


def _require_free(player: Player) -> None:
    if player.queue is not None:
        raise Refused("busy", "You are already waiting for a match. Leave first.")
    require_may_leave_room(player)


def _require_nobody_standing_by(lobby: Lobby, queue: Queue) -> None:
    if queue in lobby.standby:
        raise Refused("busy", "Someone is already standing by for that game.")


def _require_account_not_queued(lobby: Lobby, player: Player, queue: Queue) -> None:
    """An account must never be matched against itself."""
    for other in lobby.roster.of_account(player.account):
        if other is not player and other.queue == queue:
            why = "You are waiting for that game on another connection."
            raise Refused("busy", why)


def _require_free_seat(room: Room) -> None:
    if room.playing:
        raise Refused("room_full", "That room has already started.")
    if len(room.players) >= sizes(room.game)[-1]:
        raise Refused("room_full", "That room is full.")


def _require_bots(game: type[Rules]) -> None:
    if not has_bots(game):
        raise Refused("bad_arguments", f"{game.name} has no bots.")

"""The commands that find a player a match, or a room."""

from collections.abc import Mapping

from twisted_games import commands
from twisted_games.engine.catalogue import choose, has_bots, sizes
from twisted_games.engine.rules import Rules
from twisted_games.events import (
    Left,
    Paired,
    Refused,
    Waiting,
)
from twisted_games.lobby.in_room import hosted
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import Kept, Player, Queue
from twisted_games.lobby.recap import company, recap
from twisted_games.lobby.rooms import Room, is_slow

_IN_A_ROOM = "busy", "You are already in a room. Leave it first."
#: In which one account has a seat.
MOST_ROOMS = 50


def play(lobby: Lobby, player: Player, command: commands.Play) -> None:
    """Wait for others who ask for the same, and start when there are enough."""
    game = lobby.games.named(command.game)
    queue = _queue(game, command.options)
    _require_no_twin(lobby, player, queue)
    _free(lobby, player)
    _enqueue(lobby, player, game, queue)
    if player.queue is not None:
        lobby.batch.tell([player], Waiting(game.name))


def stand_by(lobby: Lobby, player: Player, command: commands.StandBy) -> None:
    game = lobby.games.named(command.game)
    queue = _queue(game, {})
    _require_none_standing_by(lobby, queue)
    _require_no_twin(lobby, player, queue)
    _free(lobby, player)
    player.queue = queue
    lobby.standby[queue] = player
    lobby.batch.tell([player], Waiting(game.name))
    _pair(lobby, game, queue)


def queue_again(lobby: Lobby, player: Player, queue: Queue, stands_by: bool) -> None:
    """For a player who believes that they are still waiting."""
    game = lobby.games.named(queue[0])
    queue = _queue(game, dict(queue[1]))
    _require_no_twin(lobby, player, queue)
    if not stands_by:
        _enqueue(lobby, player, game, queue)
        return
    _require_none_standing_by(lobby, queue)
    player.queue, lobby.standby[queue] = queue, player
    _pair(lobby, game, queue)


def bot(lobby: Lobby, player: Player, command: commands.Bot) -> None:
    """Add a bot to a waiting room. Anywhere else, play as few as will do."""
    room, asked = player.room, command.options
    waited_for, waited_with = player.queue or ("", ())
    game = lobby.games.named(
        command.game or waited_for or (room.game.name if room else "")
    )
    if room is not None and room.match is None and player in room.players:
        if game is not room.game or asked:
            raise Refused(*_IN_A_ROOM)
        _require_bots(hosted(player).game)
        _require_space(room)
        lobby.seating.seat(lobby.roster.create(command.level), room)
        return
    if game.name == waited_for:
        asked = {**dict(waited_with), **asked}
    options = choose(game, asked)
    _require_bots(game)
    size = next(size for size in sizes(game) if size > 1)
    require_room_to_spare(lobby, player.account)
    require_no_place(player)
    _make_room(lobby, player, "seat")
    lobby.dequeue(player)
    _free(lobby, player)
    bots = [lobby.roster.create(command.level) for _ in range(size - 1)]
    lobby.referee.start(lobby.seating.open(game, options, (player, *bots)))


def create(lobby: Lobby, player: Player, command: commands.Create) -> None:
    game = lobby.games.named(command.game)
    options = choose(game, command.options)
    if is_slow(command.clock):
        _make_room(lobby, player, "slow seat")
    _free(lobby, player)
    room = lobby.seating.open(game, options, (player,))
    if command.name and not lobby.bans.mutes_of(player):
        room.name = command.name
    room.clock, room.private = command.clock, command.private
    room.closes_with_host, room.unrated = command.closes_with_host, command.unrated
    if not room.private:
        lobby.rooms.list_as_waiting(room)
    lobby.seating.announce(room, "created", player)


def join(lobby: Lobby, player: Player, command: commands.Join) -> None:
    if command.by_id:
        room = lobby.room_by_id(player, command.room, waiting=True)
    else:
        room = lobby.room_by_code(player, command.room)
    if take_seat_back(lobby, player, room):
        return
    _require_free(player)
    if player in room.players and not room.playing:
        lobby.batch.tell([player], *recap(lobby, player))
        return
    _require_space(room)
    if player.room is not room:
        _leave_for(lobby, player, room)
    lobby.seating.seat(player, room)
    lobby.absences.someone_came(player, room)
    lobby.batch.tell([player], *company(lobby, room))


def watch(lobby: Lobby, player: Player, command: commands.Watch) -> None:
    room = lobby.room_by_code(player, command.room)
    if take_seat_back(lobby, player, room):
        return
    _require_free(player)
    if player.room is not room:
        if room.match is not None:
            lobby.referee.require_watchable(room.match)
        _leave_for(lobby, player, room)
        lobby.seating.add_spectator(player, room)
    lobby.batch.tell([player], *recap(lobby, player))
    lobby.seating.count_watchers(room)


def take_seat_back(lobby: Lobby, player: Player, room: Room) -> bool:
    """Give the player the seat that their account has in the room, if it has one."""
    holder = lobby.twin_in(room, player)
    if holder is None or holder not in room.players:
        return False
    if holder is not player:
        _require_free(player)
        lobby.step_away(player)
        if was_away := holder.away:
            lobby.absences.end(holder, room)
        lobby.seating.substitute(holder, player, room)
        replace_twin(lobby, holder)
        if was_away:
            lobby.absences.someone_came(player, room)
    lobby.batch.tell([player], *recap(lobby, player))
    lobby.settle_in(player, room)
    return True


def replace_twin(lobby: Lobby, twin: Player) -> None:
    lobby.batch.tell([twin], Left("replaced"))
    lobby.remove(twin)


def _leave_for(lobby: Lobby, player: Player, room: Room) -> None:
    # Only after a match that was set aside can two players have one name.
    if player.name in room.names:
        raise Refused("name_taken", f"A player in that room is called {player.name}.")
    require_room_to_spare(lobby, player.account)
    if twin := lobby.twin_in(room, player):  # It was watching.
        replace_twin(lobby, twin)
    lobby.step_away(player)


def _free(lobby: Lobby, player: Player) -> None:
    _require_free(player)
    require_room_to_spare(lobby, player.account)
    _make_room(lobby, player, "seat")
    lobby.step_away(player)
    player.missed = None


def _make_room(lobby: Lobby, player: Player, kept: Kept) -> None:
    """The player is about to open a room, which they too could leave empty."""
    while full := lobby.absences.full_limit(player, kept):
        abandoned = lobby.absences.longest_abandoned(full)
        if abandoned is None:
            raise Refused(
                "server_full",
                "Too many seats are kept for players who are away, from your address "
                "or in all. Join one of the rooms, or try again in some minutes.",
            )
        lobby.seating.close(abandoned)


def _enqueue(lobby: Lobby, player: Player, game: type[Rules], queue: Queue) -> None:
    player.queue = queue
    lobby.queues[queue] = (*lobby.queues.get(queue, ()), player)
    _pair(lobby, game, queue)


def _pair(lobby: Lobby, game: type[Rules], queue: Queue) -> None:
    players, size = lobby.queues.get(queue, ()), sizes(game)[0]
    if players and len(players) == size - 1 and queue in lobby.standby:
        standing = lobby.standby[queue]
        lobby.batch.tell([standing], Paired(tuple([p.peer for p in players])))
        players += (standing,)
    if len(players) == size:
        for player in players:
            lobby.dequeue(player)
        lobby.referee.start(lobby.seating.open(game, dict(queue[1]), players))


def _queue(game: type[Rules], asked: Mapping[str, str]) -> Queue:
    return game.name, tuple(choose(game, asked).items())


def _require_free(player: Player) -> None:
    if player.queue is not None:
        raise Refused("busy", "You are already waiting for a match. Leave first.")
    require_no_place(player)


def _require_none_standing_by(lobby: Lobby, queue: Queue) -> None:
    if queue in lobby.standby:
        raise Refused("busy", "Someone is already standing by for that game.")


def _require_no_twin(lobby: Lobby, player: Player, queue: Queue) -> None:
    twins = lobby.roster.by_account.get(player.account, ())
    if any(twin.queue == queue and twin is not player for twin in twins):
        raise Refused("busy", "You are waiting for that game on another connection.")


def require_room_to_spare(lobby: Lobby, account: str) -> None:
    twins = lobby.roster.by_account.get(account, ())
    if sum(bool(twin.room and twin.room.holds(twin)) for twin in twins) >= MOST_ROOMS:
        raise Refused("busy", f"An account plays in {MOST_ROOMS} rooms at most.")


def _require_space(room: Room) -> None:
    if room.playing:
        raise Refused("room_full", "That room has already started.")
    if len(room.players) >= sizes(room.game)[-1]:
        raise Refused("room_full", "That room is full.")


def _require_bots(game: type[Rules]) -> None:
    if not has_bots(game):
        raise Refused("bad_arguments", f"{game.name} has no bots.")


def require_no_place(player: Player) -> None:
    room = player.room
    if room is not None and room.holds(player) and not room.keeps_seat_of(player):
        raise Refused(*_IN_A_ROOM)

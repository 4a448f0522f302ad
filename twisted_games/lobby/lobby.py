"""
The commands that take players into rooms and matches, and out again.

A command either raises a Refusal and changes nothing, or adds events and changes
to `turn`. Nothing here calls back: whoever owns the lobby saves the changes and
then delivers the events, or calls `rollback`.
"""

from collections.abc import Iterable, Mapping
from random import Random

from twisted_games.engine.bots import has_bots
from twisted_games.engine.catalogue import choose, sizes
from twisted_games.engine.rules import Rules
from twisted_games.events import (
    Chat,
    Event,
    Left,
    Presence,
    Refusal,
    Rematch,
    Waiting,
)
from twisted_games.lobby.batch import Turn
from twisted_games.lobby.deadlines import Agenda
from twisted_games.lobby.players import Player, Queue, Roster
from twisted_games.lobby.records import Changes
from twisted_games.lobby.referee import Referee
from twisted_games.lobby.rooms import Directory, Room
from twisted_games.lobby.seating import Seating, without
from twisted_games.lobby.undo import UndoDict
from twisted_games.text import check_chat, name_key

_CHAT_BURST = 10
_CHAT_INTERVAL = 0.5


class Lobby:
    """One server's players, queues and rooms, for any number of games."""

    def __init__(
        self, games: Iterable[type[Rules]], source: Random, move_time: float = 0.0
    ) -> None:
        self.games = {game.name.lower(): game for game in games}
        self.turn = Turn()
        undo = self.turn.undo
        self.roster = Roster(undo, source)
        self.rooms = Directory(undo, source)
        self.agenda: Agenda[Player | Room] = Agenda(undo)
        self.referee = Referee(self.turn, self.rooms, self.agenda, source, move_time)
        self._seating = Seating(
            self.turn, self.roster, self.rooms, self.agenda, self.referee
        )
        #: Never as many as a match needs, so these stay short.
        self.queues: UndoDict[Queue, tuple[Player, ...]] = UndoDict(undo)
        self.standby: UndoDict[Queue, Player] = UndoDict(undo)

    def rollback(self) -> int:
        """Take back all since the turn was last cleared. Returns the steps replayed."""
        turn = self.turn
        turn.undo.rewind()
        turn.begin()
        replayed = self.referee.rebuild()
        turn.undo.clear()
        turn.changes = Changes()
        return replayed

    # Finding a match

    def play(self, player: Player, game: type[Rules], asked: Mapping[str, str]) -> None:
        """Wait for others who ask for the same, and start when there are enough."""
        queue = _queue(game, asked)
        self._free(player)
        player.queue = queue
        self.queues[queue] = (*self.queues.get(queue, ()), player)
        self._pair(game, queue)
        if player.queue is not None:
            self.turn.tell([player], Waiting(game.name))

    def stand_by(self, player: Player, game: type[Rules]) -> None:
        """Take the last seat in the next quick match that is one player short."""
        queue = _queue(game, {})
        self._free(player)
        player.queue = queue
        self.standby[queue] = player
        self._pair(game, queue)

    def play_bots(
        self, player: Player, game: type[Rules], asked: Mapping[str, str], level: str
    ) -> None:
        """Start a match against as few bots as the game allows."""
        options = choose(game, asked)
        _require_bots(game)
        size = next(size for size in sizes(game) if size > 1)
        self._dequeue(player)
        self._free(player)
        bots = [self.roster.create(level) for _ in range(size - 1)]
        self.referee.start(self._seating.open(game, options, (player, *bots)))

    # Rooms

    def create(
        self,
        player: Player,
        game: type[Rules],
        asked: Mapping[str, str],
        *,
        name: str = "",
        clock: float | None = None,
        private: bool = False,
    ) -> None:
        options = choose(game, asked)
        self._free(player)
        room = self._seating.open(game, options, (player,))
        room.name, room.clock, room.private = name or room.code, clock, private
        if not private:
            self.rooms.listed[room] = self.rooms.waiting[room] = None
        self._seating.announce(room, "created", player)

    def join(self, player: Player, room: Room) -> None:
        _require_free(player)
        _require_space(room)
        self._free(player)
        self._seating.seat(player, room)

    def add_bot(self, host: Player, level: str) -> None:
        room = _hosted(host)
        _require_bots(room.game)
        _require_space(room)
        self._seating.seat(self.roster.create(level), room)

    def watch(self, player: Player, room: Room) -> None:
        _require_free(player)
        if player.room is not room:
            self._free(player)
            if room.bout is not None:
                self.referee.open_to_spectators(room, room.bout)
            player.room = room
            room.spectators += (player,)
            self.turn.save_member(player, room)
        for event in self.recap(player):
            self.turn.tell([player], event)

    def kick(self, host: Player, name: str) -> None:
        room = _hosted(host)
        target = self.roster.by_name.get(name_key(name))
        if target is None or target.room is not room or target is host:
            raise Refusal("bad_arguments", f"Nobody else here is called {name}.")
        if room.playing and target in room.players:
            raise Refusal("busy", "A player cannot be kicked during a match.")
        watched = target in room.spectators
        self.turn.tell([target], Left("kicked"))
        self._seating.exit(target, room, "kicked")
        if watched:
            self.turn.tell([host], room.event())

    def start(self, host: Player) -> None:
        room = _hosted(host)
        if room.bout is not None:
            raise Refusal("busy", "This room has already started.")
        _require_players(room)
        self.referee.start(room)

    def rematch(self, player: Player) -> None:
        room = _room(player)
        if player not in room.players:
            raise Refusal("not_playing", "Only players can ask for a rematch.")
        if room.bout is None or room.bout.match.end is None:
            raise Refusal("busy", "Ask for a rematch when a match is over.")
        _require_players(room)
        repeated = player in room.asked
        if not repeated:
            room.asked += (player,)
        asked = Rematch(tuple([asker.name for asker in room.asked]))
        self.turn.tell([player] if repeated else room.members, asked)
        self._seating.rematch_if_agreed(room)

    def leave(self, player: Player) -> None:
        if player.room is None and player.queue is None:
            raise Refusal("not_playing", "You are not in a room or a queue.")
        self.turn.tell([player], Left("left"))
        self.withdraw(player)

    def withdraw(self, player: Player) -> None:
        """Take the player out of any queue, room or match, without telling them."""
        self._dequeue(player)
        if player.room is not None:
            self._seating.exit(player, player.room, "left")

    # In a room

    def move(self, player: Player, text: str) -> None:
        room = player.room
        if room is None or (bout := room.bout) is None:
            raise Refusal("not_playing", "You are not in a match.")
        seat = bout.seats.get(player)
        if seat is None:
            raise Refusal("not_playing", "You are only watching.")
        self.referee.move(room, bout, seat, text)

    def resign(self, player: Player) -> None:
        room = _room(player)
        seat = room.active_seat(player)
        if room.bout is None or seat is None:
            raise Refusal("not_playing", "You are not playing a match.")
        self.referee.depart(room, room.bout, seat, "resigned")

    def say(self, player: Player, text: str) -> None:
        text = check_chat(text)
        room = _room(player)
        # Each message puts the player's clock ahead, and it may lead only so far.
        clock = max(player.chat_clock, self.turn.now) + _CHAT_INTERVAL
        if clock - self.turn.now > _CHAT_BURST * _CHAT_INTERVAL + 0.001:
            raise Refusal("too_fast", "You are chatting too fast.")
        player.chat_clock = clock
        aside = room.playing and player not in room.players
        hearers = room.spectators if aside else room.members
        self.turn.tell(hearers, Chat(player.name, text))

    def recap(self, player: Player) -> list[Event]:
        """The events that show where the player is."""
        room = player.room
        if room is None:
            return [Waiting(player.queue[0])] if player.queue else []
        away = [Presence(p.name, False) for p in room.players if p.address is None]
        if room.bout is None:
            return [room.event(), *away]
        return [*self.referee.recap(room, room.bout, player), *away]

    # The steps that commands share

    def _free(self, player: Player) -> None:
        _require_free(player)
        self.withdraw(player)

    def _dequeue(self, player: Player) -> None:
        queue = player.queue
        if queue is None:
            return
        player.queue = None
        if self.standby.get(queue) is player:
            self.standby.discard(queue)
        elif rest := without(self.queues[queue], player):
            self.queues[queue] = rest
        else:
            self.queues.discard(queue)

    def _pair(self, game: type[Rules], queue: Queue) -> None:
        players, size = self.queues.get(queue, ()), sizes(game)[0]
        if players and len(players) == size - 1 and queue in self.standby:
            players += (self.standby[queue],)
        if len(players) == size:
            for player in players:
                self._dequeue(player)
            self.referee.start(self._seating.open(game, dict(queue[1]), players))


def _queue(game: type[Rules], asked: Mapping[str, str]) -> Queue:
    return game.name, tuple(choose(game, asked).items())


def _room(player: Player) -> Room:
    if player.room is None:
        raise Refusal("not_playing", "You are not in a room.")
    return player.room


def _hosted(player: Player) -> Room:
    room = _room(player)
    if room.host is not player:
        raise Refusal("not_host", "Only the room's host can do that.")
    return room


def _require_free(player: Player) -> None:
    if player.queue is not None:
        raise Refusal("busy", "You are already waiting for a match. Leave first.")
    if player.room is not None and player.room.holds(player):
        raise Refusal("busy", "You are already in a room. Leave it first.")


def _require_space(room: Room) -> None:
    if room.bout is not None:
        raise Refusal("room_full", "That room has already started.")
    if len(room.players) >= sizes(room.game)[-1]:
        raise Refusal("room_full", "That room is full.")


def _require_players(room: Room) -> None:
    allowed, here = sizes(room.game), len(room.players)
    if here not in allowed:
        needed = next(size for size in allowed if size > here)
        raise Refusal(
            "not_enough_players", f"This game needs {needed} players, and has {here}."
        )


def _require_bots(game: type[Rules]) -> None:
    if not has_bots(game):
        raise Refusal("bad_arguments", f"{game.name} has no bots.")

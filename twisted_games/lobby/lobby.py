"""
The state that commands work on.

A command either raises Refused and changes nothing, or adds events and changes to
`batch`. Nothing here calls back: whoever owns the lobby saves the changes and then
delivers the events, or calls `rollback`.
"""

from collections.abc import Iterable
from random import Random

from twisted_games.engine.rules import Rules
from twisted_games.events import (
    Event,
    Presence,
    Refused,
    Waiting,
)
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.misses import Misses
from twisted_games.lobby.players import Player, Queue, Roster
from twisted_games.lobby.records import Changes
from twisted_games.lobby.referee import Referee
from twisted_games.lobby.rooms import Directory, Room
from twisted_games.lobby.seating import Seating, without
from twisted_games.lobby.undo import UndoDict
from twisted_games.text import clean


class Lobby:
    """One server's players, queues and rooms, for any number of games."""

    def __init__(
        self, games: Iterable[type[Rules]], source: Random, move_time: float = 0.0
    ) -> None:
        self.games = {game.name.lower(): game for game in games}
        self.batch = batch = Batch()
        self.roster = Roster(batch.undo, source)
        self.rooms = Directory(batch.undo, source)
        self.deadlines = Deadlines(batch.undo)
        self.misses = Misses(batch)
        self.referee = Referee(batch, self.rooms, self.deadlines, source, move_time)
        self.seating = Seating(
            batch, self.roster, self.rooms, self.deadlines, self.referee
        )
        #: Never as many as a match needs, so these stay short.
        self.queues: UndoDict[Queue, tuple[Player, ...]] = UndoDict(batch.undo)
        self.standby: UndoDict[Queue, Player] = UndoDict(batch.undo)

    def rollback(self) -> int:
        """Take back the whole batch. Returns how many steps had to be replayed."""
        batch = self.batch
        batch.undo.rewind()
        batch.begin()
        replayed = self.referee.rebuild()
        batch.undo.clear()
        batch.changes = Changes()
        return replayed

    def game(self, name: str) -> type[Rules]:
        """The game called `name` or, with no name, the only one."""
        if name.lower() in self.games:
            return self.games[name.lower()]
        known = ", ".join(game.name for game in self.games.values())
        if name:
            name = clean(name)[:40]
            raise Refused("unknown_game", f"There is no game {name}. Try: {known}.")
        if len(self.games) > 1:
            raise Refused("bad_arguments", f"Say which game: {known}.")
        return next(iter(self.games.values()))

    def room_by_id(self, asker: Player, id: str, waiting: bool) -> Room:
        room = self.rooms.by_id.get(id)
        why = "unknown_room", "There is no such room, or it has started."
        if room is None or room is not asker.room:
            room = self.misses.require(asker, room, *why)
        if waiting and room.match is not None:
            raise Refused(*why)
        return room

    def withdraw(self, player: Player) -> None:
        """Take the player out of any queue, room or match, without telling them."""
        self.dequeue(player)
        if player.room is not None:
            self.seating.exit(player, player.room, "left")

    def recap(self, player: Player) -> list[Event]:
        """The events that show where the player is."""
        room = player.room
        if room is None:
            return [Waiting(player.queue[0])] if player.queue else []
        away = [Presence(other.name, False) for other in room.players if other.away]
        if room.match is None:
            return [room.event(), *away]
        return [*self.referee.recap(room, room.match, player), *away]

    def room_by_code(self, asker: Player, code: str) -> Room:
        code = clean(code)[:40]
        room = self.rooms.by_code.get(code.upper())
        return self.misses.require(
            asker, room, "unknown_room", f"There is no room {code}."
        )

    def dequeue(self, player: Player) -> None:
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

"""
The state that commands work on.

A command either raises Refused and changes nothing, or adds events and changes to
`batch`. Whoever owns the lobby saves the changes and then delivers the events, or
calls `rollback`.
"""

from collections.abc import Iterable
from random import Random

from twisted_games.engine.rules import Rules
from twisted_games.events import Refused
from twisted_games.lobby.absences import Absences
from twisted_games.lobby.accounts import Accounts
from twisted_games.lobby.bans import Bans
from twisted_games.lobby.batch import Batch, Outcome
from twisted_games.lobby.clocks import Clocks
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.games import Games
from twisted_games.lobby.guesses import Allowance
from twisted_games.lobby.players import Player, Queue, Roster, without
from twisted_games.lobby.referee import Referee
from twisted_games.lobby.rooms import Directory, Room
from twisted_games.lobby.seating import Seating
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.lobby.undo import UndoDict
from twisted_games.lobby.visits import Visits
from twisted_games.text import clean


class Lobby:
    """One server's players, queues and rooms, for any number of games."""

    def __init__(
        self,
        games: Iterable[type[Rules]],
        source: Random,
        move_time: float,
        grace: float,
        most_absent: tuple[int, int],
    ) -> None:
        self.games = Games(games)
        self.batch = batch = Batch()
        self.roster = Roster(batch.undo, source)
        self.rooms = Directory(batch.undo, source, move_time)
        self.deadlines = Deadlines(batch.undo)
        self.accounts = Accounts(batch)
        self.bans = Bans(batch)
        self.visits = Visits(batch)
        self._wrong_codes = Allowance(batch, "Too many unknown room codes.")
        self.clocks = Clocks(batch, self.deadlines)
        self.absences = Absences(
            batch, self.roster, self.deadlines, self.clocks, grace, most_absent
        )
        self.referee = Referee(
            batch, self.rooms, self.clocks, self.absences, self.accounts, source
        )
        self.seating = Seating(
            batch, self.roster, self.rooms, self.deadlines, self.absences, self.referee
        )
        #: Never as many as a match needs, so these stay short.
        self.queues: UndoDict[Queue, tuple[Player, ...]] = UndoDict(batch.undo)
        self.standby: UndoDict[Queue, Player] = UndoDict(batch.undo)
        #: The sessions whose servers are out of reach.
        self.detached: UndoDict[int, SessionSnapshot] = UndoDict(batch.undo)

    def rollback(self) -> int:
        """Take back the whole batch. Returns how many steps had to be replayed."""
        batch = self.batch
        batch.undo.rewind()
        batch.outcome = Outcome()
        replayed = self.referee.rebuild()
        batch.undo.clear()
        batch.discard_changes()
        return replayed

    def give_back_time(self, seconds: float) -> None:
        """Add the length of an outage, in which nobody could move, to every clock."""
        for room in self.rooms.by_match.values():
            if room.match is not None:
                self.clocks.give_back(room, room.match, seconds)

    def room_by_id(self, asker: Player, id: str, waiting: bool) -> Room:
        room = self.rooms.by_id.get(id)
        if room is None or asker.ids & {*room.kicked} or (waiting and room.match):
            raise Refused("unknown_room", "There is no such room, or it has started.")
        return room

    def withdraw(self, player: Player, by_choice: bool = True) -> None:
        """Take the player out of any queue, room or match, without telling them."""
        self.dequeue(player)
        if player.room is not None:
            self.seating.exit(player, player.room, "left", by_choice)

    def step_away(self, player: Player) -> None:
        """`withdraw`, but an account's seat in a slow game is kept for it."""
        room = player.room
        if room is None or not room.keeps_seat_of(player):
            self.withdraw(player)
            return
        self.seating.substitute(player, twin := self.roster.twin(player), room)
        self.absences.begin(twin)
        self.batch.tell(room.members, self.absences.presence(twin, room))

    def remove(self, player: Player, by_choice: bool = True) -> None:
        """Take the player off the server, and out of any match."""
        self.withdraw(player, by_choice)
        self.deadlines.set(player.key, None)
        self.roster.remove(player)

    def twin_in(self, room: Room, player: Player) -> Player | None:
        """Whoever is in the room for the player's account. There is one at most."""
        twins = self.roster.by_account.get(player.account, ())
        return next((twin for twin in twins if twin.room is room), None)

    def settle_in(self, player: Player, room: Room) -> None:
        """A member is back, and has been brought up to date."""
        self.seating.count_watchers(room)
        if player in room.asked:  # Apart, since a start must be saved.
            self.deadlines.set(room.id, self.batch.now)

    def room_by_code(self, asker: Player, code: str) -> Room:
        """A room that `asker` may come into."""
        code = clean(code)[:40]
        self.rooms.require_not_set_aside(code.upper())
        room = self.rooms.by_code.get(code.upper())
        if room is None or self._is_secret_from(asker, room):
            # Even for a right code, or the refusal would tell a guesser it was right.
            self._wrong_codes.require_some(asker)
        if room is None:
            self._wrong_codes.use(asker)
            raise Refused("unknown_room", f"There is no room {code}.")
        if asker.ids & {*room.kicked}:
            raise Refused("kicked", "The host of that room sent you out.")
        return room

    def _is_secret_from(self, player: Player, room: Room) -> bool:
        is_inside = player.room is room or self.twin_in(room, player) is not None
        return room.private and not is_inside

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

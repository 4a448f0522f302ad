"""
`Lobby`: all the state that requests work on, and the operations that span its parts.

A request either raises Refused, or changes the lobby and adds to
its `batch`. The hub then saves the batch and delivers its events, or calls `rollback`.

A refusal is not rolled back, so a handler makes its checks before its changes. Only
housekeeping may come first, such as counting a wrong guess or closing abandoned rooms.
"""

from collections.abc import Iterable
from functools import partial
from random import Random

from twisted_games.engine.rules import Rules
from twisted_games.events import Presence, Refused
from twisted_games.lobby.absences import AbsenceLimits, Absences
from twisted_games.lobby.accounts import Accounts
from twisted_games.lobby.bans import Bans, Visits
from twisted_games.lobby.batch import Batch, Outcome
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.games import Games
from twisted_games.lobby.guesses import Allowance
from twisted_games.lobby.players import PERSON, Roster, new_id
from twisted_games.lobby.referee import Clocks, Referee
from twisted_games.lobby.requests import Queue, SessionSnapshot
from twisted_games.lobby.rooms import Directory, Player, Room, without
from twisted_games.lobby.seating import Seating
from twisted_games.lobby.undo import UndoDict
from twisted_games.text import clean


class Lobby:
    """One server's players, queues and rooms, for any number of games."""

    def __init__(
        self,
        games: Iterable[type[Rules]],
        source: Random,
        move_time: float,
        grace: float,
        most_absent: AbsenceLimits,
        title: str = "",
    ) -> None:
        """All of the lobby's randomness comes from `source`."""
        batch = Batch()
        self.batch = batch
        self.games = Games(games)
        self.move_time = move_time
        self.title = title
        self.roster = Roster(batch.undo, source)
        self.rooms = Directory(batch.undo, source, partial(new_id, source), move_time)
        self.deadlines = Deadlines(batch.undo)
        self.accounts = Accounts(batch)
        self.bans = Bans(batch)
        self.visits = Visits(batch)
        self.clocks = Clocks(batch, self.deadlines)
        self.absences = Absences(batch, self.roster, self.deadlines, grace, most_absent)
        self.referee = Referee(
            batch, self.rooms, self.clocks, self.absences, self.accounts, source
        )
        self.seating = Seating(
            batch, self.roster, self.rooms, self.deadlines, self.absences, self.referee
        )
        #: The players who wait in each queue. They are always too few for a match.
        self.queues: UndoDict[Queue, tuple[Player, ...]] = UndoDict(batch.undo)
        #: For each queue, the player who will fill its last seat if that is needed.
        self.standby: UndoDict[Queue, Player] = UndoDict(batch.undo)
        #: In a cluster: the sessions whose servers are out of reach, by their ids.
        self.detached: UndoDict[int, SessionSnapshot] = UndoDict(batch.undo)
        self._wrong_codes = Allowance(batch, "Too many unknown room codes.")

    # When the store fails

    def rollback(self) -> int:
        """
        Take back all since the last commit. Return how many steps had to be replayed.

        If a match will not replay, because its game does not repeat itself, it is ended
        with the reason "error". That is the one change to a match that players are told
        of although it is not saved. The store keeps the match as it was, and a restart
        tries it again.
        """
        self.batch.undo.rewind()
        self.batch.outcome = Outcome()
        replayed = self.referee.rebuild()
        # Rebuilding is part of the rollback, so it must not be undone or saved itself.
        self.batch.undo.clear()
        self.batch.discard_changes()
        return replayed

    def give_back_time(self, seconds: float) -> None:
        """Between batches: give every match the time that an outage has taken."""
        for room in self.rooms.by_match.values():
            if room.match is not None:
                self.clocks.give_back(room, room.match, seconds)
        self.batch.undo.clear()  # The next batch's rollback must not undo this.

    # Finding what a player has asked for

    def room_by_id(self, asker: Player, id: str, must_be_waiting: bool) -> Room:
        """Find a room that `asker` may enter by its long id, or raise Refused."""
        room = self.rooms.by_id.get(id)
        if room is None or room.has_kicked(asker) or (must_be_waiting and room.match):
            raise Refused("unknown_room", "There is no such room, or it has started.")
        return room

    def room_by_code(self, asker: Player, code: str) -> Room:
        """Find a room that `asker` may enter by its short code, or raise Refused."""
        code = clean(code)[:40]
        self.rooms.require_not_set_aside(code.upper())
        room = self.rooms.by_code.get(code.upper())
        if room is None or self._is_secret_from(asker, room):
            # A guesser is refused a right code too, or they would see that it is right.
            self._wrong_codes.require_some(asker)
        if room is None:
            self._wrong_codes.use(asker)
            raise Refused("unknown_room", f"There is no room {code}.")
        if room.has_kicked(asker):
            raise Refused("kicked", "The host of that room sent you out.")
        return room

    def _is_secret_from(self, player: Player, room: Room) -> bool:
        if not room.private or player.room is room:
            return False
        return self.member_of_account(room, player.account) is None

    def member_of_account(self, room: Room, account: str) -> Player | None:
        """Find an account's player in a room. It never has two in the same room."""
        for player in self.roster.of_account(account):
            if player.room is room:
                return player
        return None

    def player_by_key(self, key: str) -> Player | None:
        """Find the player who has a key, unless their login has ended."""
        player = self.roster.by_key.get(key)
        return player if player and self.accounts.may_return(player) else None

    def person_by_token(self, token: str) -> Player:
        """Find the person who may come back with this token, or raise Refused."""
        key = self.roster.tokens.key(token)
        player = self.player_by_key(key)
        if player is None:
            self.rooms.require_not_set_aside(key)
        if player is None or player.kind != PERSON:
            raise Refused("unknown_token", "That token is unknown, or has run out.")
        return player

    # Leaving. None of these tells the player who leaves.

    def dequeue(self, player: Player) -> None:
        """Take the player out of their queue, if they are in one."""
        queue = player.queue
        if queue is None:
            return
        player.queue = None
        if self.standby.get(queue) is player:
            self.standby.discard(queue)
            return
        others = without(self.queues[queue], player)
        if others:
            self.queues[queue] = others
        else:
            self.queues.discard(queue)

    def withdraw(self, player: Player, by_choice: bool = True) -> None:
        """Take the player out of any queue, room or match."""
        self.dequeue(player)
        if player.room is not None:
            self.seating.remove(player, player.room, "left", by_choice)

    def step_away(self, player: Player) -> None:
        """Withdraw the player, but keep an account's seat in a slow game for it."""
        room = player.room
        if room is None or not room.keeps_seat_of(player):
            self.withdraw(player)
            return
        placeholder = self.roster.create_placeholder(player)
        self.seating.substitute(player, placeholder, room)
        self.absences.begin(placeholder)
        self.batch.tell(room.members, self.absences.presence(placeholder, room))

    def remove(self, player: Player, by_choice: bool = True) -> None:
        """Withdraw the player, and take them off the server."""
        self.withdraw(player, by_choice)
        self.deadlines.cancel("absence", player.key)
        self.roster.remove(player)

    # Coming back

    def before_return(self, player: Player, room: Room) -> None:
        """
        Tell the room that an absent player is back, and end any pause of its match.

        Call this while the player still counts as away.
        """
        self.batch.tell(room.members, Presence(player.name, True))
        if room.match and room.is_paused and player in room.active_people:
            paused_at = max(person.away_since for person in room.active_people)
            self.clocks.give_back(room, room.match, self.batch.now - paused_at)

    def after_return(self, member: Player, room: Room) -> None:
        """Do what follows from a member's return, once they have had their recap."""
        self.seating.announce_watchers(room)
        if member in room.rematch_requests:
            # The rematch may start now. That needs a commit, and a return must work
            # even on a full disk, so it is left to a request of its own.
            self.deadlines.set("rematch", room.id, self.batch.now)

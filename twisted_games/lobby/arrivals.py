"""Players coming and going: arrivals, drops, returns, and restarts."""

from twisted_games.engine.catalogue import choose
from twisted_games.engine.dice import Diverged
from twisted_games.events import Left, Named, Presence, Refusal
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.players import PERSON, Address, Player, token_key
from twisted_games.lobby.records import SavedRoom
from twisted_games.lobby.rooms import Bout, Room
from twisted_games.text import name_key


class Attendance:
    """Commands like the lobby's, for the players themselves."""

    def __init__(self, lobby: Lobby, grace: float) -> None:
        self._lobby = lobby
        self._roster = lobby.roster
        self._turn = lobby.turn
        self._grace = grace

    def enter(
        self,
        address: Address,
        name: str | None = None,
        kind: str = PERSON,
        token: str | None = None,
    ) -> Player:
        """Add a player at `address`. With no name, they are a guest."""
        if name is not None:
            name = self._claim(name, None)
        player = self._roster.create(kind, token)
        self._roster.move(player, address)
        if name is not None:
            self._roster.rename(player, name)
        return player

    def rename(self, player: Player, name: str) -> None:
        if player.room is not None:
            raise Refusal("busy", "You can change your name only outside a room.")
        self._roster.rename(player, self._claim(name, player))
        self._turn.tell([player], Named(player.name))

    def _claim(self, text: str, claimant: Player | None) -> str:
        name, absent_holder = self._roster.claim(text, claimant)
        if absent_holder is not None:
            self.remove(absent_holder)
        return name

    def find(self, token: str) -> Player | None:
        """The person whose token this is."""
        player = self._roster.by_key.get(token_key(token))
        return player if player is not None and player.kind == PERSON else None

    def resume(self, player: Player, token: str, address: Address) -> None:
        """Bring `player` to `address`, in place of whoever was there."""
        current = self._roster.by_address.get(address)
        if current is player:
            return
        if current is not None:
            if current.room is not None and current.room.holds(current):
                raise Refusal("busy", "You are already in a room. Leave it first.")
            self.remove(current)
        if player.address is None:
            self._show(player, connected=True)
        self._turn.tell([player], Left("replaced"))
        self._roster.move(player, address)
        player.token = token
        self._lobby.agenda.set(player, None)

    def drop(self, address: Address) -> None:
        """The connection at `address` is gone. Its player's place is kept a while."""
        player = self._roster.by_address.get(address)
        if player is None:
            return
        if player.room is None and (player.queue or not player.named):
            self.remove(player)
            return
        # Leaving a match must be saved, which can fail. So even with no grace it
        # goes through the agenda, which tries again.
        self._roster.move(player, None)
        if self._await(player):
            self._show(player, connected=False)

    def remove(self, player: Player) -> None:
        """Take the player off the server, and out of any match."""
        self._lobby.withdraw(player)
        self._lobby.agenda.set(player, None)
        self._roster.remove(player)

    def excuse(self, address: Address) -> None:
        """A command could not be saved. That must not cost its sender the match."""
        player = self._roster.by_address.get(address)
        if player is None or player.room is None:
            return
        bout = player.room.bout
        if bout is not None and bout.seats.get(player) in bout.match.to_move:
            self._lobby.referee.wind(bout)

    def ring(self, item: Player | Room) -> None:
        """Deal with something on the agenda, if it is still due."""
        agenda = self._lobby.agenda
        when = agenda.times.get(item)
        if when is None or when > self._turn.now:
            return
        agenda.set(item, None)
        if isinstance(item, Player):
            self.remove(item)
        elif item.bout is not None:
            self._lobby.referee.ring(item, item.bout)

    def restore(self, saved: SavedRoom) -> None:
        """
        Bring back a room from before a restart, with its people away.

        Raises Diverged if that cannot be done faithfully; then roll the lobby back.
        """
        lobby, record = self._lobby, saved.match
        game = lobby.games.get(record.game.lower())
        if game is None:
            raise Diverged(f"this server has no game called {record.game}")
        options = {**choose(game, {}), **record.options}
        room = lobby.rooms.add(game, options, saved.room.id, saved.room.code)
        room.name, room.clock = saved.room.name, saved.room.clock
        room.private = record.private
        seats = {}
        for member in saved.members:
            if name_key(member.name) in self._roster.by_name:
                raise Diverged(f"{member.name} is in a later match")
            player = self._roster.add(member.name, member.kind, member.key)
            player.room, player.named = room, True
            if member.seated:
                seats[player] = record.names.index(member.name)
            else:
                room.spectators += (player,)
            if not player.is_bot:
                self._await(player)
        room.players = tuple(sorted(seats, key=seats.__getitem__))
        people = [player for player in room.players if not player.is_bot]
        room.host = min(people, key=lambda p: p.name != saved.room.host, default=None)
        match = lobby.referee.revive(room, record, saved.steps)
        if match.fault:
            raise Diverged(f"the spectators' view fails: {match.fault[0]!r}")
        room.bout = Bout(match, record, seats)
        lobby.referee.admit(room, room.bout)
        for player, seat in seats.items():
            self._turn.tell([player], match.state(seat))

    def _await(self, player: Player) -> float:
        grace = self._grace if player.kind == PERSON else 0.0
        self._lobby.agenda.set(player, self._turn.now + grace)
        return grace

    def _show(self, player: Player, connected: bool) -> None:
        room = player.room
        if room is not None and player in room.players:
            self._turn.tell(room.members, Presence(player.name, connected))

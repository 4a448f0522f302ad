"""Players coming and going: arrivals, names, drops, returns, and restarts."""

from twisted_games import commands
from twisted_games.engine.catalogue import choose
from twisted_games.engine.dice import Diverged
from twisted_games.events import PROTOCOL, Bye, Hello, Left, Named, Presence, Refused
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.matchmaking import require_no_place
from twisted_games.lobby.players import PERSON, TRANSIENT, Player, token_key
from twisted_games.lobby.records import SavedRoom
from twisted_games.lobby.requests import Drop, Enter, Locate
from twisted_games.text import name_key


class Arrivals:
    """Commands like the lobby's, for the players themselves."""

    def __init__(self, lobby: Lobby, grace: float) -> None:
        self._lobby = lobby
        self._roster = lobby.roster
        self._batch = lobby.batch
        self._grace = grace
        self._games = tuple(game.name for game in lobby.games.values())

    def enter(self, session: int, request: Enter) -> None:
        by_key = self._roster.by_key
        player = by_key.get(token_key(request.token)) if request.token else None
        if player is None:
            kind = TRANSIENT if request.transient else PERSON
            player = self._roster.create(kind, request.token)
            self._roster.move(player, session)
        else:
            self._take_back(player, session)
        player.peer, player.token = request.peer, request.token or player.token
        self._batch.tell([player], self._hello(player), *self._lobby.recap(player))

    def locate(self, player: Player, request: Locate) -> None:
        player.peer = request.peer

    def greet(self, player: Player, command: commands.Json) -> None:
        self._batch.tell([player], self._hello(player))

    def rename(self, player: Player, command: commands.Name) -> None:
        if player.room is not None:
            raise Refused("busy", "You can change your name only outside a room.")
        if absent_holder := self._roster.claim(command.name, player):
            self.remove(absent_holder)
        self._roster.rename(player, command.name)
        self._batch.tell([player], Named(player.name))

    def find(self, asker: Player, token: str) -> Player:
        """The person whose token this is."""
        player = self._roster.by_key.get(token_key(token))
        return self._lobby.misses.require(
            asker,
            player if player and player.kind == PERSON else None,
            "unknown_token",
            "That token is unknown, or has run out.",
        )

    def resume(self, current: Player, command: commands.Resume) -> None:
        """Give `current`'s session to the player who has the token."""
        session, token = current.session, command.token
        if self.find(current, token) is not current:
            require_no_place(current)
            self.remove(current)
        assert session is not None
        self.enter(session, Enter(current.peer, False, token))

    def sign_out(self, player: Player, command: commands.SignOut) -> None:
        session = player.session
        assert session is not None
        self.remove(player)
        self.enter(session, Enter(player.peer, player.kind == TRANSIENT, None))

    def quit(self, player: Player, command: commands.Quit) -> None:
        self._lobby.withdraw(player)
        self._batch.tell([player], Bye())
        self.remove(player)

    def drop(self, player: Player, request: Drop) -> None:
        """The player's session has closed. Their place is kept a while."""
        if player.room is None and (player.queue or not player.named):
            self.remove(player)
            return
        # Leaving a match must be saved, which can fail. So even with no grace it
        # goes through a deadline, which is tried again.
        self._roster.move(player, None)
        if self._await(player):
            self._show(player, connected=False)

    def remove(self, player: Player) -> None:
        """Take the player off the server, and out of any match."""
        self._lobby.withdraw(player)
        self._lobby.deadlines.set(player.key, None)
        self._roster.remove(player)

    def restore(self, saved: SavedRoom) -> None:
        """
        Bring back a room from before a restart, with its people away.

        Raises Diverged if that cannot be done faithfully; then roll the lobby back.
        """
        lobby, record = self._lobby, saved.match
        game = lobby.games.get(record.game.lower())
        if game is None:
            raise Diverged(f"this server has no game called {record.game}")
        record.options = {**choose(game, {}), **record.options}
        room = lobby.rooms.add(game, record.options, saved.room.id, saved.room.code)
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
        match = room.match = lobby.referee.revive(room, record, seats, saved.steps)
        if match.fault:
            raise Diverged(f"the spectators' view fails: {match.fault[0]!r}")
        lobby.referee.admit(room, match)
        lobby.referee.show(room, match)

    def _hello(self, player: Player) -> Hello:
        return Hello(PROTOCOL, player.name, player.token, self._games)

    def _take_back(self, player: Player, session: int) -> None:
        if player.away:
            self._show(player, connected=True)
        elif player.session != session:
            self._batch.tell([player], Left("replaced"))
        self._roster.move(player, session)
        self._lobby.deadlines.set(player.key, None)

    def _await(self, player: Player) -> float:
        grace = self._grace if player.kind == PERSON else 0.0
        self._lobby.deadlines.set(player.key, self._batch.now + grace)
        return grace

    def _show(self, player: Player, connected: bool) -> None:
        room = player.room
        if room is not None and player in room.players:
            self._batch.tell(room.members, Presence(player.name, connected))

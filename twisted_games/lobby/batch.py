"""What the lobby's commands produce, gathered for whoever owns the lobby."""

from collections.abc import Iterable

from twisted_games.engine.match import Match
from twisted_games.events import Event
from twisted_games.lobby.players import Address, Player
from twisted_games.lobby.records import Changes, MemberRecord
from twisted_games.lobby.rooms import Room
from twisted_games.lobby.undo import Undo


class Turn:
    """The time, and all that commands have produced since the last commit."""

    def __init__(self) -> None:
        self.now = 0.0
        self.undo = Undo()
        self.changes = Changes()
        self.begin()

    def begin(self) -> None:
        """Forget what there was to tell."""
        self.events: list[tuple[Address, Event]] = []
        #: Matches whose game's code failed, by id.
        self.faults: dict[str, Match] = {}
        #: The name of the game, for each move made.
        self.moves: list[str] = []
        #: The code, for each command refused.
        self.refusals: list[str] = []

    def tell(self, players: Iterable[Player], event: Event) -> None:
        """Address `event` to each of `players` who is not away."""
        for player in players:
            if player.address is not None:
                self.events.append((player.address, event))

    def save_member(self, player: Player, room: Room) -> None:
        """Note a member for the store, which keeps a room from its first match on."""
        if room.bout is not None:
            self.changes.members[player.key] = MemberRecord(
                player.key, room.id, player.name, player.kind, player in room.bout.seats
            )

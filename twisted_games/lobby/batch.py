"""What the lobby's commands produce, gathered for whoever owns the lobby."""

from collections.abc import Iterable

from twisted_games.engine.match import Match
from twisted_games.events import Error, Event
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import Changes, MemberRecord
from twisted_games.lobby.requests import BotTurn
from twisted_games.lobby.rooms import Room
from twisted_games.lobby.undo import Undo

#: An event, after the ids of the sessions that get it.
Addressed = tuple[tuple[int, ...], Event]


class Batch:
    """The time, and all that commands have produced since the last commit."""

    def __init__(self) -> None:
        self.now = 0.0
        self.undo = Undo()
        self.changes = Changes()
        self.begin()

    def begin(self) -> None:
        """Forget what there was to tell."""
        self.events: list[Addressed] = []
        self.bot_turns: list[BotTurn] = []
        #: Matches whose game's code failed, by id.
        self.faults: dict[str, Match] = {}
        #: The name of the game, for each move made.
        self.moves: list[str] = []
        #: The sessions whose requests are done with, and each one's refusal.
        self.settled: dict[int, Error | None] = {}

    def tell(self, players: Iterable[Player], *events: Event) -> None:
        """Address `events` to those of `players` who have a session."""
        sessions = tuple([p.session for p in players if p.session is not None])
        for event in events:
            self.events.append((sessions, event))

    def save_member(self, player: Player, room: Room) -> None:
        """Note a member for the store, which keeps a room from its first match on."""
        if room.match is not None:
            seated = player in room.match.seats
            self.changes.members[player.key] = MemberRecord(
                player.key, room.id, player.name, player.kind, seated
            )

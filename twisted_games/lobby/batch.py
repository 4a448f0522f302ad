"""What the lobby's commands produce, gathered for whoever owns the lobby."""

from collections.abc import Callable, Iterable
from math import inf, nextafter

from twisted_games.engine.match import Match
from twisted_games.engine.steps import Fault
from twisted_games.events import Error, Event
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import Changes, MemberRecord
from twisted_games.lobby.requests import BotTurn
from twisted_games.lobby.rooms import Room
from twisted_games.lobby.undo import Undo

#: An event, after the ids of the sessions that get it.
Addressed = tuple[tuple[int, ...], Event]


class CannotSave(Exception):
    """A request is given up before it changes what would take long to change back."""


class Batch:
    """The time, and all that commands have produced since the last commit."""

    def __init__(self) -> None:
        self.number = 0
        #: Seconds that the server has served, which deadlines go by, and Unix time.
        self.now = self.date = 0.0
        self._stamp = 0.0
        #: False from a commit that fails until one that succeeds.
        self.saving = True
        #: For the lobby's owner to set. It may raise CannotSave.
        self.probe: Callable[[], object] = lambda: None
        self.undo = Undo()
        self.changes = Changes()
        #: The rooms that have changed or closed, by id.
        self.unsaved: dict[str, Room] = {}
        self.begin()

    def begin(self) -> None:
        """Forget what there was to tell."""
        self.events: list[Addressed] = []
        self.bot_turns: list[BotTurn] = []
        #: Where a game's code failed, after the match's id.
        self.faults: list[tuple[str, Match, Fault]] = []
        #: The name of the game, for each move made.
        self.moves: list[str] = []
        #: The sessions whose requests are done with, and each one's refusal.
        self.settled: dict[int, Error | None] = {}
        #: Those of them that have cost much, and the seconds until they may ask again.
        self.rests: dict[int, float] = {}

    def stamp(self) -> float:
        """The date, but after the last one given, so that results keep their order."""
        later = nextafter(self._stamp, inf)
        self._stamp = later if 0 < later - self.date < 1 else self.date
        return self._stamp

    def tell(self, players: Iterable[Player], *events: Event) -> None:
        """Address `events` to those of `players` who have a session."""
        sessions = tuple([p.session for p in players if p.session is not None])
        for event in events:
            self.events.append((sessions, event))

    def save_room(self, room: Room) -> None:
        self.unsaved[room.id] = room

    def gather(self) -> Changes:
        """All that must be saved, with each room as it now is."""
        for id, room in self.unsaved.items():
            self.changes.rooms[id] = room.record() if room.players else None
        self.unsaved.clear()
        return self.changes

    def save_member(self, player: Player, room: Room) -> None:
        self.changes.members[player.key] = MemberRecord(
            player.key, room.id, player.name, player.kind, player.account, player.login
        )

"""Rooms, and the ways to find one without a search."""

from random import Random

from twisted_games import events
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.lobby.players import Player, new_id
from twisted_games.lobby.records import MatchRecord
from twisted_games.lobby.requests import BotTurn
from twisted_games.lobby.undo import Undo, Undoable, UndoDict

# With no vowels, a code spells no word and has no I or O to misread.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"


class RoomMatch(Match):
    """A match as it is played in a room: with players in its seats, and a clock."""

    __slots__ = ("clock", "deadline", "record", "seats")

    def __init__(
        self,
        game: type[Rules],
        record: MatchRecord,
        seats: dict[Player, int],
        source: Random | None,
    ) -> None:
        super().__init__(game, record.names, record.options, source)
        self.record = record
        #: Replaced, never changed, so that the change can be undone.
        self.seats = seats
        #: Seconds for a move, or 0 while no clock runs.
        self.clock = 0.0
        self.deadline = 0.0


class Room(Undoable):
    """Players, spectators, and their latest match."""

    __slots__ = (
        "asked",
        "clock",
        "code",
        "game",
        "host",
        "id",
        "match",
        "name",
        "options",
        "players",
        "private",
        "spectators",
    )

    def __init__(
        self, undo: Undo, id: str, code: str, game: type[Rules], options: dict[str, str]
    ) -> None:
        super().__init__(undo)
        self.id = id
        self.code = code
        self.name = code
        self.game = game
        self.options = options
        self.private = False
        #: Seconds for a move, or None for the server's setting.
        self.clock: float | None = None
        self.host: Player | None = None
        #: In order of joining, and from the start of a match in order of seats.
        self.players: tuple[Player, ...] = ()
        self.spectators: tuple[Player, ...] = ()
        #: Those who want a rematch.
        self.asked: tuple[Player, ...] = ()
        self.match: RoomMatch | None = None

    @property
    def members(self) -> tuple[Player, ...]:
        return self.players + self.spectators

    @property
    def names(self) -> tuple[str, ...]:
        return tuple([player.name for player in self.players])

    @property
    def host_name(self) -> str:
        return self.host.name if self.host else ""

    @property
    def playing(self) -> bool:
        return self.match is not None and self.match.end is None

    def active_seat(self, player: Player) -> int | None:
        """The player's seat, if the match is running and they are still in it."""
        match = self.match
        if match is None or match.end is not None:
            return None
        seat = match.seats.get(player)
        return seat if seat in match.context.active else None

    def holds(self, player: Player) -> bool:
        """Whether the player must leave before they can go elsewhere."""
        if self.match is None:
            return player in self.players
        return self.active_seat(player) is not None

    def detail(self, change: events.Change = "", player: str = "") -> events.RoomDetail:
        started = self.match is not None
        return events.RoomDetail(
            self.id, self.name, dict(self.options), started, change, player
        )

    def event(self, change: events.Change = "", player: str = "") -> events.Room:
        detail = self.detail(change, player)
        return events.Room(
            self.code, self.game.name, self.host_name, self.names, detail
        )


class Directory:
    """Every room, by its code, its id and its match's id."""

    def __init__(self, undo: Undo, source: Random) -> None:
        self.by_code: UndoDict[str, Room] = UndoDict(undo)
        self.by_id: UndoDict[str, Room] = UndoDict(undo)
        self.by_match: UndoDict[str, Room] = UndoDict(undo)
        #: Public rooms that are waiting or playing, oldest first.
        self.listed: UndoDict[Room, None] = UndoDict(undo)
        #: Public rooms that are waiting, oldest first.
        self.waiting: UndoDict[Room, None] = UndoDict(undo)
        self._undo = undo
        self._source = source

    def add(
        self, game: type[Rules], options: dict[str, str], id: str = "", code: str = ""
    ) -> Room:
        while not code or code in self.by_code:
            code = "".join(self._source.choices(_CODE_LETTERS, k=5))
        room = Room(self._undo, id or new_id(self._source), code, game, options)
        self.by_code[code] = self.by_id[room.id] = room
        return room

    def waiting_on(self, turn: BotTurn) -> Room | None:
        """The room whose match is still at that turn, if any."""
        room = self.by_match.get(turn.match)
        if room and room.match and len(room.match.steps) - 1 == turn.step:
            return room
        return None

    def remove(self, room: Room) -> None:
        self.by_code.discard(room.code)
        self.by_id.discard(room.id)
        self.listed.discard(room)
        self.waiting.discard(room)

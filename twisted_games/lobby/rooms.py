"""Rooms, and the ways to find one without a search."""

from random import Random

from twisted_games import events
from twisted_games.engine.catalogue import teams, title
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.lobby.players import Player, new_id
from twisted_games.lobby.rated import why_not_before
from twisted_games.lobby.records import MatchRecord, RoomRecord, Tally
from twisted_games.lobby.requests import BotTurn
from twisted_games.lobby.tally import counting, standings
from twisted_games.lobby.undo import Undo, Undoable, UndoDict, UndoSet
from twisted_games.names import name_key

# With no vowels, a code spells no word and has no I or O to misread.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
#: With a clock this long, players are expected to go away between moves.
_SLOW = 3600
#: More than this many who hear of something are a crowd.
CROWD = 32
NOBODY_WATCHES = events.Watchers(0, ())
# Shared by the rooms that have none of their own, and never changed.
_NO_SPECTATORS: UndoSet[Player] = UndoSet(Undo())


def is_slow(clock: float | None) -> bool:
    return (clock or 0) >= _SLOW


class RoomMatch(Match):
    """A match as it is played in a room: with players in its seats, and a clock."""

    __slots__ = (
        "clock",
        "deadline",
        "news",
        "record",
        "redrawn",
        "seats",
        "tally_after",
        "tally_before",
        "timer_ends",
    )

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
        #: When the clock runs out or, once the match is over, when it ended.
        self.deadline = 0.0
        #: When the game's own timer runs out, while it has one.
        self.timer_ends = 0.0
        #: The number of the batch that told of its start, or of its end.
        self.news = 0
        self.redrawn = (0, 0)
        #: The room's, as its start told it and as its end did.
        self.tally_before: tuple[events.Standing, ...] = ()
        self.tally_after: tuple[events.Standing, ...] = ()


class Room(Undoable):
    """Players, spectators, and their latest match."""

    id: str
    code: str
    name: str
    game: type[Rules]
    options: dict[str, str]
    #: The server's setting for the seconds of a move.
    move_time: float
    opened: float = 0.0
    private: bool = False
    closes_with_host: bool = False
    #: Seconds for a move, or None for the server's setting.
    clock: float | None = None
    #: Whether its host asked for matches that are not rated.
    unrated: bool = False
    host: Player | None = None
    #: The real host, while they are away and `host` stands in for them.
    absent_host: Player | None = None
    #: In order of joining, and from the start of a match in order of seats.
    players: tuple[Player, ...] = ()
    spectators: UndoSet[Player] = _NO_SPECTATORS
    #: Those who want a rematch.
    asked: tuple[Player, ...] = ()
    draw_offers: tuple[Player, ...] = ()
    #: The ids of those who may not come back.
    kicked: tuple[str, ...] = ()
    match: RoomMatch | None = None
    used: tuple[int, int, float] = (0, 0, 0.0)
    #: Of the matches before `match`, so that an end need not save the room.
    tally: Tally = {}
    #: Whether the host has set the seats, which a rematch then keeps.
    arranged: bool = False
    #: What the room was last told of its spectators, and when it may next be.
    watchers: events.Watchers = NOBODY_WATCHES
    watchers_due: float = 0.0

    @property
    def members(self) -> tuple[Player, ...]:
        return (*self.players, *self.spectators) if self.spectators else self.players

    @property
    def names(self) -> tuple[str, ...]:
        return tuple([player.name for player in self.players])

    @property
    def host_name(self) -> str:
        return self.host.name if self.host else ""

    @property
    def playing(self) -> bool:
        return self.match is not None and self.match.end is None

    @property
    def is_slow(self) -> bool:
        return is_slow(self.clock)

    @property
    def slow_clock(self) -> float:
        """Its clock if that is a slow one, and else 0."""
        return self.clock if self.clock and self.is_slow else 0

    @property
    def active(self) -> list[Player]:
        """Those who are still in the running match."""
        if (match := self.match) is None:
            return []
        return [p for p, seat in match.seats.items() if match.is_playing(seat)]

    @property
    def people(self) -> list[Player]:
        """The persons who are still in the running match."""
        return [player for player in self.active if not player.is_bot]

    @property
    def is_paused(self) -> bool:
        """Whether time stands still in its match, because all its people are away."""
        if self.match is None or self.is_slow or len(self.match.record.names) == 1:
            return False
        people = self.people
        return bool(people) and all(person.away for person in people)

    @property
    def is_attended(self) -> bool:
        return any(player.session is not None for player in self.players)

    def why_unrated(self, more_may_join: bool) -> events.Unrated:
        return why_not_before(
            self.game,
            self.players,
            clock=self.move_time if self.clock is None else self.clock,
            by_choice=self.unrated,
            more_may_join=more_may_join,
        )

    def member(self, name: str) -> Player | None:
        key = name_key(name)
        return next((p for p in self.members if name_key(p.name) == key), None)

    def active_seat(self, player: Player) -> int | None:
        """The player's seat, if the match is running and they are still in it."""
        match = self.match
        seat = match.seats.get(player) if match else None
        return seat if match and match.is_playing(seat) else None

    def holds(self, player: Player) -> bool:
        """Whether the player must leave before they can go elsewhere."""
        if self.match is None:
            return player in self.players
        return self.active_seat(player) is not None

    def keeps_seat_of(self, player: Player) -> bool:
        """Whether the player may go elsewhere all the same, and come back by JOIN."""
        return bool(player.account) and self.is_slow and player in self.players

    def detail(self, change: events.Change = "", player: str = "") -> events.RoomDetail:
        started = self.match is not None
        return events.RoomDetail(
            self.id, self.name, dict(self.options), started, change, player
        )

    def event(self, change: events.Change = "", player: str = "") -> events.Room:
        detail = self.detail(change, player)
        unrated = self.why_unrated(more_may_join=True)
        return events.Room(
            self.code,
            self.game.name,
            self.host_name,
            self.names,
            detail.options,
            self.clock,
            self.private,
            detail.started,
            detail,
            title(self.game),
            teams(self.game),
            rated=not unrated,
            unrated=unrated,
        )

    def whole_tally(self) -> Tally:
        if (match := self.match) is None:
            return {}
        tally = counting(self.tally, match, match.seats)
        return {p.id: tally[p.id] for p in self.players if p.id in tally}

    def standings(self) -> tuple[events.Standing, ...]:
        return standings(self.whole_tally(), self.players)

    def requests(self) -> events.Rematch:
        return events.Rematch(tuple([player.name for player in self.asked]))

    def offers(self) -> events.Draw:
        return events.Draw(tuple([player.name for player in self.draw_offers]))

    def record(self) -> RoomRecord:
        match = self.match
        seats = match.seats if match else {}
        return RoomRecord(
            self.id,
            self.code,
            self.name,
            self.game.name,
            self.options,
            self.host.id if self.host else "",
            [(player.id, seats.get(player)) for player in self.players],
            match.record.number if match else None,
            self.opened,
            self.private,
            self.clock,
            self.closes_with_host,
            tuple([player.id for player in self.asked]),
            self.kicked,
            match.redrawn if match else (0, 0),
            self.used,
            self.tally,
            self.arranged,
            self.unrated,
            tuple([player.id for player in self.draw_offers]),
            self.absent_host.id if self.absent_host else "",
        )


class Directory:
    """Every room, by its code, its id and its match's id."""

    def __init__(self, undo: Undo, source: Random, move_time: float) -> None:
        self.by_code: UndoDict[str, Room] = UndoDict(undo)
        self.by_id: UndoDict[str, Room] = UndoDict(undo)
        self.by_match: UndoDict[str, Room] = UndoDict(undo)
        #: Public rooms that are waiting or playing, oldest first.
        self.listed: UndoSet[Room] = UndoSet(undo)
        #: Public rooms that are waiting, oldest first.
        self.waiting: UndoSet[Room] = UndoSet(undo)
        #: Those that have had a crowd of spectators.
        self.crowded: UndoDict[Room, None] = UndoDict(undo)
        #: Why a match cannot go on, by its room's code and by its players' keys.
        self.set_aside: dict[str, str] = {}
        self._undo = undo
        self._source = source
        self._move_time = move_time

    def add(
        self, game: type[Rules], options: dict[str, str], id: str = "", code: str = ""
    ) -> Room:
        while not code or code in self.by_code or code in self.set_aside:
            code = "".join(self._source.choices(_CODE_LETTERS, k=5))
        id = id or new_id(self._source)
        room = Room(self._undo, id, code, code, game, options, self._move_time)
        self.by_code[code] = self.by_id[room.id] = room
        return room

    def list_as_waiting(self, room: Room) -> None:
        self.listed.add(room)
        self.waiting.add(room)

    def add_spectator(self, room: Room, player: Player) -> None:
        if room.spectators is _NO_SPECTATORS:
            room.spectators = UndoSet(self._undo)
        room.spectators.add(player)
        if len(room.spectators) > CROWD:
            self.crowded[room] = None

    def require_not_set_aside(self, code_or_key: str) -> None:
        if why := self.set_aside.get(code_or_key):
            raise events.Refused("set_aside", why)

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
        self.crowded.discard(room)

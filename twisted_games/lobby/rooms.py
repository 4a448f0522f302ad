"""
Players, rooms and the matches in them: the objects that the lobby's handlers change.

A room's *members* are its `players`, who have or await a seat, and its `spectators`.
`player.room` is a room exactly when the player is one of its members. A room is in one
of three states:

waiting   `match` is None. Players join, and the host sends START.
playing   `match` is running. Those who play it are in `match.seats`.
finished  `match` has ended. The next one begins when every person asks for a rematch.

An open room always has a person among its players, and one such person is its host.

`Player` and `Room` note every assignment in the undo log. This module only describes
them and answers questions about them. The requests' handlers change them.
"""

from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import Literal, NamedTuple

from msgspec import Struct

from twisted_games import events
from twisted_games.addresses import Peer
from twisted_games.engine.catalogue import is_solo, lowest_wins, teams, title
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.events import Refused
from twisted_games.lobby.records import (
    NO_CLOCK_READING,
    VIEWS_NEVER_UPDATED,
    ClockReading,
    MatchRecord,
    RoomRecord,
    Tally,
    TallyRow,
)
from twisted_games.lobby.requests import ID_LENGTH, BotTurn, Expire, Queue
from twisted_games.lobby.undo import Undo, Undoable, UndoDict, UndoSet
from twisted_games.names import name_key

#: More than this many who hear of something are a crowd.
CROWD = 32
#: A rated match needs at least this many seconds for a move. With less, a host could
#: win before the other has seen the board. With no clock at all, whoever is losing
#: could avoid the loss by never moving.
_SHORTEST_RATED_CLOCK = 5
#: With a clock this long a game is *slow*: its players go away between their moves.
_SHORTEST_SLOW_CLOCK = 3600
#: With no vowels, a room's code spells no word, and has no I or O to misread.
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_CODE_LENGTH = 5

_NO_WATCHERS = events.Watchers(0, ())
_EMPTY_TALLY_ROW = TallyRow(wins=0, best_score=None)

#: What is kept for a player who is away. Each kind has limits of its own.
Kept = Literal["seat", "slow seat", "name"]


class AbsenceGroup(NamedTuple):
    """The absent players who count against one limit. See `absences.py`."""

    #: None for the whole server.
    address: str | None
    kept: Kept


class MissedEvent(Struct, frozen=True):
    """An event that a player must not miss, such as that they were kicked."""

    event: events.Event
    #: The number of the batch in which it was first sent.
    batch: int


class Player(Undoable):
    """A person or a bot. A person may outlive their session, and return on another."""

    # Who they are. The docstring of `players.py` explains token, key and id.
    name: str
    #: PERSON, TRANSIENT, or a bot's level.
    kind: str
    is_bot: bool
    #: The level of the bot that makes their moves, if one does.
    level: str
    key: str
    id: str
    #: Empty after a restart, until the player shows it again.
    token: str = ""
    #: The id that their old token had, if they tried to resume with an expired one.
    former_id: str = ""
    #: Whether they have chosen a name or been in a room, and so may want to come back.
    known: bool = False

    # Their account
    #: The account's id, or "" for a guest.
    account: str = ""
    #: The hash of their login's key.
    login: str = ""
    #: When their session last gave the account's password.
    password_given_at: float | None = None
    has_tried_a_password: bool = False

    # Their session
    #: None for a bot, and while a person is away.
    session: int | None = None
    peer: Peer | None = None
    admin: bool = False
    #: Whether a person follows the session, and not only a program.
    paced: bool = False
    #: Whether others could read the session's connection.
    insecure: bool = False
    #: Whether they came as a new guest from a barred address.
    barred: bool = False
    #: The ids of muted players whom their session has been.
    muted_as: tuple[str, ...] = ()
    #: The id of their latest command that had one, and changed something.
    last_command_id: str = ""

    # Where they are. They are never in both a room and a queue.
    room: "Room | None" = None
    queue: Queue | None = None
    #: The latest chat that they were sent in their room.
    chat: tuple[events.Chat, ...] = ()

    # How fast they chat and change their name. See `chat.py`.
    chat_paid_until: float = 0.0
    renames_paid_until: float = 0.0

    # While they are away
    away_since: float = 0.0
    #: Since when a connected person has been waiting for them, if one is.
    awaited_since: float | None = None
    absence_groups: tuple[AbsenceGroup, ...] = ()
    #: The number of the first batch whose events may not have reached them.
    first_unheard_batch: int = 0
    #: They are told this again on their return, unless they heard its batch.
    missed: MissedEvent | None = None

    @property
    def all_ids(self) -> set[str]:
        """Their id and those that they had as a guest. A kick or mute of any holds."""
        ids = {self.id, self.key[:ID_LENGTH]}
        if self.former_id:
            ids.add(self.former_id)
        return ids

    @property
    def away(self) -> bool:
        """Whether this is a person who has no session."""
        return self.session is None and not self.is_bot

    def require_room(self) -> "Room":
        """Return the player's room, or refuse their command if they are in none."""
        if self.room is None:
            raise Refused("not_playing", "You are not in a room.")
        return self.room

    def require_hosted_room(self) -> "Room":
        """Return the player's room, or refuse their command unless they host it."""
        room = self.require_room()
        if room.host is not self:
            raise Refused("not_host", "Only the room's host can do that.")
        return room


def without(players: tuple[Player, ...], player: Player) -> tuple[Player, ...]:
    """Return the other players, in the same order."""
    return tuple([other for other in players if other is not player])


def _names(players: Iterable[Player]) -> tuple[str, ...]:
    return tuple([player.name for player in players])


def _ids(players: tuple[Player, ...]) -> tuple[str, ...]:
    return tuple([player.id for player in players]) if players else ()


def _levels(players: Iterable[Player | None]) -> tuple[str, ...]:
    """Each bot's level and "" for anyone else, or nothing if there is no bot."""
    levels = [player.level if player and player.is_bot else "" for player in players]
    return tuple(levels) if any(levels) else ()


def is_slow(clock: float | None) -> bool:
    """Whether a room with this many seconds for a move plays a slow game."""
    return clock is not None and clock >= _SHORTEST_SLOW_CLOCK


class RoomMatch(Match):
    """
    A match as it is played in a room: with players in its seats, and a clock.

    It is not `Undoable`, since a game's state cannot be put back. After a rollback the
    referee replaces it with a new one, for which it replays the earlier steps.

    The attributes below are carried over to that new match. A step's checkpoint puts
    `clock` and `deadline` back, and other changes go through `Undo.assign`. Only a
    clock that is restarted without a step is not put back, which merely gives more
    time.
    """

    __slots__ = (
        "announced_in_batch",
        "clock",
        "deadline",
        "record",
        "seats",
        "standings_after",
        "standings_before",
        "timer_ends",
        "updated_views",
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
        #: The seat of each player who is still in the room. This dict is replaced and
        #: never changed, so that a change can be undone.
        self.seats = seats
        #: The seconds for a move, or 0 while no clock runs.
        self.clock = 0.0
        #: When the clock runs out. Once the match is over, when it ended.
        self.deadline = 0.0
        #: When the game's own timer runs out, while it has one.
        self.timer_ends = 0.0
        #: The number of the batch that told of its start or, later, of its end.
        self.announced_in_batch = 0
        self.updated_views = VIEWS_NEVER_UPDATED
        #: The room's standings as its `Start` event gave them, and as its `End` did.
        self.standings_before: tuple[events.Standing, ...] = ()
        self.standings_after: tuple[events.Standing, ...] = ()

    def take_over_from(self, old: "RoomMatch") -> None:
        """Copy what a replay cannot give from the running match that this replaces."""
        self.seats = old.seats
        self.clock = old.clock
        self.deadline = old.deadline
        self.timer_ends = old.timer_ends
        self.announced_in_batch = old.announced_in_batch
        self.updated_views = old.updated_views
        self.standings_before = old.standings_before

    @property
    def has_takebacks(self) -> bool:
        """Taking a move back must neither reveal a secret nor change a rating."""
        return self.game.perfect_information and not self.record.rated

    def levels(self) -> tuple[str, ...]:
        """Return the levels of its bots by seat, as `Start` gives them."""
        players: list[Player | None] = [None] * len(self.record.names)
        for player, seat in self.seats.items():
            players[seat] = player
        return _levels(players)

    def added_to(self, tally: Tally, seats: Mapping[Player, int]) -> Tally:
        """Return `tally` with these players' wins and scores added, as a new dict."""
        tally = dict(tally)
        end = self.end
        if end is None or not (end.winners or end.scores):
            return tally
        for player, seat in seats.items():
            if seat in end.stood_in:  # What a bot achieved is not the player's.
                continue
            row = tally.get(player.id, _EMPTY_TALLY_ROW)
            wins = row.wins + 1 if seat in end.winners else row.wins
            best_score = row.best_score
            if end.scores and seat in self.context.active:
                best_score = self._better_score(best_score, end.scores[seat])
            tally[player.id] = TallyRow(wins, best_score)
        return tally

    def _better_score(self, old: int | float | None, new: int | float) -> int | float:
        if old is None:
            return new
        return min(old, new) if lowest_wins(self.game) else max(old, new)


class Room(Undoable):
    """Players, spectators, and their latest match."""

    #: Long and random, so that it cannot be guessed.
    id: str
    #: Short, for people to type.
    code: str
    name: str
    game: type[Rules]
    options: dict[str, str]
    #: The server's setting for the seconds of a move.
    move_time: float
    #: When it was opened, in Unix time.
    opened: float = 0.0

    # What its creator chose
    private: bool = False
    #: Whether it closes, while it waits, when its host's grace runs out.
    closes_with_host: bool = False
    #: The seconds for a move, or None to follow `move_time`.
    clock: float | None = None
    unrated: bool = False

    # Its members
    host: Player | None = None
    #: The real host, while they are away and `host` stands in for them.
    absent_host: Player | None = None
    #: In order of joining, and from the start of a match in order of seats.
    players: tuple[Player, ...] = ()
    #: Most rooms never have a spectator, so the set is made only for the first.
    spectators: UndoSet[Player] | tuple[()] = ()
    #: The ids of those who may not come back.
    kicked: tuple[str, ...] = ()
    #: What the room was last told of its spectators, and when it may next be told.
    watchers: events.Watchers = _NO_WATCHERS
    watchers_due: float = 0.0
    #: The latest lines that the whole room heard, each after its speaker's id.
    chat: tuple[tuple[str, events.Chat], ...] = ()

    # Its matches
    match: RoomMatch | None = None
    draw_offers: tuple[Player, ...] = ()
    #: The first of them wants their last move taken back, and the others agree.
    undo_requests: tuple[Player, ...] = ()
    rematch_requests: tuple[Player, ...] = ()
    #: Whether the host has set the seats. If not, a rematch rotates them.
    seats_arranged: bool = False
    clock_reading: ClockReading = NO_CLOCK_READING
    #: The results of the matches before `match`. It leaves that one out so that the end
    #: of a match need not save the room.
    tally: Tally = {}

    # Who is here

    @property
    def members(self) -> tuple[Player, ...]:
        """The players, and then the spectators."""
        return (*self.players, *self.spectators) if self.spectators else self.players

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the players, without the spectators."""
        return _names(self.players)

    @property
    def people(self) -> list[Player]:
        """The players who are not bots."""
        return [player for player in self.players if not player.is_bot]

    @property
    def active_players(self) -> list[Player]:
        """The players who are still in the running match, if there is one."""
        match = self.match
        if match is None:
            return []
        seats = match.seats.items()
        return [player for player, seat in seats if match.is_playing(seat)]

    @property
    def active_people(self) -> list[Player]:
        """The active players who are not bots."""
        return [player for player in self.active_players if not player.is_bot]

    @property
    def is_attended(self) -> bool:
        """Whether any of the players is connected."""
        return any(player.session is not None for player in self.players)

    def member_named(self, name: str) -> Player | None:
        """Find a player or a spectator by their name, in any case and spacing."""
        key = name_key(name)
        for member in self.members:
            if name_key(member.name) == key:
                return member
        return None

    def add_spectator(self, player: Player) -> None:
        """Add to `spectators`. Call it through `Directory.add_spectator`."""
        spectators = self.spectators
        if not isinstance(spectators, UndoSet):
            spectators = self.spectators = UndoSet(self._undo)
        spectators.add(player)

    def remove_spectator(self, player: Player) -> None:
        """Take the player out of `spectators`, if they are there."""
        if isinstance(self.spectators, UndoSet):
            self.spectators.discard(player)

    def has_kicked(self, player: Player) -> bool:
        """Whether the host has sent this player out, under any of their ids."""
        return not player.all_ids.isdisjoint(self.kicked)

    # Its state

    @property
    def playing(self) -> bool:
        """Whether a match is running."""
        return self.match is not None and self.match.end is None

    @property
    def is_slow(self) -> bool:
        """Whether its clock is so long that players go away between their moves."""
        return is_slow(self.clock)

    @property
    def slow_clock(self) -> float:
        """The seconds for a move if the game is slow, and otherwise 0."""
        return self.clock if self.clock and self.is_slow else 0

    @property
    def is_paused(self) -> bool:
        """Whether time stands still in its match, because all its people are away."""
        if self.match is None or self.is_slow or len(self.match.record.names) == 1:
            return False
        people = self.active_people
        return bool(people) and all(person.away for person in people)

    @property
    def has_become_rated(self) -> bool:
        """Whether a rematch would be rated, as a guest registered in the last match."""
        match = self.match
        if match is None or match.end is None or match.record.rated:
            return False
        has_the_same_players = self.names == match.record.names
        return has_the_same_players and not self.why_unrated(more_may_join=False)

    def why_unrated(self, more_may_join: bool) -> events.Unrated:
        """
        Say why a match of the present players would not be rated, or "" if it would be.

        A rated match is a fair contest between accounts. One that begins as rated may
        still not count: see `ratings.why_uncounted`.
        """
        if self.unrated:
            return "by_choice"
        clock = self.move_time if self.clock is None else self.clock
        if clock < _SHORTEST_RATED_CLOCK and not is_solo(self.game):
            return "clock"
        has_a_guest = False
        for player in self.players:
            if player.is_bot:
                return "bot"
            if not player.account:
                has_a_guest = True
        if has_a_guest:
            return "guest"
        if len(self.players) == 1 and not (more_may_join or is_solo(self.game)):
            return "alone"
        return ""

    # One player's place in it

    def active_seat(self, player: Player) -> int | None:
        """The player's seat, if the match is running and they are still in it."""
        if self.match is None:
            return None
        seat = self.match.seats.get(player)
        return seat if self.match.is_playing(seat) else None

    def match_shown_to(self, member: Player) -> RoomMatch | None:
        """The latest match, unless this member joined as a player after it was over."""
        match = self.match
        if match is not None and member in self.players and member not in match.seats:
            return None
        return match

    def is_relying_on(self, player: Player) -> bool:
        """Whether the player waits here for a first match, or is in a running one."""
        if self.match is None:
            return player in self.players
        return self.active_seat(player) is not None

    def keeps_seat_of(self, player: Player) -> bool:
        """Whether the player may go elsewhere, and come back to their seat by JOIN."""
        return bool(player.account) and self.is_slow and player in self.players

    # The running score

    def whole_tally(self) -> Tally:
        """The tally of the present players, with the latest match if it has ended."""
        if self.match is None:
            return {}
        tally = self.match.added_to(self.tally, self.match.seats)
        present = _ids(self.players)
        return {id: row for id, row in tally.items() if id in present}

    def standings(self, tally: Tally) -> tuple[events.Standing, ...]:
        """A row for each player, or none while nobody has a win or a score."""
        standings = []
        has_a_result = False
        for player in self.players:
            row = tally.get(player.id, _EMPTY_TALLY_ROW)
            standings.append(events.Standing(player.name, row.wins, row.best_score))
            if row.wins or row.best_score is not None:
                has_a_result = True
        return tuple(standings) if has_a_result else ()

    # The room as events, and as a record

    def detail(self, change: events.Change = "", player: str = "") -> events.RoomDetail:
        """The part of a `Room` or `Start` event that only other protocols need."""
        started = self.match is not None
        return events.RoomDetail(
            self.id, self.name, dict(self.options), started, change, player
        )

    def event(self, change: events.Change = "", player: str = "") -> events.Room:
        """Describe the room, and what has just happened to the player of that name."""
        detail = self.detail(change, player)
        unrated = self.why_unrated(more_may_join=True)
        return events.Room(
            room=self.code,
            game=self.game.name,
            host=self.host.name if self.host else "",
            players=self.names,
            options=detail.options,
            clock=self.clock,
            private=self.private,
            started=detail.started,
            detail=detail,
            title=title(self.game),
            teams=teams(self.game),
            rated=not unrated,
            unrated=unrated,
            levels=_levels(self.players),
        )

    def start_event(
        self, match: RoomMatch, unrated: events.Unrated, change: events.Change = ""
    ) -> events.Start:
        """Describe the start of a match. For a player, the caller fills in `seat`."""
        record = match.record
        return events.Start(
            match=record.id,
            room=self.code,
            game=record.game,
            players=record.names,
            seat=None,
            host=self.host.name if self.host else "",
            options=dict(record.options),
            clock=self.clock,
            private=self.private,
            detail=self.detail(change),
            title=title(self.game),
            teams=teams(self.game),
            tally=match.standings_before,
            rated=record.rated,
            unrated=unrated,
            levels=match.levels(),
            takebacks=match.has_takebacks,
        )

    def rematch_event(self) -> events.Rematch:
        """List the players who have asked for a rematch."""
        return events.Rematch(_names(self.rematch_requests))

    def draw_event(self) -> events.Draw:
        """List the players whose offers of a draw stand."""
        return events.Draw(_names(self.draw_offers))

    def undo_event(self) -> events.Undo:
        """List the players who want a move taken back."""
        return events.Undo(_names(self.undo_requests))

    def record(self) -> RoomRecord:
        """The room as the store saves it. `restoring.py` does the reverse."""
        match = self.match
        seats = match.seats if match else {}
        return RoomRecord(
            id=self.id,
            code=self.code,
            name=self.name,
            game=self.game.name,
            options=self.options,
            host=self.host.id if self.host else "",
            players=[(player.id, seats.get(player)) for player in self.players],
            match=match.record.number if match else None,
            opened=self.opened,
            private=self.private,
            clock=self.clock,
            closes_with_host=self.closes_with_host,
            rematch_requests=_ids(self.rematch_requests),
            kicked=self.kicked,
            updated_views=match.updated_views if match else VIEWS_NEVER_UPDATED,
            clock_reading=self.clock_reading,
            tally=self.tally,
            seats_arranged=self.seats_arranged,
            unrated=self.unrated,
            draw_offers=_ids(self.draw_offers),
            undo_requests=_ids(self.undo_requests),
            absent_host=self.absent_host.id if self.absent_host else "",
        )


class Directory:
    """Every open room, indexed so that no command has to search for one."""

    def __init__(
        self, undo: Undo, source: Random, new_id: Callable[[], str], move_time: float
    ) -> None:
        self.by_code: UndoDict[str, Room] = UndoDict(undo)
        self.by_id: UndoDict[str, Room] = UndoDict(undo)
        #: The rooms that are playing, by the id of their match.
        self.by_match: UndoDict[str, Room] = UndoDict(undo)
        #: The public rooms that are waiting or playing, the oldest first.
        self.listed: UndoSet[Room] = UndoSet(undo)
        #: The public rooms that are waiting, the oldest first.
        self.waiting: UndoSet[Room] = UndoSet(undo)
        #: The rooms that have had a crowd of spectators. The hub asks for each request
        #: whether there are any, which a dict answers faster than an UndoSet.
        self.crowded: UndoDict[Room, None] = UndoDict(undo)
        #: Why a stored room could not be restored, by its code and by the key of each
        #: of its members. See `restoring.py`.
        self.set_aside: dict[str, str] = {}
        self._undo = undo
        self._source = source
        self._new_id = new_id
        self._move_time = move_time

    def add(
        self, game: type[Rules], options: dict[str, str], id: str = "", code: str = ""
    ) -> Room:
        """Make an empty room. One that is restored brings its id and its code along."""
        while not code or code in self.by_code or code in self.set_aside:
            code = "".join(self._source.choices(_CODE_LETTERS, k=_CODE_LENGTH))
        room = Room(
            self._undo,
            id=id or self._new_id(),
            code=code,
            name=code,
            game=game,
            options=options,
            move_time=self._move_time,
        )
        self.by_code[code] = room
        self.by_id[room.id] = room
        return room

    def remove(self, room: Room) -> None:
        """Forget a room that has closed. Its match must be over."""
        self.by_code.discard(room.code)
        self.by_id.discard(room.id)
        self.listed.discard(room)
        self.waiting.discard(room)
        self.crowded.discard(room)

    def list_as_waiting(self, room: Room) -> None:
        """Show a public room that has had no match in the answers to ROOMS."""
        self.listed.add(room)
        self.waiting.add(room)

    def add_spectator(self, room: Room, player: Player) -> None:
        """Add a spectator to a room, and note it if that makes a crowd."""
        room.add_spectator(player)
        if len(room.spectators) > CROWD:
            self.crowded[room] = None

    def require_not_set_aside(self, code_or_key: str) -> None:
        """Refuse a room's code or a member's key, if the room could not be restored."""
        if code_or_key in self.set_aside:
            raise Refused("set_aside", self.set_aside[code_or_key])

    def waiting_on(self, turn: BotTurn) -> Room | None:
        """Find the room of a bot's turn, unless its match has moved on since."""
        room = self.by_match.get(turn.match)
        if room and room.match and len(room.match.steps) - 1 == turn.step:
            return room
        return None

    def of_deadline(self, deadline: Expire) -> Room | None:
        """Find the room that a deadline belongs to. An absence belongs to none."""
        if deadline.kind == "absence":
            return None
        if deadline.kind == "timer":
            return self.by_match.get(deadline.id)
        return self.by_id.get(deadline.id)

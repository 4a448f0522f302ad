"""
What the lobby's requests produce, gathered for the hub.

The lobby does no I/O, except that it may ask the hub to `probe` the store. A request
changes the lobby in memory, and notes here what follows from that: in `changes`, what
the store must save, and in `outcome`, what may be done once it is saved. The hub then
commits the changes and calls `make_final`, or rolls back.
"""

from collections.abc import Callable, Iterable
from math import inf, nextafter

from msgspec import Struct

from twisted_games.engine.match import Match
from twisted_games.engine.steps import Fault
from twisted_games.events import Error, Event
from twisted_games.lobby.records import Changes, MatchRecord, MemberRecord, Visitor
from twisted_games.lobby.requests import BotTurn
from twisted_games.lobby.rooms import Player, Room
from twisted_games.lobby.undo import Undo, UndoDict

_NO_CHANGES = Changes()


class StoreIsDown(Exception):
    """The store cannot save just now, so the request must be rolled back."""


class Message(Struct, frozen=True, gc=False):
    """An event, and the ids of the sessions that get it."""

    sessions: tuple[int, ...]
    event: Event


class Receipt(Struct, frozen=True, omit_defaults=True, gc=False):
    """Says that a session's request is over, so that it may submit its next."""

    session: int
    #: Why it was refused, if it was. The session also gets this as an event.
    refusal: Error | None = None
    #: The seconds for which to hold this receipt back, because the request cost much.
    backoff: float = 0


class MatchFault(Struct, frozen=True):
    """A failure of a game's code, for the log."""

    match_id: str
    match: Match
    fault: Fault


class Outcome(Struct):
    """What must wait for the commit."""

    messages: list[Message] = []
    receipts: list[Receipt] = []
    bot_turns: list[BotTurn] = []
    #: The matches that have ended.
    results: list[MatchRecord] = []
    faults: list[MatchFault] = []
    #: The name of the game, for each move that was made.
    moves: list[str] = []
    #: Whether a request had to be rolled back.
    has_failures: bool = False

    def refuse(self, session: int | None, why: Error, backoff: float = 0) -> None:
        """Tell a session that its request is refused. The server itself is not told."""
        if session is not None:
            self.messages.append(Message((session,), why))
            self.receipts.append(Receipt(session, why, backoff))

    def extend(self, later: "Outcome") -> None:
        """Add the outcome of a later commit to this one."""
        self.messages += later.messages
        self.receipts += later.receipts
        self.bot_turns += later.bot_turns
        self.results += later.results
        self.faults += later.faults
        self.moves += later.moves
        self.has_failures |= later.has_failures


class Batch:
    """The time, and all that requests have produced since the last commit."""

    def __init__(self) -> None:
        #: Goes up with each batch, so that the lobby can tell what was told when.
        self.number = 0
        #: The seconds that the server has served. Deadlines go by this.
        self.now = 0.0
        #: Unix time.
        self.date = 0.0
        self._last_unique_date = 0.0
        #: True from when the store is found to be down until a commit saves something.
        self.in_outage = False
        #: The hub sets this. It asks the store whether it can save, or raises
        #: StoreIsDown.
        self.probe: Callable[[], object] = lambda: None
        #: Whether the store lists each finished match, until `on_result` has had it.
        self.reports_results = False
        self.undo = Undo()
        self.changes = Changes()
        self.outcome = Outcome()
        #: The rooms that have changed or closed, by id.
        self._unsaved_rooms: dict[str, Room] = {}
        #: These are no reason to commit, and so they wait for the next commit.
        self.unsaved_visits: UndoDict[Visitor, float | None] = UndoDict(self.undo)

    # For the hub

    def begin(self, now: float, date: float) -> None:
        """Start the next batch. The lobby's time never goes back."""
        self.number += 1
        self.now = max(self.now, now)
        self.date = date

    @property
    def change_count(self) -> int:
        """It goes up whenever the lobby changes, until the next commit or rollback."""
        return len(self.undo)

    def gather(self) -> Changes | None:
        """
        Return all that must be saved, or None if there is nothing.

        It completes `changes` with each room as it now is, with the visits that have
        waited for a commit, and with the results that `on_result` will be owed.
        """
        changes = self.changes
        for id, room in self._unsaved_rooms.items():
            changes.rooms[id] = room.record() if room.players else None
        self._unsaved_rooms.clear()
        if changes == _NO_CHANGES:
            return None
        if self.unsaved_visits:
            self.save_visits()
        if self.reports_results:
            for match in changes.ended:
                changes.unreported[match.number] = True
        return changes

    def make_final(self) -> Outcome:
        """The changes are saved, and cannot be rolled back. Return what may be told."""
        outcome = self.outcome
        outcome.results = self.changes.ended
        self.undo.clear()
        self.changes = Changes()
        self.outcome = Outcome()
        return outcome

    def discard_changes(self) -> None:
        """Forget what there was to save."""
        self.changes = Changes()
        self._unsaved_rooms.clear()

    # For the lobby

    def save_visits(self) -> None:
        """Make the visits that have waited a part of this batch's changes."""
        for visitor, seen in list(self.unsaved_visits.items()):
            self.changes.visits[visitor] = seen
            self.unsaved_visits.discard(visitor)

    def unique_date(self) -> float:
        """
        Return the date, made a hair later if it would not follow the last one returned.

        The history is sorted by the dates at which matches ended. This keeps those
        that end in one batch in their order.
        """
        just_after = nextafter(self._last_unique_date, inf)
        # A gap of a second or more means that the system's clock has been set back.
        if 0 < just_after - self.date < 1:
            self._last_unique_date = just_after
        else:
            self._last_unique_date = self.date
        return self._last_unique_date

    def tell(self, players: Iterable[Player], *events: Event) -> None:
        """Address `events` to those of `players` who have a session."""
        sessions: list[int] = []
        for player in players:
            if player.session is not None:
                sessions.append(player.session)
        for event in events:
            self.outcome.messages.append(Message(tuple(sessions), event))

    def tell_session(self, session: int, event: Event) -> None:
        """Address an event to one session."""
        self.outcome.messages.append(Message((session,), event))

    def save_room(self, room: Room) -> None:
        """Have the room saved as it is at the end of the batch, or deleted if empty."""
        self._unsaved_rooms[room.id] = room

    def save_member(self, player: Player, room: Room) -> None:
        """Have it saved that the player is in the room, with their present name."""
        self.changes.members[player.key] = MemberRecord(
            player.key, room.id, player.name, player.kind, player.account, player.login
        )

"""Where a client's player is on the server, as far as their events have shown."""

from typing import NamedTuple

from twisted_games import events
from twisted_games.client.link import MATCH_SECONDS, WAITING_ROOM_SECONDS
from twisted_games.events import Event


class Position(NamedTuple):
    """One state of one match, which a move can answer."""

    match: str
    step: int


class Place:
    """Follows a player's events. Pass each of them to `note`, in order."""

    def __init__(self) -> None:
        self.is_in_room_or_queue = False
        #: The id of the latest match that the player was in.
        self.match = ""
        #: The latest state. It is None outside a match, and from a `Hello` until the
        #: server has said that the player is still in one.
        self.position: Position | None = None
        #: The step that the player's own last move made in `match`, or 0.
        self.last_own_step = 0
        #: For how many seconds the server may keep the player's seat after a drop. It
        #: errs on the long side, and is 0 for a place that is kept only for the grace.
        self.seat_kept_for = 0.0
        self._name = ""
        self._seat: int | None = None
        self._is_playing = False
        self._clock = 0.0

    def note(self, event: Event) -> None:
        """Take the player's next event."""
        match event:
            case events.State():
                self._note_state(event)
            case events.Start():
                self._note_start(event)
            case events.Room():
                self._note_room(event)
            case events.End() if self._is_playing:
                self._is_playing = False
                # A slow game's room waits for a rematch as long as for a move.
                self.seat_kept_for = self._clock
            case events.Story():
                self.last_own_step = max(self.last_own_step, event.moved)
            case events.Left() | events.Waiting():
                self.is_in_room_or_queue = isinstance(event, events.Waiting)
                self.position = None
                self.seat_kept_for = 0
                self._is_playing = False
            case events.Hello():
                self._name = event.name
                self.position = None
            case events.Named() | events.Account():
                self._name = event.name

    def _note_state(self, state: events.State) -> None:
        self.position = Position(self.match, state.step)
        is_own_step = state.last is not None and state.last.seat == self._seat
        if is_own_step and not state.departure:
            self.last_own_step = state.step

    def _note_start(self, start: events.Start) -> None:
        if start.match != self.match:
            self.last_own_step = 0
        self.is_in_room_or_queue = True
        self.match = start.match
        self.position = None
        self._seat = start.seat
        self._is_playing = start.seat is not None
        self._clock = start.clock or 0
        self.seat_kept_for = max(MATCH_SECONDS, self._clock) if self._is_playing else 0

    def _note_room(self, room: events.Room) -> None:
        self.is_in_room_or_queue = True
        if self._is_playing:
            return
        if self._name in room.players:
            self.seat_kept_for = max(WAITING_ROOM_SECONDS, room.clock or 0)
        else:
            self.seat_kept_for = 0

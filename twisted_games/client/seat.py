"""How long the server may keep a player's seat, so that a client tries as long."""

from twisted_games import events
from twisted_games.client.link import MATCH_SECONDS, WAITING_ROOM_SECONDS
from twisted_games.events import Event


class Seat:
    """Follows a player's events. It errs on the side of trying for too long."""

    def __init__(self) -> None:
        #: In seconds. It is 0 for a place that is kept only for the grace.
        self.kept_for = 0.0
        self._name = ""
        self._is_playing = False
        self._clock = 0.0

    def note(self, event: Event) -> None:
        match event:
            case events.Hello() | events.Named() | events.Account():
                self._name = event.name
            case events.Start():
                self._is_playing = event.seat is not None
                self._clock = event.clock or 0
                self.kept_for = 0
                if self._is_playing:
                    self.kept_for = max(MATCH_SECONDS, self._clock)
            case events.Room() if not self._is_playing:
                self.kept_for = 0
                if self._name in event.players:
                    self.kept_for = max(WAITING_ROOM_SECONDS, event.clock or 0)
            case events.End() if self._is_playing:
                self._is_playing = False
                self.kept_for = self._clock  # A slow room waits for a rematch.
            case events.Left() | events.Waiting():
                self._is_playing = False
                self.kept_for = 0

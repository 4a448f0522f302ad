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

    def note(self, event: Event) -> None:
        match event:
            case events.Hello() | events.Named() | events.Account():
                self._name = event.name
            case events.Start():
                self._is_playing = event.seat is not None
                self.kept_for = 0
                if self._is_playing:
                    self.kept_for = max(MATCH_SECONDS, event.clock or 0)
            case events.Room() if not self._is_playing:
                self.kept_for = 0
                if self._name in event.players:
                    self.kept_for = max(WAITING_ROOM_SECONDS, event.clock or 0)
            case events.End() | events.Left() | events.Waiting():
                self._is_playing = False
                self.kept_for = 0

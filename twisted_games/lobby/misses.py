"""The limit that keeps codes and tokens from being guessed."""

from typing import TypeVar

from twisted_games.addresses import subscriber
from twisted_games.events import Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.players import Player

T = TypeVar("T")

MOST_MISSES = 60
_MINUTE = 60


class Misses:
    """Counts each address's look-ups that found nothing."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        #: When each address's minute ends, and its misses. The oldest is first.
        self._minutes: dict[str, tuple[float, int]] = {}

    def require(self, player: Player, found: T | None, code: str, message: str) -> T:
        """Return what `player` looked up, unless it is None or they have had many."""
        minutes, now = self._minutes, self._batch.now
        while minutes and minutes[oldest := next(iter(minutes))][0] <= now:
            del minutes[oldest]
        address = subscriber(player.peer)
        end, misses = minutes.get(address, (now + _MINUTE, 0))
        if misses >= MOST_MISSES:
            raise Refused("too_fast", "Too many unknown codes. Try again in a minute.")
        if found is None:
            minutes[address] = (end, misses + 1)
            raise Refused(code, message)
        return found

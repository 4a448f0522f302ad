"""The limit that keeps codes, tokens and passwords from being guessed."""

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

    def __init__(self, batch: Batch, too_many: str) -> None:
        self._batch = batch
        self._too_many = f"{too_many} Try again in a minute."
        #: When each address's minute ends, and its misses. The oldest is first.
        self._minutes: dict[str, tuple[float, int]] = {}

    def require(self, player: Player, found: T | None, code: str, message: str) -> T:
        """Return what `player` looked up, unless it is None or they have had many."""
        self.count(player, int(found is None))
        if found is None:
            raise Refused(code, message)
        return found

    def count(self, player: Player, more: int = 1) -> None:
        """Add to the misses of the player's address, unless it has had many."""
        minutes, now = self._minutes, self._batch.now
        while minutes and minutes[oldest := next(iter(minutes))][0] <= now:
            del minutes[oldest]
        address = subscriber(player.peer)
        end, misses = minutes.get(address, (now + _MINUTE, 0))
        if misses >= MOST_MISSES:
            raise Refused("too_fast", self._too_many)
        if more:
            minutes[address] = (end, misses + more)

    def take_back(self, player: Player) -> None:
        """What was counted in advance has turned out to be no miss."""
        if minute := self._minutes.get(address := subscriber(player.peer)):
            self._minutes[address] = (minute[0], max(0, minute[1] - 1))

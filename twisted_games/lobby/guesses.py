"""
The limits that keep room codes and passwords from being guessed.

Tokens, keys and rooms' ids have no such limit, since they are too long to guess.
"""

from math import ceil
from typing import NamedTuple

from twisted_games.addresses import subscriber
from twisted_games.events import Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.players import Player
from twisted_games.lobby.undo import UndoDict

#: What one address may use of an allowance in a minute.
MOST_A_MINUTE = 60
_MINUTE = 60

#: Wrong passwords in a row, after which each further try must wait.
FREE_TRIES = 5
LONGEST_WAIT = 60
_FORGIVEN_AFTER = 3600


class _Minute(NamedTuple):
    ends: float
    used: int


class Allowance:
    """Counts how often each address has done something in its current minute."""

    def __init__(self, batch: Batch, too_many: str) -> None:
        self._batch = batch
        self._too_many = f"{too_many} Try again in a minute."
        #: By address. The minute that ends first is first.
        self._minutes: UndoDict[str, _Minute] = UndoDict(batch.undo)

    def require_some(self, player: Player) -> None:
        if self._minute_of(player).used >= MOST_A_MINUTE:
            raise Refused("too_fast", self._too_many)

    def use(self, player: Player) -> None:
        ends, used = self._minute_of(player)
        self._minutes[subscriber(player.peer)] = _Minute(ends, used + 1)

    def give_back(self, player: Player) -> None:
        ends, used = self._minute_of(player)
        if used:
            self._minutes[subscriber(player.peer)] = _Minute(ends, used - 1)

    def _minute_of(self, player: Player) -> _Minute:
        minutes, now = self._minutes, self._batch.now
        while minutes:
            oldest = next(iter(minutes))
            if minutes[oldest].ends > now:
                break
            minutes.discard(oldest)
        minute = minutes.get(subscriber(player.peer))
        return minute if minute and minute.ends > now else _Minute(now + _MINUTE, 0)


class Target(NamedTuple):
    """What wrong passwords are counted against."""

    account: str
    #: Tries from the addresses that the account uses are counted apart from the
    #: others, so that a stranger's guesses do not make its owner wait.
    from_familiar_address: bool


class _Tries(NamedTuple):
    number: int
    #: When the next may be made.
    next_at: float


class Backoff:
    """Doubles the wait between the tries at one account's password."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._tries: UndoDict[Target, _Tries] = UndoDict(batch.undo)

    def try_now(self, target: Target) -> None:
        """Count a try as wrong until `succeeded`, or refuse it if it comes too soon."""
        now = self._batch.now
        number, next_at = self._tries.get(target, _Tries(0, now))
        if now < next_at:
            raise Refused(
                "too_fast",
                "Too many wrong passwords for that account. "
                f"Try again in {ceil(next_at - now)} s.",
            )
        number = 1 if now > next_at + _FORGIVEN_AFTER else number + 1
        wait = 0
        if number >= FREE_TRIES:
            wait = min(2 ** (number - FREE_TRIES), LONGEST_WAIT)
        self._tries[target] = _Tries(number, now + wait)

    def succeeded(self, target: Target) -> None:
        self._tries.discard(target)

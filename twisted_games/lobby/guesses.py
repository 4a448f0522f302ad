"""
The limits that keep room codes and passwords from being guessed.

An `Allowance` limits how often one address may do something in a minute. That does not
stop a guesser who has many addresses, so `PasswordBackoff` also slows down the tries at
each account. Tokens, keys and rooms' ids need no limit: they are too long to guess.
"""

from math import ceil
from typing import NamedTuple

from twisted_games.addresses import address_key
from twisted_games.events import Refused
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.rooms import Player
from twisted_games.lobby.undo import UndoDict

#: How often one address may use an allowance in a minute.
MOST_A_MINUTE = 60
_MINUTE = 60

#: After this many wrong passwords in a row, each further try must wait.
FREE_TRIES = 5
#: That wait doubles from one second up to this many.
LONGEST_WAIT = 60
#: After this many seconds with no try, the count starts again.
_FORGIVEN_AFTER = 3600
#: An account that has this many counts gives no unfamiliar address one more.
MOST_COUNTS = 10


class _Minute(NamedTuple):
    ends: float
    uses: int


class Allowance:
    """Counts how often each address has done something in its current minute."""

    def __init__(self, batch: Batch, too_many: str) -> None:
        self._batch = batch
        self._message = f"{too_many} Try again in a minute."
        #: By address. The minute that ends first is first.
        self._minutes: UndoDict[str, _Minute] = UndoDict(batch.undo)

    def require_some(self, player: Player) -> None:
        """Raise Refused if the player's address has used its allowance up."""
        if self._minute_of(player).uses >= MOST_A_MINUTE:
            raise Refused("too_fast", self._message)

    def use(self, player: Player) -> None:
        """Count one use by the player's address. This never refuses."""
        minute = self._minute_of(player)
        self._minutes[address_key(player.peer)] = _Minute(minute.ends, minute.uses + 1)

    def give_back(self, player: Player) -> None:
        """Take back a use that was counted in advance."""
        minute = self._minute_of(player)
        if minute.uses:
            address = address_key(player.peer)
            self._minutes[address] = _Minute(minute.ends, minute.uses - 1)

    def _minute_of(self, player: Player) -> _Minute:
        self._drop_past_minutes()
        minute = self._minutes.get(address_key(player.peer))
        # A rollback can put a past minute behind one that still runs.
        if minute is None or minute.ends <= self._batch.now:
            return _Minute(ends=self._batch.now + _MINUTE, uses=0)
        return minute

    def _drop_past_minutes(self) -> None:
        while self._minutes:
            oldest = next(iter(self._minutes))
            if self._minutes[oldest].ends > self._batch.now:
                break
            self._minutes.discard(oldest)


class LoginTarget(NamedTuple):
    """What wrong passwords are counted against."""

    account: str
    #: The address whose tries are counted apart, so that a stranger's guesses do not
    #: make the account's owner wait. All other addresses share the count under None.
    address: str | None


class _Tries(NamedTuple):
    in_a_row: int
    next_allowed_at: float


class PasswordBackoff:
    """Doubles the wait between the tries at one account's password."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        #: By account, and then by a target's address. An inner dict never changes.
        self._tries: UndoDict[str, dict[str | None, _Tries]] = UndoDict(batch.undo)

    def has_room_for(self, target: LoginTarget) -> bool:
        """Whether the target has a count already, or its account can have one more."""
        counts = self._counts_of(target.account)
        return target.address in counts or len(counts) < MOST_COUNTS

    def count_try(self, target: LoginTarget) -> None:
        """Count a try as wrong until `succeeded`, or refuse it if it comes too soon."""
        now = self._batch.now
        counts = self._counts_of(target.account)
        tries = counts.get(target.address, _Tries(in_a_row=0, next_allowed_at=now))
        if now < tries.next_allowed_at:
            raise Refused(
                "too_fast",
                "Too many wrong passwords for that account. "
                f"Try again in {ceil(tries.next_allowed_at - now)} s.",
            )
        in_a_row = tries.in_a_row + 1
        wait = 0
        if in_a_row >= FREE_TRIES:
            wait = min(2 ** (in_a_row - FREE_TRIES), LONGEST_WAIT)
        counts[target.address] = _Tries(in_a_row, now + wait)
        self._tries[target.account] = counts

    def succeeded(self, target: LoginTarget) -> None:
        """Forget the wrong tries, because the right password has been given."""
        counts = self._counts_of(target.account)
        counts.pop(target.address, None)
        if counts:
            self._tries[target.account] = counts
        else:
            self._tries.discard(target.account)

    def _counts_of(self, account: str) -> dict[str | None, _Tries]:
        """Return a new dict of those that are not forgiven yet."""
        return {
            address: tries
            for address, tries in self._tries.get(account, {}).items()
            if self._batch.now <= tries.next_allowed_at + _FORGIVEN_AFTER
        }

"""All that the server asks of a store. Whatever goes wrong is a StoreError."""

from typing import NamedTuple

from zope.interface import Attribute, Interface

from twisted_games.engine.steps import Step
from twisted_games.lobby.records import (
    AccountRecord,
    Changes,
    MatchRecord,
    PastSeat,
    Results,
    SavedAccounts,
    SavedRoom,
)

#: The location of a store that is gone when its server stops.
MEMORY = "memory"
#: The version of the tables, which is the same in every kind of store.
FORMAT = 3


class StoreError(Exception):
    """A store cannot be used. The message is one line that says why."""


class BadValue(StoreError):
    """The store is in order, but a commit held a value that it cannot take."""


class Pruned(NamedTuple):
    """What one round of deleting old matches has done."""

    #: How many were deleted.
    matches: int
    #: Whether another round may find more.
    more: bool


class IArchive(Interface):
    """What is read from a store: its finished matches, and its accounts."""

    def history(
        most: int,
        private: bool = False,
        *,
        player: str = "",
        game: str = "",
        name: str = "",
        before: str = "",
    ) -> list[MatchRecord] | None:
        """
        Return up to `most` finished matches, the newest first. -1 stands for all.

        They are those of the `player` with this id, if one is given. Otherwise they are
        those of public rooms or, with `private`, those of private rooms. `game` leaves
        other games out, and `name` those in which nobody had that name. `before` is the
        id of a match at which an earlier list stopped, and the result is None if no
        finished match has that id.
        """

    def finished(id: str, most: int) -> tuple[MatchRecord, list[Step]] | None:
        """Return a finished match and up to `most` steps. None if there is none."""

    def failed_step(id: str) -> Step | None:
        """Return the step in which a finished match's game failed, if there is one."""

    def accounts() -> SavedAccounts:
        """Return all accounts, results, bans and visits, for a lobby that starts."""

    def account(name: str) -> AccountRecord | None:
        """Return the account that has this name, however it is capitalised."""

    def past_seats(account: AccountRecord) -> list[PastSeat]:
        """Return the account's seats in finished matches, and guests' of its name."""

    def last_guest_number() -> int:
        """Return the highest number in a recent guest's name, such as 7 for guest-7."""

    def unreported() -> list[MatchRecord]:
        """Return the matches that `on_result` is still owed, the oldest first."""

    def leaders_games() -> list[str]:
        """Return the names of the games of a cluster's leader, if there is one."""

    def top(game: str, most: int) -> list[Results]:
        """Return the results of a game's best accounts, leaving banned ones out."""


class IStore(Interface):
    """Where one lobby's changes are saved."""

    is_shared: bool = Attribute("Whether several servers may be given it at once.")
    location: str = Attribute("Where it is, in a form that is fit for a log.")
    archive: IArchive = Attribute(
        "Reads the open store. Any thread may use it, unless the store is in memory."
    )
    last_number: int = Attribute("The highest match number when it was opened.")

    def claim() -> None:
        """
        Check the store and, unless it is shared, keep other servers out of it.

        This leaves no connection open, so the process may fork before `open`.
        """

    def open() -> list[SavedRoom]:
        """Claim it if need be, get ready to commit, and return its rooms."""

    def commit(changes: Changes) -> None:
        """Save all of `changes`, or none. A deleted account leaves no trace."""

    def probe() -> None:
        """
        Raise StoreError if a step could not be saved now. Nothing is changed.

        From a commit that fails until one that succeeds, this tries a real write.
        """

    def prune(ended_before: float) -> Pruned:
        """Delete a few of the matches that ended before this Unix time."""

    def tidy() -> None:
        """Clear away what is no longer needed. It is called each minute."""

    def close() -> None:
        """Give the store up. It can be opened again."""

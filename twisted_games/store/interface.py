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
#: The version of the tables, in every kind of store.
FORMAT = 3


class StoreError(Exception):
    """A store cannot be used. The message is one line that says why."""


class Unsavable(StoreError):
    """The store is in order, but a commit held a value that it cannot take."""


class Pruned(NamedTuple):
    """One round of deleting old matches."""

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
        before: str = "",
    ) -> list[MatchRecord] | None:
        """
        The newest of public rooms, of private ones, or of the `player` with this id.

        `most` may be -1 for all. It is None if no finished match has the id `before`.
        """

    def finished(id: str, most: int) -> tuple[MatchRecord, list[Step]] | None:
        """The match with this id and up to `most` of its steps, unless it runs."""

    def accounts() -> SavedAccounts:
        """All of them, for a lobby that is starting."""

    def account(name: str) -> AccountRecord | None:
        """The account with this name."""

    def past_seats(account: AccountRecord) -> list[PastSeat]:
        """In finished matches: the account's seats, and guests' that had its name."""

    def unreported() -> list[MatchRecord]:
        """The finished matches that `Changes.unreported` has listed, oldest first."""

    def leaders_games() -> list[str]:
        """The names of the games that are played, if several servers share it."""

    def top(game: str, most: int) -> list[Results]:
        """The results of the best accounts that are not banned."""


class IStore(Interface):
    """What a lobby keeps."""

    is_shared: bool = Attribute("Whether several servers may be given it at once.")
    location: str = Attribute("Where it is, in a form that is fit for a log.")
    archive: IArchive = Attribute(
        "While the store is open. Unless it is in memory, any thread may read this."
    )
    last_number: int = Attribute("The highest match number when it was opened.")

    def claim() -> None:
        """Check the store and, unless it is shared, reserve it. A fork may follow."""

    def open() -> list[SavedRoom]:
        """Claim it if need be, get ready to commit, and return its rooms."""

    def commit(changes: Changes) -> None:
        """Save all of `changes`, or none. A deleted account leaves no trace."""

    def probe() -> None:
        """
        Raise StoreError if a step could not be saved now. Nothing is changed.

        After a commit has failed, and until one succeeds, this tries a real write.
        """

    def prune(ended_before: float) -> Pruned:
        """Delete a little of the old matches."""

    def tidy() -> None:
        """Clear away what is no longer needed. It is called each minute."""

    def close() -> None:
        """Give the store up. It can be opened again."""

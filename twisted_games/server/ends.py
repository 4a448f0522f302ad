"""
How the two ends of a server see each other.

The hub holds sessions, and the runner holds the lobby. A lone server joins them
directly. Several servers put their database between them.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Protocol

from twisted_games.addresses import Peer
from twisted_games.commands import Request
from twisted_games.lobby.rooms import Room
from twisted_games.lobby.snapshots import Card
from twisted_games.server.transactions import Outcome

if TYPE_CHECKING:
    from twisted_games.server.runner import Runner


class Front(Protocol):
    """Where a runner's sessions are."""

    def peer(self, session: int | None) -> Peer | None: ...

    def tell(self, outcome: Outcome, cause: Peer | None = None) -> None: ...

    def hurry(self, sessions: Collection[int | None]) -> None:
        """Submit now whatever of theirs has arrived."""

    def before_telling(
        self, room: Room, session: int | None
    ) -> tuple[float, Iterable[None]]:
        """Seconds to wait, and then work to do, before a crowd may be told more."""


class Back(Protocol):
    """Where a hub's lobby is."""

    #: For new sessions.
    ids: Iterator[int]

    @property
    def runner(self) -> "Runner | None":
        """If the lobby is in this process."""

    @property
    def trouble(self) -> str:
        """Why nobody can play here just now, or nothing."""

    def start(self) -> None: ...

    def submit(self, session: int, request: Request) -> None: ...

    def card(self, session: int) -> Card | None: ...

    async def stop(self) -> None:
        """Finish what was submitted, and close the store."""

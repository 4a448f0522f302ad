"""The one interface behind which bots think: a job goes in, and a move comes out."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from twisted_games.addresses import Peer
from twisted_games.engine.catalogue import version
from twisted_games.engine.match import Match
from twisted_games.engine.replay import replay
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Step
from twisted_games.events import State


class History(Struct, frozen=True):
    """A match as its steps, from which another process can play it again."""

    match_id: str
    names: tuple[str, ...]
    options: dict[str, str]
    steps: list[Step]


class Job(Struct, frozen=True):
    """One move to be found. It is plain data, so it can go to another process."""

    game: str
    seat: int
    seed: int
    #: What the seat sees.
    state: State
    #: Whether to search. If not, the game's own `bot` is asked.
    by_search: bool
    #: The match, unless it is for a game's own bot that must not see its secrets.
    history: History | None
    #: How long the search may run.
    search_seconds: float
    #: After this long, the bot has failed.
    time_limit: float


def replayed(
    game: type[Rules], history: History, earlier: Match | None = None
) -> Match:
    """Bring an `earlier` copy of a match, or a new one, up to date. Raises Diverged."""
    match = earlier or Match(game, history.names, history.options, None)
    new_steps = history.steps[len(match.steps) :]
    for _ in replay(match, version(game), new_steps, None, None):
        pass
    return match


class BotFailed(Exception):
    """The bot has no move, so its match ends. The message is for the log."""


class NotWanted(Exception):
    """The match has gone on or ended, so the job was dropped."""


#: Gives the job's match while it still waits for the move, and None afterwards.
Waiting = Callable[[], Match | None]


class Thinker(Protocol):
    """A place where bots think, without keeping the server's thread waiting."""

    async def think(self, job: Job, waiting: Waiting, peer: Peer | None) -> str:
        """
        Return the move, or raise BotFailed or NotWanted.

        Any time in the server's thread is charged to the address of `peer`.
        """

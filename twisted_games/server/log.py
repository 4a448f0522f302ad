"""The server's log, which no client can flood."""

import os
import shlex
import sys
from collections import Counter
from datetime import datetime, timezone

from twisted.logger import Logger, LogLevel
from twisted.python.failure import Failure

from twisted_games.engine.context import seat_names
from twisted_games.engine.match import Match
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Fault, story
from twisted_games.lobby.records import MatchRecord
from twisted_games.store.address import is_address
from twisted_games.store.interface import MEMORY
from twisted_games.text import clean, outcome, printable

log = Logger("twisted_games")

#: The most entries of each kind in a minute.
_A_MINUTE = {
    "match results": 20,
    "faults": 5,
    "warnings": 5,
    "faults from Twisted": 5,
    "lines from Twisted": 5,
}
_MOVES_LOGGED = 200


class RateLimitedLog:
    """Logs the first few entries of each kind in a minute, and counts the rest."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def admits(self, kind: str) -> bool:
        """Count an entry of this kind, and return whether it may be logged."""
        self._counts[kind] += 1
        return self._counts[kind] <= _A_MINUTE[kind]

    def minute_passed(self) -> None:
        """Log how many entries were left out, and begin to count anew."""
        for kind, count in self._counts.items():
            if count > _A_MINUTE[kind]:
                log.info(
                    "{count} more {kind} in the last minute.",
                    count=count - _A_MINUTE[kind],
                    kind=kind,
                )
        self._counts.clear()

    def result(self, record: MatchRecord) -> None:
        """Log a finished match. A private one is logged without its names."""
        end = record.end
        if end is None or not self.admits("match results"):
            return
        names = seat_names(len(record.names)) if record.private else record.names
        log.info(
            "Match {id} of {game} ({names}) ended, {reason}: {outcome}",
            id=record.id,
            game=record.game,
            names="private" if record.private else ", ".join(names),
            reason=end.reason,
            outcome=outcome(names, end),
        )

    def pruned(self, count: int, ended_before: float) -> None:
        """Log that old matches were deleted."""
        log.info(
            "Pruned {count} of the matches that ended before {date} UTC.",
            count=count,
            date=f"{datetime.fromtimestamp(ended_before, timezone.utc):%Y-%m-%d %H:%M}",
        )

    def game_fault(self, id: str, match: Match, fault: Fault, store: str) -> None:
        """Log a failure of a game's code, the moves before it, and how to repeat it."""
        if not self.admits("faults"):
            return
        told = story(match.steps, match.fault)
        verdict = "failed"
        if fault is not match.fault:  # Only the spectators' view failed.
            verdict = "is unwatchable"
            told.append(fault.doing)
        error = fault.error
        trace = Failure(error).getTraceback() if error.__traceback__ else str(error)
        log.error(
            "Match {id} of {game} {verdict} after: {story}\n{trace}{advice}",
            advice=_how_to_open(id, match, store) if fault is match.fault else "",
            verdict=verdict,
            id=id,
            game=match.game.name,
            story="; ".join(step[:100] for step in told[-_MOVES_LOGGED:]),
            trace=printable(trace),  # An exception's message may quote a player.
        )

    def failure(self, doing: str, failure: Failure | None = None) -> None:
        """Log a mistake outside a game's rules: by default, the one being handled."""
        if self.admits("faults"):
            log.failure(
                "An error was raised {doing}.", failure, LogLevel.critical, doing=doing
            )

    def warn(self, text: str) -> None:
        """Log a warning as one printable line."""
        if self.admits("warnings"):
            log.warn("{text}", text=clean(text))


def _how_to_open(id: str, match: Match, store: str) -> str:
    """A line with the command that opens a finished match in the workbench."""
    if store == MEMORY:
        return ""
    place = store if is_address(store) else os.path.abspath(store)
    command = ["twisted-games", "dev", _file_of(match.game), "--store", place]
    return f"\nTo see it again: {shlex.join([*command, '--match', id])}"


def _file_of(game: type[Rules]) -> str:
    """A plugin's file cannot offer a subclass that it has made in a function."""
    for base in game.__mro__:
        file: str | None = getattr(sys.modules.get(base.__module__), "__file__", None)
        if file and "<locals>" not in base.__qualname__:
            return file
    return "FILE"

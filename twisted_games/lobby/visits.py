"""
Who has used which address in the last day.

A ban goes by this, to find an account's addresses and to tell whether a class shares
them. A login does too, since a password from a familiar address is seldom a guess.

An account is noted when it comes and when it goes. A guest is noted only on leaving
the server, and only if they chose a name or entered a room: every connection begins
as a guest, also one that then logs in, and ends as one after logging out.

A visit is never a reason to commit, so that coming and going work on a full disk.
It is saved with the next commit, or by the sweep of each minute.
"""

from collections.abc import Mapping

from twisted_games.addresses import subscriber
from twisted_games.lobby.batch import Batch
from twisted_games.lobby.players import Player
from twisted_games.lobby.records import Visitor
from twisted_games.lobby.undo import UndoDict

REMEMBERED_SECONDS = 24 * 3600
_MOST_REMEMBERED = 100_000


class Visits:
    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        #: When each visitor was last seen, in Unix time. The earliest is first.
        self._seen: UndoDict[Visitor, float] = UndoDict(batch.undo)

    def load(self, visits: Mapping[Visitor, float]) -> None:
        self._seen.update(visits)

    def note(self, player: Player) -> None:
        if player.peer is None or not player.known:
            return
        visitor = Visitor(subscriber(player.peer), player.account)
        self._seen.discard(visitor)
        self._set(visitor, self._batch.date)

    def __contains__(self, visitor: Visitor) -> bool:
        seen = self._seen.get(visitor)
        return seen is not None and self._batch.date - seen < REMEMBERED_SECONDS

    def recent(self) -> list[Visitor]:
        return [visitor for visitor in self._seen if visitor in self]

    def forget(self, account: str) -> None:
        """Its addresses still count as used, but by nobody in particular."""
        for visitor in [v for v in self._seen if v.account == account]:
            anyone = Visitor(visitor.address, "")
            self._set(anyone, max(self._seen[visitor], self._seen.get(anyone, 0)))
            self._drop(visitor)

    def sweep(self) -> None:
        """Drop what is over a day old, and save the rest."""
        surplus = len(self._seen) - _MOST_REMEMBERED
        outdated: list[Visitor] = []
        for visitor in self._seen:
            if visitor in self and len(outdated) >= surplus:
                break
            outdated.append(visitor)
        for visitor in outdated:
            self._drop(visitor)
        self._batch.save_visits()

    def _set(self, visitor: Visitor, seen: float) -> None:
        self._seen[visitor] = seen
        self._batch.unsaved_visits[visitor] = seen

    def _drop(self, visitor: Visitor) -> None:
        self._seen.discard(visitor)
        self._batch.unsaved_visits[visitor] = None

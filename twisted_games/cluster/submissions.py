"""A member's requests, from their submission until they are settled."""

from collections.abc import Iterator
from itertools import count
from math import inf

from msgspec import Raw

from twisted_games.cluster.messages import Submission
from twisted_games.codec import encode
from twisted_games.commands import Request
from twisted_games.lobby.requests import CatchUp, Drop, Enter, Locate

#: Nobody would ask these again, so they wait for as long as it takes.
_KEPT = Enter, Drop, Locate, CatchUp
#: After so many seconds a player is told that a command is late, and then so often.
LATE, LATE_AGAIN = 3.0, 20.0
#: A request that so many leaders have taken with them may be what ends them.
_MOST_LOSSES = 2


class Waiting:
    __slots__ = ("is_late_at", "kind", "losses", "since", "submission")

    def __init__(self, submission: Submission, kind: type[Request], now: float) -> None:
        self.submission = submission
        self.kind = kind
        self.since = now
        self.is_late_at = now + LATE
        self.losses = 0


class Submissions:
    """One that was sent may have been carried out, so it is not refused until known."""

    def __init__(self) -> None:
        #: By session, in the order of their numbers.
        self.waiting: dict[int, Waiting] = {}
        self._numbers = count(1)
        self._unsent: dict[int, Submission] = {}
        self._highest_sent = 0

    @property
    def are_unsent(self) -> bool:
        return bool(self._unsent)

    def add(
        self, session: int, request: Request, spares: tuple[str, ...], now: float
    ) -> None:
        submission = Submission(
            next(self._numbers), session, Raw(encode(request)), spares
        )
        self.waiting[session] = Waiting(submission, type(request), now)
        self._unsent[session] = submission

    def renew(self, session: int, now: float) -> None:
        """Submit its request again, as one that the leader has not seen."""
        if (old := self.remove(session)) is not None:
            number = next(self._numbers)
            submission = Submission(number, session, old.submission.request, ())
            self.waiting[session] = Waiting(submission, old.kind, now)
            self._unsent[session] = submission

    def remove(self, session: int) -> Waiting | None:
        self._unsent.pop(session, None)
        return self.waiting.pop(session, None)

    def take_message(self) -> bytes:
        submissions, self._unsent = [*self._unsent.values()], {}
        self._highest_sent = max(self._highest_sent, submissions[-1].number)
        return encode(submissions)

    def send_all_again(self) -> None:
        self._unsent = {
            session: one.submission for session, one in self.waiting.items()
        }

    def take_back(self) -> None:
        """Their leader has gone, and all that it saved has been read."""
        for one in self.waiting.values():
            one.losses += one.submission.number <= self._highest_sent
        self._highest_sent = 0
        self.send_all_again()

    def lost_too_often(self) -> list[int]:
        return [
            session
            for session, one in self.waiting.items()
            if one.losses >= _MOST_LOSSES
            and (one.kind is Enter or one.kind not in _KEPT)
        ]

    def refusable(self) -> Iterator[int]:
        return (s for s, one in self._not_sent() if one.kind not in _KEPT)

    def entering_since(self, when: float) -> Iterator[int]:
        waiting = self._not_sent()
        return (s for s, one in waiting if one.kind is Enter and one.since < when)

    def _not_sent(self) -> list[tuple[int, Waiting]]:
        waiting = self.waiting.items()
        return [
            (s, one) for s, one in waiting if one.submission.number > self._highest_sent
        ]

    def oldest(self) -> float:
        """Since when it has waited."""
        return next((one.since for one in self.waiting.values()), inf)

    def late(self, now: float) -> list[int]:
        """The sessions that are now to be told."""
        late = [one for one in self.waiting.values() if one.is_late_at < now]
        for one in late:
            one.is_late_at = now + LATE_AGAIN
        return [one.submission.session for one in late if one.kind not in _KEPT]

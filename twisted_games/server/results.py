"""
Calling `on_result` at least once for each match.

The commit that ends a match also lists it in the store as unreported. When the call
has returned or raised, a later commit takes it off that list. A lobby that starts,
after a crash or in a takeover, calls again for whatever is still listed.
"""

from collections.abc import Callable
from contextvars import ContextVar, copy_context

from twisted.internet.defer import Deferred, DeferredList, maybeDeferred
from twisted.internet.interfaces import IReactorTime

from twisted_games.events import MatchEntry
from twisted_games.lobby.records import MatchRecord
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.reader import listed

#: How long a stop waits for a call. After that, the next start repeats the call.
STOP_SECONDS = 30

#: Inside `on_result`: the id of the match that it was called for.
_current_match: ContextVar[str] = ContextVar("current_match", default="")


class ResultCalls:
    """
    Calls `on_result`, and gives `reported` each match's number when its call is over.
    """

    def __init__(
        self,
        on_result: Callable[[MatchEntry], object],
        reported: Callable[[int], None],
        clock: IReactorTime,
        log: RateLimitedLog,
    ) -> None:
        self._on_result = on_result
        self._reported = reported
        self._clock = clock
        self._log = log
        #: For each call that is under way, by its match's id: fires when it is over.
        self._under_way: dict[str, Deferred[None]] = {}

    def call(self, record: MatchRecord) -> None:
        """Call `on_result` for a finished match. Whatever it raises is logged."""
        if record.id in self._under_way:
            return  # This server has lost the lead, and won it back.
        over = self._under_way[record.id] = Deferred[None]()
        over.addCallback(lambda _: self._reported(record.number))
        context = copy_context()
        context.run(_current_match.set, record.id)
        called = context.run(maybeDeferred, self._on_result, listed(record))
        called.addErrback(lambda failure: self._log.failure("by on_result", failure))
        called.addCallback(lambda _: self._finish(record.id))

    def _finish(self, match: str) -> None:
        over = self._under_way.pop(match, None)
        if over is not None:
            over.callback(None)

    async def wait(self) -> None:
        """Return when the calls that are under way are over, or have taken too long."""
        # A call that stops the server would otherwise wait for itself.
        self._finish(_current_match.get())
        if not self._under_way:
            return
        limit = self._clock.callLater(STOP_SECONDS, self._give_up)
        await DeferredList(list(self._under_way.values()))
        if limit.active():
            limit.cancel()

    def _give_up(self) -> None:
        abandoned = self._under_way
        self._under_way = {}
        self._log.warn(
            f"Stopped waiting for {len(abandoned)} calls of on_result. "
            "The next start repeats them."
        )
        for over in abandoned.values():
            over.addErrback(lambda cancelled: None).cancel()

"""
A whole server as one service, for any Twisted program.

`GameService` puts the parts together: a store, a scheduler, and a hub with its lobby.
With a store that several servers share, a member of the cluster stands in for the hub.
The service opens no port. It makes factories, which its owner listens with.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import inf
from random import Random, SystemRandom
from typing import TYPE_CHECKING, Any

from twisted.application.service import Service
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IAddress
from twisted.python.failure import Failure
from twisted.python.filepath import FilePath
from twisted.web.resource import IResource
from zope.interface import implementer

from twisted_games.addresses import peer_of
from twisted_games.commands import BOT_LEVELS
from twisted_games.engine.catalogue import BadGame, validate
from twisted_games.engine.rules import Rules
from twisted_games.events import MatchEntry
from twisted_games.interfaces import IGame, ISession, Receiver, require_receiver
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.records import MatchRecord
from twisted_games.lobby.requests import Enter, Reported, Sweep
from twisted_games.protocols import GameFactory, GameProtocol, NativeProtocol
from twisted_games.protocols.base import AdminFactory
from twisted_games.protocols.connections import Connections, IHost
from twisted_games.protocols.grammar import help_text
from twisted_games.scheduler import Scheduler, TaskGroup
from twisted_games.server.clock import SteadyClock, clock_of
from twisted_games.server.hub import Hub
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.metrics import Metrics
from twisted_games.server.results import ResultCalls
from twisted_games.server.settings import Settings
from twisted_games.store.interface import MEMORY, IStore, StoreError
from twisted_games.store.places import store_at
from twisted_games.text import check_title

if TYPE_CHECKING:  # A lone server never imports the cluster, which needs an extra.
    from twisted_games.cluster.member import Member

__all__ = ["GameService", "StoreError"]

#: How long a stop waits for players to take their last lines.
_FAREWELL_SECONDS = 1.0
_SECONDS_PER_DAY = 86400


@implementer(IHost)
class GameService(Service):
    """
    One lobby for `games`, with its store and its bots.

    It binds no port, prints nothing, and changes no setting of the process.
    `startService` raises StoreError if the store cannot be used. It provides `IHub`,
    and docs/library.rst describes its arguments.
    """

    #: Whether bots think in worker processes. Only twistd's servers set it.
    starts_processes = False

    def __init__(
        self,
        games: Iterable[type[Rules] | IGame],
        *,
        store: str | os.PathLike[str] | FilePath[Any] | IStore,
        grace: float = 60,
        move_time: float = 300,
        on_result: Callable[[MatchEntry], object] | None = None,
        reactor: Any = None,
        keep: float | None = None,
        max_absent: int = 20_000,
        max_absent_per_address: int = 500,
        plain_passwords: bool = False,
        stand_in: str = "hard",
        random: Random | None = None,
        title: str = "",
    ) -> None:
        if reactor is None:
            from twisted.internet import reactor
        _require_amounts(
            grace=grace,
            move_time=move_time,
            keep=keep or 0,
            max_absent=max_absent,
            max_absent_per_address=max_absent_per_address,
        )
        if keep == 0:
            raise ValueError("keep=0 would delete all history. None keeps it for ever.")
        if not (on_result is None or callable(on_result)):
            raise TypeError(f"on_result must be a function, not {on_result!r}")
        if stand_in not in BOT_LEVELS:
            raise ValueError(f"stand_in must be one of {BOT_LEVELS}, not {stand_in!r}")

        self.reactor = reactor
        self.clock = clock_of(reactor)
        self.scheduler = Scheduler(self.clock)
        self.connections = Connections(self.clock)
        self.log = RateLimitedLog()
        self._results = None
        if on_result is not None:
            self._results = ResultCalls(
                on_result, self._result_reported, self.clock, self.log
            )
        self.store = _store_at(store)
        self.games = _rules_of(games)
        self.metrics = Metrics()
        self._keep = keep
        self._plain_passwords = plain_passwords
        self._settings = Settings(
            reactor=reactor,
            scheduler=self.scheduler,
            store=self.store,
            log=self.log,
            metrics=self.metrics,
            games=self.games,
            title=_checked_title(title),
            source=random or SystemRandom(),
            move_time=move_time,
            grace=grace,
            max_absent=max_absent,
            max_absent_per_address=max_absent_per_address,
            stand_in=stand_in,
            starts_processes=False,
            finished=self._match_finished,
            reports_results=on_result is not None,
            help_text=help_text,
        )
        #: Holds the sessions, from the first start on. A lone server has a hub here.
        self._server: Hub | Member | None = None

    @property
    def hub(self) -> Hub | None:
        """The hub of this process. In a cluster, only the leader has one."""
        if self._server is None or isinstance(self._server, Hub):
            return self._server
        return self._server.leader

    @property
    def lobby(self) -> Lobby | None:
        """The lobby, for reading only, if it is in this process."""
        return None if self.hub is None else self.hub.lobby

    @property
    def session_count(self) -> int:
        """How many sessions this process holds."""
        return 0 if self._server is None else len(self._server.sessions.by_id)

    @property
    def trouble(self) -> str:
        """Why nobody can play here just now, or an empty string."""
        if self._server is None or not self.running:
            return "the server is not running"
        return self._server.trouble

    def factory(self, protocol: type[GameProtocol] | None = None) -> GameFactory:
        """Make a factory for any endpoint. It speaks `protocol`, or the native one."""
        return GameFactory(None, self, protocol or NativeProtocol)

    def admin_factory(self) -> GameFactory:
        """Make a native factory that gives the admin's commands to all who connect."""
        return AdminFactory(None, self, NativeProtocol)

    def resource(
        self,
        allow_origins: Iterable[str] = (),
        *,
        trust_proxies: Iterable[str] = (),
        title: str = "",
    ) -> IResource:
        """
        Make the page and its WebSocket, to put at any path. It needs the `web` extra.

        It reads the games' images now, and serves them too. Pages from `allow_origins`
        may use the WebSocket. X-Forwarded-For is believed from loopback, and from the
        networks in `trust_proxies`. `title` names the page, in place of the service's.
        """
        from twisted_games.transports.web import Page

        origins = _as_list(allow_origins)
        proxies = _as_list(trust_proxies)
        title = _checked_title(title) or self._settings.title
        return Page(self.games, self.factory(), self.scheduler, origins, proxies, title)

    def session(
        self,
        receive: Receiver,
        *,
        address: IAddress | None = None,
        transient: bool = False,
        token: str | None = None,
        flush: Callable[[], object] | None = None,
        insecure: bool = False,
        admin: bool = False,
    ) -> ISession:
        """Open a session, as `IHub` describes. An `admin` may also moderate."""
        enter = Enter(
            peer_of(address),
            transient,
            token,
            admin=admin,
            insecure=insecure and not self._plain_passwords,
        )
        return self.open_session(receive, enter, flush)

    def open_session(
        self, receive: Receiver, enter: Enter, flush: Callable[[], object] | None = None
    ) -> ISession:
        """Like `session`, for the library's own tools, which fill in `enter`."""
        if self._server is None or not self.running:
            raise RuntimeError("A GameService has sessions only while it is running.")
        require_receiver(receive)
        return self._server.sessions.open(receive, flush, enter)

    def startService(self) -> None:
        """Open the store, and bring back its rooms. Raises StoreError."""
        if self.running:
            return
        settings = replace(self._settings, starts_processes=self.starts_processes)
        if self.store.is_shared:
            from twisted_games.cluster.member import Member  # It needs an extra.

            self._server = Member(settings)
        else:
            self._server = Hub(settings)
        self._server.start()
        if isinstance(self.clock, SteadyClock):
            self.clock.start()
        super().startService()  # type: ignore[no-untyped-call]
        self._each_minute(self._server.sessions.tasks)

    def stopService(self) -> Deferred[None]:
        """Tell the players, and close their connections. Nobody loses their place."""
        super().stopService()  # type: ignore[no-untyped-call]
        return Deferred.fromCoroutine(self._stop())

    async def _stop(self) -> None:
        server = self._server
        if server is not None:
            await self._wait_for_results()  # While the store can still note them.
            await server.stop()
            await self._wait_for_results()  # Of matches that ended meanwhile.
            self.log.minute_passed()
        if isinstance(self.clock, SteadyClock):
            self.clock.stop()
        await self.connections.wait_until_closed(_FAREWELL_SECONDS)
        if not self.running:  # It may have been started again meanwhile.
            self.scheduler.clear()

    def _each_minute(self, tasks: TaskGroup) -> None:
        tasks.after(60, self._each_minute, tasks)
        self.log.minute_passed()
        self.store.tidy()
        if self.hub is not None:
            self.hub.submit(None, Sweep())
            if self._keep is not None:
                kept_seconds = self._keep * _SECONDS_PER_DAY
                self.hub.pruner.prune(self.reactor.seconds() - kept_seconds)

    def _match_finished(self, record: MatchRecord) -> None:
        if self._results is not None:
            self._results.call(record)

    def _result_reported(self, match: int) -> None:
        if self.hub is not None:
            self.hub.submit(None, Reported(match))

    async def _wait_for_results(self) -> None:
        if self._results is not None:
            await self._results.wait()

    # The rest of IHost, for the connections

    def count_refusal(self, code: str) -> None:
        """Count a line that a protocol has refused by itself, for the metrics."""
        self.metrics.count_refusal(code)

    def log_failure(self, doing: str, failure: Failure | None = None) -> None:
        """Log a protocol's mistake, unless the log has had too many this minute."""
        self.log.failure(doing, failure)


def _require_amounts(**amounts: object) -> None:
    for name, amount in amounts.items():
        if not isinstance(amount, int | float):
            raise TypeError(f"{name} must be a number, not {amount!r}")
        if not 0 <= amount < inf:
            raise ValueError(f"{name} must be 0 or more, and finite, not {amount!r}")


def _checked_title(title: object) -> str:
    if not isinstance(title, str):
        raise TypeError(f"title must be a str, not {title!r}")
    try:
        return check_title(title)
    except ValueError as wanted:
        raise ValueError(f"title takes {wanted}") from None


def _as_list(texts: Iterable[str]) -> list[str]:
    """One string is a list of one, and not of its letters."""
    return [texts] if isinstance(texts, str) else list(texts)


def _store_at(place: object) -> IStore:
    if IStore.providedBy(place):
        return IStore(place)
    path = place.path if isinstance(place, FilePath) else place
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f'store must be a path, a URL or "{MEMORY}", not {place!r}')
    return store_at(os.fsdecode(path))


def _rules_of(games: Iterable[Any]) -> list[type[Rules]]:
    if not isinstance(games, Iterable):
        raise TypeError(f"games must be a list, such as [Nim], not {games!r}")
    found: dict[str, type[Rules]] = {}
    for game in games:
        rules = game.rules if IGame.providedBy(game) else game
        validate(rules)
        if found.setdefault(rules.name.lower(), rules) is not rules:
            raise BadGame(f"two games are called {rules.name}")
    if not found:
        raise BadGame("there is no game to serve")
    return list(found.values())

"""A GameService with its ports, put together from flags, as a whole process."""

import signal
import sys
from collections.abc import Callable, Iterable
from typing import Any

from twisted.application.service import MultiService
from twisted.internet.defer import Deferred, gatherResults, maybeDeferred

from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGameFactory, IHub
from twisted_games.server.log import log
from twisted_games.service import GameService
from twisted_games.store.interface import MEMORY, StoreError
from twisted_games.store.places import store_at
from twisted_games.tap.collector import hold_the_collector, pace_the_collector
from twisted_games.tap.default_store import require_no_forsaken_store
from twisted_games.tap.listeners import (
    CannotStart,
    adopt_lock,
    is_proxied,
    is_tls,
    listen,
    most_connections,
    place_of,
    require_extra,
    watchable,
)
from twisted_games.tap.log_limits import LogLimits
from twisted_games.tap.options import Port, ServerOptions
from twisted_games.tap.watchdog import Watchdog
from twisted_games.transports.limits import ConnectionLimits, LimitingFactory
from twisted_games.transports.proxies import TrustedProxies


class Server(MultiService):
    """
    Binds its ports and checks its store when made, and serves when started.

    Only before twistd forks can a failure be one line and an exit status.
    """

    def __init__(
        self,
        options: ServerOptions,
        games: Iterable[type[Rules]],
        build_factory: Callable[[IHub], IGameFactory] | None = None,
        has_client: bool = True,
    ) -> None:
        # Not before now: twistd has only just installed the one that --reactor chose.
        from twisted.internet import reactor

        super().__init__()  # type: ignore[no-untyped-call]
        self._reactor: Any = reactor
        self._options = options
        self._listeners: list[Any] = []
        self._lines: list[str] = []
        self._hints: list[str] = []
        most = most_connections(options["max-connections"], reactor)
        try:
            store = store_at(options["store"], options["sync"] == "full")
        except StoreError as error:
            options.fail(error)
        self.games = service = GameService(
            games,
            store=store,
            grace=options["grace"],
            move_time=options["move-time"],
            keep=options["keep"],
            max_absent=most,
            max_absent_per_address=options["max-per-address"],
            plain_passwords=bool(options["plain-passwords"]),
        )
        service.starts_processes = True
        limits = most, options["max-per-address"]
        self._limits = ConnectionLimits(service.clock, *limits, watchable(reactor))
        # In this order, so that the first two cover the replays at the start.
        self._watchdog = Watchdog()
        for part in self._watchdog, LogLimits(service.log), service:
            part.setServiceParent(self)  # type: ignore[no-untyped-call]
        try:
            factory = build_factory(service) if build_factory else service.factory()
            self._open_ports(factory, has_client)
            if options.has_default_store:
                require_no_forsaken_store(options.command, service.store.location)
            service.store.claim()
        except (CannotStart, StoreError) as error:
            for listener in self._listeners:
                listener.connectionLost(None)  # Removes a Unix socket's file.
            options.fail(error)

    def announce(self, hints: bool = True) -> "Server":
        """Say where the server listens, and perhaps how to join it."""
        print(*self._lines, *(self._hints if hints else ()), sep="\n", flush=True)
        return self

    def _open_ports(self, factory: IGameFactory, has_client: bool) -> None:
        options, service = self._options, self.games
        game = service.games[0].name if len(service.games) == 1 else "GAME"
        for port in options["port"]:
            tls = " --tls" * is_tls(port)
            client = f"twisted-games play {game} {{host}} {{port}}{tls}"
            netcat = not (tls or (has_client and factory.game))
            hints = [client] * has_client + ["nc {host} {port}"] * netcat
            self._open("tcp", port, factory, *hints)
        # Imported only when asked for: they need extras, and Conch is slow to load.
        for port in options["web"]:
            require_extra("web", "--web")
            from twisted_games.transports.web import WebFactory

            networks = options["trust-proxy"]
            page = service.resource(options["allow-origin"], trust_proxies=networks)
            scheme = "https" if is_tls(port) else "http"
            self._open(
                "web",
                port,
                WebFactory(page, service.scheduler),
                f"{scheme}://{{host}}:{{port}}/",
                http_proxies=TrustedProxies(networks),
            )
        for port in options["ssh"]:
            require_extra("ssh", "--ssh")
            from twisted_games.transports import host_key, ssh

            try:
                key = host_key.load(options["host-key"])
            except host_key.BadHostKey as error:
                raise CannotStart(error) from None
            self._open(
                "ssh",
                port,
                ssh.SSHFactory(service.scheduler, service.factory(), key),
                "ssh -p {port} YOURNAME@{host}",
            )
        if options["admin"]:  # Outside the limits, so that a full server has a host.
            self._listen("admin", options["admin"], None, service.admin_factory())
        for port in options["metrics"]:
            from twisted_games.tap.monitoring import metrics_site

            self._listen(
                "metrics", port, "127.0.0.1", metrics_site(service, self._limits)
            )

    def _open(
        self,
        way: str,
        port: Port,
        factory: object,
        *hints: str,
        http_proxies: TrustedProxies | None = None,
    ) -> None:
        limited = LimitingFactory(
            self._limits, way, factory, is_proxied(port), http_proxies
        )
        self._limits.by_way[way] += 0
        host, number = self._listen(way, port, self._options["interface"], limited)
        host = "localhost" if host == "0.0.0.0" else host
        if number is not None and not is_proxied(port):
            self._hints += [
                f"To join: {h.format(host=host, port=number)}" for h in hints
            ]

    def _listen(
        self, way: str, port: Port, interface: str | None, factory: object
    ) -> tuple[str, int | None]:
        listener = listen(self._reactor, port, interface, factory)
        self._listeners.append(listener)
        host, number = place_of(listener)
        place = host if number is None else f"{host}:{number}"
        self._lines.append(f"Listening on {place}" + f" ({way})" * (way != "tcp"))
        return host, number

    def privilegedStartService(self) -> None:
        for listener in self._listeners:
            adopt_lock(listener)

    def startService(self) -> None:
        signal.signal(signal.SIGTERM, self._terminated)
        hold_the_collector()
        try:
            super().startService()  # type: ignore[no-untyped-call]
        except StoreError as error:
            if self._options.daemon:
                raise  # SystemExit would leave the daemon's parent waiting.
            sys.stderr = sys.__stderr__
            self._options.fail(error)
        self._reactor.callWhenRunning(self._take_over_the_process)

    def _take_over_the_process(self) -> None:
        # The reactor has put in its own, after which twistd dies of the signal.
        signal.signal(signal.SIGTERM, self._terminated)
        pace_the_collector(self.games.clock, self._population)
        log.info(
            "Serving {games}, with the store at {store}.",
            games=", ".join(game.name.lower() for game in self.games.games),
            store=self.games.store.location,
        )

    def _population(self) -> int:
        lobby = self.games.lobby
        players = 0 if lobby is None else len(lobby.roster.by_key)
        return max(players, self.games.session_count)

    def _terminated(self, *_: object) -> None:
        self._watchdog.hurried = True
        self._reactor.callFromThread(self._stop)

    def _stop(self) -> None:
        if self.running:
            self._reactor.stop()

    def stopService(self) -> Deferred[Any]:
        stopping = [maybeDeferred(port.stopListening) for port in self._listeners]
        stopping.append(super().stopService())  # type: ignore[no-untyped-call]
        if self.games.store.location == MEMORY:
            log.info("Stopped. The store was in memory, so its matches are gone.")
        else:
            log.info("Stopped. Running matches are in the store.")
        return gatherResults(stopping)

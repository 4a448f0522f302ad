"""
A whole server process: a `GameService` with its ports, put together from the flags.

twistd makes the service, then forks if it is a daemon, and then starts the service.
Only before the fork can a failure be one plain line and an exit status. So whatever
can fail is done when a `Server` is made: it binds its ports and claims its store. It
opens the store only when it is started, since no connection or thread survives a fork.
"""

import signal
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import cast

from twisted.application.service import MultiService
from twisted.internet.defer import Deferred, gatherResults, maybeDeferred
from twisted.internet.interfaces import IListeningPort, IProtocolFactory
from twisted.internet.posixbase import PosixReactorBase

from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGameFactory, IHub
from twisted_games.server.log import log
from twisted_games.service import GameService
from twisted_games.store.interface import MEMORY, StoreError
from twisted_games.store.places import store_at
from twisted_games.tap import listeners
from twisted_games.tap.banner import Banner
from twisted_games.tap.collector import Collector, raise_threshold
from twisted_games.tap.listeners import CannotStart, Place, Port, require_extra
from twisted_games.tap.log_limits import LogLimits
from twisted_games.tap.options import ServerOptions
from twisted_games.tap.watchdog import Watchdog
from twisted_games.transports.limits import ConnectionLimits, LimitingFactory
from twisted_games.transports.proxies import TrustedProxies


class Server(MultiService):
    """
    Serves `games` as the `options` say, or ends the process with one line.

    `build_factory` makes the factory for --port. By default that port speaks the native
    protocol, as the web and SSH ports always do.
    """

    def __init__(
        self,
        options: ServerOptions,
        games: Iterable[type[Rules]],
        build_factory: Callable[[IHub], IGameFactory] | None = None,
    ) -> None:
        # Not before now: twistd has only just installed the one that --reactor chose.
        from twisted.internet import reactor

        super().__init__()  # type: ignore[no-untyped-call]
        self._reactor = cast(PosixReactorBase, reactor)
        self._options = options
        self._listeners: list[IListeningPort] = []
        self._watchdog = Watchdog()
        try:
            self._add_services(games)
            self._open_ports(build_factory)
            options.require_no_forgotten_store()
            self.games.store.claim()
        except (CannotStart, StoreError) as error:
            for listener in self._listeners:
                # No reactor will run, so `stopListening` would leave a socket's file.
                listener.connectionLost(None)  # type: ignore[attr-defined]
            options.fail(error)

    def announce(self, hints: bool = True) -> "Server":
        """Print where the server listens and, with `hints`, how to join and begin."""
        print(self._banner.text(hints), flush=True)
        return self

    def _add_services(self, games: Iterable[type[Rules]]) -> None:
        options = self._options
        most = listeners.most_connections(options["max-connections"], self._reactor)
        self.games = GameService(
            games,
            store=store_at(options["store"], options["sync"] == "full"),
            grace=options["grace"],
            move_time=options["move-time"],
            keep=options["keep"],
            max_absent=most,
            max_absent_per_address=options["max-per-address"],
            plain_passwords=bool(options["plain-passwords"]),
            title=options["title"] or "",
        )
        self.games.starts_processes = True
        self._limits = ConnectionLimits(
            self.games.clock,
            most,
            options["max-per-address"],
            listeners.most_descriptors(self._reactor),
        )
        # The games start last, so that the others cover the restoring of matches.
        for service in self._watchdog, LogLimits(self.games.log), self.games:
            service.setServiceParent(self)  # type: ignore[no-untyped-call]

    def _count_players(self) -> int:
        """A lobby also has absent players, and a cluster's follower has no lobby."""
        lobby = self.games.lobby
        in_lobby = 0 if lobby is None else len(lobby.roster.by_key)
        return max(in_lobby, self.games.session_count)

    # Ports. The modules for the web, SSH and metrics are imported only when they are
    # asked for, because they need extras or are slow to load.

    def _open_ports(self, build_factory: Callable[[IHub], IGameFactory] | None) -> None:
        options = self._options
        factory = build_factory(self.games) if build_factory else self.games.factory()
        self._banner = Banner(self.games.games, factory)
        for port in options["port"]:
            self._listen_for_players("tcp", port, factory)
        for port in options["web"]:
            self._open_web(port)
        for port in options["ssh"]:
            self._open_ssh(port)
        # These two are outside the limits, so that a host can reach a full server.
        if options["admin"]:
            self._listen("admin", options["admin"], None, self.games.admin_factory())
        for port in options["metrics"]:
            self._open_metrics(port)

    def _open_web(self, port: Port) -> None:
        require_extra("web", "--web")
        from twisted_games.transports.web import WebFactory

        proxies = self._options["trust-proxy"]
        page = self.games.resource(self._options["allow-origin"], trust_proxies=proxies)
        factory = WebFactory(page, self.games.scheduler)
        self._listen_for_players("web", port, factory, TrustedProxies(proxies))

    def _open_ssh(self, port: Port) -> None:
        require_extra("ssh", "--ssh")
        from twisted_games.transports import host_key, ssh

        try:
            key = host_key.load(self._options["host-key"])
        except host_key.BadHostKey as error:
            raise CannotStart(error) from None
        factory = ssh.SSHFactory(self.games.scheduler, self.games.factory(), key)
        self._listen_for_players("ssh", port, factory)

    def _open_metrics(self, port: Port) -> None:
        from twisted_games.tap.monitoring import metrics_site

        site = metrics_site(self.games, self._limits)
        self._listen("metrics", port, "127.0.0.1", site)

    def _listen_for_players(
        self,
        way: str,
        port: Port,
        factory: IProtocolFactory,
        http_proxies: TrustedProxies | None = None,
    ) -> None:
        """Listen within the limits on connections, which all such ports share."""
        is_proxied = listeners.is_proxied(port)
        limited = LimitingFactory(self._limits, way, factory, is_proxied, http_proxies)
        # So that /metrics shows 0 for this way before anybody has used it.
        self._limits.by_way.setdefault(way, 0)
        self._listen(way, port, self._options["interface"], limited)

    def _listen(
        self, way: str, port: Port, interface: str | None, factory: IProtocolFactory
    ) -> None:
        listener = listeners.listen(self._reactor, port, interface, factory)
        self._listeners.append(listener)
        self._banner.add(way, port, Place.of(listener))

    # Starting and stopping

    def privilegedStartService(self) -> None:
        """Take the Unix sockets' locks over, now that twistd may have forked."""
        for listener in self._listeners:
            listeners.adopt_lock(listener)

    def startService(self) -> None:
        """Open the store and restore its matches. SIGTERM can interrupt that."""
        signal.signal(signal.SIGTERM, self._on_sigterm)
        raise_threshold()
        try:
            super().startService()  # type: ignore[no-untyped-call]
        except StoreError as error:
            if self._options.daemon:
                raise  # SystemExit would leave the daemon's parent waiting.
            sys.stderr = sys.__stderr__  # twistd has sent it to the log.
            self._options.fail(error)
        self._reactor.callWhenRunning(self._on_reactor_running)

    def _on_reactor_running(self) -> None:
        # The reactor has installed its own handler. With that one, twistd would end by
        # the signal and not with status 0.
        signal.signal(signal.SIGTERM, self._on_sigterm)
        Collector(self.games.clock, self._count_players).start()
        log.info(
            "Serving {games}, with the store at {store}.",
            games=", ".join(game.name.lower() for game in self.games.games),
            store=self.games.store.location,
        )

    def _on_sigterm(self, number: int, frame: FrameType | None) -> None:
        self._watchdog.hurried = True
        self._reactor.callFromThread(self._stop_reactor)

    def _stop_reactor(self) -> None:
        if self.running:  # A second SIGTERM may come while it is stopping.
            self._reactor.stop()

    def stopService(self) -> Deferred[list[object]]:
        """Close the ports, and wait until the players have been told."""
        stopping: list[Deferred[object]] = [
            maybeDeferred(listener.stopListening) for listener in self._listeners
        ]
        stopping.append(super().stopService())  # type: ignore[no-untyped-call]
        if self.games.store.location == MEMORY:
            log.info("Stopped. The store was in memory, so its matches are gone.")
        else:
            log.info("Stopped. Running matches are in the store.")
        return gatherResults(stopping)

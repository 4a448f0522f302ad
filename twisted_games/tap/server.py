"""A whole server, put together from its flags."""

import signal
import sys
from collections.abc import Callable, Iterable
from typing import Any

from twisted.application.service import MultiService
from twisted.internet.defer import Deferred
from twisted.internet.task import deferLater

from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGameFactory, IHub
from twisted_games.server.express import ExpressLane
from twisted_games.server.hub import Hub
from twisted_games.server.log import log
from twisted_games.store.sqlite.schema import StoreError
from twisted_games.store.sqlite.store import Store
from twisted_games.tap.collector import pace_the_collector
from twisted_games.tap.listeners import (
    CannotStart,
    is_proxied,
    is_tls,
    listen,
    place_of,
    require_extra,
)
from twisted_games.tap.options import Port, ServerOptions
from twisted_games.transports.limits import Door, Gate, raise_file_limit

#: How long a shutdown waits for players to take their last lines.
_FAREWELL = 1.0


class Server(MultiService):
    """
    Binds its ports and checks its store when made, and serves when started.

    Only before twistd forks can a failure be one line and an exit status.
    """

    def __init__(
        self,
        reactor: Any,
        options: ServerOptions,
        games: Iterable[type[Rules]],
        build_factory: Callable[[IHub], IGameFactory],
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._reactor = reactor
        self._options = options
        self._listeners: list[Any] = []
        self._lines: list[str] = []
        self._hints: list[str] = []
        allowed, most = raise_file_limit(), options["max-connections"]
        self.gate = Gate(
            reactor, allowed if most is None else most, options["max-per-address"]
        )
        store = Store(options["store"], options["sync"] == "full")
        self.hub = Hub(
            reactor,
            games,
            store,
            grace=options["grace"],
            move_time=options["move-time"],
            keep=None if options["keep"] is None else options["keep"] * 86400,
        )
        self._lane = ExpressLane(reactor, self.hub.journal)
        try:
            self._open_ports(build_factory(self.hub))
            store.claim()
        except (CannotStart, StoreError) as error:
            for listener in self._listeners:
                listener.connectionLost(None)  # Removes a Unix socket's file.
            options.fail(error)

    def announce(self, hints: bool) -> None:
        """Say where the server listens, and perhaps how to join it."""
        print(*self._lines, *(self._hints if hints else ()), sep="\n", flush=True)

    def _open_ports(self, factory: IGameFactory) -> None:
        options = self._options
        game, *others = self.hub.lobby.games
        game = "GAME" if others else game
        for port in options["port"]:
            tls = " --tls" * is_tls(port)
            self._open(
                "tcp",
                port,
                factory,
                f"twisted-games play {game} {{host}} {{port}}{tls}",
            )
            if factory.game is None and not tls:
                self._hint(self._listeners[-1], "nc {host} {port}")
        # Imported only when asked for: they need extras, and Conch is slow to load.
        for port in options["web"]:
            require_extra("web", "--web")
            from twisted_games.transports.web import WebFactory

            site = WebFactory(self.hub, options["allow-origin"])
            self._open(
                "web", port, site, f"http{'s' * is_tls(port)}://{{host}}:{{port}}/"
            )
        for port in options["ssh"]:
            require_extra("ssh", "--ssh")
            from twisted_games.transports import ssh

            try:
                key = ssh.host_key(options["host-key"])
            except ssh.BadHostKey as error:
                raise CannotStart(error) from None
            self._open(
                "ssh",
                port,
                ssh.SSHFactory(self.hub, key),
                "ssh -p {port} YOURNAME@{host}",
            )
        for port in options["metrics"]:
            from twisted_games.tap.monitoring import metrics_site

            self._listen(
                "metrics", port, "127.0.0.1", metrics_site(self.hub, self.gate)
            )

    def _open(self, way: str, port: Port, factory: object, hint: str) -> None:
        lane = self._lane if way == "tcp" else None
        door = Door(self.gate, way, factory, is_proxied(port), lane)
        self.gate.by_way[way] += 0
        self._hint(self._listen(way, port, self._options["interface"], door), hint)

    def _listen(
        self, way: str, port: Port, interface: str | None, factory: object
    ) -> Any:
        listener = listen(self._reactor, port, interface, factory, self.hub.journal)
        self._listeners.append(listener)
        host, number = place_of(listener)
        place = host if number is None else f"{host}:{number}"
        self._lines.append(f"Listening on {place}" + f" ({way})" * (way != "tcp"))
        return listener

    def _hint(self, listener: Any, hint: str) -> None:
        host, number = place_of(listener)
        if number is not None:
            host = "localhost" if host == "0.0.0.0" else host
            self._hints.append("To join: " + hint.format(host=host, port=number))

    def startService(self) -> None:
        try:
            self.hub.start()
        except StoreError as error:
            if self._options.daemon:
                raise  # SystemExit would leave the daemon's parent waiting.
            sys.stderr = sys.__stderr__
            self._options.fail(error)
        log.info(
            "Serving {games}, with the store at {store}.",
            games=", ".join(self.hub.lobby.games),
            store=self.hub.store.path,
        )
        self._reactor.callWhenRunning(self._take_over_the_process)
        super().startService()  # type: ignore[no-untyped-call]

    def _take_over_the_process(self) -> None:
        # twistd's own handler ends by killing the process with the signal.
        signal.signal(
            signal.SIGTERM, lambda *_: self._reactor.callFromThread(self._stop)
        )
        pace_the_collector(self._reactor, self.hub.lobby.roster.by_key)

    def _stop(self) -> None:
        if self.running:
            self._reactor.stop()

    def stopService(self) -> Deferred[None]:
        super().stopService()  # type: ignore[no-untyped-call]
        for listener in self._listeners:
            listener.stopListening()
        self.hub.stop()
        log.info("Stopped. Running matches are in the store.")
        return Deferred.fromCoroutine(self._see_players_off())

    async def _see_players_off(self) -> None:
        deadline = self._reactor.seconds() + _FAREWELL
        while self.gate.by_way.total() and self._reactor.seconds() < deadline:
            await deferLater(self._reactor, 0.01)

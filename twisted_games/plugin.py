"""Turns a Rules class into an IGame and a twistd command."""

import sys
from collections.abc import Callable, Iterable
from functools import partial

from twisted.application.service import IService, IServiceMaker
from twisted.logger import LogEvent, globalLogPublisher
from twisted.plugin import IPlugin, getPlugins
from zope.interface import implementer

from twisted_games.engine.catalogue import describe, validate
from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGame, IGameFactory, IHub
from twisted_games.protocols.native import NativeFactory
from twisted_games.tap.options import ServerOptions
from twisted_games.tap.server import Server
from twisted_games.text import clean

__all__ = ["Game"]

DEFAULT_PORT = 4000
_NATIVE = partial(NativeFactory, None)


@implementer(IGame, IPlugin, IServiceMaker)
class Game:
    """
    A game as a plugin. Name one in a module under ``twisted/plugins``::

        nim = Game(Nim)
    """

    _flags: type[ServerOptions] = ServerOptions
    _factory: Callable[[IGame, IHub], IGameFactory] = NativeFactory

    def __init__(self, rules: type[Rules], *, default_port: int = DEFAULT_PORT) -> None:
        validate(rules)
        self.rules = rules
        self.name = self.tapname = rules.name
        self.description = describe(rules) or f"Play {rules.name}."
        self.default_port = default_port

    def options(self) -> ServerOptions:
        return self._flags(self.name, self.default_port)

    def build_factory(self, hub: IHub) -> IGameFactory:
        return self._factory(self, hub)

    def makeService(self, options: ServerOptions) -> IService:
        return build_server(options, [self.rules], self.build_factory)


def build_server(
    options: ServerOptions,
    games: Iterable[type[Rules]],
    build_factory: Callable[[IHub], IGameFactory] = _NATIVE,
    hints: bool = True,
) -> Server:
    """Open a server's ports and say where, or exit with one line."""
    # Not before now: twistd has only just installed the one that --reactor chose.
    from twisted.internet import reactor

    server = Server(reactor, options, games, build_factory)
    server.announce(hints)
    return server


def installed() -> list[IGame]:
    """Every installed game, by name. One that cannot load costs a warning."""

    def warn(event: LogEvent) -> None:
        if failure := event.get("log_failure"):
            cause = f"{failure.type.__name__}: {failure.value}"
            print(f"A plugin was skipped: {clean(cause)}", file=sys.stderr)

    globalLogPublisher.addObserver(warn)  # type: ignore[arg-type]
    try:
        games = {game.name.lower(): game for game in getPlugins(IGame)}
    finally:
        globalLogPublisher.removeObserver(warn)  # type: ignore[arg-type]
    return [games[name] for name in sorted(games)]

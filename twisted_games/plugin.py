"""Turns a Rules class into an IGame and a twistd command."""

import sys
from functools import cache

from twisted.application.service import IService, IServiceMaker
from twisted.logger import LogEvent, globalLogPublisher
from twisted.plugin import IPlugin, getPlugins
from zope.interface import implementer

from twisted_games.client.dialogue import Dialogue, Wish
from twisted_games.client.general import GeneralDialogue
from twisted_games.engine.catalogue import describe, validate
from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGame, IGameFactory, IHub
from twisted_games.protocols import GameFactory, GameProtocol, NativeProtocol
from twisted_games.tap.options import ServerOptions
from twisted_games.tap.server import Server
from twisted_games.text import clean

__all__ = ["Game"]

DEFAULT_PORT = 4000


class _NativeFactory(GameFactory):
    protocol = NativeProtocol


@implementer(IGame, IPlugin, IServiceMaker)
class Game:
    """
    A game as a plugin. Name one in a module under ``twisted/plugins``::

        nim = Game(Nim)

    Its own port speaks `protocol`, by default the native one.
    """

    _flags: type[ServerOptions] = ServerOptions
    _factory: type[GameFactory] = _NativeFactory
    _protocol: type[GameProtocol] | None = None

    def __init__(
        self,
        rules: type[Rules],
        *,
        default_port: int = DEFAULT_PORT,
        protocol: type[GameProtocol] | None = None,
    ) -> None:
        validate(rules)
        self.rules = rules
        self.name = self.tapname = rules.name
        self.description = describe(rules) or f"Play {rules.name}."
        self.default_port = default_port
        self._protocol = protocol

    def options(self) -> ServerOptions:
        return self._flags(self.name, self.default_port)

    def build_factory(self, hub: IHub) -> IGameFactory:
        return self._factory(self, hub, self._protocol)

    def makeService(self, options: ServerOptions) -> IService:
        protocol = self._protocol or NativeProtocol
        has_client = issubclass(protocol, NativeProtocol)
        return Server(options, [self.rules], self.build_factory, has_client).announce()

    def _dialogue(self, wish: Wish, colour: bool) -> Dialogue:
        """What `twisted-games play` shows."""
        return GeneralDialogue(wish, colour)


def dialogue_of(game: IGame | None, wish: Wish, colour: bool) -> Dialogue:
    """The game's own terminal client where it has one, or else the general one."""
    if isinstance(game, Game):
        return game._dialogue(wish, colour)
    return GeneralDialogue(wish, colour)


@cache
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

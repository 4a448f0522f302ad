"""
The twistd commands: one for each installed `Game`, and also `game` and `arcade`.

twistd finds its commands in the modules under `twisted/plugins`. It asks one for its
`options`, parses the flags into them, and gives them back to its `makeService`.
"""

import sys
from functools import cache

from twisted.application.service import IService, IServiceMaker
from twisted.logger import LogEvent, globalLogPublisher
from twisted.plugin import IPlugin, getPlugins
from twisted.python import usage
from zope.interface import implementer

from twisted_games.client.dialogue import Dialogue, Intent
from twisted_games.client.general import GeneralDialogue
from twisted_games.engine.catalogue import BadGame, describe, validate
from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGame, IGameFactory, IHub
from twisted_games.loading import load_files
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

    # The bundled games' subclasses replace these two, and `_dialogue`.
    _flags: type[ServerOptions] = ServerOptions
    _factory: type[GameFactory] = _NativeFactory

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
        """The flags of this game's command, for twistd to fill in."""
        return self._flags(self.name, self.default_port)

    def build_factory(self, hub: IHub) -> IGameFactory:
        """Make the factory for the game's own port, whose players go to `hub`."""
        return self._factory(self, hub, self._protocol)

    def makeService(self, options: ServerOptions) -> IService:
        """Make a server of this game alone, and print how to join it."""
        return Server(options, [self.rules], self.build_factory).announce()

    @property
    def has_own_client(self) -> bool:
        """Whether `twisted-games play` has a client for this game's own protocol."""
        return type(self)._dialogue is not Game._dialogue

    def _dialogue(self, intent: Intent, colour: bool) -> Dialogue:
        """The terminal client that `twisted-games play` runs for this game."""
        return GeneralDialogue(intent, colour)


def dialogue_of(game: IGame | None, intent: Intent, colour: bool) -> Dialogue:
    """The game's own terminal client where it has one, or else the general one."""
    if isinstance(game, Game):
        return game._dialogue(intent, colour)
    return GeneralDialogue(intent, colour)


@cache
def installed() -> list[IGame]:
    """The installed games, by name. A broken plugin is skipped, with a warning."""

    def warn(event: LogEvent) -> None:
        # Twisted only logs a plugin's failure, and no log is being shown yet.
        failure = event.get("log_failure")
        if failure is not None:
            cause = f"{failure.type.__name__}: {failure.value}"
            print(f"A plugin was skipped: {clean(cause)}", file=sys.stderr)

    globalLogPublisher.addObserver(warn)  # type: ignore[arg-type]
    try:
        games = {game.name.lower(): game for game in getPlugins(IGame)}
    finally:
        globalLogPublisher.removeObserver(warn)  # type: ignore[arg-type]
    return [games[name] for name in sorted(games)]


class _GameFileOptions(ServerOptions):
    """The flags of `twistd game`, and the Python files among them."""

    def getSynopsis(self) -> str:
        return f"{super().getSynopsis()} FILE..."

    def parseArgs(self, *arguments: str) -> None:
        if not arguments:
            raise usage.UsageError("give a Python file that holds a Rules class")
        self["files"] = arguments


class _ArcadeOptions(ServerOptions):
    """The flags of `twistd arcade`, which needs no file."""

    def getSynopsis(self) -> str:
        return f"{super().getSynopsis()} [FILE...]"

    def parseArgs(self, *arguments: str) -> None:
        self["files"] = arguments


@implementer(IPlugin, IServiceMaker)
class _GameFileCommand:
    tapname = "game"
    description = "Serve the games in Python files."

    def options(self) -> ServerOptions:
        return _GameFileOptions(self.tapname, DEFAULT_PORT)

    def makeService(self, options: ServerOptions) -> IService:
        return Server(options, _games_in_files(options)).announce()


@implementer(IPlugin, IServiceMaker)
class _ArcadeCommand:
    tapname = "arcade"
    description = "Serve every installed game, and those in any files."

    def options(self) -> ServerOptions:
        return _ArcadeOptions(self.tapname, DEFAULT_PORT)

    def makeService(self, options: ServerOptions) -> IService:
        by_name = {plugin.rules.name.lower(): plugin.rules for plugin in installed()}
        # A file's game takes the place of an installed one that has its name.
        for rules in _games_in_files(options):
            by_name[rules.name.lower()] = rules
        return Server(options, by_name.values()).announce()


def _games_in_files(options: ServerOptions) -> list[type[Rules]]:
    try:
        return load_files(options["files"])
    except BadGame as error:
        options.fail(error)


game = _GameFileCommand()
arcade = _ArcadeCommand()

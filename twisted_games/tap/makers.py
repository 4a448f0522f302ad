"""The twistd commands that are not one game's: `game` and `arcade`."""

from twisted.application.service import IService, IServiceMaker
from twisted.plugin import IPlugin
from twisted.python import usage
from zope.interface import implementer

from twisted_games.engine.catalogue import BadGame
from twisted_games.engine.rules import Rules
from twisted_games.loading import load_files
from twisted_games.plugin import DEFAULT_PORT, installed
from twisted_games.tap.options import ServerOptions
from twisted_games.tap.server import Server


class _FileOptions(ServerOptions):
    needs_a_file = True

    def getSynopsis(self) -> str:
        files = "FILE..." if self.needs_a_file else "[FILE...]"
        return f"{super().getSynopsis()} {files}"

    def parseArgs(self, *arguments: str) -> None:
        if self.needs_a_file and not arguments:
            raise usage.UsageError("give a Python file that holds a Rules class")
        self["files"] = arguments

    def games(self) -> list[type[Rules]]:
        try:
            return load_files(self["files"])
        except BadGame as error:
            self.fail(error)


class _ArcadeOptions(_FileOptions):
    needs_a_file = False

    def games(self) -> list[type[Rules]]:
        """A file's game takes the place of an installed one of its name."""
        games = [*(game.rules for game in installed()), *super().games()]
        return [*{game.name.lower(): game for game in games}.values()]


@implementer(IPlugin, IServiceMaker)
class _Maker:
    def __init__(self, name: str, description: str, flags: type[_FileOptions]) -> None:
        self.tapname, self.description, self._flags = name, description, flags

    def options(self) -> ServerOptions:
        return self._flags(self.tapname, DEFAULT_PORT)

    def makeService(self, options: _FileOptions) -> IService:
        return Server(options, options.games()).announce()


game = _Maker("game", "Serve the games in Python files.", _FileOptions)
arcade = _Maker(
    "arcade", "Serve every installed game, and those in any files.", _ArcadeOptions
)

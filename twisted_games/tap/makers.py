"""The twistd commands that are not one game's: `game` and `arcade`."""

from twisted.application.service import IService, IServiceMaker
from twisted.plugin import IPlugin
from twisted.python import usage
from zope.interface import implementer

from twisted_games.engine.catalogue import BadGame
from twisted_games.loading import load_file
from twisted_games.plugin import DEFAULT_PORT, installed
from twisted_games.tap.options import ServerOptions
from twisted_games.tap.server import Server


class _FileOptions(ServerOptions):
    def getSynopsis(self) -> str:
        return f"{super().getSynopsis()} FILE"

    def parseArgs(self, *arguments: str) -> None:
        if len(arguments) != 1:
            raise usage.UsageError("give one Python file that holds a Rules class")
        self["file"] = arguments[0]


@implementer(IPlugin, IServiceMaker)
class _File:
    tapname = "game"
    description = "Serve the games in a Python file."

    def options(self) -> ServerOptions:
        return _FileOptions(self.tapname, DEFAULT_PORT)

    def makeService(self, options: ServerOptions) -> IService:
        try:
            return Server(options, load_file(options["file"])).announce()
        except BadGame as error:
            options.fail(error)


@implementer(IPlugin, IServiceMaker)
class _Arcade:
    tapname = "arcade"
    description = "Serve every installed game on one port."

    def options(self) -> ServerOptions:
        return ServerOptions(self.tapname, DEFAULT_PORT)

    def makeService(self, options: ServerOptions) -> IService:
        return Server(options, [game.rules for game in installed()]).announce()


game = _File()
arcade = _Arcade()

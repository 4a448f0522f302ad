"""The twistd commands that come with the library."""

import os
import sys

from twisted.application.service import IService, IServiceMaker
from twisted.plugin import IPlugin
from twisted.python import usage
from zope.interface import implementer

from twisted_games.engine.catalogue import BadGame
from twisted_games.games.guess.protocol import GuessFactory
from twisted_games.games.guess.rules import Guess
from twisted_games.games.hangman import words
from twisted_games.games.hangman.rules import Hangman
from twisted_games.games.hangman.server import HangmanFactory
from twisted_games.games.tictactoe.console import Console, in_foreground
from twisted_games.games.tictactoe.protocol import TicTacToeFactory
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.loading import load_file
from twisted_games.plugin import DEFAULT_PORT, Game, build_server, installed
from twisted_games.tap.options import ServerOptions, one_of


class _GuessGame(Game):
    _factory = GuessFactory


class _TicTacToeOptions(ServerOptions):
    optFlags = [
        ["console", None, "Play O here, even if moves come from a pipe."],
        ["no-console", None, "Do not play O at this terminal."],
    ]

    def postOptions(self) -> None:
        super().postOptions()
        if self["console"] and self["no-console"]:
            self.fail("--console and --no-console contradict each other")
        if self["console"] and self.daemon:
            self.fail("--console needs the foreground: use twistd -n")
        if not (self["no-console"] or self.daemon) and in_foreground():
            self["console"] = True
        if self["console"]:
            self._log_to(self.in_run_directory(f"{self.command}.log"))

    def _log_to(self, path: str) -> None:
        if not os.access(os.path.dirname(path), os.W_OK):
            path = os.devnull
        if self.twistd.get("logfile", "") in (None, "-"):
            self.twistd["logfile"] = path
        elif self.twistd.get("logFile") is sys.stdout:
            self.twistd.opt_log_file(path)


class _TicTacToeGame(Game):
    _flags = _TicTacToeOptions
    _factory = TicTacToeFactory

    def makeService(self, options: ServerOptions) -> IService:
        console = options["console"]
        server = build_server(options, [self.rules], self.build_factory, not console)
        if console:
            Console(server.hub).setServiceParent(server)  # type: ignore[no-untyped-call]
        return server


class _HangmanOptions(ServerOptions):
    optParameters = [
        ["language", None, "english", "The bundled words: english or portuguese."],
        ["words", None, None, "A file of your own words, one to a line."],
    ]
    readers = {**ServerOptions.readers, "language": one_of(*words.LANGUAGES)}


class _HangmanGame(Game):
    _flags = _HangmanOptions
    _factory = HangmanFactory

    def makeService(self, options: ServerOptions) -> IService:
        chosen = words.bundled(options["language"])
        if options["words"] is not None:
            try:
                chosen, warnings = words.read_file(options["words"])
            except words.BadWordFile as error:
                options.fail(error)
            for warning in warnings:
                print(warning, file=sys.stderr)

        class Chosen(Hangman):
            word_list = chosen

        return build_server(options, [Chosen], self.build_factory)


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
            return build_server(options, load_file(options["file"]))
        except BadGame as error:
            options.fail(error)


@implementer(IPlugin, IServiceMaker)
class _Arcade:
    tapname = "arcade"
    description = "Serve every installed game on one port."

    def options(self) -> ServerOptions:
        return ServerOptions(self.tapname, DEFAULT_PORT)

    def makeService(self, options: ServerOptions) -> IService:
        return build_server(options, [game.rules for game in installed()])


guessgame = _GuessGame(Guess, default_port=5000)
tictactoe = _TicTacToeGame(TicTacToe, default_port=55000)
hangman = _HangmanGame(Hangman, default_port=8080)
game = _File()
arcade = _Arcade()

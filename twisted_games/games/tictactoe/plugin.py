"""twistd tictactoe, whose operator plays too."""

import os
import sys

from twisted.application.service import IService

from twisted_games.client.dialogue import Dialogue, Wish
from twisted_games.commands import Bot, Play
from twisted_games.games.tictactoe.client import TicTacToeDialogue
from twisted_games.games.tictactoe.console import Console, in_foreground
from twisted_games.games.tictactoe.protocol import TicTacToeFactory
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.plugin import Game
from twisted_games.tap.options import ServerOptions
from twisted_games.tap.server import Server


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
        server = Server(options, [self.rules], self.build_factory)
        if options["console"]:
            Console(server.games).setServiceParent(server)  # type: ignore[no-untyped-call]
        return server.announce(hints=not options["console"])

    def _dialogue(self, wish: Wish, colour: bool) -> Dialogue:
        if isinstance(wish.command, Play | Bot):
            return TicTacToeDialogue(wish, colour)
        return super()._dialogue(wish, colour)


tictactoe = _TicTacToeGame(TicTacToe, default_port=55000)

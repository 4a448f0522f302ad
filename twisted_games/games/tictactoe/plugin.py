"""The plugin behind ``twistd tictactoe`` and ``twisted-games play tictactoe``."""

import os
import sys

from twisted.application.service import IService

from twisted_games.client.dialogue import Dialogue, Intent
from twisted_games.commands import Bot, Play
from twisted_games.games.tictactoe.client import TicTacToeDialogue
from twisted_games.games.tictactoe.console import Console, in_foreground
from twisted_games.games.tictactoe.protocol import TicTacToeFactory
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.plugin import Game
from twisted_games.tap.options import ServerOptions
from twisted_games.tap.server import Server


class _TicTacToeOptions(ServerOptions):
    """The flags of every server, and those for the operator's console."""

    optFlags = [
        ["console", None, "Play O here, even if moves come from a pipe."],
        ["no-console", None, "Do not play O at this terminal."],
    ]

    def postOptions(self) -> None:
        """Settle whether the console is on, and if so keep the log off the screen."""
        super().postOptions()
        if self["console"] and self["no-console"]:
            self.fail("--console and --no-console contradict each other")
        if self["console"] and self.daemon:
            self.fail("--console needs the foreground: use twistd -n")
        if not self["no-console"] and not self.daemon and in_foreground():
            self["console"] = True
        if self["console"]:
            self._log_to(self.in_run_directory(f"{self.command}.log"))

    def _log_to(self, path: str) -> None:
        """Send the log to `path`, unless the host has already chosen a file."""
        if not os.access(os.path.dirname(path), os.W_OK):
            path = os.devnull
        # The first spelling of the option is twistd's, and the second is twist's.
        if self.twistd.get("logfile", "") in (None, "-"):
            self.twistd["logfile"] = path
        elif self.twistd.get("logFile") is sys.stdout:
            self.twistd.opt_log_file(path)


class _TicTacToeGame(Game):
    """Tic-tac-toe, with the operator's console and its own terminal client."""

    _flags = _TicTacToeOptions
    _factory = TicTacToeFactory

    def makeService(self, options: ServerOptions) -> IService:
        """Make the server. With a console, its banner says only where it listens."""
        server = Server(options, [self.rules], self.build_factory)
        if options["console"]:
            Console(server.games).setServiceParent(server)  # type: ignore[no-untyped-call]
        return server.announce(hints=not options["console"])

    def _dialogue(self, intent: Intent, colour: bool) -> Dialogue:
        # The game's own screen cannot show a waiting room, or a match to a spectator.
        if isinstance(intent.command, Play | Bot):
            return TicTacToeDialogue(intent, colour)
        return super()._dialogue(intent, colour)


tictactoe = _TicTacToeGame(TicTacToe, default_port=55000)

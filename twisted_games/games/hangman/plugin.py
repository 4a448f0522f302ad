"""twistd hangman"""

import sys

from twisted.application.service import IService

from twisted_games.client.dialogue import Dialogue, Wish
from twisted_games.games.hangman import words
from twisted_games.games.hangman.client import HangmanDialogue
from twisted_games.games.hangman.qt import QtAwareProtocol
from twisted_games.games.hangman.rules import Hangman
from twisted_games.plugin import Game
from twisted_games.protocols import GameFactory
from twisted_games.tap.options import ServerOptions, one_of
from twisted_games.tap.server import Server


class HangmanFactory(GameFactory):
    protocol = QtAwareProtocol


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

        return Server(options, [Chosen], self.build_factory).announce()

    def _dialogue(self, wish: Wish, colour: bool) -> Dialogue:
        if wish.is_quick:
            return HangmanDialogue(wish, colour)
        return super()._dialogue(wish, colour)


hangman = _HangmanGame(Hangman, default_port=8080)

"""twistd hangman"""

import sys

from twisted.application.service import IService

from twisted_games.client.dialogue import Dialogue, Wish
from twisted_games.games.hangman import word_files, words
from twisted_games.games.hangman.client import HangmanDialogue
from twisted_games.games.hangman.letters import letters, read_own
from twisted_games.games.hangman.qt import QtAwareProtocol
from twisted_games.games.hangman.rules import Hangman
from twisted_games.games.hangman.word_layout import Column
from twisted_games.plugin import Game
from twisted_games.protocols import GameFactory
from twisted_games.tap.options import ServerOptions, one_of
from twisted_games.tap.server import Server
from twisted_games.text import clean


class HangmanFactory(GameFactory):
    protocol = QtAwareProtocol


def _read_encoding(name: str) -> str:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise ValueError("an encoding, such as utf-8 or cp1251") from None
    return name


def _read_header(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("the number of lines above the words, such as 0 or 1")
    return int(text)


def _read_column(text: str) -> Column:
    if text == "all":
        return "all"
    if not text.isdecimal() or int(text) == 0:
        raise ValueError("a column's number, counted from 1, or all")
    return int(text)


class _HangmanOptions(ServerOptions):
    optParameters = [
        ["language", None, "english", "The bundled words: english or portuguese."],
        ["words", None, None, "A file of your own words, one to a line."],
        ["encoding", None, None, "That file's encoding. [default: detected]"],
        ["header", None, None, "How many lines at its top to skip. 0 for none."],
        ["column", None, None, "Its column of words, counted from 1, or all."],
        ["letters", None, None, "Accented letters that count as their own, such as Ñ."],
    ]
    readers = {
        **ServerOptions.readers,
        "language": one_of(*words.LANGUAGES),
        "encoding": _read_encoding,
        "header": _read_header,
        "column": _read_column,
        "letters": read_own,
    }


class _HangmanGame(Game):
    _flags = _HangmanOptions
    _factory = HangmanFactory

    def makeService(self, options: ServerOptions) -> IService:
        own, notes = options["letters"] or "", list[str]()
        for flag in "encoding", "header", "column":
            if options[flag] is not None and options["words"] is None:
                options.fail(f"--{flag} is for the file of --words")
        chosen = words.bundled(options["language"])
        if (path := options["words"]) is not None:
            try:
                chosen, notes = word_files.read_file(
                    path,
                    letters(own),
                    options["encoding"],
                    options["header"],
                    options["column"],
                )
            except word_files.BadWordFile as error:
                options.fail(error)

        class Chosen(Hangman):
            word_list, own_letters = chosen, own

        Chosen.alphabet(letters(own))  # Now, and not in the first player's time.
        server = Server(options, [Chosen], self.build_factory)
        for note in notes:
            print(clean(note), file=sys.stderr)
        return server.announce()

    def _dialogue(self, wish: Wish, colour: bool) -> Dialogue:
        if wish.is_quick:
            return HangmanDialogue(wish, colour)
        return super()._dialogue(wish, colour)


hangman = _HangmanGame(Hangman, default_port=8080)

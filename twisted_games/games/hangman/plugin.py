"""The plugin behind ``twistd hangman`` and ``twisted-games play hangman``."""

import sys

from twisted.application.service import IService

from twisted_games.client.dialogue import Dialogue, Intent
from twisted_games.games.hangman import word_files, words
from twisted_games.games.hangman.client import HangmanDialogue
from twisted_games.games.hangman.letters import letters, read_own
from twisted_games.games.hangman.qt import QtAwareProtocol
from twisted_games.games.hangman.rules import Hangman
from twisted_games.plugin import Game
from twisted_games.protocols import GameFactory
from twisted_games.tap.options import ServerOptions, one_of
from twisted_games.tap.server import Server
from twisted_games.text import clean


class HangmanFactory(GameFactory):
    """Makes the protocols of hangman's own port, which the Qt client can use too."""

    protocol = QtAwareProtocol


# Readers of flags. The text of a ValueError says what the flag takes.


def _read_encoding(name: str) -> str:
    try:
        # Unlike `codecs.lookup`, this also refuses codecs that do not give text.
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise ValueError("an encoding, such as utf-8 or cp1251") from None
    return name


def _read_header(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("the number of lines above the words, such as 0 or 1")
    return int(text)


def _read_column(text: str) -> word_files.Column:
    if text == "all":
        return "all"
    if not text.isdecimal() or int(text) == 0:
        raise ValueError("a column's number, counted from 1, or all")
    return int(text)


class _HangmanOptions(ServerOptions):
    """The flags of every server, and those that choose the words."""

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


def _choose_words(options: ServerOptions, own_letters: str) -> word_files.WordList:
    """Read the words that the flags ask for, or stop the start with a message."""
    if options["words"] is None:
        for flag in "encoding", "header", "column":
            if options[flag] is not None:
                options.fail(f"--{flag} is for the file of --words")
        return word_files.WordList(words.bundled(options["language"]), notes=[])
    try:
        return word_files.read_file(
            options["words"],
            letters(own_letters),
            options["encoding"],
            options["header"],
            options["column"],
        )
    except word_files.BadWordFile as error:
        options.fail(error)


class _HangmanGame(Game):
    """Hangman, with its own flags, wire format and terminal client."""

    _flags = _HangmanOptions
    _factory = HangmanFactory

    def makeService(self, options: ServerOptions) -> IService:
        """Serve a subclass of the rules that has the host's words and letters."""
        own = options["letters"] or ""
        chosen = _choose_words(options, own)

        class Chosen(Hangman):
            word_list = chosen.words
            own_letters = own

        # This reads the whole list and is cached, so let no player wait for it.
        Chosen.alphabet(letters(own))
        server = Server(options, [Chosen], self.build_factory)
        for note in chosen.notes:
            print(clean(note), file=sys.stderr)
        return server.announce()

    def _dialogue(self, intent: Intent, colour: bool) -> Dialogue:
        # Room codes, bots and spectators exist only in the native protocol.
        if intent.is_quick:
            return HangmanDialogue(intent, colour)
        return super()._dialogue(intent, colour)


hangman = _HangmanGame(Hangman, default_port=8080)

"""Finding the game that a command names."""

import os
from contextlib import suppress

from twisted_games.engine.catalogue import BadGame
from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGame
from twisted_games.loading import load_file

_PORTS = {"guessgame": 5000, "tictactoe": 55000, "hangman": 8080}
_OTHER_GAMES = 4000


def installed() -> list[IGame]:
    # Not at the top: it loads the whole server, which a client seldom needs.
    from twisted_games import plugin

    return plugin.installed()


def find_games(word: str) -> list[type[Rules]]:
    """The games in the file `word`, or the installed game of that name."""
    if word.endswith(".py") or os.sep in word:
        return load_file(word)
    games = installed()
    for game in games:
        if game.name.lower() == word.lower():
            return [game.rules]
    known = ", ".join(game.name for game in games)
    raise BadGame(f"No game called {word} is installed. Give a .py file, or: {known}.")


def find_game(word: str) -> type[Rules]:
    first, *others = find_games(word)
    if others:
        names = ", ".join(game.name for game in (first, *others))
        raise BadGame(f"{word} holds several games ({names}), and one is needed.")
    return first


def find_port(name: str) -> int:
    """Where a game listens unless it is told otherwise."""
    if name.lower() in _PORTS:
        return _PORTS[name.lower()]
    with suppress(ImportError):  # On Windows.
        for game in installed():
            if game.name.lower() == name.lower():
                return game.default_port
    return _OTHER_GAMES

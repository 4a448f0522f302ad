"""Finding the game that a command names."""

import os

from twisted_games.engine.catalogue import BadGame
from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGame
from twisted_games.loading import load_file
from twisted_games.plugin import installed


def find_games(word: str) -> list[type[Rules]]:
    """The games in the file `word`, or the installed game of that name."""
    if word.endswith(".py") or os.sep in word:
        return load_file(word)
    if plugin := plugin_of(word):
        return [plugin.rules]
    known = ", ".join(game.name for game in installed())
    raise BadGame(f"No game called {word} is installed. Give a .py file, or: {known}.")


def find_game(word: str) -> type[Rules]:
    first, *others = find_games(word)
    if others:
        names = ", ".join(game.name for game in (first, *others))
        raise BadGame(f"{word} holds several games ({names}), and one is needed.")
    return first


def plugin_of(name: str) -> IGame | None:
    return next((g for g in installed() if g.name.lower() == name.lower()), None)

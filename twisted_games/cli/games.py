"""Finds the game that a command's argument names: a .py file, or an installed game."""

import os

from twisted_games.engine.catalogue import BadGame
from twisted_games.engine.rules import Rules
from twisted_games.interfaces import IGame
from twisted_games.loading import load_file
from twisted_games.plugin import installed


def find_games(word: str) -> list[type[Rules]]:
    """Return a file's games, or the installed game of that name. Raises BadGame."""
    if word.endswith(".py") or os.sep in word:
        return load_file(word)
    plugin = plugin_of(word)
    if plugin is not None:
        return [plugin.rules]
    known = ", ".join(game.name for game in installed())
    raise BadGame(f"No game called {word} is installed. Give a .py file, or: {known}.")


def find_game(word: str) -> type[Rules]:
    """Like `find_games`, but a file must hold exactly one game."""
    games = find_games(word)
    if len(games) > 1:
        names = ", ".join(game.name for game in games)
        raise BadGame(f"{word} holds several games ({names}), and one is needed.")
    return games[0]


def plugin_of(name: str) -> IGame | None:
    """Return the installed game of that name, ignoring case, if there is one."""
    for game in installed():
        if game.name.lower() == name.lower():
            return game
    return None

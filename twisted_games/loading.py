"""Loads games from an author's file, and says where in that file an error arose."""

import inspect
import sys
import traceback
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

from twisted_games.engine.catalogue import BadGame, validate
from twisted_games.engine.match import GAME_ERRORS, pass_on_ctrl_c
from twisted_games.engine.rules import Rules

#: A module that was loaded from a file is named with this and then the file's stem.
FILE_MODULE = "_game_"


def load_files(paths: Iterable[str]) -> list[type[Rules]]:
    """
    Return the games of all these files. A file that is given twice is loaded once.

    Raises BadGame as `load_file` does, or if two files have a game of the same name.
    """
    distinct_paths = {Path(path).resolve(): path for path in paths}
    games = []
    path_by_name: dict[str, str] = {}
    for path in distinct_paths.values():
        for game in load_file(path):
            other = path_by_name.get(game.name.lower())
            if other is not None:
                raise BadGame(f"{other} and {path} both have a game called {game.name}")
            path_by_name[game.name.lower()] = path
            games.append(game)
    return games


def load_file(path: str) -> list[type[Rules]]:
    """
    Return the games that a file defines, or that it imports and names in `__all__`.

    Raises BadGame if it cannot be imported, has no game, or has one that is not valid.
    """
    games = [
        cls
        for cls in _own_rules_classes(import_file(path))
        # A base class with no name is a part of other games, and not one itself.
        if hasattr(cls, "name") or not cls.__subclasses__()
    ]
    if not games:
        raise BadGame(f"{path}:1: no class here extends twisted_games.Rules")
    for game in games:
        validate(game)
    # Of a class and a later subclass that share a name, the subclass is the game.
    by_name = {game.name.lower(): game for game in games}
    return list(by_name.values())


def _own_rules_classes(module: ModuleType) -> list[type[Rules]]:
    """Return each subclass of Rules that the module defines or exports, in order."""
    values = vars(module)
    exported = [values.get(name) for name in values.get("__all__", ())]
    classes = []
    for value in values.values():
        if not (isinstance(value, type) and issubclass(value, Rules)):
            continue
        is_own = value.__module__ == module.__name__ or value in exported
        if is_own and value is not Rules and value not in classes:
            classes.append(value)
    return classes


def import_file(path: str) -> ModuleType:
    """
    Run a Python file as a new module. Whatever goes wrong is raised as BadGame.

    The module gets a name of its own, and its folder goes last on `sys.path`. So a game
    in chess.py can import both the chess package and the files beside it.
    """
    file = Path(path).absolute()
    if not file.is_file():
        raise BadGame(f"{path}: there is no such file")
    name = FILE_MODULE + file.stem
    loader = UncachedLoader(name, str(file))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = module_from_spec(spec)
    sys.modules[name] = module
    sys.path.append(str(file.parent))
    try:
        loader.exec_module(module)
    except GAME_ERRORS as error:
        pass_on_ctrl_c(error)
        raise BadGame(explain(error, str(file))) from None
    return module


class UncachedLoader(SourceFileLoader):
    """Uses no cached bytecode, which misses a second edit within the same second."""

    def path_stats(self, path: str) -> dict[str, float]:
        """Raise OSError, which is how a loader says that it does not cache."""
        raise OSError


def explain_fault(error: BaseException, game: type[Rules]) -> str:
    """Explain an error as `explain` does, for the file in which `game` is defined."""
    try:
        file = inspect.getfile(game)
    except (OSError, TypeError):
        file = game.__name__
    return explain(error, file)


def explain(error: BaseException, file: str) -> str:
    """Return "FILE:LINE: CAUSE", with the innermost line of `file` in the traceback."""
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: {kind}: {error.msg}"
    place = file
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename == file:
            place = f"{file}:{frame.lineno}"
    return f"{place}: {kind}: {error}"

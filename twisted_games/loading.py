"""Loading games from a file."""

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

#: How the name of a module that was loaded from a file starts.
FILE_MODULE = "_game_"


def load_file(path: str) -> list[type[Rules]]:
    """The games that a file defines or names in `__all__`, or BadGame."""
    module = import_file(path)
    values, named = vars(module), getattr(module, "__all__", ())
    classes = [
        cls
        for cls in _rules_among(values.values())
        if cls.__module__ == module.__name__ or cls in map(values.get, named)
    ]
    # A base class with no name is a part of other games, and not one itself.
    games = [cls for cls in classes if hasattr(cls, "name") or not cls.__subclasses__()]
    if not games:
        raise BadGame(f"{path}:1: no class here extends twisted_games.Rules")
    for game in games:
        validate(game)
    # Of a class and a subclass that share a name, the subclass is the game.
    return list({game.name.lower(): game for game in games}.values())


def load_files(paths: Iterable[str]) -> list[type[Rules]]:
    """Every file's games, whose names must differ. A file may be given twice."""
    found: dict[str, tuple[str, type[Rules]]] = {}
    for path in {Path(path).resolve(): path for path in paths}.values():
        for game in load_file(path):
            first, _ = found.setdefault(game.name.lower(), (path, game))
            if first != path:
                raise BadGame(f"{first} and {path} both have a game called {game.name}")
    return [game for _, game in found.values()]


def _rules_among(values: Iterable[object]) -> list[type[Rules]]:
    classes = (v for v in values if isinstance(v, type) and issubclass(v, Rules))
    return [cls for cls in dict.fromkeys(classes) if cls is not Rules]


def import_file(path: str) -> ModuleType:
    file = Path(path).absolute()
    if not file.is_file():
        raise BadGame(f"{path}: there is no such file")
    # Under a name of its own, and with its folder last on the path, so that a game
    # in chess.py can import both the chess package and its neighbours.
    name = FILE_MODULE + file.stem
    loader = _Loader(name, str(file))
    spec = spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    sys.path.append(str(file.parent))
    try:
        loader.exec_module(module)
    except GAME_ERRORS as error:
        pass_on_ctrl_c(error)
        raise BadGame(explain(error, str(file))) from None
    return module


class _Loader(SourceFileLoader):
    def path_stats(self, path: str) -> dict[str, float]:
        # No cached bytecode: it misses an edit made within a second of the last.
        raise OSError


def explain_fault(error: BaseException, game: type[Rules]) -> str:
    try:
        return explain(error, inspect.getfile(game))
    except (OSError, TypeError):
        return explain(error, game.__name__)


def explain(error: BaseException, file: str) -> str:
    """FILE:LINE: CAUSE, at the last line of `file` that the error passed."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}:{error.lineno}: {type(error).__name__}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f":{frame.lineno}" for frame in frames if frame.filename == file]
    return f"{file}{lines[-1] if lines else ''}: {type(error).__name__}: {error}"

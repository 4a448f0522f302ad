"""
A game's code, as the tournament sends it to a Python entrant's process.

That process may be in a sandbox, where the teacher's folder does not exist. So the
source of the game's modules travels down its input, and no file is shown to it.
`game_modules` finds those modules. What is installed with Python, such as a bundled
game, is not sent, because the process can import that for itself.

A student may have a `board.py`, and so may the game. So the game's modules are loaded
below a package of their own, as `_game.board`, and each gets an `__import__` that leads
its import statements there. The student's code and the game's never meet by name.
"""

import builtins
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from operator import attrgetter
from types import ModuleType
from typing import Any

from msgspec import Struct

from twisted_games.engine.rules import Rules

_PACKAGE = "_game"


class Module(Struct, frozen=True):
    """One of a game's modules."""

    #: Where the tournament found it. Empty for a package that has no __init__.py.
    path: str
    source: bytes


class GameCode(Struct, frozen=True, tag="game_code"):
    """All that another process needs to get a game's class."""

    #: The module that holds the class, and the dotted name of the class in it.
    module: str
    attribute: str
    #: By name, the modules that are not installed with Python.
    modules: dict[str, Module]


def load(code: GameCode) -> type[Rules]:
    """Import the game in this process. That may raise any exception."""
    name = code.module
    if name in code.modules:
        sys.meta_path.insert(0, _Finder(code.modules))
        name = f"{_PACKAGE}.{name}"
    game: type[Rules] = attrgetter(code.attribute)(import_module(name))
    return game


class _Finder:
    """Finds the game's modules below `_PACKAGE`, for Python's import system."""

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self._modules = modules
        self._builtins = {**vars(builtins), "__import__": self._import}

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> ModuleSpec | None:
        package, _, own_name = name.partition(".")
        if package != _PACKAGE:
            return None
        module = self._modules.get(own_name)
        if module is not None and module.path:
            loader = _Loader(name, module, self._builtins)
            return spec_from_file_location(name, module.path, loader=loader)
        holds_others = any(other.startswith(f"{own_name}.") for other in self._modules)
        if module is not None or holds_others or name == _PACKAGE:
            return ModuleSpec(name, None, is_package=True)
        return None

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """Carry out an import statement in one of the game's modules."""
        top = name.partition(".")[0]
        if level or top not in self._modules:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(f"{_PACKAGE}.{name}", globals, locals, fromlist)
        # The statement "import a.b" binds the name a.
        return module if fromlist else sys.modules[f"{_PACKAGE}.{top}"]


class _Loader(SourceFileLoader):
    """Runs the source that was sent, and reads neither the file nor its bytecode."""

    def __init__(self, name: str, module: Module, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, module.path)
        self._source = module.source
        self._builtins = own_builtins

    def get_data(self, path: str) -> bytes:
        return self._source if path == self.path else super().get_data(path)

    def path_stats(self, path: str) -> dict[str, float]:
        raise OSError  # This is how a loader says that it does not cache.

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)

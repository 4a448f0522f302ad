"""
Finds the modules that make up a game, which are all that an entrant is sent of it.

The search begins at the module that holds the game's class, and follows its import
statements. It reads them from the source, so it also finds one in a method that has not
run yet. It skips those under `if __name__ == "__main__"` and `if TYPE_CHECKING`, which
never run in a match. A name leads where it leads in this process, and the search ends
at whatever is installed with Python.
"""

import ast
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from pkgutil import get_importer

import twisted_games
from twisted_games.engine.rules import Rules
from twisted_games.loading import FILE_MODULE
from twisted_games.tournament.game_code import GameCode, Module

_NEVER_TRUE = (
    "__name__ == '__main__'",
    "'__main__' == __name__",
    "TYPE_CHECKING",
    "typing.TYPE_CHECKING",
)


def code_of(game: type[Rules]) -> GameCode:
    """Gather the code of a game that this process has loaded. Raises OSError."""
    holder, attribute = _whereabouts(game)
    modules: dict[str, Module] = {}
    waiting = [holder]
    while waiting:
        name = waiting.pop()
        spec = None if name in modules else _find(name)
        if spec is None or not _is_to_be_sent(spec):
            continue
        path = spec.origin or ""
        source = Path(path).read_bytes() if path else b""
        modules[name] = Module(path, source)
        if spec.parent:
            waiting.append(name.rpartition(".")[0])
        with suppress(SyntaxError, ValueError):  # It fails when it is imported.
            waiting += _imports(ast.parse(source), spec.parent or "")
    # The file of a game may have a dot in its name, which a module's name may not.
    if holder.startswith(FILE_MODULE) and holder in modules:
        modules[FILE_MODULE] = modules.pop(holder)
        holder = FILE_MODULE
    return GameCode(holder, attribute, modules)


def _whereabouts(game: type[Rules]) -> tuple[str, str]:
    """A module that holds the class, and the dotted name that the class has there."""
    files = [name for name in sys.modules if name.startswith(FILE_MODULE)]
    plugins = [name for name in sys.modules if name.startswith("twisted.plugins.")]
    for module in *files, game.__module__, *plugins:
        for name, value in getattr(sys.modules.get(module), "__dict__", {}).items():
            if value is game:
                return module, name
            if module in plugins and getattr(value, "rules", None) is game:
                return module, f"{name}.rules"
    return game.__module__, game.__qualname__


def _find(name: str) -> ModuleSpec | None:
    """Find a module as an import would, but run none of its packages."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    package = name.rpartition(".")[0]
    if not package:
        return find_spec(name) if name else None
    parent = _find(package)
    for folder in (parent and parent.submodule_search_locations) or ():
        finder = get_importer(folder)
        spec = finder and finder.find_spec(name)
        if spec:
            return spec
    return None


def _is_to_be_sent(spec: ModuleSpec) -> bool:
    """Whether it is Python source, or a folder of that, and is not installed."""
    if spec.origin is None:
        places = list(spec.submodule_search_locations or ())
    else:
        places = [spec.origin] if spec.has_location else []
        if spec.origin.endswith((".so", ".pyd", ".pyc")):
            return False
    return bool(places) and not any(map(_is_installed, places))


def _is_installed(path: str) -> bool:
    libraries = [
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
        *twisted_games.__path__,
    ]
    real = Path(path).resolve()
    return any(real.is_relative_to(Path(folder).resolve()) for folder in libraries)


def _imports(node: ast.AST, package: str) -> Iterator[str]:
    """The full name of all that may be a module, in the import statements below."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        with suppress(ImportError):  # A relative import outside a package.
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test) in _NEVER_TRUE:
        for statement in node.orelse:
            yield from _imports(statement, package)
    else:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _imports(child, package)

"""
A game's `Rules` class, packed so that a worker process can load it.

Pickle sends a class by name, and the worker imports it. Two cases need more. A game
that was loaded from a file has a module that the worker must be told how to find. And
a plugin may make a subclass in a function, to hold a host's settings, which has no
importable name and is sent by value.
"""

import os
import pickle
import sys
from io import BytesIO
from typing import Any, NamedTuple

from msgspec import Struct

from twisted_games.engine.rules import Rules
from twisted_games.loading import FILE_MODULE, import_file


class _Source(NamedTuple):
    """A module's file, as it was when the server packed the game."""

    path: str
    modified_ns: int


class Parcel(Struct, frozen=True):
    """A game, in a form that another process can load."""

    pickled: bytes
    #: By the name of each module that holds the game or one of its bases.
    sources: dict[str, _Source]


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Send a class that was made in a function by value. It may hold only data."""
        if not (isinstance(value, type) and "<locals>" in value.__qualname__):
            return NotImplemented
        attributes = {
            name: attribute
            for name, attribute in vars(value).items()
            if not name.startswith("__")
        }
        declared = value.__declared__  # type: ignore[attr-defined]
        return _make_class, (value.__name__, value.__bases__, attributes, declared)


def _make_class(
    name: str, bases: tuple[type, ...], attributes: dict[str, object], declared: object
) -> type:
    made = type(name, bases, attributes)
    made.__declared__ = declared  # type: ignore[attr-defined]
    return made


def pack(game: type[Rules]) -> Parcel:
    """Pack a game. Pickle may raise any exception for one that cannot be packed."""
    pickled = BytesIO()
    _Pickler(pickled).dump(game)
    sources = {}
    for base in game.__mro__:
        path = getattr(sys.modules.get(base.__module__), "__file__", None)
        if path:
            modified = os.stat(path).st_mtime_ns
            sources[base.__module__] = _Source(os.path.abspath(path), modified)
    return Parcel(pickled.getvalue(), sources)


def unpack(parcel: Parcel) -> type[Rules]:
    """Load a game in a worker. Importing it may raise any exception."""
    for module, source in parcel.sources.items():
        if module in sys.modules:
            continue
        # The worker must not play by other rules than its server.
        if os.stat(source.path).st_mtime_ns != source.modified_ns:
            raise ImportError(
                f"{source.path} has changed. The old rules hold until a restart"
            )
        if module.startswith(FILE_MODULE):
            import_file(source.path)
    game: type[Rules] = pickle.loads(parcel.pickled)
    return game

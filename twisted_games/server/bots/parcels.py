"""What a server and its workers say to each other: a line of JSON at a time."""

import os
import pickle
import sys
from io import BytesIO
from typing import Any, Literal

from msgspec import Struct

from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Step
from twisted_games.events import State
from twisted_games.loading import FILE_MODULE, import_file


class Parcel(Struct, frozen=True):
    """A game, in a form that another process can load."""

    pickled: bytes
    #: The modules of the game and its bases: each one's file, and when that changed.
    modules: dict[str, tuple[str, int]]


class Position(Struct, frozen=True):
    """A match to search. A worker takes its steps, since a copy may take long."""

    match: str
    names: tuple[str, ...]
    options: dict[str, str]
    steps: list[Step]


class Job(Struct, frozen=True):
    game: str
    seat: int
    seed: int
    state: State
    #: For the search, if there is a position; else the game's own bot is asked.
    seconds: float
    #: After this long the worker is killed.
    limit: float
    position: Position | None = None
    #: Only in a worker's first job of that game.
    parcel: Parcel | None = None


#: A job gets "thinking" and then one of the last three. Or else the worker is "unable"
#: to load the game, or goes "astray" in this one match.
Word = Literal["unable", "astray", "thinking", "move", "failed", "cancelled"]


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A class made in a function cannot be imported, but it may hold only data."""
        if not (isinstance(value, type) and "<locals>" in value.__qualname__):
            return NotImplemented
        own = {k: v for k, v in vars(value).items() if not k.startswith("__")}
        return _subclass, (value.__name__, value.__bases__, own, value.__declared__)  # type: ignore[attr-defined]


def _subclass(
    name: str, bases: tuple[type, ...], own: dict[str, Any], declared: object
) -> type:
    made: Any = type(name, bases, own)
    made.__declared__ = declared
    return made  # type: ignore[no-any-return]


def pack(game: type[Rules]) -> Parcel:
    """It may raise anything."""
    _Pickler(pickled := BytesIO()).dump(game)
    modules = {}
    for name in [cls.__module__ for cls in game.__mro__]:
        if file := getattr(sys.modules.get(name), "__file__", None):
            modules[name] = os.path.abspath(file), os.stat(file).st_mtime_ns
    return Parcel(pickled.getvalue(), modules)


def unpack(parcel: Parcel) -> type[Rules]:
    """It may raise anything."""
    for name, (file, changed) in parcel.modules.items():
        if name not in sys.modules:
            if os.stat(file).st_mtime_ns != changed:
                raise ImportError(
                    f"{file} has changed. The old rules hold until a restart"
                )
            if name.startswith(FILE_MODULE):
                import_file(file)
    game: type[Rules] = pickle.loads(parcel.pickled)
    return game

"""
Taking back changes to the lobby that the store could not save.

Objects and dicts here note each change as it is made, so the lobby is written
with plain assignments and cannot forget one.
"""

from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import force_setattr

K = TypeVar("K")
V = TypeVar("V")


class Undo(list[tuple[Any, ...]]):
    """Calls that reverse recent changes, each a function and its arguments."""

    def rewind(self) -> None:
        """Reverse every change since the last `clear`, newest first."""
        while self:
            function, *arguments = self.pop()
            function(*arguments)


class Undoable(Struct, eq=False):
    """An object whose attributes hold immutable values, and can be put back."""

    _undo: Undo

    def __setattr__(self, name: str, value: object) -> None:
        self._undo.append((force_setattr, self, name, getattr(self, name)))
        force_setattr(self, name, value)

    __repr__ = object.__repr__  # A Struct's would show a player's token.


class UndoDict(dict[K, V]):
    """A dict in which `d[key] = value` and `discard` can be reversed."""

    __slots__ = ("_undo",)

    def __init__(self, undo: Undo) -> None:
        self._undo = undo

    def __setitem__(self, key: K, value: V) -> None:
        if key in self:
            self._undo.append((dict.__setitem__, self, key, self[key]))
        else:
            self._undo.append((dict.__delitem__, self, key))
        dict.__setitem__(self, key, value)

    def discard(self, key: K) -> None:
        if key in self:
            self._undo.append((dict.__setitem__, self, key, self.pop(key)))

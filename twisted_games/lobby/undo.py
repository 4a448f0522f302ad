"""
Taking back changes to the lobby that the store could not save.

Objects and dicts here note each change as it is made, so the lobby is written
with plain assignments and cannot forget one.
"""

from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_set = object.__setattr__


class Undo(list[tuple[Any, ...]]):
    """Calls that reverse recent changes, each a function and its arguments."""

    def rewind(self) -> None:
        """Reverse every change since the last `clear`, newest first."""
        while self:
            function, *arguments = self.pop()
            function(*arguments)


class Undoable:
    """An object whose attributes hold immutable values, and can be put back."""

    __slots__ = ("_undo",)
    _undo: Undo

    def __init__(self, undo: Undo) -> None:
        _set(self, "_undo", undo)

    def __setattr__(self, name: str, value: object) -> None:
        self._undo.append((_set, self, name, getattr(self, name, None)))
        _set(self, name, value)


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

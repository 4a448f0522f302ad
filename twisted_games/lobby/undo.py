"""
Taking back changes to the lobby that the store could not save.

Objects and dicts here note each change as it is made, so the lobby is written
with plain assignments and cannot forget one.
"""

from collections.abc import Collection, Iterator
from itertools import count
from operator import itemgetter
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import force_setattr

K = TypeVar("K")
V = TypeVar("V")

_serial_numbers = count()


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


class UndoCounter(UndoDict[K, int]):
    """It holds no key whose count is zero."""

    __slots__ = ()

    def add_to_count(self, key: K, amount: int) -> None:
        if total := self.get(key, 0) + amount:
            self[key] = total
        else:
            self.discard(key)


class UndoSet(Collection[K]):
    """A set in order of arrival. An item that is put back returns to its place."""

    __slots__ = ("_in_order", "_serials", "_undo")

    def __init__(self, undo: Undo) -> None:
        self._undo = undo
        self._serials: dict[K, int] = {}
        self._in_order = True

    def add(self, item: K) -> None:
        if item not in self._serials:
            self._undo.append((UndoSet._take_out, self, item))
            self._serials[item] = next(_serial_numbers)

    def discard(self, item: K) -> None:
        if item in self._serials:
            self._undo.append((UndoSet._put_back, self, item, self._serials.pop(item)))

    def _take_out(self, item: K) -> None:
        del self._serials[item]

    def _put_back(self, item: K, serial: int) -> None:
        self._serials[item] = serial
        self._in_order = False

    def _ordered(self) -> dict[K, int]:
        if not self._in_order:
            self._serials = dict(sorted(self._serials.items(), key=itemgetter(1)))
            self._in_order = True
        return self._serials

    def __iter__(self) -> Iterator[K]:
        return iter(self._ordered())

    def __reversed__(self) -> Iterator[K]:
        return reversed(self._ordered())

    def __contains__(self, item: object) -> bool:
        return item in self._serials

    def __len__(self) -> int:
        return len(self._serials)

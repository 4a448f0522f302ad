"""
The undo log, which takes back changes to the lobby that the store could not save.

A request changes the lobby in memory before its changes are committed. If the commit
fails, the lobby must again be exactly as it was. So every change adds an entry to the
log, and each entry knows how to reverse its change. After a commit the log is cleared.

The objects and containers in this module add those entries by themselves. Code that
uses them is written with plain assignments. It must only keep to the operations that
each class lists: `del` on an `UndoDict`, for one, is not noted.
"""

from collections.abc import Collection, Iterator
from itertools import count
from typing import Generic, TypeVar

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import force_setattr

K = TypeVar("K")
V = TypeVar("V")

_serial_numbers = count()


class UndoEntry(Struct, eq=False):
    """One change, with all that is needed to reverse it."""

    def undo(self) -> None:
        """Reverse the change without logging. All later ones have been reversed."""
        raise NotImplementedError


class Undo(list[UndoEntry]):
    """The log: every change since the last commit, the oldest first."""

    def rewind(self) -> None:
        """Reverse every change, the newest first. This leaves the log empty."""
        while self:
            self.pop().undo()

    def assign(self, target: object, name: str, value: object) -> None:
        """Set an attribute of an object that is not `Undoable`, and note the change."""
        self.append(_AttributeChange(target, name, getattr(target, name)))
        setattr(target, name, value)


class _AttributeChange(UndoEntry):
    target: object
    name: str
    old_value: object

    def undo(self) -> None:
        setattr(self.target, self.name, self.old_value)


class Undoable(Struct, eq=False):
    """
    An object that notes every assignment to its fields.

    Only assignments are noted. So a field must hold a value that is never changed in
    place, or one of this module's containers.
    """

    _undo: Undo

    def __setattr__(self, name: str, value: object) -> None:
        self._undo.append(FieldChange(self, name, getattr(self, name)))
        force_setattr(self, name, value)

    __repr__ = object.__repr__  # A Struct's own would show a player's token.


class FieldChange(UndoEntry):
    """An assignment to a field of an `Undoable`."""

    target: Undoable
    name: str
    old_value: object

    def undo(self) -> None:
        """Give the field its old value."""
        force_setattr(self.target, self.name, self.old_value)


class UndoDict(dict[K, V]):
    """A dict that notes `d[key] = value` and `discard`, but no other change."""

    __slots__ = ("_undo",)

    def __init__(self, undo: Undo) -> None:
        self._undo = undo

    def __setitem__(self, key: K, value: V) -> None:
        self._undo.append(ItemChange(self, key, self.get(key, UNSET)))
        dict.__setitem__(self, key, value)

    def discard(self, key: K) -> None:
        """Remove the key, if it is there."""
        if key in self:
            self._undo.append(ItemChange(self, key, self.pop(key)))


class ItemChange(UndoEntry, Generic[K, V]):
    """An item of an `UndoDict` that was added, replaced or removed."""

    table: dict[K, V]
    key: K
    #: UNSET if the key was not in the table.
    old_value: V | UnsetType

    def undo(self) -> None:
        """Give the key its old value, or remove it if it had none."""
        if isinstance(self.old_value, UnsetType):
            del self.table[self.key]
        else:
            dict.__setitem__(self.table, self.key, self.old_value)


class UndoCounter(UndoDict[K, int]):
    """A count for each key. It holds no key whose count is zero."""

    __slots__ = ()

    def add_to_count(self, key: K, amount: int) -> None:
        """Change a key's count by `amount`, which may be negative."""
        total = self.get(key, 0) + amount
        if total:
            self[key] = total
        else:
            self.discard(key)


class UndoSet(Collection[K]):
    """
    A set that keeps its items in the order in which they were added.

    When a removal is undone, the item returns to its old place in that order. For that
    purpose each item has a serial number.
    """

    __slots__ = ("_is_sorted", "_serials", "_undo")

    def __init__(self, undo: Undo) -> None:
        self._undo = undo
        self._serials: dict[K, int] = {}
        self._is_sorted = True

    def add(self, item: K) -> None:
        """Put the item last, unless it is already in the set."""
        if item not in self._serials:
            self._undo.append(_MembershipChange(self, item, None))
            self._serials[item] = next(_serial_numbers)

    def discard(self, item: K) -> None:
        """Remove the item, if it is there."""
        if item in self._serials:
            self._undo.append(_MembershipChange(self, item, self._serials.pop(item)))

    def _restore(self, item: K, serial: int | None) -> None:
        if serial is None:
            del self._serials[item]
        else:
            self._serials[item] = serial
            self._is_sorted = False  # One sort will serve a whole rollback.

    def _sorted(self) -> dict[K, int]:
        if not self._is_sorted:
            items = sorted(self._serials, key=self._serials.__getitem__)
            self._serials = {item: self._serials[item] for item in items}
            self._is_sorted = True
        return self._serials

    def __iter__(self) -> Iterator[K]:
        return iter(self._sorted())

    def __reversed__(self) -> Iterator[K]:
        return reversed(self._sorted())

    def __contains__(self, item: object) -> bool:
        return item in self._serials

    def __len__(self) -> int:
        return len(self._serials)


class _MembershipChange(UndoEntry, Generic[K]):
    items: UndoSet[K]
    item: K
    #: None if the item was not in the set.
    old_serial: int | None

    def undo(self) -> None:
        self.items._restore(self.item, self.old_serial)

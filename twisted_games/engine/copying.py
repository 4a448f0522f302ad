"""
Copies a game's state, with the same result as `copy.deepcopy`, but sooner.

A search copies the state for every position that it looks at. Nearly all of a state is
lists, dicts and sets of strings and numbers. deepcopy visits each of those items, where
one check of their types and a shallow copy will do. Anything else is left to deepcopy.
The two share its memo, so an object that the state holds twice is still copied once.
"""

from copy import deepcopy
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

#: By the id of an object, its copy.
Memo = dict[int, Any]

_IMMUTABLE = frozenset({str, int, float, bool, bytes, type(None)})
#: By any of these, a class may decide how it is copied.
_COPY_HOOKS = frozenset(
    {
        "__deepcopy__",
        "__getnewargs__",
        "__getnewargs_ex__",
        "__getstate__",
        "__new__",
        "__reduce__",
        "__reduce_ex__",
        "__setstate__",
        "__slots__",
    }
)


def copy_instance(instance: T, memo: Memo) -> T:
    """Return a deep copy. What `memo` already holds is taken to be copied."""
    kind: type = type(instance)
    if not _is_copied_by_attribute(kind):
        return deepcopy(instance, memo)
    copy: T = object.__new__(kind)
    memo[id(instance)] = copy
    attributes = vars(copy)
    for name, value in vars(instance).items():
        attributes[name] = _copy(value, memo)
    return copy


@cache
def _is_copied_by_attribute(kind: type) -> bool:
    own_classes = kind.__mro__[:-1]
    return all(_COPY_HOOKS.isdisjoint(vars(base)) for base in own_classes)


def _copy(value: Any, memo: Memo) -> Any:
    kind = type(value)
    if kind in _IMMUTABLE:
        return value
    if id(value) in memo:
        return memo[id(value)]
    if kind is list:
        return _copy_list(value, memo)
    if kind is tuple and _IMMUTABLE.issuperset(map(type, value)):
        return value
    if kind is dict and _IMMUTABLE.issuperset(map(type, value)):
        return _copy_dict(value, memo)
    if kind is set and _IMMUTABLE.issuperset(map(type, value)):
        memo[id(value)] = value.copy()
        return memo[id(value)]
    return deepcopy(value, memo)


def _copy_list(items: list[Any], memo: Memo) -> list[Any]:
    # It goes into the memo before its items are copied, as one may refer back to it.
    copy = memo[id(items)] = items.copy()
    if items and not _IMMUTABLE.issuperset(map(type, items)):
        copy[:] = [_copy(item, memo) for item in items]
    return copy


def _copy_dict(table: dict[Any, Any], memo: Memo) -> dict[Any, Any]:
    """Its keys must be immutable."""
    copy = memo[id(table)] = table.copy()
    if not _IMMUTABLE.issuperset(map(type, table.values())):
        for key, value in table.items():
            copy[key] = _copy(value, memo)
    return copy

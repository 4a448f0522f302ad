"""
Encodes or draws an event once, however many connections receive it.

All the spectators of a room are given the very same event object, one after another.
So the latest few results are kept under their events' identities.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar, cast

from twisted_games.events import Event

E = TypeVar("E", bound=Event)
T = TypeVar("T")

_MOST_KEPT = 32


class _Kept(NamedTuple):
    result: object
    #: These are held so that no other objects can get their `id`.
    event: Event
    before: Event | None


#: The oldest is first.
_kept: dict[Hashable, _Kept] = {}


def once(
    make: Callable[[E], T], event: E, way: Hashable, before: Event | None = None
) -> T:
    """
    Return `make(event)`, or what an earlier call with the same arguments returned.

    The result must depend only on `event`, on the event `before` it, and on `way`,
    which stands for the receiver's settings. Callers must not change the result.
    """
    key = id(event), way, id(before)
    if key not in _kept:
        if len(_kept) >= _MOST_KEPT:
            del _kept[next(iter(_kept))]
        _kept[key] = _Kept(make(event), event, before)
    return cast(T, _kept[key].result)

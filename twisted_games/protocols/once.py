"""What is made of an event that many receive is made once."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from twisted_games.events import Event

T = TypeVar("T")

_KEPT = 32
#: With its events, so that their ids stay theirs.
_made: dict[Hashable, tuple[Any, ...]] = {}


def once(
    make: Callable[[Any], T],
    event: Event,
    way: Hashable,
    before: Event | None = None,
) -> T:
    """`make(event)`, which must depend only on `event`, `way` and the one `before`."""
    key = id(event), way, id(before)
    if (kept := _made.get(key)) is None:
        if len(_made) >= _KEPT:
            del _made[next(iter(_made))]
        kept = _made[key] = make(event), event, before
    made: T = kept[0]
    return made

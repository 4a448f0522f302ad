"""Notices a method that changes the state, where it should only read it."""

from collections.abc import Callable
from random import Random
from types import FunctionType, MethodType, ModuleType
from typing import Any

from twisted_games.engine.catalogue import has_hook
from twisted_games.engine.rules import Rules

_READERS = ("legal_moves", "parse", "view", "on_chat", "on_evaluate")
_ATOMS = (str, int, bytes, type(None), type, FunctionType, ModuleType)
_Seen = dict[int, tuple[int, object]]

# How many values may be compared in a match, and how many more for each step. A
# small state is thus compared at every call, and a large one now and then.
_FIRST_CREDIT = 10_000
_CREDIT = 500


class Impure(Exception):
    """A method changed what it should only read."""


class Auditor:
    """Makes a subclass of a game that raises Impure."""

    def __init__(self, game: type[Rules], luck: Random) -> None:
        self._luck = luck
        self._credit = self._size = 0
        self._inside = False
        methods = {
            name: self._audited(name, getattr(game, name))
            for name in _READERS
            if has_hook(game, name)
        }
        self.game: type[Rules] = type(game.__name__, (game,), methods)

    def new_match(self) -> None:
        self._credit = _FIRST_CREDIT

    def new_step(self) -> None:
        self._credit += _CREDIT

    def _audited(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def audited(rules: Rules, *args: Any, **kwargs: Any) -> Any:
            # By lot, or the credit would always go to a step's first call.
            if self._inside or self._credit < self._size * self._luck.uniform(1, 4):
                return method(rules, *args, **kwargs)
            before, self._inside = self._parts(rules), True
            try:
                return method(rules, *args, **kwargs)
            finally:
                after, self._inside = self._parts(rules), False
                self._credit -= self._size
                for part in {**before, **after}:
                    if before.get(part, ...) != after.get(part, ...):
                        raise Impure(f"{name} changes {part}")

        return audited

    def _parts(self, rules: Rules) -> dict[str, object]:
        context = rules.__match__
        return {
            "the match, through announce, eliminate, finish or set_timer": (
                context.notes,
                context.active,
                context.winners,
                context.timer,
                context.timer_is_new,
            ),
            "self.random, by drawing from it": getattr(context.dice, "drawn", 0),
            **self.state_of(rules),
        }

    def state_of(self, rules: Rules) -> dict[str, object]:
        """Each of its attributes, in a form that compares by content."""
        context, self._size = rules.__match__, 0
        seen: _Seen = {id(rules): (0, rules), id(context.dice): (1, context.dice)}
        return {
            f"self.{name}": self._shape(value, seen)
            for name, value in vars(rules).items()
            if value is not context
        }

    def _shape(self, value: Any, seen: _Seen) -> object:
        """A copy of `value` that compares by content, whatever classes it holds."""
        self._size += 1
        if isinstance(value, _ATOMS):
            return value
        if isinstance(value, float | MethodType):
            return repr(getattr(value, "__func__", value))
        if isinstance(value, tuple):
            return tuple([self._shape(item, seen) for item in value])
        if isinstance(value, set | frozenset):
            self._size += len(value)
            return frozenset(value)
        if id(value) in seen:
            return "seen", seen[id(value)][0]
        # The value is kept, so that no other can take its id meanwhile.
        seen[id(value)] = (len(seen), value)
        if isinstance(value, list):
            return self._shape(tuple(value), seen)
        if isinstance(value, dict):
            return self._shape(tuple(value.items()), seen)
        return type(value), self._shape(_contents(value), seen)


def _contents(value: Any) -> object:
    """What `deepcopy` would copy of an object."""
    try:
        recipe = value.__reduce_ex__(4)
    except TypeError:
        return None
    if isinstance(recipe, str):
        return recipe
    _, arguments, *rest = recipe
    state, *items = rest or [None]
    return arguments, state, *(tuple(more or ()) for more in items[:2])

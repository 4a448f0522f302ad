"""
Notices a method that changes the state, where it should only read it.

The server calls `view` and the like at moments that a replay does not repeat, such as
when a spectator arrives. If they changed anything, the match would not replay. So the
checker plays a subclass of the game, in which each such method takes a **snapshot** of
the state before and after the real call, and raises `Impure` if the two differ.

A snapshot of a large state is slow, so there is a budget, counted in values compared.
Each match starts with some, and each step adds more. A small state is thus compared at
every call, and a large one at only some.
"""

from collections.abc import Callable, Iterable
from random import Random
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from twisted_games.engine.catalogue import has_hook
from twisted_games.engine.rules import Rules

_READING_METHODS = ("legal_moves", "parse", "view", "on_chat", "on_evaluate")
#: Values of these types stand for themselves in a snapshot.
_ATOMS = (str, int, bytes, type(None), type, FunctionType, ModuleType)

_BUDGET_PER_MATCH = 10_000
_BUDGET_PER_STEP = 500

#: A copy of each part of a state, by the words that an error uses for that part.
Snapshot = dict[str, object]


class Impure(Exception):
    """A method changed what it should only read."""


class Auditor:
    """Makes a subclass of `game`, whose reading methods raise Impure."""

    def __init__(self, game: type[Rules], source: Random) -> None:
        self._source = source
        self._budget = 0
        #: The number of values in the latest snapshot.
        self._size = 0
        #: Whether an audited call is under way. The calls that it makes are part of it.
        self._is_auditing = False
        methods = {
            name: self._audited(name, getattr(game, name))
            for name in _READING_METHODS
            if has_hook(game, name)
        }
        #: The subclass, which is to be played in place of the game.
        self.game: type[Rules] = type(game.__name__, (game,), methods)

    def new_match(self) -> None:
        """Start a match's budget."""
        self._budget = _BUDGET_PER_MATCH

    def new_step(self) -> None:
        """Add a step's share to the budget."""
        self._budget += _BUDGET_PER_STEP

    def attributes_of(self, rules: Rules) -> Snapshot:
        """Take a snapshot of the game's own attributes."""
        copier = _Copier(rules)
        snapshot = {
            f"self.{name}": copier.copy(value)
            for name, value in vars(rules).items()
            if value is not rules.__match__
        }
        self._size = copier.values_copied
        return snapshot

    def _audited(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def audited(rules: Rules, *args: object, **keywords: object) -> Any:
            if self._is_auditing or not self._can_afford_snapshot():
                return method(rules, *args, **keywords)
            before = self._whole_snapshot(rules)
            self._is_auditing = True
            try:
                return method(rules, *args, **keywords)
            finally:
                self._is_auditing = False
                after = self._whole_snapshot(rules)
                self._budget -= self._size
                _require_unchanged(before, after, name)

        return audited

    def _can_afford_snapshot(self) -> bool:
        # Without the element of chance, it would always go to a step's first call.
        return self._budget >= self._size * self._source.uniform(1, 4)

    def _whole_snapshot(self, rules: Rules) -> Snapshot:
        """Take a snapshot that includes what the rules can change in their context."""
        context = rules.__match__
        draws = 0 if context.dice is None else context.dice.drawn
        return {
            "the match, through announce, eliminate, finish or set_timer": (
                context.notes,
                context.active,
                context.winners,
                context.timer,
                context.timer_is_new,
            ),
            "self.random, by drawing from it": draws,
            **self.attributes_of(rules),
        }


def _require_unchanged(before: Snapshot, after: Snapshot, method: str) -> None:
    missing = object()
    for part in before | after:
        if before.get(part, missing) != after.get(part, missing):
            raise Impure(f"{method} changes {part}")


class _Copier:
    """
    Copies the values of one state into tuples, which compare by content.

    `deepcopy` would not do, since a game's own classes need not define equality.
    """

    def __init__(self, rules: Rules) -> None:
        self.values_copied = 0
        #: A number for each mutable object that has been met, by its id. When it is met
        #: again, the number stands for it, so a state may have cycles.
        self._numbers = {id(rules): 0, id(rules.__match__.dice): 1}
        #: Those objects are kept alive, so that no other can take one's id meanwhile.
        self._met: list[object] = []

    def copy(self, value: object) -> object:
        self.values_copied += 1
        if isinstance(value, _ATOMS):
            return value
        if isinstance(value, float):
            return repr(value)  # NaN does not equal itself.
        if isinstance(value, MethodType):
            return repr(value.__func__)
        if isinstance(value, tuple):
            return tuple([self.copy(item) for item in value])
        if isinstance(value, set | frozenset):
            self.values_copied += len(value)
            return frozenset(value)
        return self._copy_mutable(value)

    def _copy_mutable(self, value: object) -> object:
        if id(value) in self._numbers:
            return "met before", self._numbers[id(value)]
        self._numbers[id(value)] = len(self._numbers)
        self._met.append(value)
        if isinstance(value, list):
            return self.copy(tuple(value))
        if isinstance(value, dict):
            return self.copy(tuple(value.items()))
        return type(value), self.copy(_contents(value))


class _Recipe(NamedTuple):
    """What `__reduce_ex__` returns, as the documentation of pickle describes it."""

    constructor: object
    arguments: object
    state: object = None
    list_items: Iterable[object] | None = None
    dict_items: Iterable[object] | None = None
    state_setter: object = None


def _contents(value: object) -> object:
    """Return what `deepcopy` would copy of an object."""
    try:
        reduced = value.__reduce_ex__(4)
    except TypeError:
        return None
    if isinstance(reduced, str):  # The name of a global.
        return reduced
    recipe = _Recipe(*reduced)
    list_items = tuple(recipe.list_items or ())
    dict_items = tuple(recipe.dict_items or ())
    return recipe.arguments, recipe.state, list_items, dict_items

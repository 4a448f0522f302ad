"""
Describes the rules' attributes as text, and compares them between two steps.

`repr` alone would not do. A value may be huge, its `__repr__` may fail, and an object
that has none shows only its address, which hides every change inside it. So containers
and plain objects are taken apart here, up to a fixed number of parts.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from zlib import crc32

from twisted_games.workbench.jobs import Value
from twisted_games.workbench.messages import Attribute
from twisted_games.workbench.problems import shortened

_MOST_ATTRIBUTES = 200
#: Of one attribute, so many characters are shown, and so many parts are compared.
_LONGEST_TEXT = 2000
_MOST_PARTS = 10_000
_DEEPEST = 8
#: A container of containers that is longer than this gets a line for each.
_LINE = 48
_CONTAINERS = (list, tuple, set, frozenset, deque, dict)


def describe(rules: object) -> dict[str, Value]:
    """Describe each attribute that the game has set on its rules."""
    fields = _fields_of(rules)
    fields.pop("__match__", None)
    values = {}
    for name, value in islice(fields.items(), _MOST_ATTRIBUTES):
        text = _Writer(rules).write(value)
        checksum = crc32(text.encode(errors="replace"))
        values[name] = Value(shortened(text, _LONGEST_TEXT), checksum)
    return values


def compare(
    before: Mapping[str, Value] | None, after: Mapping[str, Value]
) -> tuple[Attribute, ...]:
    """Mark what a step has changed. Before the setup there is None, and no mark."""
    if before is None:
        before = after
    attributes = []
    for name in {**after, **before}:
        old = before.get(name)
        new = after.get(name)
        text = new.text if new else ""
        if old == new:
            attributes.append(Attribute(name, text))
        else:
            attributes.append(Attribute(name, text, True, old.text if old else ""))
    return tuple(attributes)


def _fields_of(value: object) -> dict[str, object]:
    fields = dict(getattr(value, "__dict__", {}))
    for base in type(value).__mro__:
        for name in vars(base).get("__slots__", ()):
            if not name.startswith("__"):
                with suppress(AttributeError):
                    fields[name] = getattr(value, name)
    return fields


class _Writer:
    """Writes one attribute of `rules`."""

    def __init__(self, rules: object) -> None:
        self._parts_left = _MOST_PARTS
        #: The ids of the values that are being written, from the outermost inwards.
        self._within = [id(rules)]

    def write(self, value: object) -> str:
        """Return the text of a value or of a part of it, whatever its code raises."""
        if id(value) in self._within or len(self._within) > _DEEPEST:
            return "..."
        self._parts_left -= 1
        self._within.append(id(value))
        try:
            return self._text_of(value)
        except BaseException as error:
            return f"<{type(value).__name__}, whose repr raises {type(error).__name__}>"
        finally:
            self._within.pop()

    def _text_of(self, value: object) -> str:
        kind = type(value)
        if isinstance(value, dict):
            items = (f"{self.write(k)}: {self.write(v)}" for k, v in value.items())
            return self._join("{", items, "}", value.values())
        if isinstance(value, set | frozenset) and value:
            texts = sorted(map(self.write, islice(value, max(self._parts_left, 1))))
            return "{" + ", ".join(texts) + "}"
        if isinstance(value, list | deque):
            return self._join("[", map(self.write, value), "]", value)
        if type(value) is tuple:
            closing = ",)" if len(value) == 1 else ")"
            return self._join("(", map(self.write, value), closing, value)
        if kind.__repr__ is object.__repr__:
            fields = _fields_of(value)
            items = (f"{name}={self.write(part)}" for name, part in fields.items())
            return self._join(f"{kind.__name__}(", items, ")", fields.values())

        text = repr(value)
        self._parts_left -= len(text) // _LINE
        return text

    def _join(
        self, opening: str, texts: Iterable[str], closing: str, parts: Iterable[object]
    ) -> str:
        kept = []
        for text in texts:
            kept.append(text)
            if self._parts_left <= 0:
                kept.append("...")
                break
        line = ", ".join(kept)
        is_outermost = len(self._within) == 2
        is_nested = any(isinstance(p, _CONTAINERS) for p in islice(parts, len(kept)))
        if is_outermost and is_nested and len(line) > _LINE:
            line = ",\n ".join(kept)
        return f"{opening}{line}{closing}"

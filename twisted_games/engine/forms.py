"""
A form is a family of moves that is too large to list, such as "raise {amount}".

Its template is cut into *parts*: literal text, and fields. A field is a number from a
range, one of some choices, or free text. A *filling* is the template with a value in
each field, and is a move like any other. Nothing here ever lists all of a form's
fillings.

On the wire a form is a JSON object, from which `Form.from_wire` makes it again:

    {"form": "raise {amount}", "fields": {"amount": {"least": 20, "most": 980, "step":
    10}}}
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import Formatter
from typing import Any

from twisted_games.codec import encode

#: A number, a choice, or (as the class `str` itself) free text.
Field = range | tuple[str, ...] | type[str]
_Part = str | Field

#: A browser cannot hold a larger whole number exactly.
LARGEST_NUMBER = 2**53 - 1
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,15}")
#: A description lists no more of a field's choices than this.
_CHOICES_SHOWN = 8


class Form:
    """
    A family of moves, which `legal_moves` may return among its strings.

    Each `{name}` in the template needs a keyword. Give a `range` for a number, a
    sequence of strings for a choice, or `str` for free text. A form with an empty range
    or no choices is left out of the legal moves.
    """

    __slots__ = ("_parts", "fields", "json", "template")

    def __init__(
        self, template: str, /, **fields: range | Iterable[str] | type[str]
    ) -> None:
        if not isinstance(template, str):
            raise TypeError(f"a Form's template must be a str, not {template!r}")
        self.template = template
        names = _field_names(template)
        if sorted(names) != sorted(fields) or not names:
            raise ValueError(
                f"the form {template!r} needs one keyword for each of its fields, "
                f"and each field once: it has {names}, and was given {list(fields)}"
            )
        #: In the order of the template.
        self.fields = {name: _checked(template, name, fields[name]) for name in names}
        self._parts: list[_Part] = []
        for literal, name, _, _ in Formatter().parse(template):
            if literal:
                self._parts.append(literal)
            if name is not None:
                self._parts.append(self.fields[name])
        #: Its form on the wire. It is empty if the form has no filling.
        self.json = b""
        if all(self.fields.values()):
            on_wire = {name: _to_wire(field) for name, field in self.fields.items()}
            self.json = encode({"form": template, "fields": on_wire})

    @classmethod
    def from_wire(cls, form: Mapping[str, Any]) -> "Form":
        """Make a form from one of the objects in a state's `forms`."""
        fields = {name: _from_wire(field) for name, field in form["fields"].items()}
        return cls(form["form"], **fields)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.json == other.json

    def __hash__(self) -> int:
        return hash(self.json)

    def __repr__(self) -> str:
        return f"<Form {self}>"

    def __str__(self) -> str:
        """Say what is allowed, as in "raise 20..980" or "say WORD to Ann|Bob"."""
        shown = {name: _describe(name, field) for name, field in self.fields.items()}
        return self.template.format_map(shown)

    @property
    def has_free_text(self) -> bool:
        """Whether it has a field that only a person, or a game's own bot, can fill."""
        return str in self.fields.values()

    def fill(self, values: Mapping[str, object]) -> str:
        """Return the move that has these values, by field. They are not checked."""
        return self.template.format_map(values)

    def filling_for(self, text: str) -> str | None:
        """
        Return the filling that `text` is, apart from case, or None if there is none.
        """
        if not self.json:
            return None
        # Exact case comes first, since two choices may differ only in that.
        return self._read(_Typed(text, False)) or self._read(_Typed(text, True))

    def _read(self, typed: "_Typed") -> str | None:
        """
        Match the parts one by one, keeping every place in the text that they can reach.

        A choice may begin like another, and free text may end anywhere, so there can be
        several such places. Keeping them all, instead of trying each in turn, makes the
        time grow only with the length of the text.
        """
        #: For each place that can be reached, the filling up to there.
        reached = {0: ""}
        for part in self._parts:
            if part is str:
                reached = _after_free_text(typed, reached)
                continue
            before = reached
            reached = {}
            for start, filling in before.items():
                for end, value in _values_at(typed, start, part):
                    if end not in reached:
                        reached[end] = filling + value
        return reached.get(len(typed.text))


# Checking a form


def _field_names(template: str) -> list[str]:
    names = []
    for _, name, layout, conversion in Formatter().parse(template):
        if name is None:
            continue
        if not name.isidentifier() or layout or conversion:
            raise ValueError(
                f"a field in the form {template!r} must be a plain {{name}}"
            )
        names.append(name)
    return names


def _checked(template: str, name: str, field: object) -> Field:
    where = f"the field {name} of the form {template!r}"
    if field is str:
        return str
    if isinstance(field, range):
        ascending = field if field.step > 0 else field[::-1]
        if ascending and max(-ascending[0], ascending[-1]) > LARGEST_NUMBER:
            raise ValueError(f"{where} has a number beyond {LARGEST_NUMBER:,}")
        return ascending
    if isinstance(field, str) or not isinstance(field, Iterable):
        raise TypeError(f"{where} must be a range, a list of strings or str: {field!r}")
    # A set has no order of its own, and the form must be the same in every process.
    choices = (
        sorted(field, key=str) if isinstance(field, set | frozenset) else list(field)
    )
    for choice in choices:
        if not isinstance(choice, str):
            raise TypeError(f"{where} has a choice that is no string: {choice!r}")
        if not choice or choice != choice.strip() or not choice.isprintable():
            raise ValueError(f"{where} has a choice that cannot be typed: {choice!r}")
    return tuple(dict.fromkeys(choices))


# A field on the wire, and in words


def _to_wire(field: Field) -> dict[str, object]:
    if isinstance(field, range):
        return {"least": field[0], "most": field[-1], "step": field.step}
    if isinstance(field, tuple):
        return {"choices": field}
    return {}


def _from_wire(field: Mapping[str, Any]) -> Field:
    if "least" in field:
        return range(field["least"], field["most"] + 1, field["step"])
    if "choices" in field:
        return tuple(field["choices"])
    return str


def _describe(name: str, field: Field) -> str:
    if isinstance(field, range):
        if not field or field[0] == field[-1]:
            return str(field.start)
        return f"{field[0]}..{field[-1]}"
    if isinstance(field, tuple):
        more = ["..."] if len(field) > _CHOICES_SHOWN else []
        return "|".join([*field[:_CHOICES_SHOWN], *more])
    return name.upper()


def explain(form: Form) -> str:
    """
    Like `str(form)`, but it also gives any steps, as in "raise 20..980 (in steps of
    10)".
    """
    steps = [
        str(field.step)
        for field in form.fields.values()
        if isinstance(field, range) and field.step > 1 and field[0] != field[-1]
    ]
    return f"{form} (in steps of {' and '.join(steps)})" if steps else str(form)


# Reading a filling


class _Typed:
    """The text that a player has typed, which may be compared without its case."""

    def __init__(self, text: str, ignores_case: bool) -> None:
        self.text = text
        self._ignores_case = ignores_case

    def end_of(self, wanted: str, start: int) -> int | None:
        """Return where `wanted` ends, if the text has it at `start`."""
        if not self._ignores_case:
            return start + len(wanted) if self.text.startswith(wanted, start) else None
        # One character may fold to several, as ß does to ss.
        rest = wanted.casefold()
        end = start
        while rest:
            folded = self.text[end : end + 1].casefold()
            if not folded or not rest.startswith(folded):
                return None
            rest = rest[len(folded) :]
            end += 1
        return end


def _values_at(typed: _Typed, start: int, part: _Part) -> Iterator[tuple[int, str]]:
    """Yield each value of a part that begins at `start`, after the place of its end."""
    if isinstance(part, range):
        longest = _NUMBER.match(typed.text, start)
        for end in range(longest.end() if longest else start, start, -1):
            digits = typed.text[start:end]
            if digits != "-" and int(digits) in part:
                yield end, digits
        return
    values: Sequence[str] = part if isinstance(part, tuple) else [str(part)]
    for value in values:
        found = typed.end_of(value, start)
        if found is not None:
            yield found, value


def _after_free_text(typed: _Typed, reached: dict[int, str]) -> dict[int, str]:
    """Free text is not empty, and neither begins nor ends with a space."""
    text = typed.text
    starts = [start for start in reached if text[start : start + 1].strip()]
    if not starts:
        return {}
    start = min(starts)  # Whatever a later start can reach, this one can too.
    return {
        end: reached[start] + text[start:end]
        for end in range(start + 1, len(text) + 1)
        if not text[end - 1].isspace()
    }


def split_moves(listed: Iterable[Any]) -> tuple[tuple[str, ...], tuple[Form, ...]]:
    """
    Return the strings and the forms of what `legal_moves` gave, without empty forms.
    """
    if listed is None:
        raise TypeError("legal_moves must return strings, not None")
    everything = tuple(listed)
    if _are_strings(everything):
        return everything, ()
    moves = tuple([move for move in everything if not isinstance(move, Form)])
    if not _are_strings(moves):
        raise TypeError(f"legal_moves must return strings and forms, not {listed!r}")
    forms = [form for form in everything if isinstance(form, Form) and form.json]
    return moves, tuple(forms)


def _are_strings(moves: tuple[Any, ...]) -> bool:
    """This is the quickest test. It raises for a string that could not be sent."""
    try:
        "".join(moves).encode()
    except TypeError:
        return False
    return True

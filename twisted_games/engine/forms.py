"""
A form is a family of moves that is too large to list, such as "raise {amount}".

Its template is cut into *parts*: literal text, and fields. A field is a number from a
range, one of some choices, or free text. A *filling* is the template with a value in
each field, and is a move like any other. Nothing here ever lists all of a form's
fillings. `fillings.py` chooses some of them for bots.

On the wire a form is a JSON object, from which `Form.from_wire` makes it again:

    {"form": "raise {amount}",
     "fields": {"amount": {"least": 20, "most": 980, "step": 10}}}
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from string import Formatter
from typing import Any, NamedTuple

from twisted_games.codec import encode
from twisted_games.events import State
from twisted_games.text import clean

#: A number, a choice, or (as the class `str` itself) free text.
Field = range | tuple[str, ...] | type[str]
_Part = str | Field

#: A browser cannot hold a larger whole number exactly.
LARGEST_NUMBER = 2**53 - 1
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,15}")
#: A description lists no more of a field's choices than this.
_CHOICES_SHOWN = 40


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
        if clean(template) != template:
            raise ValueError(f"the form {template!r} cannot be typed")
        self.template = template
        names = _field_names(template)
        if not names:
            raise ValueError(f"the form {template!r} has no field: list it as a string")
        if sorted(names) != sorted(fields):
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

    def __deepcopy__(self, memo: object) -> "Form":
        return self  # It never changes, and a bot's search copies the state often.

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

    @property
    def opening(self) -> str:
        """The literal text before its first field, which may be empty."""
        first = self._parts[0]
        return first if isinstance(first, str) else ""

    @property
    def has_free_first_word(self) -> bool:
        """Whether free text may be a filling's first word, or a part of that."""
        for part in self._parts:
            if part is str:
                return True
            if isinstance(part, str) and " " in part:
                return False
        return False

    def fill(self, values: Mapping[str, object]) -> str:
        """Return the move that has these values, by field. They are not checked."""
        return self.template.format_map(values)

    def filling_for(self, text: str) -> str | None:
        """
        Return the filling that `text` is, apart from case, or None if there is none.
        """
        return find_filling(text, [self])

    def _read(self, typed: "_Typed") -> str | None:
        """
        Match the parts one by one, keeping every place in the text that they can reach.

        A choice may begin like another, and free text may end anywhere, so there can be
        several such places. Keeping them all, instead of trying each in turn, makes the
        time grow only with the length of the text.
        """
        if not self.json:
            return None
        reached: _Reached = {0: None}
        for part in self._parts:
            if part is str:
                reached = _after_free_text(typed, reached)
            else:
                reached = _after_part(typed, reached, part)
        last = reached.get(len(typed.text))
        return None if last is None else _spell(typed, last)


def find_filling(text: str, forms: Sequence[Form]) -> str | None:
    """Return the filling of any of `forms` that `text` is, apart from case, or None."""
    # Exact case comes first, since two fillings may differ only in that.
    for ignores_case in False, True:
        typed = _Typed(text, ignores_case)
        for form in forms:
            filling = form._read(typed)
            if filling is not None:
                return filling
    return None


def forms_in(state: State) -> list[Form]:
    """Return the forms that a state offers to its seat."""
    return [Form.from_wire(form) for form in state.forms]


def without_order(forms: Iterable[Form]) -> list[str]:
    """
    Describe forms for a comparison in which their order, and their choices', is lost.

    A game may take either order from a set, as it may the order of its listed moves.
    """
    descriptions = []
    for form in forms:
        fields = [
            sorted(field) if isinstance(field, tuple) else _to_wire(field)
            for field in form.fields.values()
        ]
        descriptions.append(encode([form.template, fields]).decode())
    return sorted(descriptions)


# Checking a form


def _field_names(template: str) -> list[str]:
    try:
        pieces = list(Formatter().parse(template))
    except ValueError:
        raise ValueError(
            f"the form {template!r} has a lone brace: write a literal one twice"
        ) from None
    names = []
    for _, name, layout, conversion in pieces:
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
        return _checked_range(where, field)
    if isinstance(field, str) or not isinstance(field, Iterable):
        raise TypeError(f"{where} must be a range, a list of strings or str: {field!r}")
    return _checked_choices(where, field)


def _checked_range(where: str, numbers: range) -> range:
    """Return the same numbers in ascending order."""
    if not numbers:
        return numbers
    least, most = sorted([numbers[0], numbers[-1]])
    if max(-least, most) > LARGEST_NUMBER:
        raise ValueError(f"{where} has a number beyond {LARGEST_NUMBER:,}")
    step = 1 if least == most else abs(numbers.step)
    return range(least, most + 1, step)


def _checked_choices(where: str, given: Iterable[object]) -> tuple[str, ...]:
    """Return each choice once, as a plain string."""
    choices = []
    for choice in given:
        if not isinstance(choice, str):
            raise TypeError(f"{where} has a choice that is no string: {choice!r}")
        if not choice or clean(choice) != choice:
            raise ValueError(f"{where} has a choice that cannot be typed: {choice!r}")
        # Not str(choice), which would call a subclass's own method, as of an enum.
        choices.append(str.__str__(choice))
    # A set has no order of its own, and the form must be the same in every process.
    if isinstance(given, set | frozenset):
        choices.sort()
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
    """Describe a form with its steps, as in "raise 20..980 (in steps of 10)"."""
    steps = [
        str(field.step)
        for field in form.fields.values()
        if isinstance(field, range) and field.step > 1
    ]
    return f"{form} (in steps of {' and '.join(steps)})" if steps else str(form)


# Reading a filling


class _Typed:
    """
    The text that a player has typed, as it is compared: with its case, or folded.

    A *place* is an index into `text`. One character may fold to several, as ß does to
    ss, so only some places lie between the characters that were typed.
    """

    def __init__(self, typed: str, ignores_case: bool) -> None:
        self.fold = str.casefold if ignores_case else str
        self._typed = typed
        characters = [self.fold(character) for character in typed]
        self.text = "".join(characters)
        places = accumulate(map(len, characters), initial=0)
        #: For each place that lies between typed characters, its index in what was
        #: typed.
        self.places = {place: index for index, place in enumerate(places)}

    def as_typed(self, part: slice) -> str:
        """Return the text between two places, in the case in which it was typed."""
        return self._typed[self.places[part.start] : self.places[part.stop]]


class _Choices:
    """A field's choices. Finding those at a place takes one look-up for each length."""

    def __init__(self, typed: _Typed, choices: Sequence[str]) -> None:
        self._text = typed.text
        self._by_spelling: dict[str, str] = {}
        for choice in choices:
            self._by_spelling.setdefault(typed.fold(choice), choice)
        self._lengths = list(dict.fromkeys(map(len, self._by_spelling)))

    def at(self, start: int) -> Iterator[tuple[int, str]]:
        """Yield each choice that begins at `start`, after the place of its end."""
        for length in self._lengths:
            choice = self._by_spelling.get(self._text[start : start + length])
            if choice is not None and start + length <= len(self._text):
                yield start + length, choice


class _Link(NamedTuple):
    """
    One part as it was read, with the parts before it.

    A link holds no copy of the text, so each costs the same however long that is.
    """

    before: "_Link | None"
    #: The part's value as the form spells it or, for free text, where it was typed.
    value: str | slice


#: For each place in the text that the parts so far can reach, one way to get there.
_Reached = dict[int, _Link | None]


def _spell(typed: _Typed, last: _Link) -> str:
    """Return the filling that ends with this link."""
    values = []
    link: _Link | None = last
    while link is not None:
        value = link.value
        values.append(typed.as_typed(value) if isinstance(value, slice) else value)
        link = link.before
    return "".join(reversed(values))


def _after_part(typed: _Typed, reached: _Reached, part: _Part) -> _Reached:
    """Read literal text, a number or a choice, from each place that was reached."""
    values_at: Callable[[int], Iterator[tuple[int, str]]]
    if isinstance(part, range):
        values_at = partial(_numbers_at, typed.text, part)
    else:
        values_at = _Choices(typed, part if isinstance(part, tuple) else [str(part)]).at
    further: _Reached = {}
    for start, before in reached.items():
        for end, value in values_at(start):
            if end in typed.places and end not in further:
                further[end] = _Link(before, value)
    return further


def _numbers_at(text: str, allowed: range, start: int) -> Iterator[tuple[int, str]]:
    """Yield each allowed number that begins at `start`, after the place of its end."""
    longest = _NUMBER.match(text, start)
    for end in range(longest.end() if longest else start, start, -1):
        digits = text[start:end]
        if digits != "-" and int(digits) in allowed:
            yield end, digits


def _after_free_text(typed: _Typed, reached: _Reached) -> _Reached:
    """Free text is not empty, and neither begins nor ends with a space."""
    text = typed.text
    starts = [start for start in reached if text[start : start + 1].strip()]
    if not starts:
        return {}
    start = min(starts)  # Whatever a later start can reach, this one can too.
    return {
        end: _Link(reached[start], slice(start, end))
        for end in typed.places
        if end > start and not text[end - 1].isspace()
    }


# What `legal_moves` returns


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

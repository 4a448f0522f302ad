"""
How a program fills a form: a bot, the search, `check` or the load generator.

A form may have billions of fillings, so the work here is bounded whatever its size. A
form with free text is skipped, unless the caller has a text to put in it.

A game's own `parse` may refuse some of a form's fillings. So these functions only
propose fillings, and the caller takes those that the game accepts.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from random import Random

from twisted_games.engine.forms import Form

#: How many fillings of one form are proposed, if a listed move would do instead.
_FEW_TRIES = 20
#: And how many if the seat has nothing but forms.
_MANY_TRIES = 1000
#: The chance that a random number is one of the two ends of its range. They often mean
#: something special, such as the least raise and all in.
_CHANCE_OF_AN_END = 0.3

#: The most fillings that stand for one form in the search.
_LARGEST_SPREAD = 24
#: The search tries every number of a range that is no longer than this.
_SHORT_RANGE = 12
#: In a longer range, it tries the numbers that lie so many sixteenths of the way along.
_SIXTEENTHS = (0, 1, 2, 4, 8, 12, 16)
_SPREADS_KEPT = 256

#: The values that one field may take.
_Values = Sequence[int] | Sequence[str]


def fillable(forms: Iterable[Form]) -> list[Form]:
    """Return the forms that have only numbers and choices."""
    return [form for form in forms if not form.has_free_text]


# Random fillings


def fillings_to_try(
    moves: Sequence[str], forms: Iterable[Form], source: Random
) -> Iterator[str]:
    """
    Begin a random move: yield fillings, until the caller finds one that is accepted.

    Each form is as likely to be chosen as each of the listed `moves`. If this ends,
    perhaps at once, the caller is to play one of those.
    """
    untried = fillable(forms)
    tries = _FEW_TRIES if moves else _MANY_TRIES
    while untried:
        index = source.randrange(len(untried) + len(moves))
        if index >= len(untried):
            return
        yield from _random_fillings(untried.pop(index), source, tries)


def _random_fillings(form: Form, source: Random, tries: int) -> Iterator[str]:
    """If the form has no more fillings than `tries`, none of them is missed."""
    fields = _fields_of(form)
    yield _filled(form, [_random_value(field, source) for field in fields])
    if prod(map(len, fields)) <= tries:
        everything = list(product(*fields))
        source.shuffle(everything)
        for values in everything:
            yield _filled(form, values)
    else:
        for _ in range(tries - 1):
            yield _filled(form, [_random_value(field, source) for field in fields])


def with_text(form: Form, text: str, source: Random) -> str:
    """Return a random filling that has `text` wherever the form has free text."""
    values = [
        text if isinstance(field, type) else _random_value(field, source)
        for field in form.fields.values()
    ]
    return _filled(form, values)


def _random_value(field: _Values, source: Random) -> int | str:
    if isinstance(field, range) and source.random() < _CHANCE_OF_AN_END:
        return field[source.choice((0, -1))]
    return field[source.randrange(len(field))]


# The search's fillings


@lru_cache(_SPREADS_KEPT)
def spread(form: Form) -> tuple[str, ...]:
    """
    Return a few fillings that stand for all of a form's, with the ends of its ranges.

    An equal form always gives the same ones. Otherwise the search would meet new moves
    at every visit to a node, and never get any deeper.
    """
    fields = [_thinned(field) for field in _fields_of(form)]
    if prod(map(len, fields)) <= _LARGEST_SPREAD:
        return tuple([_filled(form, values) for values in product(*fields)])

    source = Random(form.json)
    columns = [_column(field, source) for field in fields]
    fillings = [_filled(form, values) for values in zip(*columns, strict=True)]
    return tuple(dict.fromkeys(fillings))


def spares(form: Form) -> Iterator[str]:
    """Yield fillings to replace refused ones of the `spread`, the same each time."""
    return _random_fillings(form, Random(form.json), 2 * _LARGEST_SPREAD)


def _thinned(field: _Values) -> _Values:
    if not isinstance(field, range) or len(field) <= _SHORT_RANGE:
        return field
    last = len(field) - 1
    return sorted({field[last * sixteenths // 16] for sixteenths in _SIXTEENTHS})


def _column(field: _Values, source: Random) -> list[int | str]:
    """Return a field's value in each filling: its two ends, and then each in turn."""
    column = [field[0], field[-1]]
    while len(column) < _LARGEST_SPREAD:
        count = min(len(field), _LARGEST_SPREAD - len(column))
        column += [field[index] for index in source.sample(range(len(field)), count)]
    return column


def _fields_of(form: Form) -> list[_Values]:
    return [field for field in form.fields.values() if not isinstance(field, type)]


def _filled(form: Form, values: Iterable[object]) -> str:
    return form.fill(dict(zip(form.fields, values, strict=True)))

"""What crosses the seam can cross to another process."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Raw, inspect
from msgspec.structs import replace

from twisted_games import commands, events
from twisted_games.codec import decoder, encode, kinds
from twisted_games.events import Refused
from twisted_games.lobby import requests
from twisted_games.protocols import grammar

FAMILIES = [(commands.Request, commands, requests), (events.Event, events)]
KINDS = {kind: decoder(*family) for family in FAMILIES for kind in kinds(*family)}
JSON = st.dictionaries(st.text(), st.lists(st.integers(-9, 9) | st.text(), max_size=2))
LETTERS = "abcdefghijklmnopqrstuvwxyzé0123456789"
WORD = st.text(LETTERS, min_size=1, max_size=5)
AWKWARD_TEXT = WORD | st.sampled_from(["", "easy", "a b", "a\nb"])
#: Long enough for a password, and too long to be one of the grammar's own words.
LONG_WORD = st.text(LETTERS, min_size=8, max_size=12)
#: The fields for which a line can spell only some values, and those values.
SPELLABLE = {
    commands.Bot: {"level": st.sampled_from(commands.BOT_LEVELS)},
    commands.Create: {
        "clock": st.sampled_from([None, 0.0, 2.5, 3600.0]),
        "name": st.none(),
        "closes_with_host": st.just(False),
    },
    commands.Join: {"by_id": st.just(False)},
    commands.Say: {"begun_for": st.sampled_from([None, (0,), (0, 3)])},
    commands.Rooms: {"waiting_for": st.just("")},
    commands.Undo: {"step": st.integers(0, 10**6)},
}


def values(kind, text):
    """Any value of a type. It has no case for a type that is not plain data."""

    def of(kind):
        return values(kind, text)

    match kind:
        case inspect.StructType():
            return st.builds(kind.cls, **{f.name: of(f.type) for f in kind.fields})
        case inspect.UnionType():
            return st.one_of(*map(of, kind.types))
        case inspect.VarTupleType():
            return st.lists(of(kind.item_type), max_size=3).map(tuple)
        case inspect.TupleType():
            return st.tuples(*map(of, kind.item_types))
        case inspect.DictType():
            return st.dictionaries(of(kind.key_type), of(kind.value_type), max_size=3)
        case inspect.LiteralType():
            return st.sampled_from(kind.values)
    return {
        inspect.StrType: text,
        inspect.IntType: st.integers(0, 2**53),
        inspect.FloatType: st.integers(0, 10**7).map(lambda n: n / 8),
        inspect.BoolType: st.booleans(),
        inspect.NoneType: st.none(),
        inspect.AnyType: JSON,
        inspect.RawType: JSON.map(lambda value: Raw(json.dumps(value).encode())),
    }[type(kind)]


def test_every_public_command_and_event_is_tried():
    for module, base in (commands, commands.Command), (events, events.Event):
        public = [getattr(module, name) for name in module.__all__]
        assert {kind for kind in public if issubclass(kind, base)} - {*KINDS} == {base}


@pytest.mark.parametrize("kind", KINDS, ids=lambda k: f"{k.__module__}.{k.__name__}")
@settings(max_examples=30)
@given(st.data())
def test_it_is_frozen_and_survives_encoding_and_decoding(kind, data):
    value = data.draw(values(inspect.type_info(kind), st.text()))
    assert KINDS[kind].decode(encode(value)) == value
    for name in kind.__struct_fields__:
        with pytest.raises(AttributeError):
            setattr(value, name, None)


def read_back(line, command):
    return grammar.read(line, [getattr(command, "game", "") or "nim"])


@pytest.mark.parametrize("word", grammar.COMMANDS)
@settings(max_examples=30)
@given(st.data())
def test_a_well_formed_command_has_a_line_and_is_read_back_from_it(word, data):
    kind = grammar.COMMANDS[word].command
    command = data.draw(values(inspect.type_info(kind), LONG_WORD))
    spellable = data.draw(st.fixed_dictionaries(SPELLABLE.get(kind, {})))
    command = replace(command, command_id="", **spellable)
    line = grammar.write(command)
    assert read_back(line, command).checked() == command.checked()


@pytest.mark.parametrize("word", grammar.COMMANDS)
@settings(max_examples=50)
@given(st.data())
def test_any_other_command_is_refused_or_read_back_from_one_line(word, data):
    kind = inspect.type_info(grammar.COMMANDS[word].command)
    command = replace(data.draw(values(kind, AWKWARD_TEXT)), command_id="")
    try:
        line = grammar.write(command)
        read = read_back(line, command)
    except Refused:
        return
    assert "\n" not in line
    if "\\n" not in repr(command):
        assert read.checked() == command.checked()


@pytest.mark.parametrize("kind", kinds(commands.Command, commands))
@settings(max_examples=10)
@given(st.data())
def test_checking_a_command_keeps_its_id(kind, data):
    command = data.draw(values(inspect.type_info(kind), LONG_WORD))
    spellable = data.draw(st.fixed_dictionaries(SPELLABLE.get(kind, {})))
    assert replace(command, **spellable).checked().command_id == command.command_id


@pytest.mark.parametrize(
    "fields", [{"text": 3}, {"step": "3"}, {"step": True}, {"command_id": 3}]
)
def test_a_field_of_the_wrong_type_is_named_at_once(fields):
    [name] = fields
    with pytest.raises(TypeError, match=f"Move.{name}"):
        commands.Move(**{"text": "3", **fields})

"""A form's fillings: which texts they are, and which of them a program proposes."""

import cProfile
import pstats
import tracemalloc
from copy import deepcopy
from enum import Enum
from itertools import product
from random import Random

import pytest

from twisted_games import Form, Illegal, Rules
from twisted_games.engine import forms as engine_forms
from twisted_games.engine.fillings import fillings_to_try, spread
from twisted_games.engine.forms import LARGEST_NUMBER, find_filling
from twisted_games.testing import ScriptedMatch

LITERALS = "", "", "", " ", "a", "A ", "-", "1", " b "
CHOICES = "a", "A", "ab", "aB", "a b", "b", "ba", "1", "-1", "10", "-"
ALPHABET = "aAbB -01"


def offering(*moves):
    """A match whose first seat has these legal moves."""

    class Offer(Rules):
        name = "offer"

        def setup(self):
            pass

        def legal_moves(self, seat):
            return moves

        def play(self, seat, move):
            pass

        def view(self, seat):
            return ""

    return ScriptedMatch(Offer)


def parsed(match, text):
    try:
        return match.rules.parse(0, text)
    except Illegal:
        return None


def texts_of(alphabet, longest):
    return [
        "".join(letters)
        for length in range(1, longest + 1)
        for letters in product(alphabet, repeat=length)
    ]


def random_field(luck):
    if luck.random() < 0.5:
        return luck.sample(CHOICES, luck.randrange(5))
    start = luck.randint(-12, 12)
    step = luck.choice([1, 1, 2, 5, -1, -3])
    return range(start, start + step * luck.randrange(6), step)


def random_form(luck, make_field, free_texts=()):
    """Return a form, and all of its fillings by brute force."""
    names = "xyz"[: luck.randint(1, 3)]
    fields = {name: make_field(luck) for name in names}
    template = "".join(f"{luck.choice(LITERALS)}{{{name}}}" for name in names)
    template = (template + luck.choice(LITERALS)).strip()
    columns = [free_texts if field is str else field for field in fields.values()]
    fillings = {
        template.format_map(dict(zip(names, values, strict=True)))
        for values in product(*columns)
    }
    return Form(template, **fields), fillings


def near_misses(text, luck):
    at = luck.randrange(len(text))
    letter = luck.choice(ALPHABET + "23+")
    return [
        text.swapcase(),
        text[:at] + text[at + 1 :],
        text[:at] + letter + text[at:],
        text[:at] + letter + text[at + 1 :],
        text + letter,
    ]


@pytest.mark.parametrize("seed", range(4))
def test_the_default_parse_accepts_exactly_the_fillings_of_the_seats_forms(seed):
    luck = Random(seed)
    short_texts = texts_of(ALPHABET, 2)
    verdicts = []
    for _ in range(30):
        made = [random_form(luck, random_field) for _ in range(luck.randint(1, 3))]
        match = offering(*[form for form, _ in made])
        fillings = sorted(set().union(*[own for _, own in made]))
        folded = {filling.lower() for filling in fillings}
        misses = [miss for one in fillings for miss in near_misses(one, luck)]
        for text in [*fillings, *misses, *short_texts]:
            move = parsed(match, text)
            assert (move is not None) == (text.lower() in folded), (made, text)
            if move is not None:
                assert move in fillings and move.lower() == text.lower()
            verdicts.append(move is not None)
        for form, own in made:
            assert all(form.filling_for(filling) == filling for filling in own)
    assert verdicts.count(True) > 300 < verdicts.count(False)


def test_free_text_is_anything_that_neither_begins_nor_ends_with_a_space():
    luck = Random(0)
    texts = texts_of("a 1", 4)
    free_texts = [text for text in texts if text == text.strip()]
    accepted = 0
    for _ in range(40):
        kinds = iter(luck.sample([str, ["a", "a 1"], range(1, 12, 10)], 3))
        form, fillings = random_form(luck, lambda _, k=kinds: next(k), free_texts)
        folded = {filling.lower() for filling in fillings}
        for text in texts:
            assert (form.filling_for(text) is not None) == (text in folded), form
            accepted += text in folded
    assert accepted > 100


def test_play_gets_the_games_own_spelling_and_the_players_own_free_text():
    match = offering(Form("Tell {who} {what}", who=["Ann", "Weiß"], what=str))
    assert parsed(match, "tell ANN Go  Home") == "Tell Ann Go  Home"
    assert parsed(match, "TELL WEISS x") == "Tell Weiß x"
    assert parsed(match, "tell Ann") is None
    two = Form("{a} {b}", a=str, b=str)
    assert [two.filling_for(text) for text in ("x y z", "x")] == ["x y z", None]


def test_exact_case_comes_first_even_in_a_later_form():
    forms = [Form("{x}", x=["a"]), Form("{x}", x=["A"])]
    assert [find_filling(text, forms) for text in "aA"] == ["a", "A"]


@pytest.mark.parametrize("text", ["+5", "05", "-0", "5.0", "1_0", "٥", "9" * 5000])
def test_a_number_has_one_spelling(text):
    assert Form("{n}", n=range(-20, 20)).filling_for(text) is None


def test_a_refusal_says_what_is_allowed():
    match = offering("fold", Form("raise {n}", n=range(20, 981, 10)))
    with pytest.raises(Illegal, match=r"raise 20\.\.980 \(in steps of 10\), fold\.$"):
        match.play("raise 25")


def test_long_text_against_several_free_fields_takes_linear_work(monkeypatch):
    form = Form("{a} {b} {c} {d}!", a=str, b=str, c=str, d=str)
    calls = []
    at = engine_forms._Choices.at

    def counted(choices, start):
        calls.append(start)
        return at(choices, start)

    def peak_memory(words):
        tracemalloc.start()
        try:
            assert form.filling_for("x " * words + "?") is None
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_memory(4000) < 6 * peak_memory(1000)
    monkeypatch.setattr(engine_forms._Choices, "at", counted)
    text = "x " * 1000 + "?"
    assert form.filling_for(text) is None
    # Each of four literals is tried at most once in each place, with case and without.
    assert 1000 < len(calls) <= 4 * 2 * len(text)


def test_many_choices_after_free_text_take_no_more_calls_than_their_number():
    def calls_for(count):
        cards = [f"w{number:04}" for number in range(count)]
        form = Form("clue {text} {card}", text=str, card=cards)
        profile = cProfile.Profile()
        assert profile.runcall(form.filling_for, "clue " + "w " * 2000 + "x") is None
        return pstats.Stats(profile).total_calls

    assert calls_for(2000) < calls_for(2) + 10 * 2000


@pytest.mark.parametrize(
    "template, fields, error, words",
    [
        (7, {}, TypeError, "template must be a str"),
        ("fold", {}, ValueError, "has no field"),
        ("raise {n}", {}, ValueError, "one keyword for each"),
        ("raise {n}", {"n": str, "m": str}, ValueError, "one keyword for each"),
        ("{n} {n}", {"n": str}, ValueError, "each field once"),
        ("raise {}", {}, ValueError, "a plain {name}"),
        ("raise {n:3}", {"n": str}, ValueError, "a plain {name}"),
        ("raise {n", {"n": str}, ValueError, "'raise {n' has a lone brace"),
        ("raise {n} ", {"n": str}, ValueError, "cannot be typed"),
        ("raise\n{n}", {"n": str}, ValueError, "cannot be typed"),
        ("raise {n}", {"n": int}, TypeError, "field n .* must be a range"),
        ("raise {n}", {"n": "abc"}, TypeError, "field n .* must be a range"),
        ("raise {n}", {"n": [1, 2]}, TypeError, "choice that is no string: 1"),
        ("raise {n}", {"n": [""]}, ValueError, "choice that cannot be typed"),
        ("raise {n}", {"n": [" a"]}, ValueError, "choice that cannot be typed"),
        ("raise {n}", {"n": range(2**53 + 1)}, ValueError, "a number beyond"),
        ("raise {n}", {"n": range(0, -(10**30), -1)}, ValueError, "a number beyond"),
    ],
)
def test_a_bad_form_says_what_is_wrong(template, fields, error, words):
    with pytest.raises(error, match=words):
        Form(template, **fields)


def test_a_seat_is_sent_its_own_forms_without_the_empty_ones():
    suit = Enum("Suit", {"HEARTS": "hearts"}, type=str)
    match = offering(
        Form("raise {n}", n=range(980, 10, -10)),
        "fold",
        Form("sell {good}", good=[]),
        Form("bet {n}", n=range(5, 5)),
        Form("{{{n}}} {word} {suit}", suit=suit, word=str, n=range(3, 4, 10**30)),
    )
    assert match.moves(0) == ["fold"]
    assert match.forms(0) == [
        {"form": "raise {n}", "fields": {"n": {"least": 20, "most": 980, "step": 10}}},
        {
            "form": "{{{n}}} {word} {suit}",
            "fields": {
                "n": {"least": 3, "most": 3, "step": 1},
                "word": {},
                "suit": {"choices": ["hearts"]},
            },
        },
    ]
    assert match.forms(1) == []
    assert parsed(match, "{3} x HEARTS") == "{3} x hearts"


def test_a_form_survives_the_wire_and_a_copy():
    form = Form("{a} {b} {c}", a=range(-5, 9, 3), b={"y", "x"}, c=str)
    [sent] = offering(form).forms(0)
    assert Form.from_wire(sent) == deepcopy(form) == form
    assert str(form) == "-5..7 x|y C"


def test_what_a_program_proposes_is_always_a_filling():
    luck = Random(0)
    for _ in range(60):
        form, fillings = random_form(luck, random_field)
        if fillings:
            assert set(fillings_to_try([], [form], luck)) == fillings
            assert 0 < len(spread(form)) <= 24
            assert set(spread(form)) <= fillings


def test_the_search_has_few_fillings_of_a_vast_form_with_the_ends_among_them():
    vast = range(-LARGEST_NUMBER, LARGEST_NUMBER + 1)
    form = Form("{a} {b} {c}", a=vast, b=vast, c=vast)
    fillings = spread(form)
    assert len(fillings) <= 24
    assert {" ".join([str(end)] * 3) for end in (vast[0], vast[-1])} <= set(fillings)
    spread.cache_clear()
    assert spread(form) == fillings
    assert len(list(fillings_to_try([], [form], Random(0)))) == 1000

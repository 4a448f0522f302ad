"""The parts of the workbench that need no process: its dice, and the state as text."""

import pickle
from random import Random

import pytest

from twisted_games import Rules
from twisted_games.engine.dice import Dice, GuidedDice
from twisted_games.testing import ScriptedMatch
from twisted_games.workbench.attributes import compare, describe


class Roll(Rules):
    name = "roll"

    def setup(self):
        self.colour = self.random.choice(["red", "green"])
        self.rolls = [self.random.randint(1, 6) for _ in range(20)]

    def legal_moves(self, seat):
        return ["pass"]

    def play(self, seat, move):
        self.next_turn()

    def view(self, seat):
        return self.names[0]


def test_recorded_draws_are_used_first_and_then_those_of_the_seed():
    seeded = ScriptedMatch(Roll, seed=3).rules
    draws = [[6, 5], [6, 5], ["pick", ["green"]]]
    guided = ScriptedMatch(Roll, seed=3, draws=draws).rules
    assert guided.colour == "green"
    assert guided.rolls == [6, 6, *seeded.rolls[2:]]


@pytest.mark.parametrize("answer", [["pink"], ["red", "red"], [[0, 9]]])
def test_a_recorded_pick_that_no_longer_fits_is_drawn_again(answer):
    dice = GuidedDice(Random(0))
    dice.load(f'[["pick", {answer}]]'.replace("'", '"'))
    assert dice.choice(["red", "green"]) == Random(0).choice(["red", "green"])


@pytest.mark.parametrize("draws", [[[6, 6]], [3], "six", [object()]])
def test_draws_that_nothing_could_have_recorded_are_refused(draws):
    with pytest.raises(ValueError, match="pairs of a question and its answer"):
        ScriptedMatch(Roll, draws=draws)


def test_a_scripted_match_takes_the_players_names():
    assert ScriptedMatch(Roll, names=["Ann", "Bob"]).rules.names == ("Ann", "Bob")


def test_pickled_dice_go_on_with_the_same_draws():
    dice = Dice(Random(1))
    assert pickle.loads(pickle.dumps(dice)).random() == dice.random()


class Thing:
    def __init__(self, **fields):
        vars(self).update(fields)


class Broken:
    def __repr__(self):
        raise SystemExit


def test_an_object_without_a_repr_is_shown_by_its_fields():
    card = Thing(rank=7)
    card.itself = card
    values = describe(Thing(hand=[card], odd=(Broken(),)))
    assert values["hand"].text == "[Thing(rank=7, itself=...)]"
    assert values["odd"].text == "(<Broken, whose repr raises SystemExit>,)"


def test_a_long_value_is_cut_short_and_a_change_beyond_the_cut_is_noticed():
    rules = Thing(cells=[0] * 1_000_000, gone=1)
    before = describe(rules)
    rules.cells[5000] = 1
    del rules.gone
    cells, gone = compare(before, describe(rules))
    assert cells.changed
    assert len(cells.value) < 2100
    assert (gone.changed, gone.before, gone.value) == (True, "1", "")

"""Liar's Dice lists some of its bids, and has a form for the others."""

from contextlib import suppress

import pytest

from tests.test_examples import rules
from twisted_games import Illegal
from twisted_games.testing import ScriptedMatch

LIARS_DICE = rules("liarsdice")
#: Every bid on four dice, from low to high.
BIDS = [f"{number}x{face}" for number in range(1, 5) for face in range(1, 7)]
NONSENSE = ["0x1", "5x1", "2x0", "2x7", "02x3", "2x", "2 x 3", "2x33"]


@pytest.mark.parametrize("made", [0, 1, 6, 9, 18, 20, 24])
def test_exactly_the_higher_bids_are_accepted(made):
    match = ScriptedMatch(LIARS_DICE, options={"dice": "2"})
    match.play(*BIDS[:made])
    accepted = []
    for text in ["liar", *BIDS, *NONSENSE]:
        with suppress(Illegal):
            accepted.append(match.rules.parse(made % 2, text.upper()))
    assert accepted == (["liar", *BIDS[made:]] if made else BIDS)


def test_a_bid_of_more_dice_is_one_form():
    match = ScriptedMatch(LIARS_DICE, players=6, options={"dice": "5"})
    match.play("7x4")
    assert match.moves(1) == ["liar", "7x5", "7x6"]
    [form] = match.forms(1)
    assert form["fields"]["dice"] == {"least": 8, "most": 30, "step": 1}

"""A finger on a phone's screen, in place of a mouse."""

import pytest

from tests.page.test_pieces import table_of
from tests.processes import EXAMPLES


def on_a_phone(serve, visit, example, others):
    ann, programs = table_of(serve, visit, EXAMPLES / example, others, touch=True)
    ann.on_a_phone().step_is(0)
    return ann, programs


def test_cards_are_picked_put_back_and_passed(serve, visit):
    ann, [bob, *_] = on_a_phone(serve, visit, "hearts.py", "Bob Cat Dan")
    cards = ann.page.get_by_role("group", name="Your hand").locator(".holder")
    for place in 12, 3, 0, 3, 5:
        cards.nth(place).tap()
    ann.button("Pass").tap()
    assert bob.expect("state", step=1)["to_move"] == [1, 2, 3]


@pytest.mark.slow
def test_a_double_tap_chooses_no_hand_for_the_next_round(serve, visit):
    ann, [bob] = on_a_phone(serve, visit, "rock_paper_scissors.py", "Bob")
    bob.send("MOVE rock")
    ann.step_is(1)
    ann.double_tap(ann.button("paper"))
    ann.sees("takes the round: paper beats rock.")
    ann.button("Menu").tap()
    ann.button("Resign").tap()
    bob.expect("end", reason="resigned")
    assert bob.latest["state"]["step"] == 3

"""Hold'em in Chromium, by clicks alone."""

import pytest
from playwright.sync_api import expect

from tests.page.test_pieces import table_of
from tests.processes import EXAMPLES


def call_or_check(state):
    bets = state["data"]["bets"]
    return "check" if bets[0] == bets[1] else "call"


@pytest.mark.slow
def test_holdem_is_played_to_its_end_by_clicks_with_a_raise_by_the_form(serve, visit):
    ann, [bob] = table_of(serve, visit, EXAMPLES / "holdem.py", "Bob", "hands=5")
    ann.on_a_phone()
    ann.status_is("2 to call.")
    ann.is_usable("holdem")

    # A click in the middle of the slider chooses about half of Ann's chips.
    ann.page.get_by_role("slider").click()
    box = ann.page.get_by_role("spinbutton")
    expect(box).not_to_have_value("8")
    amount = int(box.input_value())
    ann.click("Raise")
    state = bob.expect("state", step=1)
    assert state["last"]["move"] == f"raise to {amount}"
    assert state["data"]["bets"] == [amount, 4]

    while state["to_move"]:
        ann.step_is(state["step"])
        # After the first hand's showdown, whoever has the small blind folds it.
        is_first_hand = not any("table" in block for block in state["view"])
        move = call_or_check(state) if is_first_hand else "fold"
        if state["to_move"] == [0]:
            ann.click(move)
        else:
            bob.send(f"MOVE {move}")
        state = bob.expect("state", step=state["step"] + 1)
    assert sum(bob.expect("end", reason="finished")["scores"]) == 400
    expect(ann.button("Rematch")).to_be_visible()
    ann.sees("Last hand")

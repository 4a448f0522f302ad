"""Taps and keys that were meant for something else make no move."""

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_pieces import table_of

#: A key, or a tap nearly anywhere on a phone's screen, is a move for either seat.
ANYTHING = """
from twisted_games import Grid, Rules

COLUMNS = "abcdefgh"


class Anything(Rules):
    \"\"\"Choose a column.\"\"\"

    name = "anything"

    def setup(self):
        self.to_move = {0, 1}

    def legal_moves(self, seat):
        return list(COLUMNS)

    def play(self, seat, move):
        self.reveal_move()

    def view(self, seat):
        return Grid([["."] * 8] * 10, columns=COLUMNS)
"""


@pytest.fixture
def game(tmp_path):
    file = tmp_path / "anything.py"
    file.write_text(ANYTHING)
    return file


@pytest.fixture(params=[False, True], ids=["mouse", "finger"])
def table(serve, visit, game, request):
    ann, [bob] = table_of(serve, visit, game, "Bob", touch=request.param)
    ann.on_a_phone().step_is(0)
    return ann, bob


def first_move_is_h(ann, bob):
    """The key is pressed last, so any stray move would have come before it."""
    ann.page.locator("#screen-title").focus()
    ann.page.keyboard.press("h")
    assert bob.expect("state", step=1)["last"]["move"] == "h"


@pytest.mark.slow
@pytest.mark.parametrize("cover", ["menu", "sheet"])
def test_a_tap_beside_the_menu_or_the_rules_only_closes_them(table, cover):
    ann, bob = table
    corner = ann.centre(ann.page.locator(".board td button").nth(72))
    ann.open_menu()
    if cover == "sheet":
        ann.click("Rules")
    ann.tap_at(*corner)
    expect(ann.page.locator(f"#{cover}")).to_be_hidden()
    first_move_is_h(ann, bob)


def test_a_double_tap_in_the_menu_does_not_reach_the_board(table):
    ann, bob = table
    ann.open_menu()
    ann.double_tap(ann.button("Type a move"))
    first_move_is_h(ann, bob)


@pytest.mark.slow
def test_a_double_tap_that_closes_the_rules_does_not_reach_the_board(table):
    ann, bob = table
    ann.choose_from_menu("Rules")
    ann.double_tap(ann.button("Close"))
    first_move_is_h(ann, bob)


@pytest.mark.slow
def test_the_rest_of_a_name_makes_no_move_when_the_host_starts(serve, visit, game):
    server = serve("game", game, "--web", "0")
    bob = Native(server.port, "Bob")
    ann = visit(server, "#" + bob.do("CREATE", "room")["room"])
    ann.page.get_by_label("Play as").press_sequentially("Ann")
    bob.do("START", "state")
    ann.step_is(0)
    ann.page.keyboard.type("abel Lee-Adams", delay=150)
    ann.page.wait_for_timeout(2500)
    first_move_is_h(ann, bob)


@pytest.mark.slow
def test_a_double_tap_that_closes_the_move_box_takes_nothing_back(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0")).on_a_phone()
    ann.play_computer()
    ann.status_is("Your move.")
    ann.type_move("B2")
    ann.step_is(2)
    ann.double_tap(ann.button("Stop typing moves"))
    ann.page.locator("#view .open").first.click()
    ann.step_is(4)
    expect(ann.page.locator("#story .undone")).to_have_count(0)


@pytest.mark.slow
def test_a_double_tap_on_play_here_does_not_reach_the_board(serve, visit, game):
    server = serve("game", game, "--web", "0")
    bob = Native(server.port, "Bob")
    code = bob.do("CREATE", "room")["room"]
    first_tab = visit(server, f"#{code}")
    first_tab.sees("Waiting for Bob")
    bob.do("START", "state")
    ann = visit(server, f"#{code}", beside=first_tab).on_a_phone()
    ann.double_tap(ann.button("Play here"))
    ann.step_is(0)
    first_move_is_h(ann, bob)

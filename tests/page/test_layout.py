"""Where a match's parts stand on a phone, on a phone on its side, and on a desk."""

import pytest
from playwright.sync_api import expect

from tests.page.test_pieces import table_of
from tests.processes import EXAMPLES

pytestmark = pytest.mark.slow

UPRIGHT = {"width": 360, "height": 640}
SIDEWAYS = {"width": 740, "height": 340}
DESK = {"width": 1280, "height": 800}

#: Its cards are not its last row, and they have moves only on the seat's turn.
MARKET = """
from twisted_games import Form, Picture, Piece, Prompt, Row, Rules, Table
from twisted_games.shapes import Circle

GOODS = ["wood", "ore", "wool"]
CARDS = ["knight", "road", "plenty"]


class Market(Rules):
    name = "market"

    def setup(self):
        pass

    def legal_moves(self, seat):
        offer = "offer {count} {give} for {want}"
        return [
            *CARDS,
            "pass",
            Form(offer, count=range(1, 4), give=GOODS, want=GOODS),
            Form("bid {amount}", amount=range(20, 981, 10)),
        ]

    def play(self, seat, move):
        self.next_turn()

    def view(self, seat):
        cards = [Piece(c, move=c if seat in self.to_move else None) for c in CARDS]
        return [
            Prompt("Trade, bid or play a card."),
            Picture(10, 10, [Circle((5, 5), 5, fill="green")], text="An island"),
            Table([[f"Harbour {n}", n] for n in range(30)]),
            Row(cards, label="Your cards"),
            Row(GOODS, label="Your goods"),
        ]
"""

#: Its gauge has the most units, and after one move the most items too.
SURVEY = """
from twisted_games import Grid, Picture, Rules
from twisted_games.shapes import Circle


class Survey(Rules):
    name = "survey"

    def setup(self):
        self.marks = 1

    def legal_moves(self, seat):
        return ["mark"]

    def play(self, seat, move):
        self.marks += 20
        self.next_turn()

    def view(self, seat):
        dot = Circle((0.5, 0.5), 0.5)
        return [
            Picture(120, 10, [dot] * self.marks, text="A gauge"),
            Grid(["..", ".."]),
            Picture(1, 1, [dot] * 9, text="A map"),
        ]
"""


def lies_in_view(tab, *targets):
    """Neither the window's edge nor that of a scrolling pane hides any of them."""
    for target in targets:
        expect(target.first).to_be_visible()
        for element in target.all():
            expect(element).to_be_in_viewport(ratio=0.99)
    scrolls = """() => {
        const page = document.documentElement;
        return page.scrollHeight > innerHeight || page.scrollWidth > innerWidth;
    }"""
    assert not tab.page.evaluate(scrolls)


def test_a_hand_of_hearts_is_in_view_on_every_screen(serve, visit):
    ann, _ = table_of(serve, visit, EXAMPLES / "hearts.py", "Bob Cat Dan")
    cards = ann.page.get_by_role("group", name="Your hand").locator(".holder")
    expect(cards).to_have_count(13)
    for size in UPRIGHT, SIDEWAYS, DESK:
        ann.page.set_viewport_size(size)
        others = ann.page.locator("#status, #move, .table")
        lies_in_view(ann, cards, ann.button("Pass"), others)


def test_a_board_gets_the_room_and_the_controls_stay_in_view(serve, visit, tmp_path):
    (tmp_path / "market.py").write_text(MARKET)
    ann, [bob] = table_of(serve, visit, "market.py", "Bob")
    page = ann.page
    cards = page.get_by_role("group", name="Your cards")
    goods = page.get_by_role("group", name="Your goods")
    controls = page.locator("#status, #game :is(input, select), .moves *, .primary")
    board = page.locator(".canvas")

    page.set_viewport_size(UPRIGHT)
    expect(page.locator("#form")).to_have_count(0)
    lies_in_view(ann, board, page.get_by_role("cell", name="Harbour 2", exact=True))
    ann.click("Offer…")
    for size, least_side in (UPRIGHT, 150), (SIDEWAYS, 260), (DESK, 600):
        page.set_viewport_size(size)
        lies_in_view(ann, cards, goods, controls, board)
        box = board.bounding_box()
        assert box["height"] >= least_side
        is_beside = box["x"] + box["width"] <= cards.bounding_box()["x"]
        assert is_beside == (size != UPRIGHT)

    # Nothing moves when the turn passes, though the cards lose their moves.
    page.set_viewport_size(UPRIGHT)
    ann.click("Offer…")
    steady = board, cards, page.locator("#moves")
    before = [part.bounding_box() for part in steady]
    ann.click("pass")
    bob.expect("state", step=1)
    ann.status_is("Waiting for Bob.")
    lies_in_view(ann, cards, goods, controls, board)
    assert [part.bounding_box() for part in steady] == before

    ann.resign()
    ann.click("Replay")
    ann.sees("Step 0 of ")
    for size in UPRIGHT, SIDEWAYS, DESK:
        page.set_viewport_size(size)
        lies_in_view(ann, board, ann.button("Next"), ann.button("Back to the lobby"))


def test_the_board_with_the_most_items_gets_the_stage_and_keeps_it(
    serve, visit, tmp_path
):
    (tmp_path / "survey.py").write_text(SURVEY)
    ann, _ = table_of(serve, visit, "survey.py", "Bob")
    staged_map = ann.page.locator(".stage").get_by_role("img", name="A map")
    expect(staged_map).to_be_visible()
    ann.click("mark")
    ann.step_is(1)
    expect(staged_map).to_be_visible()

    ann.resign()
    ann.click("Replay")
    ann.click("Next")
    ann.sees("Step 1 of ")
    expect(staged_map).to_be_visible()

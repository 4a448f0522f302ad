"""Stepping through a finished match."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.processes import EXAMPLES

SIZES = (320, 560), (360, 640), (740, 340), (1280, 800)
LONG_NAMES = "Wilhelmina Wolfeschlegel", "Maximilian Mountbatten W"
ENDLESS = '''
from twisted_games import Rules


class Endless(Rules):
    """Count for ever."""

    name = "endless"
    players = 1

    def setup(self):
        self.count = 0

    def legal_moves(self, seat):
        return ["more"]

    def play(self, seat, move):
        self.count += 1

    def view(self, seat):
        return [f"The count is {self.count}."]
'''
#: Presses a key a hundred times, and counts the changes that makes to the list.
COUNT_CHANGES = """() => {
  const observer = new MutationObserver(() => {});
  const everything = { subtree: true, childList: true, attributes: true };
  observer.observe(document.getElementById("move-list"), everything);
  for (let count = 0; count < 100; count++) {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
  }
  return observer.takeRecords().length;
}"""


def finished_match(server, moves, names=("Ann", "Bob")):
    """Play moves in turn, after which the second seat resigns. Return the address."""
    players = [Native(server.port, name) for name in names]
    players[0].do("PLAY", "waiting")
    players[1].do("PLAY", "state")
    seat = 0
    for step, move in enumerate(moves.split(), 1):
        if move == "takeback":
            players[1 - seat].do("/UNDO", "undo")
            players[seat].do("/UNDO", "state", step=step)
        else:
            players[seat].do(f"MOVE {move}", "state", step=step)
        seat = 1 - seat
    players[1].do("RESIGN", "end")
    return f"#replay/{players[1].latest['start']['match']}"


def moves(tab):
    return tab.page.get_by_role("list", name="Moves").get_by_role("button")


@pytest.fixture
def server(serve):
    return serve("tictactoe", "--web", "0")


@pytest.mark.slow
def test_a_replay_says_who_had_which_piece_and_who_won(server, visit):
    cat = visit(server, finished_match(server, "A1 B2"))
    cat.sees("Step 0 of 3. Ann won by resignation.")
    seats = cat.page.get_by_role("list", name="Seats").get_by_role("listitem")
    expect(seats).to_contain_text(["Ann", "Bob"])
    expect(seats.first.locator(".cross")).to_be_visible()
    expect(seats.last.locator(".ring")).to_be_visible()
    cat.is_usable("replay")


def test_a_tap_on_a_move_goes_to_its_step_and_a_takeback_is_shown(server, visit):
    cat = visit(server, finished_match(server, "A1 B2 takeback C3"))
    expect(moves(cat)).to_have_text(
        [
            "0 The start.",
            "1 Ann played A1.",
            "2 Bob played B2. (taken back)",
            "3 Bob's last move was taken back.",
            "4 Bob played C3.",
            "5 Bob resigned.",
        ]
    )
    moves(cat).nth(2).click()
    expect(cat.cell("B2", "O")).to_be_visible()
    expect(moves(cat).nth(2)).to_have_attribute("aria-current", "step")
    for name, step in ("Last", 5), ("Previous", 4), ("First", 0), ("Next", 1):
        cat.click(name)
        cat.sees(f"Step {step} of 5.")
    moves(cat).nth(3).click()
    expect(cat.cell("B2")).to_be_visible()


def test_share_gives_the_position_that_is_shown(server, visit):
    address = finished_match(server, "A1 B2")
    cat = visit(server, address)
    cat.page.evaluate(
        "() => { navigator.share = async (link) => (window.sent = link) }"
    )
    moves(cat).nth(2).click()
    cat.click("Share")
    link = cat.page.evaluate("window.sent")
    assert link["title"] == "Tic-tac-toe · Ann, Bob"
    assert link["url"].endswith(f"/{address}/2")
    visit(server, f"{address}/2").sees("Step 2 of 3.")


@pytest.mark.slow
def test_the_arrow_keys_work_after_any_click(server, visit):
    cat = visit(server, finished_match(server, "A1 B2 C3 A2"))
    targets = [
        cat.button("First"),
        cat.button("Next"),
        cat.page.get_by_role("slider"),
        cat.page.locator(".view").get_by_role("button").last,
        cat.page.locator("#screen-title"),
        moves(cat).nth(1),
    ]
    for target in targets:
        target.click(force=True)
        for key, step in ("Home", 0), ("ArrowRight", 1), ("End", 5), ("ArrowLeft", 4):
            cat.page.keyboard.press(key)
            cat.sees(f"Step {step} of 5.")
    expect(moves(cat).nth(4)).to_be_focused()


@pytest.mark.slow
def test_one_who_tabs_into_the_board_moves_among_its_cells(server, visit):
    cat = visit(server, finished_match(server, "B2 C3"))
    cat.button("Share").press("Tab")
    expect(cat.cell("A1")).to_be_focused()
    cat.page.keyboard.press("ArrowRight")
    expect(cat.cell("A2")).to_be_focused()
    cat.sees("Step 0 of 3.")


@pytest.mark.slow
def test_a_step_in_a_long_match_changes_only_two_entries(serve, visit, tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS)
    server = serve("game", "endless.py", "--web", "0")
    ann = Native(server.port, "Ann")
    match = ann.do("PLAY", "start")["match"]
    ann.send(*["MOVE more"] * 1000)
    ann.do("RESIGN", "end")
    cat = visit(server, f"#replay/{match}/1000")
    current = cat.page.locator("#move-list [aria-current]")
    expect(current).to_be_in_viewport()
    # Two entries each change two attributes.
    assert cat.page.evaluate(COUNT_CHANGES) == 100 * 4
    cat.sees("The count is 900.")
    expect(current).to_be_in_viewport()
    expect(cat.page).to_have_url(re.compile("/900$"))


@pytest.mark.slow
@pytest.mark.parametrize("font_size", [16, 24])
def test_a_replay_fits_every_size(serve, visit, font_size):
    server = serve("game", EXAMPLES / "chess_game.py", "--web", "0")
    cat = visit(server, finished_match(server, "e2e4 e7e5", LONG_NAMES) + "/2")
    page = cat.page
    page.evaluate(f"document.documentElement.style.fontSize = '{font_size}px'")
    buttons = [cat.button(name) for name in ("Share", "First", "Last")]
    parts = [page.locator(name) for name in (".view table", ".seats", "#move-list")]
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        for part in *buttons, *parts:
            expect(part).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

"""Where a match's parts stand on a phone, on a phone on its side, and on a desk."""

import os

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_pieces import table_of
from tests.processes import EXAMPLES

pytestmark = pytest.mark.slow

SMALL = {"width": 320, "height": 560}
UPRIGHT = {"width": 360, "height": 640}
SIDEWAYS = {"width": 740, "height": 340}
DESK = {"width": 1280, "height": 800}

#: Each window, with the size of its text in pixels.
SCREENS = [(SMALL, 16), (UPRIGHT, 16), (UPRIGHT, 24), (SIDEWAYS, 16), (DESK, 16)]

#: Every example and bundled game, with the number of players at its table.
TABLES = {
    "checkers.py": 2,
    "chess_game.py": 2,
    "connect_four.py": 2,
    "go.py": 2,
    "hearts.py": 4,
    "holdem.py": 6,
    "liars_dice.py": 4,
    "ludo.py": 4,
    "nim.py": 2,
    "rock_paper_scissors.py": 2,
    "werewolf.py": 8,
    "Guess": 1,
    "Hangman": 3,
    "Tic-tac-toe": 2,
}

#: What a player needs in order to make a move, or to go on after the match.
NEEDED = """
    #status, #outcome, .seat, [role=timer], #menu-button, .tabs > *, .actions > *,
    .stage .board td, .stage .canvas, .hand .holder, .hand button, #take-back,
    #moves:not(.many) button, #moves.many, #form :is(button, input, select), #move
"""

#: Lists those of the elements that a window's or a pane's edge cuts, or that lie under
#: something else.
HIDDEN_ONES = """elements => elements.filter(element => {
    if (!element.checkVisibility()) return false;
    const box = element.getBoundingClientRect();
    for (let pane = element.parentElement; pane; pane = pane.parentElement) {
        const {overflow} = getComputedStyle(pane);
        const clips = pane.matches(".card") || overflow != "visible";
        const edge = pane.getBoundingClientRect();
        const beyond = Math.max(
            edge.top - box.top, box.bottom - edge.bottom,
            edge.left - box.left, box.right - edge.right,
        );
        if (clips && beyond > 1) return true;
    }
    const middle = [box.x + box.width / 2, box.y + box.height / 2];
    const top = document.elementsFromPoint(...middle).find(e => e.id != "shield");
    return !element.parentElement.contains(top);
}).map(element => element.ariaLabel || element.id || element.textContent)"""

SCROLLS = """() => {
    const page = document.documentElement;
    return page.scrollHeight > innerHeight || page.scrollWidth > innerWidth;
}"""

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
    assert not tab.page.evaluate(SCROLLS)


def hidden_on_any_screen(tab, selector, name):
    """Set SCREENSHOTS to a folder to get a picture of each screen."""
    page, found = tab.page, {}
    for size, text in SCREENS:
        screen = f"{name}-{size['width']}-{text}"
        page.set_viewport_size(size)
        page.evaluate(f"document.documentElement.style.fontSize = '{text}px'")
        # The page measures its header in one frame, and fits itself in the next.
        for _ in range(2):
            page.evaluate("new Promise(requestAnimationFrame)")
        if folder := os.environ.get("SCREENSHOTS"):
            for scheme in "dark", "light":
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=f"{folder}/{screen}-{scheme}.png")
        hidden = page.locator(selector).evaluate_all(HIDDEN_ONES)
        if page.evaluate(SCROLLS):
            hidden.append("the page scrolls")
        if hidden:
            found[screen] = hidden
    return found


def long_name(number):
    return f"Wilhelmina Montgomerie {number}"


def full_table(serve, visit, game):
    """A tab in seat 0, and programs in the others. All have the longest of names."""
    if game.endswith(".py"):
        tab = visit(server := serve("game", EXAMPLES / game, "--web", "0"))
    else:
        tab = visit(server := serve("arcade", "--web", "0"))
        tab.choose_game(game)
    tab.page.emulate_media(reduced_motion="reduce")
    tab.give_name(long_name(0))
    if TABLES[game] == 1:
        tab.play_now()
        return tab, []
    tab.create_room(clock=300)
    code = tab.page.get_by_label("Link to share").input_value()[-5:]
    programs = [Native(server.port, long_name(n)) for n in range(1, TABLES[game])]
    for program in programs:
        program.do(f"JOIN {code}", "room")
    tab.click("Start")
    for program in programs:
        program.expect("state")
    return tab, programs


def play_until_seat_0_moves(programs):
    while programs and 0 not in (state := programs[0].latest["state"])["to_move"]:
        mover = programs[state["to_move"][0] - 1]
        moves = mover.latest["state"]["moves"]
        mover.send(f"MOVE {'call' if 'call' in moves else moves[0]}")
        for program in programs:
            program.expect("state", step=state["step"] + 1)


def test_every_example_has_a_table_here():
    examples = {file.name for file in EXAMPLES.glob("*.py")} - {"network_bot.py"}
    assert examples <= set(TABLES)


@pytest.mark.parametrize("game", TABLES)
def test_all_that_a_player_needs_is_in_view_on_every_screen(serve, visit, game):
    tab, programs = full_table(serve, visit, game)
    play_until_seat_0_moves(programs)
    expect(tab.page.locator(".top-bar.lit")).to_be_visible()
    during = hidden_on_any_screen(tab, NEEDED, game)

    if TABLES[game] != 2:
        tab.resign()
        expect(tab.page.locator(".top-bar.lit")).to_have_count(0)
    # After a leaver, the ending has the most lines and buttons.
    for program in programs:
        program.send("LEAVE")
    expect(tab.button("Rematch")).to_be_visible()
    assert during | hidden_on_any_screen(tab, NEEDED, f"{game}-end") == {}


def test_the_link_for_a_friend_is_in_view_on_every_screen(serve, visit):
    ann = visit(serve("game", EXAMPLES / "hearts.py", "--web", "0"))
    ann.give_name(long_name(0))
    ann.create_room()
    expect(ann.button("Share the link")).to_be_visible()
    needed = "#status, #invite, #link, .seat, .actions > *"
    assert hidden_on_any_screen(ann, needed, "waiting") == {}


def test_a_hand_of_hearts_is_in_view_on_every_screen(serve, visit):
    ann, _ = table_of(serve, visit, EXAMPLES / "hearts.py", "Bob Cat Dan")
    cards = ann.page.get_by_role("group", name="Your hand").locator(".holder")
    expect(cards).to_have_count(13)
    for size in UPRIGHT, SIDEWAYS, DESK:
        ann.page.set_viewport_size(size)
        others = ann.page.locator("#status, .seat, .canvas")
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
        lies_in_view(ann, board, ann.button("Next"), ann.button("Back to the room"))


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


def test_seats_whose_names_are_cut_short_still_show_their_numbers(serve, visit):
    tab, _programs = full_table(serve, visit, "hearts.py")
    tab.page.set_viewport_size(SMALL)
    names = tab.page.locator(".seat-name")
    expect(names).to_have_text([long_name(number) for number in range(4)])
    assert names.evaluate_all("all => all.every(n => n.scrollWidth <= n.clientWidth)")


def test_a_winners_long_name_does_not_cut_off_the_result(serve, visit):
    tab, _programs = full_table(serve, visit, "nim.py")
    tab.page.set_viewport_size(SMALL)
    tab.resign()
    tab.status_is(f"{long_name(1)} won.")
    cut = "status => status.scrollHeight - status.clientHeight"
    assert tab.page.locator("#status").evaluate(cut) < 5

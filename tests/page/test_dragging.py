"""Dragging pieces and cards, by mouse and by a finger on the screen."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.test_pieces import table_of
from tests.processes import EXAMPLES

#: Both seats are always to move, so Bob can change the position while Ann drags.
JUMPS = """
from twisted_games import Grid, Piece, Rules

MOVES = ["a1-b2", "a1xc3xe5", "a1xc1xe3", "a1xa3xe3", "e1-e2 queen", "e1-e2 rook"]


class Jumps(Rules):
    name = "jumps"

    def setup(self):
        self.men = {"a1", "e1", "a5"}
        self.to_move = {0, 1}

    def legal_moves(self, seat):
        return ["wait"] if seat else [m for m in MOVES if m[:2] in self.men]

    def play(self, seat, move):
        self.reveal_move()
        if seat == 0:
            self.men ^= {move[:2], move.split()[0][-2:]}

    def view(self, seat):
        man = Piece("o", shape="disc", colour="red")
        files, ranks = "abcde", "54321"
        cells = [[man if f + r in self.men else "" for f in files] for r in ranks]
        return Grid(cells, rows=ranks, columns=files, style="checkered")
"""

#: Its text is so small that the picture can be zoomed.
HARBOURS = """
from twisted_games import Picture, Piece, Rules
from twisted_games.shapes import Circle, Placed, Text

PORTS = {"west": (4, 5), "east": (6, 5), "north": (5, 3), "south": (5, 7)}


class Harbours(Rules):
    name = "harbours"

    def setup(self):
        self.port = "west"

    def legal_moves(self, seat):
        return [f"{self.port}-east", "north-south"]

    def play(self, seat, move):
        self.reveal_move()
        if move.endswith("east"):
            self.port = "east"

    def view(self, seat):
        ship = Piece("S", shape="disc", colour="blue")
        items = [Circle(at, 0.5, fill="green", move=n) for n, at in PORTS.items()]
        items.append(Placed(ship, PORTS[self.port], size=0.8, key="ship"))
        items.append(Text("The sea", (5, 1), size=0.1))
        return Picture(10, 10, items, text="A sea")
"""

CARDS = """
from twisted_games import Piece, Row, Rules, Table


class Cards(Rules):
    name = "cards"

    def setup(self):
        pass

    def legal_moves(self, seat):
        return ["2", "3"]

    def play(self, seat, move):
        self.reveal_move()

    def view(self, seat):
        hand = [Piece(rank + "♠", shape="card", move=rank) for rank in "234"]
        return [Table([["Pile", Piece(shape="card")]]), Row(hand, label="Your hand")]
"""

#: A match fits its window, so this gives the page something to scroll.
LENGTHEN = "document.documentElement.style.paddingBottom = '2000px'"


def middle(target):
    expect(target).to_be_visible()
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Mouse:
    def __init__(self, page):
        self._mouse = page.mouse

    def press(self, point):
        self._mouse.move(*point)
        self._mouse.down()

    def move(self, point):
        self._mouse.move(*point, steps=3)

    def release(self):
        self._mouse.up()


class Finger:
    """Its events pass through the browser's own scrolling and tapping."""

    def __init__(self, page):
        self._screen = page.context.new_cdp_session(page)

    def send(self, kind, *points):
        fingers = [{"id": n, "x": x, "y": y} for n, (x, y) in enumerate(points)]
        event = {"type": kind, "touchPoints": fingers}
        self._screen.send("Input.dispatchTouchEvent", event)

    def press(self, point):
        self._point = point
        self.send("touchStart", point)

    def move(self, point):
        halfway = [(a + b) / 2 for a, b in zip(self._point, point, strict=True)]
        self.send("touchMove", halfway)
        self.send("touchMove", point)
        self._point = point

    def release(self):
        self.send("touchEnd")


class Player:
    """Ann, with her tab and her pointer."""

    def __init__(self, tab, pointer):
        self.tab = tab
        self.page = tab.page
        self.pointer = pointer(tab.page)
        self.carried = tab.page.locator(".carried")
        self.targets = tab.page.locator("#view .target")

    def place(self, name):
        return self.page.locator("#view").get_by_label(re.compile(f"^{name}(,|$)"))

    def hold(self, origin, over):
        self.pointer.press(middle(self.place(origin)))
        self.pointer.move(middle(self.place(over)))
        expect(self.carried).to_be_visible()

    def drag(self, origin, target):
        self.hold(origin, target)
        self.pointer.release()

    def holds_nothing(self):
        expect(self.page.locator(".carried, [data-lifted]")).to_have_count(0)
        expect(self.page.locator("[data-hovered]")).to_have_count(0)


@pytest.fixture
def sit(serve, visit, tmp_path):
    """Starts a match on a phone, of an example or of the game whose code is given."""

    def start(game, pointer=Mouse):
        file = EXAMPLES / game if game.endswith(".py") else tmp_path / "game.py"
        if not game.endswith(".py"):
            file.write_text(game)
        tab, [bob] = table_of(serve, visit, file, "Bob", touch=pointer is Finger)
        tab.on_a_phone().step_is(0)
        return Player(tab, pointer), bob

    return start


either_pointer = pytest.mark.parametrize("pointer", [Mouse, Finger])


def hears(bob, step, move):
    assert bob.expect("state", step=step)["last"] == {"seat": 0, "move": move}


@pytest.mark.slow
@either_pointer
def test_a_piece_follows_the_pointer_and_is_dropped_on_a_target(sit, pointer):
    ann, bob = sit("chess_game.py", pointer)
    ann.hold("g1", over="f3")
    assert middle(ann.carried) == pytest.approx(middle(ann.place("f3")), abs=1)
    expect(ann.targets).to_have_count(2)
    expect(ann.place("f3")).to_have_attribute("data-hovered", "")
    ann.pointer.release()
    hears(bob, 1, "g1f3")
    ann.tab.step_is(1)
    # It has been carried there, and does not slide there again.
    assert ann.place("f3").locator(".piece").evaluate("p => p.getAnimations()") == []
    ann.holds_nothing()
    expect(ann.page.locator("#view .changed")).to_have_count(2)


@pytest.mark.slow
@either_pointer
def test_a_drop_elsewhere_or_escape_puts_the_piece_back(sit, pointer):
    ann, bob = sit(JUMPS, pointer)
    ann.drag("a1", "d4")
    ann.holds_nothing()
    expect(ann.targets).to_have_count(0)

    ann.hold("a1", over="b2")
    ann.page.keyboard.press("Escape")
    ann.holds_nothing()
    expect(ann.targets).to_have_count(0)
    ann.pointer.release()

    ann.drag("a1", "e5")
    hears(bob, 1, "a1xc3xe5")


def test_a_piece_that_is_dropped_where_it_was_stays_selected(sit):
    ann, bob = sit(JUMPS)
    ann.hold("a1", over="b2")
    ann.pointer.move(middle(ann.place("a1")))
    ann.pointer.release()
    ann.holds_nothing()
    ann.place("b2").click()
    hears(bob, 1, "a1-b2")


def test_the_end_of_a_double_jump_is_tapped_if_it_names_only_one_move(sit):
    ann, bob = sit(JUMPS)
    ann.place("a1").click()
    expect(ann.place("e5")).to_contain_class("target")
    expect(ann.place("e3")).not_to_contain_class("target")
    ann.place("e5").click()
    hears(bob, 1, "a1xc3xe5")


@pytest.mark.slow
def test_a_sliding_piece_does_not_take_the_clicks_of_the_cells_beneath_it(sit):
    ann, _ = sit(JUMPS)
    tools = ann.page.context.new_cdp_session(ann.page)
    tools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    ann.page.mouse.click(*middle(ann.place("a1")))
    ann.page.mouse.click(*middle(ann.place("e5")))
    ann.tab.step_is(1)
    point = middle(ann.place("e5").locator(".piece"))
    assert point == pytest.approx(middle(ann.place("a1")), abs=2)
    name = ann.page.evaluate(
        "([x, y]) => document.elementFromPoint(x, y).closest('button').ariaLabel", point
    )
    assert name == "a1, empty"


def test_a_jump_with_two_ways_is_dragged_one_landing_at_a_time(sit):
    ann, bob = sit(JUMPS)
    ann.drag("a1", "a3")
    expect(ann.targets).to_have_count(1)
    ann.drag("a1", "e3")
    hears(bob, 1, "a1xa3xe3")


@pytest.mark.slow
@either_pointer
def test_a_dropped_pawn_still_asks_which_promotion(sit, pointer):
    ann, bob = sit(JUMPS, pointer)
    ann.drag("e1", "e2")
    ann.holds_nothing()
    ann.tab.click("rook")
    hears(bob, 1, "e1-e2 rook")


@pytest.mark.slow
@either_pointer
def test_a_new_position_ends_a_drag_and_makes_no_move(sit, pointer):
    ann, bob = sit(JUMPS, pointer)
    ann.hold("a1", over="b2")
    bob.send("MOVE wait")
    ann.tab.step_is(1)
    ann.holds_nothing()
    ann.pointer.release()
    ann.drag("a1", "e5")
    hears(bob, 2, "a1xc3xe5")


@pytest.mark.slow
def test_a_log_out_ends_a_drag_and_the_next_person_can_drag(sit):
    # A bot that was to move would keep moving, and each new position ends a drag.
    ann, _ = sit(JUMPS.replace("self.to_move = {0, 1}", "self.to_move = {0}"))
    ann.hold("a1", over="b2")
    ann.page.evaluate("import('./storage.js').then((storage) => storage.logOut())")
    ann.holds_nothing()
    ann.pointer.release()

    ann.tab.is_in_the_lobby()
    ann.tab.play_computer()
    ann.drag("a1", "b2")
    expect(ann.place("b2").locator(".disc")).to_be_visible()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "piece", "elsewhere"),
    [(JUMPS, "a1", "a5"), (HARBOURS.replace("size=0.1", "size=1"), "west", None)],
    ids=["grid", "picture"],
)
def test_a_finger_scrolls_the_page_unless_it_is_on_a_movable_piece(
    sit, game, piece, elsewhere
):
    ann, _ = sit(game, Finger)
    ann.page.evaluate(LENGTHEN)
    x, y = middle(ann.place(piece))
    ann.pointer.press((x, y))
    ann.pointer.move((x, y - 90))
    expect(ann.carried).to_be_visible()
    ann.pointer.release()
    ann.holds_nothing()
    assert ann.page.evaluate("scrollY") == 0

    x, y = middle(ann.place(elsewhere)) if elsewhere else (x - 70, y)
    ann.pointer.press((x, y))
    ann.pointer.move((x, y - 90))
    ann.page.wait_for_function("() => scrollY > 0")
    ann.holds_nothing()


@pytest.mark.slow
@either_pointer
def test_on_a_zoomed_picture_a_piece_is_dragged_and_the_rest_pans(sit, pointer):
    ann, bob = sit(HARBOURS, pointer)
    ann.tab.click("Zoom in")
    canvas = ann.page.locator(".canvas")
    before = middle(canvas)
    ann.pointer.press(middle(ann.place("west")))
    ann.pointer.move(before)
    expect(ann.carried.locator(".disc")).to_be_visible()
    ann.pointer.move(middle(ann.place("east")))
    ann.pointer.release()
    hears(bob, 1, "west-east")
    ann.tab.step_is(1)
    assert ann.page.locator(".placed").evaluate("p => p.getAnimations()") == []
    assert middle(canvas) == before

    x, y = before
    ann.pointer.press((x - 100, y + 60))
    ann.pointer.move((x - 60, y + 60))
    ann.pointer.release()
    ann.holds_nothing()
    assert middle(canvas) == pytest.approx((x + 40, y), abs=1)


def test_a_circle_that_begins_a_move_is_dragged(sit):
    ann, bob = sit(HARBOURS)
    x, y = middle(ann.place("north"))
    ann.pointer.press((x, y))
    ann.pointer.move((x, y + 30))
    expect(ann.carried.locator("circle")).to_be_visible()
    ann.pointer.move(middle(ann.place("south")))
    ann.pointer.release()
    hears(bob, 1, "north-south")


@pytest.mark.slow
def test_a_second_finger_puts_the_piece_back_and_pinches(sit):
    ann, _ = sit(HARBOURS, Finger)
    x, y = middle(ann.place("west"))
    ann.pointer.press((x, y))
    ann.pointer.move((x, y + 40))
    expect(ann.carried).to_be_visible()
    ann.pointer.send("touchStart", (x, y + 40), (x + 40, y + 40))
    ann.holds_nothing()
    ann.pointer.send("touchMove", (x, y + 40), (x + 80, y + 40))
    expect(ann.page.locator(".canvas")).to_have_css("--zoom", re.compile(r"^(2|1\.99)"))


@pytest.mark.slow
@either_pointer
def test_a_card_is_played_by_dragging_it_out_of_the_hand(sit, pointer):
    ann, bob = sit(CARDS, pointer)
    ann.drag("2♠", "4♠")
    ann.holds_nothing()
    ann.drag("3♠", "empty")
    hears(bob, 1, "3")


@pytest.mark.slow
def test_movable_pieces_are_pointed_out_only_if_few_or_after_a_miss(sit):
    ann, bob = sit("checkers.py")
    hints = ann.page.locator("#view .hint")
    expect(ann.page.locator("#view .movable")).to_have_count(4)
    expect(hints).to_have_count(0)
    ann.place("a1").click(force=True)
    expect(hints).to_have_count(4)

    ann.drag("c3", "d4")
    bob.expect("state", step=1)
    bob.send("MOVE b6-c5")
    ann.tab.step_is(2)
    expect(hints).to_have_count(1)
    expect(ann.place("d4")).to_contain_class("hint")

"""Pictures, images and the marks of legal cells, in Chromium."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=console.error(1)><b>"

ISLAND = f"""
from twisted_games import Form, Picture, Piece, Rules
from twisted_games.shapes import Circle, Line, Placed, Polygon, Text

TOWNS = {{1: (1, 1), 2: (9, 1), 3: (9, 5), 4: (1, 5)}}


class Island(Rules):
    name = "island"
    players = 1

    def setup(self):
        self.town = 1

    def legal_moves(self, seat):
        return [
            "forest", "road 1", "road 2", "town 1-town 2", "town 1 town 3 by land",
            "town 1 town 3 by sea", Form("dig {{depth}}", depth=range(1, 4)),
        ]

    def play(self, seat, move):
        if move == "town 1-town 2":
            self.town = 2

    def view(self, seat):
        ship = Piece("S", shape="disc", colour="blue")
        items = [
            Polygon(TOWNS.values(), fill="green", move="forest", label="Forest"),
            Line([(2, 2), (8, 2)], width=0.02, move="road 1", label="Road 1"),
            Line([(2, 2.5), (8, 2.5)], stroke="#123456", move="road 2", label="Road 2"),
            *[
                Circle(at, 0.5, fill="white", move=f"town {{n}}", label=f"Town {{n}}")
                for n, at in TOWNS.items()
            ],
            Circle((3, 4), 0.5, move="dig 3", label={MARKUP!r}),
            Circle((7, 4), 0.5, move="dig 4", label="Too deep"),
            Text({MARKUP!r}, (5, 0.4), size=0.4),
            Placed(ship, TOWNS[self.town], size=0.7, key="ship"),
        ]
        return Picture(10, 6, items, text={MARKUP!r})
"""

FIELD = """
from twisted_games import Picture, Rules
from twisted_games.shapes import Circle

SPOTS = {f"{x}/{y}": (x + 0.5, y + 0.5) for x in range(25) for y in range(25)}


class Field(Rules):
    name = "field"
    players = 1

    def setup(self):
        pass

    def legal_moves(self, seat):
        return list(SPOTS)

    def play(self, seat, move):
        pass

    def view(self, seat):
        items = [Circle(at, 0.4, move=move) for move, at in SPOTS.items()]
        return Picture(25, 25, items, text="A field")
"""

#: The card moves, stays, and then moves and shrinks, while others come before it.
SWEEP = """
from twisted_games import Picture, Piece, Rules
from twisted_games.shapes import Placed

PLACES = [((2, 2), 2), ((5, 2), 2), ((5, 2), 2), ((8, 4), 1)]


class Sweep(Rules):
    name = "sweep"
    players = 1

    def setup(self):
        self.count = 0

    def legal_moves(self, seat):
        return ["next"]

    def play(self, seat, move):
        self.count += 1

    def view(self, seat):
        at, size = PLACES[self.count]
        chips = [Placed(Piece("o"), (1 + n, 5), key="chip") for n in range(self.count)]
        card = Placed(Piece("A", shape="card"), at, size=size, key="card")
        return Picture(10, 6, [*chips, card], text="A table")
"""

#: After this, every glide waits at its start.
PAUSE_ANIMATIONS = """() => {
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (...values) {
        const animation = animate.apply(this, values);
        animation.pause();
        return animation;
    };
}"""
FINISH_ANIMATIONS = "piece => piece.getAnimations().forEach(glide => glide.finish())"

GALLERY = """
from twisted_games import Grid, Picture, Piece, Row, Rules, Table
from twisted_games.shapes import Placed


def star(label):
    return Piece("*", image="a star.svg", label=label)


class Gallery(Rules, images="art"):
    name = "Gallery"
    players = 1

    def setup(self):
        self.moves = ["a2", "b1"]

    def legal_moves(self, seat):
        return self.moves

    def play(self, seat, move):
        self.moves = ["a1", "a2", "b1"]
        if move == "a1":
            self.finish()

    def view(self, seat):
        cells = [["", star("Gridded")], ["", ""]]
        placed = [Placed(star("Placed"), (1, 1))]
        return [
            Grid(cells, rows="21", columns="ab", style="lines"),
            Row([star("In a row")]),
            Table([[star("In a table")]]),
            Picture(2, 2, placed, text="Sky", background="a star.svg"),
        ]
"""

STAR = """<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">
<path d="M4 0L7 9L0 3H9L1 9Z"/></svg>"""


@pytest.fixture
def play(serve, visit, tmp_path):
    """Starts a match of the game for one player whose code is given."""

    def start(code, touch=False):
        (tmp_path / "drawn.py").write_text(code)
        ann = visit(serve("game", "drawn.py", "--web", "0"), touch=touch).on_a_phone()
        # The page ignores a second tap in one place for a moment. These tests aim many.
        ann.page.evaluate("document.getElementById('shield').remove()")
        ann.play_now()
        ann.step_is(0)
        return ann

    return start


def canvas_of(tab):
    return tab.page.locator(".picture .canvas").bounding_box()


def on_island(tab, x, y):
    """Where a point of the island is on the screen."""
    box = canvas_of(tab)
    return box["x"] + x * box["width"] / 10, box["y"] + y * box["height"] / 6


def played(tab, step, move):
    tab.step_is(step)
    expect(tab.page.locator(".story li").last).to_have_text(f"You played {move}.")


def test_a_picture_is_played_by_taps(play):
    ann = play(ISLAND, touch=True)
    expect(ann.page.locator(".mark.next")).to_have_count(5)
    expect(ann.button("Too deep")).to_have_count(0)
    # The forest's mark lies beneath the roads, which come later.
    assert ann.page.locator(".mark.of-polygon ~ polyline").count() == 2
    expect(ann.button("Zoom in")).to_have_count(0)
    ann.is_usable("picture")

    # Neither tap is on a road, and both are in the forest.
    ann.page.touchscreen.tap(*on_island(ann, 3, 2.15))
    played(ann, 1, "road 1")
    ann.page.touchscreen.tap(*on_island(ann, 7, 2.35))
    played(ann, 2, "road 2")
    ann.page.touchscreen.tap(*on_island(ann, 5, 4.5))
    played(ann, 3, "forest")
    ann.button(MARKUP).tap()
    played(ann, 4, "dig 3")

    ann.button("Town 1").tap()
    expect(ann.button("Town 1")).to_have_attribute("aria-pressed", "true")
    expect(ann.page.locator(".mark.next")).to_have_count(2)
    ann.button("Town 3").tap()
    ann.button("by sea").tap()
    played(ann, 5, "town 1 town 3 by sea")

    expect(ann.page.get_by_role("img", name=MARKUP)).to_be_visible()
    expect(ann.page.locator(".picture text")).to_have_text(MARKUP)
    expect(ann.page.locator("#view :is(img, b)")).to_have_count(0)


def test_a_picture_is_played_by_keys_and_its_piece_slides(play):
    ann = play(ISLAND)
    expect(ann.page.locator(".item-buttons [tabindex='0']")).to_have_count(1)
    ann.button("Town 1").focus()
    for key, name in [
        ("ArrowRight", "Road 1"),
        ("ArrowDown", "Road 2"),
        ("End", MARKUP),
        ("Home", "Town 1"),
        ("Enter", "Town 1"),
        ("ArrowRight", "Town 2"),
    ]:
        ann.page.keyboard.press(key)
        expect(ann.button(name)).to_be_focused()
    ship = ann.page.locator(".placed")
    ann.page.evaluate(PAUSE_ANIMATIONS)
    start = ship.bounding_box()
    ann.page.keyboard.press("Enter")
    played(ann, 1, "town 1-town 2")
    expect(ann.button("Town 2")).to_be_focused()
    assert ship.bounding_box() == pytest.approx(start, abs=1)
    ship.evaluate(FINISH_ANIMATIONS)
    box = ship.bounding_box()
    assert box["x"] + box["width"] / 2 == pytest.approx(on_island(ann, 9, 1)[0], abs=1)


def test_a_piece_glides_on_when_the_next_position_comes_at_once(play):
    ann = play(SWEEP)
    card = ann.page.locator(".placed:has(.playing-card)")
    ann.page.evaluate(PAUSE_ANIMATIONS)
    start = card.bounding_box()
    for step in 1, 2, 3:
        ann.click("next")
        ann.step_is(step)
        assert card.bounding_box() == pytest.approx(start, abs=1)
    card.evaluate(FINISH_ANIMATIONS)
    assert card.bounding_box()["x"] > start["x"]
    assert card.bounding_box()["width"] == pytest.approx(start["width"] / 2, abs=1)


def test_no_piece_glides_for_a_reader_who_prefers_no_motion(play):
    ann = play(SWEEP)
    ann.page.emulate_media(reduced_motion="reduce")
    card = ann.page.locator(".placed:has(.playing-card)")
    ann.page.evaluate(PAUSE_ANIMATIONS)
    start = card.bounding_box()
    ann.click("next")
    ann.step_is(1)
    assert card.bounding_box()["x"] > start["x"]
    assert card.evaluate("card => card.getAnimations().length") == 0


def test_a_large_picture_is_zoomed_and_panned_without_making_a_move(play):
    ann = play(FIELD, touch=True)
    expect(ann.button("Zoom in")).to_be_visible()
    canvas, whole = ann.page.locator(".canvas"), canvas_of(ann)
    x, y = whole["x"] + whole["width"] / 2, whole["y"] + whole["height"] / 2

    screen = ann.page.context.new_cdp_session(ann.page)
    for kind, gaps in [
        ("touchStart", (-20, 20)),
        ("touchMove", (-40, 40)),
        ("touchMove", (-60, 60)),
        ("touchEnd", ()),
    ]:
        fingers = [{"id": n, "x": x + gap, "y": y} for n, gap in enumerate(gaps)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    ann.page.wait_for_function(
        "([canvas, width]) => Math.abs(canvas.offsetWidth - width) < 3",
        arg=[canvas.element_handle(), 3 * whole["width"]],
    )

    before = canvas_of(ann)
    ann.page.mouse.move(x, y)
    ann.page.mouse.down()
    ann.page.mouse.move(x + 50, y, steps=2)
    ann.page.mouse.up()
    assert canvas_of(ann)["x"] == pytest.approx(before["x"] + 50, abs=1)

    zoom = canvas.evaluate("canvas => canvas.style.getPropertyValue('--zoom')")
    ann.button("11/12").click()
    played(ann, 1, "11/12")
    expect(canvas).to_have_css("--zoom", zoom)

    ann.page.keyboard.press("Home")
    expect(ann.button("0/0")).to_be_in_viewport()
    for _ in range(3):
        ann.click("Zoom out")
    expect(canvas).to_have_css("--zoom", "1")


def shows_every_star(tab):
    images = tab.page.locator(".view img")
    expect(images).to_have_count(5)
    for image in images.all():
        expect(image).to_have_js_property("naturalWidth", 9)


def test_images_are_drawn_and_legal_cells_are_marked(play, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "a star.svg").write_text(STAR)
    ann = play(GALLERY)
    shows_every_star(ann)
    expect(ann.cell("b2", "Gridded")).to_be_visible()
    expect(ann.page.get_by_role("img", name="In a row")).to_be_visible()

    marked = ann.page.locator("#view .legal")
    expect(marked).to_have_count(2)
    expect(ann.cell("a1").and_(marked)).to_have_count(0)
    ann.cell("a2").click()
    ann.step_is(1)
    expect(marked).to_have_count(0)

    ann.cell("a1").click()
    ann.click("Replay")
    ann.sees("Step 0 of 2.")
    shows_every_star(ann)

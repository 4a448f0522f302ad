"""Filling in a form on the page."""

import json
import os

import pytest
from playwright.sync_api import expect

from tests.page.test_pieces import table_of
from tests.processes import ROOT
from tests.test_docs import python_blocks
from twisted_games import Form

pytestmark = pytest.mark.slow

#: Both seats are always to move. Bob's "squeeze" changes what Ann's forms allow.
BAZAAR = """
from twisted_games import Form, Illegal, Rules


class Bazaar(Rules):
    name = "bazaar"

    def setup(self):
        self.amounts = range(20, 981, 10)
        self.goods = ["wood", "ore", "<b>wool</b>"]
        self.to_move = {0, 1}

    def legal_moves(self, seat):
        return [
            "squeeze",
            Form("raise {amount}", amount=self.amounts),
            Form(
                "offer {count} {give} for {{{want}}}",
                count=range(2, 3), give=self.goods, want=["gold"],
            ),
            Form("say {word}", word=str),
            Form("{number}", number=range(10**9)),
        ]

    def parse(self, seat, text):
        if text == "say rude":
            raise Illegal("Be polite.")
        return super().parse(seat, text)

    def play(self, seat, move):
        self.reveal_move()
        if move == "squeeze":
            self.amounts = range(25, 301, 25)
            self.goods = ["wood", "<b>wool</b>"]

    def view(self, seat):
        return "A bazaar."
"""

DEALER = """
from twisted_games import Form, Rules

GOODS = ["wood", "ore", "wool"]


class Dealer(Rules):
    name = "dealer"

    def setup(self):
        pass

    def legal_moves(self, seat):
        offer = "offer {count} {give} for {want}"
        return [
            "fold",
            Form("raise {amount}", amount=range(20, 981, 10)),
            Form(offer, count=range(1, 4), give=GOODS, want=GOODS),
        ]

    def play(self, seat, move):
        self.reveal_move()
        self.next_turn()

    def view(self, seat):
        return "A deal."
"""

#: Its one form is never folded.
STALL = """
from twisted_games import Form, Rules


class Stall(Rules):
    name = "stall"

    def setup(self):
        pass

    def legal_moves(self, seat):
        return [Form("sell {count} {good}", count=range(1, 4), good=["wood", "ore"])]

    def play(self, seat, move):
        self.reveal_move()

    def view(self, seat):
        return "A stall."
"""

COUNTDOWN = """
from twisted_games import Form, Rules


class Countdown(Rules):
    name = "countdown"
    players = 1

    def setup(self):
        self.limit = 500

    def legal_moves(self, seat):
        return [Form("{number}", number=range(1, self.limit))]

    def play(self, seat, move):
        self.reveal_move()
        self.limit = int(move)

    def view(self, seat):
        return f"Below {self.limit}."
"""

BOARDS = """
from twisted_games import Form, Grid, Rules


class Boards(Rules):
    name = "boards"

    def setup(self):
        self.to_move = {0, 1}

    def legal_moves(self, seat):
        return [
            Form("{column}", column=range(1, 3)),
            Form("{file}-{rank}", file=["a", "b"], rank=range(8, 9)),
        ]

    def play(self, seat, move):
        self.reveal_move()

    def view(self, seat):
        return [Grid(["..."], columns="123"), Grid([".."] * 2, rows="87", columns="ab")]
"""

#: After this, no wait in the page ever ends, so any two presses count as a double one.
STOP_THE_CLOCK = """() => {
    const [now, later] = [performance.now(), setTimeout];
    performance.now = () => now;
    window.setTimeout = (action, delay) => (delay ? 0 : later(action));
}"""


def start(serve, visit, tmp_path, rules, **options):
    (tmp_path / "game.py").write_text(rules)
    ann, [bob] = table_of(serve, visit, "game.py", "Bob", **options)
    ann.step_is(0)
    return ann, bob


def hears(bob, step, move):
    assert bob.expect("state", step=step)["last"] == {"seat": 0, "move": move}


def test_a_number_follows_its_slider_is_checked_and_survives(serve, visit, tmp_path):
    ann, bob = start(serve, visit, tmp_path, BAZAAR)
    ann.click("Raise…")
    amount = ann.page.get_by_role("spinbutton", name="amount")
    slider = ann.page.get_by_role("slider", name="amount")
    expect(amount).to_have_attribute("inputmode", "numeric")
    slider.press("ArrowRight")
    expect(amount).to_have_value("30")
    for wrong in "990", "35", "":
        ann.enter("amount", wrong)
        ann.sees("Choose a whole number from 20 to 980, in steps of 10.")
        expect(amount).to_have_value(wrong)
    amount.fill("160")
    expect(slider).to_have_value("160")
    ann.is_usable("form")

    bob.send("SAY hurry", "MOVE say up")
    ann.step_is(1)
    expect(amount).to_have_value("160")
    expect(amount).to_be_focused()
    bob.send("MOVE squeeze")
    expect(amount).to_have_value("150")
    ann.page.keyboard.press("Enter")
    hears(bob, 3, "raise 150")

    ann.step_is(3)
    ann.click("Other move…")
    ann.page.get_by_role("slider", name="number").press("End")
    ann.click("Play")
    hears(bob, 4, "999999999")


def test_choices_and_words_are_sent_as_text(serve, visit, tmp_path):
    ann, bob = start(serve, visit, tmp_path, BAZAAR)
    ann.click("Offer…")
    expect(ann.page.locator("#form :is(input, select)")).to_have_count(1)
    give = ann.page.get_by_label("give")
    give.select_option("ore")
    ann.click("Say…")
    ann.click("Offer…")
    expect(give).to_have_value("ore")
    bob.send("MOVE squeeze")
    expect(give).to_have_value("wood")
    give.select_option(label="<b>wool</b>")
    give.press("Enter")
    hears(bob, 2, "offer 2 <b>wool</b> for {gold}")

    ann.step_is(2)
    ann.click("Say…")
    word = ann.page.get_by_label("word")
    expect(ann.page.locator("#form")).to_have_text("Say")
    for secret in "/login Ann:hunter2222", "register hunter2222", "password hunter2222":
        ann.enter("word", secret)
        ann.sees("That looks like a password, so it was not sent.")
        expect(word).to_have_value("")
    ann.enter("word", "rude")
    ann.sees("Be polite.")
    expect(word).to_have_value("rude")
    ann.enter("word", " good day ")
    hears(bob, 3, "say good day")
    expect(ann.page.locator("#form")).to_have_count(0)
    ann.click("Say…")
    expect(word).to_have_value("")
    ann.click("Say…")
    expect(ann.page.locator("#form")).to_have_count(0)


def test_a_form_is_filled_by_touch_and_waits_for_the_turn(serve, visit, tmp_path):
    ann, bob = start(serve, visit, tmp_path, DEALER, touch=True)
    page = ann.on_a_phone().page
    ann.button("Raise…").tap()
    slider = page.get_by_role("slider")
    box = slider.bounding_box()
    slider.tap(position={"x": box["width"] - 1, "y": box["height"] / 2})
    expect(page.get_by_role("spinbutton")).to_have_value("980")
    ann.button("Raise").tap()
    hears(bob, 1, "raise 980")
    ann.step_is(1)

    ann.button("Offer…").tap()
    expect(ann.button("Offer")).to_be_disabled()
    expect(page.locator("#form .caption")).to_have_text(["count", "give", "want"])
    page.get_by_label("want").select_option("ore")
    bob.send("MOVE fold")
    ann.step_is(2)
    ann.button("Offer").tap()
    hears(bob, 3, "offer 1 wood for ore")


def test_few_numbers_are_counted_by_buttons_and_the_move_is_shown(
    serve, visit, tmp_path
):
    ann, bob = start(serve, visit, tmp_path, STALL.replace("sell {count} ", "{count}x"))
    ann.fill("count", "")
    ann.click("Increase count")
    expect(ann.page.get_by_role("spinbutton")).to_have_value("1")
    expect(ann.button("Decrease count")).to_be_disabled()
    for _ in range(2):
        ann.click("Increase count")
    expect(ann.button("Increase count")).to_be_disabled()
    ann.click("Decrease count")
    ann.is_usable("counting")
    ann.click("Play 2xwood")
    hears(bob, 1, "2xwood")


def test_a_lone_field_has_a_placeholder(serve, visit, tmp_path):
    ann, _ = start(serve, visit, tmp_path, BAZAAR)
    for opener, hint in (
        ("Raise…", "20–980"),
        ("Say…", "Type the word"),
        ("Other move…", "number"),
    ):
        ann.click(opener)
        expect(ann.page.locator("#form").get_by_placeholder(hint)).to_be_visible()


def test_the_box_has_the_focus_for_one_number_after_another(serve, visit, tmp_path):
    (tmp_path / "game.py").write_text(COUNTDOWN)
    ann = visit(serve("game", "game.py", "--web", "0"))
    ann.play_now()
    # The page has put the focus here, so there is no number for a stray Enter to send.
    expect(ann.page.get_by_role("spinbutton")).to_have_value("")
    for number in 250, 90, 7:
        expect(ann.page.get_by_role("spinbutton")).to_be_focused()
        ann.page.keyboard.type(f"{number}\n")
        ann.sees(f"You played {number}.")


@pytest.mark.parametrize("how", ["box", "picker", "button"])
def test_a_double_click_or_a_doubled_enter_sends_one_move(serve, visit, tmp_path, how):
    ann, bob = start(serve, visit, tmp_path, STALL)
    page = ann.page
    page.evaluate(STOP_THE_CLOCK)
    box, picker = page.get_by_role("spinbutton"), page.get_by_label("good")
    box.fill("2")
    picker.select_option("ore")
    place = ann.centre(ann.button("Sell"))
    presses = {
        "box": lambda: box.press("Enter"),
        "picker": lambda: picker.press("Enter"),
        "button": lambda: page.mouse.click(*place),
    }
    for _ in range(2):
        presses[how]()
        ann.step_is(1)
    hears(bob, 1, "sell 2 ore")
    ann.type_move("sell 3 wood")
    hears(bob, 2, "sell 3 wood")


def test_a_click_on_a_column_or_a_cell_fills_a_form(serve, visit, tmp_path):
    ann, bob = start(serve, visit, tmp_path, BOARDS)
    expect(ann.page.locator(".board .open")).to_have_count(4)
    ann.cell("column 2, row 1").click()
    hears(bob, 1, "2")
    ann.step_is(1)
    ann.cell("b-8").click()
    hears(bob, 2, "b-8")


def test_the_page_and_the_server_agree_on_what_is_a_filling(serve, visit):
    forms = [
        Form("{a}{b}", a=range(-5, 30, 5), b=range(10**9)),
        Form("{{{good}}} {word}!", good=["ore", "ore x"], word=str),
    ]
    texts = ["", "5", "50", "-50", "-0", "05", "250", "500", "51000000000", "5 0"]
    texts += [
        "{ore} a!",
        "{ORE X} a b!!",
        "{ore} !",
        "{ore}  a!",
        "{ore} a !",
        "ore a!",
    ]
    page = visit(serve("tictactoe", "--web", "0")).page
    found = page.evaluate(
        """async ([forms, texts]) => {
            const { isFilling } = await import("./forms.js");
            return texts.filter((text) => isFilling(forms, text));
        }""",
        [[json.loads(form.json) for form in forms], texts],
    )
    assert found == [t for t in texts if any(form.filling_for(t) for form in forms)]


def test_the_forms_in_the_docs_are_drawn(serve, visit, tmp_path):
    """With SCREENSHOTS, this redraws their picture."""
    blocks = python_blocks(ROOT / "docs" / "rules.rst")
    code = next(block for block in blocks if "import Form" in block)
    rules = f"{DEALER}\n{code}\nDealer.legal_moves = legal_moves\n"
    ann, _ = start(serve, visit, tmp_path, rules)
    page = ann.page
    page.set_viewport_size({"width": 540, "height": 640})
    ann.click("Offer…")
    ann.click("Increase count")
    ann.button("Increase count").blur()
    expect(page.get_by_role("spinbutton")).to_have_value("2")
    if folder := os.environ.get("SCREENSHOTS"):
        top = page.locator("#moves").bounding_box()
        form = page.locator("#form").bounding_box()
        clip = {**top, "height": form["y"] + form["height"] + 4 - top["y"]}
        page.screenshot(path=f"{folder}/form.png", clip=clip)

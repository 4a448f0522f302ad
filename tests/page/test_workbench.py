"""The page of `twisted-games dev`. With SCREENSHOTS, the docs' picture is redrawn."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.page.conftest import Tab
from tests.processes import BIN, EXAMPLES, ROOT, reserve_port, run
from tests.test_docs import python_blocks

DESK = {"width": 1400, "height": 900}
BESIDE_AN_EDITOR = {"width": 800, "height": 900}

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"

COUNTING = '''
from twisted_games import Rules


class Counting(Rules):
    """Count to ten."""

    name = "counting"
    players = range(2, 4)
    choices = {"goal": ("10", "20")}

    def setup(self):
        self.total = 0
        self.motto = "Onward"

    def legal_moves(self, seat):
        return ["1", "2"]

    def play(self, seat, move):
        self.total += int(move)
        if self.total >= int(self.options["goal"]):
            self.finish(winners=[seat])
        else:
            self.next_turn()

    def view(self, seat):
        return [f"Total: {self.total}", self.motto]
'''


class Author(Tab):
    """A tab with the workbench in it, and the file that it watches."""

    def __init__(self, page, file, process, port):
        super().__init__(page, touch=False)
        self.file = file
        self.process = process
        self.port = port
        self.problem = page.locator("#problem")
        self.steps = page.locator("#steps li")
        self.cards = page.locator(".seat-card")
        self.mover = page.locator(".seat-card.to-move").first

    def seat(self, number):
        return self.page.locator(f"#seat-{number}")

    def step_is(self, step, last=None):
        last = step if last is None else last
        expect(self.page.locator("#step")).to_have_text(f"Step {step} of {last}")

    def attribute(self, name):
        term = self.page.locator("dt").get_by_text(name, exact=True)
        return self.page.locator("#attributes > div").filter(has=term)

    def press(self, *moves):
        """Make each move by its button, at the end of the time line."""
        for move in moves:
            step = self.steps.count()
            self.mover.get_by_role("button", name=move, exact=True).click()
            expect(self.steps).to_have_count(step + 1)

    def type_move(self, move):
        self.mover.get_by_role("button", name="Type a move").click()
        self.page.keyboard.type(f"{move}\n")

    def edit(self, old, new):
        """Change the file and save it. Return the number of the line."""
        code = self.file.read_text()
        assert code.count(old) == 1
        self.file.write_text(code.replace(old, new))
        return code[: code.index(old)].count("\n") + 1

    def copy_test(self):
        self.click("Copy as a test")
        self.sees("Copied.")
        return self.page.evaluate("navigator.clipboard.readText()")


@pytest.fixture
def dev(browser, spawn, tmp_path):
    """Opens the workbench on a copy of an example, or on some code. No tab may err."""
    authors = []

    def open_workbench(name, *flags, code=None, size=DESK):
        file = tmp_path / f"{name}.py"
        if code is None:
            shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
        else:
            file.write_text(code)
        flags = "--port", 0, "--seed", 1, *flags
        process = spawn(BIN / "twisted-games", "dev", file.name, *flags)
        address = process.wait_for(r"http://127\.0\.0\.1:(\d+)/")
        permissions = ["clipboard-read", "clipboard-write"]
        context = browser.new_context(viewport=size, permissions=permissions)
        authors.append(Author(context.new_page(), file, process, int(address[1])))
        authors[-1].page.goto(address[0])
        return authors[-1]

    yield open_workbench
    for author in authors:
        author.page.context.close()
    assert [error for author in authors for error in author.errors] == []


def pass_cards(author):
    for seat in range(4):
        card = author.seat(seat)
        for place in range(3):
            card.locator(".hand .holder").nth(place).click()
        assert card.locator(".hand").evaluate("e => e.scrollHeight <= e.clientHeight")
        card.locator(".confirm .primary").click()
        author.step_is(seat + 1)


def play_card(author, step, which=0):
    author.mover.locator(".holder.open").nth(which).click()
    author.step_is(step)


@pytest.mark.slow
def test_a_match_of_hearts_outlives_edits_and_becomes_a_test(dev, tmp_path):
    author = dev("hearts")
    pass_cards(author)
    play_card(author, 5)
    play_card(author, 6)
    hands = author.page.locator(".hand .line").all_inner_texts()

    author.edit('label="Your hand"', 'label="Your cards"')
    expect(author.seat(3)).to_contain_text("Your cards")
    expect(author.page.locator("#file")).to_contain_text("hearts.py reloaded at")
    author.step_is(6)
    assert author.page.locator(".hand .line").all_inner_texts() == hands

    line = author.edit("taker = self.taker()", "taker = self.takr()")
    play_card(author, 7)
    author.mover.locator(".holder.open").first.click()
    expect(author.problem).to_contain_text("no attribute 'takr'")
    expect(author.problem.locator("figure")).to_have_text(
        re.compile(rf"hearts.py, line {line}, in take_tricktaker = self.takr\(\)")
    )
    expect(author.steps.last).to_contain_text("exception")
    expect(author.seat(0).locator(".picture")).to_be_visible()
    author.edit("self.takr()", "self.taker()")
    expect(author.problem).to_be_empty()
    author.step_is(8)
    play_card(author, 9)

    first_lead = author.steps.last.inner_text()
    author.click("Previous")
    author.step_is(8, last=9)
    play_card(author, 9, which=1)
    expect(author.steps.last).not_to_have_text(first_lead, use_inner_text=True)

    code = author.copy_test()
    assert author.page.locator("#test pre").text_content() == code
    assert author.steps.last.locator("code").inner_text() in code
    (tmp_path / "test_copied.py").write_text(code)
    assert "1 passed" in run("pytest", "test_copied.py", cwd=tmp_path).stdout


@pytest.mark.slow
def test_a_syntax_error_is_shown_over_the_last_good_position(dev):
    author = dev("counting", code=COUNTING)
    author.press("2", "1")
    line = author.edit("def view(self, seat):", "def view(self, seat)")
    expect(author.problem).to_contain_text("SyntaxError")
    expect(author.problem).to_contain_text(f"counting.py, line {line}")
    expect(author.page.locator("#file")).to_have_text("counting.py does not load")
    expect(author.page).to_have_title(re.compile("^Problem"))
    expect(author.seat(0)).to_contain_text("Total: 3")

    author.edit("def view(self, seat)", "def view(self, seat):")
    expect(author.problem).to_be_empty()
    author.press("2")
    expect(author.seat(0)).to_contain_text("Total: 5")


@pytest.mark.slow
def test_a_file_that_never_loaded_can_be_mended(dev):
    author = dev("counting", code=COUNTING.replace("self.total = 0", "self.total = ="))
    expect(author.problem).to_contain_text("SyntaxError")
    author.edit("= =", "= 0")
    expect(author.seat(0)).to_contain_text("Total: 0")


@pytest.mark.slow
def test_an_endless_loop_is_shown_and_the_workbench_lives_on(dev):
    loop = 'while move == "2": pass'
    code = COUNTING.replace("self.total += ", f"{loop}\n        self.total += ")
    author = dev("counting", code=code)
    author.press("1", "2")
    expect(author.problem).to_contain_text("ran too long")
    expect(author.problem.locator("figure")).to_contain_text(loop)
    expect(author.seat(0)).to_contain_text("Total: 1")

    author.edit(loop, "pass")
    expect(author.seat(0)).to_contain_text("Total: 3")
    expect(author.problem).to_be_empty()


@pytest.mark.slow
def test_steps_that_the_new_rules_refuse_are_marked_and_kept(dev):
    author = dev("counting", code=COUNTING)
    author.press("1", "2", "1")
    author.edit('["1", "2"]', '["1", "3"]')
    expect(author.problem).to_contain_text("The rules now refuse a step")
    author.step_is(1, last=3)
    expect(author.steps.nth(2)).to_contain_text("refused")
    expect(author.steps.nth(3).locator("s")).to_be_visible()

    author.edit('["1", "3"]', '["1", "2", "3"]')
    author.step_is(3)


@pytest.mark.slow
def test_markup_in_the_state_or_a_traceback_stays_text(dev):
    code = COUNTING.replace("Onward", MARKUP)
    code = code.replace("self.next_turn()", f"raise ValueError({MARKUP!r})")
    author = dev("counting", code=code)
    author.press("1")
    author.problem.get_by_text("Traceback", exact=True).click()
    for part in ".message", "figure", "details pre":
        expect(author.problem.locator(part)).to_contain_text(MARKUP)
    expect(author.attribute("motto")).to_contain_text(MARKUP)
    expect(author.seat(0)).to_contain_text(MARKUP)
    author.copy_test()
    expect(author.page.locator("img, b")).to_have_count(0)


@pytest.mark.slow
def test_the_state_marks_what_the_last_step_changed(dev):
    code = COUNTING.replace("self.total = 0", "self.total, self.seen = 0, [0] * 60")
    code = code.replace("self.next_turn()", "self.seen[30] = 7")
    author = dev("counting", code=code)
    author.press("2")
    for name, value in ("total", "2"), ("seen", "7"):
        expect(author.attribute(name).locator("del:visible")).to_have_text("0")
        expect(author.attribute(name).locator("ins:visible")).to_have_text(value)
    expect(author.attribute("motto")).not_to_have_class("changed")


@pytest.mark.slow
def test_a_narrow_window_follows_whoever_moves_and_is_played_by_keyboard(dev):
    author = dev("counting", code=COUNTING, size=BESIDE_AN_EDITOR)
    keyboard = author.page.keyboard
    author.seat(0).get_by_role("button", name="2", exact=True).press("Enter")
    expect(author.cards).to_have_id("seat-1")
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(author.cards).to_have_id("seat-0")
    expect(author.cards).to_contain_text("Total: 3")

    author.click("Spectator")
    expect(author.cards).to_have_id("seat-none")
    for key, step in ("ArrowLeft", 1), ("Home", 0), ("ArrowRight", 1), ("End", 2):
        keyboard.press(key)
        author.step_is(step, last=2)


def test_a_bot_a_random_move_and_a_leaving_take_steps(dev):
    author = dev("counting", code=COUNTING)
    author.seat(1).get_by_label("Played by").select_option("easy")
    author.click("Random move")
    author.step_is(2)
    author.seat(1).get_by_label("Played by").select_option("you")
    author.seat(0).get_by_role("button", name="Leave the match").click()
    expect(author.steps.last).to_contain_text("left")
    expect(author.seat("none")).to_contain_text("won by forfeit")


@pytest.mark.slow
def test_the_games_timer_runs_out_at_a_press(dev):
    author = dev("werewolf")
    author.click(re.compile("Run out the timer"))
    expect(author.steps.last).to_contain_text("The timer ran out")


def test_a_new_match_has_the_chosen_players_options_and_seed(dev):
    author = dev("counting", code=COUNTING)
    author.press("1")
    author.click("New match…")
    author.page.get_by_label("Players").select_option("3")
    author.page.get_by_label("goal").select_option("20")
    author.enter("Seed", "42")
    author.sees("3 players · goal=20 · seed 42")
    author.step_is(0)
    expect(author.cards).to_have_count(4)
    expect(author.page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.slow
def test_a_piece_is_dragged_and_a_refused_move_stays_in_its_box(dev):
    author = dev("chess_game")
    white = author.seat(0)
    pawn = white.get_by_role("button", name=re.compile("^e2"))
    pawn.drag_to(white.get_by_role("button", name=re.compile("^e4")))
    author.step_is(1)

    author.type_move("e7e4")
    expect(author.seat(1).get_by_role("alert")).not_to_be_empty()
    expect(white.get_by_role("alert")).to_be_empty()
    expect(author.seat(1).get_by_role("textbox")).to_have_value("e7e4")
    author.page.keyboard.type("e7e5\n")
    author.step_is(2)


@pytest.mark.slow
def test_a_card_can_be_dropped_only_on_its_own_seats_table(dev):
    author = dev("hearts")
    pass_cards(author)
    card = author.mover.locator(".holder.open")
    card.hover()
    author.page.mouse.down()
    author.seat("none").locator(".stage").hover()
    expect(author.page.locator(".carried")).to_be_visible()
    expect(author.page.locator("[data-hovered]")).to_have_count(0)
    author.mover.locator(".stage").hover()
    author.page.mouse.up()
    author.step_is(5)


@pytest.mark.slow
def test_a_form_makes_a_move(dev):
    author = dev("holdem")
    author.mover.get_by_role("spinbutton").fill("12")
    author.page.keyboard.press("Enter")
    expect(author.steps.last).to_contain_text("raise to 12")


@pytest.mark.slow
def test_the_page_says_that_the_workbench_has_stopped_and_finds_it_again(dev, spawn):
    author = dev("counting", code=COUNTING)
    author.press("2")
    author.process.stop()
    author.sees("The workbench has stopped.")
    expect(author.seat(0)).to_contain_text("Total: 2")

    port = reserve_port(author.port)
    spawn(BIN / "twisted-games", "dev", "counting.py", "--port", port)
    expect(author.seat(0)).to_contain_text("Total: 0")
    expect(author.page.locator("#stopped")).to_have_count(0)
    author.forget_failed_connections()


@pytest.mark.slow
def test_the_workbench_is_usable_with_a_problem_and_with_its_dialogs(dev):
    author = dev("holdem")
    author.click("Random move")
    author.step_is(1)
    author.is_usable("workbench")
    author.edit("    def play(", "    def play(self, *_): 1 / 0\n    def old_play(")
    expect(author.problem).to_contain_text("ZeroDivisionError")
    author.is_usable("workbench-problem")
    for opener in "New match…", "Copy as a test":
        author.click(opener)
        expect(author.page.get_by_role("dialog")).to_be_visible()
        author.is_usable(f"workbench-{opener.split()[0].lower()}")
        author.page.keyboard.press("Escape")


@pytest.mark.slow
def test_the_tutorials_edits_do_what_it_says(dev):
    rules, parse, imports, *_ = python_blocks(ROOT / "docs" / "tutorial.rst")
    author = dev("pig", code=rules)
    author.sees("this turn")
    author.edit('"this turn"', '"at stake"')
    author.sees("at stake")

    author.file.write_text(rules + parse)
    author.sees("this turn")
    author.type_move("hold")
    expect(author.problem).to_contain_text("NameError: name 'Illegal' is not defined")
    author.file.write_text(imports + rules + parse)
    expect(author.problem).to_contain_text("You have nothing to hold yet.")
    author.mover.get_by_role("button", name="roll").click()
    author.step_is(1)
    expect(author.problem).to_be_empty()


@pytest.mark.slow
def test_the_picture_in_the_docs_shows_no_path(dev, tmp_path):
    author = dev("hearts")
    pass_cards(author)
    for step in range(5, 11):
        play_card(author, step)
    assert tmp_path.name not in author.page.locator("body").inner_text()
    if folder := os.environ.get("SCREENSHOTS"):
        author.page.mouse.move(0, 0)
        author.page.screenshot(path=f"{folder}/workbench.png", animations="disabled")

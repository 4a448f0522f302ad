"""Games of cards, stones and roles in Chromium, by clicks alone."""

import re
import sqlite3
from contextlib import closing
from random import Random

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.processes import EXAMPLES
from tests.test_examples import rules
from twisted_games.testing import ScriptedMatch

PARTS = '''
from twisted_games import Grid, Piece, Prompt, Row, Rules, Table

COLOURS = "red blue green yellow orange purple black white grey".split()
WORDS = ["SKYSCRAPER", "ICE CREAM", "AMBULANCE", "KEY", "MICROSCOPE"]


class Parts(Rules, title="All the parts", teams=("Red", "Blue")):
    """One of each.

    Its second paragraph.
    """

    name = "parts"
    choices = {"show": ("dice", "words", "hex", "strings")}

    def setup(self):
        self.set_timer(600)

    def legal_moves(self, seat):
        return ["keep", "keep 3 3", "keep 1 3 3", "KEY", "b2", "stop"]

    def play(self, seat, move):
        self.reveal_move()

    def view(self, seat):
        return [Prompt("Choose."), *getattr(self, self.options["show"])()]

    def dice(self):
        dice = [Piece(n, shape="die") for n in (3, 1, 3, 6, 5)]
        cards = [Piece("7", shape="card", colour=c) for c in COLOURS[:6]]
        yield Row(dice, pick=range(6), move="keep")
        yield Row([*cards, Piece(shape="back")])
        yield Row([Piece(shape="disc", colour=c) for c in COLOURS], label="Discs")
        yield Table([["<b>Ann</b>", 1.5]], header=["", "Points"])

    def words(self):
        colours = None, "red", "blue", "black", "grey"
        cards = [
            [Piece(w, colour=c, move=w, marked=c == "blue") for w in WORDS]
            for c in colours
        ]
        cards[0][0] = Piece("constructor")
        yield Grid(cards)

    def hex(self):
        edges = "red", "blue"
        red, blue = (Piece(c[0], shape="disc", colour=c) for c in edges)
        rows = [[""] * 7, [red, "", "", "", blue, "", ""]] * 3
        yield Grid(rows, rows="123456", columns="abcdefg", style="hex", edges=edges)

    def strings(self):
        yield Grid([["5♣", "10♥", *"●○", *["K♠"] * 6]])
'''

PAIRS = """
from twisted_games import Rules


class Pairs(Rules):
    name = "pairs"
    players = range(2, 7, 2)

    def setup(self):
        pass

    def legal_moves(self, seat):
        return ["stop"]

    def play(self, seat, move):
        self.finish()

    def view(self, seat):
        return {"round": 1, "6": "two", "3": '{"4":5,"6":7}'}
"""


HAND = """
from twisted_games import Piece, Row, Rules, Seats, Table

RANKS = "2 3 4 5 6 7 8 9 10 J Q K A".split()


class Hand(Rules):
    name = "hand"
    players = 4

    def setup(self):
        pass

    def legal_moves(self, seat):
        return ["pass 2 3 A"]

    def play(self, seat, move):
        self.reveal_move()

    def view(self, seat):
        cards = [Piece(rank + "♠", shape="card", move=rank) for rank in RANKS]
        rows = [["Trick", 0, 0, 0, 0], ["Points", 26, 0, 0, 0]]
        return [
            Table(rows, header=["", *self.names]),
            Row(cards, label="Your hand", pick=3, move="pass"),
            Seats(scores=[1, 2, 3, 4]),
        ]
"""
LONG_NAMES = f"Bartholomew_Fitzwilliams {'W' * 24} Christopher"


def table_of(serve, visit, file, others, options="", touch=False):
    """Ann's tab in seat 0, and programs in the other seats."""
    server = serve("game", file, "--web", "0")
    programs = [Native(server.port, name) for name in others.split()]
    code = programs[0].do(f"CREATE {options}", "room")["room"]
    ann = visit(server, f"#{code}", touch=touch)
    ann.enter("Play as", "Ann")
    programs[0].expect("room", players=[others.split()[0], "Ann"])
    for program in programs[1:]:
        program.do(f"JOIN {code}", "room")
    programs[0].send("/SEAT 0 Ann", "START")
    for program in programs:
        program.expect("state")
    return ann, programs


def play_out(ann, programs, click, choose, picture):
    """Ann moves by `click`, the others by `choose`. Returns the end."""
    seats = {program.latest["start"]["seat"]: program for program in programs}
    state, (name, step) = programs[0].latest["state"], picture
    while state["to_move"]:
        if state["to_move"][0] == 0:
            expect(ann.page.locator("#view .open").first).to_be_visible()
            if name and state["step"] >= step:
                ann.is_usable(name)
                name = ""
            click(state)
        else:
            mover = seats[state["to_move"][0]]
            mover.send(f"MOVE {choose(mover.latest['state'])}")
        for program in programs:
            program.expect("state", step=state["step"] + 1)
        state = programs[0].latest["state"]
        ann.step_is(state["step"])
    expect(ann.button("Rematch")).to_be_visible()
    assert not name
    return programs[0].expect("end")


def first(state):
    return state["moves"][0]


@pytest.mark.slow
def test_a_host_chooses_each_bots_level(serve, visit):
    server = serve("game", EXAMPLES / "hearts.py", "--web", "0", "--store", "s.db")
    ann = visit(server)
    ann.create_room()
    for count, level in enumerate(["easy", "hard"], 2):
        ann.click(f"Add {level} bot")
        expect(ann.page.locator("#players li")).to_have_count(count)
    ann.is_usable("bots")
    ann.page.close()  # Or it would try to reconnect, and log that it cannot.
    server.stop()
    with closing(sqlite3.connect(server.folder / "s.db")) as db:
        kinds = db.execute("SELECT kind FROM members ORDER BY name").fetchall()
    assert kinds[:2] == [("easy",), ("hard",)]


@pytest.mark.slow
def test_where_bots_play_alike_a_host_adds_one_with_no_choice(serve, visit):
    ann = visit(serve("game", EXAMPLES / "werewolf.py", "--web", "0"))
    ann.create_room()
    ann.click("Add a bot")
    expect(ann.page.locator("#players li")).to_have_count(2)


@pytest.mark.slow
def test_hearts(serve, visit):
    ann, others = table_of(
        serve, visit, EXAMPLES / "hearts.py", "Bob Cat Dan", "points=1"
    )
    cards = ann.page.get_by_role("group", name="Your hand").locator(".holder")
    ann.status_is("Pass three cards to Bob.")
    expect(ann.page.locator("#moves button")).to_have_count(0)

    def click(state):
        if 4 <= state["step"] < 8:
            ann.sees("Dan gave you ")
        if state["step"]:
            return ann.page.locator("#view .open").last.click()
        for place in 12, 0, 5:
            expect(ann.button("Pass")).to_be_disabled()
            cards.nth(place).click()
        ann.is_usable("hearts-pass")
        return ann.click("Pass")

    end = play_out(ann, others, click, first, ("hearts", 13))
    assert sum(end["scores"]) in (26, 78)
    ann.sees(f"Scores: Ann {end['scores'][0]}, ")
    ann.sees("Dan's points in this deal: ")
    ann.is_usable("hearts-end")
    ann.choose_from_menu("Rules")
    ann.sees("A heart is 1 point")
    ann.is_usable("rules")


@pytest.mark.slow
def test_go(serve, visit):
    ann, others = table_of(serve, visit, EXAMPLES / "go.py", "Bob")
    black = iter(["E5", "D4", "F4", "G7", "E3", "C6"])
    white = iter(["E4", "C3", "C7", "F7"])

    def click(state):
        point = next(black, None)
        if point:
            ann.cell(point).click()
        else:
            ann.click("pass" if state["step"] < 14 else "agree")

    def choose(state):
        return "agree" if "agree" in state["moves"] else next(white, "pass")

    expect(ann.page.locator("#moves button")).to_have_text(["pass"])
    end = play_out(ann, others, click, choose, ("go", 10))
    assert end["scores"] == [7, 10.5]
    expect(ann.cell("E4", "b black")).to_be_visible()
    expect(ann.cell("E5", "X black")).to_be_visible()


@pytest.mark.slow
def test_checkers_with_a_jump_of_several_cells(serve, visit):
    ann, others = table_of(serve, visit, EXAMPLES / "checkers.py", "Bob")
    twin, luck, clicked = ScriptedMatch(rules("checkers")), Random(1), []

    def choose(state):
        moves = twin.moves(twin.to_move[0])
        move = max(luck.sample(moves, len(moves)), key=len)
        twin.play(move)
        return move

    def click(state):
        expect(ann.page.locator("#moves button")).to_have_count(0)
        clicked.append(squares := re.split("[-x]", choose(state)))
        for square in squares:
            ann.button(re.compile(f"^{square},")).click()

    end = play_out(ann, others, click, choose, ("checkers", 16))
    assert end["winners"] == twin.winners
    assert max(map(len, clicked)) > 2


@pytest.mark.slow
def test_werewolf(serve, visit):
    ann, others = table_of(
        serve, visit, EXAMPLES / "werewolf.py", "Bob Cat Dan Eve Fay Gus"
    )
    ann.sees("Night falls.")
    expect(ann.page.get_by_role("timer")).to_be_visible()

    def click(state):
        ann.page.locator("#view .open").first.click()

    def spare_ann(state):
        return next(move for move in state["moves"] if move != "Ann")

    end = play_out(ann, others, click, spare_ann, ("werewolf", 7))
    assert end["reason"] == "finished"
    ann.sees(re.compile("The werewolves win|The village wins"))
    ann.is_usable("werewolf-end")


def parts(serve, visit, tmp_path, show):
    (tmp_path / "parts.py").write_text(PARTS)
    ann, [bob] = table_of(serve, visit, "parts.py", "Bob", f"show={show}")
    ann.status_is("Choose.")
    ann.is_usable(f"parts-{show}")
    return ann, bob


@pytest.mark.slow
def test_dice_are_picked_by_keyboard_and_only_a_legal_choice_is_sent(
    serve, visit, tmp_path
):
    ann, bob = parts(serve, visit, tmp_path, "dice")
    expect(ann.page.locator("#moves button")).to_have_text(["KEY", "b2", "stop"])
    ann.sees("<b>Ann</b>")
    ann.sees("team Red")
    ann.button("3").first.focus()
    for key in "Space", "ArrowRight", "Space":
        ann.page.keyboard.press(key)
    expect(ann.button("Keep")).to_be_disabled()
    for key in "ArrowRight", "Enter", "Tab", "Enter":
        ann.page.keyboard.press(key)
    bob.expect("state", last={"seat": 0, "move": "keep 1 3 3"})


@pytest.mark.slow
def test_no_word_is_broken_or_clipped_on_a_phone(serve, visit, tmp_path):
    fits = """cells => cells.every(cell => {
        const [text, box] = [cell.querySelector("bdi"), cell.getBoundingClientRect()];
        const lines = [...text?.getClientRects() ?? []];
        return lines.length <= (text?.textContent.split(" ").length ?? 0) &&
            lines.every(line => line.left >= box.left && line.right <= box.right);
    })"""
    for show in "strings", "words":
        ann, bob = parts(serve, visit, tmp_path, show)
        assert ann.on_a_phone().page.locator(".board button").evaluate_all(fits)
    ann.button(re.compile("KEY red$")).click()
    bob.expect("state", last={"seat": 0, "move": "KEY"})


@pytest.fixture
def with_a_hand(serve, visit, tmp_path):
    """Ann has thirteen cards on a narrow phone, and the others have long names."""
    (tmp_path / "hand.py").write_text(HAND)
    ann, [bob, *_] = table_of(serve, visit, "hand.py", LONG_NAMES)
    ann.page.set_viewport_size({"width": 320, "height": 560})
    ann.step_is(0)
    return ann, bob


def test_no_more_pieces_can_be_picked_than_the_most_allowed(with_a_hand):
    ann, bob = with_a_hand
    for card in "2♠", "3♠", "4♠":
        ann.click(card)
    expect(ann.button("A♠")).to_be_disabled()
    ann.button("A♠").click(force=True)
    expect(ann.page.locator("#view [aria-pressed=true]")).to_have_count(3)
    for name in "4♠", "A♠", "Pass":
        ann.click(name)
    bob.expect("state", last={"seat": 0, "move": "pass 2 3 A"})


@pytest.mark.slow
def test_a_table_shortens_long_names_and_breaks_no_word(with_a_hand):
    ann, _ = with_a_hand
    table = ann.page.locator("#view .table")
    texts = table.locator("bdi").evaluate_all(
        """texts => texts.map(text => {
            const range = new Range();
            range.selectNodeContents(text);
            const tops = [...range.getClientRects()].map(line => line.top);
            const isCut = text.scrollWidth > text.clientWidth;
            return {text: text.textContent, lines: new Set(tops).size, isCut};
        })"""
    )
    assert {text["lines"] for text in texts} == {1}
    assert [text["text"] for text in texts if text["isCut"]] == LONG_NAMES.split()
    box = table.bounding_box()
    assert 0 <= box["x"] <= box["x"] + box["width"] <= 320


@pytest.mark.slow
@pytest.mark.parametrize("font_size", ["16px", "24px"])
def test_thirteen_cards_take_two_lines_on_a_narrow_phone(with_a_hand, font_size):
    ann, _ = with_a_hand
    ann.page.evaluate(f"document.documentElement.style.fontSize = '{font_size}'")
    cards = ann.page.get_by_role("group", name="Your hand").locator(".holder")
    boxes = [card.bounding_box() for card in cards.all()]
    assert len(boxes) == 13
    assert len({box["y"] for box in boxes}) == 2
    assert min(box["width"] for box in boxes) >= 32


@pytest.mark.slow
def test_seats_take_no_room_in_the_view(with_a_hand):
    ann, _ = with_a_hand
    expect(ann.page.locator("#view .area > *")).to_have_count(2)


@pytest.mark.slow
def test_a_hex_board(serve, visit, tmp_path):
    ann, bob = parts(serve, visit, tmp_path, "hex")
    ann.sees("Top and bottom: red.")
    above, below = (ann.cell(name).bounding_box() for name in ("b1", "b2"))
    assert abs(below["x"] - above["x"] - above["width"] / 2) < 1
    ann.cell("b2").click()
    bob.expect("state", last={"seat": 0, "move": "b2"})


def test_moves_animate_unless_the_reader_prefers_no_motion(serve, visit):
    ann, _ = table_of(serve, visit, EXAMPLES / "connect_four.py", "Bob")
    ann.cell("column 4, row 1").click()
    disc = ann.cell("column 4, row 6", "X red, marked").locator(".disc")
    expect(disc).to_have_css("animation-name", "slide")
    ann.page.emulate_media(reduced_motion="reduce")
    expect(disc).to_have_css("animation-name", "none")


@pytest.mark.slow
def test_the_host_seats_teams_and_the_lobby_has_many_games(serve, visit, tmp_path):
    (tmp_path / "parts.py").write_text(PARTS)
    files = [EXAMPLES / f"{name}.py" for name in ("go", "hearts", "werewolf")]
    server = serve("arcade", "parts.py", *files, "--web", "0")
    ann = visit(server)
    ann.is_usable("arcade")
    ann.choose_game("Hearts")
    expect(ann.page.get_by_label("Bot level")).to_be_visible()
    ann.choose_game("All the parts")
    expect(ann.button("Play with a friend")).to_be_visible()
    expect(ann.page.get_by_label("Bot level")).to_be_hidden()
    ann.create_room()
    ann.sees("Its second paragraph.")
    bob = Native(server.port, "Bob")
    bob.do(f"JOIN {ann.page.url[-5:]}", "room", teams=["Red", "Blue"])
    ann.click("Move up a seat: Bob")
    assert bob.expect("room")["players"][0] == "Bob"
    expect(ann.page.locator("#players li").first).to_contain_text("Bob team Red")
    ann.is_usable("teams")


@pytest.mark.slow
def test_facts_that_are_named_by_numbers_keep_their_order(serve, visit, tmp_path):
    (tmp_path / "pairs.py").write_text(PAIRS)
    ann, _ = table_of(serve, visit, "pairs.py", "Bob")
    facts = ann.page.locator(".facts")
    expect(facts.locator("dt")).to_have_text(["round", "6", "3"])
    expect(facts.locator("dd")).to_have_text(["1", "two", '{"4":5,"6":7}'])


def test_the_lobby_offers_only_the_allowed_numbers_of_players(serve, visit, tmp_path):
    (tmp_path / "pairs.py").write_text(PAIRS)
    ann = visit(serve("arcade", "pairs.py", EXAMPLES / "liars_dice.py", "--web", "0"))
    ann.sees("2, 4 or 6 players")
    ann.sees(re.compile(r"2 to \d players"))

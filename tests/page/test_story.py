"""The words in which the page tells a match."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.processes import EXAMPLES
from tests.proxy import Proxy

#: The cells that the last move changed.
TINTED = "#view .changed"
#: Tells step 1, in which Ann moves, to the seat `own`.
TELL = """async ({ move, notes, views, own }) => {
  const { describeStep } = await import("./story.js");
  const step = { step: 1, last: { seat: 0, move }, notes };
  const telling = { players: ["Ann", "Bob"], ownSeat: own, views: new Map(views) };
  return describeStep(step, telling).join(" ");
}"""
OWN_LAST_STEP = """async ([events, seat]) => {
  const { Place } = await import("./place.js");
  const place = new Place();
  place.apply({ event: "start", room: "KXQTB", match: "m", players: [], seat }, "");
  for (const event of events) place.apply(event, "");
  return place.ownLastStep;
}"""


def row(**faces):
    return [{"row": [{"move": move, "text": text} for move, text in faces.items()]}]


def grid(piece, rows="21", columns="ab"):
    """A board of four cells, with this piece at the bottom left."""
    pieces = [[None, None], [piece, None]]
    labels = {"rows": [*rows], "columns": [*columns]}
    return [{"grid": [[".", "."], [".", "."]], "pieces": pieces, **labels}]


def tokens(*colours):
    pieces = [{"text": "A", "colour": c, "label": f"{c} A, at home"} for c in colours]
    seats = [{"piece": {"colour": "red"}}, {"piece": {"colour": "blue"}}]
    return [{"picture": {"items": [{"piece": p} for p in pieces]}}, {"seats": seats}]


CARDS = [{"row": [{"shape": "card", "text": "2♥"}]}]
DICE = row(**{"1": "5", "2": "6"})
KING = grid({"text": "K", "label": "white king"})
COLUMNS = [{"grid": [[".", "."]], "columns": ["1", "2"]}]


@pytest.fixture
def tab(serve, visit):
    return visit(serve("tictactoe", "--web", "0"))


def told(tab, move, before=None, after=None, later=None, notes=(), own=0):
    views = [pair for pair in enumerate([before, after, later]) if pair[1]]
    return tab.page.evaluate(
        TELL, {"move": move, "notes": notes, "views": views, "own": own}
    )


def test_a_move_is_told_in_the_words_of_its_pieces(tab):
    goods = row(wd="wood", st="stone")
    assert told(tab, "swap wd st", goods) == "You swapped wood stone."
    assert told(tab, "wd", after=goods, own=1) == "Ann played wood."
    assert told(tab, "keep 1 2", DICE) == "You kept 5 6."
    assert told(tab, "QS", later=CARDS, own=1) == "Ann played Q♠."
    assert told(tab, "no", row(no="Never!")) == "You played Never!"
    image = [{"row": [{"move": "wd", "text": "w", "image": "w.svg", "label": "oak"}]}]
    assert told(tab, "wd", image) == "You played oak."


def test_a_move_on_a_board_names_its_piece_and_its_way(tab):
    assert told(tab, "a1b2", KING) == "You played king a1 → b2."
    assert told(tab, "a1a2 queen", KING) == "You played king a1 → a2 (queen)."
    disc = grid({"text": "b", "shape": "disc"})
    assert told(tab, "a1xb2xa2", disc) == "You played a1 → b2 → a2."
    assert told(tab, "a1b2", later=KING) == "You played a1 → b2."
    assert told(tab, "2", COLUMNS) == "You played column 2."
    assert told(tab, "A", tokens("blue", "red"), own=1) == "Ann moved red A."


@pytest.mark.slow
def test_a_verb_or_a_name_makes_a_natural_line(tab):
    assert told(tab, "call") == "You called."
    assert told(tab, "raise to 40") == "You raised to 40."
    assert told(tab, "all in") == "You went all in."
    assert told(tab, "Bob") == "You chose Bob."
    assert told(tab, "2", later=row(**{"2": "Take 2"}), own=1) == "Ann took 2."


@pytest.mark.slow
def test_a_move_is_left_as_typed_where_another_word_could_be_wrong(tab):
    # These are positions in a hand: in another's, or in one that has since changed.
    assert told(tab, "keep 1 2", DICE, own=1) == "Ann kept 1 2."
    assert told(tab, "keep 1 2", after=DICE) == "You kept 1 2."
    assert told(tab, "QS", KING) == "You played QS."
    assert told(tab, "b2-b1", KING) == "You played b2-b1."
    numbered = grid({"text": "x"}, rows="21", columns="12")
    assert told(tab, "1122", numbered) == "You played 1122."
    assert told(tab, "a1", grid({"text": "?", "move": "a1"})) == "You played a1."
    assert told(tab, "constructor") == "You played constructor."


def test_a_note_that_tells_the_move_replaces_the_pages_line(tab):
    assert told(tab, "bid 3", notes=["Ann bids 3."]) == "Ann bids 3."
    assert told(tab, "call", notes=["Ann calls 20."]) == "Ann calls 20."
    assert told(tab, "QS", CARDS, notes=["Ann leads Q♠."]) == "Ann leads Q♠."
    assert told(tab, "call", notes=["Ann wins."]) == "You called. Ann wins."


@pytest.mark.slow
def test_a_players_last_move_is_the_last_that_was_not_taken_back(tab):
    def state(step, seat=None, **more):
        last = None if seat is None else {"seat": seat, "move": "x"}
        return {"event": "state", "step": step, "last": last, "view": [], **more}

    moves = [state(0), state(1, 0), state(2, 1), state(3, 0), state(4, 1)]
    once = [*moves, state(5, back_to=2)]
    twice = [*once, state(6, back_to=0)]
    after_a_reload = [{"event": "story", "steps": once, "moved": 3}]
    for events, steps in (moves, [3, 4]), (once, [1, 2]), (twice, [0, 0]):
        assert [tab.page.evaluate(OWN_LAST_STEP, [events, s]) for s in (0, 1)] == steps
    assert tab.page.evaluate(OWN_LAST_STEP, [after_a_reload, 0]) == 1


def against_bob(ann, server):
    """Start a quick match, in which the tab has seat 0."""
    ann.give_name("Ann")
    ann.play_now()
    ann.sees("Waiting for an opponent")
    bob = Native(server.port, "Bob")
    bob.do("PLAY", "state")
    ann.step_is(0)
    return bob


def exchange(ann, bob, hers, his):
    ann.type_move(hers)
    bob.expect("state", last={"seat": 0, "move": hers})
    ann.step_is(bob.do(f"MOVE {his}", "state")["step"])


@pytest.mark.slow
def test_a_reconnection_keeps_the_wording_and_a_reload_keeps_the_arrows(serve, visit):
    server = serve("game", EXAMPLES / "chess_game.py", "--web", "0")
    with Proxy(server.ports["web"]) as proxy:
        ann = visit(proxy)
        bob = against_bob(ann, server)
        exchange(ann, bob, "e2e4", "g8f6")
        exchange(ann, bob, "e4e5", "f6g4")
        story = ann.page.locator("#story li")
        lines = [
            "You played pawn e2 → e4.",
            "Bob played knight g8 → f6.",
            "You played pawn e4 → e5.",
            "Bob played knight f6 → g4.",
        ]
        expect(story).to_have_text(lines)
        expect(ann.page.locator(TINTED)).to_have_count(2)

        proxy.reset()
        bob.expect("presence", connected=True)
        bob.do("SAY welcome back", "chat")
        expect(ann.page.locator("#chat")).to_contain_text("welcome back")
        expect(story).to_have_text(lines)
        expect(ann.page.locator(TINTED)).to_have_count(2)

        ann.page.reload()
        expect(story.last).to_have_text("Bob played f6 → g4.")
        ann.page.close()
        ann.forget_failed_connections()


@pytest.mark.slow
def test_a_takeback_is_told_as_one_and_the_tint_goes_back_too(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann = visit(server)
    bob = against_bob(ann, server)
    exchange(ann, bob, "A1", "B2")
    bob.do("/UNDO", "undo")
    ann.click(re.compile("^Allow"))
    ann.step_is(3)
    story = ann.page.locator("#story li")
    lines = ["You played A1.", "Bob played B2.", "Bob's last move was taken back."]
    expect(story).to_have_text(lines)
    expect(ann.page.locator(TINTED)).to_have_count(1)
    expect(ann.page.locator(TINTED).locator(".cross")).to_be_visible()
    ann.page.reload()
    expect(story).to_have_text(lines)


def test_cards_are_told_with_their_suits(serve, visit):
    ann = visit(serve("game", EXAMPLES / "hearts.py", "--web", "0"))
    ann.play_computer("easy")
    cards = ann.page.get_by_role("group", name="Your hand").locator("button.holder")
    for index in range(3):
        cards.nth(index).press("Enter")
    ann.click(re.compile("^pass", re.IGNORECASE))
    ann.sees(re.compile(r"You passed \w+[♠♥♦♣] \w+[♠♥♦♣] \w+[♠♥♦♣]\."))

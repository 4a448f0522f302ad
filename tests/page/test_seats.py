"""The players beside the board, in the waiting room, and on their own card."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_layout import DESK, SMALL, full_table, lies_in_view, long_name
from tests.page.test_pieces import table_of
from tests.page.test_results import seated
from tests.processes import EXAMPLES

#: It gives a piece to its first seat only, and scores to the first two.
SCORED = """
from twisted_games import Piece, Rules, Seats


class Scored(Rules):
    name = "scored"
    players = 3

    def setup(self):
        self.points = [1200, 0]

    def legal_moves(self, seat):
        return ["go"]

    def play(self, seat, move):
        self.points[0] += 5
        self.next_turn()

    def view(self, seat):
        disc = Piece("R", shape="disc", colour="red", label="red disc")
        return [Seats(pieces=[disc], scores=self.points), "Go on."]
"""


@pytest.fixture
def scored(serve, visit, tmp_path):
    (tmp_path / "scored.py").write_text(SCORED)
    ann, others = table_of(serve, visit, "scored.py", "Bob Cat", "clock=300")
    ann.page.set_viewport_size(SMALL)
    return ann, *others


def test_a_seat_has_the_games_piece_and_score_or_else_a_monogram(scored):
    ann, _bob, _cat = scored
    expect(ann.seat_of("Ann").get_by_role("img", name="red disc")).to_be_visible()
    expect(ann.seat_of("Bob").locator(".monogram")).to_have_attribute(
        "data-letter", "B"
    )
    expect(ann.seat_of("Bob")).to_contain_text("score 0")
    expect(ann.seat_of("Cat")).to_have_text("Cat")
    ann.click("go")
    expect(ann.seat_of("Ann")).to_contain_text("score 1205")
    ann.is_usable("seats")


def test_the_clock_stands_with_whoever_is_to_move_and_hides_no_score(scored):
    ann, _bob, _cat = scored
    own = ann.seat_of("Ann")
    score, clock = own.locator(".seat-score"), own.get_by_role("timer")
    expect(own).to_contain_text("to move")
    lies_in_view(ann, score, clock)
    assert score.evaluate("score => score.scrollWidth <= score.clientWidth")
    box = score.bounding_box()
    assert box["x"] + box["width"] <= clock.bounding_box()["x"]

    ann.click("go")
    expect(ann.seat_of("Bob").get_by_role("timer")).to_have_text(re.compile("[45]:"))
    expect(ann.seat_of("Bob")).to_contain_text("to move")
    expect(own).not_to_contain_text("to move")


def test_a_seat_says_that_its_player_is_away(scored):
    ann, _bob, cat = scored
    cat.close()
    expect(ann.seat_of("Cat")).to_contain_text("away")


@pytest.mark.slow
def test_a_bots_level_is_shown_before_the_match_and_during_it(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0"))
    ann.create_room()
    ann.click("Add easy bot")
    bot = ann.page.locator(".seat", has_text="bot-")
    expect(bot).to_contain_text("easy")
    ann.click("Start")
    ann.status_is("Your move.")
    expect(bot).to_contain_text("easy")
    expect(ann.page.locator("#players li").last).to_contain_text("easy")


@pytest.mark.slow
def test_a_waiting_room_shows_the_seats_that_are_still_empty(serve, visit):
    ann = visit(serve("game", EXAMPLES / "hearts.py", "--web", "0")).on_a_phone()
    ann.create_room()
    for count in 3, 2, 1:
        expect(ann.page.get_by_text("Empty seat")).to_have_count(count)
        ann.sees("Invite a friend")
        ann.button("Add easy bot").dispatch_event("click")
    ann.sees("Every seat is taken")
    expect(ann.page.get_by_text("Empty seat")).to_have_count(0)
    expect(ann.button("Add easy bot")).to_have_count(0)


def test_a_guest_in_a_half_empty_room_is_told_who_will_start(serve, visit):
    server = serve("game", EXAMPLES / "hearts.py", "--web", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob)
    ann.status_is("Waiting for more players.")
    ann.sees("Bob will start the match.")


@pytest.mark.slow
def test_a_friend_is_seated_with_no_tap_and_is_asked_for_a_name(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    ann = visit(server, "#" + bob.do("CREATE private", "room")["room"])
    ann.page.set_viewport_size(SMALL)
    assert len(bob.expect("room")["players"]) == 2
    ann.status_is("Waiting for Bob to start.")
    question = ann.page.get_by_text("What is your name?")
    lies_in_view(ann, question, ann.page.get_by_label("Play as"), ann.seat_of("Bob"))
    ann.is_usable("friend")
    bob.do("START", "state")
    ann.status_is("Waiting for Bob.")


@pytest.mark.slow
def test_the_list_of_players_shows_all_of_six(serve, visit):
    tab, _programs = full_table(serve, visit, "holdem.py")
    entries = tab.page.locator("#players li")
    expect(entries).to_have_count(6)
    tab.page.set_viewport_size(DESK)
    lies_in_view(tab, entries)
    tab.on_a_phone().click("Players")
    lies_in_view(tab, entries)
    expect(entries.last).to_contain_text(long_name(5))


def test_kick_asks_first_and_stands_apart_from_make_host(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob)
    bob.do("/HOST Ann", "room", host="Ann")
    ann.click("Players")
    make_host = ann.button("Make host: Bob").bounding_box()
    gap = ann.button("Kick Bob").bounding_box()["x"] - make_host["x"]
    assert gap - make_host["width"] > 100

    ann.page.evaluate("() => { confirm = text => { asked = text; return false; }; }")
    ann.click("Kick Bob")
    assert ann.page.evaluate("asked") == "Send Bob out of the room?"
    ann.click("Make host: Bob")
    bob.expect("room", host="Bob", players=["Bob", "Ann"])


@pytest.mark.slow
def test_a_host_who_leaves_from_the_first_screen_is_asked_first(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob)
    bob.do("/HOST Ann", "room", host="Ann")
    expect(ann.button("Start")).to_be_visible()
    ann.click("Lobby")
    ann.page.evaluate("() => { confirm = text => { asked = text; return false; }; }")
    ann.click("Leave")
    assert ann.page.evaluate("asked") == "Leave, and close the room for everyone?"
    ann.button("Return").first.click()
    expect(ann.seat_of("Bob")).to_be_visible()


@pytest.mark.slow
def test_one_who_plays_alone_is_not_told_that_it_is_unrated(serve, visit):
    ann = visit(serve("hangman", "--web", "0"))
    ann.play_now()
    ann.step_is(0)
    expect(ann.page.locator("#game")).not_to_contain_text("rated")
    ann.resign()
    expect(ann.button("Replay")).to_be_visible()
    expect(ann.page.locator("#game")).not_to_contain_text("rated")

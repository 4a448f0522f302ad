"""Asking to take a move back, and answering such a request or an offer of a draw."""

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_pieces import table_of
from tests.page.test_results import seated
from tests.processes import EXAMPLES
from tests.proxy import Proxy


@pytest.fixture
def server(serve):
    return serve("tictactoe", "--web", "0")


def after_bobs_move(visit, server, through=None):
    bob = Native(server.port, "Bob")
    ann, code = seated(visit, through or server, bob)
    bob.do("START", "state")
    bob.do("MOVE B2", "state", step=1)
    ann.status_is("Your move.")
    return ann, bob, code


@pytest.mark.slow
def test_a_move_against_a_bot_is_taken_back_at_once(server, visit):
    ann = visit(server).on_a_phone()
    ann.play_computer()
    ann.status_is("Your move.")
    expect(ann.button("Take back")).to_have_count(0)
    ann.cell("B2").click()
    ann.step_is(2)
    ann.click("Take back")
    ann.step_is(3)
    expect(ann.cell("B2")).to_be_visible()
    expect(ann.page.locator("#story .undone")).to_have_count(2)
    expect(ann.button("Take back")).to_have_count(0)


def test_a_player_who_asks_is_told_so_until_the_other_allows_it(server, visit):
    ann, bob, _ = after_bobs_move(visit, server)
    ann.cell("A1").click()
    ann.click("Take back")
    bob.expect("undo", asked=["Ann"])
    ann.sees("Takeback asked, until the next move.")
    expect(ann.button("Take back")).to_be_disabled()
    bob.do("/UNDO", "state", back_to=1)
    ann.status_is("Your move.")
    expect(ann.cell("A1")).to_be_visible()
    expect(ann.page.locator("#news")).to_have_text("")


@pytest.mark.slow
def test_anothers_request_is_allowed_by_one_tap_and_moves_nothing(server, visit):
    ann, bob, code = after_bobs_move(visit, server)
    cat = visit(server, f"#{code}")
    board = ann.page.locator(".board")
    before = board.bounding_box()
    bob.send("/UNDO")
    for tab in ann, cat:
        tab.sees("Bob asks to take back a move.")
    expect(cat.button("Allow")).to_have_count(0)
    assert board.bounding_box() == before
    ann.is_usable("takeback-asked")
    ann.click("Allow")
    bob.expect("state", back_to=0)
    ann.status_is("Waiting for Bob.")
    expect(ann.cell("B2")).to_be_visible()
    expect(ann.button("Allow")).to_have_count(0)


@pytest.mark.slow
def test_a_dismissed_request_can_still_be_allowed(server, visit):
    ann, bob, _ = after_bobs_move(visit, server)
    bob.send("/UNDO")
    ann.click("Dismiss")
    expect(ann.page.locator(".request")).to_have_count(0)
    ann.click("Allow takeback")
    bob.expect("state", back_to=0)


@pytest.mark.slow
def test_a_double_tap_on_dismiss_allows_nothing(server, visit):
    ann, bob, _ = after_bobs_move(visit, server)
    bob.send("/UNDO")
    ann.double_tap(ann.button("Dismiss"))
    ann.cell("A1").click()
    assert "back_to" not in bob.expect("state", step=2)


@pytest.mark.slow
def test_a_request_lapses_at_the_next_move_and_a_new_one_is_shown(server, visit):
    ann, bob, _ = after_bobs_move(visit, server)
    bob.send("/UNDO")
    ann.click("Dismiss")
    ann.cell("A1").click()
    bob.expect("undo", asked=[])
    bob.send("MOVE C3", "/UNDO")
    ann.click("Allow")
    bob.expect("state", back_to=2)


@pytest.mark.slow
def test_a_request_survives_a_reload_and_shows_on_the_games_tab(server, visit):
    ann, bob, _ = after_bobs_move(visit, server)
    ann.cell("A1").click()
    bob.expect("state", step=2)
    ann.click("Chat")
    bob.send("/UNDO")
    expect(ann.button("Game takeback")).to_be_visible()
    ann.page.reload()
    ann.sees("Bob asks to take back a move. To refuse, play on.")


@pytest.mark.slow
def test_a_tap_that_was_meant_for_take_back_allows_nothing(server, visit):
    ann, bob, _ = after_bobs_move(visit, server)
    tools = ann.page.context.new_cdp_session(ann.page)
    tools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    bob.send("/UNDO")
    expect(ann.button("Allow")).to_be_visible()
    box = ann.button("Allow").bounding_box()
    ann.tap_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    ann.cell("A1").click()
    assert "back_to" not in bob.expect("state", step=2)


@pytest.mark.slow
def test_a_request_that_crosses_anothers_allows_nothing(server, visit):
    with Proxy(server.ports["web"]) as proxy:
        ann, bob, _ = after_bobs_move(visit, server, proxy)
        ann.cell("A1").click()
        ann.step_is(2)
        proxy.go_silent(answers_only=True)
        bob.do("/UNDO", "undo")
        ann.click("Take back")
        proxy.reset()
        ann.sees("Another player has just asked for a takeback.")
        ann.sees("Bob asks to take back a move.")
        assert "back_to" not in bob.do("MOVE C3", "state", step=3)
        ann.forget_failed_connections()
        ann.page.close()


@pytest.mark.slow
def test_an_allow_that_comes_too_late_asks_for_nothing(server, visit):
    with Proxy(server.ports["web"]) as proxy:
        ann, bob, _ = after_bobs_move(visit, server, proxy)
        ann.cell("A1").click()
        bob.expect("state", step=2)
        bob.send("/UNDO")
        expect(ann.button("Allow")).to_be_visible()
        proxy.go_silent()
        ann.click("Allow")
        bob.do("MOVE C3", "state", step=3)
        proxy.reset()
        proxy.come_back()
        ann.step_is(3)
        ann.is_online()
        expect(ann.button("Take back")).to_be_enabled()
        assert not any(event.get("asked") for event in bob.news())
        ann.forget_failed_connections()
        ann.page.close()


@pytest.mark.slow
def test_a_game_with_secrets_has_no_takebacks(serve, visit):
    ann, _ = table_of(serve, visit, EXAMPLES / "rock_paper_scissors.py", "Bob")
    ann.type_move("rock")
    ann.status_is("Waiting for Bob.")
    expect(ann.button("Take back")).to_have_count(0)


def test_a_dismissed_offer_of_a_draw_can_be_accepted_from_the_menu(server, visit):
    ann, bob, _ = after_bobs_move(visit, server)
    bob.send("/DRAW")
    ann.sees("Bob offers a draw.")
    ann.click("Dismiss")
    expect(ann.page.locator(".request")).to_have_count(0)
    ann.choose_from_menu("Accept draw")
    bob.expect("end", reason="agreed")

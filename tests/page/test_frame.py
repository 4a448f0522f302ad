"""What surrounds every screen: the header, the banner, the reminders and other tabs."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_accounts import PASSWORD, sign_up
from tests.page.test_logging_out import admin, private_match
from tests.page.test_rooms import in_mid_match
from tests.proxy import Proxy

LONG_NAME = "Wolfgang Amadeus Mozart2"
LONG_TITLE = "The Thursday Evening Board Game Society of Upper Wallingford"
QUESTION = "You are playing in another tab"

#: Whether nothing lies on top of the element.
IS_CLEAR = """element => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const onTop = y => document.elementFromPoint((left + right) / 2, y);
  return [top + 2, bottom - 2].every(y => element.contains(onTop(y)));
}"""


@pytest.fixture
def server(serve):
    flags = "--store", "games.db", "--admin", "unix:admin.sock"
    return serve("tictactoe", "--web", "0", *flags)


def resize(tab, width, height, font_size=16):
    tab.page.set_viewport_size({"width": width, "height": height})
    tab.page.evaluate(f"document.documentElement.style.fontSize = '{font_size}px'")


def assert_clear(target):
    expect(target).to_be_in_viewport(ratio=1)
    assert target.evaluate(IS_CLEAR)


def assert_no_sideways_scrolling(tab):
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


# The header


@pytest.mark.slow
@pytest.mark.parametrize("font_size", [16, 24])
def test_the_header_fits_a_small_phone_with_long_names(serve, visit, font_size):
    tab = visit(serve("tictactoe", "--web", "0", "--title", LONG_TITLE))
    resize(tab, 320, 560, font_size)
    expect(tab.page).to_have_title(LONG_TITLE)
    for name in LONG_TITLE, "History", "Standings", "Log in":
        assert_clear(tab.button(name))
    assert_no_sideways_scrolling(tab)

    sign_up(tab, LONG_NAME).click(LONG_NAME)
    for name in LONG_TITLE, "History", "Standings", LONG_NAME, "Log out":
        assert_clear(tab.button(name))
    assert_no_sideways_scrolling(tab)


def test_the_sites_name_is_text_and_stays_in_the_tabs_title(serve, visit):
    title = "<b>Kings</b> & Pawns"
    ann, _ = in_mid_match(serve("tictactoe", "--web", "0", "--title", title), visit)
    expect(ann.page).to_have_title(f"Your move · {title}")
    expect(ann.page.locator("h1")).to_have_text(title)


# The banner


@pytest.mark.slow
@pytest.mark.parametrize("size", [(320, 560), (740, 340), (1280, 800)], ids=str)
def test_the_banner_covers_nothing_in_a_match(server, visit, size):
    ann, _bob = in_mid_match(server, visit)
    resize(ann, *size)
    admin(server, "ANNOUNCE Pizza at six")
    ann.sees("Pizza at six")
    clock = ann.page.get_by_role("timer").locator("visible=true").first
    for target in ann.button("Menu"), clock, ann.cell("A1"), ann.cell("C3"):
        assert_clear(target)
    ann.page.wait_for_function(
        "() => document.documentElement.scrollHeight <= innerHeight"
    )


@pytest.mark.slow
def test_the_banner_does_not_cover_log_in(server, visit):
    tab = visit(server).on_a_phone()
    admin(server, "ANNOUNCE Pizza at six")
    tab.sees("Pizza at six")
    assert_clear(tab.button("Log in"))


def test_a_phone_that_is_offline_does_not_blame_the_server(server, visit):
    with Proxy(server.ports["web"]) as proxy:
        tab = visit(proxy)
        proxy.go_silent()
        tab.page.context.set_offline(True)
        banner = tab.page.locator("#banner")
        expect(banner).to_have_text("You are offline. Waiting for a network…")
        tab.page.context.set_offline(False)
        expect(banner).to_have_text(re.compile("not answering|Reconnecting"))
        proxy.reset()
        tab.is_online()
        tab.forget_failed_connections()
        tab.page.close()


@pytest.mark.slow
def test_a_phone_whose_seat_has_moved_can_still_log_out(server, visit):
    ann, laptop = sign_up(visit(server), "Ann"), Native(server.port)
    code = private_match(ann, Native(server.port, "Bob"))
    resize(ann, 320, 560, font_size=24)
    laptop.do(f"/LOGIN Ann:{PASSWORD}", "account")
    laptop.do(f"JOIN {code}", "start")
    log_out = ann.page.locator("#banner").get_by_role("button", name="Log out")
    assert_clear(log_out)
    log_out.click()
    expect(ann.button("Log in")).to_be_visible()


# The reminders


def test_the_reminder_names_the_game_and_whose_move_it_is(server, visit):
    bob = Native(server.port, "Bob")
    code = bob.do("CREATE", "room")["room"]
    ann = visit(server, f"#{code}")
    ann.sees("Waiting for Bob")

    def reminder_says(text):
        reminder = ann.page.locator("#reminders .note p")
        expect(reminder).to_have_text(f"Tic-tac-toe, room {code}: {text}.")

    ann.click("Standings")
    reminder_says("waiting to start")
    match = bob.do("START", "start")["match"]
    ann.step_is(0)
    ann.click("Standings")
    reminder_says("waiting for Bob")
    bob.do("MOVE B2", "state", step=1)
    reminder_says("it is your move")
    bob.do("RESIGN", "end")
    reminder_says("the match is over")
    ann.on_a_phone()
    assert ann.page.locator("#reminders .note").bounding_box()["height"] < 64

    ann.page.evaluate(f"location.hash = 'replay/{match}'")
    expect(ann.page.locator("#replay")).to_be_visible()
    expect(ann.page.locator("#reminders .note")).to_have_count(0)


# Other tabs and devices


@pytest.mark.slow
def test_a_third_tab_asks_only_once(server, visit):
    first, bob = in_mid_match(server, visit)
    for count in 1, 2:
        tab = visit(server, first.page.url[-6:], beside=first)
        tab.click("Play as someone else")
        bob.expect("watchers", count=count)
        tab.step_is(1)
    first.is_online()


@pytest.mark.slow
def test_a_tab_left_on_the_question_takes_no_seat_without_a_click(server, visit):
    first, _ = in_mid_match(server, visit)
    link = first.page.url
    new = visit(server, link[-6:], beside=first)
    already_open = visit(server, "#top/tictactoe", beside=first)
    already_open.page.goto(link)
    for tab in new, already_open:
        tab.sees(QUESTION)
    first.page.close()
    token = already_open.page.evaluate("sessionStorage.token")
    server.kill()
    server.start_again()
    is_back = "token => sessionStorage.token !== token"
    already_open.page.wait_for_function(is_back, arg=token)

    # A fourth tab finds the seat free, and so is asked nothing.
    fourth = visit(server, link[-6:], beside=first)
    fourth.status_is("Your move.")
    for tab in new, already_open:
        expect(tab.button("Play as someone else")).to_be_visible()
        tab.forget_failed_connections()
    new.click("Play here")
    new.status_is("Your move.")


@pytest.mark.slow
def test_a_seat_on_another_device_is_not_called_lost(server, visit):
    ann, _bob = in_mid_match(server, visit)
    code, token = ann.page.url[-5:], ann.page.evaluate("sessionStorage.token")
    laptop, phone = Native(server.port), Native(server.port)
    laptop.resume(token)
    ann.sees(QUESTION)
    ann.page.wait_for_function("() => !JSON.parse(localStorage['seats /'])[0].match")
    laptop.do("RESIGN", "end")
    laptop.do("/RENAME Ann", "named")
    laptop.do(f"/REGISTER {PASSWORD}", "account")
    phone.do(f"/LOGIN Ann:{PASSWORD}", "account")
    phone.do(f"JOIN {code}", "start")

    ann.page.reload()
    ann.step_is(2)
    expect(ann.page.get_by_text("no longer in that room")).to_have_count(0)


@pytest.mark.slow
def test_a_match_won_on_another_device_after_the_tab_closed_is_told_as_won(
    server, visit
):
    ann, bob = in_mid_match(server, visit)
    code, token = ann.page.url[-5:], ann.page.evaluate("sessionStorage.token")
    ann.page.close()
    laptop = Native(server.port)
    laptop.resume(token)
    bob.do("RESIGN", "end")
    laptop.do("QUIT", "bye")
    visit(server, beside=ann).sees(f"you won your match in room {code}")


# Words


def test_signing_up_under_a_guests_name_mentions_no_command(server, visit):
    tab = visit(server, "#account/new")
    tab.fill("Name", tab.page.locator("#me").inner_text())
    tab.enter("Password", PASSWORD)
    expect(tab.page.locator("form .problem")).to_have_text(
        "That name is kept for guests and bots. Choose one of your own."
    )


@pytest.mark.slow
def test_a_notice_is_known_by_its_code_whatever_the_name(server, visit):
    """This name occurs in the server's words for a deleted account."""
    tab = sign_up(visit(server), "host")
    admin(server, "FORGET host")
    tab.sees("The server's host has deleted your account.")

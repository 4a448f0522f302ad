"""What the next person at the computer finds, after a login has ended."""

import json
import re
import socket
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_accounts import sign_up
from tests.proxy import Proxy

PASSWORD = "correct horse"
CHAT = "meet me at six"


@pytest.fixture
def server(serve):
    return serve("tictactoe", "--web", "0", "--admin", "unix:admin.sock")


def admin(server, line):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(server.folder / "admin.sock"))
        Native(over=connection).do(line, "notice", "password")


def private_match(tab, rival):
    """Start one, with a line of chat, and return its room's code."""
    tab.create_room(private=True)
    code = tab.page.get_by_label("Link to share").input_value()[-5:]
    rival.do(f"JOIN {code}", "room")
    tab.status_is("Start when everyone is here.")
    tab.click("Start")
    tab.status_is("Your move.")
    rival.do(f"SAY {CHAT}", "chat")
    tab.sees(CHAT)
    return code


def stored(tab):
    return tab.page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def key_of(tab):
    return re.search(r"key-[\w-]{43}", stored(tab))[0]


def addresses(tab):
    """All of the tab's history, as the Back button's menu has it."""
    devtools = tab.page.context.new_cdp_session(tab.page)
    entries = devtools.send("Page.getNavigationHistory")["entries"]
    devtools.detach()
    return [entry["url"] for entry in entries]


def assert_nothing_is_left(tab, *traces):
    expect(tab.button("Log in")).to_be_visible()
    tab.page.wait_for_function(
        "() => navigation.entries().every(e => !e.url.includes('#'))"
    )
    everything = json.dumps([tab.page.content(), stored(tab), addresses(tab)])
    traces = "Ann", "key-", CHAT, "Your move", *traces
    assert [trace for trace in traces if re.search(rf"\b{trace}", everything)] == []


@pytest.mark.slow
def test_logging_out_in_a_match_clears_every_tab_and_keeps_the_seat(server, visit):
    ann, bob = visit(server), Native(server.port, "Bob")
    first = private_match(ann, bob)
    bob.do("RESIGN", "end")
    ann.leave()
    ann.click("History")
    ann.click("Mine")
    expect(ann.page.locator("#history li")).to_contain_text("by resignation")
    sign_up(ann, "Ann")
    beside = visit(server, beside=ann)
    code, key = private_match(ann, bob), key_of(ann)
    ann.fill("Message", "half a thought")
    ann.click("Ann")
    ann.click("Log out")
    for tab in ann, beside:
        assert_nothing_is_left(tab, first, code, "half a thought")
    bob.expect("presence", player="Ann", connected=False)

    ann.click("History")
    ann.click("Mine")
    ann.sees("You have not finished a match yet.")
    again = Native(server.port)
    assert again.do(f"/LOGIN Ann:{key}", "error")["code"] == "bad_login"
    again.do(f"/LOGIN Ann:{PASSWORD}", "account")
    assert again.do(f"JOIN {code}", "start")["seat"] == 0


@pytest.mark.slow
def test_logging_out_needs_no_network_and_ends_the_key_once_there_is_one(server, visit):
    with Proxy(server.ports["web"]) as proxy:
        ann, bob = sign_up(visit(proxy), "Ann"), Native(server.port, "Bob")
        code, witness = private_match(ann, bob), Native(server.port)
        witness.do(f"/LOGIN Ann:{key_of(ann)}", "account")
        proxy.go_silent()
        ann.cell("B2").click()
        ann.enter("Message", "never sent")
        ann.click("Ann")
        ann.click("Log out")
        assert_nothing_is_left(ann, code, "never sent")

        proxy.reset()
        ann.is_online()
        witness.expect("notice", code="logged_out")
        assert [e for e in bob.news() if e["event"] in ("state", "chat")] == []
        ann.play_computer()
        ann.cell("A1").click()
        ann.step_is(2)
        ann.forget_failed_connections()


@pytest.mark.slow
def test_a_tab_that_was_elsewhere_comes_back_to_nothing(server, visit):
    ann = sign_up(visit(server), "Ann")
    code = private_match(ann, Native(server.port, "Bob"))
    ann.page.goto("about:blank")
    beside = visit(server, "#account", beside=ann)
    beside.click("Log out")
    beside.is_online()
    sign_up(beside, "Cat")

    ann.page.go_back()
    expect(ann.button("Cat")).to_be_visible()
    ann.page.wait_for_function(
        "() => navigation.entries().every(e => !e.url.includes('#'))"
    )
    everything = json.dumps([ann.page.content(), stored(ann), addresses(ann)])
    assert not re.search(rf"\b(Ann|{code}|{CHAT})", everything)


@pytest.mark.slow
def test_a_tab_that_was_frozen_forgets_as_it_is_shown_again(server, visit):
    """No storage event tells a page in the back-forward cache of a log-out."""
    ann = sign_up(visit(server), "Ann")
    code = private_match(ann, Native(server.port, "Bob"))
    ann.page.evaluate(
        """localStorage["epoch /"] = "1";
        dispatchEvent(new PageTransitionEvent("pageshow", {persisted: true}))"""
    )
    assert_nothing_is_left(ann, code)


def test_a_tab_that_is_not_playing_can_log_out(server, visit):
    ann = sign_up(visit(server), "Ann")
    code, phone = private_match(ann, Native(server.port, "Bob")), Native(server.port)
    phone.do(f"/LOGIN Ann:{PASSWORD}", "account")
    phone.do(f"JOIN {code}", "start")
    ann.sees("You are playing in another tab, or on another device.")
    ann.click("Ann")
    ann.click("Log out")
    assert_nothing_is_left(ann, code)
    assert phone.do("MOVE B2", "state", step=1)["last"]["seat"] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "order, news",
    [
        ("RESET", "You are logged out."),
        ("BAN", "The server's host has banned you."),
        ("FORGET", "The server's host has deleted your account."),
    ],
)
def test_a_login_that_the_server_ends_leaves_nothing(server, visit, order, news):
    ann = sign_up(visit(server), "Ann")
    code = private_match(ann, Native(server.port, "Bob"))
    admin(server, f"{order} Ann")
    ann.sees(news)
    assert_nothing_is_left(ann, code)


@pytest.mark.slow
def test_a_login_that_ended_while_the_browser_was_closed_leaves_nothing(server, visit):
    ann = sign_up(visit(server), "Ann")
    ann.page.goto("about:blank")
    admin(server, "RESET Ann")
    invitation = Native(server.port, "Bob").do("CREATE", "room")["room"]
    ann.page.goto(f"http://127.0.0.1:{server.ports['web']}/#{invitation}")
    ann.sees("You are logged out.")
    ann.status_is("Waiting for Bob to start.")
    assert not re.search(r"\b(Ann|key-)", stored(ann))


def test_a_phone_shows_log_out_in_a_match(server, visit):
    ann, bob = sign_up(visit(server), "Ann"), Native(server.port, "Bob")
    code = private_match(ann, bob)
    ann.on_a_phone()
    bob.do("SAY are you there?", "chat")
    bob.close()
    ann.sees("1 away")
    ann.open_menu()
    expect(ann.button("Log out")).to_be_in_viewport(ratio=1)
    ann.close_menu()
    ann.is_usable("match-with-log-out")
    ann.choose_from_menu("Log out")
    assert_nothing_is_left(ann, code)


@pytest.mark.slow
def test_a_mute_outlasts_a_log_out(server, visit):
    troll = sign_up(visit(server), "Troll")
    admin(server, "MUTE Troll")
    troll.click("Troll")
    # The page goes on as a new guest at once, and then resumes as the muted one.
    sockets = count(1)
    with troll.page.expect_websocket(lambda _: next(sockets) == 2):
        troll.click("Log out")
    troll.is_online()
    troll.play_computer()
    troll.enter("Message", "still talking")
    troll.sees("The server's host has muted you.")
    expect(troll.page.locator("#chat p")).to_have_count(0)

"""A room's chat: the focus, what a newcomer sees, and what a reload keeps."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_logging_out import admin, stored
from tests.page.test_privacy import register
from tests.page.test_rooms import in_mid_match
from tests.proxy import Proxy


@pytest.fixture
def server(serve):
    flags = "--store", "games.db", "--admin", "unix:admin.sock"
    return serve("tictactoe", "--web", "0", *flags)


def lines(tab):
    return tab.page.locator("#chat p")


def test_typing_after_a_click_on_send_makes_no_move(serve, visit, words):
    ann = visit(serve("hangman", "--web", "0", *words))
    ann.play_computer()
    ann.status_is(re.compile("Your move"))
    step = ann.page.locator("#view").get_attribute("data-step")
    ann.fill("Message", "hello")
    ann.click("Send")
    ann.page.keyboard.type("again\n")
    expect(lines(ann)).to_contain_text(["hello", "again"])
    ann.step_is(step)


def test_a_friend_who_arrives_sees_what_the_host_wrote(server, visit):
    bob = Native(server.port, "Bob")
    code = bob.do("CREATE", "room")["room"]
    bob.do("SAY back in a minute", "chat")
    ann = visit(server, f"#{code}")
    expect(lines(ann)).to_have_text(["Bob: back in a minute"])
    ann.page.reload()
    expect(lines(ann)).to_have_text(["Bob: back in a minute"])


@pytest.mark.slow
def test_a_reload_after_a_restart_still_shows_the_chat(server, visit):
    ann, bob = in_mid_match(server, visit)
    bob.do("SAY good luck", "chat")
    ann.sees("good luck")
    server.kill()
    server.start_again()
    ann.page.reload()
    expect(lines(ann)).to_have_text(["Bob: good luck"])
    ann.enter("Message", "thanks")
    expect(lines(ann)).to_have_count(2)
    ann.page.reload()
    expect(lines(ann)).to_contain_text(["good luck", "thanks"])
    expect(lines(ann)).to_have_count(2)
    ann.forget_failed_connections()


def test_the_stored_chat_goes_with_the_visit(server, visit):
    ann, bob = in_mid_match(server, visit)
    bob.do("SAY good luck", "chat")
    ann.sees("good luck")
    assert "good luck" in stored(ann)
    ann.leave()
    ann.is_in_the_lobby()
    assert "good luck" not in stored(ann)


@pytest.mark.slow
def test_deleting_an_account_keeps_others_lines_from_before_a_restart(server, visit):
    register(server, "Zoe")
    ann, bob = in_mid_match(server, visit)
    bob.do("SAY good luck", "chat")
    ann.sees("good luck")
    server.kill()
    server.start_again()
    ann.page.reload()
    ann.sees("good luck")
    admin(server, "FORGET Zoe")
    ann.enter("Message", "thanks")
    expect(lines(ann)).to_contain_text(["good luck", "thanks"])
    assert "good luck" in stored(ann)
    ann.forget_failed_connections()


def watched_by_an_account(server, visit):
    """Ann's tab in Bob's waiting room, where Zoe is a spectator."""
    bob, zoe = Native(server.port, "Bob"), register(server, "Zoe")
    code = bob.do("CREATE", "room")["room"]
    ann = visit(server, f"#{code}")
    ann.sees("Waiting for Bob")
    zoe.do(f"WATCH {code}", "room")
    return ann, bob, zoe


@pytest.mark.parametrize("is_away", [False, True], ids=["present", "away"])
def test_a_deleted_accounts_lines_leave_the_stored_chat(server, visit, is_away):
    ann, bob, zoe = watched_by_an_account(server, visit)
    bob.do("SAY good luck", "chat")
    zoe.do("SAY hello", "chat", text="hello")
    zoe.do("LEAVE", "left")
    ann.sees("Zoe: hello")
    if is_away:
        ann.page.goto("about:blank")
    admin(server, "FORGET Zoe")
    if is_away:
        ann.page.go_back()
    expect(lines(ann)).to_have_text(["Bob: good luck"])
    assert "Zoe" not in stored(ann)


@pytest.mark.slow
@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
def test_a_deleted_accounts_lines_go_even_if_the_server_repeats_none(
    server, visit, restarts
):
    ann, _bob, zoe = watched_by_an_account(server, visit)
    zoe.do("SAY hello", "chat")
    ann.sees("Zoe: hello")
    ann.page.goto("about:blank")
    admin(server, "FORGET Zoe")
    if restarts:
        server.kill()
        server.start_again()
    ann.page.go_back()
    ann.enter("Message", "anyone?")
    expect(lines(ann)).to_contain_text(["anyone?"])
    expect(lines(ann)).to_have_count(1)
    assert "Zoe" not in stored(ann)
    ann.forget_failed_connections()


def test_ones_own_line_is_never_new(server, visit):
    with Proxy(server.ports["web"]) as proxy:
        bob = Native(server.port, "Bob")
        ann = visit(proxy, "#" + bob.do("CREATE", "room")["room"]).on_a_phone()
        ann.click("Chat")
        proxy.go_silent()
        ann.enter("Message", "my own line")
        ann.click(re.compile("^Game"))
        proxy.reset()
        bob.expect("chat")
        bob.do("SAY one from me", "chat")
        expect(lines(ann)).to_have_count(2)
        expect(ann.button(re.compile("^Chat"))).to_contain_text("1 new")
        ann.forget_failed_connections()
        ann.page.close()

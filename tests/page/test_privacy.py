"""Passwords and keys go only where they are safe, and a deleted name goes."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_logging_out import PASSWORD, admin, key_of, sign_up, stored

ADVICE = "The server's host can allow logins with HTTPS or with --plain-passwords."


@pytest.fixture
def server(serve):
    return serve("tictactoe", "--web", "0", "--admin", "unix:admin.sock")


class Wire:
    """Stands between a tab and the server, from the tab's next load."""

    def __init__(self, tab):
        self.sent = []
        self.insecure = False
        #: For a command's first word, the codes with which to refuse it in turn.
        self.refusals = {}
        tab.page.route_web_socket("**/ws", self._connect)

    def _connect(self, page):
        server = page.connect_to_server()
        page.on_message(lambda line: self._from_page(page, server, line))
        server.on_message(lambda line: self._from_server(page, line))

    def _from_page(self, page, server, line):
        self.sent.append(line)
        if codes := self.refusals.get(line.split()[0]):
            refusal = {"event": "error", "code": codes.pop(0), "message": "Not now."}
            page.send(json.dumps(refusal))
        else:
            server.send(line)

    def _from_server(self, page, line):
        if self.insecure and line.startswith('{"event":"hello"'):
            line = json.dumps({**json.loads(line), "insecure": True})
        page.send(line)


def register(server, name):
    player = Native(server.port, name)
    player.do(f"/REGISTER {PASSWORD}", "account")
    return player


@pytest.mark.slow
def test_an_insecure_page_asks_for_no_password_and_keeps_its_key_unsent(server, visit):
    ann = sign_up(visit(server), "Ann")
    key, wire = key_of(ann), Wire(ann)
    wire.insecure = True
    wire.refusals = {"RESUME": ["unknown_token"]}
    ann.page.reload()
    ann.sees(ADVICE)
    ann.click("OK")
    ann.click("Log in")
    expect(ann.button("Log out")).to_be_visible()
    expect(ann.page.locator("input")).to_have_count(0)
    ann.is_usable("insecure-with-a-key")
    assert key_of(ann) == key

    ann.click("Log out")
    ann.is_online()
    ann.click("Log in")
    ann.sees(ADVICE)
    expect(ann.page.locator("input")).to_have_count(0)
    expect(ann.page.locator("main .flag")).to_have_css("white-space", "nowrap")
    ann.is_usable("insecure")
    assert "GAMES" in wire.sent
    assert [line for line in wire.sent if key in line] == []


@pytest.mark.slow
def test_a_password_that_waited_through_a_drop_is_not_sent_in_the_clear(server, visit):
    register(server, "Ann")
    tab = visit(server, "#account")
    wire = Wire(tab)
    tab.page.reload()
    tab.fill("Name", "Ann")
    server.kill()
    tab.sees("Reconnecting")
    tab.enter("Password", PASSWORD)
    wire.insecure = True
    server.start_again()
    tab.sees(ADVICE)
    tab.click("Twisted Games")
    tab.play_now()
    tab.sees("Waiting for an opponent")
    assert [line for line in wire.sent if PASSWORD in line] == []
    tab.forget_failed_connections()


@pytest.mark.slow
def test_a_passing_refusal_costs_neither_the_token_nor_the_key(server, visit):
    ann = sign_up(visit(server), "Ann")
    key, wire = key_of(ann), Wire(ann)
    ann.create_room()
    ann.status_is("Waiting for more players.")
    wire.refusals = {"RESUME": ["too_fast", "not_saved", "banned"]}
    ann.page.reload()
    ann.status_is("Waiting for more players.")
    assert [line for line in wire.sent if line.startswith(("/LOGIN", "JOIN"))] == []

    ann.leave()
    ann.sees("No room is open.")
    wire.refusals = {
        "RESUME": ["unknown_token"] * 3,
        "/LOGIN": ["too_fast", "not_saved", "banned"],
    }
    ann.page.reload()
    expect(ann.button("Log in")).to_be_visible()
    assert (wire.refusals["/LOGIN"], key_of(ann)) == ([], key)
    ann.page.reload()
    ann.is_online()
    expect(ann.button("Ann")).to_be_visible()


@pytest.mark.slow
def test_a_page_at_a_barred_address_logs_in_and_resumes(server, visit):
    register(server, "Ann")
    admin(server, "BAN 192.0.2.7")
    ann = visit(server)
    proxys_word = {"X-Forwarded-For": "192.0.2.7", "X-Forwarded-Proto": "https"}
    ann.page.set_extra_http_headers(proxys_word)
    ann.page.reload()
    ann.create_room()
    ann.sees(re.compile("banned|barred"))
    ann.click("Log in")
    ann.fill("Name", "Ann")
    ann.enter("Password", PASSWORD)
    ann.create_room()
    ann.status_is("Waiting for more players.")
    ann.page.reload()
    ann.status_is("Waiting for more players.")
    expect(ann.button("Ann")).to_be_visible()


def test_a_secret_command_in_the_chat_box_or_the_move_box_is_dropped(server, visit):
    tab = visit(server)
    wire = Wire(tab)
    tab.page.reload()
    tab.play_computer()
    tab.open_move_box()
    for box, line in [
        ("Message", "/login Ann:hunter2222"),
        ("Message", " /REGISTER hunter2222"),
        ("Message", "say /password hunter2222"),
        ("Type a move", "/login Ann:hunter2222"),
        ("Type a move", "register hunter2222"),
    ]:
        tab.enter(box, line)
        tab.sees("That looks like a password, so it was not sent.")
        expect(tab.page.get_by_label(box, exact=True)).to_have_value("")
    tab.is_usable("secret-dropped")
    tab.enter("Message", "register for the cup")
    expect(tab.page.locator("#chat")).to_contain_text("register for the cup")
    assert "hunter" not in "".join([*wire.sent, tab.page.content(), stored(tab)])


@pytest.mark.slow
def test_a_deleted_name_leaves_every_open_screen(server, visit):
    zoe, bob = register(server, "Zoe"), register(server, "Bob")
    bob.do("PLAY", "waiting")
    match = zoe.do("PLAY", "start")["match"]
    bob.expect("state")
    bob.do("MOVE A1", "state", step=1)  # It is rated only once both have moved.
    zoe.do("MOVE B2", "state", step=2)
    zoe.do("RESIGN", "end")
    bob.do("LEAVE", "left")
    code = bob.do("CREATE", "room")["room"]
    room = visit(server, f"#{code}")
    room.status_is("Waiting for Bob to start.")
    bob.do("START", "state")
    bob.do("MOVE B2", "state", step=1)
    bob.do("SAY good luck", "chat")
    room.resign()
    room.status_is("Bob won.")
    zoe.do(f"WATCH {code}", "start", room=code)
    zoe.do("SAY hello", "chat")
    room.sees("Zoe: hello")
    zoe.do("LEAVE", "left")
    story = room.page.locator("#story").inner_text()
    places = "#history", f"#replay/{match}", "#top/tictactoe", "#player/Zoe"
    tabs = [visit(server, place) for place in places]
    for tab in tabs:
        tab.sees("Zoe")

    admin(server, "FORGET Zoe")
    history, replay, top, profile = tabs
    history.sees("Bob, (deleted)")
    expect(replay.page.locator(".seat-name")).to_have_text(["Bob", "(deleted)"])
    expect(top.page.locator("#top tbody tr")).to_have_count(1)
    profile.sees("That account was deleted.")
    expect(room.page.locator("#chat")).to_have_text("Bob: good luck")
    assert room.page.locator("#story").inner_text() == story
    for tab in room, *tabs:
        expect(tab.page.locator("body")).not_to_contain_text("Zoe")
        assert not re.search(r"\bZoe\b", tab.page.url + stored(tab))


@pytest.mark.slow
def test_a_guests_list_is_stored_without_names_and_loses_those_it_had(server, visit):
    ann, zoe = visit(server), register(server, "Zoe")
    old = {
        "match": "0123456789ab",
        "game": "tictactoe",
        "players": ["Yan", "Ann"],
        "winners": [1],
        "reason": "finished",
        "ended": "2020-01-31T12:00:00Z",
    }
    keep = "list => Object.assign(localStorage, {'mine /': list, name: 'Ann'})"
    ann.page.evaluate(keep, json.dumps([old]))
    ann.page.reload()
    zoe.do("PLAY", "waiting")
    ann.play_now()
    zoe.expect("start")
    zoe.do("RESIGN", "end")
    ann.leave()
    ann.click("History")
    ann.click("Mine")
    matches = ann.page.locator("#history li")
    expect(matches).to_contain_text(["Zoe, Ann", "Player 1, You"])
    ann.is_usable("mine")
    assert len(ann.page.evaluate("JSON.parse(localStorage['mine /'])")) == 2
    assert not re.search(r"\b(Zoe|Yan)\b", stored(ann))

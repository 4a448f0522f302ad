"""Rooms, links and coming back, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native, seat_all, take_turns
from tests.page.test_results import seated
from tests.processes import EXAMPLES


@pytest.mark.slow
def test_a_room_is_shared_by_its_link_and_run_by_its_host(serve, visit):
    server = serve("game", EXAMPLES / "liars_dice.py", "--web", "0")
    ann = visit(server)
    ann.give_name("Ann")
    ann.create_room(clock=300, private=True)
    ann.status_is("Waiting for more players.")
    link = ann.page.get_by_label("Link to share").input_value()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#[A-Z]{5}", link)
    assert Native(server.port).do("ROOMS", "rooms")["total"] == 0

    bob, cat = visit(server, link[-6:]), visit(server, link[-6:].lower())
    bob.enter("Play as", "Bob")
    cat.enter("Play as", "Cat")
    ann.click("Kick Cat")
    cat.sees("The host sent you out of the room.")
    ann.click("Add hard bot")
    expect(ann.page.locator("#players li")).to_have_count(3)
    bob.sees(re.compile("^dice: 3 · 5 minutes a move$"))
    bob.sees("Only people who have the link can join.")
    ann.click("Share the link")
    ann.sees("Link copied")
    ann.is_usable("room")
    bob.is_usable("guest")
    ann.click("Start")
    bob.status_is("Waiting for Ann.")
    expect(bob.page.get_by_role("timer")).to_have_text(re.compile(r"[45]:\d\d"))

    cat.page.goto(link)
    cat.sees("The host of that room sent you out.")
    cat = visit(server, link[-6:])
    cat.sees("The match has begun, so you are watching.")
    ann.sees("watching")
    expect(cat.page.get_by_text("your dice")).to_have_count(0)


def in_mid_match(server, visit):
    bob = Native(server.port, "Bob")
    ann = visit(server, "#" + bob.do("CREATE", "room")["room"])
    bob.expect("room")
    bob.do("START", "state")
    bob.do("MOVE B2", "state")
    ann.status_is("Your move.")
    return ann, bob


@pytest.mark.slow
def test_a_reload_resumes_the_match(serve, visit):
    ann, bob = in_mid_match(serve("tictactoe", "--web", "0"), visit)
    ann.page.reload()
    expect(ann.cell("B2", "#")).to_be_visible()
    ann.cell("A1").click()
    bob.expect("presence", connected=True)
    bob.expect("state", last={"seat": 1, "move": "A1"})


@pytest.mark.slow
def test_the_page_rides_out_a_crash_of_the_server(serve, visit):
    server = serve("tictactoe", "--web", "0", "--store", "games.db")
    ann, bob = in_mid_match(server, visit)
    ann.fill("Message", "half typ")
    server.kill()
    ann.sees("Reconnecting")
    server.start_again()
    bob = Native(server.port).resume(bob.token)
    expect(ann.page.locator("#banner")).to_be_hidden()
    ann.cell("A1").click()
    bob.expect("state", step=2, last={"seat": 1, "move": "A1"})
    expect(ann.page.get_by_label("Message")).to_have_value("half typ")
    ann.forget_failed_connections()


@pytest.mark.slow
def test_a_place_taken_over_elsewhere_is_not_fought_for(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann, _ = in_mid_match(server, visit)
    other = Native(server.port).resume(ann.page.evaluate("sessionStorage.token"))
    ann.sees("You are playing in another tab.")
    ann.click("Play here")
    other.expect("left", reason="replaced")
    ann.cell("A1").click()
    ann.status_is("Waiting for Bob.")


@pytest.mark.slow
def test_names_chat_moves_and_views_full_of_html_stay_text(serve, visit, tmp_path):
    html = '<img src=x onerror="document.title=1"><b>&amp;</b>'
    (tmp_path / "echo.py").write_text(
        "from twisted_games import Grid, Rules\n"
        "class Echo(Rules):\n"
        f"    {html!r}\n"
        "    name = 'echo'\n"
        "    def setup(self): self.announce(self.__doc__)\n"
        "    def legal_moves(self, seat): return [self.__doc__]\n"
        "    def play(self, seat, move): self.finish()\n"
        "    def view(self, seat):\n"
        "        text = self.__doc__\n"
        "        return [text, {text: [text]}, Grid([[text]], rows=[text])]\n"
    )
    server = serve("game", "echo.py", "--web", "0")
    ann, bob = visit(server), Native(server.port, "O'Bob")
    ann.enter("Your name", html)
    ann.sees("A name is 1 to 24 letters")
    ann.give_name("Ann")
    ann.join_by_code(bob.do("CREATE", "room")["room"])
    bob.expect("room")
    bob.do("START", "state")
    bob.do(f"SAY {html}", "chat")
    ann.enter("Message", html)
    expect(ann.page.get_by_role("log")).to_have_text(f"O'Bob: {html}Ann: {html}")
    expect(ann.page.locator("#view .text")).to_have_text(html)
    expect(ann.page.locator("main img:not([alt]), main b")).to_have_count(0)
    assert ann.page.title() == "Twisted Games"


@pytest.mark.slow
def test_a_listed_room_can_be_watched(serve, visit):
    server = serve("tictactoe", "--web", "0")
    players = [Native(server.port, "Ann"), Native(server.port, "Bob")]
    code = seat_all(players)
    cat = visit(server)
    cat.click(f"Watch {code}")
    cat.sees("You are watching.")
    cat.sees("only other spectators can hear you")
    take_turns(players, "A1 B1 A2 B2 A3")
    cat.status_is("Ann won.")
    expect(cat.button("Rematch")).to_be_hidden()


def test_a_dead_link_says_so_and_leaves_the_lobby_usable(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0"), "#BBBBB")
    ann.sees("There is no room BBBBB.")
    ann.play_computer()
    ann.status_is("Your move.")


@pytest.mark.slow
def test_a_spectator_of_a_full_room_is_offered_a_seat_when_it_is_free(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann, bob = Native(server.port, "Ann"), Native(server.port, "Bob")
    code = ann.do("CREATE", "room")["room"]
    bob.do(f"JOIN {code}", "room")
    cat = visit(server)
    expect(cat.button(f"Watch {code}")).to_be_visible()
    expect(cat.button(f"Join {code}")).to_have_count(0)
    cat.join_by_code(f"Come and play: http://example.org/#{code}")
    cat.sees("The room is full, so you are watching.")
    ann.do("START", "state")
    bob.send("LEAVE")
    cat.click("Take a seat")
    cat.is_usable("seated")
    cat.click("Ready")
    ann.expect("rematch")
    ann.do("REMATCH", "start")
    cat.status_is("Your move.")


def test_a_name_that_is_typed_counts_with_no_click(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    ann = visit(server, "#" + bob.do("CREATE", "room")["room"])
    ann.fill("Play as", "Ann")
    bob.expect("room", players=["Bob", "Ann"])
    ann.page.clock.install()
    ann.page.clock.pause_at(ann.page.evaluate("Date.now() / 1000 + 1"))
    ann.fill("Play as", "Anna")
    bob.do("START", "state")
    ann.sees("You will be Anna in the next match.")
    ann.page.clock.resume()
    bob.do("MOVE B2", "state", step=1)
    ann.cell("A1").click()
    expect(ann.page.locator("#news")).to_have_text("")
    bob.send("RESIGN", "REMATCH")
    ann.click("Rematch")
    bob.expect("start", players=["Anna", "Bob"])


@pytest.mark.slow
def test_a_refused_chat_line_comes_back_and_its_error_does_not_stay(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0"))
    ann.create_room()
    message = ann.page.get_by_label("Message")
    message.evaluate("field => field.removeAttribute('maxlength')")
    ann.enter("Message", "x" * 501)
    expect(ann.page.locator("#talk .problem")).to_contain_text("at most 500")
    expect(message).to_have_value("x" * 501)
    ann.leave()
    ann.is_in_the_lobby()
    expect(ann.page.locator(".problem:not(:empty)")).to_have_count(0)


def test_the_box_for_a_move_is_there_only_on_request(serve, visit):
    ann, bob = in_mid_match(serve("tictactoe", "--web", "0"), visit)
    box = ann.page.get_by_label("Type a move", exact=True)
    expect(box).to_have_count(0)
    ann.choose_from_menu("Type a move")
    expect(box).to_be_focused()
    ann.enter("Type a move", "A1")
    bob.expect("state", step=2)
    ann.click("Stop typing moves")
    expect(box).to_have_count(0)


@pytest.mark.slow
def test_the_menu_opens_the_rules_and_escape_closes_them(serve, visit):
    ann, _bob = in_mid_match(serve("tictactoe", "--web", "0"), visit)
    ann.open_menu()
    ann.is_usable("menu")
    ann.choose_from_menu("Rules")
    rules = ann.page.get_by_role("dialog", name="Rules of Tic-tac-toe")
    expect(rules).to_be_visible()
    expect(ann.page.locator("#menu")).to_be_hidden()
    ann.page.keyboard.press("Escape")
    expect(rules).to_be_hidden()
    expect(ann.button("Menu")).to_be_focused()


def test_keys_make_no_move_after_the_chat_until_the_game_is_clicked(serve, visit):
    server = serve("game", EXAMPLES / "connect_four.py", "--web", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob)
    ann.page.set_viewport_size({"width": 1280, "height": 800})
    bob.send("START", "MOVE 1")
    ann.status_is("Your move.")
    ann.page.locator("#talk").click(position={"x": 6, "y": 60})
    ann.page.keyboard.press("2")
    ann.page.locator("#status").click()
    ann.page.keyboard.press("3")
    assert bob.expect("state", step=2)["last"]["move"] == "3"

"""Rooms, links and coming back, in Chromium."""

import re

from playwright.sync_api import expect

from tests.clients import Native, seat_all, take_turns
from tests.processes import EXAMPLES


def test_a_room_is_shared_by_its_link_and_run_by_its_host(serve, visit):
    server = serve("game", EXAMPLES / "liars_dice.py", "--web", "0")
    ann = visit(server)
    ann.fill("Your name", "Ann")
    ann.fill("Seconds a move", "90")
    ann.page.get_by_label("Private").check()
    ann.click("Create a room")
    ann.status_is("Waiting for more players.")
    link = ann.page.get_by_label("Link to share").input_value()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/#[A-Z]{5}", link)
    assert Native(server.port).do("ROOMS", "rooms")["total"] == 0

    bob, cat = visit(server, link[-6:]), visit(server, link[-6:].lower())
    bob.enter("Play as", "Bob")
    cat.enter("Play as", "Cat")
    ann.click("Kick Cat")
    cat.sees("The host sent you out of the room.")
    ann.click("Add a bot")
    expect(ann.page.locator("#players li")).to_have_count(3)
    ann.is_usable("room")
    bob.is_usable("guest")
    ann.click("Start")
    bob.status_is("Waiting for Ann.")
    expect(bob.page.get_by_role("timer")).to_have_text(re.compile(r"1:\d\d"))

    cat.page.goto(link)
    cat.status_is("You are watching. Waiting for Ann.")
    expect(cat.page.get_by_text("your dice")).to_have_count(0)


def in_mid_match(server, visit):
    bob = Native(server.port, "Bob")
    ann = visit(server, "#" + bob.do("CREATE", "room")["room"])
    bob.expect("room")
    bob.do("START", "state")
    bob.do("MOVE B2", "state")
    ann.status_is("Your move.")
    return ann, bob


def test_a_reload_resumes_the_match(serve, visit):
    ann, bob = in_mid_match(serve("tictactoe", "--web", "0"), visit)
    ann.page.reload()
    expect(ann.cell("B2", "#")).to_be_visible()
    ann.cell("A1").click()
    bob.expect("presence", connected=True)
    bob.expect("state", last={"seat": 1, "move": "A1"})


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


def test_a_place_taken_over_elsewhere_is_not_fought_for(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann, _ = in_mid_match(server, visit)
    other = Native(server.port).resume(ann.page.evaluate("sessionStorage.token"))
    ann.sees("You are playing in another tab.")
    ann.click("Play here")
    other.expect("left", reason="replaced")
    ann.cell("A1").click()
    ann.status_is("Waiting for Bob.")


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
    ann.fill("Your name", "Ann")
    ann.enter("Room code", bob.do("CREATE", "room")["room"])
    bob.expect("room")
    bob.do("START", "state")
    bob.do(f"SAY {html}", "chat")
    ann.enter("Message", html)
    expect(ann.page.get_by_role("log")).to_have_text(f"O'Bob: {html}Ann: {html}")
    expect(ann.page.locator("#view .text")).to_have_text(html)
    expect(ann.page.locator("main img, main b")).to_have_count(0)
    assert ann.page.title() == "Twisted Games"


def test_a_listed_room_can_be_watched(serve, visit):
    server = serve("tictactoe", "--web", "0")
    players = [Native(server.port, "Ann"), Native(server.port, "Bob")]
    code = seat_all(players)
    cat = visit(server)
    cat.click(f"Watch {code}")
    cat.status_is("You are watching. Waiting for Ann.")
    take_turns(players, "A1 B1 A2 B2 A3")
    cat.status_is("Ann won.")
    expect(cat.button("Rematch")).to_be_hidden()


def test_a_dead_link_says_so_and_leaves_the_lobby_usable(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0"), "#BBBBB")
    ann.sees("There is no room BBBBB.")
    ann.click("Play a bot")
    ann.status_is("Your move.")

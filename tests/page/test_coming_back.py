"""Lost networks, closed tabs, reloads and changed rules, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_logging_out import admin
from tests.page.test_rooms import in_mid_match
from tests.proxy import Proxy

ECHO = """
from twisted_games import Rules
class Echo(Rules, version={version}):
    name = "echo"
    perfect_information = True
    def setup(self): self.moves = []
    def legal_moves(self, seat): return ["ping", "pong"]
    def play(self, seat, move): self.moves.append(move)
    def view(self, seat): return {{"{label}": self.moves}}
"""


@pytest.fixture
def echo(serve, tmp_path):
    """A game in which one seat moves for ever, so that a double would count."""

    def rewrite(version=1, label="moves"):
        (tmp_path / "echo.py").write_text(ECHO.format(version=version, label=label))

    rewrite()
    flags = "--web", "0", "--store", "games.db", "--admin", "unix:admin.sock"
    server = serve("game", "echo.py", *flags, env={"PYTHONDONTWRITEBYTECODE": "1"})
    server.rewrite = rewrite
    return server


def face_bob(ann, server):
    ann.play_now()
    ann.sees("Waiting for an opponent")
    bob = Native(server.port, "Bob")
    bob.do("PLAY", "state")
    ann.status_is("Your move.")
    return bob


@pytest.mark.slow
@pytest.mark.parametrize("answers_only", [False, True], ids=["unsent", "unanswered"])
def test_what_is_done_while_the_network_is_lost_counts_once(echo, visit, answers_only):
    with Proxy(echo.ports["web"]) as proxy:
        ann = visit(proxy).on_a_phone()
        bob = face_bob(ann, echo)
        proxy.go_silent(answers_only)
        ann.click("ping")
        ann.sees("Your move, ping, is not sent yet.")
        expect(ann.page.locator("#banner")).to_be_visible()
        ann.is_usable("lost-network")
        ann.click("Chat")
        ann.enter("Message", "still here")
        proxy.come_back()
        expect(ann.page.get_by_role("log")).to_have_text(
            re.compile(r"^\S+: still here$")
        )
        ann.is_online()
        ann.click(re.compile("^Game"))
        ann.click("pong")
        bob.expect("state", step=2, view=[{"facts": {"moves": ["ping", "pong"]}}])
        assert sum(b"still here" in line for line in bob.transcript) == 1
        ann.forget_failed_connections()
        ann.page.close()


def test_a_move_that_has_been_seen_does_not_hold_up_the_next(echo, visit):
    ann, moves = visit(echo), []

    def without_pongs_after_a_move(page):
        def down(line):
            if not (moves and '"event":"pong"' in line):
                page.send(line)

        def up(line):
            moves.extend([line] * line.startswith("/AT"))
            server.send(line)

        server = page.connect_to_server()
        server.on_message(down)
        page.on_message(up)

    ann.page.route_web_socket("**/ws", without_pongs_after_a_move)
    ann.page.reload()
    _bob = face_bob(ann, echo)
    for move in "ping", "pong":
        ann.type_move(move)
        ann.sees(f"You played {move}.")
    assert moves == ["/AT 0 ping", "/AT 1 pong"]


@pytest.mark.slow
def test_a_closed_tab_finds_its_seat_and_the_other_sees_a_countdown(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann = visit(server)
    ann.give_name("Ann")
    ann.create_room()
    link = ann.page.get_by_label("Link to share").input_value()[-6:]
    bob = visit(server, link)
    ann.click("Start")
    for address, cell, answer in (link, "A1", "B1"), ("", "A2", "B2"):
        ann.status_is("Your move.")
        ann.page.close()
        bob.sees(re.compile(r"Ann is away. Seat kept for [01]:\d\d"))
        ann = visit(server, address, beside=ann)
        ann.cell(cell).click()
        bob.cell(answer).click()


@pytest.mark.slow
def test_a_second_tab_offers_to_play_there_or_as_someone_else(serve, visit):
    server = serve("tictactoe", "--web", "0")
    first, _bob = in_mid_match(server, visit)
    link = first.page.url[-6:]
    second = visit(server, link, beside=first)
    second.sees("You are playing in another tab")
    second.is_usable("second-tab")
    second.click("Play as someone else")
    second.sees("so you are watching")
    first.status_is("Your move.")
    second.leave()
    third = visit(server, link, beside=first)
    third.click("Play here")
    third.status_is("Your move.")
    first.sees("You are playing in another tab.")
    third.page.close()
    first.is_online()
    first.cell("A1").click()
    first.sees("You played A1.")


@pytest.mark.slow
def test_a_reload_shows_the_same_screen(serve, visit):
    server = serve("arcade", "--web", "0")
    bob, cat, dan = (Native(server.port, name) for name in ("Bob", "Cat", "Dan"))
    code = bob.do("CREATE hangman clock=0", "room")["room"]
    ann = visit(server, f"#{code}")
    bob.expect("room")
    for other in cat, dan:
        other.do(f"JOIN {code}", "room")
    bob.do("START", "state")
    bob.send("MOVE word wrong", "SAY oh no")
    ann.status_is("Your move.")
    cat.do("LEAVE", "left")
    ann.type_move("word wrong")
    ann.sees("You are out")
    ann.open_menu()
    expect(ann.button("Resign")).to_have_count(0)
    ann.close_menu()
    for then, news in (["SAY me now"], "me now"), (["RESIGN", "REMATCH"], "Dan wants"):
        dan.send(*then)
        ann.sees(news)
        before = ann.page.locator("main").inner_text()
        ann.page.reload()
        expect(ann.page.locator("main")).to_have_text(before, use_inner_text=True)
    assert {"out", "left", "wants a rematch"} <= {
        *ann.page.locator(".tag").all_inner_texts()
    }


def test_a_reload_keeps_the_queue_and_back_leaves_it(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann, bob = visit(server), Native(server.port)
    ann.play_now()
    expect(ann.page).to_have_url(re.compile("#play/tictactoe$"))
    ann.page.go_back()
    ann.is_in_the_lobby()
    bob.do("PLAY", "waiting")
    bob.do("LEAVE", "left")
    ann.page.go_forward()
    ann.sees("Waiting for an opponent")
    ann.page.reload()
    ann.sees("Waiting for an opponent")
    bob.do("PLAY", "start")
    ann.status_is("Your move.")


@pytest.mark.slow
def test_one_who_returns_too_late_is_told_why(serve, visit):
    server = serve("tictactoe", "--web", "0", "--grace", "0")
    ann, bob = in_mid_match(server, visit)
    link = ann.page.url[-6:]
    ann.page.close()
    bob.expect("end")
    ann = visit(server, link, beside=ann)
    ann.sees("While this page was away, you lost your match")
    ann.is_usable("too-late")
    ann.click("Replay")
    ann.sees("Step 0 of 2.")


@pytest.mark.slow
def test_a_match_goes_on_when_redrawn_and_waits_when_set_aside(echo, visit):
    ann = visit(echo)
    face_bob(ann, echo)
    ann.click("ping")
    ann.sees("You played ping.")
    for version, news in (
        (1, "has been updated"),
        (2, "is set aside"),
        (1, "Your move."),
    ):
        echo.kill()
        echo.rewrite(version, "so far")
        echo.start_again()
        ann.sees(news)
        if version == 2:
            ann.page.reload()
            ann.sees(news)
            ann.is_usable("set-aside")
    ann.click("pong")
    expect(ann.page.locator(".facts")).to_have_text("so farping pong")
    ann.forget_failed_connections()


def test_a_tab_that_is_already_open_finds_a_closed_tabs_seat(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann, _ = in_mid_match(server, visit)
    other, link = visit(server, "#replay/none", beside=ann), ann.page.url
    other.sees("No finished match")
    ann.page.close()
    other.page.goto(link)
    other.status_is("Your move.")


@pytest.mark.slow
def test_a_play_whose_answer_is_lost_still_waits(serve, visit):
    server = serve("tictactoe", "--web", "0")
    with Proxy(server.ports["web"]) as proxy:
        ann = visit(proxy)
        proxy.go_silent(answers_only=True)
        ann.play_now()
        proxy.come_back()
        ann.sees("Waiting for an opponent")
        Native(server.port).do("PLAY", "start")
        ann.status_is("Your move.")
        ann.page.close()


@pytest.mark.slow
def test_a_line_that_outlived_its_seat_is_shown_as_not_sent(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    with Proxy(server.ports["web"]) as proxy:
        ann = visit(proxy, "#" + bob.do("CREATE", "room")["room"])
        ann.sees("Waiting for Bob")
        token = ann.page.evaluate("sessionStorage.token")
        proxy.go_silent()
        ann.enter("Message", "one moment")
        Native(server.port).resume(token).do("QUIT", "bye")
        proxy.come_back()
        ann.sees("this was not sent: one moment")
        ann.page.close()


@pytest.mark.slow
def test_a_saved_seat_comes_before_a_saved_spectator(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann, _ = in_mid_match(server, visit)
    link = ann.page.url[-6:]
    watcher = visit(server, link, beside=ann)
    watcher.click("Play as someone else")
    watcher.sees("so you are watching")
    ann.page.close()
    watcher.page.close()
    visit(server, link, beside=ann).status_is("Your move.")


@pytest.mark.slow
def test_an_invitation_in_a_new_tab_has_ones_name_and_ones_kick(serve, visit):
    server = serve("tictactoe", "--web", "0")
    idle, bob = visit(server), Native(server.port, "Bob")
    idle.enter("Your name", "Lee")
    expect(idle.page.locator("#me")).to_have_text("Lee")
    link = "#" + bob.do("CREATE", "room")["room"]
    lee = visit(server, link, beside=idle)
    bob.expect("room", players=["Bob", "Lee"])
    bob.send("KICK Lee")
    lee.sees("sent you out")
    lee.create_room()  # So that the next tab is a new guest.
    expect(lee.page.get_by_label("Link to share")).to_be_visible()
    visit(server, link, beside=idle).sees("The host of that room sent you out.")


@pytest.mark.slow
def test_a_match_that_is_back_is_shown_to_one_who_has_begun_another(echo, visit):
    ann = visit(echo)
    face_bob(ann, echo)
    code = ann.page.url[-5:]
    for version in 2, 1:
        echo.kill()
        echo.rewrite(version)
        echo.start_again()
        if version == 2:
            ann.create_room()
            ann.status_is("Waiting for more players.")
    ann.sees("Your match that was set aside is back.")
    ann.status_is("Your move.")
    assert ann.page.url.endswith(code)

    admin(echo, "ANNOUNCE The old rules are back.")
    ann.sees("The old rules are back.")
    expect(ann.button("Open it")).to_be_visible()
    ann.forget_failed_connections()


@pytest.mark.slow
def test_a_reload_says_what_it_may_have_lost(echo, visit):
    with Proxy(echo.ports["web"]) as proxy:
        ann = visit(proxy)
        _bob = face_bob(ann, echo)
        proxy.go_silent()
        ann.click("ping")
        ann.sees("What you did will be sent.")
        ann.page.goto("about:blank")
        proxy.reset()
        ann.page.go_back()
        ann.sees("This may not have been sent: ping")
        ann.forget_failed_connections()
        ann.page.close()

"""The shelf of games, a game's screen and the queue, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.in_the_lobby import CLOCKS
from tests.page.test_accounts import PASSWORD, log_in
from tests.page.test_getting_about import code_in_address
from tests.processes import EXAMPLES
from tests.proxy import Proxy

WAYS = "Play with a friend", "Play the computer", "Play whoever comes"

RACE = """
from twisted_games import Rules


class Race(Rules):
    name = "race"
    title = "Race"
    choices = {"laps": ("3", "5"), "track": ("oval",)}

    def setup(self):
        pass

    def legal_moves(self, seat):
        return ["go"]

    def play(self, seat, move):
        self.finish([seat])

    def view(self, seat):
        return ["On your marks."]
"""


@pytest.fixture
def race_file(tmp_path):
    (tmp_path / "race.py").write_text(RACE)
    return "race.py"


@pytest.fixture
def arcade(serve, race_file):
    return serve("arcade", EXAMPLES / "hearts.py", race_file, "--web", "0")


@pytest.fixture
def race(serve, race_file):
    return serve("game", race_file, "--web", "0")


def tile(tab, title):
    return tab.page.locator("#shelf > li", has=tab.button(title))


def tap_without_scrolling(tab, target):
    expect(target).to_be_in_viewport(ratio=1)
    target.tap()
    assert tab.page.evaluate("scrollY") == 0


def record_commands(tab):
    """Reload the page, and give a list that grows by each line that it then sends."""
    sent = []
    tab.page.on("websocket", lambda socket: socket.on("framesent", sent.append))
    tab.page.reload()
    return sent


# The shelf


@pytest.mark.slow
def test_a_friends_link_is_three_taps_away_and_seats_them_with_no_more(arcade, visit):
    ann = visit(arcade, touch=True).on_a_phone()
    ann.page.evaluate("navigator.share = async ({url}) => { window.shared = url; }; 0")
    tap_without_scrolling(ann, ann.button("Tic-tac-toe"))
    tap_without_scrolling(ann, ann.button("Play with a friend"))
    tap_without_scrolling(ann, ann.button(re.compile("^Share")))
    link = ann.page.evaluate("window.shared")
    assert link == ann.page.url
    assert Native(arcade.port).do("ROOMS", "rooms")["rooms"] == []

    friend = visit(arcade, link[link.index("#") :], touch=True).on_a_phone()
    ann.click("Start")
    ann.cell("B2").click()
    friend.status_is("Your move.")


def test_a_tile_shows_its_games_board_or_hand_or_else_its_initials(arcade, visit):
    ann = visit(arcade)
    expect(tile(ann, "Tic-tac-toe").locator(".board tbody button")).to_have_count(9)
    expect(tile(ann, "Tic-tac-toe").locator(".cross")).to_have_count(3)
    expect(tile(ann, "Hangman").locator(".canvas")).to_be_visible()
    expect(tile(ann, "Hearts").locator(".playing-card")).to_have_count(5)
    expect(tile(ann, "Hearts")).to_contain_text("4 players")
    expect(tile(ann, "Race").locator(".cover")).to_have_text("R")


def test_the_keyboard_and_screen_readers_pass_over_the_pictures(arcade, visit):
    ann = visit(arcade)
    expect(tile(ann, "Tic-tac-toe").locator(".board")).to_be_visible()
    expect(ann.page.locator("#shelf").get_by_role("button")).to_have_count(0)
    ann.button("Hangman").focus()
    for title in "Tic-tac-toe", "Hearts":
        ann.page.keyboard.press("Tab")
        expect(ann.button(title)).to_be_focused()
    ann.page.keyboard.press("Enter")
    expect(ann.page.get_by_role("heading", name="Hearts")).to_be_focused()


@pytest.mark.slow
def test_the_shelf_a_games_screen_and_the_queue_are_usable(arcade, visit):
    bob, cat = Native(arcade.port, "W" * 24), Native(arcade.port, "Cat")
    bob.do("CREATE hearts", "room")
    cat.do("PLAY hearts", "waiting")
    ann = visit(arcade)
    ann.sees("2 waiting")
    ann.is_usable("shelf")
    ann.choose_game("Hearts")
    ann.open_settings()
    ann.is_usable("game")
    ann.play_now()
    ann.sees("Waiting for players")
    ann.is_usable("queue-of-four")


@pytest.mark.slow
def test_the_shelf_shows_who_is_here_and_one_tap_joins_them(arcade, visit):
    bob, cat = Native(arcade.port, "Bob"), Native(arcade.port, "Cat")
    bob.do("PLAY tictactoe", "waiting")
    code = cat.do("CREATE hearts", "room")["room"]
    ann = visit(arcade)
    ann.sees("3 online")
    expect(tile(ann, "Tic-tac-toe").locator(".tag")).to_have_text("1 waiting")
    expect(tile(ann, "Hearts").locator(".tag")).to_have_text("1 waiting")
    expect(tile(ann, "Race").locator(".tag")).to_have_count(0)
    ann.click("Join the queue for Tic-tac-toe")
    ann.status_is("Waiting for Bob.")
    visit(arcade).click(f"Join {code}")
    assert len(cat.expect("room")["players"]) == 2


@pytest.mark.slow
def test_a_double_tap_presses_nothing_on_the_next_screen(arcade, visit):
    ann = visit(arcade, touch=True).on_a_phone()
    ann.double_tap(tile(ann, "Hearts"))
    expect(ann.page).to_have_url(re.compile("#game/hearts$"))

    # The first tile comes to lie under the link's lower edge.
    ann.centre(ann.button("All games"))
    box = ann.button("All games").bounding_box()
    lower_edge = box["x"] + box["width"] / 2, box["y"] + box["height"] - 2
    ann.page.touchscreen.tap(*lower_edge)
    ann.page.wait_for_timeout(150)  # The gap between the taps of a double tap.
    ann.page.touchscreen.tap(*lower_edge)
    expect(ann.page.locator("#shield")).to_be_hidden()
    assert ann.page.url.endswith("/")
    assert tile(ann, "Guess the Number").bounding_box()["y"] < lower_edge[1]
    assert Native(arcade.port).do("ROOMS", "rooms").get("queues", []) == []
    expect(ann.page.locator("#reminders")).to_have_text("")


def test_a_server_with_one_game_opens_on_that_game(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0"))
    for way in WAYS:
        expect(ann.button(way)).to_be_visible()
    ann.sees("1 online")
    expect(ann.button("All games")).to_have_count(0)
    ann.click("Finished matches")
    expect(ann.page).to_have_url(re.compile("#history$"))


# A game's screen


def test_the_three_ways_to_play_are_in_view_on_the_smallest_phones(arcade, visit):
    ann = visit(arcade, "#game/hearts")
    for width, height in (320, 560), (740, 340):
        ann.page.set_viewport_size({"width": width, "height": height})
        ways = [ann.page.locator(".way", has=ann.button(way)) for way in WAYS]
        for control in *ways, ann.page.get_by_label("Bot level"):
            expect(control).to_be_in_viewport(ratio=1)


def test_a_game_offers_only_the_ways_that_it_can_be_played(arcade, visit):
    ann = visit(arcade, "#game/guessgame")
    expect(ann.page.locator("#ways button")).to_have_text(["Play"])
    expect(ann.page.get_by_text("Clock")).to_have_count(0)
    ann.choose_game("Hangman")
    expect(ann.page.locator("#ways button").last).to_have_text("Play on your own")


def test_a_game_says_what_it_is_and_links_to_its_standings(arcade, visit):
    ann = visit(arcade, "#game/hearts")
    ann.sees("Avoid taking hearts and the queen of spades.")
    ann.click("Rules")
    ann.sees("A heart is 1 point")
    ann.click("Close")
    ann.click("Best players")
    expect(ann.page).to_have_url(re.compile("#top/hearts$"))


@pytest.mark.slow
def test_a_link_to_a_game_that_is_gone_says_so(arcade, visit):
    ann = visit(arcade, "#game/croquet")
    ann.sees("This server has no game called croquet.")
    ann.click("All games")
    ann.is_in_the_lobby()


@pytest.mark.slow
def test_clocks_have_names_and_the_servers_own_is_among_them(serve, visit):
    server = serve("tictactoe", "--web", "0", "--move-time", "120")
    ann = visit(server)
    friend = ann.button("Play with a friend")
    expect(friend).to_have_accessible_description("Send a link · 2 minutes a move")
    clock = ann.page.get_by_role("combobox", name="Clock")
    expect(clock).to_be_hidden()
    ann.open_settings()
    names = {**CLOCKS, 120: "2 minutes a move"}
    expect(clock.locator("option")).to_have_text([names[key] for key in sorted(names)])
    clock.select_option("a day a move")
    ann.page.get_by_label("Listed publicly").check()
    ann.sees("The other ways to play always have 2 minutes a move.")
    expect(friend).to_have_accessible_description("Anyone may join · a day a move")
    friend.click()
    room = Native(server.port).do(f"JOIN {code_in_address(ann)}", "room")
    assert (room["clock"], room.get("private", False)) == (86400, False)


@pytest.mark.slow
def test_an_option_or_a_level_that_offers_no_choice_is_not_shown(race, visit):
    ann = visit(race)
    ann.choose_option("laps", "5")
    expect(ann.page.get_by_role("combobox")).to_have_count(2)  # The other is the clock.
    expect(ann.page.get_by_text("oval")).to_have_count(0)
    ann.play_now()
    ann.sees("laps: 5")
    Native(race.port).do("PLAY race laps=5", "start")


def test_the_computer_plays_at_the_level_beside_its_button(arcade, visit):
    ann = visit(arcade, "#game/tictactoe")
    sent = record_commands(ann)
    ann.page.get_by_label("Bot level").select_option("hard")
    ann.click("Play the computer")
    ann.status_is("Your move.")
    assert "BOT tictactoe hard" in sent


# Names


@pytest.mark.slow
def test_a_name_that_is_refused_is_explained_and_stops_no_match(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    ann = visit(server)
    ann.give_name("Bob")
    ann.play_now()
    ann.sees(re.compile(r"For now, you are guest-\d+\."))
    ann.sees("Waiting for an opponent")
    ann.enter("Your name", "Ann")
    expect(ann.page.locator("#me")).to_have_text("Ann")
    assert bob.do("PLAY", "start")["players"] == ["Ann", "Bob"]


@pytest.mark.slow
def test_saving_a_name_keeps_the_space_before_its_next_word(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0"))
    ann.enter("Your name", "Ann ")
    ann.page.wait_for_function("() => localStorage.name === 'Ann'")
    ann.page.keyboard.type("Lee")
    expect(ann.page.get_by_label("Your name")).to_have_value("Ann Lee")


# The queue


@pytest.mark.slow
def test_the_queue_counts_the_people_who_are_still_needed(arcade, visit):
    ann = visit(arcade, "#play/hearts")
    ann.sees("The match starts when 3 more people come.")
    others = [Native(arcade.port), Native(arcade.port)]
    for other in others:
        other.do("PLAY hearts", "waiting")
    ann.sees("The match starts when 1 more person comes.")


@pytest.mark.slow
def test_the_queue_offers_a_friend_with_the_same_options(race, visit):
    ann, bob = visit(race, "#play/race/laps=5"), Native(race.port, "Bob")
    ann.sees("Waiting for an opponent")
    ann.click("Play with a friend")
    code = code_in_address(ann)
    assert bob.do("ROOMS", "rooms").get("queues", []) == []
    assert bob.do(f"JOIN {code}", "room")["options"]["laps"] == "5"


def test_cancel_leaves_the_queue_for_the_games_screen(arcade, visit):
    ann = visit(arcade, "#play/hearts")
    ann.click("Cancel")
    expect(ann.button("Play whoever comes")).to_be_visible()
    expect(ann.page).to_have_url(re.compile("#game/hearts$"))
    assert Native(arcade.port).do("ROOMS", "rooms").get("queues", []) == []


@pytest.mark.slow
@pytest.mark.parametrize("choice", ["Cancel", *WAYS[:2]])
def test_a_lost_choice_in_the_queue_is_not_sent_into_its_match(serve, visit, choice):
    server = serve("tictactoe", "--web", "0")
    with Proxy(server.ports["web"]) as proxy:
        ann = visit(proxy)
        sent = record_commands(ann)
        ann.play_now()
        ann.sees("Waiting for an opponent")
        proxy.go_silent()
        ann.click(choice)
        bob = Native(server.port, "Bob")
        bob.do("PLAY", "state")
        proxy.reset()
        ann.cell("B2").click()
        bob.expect("state", last={"seat": 0, "move": "B2"})
        verbs = [line.split()[0] for line in sent]
        since_the_drop = set(verbs[verbs.index("RESUME", verbs.index("PLAY")) :])
        assert not since_the_drop & {"LEAVE", "/LEAVEQUEUE", "PLAY", "BOT", "CREATE"}
        ann.page.close()
    ann.forget_failed_connections()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choice", "address"),
    [("Cancel", "/$"), *((way, "#[A-Z]{5}$") for way in WAYS[:2])],
)
def test_a_lost_choice_in_the_queue_holds_if_nobody_came(serve, visit, choice, address):
    server = serve("tictactoe", "--web", "0")
    with Proxy(server.ports["web"]) as proxy:
        ann = visit(proxy)
        ann.play_now()
        ann.sees("Waiting for an opponent")
        proxy.go_silent()
        ann.click(choice)
        proxy.reset()
        expect(ann.button("Cancel")).to_be_hidden()
        ann.is_online()
        expect(ann.page).to_have_url(re.compile(address))
        assert Native(server.port).do("ROOMS", "rooms").get("queues", []) == []
        expect(ann.page.locator(".problem:not(:empty)")).to_have_count(0)
        ann.page.close()
    ann.forget_failed_connections()


# One's own games


@pytest.mark.slow
def test_ones_own_games_say_what_each_is_waiting_for(arcade, visit):
    bob = Native(arcade.port, "Bob")
    elsewhere = Native(arcade.port, "Ann")
    elsewhere.do(f"/REGISTER {PASSWORD}", "account")
    code = elsewhere.do("CREATE tictactoe clock=86400", "room")["room"]
    ann = visit(arcade, "#account")
    log_in(ann, "Ann")
    to_act_in, others = ann.page.locator("#own"), ann.page.locator("#own-other")

    expect(others).to_contain_text("Ann · waiting for more players")
    bob.do(f"JOIN {code}", "room")
    expect(to_act_in).to_contain_text("Ann, Bob · ready for you to start")
    assert to_act_in.bounding_box()["y"] < tile(ann, "Hangman").bounding_box()["y"]
    elsewhere.do("START", "state")
    expect(to_act_in).to_contain_text("Ann, Bob · your move · 2")
    elsewhere.do("RESIGN", "end")
    expect(others.locator(".quiet")).to_have_text("Ann, Bob · you lost")
    bob.do("REMATCH", "rematch")
    expect(to_act_in).to_contain_text("you lost · you are asked for a rematch")
    ann.is_usable("own-games")

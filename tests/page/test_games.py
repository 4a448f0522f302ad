"""Whole games in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Hangman, Native
from tests.processes import EXAMPLES
from tests.terminals import ssh_command


def face(tab, other, command="PLAY"):
    """Start a quick match, with the tab in seat 0."""
    tab.play_now()
    tab.sees("Waiting for an opponent")
    other.do(command, "state")


@pytest.mark.slow
def test_tic_tac_toe_by_clicks_against_a_tcp_client_and_its_replay(serve, visit):
    server = serve("arcade", "--web", "0")
    ann, bob = visit(server), Native(server.port, "Bob")
    ann.give_name("Ann")
    ann.play_now()
    ann.sees("Waiting for an opponent")
    ann.is_usable("queue")
    assert bob.do("PLAY tictactoe", "start")["players"] == ["Ann", "Bob"]
    for mine, theirs in ("A1", "B1"), ("B2", "A3"):
        ann.cell(mine).click()
        bob.expect("state", last={"seat": 0, "move": mine})
        bob.send(f"MOVE {theirs}")
        ann.sees(f"Bob played {theirs}.")
    ann.status_is("Your move.")
    expect(ann.page.get_by_role("timer")).to_have_text(re.compile(r"[45]:\d\d"))
    ann.type_move("b2")
    ann.sees("B2 is already taken.")
    ann.is_usable("tictactoe")
    ann.cell("C3").click()
    ann.status_is("You won!")
    assert bob.expect("end")["winners"] == [0]
    expect(ann.button(re.compile("#, marked"))).to_have_count(3)
    expect(ann.seat_of("Ann").locator(".cross")).to_be_visible()
    ann.is_usable("won")

    ann.click("Rematch")
    bob.expect("rematch")
    bob.do("REMATCH", "start", seat=0)
    ann.status_is("Waiting for Bob.")
    ann.resign()
    ann.status_is("Bob won.")
    ann.leave()
    bob.do("CREATE hangman", "room", game="hangman")
    expect(ann.button(re.compile("Join [A-Z]{5}"))).to_be_visible()
    ann.is_usable("lobby")
    ann.click("History")
    ann.click(re.compile("Replay Tic-tac-toe · Ann, Bob"))
    ann.sees("Step 0 of 5.")
    for _ in range(5):
        ann.click("Next")
    ann.sees("Step 5 of 5. Ann won.")
    ann.is_usable("replay")
    ann.click("Previous")
    expect(ann.cell("C3")).to_be_visible()
    expect(ann.cell("A3", "O")).to_be_visible()


def test_connect_four_is_played_by_a_click_anywhere_in_a_column_or_its_key(
    serve, visit
):
    server = serve("game", EXAMPLES / "connect_four.py", "--web", "0")
    ann, bob = visit(server), Native(server.port, "Bob")
    face(ann, bob)
    for turn in range(4):
        ann.step_is(2 * turn)
        if turn == 2:
            ann.page.keyboard.press("4")
        else:
            ann.cell("column 4, row 1").click()
        bob.expect("state", step=2 * turn + 1)
        if turn < 3:
            bob.do(f"MOVE {turn + 1}", "state")
    ann.status_is("You won!")
    expect(ann.cell("column 4, row 3", "X red, marked")).to_be_visible()
    ann.is_usable("connect4")


@pytest.mark.slow
def test_liars_dice_shows_own_dice_and_moves_as_buttons(serve, visit):
    server = serve("game", EXAMPLES / "liars_dice.py", "--web", "0")
    ann, bob = visit(server), Native(server.port, "Bob")
    ann.choose_option("dice", "2")
    face(ann, bob, "PLAY dice=2")
    own_dice = ann.page.get_by_role("group", name="Your dice").locator(".die")
    expect(own_dice).to_have_count(2)
    ann.status_is("Open the bidding.")
    ann.is_usable("liarsdice")
    state = bob.latest["state"]
    while state["to_move"]:
        move = state["moves"] and state["moves"][0]
        if state["to_move"] == [1]:
            bob.send(f"MOVE {move}")
        else:
            ann.page.locator("#view .open, #moves button").first.click()
        state = bob.expect("state", step=state["step"] + 1)
        if state["to_move"] == [0]:
            ann.status_is(re.compile("Open the bidding|Bid higher, or call liar"))
            ann.sees(state["notes"][-1])
    ann.status_is("You won!" if bob.expect("end")["winners"] == [0] else "Bob won.")
    ann.sees("loses a die.")
    ann.is_usable("liarsdice-end")


@pytest.mark.slow
def test_chess_takes_two_clicks_and_asks_which_promotion(serve, visit):
    server = serve("game", EXAMPLES / "chess_game.py", "--web", "0")
    ann, bob = visit(server), Native(server.port, "Bob")
    face(ann, bob)
    for mine, theirs in [
        ("a2a4", "b5"),
        ("a4b5", "h6"),
        ("b5b6", "h5"),
        ("b6c7", "h4"),
    ]:
        ann.cell(mine[:2], "♙").click()
        ann.button(re.compile(f"^{mine[2:]},")).click()
        bob.expect("state", last={"seat": 0, "move": mine})
        ann.step_is(bob.do(f"MOVE {theirs}", "state")["step"])
    ann.cell("c7", "♙").click()
    ann.is_usable("chess")
    ann.cell("b8", "♞").click()
    expect(ann.page.locator("#moves button")).to_have_count(4)
    ann.click("rook")
    expect(ann.cell("b8", "♖")).to_be_visible()


@pytest.mark.slow
def test_a_number_is_typed_into_its_field(serve, visit):
    ann = visit(serve("guessgame", "--web", "0"))
    expect(ann.button("Play the computer")).to_be_hidden()
    ann.play_now()
    low, high, attempts = 0, 500, 0
    facts = ann.page.locator(".facts dd")
    while low <= high:
        guess, attempts = (low + high) // 2, attempts + 1
        expect(ann.page.get_by_label("guess", exact=True)).to_be_focused()
        ann.enter("guess", str(guess))
        expect(facts.last).to_have_text(str(attempts))
        hint = facts.nth(1).inner_text()
        low = low if "lower" in hint else guess + 1
        high = high if "higher" in hint else guess - 1
    ann.status_is("You won!")
    ann.sees(f"Your best score: {attempts}.")
    earlier = ann.page.get_by_role("group", name=re.compile("Too")).get_by_role("img")
    expect(earlier).to_have_count(attempts - 1)
    ann.is_usable("guess")
    ann.click("Rematch")
    ann.status_is("Your move.")
    ann.sees(f"Your best score: {attempts}.")
    ann.resign()
    ann.sees(re.compile(r"The number was \d+\."))


def tab_to(tab, target):
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        tab.page.keyboard.press("Tab")
    raise AssertionError("Tab never reaches it")


@pytest.mark.slow
def test_a_match_against_a_bot_by_keyboard_alone(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0"))
    press = ann.page.keyboard.press
    tab_to(ann, ann.button("Play the computer"))
    press("Enter")
    tab_to(ann, ann.cell("A1"))
    for key in "ArrowDown", "ArrowRight", "Enter":
        press(key)
    ann.sees(re.compile(r"bot-\d+ played"))
    expect(ann.cell("B2", "#")).to_be_focused()

    tab_to(ann, ann.button("Menu"))
    press("Enter")
    tab_to(ann, ann.button("Resign"))
    press("Enter")
    ann.sees("You resigned.")
    expect(ann.page.locator("#menu")).to_be_hidden()


def test_a_whole_match_by_keyboard_from_the_first_screen_to_the_rematch(serve, visit):
    server = serve("arcade", "--web", "0")
    ann, bob = visit(server), Native(server.port, "Bob")

    def use(target):
        tab_to(ann, target)
        ann.page.keyboard.press("Enter")

    use(ann.page.locator("#shelf").get_by_role("link", name="Tic-tac-toe"))
    use(ann.button("Play with a friend"))
    code = ann.page.get_by_label("Link to share").input_value()[-5:]
    bob.do(f"JOIN {code}", "room")
    ann.sees("Every seat is taken")
    use(ann.button("Start"))
    use(ann.cell("A1"))
    for step, reply in (1, "B1"), (3, "B2"):
        bob.expect("state", step=step)
        bob.send(f"MOVE {reply}")
        ann.step_is(step + 1)
        ann.page.keyboard.press("ArrowRight")
        ann.page.keyboard.press("Space")
    ann.status_is("You won!")

    use(ann.button("Rematch"))
    bob.expect("rematch")
    bob.do("REMATCH", "start", seat=0)
    ann.status_is("Waiting for Bob.")


@pytest.mark.slow
def test_a_browser_ssh_and_the_hangman_protocol_share_a_match(
    serve, visit, terminal, words
):
    server = serve("hangman", *words, "--web", "0", "--ssh", "0")
    cat = Hangman(server.port, "Cat")
    room = cat.do(f"room create Fruit {cat.id} hard", "RoomCreated")["data"]["uid"]
    ann = visit(server)
    ann.give_name("Ann")
    ann.click(re.compile("Join [A-Z]{5}"))
    cat.expect("RoomChanged")
    ann.status_is("Waiting for Cat to start.")
    bob = terminal(*ssh_command(server.ports["ssh"], "Bob"))
    bob.answer(">", f"join {ann.page.url[-5:]}")
    assert cat.expect("RoomChanged")["data"]["players"] == ["Ann", "Bob", "Cat"]
    game = cat.do(f"room start_game {room} {cat.id}", "GameStarted")["data"]["uid"]
    cat.do(f"game guess_letter {game} {cat.id} z", "GameChanged")
    ann.click("N")
    ann.sees("Ann guessed N: right.")
    expect(ann.button("N")).to_be_disabled()
    ann.page.keyboard.press("e")
    ann.status_is("Waiting for Bob.")
    bob.answer(">", "say my turn")
    ann.sees("my turn")
    bob.answer(">", "x")
    bob.shows("Bob guessed X: wrong.")
    for event in "GameChanged", "GameChanged", "RoomMessageReceived", "GameChanged":
        cat.expect(event)
    cat.do(f"game guess_letter {game} {cat.id} q", "GameChanged")
    ann.status_is("Your move.")
    board = ann.page.get_by_role("img", name="word: _ _ N _ N _")
    expect(board).to_contain_text("Ann♥♥♡")
    expect(board.locator("circle")).to_be_visible()
    ann.is_usable("hangman")
    ann.enter("word", "banana")
    ann.status_is("You won!")
    bob.shows("Ann won.")
    assert cat.expect("GameFinished")["data"]["winner"] == "Ann"

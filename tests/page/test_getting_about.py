"""Addresses, taps and a phone's layout, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_games import face
from tests.processes import EXAMPLES


def code_in_address(tab):
    expect(tab.page).to_have_url(re.compile("#[A-Z]{5}$"))
    return tab.page.url[-5:]


@pytest.mark.slow
def test_every_screen_has_an_address_and_back_costs_no_match(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann, bob = visit(server), Native(server.port, "Bob")
    ann.create_room(private=True)
    code = code_in_address(ann)
    bob.do(f"JOIN {code}", "room")
    ann.click("Start")
    ann.status_is("Your move.")
    ann.page.go_back()
    ann.sees(f"Tic-tac-toe, room {code}: it is your move.")
    ann.is_usable("lobby-in-a-match")
    ann.page.go_forward()
    for mine, theirs in ("A1", "A2"), ("A3", "B2"), ("B1", "B3"), ("C2", "C1"):
        ann.cell(mine).click()
        bob.expect("state", last={"seat": 0, "move": mine})
        ann.step_is(bob.do(f"MOVE {theirs}", "state")["step"])
    ann.cell("C3").click()
    ann.status_is("It is a tie.")
    ann.click("Replay")
    ann.click("Next")
    expect(ann.page).to_have_url(re.compile(r"#replay/\w+/1$"))
    friend = visit(server, "#" + ann.page.url.partition("#")[2])
    friend.sees("Step 1 of 9.")
    friend.page.close()
    ann.page.go_back()
    ann.leave()
    ann.click("History")
    ann.sees("No match has finished yet.")
    ann.click("Mine")
    ann.sees("It is a tie.")
    server.kill()  # A new server has never heard of her, and her browser still has.
    server.start_again()
    ann.page.reload()
    ann.sees("It is a tie.")
    ann.forget_failed_connections()


def test_the_history_has_pages_and_a_replay_needs_no_name(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    bob.send(*["BOT easy", "RESIGN"] * 103)
    bob.do("PING", "pong")
    ann = visit(server)
    ann.give_name("Bob")
    ann.click("History")
    ann.sees("won by resignation.")
    ann.click("Older matches")
    expect(ann.page.locator("#history li")).to_have_count(103)
    ann.button(re.compile("^Replay")).last.click()
    ann.sees("Step 0 of 1.")


def test_a_double_tap_is_one_move(serve, visit):
    server = serve("game", EXAMPLES / "connect_four.py", "--web", "0")
    ann = visit(server).on_a_phone()
    ann.double_tap(ann.button("Play the computer"))
    ann.double_tap(ann.cell("column 4, row 1"))
    ann.resign()
    ann.sees("You resigned.")
    expect(ann.page.get_by_text("You played")).to_have_count(1)


@pytest.mark.slow
def test_enter_twice_is_one_guess_and_a_blank_one_is_explained(serve, visit):
    ann = visit(serve("guessgame", "--web", "0"))
    ann.play_now()
    ann.type_move("")
    ann.sees("Type a move first.")
    ann.type_move("600")
    expect(ann.page.get_by_label("Type a move")).to_have_value("600")
    ann.type_move("0")
    ann.sees("You played 0.")
    ann.page.keyboard.press("Enter")
    ann.leave()
    ann.click("History")
    ann.click(re.compile("^Replay"))
    ann.sees(re.compile("Step 0 of [12][.]"))


def test_a_double_click_on_kick_or_leave_is_one_action(serve, visit):
    server = serve("game", EXAMPLES / "liars_dice.py", "--web", "0")
    ann = visit(server)
    ann.create_room()
    code = code_in_address(ann)
    bob, cat = Native(server.port, "Bob"), Native(server.port, "Cat")
    for guest in bob, cat:
        guest.do(f"JOIN {code}", "room")
    ann.sees("Cat")
    ann.double_tap(ann.button("Kick Bob"))
    ann.click("Make host: Cat")
    cat.expect("room", host="Cat")
    ann.open_menu()
    ann.double_tap(ann.button("Leave"))
    cat.expect("room", players=["Cat"])
    ann.is_in_the_lobby()
    expect(ann.page.locator(".problem:not(:empty)")).to_have_count(0)


@pytest.mark.slow
def test_a_press_counts_and_keeps_its_focus_while_the_opponent_moves(serve, visit):
    server = serve("game", EXAMPLES / "rock_paper_scissors.py", "--web", "0")
    ann, bob = visit(server), Native(server.port, "Bob")
    face(ann, bob)
    place = ann.centre(ann.button("paper"))
    ann.page.mouse.down()
    bob.send("MOVE rock")
    ann.sees("Bob moved.")
    ann.page.mouse.up()
    ann.sees("takes the round: paper beats rock.")
    expect(ann.button("paper")).to_be_focused()
    assert ann.centre(ann.button("paper")) == place
    bob.send("RESIGN", "REMATCH")
    expect(ann.button("Rematch")).to_be_focused()
    ann.page.keyboard.press("Enter")
    moves = ann.page.get_by_role("group").filter(has=ann.button("rock")).last
    expect(moves).to_be_focused()
    ann.page.keyboard.press("Tab")
    expect(ann.button("rock")).to_be_focused()


@pytest.mark.slow
def test_a_phone_has_in_view_what_a_move_needs_and_signals_the_rest(serve, visit):
    server = serve("arcade", "--web", "0")
    bob = Native(server.port, "Bob")
    code = bob.do("CREATE hangman", "room")["room"]
    ann = visit(server, f"#{code}").on_a_phone()
    bob.expect("room")
    bob.do("START", "state")
    bob.send("RESIGN")
    place = ann.centre(ann.button("Z"))
    for letter in "EAZ":
        ann.double_tap(ann.button(letter))
        ann.sees(f"guessed {letter}")
    expect(ann.page.get_by_text("guessed")).to_have_count(3)
    box = ann.button("Z").bounding_box()
    assert (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) == place
    needed = (
        ".canvas",
        "#status",
        "#story li >> nth=-1",
        ".keyboard",
        "#form",
        "#menu-button",
    )
    for part in needed:
        expect(ann.page.locator(part)).to_be_in_viewport(ratio=0.99)
    bob.send("SAY good luck")
    ann.click("Chat 1 new")
    ann.sees("good luck")
    ann.is_usable("phone-chat")
    ann.click("Players")
    ann.is_usable("phone-players")


@pytest.mark.slow
def test_a_phone_counts_new_chat_on_a_second_visit_to_a_room(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    code = bob.do("CREATE", "room")["room"]
    ann = visit(server, f"#{code}").on_a_phone()
    bob.expect("room")
    bob.send("SAY hello", "SAY are you ready?")
    ann.click("Chat 2 new")
    ann.click("Game")
    ann.leave()
    ann.join_by_code(code)
    ann.status_is("Waiting for Bob to start.")
    bob.send("SAY welcome back")
    # Whoever enters a room is given its recent lines, which count as well.
    expect(ann.button("Chat 3 new")).to_be_visible()

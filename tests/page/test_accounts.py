"""Accounts, ratings and moderation, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.processes import run

PASSWORD = "correct horse"


def sign_up(tab, name):
    tab.click("Log in")
    tab.click("Sign up")
    tab.fill("Name", name)
    tab.enter("Password", PASSWORD)
    expect(tab.button(name)).to_be_visible()
    return tab


def log_in(tab, name, password=PASSWORD):
    tab.fill("Name", name)
    tab.enter("Password", password)


def start(host, guest, clock=None):
    host.choose_game("Tic-tac-toe")
    host.create_room(clock)
    code = host.page.get_by_label("Link to share").input_value()[-5:]
    guest.join_by_code(code)
    host.status_is("Start when everyone is here.")
    host.click("Start")
    host.status_is("Your move.")
    return code


def play(tabs, cells):
    for number, cell in enumerate(cells.split()):
        tabs[number % 2].status_is("Your move.")
        tabs[number % 2].cell(cell).click()


def admin(server, *words):
    done = run("twisted-games", "admin", "admin.sock", *words, cwd=server.folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_rated_match_and_a_slow_game_from_a_second_browser(serve, visit):
    server = serve("arcade", "--web", "0", "--store", "club.db")
    ann, bob = visit(server), visit(server)
    ann.click("Log in")
    ann.is_usable("log-in")
    ann.click("Sign up")
    ann.is_usable("sign-up")
    ann.click("Twisted Games")
    sign_up(ann, "Ann")
    sign_up(bob, "Bob")
    start(ann, bob)
    play([ann, bob], "A1 B1 A2 B2 A3")
    ann.sees(re.compile(r"Your rating: 11\d\d \(\+1\d\d\)"))
    bob.sees(re.compile(r"Your rating: 9\d\d \(−\d\d\)"))
    expect(bob.seat_of("Ann")).to_contain_text(re.compile(r"11\d\d \(\+1\d\d\)"))
    expect(bob.seat_of("Bob")).to_contain_text(re.compile(r"9\d\d \(−\d\d\)"))
    ann.is_usable("rated")
    bob.click("Standings")
    rows = bob.page.locator("#top tbody tr")
    expect(rows).to_have_text([re.compile("1Ann11"), re.compile("2Bob you9")])
    bob.is_usable("standings")
    bob.click("Ann")
    expect(bob.page.locator("#results tbody")).to_have_text(re.compile(r"11\d\d100$"))
    bob.is_usable("profile")
    bob.click("Leave")
    ann.leave()
    for tab in bob, ann:
        tab.click("Twisted Games")

    code = start(ann, bob, clock="86400")
    play([ann, bob], "B2 A1")
    ann.status_is("Your move.")
    ann.page.close()
    server.kill()
    server.start_again()
    phone = visit(server, "#account").on_a_phone()
    log_in(phone, "ann", "wrong password")
    phone.sees("The name or the password is wrong.")
    log_in(phone, "ann")
    expect(phone.page.locator("#own")).to_contain_text("Ann, Bob · your move · 2")
    expect(phone.page).to_have_title("Your move · Twisted Games")
    phone.is_usable("your-games")
    phone.click(f"Open {code}")
    phone.cell("C3").click()
    phone.open_menu()
    expect(phone.button("Later")).to_be_visible()
    bob.status_is("Your move.")
    expect(bob.button(re.compile("C3, #"))).to_be_visible()
    bob.forget_failed_connections()

    again = visit(server, beside=ann)
    expect(again.page.locator("#own-other")).to_contain_text("waiting for Bob")
    again.click(f"Open {code}")
    again.status_is("Waiting for Bob.")
    phone.sees("You are playing in another tab, or on another device.")
    stored = again.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert PASSWORD not in stored + server.output


def test_the_forms_are_what_a_password_manager_expects(serve, visit):
    tab = visit(serve("arcade", "--web", "0"), "#account")

    def purposes(*wanted):
        inputs = tab.page.locator("form[method=post]:has(button) input")
        expect(inputs.last).to_have_attribute("autocomplete", wanted[-1])
        found = inputs.evaluate_all("all => all.map(i => [i.autocomplete, i.type])")
        kinds = ["password" if "password" in word else "text" for word in wanted]
        assert found == [*map(list, zip(wanted, kinds, strict=True))]

    purposes("username", "current-password")
    tab.click("Sign up")
    purposes("username", "new-password")
    tab.click("Twisted Games")
    sign_up(tab, "Ann").click("Ann")
    tab.sees("No rated match yet.")
    purposes("username", "current-password", "new-password")
    tab.is_usable("account")


@pytest.mark.slow
def test_a_new_password_logs_out_other_browsers_and_keeps_a_slow_seat(serve, visit):
    server = serve("arcade", "--web", "0")
    ann, other = sign_up(visit(server), "Ann"), visit(server, "#account")
    log_in(other, "Ann")
    beside = visit(server, beside=ann)
    expect(other.button("Ann")).to_be_visible()
    code = start(ann, visit(server), clock="3600")
    ann.click("Ann")
    ann.fill("Old password", "wrong password")
    ann.enter("New password", "battery staple")
    ann.sees("The old password is wrong.")
    ann.fill("Old password", PASSWORD)
    ann.enter("New password", "battery staple")
    ann.sees("It is changed.")
    other.sees("You are logged out.")
    other.page.reload()
    expect(other.button("Log in")).to_be_visible()
    expect(beside.page.locator("#own")).to_contain_text(code)

    ann.click("Log out")
    ann.is_in_the_lobby()
    for tab in ann, beside:
        expect(tab.button("Log in")).to_be_visible()
    assert "key-" not in ann.page.evaluate("JSON.stringify(localStorage)")
    other.page.goto(f"{other.page.url}#{code}")
    other.status_is("Waiting for Ann.")
    other.click("Log in")
    log_in(other, "Ann", "battery staple")
    other.status_is("Your move.")


@pytest.mark.slow
def test_notices_stand_apart_once_each_and_only_while_they_are_true(serve, visit):
    server = serve("arcade", "--web", "0", "--admin", "unix:admin.sock")
    ann = sign_up(visit(server), "Ann")
    ann.create_room()
    ann.status_is("Waiting for more players.")
    for _ in range(2):
        admin(server, "announce", "Pizza")
    password = re.search(r"\w{4}-\w{4}-\w{4}", admin(server, "reset", "Ann"))[0]
    ann.sees("You are logged out.")
    notices, news = ann.page.locator("#banner span"), "From the server's host: Pizza"
    assert notices.inner_text() == f"{news}\nYou are logged out."
    ann.click("Log in")
    log_in(ann, "Ann", password)
    expect(notices).to_have_text(news)


@pytest.mark.slow
def test_the_hosts_words_and_deeds_reach_the_page(serve, visit):
    server = serve("arcade", "--web", "0", "--admin", "unix:admin.sock")
    ann, bob = sign_up(visit(server), "Ann"), sign_up(visit(server), "Bob")
    admin(server, "announce", "<b>Pizza</b> at six")
    ann.sees("From the server's host: <b>Pizza</b> at six")
    for tab in ann, bob:
        tab.click("OK")
    start(ann, bob)
    admin(server, "ban", "bob")
    bob.sees("The server's host has banned you.")
    expect(bob.button("Try again")).to_be_visible()
    ann.status_is("You won!")
    admin(server, "forget", "bob")
    ann.click("History")
    ann.sees("Ann, (deleted)")
    ann.click(re.compile("Replay Tic"))
    ann.sees("A player's account was deleted")
    assert Native(server.port).do("NAME Bob", "named")["name"] == "Bob"


def test_every_form_answers_a_password_of_spaces_with_the_rule(serve, visit):
    ann, spaces = visit(serve("tictactoe", "--web", "0"), "#account"), " " * 8
    rule = "A password has 8 characters or more, not counting spaces"
    log_in(ann, "Ann", spaces)
    ann.sees(rule)
    ann.click("Sign up")
    expect(ann.button("Log in to it")).to_be_visible()
    log_in(ann, " ")
    ann.sees("Enter a name.")
    log_in(ann, "Ann", spaces)
    ann.sees(rule)
    log_in(ann, "Ann")
    ann.click("Ann")
    ann.fill("Old password", PASSWORD)
    ann.enter("New password", spaces)
    ann.sees(rule)

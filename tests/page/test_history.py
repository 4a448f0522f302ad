"""The history, a guest's own matches, and the links that lead to them."""

import re
import shlex

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_logging_out import admin
from tests.page.test_rooms import in_mid_match
from tests.page.test_story import against_bob
from tests.processes import EXAMPLES
from tests.tournaments import FIRST, play, write

TOP = "element => Math.round(element.getBoundingClientRect().top)"


def rows(tab):
    return tab.page.locator("#history li")


def resign_to_bots(server, name, count=1, game="tictactoe"):
    player = Native(server.port, name)
    player.send(*[f"BOT {game} easy", "RESIGN"] * count)
    player.do("PING", "pong")
    return player


@pytest.fixture
def server(serve):
    return serve("arcade", "--web", "0")


def test_a_phone_shows_many_matches_at_once_and_loads_older_ones(server, visit):
    resign_to_bots(server, "Bob", 103)
    ann = visit(server, "#history").on_a_phone()
    expect(rows(ann)).to_have_count(100)
    expect(rows(ann).first).to_contain_text("won by resignation.")
    expect(rows(ann).nth(7)).to_be_in_viewport(ratio=1)
    ann.click("Older matches")
    expect(rows(ann)).to_have_count(103)
    ann.sees("103 matches.")
    expect(ann.button("Older matches")).to_have_count(0)


def test_the_history_is_filtered_by_a_whole_name_and_by_game(server, visit):
    resign_to_bots(server, "Bob", 2)
    cat = resign_to_bots(server, "Bob Cat")
    cat.send("PLAY guessgame")
    cat.do("RESIGN", "end")
    ann = visit(server, "#history")
    expect(rows(ann)).to_have_count(4)
    expect(ann.page.locator("datalist option[value='Bob Cat']")).to_be_attached()

    ann.enter("Player", "bob cat")
    expect(ann.page).to_have_url(re.compile("#history/bob%20cat$"))
    expect(rows(ann).locator(".outcome")).to_have_text(["Lost", "Lost"])
    ann.is_usable("history")
    ann.page.get_by_label("Game", exact=True).select_option("Tic-tac-toe")
    expect(rows(ann)).to_have_count(1)
    ann.enter("Player", "Bo")
    ann.sees("No public match of this game was played under exactly that name.")
    ann.sees("Private matches, such as yours with a friend, are only under Mine.")
    ann.page.go_back()
    expect(ann.page.get_by_label("Player")).to_have_value("bob cat")
    ann.fill("Player", "")
    expect(rows(ann)).to_have_count(3)


def test_a_name_in_the_address_is_only_text_and_no_command(server, visit):
    ann = visit(server, "#history/%3Cb%3EBob%0ANAME%20Eve")
    expect(ann.page.locator("#screen-title")).to_have_text("Matches of <b>Bob NAME Eve")
    expect(ann.page.locator(".list-end")).not_to_contain_text("Loading")
    expect(ann.page.locator("header")).not_to_contain_text("Eve")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["the browser's button", "the page's link"])
def test_back_from_a_replay_returns_to_the_same_place(server, visit, way):
    resign_to_bots(server, "Bob", 130)
    ann = visit(server, "#history/Bob").on_a_phone()
    ann.page.get_by_label("Game", exact=True).select_option("Tic-tac-toe")
    ann.click("Older matches")
    link = rows(ann).nth(110).get_by_role("link")
    link.scroll_into_view_if_needed()
    top = link.evaluate(TOP)
    link.click()
    ann.click("Next")
    expect(ann.page).to_have_url(re.compile("/1$"))
    if way == "the page's link":
        ann.click("Back to the list")
    else:
        ann.page.go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    assert link.evaluate(TOP) == top
    expect(ann.page).to_have_url(re.compile("#history/Bob$"))
    expect(ann.page.get_by_label("Game", exact=True)).to_have_value("tictactoe")


@pytest.mark.slow
def test_mine_says_won_or_lost_and_has_a_match_that_was_left(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann = visit(server)
    bob = against_bob(ann, server)
    bob.do("RESIGN", "end")
    bob.do("REMATCH", "rematch")
    ann.click("Rematch")
    ann.status_is("Waiting for Bob.")
    ann.leave()
    bob.expect("end")
    ann.click("History")
    ann.click("Mine")
    expect(rows(ann).locator(".outcome")).to_have_text(["Lost", "Won"])
    expect(rows(ann).first).to_contain_text("by forfeit")
    expect(ann.button(re.compile("^Replay Tic-tac-toe · Ann, Bob Won"))).to_be_visible()
    ann.is_usable("mine")


@pytest.mark.slow
def test_a_match_that_the_host_closed_is_not_called_lost(serve, visit):
    server = serve("tictactoe", "--web", "0", "--admin", "unix:admin.sock")
    ann, _bob = in_mid_match(server, visit)
    admin(server, f"CLOSE {ann.page.url[-5:]}")
    ann.is_in_the_lobby()
    ann.click("History")
    ann.click("Mine")
    expect(rows(ann)).to_have_count(1)
    expect(rows(ann)).not_to_contain_text("Lost")


@pytest.mark.slow
def test_mine_has_a_private_match_that_was_lost_by_absence(serve, visit):
    server = serve("tictactoe", "--web", "0", "--grace", "0.2")
    bob = Native(server.port, "Bob")
    code = bob.do("CREATE private", "room")["room"]
    ann = visit(server, f"#{code}")
    bob.expect("room")
    bob.do("START", "state")
    bob.do("MOVE A1", "state")
    ann.status_is("Your move.")
    ann.page.close()
    assert bob.expect("end")["winners"] == [0]

    later = visit(server, beside=ann)
    later.sees(f"you lost your match in room {code}")
    later.click("History")
    later.click("Mine")
    expect(rows(later).locator(".outcome")).to_have_text(["Lost"])
    rows(later).get_by_role("link").click()
    later.sees("Bob won")


@pytest.mark.slow
def test_begun_matches_are_bounded_and_wiped_at_a_log_out(server, visit):
    ann = visit(server)
    count = ann.page.evaluate(
        """async () => {
          const { begunMatches, storeBegun } = await import("./guest_matches.js");
          for (let number = 0; number < 50; number++) storeBegun(`lost${number}`, 0);
          return begunMatches().length;
        }"""
    )
    assert count == 20
    ann.click("History")
    ann.click("Mine")
    ann.sees("You have not finished a match yet.")
    ann.page.evaluate("import('./storage.js').then((storage) => storage.logOut())")
    assert "lost49" not in ann.page.evaluate("JSON.stringify(localStorage)")


@pytest.mark.slow
def test_the_standings_lead_to_a_profile_and_that_to_its_matches(serve, visit):
    server = serve("tictactoe", "--web", "0")
    zoe, yan = players = [Native(server.port, name) for name in ("Zoe", "Yan")]
    for player in players:
        player.do("/REGISTER correct horse", "account")
    zoe.do("PLAY", "waiting")
    yan.do("PLAY", "state")
    zoe.do("MOVE A1", "state", step=1)
    yan.do("MOVE A2", "state", step=2)
    yan.do("RESIGN", "end")
    ann = visit(server, "#top/tictactoe")
    ann.click("Zoe")
    expect(ann.page.locator(".totals dd")).to_have_text(["1", "0", "0"])
    ann.is_usable("profile")
    ann.click("Replays")
    expect(rows(ann).locator(".outcome")).to_have_text(["Won"])


@pytest.mark.slow
def test_the_links_in_a_tournaments_report_open(serve, visit, tmp_path):
    entrants = {"Zoë O'Neil Jr..py": FIRST, "<b>#1.py": "def choose(state): pass"}
    files = write(tmp_path, entrants)
    report = play(tmp_path, EXAMPLES / "connect_four.py", *files, "easy").stdout
    command = shlex.split(report.splitlines()[-3])
    server = serve(*command[2:-1], "0")
    links = re.findall(r"http://127.0.0.1:8000/(#\w+/\S+)", report)
    lists = [link for link in links if link.startswith("#history/")]
    replays = [link for link in links if link.startswith("#replay/")]
    assert (len(lists), len(replays)) == (3, 2)
    for link in lists:
        expect(rows(visit(server, link)).locator(".outcome")).to_have_count(4)
    for link in replays:
        teacher = visit(server, link)
        teacher.click("Last")
        teacher.sees(re.compile(r"Step (\d+) of \1\."))

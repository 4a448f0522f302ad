"""The screens in the README's picture draw. With SCREENSHOTS, it is redrawn."""

import os
from base64 import b64encode
from random import Random

import pytest
from playwright.sync_api import expect

from tests.clients import WebSocket, seat_all, take_turns
from tests.processes import EXAMPLES

NAMES = "Ann", "Bob", "Cat", "Dan"
OPENING = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5 c2c3 g8f6"


def mover(players):
    return players[players[0].latest["state"]["to_move"][0]]


def bet_on_the_flop(players):
    take_turns(players, ["raise to 12", "call", "fold", "call", "check", "bet 20"])


def race_for_a_while(players):
    luck = Random(0)
    for _ in range(70):
        take_turns(players, [luck.choice(mover(players).latest["state"]["moves"])])


def open_at_chess(players):
    take_turns(players, OPENING)


def first_screen(serve, visit):
    """The shelf of a club, where somebody waits for a match, as a PNG."""
    games = "chess_game", "hearts", "ludo", "connect_four", "go", "holdem"
    files = [EXAMPLES / f"{game}.py" for game in games]
    server = serve("game", *files, "--web", "0", "--title", "Games night")
    waiting = WebSocket(server.ports["web"], "Bob")
    waiting.do("PLAY connect4", "waiting")
    tab = visit(server).on_a_phone()
    expect(tab.page.locator(".cover").first.locator("img").first).to_be_visible()
    tab.page.wait_for_load_state("networkidle")
    return tab.page.screenshot(animations="disabled")


def phone_screen(tab, server, code, player, scheme):
    """What this player sees on a phone, as a PNG."""
    tab.page.emulate_media(color_scheme=scheme)
    tab.page.add_init_script(f"sessionStorage.token = '{player.token}'")
    tab.page.goto(f"http://127.0.0.1:{server.ports['web']}/?again#{code}")
    tab.step_is(player.latest["state"]["step"])
    expect(tab.page.locator("#view .piece").first).to_be_visible()
    tab.page.wait_for_load_state("networkidle")
    return tab.page.screenshot(animations="disabled")


@pytest.mark.slow
def test_the_first_screen_and_some_matches(serve, visit):
    screens = [first_screen(serve, visit)]
    for command, size, play, scheme in [
        (["game", EXAMPLES / "chess_game.py"], 2, open_at_chess, "dark"),
        (["game", EXAMPLES / "ludo.py"], 4, race_for_a_while, "light"),
        (["game", EXAMPLES / "holdem.py"], 4, bet_on_the_flop, "dark"),
    ]:
        server = serve(*command, "--web", "0")
        players = [WebSocket(server.ports["web"], name) for name in NAMES[:size]]
        code = seat_all(players)
        play(players)
        tab = visit(server).on_a_phone()
        screens.append(phone_screen(tab, server, code, mover(players), scheme))

    if folder := os.environ.get("SCREENSHOTS"):
        sheet = tab.page.context.new_page()
        sheet.set_viewport_size({"width": 1500, "height": 640})
        images = "".join(
            f'<img src="data:image/png;base64,{b64encode(screen).decode()}">'
            for screen in screens
        )
        sheet.set_content(
            f'<div style="display: flex; gap: 8px; float: left">{images}</div>'
        )
        sheet.locator("div").screenshot(path=f"{folder}/games.png")

"""Ratings, draws, absences and who hears chat, in Chromium at a phone's width."""

import re

import pytest
from playwright.sync_api import expect

from tests.clients import Native
from tests.page.test_accounts import PASSWORD, log_in, sign_up
from tests.plot import PLOT
from tests.processes import EXAMPLES
from tests.proxy import Proxy

CHAT = re.compile("^Chat")


def member(server, name):
    player = Native(server.port, name)
    player.do(f"/REGISTER {PASSWORD}", "account")
    return player


def seated(visit, server, host, name="Ann", create="CREATE"):
    """A phone that has followed the link to the host's new room."""
    code = host.do(create, "room")["room"]
    tab = visit(server, f"#{code}").on_a_phone()
    tab.enter("Play as", name)
    host.expect("room", players=[host.latest["room"]["host"], name])
    return tab, code


def chat_heard_by(player):
    return [event["text"] for event in player.news() if event["event"] == "chat"]


@pytest.mark.slow
def test_chess_is_drawn_by_agreement(serve, visit):
    server = serve("game", EXAMPLES / "chess_game.py", "--web", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob)
    bob.do("START", "state")
    ann.sees("Not rated: a guest plays.")
    ann.choose_from_menu("Offer draw")
    bob.expect("draw", asked=["Ann"])
    ann.sees("You have offered a draw.")
    ann.open_menu()
    expect(ann.button("Draw offered")).to_be_disabled()
    bob.do("MOVE e2e4", "draw", asked=[])
    expect(ann.button("Offer draw")).to_be_visible()
    ann.close_menu()
    ann.type_move("e7e5")
    bob.expect("state", step=2)
    bob.send("/DRAW")
    ann.sees("Bob offers a draw.")
    ann.is_usable("draw-offered")
    ann.click("Accept")
    bob.expect("end", reason="agreed", tie=True)

    for _ in "live", "reloaded":
        ann.status_is("Drawn by agreement.")
        expect(ann.page.locator("#story li")).to_have_count(2)
        ann.page.reload()
    ann.click("Replay")
    ann.click("Next")
    ann.click("Next")
    ann.sees("Step 2 of 2. Drawn by agreement.")
    expect(ann.page.locator(".replay-moves")).to_contain_text("Ann played")
    ann.click("Back to the room")
    ann.leave()
    ann.click("History")
    expect(ann.page.locator("#history")).to_contain_text("Drawn by agreement.")


@pytest.mark.slow
def test_a_draw_on_time_is_told_as_a_tie(serve, visit, tmp_path):
    (tmp_path / "even.py").write_text(
        "from twisted_games import Rules\n"
        "class Even(Rules):\n"
        "    name = 'even'\n"
        "    def setup(self): pass\n"
        "    def legal_moves(self, seat): return ['go']\n"
        "    def play(self, seat, move): self.next_turn()\n"
        "    def view(self, seat): return 'Even'\n"
        "    def on_out_of_time(self, seat): self.finish()\n"
    )
    server = serve("game", "even.py", "--web", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob, create="CREATE clock=0.2")
    ann.sees("Not rated: it needs a clock of 5 seconds or more.")
    bob.send("START")
    ann.status_is("It is a tie.")
    expect(ann.page.locator("#story")).to_have_text("Bob ran out of time.")
    ann.leave()
    ann.click("History")
    ann.sees("It is a tie. It ended on time.")


@pytest.mark.slow
def test_there_is_no_draw_against_a_bot(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0")).on_a_phone()
    ann.play_computer()
    ann.sees("Not rated: a bot plays.")
    expect(ann.page.locator("#draw")).to_have_count(0)


@pytest.fixture
def plot(serve, tmp_path):
    (tmp_path / "plot.py").write_text(PLOT)
    return serve("game", "plot.py", "--web", "0")


def at_night(visit, server, through=None):
    """Ann's phone, on its Chat tab, with Bob, who hears her, and Cat, who does not."""
    bob, cat = Native(server.port, "Bob"), Native(server.port, "Cat")
    ann, code = seated(visit, through or server, bob)
    cat.do(f"JOIN {code}", "room")
    bob.do("START", "state")
    ann.click("Chat to some")
    ann.sees("Only Bob hears you now.")
    return ann, bob, cat


def test_a_line_begun_for_some_reaches_more_only_by_its_own_button(plot, visit):
    ann, bob, cat = at_night(visit, plot)
    message = ann.page.get_by_label("Message")
    message.press_sequentially("we take")
    bob.do("MOVE wake", "state")
    ann.sees("Everyone hears you now.")
    message.press_sequentially(" Cat")
    for _ in range(2):
        message.press("Enter")
        expect(message).to_have_value("we take Cat")
        ann.sees("Not sent: more players would hear this now")
    assert chat_heard_by(cat) == []
    ann.click("Send it to everyone")
    cat.expect("chat", text="we take Cat")
    expect(message).to_have_value("")


@pytest.mark.slow
def test_a_line_that_waited_offline_does_not_reach_more(plot, visit):
    with Proxy(plot.ports["web"]) as proxy:
        ann, bob, cat = at_night(visit, plot, proxy)
        proxy.go_silent()
        ann.enter("Message", "we take Cat")
        ann.sees("Not sent yet: we take Cat")
        bob.do("MOVE wake", "state")
        proxy.reset()
        proxy.come_back()
        ann.sees("Not sent: more players would hear this now")
        expect(ann.page.get_by_label("Message")).to_have_value("we take Cat")
        assert chat_heard_by(cat) == []
        ann.enter("Message", "good morning")
        assert cat.expect("chat")["text"] == "good morning"
        ann.forget_failed_connections()
        ann.page.close()


@pytest.mark.slow
def test_a_line_that_a_wolf_began_at_night_is_not_sent_after_dawn(serve, visit):
    server = serve("game", EXAMPLES / "werewolf.py", "--web", "0")
    names = "Al", "Bo", "Cy", "Di", "Ed", "Flo"
    players = [Native(server.port, name) for name in names]
    code = players[0].do("CREATE", "room")["room"]
    for player in players[1:]:
        player.do(f"JOIN {code}", "room")
    players[0].send("START")
    states = [player.expect("state") for player in players]
    seat = next(seat for seat, state in enumerate(states) if state["hearers"])
    villager = players[[state["hearers"] for state in states].index([])]

    def victim_for(state):
        """Nobody points at a wolf, so that both live to see the day."""
        wolves = [names[wolf] for wolf in states[seat]["hearers"]]
        return next(move for move in state["moves"] if move not in wolves)

    # The roles are dealt at random, so the phone takes over a wolf's seat.
    wolf = visit(server).on_a_phone()
    wolf.page.evaluate("token => sessionStorage.token = token", players[seat].token)
    wolf.page.goto(f"{wolf.page.url}?phone#{code}")
    wolf.type_move(victim_for(states[seat]))
    villager.expect("state", step=1)
    wolf.click(CHAT)
    wolf.sees(re.compile(r"Only \w+ hears you now"))
    wolf.fill("Message", "the seer is next")
    wolf.click(re.compile("^Game"))
    for player, state in zip(players, states, strict=True):
        if player is not players[seat]:
            player.send(f"MOVE {victim_for(state)}")
    wolf.click("Chat to all")
    wolf.click("Send")
    wolf.sees("Not sent: more players would hear this now")
    wolf.is_usable("dawn")
    expect(wolf.page.get_by_label("Message")).to_have_value("the seer is next")
    assert chat_heard_by(villager) == []


@pytest.mark.slow
def test_a_guest_logs_in_from_a_waiting_room_and_keeps_the_seat(serve, visit):
    server = serve("tictactoe", "--web", "0")
    member(server, "Ann").do("QUIT", "bye")
    bob = member(server, "Bob")
    ann, _ = seated(visit, server, bob, "Friend", "CREATE clock=86400")
    ann.sees("Not rated: a guest plays.")
    ann.click("Log in or sign up")
    log_in(ann, "Ann")
    assert bob.expect("room")["players"] == ["Bob", "Ann"]
    ann.sees("Rated match.")
    bob.do("START", "state")
    expect(ann.seat_of("Ann")).to_contain_text("you")
    expect(ann.page.locator(".told #rated")).to_have_text("Rated match.")
    bob.send("RESIGN")
    ann.sees("Not rated: it ended before everyone had moved.")


@pytest.mark.slow
def test_a_guest_who_hosts_signs_up_and_the_room_stays_open(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann = visit(server).on_a_phone()
    ann.create_room()
    ann.sees("Not rated: a guest plays.")
    bob = member(server, "Bob")
    bob.do(f"JOIN {ann.page.url[-5:]}", "room")
    ann.is_usable("guest-waiting")
    ann.on_a_phone().choose_from_menu("Log in")
    ann.click("Sign up")
    expect(ann.button("Log in to it")).to_be_visible()
    log_in(ann, "Ann")
    bob.expect("room", players=["Ann", "Bob"], host="Ann", rated=True)
    ann.sees("Rated match.")


@pytest.mark.slow
def test_a_spectator_who_logs_in_gets_the_accounts_seat(serve, visit):
    server = serve("tictactoe", "--web", "0")
    old, bob = member(server, "Ann"), member(server, "Bob")
    code = old.do("CREATE clock=86400", "room")["room"]
    bob.do(f"JOIN {code}", "room")
    old.do("START", "state")
    old.do("QUIT", "bye")
    ann = visit(server, f"#{code}").on_a_phone()
    ann.sees("so you are watching")
    ann.choose_from_menu("Log in")
    log_in(ann, "Ann")
    ann.status_is("Your move.")


@pytest.mark.slow
def test_an_account_creates_an_unrated_room(serve, visit):
    ann = sign_up(visit(serve("tictactoe", "--web", "0")), "Ann").on_a_phone()
    ann.create_room(unrated=True)
    ann.sees("Not rated: the host chose so.")


@pytest.mark.slow
@pytest.mark.parametrize("grace", ["0", "60"])
@pytest.mark.parametrize("first_stop", ["the link", "the lobby"])
def test_a_kick_holds_although_the_tab_was_closed(serve, visit, grace, first_stop):
    server = serve("tictactoe", "--web", "0", "--grace", grace)
    bob = Native(server.port, "Bob")
    ann, code = seated(visit, server, bob)
    ann.page.close()
    bob.expect("presence", connected=False)
    bob.do("KICK Ann", "room", players=["Bob"])
    if first_stop == "the lobby":
        lobby = visit(server, beside=ann)
        lobby.play_computer()  # So that the next tab is a new guest.
        lobby.status_is("Your move.")
    for _ in range(2):
        again = visit(server, f"#{code}", beside=ann).on_a_phone()
        again.sees("sent you out")
        again.page.close()
    assert [event for event in bob.news() if event["event"] == "room"] == []


@pytest.mark.slow
@pytest.mark.parametrize("grace", ["0", "60"])
def test_a_spectator_comes_back_as_a_spectator(serve, visit, grace):
    server = serve("tictactoe", "--web", "0", "--grace", grace)
    bob = Native(server.port, "Bob")
    code = bob.do("CREATE", "room")["room"]
    cat = visit(server).on_a_phone()
    cat.click(f"Watch {code}")
    cat.sees("You are watching. A seat is free.")
    cat.page.reload()
    cat.sees("You are watching. A seat is free.")
    # A room hears the count once a second at most, and only if it has changed.
    bob.news()
    if bob.latest["watchers"]["count"] != 1:
        bob.expect("watchers", count=1)
    cat.page.close()
    bob.expect("watchers", count=0)
    cat = visit(server, f"#{code}", beside=cat).on_a_phone()
    cat.sees("You are watching. A seat is free.")
    cat.click("Take a seat")
    cat.status_is("Waiting for Bob to start.")
    assert len(bob.expect("room")["players"]) == 2


@pytest.mark.slow
def test_a_countdown_shows_only_while_the_seat_runs_out(serve, visit):
    server = serve("tictactoe", "--web", "0")
    ann, bob = visit(server).on_a_phone(), Native(server.port, "Bob")
    news = ann.page.locator("#news")
    ann.create_room()
    ann.sees("Invite a friend")
    bob.do(f"JOIN {ann.page.url[-5:]}", "room")
    bob.close()
    expect(news).to_have_text(re.compile(r"Bob is away. Seat kept for 1[45]:\d\d.$"))
    ann.click("Start")
    ann.status_is("Your move.")
    expect(news).to_have_text("Bob is away.")
    ann.cell("A1").click()
    expect(news).to_have_text(re.compile(r"Bob is away. Seat kept for [01]:\d\d.$"))


@pytest.mark.slow
def test_a_guest_hosts_until_the_host_is_back(serve, visit):
    server = serve("tictactoe", "--web", "0", "--grace", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob)
    bob.close()
    ann.status_is("You host for now, and can start.")
    ann.click(re.compile("^Players"))
    ann.sees("away")
    expect(ann.button("Kick Bob")).to_have_count(0)
    _bob = Native(server.port).resume(bob.token)
    ann.click("Game")
    ann.status_is("Waiting for Bob to start.")


@pytest.mark.slow
def test_a_loser_is_not_told_of_a_best_score(serve, visit, tmp_path):
    (tmp_path / "low.py").write_text(
        "from twisted_games import Rules\n"
        "class Low(Rules, lowest_wins=True):\n"
        "    name = 'low'\n"
        "    def setup(self): pass\n"
        "    def legal_moves(self, seat): return ['go']\n"
        "    def play(self, seat, move): self.finish(scores=[3, 58])\n"
        "    def view(self, seat): return 'Low'\n"
    )
    server = serve("game", "low.py", "--web", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob)
    bob.send("START", "MOVE go")
    ann.sees("Scores: Bob 3, Ann 58.")
    expect(ann.page.locator("#news")).to_have_text("")


def test_not_rated_is_said_only_until_ones_first_move(serve, visit):
    ann = visit(serve("tictactoe", "--web", "0"))
    ann.play_computer()
    ann.sees("Not rated: a bot plays.")
    ann.cell("B2").click()
    ann.step_is(2)
    expect(ann.page.get_by_text("Not rated")).to_have_count(0)


@pytest.mark.slow
def test_the_end_gives_the_last_note_the_ratings_and_a_link_to_share(serve, visit):
    server = serve("game", EXAMPLES / "chess_game.py", "--web", "0")
    ann, bob = sign_up(visit(server), "Ann").on_a_phone(), member(server, "Bob")
    ann.join_by_code(bob.do("CREATE", "room")["room"])
    bob.expect("room")
    match = bob.do("START", "start")["match"]
    for step, his, hers in (0, "f3", "e5"), (2, "g4", "Qh4"):
        bob.expect("state", step=step)
        bob.send(f"MOVE {his}")
        ann.step_is(step + 1)
        ann.type_move(hers)
    ann.status_is("You won!")
    outcome = ann.page.locator("#outcome")
    expect(outcome).to_have_text(re.compile(r"Checkmate.*Your rating: \d+ \(\+\d+\)"))
    expect(ann.seat_of("Bob")).to_contain_text(re.compile(r"\d+ \(−\d+\)"))
    expect(ann.page.locator(".board")).to_be_in_viewport(ratio=0.99)
    ann.is_usable("checkmate")

    ann.page.evaluate("() => { navigator.share = async link => { shared = link; }; }")
    ann.click("Share")
    assert ann.page.evaluate("shared.url").endswith(f"/#replay/{match}/4")


@pytest.mark.slow
def test_a_win_is_not_animated_under_reduced_motion(serve, visit):
    server = serve("tictactoe", "--web", "0")
    bob = Native(server.port, "Bob")
    ann, _ = seated(visit, server, bob)
    bob.send("START", "RESIGN")
    expect(ann.page.locator("#outcome")).to_have_text("Bob resigned.")
    animated = ann.page.locator("#status"), ann.page.locator(".confetti > i").first
    for element in animated:
        expect(element).not_to_have_css("animation-name", "none")
    ann.page.emulate_media(reduced_motion="reduce")
    for element in animated:
        expect(element).to_have_css("animation-name", "none")

"""Forms for bots, at terminals, in `check`, and for programs that play."""

import textwrap
from random import Random

import pytest
from twisted.internet.defer import Deferred

from tests.clients import Native
from tests.form_games import BILLION, Fussy, Highest, Talker
from tests.processes import ROOT, run
from tests.tournaments import faults, play, results, write
from twisted_games import Form, Illegal
from twisted_games.checker import peeking, verdict
from twisted_games.client.link import Failed
from twisted_games.client.load import Load
from twisted_games.engine.bots import BotState, NoMove
from twisted_games.engine.match import Match
from twisted_games.engine.search import Search, easy_move
from twisted_games.loading import load_file
from twisted_games.test.harness import World
from twisted_games.testing import CheckFailed, check

SOURCE = (ROOT / "tests" / "form_games.py").read_text()


def begun(game):
    match = Match(game, ("Ann", "Bob"), {}, Random(0))
    match.begin()
    return match


def searched(match, playouts=200):
    search = Search(match, match.to_move[0], Random(0))
    for _ in search.run(playouts):
        pass
    return search


@pytest.fixture
def world():
    worlds = []

    def start(game):
        worlds.append(World([game]))
        return worlds[-1]

    yield start
    for started in worlds:
        started.stop()


@pytest.fixture
def game_file(tmp_path):
    """Write a file that serves one game, a subclass of `base` with this body."""

    def write_game(base, body="", keywords=""):
        path = tmp_path / "mine.py"
        path.write_text(
            f"{SOURCE}\nfrom twisted_games import *\nfrom twisted_games.shapes import *"
            f"\nclass Mine({base}, {keywords}):\n    name = 'mine'\n"
            f"{textwrap.indent(body, '    ')}\ndel Highest, Fussy, Talker\n"
        )
        return str(path)

    return write_game


# Bots


def test_easy_bids_all_over_a_vast_range_and_at_both_ends():
    match = begun(Highest)
    luck = Random(0)
    bids = {int(easy_move(match, 0, luck).split()[1]) for _ in range(100)}
    assert (min(bids), max(bids)) == (0, BILLION)
    assert len(bids) > 50


def test_easy_plays_listed_moves_and_forms_and_skips_free_text():
    match = begun(Talker)
    luck = Random(0)
    verbs = {easy_move(match, 0, luck).split()[0] for _ in range(100)}
    assert verbs == {"fold", "raise", "play", "join"}


def test_the_search_finds_the_only_winning_bid_at_the_end_of_the_range():
    match = begun(Highest)
    match.move(0, f"bid {BILLION}")
    assert searched(match).best() == f"bid {BILLION}"


def test_the_search_meets_the_same_few_fillings_at_every_visit():
    root = searched(begun(Highest), playouts=500)._root
    assert len(root.children) == 7
    assert {len(child.children) for child in root.children.values()} == {7}


@pytest.mark.parametrize("seed", range(3))
def test_bots_send_what_parse_accepts_and_try_out_what_it_returns(seed):
    match = begun(Fussy)
    match.move(0, searched(match, playouts=20 + seed).best())
    match.move(1, easy_move(match, 1, Random(seed)))
    assert match.end.reason == "finished"


def test_bots_find_the_one_filling_in_hundreds_that_parse_accepts():
    class Needle(Highest):
        def legal_moves(self, seat):
            return [Form("bid {amount}", amount=range(700))]

        def parse(self, seat, text):
            if text != "bid 613":
                raise Illegal
            return text

    match = begun(Needle)
    assert easy_move(match, 0, Random(0)) == searched(match).best() == "bid 613"


class Stubborn(Highest):
    def parse(self, seat, text):
        if text != "bid 12345":
            raise Illegal
        return text


def test_bots_give_up_on_a_form_whose_fillings_are_all_refused():
    class WithAWayOut(Stubborn):
        def legal_moves(self, seat):
            return [*super().legal_moves(seat), "bid 12345"]

    match = begun(WithAWayOut)
    moves = {easy_move(match, 0, Random(seed)) for seed in range(10)}
    assert moves == {searched(match, playouts=5).best()} == {"bid 12345"}
    with pytest.raises(NoMove):
        easy_move(begun(Stubborn), 0, Random(0))
    with pytest.raises(NoMove):
        searched(begun(Stubborn)).best()


def test_a_shortlist_may_have_fillings_and_loses_those_that_parse_refuses():
    class Guided(Fussy):
        shortlist = "bid 3", "bid 4", "bid 10"

        def on_shortlist(self, seat):
            return self.shortlist

    match = begun(Guided)
    moves = {easy_move(match, 0, Random(seed)) for seed in range(20)}
    tried = {move for _, move in searched(match, playouts=10)._root.children}
    assert moves == tried == {"bid 3", "bid 10"}
    match.rules.shortlist = ["bid -4"]
    with pytest.raises(ValueError, match="listed moves or fillings"):
        easy_move(match, 0, Random(0))


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_game_with_nothing_but_forms_has_bots(world, level):
    ann = world(Fussy).program()
    ann.send(f"BOT {level}", "MOVE bid 3")
    assert ann.last("end")["reason"] == "finished"


@pytest.mark.parametrize("level", ["easy", "hard"])
def test_a_bot_with_no_filling_waits_for_the_timer_or_else_fails(world, level):
    class Timed(Stubborn):
        def setup(self):
            super().setup()
            self.set_timer(30)

    server = world(Timed)
    ann = server.program()
    ann.send(f"BOT {level}", "MOVE bid 12345")
    assert "end" not in ann.latest
    server.pass_time(31)
    assert ann.last("end")["reason"] == "timeout"

    bob = world(Stubborn).program()
    bob.send(f"BOT {level}", "MOVE bid 12345")
    assert bob.last("end")["reason"] == "error"


def test_a_games_own_bot_gets_the_forms_and_steps_in_for_easy(world):
    class Helped(Stubborn):
        @staticmethod
        def bot(state: BotState, random):
            return state.forms[0]["form"].format(amount=12345)

    server = world(Helped)
    ann = server.program()
    ann.send("BOT easy", "MOVE bid 12345")
    server.reactor.wait_for_thread()
    assert ann.last("state")["last"] == {"seat": 1, "move": "bid 12345"}


def test_a_search_in_a_worker_process_fills_forms(serve, game_file):
    body = """\
def legal_moves(self, seat):
    in_any_order = list(set("abcdefgh"))
    return [*super().legal_moves(seat), Form("{x} {y}", x=in_any_order, y=str)]
def on_resample(self, seat):
    import os
    print("Thinking in", os.getpid(), end=".\\n")"""
    server = serve("game", game_file("Highest", body))
    ann = Native(server.port)
    ann.send("BOT hard", f"MOVE bid {BILLION}")
    assert int(server.wait_for(r"Thinking in (\d+)\.")[1]) != server.pid
    assert ann.expect("state", step=2)["last"]["move"].startswith("bid ")
    assert ann.expect("end")["reason"] == "finished"


# Terminals


@pytest.fixture
def talkers(world):
    """A person who is to move, and a program that plays against them."""
    server = world(Talker)
    ann, bob = server.person(), server.program("Bob")
    ann.send("PLAY")
    bob.send("PLAY")
    assert bob.latest["start"]["seat"] == 1
    return ann, bob


def test_a_terminal_shows_a_pictures_text_and_the_forms_among_the_moves(talkers):
    ann, _ = talkers
    assert ann.read()[-4:] == [
        "A road",
        "  to a town",
        "Your move (300 s): fold, raise 20..980, say WORD, play 1..3, join x|y,",
        "  ANYTHING",
    ]


def test_a_picture_is_not_printed_again_until_its_text_changes(world):
    server = world(Talker)
    ann, bob = server.program("Ann"), server.person()
    ann.send("PLAY")
    assert "A road" in bob.send("PLAY")
    ann.send("MOVE raise 20")
    assert bob.read() == ["Ann played raise 20."]


@pytest.mark.parametrize("line", ["say hello", "play 3", "join x", "raise 50"])
def test_a_filling_is_played_although_it_begins_like_a_command(talkers, line):
    ann, bob = talkers
    ann.send(line)
    assert bob.last("state")["last"] == {"seat": 0, "move": line}
    assert "chat" not in bob.latest


def test_commands_still_work_beside_forms(talkers):
    ann, bob = talkers
    ann.send("/say hello", "play 4", "help", "look")
    assert bob.last("chat")["text"] == "hello"
    assert bob.last("state")["step"] == 0
    ann.send("resign")
    assert bob.last("end")["reason"] == "resigned"


def test_a_line_that_looks_like_a_password_is_no_filling(talkers):
    ann, bob = talkers
    bob.read()
    for line in "register hunter22", "say /password hunter22", "login Ann:hunter22":
        ann.read()
        [answer] = ann.send(line)
        assert "hunter" not in answer
    assert bob.read() == []


@pytest.mark.parametrize("players", [1, 2])
def test_the_terminal_client_shows_forms_and_plays_fillings(game_file, players):
    lines = "say hello\npassword hunter22\nplay 3\nfold\n"
    path = game_file("Talker", f"players = {players}")
    result = run("twisted-games", "play", "--local", path, input=lines)
    assert (result.returncode, result.stderr) == (0, "")
    assert "raise 20..980" in result.stdout
    assert "to a town" in result.stdout
    assert "played say hello." in result.stdout
    assert "played play 3." in result.stdout
    assert "hunter" not in result.stdout


# The check


def depth_of(game):
    depth = verdict.Depth()
    verdict._play(game, 10, Random(0), depth, lambda: True)
    return depth


def test_check_plays_forms_to_the_end_and_a_refused_filling_is_no_fault():
    class Wordy(Highest):
        def legal_moves(self, seat):
            return [Form("shout {word} {times}", word=str, times=range(3))]

        def play(self, seat, move):
            super().play(seat, str(len(move)))

    for game in Highest, Fussy, Wordy:
        assert depth_of(game).played_out > 0


def test_check_takes_a_range_or_a_form_in_the_state_as_one_value():
    rules = begun(Highest).rules
    rules.amounts = range(1000)
    rules.form = Form("bid {amount}", amount=rules.amounts)
    values = peeking._values_in(rules)
    assert (values["self.amounts"], values["self.form"]) == (rules.amounts, rules.form)


FAULTS = {
    "at the top of a range": (
        "def play(self, seat, move):\n 1 / (move != f'bid {BILLION}')\n"
        " super().play(seat, move)",
        "ZeroDivisionError",
    ),
    "at the bottom of a range": (
        "def play(self, seat, move): 1 / int(move[4:]); super().play(seat, move)",
        "ZeroDivisionError",
    ),
    "parse changes the state for a filling": (
        "def parse(self, seat, text):\n move = super().parse(seat, text)\n"
        " self.heard = move; return move",
        "parse changes self.heard",
    ),
    "on_resample changes a form": (
        "most = 5\ndef on_resample(self, seat): self.most += 1\n"
        "def legal_moves(self, seat): return [Form('bid {n}', n=range(self.most))]",
        "changes its forms",
    ),
    "a form depends on the hash seed": (
        "def legal_moves(self, seat):\n"
        " return [Form('bid {n}', n=range(3)), Form(f'{hash(\"a\")} {{w}}', w=str)]",
        "under PYTHONHASHSEED",
    ),
    "only empty forms": (
        "def legal_moves(self, seat): return [Form('bid {n}', n=range(0))]",
        "seat 0 has no legal move",
    ),
}


@pytest.mark.parametrize("body, finding", FAULTS.values(), ids=FAULTS)
def test_check_finds_faults_around_forms(game_file, body, finding):
    with pytest.raises(CheckFailed, match=finding):
        check(*load_file(game_file("Highest", body)), matches=30, seconds=600)


def test_what_a_form_shows_its_seat_is_no_secret_from_that_seat():
    class Shown(Highest):
        def setup(self):
            super().setup()
            self.most = self.random.randrange(1000, 9999)
            self.on_resample(0)

        def legal_moves(self, seat):
            return [Form("bid {amount}", amount=range(self.most))]

        def on_resample(self, seat):
            self.secret = self.random.randrange(99)

    assert depth_of(Shown).played_out > 0


PIECE = "Piece('N', image=NAME)"
PARTS = {
    "grid": f"Grid([['', {PIECE}]])",
    "row": f"Row([{PIECE}])",
    "table": f"Table([['Ann', {PIECE}]])",
    "header": f"Table([['Ann']], header=[{PIECE}])",
    "picture": f"Picture(1, 1, [Placed({PIECE}, (0, 0))], text='x')",
    "background": "Picture(1, 1, [], text='x', background=NAME)",
}


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_check_reports_an_image_that_is_missing(game_file, tmp_path, part):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "here.svg").write_text("<svg/>")

    def game(name, keywords="images='art'", seat=1):
        body = (
            f"def view(self, seat):\n if seat != {seat} or not self.bids:\n"
            "  return [{'image': 'a fact.png'}, Data(background='data.png')]\n"
            f" return {part.replace('NAME', repr(name))}"
        )
        [loaded] = load_file(game_file("Highest", body, keywords))
        return loaded

    assert depth_of(game("here.svg")).played_out > 0
    with pytest.raises(CheckFailed, match=r"view\(1\) .*'gone.svg'.* not a file in"):
        check(game("gone.svg"))
    with pytest.raises(CheckFailed, match=r"view\(None\) .* no folder of images"):
        check(game("here.svg", keywords="", seat=None))


# Programs


def loaded(server, game):
    """Run the load generator for 20 seconds of a server's pretended time."""

    class InProcess(Load):
        async def connect(self, receive):
            return server.service.session(receive)

    load = InProcess(server.reactor, None, pace=1)
    Deferred.fromCoroutine(load.open(game.name, 2, matches=1))
    server.turn()
    running = Deferred.fromCoroutine(load.run(1000, lambda seconds, moves: None))
    running.addErrback(lambda failure: failure.trap(Failed))
    for _ in range(20):
        server.wait(1)
    return load


def test_the_load_generator_fills_forms_and_tries_again_after_a_refusal(world):
    load = loaded(world(Fussy), Fussy)
    assert load.trouble == ""
    assert len(load.latencies) > 10


def test_the_load_generator_stops_if_every_filling_is_refused(world):
    assert "refused every filling" in loaded(world(Stubborn), Stubborn).trouble


def test_a_tournaments_entrant_gets_the_forms(game_file, tmp_path):
    most = """\
def choose(state):
    [form] = state.forms
    return form["form"].format(amount=form["fields"]["amount"]["most"])
"""
    entrants = write(tmp_path, {"most.py": most})
    words = game_file("Highest"), *entrants, "easy", "--rounds", "1", "--json", "-"
    _, matches = results(play(tmp_path, *words))
    assert len(matches) == 2
    assert faults(matches, "most") == set()
    assert all("most" in match["entrants"] for match in matches)

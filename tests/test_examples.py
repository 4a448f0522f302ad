"""The examples, over real sockets."""

import os
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random
from subprocess import PIPE

import pytest

from tests.clients import Native
from tests.processes import EXAMPLES, Server, linux_only, run
from tests.terminals import program
from twisted_games import Illegal
from twisted_games.bot import Bot, BotError
from twisted_games.engine.match import Match
from twisted_games.engine.position import position_of
from twisted_games.engine.search import Search
from twisted_games.loading import load_file
from twisted_games.testing import ScriptedMatch, check

GAMES = {
    "connect4": "connect_four.py",
    "liarsdice": "liars_dice.py",
    "rps": "rock_paper_scissors.py",
    "chess": "chess_game.py",
    "go": "go.py",
    "checkers": "checkers.py",
    "ludo": "ludo.py",
    "holdem": "holdem.py",
}
FILES = {**GAMES, "hearts": "hearts.py", "werewolf": "werewolf.py"}


def rules(name):
    return load_file(str(EXAMPLES / FILES[name]))[0]


def at_random(name, seed):
    luck = Random(seed)
    return Bot(name, lambda state: luck.choice(state.moves))


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """It has all of GAMES. Each is played by one test, which has its history."""
    files = [EXAMPLES / file for file in GAMES.values()]
    server = Server(tmp_path_factory.mktemp("examples"), "game", "--grace", "5", *files)
    yield server
    server.kill()
    assert "#critical]" not in server.output, server.output


@pytest.mark.parametrize("name", GAMES)
def test_network_bots_play_each_other_and_the_servers_bot(shared_server, name):
    port = shared_server.port
    with ThreadPoolExecutor() as pool:
        pair = pool.map(
            lambda seed: at_random(name, seed).play("127.0.0.1", port), (1, 2)
        )
        assert sorted(pair) in (["lost", "won"], ["tied", "tied"])
    at_random(name, 3).play("127.0.0.1", port, against="easy")
    history = Native(port).do(f"HISTORY {name}", "history")["matches"]
    assert [match["reason"] for match in history] == ["finished"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_check_finds_no_fault_in_two_matches(name):
    check(rules(name), matches=2, seconds=600)


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_check_finds_no_fault(name):
    is_long = name in ("chess", "hearts", "go", "ludo", "holdem")
    check(rules(name), matches=8 if is_long else 30, seconds=600)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name, size", [("hearts points=1", 4), ("go", 2), ("checkers", 2), ("werewolf", 5)]
)
def test_it_is_played_to_its_end_over_netcat(serve, spawn, name, size):
    """The person takes the last move that each prompt lists."""
    port = serve("game", *(EXAMPLES / file for file in FILES.values())).port
    others = [Native(port) for _ in range(size - 1)]
    ann = spawn(program("nc"), "127.0.0.1", port, stdin=PIPE)
    ann.type(f"NAME Ann\nPLAY {name}\n")
    ann.wait_for("Waiting for an opponent")
    for other in others:
        other.send(f"PLAY {name}")
    luck = Random(0)
    while True:
        state, *_ = [other.expect("state") for other in others]
        if not state["to_move"]:
            break
        if mover := state["to_move"][0]:
            [other] = [o for o in others if o.latest["start"]["seat"] == mover]
            other.send(f"MOVE {luck.choice(other.latest['state']['moves'])}")
            continue
        mark = f"X{state['step']}X"  # It is no command, and the refusal quotes it.
        ann.type(f"/{mark}\nLOOK\n/{mark}\n")
        listed = ann.wait_for(rf"(?s){mark}.*\(\d+ s\): (.*){mark}")[1]
        words = listed.replace(")", "").replace("...", "").replace(",", "").split()
        ann.type(
            " ".join(["pass", *words[:-4:-1]] if " of " in listed else words[-1:])
            + "\n"
        )
    assert others[0].expect("end")["reason"] == "finished"
    ann.wait_for("won[.!]")


def test_six_play_liars_dice_to_the_end(serve):
    ann = Native(serve("game", EXAMPLES / "liars_dice.py").port)
    ann.send("CREATE dice=1", *["BOT"] * 5, "START")
    assert len(ann.play_out(lambda state: state["moves"][0])["winners"]) == 1
    assert len(ann.latest["start"]["players"]) == 6


def test_the_example_bot_runs_and_a_wrong_move_is_an_error(serve):
    port = serve("game", EXAMPLES / "connect_four.py").port
    assert run("python", EXAMPLES / "network_bot.py", port).stdout in (
        "won\n",
        "lost\n",
        "tied\n",
    )
    with pytest.raises(BotError, match="'9' was refused"):
        Bot("connect4", lambda state: "9").play("127.0.0.1", port, against="hard")


@linux_only
def test_a_bot_plays_many_times_in_a_row_and_leaves_nothing_open(serve):
    port = serve("game", EXAMPLES / "connect_four.py").port
    before = len(os.listdir("/proc/self/fd")), threading.active_count()
    for seed in range(5):
        at_random("connect4", seed).play("127.0.0.1", port, against="easy")
    assert len(os.listdir("/proc/self/fd")) <= before[0]
    assert threading.active_count() <= before[1]


@pytest.mark.parametrize(
    "name, moves, winners",
    [
        ("connect4", "1 1 2 2 3 3 4", [0]),
        ("connect4", "1 2 2 3 4 3 3 4 7 4 4", [0]),
        ("connect4", "7 6 6 5 4 5 5 4 1 4 4", [0]),
        ("chess", "f3 e5 g2g4 Qh4", [1]),
        ("rps", "rock rock rock paper scissors rock", [1]),
    ],
)
def test_the_rules_find_the_winner(name, moves, winners):
    match = ScriptedMatch(rules(name))
    match.play(*moves.split())
    assert match.winners == winners


def test_the_search_can_promote_at_chess():
    match = Match(rules("chess"), ("a", "b"), {}, Random(0))
    match.begin()
    match.rules.board.set_fen("7k/P7/6K1/8/8/8/8/8 w - - 0 1")
    search = Search(match, 0, Random(0))
    for _ in search.run(60):
        pass
    assert search.best() in ("a7a8 queen", "a7a8 rook")


def test_at_werewolf_one_who_has_fled_does_not_win():
    match = ScriptedMatch(rules("werewolf"))
    [wolf], villager = match.rules.wolves, match.rules.roles.index("villager")
    match.leave(villager)
    match.leave(wolf)
    assert match.winners == sorted({*range(5)} - {wolf, villager})


def test_go_has_captures_ko_and_no_suicide():
    match = ScriptedMatch(rules("go"))
    match.play(*["A2", "C1", "B1", "C3", "B3", "D2", "J9", "B2", "C2"])
    assert match.rules.captured == [1, 0]
    assert {"B2", "A1"} & {*match.moves(1)} == set()
    for point, reason in ("b2", "retakes a ko"), ("A1", "suicide"), ("C2", "a stone"):
        with pytest.raises(Illegal, match=reason):
            match.play(point)
    match.play("J1", "J8")
    assert "B2" in match.moves(1)


def test_go_ends_when_three_kos_go_round_and_round():
    match = ScriptedMatch(rules("go"))
    first, second = ".XO......XO.O......XO......", ".XO......X.XO......XO......"
    match.rules.board = first + first + second
    circle = ["C8", "B2", "C5", "B8", "C2", "B5"]
    match.play(*(circle * 50)[:-1])
    assert match.to_move
    match.play(circle[-1])
    assert match.winners == [1]
    assert match.notes(0) == [
        "player 2 plays B5, and captures 1.",
        "300 stones have been captured: the game ends.",
    ]


def test_go_ends_between_players_who_pass_only_when_they_must():
    match, luck = ScriptedMatch(rules("go")), Random(0)
    for _ in range(1000):
        for seat in [*match.to_move]:
            match.play(luck.choice(match.moves(seat)[:-1] or ["pass"]))
    assert sum(match.rules.captured) >= 300 and match.winners


def test_in_checkers_a_jump_must_be_made_to_its_end_and_the_far_row_crowns():
    match = ScriptedMatch(rules("checkers"))
    match.rules.board = {"a1": "b", "d4": "b", "e5": "w", "e7": "w", "c7": "w"}
    assert match.rules.legal_moves(0) == ["d4xf6xd8"]
    match.play("d4xf6xd8")
    assert match.rules.board == {"a1": "b", "d8": "B", "c7": "w"}


def test_a_new_deal_at_hearts_keeps_all_that_a_seat_has_learnt():
    luck, changed = Random(0), 0
    for seed in range(10):
        match = Match(rules("hearts"), tuple("ABCD"), {"points": "1"}, Random(seed))
        match.begin()
        while match.end is None:
            real, seat = match.rules, luck.choice(match.to_move)
            imagined = position_of(real, luck).rules
            imagined.on_resample(seat)
            changed += imagined.holder != real.holder
            assert Counter(imagined.holder.values()) == Counter(real.holder.values())
            for card, holder in imagined.holder.items():
                assert card[-1] not in real.lacks[holder]
                if real.holder[card] == seat or card in real.passed.get(seat, ()):
                    assert holder == real.holder[card]
            match.move(seat, luck.choice(real.legal_moves(seat)))
    assert changed > 400


def test_a_search_at_hearts_imagines_that_others_may_have_passed_anything():
    match, passed = ScriptedMatch(rules("hearts")), set()
    match.move(0, match.moves(0)[0])
    for seed in range(200):
        imagined = position_of(match.rules, Random(seed)).rules
        imagined.on_resample(1)
        passed.update(imagined.passed[0])
    assert passed == {*match.rules.holder} - {*match.rules.hand(1)}


def test_a_heart_that_is_led_too_soon_shows_that_its_player_has_nothing_else():
    match = ScriptedMatch(rules("hearts"))
    match.rules.holder = {"3C": 1, "4D": 2, "5S": 3, "2H": 0, "3H": 0, "4H": 1}
    match.rules.passing = False
    match.move(0, "2H")
    for seed in range(20):
        imagined = position_of(match.rules, Random(seed)).rules
        imagined.on_resample(3)
        assert imagined.hand(0) in (["3H"], ["4H"])


def test_in_hearts_taking_everything_gives_it_to_the_others():
    match = ScriptedMatch(rules("hearts"), options={"points": "1"})
    hearts = match.rules
    hearts.holder = {card: "CDSH".index(card[-1]) for card in hearts.holder}
    hearts.passing = False
    while match.winners is None:
        seat = min(hearts.to_move)
        match.move(seat, hearts.legal_moves(seat)[0])
    assert (match.winners, match.scores) == ([0], [0, 26, 26, 26])
    assert match.notes(1)[1:4] == [
        "player 1 shoots the moon!",
        "player 1's points in this deal: 0.",
        "player 2's points in this deal: 26.",
    ]

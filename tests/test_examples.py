"""The examples, over real sockets."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from tests.clients import Native
from tests.processes import EXAMPLES, linux_only, run
from twisted_games.bot import Bot, BotError
from twisted_games.loading import load_file
from twisted_games.test.harness import World, kinds
from twisted_games.testing import ScriptedMatch, check

GAMES = {
    "connect4": "connect_four.py",
    "liarsdice": "liars_dice.py",
    "rps": "rock_paper_scissors.py",
    "chess": "chess_game.py",
}


def rules(name):
    return load_file(str(EXAMPLES / GAMES[name]))[0]


def at_random(name, seed):
    luck = Random(seed)
    return Bot(name, lambda state: luck.choice(state.moves))


@pytest.mark.parametrize("name", GAMES)
def test_network_bots_play_each_other_and_the_servers_bot(serve, name):
    port = serve("game", "--grace", "5", EXAMPLES / GAMES[name]).port
    with ThreadPoolExecutor() as pool:
        pair = pool.map(
            lambda seed: at_random(name, seed).play("127.0.0.1", port), (1, 2)
        )
        assert sorted(pair) in (["lost", "won"], ["tied", "tied"])
    at_random(name, 3).play("127.0.0.1", port, against="easy")
    history = Native(port).do("HISTORY", "history")["matches"]
    assert [match["reason"] for match in history] == ["finished"] * 2


@pytest.mark.parametrize("name", GAMES)
def test_check_finds_no_fault(name):
    check(rules(name), matches=2 if name == "chess" else 30)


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


def test_connect_four_has_at_most_35_lines_of_code():
    source = (EXAMPLES / "connect_four.py").read_text()
    assert len([line for line in source.splitlines() if line.strip()]) <= 35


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


def transcripts(game, ann_moves, bob_moves=()):
    """Every byte that Ann, Bob and a spectator are sent, over a drop and a return."""
    world = World([game])
    ann, bob, cat = peers = [world.program(name) for name in ("Ann", "Bob", "Cat")]
    code = ann.send("CREATE")[0]["room"]
    script = [(bob, f"JOIN {code}"), (cat, f"WATCH {code}"), (ann, "START")]
    script += [(ann, move) for move in ann_moves] + [(bob, move) for move in bob_moves]
    script += [(p, line) for p in (bob, cat) for line in ("LOOK", "ROOMS", "HISTORY")]
    for peer, line in script:
        peer.write(f"{line}\n".encode())
        world.turn()
    sent = [peer.raw() for peer in peers]
    bob.drop()
    back = world.program().send(f"RESUME {bob.token}")
    assert kinds(back) == ["hello", "start", "state", "watchers", "story"]
    world.crash()
    return sent[0], sent[1] + json.dumps(back).encode(), sent[2]


def assert_only_ann_can_tell(one, other):
    assert one[0] != other[0]
    assert one[1:] == other[1:]


def test_nobody_is_sent_a_byte_that_depends_on_a_hidden_hand():
    game = rules("rps")
    assert_only_ann_can_tell(
        *(transcripts(game, [f"MOVE {m}"]) for m in ("rock", "paper"))
    )


def test_nobody_is_sent_a_byte_that_depends_on_hidden_dice():
    def with_anns_dice(dice):
        class Loaded(rules("liarsdice")):
            def roll(self):
                super().roll()
                self.cups[0] = dice

        return transcripts(Loaded, ["MOVE 1x3"], ["MOVE 1x1", "MOVE 2x3"])

    assert_only_ann_can_tell(with_anns_dice([1, 1, 1]), with_anns_dice([3, 4, 6]))

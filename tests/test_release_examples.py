"""Matches of the examples that version 0.1.0 stored go on under today's examples."""

import subprocess
from random import Random

import pytest

from tests.clients import Native, assert_covers, seat_all, take_turns
from tests.processes import EXAMPLES, ROOT
from tests.test_examples import FILES
from tests.test_real_rules import ONE_DEAD_STONE
from tests.test_release_stores import RELEASE, released  # noqa: F401

pytestmark = pytest.mark.slow

#: The examples that the release had, besides Nim.
GAMES = [
    "connect4",
    "liarsdice",
    "rps",
    "chess",
    "go",
    "checkers",
    "hearts",
    "werewolf",
]
GAME_FILES = [*(FILES[game] for game in GAMES), "nim.py"]
SIZES = {"hearts": 4, "werewolf": 7}
#: Chess in which Black has a lone king, so that today White would not lose on time.
LONE_KING = """
import sys
sys.path.append({folder!r})
import chess_game

class LoneKing(chess_game.Chess):
    name = "loneking"

    def setup(self):
        super().setup()
        self.board.set_fen("7k/8/8/8/8/8/8/KQ6 w - - 0 1")
"""


def serve_examples(serve, tmp_path, folder, **where):
    (tmp_path / "lone_king.py").write_text(LONE_KING.format(folder=str(folder)))
    files = [folder / file for file in GAME_FILES]
    return serve("game", *files, "lone_king.py", "--store", "games.db", **where)


def seated(server, game, options=""):
    players = [Native(server.port) for _ in range(SIZES.get(game, 2))]
    seat_all(players, f"CREATE {game} {options}")
    return sorted(players, key=lambda player: player.latest["start"]["seat"])


def play_at_random(players, luck, most):
    for _ in range(most):
        movers = players[0].latest["state"]["to_move"]
        if movers:
            moves = players[movers[0]].latest["state"]["moves"]
            take_turns(players, [luck.choice(moves)])


def let_a_wolf_choose_a_wolf(players):
    """Everyone moves once, in the first night."""
    wolves = [
        seat
        for seat, player in enumerate(players)
        if "You are a werewolf" in str(player.latest["state"])
    ]
    victim = players[0].latest["start"]["players"][wolves[1]]
    moves = [player.latest["state"]["moves"][0] for player in players]
    moves[wolves[0]] = victim
    take_turns(players, moves)


def unchanged_part(game, state):
    """The views were redrawn, but a replay must still tell of the same position."""
    boards = [block["grid"] for block in state["view"] if "grid" in block]
    notes = state["notes"] if game in ("rps", "werewolf") else None
    return state["to_move"], state.get("data"), boards, notes


def test_they_resume_and_replay(serve, released, tmp_path):  # noqa: F811
    archive = subprocess.check_output(["git", "archive", RELEASE, "examples"], cwd=ROOT)
    subprocess.run(["tar", "x"], input=archive, cwd=tmp_path, check=True)
    old = serve_examples(serve, tmp_path, tmp_path / "examples", bin=released)
    late = seated(old, "loneking", "clock=2")
    take_turns(late, "Qb2 Kg8")
    luck = Random(0)
    running = {}
    finished = [late]
    for game in [*GAMES, "nim"]:
        running[game] = seated(old, game)
        ending = seated(old, game, "points=1" if game == "hearts" else "")
        finished.append(ending)
        if game == "werewolf":
            let_a_wolf_choose_a_wolf(running[game])
            let_a_wolf_choose_a_wolf(ending)
        play_at_random(running[game], luck, {"hearts": 70, "rps": 1}.get(game, 3))
        if game == "go":
            take_turns(ending, ONE_DEAD_STONE)
        play_at_random(ending, luck, 1000)
    replays = {}
    for players in finished:
        players[0].expect("end")
        match = players[0].latest["start"]["match"]
        replays[match] = players[0].do(f"REPLAY {match}", "replay")
    history = Native(old.port).do("HISTORY", "history")
    assert (late[0].latest["end"]["winners"], len(replays)) == ([1], 10)
    old.kill()

    new = serve_examples(serve, tmp_path, EXAMPLES)
    assert_covers(Native(new.port).do("HISTORY", "history"), history)
    for match, before in replays.items():
        again = Native(new.port).do(f"REPLAY {match}", "replay")
        assert "why" not in again
        states = before.pop("states")
        assert_covers(again, before)
        steps = [(state["step"], state["last"]) for state in states]
        replayed = [(state["step"], state["last"]) for state in again["states"]]
        assert replayed[: len(steps)] == steps
        game = before["game"]
        if game != "go":  # It has since gained the marking of dead stones.
            for state, redrawn in zip(states, again["states"], strict=False):
                assert unchanged_part(game, redrawn) == unchanged_part(game, state)
    for before in running.values():
        players = [Native(new.port).resume(player.token) for player in before]
        step = before[0].latest["state"]["step"]
        assert [player.expect("state")["step"] for player in players] == [step] * len(
            players
        )
        play_at_random(players, luck, 1)
        assert players[0].latest["state"]["step"] == step + 1
    assert "set aside" not in new.output

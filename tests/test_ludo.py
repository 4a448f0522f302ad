"""The rules of the Ludo example, and what its players see."""

from itertools import pairwise
from math import dist
from subprocess import PIPE

import pytest

from tests.clients import Native
from tests.processes import EXAMPLES
from tests.terminals import program
from tests.test_examples import rules
from twisted_games import Illegal
from twisted_games.testing import ScriptedMatch

YARD, HOME = 0, 57


def position(*steps, rolls):
    """
    A match in which each seat's tokens have taken these steps, and seat 0 is to move.

    Seat 0 has rolled the first of `rolls`, and the others come next.
    """
    to_come = iter(rolls)

    class Position(rules("ludo")):
        def setup(self):
            self.random.randint = lambda least, most: 6
            super().setup()
            self.steps = [dict(zip("ABCD", each, strict=False)) for each in steps]
            self.sixes = 0
            self.random.randint = lambda least, most: next(to_come)
            self.roll_until_someone_can_move()

    return ScriptedMatch(Position, players=len(steps))


def steps_of(match):
    return [list(tokens.values()) for tokens in match.rules.steps]


def tokens_seen(match, seat):
    [picture] = [block["picture"] for block in match.view(seat) if "picture" in block]
    return {item["key"]: item for item in picture["items"] if "key" in item}


def test_only_a_six_brings_a_token_out_and_it_gives_another_roll():
    match = position([YARD, YARD], [5, 5], rolls=[6, 3, 2])
    match.play("A")
    assert (steps_of(match)[0], match.moves(0)) == ([1, YARD], ["A"])
    with pytest.raises(Illegal):
        match.play("B")
    match.play("A")
    assert (steps_of(match)[0], match.to_move) == ([4, YARD], [1])


def test_a_third_six_in_a_row_ends_the_turn_with_no_move():
    match = position([2], [2], rolls=[6, 6, 6, 6, 1])
    match.play("A", "A")
    assert (steps_of(match), match.to_move) == ([[14], [2]], [1])
    assert match.notes(1) == [
        "player 1 moves token A by 6.",
        "player 1 rolls a third six: no move.",
    ]
    match.play("A")
    assert match.to_move == [1]


def test_turns_with_no_move_are_skipped_and_told():
    match = position([2], [YARD], [55], rolls=[1, 5, 6, 3, 4])
    match.play("A")
    assert (match.to_move, match.data(0)["die"]) == ([0], 4)
    assert match.notes(0) == [
        "player 1 moves token A by 1.",
        "player 2 rolls 5: no move.",
        "player 3 rolls 6, 3: no move.",
    ]


@pytest.mark.parametrize(
    "mine, theirs, theirs_afterwards",
    [
        pytest.param(28, 4, YARD, id="on the track"),
        pytest.param(27, 2, 2, id="passed"),
        pytest.param(25, 1, 1, id="on a start"),
        pytest.param(33, 9, 9, id="on a star"),
        pytest.param(49, 25, YARD, id="on the last square of the track"),
        pytest.param(50, 26, 26, id="beyond the turn into the lane"),
        pytest.param(24, 52, 52, id="in their lane"),
    ],
)
def test_tokens_that_are_landed_on_go_back_unless_safe(mine, theirs, theirs_afterwards):
    """Two players start 26 squares apart."""
    match = position([mine, mine + 2], [theirs, theirs], rolls=[2, 1, 1])
    match.play("A")
    assert steps_of(match) == [[mine + 2] * 2, [theirs_afterwards] * 2]


def test_home_takes_an_exact_roll_and_the_last_token_there_wins():
    match = position([54, 55], [5, 5], rolls=[3, 1, 2])
    with pytest.raises(Illegal):
        match.play("B")
    match.play("A", "A")
    assert (match.moves(0), match.winners) == (["B"], None)
    match.play("B")
    assert (steps_of(match)[0], match.winners) == ([HOME, HOME], [0])


def test_a_leavers_tokens_go_and_the_next_player_rolls():
    match = position([5], [5], [5], rolls=[6, 2])
    match.leave(0)
    assert (match.to_move, match.data(1)["die"]) == ([1], 2)
    assert {*tokens_seen(match, 1)} == {"die", "greenA", "yellowA"}
    match.leave(2)
    assert match.winners == [1]


def test_each_step_leads_to_a_neighbouring_square_on_a_track_that_all_share():
    ludo = position([1], [1], [1], [1], rolls=[1]).rules
    tracks = set()
    for seat in range(4):
        route = []
        for step in range(1, HOME + 1):
            ludo.steps[seat]["A"] = step
            route.append(ludo.square_of((seat, "A")))
        assert all(1 <= dist(*pair) < 1.5 for pair in pairwise(route))
        tracks.update(route[:51])
    assert len(tracks) == 52


def test_tokens_that_share_a_square_stand_apart_with_the_viewers_own_on_top():
    match = position([8, 9], [35, 35], rolls=[1, 1])
    match.play("A")
    for seat, colour in enumerate(["red", "yellow"]):
        tokens = tokens_seen(match, seat)
        del tokens["die"]
        assert len({tuple(token["at"]) for token in tokens.values()}) == 4
        moves = [(key, token.get("move")) for key, token in tokens.items()]
        assert moves[2:] == [(f"{colour}A", "A"), (f"{colour}B", "B")]
        assert [move for _, move in moves[:2]] == [None, None]


def test_it_is_played_to_its_end_over_netcat(serve, spawn):
    port = serve("game", EXAMPLES / "ludo.py").port
    ann = spawn(program("nc"), "127.0.0.1", port, stdin=PIPE)
    ann.type("NAME Ann\nPLAY ludo tokens=1\n")
    ann.wait_for("Waiting for an opponent")
    bob = Native(port, "Bob")
    bob.send("PLAY ludo tokens=1")
    while (state := bob.expect("state"))["to_move"]:
        if state["moves"]:
            bob.send("MOVE A")
        else:
            ann.type("a\n")
    assert bob.expect("end")["reason"] == "finished"
    ann.wait_for("won[.!]")
    ann.wait_for(r"You \(\w+\): A (in the yard|on step \d+)")
    ann.wait_for(r": A home")

"""`Position`: it plays as a match does, changes nothing, and foretells nothing."""

import json
import pickle
from collections import Counter, deque
from copy import deepcopy
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clients import Native
from tests.processes import EXAMPLES
from twisted_games import Form, Illegal, Piece, Position, Row
from twisted_games.engine.copying import copy_instance
from twisted_games.engine.match import Match, Stuck
from twisted_games.engine.position import position_of
from twisted_games.engine.replay import replay
from twisted_games.engine.steps import Step
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.loading import load_file
from twisted_games.test.games import Auction, Nim, Race
from twisted_games.test.harness import World
from twisted_games.testing import ScriptedMatch

OPEN_EXAMPLES = [
    game
    for path in sorted(EXAMPLES.glob("*.py"))
    if "perfect_information = True" in path.read_text()
    for game in load_file(str(path))
]
LONGEST_LINE = 600


def seen_in(position, seats):
    """What can be read off a position."""
    return (
        position.to_move,
        position.winners,
        position.moves(),
        [(position.view(seat), position.data(seat)) for seat in seats],
    )


def test_the_examples_with_perfect_information_are_all_tried():
    names = {game.name for game in OPEN_EXAMPLES}
    assert names >= {"checkers", "chess", "connect4", "go", "ludo", "nim"}


@pytest.mark.slow
@pytest.mark.parametrize("game", [*OPEN_EXAMPLES, TicTacToe], ids=lambda g: g.name)
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_any_line_goes_as_in_a_match_and_leaves_each_position_as_it_was(game, seed):
    luck = Random(seed)
    allowed = game.players if isinstance(game.players, range) else [game.players]
    players = allowed[-seed]
    seats = [*range(players), None]
    match = ScriptedMatch(game, players=players, seed=seed)
    position = Position(game, players=players, seed=seed)
    passed = []
    while position.to_move and len(passed) < LONGEST_LINE:
        assert position.to_move == tuple(match.to_move)
        seat = luck.choice(position.to_move)
        assert position.moves(seat) == match.moves(seat)
        assert position.forms(seat) == match.forms(seat)
        viewer = luck.choice(seats)
        assert position.view(viewer) == match.view(viewer)
        assert position.data(viewer) == match.data(viewer)

        passed.append((position, viewer, seen_in(position, [viewer])))
        position.after(luck.choice(position.moves(seat)), seat)  # A line not taken.
        move = luck.choice(position.moves(seat))
        match.move(seat, move)
        position = position.after(move, seat)

    assert position.to_move == tuple(match.to_move)
    for ours, theirs in (
        (position.winners, match.winners),
        (position.scores, match.scores),
    ):
        assert ours == (None if theirs is None else tuple(theirs))
    for earlier, viewer, before in passed:
        assert seen_in(earlier, [viewer]) == before
        # A copy has no memory of the moves that were listed.
        assert position_of(earlier.rules, luck).moves() == earlier.moves()


def test_it_refuses_what_a_match_refuses():
    start = Position(Nim, options={"stones": "5"})
    with pytest.raises(Illegal, match=r"4 is not a legal move\. Try: 1, 2, 3"):
        start.after("4")
    with pytest.raises(Illegal, match="Seat 1 is not to move"):
        start.after("1", 1)
    with pytest.raises(TypeError, match="a move is a str, not 1"):
        start.after(1)
    end = start.after("3").after(" 2 ")
    assert (end.to_move, end.moves(), end.winners, end.scores) == ((), [], (1,), None)
    with pytest.raises(Illegal, match="The match is over"):
        end.after("1")
    with pytest.raises(ValueError, match="nim is not for 9 players"):
        Position(Nim, players=9)
    with pytest.raises(ValueError, match="stones"):
        Position(Nim, options={"stones": "6"})


def test_a_games_own_parse_and_simultaneous_moves():
    start = Position(Auction)
    assert start.to_move == (0, 1)
    with pytest.raises(Illegal, match="Bid a number"):
        start.after("much")
    assert start.after("007", 1).after("5").winners == (1,)


def test_a_filling_and_a_pick_in_any_order_are_moves():
    class Keep(Nim):
        def legal_moves(self, seat):
            return ["keep a b", Form("take {count}", count=range(1, 4))]

        def play(self, seat, move):
            self.played = move

        def view(self, seat):
            return Row([Piece("a"), Piece("b")], pick=2, move="keep")

    start = Position(Keep)
    assert start.forms()[0]["form"] == "take {count}"
    assert start.after("take 2").rules.played == "take 2"
    assert start.after("keep b a").rules.played == "keep a b"


class KeepsItsDice(Race):
    def setup(self):
        super().setup()
        self.dice = self.random

    def play(self, seat, move):
        self.places[seat] += self.dice.randrange(10**9)


def test_the_same_move_rolls_the_same_unless_it_is_given_a_seed():
    start = Position(KeepsItsDice)

    def roll(position, **seed):
        return position.after("roll", **seed).rules.places[0] - position.rules.places[0]

    assert roll(start) == roll(start) != roll(start.after("roll"))
    assert len({roll(start, seed=seed) for seed in range(1, 6)} | {roll(start)}) == 6
    match = ScriptedMatch(KeepsItsDice)
    match.play("roll", "roll")
    assert start.after("roll").after("roll").rules.places == match.rules.places


class Drift(Race):
    def play(self, seat, move):
        self.places[seat] = self.random.gauss(0, 1)


def test_no_normal_draw_follows_from_the_one_before():
    match = Match(Drift, ("Ann", "Bob"), {}, Random(0))
    match.begin()
    for _ in range(2):
        match.move(0, "roll")
    assert all(step.draws for step in match.steps[1:])
    again = Match(Drift, ("Ann", "Bob"), {}, None)
    list(replay(again, 1, match.steps, None, None))
    assert again.rules.places == match.rules.places


def test_a_match_that_was_stored_with_paired_normal_draws_still_replays():
    luck = Random(0)
    draws = json.dumps([["random", luck.random()] for _ in "ab"], separators=",:")
    steps = [Step(0, "setup", "", "", 0)]
    steps += [Step(0, "move", "roll", recorded, 0) for recorded in (draws, "")]
    match = Match(Drift, ("Ann", "Bob"), {}, None)
    list(replay(match, 1, steps, None, None))
    luck = Random(0)
    assert match.rules.places[0] == [luck.gauss(0, 1), luck.gauss(0, 1)][1]


def test_it_can_be_sent_to_another_process_with_its_dice():
    position = Position(KeepsItsDice).after("roll")
    sent = pickle.loads(pickle.dumps(position))
    assert sent.after("roll").rules.places == position.after("roll").rules.places


def test_rules_that_leave_nobody_to_move_are_at_fault_as_in_a_match():
    class Forgetful(Nim):
        def next_turn(self):
            self.to_move = set()

    with pytest.raises(Stuck, match="nobody is to move"):
        Position(Forgetful, options={"stones": 5}).after("1").moves()


# The copy

PLAIN = st.none() | st.booleans() | st.integers() | st.text(max_size=2)
KEYS = PLAIN | st.tuples(PLAIN, PLAIN)
STATES = st.recursive(
    PLAIN | st.sets(KEYS, max_size=3) | st.lists(PLAIN, max_size=3).map(Counter),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(deque)
        | st.tuples(inner, inner)
        | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=10,
)


class State:
    pass


def containers_in(value):
    """The ids of all that could be changed in place, in the order of a walk."""
    if isinstance(value, list | dict | set | deque):
        yield id(value)
    if isinstance(value, list | dict | tuple | deque):
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers_in(item)


def sharing_in(state):
    """Which of its containers are one and the same."""
    ids = list(containers_in(vars(state)))
    return [ids.index(one) for one in ids]


@given(STATES, STATES)
def test_the_quick_copy_is_a_deep_copy(shared, other):
    state = State()
    state.parts = [shared, {"again": shared}, (shared, other)]
    state.shared = shared
    copy = copy_instance(state, {})
    assert vars(copy) == vars(state)
    assert sharing_in(copy) == sharing_in(deepcopy(state))
    assert not {*containers_in(vars(copy))} & {*containers_in(vars(state))}


def test_cycles_slots_and_a_classs_own_way_to_be_copied_are_respected():
    class Slotted(Nim):
        __slots__ = ("stones",)

    class Forgetful(Nim):
        def __getstate__(self):
            return {**vars(self), "cache": None}

    assert Position(Slotted).after("2").rules.stones == 19
    assert Position(Forgetful).after("2").rules.cache is None
    state = State()
    state.cycle = [state]
    state.cycle.append(state.cycle)
    copy = copy_instance(state, {})
    assert copy.cycle[0] is copy is not state
    assert copy.cycle[1] is copy.cycle is not state.cycle


# A game's own bot

SEER = """
from twisted_games import Rules

class Seer(Rules):
    name = "seer"
    perfect_information = {is_open}

    def setup(self):
        self.rolls = []

    def parse(self, seat, text):
        return text

    def play(self, seat, move):
        self.rolls.append(self.random.randrange(10**12))
        self.announce(move)
        self.next_turn()

    def view(self, seat):
        return {{"rolls": self.rolls}}

    @staticmethod
    def bot(state, random):
        if state.position is None:
            return "blind"
        return " ".join(map(str, state.position.after("roll").rules.rolls))
"""


def check_the_bots_answers(answer_to, is_open):
    for _ in range(3):
        state = answer_to("MOVE roll")
        if not is_open:
            assert state["notes"] == ["blind"]
            continue
        *known, foretold = map(int, state["notes"][0].split())
        *past, rolled = state["view"][0]["facts"]["rolls"]
        assert known == past
        assert foretold != rolled


@pytest.mark.parametrize("is_open", [True, False])
def test_a_bot_in_a_worker_gets_an_open_position_and_foretells_no_roll(
    serve, tmp_path, is_open
):
    (tmp_path / "seer.py").write_text(SEER.format(is_open=is_open))
    ann = Native(serve("game", "seer.py").port)
    ann.do("BOT", "state")
    check_the_bots_answers(lambda line: ann.do(line, "state", to_move=[0]), is_open)


@pytest.mark.parametrize("is_open", [True, False])
def test_so_does_one_in_a_thread(tmp_path, is_open):
    (tmp_path / "seer.py").write_text(SEER.format(is_open=is_open))
    world = World(load_file(str(tmp_path / "seer.py")))
    ann = world.program()
    ann.send("BOT")

    def answer_to(line):
        ann.send(line)
        while ann.last("state")["to_move"] != [0]:
            world.reactor.wait_for_thread()
        return ann.last("state")

    check_the_bots_answers(answer_to, is_open)
    world.crash()

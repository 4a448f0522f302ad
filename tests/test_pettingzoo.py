"""Games as PettingZoo environments."""

import pickle
import re
from copy import deepcopy
from itertools import combinations

import numpy as np
import pytest
from gymnasium.spaces import Box
from pettingzoo.test import api_test, seed_test

from examples.connect_four import ConnectFour
from examples.hearts import DECK, Hearts
from examples.liars_dice import LiarsDice
from examples.ludo import HOME, Ludo
from examples.rock_paper_scissors import RockPaperScissors
from examples.werewolf import Werewolf
from tests.processes import EXAMPLES, run
from tests.test_docs import DOCS, python_blocks
from tests.test_imports import modules
from twisted_games import Form, Illegal, Position, Rules
from twisted_games.engine.match import Stuck
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.pettingzoo import env

CELLS = [row + column for row in "ABC" for column in "123"]
PASSES = ["pass " + " ".join(cards) for cards in combinations(DECK, 3)]
HANDS = ["rock", "paper", "scissors"]


def own_seat(position, seat):
    return np.array([1, seat], np.int8)


def make(game, actions, **keywords):
    """An environment whose observations do not matter, unless the test gives some."""
    keywords.setdefault("observe", own_seat)
    keywords.setdefault("observation_space", Box(0, 100, (2,), np.int8))
    return env(game, actions=actions, **keywords)


def started(game, actions, **keywords):
    environment = make(game, actions, **keywords)
    environment.reset(seed=0)
    return environment


def mask_of(game, agent=None):
    return game.observe(agent or game.agent_selection)["action_mask"].tolist()


def play(game, *actions):
    """Return the agents that took these actions."""
    agents = []
    for action in actions:
        agents.append(game.agent_selection)
        game.step(action)
    return agents


def play_out(game):
    """Always take the first legal action. Return each agent's turns and its reward."""
    turns = []
    rewards = {}
    for agent in game.agent_iter():
        seen, reward, terminated, truncated, _ = game.last()
        assert not truncated
        if terminated:
            assert not seen["action_mask"].any()
            rewards[agent] = reward
            game.step(None)
        else:
            assert reward == 0
            turns.append((agent, seen["observation"].tolist()))
            game.step(seen["action_mask"].argmax())
    return turns, [rewards[agent] for agent in game.possible_agents]


class Toy(Rules):
    name = "toy"

    def setup(self):
        pass

    def legal_moves(self, seat):
        return ["go"]

    def play(self, seat, move):
        self.next_turn()

    def view(self, seat):
        return "A toy."


# PettingZoo's own tests


def marks(position, seat):
    board = np.array(list(position.rules.board)).reshape(3, 3)
    return np.stack([board == "#O"[seat], board == "#O"[1 - seat]], 2).astype(np.int8)


def discs(position, seat):
    columns = [list(column.ljust(6)) for column in position.rules.columns]
    return (np.array(columns) == "XO"[seat]).astype(np.int8)


def die_and_token(position, seat):
    return np.array([position.rules.die, position.rules.steps[seat]["A"]], np.int8)


def hand(position, seat):
    return np.isin(DECK, position.data(seat)["hand"]).astype(np.int8)


def tictactoe(**keywords):
    space = Box(0, 1, (3, 3, 2), np.int8)
    return env(
        TicTacToe, actions=CELLS, observe=marks, observation_space=space, **keywords
    )


def connect_four():
    space = Box(0, 1, (7, 6), np.int8)
    return make(ConnectFour, list("1234567"), observe=discs, observation_space=space)


def ludo(observe=die_and_token):
    space = Box(0, HOME, (2,), np.int8)
    return env(
        Ludo,
        actions=["A"],
        observe=observe,
        observation_space=space,
        players=3,
        options={"tokens": "1"},
    )


def hearts():
    return env(
        Hearts,
        actions=DECK + PASSES,
        observe=hand,
        observation_space=Box(0, 1, (52,), np.int8),
        options={"points": "1"},
        render_mode="ansi",
    )


def liars_dice():
    bids = [f"{dice}x{face}" for dice in range(1, 10) for face in range(1, 7)]
    return make(LiarsDice, ["liar", *bids], players=3)


# PettingZoo gives these warnings for its own classic games too, unless it lists them.
@pytest.mark.filterwarnings(
    "error",
    "ignore:Observation is not a NumPy array",
    "ignore:Observation numpy array is all zeros",
    "ignore:Observation space for each agent probably should be",
)
@pytest.mark.parametrize("build", [tictactoe, connect_four, ludo, hearts, liars_dice])
def test_pettingzoos_own_tests_pass(build):
    game = build()
    for agent in game.possible_agents:
        game.action_space(agent).seed(0)
    api_test(game)
    seed_test(build)


# Dice


def test_a_seed_repeats_a_match_and_no_seed_gives_a_new_one():
    game = ludo()

    def three_matches(seed):
        matches = []
        for given in seed, None, None:
            game.reset(seed=given)
            matches.append(play_out(game))
        return matches

    first, second, third = three_matches(7)
    assert first != second != third != first
    assert three_matches(np.int64(7)) == [first, second, third]
    assert three_matches(8)[0] != first


def test_a_later_matchs_dice_do_not_depend_on_how_an_earlier_one_went():
    matches = []
    for length in 0, 5:
        game = ludo()
        game.reset(seed=7)
        play(game, *[0] * length)
        game.reset()
        matches.append(play_out(game))
    assert matches[0] == matches[1]


def test_environments_that_were_never_seeded_deal_different_cards():
    hands = []
    for game in hearts(), hearts():
        game.reset()
        hands.append([game.observe(one)["observation"].tolist() for one in game.agents])
    assert hands[0] != hands[1]


def test_a_seeded_match_has_the_turns_and_the_dice_of_a_position():
    position = Position(Ludo, players=3, options={"tokens": "1"}, seed=7)
    expected = []
    while position.to_move:
        [seat] = position.to_move
        expected.append((f"player_{seat}", die_and_token(position, seat).tolist()))
        position = position.after("A")
    game = ludo()
    game.reset(seed=7)
    turns, rewards = play_out(game)
    assert turns == expected
    assert rewards == [1 if seat in position.winners else -1 for seat in range(3)]


def test_observe_cannot_foretell_a_roll():
    def this_die_and_the_next(position, seat):
        later = position.after("A") if position.to_move else position
        return np.array([position.rules.die, later.rules.die], np.int8)

    game = ludo(this_die_and_the_next)
    game.reset(seed=7)
    turns, _ = play_out(game)
    rolled = [seen[0] for _, seen in turns[1:]]
    foretold = [seen[1] for _, seen in turns[:-1]]
    assert np.mean(np.equal(rolled, foretold)) < 0.5


def test_a_copy_of_an_environment_plays_on_alike_and_apart():
    game = ludo()
    game.reset(seed=7)
    play(game, 0, 0, 0)
    assert play_out(deepcopy(game)) == play_out(game)


def test_a_new_environment_can_be_sent_to_another_process():
    game = ludo()
    sent = pickle.loads(pickle.dumps(game))
    game.reset(seed=7)
    sent.reset(seed=7)
    assert play_out(sent) == play_out(game)


# Rewards


@pytest.mark.parametrize(
    ("size", "sides", "out", "result", "rewards"),
    [
        (2, (), [], {"winners": [1]}, [-1, 1]),
        (2, (), [], {}, [0, 0]),
        (3, (), [], {"scores": [5, 2, 5]}, [1, -1, 1]),
        (2, (), [], {"scores": [4, 4]}, [0, 0]),
        (2, (), [], {"winners": [0, 1]}, [1, 1]),
        (3, (), [0], {}, [-1, 0, 0]),
        (3, (), [0], {"scores": [9, 2, 1]}, [-1, 1, -1]),
        (2, (), [0, 1], {}, [-1, -1]),
        (4, ("Red", "Blue"), [0], {"winners": [0, 2]}, [1, -1, 1, -1]),
        (4, ("Red", "Blue"), [0], {}, [0, 0, 0, 0]),
        (1, (), [], {"winners": [0]}, [1]),
        (1, (), [], {"scores": [3]}, [1]),
        (1, (), [], {}, [-1]),
    ],
)
def test_each_result_has_its_rewards(size, sides, out, result, rewards):
    class Brief(Toy, teams=sides):
        players = size

        def play(self, seat, move):
            for loser in out:
                self.eliminate(loser)
            self.finish(**result)

    game = started(Brief, ["go"])
    game.step(0)
    assert list(game.rewards.values()) == rewards
    scores = [info["score"] for info in game.infos.values() if info]
    assert scores == result.get("scores", [])
    assert play_out(game) == ([], rewards)
    assert game.agents == []


def test_a_dead_villager_acts_no_more_and_shares_the_villages_result():
    positions = []

    def remember(position, seat):
        positions.append(position)
        assert position.winners is not None or seat in position.rules.active
        return own_seat(position, seat)

    names = Position(Werewolf, players=7).rules.names
    game = make(Werewolf, names, players=7, observe=remember)
    dead_winners = []
    for seed in range(10):
        game.reset(seed=seed)
        _, rewards = play_out(game)
        end = positions[-1]
        assert rewards == [1 if seat in end.winners else -1 for seat in range(7)]
        dead_winners += set(end.winners) - set(end.rules.active)
    assert dead_winners


# Turns and masks


def test_a_seat_may_act_twice_in_a_row():
    class Twice(Toy):
        def setup(self):
            self.count = 0

        def play(self, seat, move):
            self.count += 1
            if self.count % 2 == 0:
                self.next_turn()

    agents = play(started(Twice, ["go"]), 0, 0, 0, 0)
    assert agents == ["player_0", "player_0", "player_1", "player_1"]


def test_seats_that_move_at_once_act_in_order_and_only_one_has_a_mask():
    game = started(RockPaperScissors, HANDS)
    assert mask_of(game, "player_0") == [1, 1, 1]
    assert mask_of(game, "player_1") == [0, 0, 0]
    assert play(game, 0, 1, 0, 1) == ["player_0", "player_1"] * 2
    assert game.rewards == {"player_0": -1, "player_1": 1}


def test_a_seat_that_stays_to_move_does_not_shut_the_others_out():
    class Race(Toy):
        players = 3

        def setup(self):
            self.to_move = {0, 1, 2}

        def play(self, seat, move):
            pass

    game = started(Race, ["go"])
    assert play(game, *[0] * 6) == game.possible_agents * 2


def test_changing_a_mask_does_not_change_what_is_legal():
    game = started(TicTacToe, CELLS)
    game.step(4)
    game.observe("player_1")["action_mask"][:] = 1
    assert mask_of(game) == [1, 1, 1, 1, 0, 1, 1, 1, 1]


def test_an_action_that_is_masked_out_loses_with_a_warning():
    game = started(TicTacToe, CELLS)
    game.step(4)
    with pytest.warns(UserWarning, match=r"player_1 loses.* 4 \('B2'\) is masked out"):
        game.step(4)
    assert play_out(game) == ([], [0, -1])
    game.reset()
    assert play_out(game)[1] == [1, -1]


@pytest.mark.parametrize("action", [-1, 9, 1.0, "A1", None, [0]])
def test_what_is_no_action_is_refused_and_changes_nothing(action):
    game = started(TicTacToe, CELLS)
    with pytest.raises(ValueError, match="an action is a number from 0 to 8, not"):
        game.step(action)
    assert play(game, np.array(0), np.int32(1)) == ["player_0", "player_1"]


def test_a_legal_move_that_actions_lacks_is_named():
    with pytest.raises(ValueError, match="actions lacks 'C3', a legal move of seat 0"):
        started(TicTacToe, CELLS[:-1])

    game = started(Hearts, PASSES)
    for _ in range(3):
        game.step(mask_of(game).index(1))
    with pytest.raises(ValueError, match="actions lacks '2C'"):
        game.step(mask_of(game).index(1))
    assert game.agent_selection == "player_3"


class Auction(Toy):
    def legal_moves(self, seat):
        return [Form("bid {amount}", amount=range(10, 20))]

    def parse(self, seat, text):
        if text == "bid 13":
            raise Illegal("That is unlucky.")
        return super().parse(seat, text)


def test_a_filling_is_in_the_mask_if_the_game_would_accept_it():
    game = started(Auction, ["bid 9", "bid 10", "bid 13", "bid 19", "pass"])
    assert mask_of(game) == [0, 1, 0, 1, 0]
    assert play(game, 1, 3) == ["player_0", "player_1"]


def test_a_turn_that_allows_no_action_is_an_error():
    with pytest.raises(ValueError, match=r"no move for seat 0, who needs bid 10\.\.19"):
        started(Auction, ["bid 13", "bid 20"])

    class FreeText(Auction):
        def legal_moves(self, seat):
            return []

    with pytest.raises(ValueError, match="the game lists no move for seat 0"):
        started(FreeText, ["go"])


def test_a_match_that_is_stuck_is_not_taken_for_a_tie():
    class Forgetful(Toy):
        def play(self, seat, move):
            self.to_move = set()

    with pytest.raises(Stuck, match="nobody is to move"):
        started(Forgetful, ["go"]).step(0)


# Rendering


def test_render_gives_the_terminals_text():
    game = tictactoe(render_mode="ansi")
    game.reset()
    play(game, 4, 0)
    assert game.render() == "  1 2 3\nA O . .\nB . # .\nC . . ."


def test_render_shows_no_hand():
    game = hearts()
    game.reset(seed=0)
    assert "Penalty points" in game.render()
    assert not re.search("[♣♦♠♥]", game.render())


def test_render_with_no_mode_warns():
    with pytest.warns(UserWarning, match="render_mode"):
        assert started(Toy, ["go"]).render() is None


# Mistakes


class Unlisted(Auction):
    legal_moves = Rules.legal_moves


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"game": "ludo"}, "must be a subclass of Rules"),
        ({"game": Unlisted}, "toy has no legal_moves"),
        ({"actions": "ABCD"}, "must be a list of moves"),
        ({"actions": 4}, "must be a list of moves"),
        ({"actions": set("ABCD")}, "must have a fixed order"),
        ({"actions": []}, "at least one move"),
        ({"actions": range(4)}, "must be a str, not 0"),
        ({"actions": list("ABCA")}, "has 'A' more than once"),
        ({"observe": None}, "observe must be a function"),
        ({"observation_space": (6, 7)}, "must be a Gymnasium space"),
        ({"render_mode": "human"}, 'must be "ansi" or None'),
        ({"players": 5}, "not for 5 players"),
        ({"options": {"size": "3"}}, "no option size"),
        ({"options": {"tokens": "9"}}, "tokens must be one of"),
        ({"options": {"tokens": 2}}, "must be a dict of strings"),
    ],
)
def test_a_mistake_in_the_arguments_gets_one_line(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message) as raised:
        make(**{"game": Ludo, "actions": list("ABCD"), **mistake})
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("seen", "message"),
    [
        (np.zeros(3, np.int8), r"shape \(3,\)"),
        (np.zeros(2), "an array of float64"),
        (np.array([-1, 5], np.int8), "values from -1 to 5"),
    ],
)
def test_an_observation_outside_its_space_is_described(seen, message):
    game = started(Toy, ["go"], observe=lambda position, seat: seen)
    with pytest.raises(ValueError, match=rf"{message}.*outside Box\(0, 100"):
        game.last()


def test_mistakes_in_the_calls_are_named():
    game = ludo()
    with pytest.raises(AssertionError, match=r"reset\(\) needs to be called"):
        game.step(0)
    with pytest.raises(ValueError, match="give the option tokens to env"):
        game.reset(options={"tokens": "2"})
    with pytest.raises(TypeError, match="a seed must be a whole number"):
        game.reset(seed=1.5)
    game.reset()
    with pytest.raises(ValueError, match="no agent 0, only player_0, player_1"):
        game.observe(0)


# The extra, and the docs


def test_nothing_else_imports_the_adapter_or_its_libraries():
    for name, imported in modules():
        if name != "pettingzoo":
            words = {word for other in imported for word in other.split(".")}
            assert not words & {"pettingzoo", "gymnasium", "numpy"}, name


def test_without_the_extra_the_import_names_it():
    code = (
        "import sys; sys.modules['pettingzoo'] = None; import twisted_games.pettingzoo"
    )
    errors = run("python", "-c", code).stderr
    assert errors.count("Traceback") == 1
    assert errors.endswith(
        "ModuleNotFoundError: twisted_games.pettingzoo needs an extra: "
        "pip install 'twisted_games[pettingzoo]'\n"
    )


def test_the_pages_code_runs_and_installs_no_reactor():
    checks = """
import sys
from hearts import Hearts
from twisted_games import Position

after_two = planes(Position(ConnectFour).after("4").after("4"), 1)
assert np.argwhere(after_two).tolist() == [[4, 3, 0], [5, 3, 1]]
assert cards(Position(Hearts), 2).sum(axis=1).tolist() == [13, 0]
hearts.reset(seed=0)
assert hearts.last()[0]["action_mask"].sum() == 286  # Any three of thirteen cards.
assert "twisted.internet.reactor" not in sys.modules
"""
    code = "".join(python_blocks(DOCS / "pettingzoo.rst")) + checks
    result = run("python", "-c", code, cwd=EXAMPLES)
    assert result.stderr == ""
    first, second, *board = result.stdout.splitlines()
    assert float(first.split(" gets ")[1]) == -float(second.split(" gets ")[1])
    assert board[0].split() == list("1234567")
    assert len(board) == 7

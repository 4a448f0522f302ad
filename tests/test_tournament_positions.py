"""A Python entrant's state.position."""

import json
import os
import re
import runpy
from functools import partial
from types import SimpleNamespace

import pytest

from tests.processes import EXAMPLES, linux_only
from tests.tournaments import FIRST, faults, play, results, write
from twisted_games import Position, Rules
from twisted_games.loading import load_file

pytestmark = linux_only

ALPHA_BETA = EXAMPLES / "entrants/alpha_beta.py"
either_way = pytest.mark.parametrize(
    "flags", [[], ["--no-sandbox"]], ids=["sandbox", "no sandbox"]
)

#: Each move rolls a huge die. The move "wait" lets the timer run out, which rolls too.
DICE = """
from twisted_games import Data, Rules

class Dice(Rules):
    name = "dice"
    players = 3
    perfect_information = True
    choices = {"length": ("5", "12")}
    plays = 0

    def setup(self):
        self.rolls = [self.random.randrange(2**100)]
        self.timeouts = 0

    def legal_moves(self, seat):
        return ["roll", "wait"]

    def play(self, seat, move):
        Dice.plays += 1
        self.rolls.append(self.random.randrange(2**100))
        self.next_turn()
        if move == "wait":
            self.set_timer(0)
        if len(self.rolls) > int(self.options["length"]):
            self.finish()

    def on_timeout(self, seat):
        self.timeouts += 1
        self.rolls.append(self.random.randrange(2**100))

    def view(self, seat):
        rolls = [str(roll) for roll in self.rolls]
        active = list(self.active)
        return [
            f"{self.names}", Data(rolls=rolls, timeouts=self.timeouts, active=active)
        ]
"""
COMPARES = """
def choose(state):
    position = state.position
    assert position.data(state.seat) == state.data
    assert position.view(state.seat) == state.view
    assert list(position.to_move) == state.to_move
    assert position.moves() == state.moves
    position.rules.rolls.clear()  # That must not spoil the next position.
    print("timeouts", state.data["timeouts"], "active", len(state.data["active"]))
    return "wait" if state.step < 3 else "roll"
"""
FORETELLS = """
foretold = set()

def choose(state):
    assert not foretold & set(state.data["rolls"])
    later = state.position
    while later.to_move:
        later = later.after("roll")
    foretold.update(later.data(0)["rolls"][len(state.data["rolls"]):])
    assert foretold
    return "roll"
"""
#: Prints each string and bytes that its process holds, if it has a canary in it.
SEARCHES_ITSELF = """
import gc, glob, os

def choose(state):
    word = "canary-".upper()
    print("position:", state.position)
    held = gc.get_referents(*gc.get_objects()) if state.step == 0 else []
    distinct = {id(value): value for value in held}
    for value in held + gc.get_referents(*distinct.values()):
        if isinstance(value, str) and word in value and value != word:
            print(value)
        if isinstance(value, bytes) and word.encode() in value:
            print(value)
    print("files:", glob.glob(os.path.abspath("../teacher/*")))
    return state.moves[0]
"""
PILE = """
from twisted_games import Rules
import board
from parts.sizes import SIZE

class Pile(Rules):
    name = "pile"
    perfect_information = True

    def setup(self):
        self.stones = SIZE

    def legal_moves(self, seat):
        return board.MOVES

    def play(self, seat, move):
        import parts.late
        self.stones -= parts.late.ONE
        self.next_turn()
        if not self.stones:
            self.finish(winners=[seat])

    def view(self, seat):
        return str(self.stones)

if __name__ == "__main__":
    import solution
"""
TEACHER = {
    "teacher/pile.py": PILE,
    "teacher/board.py": "import random\nMOVES = ['take']  # CANARY-board\n",
    "teacher/parts/__init__.py": "",
    "teacher/parts/sizes.py": "SIZE = 4\n",
    "teacher/parts/late.py": "from .sizes import SIZE\nONE = SIZE // 4\n",
    "teacher/parts/marks.py": "# CANARY-marks\n",
    "teacher/random.py": "# CANARY-shadowed\n",
    "teacher/solution.py": "# CANARY-solution\n",
    "teacher/marks.txt": "CANARY-text\n",
}
READS = "def choose(state):\n    return state.position.moves()[0]\n"


@pytest.fixture
def files(tmp_path):
    return partial(write, tmp_path)


@pytest.fixture
def tournament(tmp_path):
    def matches(*words, **options):
        flags = "--json", "--store", "memory", "--logs", "logs"
        return results(play(tmp_path, *words, *flags, **options))[1]

    return matches


@pytest.mark.slow
@either_way
def test_the_position_is_the_match_through_dice_timers_and_a_departure(
    files, tournament, tmp_path, flags
):
    words = files(
        {
            "teacher/dice.py": DICE,
            "ann/ann.py": COMPARES,
            "bob/bob.py": COMPARES,
            "cy/cy.py": "def choose(state): return 'nonsense'",
        }
    )
    matches = tournament(*words, "--option", "length=12", *flags)
    assert faults(matches, "ann") == faults(matches, "bob") == set()
    assert {match["reason"] for match in matches} == {"finished"}
    log = (tmp_path / "logs/ann.log").read_text()
    assert re.search("timeouts [1-9] active 2", log)


def test_a_position_foretells_no_roll(files, tournament):
    words = files({"teacher/dice.py": DICE, "ann/ann.py": FORETELLS})
    matches = tournament(*words, words[1], words[1], "--option", "length=12")
    assert not any(any(match["faults"]) for match in matches)


def test_a_state_is_still_plain_data_and_a_copy_keeps_the_position(files, tournament):
    copies = """
import copy, json, pickle

def choose(state):
    assert copy.copy(state).position is copy.deepcopy(state).position is state.position
    assert type(state)(**json.loads(json.dumps(vars(state)))) == state
    sent = pickle.loads(pickle.dumps(state))
    assert (sent, sent.position) == (state, None)
    return pickle.loads(pickle.dumps(state.position)).moves()[0]
"""
    words = files({**TEACHER, "ann/ann.py": copies})
    matches = tournament(words[0], "ann/ann.py", "easy")
    assert faults(matches, "ann") == set()


def test_each_step_is_replayed_once_and_an_old_state_keeps_its_position(
    files, tournament
):
    counts = """
moves = 0

def choose(state):
    global moves
    game = type(state.position.rules)
    if state.step < 3:
        moves = game.plays - state.step
    assert game.plays == moves + state.step
    return "roll"
"""
    keeps = """
kept = []

def choose(state):
    kept.append(state)
    if state.step > 8:
        for old in reversed(kept):
            assert old.position.data(0) == old.data
    return "roll"
"""
    words = files({"t/dice.py": DICE, "a/a.py": counts, "b/b.py": keeps, "c.py": FIRST})
    matches = tournament(*words, "--option", "length=12")
    assert not any(any(match["faults"]) for match in matches)


@pytest.mark.slow
@either_way
def test_a_student_and_the_game_may_have_modules_of_the_same_name(
    files, tournament, flags
):
    bot = """
import board

def choose(state):
    move = state.position.after("take") and state.position.moves()[0]
    import parts, pile
    assert board.OWNER == parts.OWNER == pile.OWNER == "ann"
    return move
"""
    own = {f"ann/{name}.py": "OWNER = 'ann'" for name in ("board", "parts", "pile")}
    files({**TEACHER, **own, "ann/ann.py": bot})
    matches = tournament("teacher/pile.py", "ann/ann.py", "easy", *flags)
    assert faults(matches, "ann") == set()


def test_only_the_modules_that_the_game_imports_reach_an_entrant(
    files, tournament, tmp_path
):
    files({**TEACHER, "ann/ann.py": SEARCHES_ITSELF})
    assert not faults(tournament("teacher/pile.py", "ann/ann.py", "easy"), "ann")
    log = (tmp_path / "logs/ann.log").read_text()
    assert "position: <Position of pile" in log
    assert "files: []" in log
    assert log.count("CANARY-") == log.count("CANARY-board") > 0


def test_a_game_with_secrets_gives_no_position_and_no_code(files, tournament, tmp_path):
    secret = PILE.replace("perfect_information = True", "")
    files({**TEACHER, "teacher/pile.py": secret, "ann/ann.py": SEARCHES_ITSELF})
    assert not faults(tournament("teacher/pile.py", "ann/ann.py", "easy"), "ann")
    log = (tmp_path / "logs/ann.log").read_text()
    assert "position: None" in log
    assert "CANARY" not in log


@pytest.mark.slow
def test_another_program_gets_only_the_native_protocols_events(
    files, tournament, tmp_path
):
    first = (EXAMPLES / "entrants/first.sh").read_text()
    echoes = first.replace("    case", '    printf "%s\\n" "$event" >&2\n    case')
    tournament("tictactoe", *files({"ann/ann.sh": echoes}), "easy")
    lines = (tmp_path / "logs/ann.log").read_text().splitlines()
    kinds = {json.loads(line)["event"] for line in lines if line.startswith("{")}
    assert kinds == {"hello", "start", "state", "end"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("reads_a_file", "cause"),
    [
        (PILE + "open(board.__file__)\n", "cannot be loaded"),
        (PILE.replace("= SIZE", "= SIZE; open(board.__file__)"), "cannot repeat"),
    ],
    ids=["on import", "in setup"],
)
def test_a_game_that_fails_in_the_sandbox_is_blamed_and_only_if_it_is_needed(
    files, tournament, reads_a_file, cause
):
    files({**TEACHER, "teacher/pile.py": reads_a_file, "ann/.hidden": ""})
    bots = files({"ann/ann.py": READS, "bob/bob.py": FIRST})
    matches = tournament("teacher/pile.py", *bots)
    [fault] = faults(matches, "ann")
    assert fault.startswith("could not be given state.position, through no fault of")
    assert f"the game {cause}" in fault
    assert "FileNotFoundError" in fault
    assert "ann.py" not in fault
    assert "sandbox hid" not in fault
    assert faults(matches, "bob") == set()


@pytest.mark.slow
def test_a_game_larger_than_the_limit_on_unread_input_is_sent(files, tournament):
    large = f"MOVES = ['take']\nBOOK = '{'x' * 5_000_000}'\n"
    files({**TEACHER, "teacher/board.py": large, "ann/ann.py": READS})
    assert not faults(tournament("teacher/pile.py", "ann/ann.py", "easy"), "ann")


@pytest.mark.slow
@pytest.mark.parametrize("game", ["tictactoe", "pile"])
def test_an_installed_game_gives_positions(files, tournament, tmp_path, game):
    plugin = "from pile import Pile\nfrom twisted_games.plugin import Game\n"
    files({**TEACHER, "ann/ann.py": READS})
    files({"teacher/twisted/plugins/pile_plugin.py": plugin + "pile = Game(Pile)\n"})
    (tmp_path / "teacher/random.py").unlink()
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "teacher")}
    matches = tournament(game, "ann/ann.py", "easy", env=environment)
    assert faults(matches, "ann") == set()


class Twice(Rules):
    """After "again" the same seat moves again, and can win. "pass" lets the other."""

    name = "twice"
    perfect_information = True

    def setup(self):
        self.moves = 0

    def legal_moves(self, seat):
        return ["lose", "win"] if self.moves else ["pass", "again"]

    def play(self, seat, move):
        self.moves += 1
        if move == "pass":
            self.next_turn()
        elif move != "again":
            self.finish(winners=[seat if move == "win" else 1 - seat])

    def view(self, seat):
        return ""


class Judged(Twice):
    """It never ends, and only its evaluation tells the moves apart."""

    def legal_moves(self, seat):
        return ["on"] if self.moves else ["bad", "good", "worse"]

    def play(self, seat, move):
        self.first = self.first if self.moves else move
        self.moves += 1
        self.next_turn()

    def on_evaluate(self, seat):
        return 0.9 if (self.first == "good") == (seat == 0) else 0.1


def searched_move(position, deepest=5):
    choose = runpy.run_path(str(ALPHA_BETA))["choose"]
    choose.__globals__.update(SECONDS=60, DEEPEST=deepest)
    state = SimpleNamespace(position=position, moves=position.moves())
    state.seat = position.to_move[0]
    return choose(state)


def test_the_searching_example_knows_that_a_seat_may_move_twice():
    assert searched_move(Position(Twice)) == "again"


def test_the_searching_example_uses_the_games_evaluation():
    assert searched_move(Position(Judged)) == "good"


def test_the_searching_example_blocks_a_line_and_prefers_to_win():
    [game] = load_file(str(EXAMPLES / "connect_four.py"))
    position = Position(game)
    for move in "56565":
        position = position.after(move)
    assert searched_move(position) == "5"
    assert searched_move(position.after("6")) == "5"


@pytest.mark.slow
@pytest.mark.parametrize("game", ["connect_four", "nim", "checkers"])
def test_the_searching_example_plays_with_no_fault(tournament, game):
    matches = tournament(EXAMPLES / f"{game}.py", ALPHA_BETA, "easy")
    assert faults(matches, "alpha_beta") == set()

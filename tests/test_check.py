"""`check` catches each kind of fault in a game written to have it."""

import re
import textwrap
from itertools import count
from random import Random

import pytest
from twisted.plugins import twisted_games_plugins as bundled

from tests.processes import run
from twisted_games.checker import scripts, verdict
from twisted_games.loading import load_file
from twisted_games.testing import CheckFailed, ScriptedMatch, check

HEAD = """\
import os, random, secrets, threading
from twisted_games import Illegal
from twisted_games.test.games import Nim

class Faulty(Nim):
"""
ANOTHER_SEED, AGAIN = "under PYTHONHASHSEED", "randomness from outside self.random"

FAULTS = {
    "exception": (
        "def play(self, seat, move):\n 1 / (self.stones - 3); super().play(seat, move)",
        r"faulty.py:7: ZeroDivisionError",
    ),
    "exception on leaving": (
        "def on_leave(self, seat): self.nothing",
        "AttributeError",
    ),
    "exception on nonsense": (
        "def parse(self, seat, text): return super().parse(seat, str(int(text)))",
        "ValueError",
    ),
    "exception in the bot": (
        "bot = staticmethod(lambda state, random: [][0])",
        "bot fails",
    ),
    "listed move refused": (
        "def parse(self, seat, text):\n if text == '3': raise Illegal('no')\n"
        " return super().parse(seat, text)",
        "the listed move '3' is refused: no",
    ),
    "nobody to move": (
        "def play(self, seat, move): self.to_move = set()",
        "nobody is to move",
    ),
    "stuck after leaving": (
        "def on_leave(self, seat): self.eliminate(seat)",
        "nobody is to move",
    ),
    "to_move is a number": ("def next_turn(self): self.to_move = 1", "must be a set"),
    "no legal move": (
        "def play(self, seat, move): self.stones -= int(move)",
        "seat 0 has no legal move",
    ),
    "never ends": ("def play(self, seat, move): self.next_turn()", "has not ended"),
    "endless loop": (
        "def play(self, seat, move):\n while True: pass",
        "takes more than",
    ),
    "view cannot be sent": ("def view(self, seat): return {'x': {1}}", "the fact 'x'"),
    "spectators' view": ("def view(self, seat): return self.names[seat]", "spectators"),
    "view changes state": (
        "def setup(self): super().setup(); self.hand = {'cards': [2, 1]}\n"
        "def view(self, seat): self.hand['cards'].sort(); return 'x'",
        "view changes self.hand",
    ),
    "legal_moves changes state": (
        "def legal_moves(self, seat): self.asked = 1; return super().legal_moves(seat)",
        "legal_moves changes self.asked",
    ),
    "parse changes state": (
        "def parse(self, seat, text): \n"
        " self.announce(text); return super().parse(seat, text)",
        "parse changes the match",
    ),
    "view draws": (
        "def view(self, seat): return str(self.random.random())",
        "view changes self.random",
    ),
    "cannot be copied": (
        "def setup(self): super().setup(); self.lock = threading.Lock()",
        "cannot be deep-copied",
    ),
    "choice from a set": (
        "def setup(self): \n"
        " super().setup(); self.x = self.random.choice(list(set('abcdef')))",
        ANOTHER_SEED,
    ),
    "order of a set": (
        "def view(self, seat): return ''.join(set('abcdef'))",
        ANOTHER_SEED,
    ),
    "the random module": (
        "def setup(self): self.stones = random.randint(9, 99)",
        "uses the random module",
    ),
    "the secrets module": (
        "def setup(self): self.stones = 9 + secrets.randbelow(99)",
        AGAIN,
    ),
    "a seat is forgotten": (
        "def next_turn(self): self.to_move = set(self.active[:1])",
        "seat 1 never gets a turn",
    ),
    "exception at the timer": (
        "def setup(self): super().setup(); self.set_timer(5)\n"
        "def on_timeout(self, seat): 1 / 0",
        r"(?s)ZeroDivisionError.*match.time_out\(\)",
    ),
    "the search plays what only parse takes": (
        "def legal_moves(self, seat): return ['one']\n"
        "def parse(self, seat, text): return '1'",
        "the search",
    ),
    "on_chat names no seat": ("def on_chat(self, seat, text): return [9]", "on_chat"),
    "on_chat changes state": (
        "def on_chat(self, seat, text): self.said = text",
        "on_chat changes self.said",
    ),
    "on_evaluate out of range": ("def on_evaluate(self, seat): return 7", "0 to 1"),
    "on_resample changes the view": (
        "def on_resample(self, seat): self.stones += 1",
        "changes its view",
    ),
    "on_resample does nothing": ("def on_resample(self, seat): pass", "never changes"),
    "on_resample forgets a secret": (
        "def setup(self):\n super().setup()\n"
        " self.secrets = [self.random.randrange(99) for _ in range(2)]\n"
        "def on_resample(self, seat): self.secrets[0] = self.random.randrange(99)",
        r"never deals self.secrets\[1\] again",
    ),
    "on_resample forgets a secret key": (
        "def setup(self):\n super().setup()\n self.other = 0\n"
        " self.chests = {self.random.randrange(99): 'gold'}\n"
        "def on_resample(self, seat): self.other = self.random.randrange(99)",
        r"never deals self.chests.keys\(\) again",
    ),
    "on_resample forgets a secret length": (
        "def setup(self):\n super().setup()\n self.other = 0\n"
        " self.chests = ['gold'] * self.random.randrange(99)\n"
        "def on_resample(self, seat): self.other = self.random.randrange(99)",
        "never deals self.chests's length again",
    ),
    "on_resample forgets a secret in a slot": (
        "class Chest:\n __slots__ = ['gold']\n"
        "def setup(self):\n super().setup()\n self.other = 0\n"
        " self.chest = self.Chest()\n self.chest.gold = self.random.randrange(99)\n"
        "def on_resample(self, seat): self.other = self.random.randrange(99)",
        r"never deals self.chest.gold again",
    ),
    "exception when time runs out": (
        "def on_out_of_time(self, seat): self.nothing",
        r"(?s)AttributeError.*match.run_out_of_time",
    ),
    "on_shortlist makes up a move": (
        "def on_shortlist(self, seat): return ['4']",
        "must return listed moves",
    ),
    "a generator of its own": (
        "def setup(self): self.stones = random.Random().randint(9, 99)",
        AGAIN,
    ),
}


def write(tmp_path, body):
    path = tmp_path / "faulty.py"
    path.write_text(HEAD + textwrap.indent(body, "    ") + "\n")
    return str(path)


@pytest.mark.slow
@pytest.mark.parametrize("body, finding", FAULTS.values(), ids=FAULTS)
def test_each_kind_of_fault_is_caught(tmp_path, monkeypatch, body, finding):
    monkeypatch.setattr(scripts, "STEP_SECONDS", 1.0)
    with pytest.raises(CheckFailed, match=finding):
        check(*load_file(write(tmp_path, body)), seconds=600)


def test_what_a_seat_was_told_or_can_work_out_need_not_be_dealt_again(tmp_path):
    body = """\
def setup(self):
    super().setup()
    self.told, self.secret = self.random.sample(range(99), 2)
    self.twice_told = 2 * self.told
    self.announce(f"It is {self.told}.")
def on_resample(self, seat): self.secret = self.random.randrange(99)"""
    [game] = load_file(write(tmp_path, body))
    assert len(verdict._play(game, 10, Random(0), verdict.Depth(), lambda: True)) == 10


def test_the_reported_moves_reproduce_the_fault(tmp_path):
    path = write(tmp_path, FAULTS["exception"][0])
    result = run("twisted-games", "check", path)
    assert (result.returncode, result.stderr) == (1, "")
    script = "\n".join(re.findall(r"^    (match.*)", result.stdout, re.M))
    with pytest.raises(ZeroDivisionError):
        exec(script, {"ScriptedMatch": ScriptedMatch, "Faulty": load_file(path)[0]})


@pytest.mark.slow
def test_a_game_in_which_it_never_got_far_is_not_called_sound(tmp_path):
    path = write(
        tmp_path,
        "def legal_moves(self, seat): return []\n"
        "def parse(self, seat, text): raise Illegal('Say the magic word.')",
    )
    result = run("twisted-games", "check", path)
    assert result.returncode == 3
    assert re.search("inconclusive.*moves 0", result.stdout)
    with pytest.warns(UserWarning, match="inconclusive"):
        check(*load_file(path), matches=2)


def test_a_seat_that_waits_for_a_lucky_guess_is_no_fault(tmp_path):
    path = write(
        tmp_path,
        "def legal_moves(self, seat): return []\n"
        "def parse(self, seat, text): return text\n"
        "def play(self, seat, move):\n if move == 'sesame': self.next_turn()",
    )
    with pytest.warns(UserWarning, match="inconclusive"):
        check(*load_file(path), matches=20)


def test_it_stops_in_the_middle_of_a_match_when_its_time_is_up(monkeypatch, tmp_path):
    monkeypatch.setattr(verdict, "monotonic", count().__next__)
    [endless] = load_file(write(tmp_path, FAULTS["never ends"][0]))
    doings = []
    depth = verdict.examine(endless, 100, 1, 20, doings.append)
    assert 0 < depth.moves < 4
    assert doings[0] == "playing match 1"


@pytest.mark.slow
def test_the_bundled_games_pass():
    for game in bundled.guessgame, bundled.tictactoe, bundled.hangman:
        check(game.rules, matches=20)

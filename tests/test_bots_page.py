"""All the code of docs/bots.rst runs, and does what the page says."""

import re
import shlex
import shutil

import pytest

from tests.clients import Native
from tests.processes import BIN, EXAMPLES, linux_only, run
from tests.test_docs import DOCS, python_blocks
from tests.tournaments import results, write
from twisted_games import Position

PAGE = DOCS / "bots.rst"
LUCKY, TOUR, GREEDY, AVERAGE, THINKER, OWN_BOT, NETWORK, KEEPER = python_blocks(PAGE)
#: Makes the page's network bot fail as soon as its position is not the server's.
CHECK = "    assert position.view(state.seat) == state.view\n    move = max("


@pytest.fixture(autouse=True)
def folder(tmp_path):
    shutil.copy(EXAMPLES / "connect_four.py", tmp_path)
    write(tmp_path, {"lucky.py": LUCKY, "greedy.py": GREEDY, "thinker.py": THINKER})


def python(code, folder):
    done = run("python", "-c", code, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


@linux_only
@pytest.mark.slow
def test_the_pages_tournaments_run_with_no_fault(tmp_path):
    commands = re.findall(r"\$ (twisted-games .*)", PAGE.read_text())
    assert len(commands) == 2
    for command in commands:
        table, _ = results(run(*shlex.split(command), "--json", cwd=tmp_path))
        assert [row["faults"] for row in table.values()] == [0] * len(table)
    log = (tmp_path / "logs/greedy.log").read_text()
    assert log.count("I win with") == table["greedy"]["won"]


def test_the_tour_of_position_holds(tmp_path):
    python(TOUR, tmp_path)


def test_the_reference_has_all_of_position():
    reference = PAGE.read_text().partition("Reference\n")[2].partition("Dice\n")[0]
    public = [name for name in dir(Position) if not name.startswith("_")]
    assert [name for name in public if f"``{name}" not in reference] == []


def test_an_average_is_taken_over_different_rolls(tmp_path):
    code = """
from twisted_games import Position, Rules

class Die(Rules):
    name = "die"
    def setup(self): pass
    def legal_moves(self, seat): return ["roll"]
    def play(self, seat, move): self.face = self.random.choice([0, 1])
    def view(self, seat): return ""

assert 0 < average(Position(Die), "roll", lambda later: later.rules.face) < 1
"""
    python(AVERAGE + code, tmp_path)


def test_the_search_blocks_a_line_and_sees_a_double_threat(tmp_path):
    code = """
from types import SimpleNamespace
from connect_four import ConnectFour
from thinker import choose
from twisted_games import Position

for line in "56565", "4455":
    position = Position(ConnectFour)
    for move in line:
        position = position.after(move)
    seat = position.to_move[0]
    print(choose(SimpleNamespace(position=position, seat=seat, moves=position.moves())))
"""
    assert python(code, tmp_path).split() == ["5", "3"]


def test_a_games_own_bot_plays(tmp_path):
    write(tmp_path, {"greedy_four.py": OWN_BOT})
    words = "tournament", "greedy_four.py", "hard", "easy", "--json"
    _, matches = results(run("twisted-games", *words, cwd=tmp_path))
    assert [match["reason"] for match in matches] == ["finished"] * 2


@pytest.mark.slow
def test_the_network_bot_plays_whoever_comes(serve, spawn):
    port = serve("tictactoe").port
    bot = spawn(BIN / "python", "-c", NETWORK.replace("4000", str(port)))
    ann = Native(port, "Ann")
    ann.send("PLAY")
    ann.play_out(lambda state: state["moves"][0])
    assert bot.wait() == 0
    assert bot.output in ("won\n", "lost\n")


@pytest.mark.slow
@pytest.mark.parametrize("seat", [0, 1])
def test_a_network_bots_position_stays_right_across_takebacks(serve, spawn, seat):
    port = serve("game", "connect_four.py").port
    ann = Native(port, "Ann")
    code = ann.do("CREATE", "room")["room"]
    program = KEEPER.replace("4000", f"{port}, room={code!r}")
    assert program.count("    move = max(") == 1
    bot = spawn(BIN / "python", "-c", program.replace("    move = max(", CHECK))
    ann.expect("room")
    ann.do(f"/SEAT {1 - seat} Ann", "room")
    assert ann.do("START", "start")["seat"] == 1 - seat

    def own_turn():
        ann.expect("state", to_move=[1 - seat])

    own_turn()
    # One takeback, then one to the step of that takeback, and then two in a row.
    for line in "1", "7", "/UNDO", "2", "/UNDO", "6", "7", "/UNDO", "/UNDO", "2", "1":
        ann.send(line if line == "/UNDO" else f"MOVE {line}")
        own_turn()
    ann.send("RESIGN")
    assert (bot.wait(), bot.output) == (0, "won\n")

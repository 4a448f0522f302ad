"""A tournament whose store fails, or whose entrants flood or cannot be run."""

import json
import os
import re
import resource
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.processes import BIN, EXAMPLES, linux_only
from tests.tournaments import FIRST, faults, play, results, write

SHELL = (EXAMPLES / "entrants/first.sh").read_text()
BIG_VIEWS = """
from twisted_games import Rules

class Big(Rules):
    "One move wins."
    name = "big"
    players = 1
    def setup(self): pass
    def legal_moves(self, seat): return ["a"]
    def play(self, seat, move): self.finish(winners=[seat])
    def view(self, seat): return "x" * 20000
"""


@pytest.mark.parametrize(
    "room", [400_000, pytest.param(640_000, marks=pytest.mark.slow)]
)
def test_a_full_store_blames_nobody_and_keeps_the_results_so_far(tmp_path, room):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    write(tmp_path, {"class/a.py": FIRST})
    words = "tictactoe", "class", "easy", "--rounds", "1000", "--clock", "0", "--json"
    done = play(tmp_path, *words, preexec_fn=fill_the_disk)
    matches = json.loads(done.stdout)["matches"]
    assert matches and all(match["faults"] == ["", ""] for match in matches)
    assert f"stopped after {len(matches)} of 2,000" in done.stderr
    assert "no entrant's fault: cannot save to" in done.stderr.splitlines()[-1]
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)


@pytest.mark.slow
def test_a_locked_store_blames_nobody_and_can_be_used_again(tmp_path, spawn):
    """The entrant is unconfined, so that it can wait for the test at a pipe."""
    waits = (
        "matches = 0\n"
        "def choose(state):\n"
        "    global matches\n"
        "    matches += state.step < 2\n"
        "    if matches == 3:\n"
        "        open('../gate').read()\n"
        "    return state.moves[0]\n"
    )
    write(tmp_path, {"class/a.py": waits})
    os.mkfifo(tmp_path / "gate")
    running = spawn(
        *(BIN / "twisted-games", "tournament", "tictactoe", "class", "easy"),
        *("--rounds", "5", "--clock", "0", "--no-sandbox", "--csv", "marks.csv"),
    )
    with (
        open(tmp_path / "gate", "w") as gate,
        closing(sqlite3.connect(tmp_path / "tournament.db")) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        gate.close()
        assert running.wait() == 1
    assert "stopped after 2 of 10" in running.output
    assert running.output.endswith("database is locked.\n")
    assert "Faults" not in running.output and "Traceback" not in running.output
    assert re.search(r"\n\d,a,[\d.]+,2,", (tmp_path / "marks.csv").read_text())
    assert len(results(play(tmp_path, "tictactoe", "easy", "easy", "--json"))[1]) == 2


@linux_only
def test_a_report_that_cannot_be_written_costs_no_other(tmp_path):
    words = "tictactoe", "easy", "easy", "--csv", "/dev/full", "--json", "all.json"
    done = play(tmp_path, *words)
    assert "place  entrant" in done.stdout
    assert len(json.loads((tmp_path / "all.json").read_text())["matches"]) == 2
    assert done.stderr.endswith("could not be written: No space left on device.\n")
    assert done.returncode == 1


#: In its turn it asks for the state 6,000 times, reading each answer, and then moves.
POLLS = f"""#!{sys.executable}
import sys
print("PLAY", flush=True)
looks = 0
for line in sys.stdin:
    if '"moves":["a"]' in line:
        looks += 1
        print("LOOK" if looks < 6000 else "MOVE a", flush=True)
"""
#: Runs the command, and then prints its own peak of memory in KiB.
MEASURED = """
import re
from twisted_games.cli.main import main
main()
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@linux_only
@pytest.mark.slow
def test_a_flood_is_a_fault_if_unread_and_never_fills_the_tournament(tmp_path, spawn):
    """Each flood would come to over 100 MiB."""
    flood = "yes LOOK | head -n 6000"
    write(
        tmp_path,
        {
            "big.py": BIG_VIEWS,
            "class/deaf": f"#!/bin/sh\necho PLAY\n{flood}\nexec sleep 60\n",
            "class/reads": POLLS,
        },
    )
    running = spawn(
        *(BIN / "python", "-c", MEASURED, "tournament", "big.py", "class"),
        *("--clock", "0", "--json", "all.json"),
    )
    assert running.wait() == 0, running.output
    matches = json.loads((tmp_path / "all.json").read_text())["matches"]
    assert faults(matches, "deaf") == {"left over 4 MiB of its input unread"}
    assert faults(matches, "reads") == set()
    assert int(running.output.split()[-1]) < 120 * 1024


def test_a_script_that_cannot_be_run_is_told_the_cause(tmp_path):
    causes = {
        "windows": (SHELL.replace("\n", "\r\n"), "Windows line endings (CR LF)"),
        "marked": ("\ufeff" + SHELL, "a byte order mark before #!"),
        "absent": ("#!/opt/none/ruby\n", "interpreter /opt/none/ruby is not installed"),
        "unknown": ("#!/usr/bin/env cobol9\n", "interpreter cobol9 is not installed"),
        "plain": (SHELL, "needs chmod +x"),
    }
    write(tmp_path / "class", {name: text for name, (text, _) in causes.items()})
    write(tmp_path, {"class/bare": "echo MOVE 1\n"})
    (tmp_path / "class/plain").chmod(0o644)
    (tmp_path / "class/bare").chmod(0o755)
    done = play(tmp_path, "tictactoe", "class", "class/bare", "--json")
    _, matches = results(done)
    for name, (_, cause) in {**causes, "bare": ("", "has no #! line")}.items():
        [fault] = faults(matches, name)
        assert cause in fault and ";" not in fault
    assert "Left out: class/bare is no program, as it has no #! line." in done.stderr


@pytest.mark.slow
def test_a_program_may_quit_after_a_move_that_came_too_late(tmp_path):
    """Its rival resigns while it thinks, and it moves before it reads the end."""
    late = """#!/bin/sh
echo PLAY
while read -r event; do
    case $event in
        *'"moves":["'*) move="AT 0 1" ;;
        *'"event":"end"'*) echo "$move"; echo QUIT; exit ;;
    esac
done
"""
    resigns = """#!/bin/sh
echo PLAY
while read -r event; do
    case $event in *'"event":"start"'*) echo RESIGN ;; esac
done
"""
    files = write(tmp_path, {"late": late, "resigns": resigns})
    table, matches = results(play(tmp_path, "tictactoe", *files, "--json"))
    assert faults(matches, "late") == set()
    assert table["late"]["won"] == 2

"""twisted-games tournament --logs"""

import re
from functools import partial

import pytest

from tests.processes import EXAMPLES, linux_only, one_line_failure
from tests.tournaments import FIRST, faults, play, results, write
from twisted_games.tournament.logs import (
    FIRST_BYTES,
    LAST_BYTES,
    MOST_BYTES,
    plan_logs,
)

pytestmark = linux_only

TALKS = """
import sys
print("loaded")

def choose(state):
    print("out", state.seat)
    print("err", state.seat, file=sys.stderr)
    return state.moves[0]
"""


@pytest.fixture
def entrants(tmp_path):
    return partial(write, tmp_path)


@pytest.fixture
def tournament(tmp_path):
    return partial(play, tmp_path, "tictactoe", "--store", "memory")


@pytest.fixture
def log(tmp_path):
    [log] = plan_logs(tmp_path, ["ann"])
    log.open()
    yield log
    log.close()


def sections(path):
    _, *parts = re.split(r"\n=== (.*) ===\n", path.read_text())
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_what_each_entrant_prints_is_kept_by_match(
    entrants, tournament, tmp_path, flags
):
    first = (EXAMPLES / "entrants/first.sh").read_text()
    script = first.replace("echo ", "echo hmm >&2; echo ")
    files = entrants({"ann/bot.py": TALKS, "bob/bot.sh": script})
    done = tournament(*files, "--logs", "new/logs", "--json", *flags)
    _, matches = results(done)
    assert "What each entrant printed is in new/logs" in done.stderr
    ann = sections(tmp_path / "new/logs/ann-bot.log")
    assert ann.pop("Loading") == "loaded\n"
    for match, (heading, text) in zip(matches, ann.items(), strict=True):
        seat = match["entrants"].index("ann/bot")
        assert heading.startswith(f"Match {match['match']}, in seat {seat} of: ")
        assert text == f"out {seat}\nerr {seat}\n" * (4 - seat)
    bob = sections(tmp_path / "new/logs/bob-bot.log")
    assert sorted(bob.values()) == ["hmm\n" * 3, "hmm\n" * 4]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("1 / 0", r"Traceback .*\n  File .*ann.py\", line 5, in choose\n"),
        ("os._exit(3)", r"\n\[Fault: crashed: it exited with status 3\]"),
        ("os.abort()", r"Fatal Python error[^[]*ann.py\", line 5 in choose"),
        pytest.param(
            "time.sleep(99)", r"\n\[Fault: ran out of time", marks=pytest.mark.slow
        ),
    ],
)
def test_the_last_words_before_a_fault_survive_a_flood(
    entrants, tournament, tmp_path, ending, expected
):
    bot = (
        "import os, time\ndef choose(state):\n    print('x' * 300_000)\n"
        f"    print('last words', end='')\n    {ending}\n"
    )
    tournament(*entrants({"ann/ann.py": bot}), "easy", "--logs", "logs", "--clock", "2")
    texts = sections(tmp_path / "logs/ann.log").values()
    assert len(texts) == 2
    for text in texts:
        assert re.search(r"\n\[Cut here: [\d,]+ bytes are left out.\]\n", text)
        assert re.search(f"last words{expected}", text)


def test_a_file_that_does_not_load_has_its_traceback_kept(
    entrants, tournament, tmp_path
):
    files = entrants({"ann/ann.py": "import helper\n", "ann/helper.py": "1 / 0\n"})
    tournament(files[0], "easy", "--logs", "logs")
    assert 'helper.py", line 1' in sections(tmp_path / "logs/ann.log")["Loading"]


def test_a_flood_is_no_fault_and_is_not_kept(entrants, tournament, tmp_path):
    bot = FIRST.replace("    return", "    print('x' * 5_000_000)\n    return")
    files = entrants({"ann/ann.py": bot})
    _, matches = results(tournament(*files, "easy", "--logs", "logs", "--json"))
    assert faults(matches, "ann") == set()
    size = (tmp_path / "logs/ann.log").stat().st_size
    assert size < 2 * (FIRST_BYTES + LAST_BYTES) + 1000


def test_a_log_that_is_nearly_full_keeps_only_faults_and_then_nothing(log):
    for _ in range(200):
        log.begin("A flood")
        log.write(b"\xff" * 100_000)
    log.begin("A crash")
    log.write(b"last words")
    log.note_fault("crashed")
    text = log.path.read_text()
    assert text.count("[Cut here: This log is nearly full.") == 1
    assert text.endswith("=== A crash ===\nlast words\n[Fault: crashed]\n")

    for _ in range(200):
        log.begin("Another crash")
        log.write(b"x" * 100_000)
        log.note_fault("crashed")
    assert log.path.stat().st_size <= MOST_BYTES
    assert log.path.read_text().endswith("[Cut here: this log has reached 8 MiB.]\n")


def test_control_characters_are_removed_even_if_they_come_in_pieces(log):
    log.begin("A match\x1b[2J")
    for byte in "é\x1b]0;title\x07\x1b[2J\x9b1m\r\x08\u202eend\n".encode():
        log.write(bytes([byte]))
    text = log.path.read_text()
    assert text.replace("\n", "").isprintable()
    assert re.search("é.*end\n", text)


def test_each_label_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    labels = ["../up", "/etc/x", "..", "", "a/b", "a-b", "A-B", "é" * 300, "a\\b"]
    logs = plan_logs(tmp_path, labels)
    for log in logs:
        log.open()
        log.close()
    assert {log.path for log in logs} == set(tmp_path.glob("[!.]*.log"))
    assert len({log.path.name.lower() for log in logs}) == len(labels)


@pytest.mark.slow
def test_only_an_earlier_log_is_written_over(entrants, tournament, tmp_path):
    files = entrants({"ann/ann.py": TALKS})
    path = tmp_path / "logs/ann.log"
    for _ in range(2):
        assert tournament(*files, "easy", "--logs", "logs").returncode == 0
    assert path.read_text().count("loaded") == 1

    path.write_text("marks")
    failure = one_line_failure(tournament(*files, "easy", "--logs", "logs"))
    assert "would write over logs/ann.log" in failure
    assert path.read_text() == "marks"

    path.unlink()
    path.symlink_to(tmp_path / "elsewhere")
    assert "write over" in one_line_failure(
        tournament(*files, "easy", "--logs", "logs")
    )
    failure = one_line_failure(tournament("--logs", *files, "easy", "easy"))
    assert failure == "--logs needs a folder, and ann/ann.py is not one."


@pytest.mark.slow
def test_no_entrant_sees_this_tournaments_logs_or_an_earlier_ones(
    entrants, tournament, tmp_path
):
    looks = "import glob\nprint(glob.glob('**/*.log', recursive=True))\n" + FIRST
    files = entrants({"ann/ann.py": looks, "bob/bob.py": TALKS})
    for folder in "ann/old", "ann":
        tournament(*files, "--logs", folder)
    assert (tmp_path / "ann/old/bob.log").exists()
    assert sections(tmp_path / "ann/ann.log") == {"Loading": "[]\n"}


@pytest.mark.slow
def test_a_report_of_faults_mentions_the_flag(entrants, tournament):
    good, bad = entrants({"a/a.py": FIRST, "b/b.py": "def choose(state): 1 / 0"})
    assert "add --logs FOLDER" in tournament(good, bad).stdout
    assert "--logs" not in tournament(good, "easy").stdout

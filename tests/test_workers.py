"""Under twistd, bots think in other processes."""

import os
import re
import select
import signal

import pytest

from tests.clients import Native, WebSocket
from tests.processes import PATIENCE, linux_only

GAME = """
import os, time
from twisted_games.test.games import Nim

class Searched(Nim):
    name = "searched"
    def on_resample(self, seat):
        print("Thinking in", os.getpid(), end=".\\n")

    def view(self, seat):
        return {{"in any order": list(set("abcdefgh"))}}

class Own(Nim):
    name = "own"
    @staticmethod
    def bot(state, random):
        print("Thinking in", os.getpid(), end=".\\n")
        {}
        return "2"
"""
_THINKER = r"Thinking in (\d+)\."


@pytest.fixture
def start(serve, tmp_path):
    def start(line="pass", more=""):
        (tmp_path / "bots.py").write_text(GAME.format(line) + more)
        server = serve("game", "bots.py")
        return server, Native(server.port)

    return start


def ask(server, player, game):
    """Have a bot think. Returns the id of the process in which it does."""
    player.send(f"BOT {game} stones=5", "MOVE 1")
    return int(server.wait_for(_THINKER)[1])


def has_ended(pidfd):
    return select.select([pidfd], [], [], PATIENCE)[0] == [pidfd]


@pytest.mark.slow
@pytest.mark.parametrize("game", ["searched", "own"])
def test_a_bot_thinks_in_a_worker(start, game):
    server, ann = start()
    assert ask(server, ann, game) != server.pid
    assert ann.expect("state", step=2)["last"]["seat"] == 1


@pytest.mark.slow
def test_so_it_does_for_the_later_moves_of_a_match(start):
    server, ann = start()
    ann.do("BOT searched", "state")
    for step in 2, 4:
        ann.do("MOVE 1", "state", step=step)
    server.stop()
    assert str(server.pid) not in re.findall(_THINKER, server.output)


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_worker_ends_with_its_server(start, how):
    server, ann = start()
    worker = os.pidfd_open(ask(server, ann, "own"))
    ann.expect("state", step=2)
    server.stop(how)
    assert has_ended(worker)


@linux_only
@pytest.mark.slow
def test_a_bot_that_is_stuck_outside_python_is_killed_and_others_play_on(start):
    server, ann = start("sum(range(10**15))")
    worker, bob = os.pidfd_open(ask(server, ann, "own")), Native(server.port)
    bob.do("BOT searched stones=5\nMOVE 1", "state", step=2)
    assert ann.expect("end")["reason"] == "error"
    assert has_ended(worker)
    server.wait_for('(?s)bots.py", line 18 in bot.*more than 10 seconds')


@linux_only
@pytest.mark.slow
def test_a_stuck_worker_does_not_outlive_a_killed_server(start):
    server, ann = start("while True: pass")
    worker = os.pidfd_open(ask(server, ann, "own"))
    server.kill()
    assert has_ended(worker)


def test_a_bot_whose_player_has_left_stops_thinking(start):
    server, ann = start(
        "try: time.sleep(9)\n        except BaseException: print('Called off'); raise"
    )
    ask(server, ann, "own")
    ann.do("LEAVE", "left")
    server.wait_for("Called off")


def test_a_worker_that_dies_once_costs_no_match(start):
    server, ann = start("os.path.exists('died') or (open('died', 'w'), os._exit(1))")
    ask(server, ann, "own")
    assert ann.expect("state", step=2)["last"]["move"] == "2"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "logged"),
    [("os._exit(3)", "process died"), ("1 / 0", 'bots.py", line 18')],
)
def test_a_bot_that_fails_ends_its_match(start, line, logged):
    server, ann = start(line)
    ask(server, ann, "own")
    assert ann.expect("end")["reason"] == "error"
    server.wait_for(logged)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["searched", "own"])
@pytest.mark.parametrize(
    ("more", "why"),
    [
        ("os.mkdir('only once')", "FileExistsError"),
        ("", "has changed"),
    ],
)
def test_rules_that_a_worker_cannot_load_get_their_bots(
    start, tmp_path, game, more, why
):
    server, ann = start(more=more)
    if "changed" in why:
        os.utime(tmp_path / "bots.py", (0, 0))
    assert ask(server, ann, game) == server.pid
    ann.expect("state", step=2)
    server.wait_for(f"The bots of {game} think in the server's process: .*{why}")


@pytest.mark.slow
def test_hangmans_worker_has_the_hosts_words(serve, tmp_path):
    (tmp_path / "words.txt").write_text("zzyzx\n")
    server = serve("hangman", "--words", "words.txt", "--web", "0")
    ann = WebSocket(server.ports["web"])
    state = ann.do("BOT", "state")
    assert ann.do("MOVE A", "state", step=state["step"] + 2)["data"]["guess"] in [
        "X",
        "Y",
        "Z",
    ]
    assert "server's process" not in server.output

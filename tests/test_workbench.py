"""`twisted-games dev`, as an author uses it."""

import json
import os
import re
import shlex
import signal
import socket
import time
from pathlib import Path

import pytest

from tests.cluster import eventually
from tests.postgres import PASSWORD
from tests.processes import EXAMPLES, linux_only, one_line_failure, run
from tests.workbenches import Workbench, fetch
from twisted_games.cli import dev
from twisted_games.loading import load_file
from twisted_games.test.harness import World, alternate

RACE = '''\
from twisted_games import Rules


class Race(Rules):
    """Roll some dice. The first to 1000 wins."""

    name = "race"
    players = range(2, 5)
    choices = {"track": ("short", "long")}
    perfect_information = True

    def setup(self):
        self.totals = [0] * len(self.names)
        self.rolls = []
        self.colour = self.random.choice(["red", "green", "blue"])

    def legal_moves(self, seat):
        return ["1", "2", "3"]

    def play(self, seat, move):
        rolls = [self.random.randint(1, 100) for _ in range(int(move))]
        self.rolls += rolls
        self.totals[seat] += sum(rolls)
        # Here.
        if self.totals[seat] >= 1000:
            self.finish(scores=self.totals)
        self.next_turn()

    def view(self, seat):
        return f"Totals for {seat}: {self.totals}"
'''
LINE_OF_HERE = RACE.splitlines().index("        # Here.") + 1
TYPO = RACE.replace("# Here.", 'if move == "3": self.totls[seat] += 1')


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "race.py"
    path.write_text(RACE)
    return path


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*args, **options):
        started.append(Workbench(tmp_path, *args, **options))
        return started[-1]

    yield start
    for bench in started:
        bench.close()


@pytest.fixture
def bench(start, file):
    return start(file.name, "--seed", "1")


def moves(snapshot):
    return [moment["move"] for moment in snapshot["timeline"][1:]]


def run_its_test(bench, folder):
    (folder / bench.now["test_file"]).write_text(bench.now["test"])
    return run("python", "-m", "pytest", "-q", bench.now["test_file"], cwd=folder)


# Playing


def test_every_seat_and_the_spectator_have_their_own_view(start, file):
    now = start(file, "--players", "3", "--option", "TRACK=Long").now
    assert now["options"] == {"track": "long"}
    for number, seat in enumerate(now["seats"]):
        assert f"Totals for {number}: [0, 0, 0]" in json.dumps(seat["state"]["view"])
    assert "Totals for None" in json.dumps(now["spectator"]["view"])


def test_a_move_from_an_earlier_step_starts_a_new_line_unless_it_is_refused(bench):
    bench.play("1", "2", "3")
    assert bench.do("go", step=1)["at"] == 1
    assert "9 is not a legal move" in bench.attempt("move", seat=1, text="9")
    assert bench.attempt("move", seat=0, text="1") == "It is not your turn."
    assert bench.attempt("move", seat=7, text="1") == "There is no seat 7."
    assert bench.attempt("go", step=4) == "There is no step 4."
    assert moves(bench.now) == ["1", "2", "3"]
    assert moves(bench.play("1")) == ["1", "1"]


def test_the_state_shows_what_the_last_step_changed(bench):
    attributes = {one["name"]: one for one in bench.play("1")["attributes"]}
    changed = {name for name, one in attributes.items() if one["changed"]}
    assert changed == {"to_move", "totals", "rolls"}
    assert attributes["totals"]["before"] == "[0, 0]"


def test_bots_play_the_seats_that_they_are_handed(bench, file):
    bench.save(file, RACE.replace(">= 1000", ">= 200"))
    bench.do("bot", seat=0, level="easy")
    bench.do("bot", seat=1, level="hard")
    assert bench.until(lambda now: now["end"])["end"]["reason"] == "finished"
    assert bench.attempt("random") == "The match is over."


def test_a_seat_can_leave_or_run_out_of_time_and_a_timer_can_run_out(start, file):
    timed = RACE.replace("# Here.", "self.set_timer(30)")
    file.write_text(timed + "    def on_timeout(self, seat): self.next_turn()\n")
    bench = start(file, "--players", "4")
    assert bench.do("leave", seat=3)["spectator"]["out"] == [3]
    assert bench.do("timer")["spectator"]["out"] == [0, 3]
    assert bench.do("random")["timer"] == 30
    kinds = [moment["kind"] for moment in bench.do("timer")["timeline"]]
    assert kinds == ["setup", "left", "timeout", "move", "timer"]
    assert run_its_test(bench, file.parent).returncode == 0


@pytest.mark.slow
def test_a_new_match_may_be_of_another_game_in_the_file(start, file):
    file.write_text(RACE + 'class Solo(Race):\n    name = "solo"\n    players = 1\n')
    bench = start(file, "--players", "3")
    bench.play("1")
    now = bench.do("new")
    assert (now["game"], now["players"], now["at"]) == ("race", 3, 0)
    assert bench.do("new", game="solo")["players"] == 1
    assert bench.attempt("new", players=2) == "solo is for 1 players, not 2."
    assert start(file, "--game", "solo").now["game"] == "solo"


# Saving


def test_a_save_shows_the_same_match_under_the_new_rules(bench, file):
    bench.play("3", "2", "1")
    rolls = bench.value("rolls")
    edited = RACE.replace("Totals", "Sums").replace("# Here.", 'print("Rolled", move)')
    now = bench.save(file, edited)
    assert "Sums for None" in json.dumps(now["spectator"])
    assert (now["at"], now["notices"], bench.value("rolls")) == (3, [], rolls)
    bench.wait_for("Rolled 3\nRolled 2\nRolled 1\n")

    file.write_text(RACE)  # Other editors write in place.
    bench.until(lambda now: "Totals" in json.dumps(now["spectator"]))


def test_rules_that_refuse_a_step_stop_before_it_until_the_edit_is_undone(bench, file):
    before = bench.play("1", "3", "2")
    now = bench.save(file, RACE.replace('"2", "3"]', '"2"]'))
    assert (now["at"], now["problem"]["kind"]) == (1, "refused")
    assert "3 is not a legal move" in now["problem"]["message"]
    changed = {one["name"] for one in now["attributes"] if one["changed"]}
    assert changed == {"to_move", "totals", "rolls"}
    now = bench.save(file, RACE)
    assert (now["problem"], now["seats"]) == (None, before["seats"])


def test_rules_that_ask_for_other_draws_keep_those_that_fit(bench, file):
    bench.play("3", "2")
    rolls = bench.value("rolls")
    now = bench.save(file, RACE.replace("# Here.", "self.luck = self.random.random()"))
    assert "other draws, first in step 1" in now["notices"][0]
    assert (now["at"], bench.value("rolls")) == (2, rolls)
    assert bench.save(file, RACE)["notices"] == []


def test_a_syntax_error_is_shown_with_its_line_and_loses_nothing(bench, file):
    before = bench.play("1", "2")
    now = bench.save(file, RACE.replace("# Here.", "if if"))
    assert now["problem"]["kind"] == "load"
    assert now["problem"]["place"]["line"] == LINE_OF_HERE
    assert now["seats"] == before["seats"]
    assert "does not load" in bench.attempt("random")
    assert bench.save(file, RACE)["seats"] == before["seats"]


@pytest.mark.slow
def test_it_starts_with_a_file_that_does_not_load(start, file):
    file.write_text("def (")
    bench = start(file, "--players", "3")
    assert bench.now["problem"]["message"].startswith("SyntaxError")
    assert "no class here" in bench.save(file, "")["problem"]["message"]
    assert len(bench.save(file, RACE)["seats"]) == 3


@pytest.mark.slow
def test_a_helper_module_is_watched_while_it_is_missing_or_broken(start, file):
    file.write_text("from parts.words import WORD\n" + RACE.replace("Totals", "{WORD}"))
    helper = file.parent / "parts" / "words.py"
    helper.parent.mkdir()
    bench = start(file)
    assert "ModuleNotFoundError" in bench.now["problem"]["message"]
    assert bench.save(helper, "WORD = oops")["problem"]["place"]["file"] == str(helper)
    assert "One for" in json.dumps(bench.save(helper, 'WORD = "One"')["spectator"])
    assert "Two for" in json.dumps(bench.save(helper, 'WORD = "Two"')["spectator"])


# Faults


@pytest.mark.slow
def test_an_exception_pauses_the_match_and_the_fix_goes_on_with_its_draws(start, file):
    sound = start(file, "--seed", "5")
    sound.play("1", "3")
    sound.close()

    file.write_text(TYPO)
    bench = start(file, "--seed", "5")
    now = bench.play("1", "3")
    problem = now["problem"]
    assert (now["at"], now["end"], problem["step"]) == (1, None, 2)
    assert problem["place"]["line"] == LINE_OF_HERE
    assert "AttributeError" in problem["traceback"]
    assert "totls" in run_its_test(bench, file.parent).stdout

    now = bench.save(file, RACE)
    assert (now["at"], now["problem"], now["notices"]) == (2, None, [])
    assert bench.value("rolls") == sound.value("rolls")
    assert run("pytest", "-q", cwd=file.parent).returncode == 0


@pytest.mark.slow
def test_a_bot_that_fails_pauses_the_match_and_moves_after_the_fix(bench, file):
    with_bot = RACE + "    @staticmethod\n    def bot(state, random): return {}\n"
    bench.save(file, with_bot.replace("return {}", "return 1 / 0"))
    bench.do("bot", seat=0, level="hard")
    problem = bench.until(lambda now: now["problem"])["problem"]
    assert problem["place"]["function"] == "bot"
    assert "ZeroDivisionError" in run_its_test(bench, file.parent).stdout
    bench.save(file, with_bot.replace("return {}", "return state.position.moves()[1]"))
    assert moves(bench.until(lambda now: now["at"] == 1)) == ["2"]


@pytest.mark.slow
def test_rules_that_end_their_process_do_not_end_the_workbench(bench, file):
    bench.save(file, RACE.replace("# Here.", "import os; os._exit(3)"))
    assert "ended the process" in bench.play("1")["problem"]["message"]
    assert bench.save(file, RACE)["at"] == 1


STUBBORN = """while True:
            try:
                while True: pass
            except BaseException: pass"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "source"),
    [
        ("# Here.", STUBBORN, "while True: pass"),
        ("# Here.", "sum(range(10**18))", "sum(range(10**18))"),
        ('return f"', 'while self.rolls: pass\n        return f"', "while self.rolls"),
        ("class Race", "while True: pass\nclass Race", "while True: pass"),
    ],
    ids=["swallowing", "in C", "view", "import"],
)
def test_an_endless_loop_is_stopped_and_shown(bench, file, old, new, source):
    bench.play("1")
    problem = bench.save(file, RACE.replace(old, new))["problem"]
    assert "endless loop" in problem["message"]
    assert problem["place"]["source"].startswith(source)
    now = bench.save(file, RACE)
    assert (now["at"], now["problem"]) == (1, None)


@pytest.mark.slow
def test_a_save_does_not_wait_for_a_loop_to_be_stopped(bench, file):
    bench.play("1")
    file.write_text(RACE.replace("# Here.", 'print("Looping"); sum(range(10**18))'))
    bench.wait_for("Looping")
    now = bench.save(file, RACE)
    assert (now["at"], now["problem"]) == (1, None)


@pytest.mark.slow
def test_a_repr_that_hangs_costs_only_the_state(start, file):
    hanging = "class Odd:\n    def __repr__(self): sum(range(10**18))\n"
    file.write_text(hanging + RACE.replace("# Here.", "self.odd = Odd()"))
    now = start(file).play("1", "2")
    assert (now["at"], now["problem"]) == (2, None)
    assert "a repr did not return" in now["notices"][0]


# Copy as a test


@pytest.mark.slow
@pytest.mark.parametrize("name", ["chess.py", "2 dice-race.py", "secrets.py"])
def test_the_copied_test_passes_whatever_the_file_is_called(start, tmp_path, name):
    (tmp_path / name).write_text("import chess; chess.Board()\n" + RACE)
    bench = start(name)
    while not bench.now["end"]:
        bench.play("3")
    assert "assert match.scores == " in bench.now["test"]
    # The draws alone must be enough.
    bench.now["test"] = re.sub(r"seed=\d+", "seed=-1", bench.now["test"])
    result = run_its_test(bench, tmp_path)
    assert result.returncode == 0, result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hearts", "holdem", "werewolf", "ludo", "liars_dice"])
def test_an_example_is_played_at_random_and_copied(start, tmp_path, name):
    (tmp_path / "game.py").write_bytes((EXAMPLES / f"{name}.py").read_bytes())
    (tmp_path / "ludo_tokens").symlink_to(EXAMPLES / "ludo_tokens")
    bench = start("game.py", "--seed", "2")
    while bench.now["at"] < 40 and not bench.now["end"]:
        assert bench.do("random")["problem"] is None
    assert run_its_test(bench, tmp_path).returncode == 0


# A stored match


def fail_on_a_server(server, *texts):
    """Play these moves by turns, and return the arguments that the log then gives."""
    address = "127.0.0.1", server.port
    with (
        socket.create_connection(address) as ann,
        socket.create_connection(address) as bob,
    ):
        heard = {player: player.makefile("rb") for player in (ann, bob)}

        def wait(player, kind, step=None):
            for line in heard[player]:
                event = json.loads(line) if line.startswith(b"{") else {}
                if event.get("event") == kind and event.get("step") == step:
                    return event

        ann.sendall(b"JSON\nNAME Ann\nPLAY race track=long\n")
        bob.sendall(b"JSON\nNAME Bob\nPLAY race track=long\n")
        seats = [ann, bob] if wait(ann, "start")["seat"] == 0 else [bob, ann]
        for step, text in enumerate(texts):
            wait(seats[step % 2], "state", step)
            seats[step % 2].sendall(f"{text}\n".encode())
        command = server.wait_for(r"twisted-games dev (.*--match \S+)")[1]
        wait(ann, "end")
        for stream in heard.values():
            stream.close()
    return shlex.split(command)


def check_the_stored_fault(start, serve, file, store, **env):
    file.write_text(RACE.replace("# Here.", 'assert move != "3", self.rolls'))
    server = serve("game", file.name, "--store", store)
    args = fail_on_a_server(server, "MOVE 2", "MOVE 1", "MOVE 3")
    bench = start(*args, env={**os.environ, **env})
    now = bench.now
    assert {seat["name"] for seat in now["seats"]} == {"Ann", "Bob"}
    assert (now["options"], now["at"]) == ({"track": "long"}, 2)
    # The message has all six rolls.
    assert now["problem"]["message"] in server.output
    calls = re.compile(r'File ".*", line \d+, in \w+')
    assert calls.findall(now["problem"]["traceback"]) == calls.findall(server.output)
    assert now["problem"]["place"]["line"] == LINE_OF_HERE
    rolls = now["problem"]["message"].partition(": ")[2]
    assert rolls in run_its_test(bench, file.parent).stdout
    bench.save(file, RACE)
    assert bench.value("rolls") == rolls


@pytest.mark.slow
def test_the_command_in_a_servers_log_shows_the_same_traceback(start, serve, file):
    check_the_stored_fault(start, serve, file, "my games.db")


@pytest.mark.slow
def test_a_match_is_opened_from_postgresql_too(start, serve, file, postgres):
    check_the_stored_fault(
        start, serve, file, postgres.new_database(), PGPASSWORD=PASSWORD
    )


@pytest.mark.slow
def test_an_endless_loop_of_draws_ends_only_its_match_and_is_opened(start, serve, file):
    file.write_text(RACE.replace("# Here.", "while self.random.random() < 2: pass"))
    server = serve("game", file.name, "--store", "games.db")
    problem = start(*fail_on_a_server(server, "MOVE 1")).now["problem"]
    assert (problem["kind"], problem["place"]["line"]) == ("loop", LINE_OF_HERE)
    assert "critical" not in server.output


@pytest.mark.slow
def test_a_stored_fault_that_was_in_no_step_is_explained(start, serve, file):
    file.write_text(RACE + "    def on_chat(self, seat, text): 1 / 0\n")
    now = start(
        *fail_on_a_server(
            serve("game", file.name, "--store", "games.db"), "MOVE 2", "SAY hello"
        )
    ).now
    assert (now["at"], now["problem"]) == (1, None)
    assert "in a bot or in on_chat" in now["notices"][0]


def open_the_match_of(peer, start, file):
    match = peer.last("start")["match"]
    return start(file, "--store", "games.db", "--match", match)


def take_back(asker, other):
    asker.send("UNDO")
    other.send("UNDO")


@pytest.mark.slow
def test_a_stored_match_is_opened_without_the_moves_that_were_taken_back(start, file):
    file.write_text(RACE.replace("# Here.", 'assert move != "3", self.rolls'))
    world = World(load_file(str(file)), path=str(file.with_name("games.db")))
    ann, bob = peers = world.match()
    alternate(peers, "1 1 1")
    take_back(ann, bob)
    take_back(bob, ann)
    alternate([bob, ann], "2 2")
    take_back(ann, bob)
    ann.send("MOVE 1")
    view = ann.last("state")["view"]
    bob.send("MOVE 3")
    world.crash()

    now = open_the_match_of(ann, start, file).now
    assert moves(now) == ["1", "2", "1", "3"]
    assert now["seats"][0]["state"]["view"] == view
    assert (now["at"], now["problem"]["step"]) == (3, 4)
    assert now["notices"] == [
        "On the server, step 4 failed: seat 1 plays '3'.",
        "The moves that were taken back are left out.",
    ]


@pytest.mark.slow
def test_a_stored_match_that_was_abandoned_says_so_and_stays_there(start, file):
    file.write_text(RACE + "    bots_stand_in = True\n")
    world = World(load_file(str(file)), path=str(file.with_name("games.db")))
    ann = world.program()
    ann.send("BOT easy", "LEAVE")
    world.crash()

    bench = open_the_match_of(ann, start, file)
    assert (moves(bench.now), bench.now["end"]) == ([""], None)
    assert "ended with no winner after step 1" in "".join(bench.now["notices"])
    bench.do("go", step=1)
    time.sleep(0.5)  # A stand-in would have moved by now.
    assert moves(bench.do("go", step=1)) == [""]


# Who may use it


@pytest.mark.parametrize("method, path", [("GET", "/snapshot"), ("POST", "/action")])
def test_it_refuses_other_hosts_and_other_sites(bench, method, path):
    def status(headers):
        headers = {"Content-Type": "application/json", **headers}
        return bench.request(method, path, '{"type": "random"}', headers).status

    for headers in [
        {"Host": f"example.com:{bench.port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        assert status(headers) == 403, headers
    assert bench.do("go", step=0)["timeline"][1:] == []
    own = f"localhost:{bench.port}"
    assert status({"Host": own, "Origin": f"http://{own}"}) == 200


def test_an_action_must_be_json_of_a_known_shape(bench):
    def status(body, content_type="application/json"):
        headers = {"Content-Type": content_type}
        return bench.request("POST", "/action", body, headers).status

    assert status('{"type": "random"}', "text/plain") == 415
    assert status('{"type": "move", "seat": "0"}') == 400
    assert status(b"\xff") == 400
    assert status(" " * 100_000) == 413


def test_it_serves_the_pages_and_the_images_and_no_other_file(start):
    bench = start(EXAMPLES / "ludo.py")
    for path in "/", "/transports/page/view.js", "/images/ludo/red.svg":
        response = bench.request("GET", path)
        assert response.status == 200
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    for path in "/images/ludo/..%2Fludo.py", "/workbench/page/..%2Fweb.py", "/ludo.py":
        assert bench.request("GET", path).status == 404


def test_an_ordinary_server_neither_serves_nor_imports_it(serve, file):
    verbose = {"PYTHONPROFILEIMPORTTIME": "1"}
    server = serve("game", file.name, "--web", "0", env=verbose)
    assert fetch(server.ports["web"], "GET", "/").status == 200
    for path in "/snapshot", "/action", "/workbench/page/index.html":
        assert fetch(server.ports["web"], "GET", path).status == 404
    assert "twisted_games.engine" in server.output
    assert not re.search(r"twisted_games\.workbench|watchfiles", server.output)


# The command


@linux_only
def test_ctrl_c_ends_it_and_its_worker_even_in_a_loop(start, file):
    bench = start(file, start_new_session=True)
    looping = 'import os; print("Worker", os.getpid()); sum(range(10**18))\n'
    file.write_text(looping)
    worker = bench.wait_for(r"Worker (\d+)\n")[1]
    os.killpg(bench.pid, signal.SIGINT)
    assert bench.wait() == 0
    assert not Path("/proc", worker).exists()


FORKS = RACE.replace(
    "# Here.",
    """import os, time
        if (child := os.fork()) == 0:
            time.sleep(2 * 60)
            os._exit(0)
        print("Child", child)
        if move == "3": os._exit(3)""",
)


def has_ended(pid):
    try:
        return "State:\tZ" in Path("/proc", pid, "status").read_text()
    except OSError:
        return True


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize("how", ["save", "crash", "SIGINT", "SIGKILL"])
def test_a_process_that_the_rules_have_started_ends_with_the_worker(start, file, how):
    file.write_text(FORKS)
    bench = start(file)
    bench.play("1")
    child = bench.wait_for(r"Child (\d+)\n")[1]
    if how == "save":
        bench.save(file, RACE)
    elif how == "crash":
        assert "ended the process" in bench.play("3")["problem"]["message"]
    else:
        bench.process.send_signal(signal.Signals[how])
    eventually(lambda: has_ended(child))
    if how.startswith("SIG"):
        bench.wait()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("absent.py", "there is no such file"),
        ("race.py --players 9", "race is for 2, 3, 4 players, not 9."),
        ("race.py --option track=wet", "track must be one of: short, long."),
        ("race.py --game go", "no game called go"),
        ("race.py --match abc", "both --store and --match"),
        ("race.py --store absent.db --match abc", "absent.db"),
    ],
)
def test_a_mistake_in_the_arguments_is_one_line(file, args, message):
    result = run("twisted-games", "dev", *args.split(), "--port", 0, cwd=file.parent)
    assert message in one_line_failure(result)


def test_the_usual_port_is_used_if_it_is_free_and_else_another(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        usual = taken.getsockname()
        monkeypatch.setattr(dev, "_USUAL_PORT", usual[1])
        with dev._listen(None) as listener:
            host, port = listener.getsockname()
            assert host == "127.0.0.1"
            assert port != usual[1]
    with dev._listen(None) as listener:
        assert listener.getsockname() == usual


@pytest.mark.slow
def test_a_port_that_is_taken_is_one_line(bench, file):
    result = run("twisted-games", "dev", file, "--port", bench.port)
    assert "Give another --port" in one_line_failure(result)

"""What a host's machine does to a server: loops, floods, daemons, missing modules."""

import os
import re
import select
import signal
import socket
import struct
import subprocess
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.clients import Lines, Native, seat_all, take_turns
from tests.processes import BIN, PATIENCE, linux_only, one_line_failure, run
from tests.terminals import ssh_command
from twisted_games.tap.listeners import raise_file_limit

LOOP = """
from twisted_games import Rules
from twisted_games.tap import watchdog
watchdog.STEP_SECONDS = 1
class Loop(Rules):
    name = "loop"
    perfect_information = True
    def setup(self): pass
    def legal_moves(self, seat): return ["on", "spin"]
    def parse(self, seat, text): return text
    def view(self, seat): return "loop"
    def play(self, seat, move):
        while move == "{spinning}": pass
        if move == "sleep": __import__("time").sleep(999)
        if move == "match": __import__("re").match("(a+)+$", "a" * 99 + "b")
        while move == "swallow":
            try: __import__("time").sleep(999)
            except: pass
        self.next_turn()
"""
#: Twisted's POSIX reactors need fcntl themselves, and on Windows it has others.
WITHOUT_POSIX = """
import sys, twisted.internet.fdesc
sys.modules["fcntl"] = sys.modules["resource"] = None
from {} import {} as main
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("move", ["spin", "sleep", "match", "swallow", "on"])
def test_a_step_that_never_ends_costs_only_its_match(serve, tmp_path, move):
    (tmp_path / "loop.py").write_text(LOOP.format(spinning="spin"))
    server = serve("game", "loop.py")
    others, ann = [Native(server.port), Native(server.port)], Native(server.port)
    seat_all(others, "CREATE clock=30")
    ann.do("BOT hard", "state")  # After "on", it is the bot's search that spins.
    assert ann.do(f"MOVE {move}", "end")["reason"] == "error"
    in_a_worker = r'(?s)loop.py", line 13 in play.*took more than'
    server.wait_for(
        in_a_worker if move == "on" else r"than 1 seconds, at .*loop.py:1\d"
    )
    take_turns(others, "on")


@pytest.mark.slow
def test_sigterm_does_not_wait_for_it_or_end_its_match(serve, tmp_path):
    game = LOOP.format(spinning="spin").replace(
        "STEP_SECONDS = 1", "STEP_SECONDS = 999"
    )
    (tmp_path / "loop.py").write_text(
        game.replace("move):", "move):\n        print('Begun')")
    )
    server = serve("game", "loop.py", "--store", "games.db")
    seat_all(players := [Native(server.port), Native(server.port)])
    players[0].send("MOVE spin")
    server.wait_for("Begun")
    assert server.stop() == 0
    assert re.search("in the middle of a step, at .*loop.py:14", server.output)
    server.start_again()
    assert Native(server.port).resume(players[0].token).expect("state")["to_move"] == [
        0
    ]


@pytest.mark.slow
def test_nor_does_it_hang_a_start(serve, tmp_path):
    (tmp_path / "loop.py").write_text(LOOP.format(spinning="spin"))
    server = serve("game", "loop.py", "--store", "games.db")
    for _ in range(2):
        seat_all(players := [Native(server.port), Native(server.port)])
        take_turns(players, "on")
    server.kill()
    (tmp_path / "loop.py").write_text(LOOP.format(spinning="on"))
    server.start_again()
    limits = re.findall(r"set aside.* than (\S+) seconds.*loop.py:13", server.output)
    assert limits == ["1", "0.05"]
    assert server.stop() == 0


def test_sigterm_while_matches_are_replayed_is_a_clean_stop(serve, tmp_path):
    (tmp_path / "loop.py").write_text(LOOP.format(spinning="spin"))
    server = serve("game", "loop.py", "--store", "games.db")
    seat_all(players := [Native(server.port), Native(server.port)])
    take_turns(players, "on")
    server.kill()
    stopping = "move):\n        __import__('signal').raise_signal(15)"
    (tmp_path / "loop.py").write_text(
        LOOP.format(spinning="spin").replace("move):", stopping)
    )
    flags = "--store", "games.db", "--port", "0", "--interface", "127.0.0.1"
    result = run("twistd", "-n", "game", "loop.py", *flags, cwd=tmp_path)
    assert result.returncode == 0
    assert "Stopped. Running matches are in the store." in result.stdout
    assert not (tmp_path / "twistd.pid").exists()


def test_no_line_of_twisteds_escapes_the_logs_limits(spawn):
    ports = "--port", "haproxy:tcp:0:interface=127.0.0.1", "--web", "0"
    flags = "--interface", "127.0.0.1", "--store", "memory"
    server = spawn(BIN / "twistd", "-n", "arcade", *ports, *flags)
    server.wait_for("Serving")
    proxied, web = map(int, re.findall(r"Listening on \S+:(\d+)", server.output))
    with closing(Lines(web)) as client:
        for path in ["", "ws", "nothing"] * 50:
            client.socket.sendall(f"HEAD /{path} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
            while client.read():
                pass
    for _ in range(100):
        with closing(Lines(proxied)) as client:
            client.socket.sendall(b"PROXY TCP4 a b c d\r\n")
            client.rest()
    server.stop()
    assert server.output.count("Traceback") <= 5
    assert len(re.findall(r"(?m)^\d{4}-", server.output)) < 30, server.output
    assert re.search(r"\d+ more faults from Twisted", server.output)
    assert "The store was in memory, so its matches are gone." in server.output


def test_a_games_own_lines_have_no_limit(serve, tmp_path):
    logging = "move):\n        __import__('twisted.python.log').python.log.msg('Mine')"
    (tmp_path / "loop.py").write_text(
        LOOP.format(spinning="spin").replace("move):", logging)
    )
    server = serve("game", "loop.py")
    seat_all(players := [Native(server.port), Native(server.port)])
    take_turns(players, ["on"] * 30)
    server.stop()
    assert server.output.count("Mine") == 30


def test_ipv4_peers_that_a_proxy_maps_to_ipv6_are_each_their_own(serve):
    flags = "--port", "haproxy:tcp:0:interface=127.0.0.1", "--max-per-address", "1"
    port, clients = serve("tictactoe", *flags).port, []
    for last, answer in (1, "hello"), (2, "hello"), (1, "server_full"):
        mapped = socket.inet_pton(socket.AF_INET6, f"::ffff:192.0.2.{last}")
        header = b"\r\n\r\n\0\r\nQUIT\n\x21\x21" + struct.pack(">H", 36) + mapped * 2
        clients.append(Lines(port))
        clients[-1].socket.sendall(header + bytes(4) + b"JSON\n")
        assert answer in clients[-1].until("{")


@contextmanager
def daemons(folder):
    try:
        yield lambda *words: run("twistd", *words, "--store", "memory", cwd=folder)
    finally:
        for pidfile in list(folder.glob("*.pid")):
            process = os.pidfd_open(int(pidfile.read_text()))
            signal.pidfd_send_signal(process, signal.SIGTERM)
            select.select([process], [], [], PATIENCE)
            os.close(process)


@linux_only
@pytest.mark.slow
def test_daemons_in_one_folder_have_a_log_each_and_keep_their_sockets(tmp_path):
    (tmp_path / "run").mkdir()
    with daemons(tmp_path) as start:
        for name in "abc":
            twistd = "--rundir", "run", "--pidfile", tmp_path / f"{name}.pid"
            flags = *twistd, "arcade", "--port", f"unix:{name}.sock"
            assert start(*flags).returncode == 0
        second = start("--pidfile", "d.pid", "arcade", "--port", "unix:a.sock")
        assert second.returncode and "cannot listen on unix:a.sock" in second.stderr
    logs = [log.read_text() for log in tmp_path.glob("*.log")]
    assert [(log.count("Serving"), log.count("Stopped")) for log in logs] == [
        (1, 1)
    ] * 3
    assert list(tmp_path.rglob("*.sock*")) == []


def test_ssh_is_told_why_a_full_server_closes(serve):
    server = serve("tictactoe", "--ssh", "0", "--max-connections", "1")
    with closing(Native(server.port)):
        command = ssh_command(server.ports["ssh"], "ann", "-T")
        result = subprocess.run(command, capture_output=True, text=True, input="")
    assert ":12: The server is full." in result.stderr


@linux_only
@pytest.mark.slow
def test_past_what_select_can_watch_each_is_told_that_it_is_full(spawn):
    raise_file_limit()
    flags = "--port", "0", "--interface", "127.0.0.1", "--max-per-address", "0"
    server = spawn(BIN / "twistd", "-n", "--reactor", "select", "tictactoe", *flags)
    port = int(server.wait_for(r"Listening on \S+:(\d+)")[1])
    with ExitStack() as stack:
        crowd = [stack.enter_context(closing(Lines(port))) for _ in range(1200)]
        first = [client.read() for client in crowd]
        admitted = [
            c for c, line in zip(crowd, first, strict=True) if "Welcome" in line
        ]
        assert sum("server_full" in line for line in first) == 1200 - len(admitted)
        assert len(admitted) > 900
        admitted[-1].send("PING")
        admitted[-1].until("PONG")


@pytest.mark.slow
def test_without_posix_modules_the_commands_and_a_foreground_server_work(
    spawn, tmp_path
):
    def command(*words, **options):
        code = WITHOUT_POSIX.format("twisted_games.cli.main", "main")
        result = run("python", "-c", code, *words, cwd=tmp_path, **options)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    twistd = "-c", WITHOUT_POSIX.format("twisted.scripts.twistd", "run"), "-n", "arcade"
    flags = "--port", "0", "--interface", "127.0.0.1", "--store", "games.db"
    server = spawn(BIN / "python", *twistd, *flags)
    ann = Native(int(server.wait_for(r"Listening on \S+:(\d+)")[1]))
    match = ann.do("BOT tictactoe", "start")["match"]
    ann.do("RESIGN", "end")
    assert "in use" in one_line_failure(run("python", *twistd, *flags, cwd=tmp_path))
    assert "resigned" in command("replay", "games.db", match)
    assert "hangman" in command("list")
    assert "Nobody won" in command("play", "--local", "hangman", input="word zzz\n")
    command("new", "mine")
    assert (tmp_path / "mine").is_dir()

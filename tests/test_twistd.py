"""The servers as twistd commands."""

import os
import re
import select
import shlex
import shutil
import signal
import socket
import sys

import pytest

from tests.clients import Lines, Native, seat_all, take_turns
from tests.processes import (
    BIN,
    EXAMPLES,
    PATIENCE,
    ROOT,
    linux_only,
    one_line_failure,
    run,
    succeed,
)

LOOPBACK = "--interface", "127.0.0.1"


def test_twistd_lists_the_commands():
    listed = run("twistd", "--help").stdout
    for command in "guessgame", "tictactoe", "hangman", "game", "arcade":
        assert re.search(rf"^ +{command} +\w", listed, re.M)


@pytest.mark.parametrize("foreground", [["-n"], []])
def test_a_port_in_use_is_one_line(tmp_path, foreground):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = run(
            "twistd", *foreground, "hangman", "--port", port, *LOOPBACK, cwd=tmp_path
        )
    assert f"{port}: Address already in use" in one_line_failure(result)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--port", "99999"], "--port"),
        (["--port", "nonsense:1"], "nonsense"),
        (["--port", "0", "--speed"], "--speed"),
        (["--port", "0", *LOOPBACK, "--store", "no/such/folder.db"], "folder.db"),
        (["--port", "0", *LOOPBACK, "--store", __file__], "not a Twisted Games store"),
    ],
)
def test_a_bad_flag_is_one_line(tmp_path, flags, cause):
    assert cause in one_line_failure(
        run("twistd", "-n", "guessgame", *flags, cwd=tmp_path)
    )


@pytest.mark.slow
@linux_only
def test_daemons_run_side_by_side_in_one_folder(tmp_path):
    (tmp_path / "run").mkdir()
    try:
        for command, line, answer in [
            ("guessgame", "QUIT", "No round"),
            ("tictactoe", "BOT", "Your move"),
            ("hangman", "room list all", "RoomListChanged"),
        ]:
            flags = "--port", "0", *LOOPBACK, "--store", f"{command}.db"
            result = run("twistd", "--rundir", "run", command, *flags, cwd=tmp_path)
            assert result.returncode == 0, result.stderr
            client = Lines(int(re.search(r"Listening on \S+:(\d+)", result.stdout)[1]))
            client.send(line)
            client.until(answer)
            assert (tmp_path / "run" / f"{command}.db").exists()
    finally:
        pidfiles = list(tmp_path.glob("*.pid"))
        for pidfile in pidfiles:
            process = os.pidfd_open(int(pidfile.read_text()))
            signal.pidfd_send_signal(process, signal.SIGTERM)
            select.select([process], [], [], PATIENCE)
            os.close(process)
    assert len(pidfiles) == 3
    assert list(tmp_path.glob("*.pid")) == []


def test_a_store_serves_one_server_at_a_time(serve, tmp_path):
    serve("arcade", "--store", "games.db")
    flags = "--port", "0", *LOOPBACK, "--store", "games.db"
    assert "in use" in one_line_failure(
        run("twistd", "-n", "arcade", *flags, cwd=tmp_path)
    )


@pytest.mark.slow
def test_a_change_of_port_does_not_leave_a_clubs_accounts_behind(serve, tmp_path):
    club = serve("arcade", "--store", "arcade-4000.db")
    Native(club.port, "Ann").do("/REGISTER plum jam on toast", "account")
    club.stop()
    moved = "--port", "unix:games.sock"
    line = one_line_failure(run("twistd", "-n", "arcade", *moved, cwd=tmp_path))
    assert "give --store arcade-4000.db to keep them, or --store arcade.db" in line
    assert not (tmp_path / "arcade.db").exists()
    club.start_again()  # A store that is in use has not been left behind.
    serve("arcade", *moved)
    assert (tmp_path / "arcade.db").exists()


def test_sigterm_tells_the_players_and_keeps_their_match(serve):
    server = serve("tictactoe", "--store", "games.db")
    ann, bob = players = [Native(server.port), Native(server.port)]
    seat_all(players)
    take_turns(players, "A1 B1")
    assert server.stop() == 0
    assert ann.expect("notice")["code"] == "shutdown"
    assert ann.rest() == []
    server.start_again()
    assert Native(server.port).resume(bob.token).expect("state")["step"] == 2


def test_several_ports_of_several_kinds_share_one_lobby(serve, tmp_path):
    proxied = "haproxy:tcp:0:interface=127.0.0.1"
    flags = "--port", "unix:socket", "--port", proxied, "--max-per-address", "1"
    server = serve("tictactoe", *flags)

    def through_the_proxy(host):
        connection = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
        connection.sendall(f"PROXY TCP4 {host} 127.0.0.1 1234 80\r\n".encode())
        return connection

    local = socket.socket(socket.AF_UNIX)
    local.connect(str(tmp_path / "socket"))
    players = [Native(over=local), Native(over=through_the_proxy("192.0.2.1"))]
    seat_all(players)
    take_turns(players, "A1 B1")
    again, other = (Lines(over=through_the_proxy(f"192.0.2.{n}")) for n in (1, 2))
    again.send("PING")
    assert "server_full" in again.rest()[-1]
    other.socket.sendall(b"PING")
    other.socket.shutdown(socket.SHUT_WR)
    assert other.rest()[-1] == "PONG"


@pytest.mark.slow
@pytest.mark.parametrize("reactor", ["poll", "asyncio"])
def test_other_reactors_work(spawn, reactor):
    flags = "--port", "0", "--ssh", "0", *LOOPBACK
    server = spawn(BIN / "twistd", "-n", "--reactor", reactor, "tictactoe", *flags)
    ann = Native(int(server.wait_for(r"Listening on \S+:(\d+)\n")[1]))
    ann.send("BOT")
    assert ann.play_out(lambda state: state["moves"][0])["reason"] == "finished"
    server.wait_for(f"(?i)reactor class: .*{reactor}")


@pytest.mark.slow
@pytest.mark.parametrize(
    "source, cause",
    [
        ("x = 1\ndef broken(:\n", "mine.py:2: SyntaxError"),
        ("\n\nimport nothing_of_the_kind\n", "mine.py:3: ModuleNotFoundError"),
        ("x = 1\n", "mine.py:1: no class here extends"),
        (
            "from twisted_games import Rules\nclass Mine(Rules):\n    name = 'mine'\n",
            "mine.py:2: Mine has no setup method",
        ),
    ],
)
def test_a_faulty_file_is_one_line_with_its_place(tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    assert cause in one_line_failure(
        run("twistd", "-n", "game", "mine.py", cwd=tmp_path)
    )


def test_a_broken_plugin_does_not_stop_the_others(serve, tmp_path):
    plugins = tmp_path / "twisted" / "plugins"
    plugins.mkdir(parents=True)
    (plugins / "broken.py").write_text("raise RuntimeError('on purpose')")
    (plugins / "good.py").write_text(
        "from twisted_games.plugin import Game\n"
        "from twisted_games.test.games import Nim\n"
        "nim = Game(Nim)\n"
    )
    server = serve("arcade", env={"PYTHONPATH": str(tmp_path)})
    games = Native(server.port).latest["hello"]["games"]
    assert games == ["guessgame", "hangman", "nim", "tictactoe"]
    assert "on purpose" in server.output


def banner_of(server):
    """The lines that it printed before twistd began to log."""
    return re.split(r"(?m)^\d{4}-", server.output)[0].splitlines()


OWN_PROTOCOL = """
from twisted_games.plugin import Game
from twisted_games.protocols import GameProtocol
from twisted_games.test.games import Nim

class Knock(GameProtocol):
    how_to_begin = {!r}

nim = Game(Nim, protocol=Knock)
"""


@pytest.mark.parametrize("advice", [["Type KNOCK to begin."], []])
def test_the_banner_says_how_to_join_and_then_what_to_type(serve, tmp_path, advice):
    plugins = tmp_path / "twisted" / "plugins"
    plugins.mkdir(parents=True)
    (plugins / "knock.py").write_text(OWN_PROTOCOL.format("".join(advice)))
    server = serve("nim", "--web", "0", env={"PYTHONPATH": str(tmp_path)})
    assert banner_of(server) == [
        f"Listening on 127.0.0.1:{server.port}",
        f"Listening on 127.0.0.1:{server.ports['web']} (web)",
        f"To join: http://127.0.0.1:{server.ports['web']}/",
        f"To join: nc 127.0.0.1 {server.port}",
        *advice,
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command, game, advice",
    [
        (["guessgame"], "guessgame", "In netcat: Type START"),
        (["hangman"], "hangman", "In netcat: Type user register"),
        (["game", EXAMPLES / "nim.py"], "nim", "Type PLAY"),
        (["arcade"], "GAME", "Type PLAY"),
    ],
)
def test_each_command_suggests_the_client_and_netcat(serve, command, game, advice):
    server = serve(*command)
    assert banner_of(server)[1:3] == [
        f"To join: twisted-games play {game} 127.0.0.1 {server.port}",
        f"To join: nc 127.0.0.1 {server.port}",
    ]
    assert banner_of(server)[3].startswith(advice)


def test_a_unix_sockets_files_are_removed_after_a_change_of_folder(spawn, tmp_path):
    """This fails if Twisted changes the private name under which it keeps the path."""
    (tmp_path / "run").mkdir()
    flags = "--port", "unix:games.sock", "--store", "memory"
    server = spawn(BIN / "twistd", "-n", "--rundir", "run", "arcade", *flags)
    server.wait_for("Serving")
    assert (tmp_path / "games.sock").is_socket()
    assert server.stop() == 0
    assert "Traceback" not in server.output
    assert list(tmp_path.rglob("*.sock*")) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "given, passed_on",
    [
        ("", "arcade --web 4080 --ssh 2222 NIM"),
        ("--store memory", "arcade --web 4080 --ssh 2222 --store memory NIM"),
        ("--port 4001", "arcade --web 4080 --ssh 2222 --port 4001 NIM"),
        ("--web 80", "arcade --ssh 2222 --web 80 NIM"),
        ("--grace 5 --ssh=22", "arcade --web 4080 --grace 5 --ssh=22 NIM"),
        ("hangman --port 8081", "hangman --port 8081"),
    ],
)
def test_the_serve_script_keeps_each_usual_port_that_no_flag_replaces(
    tmp_path, given, passed_on
):
    """It runs in a copy of the project, whose twistd only prints its arguments."""
    root = tmp_path / "a project"
    shutil.copytree(ROOT / "scripts", root / "scripts")
    for folder in "examples", ".venv/bin":
        (root / folder).mkdir(parents=True)
    nim = shutil.copy(EXAMPLES / "nim.py", root / "examples")
    (root / "setup.cfg").touch()
    (root / ".venv/installed-all").touch()
    for name, line in {
        "twistd": 'printf "%s\\n" "$@"',
        "python": f'exec {shlex.quote(sys.executable)} "$@"',
    }.items():
        (root / ".venv/bin" / name).write_text(f"#!/bin/sh\n{line}\n")
        (root / ".venv/bin" / name).chmod(0o755)
    words = succeed(root / "scripts/serve", *given.split()).splitlines()
    assert words == ["-n", *(nim if w == "NIM" else w for w in passed_on.split())]

"""The servers as twistd commands."""

import os
import re
import select
import signal
import socket

import pytest

from tests.clients import Lines, Native, seat_all, take_turns
from tests.processes import BIN, PATIENCE, linux_only, one_line_failure, run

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


@pytest.mark.parametrize("reactor", ["poll", "asyncio"])
def test_other_reactors_work(spawn, reactor):
    flags = "--port", "0", "--ssh", "0", *LOOPBACK
    server = spawn(BIN / "twistd", "-n", "--reactor", reactor, "tictactoe", *flags)
    ann = Native(int(server.wait_for(r"Listening on \S+:(\d+)\n")[1]))
    ann.send("BOT")
    assert ann.play_out(lambda state: state["moves"][0])["reason"] == "finished"
    server.wait_for(f"(?i)reactor class: .*{reactor}")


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

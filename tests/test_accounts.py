"""Accounts and the admin's socket, with real processes."""

import json
import os
import re
import socket
import stat
from contextlib import suppress
from queue import Queue
from random import Random
from threading import Thread
from unittest.mock import Mock

import pytest
from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IReactorFromThreads
from twisted.internet.task import Clock
from zope.interface import implementer

from tests.clients import Hangman, Lines, Native, WebSocket, seat_all
from tests.processes import BIN, PATIENCE, linux_only, one_line_failure, run
from tests.ratings import Club
from tests.terminals import ssh_command
from twisted_games.bot import Bot, BotError
from twisted_games.protocols.grammar import ADMIN_COMMANDS
from twisted_games.scheduler import Scheduler, TaskGroup
from twisted_games.server import passwords
from twisted_games.server.threads import Threads

PASSWORD = "correct horse"


def register(port, name):
    player = Native(port, name)
    player.key = player.do(f"/REGISTER {PASSWORD}", "account")["key"]
    return player


def admin(server, *words):
    return run("twisted-games", "admin", "admin.sock", *words, cwd=server.folder)


def test_over_ssh_a_registered_name_needs_its_password(serve, terminal):
    server = serve("tictactoe", "--ssh", "0")
    register(server.port, "Ann").do("QUIT", "bye")
    ann = terminal(*ssh_command(server.ports["ssh"], "ann", "-oLogLevel=INFO"))
    ann.shows("ann is a registered name")
    ann.answer("password:", "wrong password")
    ann.shows("The name or the password is wrong.")
    ann.answer("password:", PASSWORD)
    ann.shows("You are Ann.")
    ann.answer(">", "/password battery staple")
    ann.shows("The password is changed.")
    assert "> /password **************\n" in ann.text
    assert b"staple" not in ann.raw
    assert "error" not in ann.text
    assert Native(server.port).do("/LOGIN Ann:battery staple", "account")
    without = terminal(*ssh_command(server.ports["ssh"], "Ann", "-oBatchMode=yes"))
    assert without.wait() == 255


@pytest.mark.slow
def test_the_client_asks_once_and_keeps_a_private_key(serve, terminal, tmp_path):
    server = serve("arcade", "--store", "club.db")
    register(server.port, "Ann").do("QUIT", "bye")
    command = BIN / "twisted-games", "play", "hangman", "127.0.0.1", server.port

    def play():
        return terminal(
            *command, "--login", "ann", "--create", XDG_CONFIG_HOME=tmp_path.as_posix()
        )

    first = play()
    first.answer("Password for ann:", PASSWORD)
    first.shows("Ann (host)")
    first.answer(">", "leave")
    first.answer(">", f"/login Ann:{PASSWORD}")
    first.shows("You are logged in as Ann.", times=2)
    first.type("\x1b[A")
    first.ends_with("> leave")
    assert PASSWORD.encode() not in first.raw
    keys = tmp_path / "twisted-games" / "keys.json"
    assert stat.S_IMODE(keys.stat().st_mode) == 0o600
    assert PASSWORD not in keys.read_text()

    second = play()
    second.shows("Ann (host)")
    second.answer(">", "leave")
    second.shows("You left.")
    server.kill()
    server.start_again()
    second.shows("Ann (host)", times=2)
    assert "Password" not in second.text

    owner = Native(server.port)
    owner.do(f"/LOGIN Ann:{PASSWORD}", "account")
    owner.do("/PASSWORD battery staple", "account")
    second.shows("You are logged out of Ann.")
    play().shows("Password for ann:")


@pytest.mark.slow
def test_the_client_says_why_it_cannot_log_in(serve, tmp_path):
    server = serve("arcade")
    register(server.port, "Ann")

    def play(name, input, game="tictactoe", port=server.port):
        words = "play", game, "127.0.0.1", port, "--login", name
        return run("twisted-games", *words, input=input, env={"HOME": str(tmp_path)})

    assert "/REGISTER" in one_line_failure(play("Bob", ""))
    assert "No password" in one_line_failure(play("Ann", ""))
    assert "is wrong" in one_line_failure(play("Ann", "wrong password\n"))
    own_port = serve("guessgame").port
    assert "native" in one_line_failure(play("Ann", "", "guessgame", own_port))
    guesses = "".join(f"{number}\n" for number in range(501))
    assert "Correct!" in play("Ann", f"{PASSWORD}\n{guesses}", "guessgame").stdout
    [best] = Native(server.port).do("/TOP guessgame", "top")["players"]
    assert best["name"] == "Ann"


@pytest.mark.slow
def test_the_client_logs_out(serve, tmp_path):
    server = serve("arcade")
    register(server.port, "Ann")

    def play(flag, input=""):
        words = "play", "guessgame", "127.0.0.1", server.port, flag, "ann"
        return run("twisted-games", *words, input=input, env={"HOME": str(tmp_path)})

    play("--login", f"{PASSWORD}\n")
    keys = tmp_path / ".config/twisted-games/keys.json"
    [key] = re.findall(r"key-[\w-]+", keys.read_text())
    assert play("--logout").stdout == "ann is logged out here.\n"
    assert key not in keys.read_text()
    assert Native(server.port).do(f"/LOGIN Ann:{key}", "error")["code"] == "bad_login"
    assert "not logged in" in one_line_failure(play("--logout"))


def test_a_bot_logs_in_with_a_key(serve):
    server = serve("tictactoe")
    key, bob = register(server.port, "Ann").key, register(server.port, "Bob")
    bob.do("PLAY", "waiting")

    def play(key):
        bot = Bot("tictactoe", lambda state: state.moves[0], name="Ann", key=key)
        return bot.play("127.0.0.1", server.port)

    with pytest.raises(BotError, match="is wrong"):
        play(bob.key)
    Thread(target=bob.play_out, args=[lambda state: state["moves"][0]]).start()
    assert play(key) == "lost"
    top = Native(server.port).do("/TOP", "top")["players"]
    assert [player["name"] for player in top] == ["Bob", "Ann"]


@pytest.mark.slow
def test_the_admins_socket_is_private_and_is_there_again_after_a_kill(serve, tmp_path):
    server = serve("arcade", "--admin", "unix:admin.sock", "--store", "club.db")
    assert stat.S_IMODE((tmp_path / "admin.sock").stat().st_mode) == 0o600
    ann = register(server.port, "Ann Lee")
    assert re.search(r"Ann Lee +account +127.0.0.1", admin(server, "who").stdout)
    assert admin(server, "MUTE", "ann", "lee").stdout == "Ann Lee is muted.\n"
    assert "Nobody here" in one_line_failure(admin(server, "ban", "Bob"))
    assert "Usage: BAN name" in one_line_failure(admin(server, "ban"))
    server.kill()
    assert "admin.sock" in one_line_failure(admin(server, "who"))
    server.start_again()
    assert re.fullmatch("Ann Lee +account +muted\n", admin(server, "bans").stdout)
    password = admin(server, "reset", "Ann Lee").stdout.split()[-1]
    ann = Native(server.port)
    assert ann.do(f"/LOGIN Ann Lee:{password}", "account")
    assert password not in server.output
    assert all(word in admin(server).stdout for word in ADMIN_COMMANDS)
    with socket.socket(socket.AF_UNIX) as unix:
        unix.connect(str(tmp_path / "admin.sock"))
        assert Native(over=unix).do("WHO", "who")["total"] == 1
    for place in "4001", "tcp:4001", "unix:a.sock:mode=666":
        flags = "--port", "0", "--admin", place
        refused = run("twistd", "-n", "arcade", *flags, cwd=tmp_path)
        assert "--admin takes unix:PATH" in one_line_failure(refused)


def test_no_admins_command_works_on_another_way_in(serve, terminal, tmp_path):
    ways = "--web", "0", "--ssh", "0", "--admin", "unix:admin.sock"
    server = serve("tictactoe", "--port", "0", "--port", "unix:open.sock", *ways)
    register(server.port, "Ann")
    lines = [
        f"/{word}{' Ann' * bool(row.arguments)}" for word, row in ADMIN_COMMANDS.items()
    ]
    with socket.socket(socket.AF_UNIX) as unix:
        unix.connect(str(tmp_path / "open.sock"))
        for client in (
            Native(server.port),
            WebSocket(server.ports["web"]),
            Native(over=unix),
        ):
            assert {client.do(line, "error")["code"] for line in lines} == {
                "unknown_command"
            }
    ssh = terminal(*ssh_command(server.ports["ssh"], "root"))
    for count, line in enumerate(lines, 1):
        ssh.answer(">", line)
        ssh.shows("is not a command", times=count)
    hangman, guess = Hangman(serve("hangman").port), Lines(serve("guessgame").port)
    for line in lines:
        assert "error" in json.loads(hangman.ask(line))
        assert guess.ask(line) == "ERROR Invalid input"


def test_hangmans_own_port_gives_no_guest_a_registered_name(serve):
    server = serve("hangman", "--web", "0")
    WebSocket(server.ports["web"], "Ann").do(f"/REGISTER {PASSWORD}", "account")
    answer = json.loads(Hangman(server.port).ask("user register ann"))
    assert answer["error"] == "NameTaken"


def play_until_killed(server, keys, names, source):
    with suppress(OSError):
        players = [Native(server.port) for _ in names]
        for player, name in zip(players, names, strict=True):
            player.do(f"/LOGIN {name}:{keys[name]}", "account")
        while True:
            seat_all(players)
            while (state := players[0].latest["state"])["to_move"]:
                mover = players[state["to_move"][0]]
                move = source.choice(mover.latest["state"]["moves"])
                resigns = state["step"] >= 2 and source.random() < 0.05
                mover.send("RESIGN" if resigns else f"MOVE {move}")
                for player in players:
                    player.expect("state")
            players.reverse()


@pytest.mark.slow
def test_after_kills_at_random_moments_ratings_are_those_of_the_results(
    serve, tmp_path
):
    server, luck = serve("tictactoe", "--store", "club.db", "--grace", "0"), Random(0)
    keys = {name: register(server.port, name).key for name in "ABCDEF"}

    for _ in range(8):
        tables = [(luck.sample([*keys], 2), Random(luck.random())) for _ in range(6)]
        threads = [
            Thread(target=play_until_killed, args=(server, keys, *table))
            for table in tables
        ]
        for thread in threads:
            thread.start()
        # A moment some way into the matches, told by their ends and not by a sleep.
        watcher, seen = Native(server.port), set()
        wanted = len(watcher.do("HISTORY", "history")["matches"]) + luck.randint(5, 30)
        while len(seen) < wanted:
            seen |= {m["match"] for m in watcher.do("HISTORY", "history")["matches"]}
        server.kill()
        for thread in threads:
            thread.join()
        server.start_again()

    top = Native(server.port).do("/TOP", "top")["players"]
    listed = run(
        "twisted-games", "history", tmp_path / "club.db", "--limit", "0", "--json"
    )
    club, expected = Club(keys), {}
    for match in reversed(json.loads(listed.stdout)["matches"]):
        if match["winners"] or match.get("tie"):
            scores = [int(seat in match["winners"]) for seat in (0, 1)]
            _, rated = club.play(match["players"], scores)
            for name, one in zip(match["players"], rated, strict=True):
                _, count = expected.get(name, (0, 0))
                expected[name] = one.rating, count + 1
    assert sum(count for _, count in expected.values()) > 80
    assert {one["name"]: (one["rating"], one["matches"]) for one in top} == expected


@linux_only
@pytest.mark.parametrize("allowed", [True, False])
def test_hashing_gives_way_to_the_reactor_where_it_may(monkeypatch, allowed):
    def priority(*_):
        return os.getpriority(os.PRIO_PROCESS, 0)

    @implementer(IReactorFromThreads)
    class Reactor(Clock):
        def callFromThread(self, *call):
            calls.put(call)

    if not allowed:
        monkeypatch.setattr(os, "nice", Mock(side_effect=PermissionError))
    monkeypatch.setattr(passwords, "_HASHER", Mock(hash=priority))
    calls, reactor, before, found = Queue(), Reactor(), priority(), []
    checker = passwords.Passwords(Threads(reactor, TaskGroup(Scheduler(reactor))), None)
    Deferred.fromCoroutine(checker.hash(PASSWORD, "Ann")).addCallback(found.append)
    finish, *arguments = calls.get(timeout=PATIENCE)
    finish(*arguments)
    assert (found, priority()) == ([min(19, before + 10 * allowed)], before)

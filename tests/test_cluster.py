"""Servers on one PostgreSQL store are one lobby."""

import base64
import socket
from contextlib import closing

import psycopg
import pytest

from tests.clients import Hangman, Lines, Native, WebSocket, seat_all, take_turns
from tests.cluster import metric
from tests.postgres import PASSWORD
from tests.processes import BIN, EXAMPLES, run
from tests.terminals import ssh_command

EMBEDDED = """
import sys
from twisted.internet import task
from twisted.internet.defer import Deferred
from twisted_games import commands, events
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.service import GameService

async def main(reactor):
    service, ended = GameService([TicTacToe], store=sys.argv[1]), Deferred()
    service.startService()
    session = service.session(lambda e: type(e) is events.End and ended.callback(e))
    await session.do(commands.Name("Inside"))
    await session.do(commands.Play("tictactoe"))
    print("Waiting.", flush=True)
    print((await ended).reason)
    await service.stopService()
    print("Left behind:", reactor.getDelayedCalls())

task.react(main)
"""

#: In one turn, one session sends a command that no leader knows, and one a good one.
ODD_COMMAND = """
import sys
from twisted.internet import task
from twisted_games import commands
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.service import GameService

class Odd(commands.Command, frozen=True):
    pass

async def main(reactor):
    service = GameService([TicTacToe], store=sys.argv[1])
    service.startService()
    ann, bob = service.session(lambda event: None), service.session(lambda event: None)
    await ann.do(commands.Name("Ann"))
    await bob.do(commands.Name("Bob"))
    odd, good = ann.do(Odd()), bob.do(commands.Games())
    print(await odd.addErrback(lambda failure: failure.value.code), await good)
    await service.stopService()

task.react(main)
"""

LONE = """
import sys
from twisted.internet import task
from twisted.internet.defer import Deferred
from twisted_games import commands
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.service import GameService

async def main(reactor):
    ended = Deferred()
    service = GameService([TicTacToe], store="games.db", on_result=ended.callback)
    service.startService()
    players = [service.session(lambda event: None) for _ in range(2)]
    for player in players:
        await player.do(commands.Play("tictactoe"))
    for step, cell in enumerate("A1 B1 A2 B2 A3".split()):
        await players[step % 2].do(commands.Move(cell))
    print((await ended).reason)
    await service.stopService()
    print(*sys.modules)

task.react(main)
"""


def kinds(events):
    return [event["event"] for event in events]


def test_a_lone_server_imports_neither_the_cluster_nor_psycopg(tmp_path):
    reason, *modules = run("python", "-c", LONE, cwd=tmp_path).stdout.split()
    assert reason == "finished"
    assert "twisted_games.store.sqlite.store" in modules
    unwanted = "twisted_games.cluster", "twisted_games.store.postgres", "psycopg"
    assert [module for module in modules if module.startswith(unwanted)] == []


def test_names_queues_chat_spectators_and_history_reach_across_servers(
    cluster, terminal
):
    first = cluster.add("tictactoe")
    second, third = (
        cluster.add("tictactoe", "--web", "0"),
        cluster.add("tictactoe", "--ssh", "0"),
    )
    ann, bob = Native(third.port, "Ann"), WebSocket(second.ports["web"], "Bob")
    assert Native(first.port).do("NAME ann", "error")["code"] == "name_taken"
    ann.do("PLAY", "waiting")
    start = bob.do("PLAY", "start")
    for player in ann, bob:
        player.expect("state")
    cat = terminal(*ssh_command(third.ports["ssh"], "cat"))
    cat.answer(">", f"watch {start['room']}")
    assert bob.expect("watchers")["names"] == ["cat"]
    bob.do("SAY olá", "chat")
    cat.shows("olá")
    assert "three in a" in ann.do("HELP", "help")["text"].lower()
    take_turns([ann, bob], "A1 B1 A2 B2 A3")
    cat.shows("Ann won")
    assert bob.do("HISTORY mine", "history")["matches"][0]["match"] == start["match"]
    assert len(ann.do(f"REPLAY {start['match']}", "replay")["states"]) == 6
    assert [metric(s, "leader") for s in cluster.servers] == [1, 0, 0]
    assert [metric(s, "moves_total") for s in cluster.servers] == [5, 0, 0]
    assert metric(second, "link_seconds_count") > 3


@pytest.mark.slow
def test_resume_moves_a_player_to_another_server(cluster):
    first, second = cluster.add("tictactoe"), cluster.add("tictactoe")
    ann, _ = players = [Native(first.port), Native(first.port)]
    seat_all(players)
    again = Native(second.port).resume(ann.token)
    assert (again.token, ann.expect("left")["reason"]) == (ann.token, "replaced")
    assert ann.rest() == []
    assert again.do("MOVE A1", "state", step=1)


@pytest.mark.slow
def test_accounts_and_the_admin_reach_across_servers_and_no_secret_leaves_one(
    cluster, tmp_path
):
    first = cluster.add("tictactoe")
    second = cluster.add("tictactoe", "--admin", "unix:admin.sock")
    [(channel,)] = cluster.sql("SELECT channel FROM leader")
    with cluster.postgres.connect(cluster.url) as eavesdropper:
        eavesdropper.execute(
            "CREATE TABLE public.kept (LIKE letters); GRANT ALL ON public.kept TO club;"
            "CREATE FUNCTION public.keep() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN INSERT INTO public.kept SELECT NEW.*; RETURN NULL; END';"
            "CREATE TRIGGER keep AFTER INSERT ON letters FOR EACH ROW "
            f"EXECUTE FUNCTION public.keep(); LISTEN {channel}"
        )
        ann, phone = Native(first.port, "Ann"), Native(second.port)
        key = ann.do("/REGISTER correct horse", "account")["key"]
        secrets = {ann.token, phone.token, key, "correct horse", "battery staple"}
        phone.do("/LOGIN Ann:correct horse", "account")
        secrets.add(phone.do("/PASSWORD battery staple", "hello")["token"])
        secrets.add(token := ann.expect("hello")["token"])  # It has been logged out.
        ann.do("NAME Bob", "named")
        bob = Native(second.port).resume(token)
        assert bob.latest["hello"]["name"] == "Bob"
        notes = eavesdropper.notifies(timeout=0.1)
        said = b"".join(base64.b64decode(note.payload.split()[1]) for note in notes)
    told = b"".join(body for (body,) in cluster.sql("SELECT body FROM public.kept"))
    assert (b"Bob" in said, b"Bob" in told, len(secrets)) == (True, True, 7)
    assert [secret for secret in secrets if secret.encode() in said + told] == []
    cat = Native(first.port, "Cat")
    with socket.socket(socket.AF_UNIX) as unix:
        unix.connect(str(tmp_path / "admin.sock"))
        admin = Native(over=unix)
        who = admin.do("WHO", "who")["players"]
        assert [player["name"] for player in who] == ["Ann", "Bob", "Cat"]
        admin.do("BAN Cat", "notice")
    assert cat.expect("notice")["code"] == "banned"


@pytest.mark.slow
def test_a_games_own_protocol_plays_across_servers_and_through_a_takeover(
    cluster, words
):
    first, second, third = [cluster.add("hangman", *words) for _ in range(3)]
    ann, bob = Hangman(second.port, "Ann"), Hangman(third.port, "Bob")
    room = ann.do(f"room create den {ann.id} easy", "RoomCreated")["data"]["uid"]
    bob.do(f"room join {room} {bob.id}", "RoomChanged")
    ann.expect("RoomChanged")
    game = ann.do(f"room start_game {room} {ann.id}", "GameStarted")["data"]["uid"]
    bob.expect("GameStarted")
    first.kill()
    ann.do(f"game guess_letter {game} {ann.id} z", "GameChanged")
    assert bob.expect("GameChanged")["data"]["letters_guessed"] == "Z"


@pytest.mark.slow
def test_a_guess_sitting_outlives_the_leader(cluster):
    first, second = cluster.add("guessgame"), cluster.add("guessgame")
    player, low, high, attempts = Lines(second.port), 0, 500, 1
    player.send("START")
    while "CORRECT" not in (hint := player.ask(f"GUESS {(n := (low + high) // 2)}")):
        low, high = {"TOO_LOW": (n + 1, high), "TOO_HIGH": (low, n - 1)}[hint]
        attempts += 1
        first.kill()
    assert hint == f"CORRECT {attempts} {attempts}"


@pytest.mark.slow
def test_a_game_service_joins_them_and_leaves_nothing_behind(cluster, spawn):
    server = cluster.add("tictactoe")
    program = spawn(BIN / "python", "-c", EMBEDDED, cluster.url)
    program.wait_for("Waiting.")
    ann = Native(server.port, "Ann")
    assert ann.do("PLAY", "start")["players"] == ["Inside", "Ann"]
    ann.do("RESIGN", "end")
    assert program.wait() == 0
    assert program.output == "Waiting.\nresigned\nLeft behind: []\n"
    assert cluster.sql("SELECT count(*) FROM servers") == [(1,)]


def test_a_command_that_the_leader_could_not_decode_is_refused_alone(cluster):
    program = run("python", "-c", ODD_COMMAND, cluster.url)
    assert program.stdout == "server_error None\n", program.stderr


@pytest.mark.slow
def test_a_server_whose_games_differ_from_the_leaders_says_so(cluster, tmp_path):
    rules = (EXAMPLES / "connect_four.py").read_text()
    (tmp_path / "changed.py").write_text(rules.replace("red", "blue"))
    ours = EXAMPLES / "connect_four.py", EXAMPLES / "liars_dice.py"
    cluster.add("game", *ours)
    assert "differ" not in cluster.add("game", *ours).output
    other = cluster.add("game", "changed.py", EXAMPLES / "rock_paper_scissors.py")
    other.wait_for("has no rps.*also has liarsdice.*another version of connect4")


def test_another_role_can_neither_read_the_store_nor_mislead_a_server(cluster):
    server = cluster.add("tictactoe")
    cluster.sql(
        f"DROP ROLE IF EXISTS other; CREATE ROLE other LOGIN PASSWORD '{PASSWORD}'"
    )
    ann = Native(server.port)
    with closing(psycopg.connect(cluster.url, user="other", autocommit=True)) as db:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            db.execute("TABLE twisted_games.leader")
        db.execute("""NOTIFY twisted_games_1, '{"event":"bye"}'""")
    assert ann.news() == []
    assert ann.do("NAME Ann", "named")


@pytest.mark.slow
def test_a_crowd_on_several_servers_hears_everything_once_and_in_order(cluster):
    servers = [cluster.add("tictactoe") for _ in range(2)]
    players = [Native(server.port) for server in servers]
    code = seat_all(players)
    crowd = [Native(servers[number % 2].port) for number in range(80)]
    for spectator in crowd:
        spectator.do(f"WATCH {code}", "state")
    for number, spectator in enumerate(crowd):
        spectator.send(f"SAY {number}")
    take_turns(players, "A1 B1 A2")
    heard = [[s.expect("chat", "state") for _ in range(83)] for s in crowd]
    assert all(one == heard[0] for one in heard)
    assert sorted(kinds(heard[0])) == ["chat"] * 80 + ["state"] * 3

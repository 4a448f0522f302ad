"""Faults that a new leader or a new connection does not mend at once."""

import json
import resource
from contextlib import contextmanager

import pytest

from tests.clients import Lines, Native, seat_all, take_turns
from tests.cluster import eventually, get, is_healthy, metric
from tests.processes import BIN

pytestmark = pytest.mark.slow

#: A result blocks its reactor for good.
STUCK = """
import sys, threading
from twisted.internet import reactor
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.cluster import member
from twisted_games.service import GameService

member.STUCK_SECONDS = 1
block = lambda result: threading.Event().wait()
service = GameService([TicTacToe], store=sys.argv[1], on_result=block)
service.startService()
service.session(lambda event: print("Greeted.", flush=True))
reactor.run()
"""

#: Its move 2 is one call of C, which stops the heartbeat's thread too.
HOGGING = """
import ctypes
from twisted_games.test import games

class Hogging(games.Nim):
    def play(self, seat, move):
        if move == "2":
            ctypes.PyDLL(None).system(b"sleep 7")
        super().play(seat, move)
"""


@pytest.fixture
def players(cluster):
    """In a match, on a server that does not lead."""
    _, second = cluster.add("tictactoe"), cluster.add("tictactoe")
    seat_all(seated := [Native(second.port), Native(second.port)])
    return seated


@contextmanager
def setting(postgres, name, value):
    postgres.sql(f"ALTER SYSTEM SET {name} = '{value}'")
    try:
        postgres.sql("SELECT pg_reload_conf()")
        eventually(lambda: postgres.sql(f"SHOW {name}") == [(value,)])
        yield
    finally:
        postgres.sql(f"ALTER SYSTEM RESET {name}")
        postgres.sql("SELECT pg_reload_conf()")


def test_nobody_hears_of_a_commit_that_a_synchronous_standby_lacks(cluster, players):
    ann, bob = players
    first, second = cluster.servers
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    with setting(cluster.postgres, "synchronous_standby_names", "absent"):
        eventually(lambda: ann.send("SAY hello") or cluster.sql(waiting) == [(1,)])
        last_outbox_row = cluster.sql("SELECT max(number) FROM letters")
        first.wait_for("no answer for")
        silence = "SELECT now() - seen > '7 s' FROM servers WHERE id = 1"
        eventually(lambda: cluster.sql(silence) == [(True,)])
        assert (cluster.sql(waiting), metric(second, "leader")) == ([(1,)], 0)
        assert cluster.sql("SELECT max(number) FROM letters") == last_outbox_row
    eventually(cluster.is_whole)
    assert bob.do("RESIGN", "end")["reason"] == "resigned"


def test_a_database_that_is_read_only_is_away(cluster, players):
    with setting(cluster.postgres, "default_transaction_read_only", "on"):
        for server in cluster.servers:
            server.wait_for("Moves wait for the database.*read-only")
        assert players[0].do("MOVE A1", "error")["code"] == "not_saved"
        assert not any("is back" in server.output for server in cluster.servers)
    eventually(cluster.is_whole)
    take_turns(players, "A1")


def test_commands_are_refused_while_no_outbox_row_can_be_saved(cluster, players):
    cluster.sql("REVOKE INSERT ON letters FROM club")
    assert players[0].do("MOVE A1", "error")["code"] == "not_saved"
    refusal = json.loads(Lines(cluster.servers[1].port).read())
    assert refusal["code"] == "shutdown"
    assert "cannot reach its store" in refusal["message"]
    assert get(cluster.servers[1], "/healthz")[0] == 503
    cluster.sql("GRANT INSERT ON letters TO club")
    take_turns(players, "A1")


def test_commands_are_refused_while_the_lobby_cannot_be_loaded(cluster, players):
    first, second = cluster.servers
    cluster.sql("INSERT INTO accounts VALUES ('id', 'ann', 'unreadable')")
    first.kill()
    second.wait_for("is damaged")
    assert players[0].do("MOVE A1", "error")["code"] == "not_saved"
    assert (is_healthy(second), "leads" in second.output) == (False, False)
    cluster.sql("DELETE FROM accounts")
    eventually(lambda: is_healthy(second))
    take_turns(players, "A1")


def test_a_move_that_ends_two_leaders_is_not_given_to_a_third(cluster, tmp_path):
    (tmp_path / "hogging.py").write_text(HOGGING)
    *_, last = [cluster.add("game", "hogging.py") for _ in range(3)]
    seat_all(players := [Native(last.port), Native(last.port)])
    assert players[0].do("MOVE 2", "error")["code"] == "not_saved"
    assert cluster.sql("SELECT count(*) FROM steps WHERE step > 0") == [(0,)]


def test_a_server_without_descriptors_at_its_election_stands_again(cluster, players):
    first, second = cluster.servers
    usual = resource.prlimit(second.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(second.pid, resource.RLIMIT_NOFILE, (3, usual[1]))
    first.kill()
    second.wait_for("Moves wait")
    resource.prlimit(second.pid, resource.RLIMIT_NOFILE, usual)
    eventually(lambda: is_healthy(second) and metric(second, "leader"))
    take_turns(players, "A1")


def test_a_leader_whose_reactor_is_stuck_is_deposed(cluster, spawn):
    spawn(BIN / "python", "-c", STUCK, cluster.url).wait_for("Greeted.")
    server = cluster.add("tictactoe")
    seat_all(players := [Native(server.port), Native(server.port)])
    players[0].do("RESIGN", "end")
    assert players[1].do("SAY again?", "chat")
    assert metric(server, "leader") == 1


def test_after_all_were_killed_no_newcomer_meets_their_players(cluster):
    server = cluster.add("tictactoe")
    ann = Native(server.port, "Ann")
    ann.do("PLAY", "waiting")
    server.kill()
    silence = "SELECT now() - seen > '5 s' FROM servers"
    eventually(lambda: cluster.sql(silence) == [(True,)])
    server.start_again()
    assert (
        Native(server.port, "Ann").do("PLAY", "waiting", "start")["event"] == "waiting"
    )

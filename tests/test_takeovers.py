"""What players see when one of several servers, or their database, is in trouble."""

from contextlib import contextmanager

import pytest
from twisted.internet.defer import Deferred
from twisted.internet.testing import MemoryReactorClock

from tests.clients import Native, seat_all, take_turns
from tests.cluster import eventually, get, is_healthy, metric
from tests.postgres import Store
from tests.processes import EXAMPLES, one_line_failure, run
from twisted_games.cluster.leader import Leader
from twisted_games.lobby.referee import LONG_MATCH
from twisted_games.lobby.requests import Enter
from twisted_games.server.backlog import Submission
from twisted_games.server.sessions import Sessions
from twisted_games.service import GameService
from twisted_games.store.postgres.schema import LEADER_LOCK
from twisted_games.test.games import Nim
from twisted_games.test.harness import World

#: Loading 5,000 of its matches takes longer than a server may be silent.
SLOW = """
from time import perf_counter
from twisted_games.test import games

def work(seconds):
    until = perf_counter() + seconds
    while perf_counter() < until:
        pass

class Slow(games.Nim):
    def setup(self):
        super().setup()
        work(0.0012)

    def play(self, seat, move):
        super().play(seat, move)
        work(3.5)
"""

#: One player makes all the moves. `{view}` tells two versions of it apart.
LONG = """
from twisted_games.test import games

class Long(games.Nim):
    def setup(self):
        self.stones = 1000

    def next_turn(self):
        pass

    def view(self, seat):
        return "{view}"
"""


@pytest.fixture
def pair(cluster):
    return cluster.add("tictactoe"), cluster.add("tictactoe")


@pytest.mark.parametrize("how", ["kill", "stop"])
def test_a_takeover_keeps_names_accounts_queues_and_spectators_without_a_word(
    cluster, pair, how
):
    first, second = pair
    names = "Ann", "Bob", "Cat", "Dan", "Eve", None
    ann, bob, cat, dan, eve, guest = everyone = [Native(second.port, n) for n in names]
    cat.do(f"WATCH {seat_all([ann, bob], 'CREATE clock=100')}", "watchers")
    take_turns([ann, bob], "A1")
    dan.do("PLAY", "waiting")
    eve.do("/REGISTER correct horse", "account")
    for player in everyone:
        player.news()
    getattr(first, how)()
    newcomer = Native(second.port)
    assert [player.news() for player in everyone] == [[]] * 6
    assert metric(second, "takeovers_total") == 1
    assert newcomer.latest["hello"]["name"] == "guest-7"
    assert newcomer.do("NAME Dan", "error")["code"] == "name_taken"
    assert newcomer.do("PLAY", "start")["players"] == ["Dan", "guest-7"]
    assert eve.do("/MINE", "mine")
    assert bob.do("LOOK", "state")["seconds_left"] >= 99
    assert bob.do("MOVE B2", "state")["step"] == cat.expect("state")["step"] == 2
    assert Native(second.port).resume(guest.token).latest["hello"]["name"] == "guest-6"


def test_the_dead_servers_players_count_as_dropped_and_come_back(cluster, pair):
    first, second = pair
    ann, bob = Native(first.port, "Ann"), Native(second.port, "Bob")
    seat_all([ann, bob])
    first.kill()
    assert bob.expect("presence")["connected"] is False
    second.wait_for("This is server 2(.|\n)*Server 1 has gone")
    Native(second.port).resume(ann.token).do("MOVE A1", "state", step=1)
    assert [event["event"] for event in bob.news()] == ["presence", "state"]


@pytest.mark.slow
def test_an_idle_leader_that_freezes_is_deposed_and_a_person_is_asked_to_wait(
    cluster, pair
):
    first, second = pair
    ann, bob, cat = Native(second.port), Native(second.port), Native(second.port)
    seat_all([ann, bob])
    ann.send("/PACE", "LOOK")
    ann.expect("state")
    cluster.freeze(first)
    ann.send("MOVE A1")
    cat.send("NAME Cat")
    assert (ann.event()["code"], ann.event()["code"]) == ("delayed", "recovered")
    assert (ann.event()["step"], cat.event()["event"]) == (1, "named")
    cluster.thaw(first)
    first.wait_for("no longer leads(.|\n)*database is back")
    eventually(lambda: is_healthy(first))
    assert Native(first.port).resume(bob.token).do("MOVE B2", "state", step=2)
    assert [metric(server, "leader") for server in pair] == [0, 1]


@pytest.mark.slow
def test_a_server_that_thaws_brings_each_of_its_sessions_up_to_date(cluster):
    first = cluster.add("tictactoe", "--grace", "3")
    second = cluster.add("tictactoe", "--grace", "3")
    names = "Slow", "Lapsed", "Moved", "Queued", "Robbed"
    slow, lapsed, moved, queued, robbed = [Native(second.port, name) for name in names]
    ann, bob, cat = [Native(first.port) for _ in range(3)]
    seat_all([ann, slow], "CREATE clock=86400")
    seat_all([lapsed, bob])
    seat_all([cat, moved])
    queued.do("PLAY", "waiting")
    cluster.freeze(second)
    ann.expect("presence")
    elsewhere = Native(first.port).resume(moved.token)
    ann.do("MOVE A1", "state")
    assert bob.expect("end")["reason"] == "left"
    thief = Native(first.port, "Robbed")
    cluster.thaw(second)
    assert slow.expect("notice")["code"] == "behind"
    assert slow.expect("state")["step"] == 1
    assert ann.expect("presence")["connected"] is True
    assert (lapsed.event()["code"], lapsed.event()["event"]) == ("lapsed", "left")
    assert moved.expect("left")["reason"] == "replaced"
    assert robbed.expect("named")["name"].startswith("guest-")
    assert thief.do("PLAY", "start")["players"] == ["Queued", "Robbed"]
    assert elsewhere.do("RESIGN", "end")["reason"] == "resigned"


@pytest.mark.slow
def test_while_the_database_is_away_commands_are_refused_and_no_clock_runs(
    cluster, pair
):
    ann, bob = players = [Native(server.port) for server in pair]
    seat_all(players, "CREATE clock=8")
    cluster.postgres.stop()
    try:
        assert ann.do("MOVE A1", "error")["code"] == "not_saved"
        assert bob.do("SAY hello", "error")["code"] == "not_saved"
        assert bob.do("HISTORY", "error")["code"] == "not_saved"
        assert ann.news() == []
        assert get(pair[1], "/healthz") == (503, "the database is away\n")
        late = run("twisted-games", "play", "tictactoe", "127.0.0.1", pair[1].port)
        assert "cannot reach its store" in one_line_failure(late)  # After ten seconds.
    finally:
        cluster.postgres.start()
    eventually(cluster.is_whole)
    take_turns(players, "A1 B2")


def test_a_store_that_cannot_save_refuses_only_what_needs_saving(cluster, pair):
    ann, bob = players = [Native(server.port) for server in pair]
    seat_all(players)
    cluster.sql("REVOKE INSERT ON steps FROM club")
    assert ann.do("MOVE A1", "error")["code"] == "not_saved"
    assert bob.do("SAY hello", "chat") == ann.expect("chat")
    assert get(pair[0], "/healthz") == (503, "the store cannot save\n")
    cluster.sql("GRANT INSERT ON steps TO club")
    take_turns(players, "A1")
    assert is_healthy(pair[0])


@pytest.mark.slow
def test_a_new_leader_goes_on_if_it_cannot_save_what_loading_has_changed(
    cluster, tmp_path
):
    for view in "plain", "redrawn":
        (tmp_path / f"{view}.py").write_text(LONG.format(view=view))
    first, second = cluster.add("game", "plain.py"), cluster.add("game", "redrawn.py")
    ann, bob = players = [Native(second.port), Native(second.port)]
    seat_all(players)
    cluster.sql("REVOKE INSERT ON rooms, steps FROM club")
    first.kill()
    assert ann.expect("notice")["code"] == "updated"
    assert bob.do("SAY hello", "chat") == ann.expect("chat")
    assert ann.do("MOVE 1", "error")["code"] == "not_saved"
    cluster.sql("GRANT INSERT ON rooms, steps TO club")
    assert ann.do("MOVE 1", "state")["step"] == 1


@pytest.mark.slow
def test_a_session_goes_on_after_the_backoff_for_a_long_replay(cluster, tmp_path):
    (tmp_path / "long.py").write_text(LONG.format(view="plain"))
    _, second = cluster.add("game", "long.py"), cluster.add("game", "long.py")
    ann, _ = players = [Native(second.port), Native(second.port)]
    seat_all(players)
    for _ in range(LONG_MATCH + 1):
        ann.do("MOVE 1", "state")
    # The probe's trial step still fits, so the move is made and has to be rolled back.
    cluster.sql("ALTER TABLE steps ADD CONSTRAINT no_room CHECK (match < 0) NOT VALID")
    assert ann.do("MOVE 1", "error")["code"] == "not_saved"
    cluster.sql("ALTER TABLE steps DROP CONSTRAINT no_room")
    assert ann.do("MOVE 1", "state")["step"] == LONG_MATCH + 2


def test_a_new_leader_plays_the_turn_of_a_bot_and_reports_a_result_that_was_owed(
    postgres,
):
    url = postgres.new_database()
    world = World([Nim], url, store=Store, on_result=lambda entry: Deferred())
    world.program().send("BOT easy", "RESIGN")
    ann = world.program()
    ann.send("BOT easy")
    commit = world.store.commit

    def commit_and_break(changes):
        commit(changes)
        world.store.broken = True

    world.store.commit = commit_and_break
    assert ann.send("MOVE 1")[-1]["step"] == 1
    world.crash()

    results = []
    with term(url, on_result=results.append) as (_, reactor, _):
        reactor.pump([0.1] * 20)
    assert [entry.reason for entry in results] == ["resigned"]
    assert postgres.sql("SELECT max(step) FROM steps", url) == [(2,)]


def test_a_leader_that_has_lost_its_connection_carries_nothing_more_out(postgres):
    """A deadline reads the connection, and then hurries the requests that wait."""
    url = postgres.new_database()
    with term(url) as (leader, _, losses):
        postgres.sql("SELECT pg_terminate_backend(pid, 9000) FROM leader", url)
        eventually(lambda: leader.fetch_requests([]) or losses)
        leader.carry_out([Submission(1, Enter(None, False, None))])
        assert (len(losses), leader.snapshot(1)) == (1, None)


@contextmanager
def term(url, **options):
    """A leader in this process, with its reactor, and the reasons why it has ended."""
    reactor, losses = MemoryReactorClock(), []
    service = GameService([Nim], store=url, reactor=reactor, **options)
    service.store.claim()

    def on_lost(why):
        losses.append(why)
        leader.resign()
        service.store.close()

    db = service.store.address.connect()
    sessions = Sessions(service._settings, lambda *request: leader.submit(*request))
    leader = Leader(service._settings, sessions, service.store, db, on_lost)
    try:
        leader.begin(1, "{}")
        yield leader, reactor, losses
    finally:
        if not losses:
            on_lost("the test is over")


@pytest.mark.slow
def test_a_server_that_the_store_has_forgotten_has_its_players_connect_again(
    cluster, pair
):
    """As after a failover to a replica that was behind."""
    ann, bob = players = [Native(server.port) for server in pair]
    seat_all(players)
    cluster.sql("DELETE FROM servers WHERE id = 2")
    assert (bob.expect("notice")["code"], bob.rest()) == ("shutdown", [])
    bob = Native(pair[1].port).resume(bob.token)
    bob.expect("state")
    take_turns([ann, bob], "A1 B2")


@pytest.mark.slow
def test_a_leader_without_the_game_sets_its_matches_aside_as_a_restart_does(cluster):
    first = cluster.add("arcade", EXAMPLES / "connect_four.py")
    second = cluster.add("arcade")
    ann = Native(second.port, "Ann")
    ann.do("BOT connect4", "state")
    first.stop()
    assert (ann.event()["code"], ann.event()["code"]) == ("set_aside", "shutdown")
    assert ann.rest() == []
    assert cluster.sql("SELECT * FROM cards") == []
    first.start_again()
    second.stop()
    assert Native(first.port).resume(ann.token).expect("start")["game"] == "connect4"


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_a_leader_that_is_only_busy_is_not_deposed(cluster, tmp_path):
    world = World([Nim], cluster.url, store=Store, move_time=0)
    peers = [world.person() for _ in range(10_000)]
    for peer in peers:
        peer.write(b"PLAY\n")
    world.turn()
    assert len(world.lobby.rooms.by_match) == 5000
    world.crash()
    (tmp_path / "slow.py").write_text(SLOW)
    with cluster.postgres.connect(cluster.url) as holder:  # Until both have started.
        holder.execute("SELECT pg_advisory_lock(%s)", [LEADER_LOCK])
        servers = [cluster.add("game", "slow.py", healthy=False) for _ in range(2)]
    eventually(lambda: any("This server leads" in server.output for server in servers))
    tables = [[Native(server.port) for server in servers] for _ in range(2)]
    for table in tables:
        seat_all(table)
    for mover, _ in tables:
        mover.send("MOVE 1")
    for _, other in tables:
        other.expect("state", step=1)
    assert sorted(metric(server, "takeovers_total") for server in servers) == [0, 1]
    output = "".join(server.output for server in servers)
    assert ("Restored 5000 rooms" in output, "wait for" in output) == (True, False)

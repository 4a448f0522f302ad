"""PostgreSQL as hosts set it up: roles, publications, services, and upgrades."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from tests.clients import Native, assert_covers, seat_all, take_turns
from tests.cluster import eventually, is_healthy
from tests.postgres import PASSWORD
from tests.processes import EXAMPLES, ROOT, one_line_failure, run
from twisted_games.engine.steps import Step
from twisted_games.lobby.records import Changes, StepRecord
from twisted_games.store.address import is_address, without_passwords
from twisted_games.store.interface import FORMAT, StoreError
from twisted_games.store.postgres.schema import LEADER_LOCK
from twisted_games.store.postgres.store import PostgresStore

STORES = ROOT / "tests/stores"
EXPECTED = json.loads((STORES / "format-2.json").read_text())
SHAPE = """
SELECT relname, relreplident, pg_get_userbyid(relowner), ARRAY(
    SELECT attname || ' ' || atttypid::regtype FROM pg_attribute
    WHERE attrelid = pg_class.oid AND attnum > 0 ORDER BY attnum
) FROM pg_class WHERE relnamespace = 'twisted_games'::regnamespace ORDER BY 1"""


def of_format_2(url):
    with psycopg.connect(url) as db:
        db.execute((STORES / "postgres-2.sql").read_text())
    return url


def start_failure(url, folder, **options):
    flags = "--port", "0", "--interface", "127.0.0.1", "--store", url
    return one_line_failure(
        run("twistd", "-n", "arcade", *flags, cwd=folder, **options)
    )


def test_servers_that_start_at_once_migrate_to_what_a_new_store_is(postgres):
    old, new = of_format_2(postgres.new_database()), postgres.new_database()
    with ThreadPoolExecutor(5) as pool:
        stores = [PostgresStore(url) for url in [old] * 4 + [new]]
        assert [*pool.map(PostgresStore.claim, stores)] == [None] * 5
    assert postgres.sql("TABLE format", old) == [(FORMAT,)]
    assert postgres.sql(SHAPE, old) == postgres.sql(SHAPE, new)


def test_a_migration_that_fails_changes_nothing(postgres):
    url = of_format_2(postgres.new_database())
    postgres.sql("ALTER TABLE servers ADD judge text", url)
    before = postgres.sql(SHAPE, url)
    with pytest.raises(StoreError, match="already exists"):
        PostgresStore(url).claim()
    assert postgres.sql(SHAPE, url) == before


@pytest.mark.parametrize(
    "sign",
    [
        f"SELECT pg_advisory_lock({LEADER_LOCK})",
        "INSERT INTO twisted_games.servers DEFAULT VALUES;"
        "SET application_name = 'twisted_games 1'",
    ],
    ids=["it leads", "it follows"],
)
def test_a_store_that_an_older_server_uses_is_not_migrated(postgres, sign):
    url = of_format_2(postgres.new_database())
    with psycopg.connect(url, autocommit=True) as older:
        older.execute(sign)
        with pytest.raises(StoreError, match="older version is using it: stop"):
            PostgresStore(url).claim()
        assert postgres.sql("TABLE format", url) == [(2,)]
        older.execute("DISCARD ALL")
        PostgresStore(url).claim()
        with pytest.raises(psycopg.errors.NotNullViolation):  # Nor can it join later.
            older.execute("INSERT INTO twisted_games.servers DEFAULT VALUES")


@pytest.mark.slow
def test_the_tools_read_format_2_and_leave_it_so(postgres, tmp_path):
    def history(store):
        listed = run("twisted-games", "history", "--json", store, cwd=tmp_path)
        return json.loads(listed.stdout)["matches"]

    url, other = of_format_2(postgres.new_database()), postgres.new_database()
    replay = EXPECTED["replays"][0]
    replayed = run("twisted-games", "replay", "--json", url, replay["match"])
    assert_covers(json.loads(replayed.stdout), replay)
    for target in "copy.db", other:
        assert run("twisted-games", "copy", url, target, cwd=tmp_path).returncode == 0
    assert history(url) == history("copy.db") == history(other) == EXPECTED["history"]
    onto_it = run("twisted-games", "copy", "copy.db", url, cwd=tmp_path)
    assert "never overwrites" in one_line_failure(onto_it)
    assert postgres.sql("TABLE format", url) == [(2,)]


def test_format_2_opens_whole_under_a_publication_of_all_tables(cluster):
    of_format_2(cluster.url)
    cluster.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    server = cluster.add("arcade")
    for token, state in EXPECTED["states"].items():
        assert_covers(Native(server.port).resume(token).expect("state", "room"), state)
    visitor = Native(server.port)
    for line, answer in EXPECTED["answers"]:
        assert_covers(visitor.do(line, answer["event"]), answer)
    without_identity = """SELECT relname FROM pg_class
        WHERE relnamespace = 'twisted_games'::regnamespace AND relkind = 'r'
        AND relreplident <> 'f'
        AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = oid AND indisprimary)"""
    assert cluster.sql(without_identity) == []


def log_in_as(cluster, name, *statements):
    """Later servers connect as a new role, which acts as the database's owner."""
    role = f"{cluster.url.rpartition('/')[2]}_{name}"
    cluster.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{PASSWORD}' IN ROLE club")
    for statement in "ALTER ROLE {} SET ROLE club", *statements:
        cluster.sql(statement.format(role))
    cluster.url = f"postgresql://{role}:{cluster.url.split(':', 2)[2]}"
    return role


GRANT = "GRANT pg_signal_backend, pg_read_all_stats TO {}"


@pytest.mark.slow
def test_a_frozen_leader_is_replaced_when_the_login_role_sets_another(cluster):
    log_in_as(cluster, "app")
    first, second = cluster.add("tictactoe"), cluster.add("tictactoe")
    seat_all(players := [Native(second.port), Native(second.port)])
    cluster.freeze(first)
    second.wait_for("This server leads")
    take_turns(players, "A1")


@pytest.mark.slow
def test_two_login_roles_need_a_right_and_its_loss_is_logged(cluster, tmp_path):
    one = log_in_as(cluster, "one")
    first = cluster.add("tictactoe")
    two = log_in_as(cluster, "two", GRANT)
    assert start_failure(cluster.url, tmp_path).endswith(GRANT.format(one))
    cluster.sql(GRANT.format(one))
    second = cluster.add("tictactoe")
    seat_all(players := [Native(second.port), Native(second.port)])
    cluster.sql(f"REVOKE pg_signal_backend FROM {two}")
    cluster.freeze(first)
    second.wait_for("Server 1 is silent, and .* has no right")
    cluster.sql(GRANT.format(two))
    second.wait_for("This server leads")
    take_turns(players, "A1")


@pytest.mark.slow
def test_a_role_that_cannot_end_its_own_connections_is_refused(cluster, tmp_path):
    log_in_as(cluster, "app", "ALTER ROLE {} NOINHERIT")
    assert "could not end the connections" in start_failure(cluster.url, tmp_path)
    cluster.sql("REVOKE EXECUTE ON FUNCTION pg_terminate_backend FROM PUBLIC")
    assert "GRANT EXECUTE" in start_failure(cluster.url, tmp_path)
    assert cluster.sql("TABLE servers") == []


def test_a_probe_fails_for_as_long_as_a_step_cannot_be_saved(postgres):
    url = postgres.new_database()
    with closing(store := PostgresStore(url)):
        store.open()
        postgres.sql("ALTER TABLE steps ADD CONSTRAINT no_room CHECK (false)", url)
        step = StepRecord(1, 0, Step(0, "setup", "", "", 0))
        with pytest.raises(StoreError, match="no_room"):
            store.commit(Changes(steps=[step]))
        with pytest.raises(StoreError, match="no_room"):
            store.probe()
        postgres.sql("ALTER TABLE steps DROP CONSTRAINT no_room", url)
        store.probe()
    assert postgres.sql("TABLE steps", url) == []


def test_libpqs_keywords_are_no_files_name():
    for place in "service=games", " user = ann", "sslmode=require port=1", "x=1 host=a":
        assert is_address(place)
    for place in "games.db", "service.db", "a=b.db", "./service=games", "report=1.db":
        assert not is_address(place)
    assert without_passwords("user=a password = 'b c' port=1") == (
        "user=a password = ... port=1"
    )


def test_a_service_is_a_store(serve, postgres, tmp_path):
    name = postgres.new_database().rpartition("/")[2]
    (tmp_path / "services").write_text(
        f"[games]\nhost=127.0.0.1\nport={postgres.port}\ndbname={name}\n"
        f"user=club\npassword={PASSWORD}\n"
    )
    env = {"PGSERVICEFILE": str(tmp_path / "services")}
    assert '"other" not found' in start_failure("service=other", tmp_path, env=env)
    server = serve("tictactoe", "--store", "service=games", env=env)
    seat_all([Native(server.port), Native(server.port)])
    assert [*tmp_path.glob("service=*")] == []


@pytest.mark.slow
def test_a_follower_answers_for_a_game_that_only_the_leader_has(cluster):
    cluster.add("game", EXAMPLES / "connect_four.py")
    ann = Native(cluster.add("tictactoe").port)
    ann.do("BOT easy", "state")
    ann.do("RESIGN", "end")
    for line in "/TOP CONNECT4", "/TOP":
        assert ann.do(line, "top")["game"] == "connect4"
    assert len(ann.do("HISTORY Connect4", "history")["matches"]) == 1
    assert ann.do("/TOP chess", "error")["code"] == "unknown_game"


MAP = """
from random import Random
from twisted_games import Rules

class Map(Rules):
    "A view of 100 KB that cannot be compressed."
    name, players = "map", 1
    def setup(self): self.moves = 0
    def legal_moves(self, seat): return ["a"]
    def play(self, seat, move): self.moves += 1
    def view(self, seat): return Random(self.moves).randbytes(50_000).hex()
"""


@pytest.fixture
def maps(cluster, tmp_path):
    """A leader and a follower."""
    (tmp_path / "map.py").write_text(MAP)
    return cluster.add("game", "map.py"), cluster.add("game", "map.py")


def test_answers_are_not_stored_and_keep_their_order(cluster, maps):
    leader, follower = maps
    ann, watcher = Native(follower.port), Native(leader.port)
    code = ann.do("PLAY map", "start")["room"]
    ann.expect("state")
    watcher.do(f"WATCH {code}", "state")
    cluster.sql(
        "ALTER TABLE letters ADD CONSTRAINT short CHECK (length(body) < 1000) NOT VALID"
    )
    for line, answer in {
        "LOOK": "state",
        f"RESUME {ann.token}": "state",
        f"JOIN {code}": "state",
        f"WATCH {code}": "state",
        "ROOMS": "rooms",
        "GAMES": "games",
    }.items():
        for asker in ann, watcher:
            asker.send(line.replace(ann.token, asker.token))
            assert asker.expect(answer, "error").get("code") != "not_saved", line
            asker.news()
    assert "Moves" not in leader.output
    cluster.sql("ALTER TABLE letters DROP CONSTRAINT short")
    watcher.send(*["LOOK"] * 20)
    steps = []
    for _ in range(20):  # Both keep reading, or they would count as dropped.
        ann.do("MOVE a", "state")
        steps += [watcher.expect("state")["step"] for _ in range(2)]
    assert (steps, {*steps} >= {*range(1, 21)}) == (sorted(steps), True)
    assert watcher.news() == []


@pytest.mark.slow
def test_a_question_whose_answer_is_lost_is_answered_once(cluster, maps):
    leader, follower = maps
    ann = Native(follower.port)
    [(channel,)] = cluster.sql("SELECT channel FROM leader")
    with cluster.postgres.connect(cluster.url) as db:
        db.execute(f"LISTEN {channel}")
        cluster.freeze(leader)
        ann.send("GAMES")
        assert len([*db.notifies(timeout=60, stop_after=1)]) == 1
    cluster.freeze(follower)
    cluster.sql(
        "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND application_name = 'twisted_games 2'"
    )
    cluster.thaw(leader)
    unanswered = "SELECT 1 FROM letters WHERE server = 2 AND body LIKE '%],null]%'"
    eventually(lambda: cluster.sql(unanswered))
    cluster.thaw(follower)
    assert ann.expect("games")["games"][0]["game"] == "map"
    eventually(lambda: is_healthy(follower))
    assert "games" not in [event["event"] for event in ann.news()]

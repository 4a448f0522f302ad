"""A damaged store loses only what is damaged, and says so without a traceback."""

import resource
import sqlite3
from contextlib import closing, contextmanager
from random import Random
from types import SimpleNamespace

import pytest

from tests.processes import one_line_failure, run
from twisted_games.engine.steps import Step
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.lobby.records import Changes, StepRecord
from twisted_games.store.interface import StoreError
from twisted_games.store.sqlite import backup
from twisted_games.store.sqlite.store import SQLiteStore
from twisted_games.test.games import Race
from twisted_games.test.harness import World, alternate, kinds

GAMES = TicTacToe, Race
PAGE = 4096
FINISHED, RUNNING = 1, 2


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    """A finished race, a running one, and a running tic-tac-toe."""
    path = tmp_path_factory.mktemp("club") / "games.db"
    world = World(GAMES, str(path))
    eve, fay = finished = world.match(
        world.registered("Eve"), world.registered("Fay"), create="CREATE race"
    )
    alternate(finished, "roll roll")
    eve.send("RESIGN", "LEAVE")
    fay.send("LEAVE")
    alternate(racers := world.match("Ann", "Bob", create="CREATE race"), "roll roll")
    cat, _ = world.match("Cat", "Dan", create="CREATE tictactoe")
    world.crash()
    match = eve.latest["start"]["match"]
    return SimpleNamespace(data=path.read_bytes(), bob=racers[1], cat=cat, match=match)


@pytest.fixture
def path(club, tmp_path):
    (tmp_path / "games.db").write_bytes(club.data)
    return tmp_path / "games.db"


@contextmanager
def serving(path):
    world = World(GAMES, str(path), seed=1)
    try:
        yield world
    finally:
        world.crash()


def sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.text_factory = bytes
        return db.execute(statement).fetchall()


def rows(path):
    tables = sql(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return {
        name: sorted(sql(path, f"SELECT * FROM {name.decode()}"), key=repr)
        for (name,) in tables
    }


NOT_UTF_8 = "CAST(x'5bff5d' AS TEXT)"
OF_A_MATCH = [
    "UPDATE steps SET draws = 'Z[6,1]]' WHERE match = {} AND step = 1",
    "UPDATE steps SET draws = '[[6,99]]' WHERE match = {} AND step = 1",
    "UPDATE steps SET draws = '7' WHERE match = {} AND step = 1",
    f"UPDATE steps SET move = {NOT_UTF_8} WHERE match = {{}} AND step = 1",
    "UPDATE steps SET seat = 'x' WHERE match = {} AND step = 1",
    "UPDATE steps SET seat = 9 WHERE match = {} AND step = 1",
    "UPDATE steps SET kind = 'mova' WHERE match = {} AND step = 1",
    "UPDATE steps SET mark = -1 WHERE match = {} AND step = 1",
    "DELETE FROM steps WHERE match = {} AND step = 1",
    "DELETE FROM steps WHERE match = {}",
    "UPDATE matches SET names = '[1' WHERE number = {}",
    f"UPDATE matches SET options = {NOT_UTF_8} WHERE number = {{}}",
    "UPDATE matches SET version = 'x' WHERE number = {}",
    "UPDATE matches SET ended = 1e300 WHERE number = {}",
]
OF_A_ROOM = [
    "DELETE FROM matches WHERE number = {}",
    "UPDATE rooms SET record = 7 WHERE match = {}",
    f"UPDATE rooms SET record = {NOT_UTF_8} WHERE match = {{}}",
    "UPDATE rooms SET record = replace(record, '\",0]', '\",8]') WHERE match = {}",
    f"UPDATE members SET name = {NOT_UTF_8} WHERE name = 'Ann'",
    "UPDATE members SET kind = 'persom' WHERE name = 'Ann'",
    "UPDATE members SET room = 'nowhere' WHERE name = 'Ann'",
]


@pytest.mark.parametrize("damage", OF_A_MATCH + OF_A_ROOM)
def test_a_damaged_running_match_is_set_aside_with_its_rows(club, path, damage):
    sql(path, damage.format(RUNNING))
    before = rows(path)
    with serving(path) as world:
        [refusal] = world.program().send(f"RESUME {club.bob.token}")
        assert (refusal["code"], "damaged" in refusal["message"]) == ("set_aside", True)
        after = rows(path)
        for table in b"steps", b"matches", b"rooms", b"members":
            assert after[table] == before[table]
        assert kinds(world.resume(club.cat).send("MOVE A1")) == ["state", "presence"]


@pytest.mark.parametrize("damage", OF_A_MATCH)
def test_the_replay_of_a_damaged_match_says_so(club, path, damage):
    sql(path, damage.format(FINISHED))
    with serving(path) as world:
        visitor = world.program()
        [listed] = visitor.ask_the_store("HISTORY")["matches"]
        assert listed["match"] == club.match
        answer = visitor.ask_the_store(f"REPLAY {club.match}")
        assert "is damaged" in answer.get("why", answer.get("message"))
        assert club.match in world.person().send_and_wait("HISTORY")[-1]


def sweep(club, folder, seeds):
    """Flip one bit for each seed, and return what became of each start."""
    used = [at for at, byte in enumerate(club.data) if byte]
    for seed in seeds:
        luck, data = Random(seed), bytearray(club.data)
        data[luck.choice(used)] ^= 1 << luck.randrange(8)
        (path := folder / f"{seed}.db").write_bytes(data)
        try:
            with serving(path) as world:
                heard = world.program().send(f"RESUME {club.bob.token}", "MOVE roll")
                for line in "HISTORY", f"REPLAY {club.match}", "/TOP race":
                    heard += world.program().send_and_wait(line)
                assert "server_error" not in [event.get("code") for event in heard], (
                    seed
                )
            yield "served"
        except StoreError as error:
            assert "\n" not in str(error), seed
            yield "refused"
        path.unlink()


def test_after_a_flipped_bit_a_store_is_served_or_refused_in_one_line(club, tmp_path):
    assert {*sweep(club, tmp_path, range(150))} == {"served", "refused"}


def add_history(path, matches):
    sql(
        path,
        f"""WITH RECURSIVE r(i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM r
            WHERE i < {matches})
        INSERT INTO matches (number, id, game, names, options, private, ended,
            winners, reason, last_view)
        SELECT i, 'm' || i, 'nim', '["a","b"]', '{{}}', 0, i, '[0]', 'finished',
            printf('%600s', '[]') FROM r""",
    )


def overwrite(path, name, offset=0, data=bytes(PAGE), leaf=0):
    """Write over a leaf page of this table or index, counted from its end."""
    [(page,)] = sql(
        path,
        f"SELECT pageno FROM dbstat WHERE name = '{name}' AND pagetype = 'leaf' "
        f"ORDER BY path DESC LIMIT 1 OFFSET {leaf}",
    )
    with open(path, "r+b") as file:
        file.seek((page - 1) * PAGE + offset)
        file.write(data)


def copy(path):
    return backup.copy(str(path), str(path.with_name("copy.db")), lambda done: None)


@pytest.mark.parametrize(
    "index",
    [
        "finished",
        "seats_by_player",
        "standings",
        "sqlite_autoindex_accounts_1",
        "sqlite_autoindex_matches_1",
    ],
)
def test_a_copy_rescues_every_row_from_a_damaged_index(club, path, index):
    whole = rows(path)
    overwrite(path, index)
    with pytest.raises(StoreError, match=r"is damaged.*twisted-games copy"):
        SQLiteStore(str(path)).claim()
    assert copy(path).incomplete == []
    assert rows(path.with_name("copy.db")) == whole
    with serving(path.with_name("copy.db")) as world:
        assert "end" in kinds(world.resume(club.cat).send("RESIGN"))


def test_a_commit_that_meets_a_damaged_index_names_the_way_out(club, path, postgres):
    add_history(path, 8000)  # So large that the start does not check it.
    overwrite(path, "finished_by_game")
    with serving(path) as world:
        cat, warnings = world.resume(club.cat), []
        world.service.log.warn = warnings.append
        assert cat.refusal("RESIGN") == "not_saved"
        assert f"twisted-games copy {path}" in warnings[0]
    url = postgres.new_database()
    assert "has all its rows" in run("twisted-games", "copy", path, url).stdout
    assert postgres.sql("SELECT count(*) FROM matches", url) == [(7994,)]


def test_a_copy_takes_the_rows_around_a_damaged_page_and_fails_aloud(path):
    add_history(path, 100)
    [(on_the_page,)] = sql(
        path,
        "SELECT ncell FROM dbstat WHERE name = 'matches' AND pagetype = 'leaf' "
        "ORDER BY path DESC LIMIT 1 OFFSET 5",
    )
    overwrite(path, "matches", leaf=5)
    result = run("twisted-games", "copy", path, path.with_name("copy.db"))
    assert "rows of matches may be lost" in one_line_failure(result)
    copied = sql(path.with_name("copy.db"), "SELECT count(*) FROM matches")
    assert copied == [(94 - on_the_page,)]


@pytest.mark.parametrize("table", ["steps", "accounts", "seats"])
def test_a_page_that_hides_rows_without_an_error_is_reported(path, table):
    overwrite(path, table, offset=3, data=b"\0\1")  # It says that it has one row.
    assert copy(path).incomplete == [table]


@contextmanager
def files_limited_to(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def test_on_a_nearly_full_disk_a_step_is_saved_if_the_probe_passes(path):
    def works(action, *args):
        try:
            action(*args)
        except StoreError:
            return False
        return True

    def step(number, size):
        return Changes(
            steps=[StepRecord(7, number, Step(0, "move", "x" * size, "", 0))]
        )

    (store := SQLiteStore(str(path))).open()
    verdicts = set()
    for room in range(PAGE, 40 * PAGE, PAGE):
        with files_limited_to(room):
            assert not works(store.commit, step(-1, 1 << 20))
            if is_sound := works(store.probe):
                assert works(store.commit, step(room, 3 * PAGE))
        verdicts.add(is_sound)
    store.close()
    assert verdicts == {False, True}
    assert sql(path, "SELECT count(*) FROM steps WHERE match < 0") == [(0,)]

"""After FORGET, neither the name nor the password's hash is anywhere in a store."""

import socket
import sqlite3
import subprocess
from contextlib import closing
from random import Random

import pytest

from tests.clients import Native, seat_all
from tests.cluster import eventually
from tests.processes import ROOT
from twisted_games.engine.steps import Step
from twisted_games.events import End
from twisted_games.lobby.records import AccountRecord, Changes, MatchRecord, StepRecord
from twisted_games.store.sqlite import schema, scrubbing
from twisted_games.store.sqlite.store import SQLiteStore
from twisted_games.test.games import Nim, Race
from twisted_games.test.harness import World

ANNIKA = AccountRecord("a1", "Annika", "$argon2id$HASH-OF-HER-PASSWORD")


@pytest.fixture(autouse=True)
def without_secure_delete(monkeypatch):
    """As in the builds of SQLite where it is off by default."""
    connect = sqlite3.connect

    def insecurely(*args, **options):
        db = connect(*args, **options)
        db.execute("PRAGMA secure_delete = OFF")
        return db

    monkeypatch.setattr(sqlite3, "connect", insecurely)


@pytest.fixture
def store(tmp_path):
    (opened := SQLiteStore(str(tmp_path / "games.db"), False)).open()
    opened.commit(Changes(accounts={ANNIKA.id: ANNIKA}))
    yield opened
    opened.close()


def traces(folder, *words):
    """The files that hold one of the words. Another process reads them, because
    closing a store's file here would undo SQLite's locks on it."""
    patterns = [f"--regexp={word}" for word in words or ("annika", "HASH-OF")]
    found = subprocess.run(
        ["grep", "-rliF", *patterns, "."], cwd=folder, capture_output=True, text=True
    )
    assert found.returncode in (0, 1), found.stderr
    return sorted(found.stdout.split())


def play(store, numbers, luck):
    """Matches end in another order than they began, so rows move between pages."""
    matches = []
    for number in numbers:
        name, id = ("Annika", ANNIKA.id) if luck.random() < 0.1 else ("Cy", "c1")
        match = MatchRecord(number, f"m{number}", "nim", (name, "Bob"), {}, False)
        match.players = id, "b1"
        matches.append(match)
    store.commit(Changes(started=matches))
    luck.shuffle(matches)
    for match in matches:
        match.end, match.ended = End((0,), "finished"), 1.0
        match.last_view = f'["{match.names[0]} won{"!" * luck.randrange(400)}"]'
        step = Step(0, "move", f"vote {match.names[0]}", "", 0)
        store.commit(Changes(steps=[StepRecord(match.number, 0, step)], ended=[match]))


def forget(store, account=ANNIKA):
    store.commit(Changes(erased=store.archive.past_seats(account)))
    store.commit(Changes(accounts={account.id: None}))


def test_no_file_holds_a_trace_even_of_rows_that_moved_between_pages(store, tmp_path):
    play(store, range(1, 2000), Random(0))
    assert traces(tmp_path) != []
    forget(store)
    assert traces(tmp_path) == []
    for match in store.archive.history(-1):  # Pages that are written again stay clean.
        store.commit(Changes(ended=[match]))
    assert traces(tmp_path) == []
    assert store._db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert len(store.archive.history(-1)) == 1999


def test_secure_delete_alone_would_leave_traces(store, tmp_path, monkeypatch):
    monkeypatch.setattr(scrubbing, "_zero_gaps", lambda *_: None)
    play(store, range(1, 2000), Random(0))
    forget(store)
    assert traces(tmp_path) == ["./games.db"]


@pytest.mark.parametrize(
    "layout", ["page_size = 512", "page_size = 65536", "auto_vacuum = FULL"]
)
def test_a_scrub_changes_no_row_whatever_the_files_layout(tmp_path, layout):
    path = str(tmp_path / "games.db")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(f"PRAGMA {layout}")
        schema.create(db)
    with closing(store := SQLiteStore(path, False)):
        store.open()
        store.commit(Changes(accounts={ANNIKA.id: ANNIKA}))
        play(store, range(1, 600), Random(0))
        store.commit(Changes(erased=store.archive.past_seats(ANNIKA)))
        kept = [row for row in store._db.iterdump() if "Annika" not in row]
        store.commit(Changes(accounts={ANNIKA.id: None}))
    assert traces(tmp_path) == []
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert list(db.iterdump()) == kept


def test_an_empty_page_of_the_largest_size_is_scrubbed(tmp_path):
    path = str(tmp_path / "games.db")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA page_size = 65536")
        schema.create(db)
        db.execute("INSERT INTO bans VALUES ('a1', 'ban', 'Annika')")
        db.commit()
        db.execute("DELETE FROM bans")
        scrubbing.mark_as_owed(db)
    assert traces(tmp_path) != []
    with closing(store := SQLiteStore(path)):
        store.open()
        assert traces(tmp_path) == []


def test_a_scrub_works_after_the_program_has_changed_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(store := SQLiteStore("games.db", False)):
        store.open()
        store.commit(Changes(accounts={ANNIKA.id: ANNIKA}))
        monkeypatch.chdir(tmp_path.parent)
        forget(store)
        assert not scrubbing.is_owed(store._db)


@pytest.mark.parametrize("then", ["commit", "tidy", "restart"])
def test_what_a_reader_holds_up_is_made_up_for(store, tmp_path, then):
    with closing(sqlite3.connect(store.location)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM accounts").fetchall()
        forget(store)
        assert traces(tmp_path) != []
        if then == "restart":
            store.close()
        reader.rollback()
        if then == "restart":
            store.open()
        elif then == "tidy":
            store.tidy()
        else:
            store.commit(Changes(unreported={1: True}))
        assert traces(tmp_path) == []


def test_what_an_older_version_deleted_goes_too(tmp_path):
    with closing(sqlite3.connect(tmp_path / "games.db")) as db:
        db.executescript((ROOT / "tests/stores/format-2.sql").read_text())
        db.executescript(
            "INSERT INTO rooms VALUES ('r', NULL, printf('%20000s', 'Annika'));"
            "INSERT INTO members VALUES ('k', 'r', 'Annika', 'person', '', '');"
            "DELETE FROM rooms WHERE id = 'r'; DELETE FROM members WHERE key = 'k'"
        )
    assert traces(tmp_path) != []
    (store := SQLiteStore(str(tmp_path / "games.db"))).open()
    store.commit(Changes(accounts={ANNIKA.id: ANNIKA}))
    forget(store)
    assert traces(tmp_path) == []
    store.close()


@pytest.mark.parametrize("as_a_guest", [False, True])
def test_a_room_that_is_set_aside_loses_the_name(tmp_path, as_a_guest):
    path = str(tmp_path / "games.db")
    world = World([Nim], path)
    annika = world.program("Annika") if as_a_guest else world.registered("Annika")
    world.match(annika, "Bob")
    world.crash()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE rooms SET record = json_set(record, '$.name', 'annika s')")
    world = World([Race], path, seed=1)
    if as_a_guest:
        world.registered("Annika")
    assert world.admin().send_and_wait("FORGET Annika")[-1]["code"] == "done"
    assert traces(tmp_path, "annika", "argon2") == []
    world.crash()


def dump_holds(cluster, word):
    """A dump has the bodies of outbox rows in hexadecimal."""
    dump = subprocess.check_output([cluster.postgres._bin / "pg_dump", cluster.url])
    return word.lower().encode() in dump.lower() or word.encode().hex() in dump.decode()


@pytest.mark.slow
def test_no_dump_holds_a_trace_whatever_became_of_the_servers(cluster, tmp_path):
    leader = cluster.add("tictactoe", "--admin", "unix:admin.sock")
    dead, dying = cluster.add("tictactoe"), cluster.add("tictactoe")
    annika, bob = Native(dead.port, "Annika"), Native(dying.port, "Bob")
    annika.do("/REGISTER plum jam on toast", "account")
    seat_all([annika, bob])
    dead.kill()
    leader.wait_for("has gone")
    cluster.freeze(dying)
    with socket.socket(socket.AF_UNIX) as unix:
        unix.connect(str(tmp_path / "admin.sock"))
        admin = Native(over=unix)
        admin.do("MUTE Annika", "notice")
        assert dump_holds(cluster, "Annika")
        admin.do("FORGET Annika", "notice")
        assert cluster.sql("SELECT id FROM servers ORDER BY 1") == [(1,), (3,)]
        dying.kill()  # With outbox rows that name her unread.
        eventually(lambda: cluster.sql("SELECT id FROM servers") == [(1,)])
        assert not dump_holds(cluster, "Annika")
        assert not dump_holds(cluster, "argon2")

"""A store's files: kills, copies, folders that cannot be written, and long readers."""

import os
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from random import Random
from tempfile import TemporaryDirectory

import pytest

from tests.clients import Native, seat_all, take_turns
from tests.processes import BIN, KILLED, Process, one_line_failure, run
from twisted_games.store.sqlite import backup, schema
from twisted_games.store.sqlite.store import SQLiteStore
from twisted_games.test.harness import World

#: Runs the command as a user who cannot write here. Root can write anywhere.
AS_ANOTHER = """
import os, sys
import twisted_games.cli.history, twisted_games.cli.main as cli
os.chdir(sys.argv.pop(1))
function, args = cli._parse(sys.argv[1:])
if os.getuid() == 0:
    os.setuid(65534)
twisted_games.cli.history.history(args)
"""


def opens(path):
    store = SQLiteStore(str(path))
    rooms = store.open()
    store.close()
    return rooms == []


@pytest.mark.slow
def test_a_first_start_that_is_killed_at_any_statement_leaves_a_store(tmp_path):
    for statement in count(1):
        (folder := tmp_path / str(statement)).mkdir()
        status = run("python", "-c", KILLED, statement, cwd=folder).returncode
        assert opens(folder / "games.db")
        if status != -9:
            break
    assert statement > 15


def test_a_first_start_that_is_killed_in_its_commit_leaves_a_store(tmp_path):
    """Its journal says that the file had no pages, and the file has them all."""
    with closing(sqlite3.connect(tmp_path / "made.db", isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = OFF")  # So that the journal is whole at once.
        db.execute("BEGIN")
        schema.create(db)
        shutil.copy(tmp_path / "made.db-journal", tmp_path / "games.db-journal")
        db.execute("COMMIT")
    shutil.copy(tmp_path / "made.db", tmp_path / "games.db")
    assert opens(tmp_path / "games.db")


@pytest.mark.slow
def test_a_server_killed_at_any_moment_of_its_first_second_leaves_a_store(tmp_path):
    def kill(number, moment):
        (folder := tmp_path / str(number)).mkdir()
        flags = "--port", "0", "--interface", "127.0.0.1", "--store", "games.db"
        server = Process([BIN / "twistd", "-n", "tictactoe", *flags], cwd=folder)
        if number % 2:  # Half are aimed at the few milliseconds that make the store.
            server.wait_for("Listening")
            moment /= 25
        with suppress(subprocess.TimeoutExpired):
            server.process.wait(moment)
        server.kill()
        return folder / "games.db"

    luck = Random(0)
    with ThreadPoolExecutor(2) as pool:
        paths = [*pool.map(kill, range(50), [luck.random() for _ in range(50)])]
    assert any(path.exists() for path in paths)
    assert all(map(opens, paths))


@pytest.mark.slow
def test_a_copy_of_a_busy_store_is_whole_private_and_never_overwrites(serve, tmp_path):
    server = serve("tictactoe", "--store", "games.db")
    players, busy = [Native(server.port), Native(server.port)], Native(server.port)
    seat_all(players)
    take_turns(players, "A1 B1")
    with ThreadPoolExecutor() as pool:
        copying = pool.submit(
            run, "twisted-games", "copy", "games.db", "b.db", cwd=tmp_path
        )
        while not copying.done():
            busy.send("BOT easy")
            busy.do("RESIGN", "end")
    assert copying.result().stdout.startswith("Copied games.db to b.db")
    assert (tmp_path / "b.db").stat().st_mode & 0o777 == 0o600
    before = (tmp_path / "b.db").read_bytes()
    for words, cause in {
        ("games.db", "b.db"): "exists",
        ("games.db", "nowhere/b.db"): "cannot write",
        (__file__, "c.db"): "not a Twisted Games store",
    }.items():
        assert cause in one_line_failure(
            run("twisted-games", "copy", *words, cwd=tmp_path)
        )
    assert (tmp_path / "b.db").read_bytes() == before
    assert [path.name for path in tmp_path.glob("[bc].db*")] == ["b.db"]
    server.kill()
    shutil.copy(tmp_path / "b.db", tmp_path / "games.db")
    flags = "--port", "0", "--interface", "127.0.0.1", "--store", "games.db"
    refused = run("twistd", "-n", "tictactoe", *flags, cwd=tmp_path)
    assert "games.db-wal is an older store's" in one_line_failure(refused)
    (tmp_path / "games.db-wal").unlink()
    copy = serve("tictactoe", "--store", "games.db")
    assert Native(copy.port).resume(players[0].token).expect("state")["step"] == 2


def test_a_large_copy_reports_its_progress(tmp_path):
    path = str(tmp_path / "games.db")
    assert opens(path)
    with closing(sqlite3.connect(path)) as db, db:
        rows = [(number, 0, 0, "move", "x" * 99, "", 0) for number in range(100_000)]
        db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    reports = []
    backup.copy(path, str(tmp_path / "copy.db"), reports.append)
    assert reports == sorted(reports)
    assert 0 <= reports[0] < 0.5 < reports[-1] <= 1


@pytest.mark.parametrize("running", [False, True], ids=["stopped", "with its log"])
def test_a_copy_in_a_folder_that_cannot_be_written_is_read(serve, tmp_path, running):
    server = serve("tictactoe", "--store", "games.db")
    ann = Native(server.port, "Ann")
    ann.send("BOT easy")
    ann.do("RESIGN", "end")
    if not running:
        server.stop()
    with TemporaryDirectory() as folder:
        for name in ["games.db", "games.db-wal"][: 1 + running]:
            os.chmod(shutil.copy(tmp_path / name, folder), 0o444)
        os.chmod(folder, 0o555)
        result = run("python", "-c", AS_ANOTHER, folder, "history", "games.db")
        os.chmod(folder, 0o755)
    assert "Ann, bot-" in result.stdout, result.stderr


def test_the_log_shrinks_when_a_long_reader_has_gone(tmp_path):
    path = str(tmp_path / "games.db")
    world = World(path=path)
    ann = world.program()
    with closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM matches").fetchall()
        while os.path.getsize(f"{path}-wal") < 20 << 20:
            ann.send("BOT easy", "RESIGN")
    world.wait(60)
    assert os.path.getsize(f"{path}-wal") < 1 << 20
    world.crash()

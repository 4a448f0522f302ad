"""A PostgreSQL store's URL, its checks, and copies into it and out of it."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from tests.clients import Native, seat_all, take_turns
from tests.postgres import PASSWORD, free_port
from tests.processes import ROOT, one_line_failure, run
from twisted_games.store.postgres.schema import TABLES
from twisted_games.store.sqlite.store import SQLiteStore


def refusal(url, folder):
    flags = "--port", "0", "--interface", "127.0.0.1", "--store", url
    line = one_line_failure(run("twistd", "-n", "tictactoe", *flags, cwd=folder))
    assert PASSWORD not in line
    assert os.listdir(folder) == []
    return line


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (PASSWORD, f"{PASSWORD}x", "password authentication failed"),
        ("/games", "/other", "does not exist"),
        (PASSWORD, f"@{PASSWORD}", "%40"),
        (PASSWORD, f"a/{PASSWORD}", "%2F"),
        (PASSWORD, f"%{PASSWORD}", "%25"),
        ("postgresql://", "postgresql:/", "USER:PASSWORD@HOST"),
        ("postgresql://", "postgresql+psycopg://", "USER:PASSWORD@HOST"),
    ],
)
def test_a_wrong_url_is_one_line_without_its_password(
    postgres, tmp_path, old, new, cause
):
    url = postgres.new_database().replace(old, new)
    assert cause in refusal(url, tmp_path)
    line = one_line_failure(run("twisted-games", "history", url))
    assert (cause in line, PASSWORD in line) == (True, False)


@pytest.mark.slow
def test_a_database_that_cannot_be_used_is_one_line(cluster, postgres, tmp_path):
    nobody = cluster.url.replace(f":{postgres.port}/", f":{free_port()}/")
    assert "Connection refused" in refusal(nobody, tmp_path)
    latin = postgres.new_database("TEMPLATE template0 ENCODING LATIN1")
    assert "not UTF8" in refusal(latin, tmp_path)
    empty = run("twisted-games", "history", cluster.url)
    assert "holds no Twisted Games store" in one_line_failure(empty)
    cluster.add("tictactoe").stop()
    cluster.sql("UPDATE format SET number = 999")
    assert "newer" in refusal(cluster.url, tmp_path)


def test_the_usual_variables_and_a_pgpass_file_work(serve, postgres, tmp_path):
    name = postgres.new_database().rpartition("/")[2]
    (tmp_path / ".pgpass").write_text(f"*:*:*:club:{PASSWORD}\n")
    (tmp_path / ".pgpass").chmod(0o600)
    place = {"PGHOST": "127.0.0.1", "PGPORT": f"{postgres.port}", "PGUSER": "club"}
    servers = [
        serve("tictactoe", "--store", "postgresql://", env={**place, **more})
        for more in (
            {"PGDATABASE": name, "PGPASSWORD": PASSWORD},
            {"PGDATABASE": name, "HOME": f"{tmp_path}"},
        )
    ]
    seat_all([Native(server.port) for server in servers])


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        return {
            table: sorted(
                db.execute(f"SELECT {', '.join(columns)} FROM {table}"), key=str
            )
            for table, columns in TABLES.items()
        }


@pytest.mark.parametrize("format", [1, 2, 3])
@pytest.mark.slow
def test_a_store_of_any_format_is_copied_in_and_out_whole(postgres, tmp_path, format):
    with closing(sqlite3.connect(tmp_path / "club.db")) as db:
        db.executescript((ROOT / f"tests/stores/format-{format}.sql").read_text())
    url = postgres.new_database()
    for source, target in ("club.db", url), (url, "back.db"):
        copied = run("twisted-games", "copy", source, target, cwd=tmp_path)
        assert (copied.returncode, PASSWORD in copied.stdout) == (0, False)
    listed = [
        run("twisted-games", "history", "--json", store, cwd=tmp_path).stdout
        for store in ("club.db", url, "back.db")
    ]
    assert listed == listed[:1] * 3
    match = json.loads(listed[0])["matches"][0]["match"]
    replays = [
        run("twisted-games", "replay", store, match, cwd=tmp_path).stdout
        for store in ("club.db", url)
    ]
    assert replays[0] == replays[1] != ""
    (store := SQLiteStore(str(tmp_path / "club.db"))).open()
    store.close()
    assert rows(tmp_path / "back.db") == rows(tmp_path / "club.db")
    again = run("twisted-games", "copy", "club.db", url, cwd=tmp_path)
    assert "never overwrites" in one_line_failure(again)


def test_a_club_moves_to_postgres_and_back_in_the_middle_of_a_match(
    serve, cluster, tmp_path
):
    def move_to(server, moves):
        players[:] = [Native(server.port).resume(old.token) for old in players]
        for player in players:
            player.expect("state")
        take_turns(players, moves)

    server = serve("tictactoe", "--store", "club.db")
    players = [Native(server.port, name) for name in ("Ann", "Bob")]
    for player in players:
        player.do("/REGISTER correct horse", "account")
    seat_all(players)
    take_turns(players, "A1")
    server.stop()
    run("twisted-games", "copy", "club.db", cluster.url, cwd=tmp_path)
    move_to(cluster.add("tictactoe"), "B1 A2")
    run("twisted-games", "copy", cluster.url, "back.db", cwd=tmp_path)
    move_to(serve("tictactoe", "--store", "back.db"), "B2 A3")
    assert [one["name"] for one in players[0].do("/TOP", "top")["players"]] == [
        "Ann",
        "Bob",
    ]

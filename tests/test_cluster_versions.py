"""All the servers of a cluster run one version, and another is refused in one line."""

import pytest
from msgspec import defstruct

from tests.clients import Native, seat_all, take_turns
from tests.cluster import eventually, get, metric
from tests.processes import one_line_failure, run
from twisted_games.store.postgres import versions

#: A server that loads this game is of another version.
OTHER = """
from twisted_games.store.postgres import versions
from twisted_games.games.tictactoe import rules

versions.VERSION = "00000000"

class Noughts(rules.TicTacToe): pass
"""
SAME = OTHER.replace('versions.VERSION = "00000000"', "")


@pytest.fixture(autouse=True)
def games(tmp_path):
    (tmp_path / "other.py").write_text(OTHER)
    (tmp_path / "same.py").write_text(SAME)


def checksum(fields, tag="move"):
    inner = defstruct("Inner", fields, tag=tag)
    outer = defstruct("Outer", [("items", dict[int, list[inner | None]])])
    return versions.checksum_of_types([outer])


def test_the_version_changes_with_any_tag_field_or_type_and_with_the_format(
    monkeypatch,
):
    usual = checksum([("text", str | int)])
    assert checksum([("text", int | str)]) == usual
    others = [
        checksum([("text", str | int)], tag="say"),
        checksum([("word", str | int)]),
        checksum([("text", str)]),
        checksum([("text", tuple[str, int])]),
        checksum([("text", tuple[int, str])]),
        checksum([("text", str | int), ("step", int)]),
    ]
    monkeypatch.setattr(versions, "FORMAT", versions.FORMAT + 1)
    others.append(checksum([("text", str | int)]))
    assert len({usual, *others}) == 8


@pytest.mark.slow
def test_another_version_starts_only_when_all_servers_have_gone(cluster, tmp_path):
    old = cluster.add("game", "same.py")
    seat_all(players := [Native(old.port), Native(old.port)])
    flags = "--port", "0", "--interface", "127.0.0.1", "--store", cluster.url
    start = "twistd", "-n", "--pidfile=", "game", "other.py", *flags
    refusal = one_line_failure(run(*start, cwd=tmp_path))
    assert "another version" in refusal
    assert "stop all of those first" in refusal
    take_turns(players, "A1")

    old.kill()
    eventually(lambda: has_no_connections(cluster))
    cluster.sql("UPDATE cards SET record = 'of another shape'")
    new = cluster.add("game", "other.py")
    assert Native(new.port).resume(players[1].token).do("MOVE B2", "state", step=2)


@pytest.mark.slow
def test_a_server_that_missed_an_upgrade_says_so_and_does_not_lead(cluster):
    old = cluster.add("game", "same.py")
    ann = Native(old.port)
    cluster.freeze(old)
    cluster.sql(
        "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND usename = 'club'"
    )
    cluster.add("game", "other.py").stop()  # So the lock is free.
    cluster.thaw(old)
    old.wait_for("The cluster now runs another version")
    assert (ann.expect("notice")["code"], ann.rest()) == ("shutdown", [])
    assert get(old, "/healthz") == (503, "the cluster runs another version\n")
    assert metric(old, "leader") == 0
    eventually(lambda: has_no_connections(cluster))
    assert cluster.sql("TABLE servers") == []
    assert old.output.count("another version") == 1


def has_no_connections(cluster):
    return not cluster.sql(
        "SELECT 1 FROM pg_stat_activity "
        "WHERE datname = current_database() AND usename = 'club'"
    )

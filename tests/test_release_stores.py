"""The stores that version 0.1.0 really wrote open whole, in SQLite and PostgreSQL."""

import json
import socket
import subprocess
import sys

import pytest

from tests.clients import Native, assert_covers, seat_all, take_turns
from tests.processes import ROOT, one_line_failure, run, succeed
from tests.terminals import program

pytestmark = pytest.mark.slow

RELEASE = "fc8df42"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The bin folder of an environment that has the release."""
    git, folder = program("git"), tmp_path_factory.mktemp("release")
    if subprocess.run([git, "cat-file", "-e", RELEASE], cwd=ROOT).returncode:
        pytest.skip("needs the repository's history")
    succeed(sys.executable, "-m", "venv", folder)
    source = f"git+file://{ROOT}@{RELEASE}"
    succeed(folder / "bin/pip", "install", "chess", "psycopg[binary]", source)
    return folder / "bin"


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "games.db"
    return request.getfixturevalue("postgres").new_database()


def test_its_store_opens_whole(serve, released, store, tmp_path):
    old = serve("arcade", "--store", store, "--admin", "unix:admin", bin=released)
    ann, bob, _ = members = [Native(old.port, n) for n in ("Ann", "Bob", "Troll")]
    for member in members:
        member.do("/REGISTER password", "account")
    seat_all([ann, bob], "CREATE tictactoe")
    take_turns([ann, bob], "A1 B1 A2 B2 A3")
    finished = ann.latest["start"]["match"]
    for player in ann, bob:
        player.do("LEAVE", "left")
    seat_all([ann, bob], "CREATE tictactoe clock=0")
    take_turns([ann, bob], "A1 B1 A2")
    (guest := Native(old.port)).do("PLAY guessgame", "state")
    guest.latest["state"].pop("seconds_left", None)
    with socket.socket(socket.AF_UNIX) as unix:
        unix.connect(str(tmp_path / "admin"))
        Native(over=unix).do("BAN Troll", "notice")
    questions = {
        "HISTORY": "history",
        f"REPLAY {finished}": "replay",
        "/TOP tictactoe": "top",
        "/PROFILE Ann": "profile",
    }
    answers = {line: guest.do(line, kind) for line, kind in questions.items()}
    assert [one["name"] for one in answers["/TOP tictactoe"]["players"]] == [
        "Ann",
        "Bob",
    ]

    flags = "--port", "0", "--interface", "127.0.0.1", "--store", store
    start = "twistd", "-n", "--pidfile=", "arcade", *flags
    too_soon = one_line_failure(run(*start, cwd=tmp_path))
    assert "another server" in too_soon or "older version is using it" in too_soon
    listed = run("twisted-games", "history", "--json", store)
    assert json.loads(listed.stdout) == answers["HISTORY"]
    assert guest.do("ROOMS", "rooms")  # Neither has disturbed the old server.
    old.kill()

    new = serve("arcade", "--store", store)
    visitor = Native(new.port)
    for line, kind in questions.items():
        assert_covers(visitor.do(line, kind), answers[line])
    assert visitor.do("/LOGIN Troll:password", "error")["code"] == "banned"
    assert visitor.do("/LOGIN Ann:password", "account")["name"] == "Ann"
    assert Native(new.port).do(f"/LOGIN Bob:{bob.latest['account']['key']}", "account")
    back = [Native(new.port).resume(player.token) for player in (ann, bob, guest)]
    for player, earlier in zip(back, (ann, bob, guest), strict=True):
        assert_covers(player.expect("state"), earlier.latest["state"])
    take_turns(back[:2], "B2 A3")
    assert back[0].expect("end")["winners"] == [0]
    [profile] = visitor.do("/PROFILE Ann", "profile")["games"]
    assert (profile["matches"], "set aside" in new.output) == (2, False)
    new.kill()
    assert "newer" in one_line_failure(run(*start, bin=released, cwd=tmp_path))

"""
Writes the sample of today's store format to tests/stores.

Run `python -m tests.make_sample` after a change to a format that is not yet released.
A released format's sample never changes, since every later version must open it.

A real server makes the store. The JSON beside it holds what that server answered, and
a later one must answer the same.
"""

import json
import socket
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.clients import Native, seat_all, take_turns
from tests.processes import ROOT, Server
from twisted_games.store.interface import FORMAT
from twisted_games.store.sqlite.schema import APPLICATION_ID

PASSWORD = "plum jam on toast"


def fill(server: Server, admin: Native) -> dict:
    """Make some of everything, and return what a server of this store should say."""

    def member(name):
        player = Native(server.port, name)
        player.do(f"/REGISTER {PASSWORD}", "account")
        return player

    ida, _ = rivals = [member("Ida"), member("Jo")]
    seat_all(rivals, "CREATE tictactoe")
    take_turns(rivals, "A1 B1 A2 B2 A3")
    for player in rivals:
        player.do("LEAVE", "left")
    seat_all(rivals, "CREATE tictactoe clock=0")
    take_turns(rivals, "B2")
    guesser, host = Native(server.port, "Eve"), Native(server.port, "Gus")
    guesser.do("PLAY guessgame", "state")
    host.do("CREATE hangman private", "room")
    member("Troll")
    admin.do("BAN Troll", "notice")

    visitor = Native(server.port)
    history = visitor.do("HISTORY", "history")["matches"]
    states = {player.token: player.latest["state"] for player in [*rivals, guesser]}
    for state in states.values():
        state.pop("seconds_left", None)
    logged_in = {"event": "account", "name": "Ida"}
    return {
        "history": history,
        "replays": [visitor.do(f"REPLAY {m['match']}", "replay") for m in history],
        "states": {**states, host.token: host.latest["room"]},
        "answers": [
            [f"/LOGIN Troll:{PASSWORD}", {"event": "error", "code": "banned"}],
            [f"/LOGIN Ida:{PASSWORD}", logged_in],
            [f"/LOGIN Ida:{ida.latest['account']['key']}", logged_in],
            ["/TOP tictactoe", visitor.do("/TOP tictactoe", "top")],
        ],
    }


def dump(path: Path) -> str:
    with closing(sqlite3.connect(path)) as db:
        with db:  # Loopback leaves no visit, and only a GameService is owed results.
            db.execute("INSERT INTO visits SELECT '192.0.2.1', id, 1e9 FROM accounts")
            db.execute("INSERT INTO unreported VALUES (1)")
        lines = [
            f"-- A store of format {FORMAT}. Every later version must open it.",
            f"PRAGMA application_id = {APPLICATION_ID};",
            f"PRAGMA user_version = {FORMAT};",
            *db.iterdump(),
        ]
    return "\n".join(lines) + "\n"


def main() -> None:
    sample = ROOT / f"tests/stores/format-{FORMAT}"
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as unix:
        server = Server(
            folder, "arcade", "--store", "games.db", "--admin", "unix:admin"
        )
        try:
            unix.connect(f"{folder}/admin")
            expected = fill(server, Native(over=unix))
        finally:
            server.kill()
        sample.with_suffix(".sql").write_text(dump(Path(folder, "games.db")))
    sample.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()

"""twisted-games play: registering, and coming back to an account's match."""

import pytest

from tests.clients import Native, seat_all
from tests.processes import BIN, one_line_failure, run
from twisted_games.client.keys import Keys

PASSWORD = "correct horse"


@pytest.fixture
def server(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    return serve("arcade")


@pytest.fixture
def dave(server):
    """Dave on another connection. The terminal client has his key."""
    dave = Native(server.port, "Dave")
    account = dave.do(f"/REGISTER {PASSWORD}", "account")
    Keys(f"127.0.0.1:{server.port}").put("Dave", account["key"])
    return dave


@pytest.fixture
def log_in(server, terminal, tmp_path):
    def log_in(game, *flags):
        words = "play", game, "127.0.0.1", server.port, "--login", "Dave", *flags
        return terminal(BIN / "twisted-games", *words, XDG_CONFIG_HOME=str(tmp_path))

    return log_in


def drop(player, witness):
    player.close()
    witness.expect("presence", connected=False)


def test_login_takes_up_the_match_that_was_dropped(server, dave, log_in):
    bob = Native(server.port, "Bob")
    seat_all([dave, bob], "CREATE tictactoe")
    drop(dave, bob)
    screen = log_in("tictactoe")
    screen.answer("Enter a move([ABC][123]):", "B2")
    bob.expect("state", last={"seat": 0, "move": "B2"})
    assert "Your seat" not in screen.text


@pytest.mark.slow
@pytest.mark.parametrize(
    "game, move, shown",
    [("guessgame", "0", "You guessed 0."), ("hangman", "q", "Dave")],
)
def test_the_other_screens_take_it_up_too(server, dave, log_in, game, move, shown):
    dave.do(f"CREATE {game}", "room")
    code, bob = dave.latest["room"]["room"], Native(server.port, "Bob")
    bob.do(f"WATCH {code}", "room", "start")
    dave.do("START", "state")
    dave.do(f"MOVE {move}", "state", step=1)
    drop(dave, bob)
    screen = log_in(game)
    bob.expect("presence", player="Dave", connected=True)
    screen.shows(shown)


def test_login_leaves_a_slow_game_alone(server, dave, log_in):
    bob = Native(server.port, "Bob")
    seat_all([dave, bob], "CREATE tictactoe clock=86400")
    drop(dave, bob)
    log_in("tictactoe").shows("Waiting for an opponent")


def test_login_leaves_a_match_on_another_device_alone(server, dave, log_in):
    seat_all([dave, Native(server.port, "Bob")], "CREATE tictactoe")
    log_in("tictactoe").shows("Waiting for an opponent")
    dave.do("MOVE B2", "state", step=1)


@pytest.mark.slow
def test_a_seat_that_is_not_taken_up_is_advised_by_flags(server, dave, log_in):
    bob = Native(server.port, "Bob")
    code = seat_all([dave, bob], "CREATE tictactoe")
    drop(dave, bob)
    screen = log_in("tictactoe", "--bot")
    screen.shows(f"--join {code}")
    assert "JOIN" not in screen.text
    log_in("tictactoe", "--join", code)
    bob.expect("presence", player="Dave", connected=True)


@pytest.mark.parametrize("game", ["tictactoe", "guessgame"])
@pytest.mark.slow
def test_the_advice_on_registering_can_be_followed(server, game):
    def play(*flags, first=""):
        words = "play", game, "127.0.0.1", server.port, *flags
        return run("twisted-games", *words, input=f"{first}/REGISTER {PASSWORD}\n")

    assert "--name Dave --create" in one_line_failure(play("--login", "Dave"))
    if game == "guessgame":  # Tic-tac-toe reads a pipe only once it has an opponent.
        # By the answer to a guess, the client knows that the port is a native one.
        assert "--name NAME --create" in play(first="0\n").stdout
    assert "You are logged in as Dave." in play("--name", "Dave", "--create").stdout

"""Takebacks on real servers: through a kill, through a takeover, and with bots."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.clients import Native, seat_all, take_turns
from twisted_games.bot import Bot


def take_back_anns_a2(ann, bob):
    """Return the view that has come back."""
    seat_all([ann, bob])
    take_turns([ann, bob], "A1 B1")
    earlier = ann.do("LOOK", "state", step=2)["view"]
    take_turns([ann, bob], "A2 B2")
    ann.do("/UNDO", "undo")
    bob.send("/UNDO")
    assert ann.expect("state", step=5, back_to=2)["view"] == earlier
    bob.expect("state", step=5)
    return earlier


def finish_and_check_the_replay(ann, bob):
    take_turns([ann, bob], "B2 A2 C3")
    assert ann.do("LOOK", "state")["to_move"] == []
    replay = ann.do(f"REPLAY {ann.latest['start']['match']}", "replay")
    states = replay["states"]
    moves = [state["last"] and state["last"]["move"] for state in states]
    assert moves == [None, "A1", "B1", "A2", "B2", None, "B2", "A2", "C3"]
    assert (states[5]["back_to"], states[5]["view"]) == (2, states[2]["view"])
    assert replay["winners"] == [0]


def test_a_takeback_survives_a_kill(serve):
    server = serve("tictactoe", "--store", "games.db")
    players = Native(server.port, "Ann"), Native(server.port, "Bob")
    earlier = take_back_anns_a2(*players)
    server.kill()
    server.start_again()
    ann, bob = [Native(server.port).resume(player.token) for player in players]
    for player in ann, bob:
        player.expect("state", step=5)
    assert ann.latest["state"]["view"] == earlier
    finish_and_check_the_replay(ann, bob)


@pytest.mark.slow
def test_a_takeback_survives_a_takeover(cluster):
    leader, follower = cluster.add("tictactoe"), cluster.add("tictactoe")
    ann, bob = Native(follower.port, "Ann"), Native(follower.port, "Bob")
    earlier = take_back_anns_a2(ann, bob)
    leader.kill()
    assert ann.do("LOOK", "state", step=5)["view"] == earlier
    finish_and_check_the_replay(ann, bob)


def test_a_bot_that_thinks_in_a_worker_plays_on_from_the_earlier_position(serve):
    ann = Native(serve("tictactoe").port, "Ann")
    ann.do("BOT hard", "state")
    ann.do("MOVE B2", "state", step=2)
    ann.do("/UNDO", "state", step=3, back_to=0)
    assert ann.do("MOVE A1", "state", step=5)["last"]["move"] != "A1"
    assert ann.latest["state"]["to_move"] == [0]


def test_a_program_that_uses_the_bot_class_agrees_at_once(serve):
    server = serve("tictactoe")
    ann = Native(server.port, "Ann")
    ann.do("PLAY", "waiting")
    bot = Bot("tictactoe", lambda state: state.moves[0])
    with ThreadPoolExecutor() as pool:
        result = pool.submit(bot.play, "127.0.0.1", server.port)
        ann.expect("state")
        ann.do("MOVE B2", "state", step=2)
        ann.do("/UNDO", "state", step=3, back_to=0)
        ann.do("MOVE A1", "state", step=5)
        ann.do("RESIGN", "end")
    assert result.result() == "won"

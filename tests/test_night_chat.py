"""A werewolf types a line into netcat, and the dawn comes before its end."""

from subprocess import PIPE

from tests.clients import Native, seat_all
from tests.processes import EXAMPLES
from tests.terminals import program


def test_a_line_begun_at_night_is_not_sent_to_the_village(serve, spawn):
    port = serve("game", EXAMPLES / "werewolf.py").port
    players = [Native(port, name) for name in ("Ann", "Bob", "Cy", "Di", "Ed", "Flo")]
    seat_all(players)
    wolf, ally = (p for p in players if p.latest["state"]["hearers"])
    others = [player for player in players if player is not wolf]
    victim = wolf.latest["state"]["moves"][0]
    netcat = spawn(program("nc"), "127.0.0.1", port, stdin=PIPE)
    netcat.type(f"RESUME {wolf.token}\nSAY who next?\n{victim}\n")
    netcat.wait_for("Your chat now goes only to")
    assert ally.expect("chat")["aside"]

    netcat.type("SAY tomorrow we eat the s")
    for player in others:
        player.send(f"MOVE {player.latest['state']['moves'][0]}")
    netcat.wait_for("Everyone hears your chat now")
    netcat.type("eer\nSAY good morning\n")

    netcat.wait_for("That was not sent")
    for player in others:
        assert player.expect("chat")["text"] == "good morning"

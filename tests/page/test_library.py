"""A protocol written from the public API shares a match with a browser."""

from tests.clients import Lines

PLUGIN = """
from twisted_games import Data, Rules, commands, events
from twisted_games.plugin import Game
from twisted_games.protocols import GameProtocol


class Count(Rules):
    name = "count"
    perfect_information = True

    def setup(self):
        self.total = 0

    def legal_moves(self, seat):
        return ["1", "2"]

    def play(self, seat, move):
        self.total += int(move)
        self.finish([seat]) if self.total >= 7 else self.next_turn()

    def view(self, seat):
        return [f"The total is {self.total}.", Data(total=self.total)]


class CountProtocol(GameProtocol):
    def lineReceived(self, line):
        verb, _, word = line.decode().partition(" ")
        kinds = {"GO": commands.Play, "ADD": commands.Move, "BACK": commands.Resume}
        self.session.send(kinds[verb](word))

    def event_received(self, event):
        match event:
            case events.Hello():
                self.sendLine(event.token.encode())
            case events.State():
                self.sendLine(b"TOTAL %d" % event.data["total"])
            case events.End():
                self.sendLine(b"WINNER %d" % event.winners)


count = Game(Count, protocol=CountProtocol)
"""


def test_their_match_survives_a_kill(serve, visit, tmp_path):
    (tmp_path / "twisted/plugins").mkdir(parents=True)
    (tmp_path / "twisted/plugins/count_plugin.py").write_text(PLUGIN)
    env = {"PYTHONPATH": str(tmp_path)}
    server = serve("count", "--web", "0", "--store", "games.db", env=env)
    ann, bob = visit(server), Lines(server.port)
    token = bob.read()
    ann.play_now()
    ann.sees("Waiting for an opponent")
    assert bob.ask("GO") == "TOTAL 0"
    ann.click("2")
    assert bob.read() == "TOTAL 2"
    assert bob.ask("ADD 2") == "TOTAL 4"

    server.kill()
    server.start_again()
    bob = Lines(server.port)
    bob.send(f"BACK {token}")
    assert bob.until("TOTAL") == "TOTAL 4"
    ann.sees("The total is 4.")
    ann.click("1")
    assert bob.read() == "TOTAL 5"
    assert [bob.ask("ADD 2"), bob.read()] == ["TOTAL 7", "WINNER 1"]
    ann.sees("The total is 7.")
    ann.forget_failed_connections()

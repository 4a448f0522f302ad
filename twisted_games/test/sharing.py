"""For tests of how a server shares its time."""

from itertools import count

from twisted_games import scheduler
from twisted_games.test.games import Nim
from twisted_games.test.harness import WorldCase, alternate

RUDE, POLITE = "192.0.2.66", "192.0.2.1"


def counted(width=1):
    """A game without end, which counts the moves that it is asked to play."""

    class Counted(Nim):
        plays = 0

        def play(self, seat, move):
            Counted.plays += 1
            self.stones += 1
            self.next_turn()

        def view(self, seat):
            return [{"stones": self.stones}, "x" * width]

    return Counted


def one_turn(clock):
    """Unlike `advance(0)`, which goes on until nothing is left to do."""
    for call in [call for call in clock.calls if call.getTime() <= clock.seconds()]:
        if call.active():
            clock.calls.remove(call)
            call.called = 1
            call.func(*call.args, **call.kw)


class SharingCase(WorldCase):
    def setUp(self):
        """Each look at the time takes a tenth of a millisecond, on any machine."""
        self.patch(scheduler, "perf_counter", count(0, 0.0001).__next__)

    def finished(self, world, moves):
        ann, bob = players = world.match()
        alternate(players, "1 " * moves)
        ann.send("RESIGN")
        return bob.last("start")["match"]

"""Properties of ratings and of absence, over seeded random matches."""

from itertools import permutations
from statistics import fmean

from hypothesis import given
from hypothesis import strategies as st

from tests.ratings import Club, Scored
from twisted_games import Rules
from twisted_games.engine.context import seat_names
from twisted_games.test.harness import World

GRACE = 4


def gains(scores, teams, lowest_wins):
    """What each of a table of newcomers gains, and which seats have won."""

    class Game(Scored, teams=tuple("ABCD"[:teams]), lowest_wins=lowest_wins):
        pass

    names = seat_names(len(scores))
    winners, rated = Club(names).play(names, scores, Game)
    return [one.change for one in rated], winners


@given(st.data(), st.lists(st.integers(0, 5), min_size=2, max_size=12), st.booleans())
def test_among_equals_a_better_place_never_gains_less(data, scores, lowest_wins):
    teams = data.draw(st.sampled_from([0, *range(2, min(4, len(scores)) + 1)]))
    gained, winners = gains(scores, teams, lowest_wins)
    sides = teams or len(scores)

    def place(seat):
        """A side with a winner is first, and the others go by their mean score."""
        side = range(seat % sides, len(scores), sides)
        if any(member in winners for member in side):
            return (0, 0)
        mean = fmean(scores[member] for member in side)
        return (1, mean if lowest_wins else -mean)

    for one, other in permutations(range(len(scores)), 2):
        if place(one) == place(other):
            assert gained[one] == gained[other]
        elif place(one) < place(other):
            assert gained[one] > gained[other]


def test_two_who_share_first_place_at_hearts_gain_more_than_third():
    first, joint_first, third, last = gains([0, 0, 4, 22], 0, True)[0]
    assert first == joint_first > third > last


class Rounds(Rules):
    """Rounds in which all move in turn, and rounds in which all move at once."""

    name = "rounds"
    players = range(2, 4)

    def setup(self):
        self.at_once = False

    def legal_moves(self, seat):
        return ["on"]

    def play(self, seat, move):
        self.to_move.discard(seat)
        if not self.at_once and seat != self.active[-1]:
            self.next_turn()
        elif not self.to_move:
            self.at_once = not self.at_once
            self.to_move = set(self.active if self.at_once else self.active[:1])

    def view(self, seat):
        return ""


class Table:
    """A match, and a record of who kept a person waiting, as a spectator sees it."""

    def __init__(self, size, clock):
        self.world = World([Rounds], grace=GRACE, move_time=15)
        self.peers = self.world.match(*"ABC"[:size], create=f"CREATE {clock}")
        self.watcher = self.world.program()
        self.watcher.send(f"WATCH {self.peers[0].code}")
        self.connected = set(range(size))
        self.out = set()
        #: By seat: for how many seconds on end it has kept a person waiting.
        self.waited_for = [0] * size

    @property
    def is_over(self):
        return "end" in self.watcher.latest

    def awaited(self, state):
        waiting = self.connected - {*state["to_move"], *state.get("out", ())}
        return {*state["to_move"]} - self.connected if waiting else set()

    def act(self, action, seat):
        peer = self.peers[seat]
        if action == "second":
            for awaited in self.awaited(self.watcher.latest["state"]):
                self.waited_for[awaited] += 1
            self.world.wait(1)
        elif action == "drop" and seat in self.connected:
            peer.drop()
            self.connected.remove(seat)
        elif action == "return" and seat not in self.connected:
            self.peers[seat] = self.world.resume(peer)
            self.connected.add(seat)
        elif action == "move" and seat in self.connected:
            peer.send("MOVE on")
        self.check()

    def check(self):
        for event in self.watcher.read():
            if event.get("departure") == "left":
                for seat in event["last"]["seat"], *event.get("together", ()):
                    assert self.waited_for[seat] == GRACE
            if event.get("departure") == "timeout":
                assert self.connected - self.out, "a clock ran while nobody was there"
            if event["event"] == "state":
                self.out = set(event.get("out", ()))
                self.forget_those_not_awaited(event)
        self.forget_those_not_awaited(self.watcher.latest["state"])
        assert self.is_over or max(self.waited_for) < GRACE

    def forget_those_not_awaited(self, state):
        for seat in {*range(len(self.peers))} - self.awaited(state):
            self.waited_for[seat] = 0


ACTIONS = st.tuples(
    st.sampled_from(["second"] * 4 + ["move", "move", "drop", "return"]),
    st.integers(0, 2),
)


@given(
    st.integers(2, 3),
    st.sampled_from(["", "clock=0", "clock=6"]),
    st.lists(ACTIONS, min_size=25, max_size=60),
)
def test_a_seat_is_lost_by_absence_exactly_when_a_person_has_waited_the_whole_grace(
    size, clock, actions
):
    table = Table(size, clock)
    try:
        for action, seat in actions:
            if not table.is_over:
                table.act(action, seat % size)
    finally:
        table.world.crash()

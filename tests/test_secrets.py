"""Matches of the examples that differ only in a secret."""

import json
from random import Random

from tests.test_examples import rules
from twisted_games.engine.match import Match
from twisted_games.engine.search import Search
from twisted_games.test.harness import World, kinds


def transcripts(game, ann_moves, bob_moves=()):
    """Every byte that Ann, Bob and a spectator are sent, over a drop and a return."""
    world = World([game])
    ann, bob, cat = peers = [world.program(name) for name in ("Ann", "Bob", "Cat")]
    code = ann.send("CREATE")[0]["room"]
    script = [(bob, f"JOIN {code}"), (cat, f"WATCH {code}"), (ann, "START")]
    script += [(ann, move) for move in ann_moves] + [(bob, move) for move in bob_moves]
    script += [(p, line) for p in (bob, cat) for line in ("LOOK", "ROOMS", "HISTORY")]
    for peer, line in script:
        peer.write(f"{line}\n".encode())
        world.turn()
    sent = [peer.raw() for peer in peers]
    bob.drop()
    back = world.program().send(f"RESUME {bob.token}")
    assert kinds(back) == ["hello", "start", "state", "watchers", "story"]
    world.crash()
    return sent[0], sent[1] + json.dumps(back).encode(), sent[2]


def assert_only_ann_can_tell(one, other):
    assert one[0] != other[0]
    assert one[1:] == other[1:]


def test_nobody_is_sent_a_byte_that_depends_on_a_hidden_hand():
    game = rules("rps")
    assert_only_ann_can_tell(
        *(transcripts(game, [f"MOVE {m}"]) for m in ("rock", "paper"))
    )


def test_nobody_is_sent_a_byte_that_depends_on_hidden_dice():
    def with_anns_dice(dice):
        class Loaded(rules("liarsdice")):
            def roll(self):
                super().roll()
                self.cups[0] = dice

        return transcripts(Loaded, ["MOVE 1x3"], ["MOVE 1x1", "MOVE 2x3"])

    assert_only_ann_can_tell(with_anns_dice([1, 1, 1]), with_anns_dice([3, 4, 6]))


def heard(game, size, script):
    """Every byte for each seat, and last for a spectator, returns included."""
    world = World([game])
    peers = world.room(*"ABCDEFG"[:size])
    peers.append(world.program("Watcher"))
    peers[-1].send(f"WATCH {peers[0].code}")
    for seat, line in [(0, "START"), *script]:
        if seat is None:
            world.wait(line)
        else:
            peers[seat].write(f"{line}\n".encode())
            world.turn()
    sent = [peer.raw() for peer in peers]
    backs = [world.program().send(f"RESUME {peer.token}") for peer in peers]
    world.crash()
    return [*zip(sent, map(json.dumps, backs), strict=True)]


def who_can_tell(one, other):
    return [seat for seat in range(len(one)) if one[seat] != other[seat]]


def hearts_with(swapped):
    """Each has a suit, from clubs to hearts. Seats 1 and 2 may have swapped aces."""

    class Stacked(rules("hearts")):
        def deal(self):
            super().deal()
            self.holder = {card: "CDSH".index(card[-1]) for card in self.holder}
            if swapped:
                self.holder |= {"AD": 2, "AS": 1}

    return Stacked


PASSES = [(s, f"pass 3{suit} 4{suit} 5{suit}") for s, suit in enumerate("CDSH")]


def test_hands_at_hearts():
    moves = [*PASSES, (0, "2C"), (1, "3C"), (2, "2S"), (3, "3S"), (1, "2D")]
    script = [(seat, f"MOVE {move}") for seat, move in moves]
    one, other = (heard(hearts_with(swapped), 4, script) for swapped in (False, True))
    assert b'"move":"2D"' in one[0][0]
    assert who_can_tell(one, other) == [1, 2]


def test_a_search_at_hearts_goes_the_same_way():
    def searches(swapped):
        match = Match(hearts_with(swapped), tuple("ABCD"), {"points": "1"}, Random(0))
        match.begin()
        for seat, move in [*PASSES, (0, "2C"), (1, "3C"), (2, "2S")]:
            match.move(seat, move)
            if 3 in match.to_move:
                search = Search(match, 3, source := Random(1))
                for _ in search.run(60):
                    pass
                yield search.best(), source.random()

    assert len(found := [*searches(False)]) == 4
    assert found == [*searches(True)]


def test_roles_choices_and_chat_at_werewolf():
    def night(wolf, seer):
        class Cast(rules("werewolf")):
            def setup(self):
                super().setup()
                self.roles = ["werewolf", "", "", "doctor", *["villager"] * 3]
                self.roles[wolf], self.roles[seer] = "werewolf", "seer"
                self.wolves = {0, wolf}
                self.knows = [{0, wolf} if s in self.wolves else {s} for s in range(7)]

        script = [(0, f"SAY hello, {wolf}"), (0, "MOVE F"), (1, "MOVE F")]
        script += [(2, "MOVE F"), (3, f"MOVE {'ABC'[wolf]}"), (None, 60), (4, "MOVE A")]
        return heard(Cast, 7, script)

    one = night(1, 2)
    assert b"F, a villager, was killed" in one[4][0]
    assert b"Time is up, and you chose nobody." in one[4][0]
    assert who_can_tell(one, night(2, 1)) == [0, 1, 2, 3]

"""The client's commands count once, wherever its connection is cut."""

import json
from random import Random

import pytest
from twisted.internet.defer import succeed

from tests.clients import Native, seat_all
from twisted_games import Rules, commands, events
from twisted_games.client.session import RemoteSession
from twisted_games.test.harness import Peer, World


class Diary(Rules):
    """Both may always move, so that a move sent twice would be played twice."""

    name = "diary"

    def setup(self):
        self.entries, self.to_move = [], {0, 1}

    def parse(self, seat, text):
        return text

    def play(self, seat, move):
        self.entries.append(move)

    def view(self, seat):
        return {"entries": self.entries}


class ShakyLink:
    """Lines wait in both directions, and a cut loses those that are waiting."""

    answered = True

    def __init__(self, world):
        self.reactor, self._world = world.reactor, world

    def attach(self, listener):
        self._listener, self._up, self._down = listener, [], []
        self._peer = Peer(self._world, self._world.service.factory())
        listener.connected()

    def send(self, *lines):
        self._up += lines

    def settle(self):
        pass

    def close(self):
        return succeed(None)

    def carry(self, luck):
        self._down += self._peer.read()
        if self._up and luck.random() < 0.5:
            self._peer.write(f"{self._up.pop(0)}\n".encode())
        elif self._down:
            self._listener.line_received(self._down.pop(0).encode())

    def abort(self):
        self.cut(noticed=False)

    def deliver_unanswered(self):
        self._peer.send(*self._up)

    def move_to(self, world):
        """The server has crashed, and `world` is the one that was started again."""
        self._world = world
        self.cut(noticed=False)

    def cut(self, noticed):
        if noticed:
            self._peer.drop()
        self._listener.dropped()
        self.attach(self._listener)


@pytest.mark.parametrize("seed", range(30))
def test_with_drops_at_any_point_each_move_and_each_chat_line_counts_once(seed):
    luck, world = Random(seed), World([Diary], move_time=0)
    [witness] = world.room("Witness")
    link, answers = ShakyLink(world), []
    session = RemoteSession(link, lambda event: None)

    def carry(times):
        for _ in range(times):
            link.carry(luck)

    session.send(commands.Join(witness.code))
    carry(100)
    witness.send("START")
    carry(100)
    heard = []
    for number in range(30):
        for command in commands.Move(f"move {number}"), commands.Say(luck.choice("ab")):
            session.do(command).addBoth(answers.append)
            heard += [command.text] * isinstance(command, commands.Say)
            while luck.random() < 0.4:
                carry(luck.randrange(25))
                link.cut(noticed=luck.random() < 0.5)
        witness.write(b"MOVE other\n")
        world.reactor.advance(0.5)
        carry(luck.choice([0, 5, 300]) if len(answers) > 2 * number - 6 else 1000)
    carry(2000)
    told = [json.loads(line) for line in Peer.read(witness)]
    entries = [e for e in told if "view" in e][-1]["view"][0]["facts"]["entries"]
    world.crash()
    assert answers == [None] * 60
    assert [e for e in entries if e != "other"] == [f"move {n}" for n in range(30)]
    assert [event["text"] for event in told if event["event"] == "chat"] == heard


@pytest.mark.parametrize("seed", range(10))
def test_with_restarts_at_any_point_each_move_counts_once(seed, tmp_path):
    def start(number):
        return World([Diary], str(tmp_path / "games.db"), seed=number, move_time=0)

    def carry(times):
        for _ in range(times):
            link.carry(luck)

    luck, world = Random(seed), start(0)
    [witness] = world.room("Witness")
    link, answers = ShakyLink(world), []
    session = RemoteSession(link, lambda event: None)
    session.send(commands.Join(witness.code))
    carry(100)
    witness.send("START")
    carry(100)
    for number in range(8):
        session.do(commands.Move(f"move {number}")).addBoth(answers.append)
        carry(luck.randrange(4))
        world.crash()
        world = start(number + 1)
        link.move_to(world)
        carry(100)
    view = world.resume(witness).last("state")["view"]
    world.crash()
    assert answers == [None] * 8
    assert view[0]["facts"]["entries"] == [f"move {n}" for n in range(8)]


def test_the_same_words_in_another_room_and_a_close_after_a_drop_count_once():
    luck, world = Random(0), World([Diary], move_time=0)
    link = ShakyLink(world)
    session = RemoteSession(link, lambda event: None)

    def carry():
        for _ in range(100):
            link.carry(luck)

    for name in "First", "Second":
        [witness] = world.room(name)
        session.send(commands.Join(witness.code))
        carry()
        witness.send("START")
        carry()
        session.send(commands.Say("good luck"))
        link.deliver_unanswered()
        link.cut(noticed=True)
        carry()
        assert [event["event"] for event in witness.read()].count("chat") == 1
        if name == "First":
            witness.send("RESIGN")
    for _ in range(2):
        session.send(commands.Move("once", step=0))
    session.close()
    link.deliver_unanswered()
    assert witness.last("state")["step"] == 1
    world.crash()


def test_a_client_in_a_room_notices_silence_and_only_silence():
    luck, world, heard = Random(0), World([Diary]), []
    link = ShakyLink(world)
    RemoteSession(link, heard.append).send(commands.Create())
    for _ in range(200):
        link.carry(luck)
        world.wait(1)
    assert [type(event) for event in heard] == [events.Hello, events.Room]
    world.wait(45)
    assert heard[-1].code == "dropped"
    world.crash()


@pytest.mark.slow
def test_ids_hold_on_a_server_that_follows_and_through_its_takeover(cluster):
    leader, follower = cluster.add("tictactoe"), cluster.add("tictactoe")
    ann, bob = Native(follower.port, "Ann"), Native(follower.port, "Bob")
    seat_all([ann, bob])
    ann.do("/ID said SAY hello", "done", id="said")
    ann = Native(follower.port).resume(ann.token)
    assert ann.latest["hello"]["last_command_id"] == "said"

    leader.kill()
    ann.do("/ID moved /AT 0 A1", "done", id="moved")
    assert ann.latest["state"]["step"] == 1
    ann = Native(follower.port).resume(ann.token)
    assert ann.latest["hello"]["last_command_id"] == "moved"
    told = [event["event"] for event in bob.news()]
    assert (told.count("chat"), told.count("state")) == (1, 1)

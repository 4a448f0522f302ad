"""Properties of drops and returns, on a server in memory."""

import json
from random import Random

import pytest
from twisted.internet.defer import succeed

from tests.properties import Dicey, Secretive
from twisted_games import Rules, commands, events
from twisted_games.client.session import RemoteSession
from twisted_games.engine.match import RETOLD
from twisted_games.test.games import Auction
from twisted_games.test.harness import Peer, World


class Knowledge:
    """All that a client knows from its events, written from the protocol's page."""

    def __init__(self, heard=()):
        self.name = None
        self.leave()
        for event in heard:
            self.hear(event)

    def leave(self):
        self.room, self.match = {}, {}
        self.away, self.asked, self.watchers, self.chat = set(), [], [], []

    def hear(self, event):
        kind, match = event["event"], self.match
        if kind in ("room", "start"):
            if event["room"] != self.room.get("room"):
                self.leave()
            keys = "room", "game", "host", "players", "options", "clock", "private"
            self.room = {key: event.get(key) for key in keys}
        match kind:
            case "hello" | "named":
                self.name = event["name"]
            case "left" | "waiting":
                self.leave()
            case "room" if self.name in event["players"] and match.get("seat") is None:
                self.match = {}
            case "start":
                self.match = {key: event[key] for key in ("match", "players", "seat")}
                self.match["steps"], self.asked = {}, []
            case "state":
                match["state"] = {**event, "seconds_left": None}
                self.note(event)
                if event.get("departure") == "left":
                    seats = event["last"]["seat"], *event.get("together", [])
                    gone = [match["players"][seat] for seat in seats]
                    self.room["players"] = [
                        name for name in self.room["players"] if name not in gone
                    ]
            case "end":
                match["end"] = event
            case "presence":
                (self.away.discard if event["connected"] else self.away.add)(
                    event["player"]
                )
            case "rematch":
                self.asked = event["asked"]
            case "watchers":
                self.watchers = event["names"]
            case "chat":
                self.chat = [*self.chat, event][-events.CHAT_RETOLD :]
            case "story":
                self.chat = event.get("chat", [])
                for step in event.get("steps", []):
                    self.note(step)
        self.away &= set(self.room.get("players", ()))

    def note(self, step):
        if step["last"] or step.get("notes"):
            told = step["last"], step.get("notes", []), step.get("departure")
            self.match["steps"].setdefault(step["step"], told)

    def summary(self):
        match = dict(self.match)
        if match:
            oldest = match["state"]["step"] - RETOLD
            match["steps"] = {n: s for n, s in match["steps"].items() if n > oldest}
        return {**vars(self), "match": match}


LINES = [
    *("CREATE hangman", "CREATE auction clock=4", "CREATE race private", "BOT"),
    *["JOIN $C", "START", "REMATCH", "MOVE roll", "MOVE 7", "MOVE $L", "SAY $L"] * 4,
    *("WATCH $C", "KICK $N", "/HOST $N", "/RENAME $L$L", "RESIGN", "LEAVE"),
    *("WATCH $C", "MOVE word wrong", "PLAY race"),
]


def random_line(luck, lines, world, names):
    values = {
        "$C": luck.choice([*world.lobby.rooms.by_code] or ["BBBBB"]),
        "$N": luck.choice(names),
        "$L": luck.choice("QUIXOTRYABCDE"),
    }
    line = luck.choice(lines)
    for name, value in values.items():
        line = line.replace(name, value)
    return f"{line}\n".encode()


def knowledge_after(seed, dropping):
    """What one player knows after others have played on, with them or without."""
    luck = Random(seed)
    world = World([Secretive, Auction, Dicey], seed=seed)
    peers = [world.program() for _ in range(4)]
    names = [peer.latest["hello"]["name"] for peer in peers]

    def play(among, lines, times):
        for _ in range(times):
            luck.choice(among).write(random_line(luck, lines, world, names))
            world.turn()

    knows = Knowledge([peers[0].latest["hello"]])
    play(peers, LINES, luck.randrange(100))
    while not (world.lobby.roster.by_session[peers[0].protocol.session.id].room):
        play(peers, LINES, 1)
    absent, spare = peers[0], world.program()
    if dropping:
        absent.drop()
    # A rematch rightly waits for one who is away.
    play(peers[1:], [line for line in LINES if line != "REMATCH"], 25)
    if dropping:
        absent, knows = spare, Knowledge()
        absent.write(f"RESUME {peers[0].token}\n".encode())
    world.wait(1)
    for event in absent.read():
        knows.hear(event)
    world.crash()
    knows.room.pop("host", None)  # And a room is rightly handed to one who is there.
    return knows.summary()


@pytest.mark.parametrize("seed", range(100))
def test_one_who_drops_and_resumes_knows_what_they_would_have_had_they_stayed(seed):
    assert knowledge_after(seed, dropping=True) == knowledge_after(seed, dropping=False)


@pytest.mark.parametrize("seed", range(30))
def test_at_any_point_a_new_connection_is_told_all_that_the_old_one_knows(seed):
    luck, compared = Random(seed), 0
    world = World([Secretive, Auction, Dicey], seed=seed, grace=6, move_time=20)
    peers = [world.program() for _ in range(5)]
    knows = [Knowledge([peer.latest["hello"]]) for peer in peers]

    def catch_up():
        for who, peer in enumerate(peers):
            for event in peer.read():
                knows[who].hear(event)

    for _ in range(400):
        who = luck.randrange(len(peers))
        peer, stayed = peers[who], knows[who]
        if not peer.protocol.connected or (stayed.room and luck.random() < 0.2):
            # A return tells nothing of the old connection, so it may as well be open.
            peers[who] = world.program()
            guest = peers[who].latest["hello"]
            knows[who] = Knowledge([guest, *peers[who].send(f"RESUME {peer.token}")])
            peers[who].token = peers[who].latest["hello"]["token"]
            if peer.protocol.connected:
                assert knows[who].summary() == stayed.summary()
                compared += 1
        elif luck.random() < 0.04:
            peer.drop()
        else:
            peer.write(random_line(luck, LINES, world, [k.name for k in knows]))
        world.reactor.advance(luck.choice([0, 0, 0, 0, 1, 3]))
        catch_up()
    world.crash()
    assert compared > 10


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

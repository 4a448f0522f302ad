"""One who comes back knows what they would have known had they stayed."""

from random import Random

import pytest

from tests.properties import Dicey, Secretive
from twisted_games import events
from twisted_games.engine.match import RETOLD
from twisted_games.test.games import Auction
from twisted_games.test.harness import World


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
        self.draw_offers = []

    def hear(self, event):
        match = self.match
        self.hear_of_place(event, match)
        self.hear_of_match(event, match)
        self.hear_of_people(event)
        self.away &= set(self.room.get("players", ()))

    def hear_of_place(self, event, match):
        kind = event["event"]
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

    def hear_of_match(self, event, match):
        match event["event"]:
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
                self.draw_offers = []
            case "draw":
                self.draw_offers = event["asked"]

    def hear_of_people(self, event):
        match event["event"]:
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
    *("WATCH $C", "MOVE word wrong", "PLAY race", "/DRAW", "/DRAW"),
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

"""What must hold for any input. The property tests and the fuzzer share these."""

import json
import re
from itertools import pairwise
from math import inf

from twisted.logger import LogLevel, globalLogPublisher

from twisted_games.games.guess.protocol import GuessFactory
from twisted_games.games.guess.rules import Guess
from twisted_games.games.hangman.plugin import HangmanFactory
from twisted_games.games.hangman.rules import Hangman
from twisted_games.games.tictactoe.protocol import TicTacToeFactory
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.lobby.absences import ABANDONED_MATCH_SECONDS
from twisted_games.lobby.requests import Expire
from twisted_games.lobby.undo import UndoSet
from twisted_games.test.games import Auction, Race
from twisted_games.test.harness import Peer, World
from twisted_games.transports.framing import LINE_LIMIT, Framer, decode

SECRET = "QUIXOTRY"
FACTORIES = {
    "native": TicTacToeFactory,
    "guess": GuessFactory,
    "hangman": HangmanFactory,
}
_TELNET = re.compile(rb"\xff[\xfc\xfe].", re.S)
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Dicey(Race):
    perfect_information = False


class Plain(TicTacToe):
    # So that its bots need no time.
    bot = None
    perfect_information = False


class Secretive(Hangman):
    word_list = (SECRET,)
    bot = None  # It would need a thread.


def framing_ignores_splits(data, cuts):
    def frame(parts):
        framer = Framer()
        items = [item for part in parts for item in framer.feed(part)]
        assert len(framer.partial) <= LINE_LIMIT
        return [*items, *framer.close()], framer.ending

    places = sorted({0, len(data), *(cut % (len(data) + 1) for cut in cuts)})
    items, ending = frame([data])
    assert frame([data[a:b] for a, b in pairwise(places)]) == (items, ending)
    for item in items:
        if isinstance(item, bytes):
            assert len(item) <= LINE_LIMIT
            assert not set(decode(item)) & set("\r\n\x1b")


def assert_consistent(lobby):
    """Check that the lobby's tables agree with each other, and with its players."""
    roster = lobby.roster
    rooms = lobby.rooms
    players = set(roster.by_name.values())
    assert players == set(roster.by_key.values()) >= set(roster.by_session.values())
    queued = [p for queue in lobby.queues.values() for p in queue]
    members = [p for room in rooms.by_id.values() for p in room.members]
    assert len(queued + members) == len(set(queued + members))
    assert set(queued) == {p for p in players if p.queue}
    assert set(members) == {p for p in players if p.room}
    for player in players:
        if player.away:
            deadline = lobby.deadlines.times.get(Expire("absence", player.key), inf)
            assert deadline <= max(lobby.absences.kept_until(player), lobby.batch.now)
            assert deadline < inf or player.room.playing
        assert player.room or not player.is_bot
    assert set(rooms.by_code.values()) == set(rooms.by_id.values())
    for room in rooms.by_id.values():
        assert all(member.room is room for member in room.members)
        assert room.host in room.players and not room.host.is_bot
        assert (room in rooms.by_match.values()) == room.playing
        open_ = not room.private and (room.playing or not room.match)
        assert (room in rooms.listed) == open_
        if room.playing:
            match = room.match
            seats = match.seats
            assert set(seats) == set(room.players)
            assert (
                set(match.to_move) <= set(match.context.active) <= set(seats.values())
            )


def assert_empty(world):
    """Check that nothing is left of the players who have been on the server."""
    lobby = world.lobby
    rooms = lobby.rooms
    kept = [*vars(lobby.roster).values(), *vars(rooms).values(), lobby.queues]
    assert [held for held in kept if isinstance(held, dict | UndoSet) and held] == []
    assert (lobby.deadlines.times, world.hub.sessions.by_id) == ({}, {})
    assert world.service.connections.open == {}
    assert world.store.archive.rooms() == []


class Crowd:
    """Connections to one server in memory, which is checked after everything."""

    def __init__(self, *protocols):
        games = [Plain, Secretive, Guess, Auction, Dicey]
        if "hangman" in protocols:  # Its port is never on a server with other games.
            games = [Secretive]
        self.world = World(games, grace=5, move_time=20)
        self.protocols = protocols
        self.peers = [self._connect(protocol) for protocol in protocols]
        self._faults = []

    def __enter__(self):
        globalLogPublisher.addObserver(self._observe)
        return self

    def _observe(self, event):
        if event["log_level"] in (LogLevel.error, LogLevel.critical):
            self._faults.append(event.get("log_failure") or event)

    def _connect(self, protocol):
        return Peer(self.world, FACTORIES[protocol](None, self.world.service))

    def player(self, who):
        return self.world.lobby.roster.by_session.get(
            self.peers[who].protocol.session.id
        )

    def reconnect(self, who):
        self.peers[who].drop()
        self.peers[who] = self._connect(self.protocols[who])

    def write(self, who, data):
        """Send bytes, in which $P, $R, $G and $C stand for ids and a room's code."""
        if self.peers[who].closed:
            self.reconnect(who)
        player = self.player(who)
        rooms = [player.room] if player and player.room else []
        rooms += self.world.lobby.rooms.by_id.values()
        ids = {b"$P": player.token if player else "none"}
        if rooms:
            ids |= {b"$R": rooms[0].id, b"$C": rooms[-1].code}
            ids[b"$G"] = rooms[0].match.record.id if rooms[0].match else "none"
        for name, value in ids.items():
            data = data.replace(name, value.encode())
        self.peers[who].write(data)

    def settle(self):
        """End the turn, and return each connection's new lines."""
        self.world.turn()
        assert self._faults == []
        assert_consistent(self.world.lobby)
        received = []
        for who, peer in enumerate(self.peers):
            text = _TELNET.sub(b"", peer.raw()).decode()
            assert not _UNSAFE.search(text), text
            lines = re.findall(r"([^\r\n]*)\r?\n", text)
            if self.protocols[who] == "hangman":
                assert all({"event", "error"} & set(json.loads(line)) for line in lines)
            received.append(lines)
        return received

    def __exit__(self, failure, *_):
        try:
            if not failure:
                self.world.store.broken = False
                self.settle()
                for peer in self.peers:
                    peer.drop()
                self.world.wait(12)
                self.world.reactor.advance(ABANDONED_MATCH_SECONDS)
                self.world.wait(12)
                assert self._faults == []
                assert_empty(self.world)
        finally:
            globalLogPublisher.removeObserver(self._observe)
            self.world.crash()


def any_bytes_are_survived(protocol, data):
    """Two connections take turns, and change places at each form feed."""
    with Crowd(protocol, protocol) as crowd:
        for number, part in enumerate(data.split(b"\f")):
            for line in part.splitlines(keepends=True):
                crowd.write(number % 2, line)
                crowd.world.turn()
            crowd.world.reactor.advance(0.2)
            crowd.settle()

"""A server in memory, with a clock that the test turns."""

import json
import os
from queue import Queue
from random import Random
from tempfile import TemporaryDirectory

from argon2.exceptions import VerificationError
from twisted.internet.address import IPv4Address
from twisted.internet.interfaces import IReactorFromThreads, ISSLTransport
from twisted.internet.task import Clock
from twisted.internet.testing import StringTransport
from twisted.logger import formatEvent, globalLogPublisher
from twisted.trial.unittest import SynchronousTestCase
from zope.interface import alsoProvides, implementer

from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.service import GameService
from twisted_games.store.interface import MEMORY, StoreError
from twisted_games.store.sqlite.store import SQLiteStore

PASSWORD = "correct horse"


@implementer(IReactorFromThreads)
class Reactor(Clock):
    def __init__(self):
        super().__init__()
        self._from_threads = Queue()

    def callFromThread(self, function, *args):
        self._from_threads.put((function, args))

    def wait_for_thread(self):
        function, args = self._from_threads.get(timeout=60)
        function(*args)
        self.advance(0)


class Breakable:
    broken = False
    commits = 0

    def commit(self, changes):
        if self.broken:
            raise StoreError("the disk is full")
        self.commits += 1
        super().commit(changes)

    def probe(self):
        if self.broken:
            raise StoreError("the disk is full")


class BreakableStore(Breakable, SQLiteStore):
    def dump(self):
        return "\n".join(self._db.iterdump())


class PlainHasher:
    """In place of Argon2, for tests that need hundreds of hashes."""

    checked = 0

    def hash(self, password):
        return password

    def verify(self, stored, password):
        self.checked += 1
        if stored != password.decode():
            raise VerificationError


class Peer:
    """One connection, in lines of text."""

    def __init__(self, world, factory, host="192.0.2.1", secure=True):
        self.world = world
        self.transport = StringTransport(peerAddress=IPv4Address("TCP", host, 1234))
        if secure:
            alsoProvides(self.transport, ISSLTransport)
        self.protocol = factory.buildProtocol(self.transport.getPeer())
        self.protocol.makeConnection(self.transport)
        world.turn()

    def write(self, data):
        """Bytes arrive, and the reactor's turn has not yet ended."""
        self.protocol.dataReceived(data)

    def send(self, *lines):
        """Send lines, and return all that has come since the last look."""
        for line in lines:
            self.write(f"{line}\n".encode())
            self.world.turn()
        return self.read()

    def send_and_wait(self, line):
        """`send`, for a line that may need threads."""
        self.write(f"{line}\n".encode())
        self.world.turn()
        while self.protocol.session.unsettled:
            self.world.reactor.wait_for_thread()
        return self.read()

    def raw(self):
        self.world.turn()
        data = self.transport.value()
        self.transport.clear()
        return data

    def read(self):
        return self.raw().decode().splitlines()

    def drop(self):
        self.protocol.connectionLost()
        self.world.turn()

    @property
    def closed(self):
        return self.transport.disconnecting


class JSONPeer(Peer):
    """One connection, in JSON objects. `latest` has the last of each kind."""

    def __init__(self, *args):
        self.latest = {}
        super().__init__(*args)

    def read(self):
        found = [json.loads(line) for line in super().read() if line.startswith("{")]
        self.latest.update({item.get("event"): item for item in found})
        return found

    def last(self, kind):
        self.read()
        return self.latest[kind]

    def ask_the_store(self, line):
        """The answer to a question, which a store on disk gives in a thread."""
        return self.send_and_wait(line)[-1]

    def refusal(self, line):
        """The code of the error that is the only answer to `line`."""
        self.read()
        [answer] = self.send_and_wait(line)
        return answer.get("code") or answer["error"]


def kinds(events):
    return [event["event"] for event in events]


class World:
    def __init__(
        self, games=(TicTacToe,), path=MEMORY, seed=0, store=BreakableStore, **settings
    ):
        self.reactor = Reactor()
        self.store = store(path)
        self.service = GameService(
            games,
            store=self.store,
            reactor=self.reactor,
            random=Random(seed),
            **settings,
        )
        self.service.startService()
        self.hub = self.service.hub
        self.lobby = self.hub.lobby
        self._running = True

    def turn(self):
        self.reactor.advance(0)

    def wait(self, seconds):
        for _ in range(seconds):
            self.reactor.advance(1)

    def pass_time(self, seconds):
        """`wait`, for hours and days: it goes from one delayed call to the next."""
        end = self.reactor.seconds() + seconds
        while (now := self.reactor.seconds()) < end:
            calls = [call.getTime() for call in self.reactor.getDelayedCalls()]
            self.reactor.advance(max(0, min(end, *calls) - now))

    def crash(self):
        """End with no word to anyone, and no last commit."""
        if self._running:
            self._running = False
            self.store.close()

    def stop(self):
        self._running = False
        return self.service.stopService()

    def person(self):
        return Peer(self, self.service.factory())

    def program(self, name=None, host="192.0.2.1", secure=True):
        peer = JSONPeer(self, self.service.factory(), host, secure)
        peer.token = peer.send("JSON")[0]["token"]
        if name:
            peer.send(f"NAME {name}")
        return peer

    def registered(self, name, host="192.0.2.1"):
        peer = self.program(name, host)
        peer.key = peer.send_and_wait(f"/REGISTER {PASSWORD}")[-1]["key"]
        return peer

    def logged_in(self, name, secret=PASSWORD, host="192.0.2.1"):
        peer = self.program(host=host)
        peer.key = peer.send_and_wait(f"/LOGIN {name}:{secret}")[-1]["key"]
        return peer

    def admin(self):
        peer = JSONPeer(self, self.service.admin_factory(), "")
        peer.send("JSON")
        return peer

    def resume(self, peer, host="192.0.2.1"):
        """A new connection for that peer's player."""
        again = self.program(host=host)
        again.send(f"RESUME {peer.token}")
        again.token = peer.token
        return again

    def room(self, *names, create="CREATE"):
        """Peers, or programs with these names, in a room that the first hosts."""
        host, *others = peers = [
            self.program(name) if isinstance(name, str) else name for name in names
        ]
        code = host.send(create)[0]["room"]
        for other in others:
            other.send(f"JOIN {code}")
        for peer in peers:
            peer.code = code
            peer.read()
        return peers

    def match(self, *names, create="CREATE"):
        peers = self.room(*names or ("Ann", "Bob"), create=create)
        peers[0].send("START")
        for peer in peers:
            peer.read()
        return peers


def alternate(peers, moves):
    """The peers make one move each in turn, and then all catch up."""
    for number, move in enumerate(moves.split()):
        peers[number % len(peers)].send(f"MOVE {move}")
    for peer in peers:
        peer.read()


class WorldCase(SynchronousTestCase):
    #: Makes a store from what `path` gives, or from MEMORY.
    new_store = BreakableStore

    def world(self, *games, **settings):
        world = World(games or (TicTacToe,), store=self.new_store, **settings)
        self.addCleanup(world.crash)
        return world

    def path(self, name="games.db"):
        folder = TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return os.path.join(folder.name, name)

    def log(self):
        """A list that gains each line that is logged from now on."""
        lines = []

        def observe(event):
            lines.append(formatEvent(event))

        globalLogPublisher.addObserver(observe)
        self.addCleanup(globalLogPublisher.removeObserver, observe)
        return lines

    def assertHas(self, event, **fields):
        self.assertEqual({key: event.get(key) for key in fields}, fields)

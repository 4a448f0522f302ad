"""A GameFactory works with any provider of IHub."""

from twisted.internet.defer import Deferred, succeed
from zope.interface import implementer
from zope.interface.verify import verifyObject

from twisted_games import commands, events
from twisted_games.events import Refused
from twisted_games.games.guess.protocol import GuessProtocol
from twisted_games.games.guess.rules import Guess
from twisted_games.interfaces import IConnectionSession, IHub, ISession
from twisted_games.protocols import GameFactory, NativeProtocol
from twisted_games.test.harness import JSONPeer, Peer, WorldCase, alternate, kinds
from twisted_games.test.test_protocols import Namer


@implementer(ISession)
class BareSession:
    """It has nothing but the three methods of the interface."""

    __slots__ = ("close", "do", "send")

    def __init__(self, do, close):
        self.do = do
        self.send = do
        self.close = close


@implementer(IHub)
class ForwardingHub:
    def __init__(self, service):
        self._service = service

    def session(self, receive, **details):
        session = self._service.session(receive, **details)
        return BareSession(session.do, lambda: session.close())


@implementer(IHub)
class ScriptedHub:
    """It greets before `session` has returned, and leaves each command to the test."""

    def __init__(self):
        self.commands = []
        self.results = []
        self.closes = 0

    def session(self, receive, **details):
        self.receive = receive
        receive(events.Hello(1, "Ann", "token", ()))
        return BareSession(self._do, self._close)

    def _do(self, command):
        self.commands.append(command.name)
        self.results.append(Deferred())
        return self.results[-1]

    def _close(self):
        self.closes += 1
        return succeed(None)


class ForwardingTests(WorldCase):
    def factory(self, protocol, *games):
        self.server = self.world(*games)
        hub = ForwardingHub(self.server.service)
        return GameFactory(None, hub, protocol, reactor=self.server.reactor)

    def test_a_match_is_played_in_the_native_protocol(self):
        factory = self.factory(NativeProtocol)
        ann, bob = players = [JSONPeer(self.server, factory) for _ in range(2)]
        for player in players:
            player.send("JSON", "PLAY")
        alternate(players, "A1 B1 A2 B2 A3")
        self.assertEqual(bob.latest["end"]["winners"], [0])
        self.assertEqual(kinds(ann.send("QUIT"))[-1], "bye")
        self.assertTrue(ann.closed)

    def test_each_line_waits_until_the_last_is_settled(self):
        factory = self.factory(Namer)
        peer = Peer(self.server, factory)
        peer.write(b"Ann\n?\nBob\nEnd\n")
        self.assertEqual(
            peer.read(), ["was guest-1", "was Ann", "bad_name", "was Ann", "was Bob"]
        )

    def test_a_protocol_may_await_its_commands(self):
        factory = self.factory(GuessProtocol, Guess)
        peer = Peer(self.server, factory)
        peer.write(b"START\nGUESS 0\nGUESS 0\n")
        self.assertEqual(peer.read(), ["TOO_LOW", "TOO_LOW"])

    def test_the_factorys_clock_runs_timers_and_the_idle_limit(self):
        factory = self.factory(Namer)
        peer = Peer(self.server, factory)
        factory.clock.callLater(5, peer.protocol.sendLine, b"tick")
        self.server.wait(5)
        self.assertEqual((peer.read(), peer.closed), (["tick"], False))
        self.server.pass_time(31 * 60)
        self.assertTrue(peer.closed)

    def test_a_hub_that_fails_to_open_a_session_is_logged(self):
        factory = self.factory(Namer)
        self.server.stop()
        peer = Peer(self.server, factory)
        self.assertEqual(peer.send("Ann"), ["The server made a mistake."])
        peer.drop()
        self.assertEqual(len(self.flushLoggedErrors(RuntimeError)), 1)

    def test_the_servers_own_session_needs_no_adapter(self):
        world = self.world()
        session = world.program().protocol.session
        for name in IConnectionSession.names(all=True):
            self.assertTrue(hasattr(session, name), name)
        self.assertIn(session, world.hub.sessions.by_id.values())


class ScriptedTests(WorldCase):
    def connect(self, protocol):
        self.server = self.world()
        self.hub = ScriptedHub()
        factory = GameFactory(None, self.hub, protocol, reactor=self.server.reactor)
        return Peer(self.server, factory)

    def test_a_line_waits_for_as_long_as_the_hub_takes(self):
        peer = self.connect(Namer)
        verifyObject(IConnectionSession, peer.protocol.session)
        self.assertEqual(peer.send("Bob", "Cat"), ["was Ann"])
        self.server.wait(10)
        self.assertEqual(self.hub.commands, ["Bob"])
        self.hub.receive(events.Named("Bob"))
        self.hub.results[0].callback(None)
        self.assertEqual(peer.read(), ["was Bob"])

    def test_a_refusal_that_is_awaited_is_told_once(self):
        class Awaiting(Namer):
            async def lineReceived(self, line):
                await self.session.do(commands.Name(line.decode()))

        peer = self.connect(Awaiting)
        peer.send("Bob")
        self.hub.receive(events.Error("no", "No."))
        self.hub.results[0].errback(Refused("no", "No."))
        self.assertEqual(peer.read(), ["no"])

    def test_the_session_is_closed_once(self):
        peer = self.connect(Namer)
        peer.protocol.hang_up()
        peer.drop()
        self.assertEqual(self.hub.closes, 1)

    def test_a_hub_may_turn_a_client_away(self):
        class Full(ScriptedHub):
            def session(self, receive, **details):
                raise Refused("server_full", "Full.")

        world = self.world()
        peer = Peer(world, GameFactory(None, Full(), Namer, reactor=world.reactor))
        self.assertEqual((peer.read(), peer.closed), (["Full."], True))

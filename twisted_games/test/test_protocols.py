"""A protocol of one's own, as a LineReceiver."""

from twisted.internet.defer import Deferred
from twisted.internet.protocol import Factory, connectionDone
from twisted.protocols.basic import LineOnlyReceiver
from twisted.protocols.haproxy import proxyEndpoint

from twisted_games import commands, events
from twisted_games.events import Refused
from twisted_games.plugin import Game
from twisted_games.protocols import GameProtocol
from twisted_games.test.games import Nim
from twisted_games.test.harness import JSONPeer, Peer, WorldCase


class Namer(GameProtocol):
    """Takes each line as a name, and first says what the name has been."""

    def lineReceived(self, line):
        self.sendLine(f"was {self.player}".encode())
        self.session.send(commands.Name(line.decode()))

    def event_received(self, event):
        if isinstance(event, events.Error):
            self.sendLine(event.code.encode())


class ProtocolTests(WorldCase):
    def connect(self, protocol):
        self.server = self.world(Nim)
        return Peer(self.server, self.server.service.factory(protocol))

    def test_each_line_waits_until_the_last_is_settled(self):
        peer = self.connect(Namer)
        peer.write(b"Ann\n?\nZo\xeb\r\nEnd\n")
        self.assertEqual(
            peer.read(), ["was guest-1", "was Ann", "bad_name", "was Ann", "was Zoë"]
        )

    def test_it_waits_for_commands_sent_from_callbacks_and_coroutines(self):
        later = Deferred()

        class Chained(Namer):
            def lineReceived(self, line):
                if line == b"await":
                    return self.slowly()
                if line != b"chain":
                    return super().lineReceived(line)
                done = self.session.do(commands.Name("First"))
                done.addCallback(lambda _: self.session.send(commands.Name("Second")))

            async def slowly(self):
                await self.session.do(commands.Name(await later))

        peer = self.connect(Chained)
        peer.write(b"chain\nAnn\nawait\nBob\n")
        self.assertEqual(peer.read(), ["was Second"])
        later.callback("Late")
        self.assertEqual(peer.read(), ["was Late"])

    def test_a_refusal_is_told_once_whoever_raised_it(self):
        class Strict(Namer):
            async def lineReceived(self, line):
                if line == b"no":
                    raise Refused("mine", "No.")
                await self.session.do(commands.Name(line.decode()))

        self.assertEqual(self.connect(Strict).send("no", "?"), ["mine", "bad_name"])

    def test_any_other_error_is_logged_and_closes_that_connection(self):
        class Faulty(Namer):
            def lineReceived(self, line):
                raise KeyError(line)

        peer = self.connect(Faulty)
        peer.write(b"one\ntwo\n")
        self.assertTrue(peer.closed)
        self.assertEqual(len(self.flushLoggedErrors(KeyError)), 1)

    def test_a_flush_that_raises_closes_the_connection(self):
        class Faulty(Namer):
            def flush(self):
                raise KeyError

        self.assertTrue(self.connect(Faulty).closed)
        self.assertTrue(self.flushLoggedErrors(KeyError))

    def test_a_delimiter_that_is_set_is_kept(self):
        class Strict(Namer):
            delimiter = b"\r\n"

        for protocol, ending in (Namer, b"\n"), (Strict, b"\r\n"):
            peer = self.connect(protocol)
            peer.write(b"Ann\n")
            self.assertEqual(peer.raw(), b"was guest-1" + ending)

    def test_a_line_is_measured_as_it_was_sent(self):
        peer = self.connect(Namer)
        peer.write(b"\xe9" * 2500 + b"\n")
        self.assertEqual(peer.read(), ["was guest-1", "bad_name"])

    def test_connection_lost_still_has_the_player_and_the_session(self):
        class Parting(Namer):
            def connectionLost(self, reason=connectionDone):
                names.append(self.player)
                self.session.send(commands.Quit())

        names, peer = [], self.connect(Parting)
        peer.send("Ann")
        peer.drop()
        self.assertEqual((names, self.server.lobby.roster.by_name), (["Ann"], {}))

    def test_max_length_and_its_hook_are_the_protocols_own(self):
        class Short(Namer):
            MAX_LENGTH = 3

        class Told(Short):
            def lineLengthExceeded(self, line):
                self.sendLine(line + b"...")

        class Long(GameProtocol):
            MAX_LENGTH = 20_000

            def lineReceived(self, line):
                self.sendLine(b"%d" % len(line))

        self.assertEqual(
            self.connect(Short).send("Anna", "Ann"), ["too_long", "was guest-1"]
        )
        self.assertEqual(self.connect(Told).send("Anna"), ["Ann..."])
        self.assertEqual(self.connect(Long).send("x" * 20_000), ["20000"])

    def test_a_paused_protocol_gets_no_line_until_it_resumes(self):
        class Pausing(Namer):
            def lineReceived(self, line):
                self.sendLine(line)
                self.pauseProducing()

        peer = self.connect(Pausing)
        peer.write(b"one\ntwo\nthree\n")
        self.assertEqual(peer.read(), ["one"])
        self.assertEqual(peer.transport.producerState, "paused")
        peer.protocol.resumeProducing()
        self.assertEqual(peer.read(), ["two"])

    def test_lose_connection_sends_what_was_written_and_takes_no_more(self):
        class Curt(Namer):
            def lineReceived(self, line):
                self.sendLine(line)
                self.transport.loseConnection()

        peer = self.connect(Curt)
        peer.write(b"one\ntwo\n")
        self.assertEqual((peer.read(), peer.closed), (["one"], True))

    def test_lines_sent_before_a_close_count_and_connection_lost_comes_last(self):
        calls = []

        class Forgetful(Namer):
            def lineReceived(self, line):
                calls.append(line)
                super().lineReceived(line)

            def connectionLost(self, reason=connectionDone):
                calls.append("lost")

        peer = self.connect(Forgetful)
        peer.write(b"Ann\nBob\n")
        peer.drop()
        self.assertEqual(calls, [b"Ann", b"Bob", "lost"])
        self.assertEqual(self.server.hub.sessions.by_id, {})

    def test_a_half_close_and_ctrl_c_wait_their_turn(self):
        class Polite(Namer):
            def interrupted(self):
                self.sendLine(f"{self.player} pressed Ctrl-C".encode())

            def input_ended(self):
                self.sendLine(f"{self.player} is done".encode())

        peer = self.connect(Polite)
        peer.write(b"Ann\n\x03Bob")
        peer.protocol.readConnectionLost()
        self.assertEqual(
            peer.read()[1:], ["Ann pressed Ctrl-C", "was Ann", "Bob is done"]
        )

    def test_a_line_from_a_timer_is_sent_at_once(self):
        peer = self.connect(Namer)
        peer.protocol.factory.clock.callLater(5, peer.protocol.sendLine, b"tick")
        self.server.wait(5)
        self.assertEqual(peer.read(), ["tick"])

    def test_behind_a_proxy_each_address_has_its_own_limits(self):
        world = self.world(Nim)

        class Endpoint:
            def listen(self, factory):
                return factory

        factory = proxyEndpoint(Endpoint()).listen(world.service.factory())

        def ask(host, times):
            peer = JSONPeer(world, factory)
            peer.write(f"PROXY TCP4 {host} 192.0.2.9 1 2\r\nJSON\n".encode())
            return peer.send(*["JOIN BBBBB"] * times)[-1]["code"]

        self.assertEqual(ask("192.0.2.7", 61), "too_fast")
        self.assertEqual(ask("192.0.2.8", 1), "unknown_room")


class GameTests(WorldCase):
    def test_a_game_takes_a_protocol(self):
        world = self.world(Nim)
        factory = Game(Nim, protocol=Namer).build_factory(world.service)
        self.assertEqual(Peer(world, factory).send("Ann"), ["was guest-1"])

    def test_any_protocol_can_have_a_session_of_the_hubs(self):
        class Bare(LineOnlyReceiver):
            def connectionMade(self):
                self.factory.hub.session(lambda e: self.sendLine(e.name.encode()))

        class Own(Game):
            def build_factory(self, hub):
                factory = Factory.forProtocol(Bare)
                factory.hub = hub
                return factory

        world = self.world(Nim)
        peer = Peer(world, Own(Nim).build_factory(world.service))
        self.assertEqual(peer.read(), ["guest-1"])

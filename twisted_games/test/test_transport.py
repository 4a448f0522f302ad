"""A protocol's transport offers what Twisted's own transports do."""

from io import BytesIO

from twisted.internet import reactor
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import TCP4ClientEndpoint, connectProtocol
from twisted.internet.interfaces import IConsumer, ISSLTransport, ITCPTransport
from twisted.internet.protocol import Protocol, connectionDone
from twisted.protocols.basic import FileSender
from twisted.trial.unittest import TestCase
from zope.interface.verify import verifyObject

from twisted_games.protocols import GameProtocol
from twisted_games.service import GameService
from twisted_games.test.games import Nim
from twisted_games.test.harness import Peer, WorldCase
from twisted_games.test.test_protocols import Namer


class Recorder:
    """A producer that notes what it is told."""

    def __init__(self):
        self.told = []

    def pauseProducing(self):
        self.told.append("pause")

    def resumeProducing(self):
        self.told.append("resume")

    def stopProducing(self):
        self.told.append("stop")


class TransportTests(WorldCase):
    def connect(self, protocol=Namer, secure=True):
        self.server = self.world(Nim)
        return Peer(self.server, self.server.service.factory(protocol), secure=secure)

    def test_it_is_a_tls_transport_only_if_its_socket_is(self):
        plain = self.connect(secure=False).protocol.transport
        self.assertFalse(ISSLTransport.providedBy(plain))
        self.assertFalse(hasattr(plain, "getPeerCertificate"))
        peer = self.connect()
        peer.transport.getPeerCertificate = lambda: "certificate"
        self.assertTrue(ISSLTransport.providedBy(peer.protocol.transport))
        self.assertEqual(peer.protocol.transport.getPeerCertificate(), "certificate")

    def test_a_push_producer_follows_the_socket_and_stops_with_it(self):
        peer = self.connect()
        producer = Recorder()
        transport = peer.protocol.transport
        transport.registerProducer(producer, True)
        self.assertRaises(RuntimeError, transport.registerProducer, Recorder(), True)
        peer.transport.producer.pauseProducing()
        transport.write(b"held\n")
        self.assertEqual((peer.read(), producer.told), ([], ["pause"]))
        peer.transport.producer.resumeProducing()
        self.assertEqual((peer.read(), producer.told), (["held"], ["pause", "resume"]))
        peer.drop()
        self.assertEqual(producer.told[-1], "stop")

    def test_a_pull_producer_is_not_asked_while_the_socket_is_full(self):
        peer = self.connect()
        file = BytesIO(b"x" * 100_000)
        peer.transport.producer.pauseProducing()
        FileSender().beginFileTransfer(file, peer.protocol.transport)
        peer.protocol.transport.loseConnection()
        self.assertEqual((peer.raw(), file.tell(), peer.closed), (b"", 0, False))
        peer.transport.producer.resumeProducing()
        self.assertEqual((peer.raw(), peer.closed), (file.getvalue(), True))

    def test_a_delimiter_is_for_output_and_does_not_split_input(self):
        class Echo(GameProtocol):
            def connectionMade(self):
                self.delimiter = b";"

            def lineReceived(self, line):
                self.sendLine(b"<%s>" % line)

        peer = self.connect(Echo)
        peer.write(b"a;b\n")
        self.assertEqual(peer.raw(), b"<a;b>;")

    def test_connection_lost_comes_once_and_last_wherever_it_is_written(self):
        class Mixin:
            def connectionLost(self, reason=connectionDone):
                calls.append(f"mixin {self.player}")

        class Mixed(Mixin, Namer):
            pass

        class Derived(Mixed):
            def connectionLost(self, reason=connectionDone):
                calls.append("derived")
                super().connectionLost(reason)

        for protocol, first in (Mixed, []), (Derived, ["derived"]):
            calls = []
            peer = self.connect(protocol)
            peer.write(b"Ann\nBob\n")
            peer.drop()
            peer.drop()
            self.assertEqual(calls, [*first, "mixin Bob"])
            self.assertEqual(self.server.service.session_count, 0)

    def test_a_mistake_in_the_idle_check_closes_only_that_connection(self):
        class Faulty(Namer):
            def may_be_silent(self):
                raise KeyError

        faulty = self.connect(Faulty)
        idle = self.server.person()
        self.server.pass_time(31 * 60)
        self.assertEqual((faulty.closed, idle.closed), (True, True))
        self.assertEqual(len(self.flushLoggedErrors(KeyError)), 1)


class Collector(Protocol):
    def __init__(self):
        self.data = bytearray()
        self.closed = Deferred()

    def dataReceived(self, data):
        self.data += data

    def connectionLost(self, reason):
        self.closed.callback(None)


class SocketTests(TestCase):
    timeout = 60

    async def received_from(self, protocol):
        service = GameService([Nim], store="memory")
        service.startService()
        self.addCleanup(service.stopService)
        port = reactor.listenTCP(0, service.factory(protocol), interface="127.0.0.1")
        self.addCleanup(port.stopListening)
        endpoint = TCP4ClientEndpoint(reactor, "127.0.0.1", port.getHost().port)
        client = await connectProtocol(endpoint, Collector())
        client.transport.write(b"go\n")
        await client.closed
        return bytes(client.data)

    async def test_a_push_producer_that_loops_is_paused_and_loses_nothing(self):
        parts = [b"%9d\n" % number * 1000 for number in range(200)]
        waiting = parts[::-1]
        pauses = []

        class Producer(Recorder):
            def __init__(self, transport):
                self.transport = transport

            def pauseProducing(self):
                self.is_paused = True
                pauses.append(len(waiting))

            def resumeProducing(self):
                self.is_paused = False
                while waiting and not self.is_paused:
                    self.transport.write(waiting.pop())
                if not waiting:
                    self.transport.unregisterProducer()
                    self.transport.loseConnection()

        class Streaming(GameProtocol):
            def lineReceived(self, line):
                verifyObject(ITCPTransport, self.transport)
                verifyObject(IConsumer, self.transport)
                self.sendLine(b"first")
                producer = Producer(self.transport)
                self.transport.registerProducer(producer, True)
                producer.resumeProducing()

        received = await self.received_from(Streaming)
        self.assertEqual(received, b"first\n" + b"".join(parts))
        self.assertGreater(pauses[0], 150)

    async def test_a_file_is_sent_whole(self):
        content = bytes(range(256)) * 4000

        class Sending(GameProtocol):
            async def lineReceived(self, line):
                await FileSender().beginFileTransfer(BytesIO(content), self.transport)
                self.hang_up()

        self.assertEqual(await self.received_from(Sending), content)

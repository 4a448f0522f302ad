"""A connection is let go at its end, whatever its protocol has done."""

from twisted_games.protocols import GameProtocol
from twisted_games.test.harness import Peer, WorldCase


class Tap:
    def __init__(self, transport):
        self._transport = transport

    def __getattr__(self, name):
        return getattr(self._transport, name)


class BrokenProducer:
    def pauseProducing(self):
        pass

    def resumeProducing(self):
        raise ZeroDivisionError

    stopProducing = resumeProducing


class Producing(GameProtocol):
    def connectionMade(self):
        self.transport.registerProducer(BrokenProducer(), True)


class EndingTests(WorldCase):
    def assertLetGoAfterADrop(self, protocol):
        world = self.world()
        Peer(world, world.service.factory(protocol)).drop()
        self.assertEqual(len(world.service.connections.open), 0)
        self.assertEqual(world.service.session_count, 0)

    def test_if_it_has_wrapped_its_transport(self):
        class Tapped(GameProtocol):
            def connectionMade(self):
                self.transport = Tap(self.transport)

        self.assertLetGoAfterADrop(Tapped)

    def test_if_its_class_was_given_another_connection_lost(self):
        class Patched(GameProtocol):
            pass

        calls = []
        self.assertLetGoAfterADrop(Patched)
        Patched.connectionLost = lambda protocol, reason: calls.append(reason)
        self.assertLetGoAfterADrop(Patched)
        self.assertEqual(len(calls), 1)

    def test_if_its_producer_fails_to_stop(self):
        self.assertLetGoAfterADrop(Producing)
        self.assertEqual(len(self.flushLoggedErrors(ZeroDivisionError)), 1)

    def test_a_producer_that_fails_to_resume_closes_its_connection(self):
        world = self.world()
        peer = Peer(world, world.service.factory(Producing))
        outlet = peer.transport.producer
        outlet.pauseProducing()
        peer.protocol.sendLine(b"more")
        outlet.resumeProducing()
        world.turn()
        self.assertTrue(peer.closed)
        self.assertTrue(self.flushLoggedErrors(ZeroDivisionError))

"""A closed connection is freed at once, and leaves nothing to the collector."""

import gc
import socket
from types import SimpleNamespace

import pytest
from twisted.internet import tcp
from twisted.internet.protocol import connectionDone
from twisted.internet.testing import MemoryReactor
from twisted.protocols.haproxy import proxyEndpoint

from tests import raw_ssh
from tests.memory_web import Visitor, socket_from
from twisted_games.test.harness import World
from twisted_games.transports import host_key
from twisted_games.transports.limits import ConnectionLimits, LimitingFactory
from twisted_games.transports.ssh import SSHFactory
from twisted_games.transports.web import WebFactory


@pytest.fixture
def world():
    made = World()
    yield made
    made.crash()


def left_to_the_collector(visit):
    """The classes of ours that only the collector frees, after one visit."""
    gc.collect()
    gc.disable()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        visit()
        gc.collect()
        classes = {type(garbage) for garbage in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.enable()
    return {one for one in classes if one.__module__.startswith("twisted_games")}


def limited(world, factory, proxied=False):
    return LimitingFactory(ConnectionLimits(world.reactor, 0, 0), "", factory, proxied)


def drop(world, transport):
    """As on one of Twisted's own transports, which lets go of both."""
    protocol = transport.protocol
    transport.protocol = None
    transport.producer = None
    protocol.connectionLost(connectionDone)
    world.turn()


@pytest.mark.parametrize("last_line", [b"PING\n", b"QUIT\n"])
@pytest.mark.parametrize("header", [b"", b"PROXY TCP4 192.0.2.7 127.0.0.1 1 2\r\n"])
def test_tcp(world, header, last_line):
    factory = limited(world, world.service.factory(), proxied=bool(header))
    if header:
        endpoint = proxyEndpoint(SimpleNamespace(listen=lambda made: made))
        factory = endpoint.listen(factory)

    def visit():
        ours, theirs = socket.socketpair()
        protocol = factory.buildProtocol(None)
        peer = ("192.0.2.1", 1)
        port = SimpleNamespace(_realPortNumber=1)
        transport = tcp.Server(ours, protocol, peer, port, 1, MemoryReactor())
        protocol.makeConnection(transport)
        with theirs:
            theirs.sendall(header + b"JSON\n" + last_line)
            transport.doRead()
            world.turn()
            transport.doWrite()
            assert b'"hello"' in theirs.recv(65536)
        transport.connectionLost(connectionDone)
        world.turn()

    assert left_to_the_collector(visit) == set()
    assert world.service.session_count == 0


@pytest.mark.parametrize("last_line", ["PING", "QUIT"])
def test_websocket(world, last_line):
    site = WebFactory(world.service.resource(), world.service.scheduler)
    factory = limited(world, site)

    def visit():
        ann = Visitor(world, factory, socket_from("192.0.2.1"))
        ann.write(bytes([0x81, 0x84, 0, 0, 0, 0]) + last_line.encode())
        drop(world, ann.socket)

    assert left_to_the_collector(visit) == set()
    assert world.service.session_count == 0


@pytest.mark.parametrize("keys", [b"PING\r", b"QUIT\r"])
def test_ssh(world, keys, tmp_path, monkeypatch):
    key = host_key.load(str(tmp_path / "key"))
    factory = SSHFactory(world.service.scheduler, world.service.factory(), key)
    factory.doStart()
    transports = []

    def sendall(data):
        transports[0].protocol.dataReceived(data)
        world.turn()

    def recv(size):
        data = transports[0].value()
        transports[0].clear()
        return data

    wire = SimpleNamespace(sendall=sendall, recv=recv)
    monkeypatch.setattr(raw_ssh.socket, "create_connection", lambda *args: wire)

    def visit():
        transport = socket_from("192.0.2.1")
        transport.protocol = factory.buildProtocol(transport.getPeer())
        transport.protocol.makeConnection(transport)
        transports.append(transport)
        client = raw_ssh.RawSSH(port=None)
        client.type(keys)
        client.flush()
        drop(world, transports.pop())

    assert left_to_the_collector(visit) == set()
    assert world.service.session_count == 0

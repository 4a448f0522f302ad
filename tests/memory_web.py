"""A browser's WebSocket to a site in memory, from any address."""

import json

from twisted.internet.address import IPv4Address, IPv6Address, UNIXAddress
from twisted.internet.interfaces import ISSLTransport
from twisted.internet.testing import StringTransport
from wsproto import ConnectionType, WSConnection
from wsproto import events as ws
from zope.interface import alsoProvides


def socket_from(host, tls=False):
    """A transport whose peer is that IP address, or with "unix" a Unix socket."""
    if host == "unix":
        peer = UNIXAddress(None)
    elif ":" in host:
        peer = IPv6Address("TCP", host, 1234)
    else:
        peer = IPv4Address("TCP", host, 1234)
    socket = StringTransport(peerAddress=peer)
    if tls:
        alsoProvides(socket, ISSLTransport)
        socket.setTcpNoDelay = lambda enabled: None  # A Site calls it on TCP.
    return socket


class Visitor:
    """`hello` is the server's greeting, unless `status` says that it was refused."""

    def __init__(self, world, factory, socket, headers=(), preamble=b""):
        self._world = world
        self._wire = WSConnection(ConnectionType.CLIENT)
        self.socket = socket
        socket.protocol = factory.buildProtocol(socket.getPeer())
        socket.protocol.makeConnection(socket)
        encoded = [(name.encode(), value.encode()) for name, value in headers]
        request = self._wire.send(ws.Request("games", "/ws", extra_headers=encoded))
        answer = self.write(preamble + request)
        self.status = int(answer.split()[1])
        if self.status == 101:
            self._wire.receive_data(answer)
            list(self._wire.events())
            [self.hello] = self.send("JSON")

    def write(self, data):
        """Send bytes, and return those that come back."""
        self.socket.protocol.dataReceived(data)
        self._world.turn()
        answer = self.socket.value()
        self.socket.clear()
        return answer

    def send(self, message):
        """Send text or bytes as one message, and return the events that follow."""
        kind = ws.TextMessage if isinstance(message, str) else ws.BytesMessage
        self._wire.receive_data(self.write(self._wire.send(kind(message))))
        return [json.loads(event.data) for event in self._wire.events()]

    def drop(self):
        self.socket.protocol.connectionLost()
        self._world.turn()

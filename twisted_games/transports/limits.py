"""
Limits on connections, for each address and in all, the same on every port.

A `LimitingFactory` puts a `_Gate` between each socket and its protocol. The gate counts
the connection, and turns it away with one line if it is over a limit.

A connection counts towards the total from its start. It counts against an address as
soon as the player's own is known:

- at once, if the player is the socket's peer;
- with the first bytes after the header, on a PROXY protocol port;
- when it becomes a WebSocket, if the peer is a trusted HTTP proxy. Until then it may
  carry the requests of many players, and counts against nobody. Each request is
  refused if its own player's address is at the limit.
"""

import os
from collections import Counter
from collections.abc import Callable
from typing import Any

from twisted.internet.interfaces import (
    IAddress,
    IDelayedCall,
    IHalfCloseableProtocol,
    IProtocol,
    IProtocolNegotiationFactory,
    IReactorTime,
    ISSLTransport,
)
from twisted.internet.protocol import Factory, connectionDone
from twisted.protocols.policies import ProtocolWrapper
from twisted.python.failure import Failure
from twisted.web.http_headers import Headers
from zope.interface import Attribute, Interface, alsoProvides, implementer

from twisted_games.addresses import address_key, peer_of
from twisted_games.events import Refused
from twisted_games.transports.proxies import TrustedProxies
from twisted_games.transports.sockets import layers_of

#: A client that is turned away has this long to read why, and to hang up.
_LINGER_SECONDS = 5
#: No more clients than this get that time at once, since each holds a descriptor.
_MOST_LINGERING = 16


class ISpeaksFirst(Interface):
    """A factory whose protocols write as soon as they connect, as in SSH."""

    greeting: bytes = Attribute("What they write. Its `turn_away` begins with it too.")


class ConnectionLimits:
    """Counts the open connections of all ports. A limit of 0 means no limit."""

    def __init__(
        self,
        clock: IReactorTime,
        most: int,
        most_per_address: int,
        descriptors: int = 0,
    ) -> None:
        self.clock = clock
        #: The reactor cannot watch a descriptor with this number, or a higher.
        self.descriptors = descriptors
        #: The open connections by their way in, such as "tcp" or "web".
        self.by_way: Counter[str] = Counter()
        #: How many clients have been turned away, and how many of them are still here.
        self.turned_away = 0
        self.lingering = 0
        self._by_address: Counter[str] = Counter()
        self._most = most
        self._most_per_address = most_per_address

    def can_watch(self, transport: Any) -> bool:
        """Whether the reactor is able to watch this transport's descriptor."""
        # On Windows the limit is on their count, and not on their numbers.
        is_limited = self.descriptors and os.name == "posix"
        return not is_limited or transport.fileno() < self.descriptors

    def enter(self, way: str, transport: Any) -> None:
        """Count a new connection towards the total, or raise Refused."""
        if 0 < self._most <= self.by_way.total() or not self.can_watch(transport):
            raise Refused("server_full", "The server is full. Try again later.")
        self.by_way[way] += 1

    def check_address(self, peer: IAddress) -> None:
        """Raise Refused if the peer's address may have no further connection."""
        if 0 < self._most_per_address <= self._by_address[address_key(peer_of(peer))]:
            raise Refused("server_full", "Too many connections from your address.")

    def count_address(self, peer: IAddress) -> str:
        """Count a connection against its address and return that, or raise Refused."""
        self.check_address(peer)
        address = address_key(peer_of(peer))
        if address:
            self._by_address[address] += 1
        return address

    def leave(self, way: str, address: str | None) -> None:
        """Stop counting a connection. `address` is what `count_address` returned."""
        self.by_way[way] -= 1
        if address:
            self._by_address[address] -= 1
            if not self._by_address[address]:
                del self._by_address[address]


@implementer(IProtocolNegotiationFactory)
class LimitingFactory(Factory[Any]):
    """
    Passes the connections that are within the limits on to the factory `wrapped`.

    The others are sent what `wrapped.turn_away(refusal)` returns.
    """

    noisy = False

    def __init__(
        self,
        limits: ConnectionLimits,
        way: str,
        wrapped: Any,
        proxied: bool,
        http_proxies: TrustedProxies | None = None,
    ) -> None:
        self.limits = limits
        self.way = way
        self.wrapped = wrapped
        #: Whether each connection begins with a PROXY protocol header.
        self.proxied = proxied
        self.http_proxies = http_proxies

    def acceptableProtocols(self) -> list[bytes]:
        """TLS asks this for ALPN. A browser's handshake fails without a match."""
        if IProtocolNegotiationFactory.providedBy(self.wrapped):
            return list(self.wrapped.acceptableProtocols())
        return []

    def logPrefix(self) -> str:
        """Name the port in Twisted's log."""
        return f"Listener ({self.way})"

    def startFactory(self) -> None:
        """Start the wrapped factory too."""
        self.wrapped.doStart()

    def stopFactory(self) -> None:
        """Stop the wrapped factory too."""
        self.wrapped.doStop()

    def buildProtocol(self, addr: IAddress | None) -> "_Gate":
        """Make a gate, which builds the real protocol if it lets the client in."""
        return _Gate(self)


@implementer(IProtocol, IHalfCloseableProtocol)
class _Gate:
    """
    A socket's protocol, which counts the connection and passes its input on.

    The real protocol writes straight to the socket. Once the connection is counted,
    `dataReceived` is the real protocol's own method, so the gate costs a move nothing.
    """

    __slots__ = (
        "_address",
        "_factory",
        "_is_counted",
        "_linger_timer",
        "dataReceived",
        "protocol",
        "transport",
    )

    def __init__(self, factory: LimitingFactory) -> None:
        self.dataReceived: Callable[[bytes], None] = self._first_data_received
        #: The real protocol, or None if the client was turned away or has gone.
        self.protocol: Any = None
        self._factory = factory
        self._is_counted = False
        #: What it counts against: "" for nobody, and None until its peer is known.
        self._address: str | None = None
        self._linger_timer: IDelayedCall | None = None

    def makeConnection(self, transport: Any) -> None:
        self.transport = transport
        self.connectionMade()

    def connectionMade(self) -> None:
        factory = self._factory
        transport = self.transport
        try:
            factory.limits.enter(factory.way, transport)
            self._is_counted = True
            if factory.proxied:
                self._ask_for_half_close()
            else:
                self._count_peer()
        except Refused as refusal:
            self._turn_away(refusal)
            return
        self.protocol = factory.wrapped.buildProtocol(transport.getPeer())
        self.protocol.makeConnection(transport)
        if not factory.proxied:
            self.pass_input_to(self.protocol)

    def pass_input_to(self, protocol: Any) -> None:
        self.protocol = protocol
        self.dataReceived = protocol.dataReceived

    def _ask_for_half_close(self) -> None:
        """Twisted's PROXY wrapper would take a half-close for the end."""
        wrapper: Any = self.transport
        if isinstance(self.transport, ProtocolWrapper):
            alsoProvides(wrapper, IHalfCloseableProtocol)
            wrapper.readConnectionLost = self.readConnectionLost

    # Counting against an address

    def _count_peer(self) -> None:
        peer = self.transport.getPeer()
        proxies = self._factory.http_proxies
        if proxies is not None and proxies.trusts(peer):
            self._address = ""
        else:
            self._address = self._factory.limits.count_address(peer)

    def _first_data_received(self, data: bytes) -> None:
        """On a PROXY protocol port, the header has now been read and names the peer."""
        try:
            self._count_peer()
        except Refused as refusal:
            protocol = self.protocol
            self.protocol = None
            protocol.connectionLost(connectionDone)  # So that it writes no more.
            wrapped = self._factory.wrapped
            greeting = wrapped.greeting if ISpeaksFirst.providedBy(wrapped) else b""
            self._turn_away(refusal, already_sent=greeting)
        else:
            self.pass_input_to(self.protocol)
            self.dataReceived(data)

    def admit_request(self, headers: Headers) -> None:
        proxies = self._factory.http_proxies
        if self._address or proxies is None:
            return
        limits = self._factory.limits
        try:
            limits.check_address(proxies.client_of(self.transport, headers).address)
        except Refused:
            limits.turned_away += 1
            raise

    def count_client(self, address: IAddress) -> None:
        if not self._address:
            self._address = self._factory.limits.count_address(address)

    # The end

    def _turn_away(self, refusal: Refused, already_sent: bytes = b"") -> None:
        limits = self._factory.limits
        transport = self.transport
        self.dataReceived = _ignore
        limits.turned_away += 1
        farewell = self._factory.wrapped.turn_away(refusal)
        transport.write(farewell.removeprefix(already_sent))
        transport.unregisterProducer()
        if not limits.can_watch(transport):
            _close_without_reactor(transport)
            return

        limits.lingering += 1
        self._linger_timer = limits.clock.callLater(
            _LINGER_SECONDS, transport.abortConnection
        )
        if ISSLTransport.providedBy(transport) or limits.lingering > _MOST_LINGERING:
            transport.loseConnection()
        else:
            # A full close would reset a client that is still writing, and it would
            # never read why.
            transport.loseWriteConnection()

    def readConnectionLost(self) -> None:
        has_begun = self._address is not None
        if has_begun and IHalfCloseableProtocol.providedBy(self.protocol):
            self.protocol.readConnectionLost()
        else:
            self.transport.unregisterProducer()
            self.transport.loseConnection()

    def writeConnectionLost(self) -> None:
        """Do nothing, and wait for the client that was turned away to hang up."""

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        limits = self._factory.limits
        if self._linger_timer is not None:
            limits.lingering -= 1
            if self._linger_timer.active():
                self._linger_timer.cancel()
        if self._is_counted:
            limits.leave(self._factory.way, self._address)

        protocol = self.protocol
        self.protocol = None
        self.transport = None
        self.dataReceived = _ignore
        if protocol is not None:
            protocol.connectionLost(reason)


def _ignore(data: bytes) -> None:
    pass


def _close_without_reactor(transport: Any) -> None:
    """Send what was written and close, as the reactor would if it could watch."""
    *_, socket = layers_of(transport)
    socket.loseConnection()
    socket.doWrite()
    socket.stopWriting()
    socket.connectionLost(connectionDone)


# For the web port. A program's own `Site` has no gates, and so no limits.


def admit_request(transport: Any, headers: Headers) -> None:
    """Raise Refused if a proxy's request is from an address that is at its limit."""
    gate = _protocol_of(transport)
    if isinstance(gate, _Gate):
        gate.admit_request(headers)


def count_client(transport: Any, address: IAddress) -> None:
    """Count a proxy's connection against the client whose request was just admitted."""
    gate = _protocol_of(transport)
    if isinstance(gate, _Gate):
        gate.count_client(address)


def switch_protocol(transport: Any, build: Callable[[], object]) -> None:
    """End the transport's protocol, and put what `build` returns in its place."""
    current = _protocol_of(transport)
    old = current.protocol if isinstance(current, _Gate) else current
    old.connectionLost(connectionDone)
    transport.unregisterProducer()
    transport.resumeProducing()

    if isinstance(current, _Gate):
        current.pass_input_to(build())
    elif isinstance(transport, ProtocolWrapper):
        transport.wrappedProtocol = build()  # type: ignore[assignment]
    else:
        transport.protocol = build()


def _protocol_of(transport: Any) -> Any:
    """Return what the transport gives its input to. A test's transport may not say."""
    if isinstance(transport, ProtocolWrapper):
        return transport.wrappedProtocol
    return getattr(transport, "protocol", None)

"""
Limits on connections, for each address and in all, the same on every way in.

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
from zope.interface import alsoProvides, implementer

from twisted_games.addresses import peer_of, subscriber
from twisted_games.events import Refused
from twisted_games.transports.proxies import TrustedProxies

#: How many who were turned away may take their time to hang up, and how long.
_LINGERING, _LINGER_SECONDS = 16, 5


class ConnectionLimits:
    """Counts the open connections. A limit of 0 is none."""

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
        self.lingering = 0
        self.by_way: Counter[str] = Counter()
        self.turned_away = 0
        self._by_host: Counter[str] = Counter()
        self._most = most
        self._most_per_address = most_per_address

    def can_watch(self, transport: Any) -> bool:
        # On Windows the limit is on their count, and not on their numbers.
        limited = self.descriptors and os.name == "posix"
        return not limited or transport.fileno() < self.descriptors

    def enter(self, way: str, transport: Any) -> None:
        if 0 < self._most <= self.by_way.total() or not self.can_watch(transport):
            raise Refused("server_full", "The server is full. Try again later.")
        self.by_way[way] += 1

    def require_room(self, peer: IAddress) -> None:
        if 0 < self._most_per_address <= self._by_host[subscriber(peer_of(peer))]:
            raise Refused("server_full", "Too many connections from your address.")

    def locate(self, peer: IAddress) -> str:
        self.require_room(peer)
        host = subscriber(peer_of(peer))
        if host:
            self._by_host[host] += 1
        return host

    def leave(self, way: str, host: str | None) -> None:
        self.by_way[way] -= 1
        if host:
            self._by_host[host] -= 1
            if not self._by_host[host]:
                del self._by_host[host]


@implementer(IProtocolNegotiationFactory)
class LimitingFactory(Factory[Any]):
    """Passes connections within the limits to `wrapped`, which has `turn_away`."""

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
        return f"Listener ({self.way})"

    def startFactory(self) -> None:
        self.wrapped.doStart()

    def stopFactory(self) -> None:
        self.wrapped.doStop()

    def buildProtocol(self, addr: IAddress | None) -> Any:
        return _Limited(self)


@implementer(IProtocol, IHalfCloseableProtocol)
class _Limited:
    """Stands between a transport and its protocol, on the way in only."""

    __slots__ = (
        "_counted",
        "_factory",
        "_host",
        "_lingering",
        "dataReceived",
        "inner",
        "transport",
    )

    def __init__(self, factory: LimitingFactory) -> None:
        self._factory = factory
        self.inner: Any = None
        self._counted = False
        self.dataReceived: Callable[[bytes], Any] = self._locate
        #: What it counts against: "" for nobody, and None until its peer is known.
        self._host: str | None = None
        self._lingering: IDelayedCall | None = None

    def makeConnection(self, transport: Any) -> None:
        self.transport = transport
        self.connectionMade()

    def connectionMade(self) -> None:
        factory, transport = self._factory, self.transport
        try:
            factory.limits.enter(factory.way, transport)
            self._counted = True
            if factory.proxied:
                _pass_half_close(transport, self)
            else:
                self._count_peer()
        except Refused as refusal:
            self._turn_away(refusal)
        else:
            self.inner = factory.wrapped.buildProtocol(transport.getPeer())
            self.inner.makeConnection(transport)
            if not factory.proxied:
                self.stand_aside()

    def _count_peer(self) -> None:
        peer = self.transport.getPeer()
        proxies = self._factory.http_proxies
        if proxies is not None and proxies.trusts(peer):
            self._host = ""
        else:
            self._host = self._factory.limits.locate(peer)

    def admit_request(self, headers: Headers) -> None:
        limits, proxies = self._factory.limits, self._factory.http_proxies
        if self._host or proxies is None:
            return
        try:
            limits.require_room(proxies.client_of(self.transport, headers).address)
        except Refused:
            limits.turned_away += 1
            raise

    def count_client(self, address: IAddress) -> None:
        if not self._host:
            self._host = self._factory.limits.locate(address)

    def stand_aside(self) -> None:
        """Let bytes go straight to the protocol."""
        self.dataReceived = self.inner.dataReceived

    def _locate(self, data: bytes) -> None:
        """Behind a proxy, the peer is known only once its header has been read."""
        try:
            self._count_peer()
        except Refused as refusal:
            inner, self.inner = self.inner, None
            inner.connectionLost(connectionDone)  # So that it writes no more.
            self._turn_away(refusal, getattr(self._factory.wrapped, "greeting", b""))
        else:
            self.stand_aside()
            self.dataReceived(data)

    def _turn_away(self, refusal: Refused, already_sent: bytes = b"") -> None:
        limits, transport = self._factory.limits, self.transport
        self.dataReceived = _ignore
        limits.turned_away += 1
        transport.write(
            self._factory.wrapped.turn_away(refusal).removeprefix(already_sent)
        )
        transport.unregisterProducer()
        if not limits.can_watch(transport):
            _close_at_once(transport)
            return
        limits.lingering += 1
        self._lingering = limits.clock.callLater(
            _LINGER_SECONDS, transport.abortConnection
        )
        if ISSLTransport.providedBy(transport) or limits.lingering > _LINGERING:
            transport.loseConnection()
        else:
            # To close on a client that is still writing would reset it, unread.
            transport.loseWriteConnection()

    def readConnectionLost(self) -> None:
        if self._host is not None and IHalfCloseableProtocol.providedBy(self.inner):
            self.inner.readConnectionLost()
        else:
            self.transport.unregisterProducer()
            self.transport.loseConnection()

    def writeConnectionLost(self) -> None:
        """The server never closes only its own half."""

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        inner, self.inner, self.dataReceived = self.inner, None, _ignore
        if self._lingering is not None:
            self._factory.limits.lingering -= 1
            if self._lingering.active():
                self._lingering.cancel()
        if self._counted:
            self._factory.limits.leave(self._factory.way, self._host)
        if inner is not None:
            inner.connectionLost(reason)


def _ignore(data: bytes) -> None:
    pass


def admit_request(transport: Any, headers: Headers) -> None:
    """Raise Refused if a proxy's request is from an address that is at its limit."""
    if limited := _limits_on(transport):
        limited.admit_request(headers)


def count_client(transport: Any, address: IAddress) -> None:
    """Count a proxy's connection against the client whose request was just admitted."""
    if limited := _limits_on(transport):
        limited.count_client(address)


def _limits_on(transport: Any) -> _Limited | None:
    """An embedder's own Site has none."""
    name = "wrappedProtocol" if isinstance(transport, ProtocolWrapper) else "protocol"
    protocol = getattr(transport, name, None)
    return protocol if isinstance(protocol, _Limited) else None


def switch_protocol(transport: Any, make: Callable[[], Any]) -> None:
    """End the transport's protocol, and give it another, within the same limits."""
    owner, name = transport, "protocol"
    if isinstance(transport, ProtocolWrapper):
        name = "wrappedProtocol"
    if isinstance(getattr(owner, name), _Limited):
        owner, name = getattr(owner, name), "inner"
    getattr(owner, name).connectionLost(connectionDone)
    transport.unregisterProducer()
    transport.resumeProducing()
    setattr(owner, name, make())
    if owner is not transport:
        owner.stand_aside()


def _close_at_once(transport: Any) -> None:
    """Do what the reactor would, if it could watch this socket."""
    while isinstance(transport, ProtocolWrapper):
        transport = transport.transport
    transport.loseConnection()
    transport.doWrite()
    transport.stopWriting()
    transport.connectionLost(connectionDone)


def _pass_half_close(wrapper: Any, limited: _Limited) -> None:
    """Twisted's PROXY wrapper would take a half-close for the end."""
    if isinstance(wrapper, ProtocolWrapper):
        alsoProvides(wrapper, IHalfCloseableProtocol)
        wrapper.readConnectionLost = limited.readConnectionLost  # type: ignore[attr-defined]

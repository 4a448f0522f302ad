"""Limits for each address and for the whole server, the same on every way in."""

import resource
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_network
from typing import Any

from twisted.internet.interfaces import (
    IAddress,
    IHalfCloseableProtocol,
    IReactorTime,
    ISSLTransport,
)
from twisted.internet.protocol import Factory, Protocol, connectionDone
from twisted.protocols.policies import ProtocolWrapper
from twisted.python.failure import Failure
from zope.interface import alsoProvides, implementer

from twisted_games.events import Refusal
from twisted_games.protocols.connection import host_of
from twisted_games.server.express import ExpressLane

MOST_MISSES = 60

# For the store, the log, the listeners, and telling others that the server is full.
_SPARE_DESCRIPTORS = 48


def raise_file_limit() -> int:
    """Raise the soft file limit, and return how many connections it allows."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports no hard limit, and then refuses large values.
    for wanted in (hard, 1 << 20, 1 << 16, 10240):
        with suppress(ValueError, OSError):
            if wanted > 0:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                break
    return max(1, resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _SPARE_DESCRIPTORS)


def _subscriber(host: str) -> str:
    """What counts as one address: in IPv6 everyone has a whole /64."""
    with suppress(ValueError):
        if ":" in host:
            return str(ip_network(f"{host.partition('%')[0]}/64", strict=False))
    return host


class Misses:
    """Counts each address's look-ups of codes and tokens that found nothing."""

    def __init__(self, clock: IReactorTime) -> None:
        self._clock = clock
        self._minutes: dict[str, tuple[float, int]] = {}

    def look_up(self, host: str, find: Callable[[str], Any], key: str) -> Any:
        host, now = _subscriber(host), self._clock.seconds()
        end, misses = self._minutes.get(host, (now, 0))
        if end <= now:
            end, misses = now + 60, 0
        if misses >= MOST_MISSES:
            raise Refusal("too_fast", "Too many unknown codes. Try again in a minute.")
        found = find(key)
        if found is None:
            self._minutes[host] = (end, misses + 1)
        return found

    def forget_old(self) -> None:
        now = self._clock.seconds()
        self._minutes = {h: m for h, m in self._minutes.items() if m[0] > now}


class Gate:
    """Counts the open connections. A limit of 0 is none."""

    def __init__(self, clock: IReactorTime, most: int, most_per_address: int) -> None:
        self.clock = clock
        self.by_way: Counter[str] = Counter()
        self.turned_away = 0
        self._by_host: Counter[str] = Counter()
        self._most = most
        self._most_per_address = most_per_address

    def enter(self, way: str) -> None:
        if 0 < self._most <= self.by_way.total():
            raise Refusal("server_full", "The server is full. Try again later.")
        self.by_way[way] += 1

    def locate(self, peer: IAddress) -> str:
        host = _subscriber(host_of(peer))
        if host:
            if 0 < self._most_per_address <= self._by_host[host]:
                raise Refusal("server_full", "Too many connections from your address.")
            self._by_host[host] += 1
        return host

    def leave(self, way: str, host: str | None) -> None:
        self.by_way[way] -= 1
        if host:
            self._by_host[host] -= 1
            if not self._by_host[host]:
                del self._by_host[host]


class Door(Factory[Any]):
    """Lets connections through the gate to `factory`, which has `turn_away`."""

    noisy = False

    def __init__(
        self,
        gate: Gate,
        way: str,
        factory: Any,
        proxied: bool = False,
        lane: ExpressLane | None = None,
    ) -> None:
        self.lane = lane
        self.gate, self.way, self.factory, self.proxied = gate, way, factory, proxied

    def logPrefix(self) -> str:
        return f"Listener ({self.way})"

    def startFactory(self) -> None:
        self.factory.doStart()

    def stopFactory(self) -> None:
        self.factory.doStop()

    def buildProtocol(self, addr: IAddress | None) -> Protocol:
        return _Guest(self)


@implementer(IHalfCloseableProtocol)
class _Guest(Protocol):
    """Stands between a transport and its protocol, on the way in only."""

    transport: Any

    def __init__(self, door: Door) -> None:
        self._door = door
        self._inner: Any = None
        self._counted = self._refused = False
        self._host: str | None = None

    def connectionMade(self) -> None:
        door, transport = self._door, self.transport
        if host_of(transport.getPeer()):  # A Unix socket has neither option.
            with suppress(OSError):
                transport.setTcpNoDelay(True)
                transport.setTcpKeepAlive(True)
        try:
            door.gate.enter(door.way)
            self._counted = True
            if door.proxied:
                _pass_half_close(transport, self)
            else:
                self._host = door.gate.locate(transport.getPeer())
        except Refusal as refusal:
            self._turn_away(refusal)
        else:
            self._inner = door.factory.buildProtocol(transport.getPeer())
            if door.lane is not None:
                door.lane.admit(transport, self._inner.dataReceived)
            self._inner.makeConnection(transport)

    def dataReceived(self, data: bytes) -> None:
        if self._host is not None:
            self._inner.dataReceived(data)
        elif not self._refused:
            # Behind a proxy, the peer is known only once its header has been read.
            try:
                self._host = self._door.gate.locate(self.transport.getPeer())
            except Refusal as refusal:
                self._turn_away(refusal)
            else:
                self._inner.dataReceived(data)

    def _turn_away(self, refusal: Refusal) -> None:
        door, transport = self._door, self.transport
        self._refused = True
        door.gate.turned_away += 1
        transport.write(door.factory.turn_away(refusal))
        transport.unregisterProducer()
        transport.loseConnection()
        if ISSLTransport.providedBy(transport):
            # The line waits for a handshake, which may never come.
            door.gate.clock.callLater(5, transport.abortConnection)

    def readConnectionLost(self) -> None:
        if self._host is not None and IHalfCloseableProtocol.providedBy(self._inner):
            self._inner.readConnectionLost()
        else:
            self.transport.unregisterProducer()
            self.transport.loseConnection()

    def writeConnectionLost(self) -> None:
        """The server never closes only its own half."""

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        inner, self._inner = self._inner, None
        if self._counted:
            self._door.gate.leave(self._door.way, self._host)
        if inner is not None:
            inner.connectionLost(reason)


def _pass_half_close(wrapper: Any, guest: _Guest) -> None:
    """Twisted's PROXY wrapper would take a half-close for the end."""
    if isinstance(wrapper, ProtocolWrapper):
        alsoProvides(wrapper, IHalfCloseableProtocol)
        wrapper.readConnectionLost = guest.readConnectionLost  # type: ignore[attr-defined]

"""
Who is at the far end of an HTTP request that may have come through reverse proxies.

Each proxy appends the address of its own peer to X-Forwarded-For, and says in
X-Forwarded-Proto how that peer reached it. Anyone can send these headers, so an entry
is only as good as whoever wrote it. The last one was written by the socket's peer,
the one before it by the address in the last one, and so on.

So the list is read backwards, for as long as the writer is a trusted proxy:

    X-Forwarded-For: 198.51.100.1, 192.0.2.7, 10.0.0.2      peer: 127.0.0.1
                     not read      the client  trusted             trusted

If every address is trusted, the client is the first. An entry that is no address ends
the reading, because nothing says who wrote those before it. The client then goes by
the address of the proxy that wrote that entry.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any

from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IAddress
from twisted.web.http_headers import Headers

from twisted_games.addresses import is_local, parse_host, peer_of
from twisted_games.transports.security import is_protected, is_secure

NETWORK_WANTED = "an IP address or a network, such as 10.0.0.5 or 10.0.0.0/24"

_IN_BRACKETS = re.compile(r"\[(.*)\](?::[0-9]+)?").fullmatch
_WITH_A_PORT = re.compile(r"([^:]*):[0-9]+").fullmatch
_MAPPED_PREFIX_BITS = 96


@dataclass(frozen=True, slots=True)
class Client:
    """The far end of a connection."""

    address: IAddress
    #: Whether the whole way from there may carry a password.
    is_secure: bool

    @classmethod
    def at_the_end_of(cls, socket: Any) -> "Client":
        return cls(socket.getPeer(), is_secure(socket))


def parse_network(text: str) -> IPv4Network | IPv6Network:
    """Raise ValueError also for 10.0.0.5/8, which may be meant as one address."""
    network = ip_network(text)
    if isinstance(network, IPv6Network) and network.network_address.ipv4_mapped:
        bits = network.prefixlen - _MAPPED_PREFIX_BITS
        return IPv4Network((network.network_address.ipv4_mapped, bits))
    return network


class TrustedProxies:
    """Loopback, Unix sockets, and the addresses in `networks`."""

    def __init__(self, networks: Iterable[str] = ()) -> None:
        self._networks = []
        for text in networks:
            try:
                self._networks.append(parse_network(str(text)))
            except ValueError:
                message = f"a trusted proxy must be {NETWORK_WANTED}, not {text!r}"
                raise ValueError(message) from None

    def trusts(self, address: IAddress) -> bool:
        peer = peer_of(address)
        if peer is None or is_local(peer):
            return True
        host = parse_host(peer[0])
        return host is not None and any(host in network for network in self._networks)

    def client_of(self, socket: Any, headers: Headers) -> Client:
        """Who sent a request that arrived on `socket` with these headers."""
        entries = _list_in(headers, b"x-forwarded-for")
        schemes = _list_in(headers, b"x-forwarded-proto")
        if not ((entries or schemes) and self.trusts(socket.getPeer())):
            return Client.at_the_end_of(socket)

        # From the socket's peer back to the client, or as far as it is known.
        route = [socket.getPeer()]
        is_complete = bool(entries)
        while entries and self.trusts(route[-1]):
            address = _parse_entry(entries.pop())
            if address is None:
                is_complete = False
                break
            route.append(address)

        if is_complete and all(is_local(peer_of(address)) for address in route):
            return Client(route[-1], is_secure=True)
        if not schemes:
            return Client(route[-1], is_protected(socket))
        # Most proxies replace this header. If they append, the client's own word
        # may come before theirs.
        proxies = max(1, len(route) - 1)
        scheme = schemes[-proxies:][0]
        return Client(route[-1], is_secure=scheme.lower() in ("https", "wss"))


def _list_in(headers: Headers, name: bytes) -> list[str]:
    """The items of a header. One that is repeated is one list (RFC 9110, 5.3)."""
    text = b",".join(headers.getRawHeaders(name, [])).decode("latin-1")
    return [item.strip() for item in text.split(",") if item.strip()]


def _parse_entry(entry: str) -> IAddress | None:
    """An address, which may come with a port and, in IPv6, brackets and a zone."""
    if found := _IN_BRACKETS(entry) or _WITH_A_PORT(entry):
        entry = found[1]
    host = parse_host(entry)
    if host is None:
        return None
    if host.version == 4:
        return IPv4Address("TCP", str(host), 0)
    return IPv6Address("TCP", str(host), 0)

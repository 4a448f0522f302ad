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

from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IAddress
from twisted.web.http_headers import Headers

from twisted_games.addresses import is_local, parse_host, peer_of
from twisted_games.transports.security import is_protected, is_secure
from twisted_games.transports.sockets import Socket

#: For error messages: what `parse_network` takes.
NETWORK_WANTED = "an IP address or a network, such as 10.0.0.5 or 10.0.0.0/24"

_IN_BRACKETS = re.compile(r"\[(.*)\](?::[0-9]+)?").fullmatch
_WITH_A_PORT = re.compile(r"([^:]*):[0-9]+").fullmatch
#: An IPv4 address that is mapped into IPv6 follows a prefix of this many bits.
_MAPPED_PREFIX_BITS = 96


@dataclass(frozen=True, slots=True)
class Client:
    """The far end of a connection."""

    address: IAddress
    #: Whether the whole way from there may carry a password.
    is_secure: bool

    @classmethod
    def at_the_end_of(cls, socket: Socket) -> "Client":
        """Return the socket's own peer, for when no proxy is in between."""
        return cls(socket.getPeer(), is_secure(socket))


def parse_network(text: str) -> IPv4Network | IPv6Network:
    """
    Parse an IP address or a network, or raise ValueError.

    10.0.0.5/8 is an error, because it may be meant as one address or as millions.
    """
    network = ip_network(text)
    if isinstance(network, IPv6Network) and network.network_address.ipv4_mapped:
        bits = network.prefixlen - _MAPPED_PREFIX_BITS
        return IPv4Network((network.network_address.ipv4_mapped, bits))
    return network


class TrustedProxies:
    """The peers whose headers are believed: loopback, Unix sockets and `networks`."""

    def __init__(self, networks: Iterable[str] = ()) -> None:
        self._networks = []
        for text in networks:
            try:
                self._networks.append(parse_network(str(text)))
            except ValueError:
                message = f"a trusted proxy must be {NETWORK_WANTED}, not {text!r}"
                raise ValueError(message) from None

    def trusts(self, address: IAddress) -> bool:
        """Whether a peer at `address` is believed about whom it forwards."""
        peer = peer_of(address)
        if peer is None or is_local(peer):
            return True
        text, _ = peer
        host = parse_host(text)
        return host is not None and any(host in network for network in self._networks)

    def client_of(self, socket: Socket, headers: Headers) -> Client:
        """Find who sent a request that arrived on `socket` with these headers."""
        entries = _list_in(headers, b"x-forwarded-for")
        schemes = _list_in(headers, b"x-forwarded-proto")
        is_forwarded = bool(entries or schemes)
        if not is_forwarded or not self.trusts(socket.getPeer()):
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
        # The scheme that counts is from the proxy that met the client. Most proxies
        # replace this header. If they append to it, the client may have written the
        # first entries, so only as many are read as there are proxies.
        proxies = max(1, len(route) - 1)
        scheme = schemes[-proxies:][0]
        return Client(route[-1], is_secure=scheme.lower() in ("https", "wss"))


def _list_in(headers: Headers, name: bytes) -> list[str]:
    """The items of a header. One that is repeated is one list (RFC 9110, 5.3)."""
    text = b",".join(headers.getRawHeaders(name, [])).decode("latin-1")
    return [item.strip() for item in text.split(",") if item.strip()]


def _parse_entry(entry: str) -> IAddress | None:
    """Parse an address, which may come with a port, brackets and an IPv6 zone."""
    found = _IN_BRACKETS(entry) or _WITH_A_PORT(entry)
    if found:
        entry = found[1]
    host = parse_host(entry)
    if host is None:
        return None
    if host.version == 4:
        return IPv4Address("TCP", str(host), 0)
    return IPv6Address("TCP", str(host), 0)

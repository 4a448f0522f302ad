"""Players' network addresses, in the forms that the limits and the lists use."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

#: An IP address and a port.
Peer = tuple[str, int]


def peer_of(address: object) -> Peer | None:
    """
    Return the host and port of one of Twisted's addresses, or None if it has no host.

    A dual-stack port reports an IPv4 peer as ::ffff:192.0.2.1, which becomes 192.0.2.1.
    """
    # IAddress promises no attribute, and each kind of endpoint has its own class.
    host = getattr(address, "host", "")
    text = host.decode() if isinstance(host, bytes) else str(host)
    if not text:
        return None
    if ":" in text:
        with suppress(ValueError):
            text = str(IPv6Address(text).ipv4_mapped or text)
    return text, getattr(address, "port", 0)


def parse_host(text: str) -> IPv4Address | IPv6Address | None:
    """Parse an IP address, without any zone or mapping into IPv6, or return None."""
    try:
        host = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    if isinstance(host, IPv6Address):
        return host.ipv4_mapped or host
    return host


def is_local(peer: Peer | None) -> bool:
    """Whether `peer` is on loopback, or has no host at all, as on a Unix socket."""
    if peer is None:
        return True
    text, _ = peer
    host = parse_host(text)
    return host is not None and host.is_loopback


def address_key(peer: Peer | None) -> str:
    """
    Return what counts as one address in a limit, or "" if there is no peer.

    In IPv4 it is the host. In IPv6 it is the /64 network, since everyone has one.
    """
    if peer is None:
        return ""
    host, _ = peer
    return _network(host) if ":" in host else host


@lru_cache(4096)
def _network(host: str) -> str:
    without_zone = host.partition("%")[0]
    try:
        return str(ip_network(f"{without_zone}/64", strict=False))
    except ValueError:
        return host

"""Where a player is calling from."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

#: An IP address and a port.
Peer = tuple[str, int]


def peer_of(address: object) -> Peer | None:
    """The host and port of one of Twisted's addresses, if it has them."""
    host = getattr(address, "host", "")
    text = host.decode() if isinstance(host, bytes) else str(host)
    if ":" in text:
        with suppress(ValueError):
            text = str(IPv6Address(text).ipv4_mapped or text)
    return (text, getattr(address, "port", 0)) if text else None


def parse_host(text: str) -> IPv4Address | IPv6Address | None:
    """An IP address, without its zone, and in IPv4 if it is one mapped into IPv6."""
    try:
        host = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    if isinstance(host, IPv6Address):
        return host.ipv4_mapped or host
    return host


def is_local(peer: Peer | None) -> bool:
    """Whether it is on loopback, or has no host at all, as on a Unix socket."""
    if peer is None:
        return True
    host = parse_host(peer[0])
    return host is not None and host.is_loopback


def subscriber(peer: Peer | None) -> str:
    """What counts as one address in a limit: in IPv6 everyone has a whole /64."""
    host = peer[0] if peer else ""
    return _network(host) if ":" in host else host


@lru_cache(4096)
def _network(host: str) -> str:
    with suppress(ValueError):
        return str(ip_network(f"{host.partition('%')[0]}/64", strict=False))
    return host

"""Where a player is calling from."""

from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network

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


def is_remote(peer: Peer | None) -> bool:
    """Whether it is known, and not this machine's, as a proxy's would be."""
    with suppress(ValueError):
        return peer is not None and not ip_address(peer[0]).is_loopback
    return False


def subscriber(peer: Peer | None) -> str:
    """What counts as one address in a limit: in IPv6 everyone has a whole /64."""
    host = peer[0] if peer else ""
    return _network(host) if ":" in host else host


@lru_cache(4096)
def _network(host: str) -> str:
    with suppress(ValueError):
        return str(ip_network(f"{host.partition('%')[0]}/64", strict=False))
    return host

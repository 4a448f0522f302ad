"""Opening ports, at once and with a plain reason when that fails."""

import os
import socket
import sys
from contextlib import closing, suppress
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

from twisted.internet.endpoints import serverFromString
from twisted.internet.error import CannotListenError
from twisted.protocols.haproxy import proxyEndpoint
from twisted.python.failure import Failure

from twisted_games.tap.options import Port

_BACKLOG = 4096
_PROXY_PREFIX = "haproxy:"
# For the store, the log, the listeners, and telling others that the server is full.
_SPARE_DESCRIPTORS = 48
_EXTRAS = {
    "web": ["wsproto"],
    "ssh": ["cryptography", "bcrypt"],
    "tls": ["OpenSSL", "service_identity"],
}


class CannotStart(Exception):
    """The message is one line that says why."""


def raise_file_limit() -> int:
    """Raise the soft file limit. Returns the connections that it allows, or 0."""
    try:
        import resource
    except ImportError:  # Windows has no such limit.
        return 0
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports no hard limit, and then refuses large values.
    for wanted in (hard, 1 << 20, 1 << 16, 10240):
        with suppress(ValueError, OSError):
            if wanted > 0:
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                break
    return max(1, resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _SPARE_DESCRIPTORS)


def watchable(reactor: Any) -> int:
    """How many descriptors the reactor can watch, or 0 for any number."""
    if type(reactor).__name__ != "SelectReactor":
        return 0
    return 512 if sys.platform == "win32" else 1024


def most_connections(asked: int | None, reactor: Any) -> int:
    """The limit on connections, or 0 for none."""
    allowed = raise_file_limit()
    limits = [allowed if asked is None else asked]
    if descriptors := watchable(reactor):
        limits.append(descriptors - _SPARE_DESCRIPTORS)
    return min(filter(None, limits), default=0)


def adopt_lock(listener: Any) -> None:
    """A Unix socket's lock is a link to a pid, which a daemon's fork has changed."""
    if (lock := getattr(listener, "lockFile", None)) is not None:
        fresh = f"{os.fsdecode(lock.name)}.{os.getpid()}"
        os.symlink(str(os.getpid()), fresh)
        os.replace(fresh, lock.name)


def require_extra(extra: str, wanted_by: str) -> None:
    if not all(find_spec(module) for module in _EXTRAS[extra]):
        raise CannotStart(
            f"{wanted_by} needs an extra: pip install 'twisted_games[{extra}]'"
        )


def is_tls(port: Port) -> bool:
    description = str(port).lower().removeprefix(_PROXY_PREFIX)
    return description.startswith(("ssl:", "tls:"))


def is_proxied(port: Port) -> bool:
    return isinstance(port, str) and port.lower().startswith(_PROXY_PREFIX)


def listen(reactor: Any, port: Port, interface: str | None, factory: Any) -> Any:
    """Listen now, and return the IListeningPort."""
    if is_tls(port):
        require_extra("tls", "a TLS endpoint")
    try:
        if isinstance(port, int):
            listener = _listen_on_number(reactor, port, interface, factory)
        else:
            listener = _listen_on_endpoint(reactor, port, factory)
    except Exception as error:  # Each kind of endpoint has errors of its own.
        cause = error.socketError if isinstance(error, CannotListenError) else error
        reason = getattr(cause, "strerror", None) or cause
        reason = str(reason).partition(" (while attempting")[0]
        if filename := getattr(cause, "filename", None):
            reason = f"{reason}: {filename}"
        place = f"{interface}:{port}" if interface and isinstance(port, int) else port
        raise CannotStart(
            f"cannot listen on {'port ' * isinstance(place, int)}{place}: {reason}"
        ) from None
    return listener


def _listen_on_number(
    reactor: Any,
    port: int,
    interface: str | None,
    factory: Any,
    backlog: int = _BACKLOG,
) -> Any:
    """With no interface, listen on all of them, in IPv4 and in IPv6."""
    with closing(_bind(interface, port, backlog)) as bound:
        return reactor.adoptStreamPort(bound.fileno(), bound.family, factory)


def _bind(interface: str | None, port: int, backlog: int) -> socket.socket:
    if interface:
        found = socket.getaddrinfo(interface, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0])  # IPv4 first.
    else:
        family = socket.AF_INET6 if socket.has_dualstack_ipv6() else socket.AF_INET
        address = ("", port)
    bound = socket.create_server(
        address,
        family=family,
        backlog=backlog,
        dualstack_ipv6=not interface and family == socket.AF_INET6,
    )
    bound.setblocking(False)
    return bound


class _TLSReactor:
    """
    What a TLS endpoint takes for its reactor, so that we choose what lies beneath TLS.

    Twisted's own `ssl:` listens on IPv4 alone. Its `haproxy:ssl:` looks for the PROXY
    header inside TLS, although proxies send that header before the handshake.
    """

    def __init__(self, reactor: Any, proxied: bool) -> None:
        self._reactor = reactor
        self._proxied = proxied

    def listenSSL(
        self, port: int, factory: Any, contextFactory: Any, backlog: int, interface: str
    ) -> Any:
        from twisted.protocols.tls import TLSMemoryBIOFactory  # It needs an extra.

        tls = TLSMemoryBIOFactory(contextFactory, False, factory)
        return self.listenTCP(port, tls, backlog, interface)

    def listenTCP(self, port: int, factory: Any, backlog: int, interface: str) -> Any:
        if self._proxied:
            factory = _behind_a_proxy_header(factory)
        if interface:
            return self._reactor.listenTCP(port, factory, backlog, interface)
        return _listen_on_number(self._reactor, port, None, factory, backlog)


def _behind_a_proxy_header(factory: Any) -> Any:
    """Twisted's wrapping factory has no public name, but its endpoint hands one on."""
    binds_nothing: Any = SimpleNamespace(listen=lambda wrapping: wrapping)
    return proxyEndpoint(binds_nothing).listen(factory)


def _endpoint(reactor: Any, description: str) -> Any:
    if not is_tls(description):
        return serverFromString(reactor, description)
    proxied = is_proxied(description)
    if proxied:
        description = description[len(_PROXY_PREFIX) :]
    return serverFromString(_TLSReactor(reactor, proxied), description)


def _listen_on_endpoint(reactor: Any, description: str, factory: Any) -> Any:
    results: list[Any] = []
    _endpoint(reactor, description).listen(factory).addBoth(results.append)
    if not results:
        raise ValueError("this kind of endpoint does not listen at once")
    if isinstance(results[0], Failure):
        results[0].raiseException()
    if (lock := getattr(results[0], "lockFile", None)) is not None:
        # twistd may yet change its folder, and these are removed at the end.
        lock.name = os.path.abspath(lock.name)
        results[0]._bindPath = lock.name.removesuffix(b".lock")
    if "backlog=" not in description and hasattr(results[0], "socket"):
        results[0].socket.listen(_BACKLOG)
    return results[0]


def place_of(listener: Any) -> tuple[str, int | None]:
    """A listener's host and port, or the path of a Unix socket and None."""
    address = listener.getHost()
    if not hasattr(address, "port"):
        return f"unix:{address.name.decode(errors='replace')}", None
    host = "0.0.0.0" if address.host == "::" else address.host
    return f"[{host}]" if ":" in host else host, address.port

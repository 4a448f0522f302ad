"""
Opens a server's ports, and finds how many connections the process can hold.

Twisted's own service for an endpoint listens only when it starts. If the port is taken,
it logs a traceback and runs on with no listener. `listen` binds at once instead, before
twistd forks, so that a failure can be one line and an exit status.

A port is a number or an endpoint description. These differ from Twisted's in a few
ways. A number, or a TLS port with no interface, listens on IPv6 as well as IPv4. The
backlog is long enough for a crowd that reconnects at once. And `haproxy:ssl:` reads the
PROXY header before the TLS handshake, which is where proxies send it.
"""

import os
import socket
import sys
from contextlib import closing, suppress
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from twisted.internet.endpoints import serverFromString
from twisted.internet.error import CannotListenError
from twisted.internet.interfaces import (
    IListeningPort,
    IOpenSSLContextFactory,
    IProtocolFactory,
    IStreamServerEndpoint,
)
from twisted.internet.posixbase import PosixReactorBase
from twisted.protocols.haproxy import proxyEndpoint
from twisted.python.failure import Failure

#: A number, or a Twisted endpoint description.
Port = int | str

ALL_ADDRESSES = "0.0.0.0"

_BACKLOG = 4096
_PROXY_PREFIX = "haproxy:"
#: For the store, the log, the listeners, and telling others that the server is full.
_SPARE_DESCRIPTORS = 48
#: The modules that each of this package's optional extras installs.
_EXTRAS = {
    "web": ["wsproto"],
    "ssh": ["cryptography", "bcrypt"],
    "tls": ["OpenSSL", "service_identity"],
}


class CannotStart(Exception):
    """The server cannot start. The message is one line that says why."""


def require_extra(extra: str, wanted_by: str) -> None:
    """Raise CannotStart, with the command that installs it, if an extra is missing."""
    if not all(find_spec(module) for module in _EXTRAS[extra]):
        raise CannotStart(
            f"{wanted_by} needs an extra: pip install 'twisted_games[{extra}]'"
        )


# How many connections


def raise_file_limit() -> int:
    """Raise the limit on open files. Return the connections it allows, or 0 for any."""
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
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return max(1, soft - _SPARE_DESCRIPTORS)


def most_descriptors(reactor: PosixReactorBase) -> int:
    """How many descriptors the reactor can watch, or 0 for any number."""
    if type(reactor).__name__ != "SelectReactor":
        return 0
    return 512 if sys.platform == "win32" else 1024


def most_connections(asked: int | None, reactor: PosixReactorBase) -> int:
    """
    Raise the file limit, and return the limit on connections, or 0 for none.

    That is what the host has `asked` for, or else what the file limit allows. It is
    never more than the reactor can watch.
    """
    allowed = raise_file_limit()
    limit = allowed if asked is None else asked
    descriptors = most_descriptors(reactor)
    if not descriptors:
        return limit
    watchable = descriptors - _SPARE_DESCRIPTORS
    return min(limit, watchable) if limit else watchable


# Listening


def is_tls(port: Port) -> bool:
    """Whether this server does TLS on the port, with or without a proxy before it."""
    description = str(port).lower().removeprefix(_PROXY_PREFIX)
    return description.startswith(("ssl:", "tls:"))


def is_proxied(port: Port) -> bool:
    """Whether each connection to the port begins with a PROXY protocol header."""
    return isinstance(port, str) and port.lower().startswith(_PROXY_PREFIX)


def listen(
    reactor: PosixReactorBase,
    port: Port,
    interface: str | None,
    factory: IProtocolFactory,
) -> IListeningPort:
    """Listen now, or raise CannotStart. Only a number uses `interface`."""
    if is_tls(port):
        require_extra("tls", "a TLS endpoint")
    try:
        if isinstance(port, int):
            return _listen_on_number(reactor, port, interface, factory)
        return _listen_on_endpoint(reactor, port, factory)
    except Exception as error:  # Each kind of endpoint has errors of its own.
        place = port
        if isinstance(port, int):
            place = f"{interface}:{port}" if interface else f"port {port}"
        raise CannotStart(f"cannot listen on {place}: {_reason(error)}") from None


def _reason(error: Exception) -> str:
    """The system's own words, such as "Address already in use", with no wrapping."""
    cause = error.socketError if isinstance(error, CannotListenError) else error
    reason = str(getattr(cause, "strerror", None) or cause)
    reason = reason.partition(" (while attempting")[0]
    filename = getattr(cause, "filename", None)
    return f"{reason}: {filename}" if filename else reason


def _listen_on_number(
    reactor: PosixReactorBase,
    port: int,
    interface: str | None,
    factory: IProtocolFactory,
    backlog: int = _BACKLOG,
) -> IListeningPort:
    """With no interface, listen on all of them, in IPv4 and in IPv6."""
    is_dual_stack = not interface and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if is_dual_stack else socket.AF_INET
    address: tuple[Any, ...] = ("", port)
    if interface:
        found = socket.getaddrinfo(interface, port, type=socket.SOCK_STREAM)
        in_ipv4 = socket.AF_INET in [family for family, *_ in found]
        family = socket.AF_INET if in_ipv4 else socket.AF_INET6
        address = next(address for kind, *_, address in found if kind == family)
    bound = socket.create_server(
        address, family=family, backlog=backlog, dualstack_ipv6=is_dual_stack
    )
    with closing(bound):  # The reactor makes its own copy of the descriptor.
        bound.setblocking(False)
        listener: IListeningPort = reactor.adoptStreamPort(
            bound.fileno(), family, factory
        )
    return listener


def _listen_on_endpoint(
    reactor: PosixReactorBase, description: str, factory: IProtocolFactory
) -> IListeningPort:
    outcomes: list[IListeningPort | Failure] = []
    _endpoint(reactor, description).listen(factory).addBoth(outcomes.append)
    if not outcomes:
        raise ValueError("this kind of endpoint does not listen at once")
    [listener] = outcomes
    if isinstance(listener, Failure):
        listener.raiseException()
    _make_paths_absolute(listener)
    if "backlog=" not in description and hasattr(listener, "socket"):
        listener.socket.listen(_BACKLOG)
    return listener


def _endpoint(reactor: PosixReactorBase, description: str) -> IStreamServerEndpoint:
    listening_with: PosixReactorBase | _TLSReactor = reactor
    if is_tls(description):
        listening_with = _TLSReactor(reactor, is_proxied(description))
        if is_proxied(description):
            description = description[len(_PROXY_PREFIX) :]
    endpoint: IStreamServerEndpoint = serverFromString(listening_with, description)
    return endpoint


class _TLSReactor:
    """
    Stands in for the reactor of a TLS endpoint, to choose what lies beneath TLS.

    The endpoint reads the certificates, and then calls one of these two methods.
    """

    def __init__(self, reactor: PosixReactorBase, proxied: bool) -> None:
        self._reactor = reactor
        self._proxied = proxied

    def listenSSL(
        self,
        port: int,
        factory: IProtocolFactory,
        contextFactory: IOpenSSLContextFactory,
        backlog: int,
        interface: str,
    ) -> IListeningPort:
        from twisted.protocols.tls import TLSMemoryBIOFactory  # It needs an extra.

        tls = TLSMemoryBIOFactory(contextFactory, False, factory)
        return self.listenTCP(port, tls, backlog, interface)

    def listenTCP(
        self, port: int, factory: IProtocolFactory, backlog: int, interface: str
    ) -> IListeningPort:
        if self._proxied:
            factory = _behind_a_proxy_header(factory)
        if not interface:
            return _listen_on_number(self._reactor, port, None, factory, backlog)
        listener: IListeningPort = self._reactor.listenTCP(
            port, factory, backlog, interface
        )
        return listener


def _behind_a_proxy_header(factory: IProtocolFactory) -> IProtocolFactory:
    """
    Wrap `factory` in Twisted's factory for the PROXY protocol.

    That class has no public name. But `proxyEndpoint` makes one and gives it to another
    endpoint's `listen`, so it is given an endpoint that just returns the factory.
    """
    returns_its_factory: Any = SimpleNamespace(listen=lambda wrapping: wrapping)
    return cast(IProtocolFactory, proxyEndpoint(returns_its_factory).listen(factory))


class Place(NamedTuple):
    """Where a listener listens: a host and a port, or the path of a Unix socket."""

    host: str = ""
    port: int = 0
    path: str | None = None

    @classmethod
    def of(cls, listener: IListeningPort) -> "Place":
        """All addresses are given as 0.0.0.0, whether or not they include IPv6."""
        address: Any = listener.getHost()
        if not hasattr(address, "port"):
            return cls(path=address.name.decode(errors="replace"))
        host = ALL_ADDRESSES if address.host == "::" else address.host
        return cls(host, address.port)

    def __str__(self) -> str:
        if self.path is not None:
            return f"unix:{self.path}"
        if ":" in self.host:
            return f"[{self.host}]:{self.port}"
        return f"{self.host}:{self.port}"


# A Unix socket is bound before twistd forks and changes to its --rundir. These two
# functions let its file and its lock outlast both.


def _make_paths_absolute(listener: IListeningPort) -> None:
    """Have a Unix socket's files removed at the end, whatever the folder is by then."""
    lock = getattr(listener, "lockFile", None)
    if lock is not None:
        lock.name = os.path.abspath(lock.name)
        # This name is private to Twisted. Binding to an absolute path would not need
        # it, but a socket's path may have only about 100 bytes.
        listener._bindPath = lock.name.removesuffix(b".lock")  # type: ignore[attr-defined]


def adopt_lock(listener: IListeningPort) -> None:
    """Point a Unix socket's lock, which is a link to a process id, at this process."""
    lock = getattr(listener, "lockFile", None)
    if lock is not None:
        replacement = f"{os.fsdecode(lock.name)}.{os.getpid()}"
        os.symlink(str(os.getpid()), replacement)
        os.replace(replacement, lock.name)

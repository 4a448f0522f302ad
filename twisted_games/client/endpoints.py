"""The endpoint for a host and a port, with failures that a player can understand."""

import asyncio
import os
import socket
import ssl
from typing import cast

from twisted.internet import error
from twisted.internet.address import HostnameAddress
from twisted.internet.defer import CancelledError, Deferred
from twisted.internet.endpoints import HostnameEndpoint
from twisted.internet.interfaces import (
    IProtocol,
    IProtocolFactory,
    IReactorTime,
    IStreamClientEndpoint,
    ITransport,
)
from twisted.internet.protocol import connectionDone
from zope.interface import implementer

from twisted_games.client.link import Failed

_CONNECT_SECONDS = 10


def tls_context(ca: str | None) -> ssl.SSLContext:
    """
    Make a context that verifies a server against the file `ca`. Raises Failed.

    With None, it trusts the system's certificate authorities.
    """
    try:
        return ssl.create_default_context(cafile=ca)
    except ssl.SSLError:
        raise Failed(f"{ca} holds no certificate in PEM form.") from None
    except OSError as problem:
        raise Failed(f"Cannot read {ca}: {problem.strerror}.") from None


@implementer(IStreamClientEndpoint)
class ServerEndpoint:
    """A server's address, with or without TLS. It needs the reactor of `loop.run`."""

    def __init__(
        self,
        reactor: IReactorTime,
        host: str,
        port: int,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self._reactor = reactor
        self._host = host
        self._port = port
        self._tls = tls

    def connect(self, protocolFactory: IProtocolFactory) -> Deferred[IProtocol]:
        """Connect a new protocol, or fail with a Failed that says why in one line."""
        return Deferred.fromCoroutine(self._connect(protocolFactory))

    async def _connect(self, factory: IProtocolFactory) -> IProtocol:
        try:
            if self._tls is None:
                return await self._connect_plainly(factory)
            return await self._connect_with_tls(factory)
        except (CancelledError, asyncio.CancelledError):
            raise CancelledError from None
        except Exception as problem:  # Twisted, asyncio and idna each have their own.
            address = f"{self._host}:{self._port}"
            raise Failed(f"Cannot connect to {address}: {_cause(problem)}.") from None

    async def _connect_plainly(self, factory: IProtocolFactory) -> IProtocol:
        endpoint = HostnameEndpoint(
            self._reactor, self._host, self._port, _CONNECT_SECONDS
        )
        protocol: IProtocol = await endpoint.connect(factory)
        return protocol

    async def _connect_with_tls(self, factory: IProtocolFactory) -> IProtocol:
        """Use asyncio's TLS, since Twisted's needs packages that a client may lack."""
        address = HostnameAddress(self._host.encode(), self._port)

        def build_adapter() -> _Adapter:
            return _Adapter(cast(IProtocol, factory.buildProtocol(address)))

        connecting = asyncio.get_running_loop().create_connection(
            build_adapter, self._host, self._port, ssl=self._tls
        )
        task = asyncio.ensure_future(asyncio.wait_for(connecting, _CONNECT_SECONDS))
        _, adapter = await Deferred.fromFuture(task)
        return adapter.protocol


class _Adapter(asyncio.Protocol):
    """An asyncio protocol that serves as the transport of a Twisted protocol."""

    def __init__(self, protocol: IProtocol) -> None:
        self.protocol = protocol

    # What asyncio calls

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.socket = transport.get_extra_info("socket")
        self.protocol.makeConnection(cast(ITransport, self))

    def data_received(self, data: bytes) -> None:
        self.protocol.dataReceived(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.protocol.connectionLost(connectionDone)

    # What the Twisted protocol uses

    disconnecting = False

    def write(self, data: bytes) -> None:
        self._transport.write(data)

    def loseConnection(self) -> None:
        self.disconnecting = True
        self._transport.close()

    def abortConnection(self) -> None:
        self.disconnecting = True
        self._transport.abort()


def _cause(problem: Exception) -> str:
    """Return a few plain words for why a connection could not be made."""
    if isinstance(problem, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({problem.verify_message.rstrip('.')})"
    if isinstance(problem, ssl.SSLError):
        return "it does not speak TLS"
    if isinstance(problem, socket.gaierror | error.DNSLookupError | ValueError):
        return "no such host"
    if isinstance(problem, error.ConnectError) and problem.osError:
        return os.strerror(problem.osError)
    if isinstance(problem, OSError) and (problem.errno or problem.args):
        # With several addresses to try, asyncio gives no one errno.
        return os.strerror(problem.errno) if problem.errno else "Connection refused"
    return "no answer"

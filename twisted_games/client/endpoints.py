"""The endpoint for a host and a port as people give them."""

import asyncio
import os
import socket
import ssl
from typing import Any

from twisted.internet import error
from twisted.internet.defer import CancelledError, Deferred
from twisted.internet.endpoints import HostnameEndpoint
from twisted.internet.interfaces import IStreamClientEndpoint
from twisted.internet.protocol import connectionDone
from zope.interface import implementer

from twisted_games.client.link import Failed

_PATIENCE = 10


def tls_context(ca: str | None) -> ssl.SSLContext:
    """Verifies the server against the file `ca`, or the system's authorities."""
    try:
        return ssl.create_default_context(cafile=ca)
    except ssl.SSLError:
        raise Failed(f"{ca} holds no certificate in PEM form.") from None
    except OSError as problem:
        raise Failed(f"Cannot read {ca}: {problem.strerror}.") from None


@implementer(IStreamClientEndpoint)
class ServerEndpoint:
    """It needs the asyncio reactor. If it cannot connect, it raises Failed."""

    def __init__(
        self, reactor: Any, host: str, port: int, tls: ssl.SSLContext | None = None
    ) -> None:
        self._reactor, self._host, self._port, self._tls = reactor, host, port, tls

    def connect(self, protocolFactory: Any) -> Deferred[Any]:
        return Deferred.fromCoroutine(self._connect(protocolFactory))

    async def _connect(self, factory: Any) -> Any:
        host, port = self._host, self._port
        try:
            if self._tls is None:
                endpoint = HostnameEndpoint(self._reactor, host, port, _PATIENCE)
                return await endpoint.connect(factory)
            # Twisted's own TLS needs an extra, which a client does not have to have.
            making = asyncio.get_running_loop().create_connection(
                lambda: _Adapter(factory.buildProtocol(None)), host, port, ssl=self._tls
            )
            made = asyncio.ensure_future(asyncio.wait_for(making, _PATIENCE))
            return (await Deferred.fromFuture(made))[1].protocol
        except (CancelledError, asyncio.CancelledError):
            raise CancelledError from None
        except Exception as problem:  # Twisted, asyncio and idna each have their own.
            raise Failed(
                f"Cannot connect to {host}:{port}: {_cause(problem)}."
            ) from None


class _Adapter(asyncio.Protocol):
    """An asyncio protocol that is a Twisted protocol's transport."""

    disconnecting = False

    def __init__(self, protocol: Any) -> None:
        self.protocol = protocol

    def connection_made(self, transport: Any) -> None:
        self.write, self.loseConnection = transport.write, transport.close
        self.abortConnection = transport.abort
        self.socket = transport.get_extra_info("socket")
        self.protocol.makeConnection(self)

    def data_received(self, data: bytes) -> None:
        self.protocol.dataReceived(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.protocol.connectionLost(connectionDone)


def _cause(problem: Exception) -> str:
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

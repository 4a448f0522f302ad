"""The server's end: lines over TCP or TLS."""

import asyncio
import os
import socket
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress

from twisted_games.client.dialogue import Failed

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
#: Makes a connection, or raises ConnectionError with a sentence.
Dial = Callable[[], Awaitable[Streams]]

#: A replay is one line.
LONGEST_LINE = 64 << 20
_PATIENCE = 10


def tls_context(ca: str | None) -> ssl.SSLContext:
    """Verifies the server against the file `ca`, or the system's authorities."""
    try:
        return ssl.create_default_context(cafile=ca)
    except ssl.SSLError:
        raise Failed(f"{ca} holds no certificate in PEM form.") from None
    except OSError as error:
        raise Failed(f"Cannot read {ca}: {error.strerror}.") from None


def dialler(host: str, port: int, tls: ssl.SSLContext | None = None) -> Dial:
    async def dial() -> Streams:
        try:
            reader, writer = await asyncio.wait_for(
                asyncio.open_connection(host, port, ssl=tls, limit=LONGEST_LINE),
                _PATIENCE,
            )
        except (OSError, UnicodeError, asyncio.TimeoutError) as error:
            cause = _cause(error)
            raise ConnectionError(
                f"Cannot connect to {host}:{port}: {cause}."
            ) from None
        _notice_silence(writer.get_extra_info("socket"))
        return reader, writer

    return dial


def _cause(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message.rstrip('.')})"
    if isinstance(error, ssl.SSLError):
        return "it does not speak TLS"
    if isinstance(error, socket.gaierror | UnicodeError):
        return "no such host"
    if isinstance(error, OSError) and (error.errno or error.args):
        # With several addresses to try, asyncio gives no one errno.
        return os.strerror(error.errno) if error.errno else "Connection refused"
    return "no answer"


def _notice_silence(connection: socket.socket) -> None:
    """Find out within half a minute if the network has gone without a word."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in (("TCP_KEEPIDLE", 10), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 3)):
        with suppress(AttributeError, OSError):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


async def read_line(reader: asyncio.StreamReader) -> bytes | None:
    """The next line without its ending, or None if the connection is lost."""
    try:
        line = await reader.readline()
    except (OSError, ValueError):
        return None
    return line.rstrip(b"\r\n") if line else None

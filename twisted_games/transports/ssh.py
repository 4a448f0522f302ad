"""
The SSH port, on which a player's shell is the native protocol.

Conch has a class for each layer of SSH, and each has a subclass here or next door:

- `_Transport` encrypts. Ours also limits what a client can cost before it logs in.
- `Login`, in `ssh_login.py`, decides who may come in.
- `_Channels` opens channels. Ours opens one `Shell`, of `ssh_shell.py`, and no other.
"""

import struct
import warnings
from typing import Any

from twisted.conch.error import ConchError
from twisted.conch.ssh import connection, factory, keys, transport
from twisted.conch.ssh.common import NS
from twisted.cred.portal import Portal
from twisted.internet.interfaces import IAddress
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure
from zope.interface import implementer

from twisted_games.events import Refused
from twisted_games.interfaces import IGameFactory
from twisted_games.scheduler import Scheduler
from twisted_games.transports.intake import Intake
from twisted_games.transports.keepalive import Keepalive
from twisted_games.transports.limits import ISpeaksFirst
from twisted_games.transports.ssh_login import SILENT, Login
from twisted_games.transports.ssh_shell import Shell

#: How long a client may take from connecting to having a shell.
LOGIN_SECONDS = 30
#: The most bytes of input that a client may have on their way.
_WINDOW = 8192
#: The most packets that may wait for the end of a key exchange.
_MOST_HELD_PACKETS = 1000

# Conch asks whether each key is a DSA key, and cryptography warns of that.
warnings.filterwarnings("ignore", "DSA is deprecated", module=r"twisted\.conch")


def _without_sha1(algorithms: list[bytes]) -> list[bytes]:
    """The name ssh-rsa means a signature with SHA-1. The key may still be RSA."""
    return [name for name in algorithms if b"sha1" not in name and name != b"ssh-rsa"]


class _Transport(transport.SSHServerTransport):
    """One SSH connection. It is also the producer that its socket pauses."""

    _log = SILENT
    factory: Any
    transport: Any
    service: Any
    shell: Shell | None = None
    #: Whether the socket's buffer is full. No input is parsed meanwhile.
    is_full = False

    supportedCiphers = [b"aes256-ctr", b"aes192-ctr", b"aes128-ctr"]
    supportedMACs = [b"hmac-sha2-512", b"hmac-sha2-256"]
    # Conch inflates a packet to any size, and does so before a login.
    supportedCompressions = [b"none"]

    def connectionMade(self) -> None:
        clock = self.factory.scheduler.clock
        self.login_timer = clock.callLater(
            LOGIN_SECONDS, self.transport.abortConnection
        )
        self._keepalive = Keepalive(clock, self._ping, self.transport.abortConnection)
        self._intake = Intake(
            self.transport,
            self.factory.scheduler,
            self._parse,
            lambda: not self.is_full,
        )
        self.transport.registerProducer(self, True)
        super().connectionMade()  # type: ignore[no-untyped-call]

    def connectionLost(self, reason: Failure | None = connectionDone) -> None:
        if self.login_timer.active():
            self.login_timer.cancel()
        self._keepalive.stop()
        self._intake.stop()
        super().connectionLost(reason)
        if self.shell is not None:
            self.shell.closed()
        # These refer back to this object, and would leave it to the collector.
        self.shell = None
        self.service = None

    def _ping(self) -> None:
        if self.shell is None:
            self._keepalive.heard()  # Until there is a shell, the login's timer runs.
            return
        answer = self.shell.conn.sendGlobalRequest(
            b"keepalive@openssh.com", b"", wantReply=True
        )
        answer.addErrback(lambda refusal: None)  # Even a refusal is a sign of life.

    def dataReceived(self, data: bytes) -> None:
        self._keepalive.heard()
        self._intake.feed(data)

    def _parse(self, data: bytes) -> None:
        try:
            super().dataReceived(data)  # type: ignore[no-untyped-call]
        except Exception:  # Conch trusts packets to be well formed.
            self._intake.stop()
            self.transport.abortConnection()

    def sendPacket(self, messageType: int, payload: bytes) -> None:
        # Conch holds packets back for as long as a client drags out a key exchange.
        if len(self._blockedByKeyExchange or ()) > _MOST_HELD_PACKETS:
            self.transport.abortConnection()
        else:
            super().sendPacket(messageType, payload)  # type: ignore[no-untyped-call]

    def pauseProducing(self) -> None:
        self._set_full(True)

    def resumeProducing(self) -> None:
        self._keepalive.heard()
        self._set_full(False)
        self._intake.resume()

    def stopProducing(self) -> None:
        """The connection is being lost, which `connectionLost` deals with."""

    def _set_full(self, is_full: bool) -> None:
        self.is_full = is_full
        if self.shell is not None:
            self.shell.regulate_output()


class _Channels(connection.SSHConnection):
    """Grants one shell, and refuses all else, such as forwarded ports."""

    _log = SILENT
    transport: Any

    def getChannel(
        self, channelType: bytes, windowSize: int, maxPacket: int, data: bytes
    ) -> Shell:
        is_first_shell = channelType == b"session" and self.transport.shell is None
        if not is_first_shell or maxPacket == 0:
            raise ConchError(
                "only one shell", connection.OPEN_ADMINISTRATIVELY_PROHIBITED
            )
        shell = Shell(
            localWindow=_WINDOW,
            remoteWindow=windowSize,
            remoteMaxPacket=maxPacket,
            conn=self,
        )
        self.transport.shell = shell
        return shell

    def gotGlobalRequest(self, requestType: bytes, data: bytes) -> bool:
        return False

    def adjustWindow(self, channel: Shell, bytesToAdd: int) -> None:
        # Input is paused by giving the client no more window.
        if channel.wants_input:
            super().adjustWindow(channel, bytesToAdd)  # type: ignore[no-untyped-call]


@implementer(ISpeaksFirst)
class SSHFactory(factory.SSHFactory):
    """Serves SSH with the host key `key`. Each shell gets a protocol from `lines`."""

    _log = SILENT
    noisy = False
    protocol = _Transport
    greeting = _Transport.ourVersionString + b"\r\n"
    services = {b"ssh-userauth": Login, b"ssh-connection": _Channels}

    def __init__(
        self, scheduler: Scheduler, lines: IGameFactory, key: keys.Key
    ) -> None:
        self.scheduler = scheduler
        self.reactor = scheduler.clock
        self.lines = lines
        # Conch requires a portal, but `Login` never asks it anything.
        self.portal = Portal(None)  # type: ignore[arg-type]
        self.privateKeys = {key.sshType(): key}
        self.publicKeys = {key.sshType(): key.public()}

    def buildProtocol(self, addr: IAddress | None) -> transport.SSHServerTransport:
        """Make a connection that offers no algorithm with SHA-1."""
        # Conch chooses these two lists here, by the host key and by what it can do.
        ssh = super().buildProtocol(addr)
        ssh.supportedKeyExchanges = _without_sha1(ssh.supportedKeyExchanges)
        ssh.supportedPublicKeys = _without_sha1(ssh.supportedPublicKeys)
        return ssh

    def turn_away(self, refusal: Refused) -> bytes:
        """Return the greeting, and a disconnection in the clear (RFC 4253, 11.1)."""
        reason = transport.MSG_DISCONNECT, transport.DISCONNECT_TOO_MANY_CONNECTIONS
        payload = struct.pack(">BL", *reason) + NS(refusal.message) + NS("en")
        # A packet has 5 bytes of header and at least 4 of padding, and its length is
        # a multiple of 8 (RFC 4253, 6).
        padding = 4 + -(5 + len(payload) + 4) % 8
        header = struct.pack(">LB", 1 + len(payload) + padding, padding)
        return bytes(self.greeting + header + payload + bytes(padding))

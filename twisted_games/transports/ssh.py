"""The native protocol over SSH: a shell that is the lobby, and no more."""

import struct
import warnings
from typing import Any

from twisted.conch.error import ConchError
from twisted.conch.ssh import (
    connection,
    factory,
    keys,
    transport,
)
from twisted.conch.ssh.common import NS
from twisted.cred.portal import Portal
from twisted.internet.interfaces import IAddress
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure

from twisted_games.events import Refused
from twisted_games.interfaces import IGameFactory
from twisted_games.scheduler import Scheduler
from twisted_games.transports.intake import Intake
from twisted_games.transports.keepalive import Keepalive
from twisted_games.transports.ssh_login import SILENT, Login
from twisted_games.transports.ssh_shell import Shell

#: From connecting to having a shell.
LOGIN_SECONDS = 30

# Conch asks whether each key is a DSA key, and cryptography warns of that.
warnings.filterwarnings("ignore", "DSA is deprecated", module=r"twisted\.conch")
# The most input that can be on its way.
_WINDOW = 8192
_MOST_HELD_PACKETS = 1000


def _without_sha1(algorithms: list[bytes]) -> list[bytes]:
    """The name ssh-rsa means a signature with SHA-1. The key may still be RSA."""
    return [name for name in algorithms if b"sha1" not in name and name != b"ssh-rsa"]


class _Transport(transport.SSHServerTransport):
    """One SSH connection. It is also the producer that its socket pauses."""

    _log = SILENT
    factory: Any
    transport: Any
    session: Shell | None = None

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
        self.blocked = False
        self._intake = Intake(
            self.transport,
            self.factory.scheduler,
            self._parse,
            lambda: not self.blocked,
        )
        self.transport.registerProducer(self, True)
        super().connectionMade()  # type: ignore[no-untyped-call]

    def connectionLost(self, reason: Failure | None = connectionDone) -> None:
        if self.login_timer.active():
            self.login_timer.cancel()
        self._keepalive.stop()
        self._intake.stop()
        super().connectionLost(reason)
        if self.session is not None:
            self.session.closed()

    def _ping(self) -> None:
        if self.session is None:
            self._keepalive.heard()  # Until there is a shell, the login's timer runs.
        else:  # Any answer will do, and most are a refusal.
            asked = self.session.conn.sendGlobalRequest(
                b"keepalive@openssh.com", b"", 1
            )
            asked.addErrback(lambda refusal: None)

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
        self._block(True)

    def resumeProducing(self) -> None:
        self._keepalive.heard()
        self._block(False)
        self._intake.go_on()

    def stopProducing(self) -> None:
        """The connection is being lost, which `connectionLost` deals with."""

    def _block(self, blocked: bool) -> None:
        self.blocked = blocked
        if self.session is not None:
            self.session.regulate()


class _Connection(connection.SSHConnection):
    _log = SILENT
    transport: Any

    def getChannel(
        self, channelType: bytes, windowSize: int, maxPacket: int, data: bytes
    ) -> Shell:
        if (
            channelType != b"session"
            or self.transport.session is not None
            or not maxPacket
        ):
            raise ConchError(
                "only one shell", connection.OPEN_ADMINISTRATIVELY_PROHIBITED
            )
        opened = self.transport.session = Shell(
            localWindow=_WINDOW,
            remoteWindow=windowSize,
            remoteMaxPacket=maxPacket,
            conn=self,
        )
        return opened

    def gotGlobalRequest(self, requestType: bytes, data: bytes) -> bool:
        return False

    def adjustWindow(self, channel: Any, bytesToAdd: int) -> None:
        # Input is paused by giving the client no more window.
        if channel.wants_input:
            super().adjustWindow(channel, bytesToAdd)  # type: ignore[no-untyped-call]


class SSHFactory(factory.SSHFactory):
    _log = SILENT
    noisy = False
    protocol = _Transport
    greeting = _Transport.ourVersionString + b"\r\n"
    services = {b"ssh-userauth": Login, b"ssh-connection": _Connection}

    def __init__(
        self, scheduler: Scheduler, lines: IGameFactory, key: keys.Key
    ) -> None:
        self.scheduler, self.reactor = scheduler, scheduler.clock
        self.lines = lines
        self.portal = Portal(None)  # type: ignore[arg-type]
        self.privateKeys = {key.sshType(): key}
        self.publicKeys = {key.sshType(): key.public()}

    def buildProtocol(self, addr: IAddress | None) -> transport.SSHServerTransport:
        # Conch chooses these two lists here, by the host key and by what it can do.
        ssh = super().buildProtocol(addr)
        ssh.supportedKeyExchanges = _without_sha1(ssh.supportedKeyExchanges)
        ssh.supportedPublicKeys = _without_sha1(ssh.supportedPublicKeys)
        return ssh

    def turn_away(self, refusal: Refused) -> bytes:
        """A disconnection with its reason, before any key (RFC 4253, 6 and 11.1)."""
        reason = transport.MSG_DISCONNECT, transport.DISCONNECT_TOO_MANY_CONNECTIONS
        payload = struct.pack(">BL", *reason) + NS(refusal.message) + NS("en")
        padding = 4 + -(len(payload) + 9) % 8
        header = struct.pack(">LB", 1 + len(payload) + padding, padding)
        return bytes(self.greeting + header + payload + bytes(padding))

"""The native protocol over SSH: a shell that is the lobby, and no more."""

import struct
import warnings
from typing import Any

from twisted.conch.error import ConchError
from twisted.conch.ssh import (
    channel,
    connection,
    factory,
    keys,
    session,
    transport,
)
from twisted.conch.ssh.common import NS, getNS
from twisted.cred.portal import Portal
from twisted.internet.interfaces import IReactorTime
from twisted.internet.protocol import connectionDone
from twisted.python.failure import Failure

from twisted_games.events import Refused
from twisted_games.interfaces import IGameFactory
from twisted_games.transports.editor import Editor
from twisted_games.transports.keepalive import Keepalive
from twisted_games.transports.ssh_login import SILENT, Login

#: From connecting to having a shell.
LOGIN_SECONDS = 30

# Conch asks whether each key is a DSA key, and cryptography warns of that.
warnings.filterwarnings("ignore", "DSA is deprecated", module=r"twisted\.conch")
# The most input that can be on its way, which bounds the work of one read.
_WINDOW = 8192
_MOST_HELD_PACKETS = 1000


class _Transport(transport.SSHServerTransport):
    """One SSH connection. It is also the producer that its socket pauses."""

    _log = SILENT
    factory: Any
    transport: Any
    session: "_Session | None" = None

    def connectionMade(self) -> None:
        clock = self.factory.reactor
        self.login_timer = clock.callLater(
            LOGIN_SECONDS, self.transport.abortConnection
        )
        self._keepalive = Keepalive(clock, self._ping, self.transport.abortConnection)
        self.blocked = False
        self.transport.registerProducer(self, True)
        super().connectionMade()  # type: ignore[no-untyped-call]

    def connectionLost(self, reason: Failure | None = connectionDone) -> None:
        if self.login_timer.active():
            self.login_timer.cancel()
        self._keepalive.stop()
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
        try:
            super().dataReceived(data)  # type: ignore[no-untyped-call]
        except Exception:  # Conch trusts packets to be well formed.
            self.transport.abortConnection()

    def sendPacket(self, messageType: int, payload: bytes) -> None:
        # Conch holds packets back for as long as a client drags out a key exchange.
        if len(self._blockedByKeyExchange or ()) > _MOST_HELD_PACKETS:
            self.transport.abortConnection()
        else:
            super().sendPacket(messageType, payload)  # type: ignore[no-untyped-call]

    def pauseProducing(self) -> None:
        self._block(True)
        self.transport.pauseProducing()

    def resumeProducing(self) -> None:
        self._keepalive.heard()
        self.transport.resumeProducing()
        self._block(False)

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
    ) -> "_Session":
        if (
            channelType != b"session"
            or self.transport.session is not None
            or not maxPacket
        ):
            raise ConchError(
                "only one shell", connection.OPEN_ADMINISTRATIVELY_PROHIBITED
            )
        opened = self.transport.session = _Session(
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
        if not (channel.input_paused or channel.output_paused):
            super().adjustWindow(channel, bytesToAdd)  # type: ignore[no-untyped-call]


class _Session(channel.SSHChannel):
    """A shell that is the lobby. It has no `request_` for commands or subsystems."""

    _log = SILENT
    name = b"session"
    conn: Any
    input_paused = output_paused = False
    _editor: Editor | None = None
    _colour = False
    _lines: Any = None
    producer: Any = None

    def request_pty_req(self, data: bytes) -> bool:
        term, (_, columns, _, _), _ = session.parseRequest_pty_req(data)
        self._editor, self._colour = Editor(columns), term != b"dumb"
        return True

    def request_window_change(self, data: bytes) -> bool:
        if self._editor is not None:
            self._editor.columns = session.parseRequest_window_change(data)[1]
        return True

    def request_env(self, data: bytes) -> bool:
        name, value, _ = getNS(data, 2)
        if name == b"NO_COLOR" and value:
            self._colour = False
        return bool(name == b"NO_COLOR")

    def request_shell(self, data: bytes) -> bool:
        ssh = self.conn.transport
        if ssh.avatar is None:  # It has had its shell.
            return False
        ssh.login_timer.cancel()
        lines = self._lines = ssh.factory.lines.buildProtocol(ssh.transport.getPeer())
        lines.wanted_name, lines.colour = ssh.avatar.name, self._colour
        lines.password, ssh.avatar = ssh.avatar.password, None
        lines.makeConnection(_LineTransport(self))
        return True

    def dataReceived(self, data: bytes) -> None:
        if self._lines is None or self.producer is None:
            return
        if self._editor is not None:
            echo, data = self._editor.type(data)
            self.write(echo)  # type: ignore[no-untyped-call]
        self._lines.dataReceived(data)

    def eofReceived(self) -> None:
        if self._lines is not None:
            self._lines.readConnectionLost()

    def closed(self) -> None:
        lines, self._lines, self.producer = self._lines, None, None
        if lines is not None:
            lines.connectionLost()
            ssh = self.conn.transport
            if ssh.connected:  # The client hangs up by itself, if it is well behaved.
                ssh.login_timer = ssh.factory.reactor.callLater(
                    5, ssh.transport.abortConnection
                )

    def print(self, lines: bytes) -> None:
        self.write(self._editor.print(lines) if self._editor else lines)  # type: ignore[no-untyped-call]

    def finish(self) -> None:
        if self._editor is not None:
            self.write(self._editor.clear())  # type: ignore[no-untyped-call]
        # Without an exit status, ssh exits with 255.
        self.conn.sendRequest(self, b"exit-status", struct.pack(">L", 0))
        self.loseConnection()  # type: ignore[no-untyped-call]

    def regulate(self) -> None:
        """Pause lines and echo while the window or the socket is full."""
        paused = self.conn.transport.blocked or not self.areWriting
        if self.producer is not None and paused != self.output_paused:
            self.output_paused = paused
            (
                self.producer.pauseProducing
                if paused
                else self.producer.resumeProducing
            )()
            self.open_window()

    def open_window(self) -> None:
        if used := self.localWindowSize - self.localWindowLeft:
            self.conn.adjustWindow(self, used)

    stopWriting = regulate

    def addWindowBytes(self, data: int) -> None:
        super().addWindowBytes(data)  # type: ignore[no-untyped-call]
        self.regulate()


class _LineTransport:
    """A session, as the transport that a line protocol expects."""

    def __init__(self, session: _Session) -> None:
        socket = session.conn.transport.transport
        self._session = session
        self.write, self.loseConnection = session.print, session.finish
        self._socket = socket

    def __getattr__(self, name: str) -> Any:
        """Addresses and aborting are the socket's."""
        return getattr(self._socket, name)

    def pauseProducing(self) -> None:
        self._session.input_paused = True

    def resumeProducing(self) -> None:
        self._session.input_paused = False
        self._session.open_window()

    def registerProducer(self, producer: object, streaming: bool) -> None:
        self._session.producer = producer

    def unregisterProducer(self) -> None:
        self._session.producer = None


class SSHFactory(factory.SSHFactory):
    _log = SILENT
    noisy = False
    protocol = _Transport
    greeting = _Transport.ourVersionString + b"\r\n"
    services = {b"ssh-userauth": Login, b"ssh-connection": _Connection}

    def __init__(
        self, reactor: IReactorTime, lines: IGameFactory, key: keys.Key
    ) -> None:
        self.reactor = reactor
        self.lines = lines
        self.portal = Portal(None)  # type: ignore[arg-type]
        self.privateKeys = {key.sshType(): key}
        self.publicKeys = {key.sshType(): key.public()}

    def turn_away(self, refusal: Refused) -> bytes:
        """A disconnection with its reason, before any key (RFC 4253, 6 and 11.1)."""
        reason = transport.MSG_DISCONNECT, transport.DISCONNECT_TOO_MANY_CONNECTIONS
        payload = struct.pack(">BL", *reason) + NS(refusal.message) + NS("en")
        padding = 4 + -(len(payload) + 9) % 8
        header = struct.pack(">LB", 1 + len(payload) + padding, padding)
        return bytes(self.greeting + header + payload + bytes(padding))

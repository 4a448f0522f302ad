"""
An SSH shell, which is a tunnel for the native protocol and runs nothing else.

If the client has asked for a terminal, its keys go through an `Editor`, which echoes
them and frames the lines. Without one, the bytes are passed on like netcat's.

SSH has flow control of its own. Each side may send only as many bytes as the other has
granted it, which is called the *window*. So input is paused by granting the client no
more, and output is blocked when either the client's grant or the socket is full.
"""

import struct
from typing import Any

from twisted.conch.ssh import channel, session
from twisted.conch.ssh.common import getNS
from twisted.internet.interfaces import IAddress
from zope.interface import implementer

from twisted_games.scheduler import Scheduler
from twisted_games.transports.editor import Editor
from twisted_games.transports.intake import Intake
from twisted_games.transports.outlet import PIECE
from twisted_games.transports.sockets import Socket
from twisted_games.transports.ssh_login import SILENT
from twisted_games.transports.tunnel import ITunnel, LineProtocol, TunnelOutlet

#: The most packets in one piece of output. Each is encrypted by itself, and a client
#: may ask for tiny ones.
_PACKETS_PER_PIECE = 16
#: After its shell has closed, a client has this long to hang up by itself.
_HANG_UP_SECONDS = 5


class Shell(channel.SSHChannel):
    """
    The one channel of an SSH connection.

    Conch calls `request_NAME` for each request, and refuses any that has no method. So
    commands and subsystems are refused.
    """

    _log = SILENT
    name = b"session"
    #: Conch's connection service. Its `transport` is the `_Transport` of `ssh.py`.
    conn: Any
    #: It is None unless the client has asked for a terminal.
    editor: Editor | None = None
    _colour = False
    #: It exists from the request for a shell until the channel closes.
    _tunnel: "_ShellTunnel | None" = None

    # The client's requests

    def request_pty_req(self, data: bytes) -> bool:
        """Grant a terminal, which has colour unless its type is "dumb"."""
        kind, (_, columns, _, _), _ = session.parseRequest_pty_req(data)
        self.editor = Editor(columns)
        self._colour = kind != b"dumb"
        return True

    def request_window_change(self, data: bytes) -> bool:
        """Note the terminal's new width."""
        if self.editor is not None:
            _, self.editor.columns, _, _ = session.parseRequest_window_change(data)
        return True

    def request_env(self, data: bytes) -> bool:
        """Accept the variable NO_COLOR, and no other."""
        name, value, _ = getNS(data, 2)
        if name != b"NO_COLOR":
            return False
        if value:
            self._colour = False
        return True

    def request_shell(self, data: bytes) -> bool:
        """Start the native protocol, under the name that the client logged in with."""
        ssh = self.conn.transport
        if ssh.avatar is None:  # This connection has already had its shell.
            return False
        ssh.login_timer.cancel()
        lines = ssh.factory.lines.buildProtocol(self.getPeer())
        lines.wanted_name = ssh.avatar.name
        lines.password = ssh.avatar.password
        lines.colour = self._colour
        ssh.avatar = None
        self._tunnel = _ShellTunnel(self, ssh.transport, ssh.factory.scheduler, lines)
        lines.makeConnection(self._tunnel)
        return True

    # Input

    def dataReceived(self, data: bytes) -> None:
        """Take what the client has typed. Before there is a shell, it is dropped."""
        if self._tunnel is not None:
            self._tunnel.receive(data)

    def eofReceived(self) -> None:
        """Take the end of the client's input."""
        if self._tunnel is not None:
            self._tunnel.end_input()

    @property
    def wants_input(self) -> bool:
        """Whether the client may be granted more window."""
        return self._tunnel is None or self._tunnel.wants_input

    def pauseProducing(self) -> None:
        """Do nothing, since `wants_input` is already false while input waits."""

    def resumeProducing(self) -> None:
        """Grant the client the window that it has used up, if input is wanted."""
        used = self.localWindowSize - self.localWindowLeft
        if used:
            self.conn.adjustWindow(self, used)

    def getPeer(self) -> Any:
        """The socket's own IAddress, where Conch would return a wrapper of it."""
        return self.conn.transport.transport.getPeer()

    # Output

    def regulate_output(self) -> None:
        """Block the outlet while the window or the socket is full, and only then."""
        if self._tunnel is not None:
            self._tunnel.set_full(self.conn.transport.is_full or not self.areWriting)

    def stopWriting(self) -> None:
        """For Conch: the window that the client has granted is used up."""
        self.regulate_output()

    def addWindowBytes(self, data: int) -> None:
        """For Conch: the client has granted more window."""
        super().addWindowBytes(data)  # type: ignore[no-untyped-call]
        self.regulate_output()

    # The end

    def finish(self) -> None:
        """Take the prompt off the screen, and close the channel in good order."""
        if self.editor is not None:
            self.write(self.editor.clear())  # type: ignore[no-untyped-call]
        # Without an exit status, ssh exits with 255.
        self.conn.sendRequest(self, b"exit-status", struct.pack(">L", 0))
        self.loseConnection()  # type: ignore[no-untyped-call]

    def closed(self) -> None:
        """The channel has closed. It may be called more than once."""
        tunnel = self._tunnel
        if tunnel is None:
            return
        self._tunnel = None
        tunnel.closed()
        ssh = self.conn.transport
        if ssh.connected:
            ssh.login_timer = ssh.factory.reactor.callLater(
                _HANG_UP_SECONDS, ssh.transport.abortConnection
            )


class _Screen(TunnelOutlet):
    """Shows lines above the one that is being typed."""

    def __init__(self, tunnel: Socket, shell: Shell, scheduler: Scheduler) -> None:
        super().__init__(tunnel, scheduler)
        self._shell = shell
        self.piece = min(PIECE, _PACKETS_PER_PIECE * shell.remoteMaxPacket)

    def wrap(self, lines: bytes) -> bytes:
        editor = self._shell.editor
        return lines if editor is None else editor.print(lines)

    def _drained(self) -> None:
        super()._drained()
        self._shell.resumeProducing()


@implementer(ITunnel)
class _ShellTunnel:
    """Joins a `Shell` to a game's protocol. To its own outlet it is a socket."""

    is_secure = True

    def __init__(
        self, shell: Shell, socket: Socket, scheduler: Scheduler, lines: LineProtocol
    ) -> None:
        self.socket = socket
        self._shell = shell
        self._lines = lines
        self._is_paused = False
        self._is_full = False
        self._has_input_ended = False
        #: It is true until the outlet has closed the shell, or the client has.
        self._is_open = True
        self._keys = Intake(shell, scheduler, self._take_keys)
        self.outlet: TunnelOutlet = _Screen(self, shell, scheduler)

    # For the shell

    def receive(self, data: bytes) -> None:
        if self._is_open:
            self._keys.feed(data)

    def _take_keys(self, keys: bytes) -> None:
        lines = self._lines
        if self._shell.editor is None:
            lines.dataReceived(keys)
        else:
            typed = self._shell.editor.type(keys)
            self.outlet.send_unwrapped(typed.echo)
            lines.transport.items_received(typed.items)
        if self._has_input_ended and not self._keys.waiting:
            lines.readConnectionLost()

    def end_input(self) -> None:
        self._has_input_ended = True
        if not self._keys.waiting:
            self._lines.readConnectionLost()

    @property
    def wants_input(self) -> bool:
        return not (self._is_paused or self._keys.waiting or self.outlet.is_blocked)

    def set_full(self, is_full: bool) -> None:
        if not self._is_open or is_full == self._is_full:
            return
        self._is_full = is_full
        if is_full:
            self.outlet.pauseProducing()
        else:
            self.outlet.resumeProducing()

    def closed(self) -> None:
        self._is_open = False
        self._keys.stop()
        self._lines.connectionLost()
        del self._lines

    # For the connection

    def getPeer(self) -> IAddress:
        return self.socket.getPeer()

    def pauseProducing(self) -> None:
        self._is_paused = True

    def resumeProducing(self) -> None:
        self._is_paused = False
        self._shell.resumeProducing()

    # For the outlet

    def getHost(self) -> IAddress:
        return self.socket.getHost()

    def write(self, data: bytes) -> None:
        self._shell.write(data)  # type: ignore[no-untyped-call]

    def loseConnection(self) -> None:
        self._is_open = False
        self._shell.finish()

    def abortConnection(self) -> None:
        self.socket.abortConnection()

    def registerProducer(self, producer: object, streaming: bool) -> None:
        """Do nothing, since the only producer is the outlet, which is known."""

    def unregisterProducer(self) -> None:
        """Do nothing, since `loseConnection` follows at once."""

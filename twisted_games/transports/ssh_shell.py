"""An SSH session: a shell that is the lobby, and no more."""

import struct
from typing import Any

from twisted.conch.ssh import channel, session
from twisted.conch.ssh.common import getNS

from twisted_games.transports.editor import Editor
from twisted_games.transports.intake import Intake
from twisted_games.transports.outlet import PIECE, Outlet
from twisted_games.transports.ssh_login import SILENT

#: Each is encrypted by itself, however small the client wants them.
_PACKETS_AT_ONCE = 16


class Shell(channel.SSHChannel):
    """It has no `request_` for commands or subsystems."""

    _log = SILENT
    name = b"session"
    conn: Any
    editor: Editor | None = None
    _colour = False
    _terminal: "_Terminal | None" = None

    def request_pty_req(self, data: bytes) -> bool:
        term, (_, columns, _, _), _ = session.parseRequest_pty_req(data)
        self.editor, self._colour = Editor(columns), term != b"dumb"
        return True

    def request_window_change(self, data: bytes) -> bool:
        if self.editor is not None:
            self.editor.columns = session.parseRequest_window_change(data)[1]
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
        lines = ssh.factory.lines.buildProtocol(ssh.transport.getPeer())
        lines.wanted_name, lines.colour = ssh.avatar.name, self._colour
        lines.password, ssh.avatar = ssh.avatar.password, None
        self._terminal = _Terminal(self, lines)
        lines.makeConnection(self._terminal)
        return True

    def dataReceived(self, data: bytes) -> None:
        if self._terminal is not None:
            self._terminal.receive(data)

    def eofReceived(self) -> None:
        if self._terminal is not None:
            self._terminal.end_input()

    def closed(self) -> None:
        terminal, self._terminal = self._terminal, None
        if terminal is not None:
            terminal.closed()
            ssh = self.conn.transport
            if ssh.connected:  # The client hangs up by itself, if it is well behaved.
                ssh.login_timer = ssh.factory.reactor.callLater(
                    5, ssh.transport.abortConnection
                )

    def finish(self) -> None:
        if self.editor is not None:
            self.write(self.editor.clear())  # type: ignore[no-untyped-call]
        # Without an exit status, ssh exits with 255.
        self.conn.sendRequest(self, b"exit-status", struct.pack(">L", 0))
        self.loseConnection()  # type: ignore[no-untyped-call]

    @property
    def wants_input(self) -> bool:
        return self._terminal is None or self._terminal.wants_input

    def open_window(self) -> None:
        if used := self.localWindowSize - self.localWindowLeft:
            self.conn.adjustWindow(self, used)

    def pauseProducing(self) -> None:
        """The window is not opened while keys wait."""

    resumeProducing = open_window

    def getPeer(self) -> Any:
        return self.conn.transport.transport.getPeer()

    def regulate(self) -> None:
        """Pause lines and echo while the window or the socket is full."""
        if self._terminal is not None:
            self._terminal.set_full(self.conn.transport.blocked or not self.areWriting)

    stopWriting = regulate

    def addWindowBytes(self, data: int) -> None:
        super().addWindowBytes(data)  # type: ignore[no-untyped-call]
        self.regulate()


class _Screen(Outlet):
    """Lines appear above the one that is being typed."""

    def __init__(self, terminal: "_Terminal", shell: Shell, scheduler: Any) -> None:
        super().__init__(terminal, scheduler)
        self._shell = shell
        self.piece = min(PIECE, _PACKETS_AT_ONCE * shell.remoteMaxPacket)

    def wrap(self, lines: bytes) -> bytes:
        return self._shell.editor.print(lines) if self._shell.editor else lines

    def drained(self) -> None:
        super().drained()
        self._shell.open_window()


class _Terminal:
    """A shell, as the transport that a line protocol expects."""

    is_secure = True

    def __init__(self, shell: Shell, lines: Any) -> None:
        ssh = shell.conn.transport
        self._shell, self._lines, self._socket = shell, lines, ssh.transport
        self.write, self.loseConnection = shell.write, shell.finish
        self._paused = self._full = self._ended = False
        self._producer: Any = None
        self.outlet = _Screen(self, shell, ssh.factory.scheduler)
        self._keys = Intake(shell, ssh.factory.scheduler, self._type, lambda: True)

    def __getattr__(self, name: str) -> Any:
        """Addresses and aborting are the socket's."""
        return getattr(self._socket, name)

    # For the shell

    def receive(self, data: bytes) -> None:
        if self._producer is not None:
            self._keys.feed(data)

    def _type(self, data: bytes) -> None:
        if self._shell.editor is not None:
            echo, data = self._shell.editor.type(data)
            self.outlet.send(echo)
        self._lines.dataReceived(data)
        if self._ended:
            self.end_input()

    def end_input(self) -> None:
        self._ended = True
        if not self._keys.waiting:
            self._lines.readConnectionLost()

    def closed(self) -> None:
        self._keys.stop()
        self._producer = None
        self._lines.connectionLost()

    @property
    def wants_input(self) -> bool:
        return not (self._paused or self._keys.waiting or self.outlet.blocked)

    def set_full(self, full: bool) -> None:
        if self._producer is not None and full != self._full:
            self._full = full
            (self.outlet.pauseProducing if full else self.outlet.resumeProducing)()

    # For the lines

    def pauseProducing(self) -> None:
        self._paused = True

    def resumeProducing(self) -> None:
        self._paused = False
        self._shell.open_window()

    def registerProducer(self, producer: object, streaming: bool) -> None:
        self._producer = producer

    def unregisterProducer(self) -> None:
        self._producer = None

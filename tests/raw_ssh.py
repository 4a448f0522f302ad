"""An SSH client that chooses its own packets, which OpenSSH's would not send."""

import socket
import struct
import warnings

from twisted.conch.ssh import connection, transport, userauth
from twisted.conch.ssh.common import NS
from twisted.conch.ssh.session import packRequest_pty_req
from twisted.internet.defer import succeed
from twisted.internet.testing import StringTransport

from tests.processes import PATIENCE

warnings.filterwarnings("ignore", "DSA is deprecated")


class RawSSH(transport.SSHClientTransport):
    """A shell on a terminal. What it sends is gathered until it must read."""

    def __init__(self, port, largest_packet=32768):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.screen, self.window, self._heard = b"", 0, set()
        self.makeConnection(StringTransport())
        self._wait_for(transport.MSG_NEWKEYS)
        self.sendPacket(transport.MSG_SERVICE_REQUEST, NS("ssh-userauth"))
        login = NS("raw") + NS("ssh-connection") + NS("none")
        self.sendPacket(userauth.MSG_USERAUTH_REQUEST, login)
        self._wait_for(userauth.MSG_USERAUTH_SUCCESS)
        sizes = struct.pack(">3L", 0, 1 << 31, largest_packet)
        self.sendPacket(connection.MSG_CHANNEL_OPEN, NS("session") + sizes)
        self._wait_for(connection.MSG_CHANNEL_OPEN_CONFIRMATION)
        terminal = packRequest_pty_req(b"dumb", (24, 80, 0, 0), b"")
        for request in NS("pty-req") + b"\0" + terminal, NS("shell") + b"\0":
            self.sendPacket(connection.MSG_CHANNEL_REQUEST, bytes(4) + request)
        self.until(b"list all commands")

    def verifyHostKey(self, key, fingerprint):
        return succeed(True)

    def connectionSecure(self):
        pass

    def dispatchMessage(self, kind, payload):
        self._heard.add(kind)
        if kind == connection.MSG_CHANNEL_DATA:
            self.screen += payload[8:]
        elif kind == connection.MSG_CHANNEL_OPEN_CONFIRMATION:
            self.window = int.from_bytes(payload[8:12], "big")
        elif kind == connection.MSG_CHANNEL_WINDOW_ADJUST:
            self.window += int.from_bytes(payload[4:8], "big")
        elif kind < 50 and kind != transport.MSG_SERVICE_ACCEPT:
            super().dispatchMessage(kind, payload)

    def type(self, keys):
        """Send one packet."""
        while self.window < len(keys):
            self._read()
        self.window -= len(keys)
        self.sendPacket(connection.MSG_CHANNEL_DATA, bytes(4) + NS(keys))

    def flush(self):
        self.socket.sendall(self.transport.value())
        self.transport.clear()

    def until(self, text):
        while text not in self.screen:
            self._read()
        self.screen = self.screen.partition(text)[2]

    def _wait_for(self, kind):
        while kind not in self._heard:
            self._read()

    def _read(self):
        self.flush()
        data = self.socket.recv(65536)
        assert data, self.screen[-200:]
        self.dataReceived(data)

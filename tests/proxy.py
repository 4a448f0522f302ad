"""A proxy on loopback that can fall silent, as a lost network does."""

import socket
from contextlib import suppress
from threading import Thread


class Proxy:
    def __init__(self, port):
        self._to = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets, self._dead, self._silent = [], set(), False

    def __enter__(self):
        Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for end in self._listener, *self._sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def go_silent(self, answers_only=False):
        """Open connections never carry anything again, nor do those made meanwhile."""
        self._silent = True
        self._dead |= set(self._sockets[1::2] if answers_only else self._sockets)

    def come_back(self):
        self._silent = False

    def reset(self):
        """Come back, and close what was open, as a browser's spare connections are."""
        self.come_back()
        for end in self._sockets:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                try:
                    far = socket.create_connection(("127.0.0.1", self._to))
                except ConnectionRefusedError:
                    near.close()
                    continue
                self._sockets += [near, far]
                if self._silent:
                    self._dead |= {near, far}
                for ends in (near, far), (far, near):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in self._dead:
                    sink.sendall(data)
        if source not in self._dead:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)

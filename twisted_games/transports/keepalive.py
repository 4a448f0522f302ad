"""Noticing, within 45 seconds, a peer that has gone without a word."""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from twisted.internet.interfaces import IReactorTime

# Silence is given up on after 20 s, or 20 s after something was written into it.
_TCP_OPTIONS = {
    "TCP_NODELAY": 1,
    "TCP_NOTSENT_LOWAT": 1 << 14,  # Else the kernel hides megabytes that are unread.
    "TCP_KEEPIDLE": 10,
    "TCP_KEEPALIVE": 10,  # As macOS calls it.
    "TCP_KEEPINTVL": 5,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 20_000,
}
_TICK = 10
_ASK_AFTER, _GIVE_UP_AFTER = 2, 4


def tune(transport: Any) -> None:
    """Have the kernel send at once, and probe a silent peer. Only TCP can."""
    with suppress(AttributeError, OSError):
        handle = transport.socket
        handle.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _TCP_OPTIONS.items():
            if hasattr(socket, name):
                handle.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


class Keepalive:
    """For a protocol that has a ping, since a proxy answers the kernel's probes."""

    __slots__ = ("_ask", "_call", "_clock", "_give_up", "_silent_ticks")

    def __init__(
        self,
        clock: IReactorTime,
        ask: Callable[[], object],
        give_up: Callable[[], object],
    ) -> None:
        self._clock, self._ask, self._give_up = clock, ask, give_up
        self._silent_ticks = 0
        self._call = clock.callLater(_TICK, self._tick)

    def heard(self) -> None:
        self._silent_ticks = 0

    def stop(self) -> None:
        if self._call.active():
            self._call.cancel()

    def _tick(self) -> None:
        self._silent_ticks += 1
        if self._silent_ticks == _GIVE_UP_AFTER:
            self._give_up()
            return
        self._call = self._clock.callLater(_TICK, self._tick)
        if self._silent_ticks == _ASK_AFTER:
            self._ask()

"""
Notices, within 45 seconds, a peer that has gone without closing its connection.

On plain TCP the kernel can do that alone, once `tune` has asked it to. A proxy answers
the kernel's probes itself, however, so a protocol with a ping also uses `Keepalive`.
"""

import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from twisted.internet.interfaces import IDelayedCall, IReactorTime

# With these, the kernel gives up after 20 s of silence, or 20 s after it has sent
# something into that silence. Each system has only some of them.
_TCP_OPTIONS = {
    "TCP_NODELAY": 1,
    "TCP_NOTSENT_LOWAT": 1 << 14,  # Else the kernel hides megabytes that are unread.
    "TCP_KEEPIDLE": 10,
    "TCP_KEEPALIVE": 10,  # This is macOS's name for TCP_KEEPIDLE.
    "TCP_KEEPINTVL": 5,
    "TCP_KEEPCNT": 3,
    "TCP_USER_TIMEOUT": 20_000,
}
#: Silence is counted in ticks of this many seconds, so that a read needs no timer.
_TICK = 10
_TICKS_BEFORE_PING = 2
_TICKS_BEFORE_GIVING_UP = 4


def tune(transport: Any) -> None:
    """Have the kernel send at once, and probe a silent peer, if this is TCP."""
    with suppress(AttributeError, OSError):
        # Not getHandle(), which under TLS gives OpenSSL's object instead.
        handle = transport.socket
        handle.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _TCP_OPTIONS.items():
            if hasattr(socket, name):
                handle.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


class Keepalive:
    """Calls `ask` after two ticks of silence, and `give_up` after four."""

    __slots__ = ("_ask", "_clock", "_give_up", "_silent_ticks", "_timer")

    def __init__(
        self,
        clock: IReactorTime,
        ask: Callable[[], object],
        give_up: Callable[[], object],
    ) -> None:
        self._clock = clock
        self._ask = ask
        self._give_up = give_up
        self._silent_ticks = 0
        self._timer: IDelayedCall | None = clock.callLater(_TICK, self._tick)

    def heard(self) -> None:
        """Note a sign of life from the peer."""
        self._silent_ticks = 0

    def stop(self) -> None:
        """Stop for good, and let go of the callbacks, which refer to the owner."""
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
            del self._ask, self._give_up

    def _tick(self) -> None:
        self._silent_ticks += 1
        self._timer = self._clock.callLater(_TICK, self._tick)
        if self._silent_ticks == _TICKS_BEFORE_PING:
            self._ask()
        elif self._silent_ticks == _TICKS_BEFORE_GIVING_UP:
            give_up = self._give_up
            self.stop()
            give_up()

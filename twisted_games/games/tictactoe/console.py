"""The operator, who plays O at the server's terminal."""

import os
import signal
from contextlib import suppress
from threading import Semaphore, Thread
from typing import Any

from twisted.application.service import Service

from twisted_games.events import End, Error, Event, Left, Refusal, Start
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.games.tictactoe.screen import OUT_OF_TURN, Screen
from twisted_games.interfaces import IHub
from twisted_games.lobby.players import Player
from twisted_games.protocols.connection import host_of
from twisted_games.text import clean
from twisted_games.transports.framing import LINE_LIMIT, decode

_STDIN, _STDOUT = 0, 1
# The same after a restart, so that the operator gets their match back. No client
# can send it, since it holds a line ending.
_TOKEN = "console\noperator"


def in_foreground() -> bool:
    """Whether this process can use its terminal without being stopped for it."""
    try:
        return os.isatty(_STDOUT) and os.tcgetpgrp(_STDIN) == os.getpgrp()
    except OSError:
        return False


class Console(Service):
    """An ordinary player, whom the lobby holds on standby between matches."""

    def __init__(self, hub: IHub) -> None:
        self._hub: Any = hub
        self._terminal = os.isatty(_STDIN)
        colour = os.isatty(_STDOUT) and not os.environ.get("NO_COLOR")
        self._screen = Screen(colour)
        self._lines: list[str] = []
        self._asking = self._reading = self._gone = False
        #: A piped line, or the end of input, whose prompt went before it came.
        self._piped: list[str | None] = []
        self._wanted = Semaphore(0)

    @property
    def player(self) -> Player | None:
        player: Player | None = self._hub.lobby.roster.by_address.get(self)
        return player

    def startService(self) -> None:
        super().startService()  # type: ignore[no-untyped-call]
        # If the server is sent to the background, let the read fail and play on.
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        self._hub.run(self, self._enter)
        Thread(target=self._read, daemon=True).start()

    def _enter(self) -> None:
        attendance = self._hub.attendance
        player = attendance.find(_TOKEN)
        if player is None:
            player = attendance.enter(self, token=_TOKEN)
            with suppress(Refusal):
                attendance.rename(player, "operator")
            self._stand_by()
        else:
            attendance.resume(player, _TOKEN, self)
            for event in self._hub.lobby.recap(player):
                self._hub.lobby.turn.tell([player], event)

    def _stand_by(self) -> None:
        lobby = self._hub.lobby
        player = self.player
        if player and not (self._gone or player.queue or self._playing()):
            lobby.turn.events.append((self, Left("left")))
            lobby.stand_by(player, lobby.games[TicTacToe.name])

    # Output

    def event_received(self, event: Event) -> None:
        if self._gone:
            return
        if isinstance(event, Left) and event.reason == "left":
            self._lines.append("Waiting for opponent to connect....")
        elif isinstance(event, Start):
            self._lines.append(
                f"Receive opponent connection from {self._opponent(event)}"
            )
        self._lines += self._screen.tell(event)
        if isinstance(event, End):
            self._return_to_standby()
        elif isinstance(event, Error) and event.code == "not_saved":
            self._hub.reactor.callLater(1, self._return_to_standby)

    def _playing(self) -> bool:
        room = self.player.room if self.player else None
        return room is not None and room.playing

    def _return_to_standby(self) -> None:
        self._hub.run(self, self._stand_by)

    def _opponent(self, start: Start) -> object:
        room = self._hub.lobby.rooms.by_code.get(start.room)
        for player in room.players if room else ():
            transport = getattr(player.address, "transport", None)
            if transport is not None and host_of(peer := transport.getPeer()):
                return host_of(peer), peer.port
        return start.players[0]

    def flush(self) -> None:
        prompt = self._screen.prompt
        if self._lines:
            ended = "\n" if self._asking else ""
            self._write(ended + "\n".join(self._lines) + "\n" + (prompt or ""))
            self._lines.clear()
            self._asking = bool(prompt)
            if prompt and not self._terminal:
                self._want_a_line()

    def _want_a_line(self) -> None:
        if self._piped:
            self._line_read(self._piped.pop())
        elif not self._reading:
            self._reading = True
            self._wanted.release()

    def _write(self, text: str) -> None:
        # twistd has turned sys.stdout into its log.
        with suppress(OSError):
            os.write(_STDOUT, text.encode())

    # Input

    def _read(self) -> None:
        """
        Read lines in a thread: always at a terminal, else one for each prompt.

        The reactor cannot watch a plain file, and watching a terminal would leave
        the shell's own descriptor non-blocking.
        """
        call = self._hub.reactor.callFromThread
        with suppress(OSError), open(_STDIN, "rb", closefd=False) as lines:
            while self._terminal or self._wanted.acquire():
                line = lines.readline(LINE_LIMIT)
                if not line:
                    break
                call(self._line_read, clean(decode(line)))
        call(self._line_read, None)

    def _line_read(self, text: str | None) -> None:
        self._reading = False
        if not (self._asking or self._terminal):
            self._piped.append(text)
        elif text is None:
            self._input_ended()
        elif not self._asking:
            self._write(OUT_OF_TURN + "\n")
        else:
            if not self._terminal:
                self._write(text + "\n")
            self._asking, self._screen.prompt = False, None
            self._hub.run(self, self._move, text)

    def _move(self, text: str) -> None:
        if not text:
            raise Refusal("illegal_move", "Type a row and a column, such as B2.")
        self._hub.lobby.move(self.player, text)

    def _input_ended(self) -> None:
        self._gone = True
        self._write("\nThe console's input has ended. The server carries on.\n")
        self._hub.run(None, self._resign)
        self._hub.run(None, self._hub.attendance.drop, self)

    def _resign(self) -> None:
        if self._playing():
            self._hub.lobby.resign(self.player)
        self._hub.attendance.remove(self.player)

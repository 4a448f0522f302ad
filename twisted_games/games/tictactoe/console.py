"""The operator, who plays O at the server's terminal."""

import os
import signal
from contextlib import suppress
from threading import Semaphore, Thread

from twisted.application.service import Service
from twisted.python.failure import Failure

from twisted_games import commands, events
from twisted_games.client.dialogue import SECRET_DROPPED
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.games.tictactoe.screen import OUT_OF_TURN, Screen, asks_for_draw
from twisted_games.service import GameService
from twisted_games.text import clean, holds_secret, masked
from twisted_games.transports.framing import LINE_LIMIT, decode

_STDIN, _STDOUT = 0, 1
# The same after a restart, so that the operator gets their match back. No client
# can send it, since it holds a line ending.
_TOKEN = "console\noperator"
_BLANK = events.Error("illegal_move", "Type a row and a column, such as B2.")
_SECRET = events.Error("illegal_move", SECRET_DROPPED)


def in_foreground() -> bool:
    """Whether this process can use its terminal without being stopped for it."""
    try:
        return os.isatty(_STDOUT) and os.tcgetpgrp(_STDIN) == os.getpgrp()
    except (OSError, AttributeError):  # Windows has no job control.
        return False


class Console(Service):
    """An ordinary player, whom the lobby holds on standby between matches."""

    def __init__(self, games: GameService) -> None:
        self._games = games
        self._playing = False
        self._opponent: object = None
        self._terminal = os.isatty(_STDIN)
        colour = os.isatty(_STDOUT) and not os.environ.get("NO_COLOR")
        self._screen = Screen(colour)
        self._lines: list[str] = []
        self._asking = self._reading = self._gone = False
        #: A piped line, or the end of input, whose prompt went before it came.
        self._piped: list[str | None] = []
        self._wanted = Semaphore(0)

    def startService(self) -> None:
        super().startService()  # type: ignore[no-untyped-call]
        # If the server is sent to the background, let the read fail and play on.
        if hasattr(signal, "SIGTTIN"):
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        self._session = self._games.session(
            self.event_received, token=_TOKEN, flush=self.flush
        )
        Thread(target=self._read, daemon=True).start()
        # Both are refused if a restart has brought the operator's match back.
        self._try(commands.Name("operator"))
        self._stand_by()

    def _try(self, command: commands.Command) -> None:
        """Send a command again and again while it cannot be saved."""

        def refused(failure: Failure) -> None:
            if getattr(failure.value, "code", "") == "not_saved":
                self._games.reactor.callLater(1, self._try, command)

        self._session.do(command).addErrback(refused)

    def _stand_by(self) -> None:
        self._try(commands.StandBy(TicTacToe.name))

    # Output

    def event_received(self, event: events.Event) -> None:
        match event:
            case events.Waiting():
                self._lines.append("Waiting for opponent to connect....")
                return
            case events.Paired():
                self._opponent = event.addresses[0]
            case events.Start():
                opponent, self._opponent = self._opponent or event.players[0], None
                self._lines.append(f"Receive opponent connection from {opponent}")
                self._playing = True
            case events.End():
                self._playing = False
                if not self._gone:
                    self._stand_by()
            case events.Error(code="busy" | "name_taken") | events.Notice("shutdown"):
                return
        self._lines += self._screen.tell(event)

    def flush(self) -> None:
        prompt = self._screen.prompt
        if self._lines and not self._gone:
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
        call = self._games.reactor.callFromThread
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
        elif self._playing and asks_for_draw(text):
            self._echo(text)
            self._asking = False  # The answer is followed by the same prompt.
            self._session.send(commands.Draw())
        elif not self._asking:
            self._write(OUT_OF_TURN + "\n")
        else:
            self._echo(text)
            self._asking, self._screen.prompt = False, None
            if not text:
                self._ask_again(_BLANK)
            elif holds_secret(text):
                self._ask_again(_SECRET)
            else:
                self._session.send(commands.Move(text))

    def _echo(self, text: str) -> None:
        if not self._terminal:
            self._write(masked(text) + "\n")

    def _ask_again(self, why: events.Error) -> None:
        self.event_received(why)
        self.flush()

    def _input_ended(self) -> None:
        self._gone = True
        self._write("\nThe console's input has ended. The server carries on.\n")
        if self._playing:
            self._session.send(commands.Resign())
        self._session.send(commands.Quit())
        self._session.close()  # If those could not be saved, the grace runs out.

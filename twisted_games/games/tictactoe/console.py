"""
The operator, who plays O at the server's terminal.

The operator is an ordinary player with a session inside the server's process. Between
matches they stand by, so that the lobby pairs them with the next player who sends PLAY.

Input is read in a thread, because the reactor cannot watch a plain file, and watching a
terminal would leave the shell's own descriptor non-blocking. There are two ways:

- At a terminal, every line is read as it comes. One that no prompt asked for is dropped
  with a notice.
- From a pipe, one line is read for each prompt, and is echoed after it. If the prompt
  is gone by the time that its line arrives, the line is kept for the next prompt.
"""

import os
import signal
from contextlib import suppress
from threading import Semaphore, Thread

from twisted.application.service import Service
from twisted.python.failure import Failure

from twisted_games import commands, events
from twisted_games.client.dialogue import SECRET_DROPPED
from twisted_games.games.tictactoe.rules import TicTacToe
from twisted_games.games.tictactoe.screen import OUT_OF_TURN, Screen, request_in
from twisted_games.service import GameService
from twisted_games.text import clean, holds_secret, masked
from twisted_games.transports.framing import LINE_LIMIT, decode

_STDIN = 0
_STDOUT = 1
#: The operator's token is the same after a restart, so that they get their match back.
#: No client can send it, since it holds a line ending.
_TOKEN = "console\noperator"
_RETRY_SECONDS = 1


def in_foreground() -> bool:
    """Whether this process can use its terminal without being stopped for it."""
    try:
        return os.isatty(_STDOUT) and os.tcgetpgrp(_STDIN) == os.getpgrp()
    except (OSError, AttributeError):  # Windows has no job control.
        return False


class Console(Service):
    """Plays the operator's moves from standard input, match after match."""

    def __init__(self, games: GameService) -> None:
        self._games = games
        self._is_playing = False
        #: The host and port of the next opponent, between Paired and Start.
        self._opponent_address: tuple[str, int] | None = None

        colour = os.isatty(_STDOUT) and not os.environ.get("NO_COLOR")
        self._screen = Screen(colour)
        self._unwritten: list[str] = []
        #: Whether the last thing written is a prompt, which has had no answer yet.
        self._is_prompting = False

        self._is_terminal = os.isatty(_STDIN)
        self._has_input_ended = False
        #: From a pipe, the thread reads one line each time that this is released.
        self._line_wanted = Semaphore(0)
        self._is_line_on_its_way = False
        #: A piped line that is kept for the next prompt. None is the end of input.
        self._kept_lines: list[str | None] = []

    def startService(self) -> None:
        """Open the operator's session, and begin to read standard input."""
        super().startService()  # type: ignore[no-untyped-call]
        # If the server is sent to the background, let the read fail and play on.
        if hasattr(signal, "SIGTTIN"):
            signal.signal(signal.SIGTTIN, signal.SIG_IGN)
        self._session = self._games.session(
            self._event_received, token=_TOKEN, flush=self._flush
        )
        Thread(target=self._read_in_thread, daemon=True).start()
        # Both are refused if a restart has brought the operator's match back.
        self._send_until_saved(commands.Name("operator"))
        self._stand_by()

    def _stand_by(self) -> None:
        self._send_until_saved(commands.StandBy(TicTacToe.name))

    def _send_until_saved(self, command: commands.Command) -> None:
        """The operator cannot type these commands, so a full disk needs a retry."""

        def refused(failure: Failure) -> None:
            error = failure.value
            if isinstance(error, events.Refused) and error.code == "not_saved":
                reactor = self._games.reactor
                reactor.callLater(_RETRY_SECONDS, self._send_until_saved, command)

        self._session.do(command).addErrback(refused)

    # Output

    def _event_received(self, event: events.Event) -> None:
        match event:
            case events.Waiting():
                self._unwritten.append("Waiting for opponent to connect....")
                return
            case events.Error(code="busy" | "name_taken") | events.Notice("shutdown"):
                # The operator typed nothing that could cause these errors.
                return
            case events.Paired():
                self._opponent_address = event.addresses[0]
            case events.Start():
                opponent = self._opponent_address or event.players[0]
                self._unwritten.append(f"Receive opponent connection from {opponent}")
                self._opponent_address = None
                self._is_playing = True
            case events.End():
                self._is_playing = False
                if not self._has_input_ended:
                    self._stand_by()
        self._unwritten += self._screen.tell(event)

    def _flush(self) -> None:
        """Write the lines of the events just delivered, and then any prompt."""
        if not self._unwritten or self._has_input_ended:
            return
        prompt = self._screen.prompt or ""
        text = "\n".join([*self._unwritten, prompt])
        if self._is_prompting:
            text = "\n" + text
        _write(text)
        self._unwritten.clear()
        self._is_prompting = bool(prompt)
        if self._is_prompting and not self._is_terminal:
            self._take_piped_line()

    def _echo(self, text: str) -> None:
        if not self._is_terminal:
            _write(masked(text) + "\n")

    # Input

    def _take_piped_line(self) -> None:
        if self._kept_lines:
            self._line_read(self._kept_lines.pop())
        elif not self._is_line_on_its_way:
            self._is_line_on_its_way = True
            self._line_wanted.release()

    def _read_in_thread(self) -> None:
        call_in_reactor = self._games.reactor.callFromThread
        with suppress(OSError), open(_STDIN, "rb", closefd=False) as stdin:
            while True:
                if not self._is_terminal:
                    self._line_wanted.acquire()
                line = stdin.readline(LINE_LIMIT)
                if not line:
                    break
                call_in_reactor(self._line_read, clean(decode(line)))
        call_in_reactor(self._line_read, None)

    def _line_read(self, text: str | None) -> None:
        """Act on a line from the thread, or with None on the end of input."""
        self._is_line_on_its_way = False
        if not self._is_prompting and not self._is_terminal:
            self._kept_lines.append(text)
        elif text is None:
            self._input_ended()
        elif self._is_playing and (request := request_in(text)) is not None:
            self._echo(text)
            # The screen keeps its prompt, which is written again after the answer.
            self._is_prompting = False
            self._session.send(request)
        elif self._is_prompting:
            self._move(text)
        else:
            _write(OUT_OF_TURN + "\n")

    def _move(self, text: str) -> None:
        self._echo(text)
        self._is_prompting = False
        self._screen.prompt = None
        if not text:
            self._ask_again("Type a row and a column, such as B2.")
        elif holds_secret(text):
            self._ask_again(SECRET_DROPPED)
        else:
            self._session.send(commands.Move(text))

    def _ask_again(self, why: str) -> None:
        """Refuse a line here, just as the server would refuse a move."""
        self._event_received(events.Error("illegal_move", why))
        self._flush()

    def _input_ended(self) -> None:
        self._has_input_ended = True
        _write("\nThe console's input has ended. The server carries on.\n")
        if self._is_playing:
            self._session.send(commands.Resign())
        self._session.send(commands.Quit())
        # If those cannot be saved, this lets the operator's grace time run out.
        self._session.close()


def _write(text: str) -> None:
    """Write to the real standard output: twistd has made `sys.stdout` its log."""
    with suppress(OSError):
        os.write(_STDOUT, text.encode())

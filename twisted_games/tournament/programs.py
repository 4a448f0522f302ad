"""
An entrant that is a file: a process that speaks the native protocol.

The process reads JSON events on its standard input, and writes commands to its standard
output. `Program` stands between it and the entrant's session. It passes on the events
of the current match, and the commands that belong in a match. The tournament itself
sees to names and rooms, so `NAME` and `PLAY` change nothing.

A process lasts from match to match, so that it loads only once. It is replaced in three
cases: it was at fault, it was still thinking a whole clock after a match had ended, or
it exited after a match, as a program that was written for a server may do.

A Python file speaks the same protocol, because `python_entrant` speaks for it. That
program uses PLAY to say that it is ready, and SAY to say what has gone wrong, which
`PythonProgram` knows. In a game with perfect information it is also sent the game's
code and the match's steps, from which it makes `positions`.
"""

import asyncio
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

import twisted_games
from twisted_games import commands, events
from twisted_games.codec import encode
from twisted_games.commands import Command
from twisted_games.engine.steps import Step
from twisted_games.events import Event, Refused
from twisted_games.protocols import grammar
from twisted_games.protocols.native import to_json
from twisted_games.tournament.entrants import Entrant, Fault, Result
from twisted_games.tournament.game_code import GameCode
from twisted_games.tournament.logs import Log
from twisted_games.tournament.positions import NO_POSITION, NewSteps
from twisted_games.tournament.processes import Launcher, Process
from twisted_games.tournament.python_entrant import KEEP_OUTPUT, WHERE_SIGNAL
from twisted_games.tournament.runnable import obstacles

#: A program that does not send PLAY is taken to be ready after this much silence,
_QUIET_SECONDS = 1.5
#: or after this many other lines.
_MOST_LINES_BEFORE_PLAY = 20
#: How long a Python file may take to load.
_LOAD_SECONDS = 30.0
#: How long a Python file's process may take to say where it is stuck.
_WHERE_SECONDS = 1.0

_ASKS_TO_PLAY = commands.Play | commands.Bot | commands.Join
_PASSED_TO_SESSION = commands.Look | commands.Say | commands.Resign
_PASSED_TO_PROCESS = events.Start | events.State | events.End | events.Chat
_BLANK_MOVE = re.compile(r"/AT [0-9]+")

# With -c, Python puts the current folder first on its path. That is taken off again,
# or else one student's random.py would break every entrant in the same folder.
_RUN_PYTHON_ENTRANT = (
    "import sys; sys.path = [folder for folder in sys.path if folder]; "
    "sys.path.append(sys.argv[1]); "
    "from twisted_games.tournament.python_entrant import main; main(*sys.argv[2:])"
)


class _Exited(Fault):
    """The process has exited or sent QUIT. After a match, that may be no fault."""


class Program(Entrant):
    """An entrant whose moves come from a process, which `launcher` starts."""

    _hello: events.Hello

    def __init__(self, label: str, path: Path, launcher: Launcher) -> None:
        super().__init__(label)
        self.path = path
        #: Where its standard error is kept, if anywhere.
        self.log: Log | None = None
        self._launcher = launcher
        self._process: Process | None = None
        #: This match's events so far, for a process that starts in the middle of it.
        self._match_lines: list[bytes] = []
        #: Whether the process has had those, so that new events go straight to it.
        self._is_up_to_date = False
        #: Whether it has been sent a state to answer, and has not moved since.
        self._owes_a_move = False
        #: False once it has started without sending PLAY. It is not waited for again.
        self._sends_play = True
        #: True from the end of a match until its first move in the next.
        self._may_exit = False
        #: True once it has exited then. It gets a new process for each further match.
        self._plays_once = False

    # Starting and stopping the process

    async def get_ready(self) -> None:
        """Start a process if there is none. One that does not load is not retried."""
        self._match_lines = []
        await super().get_ready()
        if self._process is None and not self._lasting_fault:
            if self.log is not None:
                self.log.begin("Loading")
            try:
                await self._launch(_QUIET_SECONDS)
            except Fault as fault:
                self._lasting_fault = f"did not load: {fault}"
                await self.stop()

    async def _launch(self, quiet_seconds: float | None) -> None:
        self._is_up_to_date = False
        self._may_exit = False
        try:
            self._process = await self._launcher.start(self.path, self._command())
        except OSError as error:
            raise Fault(f"{self.path} cannot be run: {error.strerror}") from None
        if self.log is not None:
            self._running.on_errors = self.log.write
        self._running.write(to_json(self._hello))
        await self._wait_until_loaded(quiet_seconds)
        for line in self._match_lines:
            self._running.write(line)
        self._is_up_to_date = True

    def _command(self) -> list[str]:
        """The command that starts the process. Raises Fault if that cannot work."""
        found = obstacles(self.path, self._launcher.find_program)
        if found:
            raise Fault(f"{self.path} cannot be run: {'; '.join(found)}")
        return [str(self.path)]

    async def _wait_until_loaded(self, quiet_seconds: float | None) -> None:
        if not self._sends_play:
            return
        with suppress(asyncio.TimeoutError):
            for _ in range(_MOST_LINES_BEFORE_PLAY):
                command = await asyncio.wait_for(self._take_command(), quiet_seconds)
                if isinstance(command, _ASKS_TO_PLAY):
                    return
        self._sends_play = False

    @property
    def _running(self) -> Process:
        assert self._process is not None
        return self._process

    async def stop(self) -> None:
        """End the process, with all that it has started."""
        process = self._process
        self._process = None
        self._owes_a_move = False
        if process is not None:
            await process.stop()

    # From the session to the process

    def _receive(self, event: Event) -> None:
        is_repeated = self._is_latest_state(event)
        if isinstance(event, events.Start) and self.log is not None:
            players = ", ".join(event.players)
            self.log.begin(f"Match {event.match}, in seat {event.seat} of: {players}")
        super()._receive(event)
        if isinstance(event, events.Hello):
            self._hello = replace(event, token="")
        elif isinstance(event, events.Named):
            self._hello = replace(self._hello, name=event.name)
        elif isinstance(event, _PASSED_TO_PROCESS):
            lines = self._lines_for(event)
            if not is_repeated:  # Or the answers to a flood of LOOKs would all be kept.
                self._match_lines += lines
            if self._is_up_to_date and self._process is not None:
                for line in lines:
                    self._process.write(line)

        if isinstance(event, events.End):
            self._may_exit = True
        elif isinstance(event, events.State) and self.start is not None:
            self._owes_a_move |= self.start.seat in event.to_move

    def _lines_for(self, event: Event) -> list[bytes]:
        return [to_json(event)]

    def _is_latest_state(self, event: Event) -> bool:
        if not isinstance(event, events.State) or self.state is None:
            return False
        return event.step == self.state.step

    # From the process to the session

    async def _make_moves(self) -> None:
        while move := await self._next_move():
            await self._move(move)

    async def _next_move(self) -> commands.Move | None:
        """Wait for a move. Return None if the process exits with the match over."""
        while True:
            try:
                command = await self._take_command()
            except _Exited:
                if not self._may_exit:
                    raise
                self._plays_once = True
                await self.stop()
                if self._ended.done():
                    return None
                # It exited after the last match. This match's clock limits the wait.
                await self._launch(quiet_seconds=None)
                continue
            if isinstance(command, commands.Move):
                self._owes_a_move = False
                # A move that came too late was the last match's, and not the next's.
                self._may_exit = self._ended.done()
                return command

    async def _take_command(self) -> Command | None:
        """Read a line, and carry out its command unless that is a move."""
        line = await self._running.read()
        if line is None:
            raise await self._fault_for_exit()
        command = _parse(line, self._hello)
        await self._carry_out(command)
        return command

    async def _carry_out(self, command: Command | None) -> None:
        if isinstance(command, commands.Quit):
            raise _Exited("quit")
        if isinstance(command, commands.Name):
            self._running.write(to_json(events.Named(self._hello.name)))
        elif isinstance(command, commands.Ping):
            self._running.write(to_json(events.Pong()))
        elif isinstance(command, _PASSED_TO_SESSION):
            with suppress(Refused):
                await self.do(command)

    async def _fault_for_exit(self) -> Fault:
        return _Exited(await self._running.describe_exit())

    # The end of a match

    async def play(self) -> Result:
        """Play the match. A fault is followed by the launcher's advice, if any."""
        end, fault = await super().play()
        if fault and self.log is not None:
            self.log.note_fault(fault)
        is_own_fault = fault and not fault.startswith(NO_POSITION)
        advice = self._launcher.advice(self.path, fault) if is_own_fault else ""
        return Result(end, f"{fault} [{advice}]" if advice else fault)

    async def _explain_timeout(self) -> str:
        # Its exit goes unnoticed until now if a child still has its output open.
        if self._process is not None and self._process.has_exited:
            return await self._process.describe_exit()
        return await super()._explain_timeout()

    async def _finish_match(self) -> None:
        """See that no late move of this match is left to be taken for the next's."""
        if self._plays_once:
            await self.stop()
        elif self._process is not None and not self._is_idle:
            assert self.start is not None
            try:
                await asyncio.wait_for(
                    self._wait_until_idle(), self.start.clock or None
                )
            except (Fault, asyncio.TimeoutError):
                await self.stop()

    @property
    def _is_idle(self) -> bool:
        return not self._owes_a_move

    async def _wait_until_idle(self) -> None:
        await self._next_move()


class PythonProgram(Program):
    """
    A program that is `python_entrant`, running the entrant's Python file.

    That program sends PLAY whenever it is ready for a match, so nothing need be guessed
    from its silence. It has no cause to exit, and what it says is for the report.
    """

    #: Whether it has sent PLAY since it was started, or since its last match began.
    _has_sent_play = False

    #: The line with the game's code. It is empty in a game with secrets.
    _game_line = b""
    #: How many of this match's steps the process has been sent.
    _steps_sent = 0

    def give_positions(
        self, code: GameCode, steps_in: Callable[[str], Sequence[Step]]
    ) -> None:
        """
        Send it what `state.position` takes, which is only for a game with no secrets.

        `steps_in` returns the steps of the match in the room that has a given code.
        """
        self._game_line = encode(code)
        self._steps_in = steps_in

    def _lines_for(self, event: Event) -> list[bytes]:
        lines = super()._lines_for(event)
        if isinstance(event, events.Start):
            self._steps_sent = 0
        if not (self._game_line and self.start and isinstance(event, events.State)):
            return lines
        if self.start.seat not in event.to_move:
            return lines
        # The match may be further on than this event.
        steps = self._steps_in(self.start.room)[self._steps_sent : event.step + 1]
        self._steps_sent += len(steps)
        return [encode(NewSteps(list(steps))), *lines]

    def _command(self) -> list[str]:
        return python_command(self.path, keeps_output=self.log is not None)

    async def _wait_until_loaded(self, quiet_seconds: float | None) -> None:
        self._has_sent_play = False
        # What it prints is for its log. A fault reads the same with and without one.
        self._running.quotes_errors = self.log is None
        if self._game_line:
            self._running.write(self._game_line)
        try:
            await asyncio.wait_for(self._wait_until_ready(), _LOAD_SECONDS)
        except asyncio.TimeoutError:
            where = await self._ask_where()
            raise Fault(f"it took over {_LOAD_SECONDS:g} s{where}") from None

    async def _wait_until_ready(self) -> None:
        await self._wait_until_idle()
        # A large game must not count as input that the entrant has left unread.
        await self._running.wait_until_read()

    @property
    def _is_idle(self) -> bool:
        return self._has_sent_play

    async def _wait_until_idle(self) -> None:
        while not self._has_sent_play:
            await self._take_command()

    async def play(self) -> Result:
        """Play the match, after which the program will send PLAY again."""
        self._has_sent_play = False
        return await super().play()

    async def _next_move(self) -> commands.Move | None:
        try:
            return await super()._next_move()
        except Fault as fault:
            if str(fault).startswith(NO_POSITION):
                raise
            raise Fault(f"crashed: {fault}") from None

    async def _carry_out(self, command: Command | None) -> None:
        if isinstance(command, commands.Say):
            raise Fault(command.text)
        if isinstance(command, commands.Play):
            self._has_sent_play = True
        await super()._carry_out(command)

    async def _fault_for_exit(self) -> Fault:
        return Fault(f"it {await self._running.describe_exit()}")

    async def _explain_timeout(self) -> str:
        return await super()._explain_timeout() + await self._ask_where()

    async def _ask_where(self) -> str:
        """Return words such as ", at bot.py:3: time.sleep(99)", or an empty string."""
        self._running.signal(WHERE_SIGNAL)
        with suppress(asyncio.TimeoutError, Fault):
            line = await asyncio.wait_for(self._running.read(), _WHERE_SECONDS)
            command = _parse(line or "", self._hello)
            if isinstance(command, commands.Say):
                return f", at {command.text}"
        return ""


def python_command(entrant: Path | None, keeps_output: bool = False) -> list[str]:
    """The command that runs a Python file. With None, it only starts up and exits."""
    # This package may have been found by a PYTHONPATH, which a sandbox does not have.
    package_folder = Path(twisted_games.__file__).parent.parent
    command = [sys.executable, "-c", _RUN_PYTHON_ENTRANT, str(package_folder)]
    if keeps_output:
        command.insert(1, "-u")  # A process that is killed would lose its buffer.
        command.append(KEEP_OUTPUT)
    if entrant is not None:
        command.append(str(entrant))
    return command


def _parse(line: str, hello: events.Hello) -> Command | None:
    """The command on an entrant's line, or None for a blank line. Raises Fault."""
    if _BLANK_MOVE.fullmatch(line):  # It is reported like any other illegal move.
        return commands.Move("")
    try:
        return grammar.read(line, hello.games)
    except Refused:
        raise Fault(f"printed a line that is no command: {line!r:.200}") from None

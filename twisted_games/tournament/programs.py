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
`PythonProgram` knows.
"""

import asyncio
import re
import sys
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

import twisted_games
from twisted_games import commands, events
from twisted_games.commands import Command
from twisted_games.events import Event, Refused
from twisted_games.protocols import grammar
from twisted_games.protocols.native import to_json
from twisted_games.tournament.entrants import Entrant, Fault, Result
from twisted_games.tournament.processes import Launcher, Process
from twisted_games.tournament.python_entrant import WHERE_SIGNAL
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
        super()._receive(event)
        if isinstance(event, events.Hello):
            self._hello = replace(event, token="")
        elif isinstance(event, events.Named):
            self._hello = replace(self._hello, name=event.name)
        elif isinstance(event, _PASSED_TO_PROCESS):
            line = to_json(event)
            if not is_repeated:  # Or the answers to a flood of LOOKs would all be kept.
                self._match_lines.append(line)
            if self._is_up_to_date and self._process is not None:
                self._process.write(line)

        if isinstance(event, events.End):
            self._may_exit = True
        elif isinstance(event, events.State) and self.start is not None:
            self._owes_a_move |= self.start.seat in event.to_move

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
        advice = self._launcher.advice(self.path, fault) if fault else ""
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

    def _command(self) -> list[str]:
        return python_command(self.path)

    async def _wait_until_loaded(self, quiet_seconds: float | None) -> None:
        self._has_sent_play = False
        try:
            await asyncio.wait_for(self._wait_until_idle(), _LOAD_SECONDS)
        except asyncio.TimeoutError:
            where = await self._ask_where()
            raise Fault(f"it took over {_LOAD_SECONDS:g} s{where}") from None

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


def python_command(entrant: Path | None) -> list[str]:
    """The command that runs a Python file. With None, it only starts up and exits."""
    # This package may have been found by a PYTHONPATH, which a sandbox does not have.
    package_folder = Path(twisted_games.__file__).parent.parent
    command = [sys.executable, "-c", _RUN_PYTHON_ENTRANT, str(package_folder)]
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

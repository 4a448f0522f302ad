"""An entrant that speaks the native JSON protocol on its standard input and output."""

import asyncio
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from twisted_games import commands, events
from twisted_games.commands import Command
from twisted_games.events import Event, Refused
from twisted_games.protocols import grammar
from twisted_games.protocols.native import to_json
from twisted_games.tournament.entrants import Fault
from twisted_games.tournament.launchers import Launcher
from twisted_games.tournament.programs import Program
from twisted_games.tournament.runnable import obstacles

#: One that starts, and does not send PLAY, is ready after so much silence.
QUIET_SECONDS = 1.5
_MOST_GREETINGS = 20
_ASKING = commands.Play | commands.Bot | commands.Join
#: The tournament itself sees to names, rooms and rematches.
_PASSED_ON = commands.Look | commands.Say | commands.Resign
_OF_A_MATCH = events.Start | events.State | events.End | events.Chat


class _Exited(Fault):
    pass


class Executable(Program):
    """It is put into each of its matches, and sent that match's events."""

    _hello: events.Hello

    def __init__(self, label: str, path: Path, launcher: Launcher) -> None:
        super().__init__(label, path, launcher)
        #: Whether it may be one that sends PLAY, as it would to a server.
        self._may_ask = True
        #: This match's events, and whether the process has been sent them.
        self._lines: list[bytes] = []
        self._is_listening = False
        #: From the end of a match until its next move, it is free to exit.
        self._may_exit = False
        #: It has done so, and is started afresh for each match.
        self._plays_once = False

    async def get_ready(self) -> None:
        self._lines = []
        await super().get_ready()

    async def launch(self, quiet_seconds: float | None = QUIET_SECONDS) -> None:
        self._is_listening = self._may_exit = False
        if found := obstacles(self.path, self._launcher.find_program):
            raise Fault(f"{self.path} cannot be run: {'; '.join(found)}")
        await self.spawn(str(self.path))
        self.process.write(to_json(self._hello))
        self._may_ask = self._may_ask and await self._asks_to_play(quiet_seconds)
        for line in self._lines:
            self.process.write(line)
        self._is_listening = True

    async def _asks_to_play(self, quiet_seconds: float | None) -> bool:
        with suppress(asyncio.TimeoutError):
            for _ in range(_MOST_GREETINGS):
                command = await asyncio.wait_for(self._take_line(), quiet_seconds)
                if isinstance(command, _ASKING):
                    return True
        return False

    async def wind_down(self) -> None:
        await (self.stop() if self._plays_once else super().wind_down())

    def receive(self, event: Event) -> None:
        before = self.state
        super().receive(event)
        if isinstance(event, events.Hello):
            self._hello = replace(event, token="")
        elif isinstance(event, events.Named):
            self._hello = replace(self._hello, name=event.name)
        elif isinstance(event, _OF_A_MATCH):
            line = to_json(event)
            if not _repeats(event, before):  # Or a flood of LOOKs would all be kept.
                self._lines.append(line)
            if self._is_listening and self._process is not None:
                self._process.write(line)
            self._thinking |= type(event) is events.State and self.is_to_move
            self._may_exit |= type(event) is events.End

    async def make_moves(self) -> None:
        while move := await self.take_answer():
            await self.move(move)

    async def take_answer(self) -> commands.Move | None:
        """Its next move, or None if it has exited with the match over."""
        while True:
            try:
                if isinstance(command := await self._take_line(), commands.Move):
                    self._thinking = False
                    self._may_exit = self._end.done()  # The move came too late.
                    return command
            except _Exited:
                if not self._may_exit:
                    raise
                self._plays_once = True
                await self.stop()
                if self._end.done():
                    return None
                await self.launch(quiet_seconds=None)  # The match's clock limits it.

    async def _take_line(self) -> Command | None:
        line = await self.process.read()
        try:
            command = None if line is None else grammar.read(line, self._hello.games)
        except Refused:
            raise Fault(f"printed a line that is no command: {line!r:.200}") from None
        if line is None or isinstance(command, commands.Quit):
            raise _Exited("quit" if line else await self.process.ending())
        if isinstance(command, commands.Name):
            self.process.write(to_json(events.Named(self._hello.name)))
        elif isinstance(command, commands.Ping):
            self.process.write(to_json(events.Pong()))
        elif isinstance(command, _PASSED_ON):
            with suppress(Refused):
                await self.do(command)
        return command


def _repeats(event: Event, state: events.State | None) -> bool:
    return isinstance(event, events.State) and bool(state and state.step == event.step)

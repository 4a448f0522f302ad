"""What all entrants that run in a process have in common."""

import asyncio
from pathlib import Path

from twisted_games.events import End
from twisted_games.tournament.entrants import Entrant, Fault
from twisted_games.tournament.launchers import Launcher
from twisted_games.tournament.processes import Process


class Program(Entrant):
    """Its process lasts from match to match, unless it is at fault in one."""

    def __init__(self, label: str, path: Path, launcher: Launcher) -> None:
        super().__init__(label)
        self.path = path
        self._launcher = launcher
        self._process: Process | None = None
        #: Whether it owes an answer to a state.
        self._thinking = False

    @property
    def process(self) -> Process:
        assert self._process is not None
        return self._process

    @property
    def is_to_move(self) -> bool:
        start, state = self.start, self.state
        return bool(start and state and start.seat in state.to_move)

    async def get_ready(self) -> None:
        await super().get_ready()
        if self._process is None and not self.disabled:
            try:
                await self.launch()
            except Fault as why:
                self.disabled = f"did not load: {why}"
                await self.stop()

    async def play(self) -> tuple[End, str]:
        end, fault = await super().play()
        if fault and (advice := self._launcher.advice(self.path, fault)):
            fault = f"{fault} [{advice}]"
        return end, fault

    async def launch(self) -> None:
        raise NotImplementedError

    async def spawn(self, *command: str) -> None:
        try:
            self._process = await self._launcher.start(self.path, command)
        except OSError as error:
            raise Fault(f"{self.path} cannot be run: {error.strerror}") from None

    async def why_late(self) -> str:
        # Its output has not ended if it has left a child behind.
        if self._process is not None and self._process.has_exited:
            return await self._process.ending()
        return await super().why_late()

    async def wind_down(self) -> None:
        if self._thinking and self._process is not None:
            try:
                seconds = (self.start and self.start.clock) or None
                await asyncio.wait_for(self.take_answer(), seconds)
            except (Fault, asyncio.TimeoutError):
                await self.stop()

    async def take_answer(self) -> object:
        raise NotImplementedError

    async def stop(self) -> None:
        process, self._process, self._thinking = self._process, None, False
        if process is not None:
            await process.stop()

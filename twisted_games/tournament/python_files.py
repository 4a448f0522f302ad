"""An entrant that is a Python file."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

import twisted_games
from twisted_games import commands
from twisted_games.codec import encode
from twisted_games.events import Event
from twisted_games.tournament.entrants import Fault
from twisted_games.tournament.programs import Program
from twisted_games.tournament.script import WHERE

LOAD_SECONDS = 30.0
_TO_SAY_WHERE = 1.0
# Its folder must not come first on the path, or one student's random.py breaks all.
_RUN = (
    "import sys; sys.path = [folder for folder in sys.path if folder]; "
    "sys.path.append(sys.argv[1]); "
    "from twisted_games.tournament.script import main; main(*sys.argv[2:])"
)


def python_command(*entrant: Path) -> list[str]:
    """What runs an entrant's file. Given none, it starts up and exits."""
    # This package may have been found by a PYTHONPATH, which a sandbox does not have.
    found_in = Path(twisted_games.__file__).parent.parent
    return [sys.executable, "-c", _RUN, str(found_in), *map(str, entrant)]


class PythonFile(Program):
    """Its `choose(state)` is called by the program in `script`."""

    async def launch(self) -> None:
        self._news = asyncio.Event()
        await self.spawn(*python_command(self.path))
        try:
            await asyncio.wait_for(self._read(), LOAD_SECONDS)
        except asyncio.TimeoutError:
            raise Fault(
                f"it took over {LOAD_SECONDS:g} s{await self._where()}"
            ) from None

    def receive(self, event: Event) -> None:
        super().receive(event)
        if self._process is not None:
            self._news.set()

    async def make_moves(self) -> None:
        while True:
            while not self.is_to_move:
                self._news.clear()
                await self._news.wait()
            assert self.start is not None and self.state is not None
            step, self._thinking = self.state.step, True
            self.process.write(encode((self.start.seat, self.state)))
            await self.move(commands.Move(await self.take_answer(), step))

    async def take_answer(self) -> str:
        try:
            text = await self._read()
        except Fault as why:
            raise Fault(f"crashed: {why}") from None
        self._thinking = False
        return text

    async def why_late(self) -> str:
        return f"{await super().why_late()}{await self._where()}"

    async def _read(self) -> str:
        if (line := await self.process.read()) is None:
            raise Fault(f"it {await self.process.ending()}")
        word, _, text = line.partition(" ")
        if word == "FAULT":
            raise Fault(text)
        return text

    async def _where(self) -> str:
        self.process.signal(WHERE)
        with suppress(asyncio.TimeoutError, Fault):
            line = await asyncio.wait_for(self.process.read(), _TO_SAY_WHERE) or ""
            if line.startswith("AT "):
                return f", at {line[3:]}"
        return ""

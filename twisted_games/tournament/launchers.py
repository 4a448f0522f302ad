"""Where entrants' processes start: in a sandbox, or with the teacher's own rights."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from twisted_games.tournament.processes import Process, Reaper


class Launcher(Protocol):
    def find_program(self, name: str) -> str | None:
        """The file that an entrant would run by this name or path, if there is one."""

    async def start(self, entrant: Path, command: Sequence[str]) -> Process:
        """Run `command` in the entrant's folder. It may raise Fault or OSError."""

    def advice(self, entrant: Path, fault: str) -> str:
        """Sentences to add to its fault if files were hidden from it, or else ""."""


class Unconfined:
    """The Launcher of --no-sandbox."""

    def __init__(self, reaper: Reaper) -> None:
        self._reaper = reaper

    def find_program(self, name: str) -> str | None:
        return shutil.which(name)

    def advice(self, entrant: Path, fault: str) -> str:
        return ""

    async def start(self, entrant: Path, command: Sequence[str]) -> Process:
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        return await Process.start(
            command, self._reaper, folder=entrant.parent, environment=environment
        )

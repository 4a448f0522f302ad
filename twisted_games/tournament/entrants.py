"""An entrant's session, and its part in one match after another."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from twisted_games import commands, events
from twisted_games.client.loop import wait
from twisted_games.events import Event, Refused
from twisted_games.interfaces import ISession, Receiver
from twisted_games.names import NAME_LENGTH

#: Refusals of a move that only came too late.
LATE = ("stale", "not_your_turn", "not_playing")
#: One that runs out of time so often, and has never moved, is not waited for again.
MOST_SILENCES = 3
#: A match that has not ended by then is stopped.
MOST_STEPS = 5000


class Fault(Exception):
    """Why an entrant loses a match, as words that follow its name."""


class Entrant:
    """This one leaves its moves to the server's bot of its `level`."""

    def __init__(self, label: str, level: str = "") -> None:
        self.label, self.level = label, level
        #: As the replays have it.
        self.name = label
        #: Why it loses every match from now on.
        self.disabled = ""
        self.room = ""
        self.start: events.Start | None = None
        self.state: events.State | None = None
        self.most_to_move = 1
        self.has_moved = False
        self._silences = 0

    async def enter(self, open_session: Callable[[Receiver, str], ISession]) -> None:
        """Open its session, under a name as near to its label as is allowed."""
        self.session = open_session(self.receive, self.level)
        wanted = re.sub(r"[^\w .'-]+", "-", self.label).strip(" -")
        if len(wanted) > NAME_LENGTH - 4:  # Long names may differ at either end.
            wanted = f"{wanted[:11]}..{wanted[-7:]}"
        for number in count(1):
            self.name = wanted + f"-{number}" * (number > 1)
            try:
                return await self.do(commands.Name(self.name))
            except Refused as refusal:
                wanted = wanted if refusal.code == "name_taken" else "entrant"

    async def do(self, command: commands.Command) -> None:
        await wait(self.session.do(command))

    def receive(self, event: Event) -> None:
        match event:
            case events.Room():
                self.room = event.room
            case events.Start():
                self.start, self.state = event, None
            case events.State() if self.start is not None:
                self.state, last = event, event.last
                if event.step >= MOST_STEPS:
                    self.endless.set()
                self.most_to_move = max(self.most_to_move, len(event.to_move))
                if last and self.start.seat in (last.seat, *event.together):
                    self.has_moved |= not (event.departure or last.by_bot)
                    if event.departure == "timeout" and not self._late.done():
                        self._late.set_result(None)
            case events.End() if not self._end.done():
                self._end.set_result(event)

    async def get_ready(self) -> None:
        """Before its clock runs."""
        self.endless = asyncio.Event()
        self._late: asyncio.Future[None] = asyncio.Future()
        self._end: asyncio.Future[events.End] = asyncio.Future()

    async def play(self) -> tuple[events.End, str]:
        """Once the match has begun. Returns its end, and this entrant's fault in it."""
        fault = ""
        try:
            await self._play()
        except Fault as why:
            fault = str(why)
            with suppress(Refused):  # It is already out, or the match is over.
                await self.do(commands.Resign())
            await self.stop()
        return await self._end, fault

    async def _play(self) -> None:
        if self.disabled:
            raise Fault(self.disabled)
        moving = asyncio.create_task(self.make_moves())
        try:
            ends: list[asyncio.Future[Any]] = [moving, self._late, self._end]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            if moving.done():
                moving.result()
        finally:
            moving.cancel()
            await asyncio.wait([moving])
        if not self._late.done():
            return await self.wind_down()
        why = await self.why_late()
        self._silences += not self.has_moved
        if self._silences == MOST_SILENCES:
            self.disabled = f"forfeited, having made no move in {MOST_SILENCES} matches"
        raise Fault(why)

    async def move(self, command: commands.Move) -> None:
        try:
            await self.do(command)
        except Refused as refusal:
            if refusal.code not in LATE:
                raise Fault(f"played {command.text[:60]!r}: {refusal}") from None

    # For those that have a process

    async def make_moves(self) -> None:
        """Until it is cancelled, or raises a Fault."""
        await asyncio.Future()

    async def why_late(self) -> str:
        return "ran out of time"

    async def wind_down(self) -> None:
        """The match has ended, perhaps while it was thinking."""

    async def stop(self) -> None:
        """End its process. The next match starts another."""

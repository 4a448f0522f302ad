"""
An entrant's session on the server, and its part in one match after another.

The runner calls `enter` once. For each match it calls `get_ready`, starts the match,
and awaits `play`. While the match runs, `play` waits for the first of three things:

- The match ends, and the entrant is not at fault.
- The entrant's clock runs out, which is a fault.
- Its process does something wrong, which raises `Fault`.

An entrant that is at fault resigns, and its process is stopped. The match may go on
without it, so `play` always returns only when the match has ended.
"""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from twisted_games import commands, events
from twisted_games.client.loop import wait
from twisted_games.events import Event, Refused
from twisted_games.interfaces import ISession, Receiver
from twisted_games.names import NAME_LENGTH

#: A match that has not ended after this many steps is stopped.
MOST_STEPS = 5000
#: An entrant that has never moved forfeits the rest after this many timeouts.
_MOST_SILENT_MATCHES = 3
#: The codes with which a move is refused only because it came too late.
_TOO_LATE = ("stale", "not_your_turn", "not_playing")


class Fault(Exception):
    """Why an entrant loses a match, in words that follow its name: "crashed: ..."."""


class Result(NamedTuple):
    """How a match ended for one entrant."""

    end: events.End
    #: Empty if the entrant did nothing wrong.
    fault: str


class Entrant:
    """
    An entrant with no process, for which the server's own bot of a `level` moves.

    `Program` extends this class for the entrants that are files.
    """

    def __init__(self, label: str, level: str = "") -> None:
        #: What the report calls it.
        self.label = label
        #: Its name as a player, which the replays show.
        self.name = label
        #: The code of its latest room.
        self.room = ""
        #: The start of its latest match, and the latest state of that match.
        self.start: events.Start | None = None
        self.state: events.State | None = None
        #: The most seats that it has seen to be to move at once.
        self.most_to_move = 1
        #: Whether it has made a legal move in any match.
        self.has_moved = False
        self._level = level
        #: If this is set, the entrant loses every further match with this fault.
        self._lasting_fault = ""
        self._silent_matches = 0

    async def enter(self, open_session: Callable[[Receiver, str], ISession]) -> None:
        """Open its session, under a name that is as near to its label as is allowed."""
        self._session = open_session(self._receive, self._level)
        wanted = _as_player_name(self.label)
        self.name = wanted
        attempt = 1
        while True:
            try:
                return await self.do(commands.Name(self.name))
            except Refused as refusal:
                if refusal.code != "name_taken":
                    wanted = "entrant"
            attempt += 1
            self.name = f"{wanted}-{attempt}"

    async def do(self, command: commands.Command) -> None:
        """Carry out a command in the entrant's name. Raises Refused."""
        await wait(self._session.do(command))

    async def get_ready(self) -> None:
        """Prepare for the next match. No clock runs yet."""
        #: Set once the match has had MOST_STEPS steps.
        self.too_long = asyncio.Event()
        self._timed_out: asyncio.Future[None] = asyncio.Future()
        self._ended: asyncio.Future[events.End] = asyncio.Future()

    async def play(self) -> Result:
        """Play the match that has just started, and wait for its end."""
        fault = ""
        try:
            await self._play_own_part()
        except Fault as error:
            fault = str(error)
            with suppress(Refused):  # It is already out, or the match is over.
                await self.do(commands.Resign())
            await self.stop()
        return Result(await self._ended, fault)

    async def _play_own_part(self) -> None:
        if self._lasting_fault:
            raise Fault(self._lasting_fault)
        moving = asyncio.create_task(self._make_moves())
        endings: list[asyncio.Future[Any]] = [moving, self._timed_out, self._ended]
        try:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            if moving.done():
                moving.result()  # Raises its Fault.
        finally:
            moving.cancel()
            await asyncio.wait([moving])

        if self._timed_out.done():
            self._count_timeout()
            raise Fault(await self._explain_timeout())
        await self._finish_match()

    def _count_timeout(self) -> None:
        if not self.has_moved:
            self._silent_matches += 1
        if self._silent_matches == _MOST_SILENT_MATCHES:
            self._lasting_fault = (
                f"forfeited, having made no move in {_MOST_SILENT_MATCHES} matches"
            )

    async def _move(self, move: commands.Move) -> None:
        """Make a move. An illegal one raises Fault, and a late one is dropped."""
        try:
            await self.do(move)
        except Refused as refusal:
            if refusal.code not in _TOO_LATE:
                raise Fault(f"played {move.text[:60]!r}: {refusal}") from None

    def _receive(self, event: Event) -> None:
        match event:
            case events.Room():
                self.room = event.room
            case events.Start():
                self.start = event
                self.state = None
            case events.State() if self.start is not None:
                self._note_state(event, self.start.seat)
            case events.End() if not self._ended.done():
                self._ended.set_result(event)

    def _note_state(self, state: events.State, seat: int | None) -> None:
        self.state = state
        self.most_to_move = max(self.most_to_move, len(state.to_move))
        if state.step >= MOST_STEPS:
            self.too_long.set()
        if state.last is None or seat not in (state.last.seat, *state.together):
            return
        # The step was this seat's: a move, or a departure such as a timeout.
        if not state.departure and not state.last.by_bot:
            self.has_moved = True
        if state.departure == "timeout" and not self._timed_out.done():
            self._timed_out.set_result(None)

    # An entrant that has a process overrides these.

    async def _make_moves(self) -> None:
        """Move until the match ends, when this is cancelled. It may raise Fault."""
        await asyncio.Future()

    async def _explain_timeout(self) -> str:
        return "ran out of time"

    async def _finish_match(self) -> None:
        """Clear up after a match that ended with no fault of this entrant's."""

    async def stop(self) -> None:
        """End its process, if it has one. The next match starts another."""


def _as_player_name(label: str) -> str:
    """The label in characters that a name may have, with room left for a number."""
    name = re.sub(r"[^\w .'-]+", "-", label).strip(" -")
    if len(name) > NAME_LENGTH - 4:
        # Long labels may differ at either end, so the middle is cut.
        return f"{name[:11]}..{name[-7:]}"
    return name

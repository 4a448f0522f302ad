"""
Plays a schedule's matches, on a server in this process.

Several matches run at once, within two rules. An entrant plays only one match at a
time. And no more entrants think at once than there are cores, unless a single match
needs that. So the time on an entrant's clock is time that it really had.
"""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from twisted_games import commands
from twisted_games.events import Refused
from twisted_games.interfaces import ISession, Receiver
from twisted_games.lobby.requests import Enter
from twisted_games.server.cores import cores
from twisted_games.service import GameService
from twisted_games.tournament.entrants import MOST_STEPS, Entrant, Result
from twisted_games.tournament.results import TOO_LONG, Played, points
from twisted_games.tournament.schedule import Table

_CANCEL_AGAIN_SECONDS = 0.1


class Runner:
    """Opens each match's room with `create`, and gives its result to `finished`."""

    def __init__(
        self,
        service: GameService,
        entrants: Sequence[Entrant],
        create: commands.Create,
        finished: Callable[[Played], None],
    ) -> None:
        self._service = service
        self._entrants = entrants
        self._create = create
        self._finished = finished
        self._waiting: list[Table] = []
        self._running: dict[asyncio.Task[None], Table] = {}
        #: The most seats that have been seen to be to move at once in one match.
        self._most_to_move = 1

    async def run(self, schedule: Sequence[Table]) -> None:
        """Play every match. However this ends, it stops the entrants' processes."""
        self._waiting = list(schedule)
        try:
            for entrant in self._entrants:
                await entrant.enter(self._open_session)
            while self._waiting or self._running:
                self._start_matches()
                done, _ = await asyncio.wait(
                    self._running, return_when=asyncio.FIRST_COMPLETED
                )
                for task in done:
                    del self._running[task]
                    task.result()  # Raises whatever went wrong in it.
        finally:
            await _cancel(self._running)
            await asyncio.gather(*[entrant.stop() for entrant in self._entrants])

    def _open_session(self, receive: Receiver, level: str) -> ISession:
        # An admin, so that the host of a match that is too long can close its room.
        enter = Enter(peer=None, transient=True, token=None, admin=True, level=level)
        return self._service.open_session(receive, enter)

    def _start_matches(self) -> None:
        """Start the first waiting matches whose entrants are free, up to the limit."""
        most_matches = max(1, cores() // self._most_to_move)
        while len(self._running) < most_matches:
            busy = {number for table in self._running.values() for number in table}
            table = next(filter(busy.isdisjoint, self._waiting), None)
            if table is None:
                return
            self._waiting.remove(table)
            self._running[asyncio.create_task(self._play(table))] = table

    async def _play(self, table: Table) -> None:
        seated = [self._entrants[number] for number in table]
        host, *others = seated
        for entrant in seated:
            await entrant.get_ready()
        await host.do(self._create)
        for entrant in others:
            await entrant.do(commands.Join(host.room))
        await host.do(commands.Start())

        closing = asyncio.create_task(_close_room_when_too_long(host))
        try:
            results = await asyncio.gather(*[entrant.play() for entrant in seated])
        finally:
            closing.cancel()

        self._most_to_move = max(self._most_to_move, host.most_to_move)
        self._finished(_record(seated, results))
        for entrant in seated:
            with suppress(Refused):
                await entrant.do(commands.Leave())


async def _close_room_when_too_long(host: Entrant) -> None:
    await host.too_long.wait()
    with suppress(Refused):
        await host.do(commands.Close(host.room))


def _record(seated: Sequence[Entrant], results: Sequence[Result]) -> Played:
    """The record of a match, from each seat's entrant and result."""
    host = seated[0]
    assert host.start is not None
    end = results[0].end
    reason = end.reason
    faults = [result.fault for result in results]
    if host.too_long.is_set() and not end.winners:
        reason = TOO_LONG
        if len(seated) == 1:
            faults = [f"made {MOST_STEPS:,} moves, to no end"]
    return Played(
        match=host.start.match,
        entrants=[entrant.label for entrant in seated],
        reason=reason,
        points=points(end.winners, reason, faults),
        scores=list(end.scores),
        faults=faults,
    )


async def _cancel(tasks: Collection[asyncio.Task[None]]) -> None:
    # Before Python 3.12, wait_for loses a cancellation that comes with its result.
    # So a task may have to be cancelled again.
    while unfinished := [task for task in tasks if not task.done()]:
        for task in unfinished:
            task.cancel()
        await asyncio.wait(unfinished, timeout=_CANCEL_AGAIN_SECONDS)
    await asyncio.gather(*tasks, return_exceptions=True)

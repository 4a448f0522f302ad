"""Plays a schedule's matches, on a server in this process."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from msgspec.structs import replace

from twisted_games import commands
from twisted_games.events import Refused
from twisted_games.interfaces import ISession, Receiver
from twisted_games.lobby.requests import Enter
from twisted_games.server.cores import cores
from twisted_games.service import GameService
from twisted_games.tournament.entrants import MOST_STEPS, Entrant
from twisted_games.tournament.results import TOO_LONG, Played, points
from twisted_games.tournament.schedule import Table

_CANCEL_AGAIN_SECONDS = 0.1


class Runner:
    """
    An entrant has one match at a time, and no more think at once than there are cores.

    So the time on an entrant's clock is its own.
    """

    def __init__(
        self,
        service: GameService,
        entrants: Sequence[Entrant],
        room: commands.Create,
        finished: Callable[[Played], None],
    ) -> None:
        self._service = service
        self._entrants = entrants
        self._room = room
        self._finished = finished
        #: The most seats that have been seen to move at once.
        self._thinkers = 1

    async def run(self, schedule: Sequence[Table]) -> None:
        waiting, busy = [*schedule], set[int]()
        running: dict[asyncio.Task[None], Table] = {}
        try:
            for entrant in self._entrants:
                await entrant.enter(self._open_session)
            while waiting or running:
                while len(running) < max(1, cores() // self._thinkers):
                    table = next(filter(busy.isdisjoint, waiting), None)
                    if table is None:
                        break
                    waiting.remove(table)
                    busy.update(table)
                    running[asyncio.create_task(self._play(table))] = table
                done, _ = await asyncio.wait(running, return_when="FIRST_COMPLETED")
                for task in done:
                    busy.difference_update(running.pop(task))
                    task.result()
        finally:
            await _cancel(running)
            await asyncio.gather(*[entrant.stop() for entrant in self._entrants])

    def _open_session(self, receive: Receiver, level: str) -> ISession:
        enter = Enter(None, True, None, admin=True, level=level)
        return self._service.open_session(receive, enter)

    async def _stop_if_endless(self, host: Entrant) -> None:
        await host.endless.wait()
        with suppress(Refused):
            await host.do(commands.Close(host.room))

    async def _play(self, table: Table) -> None:
        host, *others = seated = [self._entrants[number] for number in table]
        for entrant in seated:
            await entrant.get_ready()
        await host.do(self._room)
        for entrant in others:
            await entrant.do(commands.Join(host.room))
        await host.do(commands.Start())
        stopping = asyncio.create_task(self._stop_if_endless(host))
        try:
            ends, faults = zip(
                *await asyncio.gather(*[e.play() for e in seated]), strict=True
            )
        finally:
            stopping.cancel()
        end = ends[0]
        if host.endless.is_set() and not end.winners:
            end = replace(end, reason=TOO_LONG)
            faults = faults if others else (f"made {MOST_STEPS:,} moves, to no end",)
        self._thinkers = max(self._thinkers, host.most_to_move)
        assert host.start is not None
        self._finished(
            Played(
                host.start.match,
                [entrant.label for entrant in seated],
                end.reason,
                points(end.winners, end.reason, faults),
                [*end.scores],
                [*faults],
            )
        )
        for entrant in seated:
            with suppress(Refused):
                await entrant.do(commands.Leave())


async def _cancel(tasks: Collection[asyncio.Task[None]]) -> None:
    # Before Python 3.12, wait_for loses a cancellation that comes with its result.
    while unfinished := [task for task in tasks if not task.done()]:
        for task in unfinished:
            task.cancel()
        await asyncio.wait(unfinished, timeout=_CANCEL_AGAIN_SECONDS)
    await asyncio.gather(*tasks, return_exceptions=True)

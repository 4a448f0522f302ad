"""Many matches at once, to measure a server."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from time import perf_counter
from typing import Any

from twisted.internet.defer import Deferred, DeferredList, FirstError, gatherResults
from twisted.internet.interfaces import IStreamClientEndpoint
from twisted.internet.task import deferLater

from twisted_games import commands, events
from twisted_games.client.link import Failed
from twisted_games.client.session import connect, say_goodbye
from twisted_games.interfaces import ISession

_OPENED_AT_ONCE = 50


@dataclass(frozen=True)
class Result:
    seconds: float
    #: For each move, the seconds until another player saw it, least first.
    latencies: list[float]

    @property
    def moves(self) -> int:
        return len(self.latencies)

    def percentile(self, percent: float) -> float:
        return self.latencies[min(self.moves - 1, int(self.moves * percent / 100))]


class Load:
    """Call `open` and `run`, and at last `close`."""

    def __init__(
        self, reactor: Any, endpoint: IStreamClientEndpoint, pace: float
    ) -> None:
        self.reactor, self.pace = reactor, pace
        self.luck = Random(0)
        self.latencies: list[float] = []
        self.running = False
        #: Why the run cannot go on.
        self.trouble = ""
        self._endpoint = endpoint
        self._sessions: list[ISession] = []
        self._rooms: list[_Room] = []

    async def connect(self, receive: Callable[[events.Event], None]) -> ISession:
        session = await connect(
            self._endpoint, receive, reactor=self.reactor, patience=0
        )
        self._sessions.append(session)
        return session

    async def open(self, game: str, size: int, matches: int) -> None:
        while left := min(matches - len(self._rooms), _OPENED_AT_ONCE):
            rooms = [_Room(self, game, size) for _ in range(left)]
            self._rooms += rooms
            opening = [Deferred.fromCoroutine(room.open()) for room in rooms]
            try:
                await gatherResults(opening, consumeErrors=True)
            except FirstError as first:
                first.subFailure.raiseException()

    async def run(
        self, seconds: float, progress: Callable[[float, int], None]
    ) -> Result:
        """Play for so long. `progress` gets the time and the moves, each second."""
        began, self.running = perf_counter(), True
        for room in self._rooms:
            # People do not all move in the same instant.
            self.reactor.callLater(self.luck.random() * self.pace, room.move)
        while (left := began + seconds - perf_counter()) > 0 and not self.trouble:
            await deferLater(self.reactor, min(1, left))
            progress(perf_counter() - began, len(self.latencies))
        if self.trouble:
            raise Failed(self.trouble)
        return Result(perf_counter() - began, sorted(self.latencies))

    async def close(self) -> None:
        self.running = False
        await DeferredList([say_goodbye(s, self.reactor) for s in self._sessions])


class _Room:
    """Players who make listed moves, and ask for a rematch at each end."""

    def __init__(self, load: Load, game: str, size: int) -> None:
        self._load, self._game = load, game
        self._sessions: list[ISession] = []
        self._seats: list[int | None] = [None] * size
        self._code = ""
        #: Who is to move and their moves; and then who moved, and when.
        self._due: tuple[int, tuple[str, ...]] | None = None
        self._unseen: tuple[int, float] | None = None

    async def open(self) -> None:
        for player in range(len(self._seats)):
            session = await self._load.connect(partial(self._receive, player))
            self._sessions.append(session)
            # Private, so that it stays out of the players' lists and history.
            create = commands.Create(self._game, private=True)
            await session.do(commands.Join(self._code) if player else create)
        await self._sessions[0].do(commands.Start())

    def move(self) -> None:
        if self._due is not None and self._load.running:
            (player, moves), self._due = self._due, None
            self._unseen = player, perf_counter()
            self._sessions[player].send(commands.Move(self._load.luck.choice(moves)))

    def _receive(self, player: int, event: events.Event) -> None:
        match event:
            case events.State():
                self._state(player, event)
            case events.Start():
                self._seats[player] = event.seat
            case events.End():
                self._sessions[player].send(commands.Rematch())
            case events.Room():
                self._code = event.room
            case events.Error():
                self._load.trouble = f"The server refused: {event.message}"
            case events.Notice("lost"):
                self._load.trouble = "The server closed a connection."

    def _state(self, player: int, state: events.State) -> None:
        load, alone = self._load, len(self._seats) == 1
        if state.step and self._unseen and (alone or self._unseen[0] != player):
            load.latencies.append(perf_counter() - self._unseen[1])
            self._unseen = None
        # One seat at a time, even where several may move.
        if state.to_move[:1] != (self._seats[player],):
            return
        if not state.moves:
            load.trouble = f"{self._game} lists no moves to choose from."
            return
        self._due = player, state.moves
        if load.pace and load.running:
            load.reactor.callLater(load.pace, self.move)
        else:
            self.move()

"""
Plays many matches at once, to measure a server.

Each room has a session for each of its players. They make random moves from those that
the game lists, and ask for a rematch whenever a match ends. They fill forms too, and
try again if the game refuses a filling. A move's latency is the time from sending it
until another player in the room is told of it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from time import perf_counter
from typing import NamedTuple

from twisted.internet.defer import Deferred, DeferredList, FirstError, gatherResults
from twisted.internet.interfaces import IReactorTime, IStreamClientEndpoint
from twisted.internet.task import deferLater

from twisted_games import commands, events
from twisted_games.client.link import Failed
from twisted_games.client.session import connect, say_goodbye
from twisted_games.engine.fillings import fillable, fillings_to_try
from twisted_games.engine.forms import forms_in
from twisted_games.interfaces import ISession, Receiver

_ROOMS_OPENED_AT_ONCE = 50


@dataclass(frozen=True)
class Result:
    """What a run has measured."""

    seconds: float
    #: Each move's latency in seconds, the least first.
    latencies: list[float]

    @property
    def moves(self) -> int:
        """How many moves were made and seen."""
        return len(self.latencies)

    def percentile(self, percent: float) -> float:
        """Return the latency that this share of the moves did not exceed."""
        index = int(self.moves * percent / 100)
        return self.latencies[min(index, self.moves - 1)]


class Load:
    """
    The rooms of one run. Call `open`, then `run`, and in the end `close`.

    Each player thinks for `pace` seconds before a move.
    """

    def __init__(
        self, reactor: IReactorTime, endpoint: IStreamClientEndpoint, pace: float
    ) -> None:
        self.reactor = reactor
        self.pace = pace
        self.random = Random(0)
        self.latencies: list[float] = []
        self.is_running = False
        #: Why the run cannot go on, if it cannot.
        self.trouble = ""
        self._endpoint = endpoint
        self._sessions: list[ISession] = []
        self._rooms: list[_Room] = []

    async def connect(self, receive: Receiver) -> ISession:
        """Open a session that `close` will end. It does not come back after a drop."""
        session = await connect(
            self._endpoint, receive, reactor=self.reactor, patience=0
        )
        self._sessions.append(session)
        return session

    async def open(self, game: str, size: int, matches: int) -> None:
        """Start so many matches, of `size` players each. Nobody moves until `run`."""
        while len(self._rooms) < matches:
            count = min(matches - len(self._rooms), _ROOMS_OPENED_AT_ONCE)
            rooms = [_Room(self, game, size) for _ in range(count)]
            self._rooms += rooms
            opening = [Deferred.fromCoroutine(room.open()) for room in rooms]
            try:
                await gatherResults(opening, consumeErrors=True)
            except FirstError as first:
                first.subFailure.raiseException()

    async def run(
        self, seconds: float, progress: Callable[[float, int], None]
    ) -> Result:
        """
        Play for so long, or raise Failed.

        Once a second, `progress` is given the seconds and the moves so far.
        """
        began = perf_counter()
        self.is_running = True
        for room in self._rooms:
            # People do not all move in the same instant.
            self.reactor.callLater(self.random.random() * self.pace, room.move)

        elapsed = 0.0
        while elapsed < seconds and not self.trouble:
            await deferLater(self.reactor, min(1, seconds - elapsed))
            elapsed = perf_counter() - began
            progress(elapsed, len(self.latencies))
        if self.trouble:
            raise Failed(self.trouble)
        return Result(perf_counter() - began, sorted(self.latencies))

    async def close(self) -> None:
        """Have every player quit, and wait until all their connections are gone."""
        self.is_running = False
        goodbyes = [say_goodbye(session, self.reactor) for session in self._sessions]
        await DeferredList(goodbyes)


class _Turn(NamedTuple):
    """A player who is to move, and the moves that they may choose from."""

    player: int
    moves: tuple[str, ...]
    #: These are tried first, until one is accepted.
    fillings: Iterator[str]


class _SentMove(NamedTuple):
    player: int
    sent_at: float


class _Room:
    """One room's players, numbered as they joined, since their seats rotate."""

    def __init__(self, load: Load, game: str, size: int) -> None:
        self._load = load
        self._game = game
        self._size = size
        self._code = ""
        #: Both are by player.
        self._sessions: list[ISession] = []
        self._seats: list[int | None] = [None] * size
        self._turn: _Turn | None = None
        #: The turn whose filling has been sent, until the game has accepted it.
        self._trying: _Turn | None = None
        #: The latest move, until another player has seen it.
        self._unseen: _SentMove | None = None

    async def open(self) -> None:
        for player in range(self._size):
            session = await self._load.connect(partial(self._receive, player))
            self._sessions.append(session)
            if player == 0:
                # It is private, so that it stays out of the players' lists and history.
                await session.do(commands.Create(self._game, private=True))
            else:
                await session.do(commands.Join(self._code))
        await self._sessions[0].do(commands.Start())

    def move(self) -> None:
        turn = self._turn
        if turn is None or not self._load.is_running:
            return
        self._turn = None
        self._send_move(turn)

    def _send_move(self, turn: _Turn, refusal: str = "") -> None:
        move = next(turn.fillings, None)
        self._trying = None if move is None else turn
        if move is None and not turn.moves:
            self._load.trouble = f"The server refused every filling: {refusal}"
            return
        if move is None:
            move = self._load.random.choice(turn.moves)
        self._unseen = _SentMove(turn.player, perf_counter())
        self._sessions[turn.player].send(commands.Move(move))

    def _refused(self, player: int, error: events.Error) -> None:
        turn = self._trying
        if turn is None or turn.player != player:
            self._load.trouble = f"The server refused: {error.message}"
        elif self._load.is_running:
            self._send_move(turn, error.message)

    def _receive(self, player: int, event: events.Event) -> None:
        match event:
            case events.State():
                if self._trying is not None and self._trying.player == player:
                    self._trying = None
                self._measure(player, event)
                self._take_turn(player, event)
            case events.Start():
                self._seats[player] = event.seat
            case events.End():
                self._sessions[player].send(commands.Rematch())
            case events.Room():
                self._code = event.room
            case events.Error():
                self._refused(player, event)
            case events.Notice("lost"):
                self._load.trouble = "The server closed a connection."

    def _measure(self, player: int, state: events.State) -> None:
        if self._unseen is None or state.step == 0:
            return
        # In a game for one, there is nobody else to see the move.
        if player != self._unseen.player or self._size == 1:
            self._load.latencies.append(perf_counter() - self._unseen.sent_at)
            self._unseen = None

    def _take_turn(self, player: int, state: events.State) -> None:
        load = self._load
        # Only the first seat moves, even where several may, so each move can be timed.
        if not state.to_move or state.to_move[0] != self._seats[player]:
            return
        forms = fillable(forms_in(state))
        if not (state.moves or forms):
            load.trouble = f"{self._game} lists no moves to choose from."
            return
        fillings = fillings_to_try(state.moves, forms, load.random)
        self._turn = _Turn(player, state.moves, fillings)
        if load.pace and load.is_running:
            load.reactor.callLater(load.pace, self.move)
        else:
            self.move()

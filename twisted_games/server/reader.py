"""Answers from the store: the history, the standings, and replays."""

from collections.abc import Callable, Generator, Iterator, Mapping
from datetime import datetime, timezone
from functools import partial
from math import inf
from typing import TypeVar

from msgspec import DecodeError, Raw
from msgspec.json import decode
from twisted.internet.defer import DeferredLock

from twisted_games import commands
from twisted_games.codec import encode
from twisted_games.engine.catalogue import choose
from twisted_games.engine.dice import Diverged, Unreadable
from twisted_games.engine.match import Match
from twisted_games.engine.replay import replay
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Step
from twisted_games.events import (
    History,
    MatchEntry,
    Refused,
    Replay,
    State,
    Top,
    TopEntry,
    closed,
)
from twisted_games.lobby.games import Games
from twisted_games.lobby.ratings import rating
from twisted_games.lobby.records import AccountRecord, MatchRecord, PastSeat
from twisted_games.lobby.snapshots import Card
from twisted_games.server.address_turns import AddressTurns
from twisted_games.server.log import RateLimitedLog
from twisted_games.server.sessions import Session
from twisted_games.server.workers import Workers
from twisted_games.store.interface import MEMORY, IStore, StoreError
from twisted_games.text import clean

T = TypeVar("T")

_HISTORY = _TOP = 100
#: A replay is one line, which a client may leave unread.
LONGEST_REPLAY, LARGEST_REPLAY = 2000, 8 << 20
_READ_SECONDS = 30.0


class Reader:
    """
    SQL runs in a thread, one query at a time, and games' code in scheduler.

    An address has one query and one replay under way, so none can fill a queue.
    """

    def __init__(
        self,
        store: IStore,
        games: Games,
        card: Callable[[int], Card | None],
        sessions: Mapping[int, Session],
        workers: Workers,
        log: RateLimitedLog,
    ) -> None:
        self._store = store
        self._games = games
        self._card = card
        self._sessions = sessions
        self._workers = workers
        self._log = log
        # Never by `async with`: once the server has stopped, collecting a coroutine
        # would release its lock, and set off the next.
        self._one_query = DeferredLock()
        self._queries = AddressTurns(sessions, workers)
        self._replays = AddressTurns(sessions, workers)

    async def history(self, session: int, asked: commands.History) -> History:
        player = self._card(session)
        if player is None:
            raise closed()
        query = partial(
            self._store.archive.history,
            _HISTORY + 1,
            player=player.id if asked.mine else "",
            game=await self._game(session, asked.game) if asked.game else "",
            before=clean(asked.before),
        )
        otherwise = Refused("not_saved", "The server cannot read its history.")
        records = await self._query_for(session, query, otherwise)
        if records is None:
            raise _unknown(clean(asked.before))
        entries = [listed(record) for record in records[:_HISTORY]]
        return History(tuple(entries), len(records) > _HISTORY)

    async def top(self, session: int, asked: commands.Top) -> Top:
        game = await self._game(session, asked.game)
        best = await self._query_for(
            session,
            partial(self._store.archive.top, game, _TOP),
            Refused("not_saved", "The server cannot read its standings."),
        )
        entries = [
            TopEntry(r.name, r.matches, rating(r.skill) if r.skill else None, r.best)
            for r in best
        ]
        return Top(game, tuple(entries))

    async def _game(self, session: int, asked: str) -> str:
        """The name of the game that is meant, which only the leader may have."""
        if self._store.is_shared and asked.lower() not in self._games:
            names: list[str] = await self._query_for(
                session,
                self._store.archive.leaders_games,
                Refused("not_saved", "The server cannot read its store."),
            )
            meant = [name for name in names if asked.lower() in ("", name.lower())]
            if len(meant) == 1:
                return meant[0]
        return self._games.named(asked).name

    async def account(self, name: str) -> AccountRecord | None:
        return await self._query(
            partial(self._store.archive.account, name),
            Refused("not_saved", "The server cannot read its accounts."),
        )

    async def past_seats(self, account: AccountRecord) -> list[PastSeat]:
        return await self._query(
            partial(self._store.archive.past_seats, account),
            Refused("not_saved", "The server cannot read its history."),
        )

    async def replay(self, session: int, asked: commands.Replay) -> Replay:
        asker = self._sessions[session]
        return await self._replays.run(
            session, partial(self._replay, asker, clean(asked.match))
        )

    async def _replay(self, asker: Session, id: str) -> Replay:
        def work() -> Generator[None, None, Replay]:
            limits = LONGEST_REPLAY, LARGEST_REPLAY
            for result in replaying(id, found, self._games, *limits):
                if result is not None:
                    return result
                yield
                if not asker.listening:
                    break
            raise closed()

        found = await self._query(
            partial(self._store.archive.finished, id, LONGEST_REPLAY + 2),
            Refused("unknown_match", "That match cannot be read."),
        )
        return await self._workers.result_of(work(), asker.peer)

    async def _query_for(
        self, session: int, query: Callable[[], T], otherwise: Refused
    ) -> T:
        return await self._queries.run(session, partial(self._query, query, otherwise))

    async def _query(self, query: Callable[[], T], otherwise: Refused) -> T:
        try:
            if self._store.location == MEMORY:
                return query()
            return await self._one_query.run(
                self._workers.in_thread, query, _READ_SECONDS
            )
        except (StoreError, TimeoutError) as error:
            self._log.warn(f"Cannot read the store: {error}")
            raise otherwise from None


def listed(record: MatchRecord) -> MatchEntry:
    """A finished match, as a history lists it."""
    assert record.end is not None and record.ended is not None
    ended = f"{datetime.fromtimestamp(record.ended, timezone.utc):%Y-%m-%dT%H:%M:%SZ}"
    end = record.end
    return MatchEntry(
        record.id,
        record.game,
        record.names,
        end.winners,
        end.reason,
        ended,
        end.tie,
        end.scores,
        end.stood_in,
    )


def replaying(
    id: str,
    found: tuple[MatchRecord, list[Step]] | None,
    games: Mapping[str, type[Rules]],
    most: int,
    most_bytes: float = inf,
) -> Iterator[Replay | None]:
    """Yield None after each step and at last a spectator's Replay, or raise Refused."""
    if found is None or (end := found[0].end) is None:
        raise _unknown(id)
    record, steps = found
    if len(steps) > most + 1:
        raise Refused("too_long", f"That match has over {most:,} moves.")
    game = games.get(record.game.lower())
    why = ""
    tie = end.tie
    states: list[State] = []
    if record.is_damaged:
        raise Refused("unknown_match", "That match's record is damaged.")
    if record.is_forgotten:
        why = "A player's account was deleted, and this match's moves with it."
    elif game is None:
        why = f"The rules of {record.game} are not at hand."
    else:
        match = Match(game, record.names, {**choose(game, {}), **record.options}, None)
        try:
            for _ in replay(match, record.version, steps, end, None):
                match.open_to_spectators()
                states.append(match.state(None))
                if (most_bytes := most_bytes - len(encode(states[-1]))) < 0:
                    states.clear()  # Else the traceback would keep them.
                    raise Refused("too_long", "That match is too large to be sent.")
                yield None
            tie = match.end is not None and match.end.tie  # Format 1 did not record it.
        except Unreadable as error:
            why = f"The record of this match is damaged: {error}."
        except Diverged as error:
            why = clean(f"The rules of {record.game} have changed since: {error}.")
    if why:
        why += " Only its end can be shown."
        view = _last_view(record)
        states = [State(max(0, len(steps) - 1), None, (), (), (why,), view)]
    yield Replay(
        id,
        record.game,
        record.names,
        tuple(states),
        end.winners,
        end.reason,
        tie,
        why,
        end.scores,
        end.stood_in,
    )


def _last_view(record: MatchRecord) -> Raw:
    """It is sent as it is, so a damaged one is left out."""
    text = record.last_view or "[]"
    try:
        decode(text, type=list[dict[str, object]])
    except DecodeError:
        text = "[]"
    return Raw(text.encode())


def _unknown(id: str) -> Refused:
    return Refused("unknown_match", f"No finished match has the id {id[:40]}.")

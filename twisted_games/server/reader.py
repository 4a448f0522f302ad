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
from twisted_games.lobby.snapshots import SessionSnapshot
from twisted_games.names import check_name
from twisted_games.scheduler import Pool, TaskGroup
from twisted_games.server.sessions import Session
from twisted_games.server.settings import Settings
from twisted_games.server.threads import Threads
from twisted_games.store.interface import MEMORY, StoreError
from twisted_games.text import clean

T = TypeVar("T")

_HISTORY_PAGE = 100
_TOP_PLACES = 100
#: In moves, and in bytes. A replay is one line, which a client may leave unread.
LONGEST_REPLAY = 2000
LARGEST_REPLAY = 8 << 20
_READ_SECONDS = 30.0


class Reader:
    """
    Answers HISTORY, TOP and REPLAY from the store, without keeping the lobby waiting.

    SQL runs in a thread, one query at a time. A replay runs a game's code, and so it
    runs in the scheduler. Each address has one query and one replay under way at most,
    so none can fill a queue. Work for a session that has gone is dropped.
    """

    def __init__(
        self,
        settings: Settings,
        games: Games,
        snapshot: Callable[[int], SessionSnapshot | None],
        tasks: TaskGroup,
        threads: Threads,
    ) -> None:
        self._store = settings.store
        self._log = settings.log
        self._games = games
        self._snapshot = snapshot
        self._tasks = tasks
        self._threads = threads
        # Never taken by `async with`: once the server has stopped, collecting a
        # coroutine would release the lock, and set off the next query.
        self._one_query = DeferredLock()
        self._queries = Pool(tasks, places_per_address=1)
        self._replays = Pool(tasks, places_per_address=1)

    async def history(self, session: Session, asked: commands.History) -> History:
        """One page of finished matches, the newest first."""
        player = self._snapshot(session.id)
        if player is None:
            raise closed()
        if asked.match:
            return await self._history_of_one(session, clean(asked.match))
        game = await self._game_name(session, asked.game) if asked.game else ""
        query = partial(
            self._store.archive.history,
            _HISTORY_PAGE + 1,
            player=player.id if asked.mine else "",
            game=game,
            name=check_name(asked.player) if asked.player else "",
            before=clean(asked.before),
        )
        records = await self._query_in_turn(session, query, _cannot_read("history"))
        if records is None:
            raise _unknown(clean(asked.before))
        entries = [listed(record) for record in records[:_HISTORY_PAGE]]
        return History(tuple(entries), more=len(records) > _HISTORY_PAGE)

    async def _history_of_one(self, session: Session, id: str) -> History:
        query = partial(self._store.archive.finished, id, 0)
        found = await self._query_in_turn(session, query, _cannot_read("history"))
        return History((listed(found[0]),) if found else ())

    async def top(self, session: Session, asked: commands.Top) -> Top:
        """The standings of one game."""
        game = await self._game_name(session, asked.game)
        query = partial(self._store.archive.top, game, _TOP_PLACES)
        entries = []
        for row in await self._query_in_turn(session, query, _cannot_read("standings")):
            shown = rating(row.skill) if row.skill else None
            entries.append(TopEntry(row.name, row.matches, shown, row.best))
        return Top(game, tuple(entries))

    async def _game_name(self, session: Session, asked: str) -> str:
        """
        The name of the game that is meant. In a cluster, only the leader may have it.
        """
        if self._store.is_shared and asked.lower() not in self._games:
            query = self._store.archive.leaders_games
            names: list[str] = await self._query_in_turn(
                session, query, _cannot_read("store")
            )
            meant = [name for name in names if asked.lower() in ("", name.lower())]
            if len(meant) == 1:
                return meant[0]
        return self._games.named(asked).name

    async def account(self, name: str) -> AccountRecord | None:
        """The stored account with this name, if there is one."""
        query = partial(self._store.archive.account, name)
        return await self._query(query, _cannot_read("accounts"))

    async def past_seats(self, account: AccountRecord) -> list[PastSeat]:
        """The seats in finished matches that bear the account's name."""
        query = partial(self._store.archive.past_seats, account)
        return await self._query(query, _cannot_read("history"))

    async def replay(self, session: Session, asked: commands.Replay) -> Replay:
        """A finished match, step by step, as a spectator saw it."""
        id = clean(asked.match)

        def play_through() -> Generator[None, None, Replay]:
            steps = replaying(id, found, self._games, LONGEST_REPLAY, LARGEST_REPLAY)
            while (result := next(steps)) is None:
                yield
                session.require_listening()
            return result

        async with self._replays.place(session.peer):
            session.require_listening()
            # One step more than a replay may have, beside the setup, shows it too long.
            query = partial(self._store.archive.finished, id, LONGEST_REPLAY + 2)
            unreadable = Refused("unknown_match", "That match cannot be read.")
            found = await self._query(query, unreadable)
            return await self._tasks.result_of(session.peer, play_through())

    async def _query_in_turn(
        self, session: Session, query: Callable[[], T], on_failure: Refused
    ) -> T:
        async with self._queries.place(session.peer):
            session.require_listening()
            return await self._query(query, on_failure)

    async def _query(self, query: Callable[[], T], on_failure: Refused) -> T:
        try:
            if self._store.location == MEMORY:
                return query()  # It has one connection, which no thread may use.
            return await self._one_query.run(self._threads.call, query, _READ_SECONDS)
        except (StoreError, TimeoutError) as error:
            self._log.warn(f"Cannot read the store: {error}")
            raise on_failure from None


def _cannot_read(what: str) -> Refused:
    return Refused("not_saved", f"The server cannot read its {what}.")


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
    most_moves: int,
    most_bytes: float = inf,
) -> Iterator[Replay | None]:
    """
    Play a stored match again as a spectator, or raise Refused.

    It yields None after each step, so that the caller can pause, and at last the
    Replay. If the steps cannot be played, the Replay says why, and has only the last
    view.
    """
    if found is None:
        raise _unknown(id)
    record, steps = found
    end = record.end
    if end is None:
        raise _unknown(id)
    if len(steps) > most_moves + 1:
        raise Refused("too_long", f"That match has over {most_moves:,} moves.")
    if record.is_damaged:
        raise Refused("unknown_match", "That match's record is damaged.")

    states: list[State] = []
    warning = ""
    try:
        match = yield from _play_again(record, steps, games, states, most_bytes)
        tie = match.end is not None and match.end.tie  # Format 1 did not record it.
    except _CannotReplay as why:
        tie = end.tie
        warning = f"{why} Only its end can be shown."
        last_step = max(0, len(steps) - 1)
        states = [State(last_step, None, (), (), (warning,), _last_view(record))]
    yield Replay(
        id,
        record.game,
        record.names,
        tuple(states),
        end.winners,
        end.reason,
        tie,
        warning,
        end.scores,
        end.stood_in,
    )


class _CannotReplay(Exception):
    """The message says why, in a sentence for the player who asked."""


def _play_again(
    record: MatchRecord,
    steps: list[Step],
    games: Mapping[str, type[Rules]],
    states: list[State],
    most_bytes: float,
) -> Generator[None, None, Match]:
    """Add a spectator's state to `states` for each step, and yield after each."""
    if record.is_forgotten:
        raise _CannotReplay(
            "A player's account was deleted, and this match's moves with it."
        )
    game = games.get(record.game.lower())
    if game is None:
        raise _CannotReplay(f"The rules of {record.game} are not at hand.")

    options = {**choose(game, {}), **record.options}
    match = Match(game, record.names, options, None)
    size = 0
    try:
        for _ in replay(match, record.version, steps, record.end, None):
            match.open_to_spectators()
            states.append(match.state(None))
            size += len(encode(states[-1]))
            if size > most_bytes:
                states.clear()  # Else the traceback would keep them.
                raise Refused("too_long", "That match is too large to be sent.")
            yield
    except Unreadable as error:
        raise _CannotReplay(f"The record of this match is damaged: {error}.") from None
    except Diverged as error:
        why = clean(f"The rules of {record.game} have changed since: {error}.")
        raise _CannotReplay(why) from None
    return match


def _last_view(record: MatchRecord) -> Raw:
    """The stored view is sent without being encoded again, so it is checked here."""
    text = record.last_view or "[]"
    try:
        decode(text, type=list[dict[str, object]])
    except DecodeError:
        text = "[]"
    return Raw(text.encode())


def _unknown(id: str) -> Refused:
    return Refused("unknown_match", f"No finished match has the id {id[:40]}.")

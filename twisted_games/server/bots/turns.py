"""
Makes the bots' moves, without keeping anyone else waiting.

After each commit, the hub passes on the turns that bots now have. A turn waits for a
place in a pool, which is shared by address: that of the room's first connected player.
Then a thinker finds the move, which is held back for as long as people need to follow
the match, and is submitted to the hub. By then the match may have gone on, so each
stage looks it up again.
"""

from collections.abc import Callable
from functools import partial
from random import Random
from traceback import format_exc

from twisted.internet.defer import Deferred

from twisted_games.addresses import Peer, address_key
from twisted_games.commands import Request
from twisted_games.engine.bots import NoMove, strategy
from twisted_games.engine.catalogue import writes
from twisted_games.engine.match import GAME_ERRORS
from twisted_games.engine.search import SEARCH_SECONDS, easy_move
from twisted_games.events import State
from twisted_games.lobby.lobby import Lobby
from twisted_games.lobby.requests import BotFailure, BotMove, BotTurn
from twisted_games.lobby.rooms import RoomMatch
from twisted_games.scheduler import Pool, TaskGroup
from twisted_games.server.bots.jobs import BotFailed, History, Job, NotWanted, Thinker
from twisted_games.server.bots.local import LocalThinker
from twisted_games.server.bots.pace import Pace
from twisted_games.server.bots.processes import ProcessThinker
from twisted_games.server.cores import cores
from twisted_games.server.settings import Settings
from twisted_games.server.threads import Threads
from twisted_games.text import clean, printable

#: A game's own bot that takes longer than this has failed.
BOT_SECONDS = 10.0
#: So has a search that overruns its time by this much, in one step of the game's.
_OVERRUN_SECONDS = 5.0
_SHORTEST_SEARCH = 0.005
_MOST_PROCESSES = 8
#: The rooms whose people are all away count as this one address.
_NOBODY: Peer = ("nobody", 0)


class Bots:
    """Answers each `BotTurn` with a `BotMove` or a `BotFailure`."""

    def __init__(
        self,
        settings: Settings,
        lobby: Lobby,
        tasks: TaskGroup,
        submit: Callable[[Request], None],
    ) -> None:
        self._lobby = lobby
        self._tasks = tasks
        self._clock = tasks.clock
        self._submit = submit
        self._stand_in = settings.stand_in
        self._source = Random(settings.source.getrandbits(128))
        self._pace = Pace(tasks)

        self._thinker: Thinker = LocalThinker(tasks, Threads(settings.reactor, tasks))
        processes = 0
        if settings.starts_processes:
            self._thinker = ProcessThinker(settings, tasks, fallback=self._thinker)
            processes = min(cores(), _MOST_PROCESSES)
        # Two pools, since a search is cut short when others wait, and a game's own bot
        # cannot be.
        self._searches = _pool(tasks, places=max(processes, 2))
        self._own_bots = _pool(tasks, places=max(processes, 3))

    def think(self, turn: BotTurn) -> None:
        """Begin to find the move for a turn that has been saved."""
        room = self._lobby.rooms.waiting_on(turn)
        if room is None or room.match is None:
            return
        match = room.match
        state = self._state(match, turn)
        way = strategy(match.game, self._level(match, turn.seat), state)
        has_no_move = not (state.moves or state.forms)
        if way == "random" and has_no_move and match.context.timer is not None:
            return  # With no move to pick from, it lets the game's timer run out.

        not_before = self._pace.earliest(room, match, turn.seat, state.seconds_left)
        Deferred.fromCoroutine(self._play(turn, way, not_before))

    async def _play(self, turn: BotTurn, way: str, not_before: float) -> None:
        try:
            text = await self._find_move(turn, way)
        except NotWanted:
            return
        except Exception as error:
            why = str(error) if isinstance(error, BotFailed) else format_exc()
            self._submit(BotFailure(turn, printable(why)))
            return

        move = BotMove(turn, clean(text))
        wait = not_before - self._clock.seconds()
        if wait > 0:
            self._tasks.after(wait, self._submit, move)
        else:
            self._submit(move)

    async def _find_move(self, turn: BotTurn, way: str) -> str:
        if way == "own":
            return await self._thought_out_move(turn, by_search=False)
        if way == "search" and self._require_match(turn).state(turn.seat).moves:
            return await self._thought_out_move(turn, by_search=True)

        # A seat that has only forms may have no filling that the game accepts. A random
        # move shows that, before a search is begun in vain.
        await self._tasks.turn_of(self._peer(turn))
        match = self._require_match(turn)
        try:
            text = easy_move(match, turn.seat, self._source)
        except NoMove as error:
            if writes(match.game, "bot"):
                return await self._thought_out_move(turn, by_search=False)
            if match.context.timer is not None:
                raise NotWanted from None  # It lets the game's timer run out.
            raise BotFailed(str(error)) from None
        except GAME_ERRORS:
            raise BotFailed(format_exc()) from None
        if way == "search":
            return await self._thought_out_move(turn, by_search=True)
        return text

    async def _thought_out_move(self, turn: BotTurn, by_search: bool) -> str:
        pool = self._searches if by_search else self._own_bots
        # However many wait, each has its move within about twice a whole search.
        wanted_by = self._clock.seconds() + 2 * SEARCH_SECONDS
        while True:
            peer = self._peer(turn)
            async with pool.place(peer):
                match = self._require_match(turn)
                if address_key(self._peer(turn)) != address_key(peer):
                    continue  # Its people have come or gone, so it queues again.
                seconds = (wanted_by - self._clock.seconds()) / pool.load(peer)
                job = self._job(match, turn, by_search, seconds)
                return await self._thinker.think(job, partial(self._match, turn), peer)

    def _job(
        self, match: RoomMatch, turn: BotTurn, by_search: bool, seconds: float
    ) -> Job:
        state = self._state(match, turn)
        seconds = min(max(seconds, _SHORTEST_SEARCH), _longest_search(match, state))
        time_limit = round(seconds + _OVERRUN_SECONDS, 1) if by_search else BOT_SECONDS
        history = None
        if by_search or match.game.perfect_information:
            record = match.record
            # The steps are copied, since a thread may read them as the match goes on.
            history = History(record.id, record.names, record.options, [*match.steps])
        seed = self._source.getrandbits(63)
        return Job(
            match.game.name,
            turn.seat,
            seed,
            state,
            by_search,
            history,
            seconds,
            time_limit,
        )

    def _level(self, match: RoomMatch, seat: int) -> str:
        for player, own_seat in match.seats.items():
            if own_seat == seat and player.level:
                return player.level
        return self._stand_in

    def _state(self, match: RoomMatch, turn: BotTurn) -> State:
        return match.state(turn.seat, self._lobby.clocks.seconds_left(match))

    def _match(self, turn: BotTurn) -> RoomMatch | None:
        """The turn's match, unless that has gone on or ended."""
        room = self._lobby.rooms.waiting_on(turn)
        return None if room is None else room.match

    def _require_match(self, turn: BotTurn) -> RoomMatch:
        match = self._match(turn)
        if match is None:
            raise NotWanted
        return match

    def _peer(self, turn: BotTurn) -> Peer | None:
        """The address that the bot's thinking is charged to."""
        room = self._lobby.rooms.waiting_on(turn)
        for player in room.players if room else ():
            if player.session is not None:
                return player.peer
        return _NOBODY


def _pool(tasks: TaskGroup, places: int) -> Pool:
    """No address gets the last place, so one is always soon free for another."""
    return Pool(tasks, places_per_address=places - 1, places=places)


def _longest_search(match: RoomMatch, state: State) -> float:
    """A clock waits for a bot, but a game's own timer does not."""
    if match.context.timer is None or state.seconds_left is None:
        return SEARCH_SECONDS
    return min(SEARCH_SECONDS, state.seconds_left / (2 * len(match.to_move)))

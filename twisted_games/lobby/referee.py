"""Runs the rooms' matches: each step becomes events, a record and a deadline."""

from collections.abc import Sequence
from itertools import count
from random import Random

from msgspec.structs import replace

from twisted_games.engine.catalogue import teams, title, version
from twisted_games.engine.dice import Diverged
from twisted_games.engine.replay import replay
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import Step
from twisted_games.events import Departure, End, Refused, RoomDetail, Start, Unrated
from twisted_games.lobby import rated, ratings
from twisted_games.lobby.absences import Absences
from twisted_games.lobby.accounts import Accounts
from twisted_games.lobby.batch import Batch, MatchFault
from twisted_games.lobby.clocks import Clocks
from twisted_games.lobby.players import Player, match_ids
from twisted_games.lobby.records import MatchRecord, StepRecord
from twisted_games.lobby.requests import BotTurn
from twisted_games.lobby.rooms import Directory, Room, RoomMatch
from twisted_games.lobby.tally import standings

#: Taking a step back replays its match, which takes long beyond this many steps.
LONG_MATCH = 200


class Referee:
    """The one way by which a match in a room goes forward."""

    def __init__(
        self,
        batch: Batch,
        rooms: Directory,
        clocks: Clocks,
        absences: Absences,
        accounts: Accounts,
        source: Random,
    ) -> None:
        self.numbers = count(1)
        self._batch = batch
        self._rooms = rooms
        self._clocks = clocks
        self._absences = absences
        self._accounts = accounts
        self._source = source
        self._ids = match_ids(source)
        self._rewound: dict[RoomMatch, tuple[Room, int]] = {}

    def start(self, room: Room) -> None:
        """Begin a match between the room's players, seated in order."""
        batch = self._batch
        record = MatchRecord(
            next(self.numbers),
            next(self._ids),
            room.game.name,
            room.names,
            room.options,
            room.private,
            version(room.game),
            rated=not room.why_unrated(more_may_join=False),
            players=tuple(["" if p.is_bot else p.id for p in room.players]),
        )
        seats = {player: seat for seat, player in enumerate(room.players)}
        room.tally = room.whole_tally()
        match = room.match = RoomMatch(room.game, record, seats, self._source)
        match.news, match.tally_before = (
            batch.number,
            standings(room.tally, room.players),
        )
        batch.changes.started.append(record)
        batch.save_room(room)
        self._rooms.waiting.discard(room)
        detail = room.detail()
        for member in room.members:
            if member.session is not None:
                start = start_event(room, match, member, detail)
                batch.tell_session(member.session, start)
        match.begin()
        self.admit(room, match)
        self._publish(room, match, 0)

    def admit(self, room: Room, match: RoomMatch) -> None:
        """List a running match, and start its clock afresh."""
        if match.end is None:
            self._rooms.by_match[match.record.id] = room
            if not room.private:
                self._rooms.listed.add(room)
            self._clocks.set(room, match)
            self._clocks.wind(match)
            if match.context.timer is not None:
                self._clocks.wind_timer(match)

    def move(
        self,
        room: Room,
        match: RoomMatch,
        seat: int,
        text: str,
        step: int | None = None,
    ) -> None:
        batch, kept, active = self._batch, len(match.steps), match.context.active
        self._require_saving(kept)
        match.move(seat, text, step)
        batch.undo.append(
            (self._rewind, room, match, kept, match.clock, match.deadline)
        )
        batch.outcome.moves.append(match.record.game)
        if match.context.active is not active:
            self._clocks.set(room, match)
        self._publish(room, match, kept)
        if room.draw_offers:
            # An offer outlasts only its own player's move, if that puts nobody out.
            own = [player for player in room.draw_offers if match.seats[player] == seat]
            self._keep_offers(room, own if match.context.active is active else ())

    def offer_draw(self, room: Room, match: RoomMatch, player: Player) -> None:
        """The player is still in the match, which ends if all such have now offered."""
        if player in room.draw_offers:
            self._batch.tell([player], room.offers())
            return
        self._keep_offers(room, [*room.draw_offers, player])
        if len(room.draw_offers) == len(room.active):
            self.stop(room, match, "agreed")

    def _keep_offers(self, room: Room, offers: Sequence[Player]) -> None:
        if tuple(offers) != room.draw_offers:
            room.draw_offers = tuple(offers)
            self._batch.save_room(room)
            self._batch.tell(room.members, room.offers())

    def depart(
        self, room: Room, match: RoomMatch, seats: Sequence[int], why: Departure
    ) -> None:
        """Take these seats out in one step, so that none wins by going last."""
        self._checkpoint(room, match, kept := len(match.steps))
        match.depart(seats[0], why, seats[1:])
        self._carry_on(room, match, kept, why)

    def _carry_on(self, room: Room, match: RoomMatch, kept: int, why: str) -> None:
        """After a step that may have taken players out."""
        people = {seat for player, seat in match.seats.items() if not player.is_bot}
        if match.stood_in and match.end is None and people <= set(match.stood_in):
            match.stop(why, told=False)
        self._clocks.set(room, match)
        self._publish(room, match, kept)
        self._keep_offers(room, ())

    def stop(self, room: Room, match: RoomMatch, reason: str) -> None:
        """End a match from outside its rules, with no winner."""
        self._checkpoint(room, match, kept := len(match.steps))
        match.stop(reason)
        self._publish(room, match, kept)

    def fail(
        self, room: Room, match: RoomMatch, error: BaseException, doing: str
    ) -> None:
        """End a match because its game's code failed."""
        self._checkpoint(room, match, kept := len(match.steps))
        match.fail(error, doing)
        self._publish(room, match, kept)

    def require_watchable(self, match: RoomMatch) -> None:
        self._open_to_spectators(match)
        if not match.watchable:
            raise Refused("unwatchable", "The game cannot show this match to others.")

    def _open_to_spectators(self, match: RoomMatch) -> None:
        if fault := match.open_to_spectators():
            self._batch.outcome.faults.append(MatchFault(match.record.id, match, fault))

    def check_clock(self, room: Room, match: RoomMatch) -> None:
        if late := self._clocks.check(room, match):
            self.depart(room, match, late, "timeout")

    def check_timer(self, room: Room, match: RoomMatch) -> None:
        if self._clocks.timer_has_run_out(room, match):
            self._checkpoint(room, match, kept := len(match.steps))
            match.time_out()
            self._carry_on(room, match, kept, "timeout")

    def rebuild(self) -> int:
        """After an undo, replay each match's saved steps. Returns their number."""
        rewound, self._rewound = self._rewound, {}
        for spoilt, (room, kept) in rewound.items():
            if room.match is not spoilt:
                continue
            record, seats = spoilt.record, spoilt.seats
            record.end = record.ended = None
            steps = spoilt.steps[:kept]
            try:
                match = self.revive(room.game, record, steps)
                if match.steps != steps:
                    raise Diverged("the same moves now show something else")
            except Diverged as error:
                # Only a game that breaks its promise to repeat itself gets here.
                match = RoomMatch(room.game, record, seats, None)
                match.fail(error, "taking back a move that was not saved")
                self._publish(room, match, 0)
            match.seats, match.redrawn, match.news = seats, spoilt.redrawn, spoilt.news
            match.clock, match.deadline = spoilt.clock, spoilt.deadline
            match.timer_ends, match.tally_before = (
                spoilt.timer_ends,
                spoilt.tally_before,
            )
            if room.spectators:
                match.open_to_spectators()
            room.match = match
        return sum(kept for _, kept in rewound.values())

    def revive(
        self, game: type[Rules], record: MatchRecord, steps: list[Step]
    ) -> RoomMatch:
        """The match that `steps` lead to, with empty seats. Or Diverged."""
        match = RoomMatch(game, record, {}, None)
        for _ in replay(match, record.version, steps, record.end, self._source):
            pass
        return match

    def _require_saving(self, steps: int) -> None:
        """Ask the store first, if taking a step back would be slow or is likely."""
        if steps > LONG_MATCH or not self._batch.saving:
            self._batch.probe()

    def _checkpoint(self, room: Room, match: RoomMatch, kept: int) -> None:
        self._require_saving(kept)
        self._batch.undo.append(
            (self._rewind, room, match, kept, match.clock, match.deadline)
        )

    def _rewind(
        self, room: Room, match: RoomMatch, kept: int, clock: float, deadline: float
    ) -> None:
        match.clock, match.deadline = clock, deadline
        self._rewound[match] = (room, kept)

    def show(self, room: Room, match: RoomMatch) -> None:
        """Tell every member the state, and ask the bots that are to move."""
        batch, seconds = self._batch, self._clocks.seconds_left(match)
        bots = [*match.stood_in]
        share = match.players_state if bots else match.state
        for player, seat in match.seats.items():
            if player.session is not None:
                batch.tell_session(player.session, share(seat, seconds))
            if player.level and seat not in bots:
                bots.append(seat)
        for seat in bots:
            if seat in match.to_move:
                step = len(match.steps) - 1
                batch.outcome.bot_turns.append(BotTurn(match.record.id, seat, step))
        if room.spectators:
            batch.tell(room.spectators, match.state(None, seconds))

    def _publish(self, room: Room, match: RoomMatch, kept: int) -> None:
        """Record the match's new step, if it has one, and tell every member."""
        batch = self._batch
        if len(match.steps) > kept:
            batch.changes.steps.append(
                StepRecord(match.record.number, kept, match.steps[kept])
            )
            if match.new_turn:  # Else all who are to move were already thinking.
                match.deadline = batch.now + match.clock
            if match.new_timer:
                self._clocks.wind_timer(match)
        if room.spectators or match.end is not None:
            self._open_to_spectators(match)
        self.show(room, match)
        if match.end is not None:
            self._close(room, match, match.end)
        self._absences.review(room)

    def _close(self, room: Room, match: RoomMatch, end: End) -> None:
        batch, record = self._batch, match.record
        if record.rated and (why := rated.why_not_after(match)):
            end = replace(end, unrated=why)
        elif record.rated:
            changed = ratings.count(self._accounts, record.players, match, batch.date)
            end = replace(end, ratings=changed)
        record.end, record.ended = end, batch.stamp()
        if room.draw_offers:
            room.draw_offers = ()
            batch.save_room(room)
        seen = match.public_blocks()
        record.last_view = seen.decode() if seen else None
        match.deadline, match.news = batch.now, batch.number
        batch.changes.ended.append(record)
        if match.fault:
            batch.outcome.faults.append(MatchFault(record.id, match, match.fault))
        self._rooms.by_match.discard(record.id)
        self._rooms.listed.discard(room)
        self._clocks.stop_timer(match)
        match.tally_after = room.standings()
        batch.tell(room.members, replace(end, tally=match.tally_after))


def start_event(
    room: Room, match: RoomMatch, player: Player, detail: RoomDetail
) -> Start:
    record = match.record
    # A guest may have registered since the match began.
    unrated: Unrated = ""
    if not record.rated:
        unrated = room.why_unrated(more_may_join=False) or "guest"
    return Start(
        record.id,
        room.code,
        record.game,
        record.names,
        match.seats.get(player),
        room.host_name,
        dict(record.options),
        room.clock,
        room.private,
        detail,
        title(room.game),
        teams(room.game),
        match.tally_before,
        rated=record.rated,
        unrated=unrated,
    )

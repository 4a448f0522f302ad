"""
Runs the rooms' matches and their clocks.

A match goes forward by *steps*: a move, a departure, the end of its game's timer, or a
takeback. The engine plays a step. The referee surrounds each with the same two calls:

- `_checkpoint` comes first, and notes in the undo log how many steps the match has.
- `_publish` comes last. It has the step saved, restarts the clock, tells every member
  the new state, asks the bots to move, and deals with the end of the match.

A game's state cannot be undone in place. So undoing a checkpoint only marks its match,
and `rebuild` then replays that match's earlier steps, from memory, into a new one.

The second half of the module is `Clocks`, which says when a player or a game is out of
time.
"""

from collections.abc import Sequence
from itertools import count, pairwise
from math import ceil, floor, inf
from random import Random

from msgspec.structs import replace

from twisted_games import commands
from twisted_games.engine.catalogue import version
from twisted_games.engine.dice import Diverged
from twisted_games.engine.replay import replay, take_back
from twisted_games.engine.rules import Rules
from twisted_games.engine.steps import FAILED, Fault, Step, current_line
from twisted_games.events import Departure, End, Notice, Refused
from twisted_games.lobby import ratings
from twisted_games.lobby.absences import Absences
from twisted_games.lobby.accounts import Accounts
from twisted_games.lobby.batch import Batch, MatchFault
from twisted_games.lobby.deadlines import Deadlines
from twisted_games.lobby.players import match_ids
from twisted_games.lobby.records import ClockReading, MatchRecord, StepRecord
from twisted_games.lobby.requests import BotFailure, BotMove, BotTurn
from twisted_games.lobby.rooms import Directory, Player, Room, RoomMatch
from twisted_games.lobby.undo import UndoEntry

#: Taking a step back replays its match, which takes long beyond this many steps.
LONG_MATCH = 200
#: A takeback replays its match from the start, and does so again in every later replay.
#: These are the most steps for one takeback, and for all those of a match together.
LONGEST_TAKEBACK = 500
TAKEBACK_BUDGET = 3000
#: A player is warned this many seconds before their clock runs out.
_WARNING_SECONDS = 10.0
#: In a paused match, a timer that has run out is looked at again after this long.
_PAUSED_TIMER_SECONDS = 10.0
#: A slow game's clock is saved this often in the time for one move. Otherwise every
#: restart would give the whole time again, and the clock might never run out.
_READINGS_PER_MOVE = 100


class BotFault(Exception):
    """A bot failed to move. The message is its traceback, or says what was refused."""


class _Checkpoint(UndoEntry):
    """How a running match stood before a step."""

    #: The referee's table of the matches that `rebuild` must replace.
    to_rebuild: dict[RoomMatch, "_Checkpoint"]
    room: Room
    match: RoomMatch
    step_count: int
    clock: float
    deadline: float

    def undo(self) -> None:
        self.match.clock = self.clock
        self.match.deadline = self.deadline
        # A match's earliest checkpoint is undone last, so that is the one that stays.
        self.to_rebuild[self.match] = self


class Referee:
    """The only code that starts a room's match, takes it forward, or ends it."""

    def __init__(
        self,
        batch: Batch,
        rooms: Directory,
        clocks: "Clocks",
        absences: Absences,
        accounts: Accounts,
        source: Random,
    ) -> None:
        #: Gives each new match its number.
        self.match_numbers = count(1)
        self._match_ids = match_ids(source)
        self._batch = batch
        self._rooms = rooms
        self._clocks = clocks
        self._absences = absences
        self._accounts = accounts
        self._source = source
        self._to_rebuild: dict[RoomMatch, _Checkpoint] = {}

    # The path of a move

    def move(self, player: Player, command: commands.Move) -> None:
        """Carry out MOVE. The match itself checks whose turn it is, and the move."""
        room = player.room
        if room is None or room.match is None:
            raise Refused("not_playing", "You are not in a match.")
        match = room.match
        seat = match.seats.get(player)
        if seat is None:
            if player in room.players:
                raise Refused("not_playing", "You are not in a match.")
            raise Refused("not_playing", "You are only watching.")
        if seat in match.stood_in and match.end is None:
            raise Refused("not_playing", "A bot has taken your place in this match.")
        self._play(room, match, seat, command.text, command.step)

    def _play(
        self, room: Room, match: RoomMatch, seat: int, text: str, step: int | None
    ) -> None:
        """Play a person's or a bot's move, or raise Refused."""
        active_before = match.context.active
        step_count = self._checkpoint(room, match)
        try:
            match.move(seat, text, step)
        except Refused:
            # The match is unchanged, and may be over, so no rollback must rebuild it.
            self._batch.undo.pop()
            raise
        self._batch.outcome.moves.append(match.record.game)

        put_someone_out = match.context.active != active_before
        if put_someone_out:
            self._clocks.set_move_time(room, match)
        self._publish(room, match, step_count)
        if room.draw_offers:
            # An offer outlasts only its own player's move, if that puts nobody out.
            own = [player for player in room.draw_offers if match.seats[player] == seat]
            self._set_draw_offers(room, () if put_someone_out else tuple(own))

    def _checkpoint(self, room: Room, match: RoomMatch) -> int:
        """Make the next step undoable, and return how many steps the match has now."""
        batch = self._batch
        step_count = len(match.steps)
        if step_count + match.takeback_cost > LONG_MATCH or batch.in_outage:
            # Taking the step back would be slow, or is likely, so ask the store first.
            batch.probe()
        batch.undo.append(
            _Checkpoint(
                self._to_rebuild, room, match, step_count, match.clock, match.deadline
            )
        )
        return step_count

    def _publish(self, room: Room, match: RoomMatch, step_count: int) -> None:
        """Note what to save and to tell of a match that had `step_count` steps."""
        batch = self._batch
        if len(match.steps) > step_count:  # Stopping a match adds no step.
            step = match.steps[step_count]
            batch.changes.steps.append(
                StepRecord(match.record.number, step_count, step)
            )
            if match.new_turn:  # Otherwise all who are to move were already thinking.
                self._clocks.restart(match)
            if match.new_timer:
                self._clocks.restart_timer(match)

        if room.spectators or match.end is not None:
            self._make_public_view(match)
        self.show(room, match)
        if match.end is not None:
            self._finish(room, match, match.end)
        if room.undo_requests:
            self._set_undo_requests(room, ())

        for player in room.players:
            if player.session is None and not player.is_bot:
                # Somebody is away, and the others may now be waiting for them.
                self._absences.review(room)
                break

    def show(self, room: Room, match: RoomMatch) -> None:
        """Tell every member the state, and ask the bots that are to move."""
        batch = self._batch
        seconds_left = self._clocks.seconds_left(match)
        # The two give the same, unless a bot has taken somebody's place.
        state_for = match.state_for_player if match.stood_in else match.state
        bot_seats = match.stood_in
        for player, seat in match.seats.items():
            if player.session is not None:
                batch.tell_session(player.session, state_for(seat, seconds_left))
            if player.level and seat not in bot_seats:
                bot_seats += (seat,)
        if room.spectators:
            batch.tell(room.spectators, match.state(None, seconds_left))
        for seat in bot_seats:
            if seat in match.to_move:
                turn = BotTurn(match.record.id, seat, len(match.steps) - 1)
                batch.outcome.bot_turns.append(turn)

    # The other requests of a running match

    def play_bot(self, answer: BotMove | BotFailure) -> None:
        """Play a bot's move, unless it comes too late. A bad answer ends the match."""
        room = self._rooms.waiting_on(answer.turn)
        if room is None or room.match is None:
            return
        if isinstance(answer, BotFailure):
            self.fail(room, room.match, BotFault(answer.traceback), "the bot's turn")
            return
        try:
            self._play(room, room.match, answer.turn.seat, answer.text, None)
        except Refused as why:
            fault = BotFault(f"the bot's move {answer.text!r} was refused: {why}")
            self.fail(room, room.match, fault, "the bot's turn")

    def resign(self, player: Player, command: commands.Resign) -> None:
        """Carry out RESIGN: the player leaves the match, but stays in the room."""
        room = player.require_room()
        seat = room.active_seat(player)
        if room.match is None or seat is None:
            raise Refused("not_playing", "You are not playing a match.")
        self.depart(room, room.match, [seat], "resigned")

    def offer_draw(self, player: Player, command: commands.Draw) -> None:
        """Carry out DRAW. The match ends when all who are still in it have offered."""
        room = player.require_room()
        match = room.match
        if match is None or room.active_seat(player) is None:
            raise Refused("not_playing", "You are not playing a match.")
        people = [person for person in room.active_people if not person.level]
        if len(people) < max(2, len(match.context.active)):
            why = "A draw is agreed among people, with no bot."
            raise Refused("bad_arguments", why)

        if player in room.draw_offers:
            self._batch.tell([player], room.draw_event())
            return
        self._set_draw_offers(room, (*room.draw_offers, player))
        if len(room.draw_offers) == len(room.active_players):
            self.stop(room, match, "agreed")

    def _set_draw_offers(self, room: Room, offers: tuple[Player, ...]) -> None:
        if offers != room.draw_offers:
            room.draw_offers = offers
            self._batch.save_room(room)
            self._batch.tell(room.members, room.draw_event())

    def ask_for_takeback(self, player: Player, command: commands.Undo) -> None:
        """Carry out UNDO. The move is taken back when every person has agreed."""
        room = player.require_room()
        match = room.match
        if match is None or room.active_seat(player) is None:
            raise Refused("not_playing", "You are not playing a match.")
        if command.step not in (None, len(match.steps) - 1):
            raise Refused("stale", "The match has gone on.")
        if player in room.undo_requests:
            self._batch.tell([player], room.undo_event())
            return

        requests = (*room.undo_requests, player)
        seat = match.seats[requests[0]]
        if command.seat not in (None, seat):
            who = "Another player" if room.undo_requests else "Nobody else"
            raise Refused("stale", f"{who} has just asked for a takeback.")
        back_to = _step_before_last_move(match, seat)
        if not all(other in requests or other.level for other in room.active_players):
            self._set_undo_requests(room, requests)
            return

        step_count = self._checkpoint(room, match)
        try:
            take_back(match, seat, back_to)
        except Refused:
            self._batch.undo.pop()
            raise
        self._set_undo_requests(room, requests)
        self._publish(room, match, step_count)
        self._set_draw_offers(room, ())

    def _set_undo_requests(self, room: Room, requests: tuple[Player, ...]) -> None:
        room.undo_requests = requests
        self._batch.save_room(room)
        self._batch.tell(room.members, room.undo_event())

    def check_clock(self, room: Room, match: RoomMatch) -> None:
        """Act on a "clock" deadline: whoever has run out of time departs."""
        late_seats = self._clocks.check(room, match)
        if late_seats:
            self.depart(room, match, late_seats, "timeout")

    def check_timer(self, room: Room, match: RoomMatch) -> None:
        """Act on a "timer" deadline: the game is told that its timer has run out."""
        if self._clocks.may_timer_fire(room, match):
            step_count = self._checkpoint(room, match)
            match.time_out()
            self._publish_departures(room, match, step_count, "timeout")

    def depart(
        self, room: Room, match: RoomMatch, seats: Sequence[int], why: Departure
    ) -> None:
        """Take these seats out in one step, so that none wins by going last."""
        step_count = self._checkpoint(room, match)
        match.depart(seats[0], why, seats[1:])
        self._publish_departures(room, match, step_count, why)

    def _publish_departures(
        self, room: Room, match: RoomMatch, step_count: int, why: Departure
    ) -> None:
        """Publish a step that may have taken players out of the match."""
        if match.stood_in and match.end is None:
            only_bots_remain = all(
                player.is_bot or seat in match.stood_in
                for player, seat in match.seats.items()
            )
            if only_bots_remain:
                match.stop(why, told=False)
        self._clocks.set_move_time(room, match)
        self._publish(room, match, step_count)
        self._set_draw_offers(room, ())

    # Spectators

    def require_watchable(self, match: RoomMatch) -> None:
        """Raise Refused if the game fails to make a view for spectators."""
        self._make_public_view(match)
        if not match.watchable:
            raise Refused("unwatchable", "The game cannot show this match to others.")

    def _make_public_view(self, match: RoomMatch) -> None:
        fault = match.open_to_spectators()
        if fault is not None:
            self._batch.outcome.faults.append(MatchFault(match.record.id, match, fault))

    # The start and the end

    def start(self, room: Room) -> None:
        """Begin a match between the room's players, seated in their order."""
        batch = self._batch
        unrated = room.why_unrated(more_may_join=False)
        person_ids = ["" if player.is_bot else player.id for player in room.players]
        record = MatchRecord(
            number=next(self.match_numbers),
            id=next(self._match_ids),
            game=room.game.name,
            names=room.names,
            options=room.options,
            private=room.private,
            version=version(room.game),
            rated=not unrated,
            players=tuple(person_ids),
        )
        seats = {player: seat for seat, player in enumerate(room.players)}
        match = RoomMatch(room.game, record, seats, self._source)
        match.announced_in_batch = batch.number

        if room.match is None:
            self._rooms.waiting.discard(room)
        else:
            room.tally = room.whole_tally()
            match.standings_before = room.standings(room.tally)
        room.match = match
        batch.changes.started.append(record)
        batch.save_room(room)

        start = room.start_event(match, unrated)
        for member in room.members:
            if member.session is not None:
                own_start = replace(start, seat=seats.get(member))
                batch.tell_session(member.session, own_start)
        match.begin()
        self.set_running(room, match)
        self._publish(room, match, 0)

    def set_running(self, room: Room, match: RoomMatch) -> None:
        """List a new or restored match and start its clocks, unless it has ended."""
        if match.end is not None:
            return
        self._rooms.by_match[match.record.id] = room
        if not room.private:
            self._rooms.listed.add(room)
        self._clocks.set_move_time(room, match)
        self._clocks.restart(match)
        if match.context.timer is not None:
            self._clocks.restart_timer(match)

    def stop(self, room: Room, match: RoomMatch, reason: str) -> None:
        """End a running match from outside its rules, with no winner."""
        step_count = self._checkpoint(room, match)
        match.stop(reason)
        self._publish(room, match, step_count)

    def fail(
        self, room: Room, match: RoomMatch, error: BaseException, doing: str
    ) -> None:
        """End a running match because its game's code failed while `doing` that."""
        step_count = self._checkpoint(room, match)
        match.fail(error, doing)
        self._publish(room, match, step_count)

    def _finish(self, room: Room, match: RoomMatch, end: End) -> None:
        """Record the result of a match that has just ended, and tell the room."""
        batch = self._batch
        record = match.record
        if record.rated:
            end = self._rate(match, end)
        record.end = end
        record.ended = batch.unique_date()
        record.last_view = match.public_blocks().decode() or None
        batch.changes.ended.append(record)
        if match.fault:
            self._note_fault(match, match.fault)

        if room.draw_offers or room.undo_requests:
            room.draw_offers = ()
            room.undo_requests = ()
            batch.save_room(room)
        self._rooms.by_match.discard(record.id)
        self._rooms.listed.discard(room)
        self._clocks.stop(match)

        match.announced_in_batch = batch.number
        match.standings_after = room.standings(room.whole_tally())
        batch.tell(room.members, replace(end, tally=match.standings_after))
        if room.has_become_rated:
            batch.tell(room.members, room.event())

    def _note_fault(self, match: RoomMatch, fault: Fault) -> None:
        """Have it logged, and save its step, with which the author can repeat it."""
        self._batch.outcome.faults.append(MatchFault(match.record.id, match, fault))
        if fault.step is not None:
            step = replace(fault.step, kind=FAILED + fault.step.kind)
            record = StepRecord(match.record.number, len(match.steps), step)
            self._batch.changes.steps.append(record)

    def _rate(self, match: RoomMatch, end: End) -> End:
        """Save the accounts' results. Return `end` with their ratings, or why not."""
        why = ratings.why_uncounted(match, end)
        if why:
            return replace(end, unrated=why)
        new_ratings = ratings.save_results(
            self._accounts, match.record.players, match, self._batch.date
        )
        return replace(end, ratings=new_ratings)

    # Replaying

    def replay(
        self, game: type[Rules], record: MatchRecord, steps: list[Step]
    ) -> RoomMatch:
        """Return the match that `steps` lead to, with empty seats. Raises Diverged."""
        match = RoomMatch(game, record, {}, None)
        for _ in replay(match, record.version, steps, record.end, self._source):
            pass
        return match

    def rebuild(self) -> int:
        """Replace the matches whose steps were undone. Return the steps replayed."""
        checkpoints = list(self._to_rebuild.values())
        self._to_rebuild.clear()
        for checkpoint in checkpoints:
            # If the room has another match, then this one's start was undone too.
            if checkpoint.room.match is checkpoint.match:
                self._rebuild_match(checkpoint)
        return sum(one.step_count + one.match.takeback_cost for one in checkpoints)

    def _rebuild_match(self, checkpoint: _Checkpoint) -> None:
        room = checkpoint.room
        old = checkpoint.match
        old.record.end = None
        old.record.ended = None
        steps = old.steps[: checkpoint.step_count]
        try:
            match = self.replay(room.game, old.record, steps)
            if match.steps != steps:
                raise Diverged("the same moves now show something else")
        except Diverged as error:
            # Only a game that breaks its promise to repeat itself gets here.
            match = RoomMatch(room.game, old.record, {}, None)
            match.fail(error, "taking back a move that was not saved")

        match.take_over_from(old)
        room.match = match
        if match.end is not None:
            self._publish(room, match, 0)
        elif room.spectators:
            match.open_to_spectators()


def _step_before_last_move(match: RoomMatch, seat: int) -> int:
    """Find the step to which a takeback for `seat` would go, or raise Refused."""
    if not match.game.perfect_information:
        raise _no_takeback("A game with secrets has no takebacks.")
    if not match.has_takebacks:
        raise _no_takeback("A rated match has no takebacks.")
    line = current_line(match.steps)
    if len(line) > LONGEST_TAKEBACK:
        raise _no_takeback("This match has grown too long for takebacks.")
    if match.takeback_cost + len(line) > TAKEBACK_BUDGET:
        raise _no_takeback("This match has had too many takebacks.")

    for before, number in reversed(list(pairwise(line))):
        if number == match.last_exit:
            raise _no_takeback("No move can be taken back past a player's going out.")
        step = match.steps[number]
        if step.kind == "move" and step.seat == seat:
            return before
    raise _no_takeback("You have no move to take back.")


def _no_takeback(why: str) -> Refused:
    return Refused("no_takeback", why)


class Clocks:
    """
    Keeps the two kinds of time limit in a match.

    The *clock* is the time that a player has for a move. Whoever lets it run out
    departs from the match. The *timer* is set by the game's own rules, for any purpose.

    So that moves are cheap, a move only puts `match.deadline` later, and leaves the
    room's "clock" deadline alone. That deadline is therefore usually early. `check`
    then does no more than to set it again.

    Nobody loses on time that they could not use. A match whose people are all away is
    paused. And during an outage of the store, in which no move can be saved:

    - A clock or a timer that runs out has no effect. It only asks for a write, about
      once a second, so that an idle server too notices when the outage is over.
    - A player to move whose command is refused as "not_saved" has the clock restarted.
      They have shown that they were there, and cannot know when to try again.
    - When the outage ends, `give_back` adds its length to every clock and timer, up
      to their whole time.
    """

    def __init__(self, batch: Batch, deadlines: Deadlines) -> None:
        self._batch = batch
        self._deadlines = deadlines

    def seconds_left(self, match: RoomMatch) -> int | None:
        """The whole seconds until the clock or the timer runs out, if either runs."""
        runs_out = match.deadline if match.clock else inf
        if match.context.timer is not None:
            runs_out = min(runs_out, match.timer_ends)
        if runs_out == inf or match.end is not None:
            return None
        seconds = runs_out - self._batch.now
        return floor(seconds + 0.5) if seconds > 0 else 0

    def give_back(self, room: Room, match: RoomMatch, seconds: float) -> None:
        """Add time in which nobody could move, but never beyond the whole time."""
        now = self._batch.now
        if match.clock:
            deadline = min(match.deadline + seconds, now + match.clock)
            self._batch.undo.assign(match, "deadline", deadline)
            self._deadlines.set("clock", room.id, now)
        timer = match.context.timer
        if timer is not None:
            self._end_timer_at(match, min(match.timer_ends + seconds, now + timer))

    def stop(self, match: RoomMatch) -> None:
        """Note when a match has ended, and cancel its timer."""
        match.deadline = self._batch.now
        self._deadlines.cancel("timer", match.record.id)

    # The clock

    def set_move_time(self, room: Room, match: RoomMatch) -> None:
        """
        Decide how long a move may take, for the players who are now in the match.

        A room's own clock always runs. The server's runs only while the match has two
        people, since a person who plays alone or against bots keeps nobody waiting.
        """
        if room.clock is not None:
            match.clock = room.clock
        elif len(room.active_people) > 1:
            match.clock = room.move_time
        else:
            match.clock = 0.0
        if match.clock and self._deadlines.get("clock", room.id) is None:
            warn_at = self._batch.now + match.clock - _warning_seconds(match)
            self._check_at(room, match, warn_at)

    def restart(self, match: RoomMatch) -> None:
        """Give those who are to move their whole time."""
        match.deadline = self._batch.now + match.clock

    def deduct(self, room: Room, match: RoomMatch, seconds: float) -> None:
        """Take off the time that a slow game's move had used before a restart."""
        match.deadline -= seconds
        self._check_at(room, match, match.deadline - _warning_seconds(match))

    def check(self, room: Room, match: RoomMatch) -> list[int]:
        """Return the seats that are out of time. Warn those that soon will be."""
        if not match.clock or match.end is not None:
            return []
        now = self._batch.now
        warn_at = match.deadline - _warning_seconds(match)
        if room.is_paused:
            self._check_at(room, match, now + match.clock)
        elif now < warn_at:
            self._check_at(room, match, warn_at)
            if room.is_slow:
                self._save_reading(room, match)
        elif now < match.deadline:
            self._warn(match)
            self._check_at(room, match, match.deadline)
        else:
            self._check_at(room, match, now)
            return self._run_out(room, match)
        return []

    def _warn(self, match: RoomMatch) -> None:
        seconds = ceil(match.deadline - self._batch.now)
        unit = "second" if seconds == 1 else "seconds"
        warning = Notice("clock", f"{seconds} {unit} left.")
        self._batch.tell(_people_to_move(match), warning)

    def _run_out(self, room: Room, match: RoomMatch) -> list[int]:
        if self._batch.in_outage:
            # They may have tried to move. This write shows whether they now can.
            self._batch.save_room(room)
            return []
        late_seats = [match.seats[person] for person in _people_to_move(match)]
        if not late_seats:  # Only bots are to move, and they never lose on time.
            self.restart(match)
        return late_seats

    def _save_reading(self, room: Room, match: RoomMatch) -> None:
        seconds_left = match.deadline - self._batch.now
        room.clock_reading = ClockReading(
            match=match.record.number,
            step_count=len(match.steps),
            seconds_used=match.clock - seconds_left,
        )
        self._batch.save_room(room)

    def _check_at(self, room: Room, match: RoomMatch, when: float) -> None:
        if room.is_slow:
            when = min(when, self._batch.now + match.clock / _READINGS_PER_MOVE)
        self._deadlines.set("clock", room.id, when)

    # The game's timer

    def restart_timer(self, match: RoomMatch) -> None:
        """Follow the rules, which have just set their timer or stopped it."""
        if match.context.timer is None:
            self._deadlines.cancel("timer", match.record.id)
        else:
            self._end_timer_at(match, self._batch.now + match.context.timer)

    def may_timer_fire(self, room: Room, match: RoomMatch) -> bool:
        """Whether a timer that is due may fire. While nobody can move, it waits."""
        now = self._batch.now
        if room.is_paused:
            self._deadlines.set("timer", match.record.id, now + _PAUSED_TIMER_SECONDS)
            return False
        if self._batch.in_outage:
            self._deadlines.set("timer", match.record.id, now)
            self._batch.save_room(room)  # This write shows whether moves work again.
            return False
        return True

    def _end_timer_at(self, match: RoomMatch, when: float) -> None:
        self._batch.undo.assign(match, "timer_ends", when)
        self._deadlines.set("timer", match.record.id, when)


def _people_to_move(match: RoomMatch) -> list[Player]:
    """The players whom the clock runs for: they are to move, and no bot does it."""
    return [
        player
        for player, seat in match.seats.items()
        if seat in match.to_move and match.is_playing(seat) and not player.level
    ]


def _warning_seconds(match: RoomMatch) -> float:
    # It is at most half the clock. So the warning for the next move is never due before
    # the deadline of this one, at which `check` is called anyway.
    return min(_WARNING_SECONDS, match.clock / 2)

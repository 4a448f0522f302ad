"""
One match: it takes a game's rules from step to step, and says what each seat is told.

**Steps.** A match goes forward in five ways: `begin`, `move`, `depart`, `time_out` and
`go_back`. Each changes the rules, and then `_keep_step` asks them for every seat's view
and for the legal moves. Only if all of that works is a `Step` added to `steps`. A step
has what was done and the random draws that it made, which is enough for `replay.py` to
play it again. It also has a checksum of what the seats then saw, by which a restarted
server notices that a game has been redrawn.

**Secrets.** The game's state stays in `rules`. What may leave it is encoded when a step
is kept, and the methods under "What each seat is told" hand that out by seat without
calling the game. A seat gets its own view, legal moves, notes and audience. It sees
another seat's move only if the game has no secrets, or has revealed that move.

**Faults.** An `Illegal` from `parse` refuses a move, and changes nothing. Anything else
that the game raises during a step, even SystemExit, ends this match with the reason
"error". The seats are left with the views of the last step that was kept.

**Who calls a game's code.** In the engine, four modules do. This one calls the rules
of a real match, `position.py` and `candidates.py` call a copy of them on which a bot
tries moves, and `bots.py` calls a game's own `bot`. Each function through which that
happens is marked `@calls_the_game`, so that the server's watchdog can end a call that
never returns.
"""

import signal
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from random import Random
from types import FrameType
from typing import ParamSpec, TypeVar
from zlib import crc32

from msgspec import Raw, Struct
from msgspec.structs import replace

from twisted_games.codec import encode
from twisted_games.engine.catalogue import has_hook, writes
from twisted_games.engine.context import Context, Note
from twisted_games.engine.forms import split_moves
from twisted_games.engine.picks import in_listed_order
from twisted_games.engine.rules import Illegal, Rules, hooks_of, team_of
from twisted_games.engine.steps import Fault, Step, describe_step
from twisted_games.engine.views import NO_VIEW, FrozenView, freeze
from twisted_games.events import (
    NO_FORMS,
    Departure,
    End,
    Last,
    Refused,
    State,
    StoryStep,
)
from twisted_games.text import clean

P = ParamSpec("P")
R = TypeVar("R", bound=Rules)
T = TypeVar("T")

#: A match that has not ended after this many steps is stuck.
MOST_STEPS = 100_000
#: After this many timers with no move between them, nobody is playing.
MOST_TIMERS = 100
#: A step that fails keeps this many of its draws. An endless loop makes millions, and
#: even to free those takes so long that the watchdog would interrupt the engine.
MOST_FAILED_DRAWS = 10_000
#: A player who returns is told again of this many of the latest steps.
RETOLD = 20
#: The text that `on_chat` is asked about, to learn who would hear a seat.
_ANY_CHAT = "..."
_UNWATCHABLE = freeze("The game cannot show this to spectators.")


# Calling a game's code

#: What to catch around a game's code. Even a game's sys.exit() harms only its match.
GAME_ERRORS = BaseException


def pass_on_ctrl_c(error: BaseException) -> None:
    """Raise what was caught around a game's code again, if a person caused it."""
    # A server handles the signal itself, so there the game must have raised this.
    can_be_ctrl_c = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if isinstance(error, KeyboardInterrupt) and can_be_ctrl_c:
        raise error


class GameCall(Struct, eq=False, gc=False):
    """One call into a game's code. Each call has a new one, until it returns."""

    #: The frame from which the call was made. All deeper frames belong to the call.
    frame: FrameType
    #: Whether it repeats a stored step, or draws the state that such a step led to.
    is_replay: bool = False


class _ThisThread(threading.local):
    #: The call into a game's code that is under way in this thread, if there is one.
    game_call: GameCall | None = None


this_thread = _ThisThread()


def calls_the_game(function: Callable[P, T]) -> Callable[P, T]:
    """
    Have `this_thread.game_call` set while the decorated function runs.

    If one such function calls another, the outer call is the one that counts.
    """

    @wraps(function)
    def call_the_game(*args: P.args, **keywords: P.kwargs) -> T:
        if this_thread.game_call is not None:
            return function(*args, **keywords)
        this_thread.game_call = GameCall(sys._getframe())
        try:
            return function(*args, **keywords)
        finally:
            this_thread.game_call = None

    return call_the_game


def mark_as_replay() -> None:
    """Say that the call into a game's code which is under way belongs to a replay."""
    assert this_thread.game_call is not None
    this_thread.game_call.is_replay = True


def not_a_move(value: object, method: str) -> TypeError:
    """Return the error for a game's `method` that returned `value` as a move."""
    return TypeError(f"{method} must return a str, not {value!r}")


@calls_the_game
def deal(game: type[R], context: Context) -> R:
    """Return a game's starting state. It raises whatever the game raises."""
    # The game's own __init__ may already use the context.
    rules = game.__new__(game)
    rules.__match__ = context
    rules.to_move = {0}
    rules.__init__()  # type: ignore[misc]
    rules.setup()
    return rules


class Stuck(Exception):
    """A match cannot go on, although its rules did not finish it."""


# The match

#: The legal moves of each seat that is to move, in the order of the seats.
_Moves = dict[int, tuple[str, ...]]
#: For each seat that has forms among its legal moves: those, as a JSON list.
_Forms = Mapping[int, Raw]
_NOBODYS_FORMS: _Forms = {}


class _News(Struct, frozen=True, gc=False):
    """What happened in one step, with its secrets still in it."""

    step: int
    #: Who moved or departed, and what the move was.
    last: Last | None = None
    #: Whether the other seats may see that move.
    is_revealed: bool = True
    departure: Departure | None = None
    #: The other seats that departed in the same step.
    together: tuple[int, ...] = ()
    notes: tuple[Note, ...] = ()
    #: For a takeback: the step whose position has come back.
    back_to: int | None = None

    def last_for(self, seat: int | None) -> Last | None:
        """Return `last`, without the move if `seat` may not see it."""
        if self.is_revealed or self.last is None or self.last.seat == seat:
            return self.last
        return Last(self.last.seat, None, self.last.by_bot)

    def notes_for(self, seat: int | None) -> tuple[str, ...]:
        """Return what was announced to everyone or to `seat`."""
        return tuple([note.text for note in self.notes if note.to in (None, seat)])


#: What a match has to tell if even its setup fails.
_NO_NEWS = _News(0)


class Match:
    """
    One match of `game`. Call `begin` first.

    Its random draws come from `source`. A match that is to be replayed has none.
    """

    __slots__ = (
        "_audiences",
        "_forms",
        "_has_chat_hook",
        "_is_news_stale",
        "_moves",
        "_news",
        "_out",
        "_public_view",
        "_views",
        "context",
        "departed",
        "end",
        "fault",
        "game",
        "has_early_leaver",
        "last_exit",
        "late_seats",
        "new_timer",
        "new_turn",
        "rules",
        "steps",
        "steps_replayed",
        "stood_in",
        "takeback_cost",
        "to_move",
        "turn_ended",
    )

    #: The game's state, from `begin` on.
    rules: Rules

    def __init__(
        self,
        game: type[Rules],
        names: tuple[str, ...],
        options: Mapping[str, str],
        source: Random | None,
    ) -> None:
        self.game = game
        self.context = Context(names, options, source)
        self._has_chat_hook = has_hook(game, "on_chat")
        self.steps: list[Step] = []
        #: How many of the first steps came from a record, and were not played here.
        self.steps_replayed = 0
        #: How many steps its takebacks have played again, in all.
        self.takeback_cost = 0
        #: The result, once the match is over.
        self.end: End | None = None
        #: The failure of the game's code that ended the match, if one did.
        self.fault: Fault | None = None

        self.to_move: tuple[int, ...] = ()
        #: For each seat, the step in which its previous turn ended. A move that was
        #: sent in answer to an earlier step than that is stale.
        self.turn_ended = [0] * len(names)
        #: Whether the latest step began some seat's turn, so that the clock restarts.
        self.new_turn = False
        #: Whether the latest step set the game's timer, or stopped it.
        self.new_timer = False

        #: The seats whose players resigned, left or ran out of time.
        self.departed: tuple[int, ...] = ()
        #: Whether one of them went before making any move.
        self.has_early_leaver = False
        #: The seats that were ever to move when the game's timer ran out.
        self.late_seats: tuple[int, ...] = ()
        #: The latest step in which a player departed or a seat was eliminated, or 0.
        self.last_exit = 0
        #: The seats that a bot plays in place of their player.
        self.stood_in: tuple[int, ...] = ()

        # What the seats are told, as of the latest step that was kept.
        self._news = [_NO_NEWS]
        #: Whether the match was stopped after its latest step's news had been told.
        self._is_news_stale = False
        self._moves: _Moves = {}
        self._forms: _Forms = _NOBODYS_FORMS
        self._views = [NO_VIEW] * len(names)
        #: The spectators' view. After a step, it is None until somebody needs it.
        self._public_view: FrozenView | None = NO_VIEW
        #: The seats that have been eliminated.
        self._out: tuple[int, ...] = ()
        #: Who would hear each seat's chat, while a game with `on_chat` is running.
        self._audiences: list[tuple[int, ...] | None] | None = None

    # The five kinds of step

    @calls_the_game
    def begin(self) -> None:
        """Deal the starting state, as step 0."""
        try:
            self.rules = deal(self.game, self.context)
            self._keep_step(0, "setup")
        except GAME_ERRORS as error:
            self._fail_in_step(error, 0, "setup")

    @calls_the_game
    def move(self, seat: int, text: str, step: int | None = None) -> None:
        """
        Play what `seat` typed, or raise Refused and change nothing.

        If the player said which `step` they were answering, it must be of this turn.
        """
        if step is not None and not self.turn_ended[seat] <= step < len(self.steps):
            raise Refused("stale", "That move was for another moment of the match.")
        if seat not in self.to_move:
            raise self._why_not_to_move(seat)
        if " " in text:
            text = self._in_listed_order(seat, text)

        move = None
        try:
            move = self._parse(seat, text)
            self.context.acting = seat
            self.context.revealed = self.game.perfect_information
            self.rules.play(seat, move)
            self._keep_step(seat, "move", text, Last(seat, move, seat in self.stood_in))
        except Illegal as error:
            if move is None:
                raise _as_refusal(error) from None
            error.args = (f"{error} (only parse can refuse a move)",)
            self._fail_in_step(error, seat, "move", text)
        except GAME_ERRORS as error:
            self._fail_in_step(error, seat, "move", text)

    def _in_listed_order(self, seat: int, text: str) -> str:
        return in_listed_order(text, self._moves[seat], lambda: self.state(seat).view)

    def _why_not_to_move(self, seat: int) -> Refused:
        if self.end is not None:
            return Refused("not_playing", "The match is over.")
        if seat not in self.context.active:
            return Refused("not_playing", "You are out of this match.")
        return Refused("not_your_turn", "It is not your turn.")

    def _parse(self, seat: int, text: str) -> str:
        move = self.rules.parse(seat, text)
        if not isinstance(move, str):
            raise not_a_move(move, "parse")
        return move

    @calls_the_game
    def depart(self, seat: int, why: Departure, together: Sequence[int] = ()) -> None:
        """
        Take out the player of an active seat, and those who go `together` with it.

        When several go in one step, none of them wins by being the last to go.
        """
        text = " ".join(map(str, together))
        try:
            self._take_out((seat, *together), why)
            self._keep_step(seat, why, text, Last(seat, None), why, tuple(together))
        except GAME_ERRORS as error:
            self._fail_in_step(error, seat, why, text)

    @calls_the_game
    def time_out(self) -> None:
        """Let the game's timer run out. Callers must have checked that one runs."""
        late = self.to_move
        self.late_seats = tuple(sorted({*self.late_seats, *late}))
        self.context.timer = None
        self.context.timer_is_new = True
        try:
            if has_hook(self.game, "on_timeout"):
                self._call_on_timeout(late)
                self._keep_step(0, "timer")
            else:
                self._take_out(late, "timeout")
                first, *others = late
                last = Last(first, None)
                self._keep_step(0, "timer", "", last, "timeout", tuple(others))
        except GAME_ERRORS as error:
            self._fail_in_step(error, 0, "timer")
            return

        # A phase has ended, so every move that was meant for it is stale.
        self.turn_ended = [len(self.steps) - 1] * len(self.context.names)
        timers = sum(step.kind == "timer" for step in self.steps[-MOST_TIMERS:])
        if timers == MOST_TIMERS and self.end is None:
            self.stop("timeout", told=False)

    def _call_on_timeout(self, late: Sequence[int]) -> None:
        """Call it for each late seat, until it sets the timer or finishes the match."""
        context = self.context
        for seat in late:
            if seat in context.active and seat in self.rules.to_move:
                context.acting = seat
                hooks_of(self.rules).on_timeout(seat)
            if context.timer is not None or context.winners is not None:
                return

    @calls_the_game
    def go_back(self, seat: int, back_to: int, earlier: "Match") -> None:
        """
        Take back a move of `seat`, by taking over the state of `earlier`.

        That is a copy of this match as it stood at step `back_to`, which `replay.py`
        makes. No step is deleted: the takeback is one more.
        """
        earlier.context.draw_from(self.context.source)
        self.takeback_cost += len(earlier.steps)
        self.rules = earlier.rules
        self.context = context = earlier.context
        context.notes = (
            Note(None, f"{context.names[seat]}'s last move was taken back."),
        )
        context.timer_is_new = True
        try:
            self._keep_step(seat, "undo", str(back_to))
        except GAME_ERRORS as error:
            self._fail_in_step(error, seat, "undo", str(back_to))
            return
        self._news[-1] = replace(self._news[-1], back_to=back_to)
        # Every turn begins afresh, so a move that is already on its way is stale.
        self.turn_ended = [len(self.steps) - 1] * len(context.names)
        self.new_turn = True

    # Keeping a step

    def _keep_step(
        self,
        seat: int,
        kind: str,
        text: str = "",
        last: Last | None = None,
        departure: Departure | None = None,
        together: tuple[int, ...] = (),
    ) -> None:
        """Read off the state that the rules have reached, and keep it as a step."""
        context = self.context
        active = context.active
        notes = context.notes
        winners = context.winners
        if winners is None and not active:
            winners = ()

        # First comes all that can fail, so that no half of a step is ever kept.
        moves, forms = self._list_moves() if winners is None else ({}, {})
        to_move = tuple(moves)
        views = []
        blocks = []
        for viewer in range(len(context.names)):
            view = freeze(self.rules.view(viewer), viewer in moves)
            views.append(view)
            blocks.append(view.blocks)
        # Stored steps have this checksum, so what goes into it must never change.
        checksum = crc32(encode((to_move, active, winners, notes, blocks)))
        draws = "" if context.dice is None else context.dice.take()

        number = len(self.steps)
        self.steps.append(Step(seat, kind, text, draws, checksum))
        self._pass_the_turn(number, kind, last, moves, forms)
        self.to_move = to_move
        self._moves = moves
        self._forms = forms or _NOBODYS_FORMS
        self._views = views
        self._public_view = None
        self._add_news(
            _News(number, last, context.revealed, departure, together, notes)
        )
        if len(active) + len(self._out) < len(views):
            self._out = tuple(sorted(set(range(len(views))) - set(active)))
            self.last_exit = number

        if winners is not None:
            self._finish(winners, last, departure)
        elif self._has_chat_hook:
            self._audiences = [self._ask_audience(one) for one in range(len(views))]

    def _list_moves(self) -> tuple[_Moves, _Forms]:
        """Ask for the legal moves in an unfinished match. Raises Stuck."""
        movers = self.rules.to_move
        if isinstance(movers, int):
            raise Stuck(f"to_move must be a set of seats: {{{movers}}}")
        moves = {}
        forms = {}
        for seat in self.context.active:
            if seat in movers:
                moves[seat], own_forms = split_moves(self.rules.legal_moves(seat))
                if own_forms:
                    forms[seat] = Raw(b"[%b]" % b",".join([f.json for f in own_forms]))
        if not moves:
            raise Stuck("the match is not finished, and nobody is to move")
        if len(self.steps) >= MOST_STEPS:
            raise Stuck(f"the match has not ended after {MOST_STEPS:,} moves")
        return moves, forms

    def _pass_the_turn(
        self, number: int, kind: str, last: Last | None, moves: _Moves, forms: _Forms
    ) -> None:
        """Note whose turns end and begin in step `number`, which leads to `moves`."""
        actor = None if last is None else last.seat
        for seat in self.to_move:
            if seat not in moves or (seat == actor and kind == "move"):
                self.turn_ended[seat] = number

        # Where several move at once, one's move gives the others no new turn.
        self.new_turn = kind == "timer" and (moves, forms) != (self._moves, self._forms)
        for seat in moves:
            if seat == actor or seat not in self._moves:
                self.new_turn = True

        self.new_timer = self.context.timer_is_new
        self.context.timer_is_new = False

    def _add_news(self, news: _News) -> None:
        self.context.notes = ()
        self._news.append(news)
        if len(self._news) > RETOLD:
            del self._news[0]

    def _finish(
        self, winners: tuple[int, ...], last: Last | None, departure: Departure | None
    ) -> None:
        """End the match with the result that its rules have given it."""
        was_forfeited = departure and last and last.seat in self.departed
        is_tie = not winners and len(self.context.active) > 1 and not was_forfeited
        reason = departure or "finished"
        self.end = End(winners, reason, self.context.scores, self.stood_in, tie=is_tie)
        self._audiences = None

    # Departures

    def _take_out(self, leavers: tuple[int, ...], why: Departure) -> None:
        """Let the rules deal with these seats' departure, or give the seats to bots."""
        self.last_exit = len(self.steps)
        departed_before = self.departed
        self.departed = tuple(sorted({*self.departed, *leavers}))
        if not self.seats_that_moved().issuperset(leavers):
            self.has_early_leaver = True
        if self.game.__declared__["bots_stand_in"]:
            self._let_bots_stand_in(leavers)
            return

        rules_judge_time = why == "timeout" and has_hook(self.game, "on_out_of_time")
        for leaver in leavers:
            self._tell_rules_of_leaver(leaver, rules_judge_time)
            if rules_judge_time and self._has_tied_or_won(leaver):
                # The rules have given a result of their own, so nobody has forfeited.
                self.departed = departed_before
                return
            # Whatever the rules chose to do, nobody will move for this seat again.
            Rules.eliminate(self.rules, leaver)
        if len(leavers) > 1:
            self._strike_from_winners(leavers)

    def _let_bots_stand_in(self, leavers: tuple[int, ...]) -> None:
        self.stood_in = tuple(sorted({*self.stood_in, *leavers}))
        if len(self.stood_in) == len(self.context.names):
            self.context.winners = ()

    def _tell_rules_of_leaver(self, leaver: int, rules_judge_time: bool) -> None:
        context = self.context
        if context.winners is not None or leaver not in context.active:
            return
        context.acting = leaver
        if rules_judge_time:
            hooks_of(self.rules).on_out_of_time(leaver)
        else:
            self.rules.on_leave(leaver)

    def _has_tied_or_won(self, seat: int) -> bool:
        winners = self.context.winners
        if winners is None or seat not in self.context.active:
            return False
        return not winners or seat in winners

    def _strike_from_winners(self, leavers: tuple[int, ...]) -> None:
        """The rules hear of one leaver at a time, so they may have let another win."""
        context = self.context
        if not context.winners:
            return
        losers = set(leavers)
        if not writes(self.game, "on_leave"):  # By default, a leaver's team is out.
            for leaver in leavers:
                losers.update(team_of(self.rules, leaver))
        winners = tuple([seat for seat in context.winners if seat not in losers])
        if not context.active:
            winners = ()
        if winners != context.winners:
            context.winners = winners
            context.notes = ()  # They may have named a winner.

    # Endings that do not come from the rules

    def stop(self, reason: str, *, told: bool = True) -> None:
        """
        End the match with no winner. This adds no step.

        If the latest step has already been `told`, the closing state omits its news.
        """
        self.to_move = ()
        self._moves = {}
        self._forms = _NOBODYS_FORMS
        self._audiences = None
        self._is_news_stale = told
        self.end = End((), reason, stood_in=self.stood_in, tie=reason == "agreed")

    def _fail_in_step(
        self, error: BaseException, seat: int, kind: str, text: str = ""
    ) -> None:
        """End the match, and note the step with all that it takes to repeat it."""
        dice = self.context.dice
        draws = "" if dice is None else dice.peek(MOST_FAILED_DRAWS)
        step = Step(seat, kind, text, draws, checksum=0)
        self.fail(error, describe_step(seat, kind, text), step)

    def fail(self, error: BaseException, doing: str, step: Step | None = None) -> None:
        """End the match because the game's code raised `error` while `doing` this."""
        pass_on_ctrl_c(error)
        self.fault = Fault(error, doing, step)
        if self._public_view is None:  # The state may now be unfit to be shown.
            self._public_view = NO_VIEW
        self.stop("error")

    def overrule(self, stored: End) -> None:
        """Give a replayed match the result that it had, whatever today's rules say."""
        if self.end is None:
            self.open_to_spectators()
            self.stop(stored.reason)
        elif _is_same_result(self.end, stored):
            return  # Today's may say more, as store format 1 kept no scores and no tie.
        else:
            # The last notes would tell of today's result.
            self._news[-1] = replace(self._news[-1], notes=())
        self.end = replace(stored, ratings=())

    # Questions for the game, which make no step

    @calls_the_game
    def parse(self, seat: int, text: str) -> str:
        """Return the move that `text` means. It raises whatever the game raises."""
        return self._parse(seat, text)

    @calls_the_game
    def hearers(self, seat: int, text: str) -> tuple[int, ...] | None:
        """
        Return the seats that hear this chat, with the speaker's, or None for the room.

        Raises Refused if the game forbids it, or whatever else the game raises.
        """
        if self.end is not None or not self._has_chat_hook:
            return None
        try:
            others = hooks_of(self.rules).on_chat(seat, text)
        except Illegal as error:
            raise _as_refusal(error) from None
        if others is None:
            return None
        hearers = {seat, *others}
        self.context.require_seats(hearers)
        return tuple(sorted(hearers))

    def _ask_audience(self, seat: int) -> tuple[int, ...] | None:
        try:
            return self.hearers(seat, _ANY_CHAT)
        except Refused:
            return ()
        except Exception:  # Nobody has said this, so it must not end the match.
            return None

    @calls_the_game
    def open_to_spectators(self) -> Fault | None:
        """
        Make the view that `state(None)` needs, unless this step already has it.

        If the game fails to make it, the fault is returned and the match goes on.
        """
        if self._public_view is not None:
            return None
        if len(self.steps) == self.steps_replayed:
            mark_as_replay()
        try:
            self._public_view = freeze(self.rules.view(None))
        except GAME_ERRORS as error:
            pass_on_ctrl_c(error)
            self._public_view = _UNWATCHABLE
            return Fault(error, "the spectators' view")
        return None

    def require_spectators_view(self) -> None:
        """Make the spectators' view for an author's tool, where a failure is fatal."""
        fault = self.open_to_spectators()
        if fault is not None:
            self.fail(fault.error, fault.doing)

    # What each seat is told. A spectator's seat is None.

    def state(self, seat: int | None, seconds_left: int | None = None) -> State:
        """Return all that `seat` is told about the latest step."""
        news = self._news[-1]
        if self._is_news_stale:
            news = _News(news.step)
        if seat is None:
            view = self._public_view or NO_VIEW
            moves: tuple[str, ...] = ()
            forms = NO_FORMS
        else:
            view = self._views[seat]
            moves = self._moves.get(seat, ())
            forms = self._forms.get(seat, NO_FORMS)
        last = news.last if news.is_revealed else news.last_for(seat)
        notes = news.notes_for(seat) if news.notes else ()
        hearers = self.audience(seat) if self._audiences else None
        return State(
            news.step,
            last,
            self.to_move,
            moves,
            notes,
            view.blocks,
            seconds_left,
            news.departure,
            view.data,
            self._out,
            news.together,
            self.stood_in,
            hearers,
            forms,
            news.back_to,
        )

    def state_for_player(self, seat: int | None, seconds_left: int | None) -> State:
        """
        Return the state for the player of `seat`, rather than for a bot that stands in.

        A player whom a bot has replaced is shown as out, and is not asked to move.
        """
        state = self.state(seat, seconds_left)
        if seat is None or seat not in self.stood_in:
            return state
        blocks = [block for block in state.view if "prompt" not in block]
        return replace(
            state,
            to_move=tuple([other for other in state.to_move if other != seat]),
            moves=(),
            forms=NO_FORMS,
            view=Raw(encode(blocks)),
            out=tuple(sorted({*state.out, seat})),
        )

    def retell(self, seat: int | None) -> list[StoryStep]:
        """Return what `seat` was told of the latest steps, for a player who returns."""
        return [
            StoryStep(
                news.step,
                news.last_for(seat),
                news.notes_for(seat),
                news.departure,
                news.together,
                news.back_to,
            )
            for news in self._news
        ]

    def audience(self, seat: int | None) -> tuple[int, ...] | None:
        """Return the seats that would now hear this one, or None for the whole room."""
        if seat is None or self._audiences is None:
            return None
        return self._audiences[seat]

    @property
    def watchable(self) -> bool:
        """False if the game has failed to make this step's view for spectators."""
        return self._public_view is not _UNWATCHABLE

    def public_blocks(self) -> bytes:
        """Return the spectators' view as JSON, or no bytes if it has not been made."""
        if self._public_view is None or not self.watchable:
            return b""
        return bytes(self._public_view.blocks)

    def is_playing(self, seat: int | None) -> bool:
        """Whether the match runs, and that seat's own player is still in it."""
        is_active = self.end is None and seat in self.context.active
        return is_active and seat not in self.stood_in

    def seats_that_moved(self) -> set[int]:
        """Return the seats that have made at least one move."""
        return {step.seat for step in self.steps if step.kind == "move"}


def _as_refusal(error: Illegal) -> Refused:
    return Refused(clean(error.code), clean(error.message))


def _is_same_result(replayed: End, stored: End) -> bool:
    if replayed.winners != stored.winners or replayed.reason != stored.reason:
        return False
    return not stored.scores or replayed.scores == stored.scores

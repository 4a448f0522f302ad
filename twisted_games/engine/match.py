"""
One match: its turns and its steps.

Every call into a game's code is made here, and whatever it raises ends this match
alone. A step is kept only after every seat's view of it has been made.
"""

import signal
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any
from zlib import crc32

from msgspec.structs import replace

from twisted_games.codec import encode
from twisted_games.engine.bots import a_move
from twisted_games.engine.catalogue import has_hook, writes
from twisted_games.engine.context import Context
from twisted_games.engine.picks import in_order
from twisted_games.engine.rules import Illegal, Rules, deal, team_of
from twisted_games.engine.shares import RETOLD, UNWATCHABLE, Shares
from twisted_games.engine.steps import Fault, Step, tell
from twisted_games.engine.trial import Trial
from twisted_games.engine.views import NO_VIEW, freeze
from twisted_games.events import NO_DATA, Departure, End, Last, Refused
from twisted_games.text import clean

MOST_MOVES = 100_000
#: After so many timers with no move between, nobody is playing.
MOST_TIMERS = 100
#: What `on_chat` is asked about, to learn who would hear a seat.
_ANY_CHAT = "..."

#: A game that calls sys.exit(), or raises anything else, harms only its own match.
GAME_ERRORS = BaseException


def pass_on_ctrl_c(error: BaseException) -> None:
    """Raise what was caught around a game's code again, if a person caused it."""
    # A server handles the signal itself, so there the game must have raised this.
    can_be_ctrl_c = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if isinstance(error, KeyboardInterrupt) and can_be_ctrl_c:
        raise error


class Stuck(Exception):
    """A match cannot go on, although its rules did not finish it."""


class Match(Shares):
    """The state of one match. Call `begin` first."""

    __slots__ = (
        "context",
        "departed",
        "end",
        "fault",
        "game",
        "has_early_leaver",
        "new_timer",
        "new_turn",
        "rules",
        "steps",
        "turn_ended",
    )

    rules: Rules

    def __init__(
        self,
        game: type[Rules],
        names: tuple[str, ...],
        options: Mapping[str, str],
        source: Random | None,
    ) -> None:
        super().__init__(len(names))
        self.game = game
        self.context = Context(names, options, source)
        self.steps: list[Step] = []
        self.end: End | None = None
        self.fault: Fault | None = None
        #: The seats whose players resigned, left or ran out of time.
        self.departed: tuple[int, ...] = ()
        #: Whether one of them went before making any move.
        self.has_early_leaver = False
        #: Whether the latest step gave a seat a move that it was not yet waiting on.
        self.new_turn = False
        #: Whether it set the game's timer, or stopped it.
        self.new_timer = False
        #: For each seat, the first step that a move of its may answer.
        self.turn_ended = [0] * len(names)

    # Steps

    def begin(self) -> None:
        """Deal the starting state."""
        try:
            self.rules = deal(self.game, self.context)
            self._settle((0, "setup", ""), None)
        except GAME_ERRORS as error:
            self.fail(error, "setup")

    def move(self, seat: int, text: str, step: int | None = None) -> None:
        """Play what `seat` typed, perhaps in answer to `step`, or raise Refused."""
        if step is not None and not self.turn_ended[seat] <= step < len(self.steps):
            raise Refused("stale", "That move was for another moment of the match.")
        context, move = self.context, None
        if seat not in self.to_move:
            if self.end is not None:
                raise Refused("not_playing", "The match is over.")
            if seat not in context.active:
                raise Refused("not_playing", "You are out of this match.")
            raise Refused("not_your_turn", "It is not your turn.")
        if " " in text:
            text = in_order(text, self.state(seat))
        try:
            move = self.parse(seat, text)
            context.acting, context.revealed = seat, self.game.perfect_information
            self.rules.play(seat, move)
            self._settle((seat, "move", text), Last(seat, move, seat in self.stood_in))
        except GAME_ERRORS as error:
            if isinstance(error, Illegal):
                if move is None:
                    raise _refusal(error) from None
                error.args = (f"{error} (only parse can refuse a move)",)
            self.fail(error, tell(seat, "move", text))

    def depart(self, seat: int, why: Departure, together: Sequence[int] = ()) -> None:
        """Take an active seat's player out. None wins who goes `together`."""
        try:
            self._see_off((seat, *together), why)
            step = seat, why, " ".join(map(str, together))
            self._settle(step, Last(seat, None), why, tuple(together))
        except GAME_ERRORS as error:
            self.fail(error, tell(seat, why, ""))

    def time_out(self) -> None:
        """The game's timer has run out."""
        context, late, step = self.context, self.to_move, (0, "timer", "")
        context.timer, context.timer_is_new = None, True
        try:
            if has_hook(self.game, "on_timeout"):
                for seat in late:
                    if seat in context.active and seat in self.rules.to_move:
                        context.acting = seat
                        self.rules.on_timeout(seat)  # type: ignore[attr-defined]
                    if context.timer is not None or context.winners is not None:
                        break
                self._settle(step, None)
            else:
                self._see_off(late, "timeout")
                self._settle(step, Last(late[0], None), "timeout", late[1:])
        except GAME_ERRORS as error:
            self.fail(error, tell(*step))
            return
        self.turn_ended = [len(self.steps) - 1] * len(context.names)
        timers = [step for step in self.steps[-MOST_TIMERS:] if step.kind == "timer"]
        if len(timers) == MOST_TIMERS and self.end is None:
            self.stop("timeout", told=False)

    def stop(self, reason: str, *, told: bool = True) -> None:
        """
        End the match from outside its rules, with no winner.

        If its latest step has been `told`, the closing state has no news of that step.
        """
        self.to_move = self._moves = ()
        self._audiences = None
        self._is_retold = told
        self.end = End((), reason, stood_in=self.stood_in, tie=reason == "agreed")

    def overrule(self, stored: End) -> None:
        """Give a replayed match the result that it had, whatever today's rules say."""
        own = self.end
        if own is None:
            self.open_to_spectators()
            self.stop(stored.reason)
        elif (own.winners, own.reason) != (stored.winners, stored.reason) or (
            stored.scores and own.scores != stored.scores
        ):  # The last notes would tell of today's result.
            self._news[-1] = (*self._news[-1][:-1], ())
        else:
            return  # Its own may say more, as format 1 kept no scores and no tie.
        self.end = replace(stored, ratings=())

    def fail(self, error: BaseException, doing: str) -> None:
        """End the match because the game's code failed."""
        pass_on_ctrl_c(error)
        self.fault = Fault(error, doing)
        self._public_view = self._public_view or NO_VIEW
        self.stop("error")

    # Questions for the game

    def parse(self, seat: int, text: str) -> str:
        """The move that `text` means. Whatever the game raises is raised here."""
        return a_move(self.rules.parse(seat, text), "parse")

    def hearers(self, seat: int, text: str) -> tuple[int, ...] | None:
        """
        The seats that hear this chat, the speaker's too, or None for the whole room.

        Raises Refused, or whatever else the game raises.
        """
        if self.end is not None or not has_hook(self.game, "on_chat"):
            return None
        try:
            seats = self.rules.on_chat(seat, text)  # type: ignore[attr-defined]
        except Illegal as error:
            raise _refusal(error) from None
        if seats is None:
            return None
        self.context.require_seats(hearers := {seat, *seats})
        return tuple(sorted(hearers))

    def trial(self, source: Random) -> Trial:
        return Trial(self.rules, source)

    def open_to_spectators(self) -> Fault | None:
        """Make the view that `state(None)` needs. If the game fails, it plays on."""
        if self._public_view is None:
            try:
                self._public_view = freeze(self.rules.view(None))
            except GAME_ERRORS as error:
                pass_on_ctrl_c(error)
                self._public_view = UNWATCHABLE
                return Fault(error, "the spectators' view")
        return None

    def inspect(self) -> None:
        """For an author's tools, where a spectators' view that fails is a fault."""
        if fault := self.open_to_spectators():
            self.fail(*fault)

    def seats_that_moved(self) -> set[int]:
        return {step.seat for step in self.steps if step.kind == "move"}

    def is_playing(self, seat: int | None) -> bool:
        """Whether the match runs, and that seat's own player is still in it."""
        active = self.end is None and seat in self.context.active
        return active and seat not in self.stood_in

    def _see_off(self, leavers: tuple[int, ...], why: Departure) -> None:
        context, game = self.context, self.game
        departed_before = self.departed
        self.departed = tuple(sorted({*self.departed, *leavers}))
        if not self.seats_that_moved().issuperset(leavers):
            self.has_early_leaver = True
        if game.__declared__["bots_stand_in"]:
            self.stood_in = tuple(sorted({*self.stood_in, *leavers}))
            if len(self.stood_in) == len(context.names):
                context.winners = ()
            return
        is_judged = why == "timeout" and has_hook(game, "on_out_of_time")
        hook = getattr(self.rules, "on_out_of_time" if is_judged else "on_leave")
        for leaver in leavers:
            if context.winners is None and leaver in context.active:
                context.acting = leaver
                hook(leaver)
            if is_judged and self._has_not_lost(leaver):
                self.departed = departed_before
                return
            # Whatever the rules chose to do, nobody will move for it again.
            Rules.eliminate(self.rules, leaver)
        if leavers[1:] and context.winners:
            losers = {*leavers}
            if not writes(game, "on_leave"):
                losers = {s for leaver in leavers for s in team_of(self.rules, leaver)}
            staying = [seat for seat in context.winners if seat not in losers]
            winners = tuple(staying if context.active else ())
            if winners != context.winners:  # Its notes may have named a winner.
                context.winners, context.notes = winners, ()

    def _has_not_lost(self, seat: int) -> bool:
        """Whether the rules have finished the match with this seat tied or winning."""
        winners = self.context.winners
        is_in = seat in self.context.active
        return is_in and winners is not None and (not winners or seat in winners)

    def _settle(
        self,
        step: tuple[int, str, str],
        last: Last | None,
        departure: Departure | None = None,
        together: tuple[int, ...] = (),
    ) -> None:
        """Read off the state that the rules have reached, and keep it as a step."""
        rules, context, number = self.rules, self.context, len(self.steps)
        active, winners, notes = context.active, context.winners, context.notes
        moves: dict[Any, tuple[str, ...]] = {}
        if winners is None and active:
            movers = rules.to_move
            if isinstance(movers, int):
                raise Stuck(f"to_move must be a set of seats: {{{movers}}}")
            for mover in active:
                if mover in movers:
                    moves[mover] = _strings(rules.legal_moves(mover))
            if not moves:
                raise Stuck("the match is not finished, and nobody is to move")
            if number >= MOST_MOVES:
                raise Stuck(f"the match has not ended after {MOST_MOVES:,} moves")
        elif winners is None:
            winners = ()
        to_move, views, data, has_data = tuple(moves), [], [], False
        for viewer in range(len(context.names)):
            blocks, values = freeze(rules.view(viewer), viewer in moves)
            views.append(blocks)
            data.append(values)
            has_data |= values is not NO_DATA
        mark = crc32(encode((to_move, active, winners, notes, views)))
        draws = "" if context.dice is None else context.dice.take()

        self.steps.append(Step(*step, draws, mark))
        moved = step[0] if step[1] == "move" else None
        for mover in self.to_move:
            if mover == moved or mover not in moves:
                self.turn_ended[mover] = number
        acted = last is not None and last.seat in moves
        listed = tuple(moves.values())
        acted |= step[1] == "timer" and (to_move, listed) != (self.to_move, self._moves)
        self.new_turn = acted or not moves.keys() <= {*self.to_move}
        self.new_timer, context.timer_is_new = context.timer_is_new, False
        self._news.append((number, last, context.revealed, departure, together, notes))
        if number >= RETOLD:
            del self._news[0]
        self.to_move, self._moves, context.notes = to_move, listed, ()
        self._views, self._public_view = tuple(views), None
        self._data = data if has_data else None
        if len(active) != len(views):
            self._out = tuple([s for s in range(len(views)) if s not in active])
        if winners is not None:
            self._finish(winners, last, departure)
        elif has_hook(self.game, "on_chat"):
            self._audiences = [self._ask_audience(seat) for seat in range(len(views))]

    def _finish(
        self, winners: tuple[int, ...], last: Last | None, departure: Departure | None
    ) -> None:
        context = self.context
        was_forfeited = departure and last and last.seat in self.departed
        tie = not winners and len(context.active) > 1 and not was_forfeited
        reason = departure or "finished"
        self.end = End(winners, reason, context.scores, self.stood_in, tie=tie)
        self._audiences = None

    def _ask_audience(self, seat: int) -> tuple[int, ...] | None:
        try:
            return self.hearers(seat, _ANY_CHAT)
        except Refused:
            return ()
        except Exception:  # Nobody has said this, so it must not end the match.
            return None


def _refusal(error: Illegal) -> Refused:
    return Refused(clean(error.code), clean(error.message))


def _strings(moves: Sequence[str]) -> tuple[str, ...]:
    try:
        listed = tuple(moves)
        "".join(listed).encode()
    except TypeError as error:
        raise TypeError(f"legal_moves must return strings, not {moves!r}") from error
    return listed

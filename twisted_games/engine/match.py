"""
One match: turns, steps and each seat's share of the state.

Every call into a game's code is made here, and whatever it raises ends this match
alone. A step is kept only after every seat's view of it has been made.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any
from zlib import crc32

from twisted_games.codec import encode
from twisted_games.engine.bots import BotState
from twisted_games.engine.rules import Context, Illegal, Note, Rules, deal
from twisted_games.engine.trial import Trial
from twisted_games.engine.views import NO_VIEW, Frozen, Grid, freeze
from twisted_games.events import Departure, End, Last, Refused, State, StoryStep
from twisted_games.text import clean

MOST_MOVES = 100_000
#: How many of the latest steps a player is told again after a return.
RETOLD = 20

#: A game that calls sys.exit() must not take the server with it.
GAME_ERRORS = (Exception, SystemExit)

#: Seat, kind ("setup", "move" or a departure), the move as typed or the seats that
#: departed too, the record of the draws made, and a checksum of what was then seen.
Step = tuple[int, str, str, str, int]


#: What the game raised, and what it was asked to do.
Fault = tuple[BaseException, str]
#: A step's number, `last`, `departure`, `together`, and every seat's notes.
_News = tuple[int, Last | None, str | None, tuple[int, ...], tuple[Note, ...]]

_UNWATCHABLE = freeze("The game cannot show this to spectators.")


class Stuck(Exception):
    """A match cannot go on, although its rules did not finish it."""


class Match:
    """The state of one match. Call `begin` first."""

    __slots__ = (
        "_is_open",
        "_moves",
        "_news",
        "_out",
        "_public_view",
        "_turn_ended",
        "_views",
        "context",
        "end",
        "fault",
        "game",
        "new_turn",
        "rules",
        "steps",
        "to_move",
    )

    rules: Rules

    def __init__(
        self,
        game: type[Rules],
        names: tuple[str, ...],
        options: Mapping[str, str],
        source: Random | None,
    ) -> None:
        self.game = game
        self._is_open = game.perfect_information
        self.context = Context(names, options, source)
        self.steps: list[Step] = []
        self.to_move: tuple[int, ...] = ()
        self.end: End | None = None
        self.fault: Fault | None = None
        #: Whether the latest step gave a seat a move that it was not yet waiting on.
        self.new_turn = False
        #: For each seat, the last step at which it moved or stopped being to move.
        self._turn_ended = [0] * len(names)
        self._news: list[_News] = [(0, None, None, (), ())]
        self._out: tuple[int, ...] = ()
        self._moves: dict[int | None, tuple[str, ...]] = {}
        self._views = [NO_VIEW] * len(names)
        self._public_view: Frozen | None = NO_VIEW

    def begin(self) -> None:
        """Deal the starting state."""
        try:
            self.rules = deal(self.game, self.context)
            self._settle(0, "setup", "", None)
        except GAME_ERRORS as error:
            self.fail(error, "setup")

    def move(self, seat: int, text: str, step: int | None = None) -> None:
        """Play what `seat` typed, perhaps in answer to `step`, or raise Refused."""
        if step is not None and not self._turn_ended[seat] <= step < len(self.steps):
            raise Refused("stale", "That move was for another moment of the match.")
        if seat not in self.to_move:
            if self.end is not None:
                raise Refused("not_playing", "The match is over.")
            if seat not in self.context.active:
                raise Refused("not_playing", "You are out of this match.")
            raise Refused("not_your_turn", "It is not your turn.")
        move = None
        try:
            move = _string(self.rules.parse(seat, text), "parse")
            self.context.acting = seat
            self.rules.play(seat, move)
            self._settle(seat, "move", text, move)
        except GAME_ERRORS as error:
            if isinstance(error, Illegal):
                if move is None:
                    raise Refused(clean(error.code), clean(error.message)) from None
                error.args = (f"{error} (only parse can refuse a move)",)
            self.fail(error, tell(seat, "move", text))

    def parse(self, seat: int, text: str) -> str:
        """The move that `text` means. Whatever the game raises is raised here."""
        return _string(self.rules.parse(seat, text), "parse")

    def ask_bot(self, seat: int, state: State, source: Random) -> str:
        """The move of the game's own bot. It reads only `state`, so any thread may."""
        bot = self.game.bot  # type: ignore[attr-defined]
        return _string(bot(BotState.of(seat, state), source), "bot")

    def trial(self, source: Random) -> Trial:
        return Trial(self.rules, source)

    def depart(self, seat: int, why: Departure, together: Sequence[int] = ()) -> None:
        """Take an active seat out of the match. None wins who goes `together`."""
        context, leavers = self.context, (seat, *together)
        try:
            for leaver in leavers:
                if context.winners is None and leaver in context.active:
                    context.acting = leaver
                    self.rules.on_leave(leaver)
                # Whatever the rules chose to do, nobody will move for it again.
                Rules.eliminate(self.rules, leaver)
            if together and context.winners:
                staying = [s for s in context.winners if s not in leavers]
                winners = tuple(staying if context.active else ())
                if winners != context.winners:  # Its notes may have named a winner.
                    context.winners, context.notes = winners, ()
            self._settle(seat, why, " ".join(map(str, together)), None, leavers[1:])
        except GAME_ERRORS as error:
            self.fail(error, tell(seat, why, ""))

    def stop(self, reason: str) -> None:
        """End the match from outside its rules, with no winner."""
        self.to_move, self._moves = (), {}
        self._news[-1] = (*self._news[-1][:-1], ())
        self.end = End((), reason)

    def fail(self, error: BaseException, doing: str) -> None:
        """End the match because the game's code failed."""
        self.fault = (error, doing)
        self._public_view = self._public_view or NO_VIEW
        self.stop("error")

    def open_to_spectators(self) -> Fault | None:
        """Make the view that `state(None)` needs. If the game fails, it plays on."""
        if self._public_view is None:
            try:
                self._public_view = freeze(self.rules.view(None))
            except GAME_ERRORS as error:
                self._public_view = _UNWATCHABLE
                return error, "the spectators' view"
        return None

    def inspect(self) -> None:
        """For an author's tools, where a spectators' view that fails is a fault."""
        if fault := self.open_to_spectators():
            self.fail(*fault)

    @property
    def watchable(self) -> bool:
        return self._public_view is not _UNWATCHABLE

    def public_blocks(self) -> bytes:
        """What a spectator sees, as JSON, or nothing if that could not be made."""
        view = self._public_view
        return bytes(view[0]) if view and self.watchable else b""

    @property
    def is_tied(self) -> bool:
        """Whether it was played out with no winner, and several were still in."""
        return self.end == End((), "finished") and len(self.context.active) > 1

    def state(self, seat: int | None, seconds_left: int | None = None) -> State:
        """All that `seat` is told about the latest step."""
        step, last, departure, together, notes = self._news[-1]
        view, data = (
            (self._public_view or NO_VIEW) if seat is None else self._views[seat]
        )
        return State(
            step,
            last if self._is_open else _masked(last, seat),
            self.to_move,
            self._moves.get(seat, ()),
            _notes_for(seat, notes) if notes else (),
            view,
            seconds_left,
            departure,
            data,
            self._out,
            together,
        )

    def last_move_of(self, seat: int) -> int:
        """Its step, or 0."""
        steps = self.steps
        numbers = reversed(range(len(steps)))
        return next((n for n in numbers if steps[n][:2] == (seat, "move")), 0)

    def retell(self, seat: int | None) -> list[StoryStep]:
        """What `seat` was told of the latest steps."""
        return [
            StoryStep(
                step,
                last if self._is_open else _masked(last, seat),
                _notes_for(seat, notes),
                departure,
                together,
            )
            for step, last, departure, together, notes in self._news[-RETOLD:]
        ]

    def story(self) -> list[str]:
        """What the seats did, in order, up to and including a fault."""
        told = [tell(*step[:3]) for step in self.steps[1:]]
        return [*told, self.fault[1]] if self.fault else told

    def _settle(
        self,
        seat: int,
        kind: str,
        text: str,
        move: str | None,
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
        to_move, views, blocks = tuple(moves), [], []
        for viewer in range(len(context.names)):
            view = rules.view(viewer)
            frozen = view._frozen if type(view) is Grid else freeze(view)
            views.append(frozen)
            blocks.append(frozen[0])
        mark = crc32(encode((to_move, active, winners, notes, blocks)))
        draws = "" if context.dice is None else context.dice.take()

        self.steps.append((seat, kind, text, draws, mark))
        for mover in self.to_move:
            if mover == seat or mover not in moves:
                self._turn_ended[mover] = number
        self.new_turn = seat in moves or not moves.keys() <= self._moves.keys()
        departure = kind if move is None and number else None
        last = Last(seat, move) if number else None
        self._news.append((number, last, departure, together, notes))
        if number >= RETOLD:
            del self._news[0]
        self.to_move, self._moves, context.notes = to_move, moves, ()
        self._views, self._public_view = views, None
        if len(active) != len(views):
            self._out = tuple([s for s in range(len(views)) if s not in active])
        if winners is not None:
            self.end = End(winners, departure or "finished")


def stand_ins(size: int) -> tuple[str, ...]:
    """Names for the seats of a match that has no lobby."""
    return tuple(f"player {number}" for number in range(1, size + 1))


def _string(move: object, method: str) -> str:
    if not isinstance(move, str):
        raise TypeError(f"{method} must return a str, not {move!r}")
    return move


def _masked(last: Last | None, seat: int | None) -> Last | None:
    return last if last is None or last.seat == seat else Last(last.seat, None)


def _notes_for(seat: int | None, notes: Sequence[Note]) -> tuple[str, ...]:
    return tuple([text for to, text in notes if to is None or to == seat])


def _strings(moves: Sequence[str]) -> tuple[str, ...]:
    try:
        listed = tuple(moves)
        "".join(listed).encode()
    except TypeError as error:
        raise TypeError(f"legal_moves must return strings, not {moves!r}") from error
    return listed


def tell(seat: int, kind: str, text: str) -> str:
    """One step in words."""
    return f"seat {seat} plays {text!r}" if kind == "move" else f"seat {seat}: {kind}"

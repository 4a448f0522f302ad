"""
One match: turns, steps and each seat's share of the state.

Every call into a game's code is made here, and whatever it raises ends this match
alone. A step is kept only after every seat's view of it has been made.
"""

from collections.abc import Mapping, Sequence
from random import Random
from zlib import crc32

from twisted_games.codec import encode
from twisted_games.engine.bots import BotState
from twisted_games.engine.rules import Context, Illegal, Note, Rules, deal, fork
from twisted_games.engine.views import NO_VIEW, Frozen, freeze
from twisted_games.events import Departure, End, Last, Refused, State
from twisted_games.text import clean

MOST_MOVES = 100_000

#: A game that calls sys.exit() must not take the server with it.
GAME_ERRORS = (Exception, SystemExit)

#: Seat, kind ("setup", "move" or a departure), the move as typed, the record of
#: the draws made, and a checksum of what the players then saw.
Step = tuple[int, str, str, str, int]


class Stuck(Exception):
    """A match cannot go on, although its rules did not finish it."""


class Match:
    """The state of one match. Call `begin` first."""

    __slots__ = (
        "_departure",
        "_last",
        "_moves",
        "_notes",
        "_public_view",
        "_views",
        "context",
        "end",
        "fault",
        "game",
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
        self.context = Context(names, options, source)
        self.steps: list[Step] = []
        self.to_move: tuple[int, ...] = ()
        self.end: End | None = None
        #: What the game raised, and what it was asked to do.
        self.fault: tuple[BaseException, str] | None = None
        self._last: Last | None = None
        self._departure: str | None = None
        self._notes: tuple[Note, ...] = ()
        self._moves: dict[int, tuple[str, ...]] = {}
        self._views = [NO_VIEW] * len(names)
        self._public_view: Frozen | None = NO_VIEW

    def begin(self) -> None:
        """Deal the starting state."""
        try:
            self.rules = deal(self.game, self.context)
            self._settle(0, "setup", "", None)
        except GAME_ERRORS as error:
            self.fail(error, "setup")

    def move(self, seat: int, text: str) -> None:
        """Play what `seat` typed, or raise Refused."""
        if seat not in self.to_move:
            if self.end is not None:
                raise Refused("not_playing", "The match is over.")
            if seat not in self.context.active:
                raise Refused("not_playing", "You are out of this match.")
            raise Refused("not_your_turn", "It is not your turn.")
        move = None
        try:
            move = self.parse(seat, text)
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

    def trial(self, source: Random) -> "Trial":
        return Trial(fork(self.rules, source))

    def depart(self, seat: int, why: Departure) -> None:
        """Take an active seat out of the match."""
        try:
            self.context.acting = seat
            self.rules.on_leave(seat)
            # Whatever the rules chose to do, nobody will move for this seat again.
            Rules.eliminate(self.rules, seat)
            self._settle(seat, why, "", None)
        except GAME_ERRORS as error:
            self.fail(error, tell(seat, why, ""))

    def stop(self, reason: str) -> None:
        """End the match from outside its rules, with no winner."""
        self.to_move, self._moves, self._notes = (), {}, ()
        self.end = End((), reason)

    def fail(self, error: BaseException, doing: str) -> None:
        """End the match because the game's code failed."""
        self.fault = (error, doing)
        self._public_view = self._public_view or NO_VIEW
        self.stop("error")

    def open_to_spectators(self, strictly: bool = False) -> None:
        """
        Make the spectators' view, which `state(None)` needs. The game may fail.

        A failure leaves a finished match its result, unless asked `strictly`.
        """
        if self._public_view is None:
            try:
                self._public_view = freeze(self.rules.view(None))
            except GAME_ERRORS as error:
                self._public_view = NO_VIEW
                if strictly or self.end is None:
                    self.fail(error, "the spectators' view")

    def state(self, seat: int | None, seconds_left: int | None = None) -> State:
        """All that `seat` is told about the latest step."""
        last, notes = self._last, self._notes
        if last is not None and last.seat != seat and not self.game.perfect_information:
            last = Last(last.seat, None)
        seen = self._public_view if seat is None else self._views[seat]
        view, data = seen or NO_VIEW
        return State(
            len(self.steps) - 1 if self.steps else 0,
            last,
            self.to_move,
            () if seat is None else self._moves.get(seat, ()),
            _notes_for(seat, notes) if notes else (),
            view,
            seconds_left,
            self._departure,
            data,
        )

    def story(self) -> list[str]:
        """What the seats did, in order, up to and including a fault."""
        told = [tell(*step[:3]) for step in self.steps[1:]]
        return [*told, self.fault[1]] if self.fault else told

    def _settle(self, seat: int, kind: str, text: str, move: str | None) -> None:
        """Read off the state that the rules have reached, and keep it as a step."""
        rules, context, steps = self.rules, self.context, self.steps
        active, winners, notes = context.active, context.winners, context.notes
        moves = {}
        if winners is None and active:
            if isinstance(rules.to_move, int):
                raise Stuck(f"to_move must be a set of seats: {{{rules.to_move}}}")
            for mover in active:
                if mover in rules.to_move:
                    moves[mover] = _strings(rules.legal_moves(mover))
            if not moves:
                raise Stuck("the match is not finished, and nobody is to move")
            if len(steps) >= MOST_MOVES:
                raise Stuck(f"the match has not ended after {MOST_MOVES:,} moves")
        elif winners is None:
            winners = ()
        to_move, views, blocks = tuple(moves), [], []
        for viewer in range(len(context.names)):
            view = freeze(rules.view(viewer))
            views.append(view)
            blocks.append(view[0])
        mark = crc32(encode((to_move, active, winners, notes, blocks)))
        draws = "" if context.dice is None else context.dice.take()

        steps.append((seat, kind, text, draws, mark))
        context.notes = ()
        self.to_move, self._moves, self._notes = to_move, moves, notes
        self._views, self._public_view = views, None
        self._last = None if kind == "setup" else Last(seat, move)
        self._departure = None if kind in ("move", "setup") else kind
        if winners is not None:
            self.end = End(winners, self._departure or "finished")


class Trial:
    """A copy of a match to try moves on. It makes no views, and keeps no steps."""

    __slots__ = ("_rules",)

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    @property
    def winners(self) -> tuple[int, ...] | None:
        return self._rules.__match__.winners

    def copy(self, source: Random) -> "Trial":
        return Trial(fork(self._rules, source))

    def moves(self, seat: int) -> list[str]:
        return list(self._rules.legal_moves(seat))

    def play(self, seat: int, move: str) -> int | None:
        """Make a listed move, and return the first seat that is then to move."""
        rules, context = self._rules, self._rules.__match__
        context.acting, context.notes = seat, ()
        rules.play(seat, move)
        if context.winners is not None:
            return None
        return next((s for s in context.active if s in rules.to_move), None)


def stand_ins(size: int) -> tuple[str, ...]:
    """Names for the seats of a match that has no lobby."""
    return tuple(f"player {number}" for number in range(1, size + 1))


def _string(move: object, method: str) -> str:
    if not isinstance(move, str):
        raise TypeError(f"{method} must return a str, not {move!r}")
    return move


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

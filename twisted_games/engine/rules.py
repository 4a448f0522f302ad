"""The class that a game's author extends."""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from math import inf, isfinite
from numbers import Integral, Real
from random import Random
from typing import Any, ClassVar

from twisted_games.engine.attributes import Given, giving_way
from twisted_games.engine.context import Context
from twisted_games.engine.views import View

_MOVES_HINTED = 12


class Illegal(Exception):
    """Refuses a move. The player reads `message`; programs read `code`."""

    def __init__(
        self, message: str = "That move is not allowed.", code: str = "illegal_move"
    ) -> None:
        super().__init__(message)
        self.message = str(message)
        self.code = str(code)


class Rules:
    """
    The rules of one game. An instance is the state of one match.

    Write `setup`, `play` and `view`, and `legal_moves` or `parse`. The state must
    survive `copy.deepcopy`; `legal_moves`, `parse` and `view` must change nothing;
    and the same draws and moves must give the same match.

    The class may declare `title`, `teams`, `lowest_wins`, `bots_stand_in` and
    `version`, in its body or as keywords. It may write `on_timeout`, `on_out_of_time`,
    `on_chat`, `on_evaluate`, `on_resample` and `on_shortlist`.
    """

    #: The game's command name.
    name: ClassVar[str]
    #: How many play: a number or a range.
    players: ClassVar[int | range] = 2
    #: Options that a room may set. The first value of each is its default.
    choices: ClassVar[Mapping[str, Sequence[str]]] = {}
    #: Whether nothing is secret. If so, moves are shown to all and bots may search.
    perfect_information: ClassVar[bool] = False

    #: The players' names, by seat.
    names = Given[tuple[str, ...]]()
    #: The seats not eliminated, in order.
    active = Given[tuple[int, ...]]()
    #: The value taken for each of `choices`.
    options = Given[Mapping[str, str]]()
    #: The only randomness that a game may use.
    random = Given[Random]()
    #: The seats that may move: at first, seat 0.
    to_move: set[int]

    # Spelled so that no attribute of an author's can collide with it.
    __match__: Context
    __declared__: ClassVar[Mapping[str, Any]] = {
        "title": "",
        "teams": (),
        "lowest_wins": False,
        "bots_stand_in": False,
        "version": 1,
    }

    def __init_subclass__(cls, **keywords: Any) -> None:
        ours = {}
        try:
            # A keyword that another base takes is that base's, whatever its name.
            super().__init_subclass__(**keywords)
        except TypeError:
            ours = {k: keywords.pop(k) for k in Rules.__declared__ if k in keywords}
            if not ours:
                raise
            super().__init_subclass__(**keywords)
        if declared := {**_declared_in_body(cls), **ours}:
            cls.__declared__ = {**cls.__declared__, **declared}

    def setup(self) -> None:
        """Deal the starting state."""
        raise NotImplementedError

    def legal_moves(self, seat: int) -> Sequence[str]:
        """The moves open to `seat`. Games with free-form moves write `parse`."""
        return []

    def parse(self, seat: int, text: str) -> str:
        """Return the move that `text` means, or raise `Illegal`."""
        moves = list(self.legal_moves(seat))
        move = find_move(text, moves)
        if move is None:
            more = ", ..." if len(moves) > _MOVES_HINTED else "."
            hint = ", ".join(moves[:_MOVES_HINTED]) + more
            raise Illegal(f"{text} is not a legal move. Try: {hint}")
        return move

    def play(self, seat: int, move: str) -> None:
        """Apply a move that has passed every check."""
        raise NotImplementedError

    def view(self, seat: int | None) -> View:
        """All that `seat` may see. A spectator's seat is None."""
        raise NotImplementedError

    def on_leave(self, seat: int) -> None:
        """An active seat resigned, left or ran out of time. Its team goes with it."""
        context, team, movers = self.__match__, team_of(self, seat), set(self.to_move)
        for member in team:
            self.eliminate(member)
        sides = {team_of(self, other) for other in self.active}
        if len(sides) == 1:
            self.finish(winners=sides.pop())
        elif movers and movers <= set(team):
            if seat not in movers:
                context.acting = max(movers)
            self.next_turn()

    def next_turn(self) -> None:
        """Give the turn to the next active seat after the one that is acting."""
        context = self.__match__
        for seat in context.active:
            if seat > context.acting:
                self.to_move = {seat}
                return
        self.to_move = set(context.active[:1])

    def eliminate(self, seat: int) -> None:
        """Take `seat` out of `active` and `to_move`. It goes on watching."""
        context = self.__match__
        context.require_seats([seat])
        context.active = tuple(other for other in context.active if other != seat)
        self.to_move = set(self.to_move) - {seat}

    def announce(self, text: str, to: int | None = None) -> None:
        """Send a note to everyone, or to the seat `to`."""
        context = self.__match__
        if to is not None:
            context.require_seats([to])
        context.notes += ((to, str(text)),)

    def finish(
        self,
        winners: Iterable[int] | None = None,
        *,
        scores: Iterable[float] | None = None,
    ) -> None:
        """End the match. With `scores` alone the best win, and with neither nobody."""
        context = self.__match__
        context.scores = () if scores is None else _by_seat(scores, len(context.names))
        if winners is None and context.scores:
            pick = min if self.__declared__["lowest_wins"] else max
            best = pick([context.scores[seat] for seat in context.active], default=0)
            winners = [seat for seat in context.active if context.scores[seat] == best]
        seats = set(() if winners is None else winners)
        context.require_seats(seats)
        context.winners = tuple(sorted(map(int, seats)))

    @giving_way
    def set_timer(self, seconds: float | None) -> None:
        """Have `on_timeout` called once, after so long. None stops the timer."""
        if not (seconds is None or (isinstance(seconds, Real) and 0 <= seconds < inf)):
            raise ValueError(f"a timer takes a number of seconds, not {seconds!r}")
        context = self.__match__
        context.timer = None if seconds is None else float(seconds)
        context.timer_is_new = True

    @giving_way
    def reveal_move(self) -> None:
        """Show everyone the move that is being played."""
        self.__match__.revealed = True


def _declared_in_body(game: type[Rules]) -> dict[str, Any]:
    """An attribute with a declaration's name and another type is the author's own."""
    body = {name: vars(game).get(name) for name in Rules.__declared__}
    if isinstance(teams := body["teams"], list | tuple):
        are_names = all(isinstance(team, str) for team in teams)
        body["teams"] = tuple(teams) if are_names else None
    return {
        name: value
        for name, value in body.items()
        if type(value) is type(Rules.__declared__[name])
    }


def team_of(rules: Rules, seat: int) -> tuple[int, ...]:
    """The seats on that seat's side: with no teams, it alone."""
    if teams := len(rules.__declared__["teams"]):
        return tuple(range(seat % teams, len(rules.__match__.names), teams))
    return (seat,)


def _by_seat(scores: Iterable[Any], seats: int) -> tuple[float, ...]:
    listed = [
        *(map(scores.get, range(seats)) if isinstance(scores, Mapping) else scores)
    ]
    if len(listed) != seats or not all(
        isinstance(score, Real) and isfinite(score) for score in listed
    ):
        raise ValueError(f"scores needs a number for each of {seats} seats: {listed}")
    return tuple([int(n) if isinstance(n, Integral) else float(n) for n in listed])


def find_move(text: str, moves: Sequence[str]) -> str | None:
    """The move that is `text` exactly, else the only one that is so ignoring case."""
    if text in moves:
        return text
    folded = text.casefold()
    alike = {move for move in moves if move.casefold() == folded}
    return alike.pop() if len(alike) == 1 else None


def deal(game: type[Rules], context: Context) -> Rules:
    """A new instance of `game` in `context`, set up."""
    rules = game.__new__(game)
    rules.__match__ = context
    rules.to_move = {0}
    rules.__init__()  # type: ignore[misc]
    rules.setup()
    return rules


def fork(rules: Rules, source: Random) -> Rules:
    """A copy to try moves on. It draws from `source`, so it foresees nothing."""
    context = rules.__match__
    memo: dict[int, Any] = {id(context): context.twin(source)}
    if context.dice is not None:
        memo[id(context.dice)] = source
    return deepcopy(rules, memo)

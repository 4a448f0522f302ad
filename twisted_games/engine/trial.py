"""A copy of a match to try moves on. It makes no views, and keeps no steps."""

from numbers import Real
from random import Random
from typing import Any

from twisted_games.engine.catalogue import has_hook
from twisted_games.engine.rules import Rules, fork

#: How much of a result is the place among the scores, where there are any.
_SCORES_WEIGHT = 0.5


class Trial:
    __slots__ = ("rules",)

    def __init__(self, rules: Rules, source: Random) -> None:
        #: With whichever hooks its game writes.
        self.rules: Any = fork(rules, source)

    def as_imagined_by(self, seat: int, source: Random) -> "Trial":
        """A copy, in which all that `seat` cannot know has been dealt again."""
        trial = Trial(self.rules, source)
        if has_hook(type(self.rules), "on_resample"):
            trial.rules.on_resample(seat)
        return trial

    def moves(self, seat: int) -> list[str]:
        return list(self.rules.legal_moves(seat))

    def shortlist(self, seat: int, source: Random) -> list[str] | None:
        """The moves that a bot is to choose among, or None for all that are listed."""
        if not has_hook(type(self.rules), "on_shortlist"):
            return None
        moves = list(self.as_imagined_by(seat, source).rules.on_shortlist(seat))
        if unlisted := set(moves) - set(self.moves(seat)):
            raise ValueError(f"on_shortlist must return listed moves, not {unlisted}")
        return moves or None

    def play(self, seat: int, move: str) -> int | None:
        """Make a listed move, and return the first seat that is then to move."""
        rules, context = self.rules, self.rules.__match__
        context.acting, context.notes = seat, ()
        rules.play(seat, move)
        if context.winners is not None:
            return None
        return next((s for s in context.active if s in rules.to_move), None)

    def worth(self, seat: int) -> float:
        """How good this is for `seat`, from 0 to 1."""
        context = self.rules.__match__
        if context.winners is None:
            return self._guess(seat) if seat in context.active else 0.0
        result = float(seat in context.winners) if context.winners else 0.5
        scores = context.scores
        if not scores or min(scores) == max(scores):
            return result
        place: float = (scores[seat] - min(scores)) / (max(scores) - min(scores))
        if self.rules.__declared__["lowest_wins"]:
            place = 1 - place
        return result + (place - result) * _SCORES_WEIGHT

    def _guess(self, seat: int) -> float:
        if not has_hook(type(self.rules), "on_evaluate"):
            return 0.5
        chance = self.rules.on_evaluate(seat)
        if not (isinstance(chance, Real) and 0 <= float(chance) <= 1):
            raise ValueError(f"on_evaluate must return from 0 to 1, not {chance!r}")
        return float(chance)

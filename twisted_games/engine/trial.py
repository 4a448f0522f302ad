"""A copy of a match to try moves on. It makes no views, and keeps no steps."""

from random import Random

from twisted_games.engine.rules import Rules, fork


class Trial:
    __slots__ = ("_rules",)

    def __init__(self, rules: Rules, source: Random) -> None:
        self._rules = fork(rules, source)

    @property
    def winners(self) -> tuple[int, ...] | None:
        return self._rules.__match__.winners

    def copy(self, source: Random) -> "Trial":
        return Trial(self._rules, source)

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

"""
A trial is a copy of a match's rules, on which a bot tries moves.

It is a deep copy of the game's state, with a context of its own. So nothing that is
done to it reaches the match. It draws from a source of its own, so it neither foresees
nor uses up the match's draws. A move on a trial is far cheaper than a real one: it is
not parsed, no view is made, and no step is kept.

The exception is a filling of a form, in a game that has a `parse` of its own. That may
refuse the filling, or turn it into another move. So a bot's choice has a *text*, which
it would send to the real match, and a *move*, which `play` gets.

A trial catches only such refusals. Whatever else the game raises reaches the caller.
"""

from collections.abc import Container, Iterable
from copy import deepcopy
from numbers import Real
from random import Random

from twisted_games.engine.catalogue import has_hook, lowest_wins, writes
from twisted_games.engine.fillings import fillable, fillings_to_try, spares, spread
from twisted_games.engine.forms import Form, find_filling, split_moves
from twisted_games.engine.match import calls_the_game, not_a_move
from twisted_games.engine.rules import Illegal, Rules, hooks_of
from twisted_games.engine.views import FrozenView, freeze

#: In a game with scores, this much of a result's worth comes from them.
_SCORES_WEIGHT = 0.5

#: What a bot may play. For each text that it could send, the move that this means.
Candidates = dict[str, str]


class Trial:
    """A copy of `rules` that draws from `source`."""

    __slots__ = ("rules",)

    @calls_the_game
    def __init__(self, rules: Rules, source: Random) -> None:
        context = rules.__match__
        # deepcopy takes these for copies that it has already made.
        replacements: dict[int, object] = {
            id(context): context.copy_with_source(source)
        }
        if context.dice is not None:  # The game may have kept `self.random` somewhere.
            replacements[id(context.dice)] = source
        self.rules = deepcopy(rules, replacements)

    @calls_the_game
    def as_imagined_by(self, seat: int, source: Random) -> "Trial":
        """Return a copy in which all that `seat` cannot know has been dealt again."""
        trial = Trial(self.rules, source)
        if self._has_hook("on_resample"):
            hooks_of(trial.rules).on_resample(seat)
        return trial

    @calls_the_game
    def legal_moves(self, seat: int) -> tuple[tuple[str, ...], tuple[Form, ...]]:
        """Return the moves that the game lists for `seat`, and its forms."""
        return split_moves(self.rules.legal_moves(seat))

    @calls_the_game
    def candidates(self, seat: int) -> Candidates:
        """Return the listed moves, and a few fillings of each form, always the same."""
        moves, forms = self.legal_moves(seat)
        candidates = {move: move for move in moves}
        for form in fillable(forms):
            candidates |= self._accepted_spread(seat, form)
        return candidates

    def _accepted_spread(self, seat: int, form: Form) -> Candidates:
        wanted = spread(form)
        accepted = self.accepted(seat, wanted)
        if len(accepted) == len(wanted):
            return accepted
        tried = set(wanted)
        for text in spares(form):
            if text not in tried:
                tried.add(text)
                accepted |= self.accepted(seat, [text])
            if len(accepted) == len(wanted):
                break
        return accepted

    @calls_the_game
    def accepted(
        self, seat: int, texts: Iterable[str], listed: Container[str] = ()
    ) -> Candidates:
        """Return those of `texts` that are `listed`, or are fillings that parse."""
        candidates = {}
        for text in texts:
            move = text if text in listed else parse_filling(self.rules, seat, text)
            if move is not None:
                candidates[text] = move
        return candidates

    @calls_the_game
    def view(self, seat: int) -> FrozenView:
        """Return what `seat` would see here, if it were to move."""
        return freeze(self.rules.view(seat), to_move=True)

    @calls_the_game
    def shortlist(self, seat: int, source: Random) -> list[str] | None:
        """Return the texts that a bot is to choose among, or None for all of them."""
        if not self._has_hook("on_shortlist"):
            return None
        imagined = self.as_imagined_by(seat, source)
        texts = list(hooks_of(imagined.rules).on_shortlist(seat))
        moves, forms = self.legal_moves(seat)
        listed = set(moves)
        unlisted = {
            text
            for text in texts
            if text not in listed and not _is_filling(text, forms)
        }
        if unlisted:
            raise ValueError(
                "on_shortlist must return listed moves or fillings of forms, "
                f"not {unlisted}"
            )
        accepted = self.accepted(seat, texts, listed)
        return [text for text in texts if text in accepted] or None

    @calls_the_game
    def play(self, seat: int, move: str) -> int | None:
        """Make a candidate's move. Returns the first seat then to move, if any."""
        return self._play(seat, move)

    @calls_the_game
    def play_at_random(self, seat: int, source: Random) -> int | None:
        """Make any legal move, as `play` does. If none is found, return None."""
        moves, forms = split_moves(self.rules.legal_moves(seat))
        if forms:
            for text in fillings_to_try(moves, forms, source):
                move = parse_filling(self.rules, seat, text)
                if move is not None:
                    return self._play(seat, move)
        return self._play(seat, source.choice(moves)) if moves else None

    def _play(self, seat: int, move: str) -> int | None:
        context = self.rules.__match__
        context.acting = seat
        context.notes = ()
        self.rules.play(seat, move)
        if context.winners is None:
            for other in context.active:
                if other in self.rules.to_move:
                    return other
        return None

    @calls_the_game
    def worth(self, seat: int) -> float:
        """Return how good this position is for `seat`, from 0 (lost) to 1 (won)."""
        context = self.rules.__match__
        if context.winners is None:
            return self._chance_of_winning(seat) if seat in context.active else 0.0

        result = float(seat in context.winners) if context.winners else 0.5
        lowest = min(context.scores, default=0)
        highest = max(context.scores, default=0)
        if lowest == highest:
            return result
        place = (context.scores[seat] - lowest) / (highest - lowest)
        if lowest_wins(type(self.rules)):
            place = 1 - place
        return result + (place - result) * _SCORES_WEIGHT

    def _chance_of_winning(self, seat: int) -> float:
        if not self._has_hook("on_evaluate"):
            return 0.5
        chance: object = hooks_of(self.rules).on_evaluate(seat)
        if not (isinstance(chance, Real) and 0 <= float(chance) <= 1):
            raise ValueError(f"on_evaluate must return from 0 to 1, not {chance!r}")
        return float(chance)

    def _has_hook(self, name: str) -> bool:
        return has_hook(type(self.rules), name)


@calls_the_game
def parse_filling(rules: Rules, seat: int, text: str) -> str | None:
    """Return the move that a filling means, or None if the game's `parse` refuses."""
    if not writes(type(rules), "parse"):
        return text
    try:
        move = rules.parse(seat, text)
    except Illegal:
        return None
    if not isinstance(move, str):
        raise not_a_move(move, "parse")
    return move


def _is_filling(text: object, forms: tuple[Form, ...]) -> bool:
    return isinstance(text, str) and find_filling(text, forms) == text

"""
What the built-in bots may play in a position, and what a position is worth to them.

A listed move goes to the game's `play` as it is. A filling of a form may not, if the
game has a `parse` of its own. That may refuse the filling, or turn it into another
move. So a bot's choice has a *text*, which it would send to the real match, and a
*move*, which `play` gets.

Only such refusals are caught. Whatever else the game raises reaches the caller.
"""

from collections.abc import Container, Iterable
from numbers import Real
from random import Random

from twisted_games.engine.catalogue import has_hook, lowest_wins, writes
from twisted_games.engine.fillings import fillable, fillings_to_try, spares, spread
from twisted_games.engine.forms import Form, find_filling
from twisted_games.engine.match import calls_the_game, not_a_move
from twisted_games.engine.position import Position, imagined_by, legal_moves
from twisted_games.engine.rules import Illegal, Rules, hooks_of

#: In a game with scores, this much of a result's worth comes from them.
_SCORES_WEIGHT = 0.5

#: What a bot may play. For each text that it could send, the move that this means.
Candidates = dict[str, str]


@calls_the_game
def candidates(position: Position[Rules], seat: int) -> Candidates:
    """Return the listed moves, and a few fillings of each form, always the same."""
    moves, forms = legal_moves(position, seat)
    found = {move: move for move in moves}
    for form in fillable(forms):
        found |= _accepted_spread(position, seat, form)
    return found


def _accepted_spread(position: Position[Rules], seat: int, form: Form) -> Candidates:
    wanted = spread(form)
    found = accepted(position, seat, wanted)
    if len(found) == len(wanted):
        return found
    tried = set(wanted)
    for text in spares(form):
        if text not in tried:
            tried.add(text)
            found |= accepted(position, seat, [text])
        if len(found) == len(wanted):
            break
    return found


@calls_the_game
def accepted(
    position: Position[Rules],
    seat: int,
    texts: Iterable[str],
    listed: Container[str] = (),
) -> Candidates:
    """Return those of `texts` that are `listed`, or are fillings that parse."""
    found = {}
    for text in texts:
        move = text if text in listed else parse_filling(position.rules, seat, text)
        if move is not None:
            found[text] = move
    return found


@calls_the_game
def shortlist(position: Position[Rules], seat: int, source: Random) -> list[str] | None:
    """Return the texts that a bot is to choose among, or None for all of them."""
    if not has_hook(type(position.rules), "on_shortlist"):
        return None
    imagined = imagined_by(position, seat, source)
    texts = list(hooks_of(imagined.rules).on_shortlist(seat))
    moves, forms = legal_moves(position, seat)
    listed = set(moves)
    unlisted = {
        text for text in texts if text not in listed and not _is_filling(text, forms)
    }
    if unlisted:
        raise ValueError(
            "on_shortlist must return listed moves or fillings of forms, "
            f"not {unlisted}"
        )
    legal = accepted(position, seat, texts, listed)
    return [text for text in texts if text in legal] or None


@calls_the_game
def any_move(position: Position[Rules], seat: int, source: Random) -> str | None:
    """Return a random legal move, as `play` gets it, or None if none is found."""
    moves, forms = legal_moves(position, seat)
    if forms:
        for text in fillings_to_try(moves, forms, source):
            move = parse_filling(position.rules, seat, text)
            if move is not None:
                return move
    return source.choice(moves) if moves else None


@calls_the_game
def worth(position: Position[Rules], seat: int) -> float:
    """Return how good this position is for `seat`, from 0 (lost) to 1 (won)."""
    rules = position.rules
    context = rules.__match__
    if context.winners is None:
        return _chance_of_winning(rules, seat) if seat in context.active else 0.0

    result = float(seat in context.winners) if context.winners else 0.5
    lowest = min(context.scores, default=0)
    highest = max(context.scores, default=0)
    if lowest == highest:
        return result
    place = (context.scores[seat] - lowest) / (highest - lowest)
    if lowest_wins(type(rules)):
        place = 1 - place
    return result + (place - result) * _SCORES_WEIGHT


def _chance_of_winning(rules: Rules, seat: int) -> float:
    if not has_hook(type(rules), "on_evaluate"):
        return 0.5
    chance: object = hooks_of(rules).on_evaluate(seat)
    if not (isinstance(chance, Real) and 0 <= float(chance) <= 1):
        raise ValueError(f"on_evaluate must return from 0 to 1, not {chance!r}")
    return float(chance)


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

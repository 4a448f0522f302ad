"""Taking a new match through the steps of an earlier one."""

from collections.abc import Iterator, Sequence
from random import Random

from twisted_games.engine.dice import Diverged
from twisted_games.engine.match import Match, Step
from twisted_games.events import End, Refused


def replay(
    match: Match, steps: Sequence[Step], end: End | None, source: Random | None
) -> Iterator[None]:
    """
    Take a new `match`, made with no source, through `steps`, pausing after each.

    Raises Diverged if it goes differently. Afterwards it draws from `source`.
    """
    context = match.context
    for number, step in enumerate(steps):
        seat, kind, text, draws, _ = step
        if draws:
            context.random.load(draws)
        try:
            if kind == "setup":
                match.begin()
            elif kind == "move":
                match.move(seat, text)
            else:
                match.depart(seat, kind)  # type: ignore[arg-type]
        except Refused as refusal:
            raise Diverged(f"step {number} is refused: {refusal}") from None
        if match.fault:
            raise Diverged(f"step {number} fails: {match.fault[0]!r}")
        if match.steps[-1] != step:
            raise Diverged(f"step {number} has another result")
        yield
    if end is not None and end != match.end:
        match.open_to_spectators()
        match.stop(end.reason)
        yield
    context.source = source
    if context.dice is not None:
        context.dice.source = source

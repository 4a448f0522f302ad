"""Taking a new match through the steps of an earlier one."""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from twisted_games.engine.catalogue import version
from twisted_games.engine.dice import Diverged, Unreadable
from twisted_games.engine.match import Match
from twisted_games.engine.steps import Step
from twisted_games.events import End, Refused

_DEPARTURES = ("resigned", "left", "timeout")


def replay(
    match: Match,
    began_under: int,
    steps: Sequence[Step],
    end: End | None,
    source: Random | None,
) -> Iterator[None]:
    """
    Take a `match` that has no source through its next `steps`, pausing after each.

    Raises Diverged unless the rules have the version that it `began_under`, take the
    same moves and ask for the same draws. If no rules could have made these steps, the
    error is Unreadable. What the rules show is free to differ. A match that has an
    `end` gets that one, even if these rules would go on or score it otherwise.
    Afterwards the match draws from `source`.
    """
    context = match.context
    if version(match.game) != began_under:
        raise Diverged(f"it began under version {began_under} of the rules")
    setup_failed = end is not None and end.reason == "error"
    if not (match.steps or steps or setup_failed):
        raise Unreadable("its steps are missing")
    for number, step in enumerate(steps, len(match.steps)):
        if not _is_well_formed(number, step, len(context.names)):
            raise Unreadable(f"step {number} is missing or unreadable")
        seat, kind, text = step.seat, step.kind, step.text
        draws = step.draws
        if draws:
            context.random.load(draws)
        try:
            if kind == "setup":
                match.begin()
            elif kind == "move":
                match.move(seat, text)
            elif kind == "timer":
                if match.end or context.timer is None:
                    raise Diverged(f"at step {number}, no timer is running")
                match.time_out()
            else:
                together = [*map(int, text.split())]
                if match.end or not {seat, *together} <= {*context.active}:
                    raise Diverged(f"at step {number}, a seat that left is out")
                match.depart(seat, kind, together)  # type: ignore[arg-type]
        except Refused as refusal:
            raise Diverged(f"step {number} is refused: {refusal}") from None
        if match.fault:
            raise Diverged(f"step {number} fails: {match.fault[0]!r}")
        if replace(match.steps[-1], checksum=step.checksum) != step:
            raise Diverged(f"step {number} makes other draws")
        if end and match.end and number == len(steps) - 1:
            match.overrule(end)
        yield
    if match.end and not end:
        raise Diverged("the moves now end the match")
    if end and not match.end:  # It was stopped from outside, or by other rules.
        match.overrule(end)
        yield
    context.source = source
    if context.dice is not None:
        context.dice.source = source


def _is_well_formed(number: int, step: Step, seats: int) -> bool:
    seat, kind, text = step.seat, step.kind, step.text
    if not 0 <= seat < seats:
        return False
    if number == 0:
        return kind == "setup"
    if kind in _DEPARTURES:
        return all(other.isdecimal() for other in text.split())
    return kind in ("move", "timer")

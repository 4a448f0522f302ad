"""
Takes a new match through the steps of an earlier one.

A game's state is never stored. It is made again by playing the stored steps, with the
stored random draws. The server does so after a restart, to take back a move that could
not be saved, to show a finished match, and to give a worker process a bot's position.
A player's takeback works the same way: `take_back` replays up to the earlier position.

The game may have been edited since. A replay goes on as long as today's rules have the
same version, accept the same moves and ask for the same draws. What they show is free
to differ, so checksums are not compared here.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import cast, get_args

from msgspec.structs import replace

from twisted_games.engine.catalogue import version
from twisted_games.engine.dice import Diverged, Unreadable
from twisted_games.engine.match import Match, calls_the_game, mark_as_replay
from twisted_games.engine.steps import Step, current_line
from twisted_games.events import Departure, End, Refused

_DEPARTURES = get_args(Departure)


def replay(
    match: Match,
    began_under: int,
    steps: Sequence[Step],
    end: End | None,
    source: Random | None,
) -> Iterator[None]:
    """
    Take a `match` that has no source through its next `steps`, yielding after each.

    `began_under` is the version of the rules that made the steps. If the stored match
    has an `end`, this one gets it too, even if today's rules would go on or score it
    otherwise. Afterwards the match draws from `source`.

    Raises Diverged if today's rules cannot follow the steps, or its subclass Unreadable
    if no rules could have made them.
    """
    _require_replayable(match, began_under, steps, end)
    for number, step in enumerate(steps, len(match.steps)):
        _replay_step(match, number, step)
        if end and match.end and number == len(steps) - 1:
            match.overrule(end)
        yield

    if match.end and not end:
        raise Diverged("the moves now end the match")
    if end and not match.end:  # It was stopped from outside, or by other rules.
        match.overrule(end)
        yield
    match.context.draw_from(source)


def take_back(match: Match, seat: int, back_to: int) -> None:
    """
    Add a step that returns to the position after step `back_to`, or raise Refused.

    Callers must have checked that nobody has gone out of the match since then.
    """
    match.go_back(seat, back_to, _as_it_was(match, back_to))


def _as_it_was(match: Match, back_to: int) -> Match:
    """Make a copy of the match as it stood after that step, or raise Refused."""
    line = current_line(match.steps[: back_to + 1])
    steps = [match.steps[number] for number in line]
    earlier = Match(match.game, match.context.names, match.context.options, None)
    try:
        for _ in replay(earlier, version(match.game), steps, None, None):
            pass
    except Diverged:  # The game has broken its promise to repeat itself.
        raise Refused("no_takeback", "The game cannot go back to that move.") from None
    return earlier


def _require_replayable(
    match: Match, began_under: int, steps: Sequence[Step], end: End | None
) -> None:
    if version(match.game) != began_under:
        raise Diverged(f"it began under version {began_under} of the rules")
    # Only a match whose setup failed has no step at all.
    may_have_no_steps = end is not None and end.reason == "error"
    if not (match.steps or steps or may_have_no_steps):
        raise Unreadable("its steps are missing")


def _replay_step(match: Match, number: int, step: Step) -> None:
    """Take one stored step, and raise Diverged unless it goes as it did."""
    if not is_well_formed(number, step, len(match.context.names)):
        raise Unreadable(f"step {number} is missing or unreadable")
    if step.draws:
        match.context.random.load(step.draws)
    try:
        if step.kind == "undo":
            _take_back_again(match, number, step)
        else:
            _take_step(match, number, step)
    except Refused as refusal:
        raise Diverged(f"step {number} is refused: {refusal}") from None
    if match.fault:
        raise Diverged(f"step {number} fails: {match.fault.error!r}")
    if replace(match.steps[-1], checksum=step.checksum) != step:
        raise Diverged(f"step {number} makes other draws")
    match.steps_replayed = len(match.steps)


def _take_back_again(match: Match, number: int, step: Step) -> None:
    """This is many calls into the game, which the watchdog must not time as one."""
    back_to = int(step.text)
    if match.end or back_to < match.last_exit:
        raise Diverged(f"at step {number}, the move cannot be taken back")
    take_back(match, step.seat, back_to)


@calls_the_game
def _take_step(match: Match, number: int, step: Step) -> None:
    mark_as_replay()
    if step.kind == "setup":
        match.begin()
    elif step.kind == "move":
        match.move(step.seat, step.text)
    elif step.kind == "timer":
        if match.end or match.context.timer is None:
            raise Diverged(f"at step {number}, no timer is running")
        match.time_out()
    else:
        together = [int(seat) for seat in step.text.split()]
        if match.end or not {step.seat, *together} <= set(match.context.active):
            raise Diverged(f"at step {number}, a seat that left is out")
        match.depart(step.seat, cast(Departure, step.kind), together)


def is_well_formed(number: int, step: Step, seats: int) -> bool:
    """Whether a match with so many `seats` could have had this as its step `number`."""
    if not 0 <= step.seat < seats:
        return False
    if number == 0:
        return step.kind == "setup"
    if step.kind in _DEPARTURES:
        return all(seat.isdecimal() for seat in step.text.split())
    if step.kind == "undo":
        return step.text in map(str, range(number))
    return step.kind in ("move", "timer")

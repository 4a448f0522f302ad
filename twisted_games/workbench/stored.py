"""Reads a finished match from a store, as a line of play."""

from typing import get_args

from twisted_games.engine.dice import Dice, Unreadable
from twisted_games.engine.replay import is_well_formed
from twisted_games.engine.steps import Step, current_line
from twisted_games.events import Departure, End
from twisted_games.store.interface import StoreError
from twisted_games.store.places import reading
from twisted_games.workbench.jobs import Settings
from twisted_games.workbench.line import Line, in_words

#: The archive takes a negative count to mean all.
_NO_LIMIT = -1


def open_match(store: str, id: str, seed: int) -> Line:
    """Return the match, with the step that failed if one did. Raises StoreError."""
    with reading(store) as archive:
        found = archive.finished(id, _NO_LIMIT)
        if found is None:
            raise StoreError(f"The store has no finished match with the id {id}.")
        failed = archive.failed_step(id)
    record, stored = found
    if record.is_forgotten:
        raise StoreError(f"The steps of {id} were deleted with a player's account.")
    if failed is not None and failed.kind == "undo":
        failed = None

    every_step = [*stored, failed] if failed else stored
    seats = len(record.names)
    is_sound = all(_is_sound(n, step, seats) for n, step in enumerate(every_step))
    if record.is_damaged or record.end is None or not is_sound:
        raise StoreError(f"The record of the match {id} is damaged.")

    settings = Settings(record.game, record.names, seats, record.options, seed)
    line = Line(settings, match=id)
    if every_step:
        line.steps = [every_step[number] for number in current_line(every_step)]
        line.goal = len(line.steps) - 1
        line.is_unfinished = failed is not None
    line.notices = _how_it_ended(record.end, failed, line.goal)
    if len(line.steps) < len(every_step):
        line.notices += ("The moves that were taken back are left out.",)
    return line


def _is_sound(number: int, step: Step, seats: int) -> bool:
    try:
        Dice(None).load(step.draws)
    except Unreadable:
        return False
    return is_well_formed(number, step, seats)


def _how_it_ended(end: End, failed: Step | None, last: int) -> tuple[str, ...]:
    """Say what playing the steps again would not show."""
    if failed is not None:
        return (f"On the server, step {last} failed: {in_words(failed)}.",)
    if end.reason == "error":
        return (
            f"On the server, this match ended in an error after step {last}. The store "
            "has no step that failed, so the fault was probably in a bot or in "
            "on_chat, and only the server's log has its traceback. To try a bot here, "
            "hand it the seat that is to move.",
        )
    if end.reason == "agreed":
        return (f"On the server, the players agreed to a draw after step {last}.",)
    if end.reason in get_args(Departure) and not (end.winners or end.tie):
        return (
            f"On the server, this match ended with no winner after step {last}, "
            "because its players had left or had run out of time.",
        )
    return ()

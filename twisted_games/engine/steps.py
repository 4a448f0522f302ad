"""A match's steps, as they are saved and as a log tells them."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct


class Step(Struct, frozen=True, array_like=True, gc=False):
    """One thing that happened in a match. Its steps are enough to play it again."""

    seat: int
    #: "setup", "move", "timer", or a departure: "resigned", "left" or "timeout".
    kind: str
    #: The move as it was typed, or the other seats that departed in the same step.
    text: str
    #: The record of the random draws that the rules made.
    draws: str
    #: Of all that the seats saw afterwards.
    checksum: int


#: Stands for a stored step that is missing, or cannot be read.
LOST_STEP = Step(0, "lost", "", "", 0)


class Fault(NamedTuple):
    """A failure of a game's code."""

    error: BaseException
    #: What the game had been asked to do, in words.
    doing: str


def tell(seat: int, kind: str, text: str) -> str:
    """One step in words."""
    if kind == "timer":
        return "the timer runs out"
    return f"seat {seat} plays {text!r}" if kind == "move" else f"seat {seat}: {kind}"


def story(steps: Sequence[Step], fault: Fault | None) -> list[str]:
    """What the seats did, in order, up to and including a fault."""
    told = [tell(step.seat, step.kind, step.text) for step in steps[1:]]
    return [*told, fault.doing] if fault else told


def last_move_of(steps: Sequence[Step], seat: int) -> int:
    """The number of the step in which `seat` last moved, or 0."""
    for number in reversed(range(len(steps))):
        if steps[number].seat == seat and steps[number].kind == "move":
            return number
    return 0

"""A match's steps, as they are stored and as a log describes them."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct


class Step(Struct, frozen=True, array_like=True, gc=False):
    """One thing that happened in a match. Its steps are enough to play it again."""

    #: The seat that moved, departed or took back. It is 0 for the setup and a timer.
    seat: int
    #: "setup", "move", "timer", "undo" or a departure: "resigned", "left" or "timeout".
    kind: str
    #: The move as it was typed, or the other seats that departed in the same step, or
    #: the number of the step that an "undo" went back to.
    text: str
    #: The random draws that the rules made, as `Dice.take` records them.
    draws: str
    #: A CRC-32 of all that the seats saw afterwards.
    checksum: int


#: Stands for a stored step that is missing, or cannot be read.
LOST_STEP = Step(0, "lost", "", "", 0)
#: A step that failed is stored after a match's others, with this before its `kind`.
FAILED = "failed "


class Fault(NamedTuple):
    """A failure of a game's code."""

    error: BaseException
    #: What the game had been asked to do, in words.
    doing: str
    #: The step that failed, with the draws that it had made. It is None for a failure
    #: outside a step, such as a bot's.
    step: Step | None = None


def describe_step(seat: int, kind: str, text: str) -> str:
    """Put one step into words, such as "seat 0 plays 'B2'"."""
    if kind == "setup":
        return "setup"
    if kind == "timer":
        return "the timer runs out"
    if kind == "move":
        return f"seat {seat} plays {text!r}"
    if kind == "undo":
        return f"seat {seat} takes back, to step {text}"
    return f"seat {seat}: {kind}"


def current_line(steps: Sequence[Step]) -> list[int]:
    """Return the numbers of the steps that still stand, without those taken back."""
    line: list[int] = []
    number = len(steps) - 1
    while number >= 0:
        if steps[number].kind == "undo":
            number = int(steps[number].text)
        else:
            line.append(number)
            number -= 1
    return line[::-1]


def story(steps: Sequence[Step], fault: Fault | None) -> list[str]:
    """Describe each step after the setup, and then the one that failed, if any."""
    lines = [describe_step(step.seat, step.kind, step.text) for step in steps[1:]]
    if fault is not None:
        lines.append(fault.doing)
    return lines


def last_move_of(steps: Sequence[Step], seat: int) -> int:
    """Return the number of the step in which `seat` last moved, or 0."""
    for number in reversed(range(len(steps))):
        if steps[number].seat == seat and steps[number].kind == "move":
            return number
    return 0

"""A match's steps, as they are saved and as a log tells them."""

from collections.abc import Sequence

#: Seat; kind, which is "setup", "move", "timer" or a departure; the move as typed,
#: or the seats that departed too; the record of the draws made; and a checksum of
#: what was then seen.
Step = tuple[int, str, str, str, int]

#: Stands for a stored step that is missing, or cannot be read.
LOST_STEP: Step = (0, "lost", "", "", 0)

#: What the game raised, and what it was asked to do.
Fault = tuple[BaseException, str]


def tell(seat: int, kind: str, text: str) -> str:
    """One step in words."""
    if kind == "timer":
        return "the timer runs out"
    return f"seat {seat} plays {text!r}" if kind == "move" else f"seat {seat}: {kind}"


def story(steps: Sequence[Step], fault: Fault | None) -> list[str]:
    """What the seats did, in order, up to and including a fault."""
    told = [tell(*step[:3]) for step in steps[1:]]
    return [*told, fault[1]] if fault else told


def last_move_of(steps: Sequence[Step], seat: int) -> int:
    """Its step, or 0."""
    numbers = reversed(range(len(steps)))
    return next((n for n in numbers if steps[n][:2] == (seat, "move")), 0)

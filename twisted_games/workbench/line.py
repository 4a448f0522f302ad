"""A line of play: all that the workbench must keep to have a match again."""

from dataclasses import dataclass, field

from twisted_games.engine.steps import Step, describe_step
from twisted_games.workbench.jobs import Settings
from twisted_games.workbench.messages import Moment


def new_step(seat: int, kind: str, text: str = "") -> Step:
    """Return a step that has not been taken yet, and so has no draws."""
    return Step(seat, kind, text, "", 0)


@dataclass
class Line:
    """A match's settings and steps. Edited rules change neither."""

    settings: Settings
    steps: list[Step] = field(default_factory=lambda: [new_step(0, "setup")])
    #: The step that the author wants to see. A problem may stop the match before it.
    goal: int = 0
    #: Whether the last step has never succeeded, so that it may lack some of its draws.
    is_unfinished: bool = True
    #: The id of the stored match that this began as, and what is known of its end.
    match: str = ""
    notices: tuple[str, ...] = ()

    def moments(self) -> tuple[Moment, ...]:
        """Describe the steps for the time line."""
        return tuple(
            Moment(
                None if step.kind in ("setup", "timer") else step.seat,
                step.kind,
                step.text if step.kind == "move" else "",
                in_words(step),
            )
            for step in self.steps
        )


def in_words(step: Step) -> str:
    """Put a step into words, such as "seat 0 plays 'B2'"."""
    return describe_step(step.seat, step.kind, step.text)

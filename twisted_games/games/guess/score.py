"""The answer to a guess, and the best score, which the protocol and client share."""

from typing import NamedTuple

from twisted_games.events import State
from twisted_games.games.guess.rules import CORRECT


class Feedback(NamedTuple):
    """The answer to a guess."""

    #: "higher", "lower" or "correct".
    hint: str
    #: How many guesses the round has had, with this one.
    attempts: int


def feedback(state: State) -> Feedback | None:
    """Return the answer that `state` gives, or None if it does not follow a guess."""
    if state.last is None or state.last.move is None:
        return None
    data = state.data
    return Feedback(data["hint"], data["attempts"])


class Score:
    """One player's best score over any number of rounds."""

    def __init__(self) -> None:
        #: The fewest guesses in a round that was won, or None before the first win.
        self.best: int | None = None

    def note(self, answer: Feedback) -> None:
        """Take the answer to any guess. Only a correct one can improve the score."""
        if answer.hint != CORRECT:
            return
        if self.best is None or answer.attempts < self.best:
            self.best = answer.attempts

    def summary(self) -> str:
        """Return the line that a player reads on leaving."""
        if self.best is None:
            return "No round was won this session"
        return f"Your best score this session: {self.best} attempts"

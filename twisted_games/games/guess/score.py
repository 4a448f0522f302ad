"""The answer to a guess, and the best score of several rounds."""

from typing import NamedTuple

from twisted_games.events import State
from twisted_games.games.guess.rules import CORRECT


class Feedback(NamedTuple):
    """The answer to a guess."""

    #: "higher", "lower" or "correct".
    hint: str
    attempts: int


def feedback(state: State) -> Feedback | None:
    """The answer that `state` gives, if it follows a guess."""
    if state.last is None or state.last.move is None:
        return None
    data = state.data
    return Feedback(data["hint"], data["attempts"])


class Score:
    """The fewest guesses in a round that was won."""

    def __init__(self) -> None:
        self.best: int | None = None

    def note(self, answer: Feedback) -> None:
        if answer.hint == CORRECT:
            self.best = min(answer.attempts, self.best or answer.attempts)

    def summary(self) -> str:
        if self.best is None:
            return "No round was won this session"
        return f"Your best score this session: {self.best} attempts"

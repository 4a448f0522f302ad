"""A sitting: any number of rounds, with a best score."""

from random import Random
from typing import NamedTuple

from twisted_games.engine.match import Match
from twisted_games.events import Refused, State
from twisted_games.games.guess.rules import CORRECT, Guess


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


class Sitting:
    """Rounds played with no server, given a source of randomness."""

    def __init__(self, source: Random) -> None:
        self.score = Score()
        self._source = source
        self._round: Match | None = None

    def start(self) -> None:
        """Begin a round. One in progress is dropped without a score."""
        self._round = Match(Guess, ("you",), {}, self._source)
        self._round.begin()

    def guess(self, text: str) -> Feedback:
        """Answer a guess, or raise Refused that counts no attempt."""
        if self._round is None:
            raise Refused("not_playing", "No round is in progress.")
        self._round.move(0, text)
        answer = feedback(self._round.state(0))
        assert answer is not None
        self.score.note(answer)
        return answer

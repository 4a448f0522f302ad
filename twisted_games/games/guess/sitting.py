"""A sitting: any number of rounds, with a best score."""

from random import Random

from twisted_games.engine.match import Match
from twisted_games.events import Refused
from twisted_games.games.guess.rules import Guess
from twisted_games.games.guess.score import Feedback, Score, feedback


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

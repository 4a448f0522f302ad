"""The rules of Guess the Number."""

import re

from twisted_games import Data, Illegal, Row, Rules
from twisted_games.engine.views import View

LOWEST, HIGHEST = 0, 500
HIGHER, LOWER, CORRECT = "higher", "lower", "correct"
NOT_A_NUMBER = f"Please enter a whole number from {LOWEST} to {HIGHEST}."
_GUESSES_SHOWN = 20
_NUMBER = re.compile(r"[+-]?[0-9]{1,100}")


def read_number(text: str) -> int | None:
    """The number in range that `text` spells in ASCII digits, if any."""
    if _NUMBER.fullmatch(text) and LOWEST <= (number := int(text)) <= HIGHEST:
        return number
    return None


class Guess(Rules, title="Guess the Number", lowest_wins=True):
    """Find a whole number from 0 to 500 in as few guesses as you can."""

    name = "guessgame"
    players = 1

    def setup(self) -> None:
        self.secret = self.random.randint(LOWEST, HIGHEST)
        self.attempts = 0
        self.guess = 0
        self.latest: list[int] = []

    def parse(self, seat: int, text: str) -> str:
        number = read_number(text)
        if number is None:
            raise Illegal(NOT_A_NUMBER)
        return str(number)

    def play(self, seat: int, move: str) -> None:
        self.attempts += 1
        self.guess = int(move)
        self.latest = [*self.latest, self.guess][-_GUESSES_SHOWN:]
        if self.guess == self.secret:
            self.finish(scores=[self.attempts])

    def on_leave(self, seat: int) -> None:
        self.announce(f"The number was {self.secret}.")

    def view(self, seat: int | None) -> View:
        if not self.attempts:
            return f"Guess a whole number from {LOWEST} to {HIGHEST}."
        hint = HIGHER if self.secret > self.guess else LOWER
        if self.guess == self.secret:
            hint = CORRECT
        return [
            {"guess": self.guess, "the number is": hint, "attempts": self.attempts},
            Row(sorted({n for n in self.latest if n < self.secret}), label="Too low"),
            Row(sorted({n for n in self.latest if n > self.secret}), label="Too high"),
            Data(hint=hint, attempts=self.attempts),
        ]

"""The rules of Guess the Number. One match is one round, with one secret number."""

import re
from functools import lru_cache

from twisted_games import Data, Form, Illegal, Picture, Piece, Row, Rules
from twisted_games.engine.views import View
from twisted_games.games.guess.number_line import NumberLine

LOWEST = 0
HIGHEST = 500

#: The three hints. The first two say where the secret number is, from the guess.
HIGHER = "higher"
LOWER = "lower"
CORRECT = "correct"

NOT_A_NUMBER = f"Please enter a whole number from {LOWEST} to {HIGHEST}."

#: The view lists this many of the latest guesses.
_GUESSES_SHOWN = 20
#: `int` alone would also take "1_0", and the digits of other scripts.
_NUMBER = re.compile(r"[+-]?[0-9]{1,100}")

_ANY_NUMBER = Form("{guess}", guess=range(LOWEST, HIGHEST + 1))
_HEADINGS = {HIGHER: "Higher than {}", LOWER: "Lower than {}", CORRECT: "It is {}!"}
_LINE = NumberLine(LOWEST, HIGHEST)
_FIRST_VIEW = _LINE.draw(
    LOWEST,
    HIGHEST,
    heading="Guess my number",
    text=f"Guess a whole number from {LOWEST} to {HIGHEST}.",
)


def read_number(text: str) -> int | None:
    """Return the number that `text` spells in ASCII digits, if it is in range."""
    if not _NUMBER.fullmatch(text):
        return None
    number = int(text)
    return number if LOWEST <= number <= HIGHEST else None


class Guess(Rules, title="Guess the Number", lowest_wins=True):
    """Find a whole number from 0 to 500 in as few guesses as you can."""

    name = "guessgame"
    players = 1

    #: Of the guesses that are too old to be listed, the nearest on each side.
    _old_limits: tuple[int, ...] = ()

    def setup(self) -> None:
        """Pick the secret number."""
        self.secret = self.random.randint(LOWEST, HIGHEST)
        self.attempts = 0
        #: The latest guesses, oldest first.
        self.guesses: list[int] = []

    def legal_moves(self, seat: int) -> list[Form]:
        """Allow any number in range, even one that the hints have ruled out."""
        return [_ANY_NUMBER]

    def parse(self, seat: int, text: str) -> str:
        """Take any spelling of a number in range, so that "+7" and "007" are "7"."""
        number = read_number(text)
        if number is None:
            raise Illegal(NOT_A_NUMBER)
        return str(number)

    def play(self, seat: int, move: str) -> None:
        """Count the guess. The right one ends the match, with the count as score."""
        guess = int(move)
        self.attempts += 1
        self.guesses.append(guess)
        if len(self.guesses) > _GUESSES_SHOWN:
            self._forget_old_guesses()
        if guess == self.secret:
            self.finish(scores=[self.attempts])

    def _forget_old_guesses(self) -> None:
        old = [*self._old_limits, *self.guesses[:-_GUESSES_SHOWN]]
        too_low = sorted(number for number in old if number < self.secret)
        too_high = sorted(number for number in old if number > self.secret)
        self._old_limits = (*too_low[-1:], *too_high[:1])
        del self.guesses[:-_GUESSES_SHOWN]

    def on_leave(self, seat: int) -> None:
        """Reveal the number to a player who gives up."""
        self.announce(f"The number was {self.secret}.")

    def view(self, seat: int | None) -> View:
        """Show the hint and the latest guesses. Clients read the facts and `Data`."""
        if not self.guesses:
            return _FIRST_VIEW
        guess = self.guesses[-1]
        hint = self._hint_for(guess)
        least, most = (guess, guess) if hint == CORRECT else self._possible_numbers()
        too_low = [number for number in self.guesses if number < self.secret]
        too_high = [number for number in self.guesses if number > self.secret]
        return [
            _picture(least, most, _HEADINGS[hint].format(guess)),
            {"guess": guess, "the number is": hint, "attempts": self.attempts},
            _row_of_guesses("Too low", frozenset(too_low)),
            _row_of_guesses("Too high", frozenset(too_high)),
            Data(hint=hint, attempts=self.attempts),
        ]

    def _possible_numbers(self) -> tuple[int, int]:
        """Return the least and the greatest number that the hints so far leave."""
        least = LOWEST
        most = HIGHEST
        for number in (*self._old_limits, *self.guesses):
            if least <= number < self.secret:
                least = number + 1
            elif self.secret < number <= most:
                most = number - 1
        return least, most

    def _hint_for(self, guess: int) -> str:
        if guess < self.secret:
            return HIGHER
        if guess > self.secret:
            return LOWER
        return CORRECT


@lru_cache(1024)
def _picture(least: int, most: int, heading: str) -> Picture | str:
    """Draw the line, unless a subclass's numbers are not on it."""
    if not LOWEST <= least <= most <= HIGHEST:
        return ""
    return _LINE.draw(least, most, heading=heading, text="")  # The facts say it all.


@lru_cache(1024)
def _row_of_guesses(label: str, guesses: frozenset[int]) -> Row:
    """Rows are costly to make, and most guesses change only one of the two."""
    return Row(map(_tile, sorted(guesses)), label=label)


_tile = lru_cache(1024)(Piece)

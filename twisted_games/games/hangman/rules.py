"""The rules of hangman."""

from collections import Counter
from functools import cache
from random import Random
from string import ascii_uppercase
from typing import ClassVar

from twisted_games import Data, Illegal, Rules
from twisted_games.engine.bots import BotState
from twisted_games.engine.views import View
from twisted_games.games.hangman import words
from twisted_games.games.hangman.gallows import gallows
from twisted_games.games.hangman.words import PUNCTUATION, letters, spelling

LIVES = {"easy": 7, "medium": 5, "hard": 3}
MISSING = "_"
WORD = "word "


class Hangman(Rules):
    """Find the word before your lives run out. Guess a letter, or: word BANANA"""

    name = "hangman"
    players = range(1, 7)
    choices = {"difficulty": tuple(LIVES)}

    #: With none, the bundled English words.
    word_list: ClassVar[tuple[str, ...]] = ()

    def setup(self) -> None:
        self.word: str = self.random.choice(self.words())
        self.lives = [LIVES[self.options["difficulty"]]] * len(self.names)
        self.tried: list[str] = []
        self.guess = ""
        self.solved = False

    def legal_moves(self, seat: int) -> list[str]:
        return [letter for letter in self.alphabet() if letter not in self.tried]

    def parse(self, seat: int, text: str) -> str:
        if text.lower().startswith(WORD):
            return WORD + read_word(text[len(WORD) :])
        letter = read_letter(text)
        if letter in self.tried:
            raise Illegal(f"{letter} was already tried.", code="already_guessed")
        return letter

    def play(self, seat: int, move: str) -> None:
        self.guess = move
        wanted = letters(self.word)
        if move.startswith(WORD):
            right = self.solved = move.removeprefix(WORD) == wanted
            cost = self.lives[seat]
        else:
            self.tried.append(move)
            self.solved = set(wanted) <= set(self.tried)
            right, cost = move in wanted, 1
        verdict = "right" if right else "wrong"
        self.announce(
            f"{self.names[seat]} guessed {move.removeprefix(WORD)}: {verdict}."
        )
        if self.solved:
            self.finish(winners=[seat])
        elif not right:
            self.lose(seat, cost)

    def on_leave(self, seat: int) -> None:
        self.guess = ""
        self.lose(seat, self.lives[seat])

    def lose(self, seat: int, lives: int) -> None:
        had_the_turn = seat in self.to_move
        self.lives[seat] -= lives
        if not self.lives[seat]:
            self.eliminate(seat)
        if had_the_turn:
            self.next_turn()

    def view(self, seat: int | None) -> View:
        over = self.solved or not self.active
        shown = self.word if over else mask(self.word, self.tried)
        watched = min(self.to_move, default=0) if seat is None else seat
        return [
            gallows(self.lives[watched], LIVES[self.options["difficulty"]]),
            {"word": " ".join(shown), "tried": self.tried, "last guess": self.guess},
            {
                f"{name}'s lives": n
                for name, n in zip(self.names, self.lives, strict=True)
            },
            Data(word=shown, tried=self.tried, guess=self.guess, lives=self.lives),
        ]

    @classmethod
    def words(cls) -> tuple[str, ...]:
        return cls.word_list or words.bundled("english")

    @classmethod
    @cache
    def alphabet(cls) -> list[str]:
        """The letters to offer. They come from the whole list, so they hint nothing."""
        used = set(letters("".join(cls.words())))
        return sorted(used | set(ascii_uppercase) if min(used).isascii() else used)

    @classmethod
    def bot(cls, state: BotState, random: Random) -> str:
        """The letter that is in the most of the words that still fit."""
        shown, tried = state.data["word"], state.data["tried"]
        fitting = [
            word
            for word in cls.words()
            if len(word) == len(shown) and mask(word, tried) == shown
        ]
        counts = Counter(letter for word in fitting for letter in set(letters(word)))
        return max(random.sample(state.moves, len(state.moves)), key=counts.__getitem__)


def mask(word: str, tried: list[str]) -> str:
    return "".join(
        c if c in PUNCTUATION or words.unaccented(c) in tried else MISSING for c in word
    )


def read_letter(text: str) -> str:
    letter = spelling(text)
    if len(letter) != 1 or not letter.isalpha():
        raise Illegal("Guess one letter, or the whole word like this: word BANANA")
    return words.unaccented(letter)


def read_word(text: str) -> str:
    word = spelling(text)
    if not words.is_playable(word):
        raise Illegal("A word is made of letters.")
    return letters(word)

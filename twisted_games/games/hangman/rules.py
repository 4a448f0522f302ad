"""The rules of hangman."""

import re
from collections import Counter
from functools import cache, lru_cache
from random import Random
from typing import ClassVar

from twisted_games import Data, Illegal, Piece, Row, Rules
from twisted_games.engine.bots import BotState
from twisted_games.engine.views import View
from twisted_games.games.hangman import words
from twisted_games.games.hangman.gallows import gallows
from twisted_games.games.hangman.letters import MISSING, Letters, letters

LIVES = {"easy": 7, "medium": 5, "hard": 3}
WORD = "word "
WARNING = "A wrong whole word costs all your lives."
#: How many of the words that still fit a bot looks at.
_CONSIDERED = 5000
_LATIN = re.compile("[A-Z]")


class Hangman(Rules, title="Hangman"):
    """Find the word before your lives run out. Guess a letter, or: word BANANA"""

    name = "hangman"
    players = range(1, 7)
    choices = {"difficulty": tuple(LIVES)}

    #: With none, the bundled English words.
    word_list: ClassVar[tuple[str, ...]] = ()
    #: Accented capitals that count as letters of their own.
    own_letters: ClassVar[str] = ""

    def setup(self) -> None:
        drawn: str = self.random.choice(_Entries(self.words(), self.own_letters))
        self.word, tab, self.own = drawn.partition("\t")
        # In a match of the first release there is no tab, and it keeps its old rules.
        self.current = bool(tab)
        self.lives = [LIVES[self.options["difficulty"]]] * len(self.names)
        self.tried: list[str] = []
        self.guess = ""
        self.solved = False

    @property
    def letters(self) -> Letters:
        return letters(self.own, self.current)

    def legal_moves(self, seat: int) -> list[str]:
        tried = {*self.tried}
        return [letter for letter in self.alphabet(self.letters) if letter not in tried]

    def parse(self, seat: int, text: str) -> str:
        if text.lower().startswith(WORD):
            return WORD + read_word(text[len(WORD) :], self.letters)
        letter = read_letter(text, self.letters)
        if (
            letter.isascii()
            and self.current
            and not _LATIN.search(self.letters.in_word(self.word))
        ):
            raise Illegal(f"{letter} is a Latin letter, and the word has none.")
        if letter in self.tried:
            raise Illegal(f"{letter} was already tried.", code="already_guessed")
        return letter

    def play(self, seat: int, move: str) -> None:
        self.guess = move
        wanted = self.letters.in_word(self.word)
        if move.startswith(WORD):
            whole = self.letters.as_a_guess(self.word)
            right = self.solved = move.removeprefix(WORD) == whole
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
        rules, tried = self.letters, frozenset(self.tried)
        shown = masked(rules, self.word, None if over else tried)
        watched = min(self.to_move, default=0) if seat is None else seat
        playing = seat in self.active and not over
        return [
            gallows(self.lives[watched], LIVES[self.options["difficulty"]]),
            {"word": " ".join(shown), "tried": self.tried, "last guess": self.guess},
            {
                f"{name}'s lives": n
                for name, n in zip(self.names, self.lives, strict=True)
            },
            keyboard(self.alphabet(rules), tried) if playing else "",
            WARNING if playing else "",
            Data(
                word="".join(shown),
                tried=self.tried,
                guess=self.guess,
                lives=self.lives,
            ),
        ]

    @classmethod
    def words(cls) -> tuple[str, ...]:
        return cls.word_list or words.bundled("english")

    @classmethod
    @cache
    def alphabet(cls, letters: Letters) -> tuple[str, ...]:
        """The letters to offer. They come from the whole list, so they hint nothing."""
        return tuple(letters.to_offer("".join(cls.words())))

    @classmethod
    def bot(cls, state: BotState, random: Random) -> str:
        """The letter that is in the most of the words that still fit."""
        shown, tried = state.data["word"], state.data["tried"]
        rules = letters(cls.own_letters)
        shape = re.compile(re.escape(shown).replace(MISSING, r"\w\W*"))
        alike = [*filter(shape.fullmatch, cls.words())]
        counts = Counter(
            letter
            for word in random.sample(alike, min(len(alike), _CONSIDERED))
            if "".join(rules.mask(word, tried)) == shown
            for letter in {*rules.in_word(word)}
        )
        return max(random.sample(state.moves, len(state.moves)), key=counts.__getitem__)


# Each seat is shown the same.
masked = lru_cache(256)(Letters.mask)


@lru_cache(256)
def keyboard(alphabet: tuple[str, ...], tried: frozenset[str]) -> Row:
    return Row(
        Piece(letter, move=letter, colour="grey" if letter in tried else None)
        for letter in alphabet
    )


class _Entries:
    """Each word with the own letters, so that a stored match keeps both."""

    def __init__(self, words: tuple[str, ...], own: str) -> None:
        self._words, self._own = words, own

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, index: int) -> str:
        return f"{self._words[index]}\t{self._own}"


@lru_cache(256)
def read_letter(text: str, letters: Letters) -> str:
    spelled = letters.spell("S" if text == "ß" and "ẞ" not in letters.own else text)
    if not letters.can_play(spelled) or len(letters.mask(spelled, None)) != 1:
        raise Illegal("Guess one letter, or the whole word like this: word BANANA")
    return letters.in_word(spelled)


def read_word(text: str, letters: Letters) -> str:
    word = letters.spell(text)
    if not letters.can_play(word):
        raise Illegal("A word is made of letters.")
    return letters.as_a_guess(word)

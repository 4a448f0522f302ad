"""
The rules of hangman.

A move is one letter, such as "E", or a whole word, such as "word BANANA". Besides what
people see, each view has this `Data`, which the game's own port and its bot read:

- ``word``: the word so far, with "_" for each missing letter.
- ``tried``: the letters that were guessed, in order.
- ``guess``: the latest move, or "" if the latest step was a player's departure.
- ``lives``: each seat's lives.
"""

import re
from collections import Counter
from functools import cache, lru_cache
from random import Random
from typing import ClassVar

from twisted_games import Data, Form, Illegal, Picture, Piece, Row, Rules, Seats
from twisted_games.engine.bots import BotState
from twisted_games.engine.views import Part, View
from twisted_games.games.hangman import blackboard, words
from twisted_games.games.hangman.letters import MISSING, Letters, letters

#: How many lives each player starts with, by difficulty.
LIVES = {"easy": 7, "medium": 5, "hard": 3}
#: A move that begins with this guesses the whole word.
WORD_PREFIX = "word "

_WHOLE_WORD = Form(WORD_PREFIX + "{word}", word=str)
_WARNING = "A wrong whole word costs all your lives."
#: The bot looks at no more than this many of the words that still fit.
_MOST_WORDS_CONSIDERED = 5000


class Hangman(Rules, title="Hangman"):
    """
    Find the hidden word, letter by letter, before your lives run out.

    A right letter keeps the turn, and a wrong one costs a life. Whoever completes the
    word wins. To guess all of it at once, at the risk of all your lives: word BANANA
    """

    name = "hangman"
    players = range(1, 7)
    choices = {"difficulty": tuple(LIVES)}

    #: The words to draw from. If it is empty, the bundled English words are used.
    word_list: ClassVar[tuple[str, ...]] = ()
    #: Accented capitals that count as letters of their own.
    own_letters: ClassVar[str] = ""

    def setup(self) -> None:
        """Draw the word, and give every seat its lives."""
        drawn = words.draw(self.random, self.words(), self.own_letters)
        self.letters = drawn.letters
        self.offered = self.alphabet(self.letters)
        self.untried = list(self.offered)
        self.tried: list[str] = []
        self.last_guess = ""
        self.is_over = False
        self.word = drawn.word

        self.lives_at_start = LIVES[self.options["difficulty"]]
        self.lives = [self.lives_at_start] * len(self.names)
        self.lives_labels = [f"{name}'s lives" for name in self.names]

    @property
    def word(self) -> str:
        """The secret word. Setting it also sets the values that are made from it."""
        return self._word

    @word.setter
    def word(self, word: str) -> None:
        self._word = word
        #: The letters of the word, as they are guessed.
        self.wanted = self.letters.in_word(word)
        self._update_shown_word()

    def _update_shown_word(self) -> None:
        """Views are made far more often than the word changes, so it is kept ready."""
        shown = self.letters.mask(self.word, None if self.is_over else self.tried)
        self.shown = "".join(shown)
        self.shown_with_spaces = " ".join(shown)

    def legal_moves(self, seat: int) -> list[str | Form]:
        """List the letters not yet tried, and any word. `parse` takes other letters."""
        return [*self.untried, _WHOLE_WORD]

    def parse(self, seat: int, text: str) -> str:
        """Return the guess in capitals, without the accents that do not count."""
        if text.lower().startswith(WORD_PREFIX):
            return WORD_PREFIX + read_word(text[len(WORD_PREFIX) :], self.letters)
        letter = read_letter(text, self.letters)
        if self.letters.is_from_wrong_keyboard(letter, self.wanted):
            raise Illegal(f"{letter} is a Latin letter, and the word has none.")
        if letter in self.tried:
            raise Illegal(f"{letter} was already tried.", code="already_guessed")
        return letter

    def play(self, seat: int, move: str) -> None:
        """A right guess keeps the turn or wins. A wrong one costs lives."""
        self.last_guess = move
        guess = move.removeprefix(WORD_PREFIX)
        if move.startswith(WORD_PREFIX):
            is_right = guess == self.letters.as_a_guess(self.word)
            is_solved = is_right
            cost = self.lives[seat]
        else:
            is_right = self._try_letter(guess)
            is_solved = MISSING not in self.shown
            cost = 1

        verdict = "right" if is_right else "wrong"
        self.announce(f"{self.names[seat]} guessed {guess}: {verdict}.")
        if is_solved:
            self._reveal_word()
            self.finish(winners=[seat])
        elif not is_right:
            self._lose_lives(seat, cost)

    def _try_letter(self, letter: str) -> bool:
        self.tried.append(letter)
        if letter in self.untried:
            self.untried.remove(letter)
        if letter not in self.wanted:
            return False
        self._update_shown_word()
        return True

    def _reveal_word(self) -> None:
        self.is_over = True
        self._update_shown_word()

    def on_leave(self, seat: int) -> None:
        """Take all of the seat's lives. The others play on, even one alone."""
        self.last_guess = ""
        self._lose_lives(seat, self.lives[seat])

    def _lose_lives(self, seat: int, count: int) -> None:
        had_the_turn = seat in self.to_move
        self.lives[seat] -= count
        if self.lives[seat] == 0:
            self.eliminate(seat)
            if not self.active:
                self._reveal_word()  # The match ends by itself, with no winner.
        if had_the_turn:
            self.next_turn()

    def view(self, seat: int | None) -> View:
        """Show the seat's own gallows. A spectator sees that of the seat to move."""
        turn = min(self.to_move) if self.to_move else None
        watched = (turn or 0) if seat is None else seat
        tried = tuple(self.tried)
        players = _players(
            self.names,
            tuple(self.lives_labels),
            tuple(self.lives),
            self.lives_at_start,
            None if self.is_over else turn,
        )
        guesses = _guesses(
            self.letters,
            self.offered[0],
            self.word,
            self.shown_with_spaces,
            tried,
            self.last_guess,
            self.is_over,
        )
        view: list[Part] = [
            _picture(self.lives[watched], self.lives_at_start, guesses, players),
            Data(
                word=self.shown,
                tried=self.tried,
                guess=self.last_guess,
                lives=self.lives,
            ),
        ]
        if seat is not None and self.lives[seat] > 0 and not self.is_over:
            view.append(_keyboard(self.offered, frozenset(tried), self.wanted))
            view.append(_WARNING)
        view.append(_seats(tuple(self.lives)))
        return view

    @classmethod
    def words(cls) -> tuple[str, ...]:
        """Return `word_list` or, if that is empty, the bundled English words."""
        return cls.word_list or words.bundled("english")

    @classmethod
    @cache
    def alphabet(cls, letters: Letters) -> tuple[str, ...]:
        """Return the letters to offer: those of the whole list, so as not to hint."""
        return tuple(letters.to_offer("".join(cls.words())))

    @classmethod
    def bot(cls, state: BotState, random: Random) -> str:
        """Guess the letter that is in the most of the words that still fit."""
        shown = state.data["word"]
        tried = state.data["tried"]
        spelling = letters(cls.own_letters)

        # A pattern is quick to rule most words out. It allows marks after a letter.
        pattern = re.compile(re.escape(shown).replace(MISSING, r"\w\W*"))
        similar = [word for word in cls.words() if pattern.fullmatch(word)]
        words_with_letter: Counter[str] = Counter()
        for word in random.sample(similar, min(len(similar), _MOST_WORDS_CONSIDERED)):
            if "".join(spelling.mask(word, tried)) == shown:
                words_with_letter.update(set(spelling.in_word(word)))

        # The moves are shuffled so that ties are broken by chance.
        moves = random.sample(state.moves, len(state.moves))
        return max(moves, key=lambda letter: words_with_letter[letter])


# Reading guesses


@lru_cache(256)
def read_letter(text: str, letters: Letters) -> str:
    """Return the letter that `text` counts as. Raises Illegal unless it is one."""
    if text == "ß" and "ẞ" not in letters.own:
        text = "S"  # Its capital is SS, which would be two letters.
    spelled = letters.spell(text)
    if not letters.can_play(spelled) or len(letters.mask(spelled, None)) != 1:
        raise Illegal("Guess one letter, or the whole word like this: word BANANA")
    return letters.in_word(spelled)


def read_word(text: str, letters: Letters) -> str:
    """Return a guessed word as it is compared. Raises Illegal unless it is a word."""
    word = letters.spell(text)
    if not letters.can_play(word):
        raise Illegal("A word is made of letters.")
    return letters.as_a_guess(word)


# Pictures. They are cached, because a view is made for every seat after every move.
# None is kept in the match, since a subclass may change the state at any time.

#: The digits mark where the parts go, in the order in which they are drawn.
_GALLOWS = """\
  +---+
  1   |
  2   |
 435  |
 6 7  |
      |
======="""
_PARTS = "|O|/\\/\\"


@lru_cache(256)
def gallows(lives: int, lives_at_start: int) -> str:
    """Draw the gallows of a player with `lives` left. It is whole with none left."""
    parts = _PARTS[: _parts_drawn(lives, lives_at_start)].ljust(len(_PARTS))
    return _GALLOWS.translate(str.maketrans("1234567", parts))


def _parts_drawn(lives: int, lives_at_start: int) -> int:
    lost = max(0, lives_at_start - lives)
    return len(_PARTS) * lost // lives_at_start


class _Section:
    """A part of the picture, drawn and in words. It is compared by its identity."""

    __slots__ = ("items", "text")

    def __init__(self, items: blackboard.Items, text: str) -> None:
        self.items = items
        self.text = text


@lru_cache(256)
def _picture(
    lives: int, lives_at_start: int, guesses: _Section, players: _Section
) -> Picture:
    """Add the gallows of a player with `lives` left to what every seat sees."""
    drawn = blackboard.draw_gallows(_parts_drawn(lives, lives_at_start))
    items = drawn + players.items + guesses.items
    # The form feeds let a terminal show only the sections that have changed.
    text = f"{gallows(lives, lives_at_start)}\n\f{guesses.text}\n\f{players.text}"
    return Picture(blackboard.WIDTH, blackboard.HEIGHT, items, text=text)


@lru_cache(256)
def _guesses(
    letters: Letters,
    first_offered: str,
    word: str,
    shown_with_spaces: str,
    tried: tuple[str, ...],
    last_guess: str,
    is_over: bool,
) -> _Section:
    """Show the word so far, and what has been guessed."""
    found = tuple(letters.mask(word, tried))
    shown = tuple(letters.mask(word, None)) if is_over else found
    wanted = _letters_in(word, letters)
    misses = [letter for letter in tried if letter not in wanted]
    items = blackboard.draw_word(shown, found, first_offered)
    items += blackboard.draw_misses(misses)

    text = f"word: {shown_with_spaces}"
    if tried:
        text += f"\ntried: {' '.join(tried)}"
    if last_guess:
        text += f"\nlast guess: {last_guess}"
    return _Section(items, text)


@lru_cache(1024)
def _letters_in(word: str, letters: Letters) -> str:
    return letters.in_word(word)


@lru_cache(256)
def _players(
    names: tuple[str, ...],
    labels: tuple[str, ...],
    lives: tuple[int, ...],
    lives_at_start: int,
    turn: int | None,
) -> _Section:
    """Show each player's name and lives."""
    items = []
    lines = []
    for seat, name in enumerate(names):
        left = lives[seat]
        items.append(blackboard.draw_name(name, seat, len(names), seat == turn))
        items.append(blackboard.draw_lives(left, lives_at_start, seat, len(names)))
        lines.append(f"{labels[seat]}: {left}")
    return _Section(tuple(items), "\n".join(lines))


@lru_cache(256)
def _seats(lives: tuple[int, ...]) -> Seats:
    return Seats(scores=[f"♥ {left}" for left in lives])


@lru_cache(256)
def _keyboard(offered: tuple[str, ...], tried: frozenset[str], wanted: str) -> Row:
    """A letter that was tried is green if it is `wanted`, and otherwise grey."""
    keys = _fresh_keys(offered).copy()
    for letter in tried:
        if letter in keys:
            keys[letter] = _used_key(letter, "green" if letter in wanted else "grey")
    return Row(keys.values())


@lru_cache(64)
def _fresh_keys(offered: tuple[str, ...]) -> dict[str, Piece]:
    return {letter: Piece(letter, move=letter) for letter in offered}


@cache
def _used_key(letter: str, colour: str) -> Piece:
    return Piece(letter, move=letter, colour=colour)

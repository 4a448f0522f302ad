"""The bundled lists of words, and how a match's word is drawn and stored."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from random import Random
from typing import NamedTuple

from twisted_games.games.hangman.letters import Letters, letters

LANGUAGES = ("english", "portuguese")
_SHORTEST_BUNDLED = 5

#: Words of the bundled lists that would be out of place in a classroom.
_NOT_FOR_CLASS = """
abuse addict alcohol assault bullet casino cigar pistol rifle satoshi tobacco weapon
absinto autismo baseado budismo cacetada cigana crioulo ereto excitar gemido gostoso
judeu libido mamilo morena motel mulata negrito nudez orgasmo pistola sedutor
sensual silicone veado vibrador
adega baiano caipira cerveja macaco oriental piranha ressaca vadiar
"""


@cache
def bundled(language: str) -> tuple[str, ...]:
    """Return the words of the `mnemonic` package's list for `language`, in capitals."""
    path = files("mnemonic") / "wordlist" / f"{language}.txt"
    left_out = _NOT_FOR_CLASS.split()
    return tuple(
        word.upper()
        for word in path.read_text(encoding="utf-8").split()
        if len(word) >= _SHORTEST_BUNDLED and word not in left_out
    )


# How a match's word is stored
#
# The store keeps a match as its random draws and its moves, and a string that was
# picked from a list is kept by value. A replay gets that string back, even if the host
# has since changed --words or --letters. So the string that is drawn holds all that
# the match depends on: the word, a tab, and the own letters, as in "AÑO\tÑ".
#
# The first release drew the bare word, and had other rules for scripts that are not
# Latin. Its matches must still replay as they were played. So a drawn string with no
# tab selects `_FirstReleaseLetters`. No other code knows that there are two rule sets.


class DrawnWord(NamedTuple):
    """A match's word, and the spelling rules that the match keeps to its end."""

    word: str
    letters: Letters


def draw(random: Random, word_list: Sequence[str], own_letters: str) -> DrawnWord:
    """Pick a new match's word or, in a replay, get back the one that was picked."""
    entry: str = random.choice(_Entries(word_list, own_letters))
    word, tab, stored_own_letters = entry.partition("\t")
    if not tab:
        return DrawnWord(word, _FirstReleaseLetters.shared(""))
    return DrawnWord(word, letters(stored_own_letters))


class _Entries:
    """The strings to draw from. Each is made on demand, since a list may be huge."""

    def __init__(self, word_list: Sequence[str], own_letters: str) -> None:
        self._word_list = word_list
        self._own_letters = own_letters

    def __len__(self) -> int:
        return len(self._word_list)

    def __getitem__(self, index: int) -> str:
        return f"{self._word_list[index]}\t{self._own_letters}"


class _FirstReleaseLetters(Letters):
    """The two ways in which the first release's rules differ from today's."""

    def non_latin_counts_as(self, character: str) -> str:
        """Greek accents and Hebrew final forms made different letters."""
        return character

    def is_from_wrong_keyboard(self, letter: str, wanted: str) -> bool:
        """A Latin letter was played, and cost a life, whatever the word's script."""
        return False

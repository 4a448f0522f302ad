"""
How a word is spelled, and which letter each of its characters counts as.

A word is shown in capitals with its accents, as in "MAÇÃ", but is guessed by plain
letters: A reveals both A and Ã. So each *character* of a word counts as one *letter*,
or as none if it is not guessed at all:

- A Latin or Greek letter counts as itself without its accents. The exceptions are the
  host's *own letters*, such as Ñ for Spanish, which count as themselves.
- A Hebrew final form counts as its ordinary letter.
- In other scripts every letter counts as itself: Й is not И.
- Punctuation is not guessed, and is shown from the start.
- A mark that stands by itself, such as a Hindi vowel sign, is not guessed. It is shown
  together with the letter that bears it.
"""

import re
import unicodedata
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from unicodedata import normalize

#: Shown from the start. The last five are Catalan's, Hebrew's and Tibetan's.
PUNCTUATION = "-' ·׳״־་"
#: Stands for a letter that has not been found yet.
MISSING = "_"
#: The most characters that a word may have.
LONGEST = 100

#: Makes typographic apostrophes and dashes plain, and drops invisible characters.
_PLAIN = str.maketrans("’‘ʼ‐‑–", "'''---", "\ufeff\xad\u200b\u200e\u200f\x1a")
_JOINERS = "\u200c\u200d"
#: `str.upper` makes these I and SS. A host may list the other capital as an own letter.
_SPECIAL_CAPITALS = {"i": "İ", "ß": "ẞ"}
_FINAL_FORMS = dict(zip("ךםןףץ", "כמנפצ", strict=True))
#: "WITH SMALL" is in the names of digraphs such as ǅ, which are not accented letters.
_ACCENTED_LATIN_NAME = re.compile(r"LATIN CAPITAL LETTER ([A-Z]) WITH (?!SMALL)")
_LATIN = re.compile("[A-Z]")
#: In the scripts of India and South-East Asia, the marks are a word's vowels.
_VOWEL_SIGNS = re.compile("[\u0900-\u109f\u1780-\u17ff]")
#: The first and the last letter of each alphabet, or of each unbroken part of one.
_ALPHABETS = (
    ("A", "Z"),
    ("Α", "Ω"),
    ("А", "Я"),
    ("Ա", "Ֆ"),
    ("א", "ת"),
    ("ا", "غ"),
    ("ف", "ي"),
    ("अ", "औ"),
    ("क", "ह"),
    ("ก", "ฮ"),
    ("ぁ", "ん"),
    ("ァ", "ン"),
)


class Letters:
    """The spelling rules for one set of own letters. Get one from `letters`."""

    def __init__(self, own: str) -> None:
        self.own = own
        self._replacements = dict(_PLAIN)
        for small, capital in _SPECIAL_CAPITALS.items():
            if capital in own:
                self._replacements[ord(small)] = ord(capital)
        #: Gives the letter that a character counts as, or "" if it is not guessed.
        self.counts_as = lru_cache(maxsize=4096)(self._counts_as)

    @classmethod
    @cache
    def shared(cls, own: str) -> "Letters":
        """Return the one instance for these own letters, whose caches all can use."""
        return cls(own)

    def __reduce__(self) -> tuple[Callable[[str], "Letters"], tuple[str]]:
        """Let a copy of a match refer to the same instance, which never changes."""
        return self.shared, (self.own,)

    # Spelling

    def capitals(self, text: str) -> str:
        """Return `text` as it is shown: in capitals, with its accents."""
        # NFKC would turn an acute accent that was typed as an apostrophe into a mark.
        composed = normalize("NFKC", text.replace("´", "'"))
        return normalize("NFC", composed.translate(self._replacements).upper())

    def spell(self, text: str) -> str:
        """Return `text` in capitals and with single spaces, as all below expect it."""
        return " ".join(self.capitals(text).split())

    def _counts_as(self, character: str) -> str:
        if character in PUNCTUATION or _is_mark(character):
            return ""
        # Own letters with more accents go first. If Â is an own letter, Ấ counts as Â.
        parts = set(_decomposed(character))
        for letter in sorted(self.own, key=lambda own: -len(_decomposed(own))):
            if parts.issuperset(_decomposed(letter)):
                return letter
        # The name is used because some accents, as in Ø and Ł, do not decompose.
        latin = _ACCENTED_LATIN_NAME.match(unicodedata.name(character, ""))
        if latin:
            return latin[1]
        return self.non_latin_counts_as(character)

    def non_latin_counts_as(self, character: str) -> str:
        """Return a Greek letter without accents, and a Hebrew one in its usual form."""
        if "GREEK" in unicodedata.name(character, ""):
            return _decomposed(character)[0]
        return _FINAL_FORMS.get(character, character)

    # Words

    def in_word(self, word: str) -> str:
        """Return the letters that must be guessed: "D'ÁGUA" gives "DAGUA"."""
        return "".join(map(self.counts_as, word))

    def as_a_guess(self, word: str) -> str:
        """Return what a whole word is compared by: its letters and its vowel signs."""
        return "".join(
            character if _VOWEL_SIGNS.match(character) else self.counts_as(character)
            for character in word
        )

    def can_play(self, word: str) -> bool:
        """Whether `word` is short enough, and has only letters, marks, punctuation."""
        if len(word) > LONGEST or not self.in_word(word).isalpha():
            return False
        return not _is_mark(word[0])

    def mask(self, word: str, tried: Collection[str] | None) -> list[str]:
        """
        Return each letter of `word` with its marks, or MISSING if it was not `tried`.

        If `tried` is None, the whole word is shown.
        """
        shown: list[str] = []
        for character in word:
            letter = self.counts_as(character)
            if letter:
                is_found = tried is None or letter in tried
                shown.append(character if is_found else MISSING)
            elif character in PUNCTUATION:
                shown.append(character)
            elif shown[-1] != MISSING:
                shown[-1] += character
        return shown

    def is_from_wrong_keyboard(self, letter: str, wanted: str) -> bool:
        """Whether `letter` is Latin and no `wanted` one is, as with O for omicron."""
        return letter.isascii() and not _LATIN.search(wanted)

    def to_offer(self, text: str) -> list[str]:
        """
        Return the letters of `text`, and all the others of the alphabets that it uses.

        With whole alphabets, the letters on offer give no hint about a short word list.
        """
        offered = {self.counts_as(character) for character in set(text)}
        for first, last in _ALPHABETS:
            if any(first <= letter <= last for letter in offered):
                characters = map(chr, range(ord(first), ord(last) + 1))
                offered.update(map(self.counts_as, filter(str.isalpha, characters)))
        offered.discard("")
        return sorted(offered, key=_decomposed)


def letters(own: str = "") -> Letters:
    """Return the spelling rules in which the capitals in `own` count as themselves."""
    return Letters.shared(own)


def read_own(text: str) -> str:
    """
    Return the own letters that a host has listed, as sorted capitals.

    Raises ValueError, whose text says what is wanted.
    """
    listed = re.sub(r"[\s,]", "", normalize("NFC", text))
    # Turkish's two kinds of i are told apart by the capital of the dotted one.
    listed = listed.replace("ß", "ẞ").replace("ı", "İ")
    own = normalize("NFC", listed.upper())
    # A list with commas must have one letter between them: "ch" cannot be a letter.
    entries = text.strip(" ,").count(",") + 1
    has_digraph = "," in text and len(listed) > entries
    if not own.isalpha() or len(own) != len(listed) or has_digraph:
        raise ValueError("single letters, such as Ñ or ÅÄÖ")
    return "".join(sorted(set(own)))


def _decomposed(character: str) -> str:
    """Return the base letter, followed by each of its accents."""
    return normalize("NFD", character)


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M") or character in _JOINERS

"""How a word is spelled, and which letter each of its characters counts as."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from unicodedata import category, name, normalize

#: Shown from the start. The last are Catalan's, Hebrew's and Tibetan's.
PUNCTUATION = "-' ·׳״־་"
MISSING = "_"
LONGEST = 100

_PLAIN = str.maketrans("’‘ʼ‐‑–", "'''---", "\ufeff\xad\u200b\u200e\u200f\x1a")
_JOINERS = "\u200c\u200d"
#: Letters whose capitals Python does not give, unless a host asks for them.
_CAPITALS = {"İ": "i", "ẞ": "ß"}
_FINAL_FORMS = dict(zip("ךםןףץ", "כמנפצ", strict=True))
#: Runs of letters that are offered whole if a list uses any, so as to hint at nothing.
_ALPHABETS = (
    "AZ",
    "ΑΩ",
    "АЯ",
    "ԱՖ",
    "את",
    "اغ",
    "في",
    "अऔ",
    "कह",
    "กฮ",
    "ぁん",
    "ァン",
)
#: In the scripts of India and South-East Asia, the marks are a word's vowels.
_VOWEL_SIGNS = re.compile("[\u0900-\u109f\u1780-\u17ff]")


class Letters:
    """
    The accents of Latin and Greek letters are ignored, unless a letter is one's `own`.
    So are Hebrew's final forms. The first release, not `current`, knew only of Latin.

    Other scripts keep their letters apart: Й is not И. A mark that stands by itself,
    such as a vowel sign, is not guessed, and is shown with the letter that bears it.
    """

    def __init__(self, own: str, current: bool) -> None:
        self.own = own
        self.current = current
        special = {ord(small): big for big, small in _CAPITALS.items() if big in own}
        self._plain = {**_PLAIN, **special}
        self.of = lru_cache(maxsize=4096)(self._of)

    def capitals(self, text: str) -> str:
        """`text` as it is shown: in capitals, with its accents."""
        composed = normalize("NFKC", text.replace("´", "'")).translate(self._plain)
        return normalize("NFC", composed.upper())

    def spell(self, text: str) -> str:
        return " ".join(self.capitals(text).split())

    def _of(self, character: str) -> str:
        """The letter that a character counts as, or nothing if it is not guessed."""
        if character in PUNCTUATION or _is_mark(character):
            return ""
        parts = normalize("NFD", character)
        # The own letter with the most of its accents: where Â is one, Ấ counts as that.
        for letter in sorted(self.own, key=lambda c: -len(normalize("NFD", c))):
            if {*normalize("NFD", letter)} <= {*parts}:
                return letter
        title = name(character, "")
        if latin := re.match(r"LATIN CAPITAL LETTER ([A-Z]) WITH (?!SMALL)", title):
            return latin[1]
        if not self.current:
            return character
        return parts[0] if "GREEK" in title else _FINAL_FORMS.get(character, character)

    def in_word(self, word: str) -> str:
        """What must be guessed of a spelled word."""
        return "".join(map(self.of, word))

    def as_a_guess(self, word: str) -> str:
        """What a guess of the whole word is compared by."""
        return "".join(c if _VOWEL_SIGNS.match(c) else self.of(c) for c in word)

    def to_offer(self, text: str) -> list[str]:
        """The letters of `text`, and the rest of their alphabets."""
        used = {*map(self.of, {*text})}
        for first, last in map(tuple, _ALPHABETS):
            if any(first <= letter <= last for letter in used):
                run = map(chr, range(ord(first), ord(last) + 1))
                used |= {self.of(letter) for letter in run if letter.isalpha()}
        return sorted(used - {""}, key=lambda letter: normalize("NFD", letter))

    def can_play(self, word: str) -> bool:
        whole = len(word) <= LONGEST and self.in_word(word).isalpha()
        return whole and not _is_mark(word[0])

    def mask(self, word: str, tried: Collection[str] | None) -> list[str]:
        """Each letter with its marks, or MISSING. With None, all are shown."""
        shown: list[str] = []
        for character in word:
            if letter := self.of(character):
                shown.append(character if tried is None or letter in tried else MISSING)
            elif character in PUNCTUATION:
                shown.append(character)
            elif shown[-1] != MISSING:
                shown[-1] += character
        return shown


_made = cache(Letters)


def letters(own: str = "", current: bool = True) -> Letters:
    return _made(own, current)


def read_own(text: str) -> str:
    """The capitals that a host lists. A ValueError says what is wanted."""
    listed = re.sub(r"[\s,]", "", normalize("NFC", text))
    # Turkish's two kinds of i are told apart by the capital of the dotted one.
    listed = listed.replace("ß", "ẞ").replace("ı", "İ")
    own = normalize("NFC", listed.upper())
    digraphs = "," in text and len(listed) > text.strip(" ,").count(",") + 1
    if not own.isalpha() or len(own) != len(listed) or digraphs:
        raise ValueError("single letters, such as Ñ or ÅÄÖ")
    return "".join(sorted({*own}))


def _is_mark(character: str) -> bool:
    return category(character).startswith("M") or character in _JOINERS

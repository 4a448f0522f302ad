"""Players' names: as people type them, and never passing for another's."""

import re
from functools import lru_cache
from itertools import islice, product
from unicodedata import category, normalize

from twisted_games.events import Refused

NAME_LENGTH = 24
_MARKS_ON_A_LETTER = 4
#: Foreign letters in an otherwise Latin name that each pass for several ASCII ones.
_MOST_AMBIGUOUS = 4

#: What keyboards put in place of ' and -, and direction marks that come with a paste.
_PLAIN = str.maketrans("’‘´`＇‐‑–－", "'''''----", "\u200e\u200f\u061c\ufeff")
_SPACES = re.compile(r"[ \t\xa0\u2000-\u200a\u202f\u3000]+")
#: Beside ASCII's, those of Catalan, Japanese, Hebrew and Tibetan names.
_PUNCTUATION = " _-.'·・＝׳״־་"
#: The half-space and the joiner, after a letter of a script that is written with them.
_JOINERS = re.compile(r"(?<=[\u0600-\u109f])[\u200c\u200d]")
#: These choose one way of drawing a Chinese character.
_VARIANTS = re.compile(r"(?<=[\u3400-\u9fff])[\ufe00-\ufe02\U000e0100-\U000e01ef]")
# Letters and marks that draw nothing, with which one name could pass for another.
_INVISIBLE = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0"
    r"\U000e0100-\U000e01ef]"
)


def check_name(text: str) -> str:
    """The name that `text` spells, or Refused."""
    plain = _VARIANTS.sub("", text.translate(_PLAIN))
    name = normalize("NFC", _SPACES.sub(" ", plain).strip(" "))
    shape = "".join(map(_kind, _JOINERS.sub("", name)))
    pattern = f"(?:Lm{{0,{_MARKS_ON_A_LETTER}}}|o){{1,{NAME_LENGTH}}}"
    if not re.fullmatch(pattern, shape) or _INVISIBLE.search(name):
        raise Refused(
            "bad_name",
            f"A name is 1 to {NAME_LENGTH} letters, digits, inner spaces or _ - . '",
        )
    if sum(len(readings) > 1 for readings in _latin_readings(name)) > _MOST_AMBIGUOUS:
        raise Refused("bad_name", "That name has too many letters that mimic others.")
    return name


def _kind(character: str) -> str:
    """L for a letter, m for a mark, o for the others that a name may hold."""
    if category(character) == "Nd" or character in _PUNCTUATION:
        return "o"
    return {"L": "L", "M": "m"}.get(category(character)[0], "?")


def name_key(name: str) -> str:
    """What two names share if they differ only in case, spacing or Unicode form."""
    plain = _SPACES.sub(" ", _JOINERS.sub("", name.translate(_PLAIN)))
    return normalize("NFKC", normalize("NFKC", plain).casefold())


def mentions(text: str, name: str) -> bool:
    return name_key(name) in name_key(text)


def likenesses(name: str) -> set[str]:
    """
    Names that share one of these could be taken for each other.

    A capital may look like one letter and its small form like another, so case is
    dropped both before and after. ASCII stands for itself: Al and AI are two names.
    """
    if name.isascii():
        return {name if name.islower() else name.lower()}
    key = name_key(name)
    spellings = islice(product(*_latin_readings(name)), 3**_MOST_AMBIGUOUS)
    looks = [_look(key), _look(name), *map("".join, spellings)]
    return {key, *map(name_key, filter(None, looks))}


def _latin_readings(name: str) -> list[list[str]]:
    """
    What each character may be taken for, if the whole name looks like a Latin one.

    ASCII keeps I, l and 1 apart, but the Lisu letter that looks like them is all three.
    """
    characters = normalize("NFKD", name)
    if not all(_prototype(c).isascii() or _kind(c) == "m" for c in characters):
        return []
    return [[c] if c.isascii() else _ascii_twins(_prototype(c)) for c in characters]


@lru_cache(maxsize=4096)
def _ascii_twins(prototype: str) -> list[str]:
    twins = [twin for twin in _twins(prototype) if twin.isascii() and twin.isalnum()]
    return [prototype, *twins]


def _look(text: str) -> str:
    return "".join(map(_prototype, normalize("NFKD", text)))


@lru_cache(maxsize=4096)
def _prototype(character: str) -> str:
    """What Unicode's table of confusables draws this character as."""
    twins = [] if character.isascii() else _twins(character)
    if len(twins) != 1:
        return character
    # The table goes both ways, and a prototype lists all that look like it.
    return twins[0] if len(_twins(twins[0])) != 1 else min(character, twins[0])


def _twins(character: str) -> list[str]:
    # Not at the top: the table takes a while to load, and ASCII needs none.
    from confusable_homoglyphs.confusables import confusables_data  # type: ignore[import-untyped]

    return [twin["c"].strip("\u200e") for twin in confusables_data.get(character, ())]

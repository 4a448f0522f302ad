"""
Players' names, in any script.

Three questions are answered here, each more widely than the one before:

- `check_name`: which name did a person mean, and is it allowed? Keyboards and pastes
  add curly apostrophes, odd spaces and direction marks, which are made plain.
- `name_key`: is this the same name? Case, spacing and Unicode form do not matter.
- `likenesses`: could this name be taken for that one? "Ann" with a Cyrillic A looks
  like the Latin one, so only one of them may be in use. This goes by Unicode's table
  of confusable characters.
"""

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


#: A name, in the letters of `_kind`: each letter may carry a few marks.
_SHAPE = re.compile(f"(?:Lm{{0,{_MARKS_ON_A_LETTER}}}|o){{1,{NAME_LENGTH}}}")


def check_name(text: str) -> str:
    """Return the name that `text` spells, or raise Refused."""
    plain = _VARIANTS.sub("", text.translate(_PLAIN))
    name = normalize("NFC", _SPACES.sub(" ", plain).strip(" "))
    shape = "".join(_kind(character) for character in _JOINERS.sub("", name))
    if not _SHAPE.fullmatch(shape) or _INVISIBLE.search(name):
        raise Refused(
            "bad_name",
            f"A name is 1 to {NAME_LENGTH} letters, digits, inner spaces or _ - . '",
        )
    ambiguous = [readings for readings in _latin_readings(name) if len(readings) > 1]
    if len(ambiguous) > _MOST_AMBIGUOUS:
        raise Refused("bad_name", "That name has too many letters that mimic others.")
    return name


def _kind(character: str) -> str:
    """L for a letter, m for a mark, o for another that is allowed, and else ?."""
    unicode_category = category(character)
    if unicode_category == "Nd" or character in _PUNCTUATION:
        return "o"
    if unicode_category.startswith("L"):
        return "L"
    return "m" if unicode_category.startswith("M") else "?"


def name_key(name: str) -> str:
    """What two names share if they differ only in case, spacing or Unicode form."""
    plain = _SPACES.sub(" ", _JOINERS.sub("", name.translate(_PLAIN)))
    return normalize("NFKC", normalize("NFKC", plain).casefold())


def mentions(text: str, name: str) -> bool:
    """Whether `text` holds the name in any of its spellings."""
    return name_key(name) in name_key(text)


def likenesses(name: str) -> set[str]:
    """
    Return keys, such that two names which share one could be taken for each other.

    A capital may look like one letter and its small form like another, so case is
    dropped both before and after. ASCII stands for itself: Al and AI are two names.
    """
    if name.isascii():
        # Reusing the name where possible saves a string for each player.
        return {name if name.islower() else name.lower()}
    key = name_key(name)
    spellings = islice(product(*_latin_readings(name)), 3**_MOST_AMBIGUOUS)
    looks = [_look(key), _look(name)]
    looks += ["".join(spelling) for spelling in spellings]
    return {key} | {name_key(look) for look in looks if look}


def _latin_readings(name: str) -> list[list[str]]:
    """
    What each character may be taken for, if the whole name looks like a Latin one.

    ASCII keeps I, l and 1 apart, but the Lisu letter that looks like them is all three.
    """
    readings = []
    for character in normalize("NFKD", name):
        prototype = _prototype(character)
        if character.isascii():
            readings.append([character])
        elif prototype.isascii() or _kind(character) == "m":
            readings.append(_ascii_lookalikes(prototype))
        else:
            return []
    return readings


@lru_cache(maxsize=4096)
def _ascii_lookalikes(prototype: str) -> list[str]:
    others = _lookalikes(prototype)
    return [prototype, *(one for one in others if one.isascii() and one.isalnum())]


def _look(text: str) -> str:
    return "".join(_prototype(character) for character in normalize("NFKD", text))


@lru_cache(maxsize=4096)
def _prototype(character: str) -> str:
    """The character that stands for all those which look like this one."""
    if character.isascii():
        return character
    # The table goes both ways: a character lists its prototype, and a prototype lists
    # all that look like it.
    lookalikes = _lookalikes(character)
    if len(lookalikes) != 1:
        return character
    [other] = lookalikes
    if len(_lookalikes(other)) != 1:
        return other
    return min(character, other)  # They list only each other, so either will do.


def _lookalikes(character: str) -> list[str]:
    # Not at the top: the table takes a while to load, and ASCII needs none.
    from confusable_homoglyphs.confusables import confusables_data  # type: ignore[import-untyped]

    entries = confusables_data.get(character, ())
    return [entry["c"].strip("\u200e") for entry in entries]

"""Words to guess: their letters, the bundled lists, and a host's own files."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

LANGUAGES = ("english", "portuguese")
#: Shown from the start.
PUNCTUATION = "-' "
LONGEST = 100
_SHORTEST_BUNDLED = 5

_NOT_FOR_CLASS = """
abuse addict alcohol assault bullet casino cigar pistol rifle satoshi tobacco weapon
absinto autismo baseado budismo cacetada cigana crioulo ereto excitar gemido gostoso
judeu libido mamilo morena motel mulata negrito nudez orgasmo pistola sedutor
sensual silicone veado vibrador
"""

_PLAIN_PUNCTUATION = str.maketrans("’‘ʼ‐‑–", "'''---")
_BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


class BadWordFile(Exception):
    """A file gives no word to play with."""


def spelling(text: str) -> str:
    """`text` as it is shown: in capitals, with its accents."""
    plain = " ".join(text.translate(_PLAIN_PUNCTUATION).split())
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKC", plain).upper())


@lru_cache(maxsize=1024)
def unaccented(letter: str) -> str:
    """A Latin capital without its accent. Other scripts keep theirs: Й is not И."""
    name = unicodedata.name(letter, "")
    base = re.match(r"LATIN CAPITAL LETTER ([A-Z]) WITH (?!SMALL)", name)
    return base[1] if base else letter


def letters(word: str) -> str:
    """What must be guessed of a spelled word."""
    return "".join(unaccented(c) for c in word if c not in PUNCTUATION)


def is_playable(word: str) -> bool:
    return len(word) <= LONGEST and letters(word).isalpha()


@cache
def bundled(language: str) -> tuple[str, ...]:
    """The words of the `mnemonic` package's list for `language`."""
    path = files("mnemonic") / "wordlist" / f"{language}.txt"
    left_out = _NOT_FOR_CLASS.split()
    return tuple(
        spelling(word)
        for word in path.read_text(encoding="utf-8").split()
        if len(word) >= _SHORTEST_BUNDLED and word not in left_out
    )


def read_file(path: str) -> tuple[tuple[str, ...], list[str]]:
    """The words in a file, and a warning for each line that cannot be played."""
    try:
        lines = _lines(Path(path).read_bytes())
    except OSError as error:
        raise BadWordFile(f"cannot read {path}: {error.strerror}") from None
    words: dict[str, None] = {}
    warnings = []
    for number, line in enumerate(lines, 1):
        entry = re.split(r"(?:^|\s)#", line)[0].strip()
        word = spelling(entry)
        if is_playable(word):
            words[word] = None
        elif word:
            warnings.append(
                f"{path}:{number}: skipped {entry[:40]!r}: an entry is up to "
                f"{LONGEST} letters, hyphens, apostrophes and spaces"
            )
    if not words:
        cause = f" ({warnings[0]})" if warnings else ""
        raise BadWordFile(f"{path} holds no word to play with{cause}")
    return tuple(words), warnings


def _lines(data: bytes) -> Iterable[str]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            data = data.decode(encoding, "replace").encode()
            break
    # Line by line, because files get joined from parts saved in different ways.
    data = data.replace(codecs.BOM_UTF8, b"").rstrip(b"\x1a")
    return map(_decode, data.splitlines())


def _decode(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", "replace")

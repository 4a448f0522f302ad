"""A host's own list of words, as people and spreadsheets save one."""

import csv
import re
from itertools import islice
from pathlib import Path

from twisted_games.games.hangman.letters import LONGEST, Letters

_WARNINGS = 3
_COMMENT = re.compile(r"(?:^|\s)#.*|^SEP=.$")
_BULLET = re.compile(r"^(?:[-*•–]|\d+[.)])\s+")
_COLUMNS = re.compile(r"[\t,;:=|/(\[،؛、]|\s-|-\s|—")
_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_QUOTED = re.compile(r'["“„«]([^"“”»]*)["“”»]')
#: What a first column may be headed, within so many rows.
_HEADER_ROWS = 5
_HEADINGS = """
WORD WORDS TERM TERMS ANSWER VOCABULARY PALAVRA PALAVRAS PALABRA PALABRAS MOT MOTS WORT
WÖRTER PAROLA PAROLE WOORD SŁOWO KELIME СЛОВО СЛОВА ΛΈΞΗ शब्द كلمة מילה 単語 단어
"""


class BadWordFile(Exception):
    """A file gives no word to play with."""


def read_file(
    path: str, letters: Letters, encoding: str | None = None
) -> tuple[tuple[str, ...], list[str]]:
    """The words in a file, and a few lines that say how it was read."""
    import chardet  # Not at the top, where every twistd command would wait for it.

    try:
        data = Path(path).read_bytes().removesuffix(b"\x1a")  # As DOS ended a file.
    except OSError as error:
        raise BadWordFile(f"cannot read {path}: {error.strerror}") from None
    # Old Macs', DOS's and mainframes' code pages would only be mistaken for others.
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    if encoding is None:
        found = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1)
        encoding = found["encoding"]
    if encoding is None:
        raise BadWordFile(f"{path} holds no word to play with: it is not plain text")
    lines = data.decode(encoding, "replace").splitlines()
    words, skipped, notes = _entries(letters.capitals("\n".join(lines)), letters)
    warnings = [
        f"{path}:{number}: skipped {lines[number - 1].strip()[:40]!r}: a word comes "
        f"first, and is up to {LONGEST} letters, hyphens, apostrophes and spaces"
        for number in skipped[:_WARNINGS]
    ]
    if not words:
        cause = f" ({warnings[0]})" if warnings else ""
        raise BadWordFile(
            f"{path} holds no word to play with if its --encoding is {encoding}{cause}"
        )
    if len(skipped) > _WARNINGS:
        warnings.append(f"{path}: {len(skipped):,} lines were skipped in all")
    example = next((word for word in words if not word.isascii()), "")
    summary = f"{len(words):,} word{'s' * (len(words) > 1)}, read as {encoding}"
    if example:
        summary += f". If {example} looks wrong, give --encoding"
    return words, [*warnings, *(f"{path}: {note}" for note in (*notes, summary))]


def _entries(
    text: str, letters: Letters
) -> tuple[tuple[str, ...], list[int], list[str]]:
    """The words, the numbers of the lines that are skipped, and what was assumed."""
    if 2 * len(_GAP.findall(text)) > text.count("\n"):  # Columns lined up by spaces.
        text = _GAP.sub("\t", text)
    if not re.search(r"(?m)^[^,;\n]", text):  # A sheet whose first column is empty.
        text = re.sub(r"(?m)^[,;]", "", text)
    lines = text.split("\n")
    header, delimiter, column = _header(lines)
    if column:
        rows = (next(csv.reader([line], delimiter=delimiter), []) for line in lines)
        lines = ["".join(row[column : column + 1]) for row in rows]
    words: dict[str, None] = {}
    skipped, has_columns = [], False
    for number, line in enumerate(lines[header:], header + 1):
        if line.isalpha() and len(line) <= LONGEST:  # Most are, and lists can be long.
            words[line] = None
            continue
        word, rest = _split(line)
        if word and letters.can_play(word):
            words[word], has_columns = None, has_columns or bool(rest)
        elif word or rest:
            skipped.append(number)
    notes = [f"line {header} is taken for a header"] if header else []
    if column or has_columns:
        notes.append(f"column {column + 1} is taken for the word")
    return tuple(words), skipped, notes


def _split(line: str) -> tuple[str, str]:
    """A line's first column, and whatever else it says."""
    entry = _BULLET.sub("", _COMMENT.sub("", line.strip()).strip())
    if quoted := _QUOTED.match(entry):
        word, rest = quoted[1], entry[quoted.end() :]
    else:
        word, rest, *_ = *_COLUMNS.split(entry, maxsplit=1), ""
    return " ".join(word.split()), rest.strip(' \t,;|"')


def _header(lines: list[str]) -> tuple[int, str, int]:
    """The heading line's number or 0, its delimiter, and the word's column."""
    filled = ((n, line) for n, line in enumerate(lines, 1) if _split(line)[0])
    for number, line in islice(filled, _HEADER_ROWS):
        delimiter = max("\t;,|", key=line.count)
        cells = [cell.strip(' "') for cell in line.replace("İ", "I").split(delimiter)]
        for column, cell in enumerate(cells):
            if len(cells) > 1 and _split(cell)[0] in _HEADINGS.split():
                return number, delimiter, column
        if len(cells) > 1 and all(cells):
            break  # The table has begun.
    return 0, "", 0

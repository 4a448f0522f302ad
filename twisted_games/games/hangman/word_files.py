"""
Reads a host's own list of words, as people and spreadsheets save one.

There are four steps. chardet names the encoding, `word_rows` cuts the lines into
cells, `word_layout` decides which cells hold the words, and those cells are read.
A step that cannot decide refuses the file, and names the flag that settles it.
"""

from pathlib import Path

from twisted_games.games.hangman.letters import LONGEST, Letters
from twisted_games.games.hangman.word_layout import Column, Layout, decide_layout
from twisted_games.games.hangman.word_rows import BadWordFile, Row, read_rows

__all__ = ["BadWordFile", "read_file"]

_WARNINGS = 3
_WORDS_SHOWN = 5
#: chardet gives about 0.1 for ten foreign words, and up to 0.03 for its wrong guesses.
_SURE = 0.05
#: The protocol promises to read this one, however few accents a file has.
_PROMISED = "Windows-1252"


def read_file(
    path: str,
    letters: Letters,
    encoding: str | None = None,
    header: int | None = None,
    column: Column | None = None,
) -> tuple[tuple[str, ...], list[str]]:
    """
    The words in a file, and a few lines that say how it was read.

    The last three arguments are the host's flags. Raises BadWordFile.
    """
    try:
        data = Path(path).read_bytes().removesuffix(b"\x1a")  # As DOS ended a file.
    except OSError as error:
        raise BadWordFile(f"cannot read {path}: {error.strerror}") from None
    try:
        encoding = encoding or _detect_encoding(data)
        lines = _decode(data, encoding).splitlines()
        rows, is_csv = read_rows(letters.capitals("\n".join(lines)).split("\n"))
        captions = [row.line for row in rows if row.is_caption]
        rows = [row for row in rows if not row.is_caption]
        layout = Layout(0, 1)
        if rows:
            layout = decide_layout(rows, is_csv, letters, header, column)
    except BadWordFile as cause:
        raise BadWordFile(f"{path}: {cause}") from None

    body = [row for row in rows if row.line > layout.header]
    words, skipped = _words(body, layout.column, letters)
    notes = _warnings(path, lines, skipped)
    notes += [f"{path}: {note}" for note in _assumptions(layout, body, captions)]
    if not words:
        cause_given = f" ({notes[0]})" if notes else ""
        raise BadWordFile(f"{path} holds no word to play with{cause_given}")
    return words, [*notes, f"{path}: {_summary(words, encoding)}"]


def _detect_encoding(data: bytes) -> str:
    import chardet  # Not at the top, where every twistd command would wait for it.

    # Old Macs', DOS's and mainframes' code pages would only be mistaken for others.
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1)
    encoding = found["encoding"]
    if encoding is None:
        raise BadWordFile("it is not plain text. Save it as text or CSV")
    if found["confidence"] < _SURE and encoding != _PROMISED:
        raise BadWordFile(
            f"its encoding is uncertain, and may be {encoding}. Save it as UTF-8, or "
            "give --encoding, such as cp1252 for Western European languages"
        )
    return encoding


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeError:
        raise BadWordFile(
            f"it is not all in {encoding}. Save it as UTF-8, or give its --encoding"
        ) from None


def _words(
    rows: list[Row], column: Column, letters: Letters
) -> tuple[tuple[str, ...], list[int]]:
    """The words without repeats, and the lines on which something was skipped."""
    words: dict[str, None] = {}
    skipped: dict[int, None] = {}
    for row in rows:
        cells = row.filled if column == "all" else [row.cell(column - 1)]
        for cell in cells:
            is_simple = cell.isalpha() and len(cell) <= LONGEST  # The quick test.
            if is_simple or letters.can_play(cell):
                words[cell] = None
            else:
                skipped[row.line] = None
    return tuple(words), list(skipped)


def _warnings(path: str, lines: list[str], skipped: list[int]) -> list[str]:
    warnings = [
        f"{path}:{number}: skipped {lines[number - 1].strip()[:40]!r}: a word "
        f"is up to {LONGEST} letters, hyphens, apostrophes and spaces"
        for number in skipped[:_WARNINGS]
    ]
    if len(skipped) > _WARNINGS:
        warnings.append(f"{path}: {len(skipped):,} lines were skipped in all")
    return warnings


def _assumptions(layout: Layout, body: list[Row], captions: list[int]) -> list[str]:
    notes = []
    if layout.header:
        notes.append(f"line {layout.header} is taken for a header (see --header)")
    if captions:
        notes.append(
            f"lines that end in a colon, such as line {captions[0]}, are left out"
        )
    if layout.column == "all":
        notes.append("every cell is taken for a word (see --column)")
    elif layout.column > 1 or any(len(row.filled) > 1 for row in body):
        notes.append(f"column {layout.column} is taken for the word (see --column)")
    return notes


def _summary(words: tuple[str, ...], encoding: str) -> str:
    count = "1 word" if len(words) == 1 else f"{len(words):,} words"
    shown = ", ".join(words[:_WORDS_SHOWN])
    if len(words) > _WORDS_SHOWN:
        shown += ", ..."
    accented = next((word for word in words if not word.isascii()), None)
    if accented is None:
        return f"{count}: {shown}"
    return (
        f"{count}, read as {encoding}. If {accented} looks wrong, give --encoding. "
        f"The list begins: {shown}"
    )

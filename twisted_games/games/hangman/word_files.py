"""
Reads a host's own list of words, as people and spreadsheets save one.

Such a file may be a plain list, a list with bullets and hints, or a table with a
header. `read_file` takes it through four steps, each with its own section below:

1. Decode the bytes, in the encoding that chardet detects.
2. Cut the lines into rows of cells.
3. Decide the layout: below which line, and in which column, the words are.
4. Collect those cells, and write a few notes for the host on what was assumed.

A step that cannot decide never guesses. It refuses the file, and names the flag that
settles the question. What the host has said with a flag is never second-guessed.

The text is put in capitals before step 2, so the patterns here match only capitals.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from twisted_games.games.hangman.letters import LONGEST, Letters

#: A column's number, counted from 1, or every cell of the file.
Column = int | Literal["all"]


class BadWordFile(Exception):
    """A file cannot be read, or can be read in several ways. The text says why."""


class WordList(NamedTuple):
    """What was found in a file."""

    #: In capitals and in the file's order, without repeats.
    words: tuple[str, ...]
    #: Lines for the host: what was skipped, what was assumed, and a summary.
    notes: list[str]


class _Row(NamedTuple):
    """One line of a list, or one row of a table."""

    #: The line on which it begins, counted from 1.
    line: int
    cells: list[str]
    has_bullet: bool = False
    #: Whether it is a line such as "Animals:", which names the words below it.
    is_caption: bool = False

    @property
    def filled_cells(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


class _Layout(NamedTuple):
    """Where a file's words are."""

    #: How many lines at the top of the file hold no words.
    header: int
    column: Column


def read_file(
    path: str,
    letters: Letters,
    encoding: str | None = None,
    header: int | None = None,
    column: Column | None = None,
) -> WordList:
    """
    Return the words in a file. Raises BadWordFile, also if there are none.

    The last three arguments are the host's flags. With None, the file decides.
    """
    try:
        # DOS ended a text file with Ctrl-Z.
        data = Path(path).read_bytes().removesuffix(b"\x1a")
    except OSError as error:
        raise BadWordFile(f"cannot read {path}: {error.strerror}") from None
    try:
        encoding = encoding or _detect_encoding(data)
        lines = _decode(data, encoding).splitlines()
        table = _read_table(letters.capitals("\n".join(lines)).split("\n"))
        layout = _decide_layout(table, letters, header, column)
    except BadWordFile as cause:
        raise BadWordFile(f"{path}: {cause}") from None

    body = [row for row in table.rows if row.line > layout.header]
    words, skipped_lines = _collect_words(body, layout.column, letters)
    notes = _warnings(path, lines, skipped_lines)
    for assumption in _assumptions(layout, body, table.caption_lines):
        notes.append(f"{path}: {assumption}")
    if not words:
        likely_cause = f" ({notes[0]})" if notes else ""
        raise BadWordFile(f"{path} holds no word to play with{likely_cause}")
    notes.append(f"{path}: {_summary(words, encoding)}")
    return WordList(words, notes)


# Step 1: the encoding

#: chardet gives about 0.1 for ten foreign words, and up to 0.03 for its wrong guesses.
_LEAST_CONFIDENCE = 0.05
#: The protocol promises to read this one, however few accents a file has.
_PROMISED_ENCODING = "Windows-1252"


def _detect_encoding(data: bytes) -> str:
    import chardet  # Not at the top, where every twistd command would wait for it.

    # Old Macs', DOS's and mainframes' code pages would only be mistaken for others.
    era = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1)
    encoding = found["encoding"]
    if encoding is None:
        raise BadWordFile("it is not plain text. Save it as text or CSV")
    if found["confidence"] < _LEAST_CONFIDENCE and encoding != _PROMISED_ENCODING:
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


# Step 2: rows and cells
#
# The separator is chosen once for the whole file: it is the one that comes first in
# most lines. If spreadsheets write that separator, the `csv` module reads the file, so
# a quoted cell may hold separators and line breaks. Otherwise the file was typed by
# hand, and each line is a row.
#
# Either way, a cell is left with its bare text. It loses its bullet, its quotes, its
# comment, and any note in brackets or after a slash.
#
# A dictionary has a million lines, nearly all of which are one plain word. That is why
# several functions begin by testing `str.isalpha`.

_CSV_DELIMITERS = "\t,;|،؛、"
_SEPARATOR = re.compile(rf"[{_CSV_DELIMITERS}:=—]|\s-|-\s")
#: These separate only if most lines have one, since a phrase may hold them too.
_WEAK_SEPARATORS = (
    re.compile(r"(?<=\S) {2,}(?=\S)"),  # Columns that are lined up with spaces.
    re.compile(r" (?=\d[\d.,]*$)"),  # apple 120
    re.compile(r"(?<=\d) (?=[^\W\d])(?=\D*$)"),  # 120 apple
)
#: A row may begin with one of these cells, and is then no comment: the heading "#", a
#: number such as "#1", or a spreadsheet's error such as "#N/A" or "#REF!".
_HASH_CELL = r"#[,;]|#(?:\d+|N/A|[A-Z/0]+[!?])[,;\t]"
#: "sep=;" is a line for Excel.
_COMMENT_LINE = re.compile(rf'\s*(?!{_HASH_CELL})#|"?SEP=.?"?$')
#: "#1 owl" may be the first word of a list, or a comment.
_NUMBER_OR_COMMENT = re.compile(r"\s*#\d{1,3}[.):]? +\S")
#: The top of a worksheet, as in "Name: ____  Date: ____".
_BLANK_TO_FILL = re.compile(r"\s*(NAME|DATE|CLASS)\s*:?\s*_{2,}")
_COMMENT = re.compile(r"\s#.*")
#: Such as "- ", "1." or "a)". The "1." of the number "1.5" is not one.
_BULLET = re.compile(r"(?:[-*•]\s|•|\(?\d+[.)](?![\d,;\t])|\(?[A-Z]\))\s*")
_BRACKETS = re.compile(r"\([^)]*\)|\[[^]]*\]")
_NOTE = re.compile(r"[/(\[].*")
_QUOTED = re.compile(r"""["“„«](.*)["“”»]|'(.*)'""")


class _Table(NamedTuple):
    """A file after step 2."""

    #: The rows that hold anything, except for captions.
    rows: list[_Row]
    caption_lines: list[int]
    is_csv: bool


def _read_table(lines: list[str]) -> _Table:
    _refuse_doubtful_comments(lines)
    # Lines are blanked and not removed, so that the others keep their numbers.
    lines = ["" if _holds_no_words(line) else line for line in lines]
    filled = [line for line in lines if line.strip()]
    if len(filled) == 1 and filled[0].count("/") >= 2:
        # "owl/cat/dog" is a list. Anywhere else, a slash begins a note.
        lines = [line.replace("/", ",") for line in lines]

    bare_lines = [_bare(line) for line in lines if line.strip()]
    delimiter = _csv_delimiter(bare_lines)
    if delimiter:
        rows = list(_csv_rows(lines, delimiter))
    else:
        rows = list(_typed_rows(lines, _weak_separators(bare_lines)))
    return _Table(
        rows=[row for row in rows if any(row.cells) and not row.is_caption],
        caption_lines=[row.line for row in rows if row.is_caption],
        is_csv=bool(delimiter),
    )


def _refuse_doubtful_comments(lines: list[str]) -> None:
    for number, line in enumerate(lines, 1):
        if _NUMBER_OR_COMMENT.match(line):
            raise BadWordFile(
                f"line {number} may be a numbered word or a comment. Remove its # to "
                "play it, or put a space after the # to skip it"
            )


def _holds_no_words(line: str) -> bool:
    return bool(_COMMENT_LINE.match(line) or _BLANK_TO_FILL.match(line))


def _bare(line: str) -> str:
    """Remove the parts of a line in which a separator would mean nothing."""
    if line.isalpha():
        return line
    line = _COMMENT.sub("", line).strip()
    bullet = _BULLET.match(line)
    if bullet:
        line = line[bullet.end() :]
    return _BRACKETS.sub("()", line)


def _csv_delimiter(lines: list[str]) -> str:
    """Return the separator that comes first in most lines, if it is one of CSV's."""
    first_separators: Counter[str] = Counter()
    for line in lines:
        if line.isalpha():
            continue
        unquoted = re.sub(r'"[^"]*"', "", line)
        # A colon at the end marks a caption, and separates nothing.
        found = _SEPARATOR.search(unquoted.rstrip(":"))
        if found:
            first_separators[found[0]] += 1
    if not first_separators:
        return ""
    [(commonest, _)] = first_separators.most_common(1)
    return commonest if commonest in _CSV_DELIMITERS else ""


def _weak_separators(lines: list[str]) -> list[re.Pattern[str]]:
    """Return those of the weak separators that more than half of the lines have."""
    spaced_lines = [line for line in lines if " " in line]
    common = []
    for separator in _WEAK_SEPARATORS:
        count = sum(1 for line in spaced_lines if separator.search(line))
        if count > len(lines) / 2:
            common.append(separator)
    return common


def _csv_rows(lines: list[str], delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(
        (line.rstrip(" ") + "\n" for line in lines),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
    )
    line_number = 1
    try:
        for raw_cells in reader:
            raw_cells = _up_to_comment(raw_cells)
            cells = [_csv_cell(cell, delimiter) for cell in raw_cells]
            yield _make_row(line_number, "".join(raw_cells), cells)
            line_number = reader.line_num + 1
    except csv.Error:
        raise BadWordFile(
            f"line {line_number} opens a quotation mark that does not close at the end "
            "of its cell. Close it there, or remove it"
        ) from None


def _up_to_comment(cells: list[str]) -> list[str]:
    """Drop the cells after the one where a comment begins, which are part of it."""
    for index, cell in enumerate(cells):
        if _COMMENT.search(cell):
            return cells[: index + 1]
    return cells


def _csv_cell(cell: str, delimiter: str) -> str:
    cell = _bare(" ".join(cell.split()))
    # A cell that holds the delimiter was quoted, so as to stay whole. Any other ends
    # at a separator of another kind, as in "owl - a bird".
    if delimiter not in cell:
        cell = _SEPARATOR.split(cell)[0] or cell
    return _cell_text(cell)


def _typed_rows(
    lines: list[str], weak_separators: list[re.Pattern[str]]
) -> Iterator[_Row]:
    for line_number, line in enumerate(lines, 1):
        if line.isalpha():
            yield _Row(line_number, [line])
            continue
        bare = _bare(line)
        for separator in weak_separators:
            bare = separator.sub("\t", bare)
        # Empty cells are dropped, so that " - " or a run of tabs is one separator.
        cells = [_cell_text(cell) for cell in _SEPARATOR.split(bare) if cell.strip()]
        yield _make_row(line_number, line, cells)


def _make_row(line_number: int, line: str, cells: list[str]) -> _Row:
    line = _COMMENT.sub("", line).strip()
    filled_count = sum(1 for cell in cells if cell)
    return _Row(
        line_number,
        cells,
        has_bullet=bool(_BULLET.match(line)),
        is_caption=line.endswith(":") and filled_count == 1,
    )


def _cell_text(cell: str) -> str:
    """Remove a cell's note and its quotes. A cell that is only a note keeps it."""
    cell = cell.strip()
    cell = _NOTE.sub("", cell).strip() or cell
    quoted = _QUOTED.fullmatch(cell)
    if quoted:
        cell = quoted[1] or quoted[2] or ""
    return " ".join(cell.split())


# Step 3: the layout
#
# A file has columns if at least half of its rows have several cells, and is otherwise
# a list. Its top row is its first, except that CSV may have titles of one cell above.
#
# The top row is a header if it has a known heading, such as "word". Without one, a
# list has no header, and nor has a table whose rows are numbered from the top. Any
# other table is refused, since "Begriff;Hinweis" looks just like "Apfel;Obst". So is
# a list with a few rows of CSV, whose further cells may be hints or more words.

_WORD_HEADINGS = frozenset(
    """
    WORD WORDS TERM TERMS VOCABULARY PALAVRA PALAVRAS PALABRA PALABRAS MOT MOTS WORT
    WÖRTER PAROLA PAROLE WOORD SŁOWO KELIME KELİME
    СЛОВО СЛОВА ΛΈΞΗ शब्द كلمة מילה 単語 단어
    """.split()  # noqa: SIM905
)
#: This marks a header too, but beside other columns it need not hold the words.
_ANSWER_HEADING = "ANSWER"
#: So many rows are enough to tell what a column holds.
_SAMPLE_ROWS = 1000


def _decide_layout(
    table: _Table, letters: Letters, header: int | None, column: Column | None
) -> _Layout:
    """Work out whichever of `header` and `column` the host has not given."""
    rows = table.rows
    if not rows:
        return _Layout(0, 1)
    if column is None and table.is_csv and _is_one_row_of_words(rows):
        if header is None and _has_word_heading(rows[0].cells):
            raise BadWordFile(
                "its only row looks like a header, which leaves no word to play with. "
                "If every cell is a word, give --column all"
            )
        column = "all"
    if column == "all":
        return _Layout(header or 0, column)

    is_header_detected = header is None
    if header is None:
        header = _find_header(rows, table.is_csv)
    if column is None:
        above = [row for row in rows if row.line <= header]
        headings = above[-1] if above else _Row(0, [])
        sample = rows[len(above) :][:_SAMPLE_ROWS]
        column = 1 + _find_column(
            headings, sample, letters, is_header_detected, table.is_csv
        )
    return _Layout(header, column)


def _is_one_row_of_words(rows: list[_Row]) -> bool:
    """Two cells may be a word and its hint, so it takes three."""
    cells = rows[0].filled_cells
    return len(rows) == 1 and len(cells) >= 3 and not any(map(_is_number, cells))


def _find_header(rows: list[_Row], is_csv: bool) -> int:
    """Return the line of the header, or 0 if there is none."""
    first = rows[0]
    wide_rows = [row for row in rows if len(row.filled_cells) > 1]
    rows_with_separator = sum(1 for row in rows if len(row.cells) > 1)
    has_columns = bool(wide_rows) and rows_with_separator >= len(rows) / 2

    top = wide_rows[0] if has_columns and is_csv else first
    if _is_header(top, wide_rows) and not top.has_bullet:
        return top.line
    if first.has_bullet or _is_numbered(rows):
        return 0
    if has_columns and not _is_numbered(wide_rows):
        raise _may_be_header(wide_rows[0], rows)
    if has_columns or (is_csv and wide_rows):
        raise _may_be_header(first, rows)
    if len(rows) > 2 and all(row.has_bullet for row in rows[1:]):
        raise BadWordFile(
            f"only line {first.line} has no bullet or number, so it may be a title. "
            f"Give --header {first.line} to skip it, or --header 0 to play it"
        )
    return 0


def _may_be_header(doubtful: _Row, rows: list[_Row]) -> BadWordFile:
    line = doubtful.line
    line_above = max((row.line for row in rows if row.line < line), default=0)
    advice = f"--header {line} to skip it, or --header {line_above} to play it"
    if line_above:
        advice += ", or --header 0 to play the lines above it too"
    return BadWordFile(
        f"it has columns, and line {line} may be a header or may hold a "
        f"word. Give {advice}. If every cell is a word, give --column all"
    )


def _is_header(top: _Row, wide_rows: list[_Row]) -> bool:
    if _has_word_heading(top.cells) or _ANSWER_HEADING in top.cells:
        return True
    # "Word list" may also be a title, with the real header just below it.
    is_title = any(_has_word_heading(row.cells) for row in wide_rows[:2])
    return any(map(_describes_words, top.cells)) and not is_title


def _find_column(
    headings: _Row,
    sample: list[_Row],
    letters: Letters,
    is_header_detected: bool,
    is_csv: bool,
) -> int:
    """Return the index of the column headed "word", or else of the first with words."""
    width = max((len(row.cells) for row in sample), default=0)
    candidates = [
        index for index in range(width) if _holds_words(sample, index, letters)
    ]
    first = candidates[0] if candidates else 0
    if len(headings.cells) < 2:
        # "1. owl - a bird" puts its word first, but "1,a bird,owl" need not.
        if is_csv and is_header_detected and not headings.cells and len(candidates) > 1:
            numbers = " or ".join(f"--column {index + 1}" for index in candidates)
            raise BadWordFile(
                f"several columns may hold the words. Give {numbers}, or --column all"
            )
        return first

    named = _columns_named_for_words(headings, candidates)
    if len(named) == 1:
        return named[0]
    if len(candidates) < 2:
        return first
    # Headings that the host pointed out may be in any language, so they raise no
    # doubt. Those that were detected do, unless the first is "answer".
    if not named and (
        not is_header_detected or headings.cell(first) == _ANSWER_HEADING
    ):
        return first
    choices = " or ".join(
        f"--column {index + 1} for {headings.cell(index) or 'the one with no heading'}"
        for index in candidates
    )
    raise BadWordFile(f"several columns may hold the words. Give {choices}")


def _columns_named_for_words(headings: _Row, candidates: list[int]) -> list[int]:
    """An exact heading, such as "word", goes before one such as "spelling word"."""
    exact = [
        index for index, cell in enumerate(headings.cells) if cell in _WORD_HEADINGS
    ]
    if exact:
        return exact
    return [index for index in candidates if _describes_words(headings.cell(index))]


def _has_word_heading(cells: list[str]) -> bool:
    return not _WORD_HEADINGS.isdisjoint(cells)


def _describes_words(cell: str) -> bool:
    """Whether a cell is a heading such as "Spelling words" or "Animal list"."""
    parts = re.split(r"[ _]", cell)
    if parts[1:] == ["LIST"]:
        return True
    return len(parts) <= 2 and _has_word_heading(parts)


def _holds_words(rows: list[_Row], index: int, letters: Letters) -> bool:
    """Whether at least half of a column's filled cells could be played."""
    cells = [row.cell(index) for row in rows if row.cell(index)]
    playable = sum(1 for cell in cells if letters.can_play(cell))
    return bool(cells) and playable >= len(cells) / 2


def _is_numbered(rows: list[_Row]) -> bool:
    """Whether some column has a number in every row. A header would have a name."""
    return any(
        all(_is_number(row.cell(index)) for row in rows)
        for index in range(len(rows[0].cells))
    )


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"\d[\d.,]*", cell) is not None


# Step 4: the words, and the notes for the host

_MOST_WARNINGS = 3
_WORDS_IN_SUMMARY = 5


def _collect_words(
    rows: list[_Row], column: Column, letters: Letters
) -> tuple[tuple[str, ...], list[int]]:
    """Return the words without repeats, and the lines where a cell was skipped."""
    # These dicts serve as sets that keep their order.
    words: dict[str, None] = {}
    skipped_lines: dict[int, None] = {}
    for row in rows:
        cells = row.filled_cells if column == "all" else [row.cell(column - 1)]
        for cell in cells:
            is_plain_word = cell.isalpha() and len(cell) <= LONGEST
            if is_plain_word or letters.can_play(cell):
                words[cell] = None
            else:
                skipped_lines[row.line] = None
    return tuple(words), list(skipped_lines)


def _warnings(path: str, lines: list[str], skipped_lines: list[int]) -> list[str]:
    warnings = []
    for number in skipped_lines[:_MOST_WARNINGS]:
        beginning = lines[number - 1].strip()[:40]
        warnings.append(
            f"{path}:{number}: skipped {beginning!r}: a word is up to {LONGEST} "
            "letters, hyphens, apostrophes and spaces"
        )
    if len(skipped_lines) > _MOST_WARNINGS:
        warnings.append(f"{path}: {len(skipped_lines):,} lines were skipped in all")
    return warnings


def _assumptions(
    layout: _Layout, body: list[_Row], caption_lines: list[int]
) -> list[str]:
    notes = []
    if layout.header:
        notes.append(f"line {layout.header} is taken for a header (see --header)")
    if caption_lines:
        notes.append(
            f"lines that end in a colon, such as line {caption_lines[0]}, are left out"
        )
    if layout.column == "all":
        notes.append("every cell is taken for a word (see --column)")
    elif layout.column > 1 or any(len(row.filled_cells) > 1 for row in body):
        notes.append(f"column {layout.column} is taken for the word (see --column)")
    return notes


def _summary(words: tuple[str, ...], encoding: str) -> str:
    """Give the host enough to see at a glance whether the file was read rightly."""
    count = "1 word" if len(words) == 1 else f"{len(words):,} words"
    beginning = ", ".join(words[:_WORDS_IN_SUMMARY])
    if len(words) > _WORDS_IN_SUMMARY:
        beginning += ", ..."
    accented = next((word for word in words if not word.isascii()), None)
    if accented is None:
        return f"{count}: {beginning}"
    return (
        f"{count}, read as {encoding}. If {accented} looks wrong, give --encoding. "
        f"The list begins: {beginning}"
    )

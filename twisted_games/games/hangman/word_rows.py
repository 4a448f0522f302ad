"""
Cuts the lines of a word file into rows of cells.

The separator is chosen once for the whole file: it is the one that comes first in
most lines. If spreadsheets write that separator, the `csv` module reads the file, so
a quoted cell may hold separators and line breaks. Otherwise the file was typed by
hand, and each line is a row.

Either way, a cell is left with its bare text. It loses its bullet, its quotes, its
comment, and any note in brackets or after a slash.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_CSV_DELIMITERS = "\t,;|،؛、"
_SEPARATOR = re.compile(rf"[{_CSV_DELIMITERS}:=—]|\s-|-\s")
#: These separate only if most lines have one, since a phrase may hold them too.
_WEAK_SEPARATORS = (
    re.compile(r"(?<=\S) {2,}(?=\S)"),  # Columns that are lined up.
    re.compile(r" (?=\d[\d.,]*$)"),  # apple 120
    re.compile(r"(?<=\d) (?=[^\W\d])(?=\D*$)"),  # 120 apple
)
#: "#,word" is a header, and "sep=;" is a line for Excel.
_COMMENT_LINE = re.compile(r'\s*#(?![,;])|"?SEP=.?"?$')
#: The top of a worksheet, as in "Name: ____  Date: ____".
_BLANK_TO_FILL = re.compile(r"\s*(NAME|DATE|CLASS)\s*:?\s*_{2,}")
_COMMENT = re.compile(r"\s#.*")
_BULLET = re.compile(r"(?:[-*•]\s|•|\(?\d+[.)](?![\d,;\t])|\(?[A-Z]\))\s*")
_BRACKETS = re.compile(r"\([^)]*\)|\[[^]]*\]")
_NOTE = re.compile(r"[/(\[].*")
_QUOTED = re.compile(r"""["“„«](.*)["“”»]|'(.*)'""")


class BadWordFile(Exception):
    """A file cannot be read, or can be read in several ways. The text says why."""


class Row(NamedTuple):
    #: The line on which it begins, counted from 1.
    line: int
    cells: list[str]
    has_bullet: bool = False
    #: A line such as "Animals:", which names the words below it.
    is_caption: bool = False

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_rows(lines: list[str]) -> tuple[list[Row], bool]:
    """The rows that hold anything, and whether they were read as CSV."""
    lines = ["" if _holds_no_words(line) else line for line in lines]
    filled = [line for line in lines if line.strip()]
    if len(filled) == 1 and filled[0].count("/") >= 2:  # Else a slash begins a note.
        lines = [line.replace("/", ",") for line in lines]
    bare = [_bare(line) for line in lines if line.strip()]
    delimiter = _csv_delimiter(bare)
    if delimiter:
        rows = _csv_rows(lines, delimiter)
    else:
        rows = _typed_rows(lines, _weak_separators(bare))
    return [row for row in rows if any(row.cells)], bool(delimiter)


def _holds_no_words(line: str) -> bool:
    return bool(_COMMENT_LINE.match(line) or _BLANK_TO_FILL.match(line))


def _bare(line: str) -> str:
    """A line without the parts in which a separator would mean nothing."""
    if line.isalpha():  # Most are, and lists can be long.
        return line
    line = _COMMENT.sub("", line).strip()
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    return _BRACKETS.sub("()", line)


def _csv_delimiter(lines: list[str]) -> str:
    """The separator that comes first in most lines, if it is one of CSV's."""
    unquoted = (re.sub(r'"[^"]*"', "", line) for line in lines if not line.isalpha())
    firsts = Counter(
        found[0] for line in unquoted if (found := _SEPARATOR.search(line.rstrip(":")))
    )
    commonest = max(firsts, key=firsts.__getitem__, default="")
    return commonest if commonest in _CSV_DELIMITERS else ""


def _weak_separators(lines: list[str]) -> list[re.Pattern[str]]:
    spaced = [line for line in lines if " " in line]
    return [
        separator
        for separator in _WEAK_SEPARATORS
        if sum(bool(separator.search(line)) for line in spaced) > len(lines) / 2
    ]


def _csv_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(
        (line.rstrip(" ") + "\n" for line in lines),
        delimiter=delimiter,
        skipinitialspace=True,
        strict=True,
    )
    number = 1
    try:
        for cells in reader:
            cells = _before_comment(cells)
            words = [_csv_cell(cell, delimiter) for cell in cells]
            yield _row(number, "".join(cells), words)
            number = reader.line_num + 1
    except csv.Error:
        raise BadWordFile(
            f"line {number} opens a quotation mark that does not close at the end of "
            "its cell. Close it there, or remove it"
        ) from None


def _before_comment(cells: list[str]) -> list[str]:
    for column, cell in enumerate(cells):
        if _COMMENT.search(cell):
            return cells[: column + 1]
    return cells


def _csv_cell(cell: str, delimiter: str) -> str:
    cell = _bare(" ".join(cell.split()))
    if delimiter not in cell:  # Otherwise it was quoted, so as to stay whole.
        cell = _SEPARATOR.split(cell)[0] or cell
    return _text(cell)


def _typed_rows(lines: list[str], weak: list[re.Pattern[str]]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.isalpha():
            yield Row(number, [line])
            continue
        bare = _bare(line)
        for separator in weak:
            bare = separator.sub("\t", bare)
        # A dash between spaces is one separator, and so is a run of tabs.
        cells = [_text(cell) for cell in _SEPARATOR.split(bare) if cell.strip()]
        yield _row(number, line, cells)


def _row(number: int, line: str, cells: list[str]) -> Row:
    line = _COMMENT.sub("", line).strip()
    return Row(
        number,
        cells,
        has_bullet=bool(_BULLET.match(line)),
        is_caption=line.endswith(":") and sum(map(bool, cells)) == 1,
    )


def _text(cell: str) -> str:
    cell = cell.strip()
    cell = _NOTE.sub("", cell).strip() or cell
    if quoted := _QUOTED.fullmatch(cell):
        cell = quoted[1] or quoted[2] or ""
    return " ".join(cell.split())

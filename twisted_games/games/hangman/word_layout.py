"""
Decides where the words are among a file's rows: below which line, in which column.

A file is a table if at least half of its rows have several cells, and else a list.
Its top row is its first, except that a CSV table may have titles of one cell above.

The top row is a header if it has a known heading, such as "word". Without one, a
list has no header, and nor has a table whose rows are numbered from the top. Any
other table is refused, since "Begriff;Hinweis" looks just like "Apfel;Obst". So is
a list with a few rows of CSV, whose further cells may be hints or more words.

What the host has said with --header and --column is never second-guessed.
"""

import re
from typing import Literal, NamedTuple

from twisted_games.games.hangman.letters import Letters
from twisted_games.games.hangman.word_rows import BadWordFile, Row

#: A column's number, counted from 1, or every cell of the file.
Column = int | Literal["all"]

_WORD_HEADINGS = frozenset(
    """
    WORD WORDS TERM TERMS VOCABULARY PALAVRA PALAVRAS PALABRA PALABRAS MOT MOTS WORT
    WÖRTER PAROLA PAROLE WOORD SŁOWO KELIME KELİME
    СЛОВО СЛОВА ΛΈΞΗ शब्द كلمة מילה 単語 단어
    """.split()  # noqa: SIM905
)
#: This marks a header too, but beside other columns it need not hold the words.
_ANSWER = "ANSWER"
#: So many rows are enough to tell what a column holds.
_SAMPLE = 1000


class Layout(NamedTuple):
    #: How many lines at the top of the file hold no words.
    header: int
    column: Column


def decide_layout(
    rows: list[Row],
    is_csv: bool,
    letters: Letters,
    header: int | None,
    column: Column | None,
) -> Layout:
    """The layout of rows that are not empty. BadWordFile names the flag it needs."""
    if column is None and is_csv and _is_one_line_of_words(rows):
        if header is None and not _WORD_HEADINGS.isdisjoint(rows[0].cells):
            raise BadWordFile(
                "its only row looks like a header, which leaves no word to play with. "
                "If every cell is a word, give --column all"
            )
        column = "all"
    if column == "all":
        return Layout(header or 0, column)
    is_detected = header is None
    if header is None:
        header = _find_header(rows, is_csv)
    if column is None:
        above = [row for row in rows if row.line <= header]
        body = rows[len(above) :][:_SAMPLE]
        headings = above[-1].cells if above else []
        column = 1 + _find_column(headings, body, letters, is_detected)
    return Layout(header, column)


def _is_one_line_of_words(rows: list[Row]) -> bool:
    """Two cells may be a word and its hint, so it takes three."""
    cells = rows[0].filled
    return len(rows) == 1 and len(cells) >= 3 and not any(map(_is_number, cells))


def _find_header(rows: list[Row], is_csv: bool) -> int:
    """The line of the header, or 0."""
    first = rows[0]
    wide = [row for row in rows if len(row.filled) > 1]
    is_table = bool(wide) and sum(len(row.cells) > 1 for row in rows) >= len(rows) / 2
    top = wide[0] if is_table and is_csv else first
    if _is_header(top, wide) and not top.has_bullet:
        return top.line
    if first.has_bullet or _is_numbered(rows):
        return 0
    if is_table or (is_csv and wide):
        doubt = wide[0] if is_table and not _is_numbered(wide) else first
        above = max((row.line for row in rows if row.line < doubt.line), default=0)
        advice = f"--header {doubt.line} to skip it, or --header {above} to play it"
        if above:
            advice += ", or --header 0 to play the lines above it too"
        raise BadWordFile(
            f"it has columns, and line {doubt.line} may be a header or may hold a "
            f"word. Give {advice}. If every cell is a word, give --column all"
        )
    if len(rows) > 2 and all(row.has_bullet for row in rows[1:]):
        raise BadWordFile(
            f"only line {first.line} has no bullet or number, so it may be a title. "
            f"Give --header {first.line} to skip it, or --header 0 to play it"
        )
    return 0


def _is_header(top: Row, wide: list[Row]) -> bool:
    if any(cell in _WORD_HEADINGS or cell == _ANSWER for cell in top.cells):
        return True
    # "Word list" may also be a title, with the real header just below it.
    is_title = any(not _WORD_HEADINGS.isdisjoint(row.cells) for row in wide[:2])
    return any(map(_names_words, top.cells)) and not is_title


def _find_column(
    headings: list[str], body: list[Row], letters: Letters, is_detected: bool
) -> int:
    """The index of the column that is headed "word", or else the first with words."""
    width = max((len(row.cells) for row in body), default=0)
    with_words = [index for index in range(width) if _holds_words(body, index, letters)]
    first = with_words[0] if with_words else 0
    if len(headings) < 2:
        return first
    named = [index for index, cell in enumerate(headings) if cell in _WORD_HEADINGS]
    if not named:
        named = [index for index in with_words if _names_words(_at(headings, index))]
    if len(named) == 1:
        return named[0]
    is_plain = not named and (not is_detected or _at(headings, first) == _ANSWER)
    if is_plain or len(with_words) < 2:
        return first
    choices = " or ".join(
        f"--column {index + 1} for {_at(headings, index) or 'the one with no heading'}"
        for index in with_words
    )
    raise BadWordFile(f"several columns may hold the words. Give {choices}")


def _at(headings: list[str], index: int) -> str:
    return headings[index] if index < len(headings) else ""


def _names_words(cell: str) -> bool:
    """Whether a cell is a heading such as "Spelling words" or "Animal list"."""
    parts = re.split(r"[ _]", cell)
    if parts[1:] == ["LIST"]:
        return True
    return len(parts) <= 2 and not _WORD_HEADINGS.isdisjoint(parts)


def _holds_words(rows: list[Row], column: int, letters: Letters) -> bool:
    cells = [cell for row in rows if (cell := row.cell(column))]
    return bool(cells) and sum(map(letters.can_play, cells)) >= len(cells) / 2


def _is_numbered(rows: list[Row]) -> bool:
    """Whether some column has a number in every row. A header would have a name."""
    return any(
        all(_is_number(row.cell(column)) for row in rows)
        for column in range(len(rows[0].cells))
    )


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"\d[\d.,]*", cell) is not None

"""
Rows, tables and grids as lines of text.

Each function takes a block of a view in its form on the wire, so it serves both the
engine, which gives some blocks a `text`, and terminals, which draw what they are sent.
Widths are counted in a terminal's columns, of which a Chinese character takes two.
"""

from collections.abc import Callable, Sequence
from typing import Any

from wcwidth import wcswidth

from twisted_games.text import clean, printable

#: One block of a view, or one piece, as decoded JSON.
Block = dict[str, Any]
#: Takes a text and a piece's colour, if it has one, and may add escape codes.
Paint = Callable[[str, str | None], str]

#: In a grid with a wider cell than this, the gaps are too far off to show a mark.
_WIDEST_NARROW_CELL = 2


def unpainted(text: str, colour: str | None) -> str:
    """The `Paint` that leaves all text as it is."""
    return text


def row_lines(block: Block, paint: Paint = unpainted) -> list[str]:
    """A row's label and pieces, on one line."""
    pieces = block["row"]
    names = [_name(piece) for piece in pieces]
    separator = ", " if " " in "".join(names) else " "
    line = separator.join(
        [
            _painted(name, piece, paint)
            for name, piece in zip(names, pieces, strict=True)
        ]
    )
    if block.get("label"):
        line = f"{clean(block['label'])}: {line}"
    return [line]


def table_lines(block: Block, paint: Paint = unpainted) -> list[str]:
    """A table's header and rows, in columns."""
    rows = block["table"]
    if block.get("header"):
        rows = [block["header"], *rows]
    return align([[_table_cell(cell, paint) for cell in row] for row in rows])


def grid_lines(block: Block, paint: Paint = unpainted) -> list[str]:
    """
    A board, with its labels.

    A marked piece is put in brackets. Where the cells are narrow, the brackets take the
    place of the gaps between them, so that marking a piece shifts nothing.
    """
    cells, marks = _cells_and_marks(block, paint)
    if any(_width(cell) > _WIDEST_NARROW_CELL for row in cells for cell in row):
        _bracket_in_place(cells, marks)

    labels = _row_labels(block, len(cells))
    if block.get("columns"):
        cells.insert(0, [clean(label) for label in block["columns"]])
        marks.insert(0, [False] * len(block["columns"]))
        labels.insert(0, " " * _width(labels[0]))

    needs_left_gap = bool(block.get("rows")) or any(row[0] for row in marks)
    lines = []
    for label, row, marked in zip(labels, _padded_rows(cells), marks, strict=False):
        line = _with_gaps(row, marked)
        if not needs_left_gap:
            line = line[1:]
        lines.append((label + line).rstrip())
    return lines


def _cells_and_marks(
    block: Block, paint: Paint
) -> tuple[list[list[str]], list[list[bool]]]:
    """Two tables in the grid's shape: each cell's text, and whether it is marked."""
    grid = block["grid"]
    pieces = block.get("pieces") or [[None] * len(row) for row in grid]
    cells = []
    marks = []
    for texts_in_row, pieces_in_row in zip(grid, pieces, strict=False):
        row = []
        for text, piece in zip(texts_in_row, pieces_in_row, strict=False):
            if piece:
                row.append(paint(_name(piece), piece.get("colour")))
            else:
                row.append(clean(text) or ".")
        cells.append(row)
        marks.append([bool(piece and piece.get("marked")) for piece in pieces_in_row])
    return cells, marks


def _bracket_in_place(cells: list[list[str]], marks: list[list[bool]]) -> None:
    """Turn each mark into brackets that are part of its cell."""
    for row, marked in zip(cells, marks, strict=True):
        for column, cell in enumerate(row):
            if marked[column]:
                row[column] = f"({cell})"
                marked[column] = False


def _row_labels(block: Block, height: int) -> list[str]:
    labels = _padded([clean(label) for label in block.get("rows") or [""] * height])
    if block.get("style") == "hex":
        # Each row of hexagons begins half a cell further right.
        return [" " * number + label for number, label in enumerate(labels)]
    return labels


def _with_gaps(cells: Sequence[str], marks: list[bool]) -> str:
    """Put a gap before each cell and after the last, and bracket each run of marks."""
    line = ""
    is_inside = False
    for cell, is_marked in zip([*cells, ""], [*marks, False], strict=False):
        if is_marked and not is_inside:
            gap = "("
        elif is_inside and not is_marked:
            gap = ")"
        else:
            gap = " "
        line += gap + cell
        is_inside = is_marked
    return line


def _name(piece: Block) -> str:
    """What stands for a piece: its label or text or, failing those, its look."""
    name = clean(piece.get("label") or piece.get("text") or "")
    if name:
        return name
    if piece.get("shape") == "back":
        return "##"
    return clean(piece.get("colour", "."))


def _table_cell(cell: Block | str | float, paint: Paint) -> str:
    if isinstance(cell, dict):
        return _painted(_name(cell), cell, paint)
    return clean(str(cell))


def _painted(name: str, piece: Block, paint: Paint) -> str:
    name = paint(name, piece.get("colour"))
    return f"({name})" if piece.get("marked") else name


def align(table: Sequence[Sequence[str]], gap: str = "  ") -> list[str]:
    """Rows of text, padded into columns."""
    return [gap.join(row).rstrip() for row in _padded_rows(table)]


def _padded_rows(table: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    columns = [_padded(column) for column in zip(*table, strict=False)]
    return list(zip(*columns, strict=True))


def _padded(column: Sequence[str]) -> list[str]:
    widths = [_width(cell) for cell in column]
    widest = max(widths, default=0)
    return [
        cell + " " * (widest - width)
        for cell, width in zip(column, widths, strict=True)
    ]


def _width(text: str) -> int:
    if not text.isprintable():
        text = printable(text)  # Colours take no room.
    return len(text) if text.isascii() else wcswidth(text)

"""Rows, tables and grids as lines of text, from their form on the wire."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from wcwidth import wcswidth

from twisted_games.text import clean, printable

Block = dict[str, Any]
#: Gives a text one of the pieces' colours, or none.
Paint = Callable[[str, str | None], str]


def unpainted(text: str, colour: str | None) -> str:
    return text


def row_lines(block: Block, paint: Paint = unpainted) -> list[str]:
    pieces = block["row"]
    names = [*map(_name, pieces)]
    gap = ", " if " " in "".join(names) else " "
    line = gap.join(map(_painted, names, pieces, repeat(paint)))
    return [f"{clean(block['label'])}: {line}" if block.get("label") else line]


def table_lines(block: Block, paint: Paint = unpainted) -> list[str]:
    rows = [block["header"], *block["table"]] if block.get("header") else block["table"]
    return align([[_cell(cell, paint) for cell in row] for row in rows])


def grid_lines(block: Block, paint: Paint = unpainted) -> list[str]:
    """A marked piece's brackets take the place of gaps, so that nothing shifts."""
    cells, rows, columns = block["grid"], block.get("rows"), block.get("columns")
    pieces = block.get("pieces") or [[None] * len(row) for row in cells]
    table = [
        [
            paint(_name(piece), piece.get("colour")) if piece else clean(text) or "."
            for text, piece in zip(*row, strict=False)
        ]
        for row in zip(cells, pieces, strict=False)
    ]
    marks = [[bool(piece and piece.get("marked")) for piece in row] for row in pieces]
    if any(_width(cell) > 2 for row in table for cell in row):  # Gaps are too far off.
        for row, marked in zip(table, marks, strict=False):
            row[:] = [f"({c})" if m else c for c, m in zip(row, marked, strict=False)]
            marked[:] = [False] * len(marked)
    labels = [clean(label) for label in rows or [""] * len(table)]
    if block.get("style") == "hex":
        labels = [" " * y + label for y, label in enumerate(_padded(labels))]
    else:
        labels = _padded(labels)
    if columns:
        table.insert(0, [clean(label) for label in columns])
        marks.insert(0, [False] * len(columns))
        labels.insert(0, " " * _width(labels[0]))
    margin = bool(rows) or any(row[0] for row in marks)
    return [
        (label + _bracketed(row, marked)[not margin :]).rstrip()
        for label, row, marked in zip(labels, _columns(table), marks, strict=False)
    ]


def _bracketed(cells: Sequence[str], marks: list[bool]) -> str:
    gaps = [
        " " if left == right else "(" if right else ")"
        for left, right in zip([False, *marks], [*marks, False], strict=True)
    ]
    return "".join([gap + cell for gap, cell in zip(gaps, [*cells, ""], strict=False)])


def _name(piece: Block) -> str:
    return clean(piece.get("label") or piece.get("text") or "") or clean(
        "##" if piece.get("shape") == "back" else piece.get("colour", ".")
    )


def _cell(cell: Block | str | float, paint: Paint) -> str:
    if not isinstance(cell, dict):
        return clean(str(cell))
    return _painted(_name(cell), cell, paint)


def _painted(name: str, piece: Block, paint: Paint) -> str:
    name = paint(name, piece.get("colour"))
    return f"({name})" if piece.get("marked") else name


def align(table: Sequence[Sequence[str]], gap: str = "  ") -> list[str]:
    """Rows of text, padded into columns."""
    return [gap.join(row).rstrip() for row in _columns(table)]


def _columns(table: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    return [*zip(*map(_padded, zip(*table, strict=False)), strict=True)]


def _padded(column: Sequence[str]) -> list[str]:
    widths = [*map(_width, column)]
    most = max(widths, default=0)
    return [cell + " " * (most - w) for cell, w in zip(column, widths, strict=True)]


def _width(text: str) -> int:
    return wcswidth(text if text.isprintable() else printable(text))

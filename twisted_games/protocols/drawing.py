"""Views as text for a terminal."""

from collections.abc import Iterable, Sequence
from typing import Any

from wcwidth import wcswidth

from twisted_games.engine.views import Block
from twisted_games.text import clean, printable

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"


def paint(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if style else text


def draw(blocks: Iterable[Block]) -> list[str]:
    """The lines of a view. Blocks of an unknown kind are left out."""
    lines = []
    for block in blocks:
        if "text" in block:
            lines += printable(block["text"]).rstrip("\n").split("\n")
        elif "facts" in block:
            lines += [
                clean(f"{name}: {_value(value)}")
                for name, value in block["facts"].items()
                if value not in ("", [])
            ]
        elif "grid" in block:
            lines += _grid(block["grid"], block.get("rows"), block.get("columns"))
    return lines


def _value(value: Any) -> str:
    if not isinstance(value, list):
        return str(value)
    items = [str(item) for item in value]
    return (", " if any(" " in item for item in items) else " ").join(items)


def _grid(
    cells: list[list[str]], rows: Sequence[str] | None, columns: Sequence[str] | None
) -> list[str]:
    table = [[clean(cell) or "." for cell in row] for row in cells]
    if rows:
        table = [[clean(label), *row] for label, row in zip(rows, table, strict=False)]
    if columns:
        table.insert(0, [""] * bool(rows) + [clean(label) for label in columns])
    return align(table, " ")


def align(table: Sequence[Sequence[str]], gap: str = "  ") -> list[str]:
    """Rows of text, padded into columns."""
    widths = [max(map(wcswidth, column)) for column in zip(*table, strict=False)]
    return [
        gap.join(
            cell + " " * (width - wcswidth(cell))
            for cell, width in zip(row, widths, strict=False)
        ).rstrip()
        for row in table
    ]

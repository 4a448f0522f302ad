"""Views as text for a terminal."""

from collections.abc import Iterable
from typing import Any

from twisted_games.engine.plain_text import (
    Block,
    grid_lines,
    row_lines,
    table_lines,
    unpainted,
)
from twisted_games.text import clean, printable

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"

# Black and white bring their own background, since the terminal's may be either.
_PIECE_STYLES = {
    "red": "1;31",
    "blue": "1;38;5;33",
    "green": "1;32",
    "yellow": "1;38;5;178",
    "orange": "1;38;5;208",
    "purple": "1;35",
    "black": "38;5;16;48;5;250",
    "white": "1;38;5;231;48;5;240",
    "grey": DIM,
}


def paint(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if style else text


def draw(blocks: Iterable[Block], colour: bool = False) -> list[str]:
    """The lines of a view. A block of an unknown kind is shown by its text."""
    lines, painter = [], _paint_piece if colour else unpainted
    for block in blocks:
        if "row" in block:
            lines += row_lines(block, painter)
        elif "table" in block:
            lines += table_lines(block, painter)
        elif "text" in block:
            lines += printable(block["text"]).rstrip("\n").split("\n")
        elif "facts" in block:
            lines += [
                clean(f"{name}: {_value(value)}")
                for name, value in block["facts"].items()
                if value not in ("", [])
            ]
        elif "grid" in block:
            lines += grid_lines(block, painter)
    return lines


def _paint_piece(text: str, colour: str | None) -> str:
    return paint(text, _PIECE_STYLES.get(colour or "", ""))


def _value(value: Any) -> str:
    if not isinstance(value, list):
        return str(value)
    items = [str(item) for item in value]
    return (", " if any(" " in item for item in items) else " ").join(items)

"""Views as text for a terminal."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.json import decode

from twisted_games.codec import encode
from twisted_games.engine.plain_text import (
    Block,
    grid_lines,
    row_lines,
    table_lines,
    unpainted,
)
from twisted_games.text import clean, printable

# The parameters of a terminal's escape codes for colours and styles.
BOLD = "1"
DIM = "2"
RED = "31"
GREEN = "32"
YELLOW = "33"
CYAN = "36"

#: Most blocks are drawn more than once: for each player, or again after every move.
#: So the drawings of the latest blocks are kept, unless their JSON is long.
_DRAWINGS_KEPT = 256
_LONGEST_BLOCK_KEPT = 4096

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
    """Put `text` between the escape codes for a style. An empty style adds none."""
    return f"\x1b[{style}m{text}\x1b[0m" if style else text


def draw(blocks: Iterable[Block], colour: bool = False) -> list[str]:
    """The lines of a view."""
    lines: list[str] = []
    for block in blocks:
        encoded = encode(block)
        if len(encoded) <= _LONGEST_BLOCK_KEPT:
            lines += _kept_drawing(encoded, colour)
        else:
            lines += _block_lines(block, colour)
    return lines


def sections(picture: Block) -> list[Block]:
    """A picture's text, as a block for each of the sections that form feeds divide."""
    texts = picture["text"].split("\f")
    return [{"text": text} for text in texts if text]


@lru_cache(_DRAWINGS_KEPT)
def _kept_drawing(encoded: bytes, colour: bool) -> tuple[str, ...]:
    return tuple(_block_lines(decode(encoded), colour))


def _block_lines(block: Block, colour: bool) -> list[str]:
    """A block of a kind that is unknown here is shown by its text."""
    painter = _paint_piece if colour else unpainted
    if "row" in block:
        return row_lines(block, painter)
    if "table" in block:
        return table_lines(block, painter)
    if "picture" in block:
        return draw(sections(block))
    if "text" in block:
        return printable(block["text"]).rstrip("\n").split("\n")
    if "facts" in block:
        return [
            clean(f"{name}: {_fact(value)}")
            for name, value in block["facts"].items()
            if value not in ("", [])
        ]
    if "grid" in block:
        return grid_lines(block, painter)
    return []


def _paint_piece(text: str, colour: str | None) -> str:
    return paint(text, _PIECE_STYLES.get(colour or "", ""))


def _fact(value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    items = [str(item) for item in value]
    separator = ", " if " " in "".join(items) else " "
    return separator.join(items)

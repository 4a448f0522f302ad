"""What a seat may see, and its form on the wire: a list of blocks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec


class Grid:
    """A board: rows of short strings, with optional labels for rows and columns."""

    __slots__ = ("cells", "columns", "rows")

    def __init__(
        self,
        cells: Iterable[Iterable[str]],
        *,
        rows: Iterable[str | int] = (),
        columns: Iterable[str | int] = (),
    ) -> None:
        self.cells = [list(row) for row in cells]
        self.rows = [str(label) for label in rows]
        self.columns = [str(label) for label in columns]


Facts = Mapping[str, str | int | Sequence[str | int]]
View = str | Grid | Facts | Sequence[str | Grid | Facts]
Block = dict[str, Any]

NO_VIEW = msgspec.Raw(b"[]")


def freeze(view: View) -> msgspec.Raw:
    """
    Encode a view as JSON, so that later moves cannot change it.

    Raises TypeError or ValueError for a view that cannot be sent.
    """
    parts = view if isinstance(view, list | tuple) else (view,)
    blocks = [block for part in parts if (block := _block(part))]
    return msgspec.Raw(msgspec.json.encode(blocks))


def thaw(view: msgspec.Raw) -> list[Block]:
    """The blocks of a frozen view."""
    return msgspec.json.decode(view, type=list[Block])


def facts(blocks: Iterable[Block]) -> dict[str, Any]:
    """All the facts in a view, in order."""
    return {k: v for block in blocks for k, v in block.get("facts", {}).items()}


def _block(part: object) -> Block | None:
    if isinstance(part, Grid):
        return _grid(part) if any(part.cells) else None
    if isinstance(part, str):
        return {"text": part} if part else None
    if isinstance(part, Mapping):
        return _facts(part) if part else None
    raise TypeError(
        "a view is a str, a Grid, a dict or a flat list of those, "
        f"not {type(part).__name__}"
    )


def _grid(grid: Grid) -> Block:
    width = len(grid.cells[0])
    for row in grid.cells:
        if len(row) != width:
            raise ValueError("the rows of a Grid must be equally long")
        if not all(isinstance(cell, str) for cell in row):
            raise TypeError(f"the cells of a Grid must be strings, not {row!r}")
    if len(grid.rows) not in (0, len(grid.cells)):
        raise ValueError("a Grid needs one label for each row, or none")
    if len(grid.columns) not in (0, width):
        raise ValueError("a Grid needs one label for each column, or none")
    return {"grid": grid.cells, "rows": grid.rows, "columns": grid.columns}


def _facts(part: Mapping[object, object]) -> Block:
    for name, value in part.items():
        items = value if isinstance(value, list | tuple) else (value,)
        if not all(isinstance(item, str | int) for item in (name, *items)):
            raise TypeError(
                f"the fact {name!r} must be a str, an int or a list of those, "
                f"not {value!r}"
            )
    return {"facts": dict(part)}

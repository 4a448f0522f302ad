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
        self.cells = [*map(list, cells)]
        self.rows = [*rows] if type(rows) is str else [*map(str, rows)]
        self.columns = [*columns] if type(columns) is str else [*map(str, columns)]


Facts = Mapping[str, str | int | Sequence[str | int]]
View = str | Grid | Facts | Sequence[str | Grid | Facts]
Block = dict[str, Any]

NO_VIEW = msgspec.Raw(b"[]")

_SEQUENCES = (list, tuple)
_SCALARS = (str, int)
_encode = msgspec.json.Encoder().encode


def freeze(view: View) -> msgspec.Raw:
    """
    Encode a view as JSON, so that later moves cannot change it.

    Raises TypeError or ValueError for a view that cannot be sent.
    """
    blocks = []
    for part in view if isinstance(view, _SEQUENCES) else (view,):
        block = _grid(part) if isinstance(part, Grid) else _block(part)
        if block:
            blocks.append(block)
    return msgspec.Raw(_encode(blocks))


def thaw(view: msgspec.Raw) -> list[Block]:
    """The blocks of a frozen view."""
    return msgspec.json.decode(view, type=list[Block])


def facts(blocks: Iterable[Block]) -> dict[str, Any]:
    """All the facts in a view, in order."""
    return {k: v for block in blocks for k, v in block.get("facts", {}).items()}


def _block(part: object) -> Block | None:
    if isinstance(part, str):
        return {"text": part} if part else None
    if isinstance(part, (dict, Mapping)):
        return _facts(part) if part else None
    raise TypeError(
        "a view is a str, a Grid, a dict or a flat list of those, "
        f"not {type(part).__name__}"
    )


def _grid(grid: Grid) -> Block | None:
    cells, rows, columns = grid.cells, grid.rows, grid.columns
    if not any(cells):
        return None
    width = len(cells[0])
    for row in cells:
        if len(row) != width:
            raise ValueError("the rows of a Grid must be equally long")
        try:
            "".join(row)  # The quickest way to check their types.
        except TypeError:
            raise TypeError(f"a Grid's cells must be strings, not {row!r}") from None
    if rows and len(rows) != len(cells):
        raise ValueError("a Grid needs one label for each row, or none")
    if columns and len(columns) != width:
        raise ValueError("a Grid needs one label for each column, or none")
    return {"grid": cells, "rows": rows, "columns": columns}


def _facts(part: Mapping[object, object]) -> Block:
    for name, value in part.items():
        for item in (name, *value) if isinstance(value, _SEQUENCES) else (name, value):
            if not isinstance(item, _SCALARS):
                raise TypeError(
                    f"the fact {name!r} must be a str, an int or a list of those, "
                    f"not {value!r}"
                )
    return {"facts": dict(part)}

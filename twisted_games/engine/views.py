"""What a seat may see, and its form on the wire: a list of blocks."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Raw

from twisted_games.codec import encode
from twisted_games.events import NO_DATA


class Grid:
    """
    A board: rows of short strings, with optional labels for rows and columns.

    It is a snapshot, encoded once, so one that is used again costs nothing more.
    """

    __slots__ = ("_frozen", "_json")

    def __init__(
        self,
        cells: Iterable[Iterable[str]],
        *,
        rows: Iterable[str | int] = (),
        columns: Iterable[str | int] = (),
    ) -> None:
        grid = [*map(list, cells)]
        rows, columns = [*map(str, rows)], [*map(str, columns)]
        self._json = b""
        if any(grid):
            _check_grid(grid, len(rows), len(columns))
            self._json = encode({"grid": grid, "rows": rows, "columns": columns})
        self._frozen = Raw(b"[%b]" % self._json), NO_DATA

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __repr__(self) -> str:
        return f"<Grid {self._json.decode()}>"


def _check_grid(grid: list[list[str]], rows: int, columns: int) -> None:
    width = len(grid[0])
    for row in grid:
        if len(row) != width:
            raise ValueError("the rows of a Grid must be equally long")
        try:
            "".join(row)  # The quickest way to check their types.
        except TypeError:
            raise TypeError(f"a Grid's cells must be strings, not {row!r}") from None
    if rows not in (0, len(grid)):
        raise ValueError("a Grid needs one label for each row, or none")
    if columns not in (0, width):
        raise ValueError("a Grid needs one label for each column, or none")


class Data:
    """JSON values for programs, such as bots and wire protocols. It is never drawn."""

    __slots__ = ("_values",)

    def __init__(self, /, **values: Any) -> None:
        self._values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Data) and self._values == other._values

    def __repr__(self) -> str:
        return f"<Data {self._values!r}>"


Facts = Mapping[str, str | int | Sequence[str | int]]
Part = str | Grid | Facts | Data
View = Part | Sequence[Part]
Block = dict[str, Any]
#: A view's blocks and its data, as JSON.
Frozen = tuple[Raw, Raw]

NO_VIEW: Frozen = Raw(b"[]"), NO_DATA

_SEQUENCES = (list, tuple)
_SCALARS = (str, int)


def freeze(view: View) -> Frozen:
    """
    Encode a view as JSON, so that later moves cannot change it.

    Raises TypeError or ValueError for a view that cannot be sent.
    """
    if type(view) is Grid:
        return view._frozen
    blocks, data = [], {}
    for part in view if isinstance(view, _SEQUENCES) else (view,):
        if isinstance(part, Data):
            data.update(part._values)
        elif block := _block(part):
            blocks.append(block)
    return Raw(b"[%b]" % b",".join(blocks)), Raw(encode(data)) if data else NO_DATA


def facts(blocks: Iterable[Block]) -> dict[str, Any]:
    """All the facts in a view, in order."""
    return {k: v for block in blocks for k, v in block.get("facts", {}).items()}


def _block(part: object) -> bytes:
    """One part of a view as JSON, or nothing if it is empty."""
    if isinstance(part, Grid):
        return part._json
    if isinstance(part, str):
        return encode({"text": part}) if part else b""
    if isinstance(part, Mapping):
        return encode(_facts(part)) if part else b""
    if isinstance(part, _SEQUENCES):
        raise TypeError("a view's list must be flat; for a board, return Grid(rows)")
    raise TypeError(
        "a view is a str, a Grid, a dict, Data or a flat list of those, "
        f"not {type(part).__name__}"
    )


def _facts(part: Mapping[object, object]) -> Block:
    for name, value in part.items():
        for item in (name, *value) if isinstance(value, _SEQUENCES) else (name, value):
            if not isinstance(item, _SCALARS):
                raise TypeError(
                    f"the fact {name!r} must be a str, an int or a list of those, "
                    f"not {value!r}"
                )
    return {"facts": dict(part)}

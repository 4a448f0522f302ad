"""What a seat may see, and its form on the wire: a list of blocks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import isfinite
from typing import Any

from msgspec import Raw
from msgspec.json import decode
from msgspec.structs import replace

from twisted_games.codec import encode
from twisted_games.engine.pieces import Piece, as_text, check_colour
from twisted_games.engine.plain_text import Block, row_lines, table_lines
from twisted_games.events import NO_DATA

STYLES = ("squares", "checkered", "lines", "hex")


class _Snapshot:
    """A part of a view. It is encoded once, so using it again costs nothing more."""

    __slots__ = ("_json",)
    #: Empty if there is nothing to show.
    _json: bytes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Snapshot) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._json.decode()}>"


class Grid(_Snapshot):
    """A board: rows of short strings or pieces, with optional labels."""

    __slots__ = ()

    def __init__(
        self,
        cells: Iterable[Iterable[str | Piece]],
        *,
        rows: Iterable[str | int] = (),
        columns: Iterable[str | int] = (),
        style: str = "squares",
        edges: Iterable[str] = (),
    ) -> None:
        grid = [*map(list, cells)]
        rows, columns = [*map(str, rows)], [*map(str, columns)]
        self._json = b""
        if not any(grid):
            return
        _check_sizes(grid, len(rows), len(columns))
        block: Block = {"grid": grid, "rows": rows, "columns": columns}
        if not all(isinstance(cell, str) for row in grid for cell in row):
            block["grid"] = [
                [c.text if isinstance(c, Piece) else _plain_cell(c) for c in row]
                for row in grid
            ]
            block["pieces"] = [
                [cell if isinstance(cell, Piece) else None for cell in row]
                for row in grid
            ]
        if style not in STYLES:
            styles = ", ".join(STYLES)
            raise ValueError(f"a Grid's style is one of {styles}: not {style!r}")
        if style != "squares":
            block["style"] = style
        if edges := [*edges]:
            if len(edges) != 2:
                raise ValueError("a Grid's edges are two colours, or none")
            for colour in edges:
                check_colour(colour)
            block["edges"] = edges
        self._json = encode(block)


def _check_sizes(grid: Sequence[Sequence[object]], rows: int, columns: int) -> None:
    width = len(grid[0])
    if any(len(row) != width for row in grid):
        raise ValueError("the rows of a Grid must be equally long")
    if rows not in (0, len(grid)):
        raise ValueError("a Grid needs one label for each row, or none")
    if columns not in (0, width):
        raise ValueError("a Grid needs one label for each column, or none")


def _plain_cell(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    raise TypeError(f"a Grid's cells must be strings or pieces, not {cell!r}")


class Row(_Snapshot):
    """
    A hand, a trick, dice or a keyboard.

    With `pick`, the player selects that many pieces and confirms. That sends `move`
    and then the pieces' moves, in the row's order, with spaces between.
    """

    __slots__ = ()

    def __init__(
        self,
        pieces: Iterable[Piece | str | int],
        *,
        label: str = "",
        pick: int | range | None = None,
        move: str = "",
    ) -> None:
        row = [piece if isinstance(piece, Piece) else Piece(piece) for piece in pieces]
        block: Block = {"row": row}
        if label:
            block["label"] = as_text(label, "a Row's label")
        if pick is not None:
            counts = range(pick, pick + 1) if isinstance(pick, int) else pick
            if not isinstance(counts, range) or min(counts, default=0) < 0:
                raise ValueError(f"a Row's pick is a number or a range, not {pick!r}")
            block["pick"] = [n for n in range(len(row) + 1) if n in counts]
            block["move"] = as_text(move, "a Row's move")
            if all(piece.move is None for piece in row):
                block["row"] = [replace(piece, move=piece.text) for piece in row]
        self._json = _with_text(block, row_lines) if row else b""


class Table(_Snapshot):
    """Scores and the like: rows of strings, numbers and pieces."""

    __slots__ = ()

    def __init__(
        self,
        rows: Iterable[Iterable[str | float | Piece]],
        *,
        header: Iterable[str | float | Piece] = (),
    ) -> None:
        table = [[row] if isinstance(row, str) else list(row) for row in rows]
        header = list(header)
        width = max(map(len, [header, *table]))
        for row in [header, *table] if header else table:
            row += [""] * (width - len(row))
            for cell in row:
                if not (isinstance(cell, Piece) or is_scalar(cell)):
                    raise TypeError(
                        f"a Table holds strings, numbers and pieces, not {cell!r}"
                    )
        block = {"table": table, "header": header} if header else {"table": table}
        self._json = _with_text(block, table_lines) if any(table) else b""


class Prompt(_Snapshot):
    """What a seat is asked to do. It is dropped unless that seat is to move."""

    __slots__ = ()

    def __init__(self, text: str) -> None:
        text = as_text(text, "a Prompt")
        self._json = encode({"prompt": text, "text": text}) if text else b""


def _with_text(block: Block, lines: Callable[[Block], list[str]]) -> bytes:
    """A client that does not know a kind of block shows its `text`."""
    return encode({**block, "text": "\n".join(lines(decode(encode(block))))})


class Data:
    """JSON values for programs, such as bots and wire protocols. It is never drawn."""

    __slots__ = ("_values",)

    def __init__(self, /, **values: Any) -> None:
        self._values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Data) and self._values == other._values

    def __repr__(self) -> str:
        return f"<Data {self._values!r}>"


Facts = Mapping[str, str | float | Sequence[str | float]]
Part = str | Facts | Grid | Row | Table | Prompt | Data
View = Part | Sequence[Part]
#: A view's blocks and its data, as JSON.
Frozen = tuple[Raw, Raw]

NO_VIEW: Frozen = Raw(b"[]"), NO_DATA

_SEQUENCES = (list, tuple)
_PLAIN = {str, int, bool}


def freeze(view: View, to_move: bool = False) -> Frozen:
    """
    Encode a view as JSON, so that later moves cannot change it.

    Raises TypeError or ValueError for a view that cannot be sent.
    """
    blocks, data = [], {}
    for part in view if isinstance(view, _SEQUENCES) else (view,):
        if isinstance(part, _Snapshot):
            if part._json and (to_move or not isinstance(part, Prompt)):
                blocks.append(part._json)
        elif isinstance(part, Data):
            data.update(part._values)
        elif block := _block(part):
            blocks.append(block)
    return Raw(b"[%b]" % b",".join(blocks)), Raw(encode(data)) if data else NO_DATA


def facts(blocks: Iterable[Block]) -> dict[str, Any]:
    """All the facts in a view, in order."""
    return {k: v for block in blocks for k, v in block.get("facts", {}).items()}


def is_scalar(value: object) -> bool:
    return isinstance(value, str | int) or (
        isinstance(value, float) and isfinite(value)
    )


def _block(part: object) -> bytes:
    """A text or facts as JSON, or nothing if it is empty."""
    if isinstance(part, str):
        return encode({"text": part}) if part else b""
    if type(part) is dict or isinstance(part, Mapping):
        return encode(_facts(part)) if part else b""
    if isinstance(part, _SEQUENCES):
        raise TypeError("a view's list must be flat; for a board, return Grid(rows)")
    if isinstance(part, Piece):
        raise TypeError("a Piece belongs in a Row, a Grid or a Table")
    raise TypeError(
        "a view is a str, a dict, a Grid, a Row, a Table, a Prompt, Data or a flat "
        f"list of those, not {type(part).__name__}"
    )


def _facts(part: Mapping[object, object]) -> Block:
    for name, value in part.items():
        for item in (name, *value) if isinstance(value, _SEQUENCES) else (name, value):
            if type(item) not in _PLAIN and not is_scalar(item):
                raise TypeError(
                    f"the fact {name!r} must be a str, a number or a list of those, "
                    f"not {value!r}"
                )
    return {"facts": dict(part)}

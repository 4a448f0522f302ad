"""
A view is all that one seat may see. This module has its parts, and turns it into JSON.

On the wire, a view is a list of **blocks**: one JSON object for each part that is not
empty. A part such as a `Grid`, a `Picture` or a `Row` checks its arguments and encodes
its block as soon as it is made. So a mistake is reported at the author's own line,
later changes to the game's state cannot show through, and a part that is used again
costs nothing. `freeze` joins the blocks of a whole view.

Every game makes a view for each seat after each move, so this code must be quick. Its
output must also stay the same, byte for byte, because a stored step has a checksum of
it. If the bytes changed, a restart would tell every player that their game was updated.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, zip_longest
from math import isfinite
from numbers import Real
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import decode
from msgspec.structs import force_setattr, replace

from twisted_games.codec import encode
from twisted_games.engine.plain_text import Block, row_lines, table_lines
from twisted_games.events import NO_DATA
from twisted_games.text import clean

SHAPES = ("tile", "card", "disc", "die", "back", "cross", "ring", "crown")
COLOURS = (
    "red",
    "blue",
    "green",
    "yellow",
    "orange",
    "purple",
    "black",
    "white",
    "grey",
)
STYLES = ("squares", "checkered", "lines", "hex")
#: The most items in one picture. A large board has a few hundred.
MOST_ITEMS = 10_000
#: No position or size in a picture is larger.
FARTHEST = 1_000_000
#: The name of a file in a game's folder of images. It can hold no path.
IMAGE_NAME = re.compile(r"(?i)[^./\\\x00-\x1f][^/\\\x00-\x1f]*\.(svg|png|jpe?g|webp)")

_SEQUENCES = (list, tuple)
#: The first two are kinds of `Real`, but are recognised much more quickly.
_NUMBERS = (int, float, Real)
#: A value of exactly one of these types can be sent, and needs no closer look.
_PLAIN_TYPES = frozenset({str, int, bool})

#: The text of the latest rows and tables is remembered, unless they are long.
_TEXTS_REMEMBERED = 512
_LONGEST_REMEMBERED = 4096


# Pieces


class _PieceKeywords(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The fields of a Piece that are given by keyword. msgspec needs them in a base."""

    shape: str = "tile"
    colour: str | None = None
    move: str | int | None = None
    label: str | None = None
    marked: bool = False
    image: str | None = None


class Piece(_PieceKeywords, frozen=True):
    """
    A tile, a card, a disc or a die. A click on it sends its `move`.

    Screen readers and terminals get its `label`, if it has one, in place of `text`.
    The page draws its `image`, if it has one, in place of its shape and text.
    """

    text: str | int = ""

    def __post_init__(self) -> None:
        # This runs for each cell of a board, so a sound piece calls no other function.
        if self.shape not in SHAPES:
            shapes = ", ".join(SHAPES)
            raise ValueError(f"a Piece's shape is one of {shapes}: not {self.shape!r}")
        if self.colour is not None and self.colour not in COLOURS:
            raise _unknown_colour(self.colour)
        if type(self.text) is not str:
            force_setattr(self, "text", _as_text(self.text, "a Piece's text"))
        if type(self.marked) is not bool:
            force_setattr(self, "marked", bool(self.marked))
        if self.move is not None and type(self.move) is not str:
            force_setattr(self, "move", _as_text(self.move, "a Piece's move"))
        if self.label is not None and type(self.label) is not str:
            force_setattr(self, "label", _as_text(self.label, "a Piece's label"))
        if self.image is not None:
            _check_image_name(self.image)


def _check_image_name(name: object) -> None:
    if not (isinstance(name, str) and IMAGE_NAME.fullmatch(name)):
        raise ValueError(
            "an image is the name of an SVG, PNG, JPEG or WebP file in the game's "
            f"folder of images, with no path: not {name!r}"
        )


def _unknown_colour(colour: object) -> ValueError:
    return ValueError(f"a colour is one of {', '.join(COLOURS)}: not {colour!r}")


def _as_text(value: object, what: str) -> str:
    """Return a string or a whole number as a string. `what` names it in the error."""
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value)
    raise TypeError(f"{what} must be a str, not {value!r}")


# The parts of a view


class _EncodedPart:
    """A part of a view that encodes its block when it is made."""

    __slots__ = ("_json",)
    #: The block. It is empty if there is nothing to show.
    _json: bytes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _EncodedPart) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._json.decode()}>"


class Grid(_EncodedPart):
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
        grid: list[list[object]] = list(map(list, cells))
        row_labels = list(map(str, rows))
        column_labels = list(map(str, columns))
        if not any(grid):
            self._json = b""
            return

        _check_sizes(grid, len(row_labels), len(column_labels))
        block: Block = {"grid": grid, "rows": row_labels, "columns": column_labels}
        pieces = _take_out_pieces(grid)
        if pieces is not None:
            block["pieces"] = pieces
        if style != "squares":
            _check_style(style)
            block["style"] = style
        edge_colours = list(edges)
        if edge_colours:
            _check_edges(edge_colours)
            block["edges"] = edge_colours
        self._json = encode(block)


def _check_sizes(grid: Sequence[Sequence[object]], rows: int, columns: int) -> None:
    """Raise ValueError unless `grid` is a rectangle that fits so many labels."""
    width = len(grid[0])
    for row in grid:
        if len(row) != width:
            raise ValueError("the rows of a Grid must be equally long")
    if rows not in (0, len(grid)):
        raise ValueError("a Grid needs one label for each row, or none")
    if columns not in (0, width):
        raise ValueError("a Grid needs one label for each column, or none")


def _take_out_pieces(grid: list[list[object]]) -> list[list[Piece | None]] | None:
    """
    Replace each piece in `grid` by its text, since a simple client reads only strings.

    Returns the pieces as a grid of their own, or None if there were none.
    """
    pieces = []
    has_pieces = False
    for row in grid:
        row_of_pieces: list[Piece | None] = [None] * len(row)
        for x, cell in enumerate(row):
            if type(cell) is str:  # The usual case, which isinstance finds more slowly.
                continue
            if isinstance(cell, Piece):
                row_of_pieces[x] = cell
                row[x] = cell.text
                has_pieces = True
            elif not isinstance(cell, str):
                raise TypeError(
                    f"a Grid's cells must be strings or pieces, not {cell!r}"
                )
        pieces.append(row_of_pieces)
    return pieces if has_pieces else None


def _check_style(style: str) -> None:
    if style not in STYLES:
        raise ValueError(f"a Grid's style is one of {', '.join(STYLES)}: not {style!r}")


def _check_edges(colours: Sequence[str]) -> None:
    if len(colours) != 2:
        raise ValueError("a Grid's edges are two colours, or none")
    for colour in colours:
        if colour not in COLOURS:
            raise _unknown_colour(colour)


class Item:
    """The base class of a picture's items, which are in `twisted_games.shapes`."""

    __slots__ = ("_json",)
    _json: bytes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Item) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._json.decode()}>"

    def __deepcopy__(self, memo: object) -> "Item":
        return self  # It never changes, and a bot's search copies the state often.


class Picture(_EncodedPart):
    """
    A board that is no grid: a map, a track, a graph or a drawing.

    It is `width` by `height` in any units, and later `items` lie on top of earlier
    ones. Terminals show its `text` instead. `background` names an image that fills it.
    """

    __slots__ = ()

    def __init__(
        self,
        width: float,
        height: float,
        items: Iterable[Item],
        *,
        text: str,
        background: str | None = None,
    ) -> None:
        listed = list(islice(items, MOST_ITEMS + 1))
        if len(listed) > MOST_ITEMS:
            raise ValueError(f"a Picture has at most {MOST_ITEMS:,} items")
        encoded = [item._json for item in listed if isinstance(item, Item)]
        if len(encoded) < len(listed):
            _refuse_items(listed)
        picture: Block = {
            "width": checked_size(width, "a Picture's width"),
            "height": checked_size(height, "a Picture's height"),
            "items": Raw(b"[%b]" % b",".join(encoded)),
        }
        if background is not None:
            _check_image_name(background)
            picture["background"] = background
        text = _as_text(text, "a Picture's text")
        self._json = encode({"picture": picture, "text": text})


def _refuse_items(items: Iterable[object]) -> None:
    """Raise TypeError for the first that is not an `Item`."""
    for index, item in enumerate(items):
        if not isinstance(item, Item):
            raise TypeError(
                f"item {index} of a Picture must be one of twisted_games.shapes, "
                f"not {item!r}"
            )


def checked_size(size: object, what: str) -> float:
    """Return a length in a picture as a float. `what` names it in the error."""
    try:
        if isinstance(size, _NUMBERS) and 0 < float(size) <= FARTHEST:
            return float(size)
    except OverflowError:  # It is a whole number that no float can hold.
        pass
    raise ValueError(
        f"{what} must be a number above 0, up to {FARTHEST:,}: not {size!r}"
    )


class Row(_EncodedPart):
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
            block["label"] = _as_text(label, "a Row's label")
        if pick is not None:
            block["pick"] = _possible_counts(pick, len(row))
            block["move"] = _as_text(move, "a Row's move")
            if all(piece.move is None for piece in row):
                block["row"] = [replace(piece, move=piece.text) for piece in row]
        line = _plain_line(row)
        if line:
            block["text"] = f"{clean(block['label'])}: {line}" if label else line
            self._json = encode(block)
        else:
            self._json = _encode_with_text(block, row_lines) if row else b""


def _plain_line(row: Iterable[Piece]) -> str:
    """
    Return the text of a row of bare letters and numbers, or "" for any other row.

    It is what `row_lines` would give, at a fraction of the cost.
    """
    texts = []
    for piece in row:
        text: Any = piece.text  # A Piece has already made it a string.
        if piece.label or piece.marked or not text.isalnum():
            return ""
        texts.append(text)
    return " ".join(texts)


def _possible_counts(pick: int | range, pieces: int) -> list[int]:
    """How many a player may select, given a Row's `pick` and its number of pieces."""
    counts = range(pick, pick + 1) if isinstance(pick, int) else pick
    if not isinstance(counts, range) or min(counts, default=0) < 0:
        raise ValueError(f"a Row's pick is a number or a range, not {pick!r}")
    return [count for count in range(pieces + 1) if count in counts]


class Table(_EncodedPart):
    """Scores and the like: rows of strings, numbers and pieces."""

    __slots__ = ()

    def __init__(
        self,
        rows: Iterable[Iterable[str | float | Piece]],
        *,
        header: Iterable[str | float | Piece] = (),
    ) -> None:
        # A bare string is a row of one cell, and not a row of its letters.
        table = [[row] if isinstance(row, str) else list(row) for row in rows]
        headings = list(header)
        all_rows = [headings, *table] if headings else table
        width = max(map(len, all_rows), default=0)
        for row in all_rows:
            _check_table_cells(row)
            row += [""] * (width - len(row))

        block: Block = {"table": table}
        if headings:
            block["header"] = headings
        self._json = _encode_with_text(block, table_lines) if any(table) else b""


def _check_table_cells(row: Iterable[object]) -> None:
    for cell in row:
        if type(cell) in _PLAIN_TYPES or isinstance(cell, Piece):
            continue
        if not _is_scalar(cell):
            raise TypeError(f"a Table holds strings, numbers and pieces, not {cell!r}")


def _encode_with_text(block: Block, draw: Callable[[Block], list[str]]) -> bytes:
    """
    Encode a block with a `text`, which a client shows if it does not know the kind.

    Drawing the text costs far more than encoding, and most rows and tables are the same
    for several seats or for several moves. So it is drawn once for equal blocks.
    """
    json = encode(block)
    if len(json) > _LONGEST_REMEMBERED:
        return _add_text(json, draw)
    return _add_remembered_text(json, draw)


def _add_text(json: bytes, draw: Callable[[Block], list[str]]) -> bytes:
    text = "\n".join(draw(decode(json)))
    return b'%b,"text":%b}' % (json.removesuffix(b"}"), encode(text))


_add_remembered_text = lru_cache(_TEXTS_REMEMBERED)(_add_text)


class Seats(_EncodedPart):
    """
    What the page shows beside each player's name: their piece, their score, or both.

    Both are listed by seat, with None for a seat that has none. A score is a number or
    a short string. Terminals show only the `text`, if there is one.
    """

    __slots__ = ()

    def __init__(
        self,
        *,
        pieces: Iterable[Piece | str | None] = (),
        scores: Iterable[str | float | None] = (),
        text: str = "",
    ) -> None:
        seats = [_seat(piece, score) for piece, score in zip_longest(pieces, scores)]
        block: Block = {"seats": seats}
        if text:
            block["text"] = _as_text(text, "the text of Seats")
        self._json = encode(block) if any(seats) or text else b""


def _seat(piece: Piece | str | None, score: str | float | None) -> Block:
    seat: Block = {}
    if piece is not None:
        seat["piece"] = piece if isinstance(piece, Piece) else Piece(piece)
    if score is not None:
        if not _is_scalar(score):
            raise TypeError(f"a seat's score is a number or a str, not {score!r}")
        seat["score"] = score
    return seat


class Prompt(_EncodedPart):
    """What a seat is asked to do. It is dropped unless that seat is to move."""

    __slots__ = ()

    def __init__(self, text: str) -> None:
        text = _as_text(text, "a Prompt")
        self._json = encode({"prompt": text, "text": text}) if text else b""


class Data:
    """JSON values for programs, such as bots and wire protocols. It is never drawn."""

    __slots__ = ("_values",)

    def __init__(self, /, **values: object) -> None:
        self._values = values

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Data) and self._values == other._values

    def __repr__(self) -> str:
        return f"<Data {self._values!r}>"


# Whole views

Facts = Mapping[str, str | float | Sequence[str | float]]
Part = str | Facts | Grid | Picture | Row | Seats | Table | Prompt | Data
#: What a game's `view` method returns.
View = Part | Sequence[Part]

_ALWAYS_SHOWN = frozenset({Grid, Picture, Row, Seats, Table})


class FrozenView(Struct, frozen=True, gc=False):
    """A view as JSON, which later moves cannot change."""

    #: A list, with a block for each part that is drawn.
    blocks: Raw
    #: An object, with the values of all of the view's `Data`.
    data: Raw = NO_DATA


NO_VIEW = FrozenView(Raw(b"[]"))


def freeze(view: View, to_move: bool = False) -> FrozenView:
    """
    Encode a view. Its prompts are left out unless its seat is `to_move`.

    Raises TypeError or ValueError for a view that cannot be sent.
    """
    parts: Sequence[Any] = view if isinstance(view, _SEQUENCES) else (view,)
    blocks = []
    data: dict[str, object] = {}
    for part in parts:
        if type(part) in _ALWAYS_SHOWN:
            block = part._json
        elif isinstance(part, Data):
            data.update(part._values)
            continue
        else:
            block = _block_of(part, to_move)
        if block:
            blocks.append(block)

    encoded = Raw(b"[%b]" % b",".join(blocks))
    if data:
        return FrozenView(encoded, Raw(encode(data)))
    return FrozenView(encoded)


def _block_of(part: object, to_move: bool) -> bytes:
    """Return a part's block as JSON, or no bytes if there is nothing to show."""
    if isinstance(part, str):
        return encode({"text": part}) if part else b""
    if type(part) is dict:
        return _block_of_facts(part)
    if isinstance(part, Prompt) and not to_move:
        return b""
    if isinstance(part, _EncodedPart):
        return part._json
    if isinstance(part, Mapping):
        return _block_of_facts(dict(part))
    if isinstance(part, _SEQUENCES):
        raise TypeError("a view's list must be flat; for a board, return Grid(rows)")
    if isinstance(part, Piece):
        raise TypeError("a Piece belongs in a Row, a Grid or a Table")
    if isinstance(part, Item):
        raise TypeError(f"a {type(part).__name__} belongs in a Picture")
    raise TypeError(
        "a view is a str, a dict, a Grid, a Picture, a Row, a Table, Seats, a Prompt, "
        f"Data or a flat list of those, not {type(part).__name__}"
    )


def _block_of_facts(part: dict[object, object]) -> bytes:
    for name, value in part.items():
        if type(name) not in _PLAIN_TYPES or type(value) not in _PLAIN_TYPES:
            _check_fact(name, value)
    return encode({"facts": part}) if part else b""


def _check_fact(name: object, value: object) -> None:
    items = (name, *value) if isinstance(value, _SEQUENCES) else (name, value)
    for item in items:
        if type(item) not in _PLAIN_TYPES and not _is_scalar(item):
            raise TypeError(
                f"the fact {name!r} must be a str, a number or a list of those, "
                f"not {value!r}"
            )


def _is_scalar(value: object) -> bool:
    """Whether `value` is a string, or a number that JSON can hold."""
    if isinstance(value, float):
        return isfinite(value)
    return isinstance(value, str | int)


def facts(blocks: Iterable[Block]) -> dict[str, Any]:
    """Collect all the facts in a decoded view, in order."""
    found: dict[str, Any] = {}
    for block in blocks:
        found.update(block.get("facts", {}))
    return found

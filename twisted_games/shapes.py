"""
The items that a `Picture` is drawn with.

Positions and sizes are in the picture's own units, and y grows downward. A colour is
one of a `Piece`'s, or "#rrggbb". An item with a `move` can be clicked whenever that
move is legal, or is a part of one, and its `label` is what a screen reader calls it.

An item checks and encodes itself when it is made, and never changes. So the items of a
board that stays the same can be made once, and used in every picture at next to no
cost.
"""

import re
from collections.abc import Iterable
from typing import Any

from twisted_games.codec import encode
from twisted_games.engine.views import COLOURS, FARTHEST, Item, Piece, checked_size

__all__ = ["Circle", "Line", "Placed", "Polygon", "Text"]

Point = tuple[float, float]

_HEX_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
#: A position is rounded to one part in this many, which keeps the JSON short.
_PARTS = 10_000


class Polygon(Item):
    """A closed shape with three corners or more. `width` is that of its outline."""

    __slots__ = ()

    def __init__(
        self,
        points: Iterable[Point],
        *,
        fill: str | None = None,
        stroke: str | None = None,
        width: float | None = None,
        move: str | int | None = None,
        label: str | None = None,
    ) -> None:
        item = _Description("Polygon", move, label)
        item.add_points("polygon", points, fewest=3)
        item.add_colour("fill", fill)
        item.add_colour("stroke", stroke)
        item.add_size("width", width)
        self._json = encode(item.values)


class Line(Item):
    """A line through two points or more."""

    __slots__ = ()

    def __init__(
        self,
        points: Iterable[Point],
        *,
        stroke: str | None = None,
        width: float | None = None,
        move: str | int | None = None,
        label: str | None = None,
    ) -> None:
        item = _Description("Line", move, label)
        item.add_points("line", points, fewest=2)
        item.add_colour("stroke", stroke)
        item.add_size("width", width)
        self._json = encode(item.values)


class Circle(Item):
    """A circle around `centre`. `width` is that of its outline."""

    __slots__ = ()

    def __init__(
        self,
        centre: Point,
        radius: float,
        *,
        fill: str | None = None,
        stroke: str | None = None,
        width: float | None = None,
        move: str | int | None = None,
        label: str | None = None,
    ) -> None:
        item = _Description("Circle", move, label)
        item.add_point("circle", centre)
        item.add_size("radius", radius, is_required=True)
        item.add_colour("fill", fill)
        item.add_colour("stroke", stroke)
        item.add_size("width", width)
        self._json = encode(item.values)


class Text(Item):
    """One line of text, with its centre at `at`. `size` is the height of its font."""

    __slots__ = ()

    def __init__(
        self,
        text: str | int,
        at: Point,
        *,
        size: float = 1,
        colour: str | None = None,
        move: str | int | None = None,
        label: str | None = None,
    ) -> None:
        item = _Description("Text", move, label)
        item.add_text("text", text, is_required=True)
        item.add_point("at", at)
        item.add_size("size", size, is_required=True)
        item.add_colour("colour", colour)
        self._json = encode(item.values)


class Placed(Item):
    """
    A `Piece`, with its centre at `at`, that fits a square whose side is `size`.

    If the last view had its `key` elsewhere, it slides from there. Its `move` and
    `label` are the piece's, unless they are given here.
    """

    __slots__ = ()

    def __init__(
        self,
        piece: Piece,
        at: Point,
        *,
        size: float = 1,
        key: str | int | None = None,
        move: str | int | None = None,
        label: str | None = None,
    ) -> None:
        if not isinstance(piece, Piece):
            name = _Description("Placed", move, label).name
            raise TypeError(f"{name} needs a Piece, not {piece!r}")
        item = _Description(
            "Placed",
            piece.move if move is None else move,
            piece.label if label is None else label,
        )
        item.values["piece"] = piece
        item.add_point("at", at)
        item.add_size("size", size, is_required=True)
        item.add_text("key", key)
        self._json = encode(item.values)


class _Description:
    """Collects an item's JSON values. It checks each, and its errors name the item."""

    __slots__ = ("_kind", "values")

    def __init__(self, kind: str, move: str | int | None, label: str | None) -> None:
        self._kind = kind
        self.values: dict[str, object] = {}
        if move is not None:
            self.add_text("move", move)
        if label is not None:
            self.add_text("label", label)

    @property
    def name(self) -> str:
        """What an error calls the item."""
        known_as = self.values.get("label") or self.values.get("move")
        return f"the {self._kind} {known_as!r}" if known_as else f"a {self._kind}"

    def add_text(self, key: str, text: object, is_required: bool = False) -> None:
        if isinstance(text, (str, int)):  # A union would be made anew for each call.
            self.values[key] = str(text)
        elif text is not None or is_required:
            raise TypeError(f"the {key} of {self.name} must be a str, not {text!r}")

    def add_colour(self, key: str, colour: object) -> None:
        if colour is None:
            return
        is_hex = isinstance(colour, str) and _HEX_COLOUR.fullmatch(colour)
        if not (is_hex or colour in COLOURS):
            raise ValueError(
                f"the {key} of {self.name} must be #rrggbb or one of "
                f"{', '.join(COLOURS)}: not {colour!r}"
            )
        self.values[key] = colour

    def add_size(self, key: str, size: object, is_required: bool = False) -> None:
        if isinstance(size, (float, int)) and 0 < size <= FARTHEST:
            self.values[key] = float(size)  # The usual case needs no name for an error.
        elif size is not None or is_required:
            self.values[key] = checked_size(size, f"the {key} of {self.name}")

    def add_point(self, key: str, point: object) -> None:
        self.values[key] = self._checked_point(point)

    def add_points(self, key: str, points: object, fewest: int) -> None:
        listed = list(points) if isinstance(points, Iterable) else []
        if len(listed) < fewest:
            raise ValueError(
                f"{self.name} needs a list of {fewest} points or more, not {points!r}"
            )
        self.values[key] = [self._checked_point(point) for point in listed]

    def _checked_point(self, point: Any) -> Point:
        try:
            x, y = point
            # A NaN fails every comparison.
            if -FARTHEST <= x <= FARTHEST and -FARTHEST <= y <= FARTHEST:
                # This is several times quicker than round(x, 4).
                return round(x * _PARTS) / _PARTS, round(y * _PARTS) / _PARTS
        except (TypeError, ValueError):
            pass
        raise ValueError(
            f"a point of {self.name} must be two finite numbers, each within "
            f"{FARTHEST:,} of 0: not {point!r}"
        )

"""The things that lie in a row, a grid or a table."""

from msgspec import Struct
from msgspec.structs import force_setattr

SHAPES = ("tile", "card", "disc", "die", "back", "cross", "ring", "crown")
COLOURS = (
    *("red", "blue", "green", "yellow", "orange", "purple"),
    *("black", "white", "grey"),
)


class _Keywords(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    shape: str = "tile"
    colour: str | None = None
    move: str | int | None = None
    label: str | None = None
    marked: bool = False


class Piece(_Keywords, frozen=True):
    """
    A tile, a card, a disc or a die. A click on it sends its `move`.

    Screen readers and terminals get its `label`, if it has one, in place of `text`.
    """

    text: str | int = ""

    def __post_init__(self) -> None:
        if self.shape not in SHAPES:
            shapes = ", ".join(SHAPES)
            raise ValueError(f"a Piece's shape is one of {shapes}: not {self.shape!r}")
        if self.colour is not None:
            check_colour(self.colour)
        if type(self.text) is not str:
            force_setattr(self, "text", as_text(self.text, "a Piece's text"))
        if type(self.marked) is not bool:
            force_setattr(self, "marked", bool(self.marked))
        if self.move is not None:
            force_setattr(self, "move", as_text(self.move, "a Piece's move"))
        if self.label is not None:
            force_setattr(self, "label", as_text(self.label, "a Piece's label"))


def check_colour(colour: object) -> None:
    if colour not in COLOURS:
        raise ValueError(f"a colour is one of {', '.join(COLOURS)}: not {colour!r}")


def as_text(value: object, what: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int):
        return str(value)
    raise TypeError(f"{what} must be a str, not {value!r}")

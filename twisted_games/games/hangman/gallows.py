"""The drawing of the gallows."""

from functools import cache

_PICTURE = """\
  +---+
  1   |
  2   |
 435  |
 6 7  |
      |
======="""
_PARTS = "|O|/\\/\\"


@cache
def gallows(lives: int, at_start: int) -> str:
    """The picture for a player with `lives` left. It is whole when they have none."""
    drawn = len(_PARTS) * (at_start - lives) // at_start
    parts = _PARTS[:drawn].ljust(len(_PARTS))
    return _PICTURE.translate(str.maketrans("1234567", parts))

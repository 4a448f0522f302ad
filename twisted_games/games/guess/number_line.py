"""
Guess the Number as the page shows it: a number line that narrows with each guess.

The whole line is at the top, with the numbers that are still possible in yellow. They
soon become too few to see, so a funnel leads down to a second line of only those.

A picture is drawn after every guess. So its left side depends only on the least
possible number, its right side only on the greatest, and each side is drawn once.
"""

from functools import cache, lru_cache

from twisted_games import Picture
from twisted_games.engine.views import Item
from twisted_games.shapes import Line, Polygon, Text

_WIDTH = 120
_HEIGHT = 76
#: The ends of both lines.
_LEFT = 14
_RIGHT = 106
#: The heights of the whole line, and of the enlarged one.
_TOP = 34
_BOTTOM = 54
#: The numbers on the whole line cut it into so many parts.
_PARTS = 5

_PANEL = "#1d2f55"
_FUNNEL = "#35528f"
_RULED_OUT = "#66769b"
_POSSIBLE = "#ffd45e"
_INK = "#ffffff"
_FAINT_INK = "#b4c2e0"


class NumberLine:
    """Draws the line of the numbers from `lowest` to `highest`."""

    def __init__(self, lowest: int, highest: int) -> None:
        self._lowest = lowest
        self._highest = highest
        self._background = self._draw_background()
        self._side = cache(self._draw_side)

    def draw(self, least: int, most: int, *, heading: str, text: str) -> Picture:
        """Show that the secret number is from `least` to `most`."""
        left_cover, left_end = self._side(least, _LEFT)
        right_cover, right_end = self._side(most, _RIGHT)
        lines = self._background + left_cover + right_cover + left_end + right_end
        items = (*lines, _draw_heading(heading))
        return Picture(_WIDTH, _HEIGHT, items, text=text)

    def _x_of(self, number: int) -> float:
        share = (number - self._lowest) / (self._highest - self._lowest)
        return _LEFT + share * (_RIGHT - _LEFT)

    def _draw_background(self) -> tuple[Item, ...]:
        """Draw the panel, and the funnel and the whole line before any guess."""
        corners = [(3, 3), (_WIDTH - 3, 3), (_WIDTH - 3, _HEIGHT - 3), (3, _HEIGHT - 3)]
        funnel = [(_LEFT, _TOP), (_RIGHT, _TOP), (_RIGHT, _BOTTOM), (_LEFT, _BOTTOM)]
        items: list[Item] = [
            # The wide outline rounds the corners.
            Polygon(corners, fill=_PANEL, stroke=_PANEL, width=6),
            Polygon(funnel, fill=_FUNNEL),
            Line(funnel[:2], stroke=_POSSIBLE, width=2),
        ]
        step = (self._highest - self._lowest) // _PARTS
        for number in range(self._lowest, self._highest + 1, step):
            at = (self._x_of(number), _TOP - 7.5)
            items.append(Text(number, at, size=5, colour=_FAINT_INK))
        return tuple(items)

    def _draw_side(
        self, limit: int, edge: int
    ) -> tuple[tuple[Item, ...], tuple[Item, ...]]:
        """
        Draw one side, whose last possible number is `limit`.

        The first items cover what is ruled out. The others go above both sides' covers.
        """
        x = self._x_of(limit)
        beside_funnel = [(edge, _TOP), (x, _TOP), (edge, _BOTTOM)]
        cover = (
            # Without an outline, a hair of the funnel would show along the edge.
            Polygon(beside_funnel, fill=_PANEL, stroke=_PANEL, width=0.6),
            Line([(edge, _TOP), (x, _TOP)], stroke=_RULED_OUT, width=2.2),
        )
        enlarged = [(edge, _BOTTOM + 3), (edge, _BOTTOM), (_WIDTH - edge, _BOTTOM)]
        end = (
            Line([(x, _TOP - 2.5), (x, _TOP + 1)], stroke=_POSSIBLE, width=2),
            Line(enlarged, stroke=_POSSIBLE, width=2),
            Text(limit, (edge, _BOTTOM + 11), size=10, colour=_POSSIBLE),
        )
        return cover, end


@lru_cache(2048)
def _draw_heading(heading: str) -> Item:
    return Text(heading, (_WIDTH / 2, 12), size=9.5, colour=_INK)

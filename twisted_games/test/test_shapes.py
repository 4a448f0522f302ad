"""Pictures and their shapes: what they put on the wire, and what they refuse."""

from fractions import Fraction
from itertools import repeat
from math import inf, nan

from msgspec.json import decode
from twisted.trial.unittest import SynchronousTestCase

from twisted_games import Picture, Piece
from twisted_games.engine.views import MOST_ITEMS, freeze
from twisted_games.shapes import Circle, Line, Placed, Polygon, Text

TRIANGLE = [(0, 0), (1, 0), (0, 1)]
DOT = Circle((1, 1), 1)

#: Each shape with sound arguments, by keyword.
SOUND = {
    Polygon: {"points": TRIANGLE},
    Line: {"points": TRIANGLE},
    Circle: {"centre": (0, 0), "radius": 1},
    Text: {"text": "A", "at": (0, 0)},
    Placed: {"piece": Piece("A"), "at": (0, 0)},
}
WRONG_POINTS = [(nan, 0), (0, inf), (0, 10**400), ("1", "2"), (1,), (1, 2, 3), None]
WRONG_SIZES = [0, -1, nan, inf, 10**7, 10**400, "1"]
WRONG_COLOURS = ["pink", "#fff", "#12345g", "#123456\n", "url(x)", 7, ["red"]]
WRONG_IMAGES = ["../a.svg", "a/b.png", "a\\b.png", ".a.png", "a.html", "a.svg\n", "", 7]


def sent(picture):
    [block] = decode(freeze(picture).blocks)
    return block


class WireTests(SynchronousTestCase):
    def test_a_picture_is_one_block_with_its_items_in_order(self):
        items = [
            Polygon(TRIANGLE, fill="green", move=3, label="Forest"),
            Line(iter(TRIANGLE), stroke="#A0b1c2", width=Fraction(1, 4)),
            Circle((1 / 3, 2), 1),
            Text(8, (1, 2), colour="white"),
            Placed(Piece("A", move="a"), (1, 2), size=2, key=1),
        ]
        corners = [[0, 0], [1, 0], [0, 1]]
        piece = {"text": "A", "move": "a"}
        expected = [
            {"polygon": corners, "fill": "green", "move": "3", "label": "Forest"},
            {"line": corners, "stroke": "#A0b1c2", "width": 0.25},
            {"circle": [0.3333, 2], "radius": 1},
            {"text": "8", "at": [1, 2], "size": 1, "colour": "white"},
            {"piece": piece, "at": [1, 2], "size": 2, "key": "1", "move": "a"},
        ]
        picture = {"width": 4, "height": 3, "items": expected, "background": "a b.PNG"}
        self.assertEqual(
            sent(Picture(4, 3, items, text="Map", background="a b.PNG")),
            {"picture": picture, "text": "Map"},
        )

    def test_later_changes_to_a_list_of_points_do_not_show(self):
        points = [[0, 0], [1, 1]]
        line = Line(points)
        points[0][0] = 5
        self.assertEqual(line, Line([(0, 0), (1, 1)]))


class WrongValueTests(SynchronousTestCase):
    def assert_refused(self, shape, argument, values):
        """Each value raises as the item is made, and the error names the item."""
        for value in values:
            arguments = {**SOUND[shape], argument: value, "label": "Home"}
            error = self.assertRaises((TypeError, ValueError), shape, **arguments)
            self.assertIn(f"the {shape.__name__} 'Home'", str(error))

    def test_a_point_is_two_finite_numbers(self):
        for shape, argument in (Circle, "centre"), (Text, "at"), (Placed, "at"):
            self.assert_refused(shape, argument, WRONG_POINTS)
        for shape in Polygon, Line:
            lists = [[*TRIANGLE, point] for point in WRONG_POINTS]
            self.assert_refused(shape, "points", lists)

    def test_a_polygon_and_a_line_need_enough_points(self):
        self.assert_refused(Polygon, "points", [TRIANGLE[:2], [], None])
        self.assert_refused(Line, "points", [TRIANGLE[:1], 5])

    def test_a_size_is_a_positive_number(self):
        for shape in Polygon, Line, Circle:
            self.assert_refused(shape, "width", WRONG_SIZES)
        for shape, argument in (Circle, "radius"), (Text, "size"), (Placed, "size"):
            self.assert_refused(shape, argument, [*WRONG_SIZES, None])

    def test_a_colour_is_named_or_hexadecimal(self):
        for shape in Polygon, Circle:
            self.assert_refused(shape, "fill", WRONG_COLOURS)
        for shape in Polygon, Circle, Line:
            self.assert_refused(shape, "stroke", WRONG_COLOURS)
        self.assert_refused(Text, "colour", WRONG_COLOURS)

    def test_texts_keys_and_pieces_have_their_types(self):
        self.assert_refused(Text, "text", [None, ["A"]])
        self.assert_refused(Placed, "key", [(1, 2)])
        self.assert_refused(Placed, "piece", ["A", None])

    def test_an_item_with_no_label_is_named_by_its_move_or_its_kind(self):
        error = self.assertRaises(ValueError, Circle, (0, 0), 0, move="town 3")
        self.assertIn("the radius of the Circle 'town 3'", str(error))
        error = self.assertRaises(TypeError, Circle, (0, 0), 1, move=(1, 2))
        self.assertIn("the move of a Circle", str(error))

    def test_a_picture_needs_a_size_and_a_text(self):
        for size in WRONG_SIZES:
            error = self.assertRaises(ValueError, Picture, size, 1, [], text="")
            self.assertIn("a Picture's width", str(error))
            error = self.assertRaises(ValueError, Picture, 1, size, [], text="")
            self.assertIn("a Picture's height", str(error))
        error = self.assertRaises(TypeError, Picture, 1, 1, [], text=None)
        self.assertIn("a Picture's text", str(error))

    def test_a_picture_holds_only_shapes(self):
        error = self.assertRaises(TypeError, Picture, 1, 1, [DOT, Piece()], text="")
        self.assertIn("item 1 of a Picture", str(error))
        error = self.assertRaises(TypeError, freeze, [DOT])
        self.assertEqual(str(error), "a Circle belongs in a Picture")

    def test_the_number_of_items_is_limited(self):
        full = Picture(1, 1, repeat(DOT, MOST_ITEMS), text="")
        self.assertEqual(len(sent(full)["picture"]["items"]), 10_000)
        error = self.assertRaises(ValueError, Picture, 1, 1, repeat(DOT), text="")
        self.assertIn("at most 10,000 items", str(error))

    def test_an_image_is_the_name_of_a_file_with_no_path(self):
        for name in WRONG_IMAGES:
            error = self.assertRaises(ValueError, Piece, image=name)
            self.assertIn(repr(name), str(error))
            self.assertRaises(ValueError, Picture, 1, 1, [], text="", background=name)

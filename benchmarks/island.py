"""
A game with a large picture, for the benchmark of moves.

Its board is 37 hexagons with their numbers, roads and towns: 339 items, which are made
once. Its 16 pieces are made anew for each view, as those of Ludo are.
"""

from math import cos, pi, sin, sqrt

from twisted_games import Picture, Piece, Rules
from twisted_games.shapes import Circle, Line, Placed, Polygon, Text

COLOURS = ("red", "blue")
LANDS = ("green", "yellow", "orange", "grey")
PIECES = "ABCDEFGH"
WIDTH, HEIGHT = 13, 12
#: A match is as long as the benchmark's match of Connect Four.
MOVES_IN_A_MATCH = 19


class Island(Rules):
    """Move a piece on to the next town. Whoever makes the last move wins."""

    name = "island"
    perfect_information = True

    def setup(self):
        self.moves_made = 0
        #: For each seat, the number of the town that each of its pieces is in.
        self.towns = [
            {letter: 40 * seat + 4 * index for index, letter in enumerate(PIECES)}
            for seat in (0, 1)
        ]

    def legal_moves(self, seat):
        return list(PIECES)

    def play(self, seat, move):
        self.towns[seat][move] += 1
        self.moves_made += 1
        if self.moves_made == MOVES_IN_A_MATCH:
            self.finish(winners=[seat])
        else:
            self.next_turn()

    def view(self, seat):
        pieces = []
        lines = []
        for owner, colour in enumerate(COLOURS):
            for letter, town in self.towns[owner].items():
                move = letter if owner == seat else None
                piece = Piece(letter, shape="disc", colour=colour, move=move)
                pieces.append(Placed(piece, TOWNS[town], size=0.6, key=colour + letter))
                lines.append(f"{colour} {letter}: town {town}")
        return Picture(WIDTH, HEIGHT, [*BOARD, *pieces], text="\n".join(lines))


def corners(centre):
    """Those of a hexagon. They are rounded, so that neighbours have the same ones."""
    x, y = centre
    angles = [index * pi / 3 for index in range(6)]
    return [(round(x + sin(angle), 2), round(y + cos(angle), 2)) for angle in angles]


def sides(centre):
    points = corners(centre)
    return [tuple(sorted([points[index - 1], points[index]])) for index in range(6)]


def draw_board():
    for number, centre in enumerate(CENTRES):
        yield Polygon(corners(centre), fill=LANDS[number % len(LANDS)])
        yield Circle(centre, 0.35, fill="white")
        yield Text(2 + number % 11, centre, size=0.4, colour="black")
    for number, ends in enumerate(ROADS):
        yield Line(ends, stroke="#d9c89e", width=0.15, move=f"road {number}")
    for number, town in enumerate(TOWNS):
        yield Circle(town, 0.18, fill="#d9c89e", move=f"town {number}")


CENTRES = [
    (WIDTH / 2 + sqrt(3) * (column + row / 2), HEIGHT / 2 + 1.5 * row)
    for row in range(-3, 4)
    for column in range(-3, 4)
    if abs(row + column) <= 3
]
ROADS = sorted({side for centre in CENTRES for side in sides(centre)})
TOWNS = sorted({corner for centre in CENTRES for corner in corners(centre)})
BOARD = list(draw_board())

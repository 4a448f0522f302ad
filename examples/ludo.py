from collections import defaultdict
from math import cos, exp, pi, sin

from twisted_games import Data, Picture, Piece, Prompt, Rules, Seats
from twisted_games.shapes import Circle, Line, Placed, Polygon, Text

#: The board has four corners, clockwise from the top left. Each has a colour.
COLOURS = ("red", "green", "yellow", "blue")
#: A colour's tokens and its yard have a sign too, for those who cannot tell colours.
SIGNS = {"red": "▲", "green": "✚", "yellow": "●", "blue": "■"}
#: The corner of each seat, by the number of players. Two sit opposite each other.
CORNERS = {2: (0, 2), 3: (0, 1, 2), 4: (0, 1, 2, 3)}
TOKENS = "ABCD"

# A token's place is the number of steps that it has taken, from its yard to its home.
YARD = 0
START = 1
LAST_ON_TRACK = 51
HOME = 57
#: The starts and the stars. They are the same steps for every colour.
SAFE_STEPS = (1, 9, 14, 22, 27, 35, 40, 48)

Point = tuple[float, float]
#: A seat, and the letter of one of its tokens.
Token = tuple[int, str]


class Ludo(Rules, images="ludo_tokens"):
    """
    Race your tokens round the board, and be the first to bring them all home.

    The die is rolled for you. Move one token that far, clockwise round the track and
    then up the lane of your colour. If no token can move, your turn is skipped.

    It takes a six to bring a token out of your yard, and an exact roll to get it home.
    After a six you roll again, but a third six in a row ends your turn with no move.

    Land on other players' tokens, and they go back to their yards. Tokens are safe on
    the four starts and the four stars. Your own may share a square, and block nobody.
    """

    name = "ludo"
    title = "Ludo"
    players = range(2, 5)
    choices = {"tokens": ("4", "3", "2", "1")}
    perfect_information = True

    def setup(self) -> None:
        self.corners = CORNERS[len(self.names)]
        letters = TOKENS[: int(self.options["tokens"])]
        #: For each seat, how many steps each of its tokens has taken.
        self.steps = [dict.fromkeys(letters, YARD) for _ in self.names]
        #: The seat whose turn it is, its roll, and how many sixes it has had in a row.
        self.roller = 0
        self.die = 0
        self.sixes = 0
        self.roll_until_someone_can_move()

    def roll_until_someone_can_move(self) -> None:
        wasted_rolls = defaultdict(list)
        while True:
            self.die = self.random.randint(1, 6)
            if self.die == 6:
                self.sixes += 1
            if self.sixes < 3 and self.legal_moves(self.roller):
                break
            roll = "a third six" if self.sixes == 3 else str(self.die)
            wasted_rolls[self.names[self.roller]].append(roll)
            self.pass_die_unless_six()
        for name, rolls in wasted_rolls.items():
            self.announce(f"{name} rolls {', '.join(rolls)}: no move.")
        self.to_move = {self.roller}

    def pass_die_unless_six(self) -> None:
        if self.die != 6 or self.sixes == 3:
            self.pass_die()

    def pass_die(self) -> None:
        later_seats = [seat for seat in self.active if seat > self.roller]
        self.roller = min(later_seats or self.active)
        self.sixes = 0

    def legal_moves(self, seat: int) -> list[str]:
        tokens = self.steps[seat]
        return [letter for letter in tokens if self.can_move_from(tokens[letter])]

    def can_move_from(self, step: int) -> bool:
        if step == YARD:
            return self.die == 6
        return step + self.die <= HOME

    def play(self, seat: int, move: str) -> None:
        tokens = self.steps[seat]
        if tokens[move] == YARD:
            tokens[move] = START
        else:
            tokens[move] += self.die

        how_far = {START: "out", HOME: "home"}.get(tokens[move], f"by {self.die}")
        self.announce(f"{self.names[seat]} moves token {move} {how_far}.")
        if tokens[move] <= LAST_ON_TRACK and tokens[move] not in SAFE_STEPS:
            self.capture(seat, self.square_of((seat, move)))

        if all(step == HOME for step in tokens.values()):
            self.finish(winners=[seat])
        else:
            self.pass_die_unless_six()
            self.roll_until_someone_can_move()

    def capture(self, seat: int, square: Point) -> None:
        for owner, letter in self.tokens_by_square()[square]:
            if owner != seat:
                self.steps[owner][letter] = YARD
                self.announce(f"{self.names[seat]} captures {self.names[owner]}!")

    def square_of(self, token: Token) -> Point:
        seat, letter = token
        corner = self.corners[seat]
        step = self.steps[seat][letter]
        if step == YARD:
            return turned(YARD_SQUARES[letter], corner)
        return ROUTES[corner][step]

    def tokens_by_square(self) -> dict[Point, list[Token]]:
        tokens = defaultdict(list)
        for seat in sorted(self.active):
            for letter in self.steps[seat]:
                tokens[self.square_of((seat, letter))].append((seat, letter))
        return tokens

    def on_leave(self, seat: int) -> None:
        self.eliminate(seat)
        if len(self.active) == 1:
            self.finish(winners=self.active)
        elif seat == self.roller:
            self.pass_die()
            self.roll_until_someone_can_move()

    # What the players see

    def view(self, seat: int | None) -> list[Picture | Prompt | Seats | Data]:
        die = Piece(self.die, shape="die", label=f"The die shows {self.die}")
        die_place = turned(YARD_CENTRE, self.corners[self.roller])
        items = [
            *BOARD,
            *[self.name_plate(player, seat) for player in sorted(self.active)],
            Placed(die, die_place, size=1.4, key="die"),
            *self.placed_tokens(seat),
        ]
        return [
            Prompt(f"You rolled {self.die}. Move a token."),
            Picture(SIDE, SIDE, items, text=self.as_text(seat)),
            self.seats(),
            Data(die=self.die, steps=self.steps),
        ]

    def seats(self) -> Seats:
        colours = [COLOURS[corner] for corner in self.corners]
        pieces = [Piece(colour, image=f"{colour}.svg") for colour in colours]
        places = [list(tokens.values()) for tokens in self.steps]
        scores = [f"{steps.count(HOME)}/{len(steps)} home" for steps in places]
        return Seats(pieces=pieces, scores=scores)

    def colour_of(self, seat: int) -> str:
        return COLOURS[self.corners[seat]]

    def name_plate(self, seat: int, viewer: int | None) -> Text:
        colour = self.colour_of(seat)
        name = "You" if seat == viewer else self.names[seat]
        if len(name) > 10:
            name = name[:9] + "…"
        x, y = turned(YARD_CENTRE, self.corners[seat])
        ink = "black" if colour == "yellow" else "white"
        return Text(f"{SIGNS[colour]} {name}", (x, y - 2.55), size=0.65, colour=ink)

    def placed_tokens(self, viewer: int | None) -> list[Placed]:
        """Tokens that share a square stand in a ring, with the viewer's own on top."""
        own: list[Placed] = []
        others: list[Placed] = []
        for square, tokens in self.tokens_by_square().items():
            size = 1 if len(tokens) == 1 else 0.72
            places = ring(square, 0.4, len(tokens))
            for (seat, letter), place in zip(tokens, places, strict=True):
                colour = self.colour_of(seat)
                piece = Piece(
                    letter,
                    shape="disc",
                    image=f"{colour}.svg",
                    move=letter if seat == viewer else None,
                    label=f"{colour} {letter}, {place_name(self.steps[seat][letter])}",
                )
                layer = own if seat == viewer else others
                layer.append(Placed(piece, place, size=size, key=colour + letter))
        return others + own

    def as_text(self, viewer: int | None) -> str:
        """The board for a terminal, where "rA" is red's token A, and a line a seat."""
        rows = [list(row) for row in TEXT_BOARD]
        for (x, y), tokens in self.tokens_by_square().items():
            seat, letter = tokens[0]
            crowd = "+" if len(tokens) > 1 else " "
            rows[int(y)][int(x)] = self.colour_of(seat)[0] + letter + crowd
        lines = ["".join(row).rstrip() for row in rows]
        for seat in sorted(self.active):
            name = "You" if seat == viewer else self.names[seat]
            steps = self.steps[seat]
            places = [f"{letter} {place_name(steps[letter])}" for letter in steps]
            lines.append(f"{name} ({self.colour_of(seat)}): {', '.join(places)}")
        lines.append(f"The die shows {self.die}. Home is step {HOME}.")
        return "\n".join(lines)

    # Help for the search

    def on_evaluate(self, seat: int) -> float:
        odds = {player: exp(self.progress(player) / 30) for player in self.active}
        return odds[seat] / sum(odds.values())

    def progress(self, seat: int) -> int:
        """The steps taken. Coming out is worth 15, for the turns spent waiting."""
        return sum(step + 15 for step in self.steps[seat].values() if step != YARD)


def place_name(step: int) -> str:
    return {YARD: "in the yard", HOME: "home"}.get(step, f"on step {step}")


def ring(centre: Point, radius: float, count: int) -> list[Point]:
    """So many points, evenly spaced round `centre`. One alone is at the centre."""
    if count == 1:
        return [centre]
    x, y = centre
    angles = [2 * pi * index / count + pi / 4 for index in range(count)]
    return [(x - radius * cos(angle), y - radius * sin(angle)) for angle in angles]


# The board is 15 squares wide, and a square is known by its centre. Only red's quarter
# is written out. The other three are the same, turned about the middle of the board.

SIDE = 15
YARD_CENTRE = (3, 3)
YARD_SQUARES = {"A": (1.8, 1.8), "B": (4.2, 1.8), "C": (1.8, 4.2), "D": (4.2, 4.2)}
#: The track from red's start to the square before green's.
QUARTER_TRACK = [
    *[(x + 0.5, 6.5) for x in (1, 2, 3, 4, 5)],
    *[(6.5, y + 0.5) for y in (5, 4, 3, 2, 1, 0)],
    *[(x + 0.5, 0.5) for x in (7, 8)],
]
START_SQUARE = QUARTER_TRACK[0]
STAR_SQUARE = QUARTER_TRACK[8]
LANE = [(x + 0.5, 7.5) for x in (1, 2, 3, 4, 5)]
HOME_SQUARE = (6.55, 7.5)

INK = "#3a3f4b"
TINTS = {"red": "#f5b5b0", "green": "#a9dbb4", "yellow": "#fbe9a0", "blue": "#b0cbf7"}


def turned(point: Point, quarters: int) -> Point:
    """Where a point comes to lie when the board is turned clockwise."""
    x, y = point
    for _ in range(quarters):
        x, y = SIDE - y, x
    return x, y


def route(corner: int) -> dict[int, Point]:
    """The square of each step, from this corner's start to its home."""
    track = [turned(square, turn) for turn in range(4) for square in QUARTER_TRACK]
    squares = [*track[:LAST_ON_TRACK], *LANE, HOME_SQUARE]
    return {step: turned(square, corner) for step, square in enumerate(squares, START)}


def box(centre: Point, side: float) -> list[Point]:
    x, y = centre
    left, right = x - side / 2, x + side / 2
    top, bottom = y - side / 2, y + side / 2
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def star(centre: Point) -> list[Point]:
    x, y = centre
    radii = [0.4, 0.17] * 5
    return [
        (x + radius * sin(index * pi / 5), y - radius * cos(index * pi / 5))
        for index, radius in enumerate(radii)
    ]


def draw_quarter(corner: int) -> list[Polygon | Circle | Line]:
    colour = COLOURS[corner]
    tint = TINTS[colour]

    def area(points: list[Point], fill: str) -> Polygon:
        corners = [turned(point, corner) for point in points]
        return Polygon(corners, fill=fill, stroke=INK, width=0.04)

    def arrow(points: list[Point]) -> Line:
        return Line([turned(point, corner) for point in points], stroke=INK, width=0.09)

    return [
        area(box(YARD_CENTRE, 6), colour),
        area(box(YARD_CENTRE, 4.2), "white"),
        *[Circle(turned(at, corner), 0.62, fill=tint) for at in YARD_SQUARES.values()],
        *[area(box(square, 1), "white") for square in QUARTER_TRACK[1:]],
        *[area(box(square, 1), tint) for square in [START_SQUARE, *LANE]],
        area([(6, 6), (7.5, 7.5), (6, 9)], colour),
        Polygon(star(turned(STAR_SQUARE, corner)), fill="grey"),
        arrow([(1.38, 6.25), (1.66, 6.5), (1.38, 6.75)]),
        arrow([(1.38, 7.25), (1.66, 7.5), (1.38, 7.75)]),
    ]


def empty_text_board() -> list[list[str]]:
    """A star is a safe square, and a lane has the first letter of its colour."""
    rows = [["   "] * SIDE for _ in range(SIDE)]
    for corner, colour in enumerate(COLOURS):
        marks = dict.fromkeys(QUARTER_TRACK, ".")
        marks |= dict.fromkeys([START_SQUARE, STAR_SQUARE], "*")
        marks |= dict.fromkeys(LANE, colour[0])
        for square, mark in marks.items():
            x, y = turned(square, corner)
            rows[int(y)][int(x)] = mark.ljust(3)
    return rows


# These never change, so they are made once, and every view uses them.
ROUTES = [route(corner) for corner in range(4)]
BOARD = [item for corner in range(4) for item in draw_quarter(corner)]
TEXT_BOARD = empty_text_board()

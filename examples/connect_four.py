from twisted_games import Grid, Piece, Rules, Seats

WIDTH = 7
HEIGHT = 6
DISCS = "XO"
EMPTY = "."
COLOURS = {"X": "red", "O": "yellow", EMPTY: None}
#: Across, up, and the two diagonals.
DIRECTIONS = [(1, 0), (0, 1), (1, 1), (1, -1)]


def piece(disc: str, marked: bool = False) -> Piece:
    return Piece(disc, shape="disc", colour=COLOURS[disc], marked=marked)


PIECES = {disc: piece(disc) for disc in COLOURS}
SEAT_PIECES = [PIECES[disc] for disc in DISCS]
#: The page shows each player's disc beside their name, and a terminal shows the text.
SEATS = {
    0: Seats(pieces=SEAT_PIECES, text="You are: X"),
    1: Seats(pieces=SEAT_PIECES, text="You are: O"),
    None: Seats(pieces=SEAT_PIECES),
}


class ConnectFour(Rules):
    """Take turns to drop a disc into a column. The first with four in a line wins."""

    name = "connect4"
    title = "Connect Four"
    perfect_information = True

    def setup(self) -> None:
        #: The discs in each column, from the bottom up.
        self.columns = [""] * WIDTH
        self.last_cells: list[tuple[int, int]] = []
        self.winning_cells: list[tuple[int, int]] = []

    def legal_moves(self, seat: int) -> list[str]:
        return [str(x + 1) for x in range(WIDTH) if len(self.columns[x]) < HEIGHT]

    def play(self, seat: int, move: str) -> None:
        x = int(move) - 1
        y = len(self.columns[x])
        self.columns[x] += DISCS[seat]
        self.last_cells = [(x, y)]
        for dx, dy in DIRECTIONS:
            self.winning_cells += self.four_through(x, y, dx, dy)
        if self.winning_cells:
            self.finish(winners=[seat])
        elif not self.legal_moves(seat):
            self.finish()
        else:
            self.next_turn()

    def four_through(self, x: int, y: int, dx: int, dy: int) -> list[tuple[int, int]]:
        """Four like discs in a line through this one, or an empty list."""
        disc = self.at(x, y)
        while self.at(x - dx, y - dy) == disc:
            x -= dx
            y -= dy
        line: list[tuple[int, int]] = []
        while len(line) < 4 and self.at(x, y) == disc:
            line.append((x, y))
            x += dx
            y += dy
        return line if len(line) == 4 else []

    def at(self, x: int, y: int) -> str:
        if 0 <= x < WIDTH and 0 <= y < len(self.columns[x]):
            return self.columns[x][y]
        return EMPTY

    def view(self, seat: int | None) -> list[Grid | Seats]:
        rows = [[PIECES[EMPTY]] * WIDTH for _ in range(HEIGHT)]
        for x, column in enumerate(self.columns):
            for y, disc in enumerate(column):
                rows[y][x] = PIECES[disc]
        for x, y in self.winning_cells or self.last_cells:
            rows[y][x] = piece(self.at(x, y), marked=True)
        rows.reverse()  # A Grid starts at the top.
        return [Grid(rows, columns="1234567"), SEATS[seat]]

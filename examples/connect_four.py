from twisted_games import Grid, Piece, Row, Rules

COLOURS = {"X": "red", "O": "yellow", ".": None}


class ConnectFour(Rules, title="Connect Four"):
    """Drop a disc into a column. Four in a line win."""

    name = "connect4"
    perfect_information = True

    def setup(self) -> None:
        self.columns, self.line = [""] * 7, list[tuple[int, int]]()

    def legal_moves(self, seat: int) -> list[str]:
        return [str(x + 1) for x in range(7) if len(self.columns[x]) < 6]

    def play(self, seat: int, move: str) -> None:
        x, y = int(move) - 1, len(self.columns[int(move) - 1])
        self.columns[x] += "XO"[seat]
        for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
            way = [(x + n * dx, y + n * dy) for n in range(-3, 4)]
            if (at := "".join([self.at(*p) for p in way]).find("XO"[seat] * 4)) >= 0:
                self.line += way[at : at + 4]
        if self.line or not self.legal_moves(seat):
            self.finish(winners=[seat] if self.line else [])
        self.next_turn()

    def at(self, x: int, y: int) -> str:
        filled = 0 <= x < 7 and 0 <= y < len(self.columns[x])
        return self.columns[x][y] if filled else "."

    def disc(self, mark: str, *place: int) -> Piece:
        colour = COLOURS[mark]
        return Piece(mark, shape="disc", colour=colour, marked=place in self.line)

    def view(self, seat: int | None) -> list[Grid | Row]:
        rows = [[self.disc(self.at(x, y), x, y) for x in range(7)] for y in range(6)]
        yours = [] if seat is None else [self.disc("XO"[seat])]
        return [Grid(rows[::-1], columns="1234567"), Row(yours, label="You are")]

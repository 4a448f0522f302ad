from twisted_games import Grid, Rules

WIDTH, HEIGHT = 7, 6


class ConnectFour(Rules):
    """Drop a disc into a column. Four in a line win."""

    name = "connect4"
    perfect_information = True

    def setup(self) -> None:
        self.columns = [""] * WIDTH

    def legal_moves(self, seat: int) -> list[str]:
        return [str(x + 1) for x in range(WIDTH) if len(self.columns[x]) < HEIGHT]

    def play(self, seat: int, move: str) -> None:
        x = int(move) - 1
        y, disc = len(self.columns[x]), "XO"[seat]
        self.columns[x] += disc
        for dx, dy in (1, 0), (0, 1), (1, 1), (1, -1):
            line = [self.at(x + n * dx, y + n * dy) for n in range(-3, 4)]
            if disc * 4 in "".join(line):
                return self.finish(winners=[seat])
        if not self.legal_moves(seat):
            return self.finish()
        self.next_turn()

    def at(self, x: int, y: int) -> str:
        filled = 0 <= x < WIDTH and 0 <= y < len(self.columns[x])
        return self.columns[x][y] if filled else "."

    def view(self, seat: int | None) -> Grid:
        rows = [[self.at(x, y) for x in range(WIDTH)] for y in range(HEIGHT)]
        return Grid(rows[::-1], columns="1234567")

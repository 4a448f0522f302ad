from collections.abc import Iterator
from itertools import pairwise

from twisted_games import Grid, Piece, Row, Rules

FILES, RANKS = "abcdefgh", "12345678"
#: Each seat's man, whose capital is its king.
MEN = "bw"
COLOURS = {"b": "black", "w": "white"}
FORWARD = {"b": [1], "w": [-1], "B": [1, -1], "W": [1, -1]}
DARK = [FILES[x] + RANKS[y] for y in range(8) for x in range(y % 2, 8, 2)]


class Checkers(Rules, title="Checkers"):
    """
    Capture or block all your opponent's pieces. Black begins.

    A man steps diagonally forward (c3-d4), or jumps over an enemy and takes it.
    If you can jump you must, and go on while you can (c3xe5xg7).

    A man that reaches the far row is crowned, which ends the move. A king also goes
    backward. Forty moves each by kings alone, with no capture, are a tie.
    """

    name = "checkers"
    perfect_information = True

    def setup(self) -> None:
        self.board = dict.fromkeys(DARK[:12], "b") | dict.fromkeys(DARK[20:], "w")
        self.quiet_moves = 0

    def legal_moves(self, seat: int) -> list[str]:
        own = [square for square in DARK if self.owner(square) == MEN[seat]]
        jumps = ["x".join(path) for square in own for path in self.jumps([square], [])]
        return jumps or [
            f"{square}-{near}"
            for square in own
            for near, _ in diagonals(square, self.board[square])
            if near and near not in self.board
        ]

    def owner(self, square: str) -> str:
        return self.board.get(square, "").lower()

    def jumps(self, path: list[str], taken: list[str]) -> Iterator[list[str]]:
        """Each way to go on from `path` until no jump is left."""
        piece, is_over = self.board[path[0]], bool(taken)
        for near, far in diagonals(path[-1], piece):
            is_enemy = self.owner(near) not in ("", piece.lower()) and near not in taken
            if is_enemy and far and (far not in self.board or far == path[0]):
                is_over = False
                yield from self.jumps([*path, far], [*taken, near])
        if is_over:
            yield path

    def play(self, seat: int, move: str) -> None:
        path = move.replace("-", "x").split("x")
        piece = self.board.pop(path[0])
        for here, there in pairwise(path):
            for near, far in diagonals(here, piece):
                if far == there:
                    del self.board[near]
        self.board[path[-1]] = piece.upper() if path[-1][1] == "81"[seat] else piece
        self.quiet_moves = (
            self.quiet_moves + 1 if piece.isupper() and "-" in move else 0
        )
        if not self.legal_moves(1 - seat):
            self.finish(winners=[seat])
        elif self.quiet_moves == 80:
            self.finish()
        self.next_turn()

    def view(self, seat: int | None) -> list[Grid | Row]:
        step = -1 if seat == 1 else 1
        files, ranks = FILES[::step], RANKS[::-step]
        cells = [[disc(self.board.get(f + r, "")) for f in files] for r in ranks]
        return [
            Grid(cells, rows=ranks, columns=files, style="checkered"),
            Row([] if seat is None else [disc(MEN[seat])], label="You are"),
        ]

    def on_evaluate(self, seat: int) -> float:
        pieces = [*self.board.values()]
        worth = [2 * pieces.count(man) + 3 * pieces.count(man.upper()) for man in MEN]
        return worth[seat] / sum(worth)


def diagonals(square: str, piece: str) -> list[tuple[str, str]]:
    """The next square and the one beyond, each way that it goes. Off the board: ""."""
    x, y = FILES.index(square[0]), RANKS.index(square[1])
    ways = [(dx, dy) for dx in (-1, 1) for dy in FORWARD[piece]]
    return [(named(x + dx, y + dy), named(x + 2 * dx, y + 2 * dy)) for dx, dy in ways]


def named(x: int, y: int) -> str:
    return FILES[x] + RANKS[y] if 0 <= x < 8 and 0 <= y < 8 else ""


def disc(piece: str) -> Piece | str:
    shape = "crown" if piece.isupper() else "disc"
    return piece and Piece(piece, shape=shape, colour=COLOURS[piece.lower()])

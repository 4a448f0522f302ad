from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from twisted_games import Grid, Piece, Prompt, Rules, Seats

FILES = "abcdefgh"
RANKS = "12345678"
DARK_SQUARES = [FILES[x] + RANKS[y] for y in range(8) for x in range(y % 2, 8, 2)]
#: Each seat's man. The capital letter is its king.
MEN = "bw"
#: The rank on which each seat's men are crowned.
FAR_RANKS = "81"
COLOURS = {"b": "black", "w": "white"}
#: Whether each piece goes up the board, down it, or both.
DIRECTIONS = {"b": [1], "w": [-1], "B": [1, -1], "W": [1, -1]}
MOST_QUIET_MOVES = 80


class Checkers(Rules):
    """
    Jump over your opponent's pieces. Capture or block them all to win.

    Black begins. A man steps diagonally forward (c3-d4), or jumps over an enemy and
    takes it. If you can jump you must, and go on while you can (c3xe5xg7).

    A man that reaches the far row is crowned, which ends the move. A king also goes
    backward. Forty moves each by kings alone, with no capture, are a tie.
    """

    name = "checkers"
    title = "Checkers"
    perfect_information = True

    def setup(self) -> None:
        black = dict.fromkeys(DARK_SQUARES[:12], "b")
        white = dict.fromkeys(DARK_SQUARES[-12:], "w")
        self.board = black | white
        self.quiet_moves = 0

    def legal_moves(self, seat: int) -> list[str]:
        own = [square for square in DARK_SQUARES if self.side_on(square) == MEN[seat]]
        jumps = ["x".join(path) for square in own for path in self.jumps([square], [])]
        if jumps:
            return jumps
        return [f"{square}-{to}" for square in own for to in self.steps(square)]

    def can_move(self, seat: int) -> bool:
        """A search asks this after every move, so it stops at the first step."""
        for square, piece in self.board.items():
            if piece.lower() == MEN[seat] and any(self.steps(square)):
                return True
        return self.can_jump(seat)

    def side_on(self, square: str) -> str:
        """Whose piece is there: "b", "w", or "" for nobody's."""
        return self.board.get(square, "").lower()

    def steps(self, square: str) -> Iterator[str]:
        for near, _ in diagonals(square, self.board[square]):
            if near and near not in self.board:
                yield near

    def jumps(self, path: list[str], taken: list[str]) -> Iterator[list[str]]:
        """Each way to go on from `path` until no jump is left."""
        start = path[0]
        piece = self.board[start]
        can_go_on = False
        for near, far in diagonals(path[-1], piece):
            is_enemy = self.side_on(near) not in ("", piece.lower())
            if not is_enemy or near in taken or not far:
                continue
            if far not in self.board or far == start:
                can_go_on = True
                yield from self.jumps([*path, far], [*taken, near])
        if taken and not can_go_on:
            yield path

    def play(self, seat: int, move: str) -> None:
        is_jump = "x" in move
        path = move.split("x" if is_jump else "-")
        piece = self.board.pop(path[0])
        if is_jump:
            self.capture_along(path, piece)

        if is_king(piece) and not is_jump:
            self.quiet_moves += 1
        else:
            self.quiet_moves = 0

        end = path[-1]
        is_crowned = end.endswith(FAR_RANKS[seat])
        self.board[end] = piece.upper() if is_crowned else piece

        if not self.can_move(1 - seat):
            self.finish(winners=[seat])
        elif self.quiet_moves == MOST_QUIET_MOVES:
            self.finish()
        else:
            self.next_turn()

    def capture_along(self, path: list[str], piece: str) -> None:
        for here, there in pairwise(path):
            for near, far in diagonals(here, piece):
                if far == there:
                    del self.board[near]

    def view(self, seat: int | None) -> list[Prompt | Grid | Seats]:
        files = FILES
        ranks = RANKS[::-1]
        if seat == 1:  # White sees the board from the other side.
            files = files[::-1]
            ranks = ranks[::-1]
        cells = [[self.cell(file + rank) for file in files] for rank in ranks]
        yours = "" if seat is None else f"You are: {MEN[seat]}"
        must_jump = seat in self.to_move and self.can_jump(seat)
        return [
            Prompt("You can jump, so you must." if must_jump else ""),
            Grid(cells, rows=ranks, columns=files, style="checkered"),
            Seats(pieces=map(disc, MEN), scores=map(self.pieces_left, MEN), text=yours),
        ]

    def can_jump(self, seat: int) -> bool:
        own = [square for square in self.board if self.side_on(square) == MEN[seat]]
        return any(any(self.jumps([square], [])) for square in own)

    def pieces_left(self, man: str) -> str:
        pieces = list(self.board.values())
        return f"{pieces.count(man) + pieces.count(man.upper())} left"

    def cell(self, square: str) -> Piece | str:
        return disc(self.board[square]) if square in self.board else ""

    def on_evaluate(self, seat: int) -> float:
        """This seat's share of the material. Two kings are worth three men."""
        pieces = list(self.board.values())
        worth = [2 * pieces.count(man) + 3 * pieces.count(man.upper()) for man in MEN]
        return worth[seat] / sum(worth)


def is_king(piece: str) -> bool:
    return piece.isupper()


@cache
def diagonals(square: str, piece: str) -> list[tuple[str, str]]:
    """The next square and the one beyond it, in each direction that the piece goes."""
    x = FILES.index(square[0])
    y = RANKS.index(square[1])
    return [
        (square_at(x + dx, y + dy), square_at(x + 2 * dx, y + 2 * dy))
        for dx in (-1, 1)
        for dy in DIRECTIONS[piece]
    ]


def square_at(x: int, y: int) -> str:
    """The square's name, or "" if it is off the board."""
    if 0 <= x < 8 and 0 <= y < 8:
        return FILES[x] + RANKS[y]
    return ""


@cache
def disc(piece: str) -> Piece:
    shape = "crown" if is_king(piece) else "disc"
    return Piece(piece, shape=shape, colour=COLOURS[piece.lower()])

from math import tanh

from twisted_games import Grid, Piece, Prompt, Rules, Table

COLUMNS, ROWS = "ABCDEFGHJ", "987654321"
POINTS = [column + row for row in ROWS for column in COLUMNS]
AROUND = [
    [q for q in range(81) if abs(p % 9 - q % 9) + abs(p // 9 - q // 9) == 1]
    for p in range(81)
]
STONES, EMPTY, KOMI, MOST_CAPTURED = "XO", ".", 7.5, 300
COLOURS = {"X": "black", "O": "white"}


class Go(Rules, title="Go"):
    """
    Surround more of a 9 by 9 board than your opponent. Black begins.

    Put a stone on an empty point, or pass. A chain of stones with no empty point
    beside it is captured. You may not capture your own, or bring back the board of
    a move ago.

    Two passes in a row end the game, so capture dead stones first. It also ends when
    300 stones have been captured. You score your stones and the empty points that
    only you surround. White adds 7.5.
    """

    name = "go"
    perfect_information = True

    def setup(self) -> None:
        self.board = self.before = EMPTY * 81
        self.passed, self.captured = False, [0, 0]

    def legal_moves(self, seat: int) -> list[str]:
        free = [p for p in range(81) if self.board[p] == EMPTY]
        return [POINTS[p] for p in free if self.may_play(seat, p)] + ["pass"]

    def may_play(self, seat: int, point: int) -> bool:
        if EMPTY in [self.board[p] for p in AROUND[point]]:
            return True
        board = placed(self.board, point, seat)
        return board != self.before and EMPTY in chain(board, point)[1].values()

    def play(self, seat: int, move: str) -> None:
        self.before, other = self.board, STONES[1 - seat]
        if move != "pass":
            self.board = placed(self.board, POINTS.index(move), seat)
        self.captured[seat] += self.before.count(other) - self.board.count(other)
        if endless := sum(self.captured) >= MOST_CAPTURED:
            self.announce(f"{MOST_CAPTURED} stones have been captured: the game ends.")
        if endless or (self.passed and move == "pass"):
            self.finish(scores=[self.area("X"), self.area("O") + KOMI])
        self.passed = move == "pass"
        self.next_turn()

    def area(self, stone: str) -> int:
        regions = [chain(self.board, p) for p in range(81) if self.board[p] == EMPTY]
        owned = [{*border.values()} == {stone} for _, border in regions]
        return self.board.count(stone) + sum(owned)

    def view(self, seat: int | None) -> list[Prompt | Grid | Table]:
        points = [stone(mark) if mark != EMPTY else mark for mark in self.board]
        rows = [points[start : start + 9] for start in range(0, 81, 9)]
        sides = [
            (stone(STONES[s]), f"{self.names[s]} took {self.captured[s]}")
            for s in (0, 1)
        ]
        return [
            Prompt("Play on, or pass too to end the game." if self.passed else ""),
            Grid(rows, rows=ROWS, columns=COLUMNS, style="lines"),
            Table([sides[0] + sides[1]]),
        ]

    def on_evaluate(self, seat: int) -> float:
        """Count each chain by its size and its safety, and the points beside it."""
        lead, seen = -KOMI, set[int]()
        for point, mark in enumerate(self.board):
            if mark != EMPTY and point not in seen:
                stones, border = chain(self.board, point)
                seen |= stones
                liberties = [*border.values()].count(EMPTY)
                safety = (-1, -0.5, 0.6, 0.9, 1)[min(liberties, 4)]
                lead += (len(stones) * safety + liberties / 4) * (
                    1 if mark == "X" else -1
                )
        return (1 + tanh((-lead if seat else lead) / 30)) / 2


def stone(mark: str) -> Piece:
    return Piece(mark, shape="disc", colour=COLOURS[mark])


def chain(board: str, point: int) -> tuple[set[int], dict[int, str]]:
    """The like points that are joined to this one, and what lies around them."""
    points, border, reached = {point}, {}, [point]
    for here in reached:
        for near in AROUND[here]:
            if board[near] != board[point]:
                border[near] = board[near]
            elif near not in points:
                points.add(near)
                reached.append(near)
    return points, border


def placed(board: str, point: int, seat: int) -> str:
    board = board[:point] + STONES[seat] + board[point + 1 :]
    for near in AROUND[point]:
        if board[near] == STONES[1 - seat]:
            stones, border = chain(board, near)
            if EMPTY not in border.values():
                board = "".join(EMPTY if p in stones else board[p] for p in range(81))
    return board

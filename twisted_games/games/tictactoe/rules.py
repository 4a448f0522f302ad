"""The rules of tic-tac-toe."""

from functools import cache
from random import Random

from twisted_games import Grid, Illegal, Piece, Row, Rules
from twisted_games.engine.bots import BotState
from twisted_games.engine.views import View

ROWS, COLUMNS = "ABC", "123"
MARKS, EMPTY = "#O", "."
CELLS = [row + column for row in ROWS for column in COLUMNS]
PLACES = {cell: place for place, cell in enumerate(CELLS)}
SPELLINGS = {spelling: cell for cell in CELLS for spelling in (cell, cell[::-1])}
LINES = [
    *[(row, row + 1, row + 2) for row in (0, 3, 6)],
    *[(column, column + 3, column + 6) for column in (0, 1, 2)],
    (0, 4, 8),
    (2, 4, 6),
]
SHAPES = dict(zip(MARKS, ("cross", "ring"), strict=True))
YOU_ARE = [Row([Piece(mark, shape=SHAPES[mark])], label="You are") for mark in MARKS]


class TicTacToe(Rules, title="Tic-tac-toe"):
    """Get three in a row. A move is a row and a column: B2."""

    name = "tictactoe"
    perfect_information = True

    def setup(self) -> None:
        self.board = EMPTY * len(CELLS)

    def legal_moves(self, seat: int) -> tuple[str, ...]:
        return free_cells(self.board)

    def parse(self, seat: int, text: str) -> str:
        move = SPELLINGS.get(text.upper().replace(" ", ""))
        if move is None:
            raise Illegal(f"{text} is not on the board.")
        if self.board[PLACES[move]] != EMPTY:
            raise Illegal(f"{move} is already taken.")
        return move

    def play(self, seat: int, move: str) -> None:
        self.board = marked(self.board, move, seat)
        if in_a_line(self.board):
            self.finish(winners=[seat])
        elif EMPTY not in self.board:
            self.finish()
        else:
            self.next_turn()

    def view(self, seat: int | None) -> View:
        board = picture(self.board)
        return board if seat is None else [board, YOU_ARE[seat]]

    @staticmethod
    def bot(state: BotState, random: Random) -> str:
        """Any of the best moves, so it never loses."""
        board = "".join(mark for row in state.view[0]["grid"] for mark in row)
        values = {move: value(board, move, state.seat) for move in state.moves}
        best = max(values.values())
        return random.choice([move for move in values if values[move] == best])


def marked(board: str, move: str, seat: int) -> str:
    place = PLACES[move]
    return board[:place] + MARKS[seat] + board[place + 1 :]


# There are only 5,478 boards, so these caches stay small.


@cache
def free_cells(board: str) -> tuple[str, ...]:
    return tuple(cell for cell in CELLS if board[PLACES[cell]] == EMPTY)


@cache
def picture(board: str) -> Grid:
    cells: list[Piece | str] = [
        Piece(mark, shape=SHAPES[mark], marked=place in in_a_line(board))
        if mark != EMPTY
        else mark
        for place, mark in enumerate(board)
    ]
    return Grid([cells[:3], cells[3:6], cells[6:]], rows=ROWS, columns=COLUMNS)


@cache
def in_a_line(board: str) -> frozenset[int]:
    """The places that make three in a row."""
    lines = [
        (a, b, c) for a, b, c in LINES if EMPTY != board[a] == board[b] == board[c]
    ]
    return frozenset(place for line in lines for place in line)


@cache
def value(board: str, move: str, seat: int) -> int:
    """The worth of a move with best play: above 0 wins, and more wins sooner."""
    board = marked(board, move, seat)
    replies = free_cells(board)
    if in_a_line(board):
        return 1 + len(replies)
    return -max((value(board, reply, 1 - seat) for reply in replies), default=0)

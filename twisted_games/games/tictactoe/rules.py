"""
The rules of tic-tac-toe, and a bot that never loses.

A board is a string of nine marks, row by row, such as "#...O....". Only 5,478 boards
can occur, so the functions of a board are cached without limit.
"""

from functools import cache
from random import Random

from twisted_games import Grid, Illegal, Piece, Rules, Seats
from twisted_games.engine.bots import BotState
from twisted_games.engine.views import View

_ROWS = "ABC"
_COLUMNS = "123"
#: The mark of each seat.
_MARKS = "#O"
_EMPTY = "."
_SHAPES = {"#": "cross", "O": "ring"}

#: The name of each cell, in the order of a board's marks.
_CELLS = [row + column for row in _ROWS for column in _COLUMNS]
_INDEX_OF = {cell: index for index, cell in enumerate(_CELLS)}
_LINES = [
    *[(0, 1, 2), (3, 4, 5), (6, 7, 8)],  # Rows.
    *[(0, 3, 6), (1, 4, 7), (2, 5, 8)],  # Columns.
    *[(0, 4, 8), (2, 4, 6)],  # Diagonals.
]
_PIECES = [Piece(mark, shape=_SHAPES[mark]) for mark in _MARKS]
#: Tells each seat, and a spectator, whose mark is whose.
_SEATS = {
    0: Seats(pieces=_PIECES, text="You are: #"),
    1: Seats(pieces=_PIECES, text="You are: O"),
    None: Seats(pieces=_PIECES),
}


class TicTacToe(Rules, title="Tic-tac-toe"):
    """
    Take turns to mark a square. The first with three in a row wins.

    To type a move, give a row and a column: B2.
    """

    name = "tictactoe"
    perfect_information = True

    def setup(self) -> None:
        """Begin with an empty board."""
        self.board = _EMPTY * len(_CELLS)

    def legal_moves(self, seat: int) -> tuple[str, ...]:
        """List the empty cells."""
        return _empty_cells(self.board)

    def parse(self, seat: int, text: str) -> str:
        """Take "a1", "A 1" and "1A" for "A1", and say why any other is refused."""
        move = text.upper().replace(" ", "")
        if move not in _INDEX_OF:
            move = move[::-1]
        if move not in _INDEX_OF:
            raise Illegal(f"{text} is not on the board.")
        if self.board[_INDEX_OF[move]] != _EMPTY:
            raise Illegal(f"{move} is already taken.")
        return move

    def play(self, seat: int, move: str) -> None:
        """Mark the cell. Three in a row win, and a full board is otherwise a tie."""
        self.board = _after_move(self.board, move, seat)
        if _winning_indexes(self.board):
            self.finish(winners=[seat])
        elif _EMPTY not in self.board:
            self.finish()
        else:
            self.next_turn()

    def view(self, seat: int | None) -> View:
        """Show the board, and each player's mark."""
        return [_grid(self.board), _SEATS[seat]]

    @staticmethod
    def bot(state: BotState, random: Random) -> str:
        """Pick any of the best moves, by a search of the whole game."""
        rows = state.view[0]["grid"]
        board = "".join("".join(row) for row in rows)
        values = {move: _value(board, move, state.seat) for move in state.moves}
        best = max(values.values())
        return random.choice([move for move in values if values[move] == best])


def _after_move(board: str, move: str, seat: int) -> str:
    index = _INDEX_OF[move]
    return board[:index] + _MARKS[seat] + board[index + 1 :]


@cache
def _empty_cells(board: str) -> tuple[str, ...]:
    return tuple(cell for cell in _CELLS if board[_INDEX_OF[cell]] == _EMPTY)


@cache
def _winning_indexes(board: str) -> frozenset[int]:
    """Return the indexes of all marks that are part of three in a row."""
    winning: set[int] = set()
    for line in _LINES:
        marks = {board[index] for index in line}
        if len(marks) == 1 and _EMPTY not in marks:
            winning.update(line)
    return frozenset(winning)


@cache
def _grid(board: str) -> Grid:
    winning = _winning_indexes(board)
    cells: list[Piece | str] = []
    for index, mark in enumerate(board):
        if mark == _EMPTY:
            cells.append(mark)
        else:
            cells.append(Piece(mark, shape=_SHAPES[mark], marked=index in winning))
    return Grid([cells[:3], cells[3:6], cells[6:]], rows=_ROWS, columns=_COLUMNS)


@cache
def _value(board: str, move: str, seat: int) -> int:
    """
    Return what a move is worth to `seat`, if both sides play their best from then on.

    A tie is 0 and a win is above 0. The sooner the win comes, the more it is worth.
    """
    board = _after_move(board, move, seat)
    replies = _empty_cells(board)
    if _winning_indexes(board):
        return 1 + len(replies)
    opponent = 1 - seat
    return -max((_value(board, reply, opponent) for reply in replies), default=0)

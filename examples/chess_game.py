"""
Chess, with the rules of the chess package: pip install chess

That package is under the GPL, which also binds a program that is distributed with it.
"""

import chess

from twisted_games import Grid, Illegal, Piece, Rules


class Chess(Rules, title="Chess"):
    """Move as in e2e4, or Nf3. To promote, add the piece: e7e8q"""

    name = "chess"
    perfect_information = True

    def setup(self) -> None:
        self.board = chess.Board()

    def legal_moves(self, seat: int) -> list[str]:
        return [spelled(move) for move in self.board.legal_moves]

    def parse(self, seat: int, text: str) -> str:
        for move in self.board.legal_moves:
            if text.lower() in (move.uci(), spelled(move)):
                return spelled(move)
        try:
            move = self.board.parse_san(text)
        except ValueError:
            move = chess.Move.null()
        if not move:
            raise Illegal(f"{text} is not a legal move.")
        return spelled(move)

    def play(self, seat: int, move: str) -> None:
        self.board.push_uci(move.replace(" knight", "n").replace(" ", "")[:5])
        if not self.board.halfmove_clock:
            # No earlier position can come again, and a short past is quick to copy.
            self.board.clear_stack()
        outcome = self.board.outcome()
        if outcome is not None:
            self.announce(outcome.termination.name.replace("_", " ").capitalize() + ".")
            self.finish(winners=[] if outcome.winner is None else [seat])
        elif self.board.is_check():
            self.announce("Check.")
        self.next_turn()

    def view(self, seat: int | None) -> Grid:
        step = -1 if seat == 1 else 1
        files, ranks = "abcdefgh"[::step], "87654321"[::step]
        cells = [[self.at(file + rank) for file in files] for rank in ranks]
        return Grid(cells, rows=ranks, columns=files, style="checkered")

    def at(self, name: str) -> Piece | str:
        square = chess.parse_square(name)
        if piece := self.board.piece_at(square):
            checked = self.board.is_check() and square == self.board.king(
                self.board.turn
            )
            return Piece(piece.unicode_symbol(), marked=checked)
        return "."


def spelled(move: chess.Move) -> str:
    becomes = f" {chess.piece_name(move.promotion)}" if move.promotion else ""
    return move.uci()[:4] + becomes

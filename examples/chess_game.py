"""
Chess, with the rules of the chess package: pip install chess

That package is under the GPL, which also binds a program that is distributed with it.
"""

import re

import chess

from twisted_games import Grid, Illegal, Piece, Prompt, Rules, Seats

COLOURS = (chess.WHITE, chess.BLACK)
#: Castling is listed as the king's move.
CASTLINGS = {
    "e1g1": "kingside",
    "e8g8": "kingside",
    "e1c1": "queenside",
    "e8c8": "queenside",
}
SEATS = Seats(
    pieces=[
        Piece("♔", image="white_king.svg", label="White"),
        Piece("♚", image="black_king.svg", label="Black"),
    ]
)


class Chess(Rules, images="chess_pieces"):
    """
    Checkmate your opponent's king: attack it so that it has no escape.

    To type a move, write e2e4 or Nf3. To promote, add the piece: e7e8q

    You may claim a draw, with the move "draw", when a position stands for the third
    time, or after fifty moves each with no capture and no pawn's move. You may also
    claim it when your next move would bring that about.

    If your time runs out you lose, unless your opponent has too few pieces to mate.
    """

    name = "chess"
    title = "Chess"
    perfect_information = True

    def setup(self) -> None:
        self.board = chess.Board()
        #: Looking for a third repetition is slow, so it waits for a second.
        self.has_repeated = False

    def legal_moves(self, seat: int) -> list[str]:
        moves = [spelled(move) for move in self.board.legal_moves]
        if self.grounds_for_draw():
            moves.append("draw")
        return moves

    def grounds_for_draw(self) -> str | None:
        if self.board.can_claim_fifty_moves():
            return "the fifty-move rule"
        if self.has_repeated and self.board.can_claim_threefold_repetition():
            return "threefold repetition"
        return None

    def parse(self, seat: int, text: str) -> str:
        if text.lower() == "draw":
            if not self.grounds_for_draw():
                raise Illegal("There is no draw to claim. To offer one, use /DRAW.")
            return "draw"
        for move in self.board.legal_moves:
            if text.lower() in (move.uci(), spelled(move)):
                return spelled(move)
        for reading in readings(text):
            try:
                move = self.board.parse_san(reading)
            except chess.AmbiguousMoveError:
                raise Illegal(f"{text} fits two pieces. Name both squares.") from None
            except ValueError:
                continue
            if move != chess.Move.null():
                return spelled(move)
        raise Illegal(f"{text} is not a legal move.")

    def play(self, seat: int, move: str) -> None:
        if move == "draw":
            grounds = self.grounds_for_draw()
            self.announce(f"{self.names[seat]} claims a draw by {grounds}.")
            self.finish()
            return
        if move in CASTLINGS and self.board.is_castling(chess.Move.from_uci(move)):
            self.announce(f"{self.names[seat]} castles {CASTLINGS[move]}: {move}.")
        self.move_piece(move)
        outcome = self.board.outcome()
        if outcome is not None:
            reason = outcome.termination.name.replace("_", " ").capitalize()
            self.announce(f"{reason}.")
            self.finish(winners=[] if outcome.winner is None else [seat])
        elif self.board.is_check():
            self.announce("Check.")
        self.next_turn()

    def move_piece(self, move: str) -> None:
        squares, _, promotion = move.partition(" ")
        if promotion:
            squares += chess.piece_symbol(chess.PIECE_NAMES.index(promotion))
        self.board.push_uci(squares)
        if self.board.halfmove_clock == 0:
            # No earlier position can come again, and a short past is quick to copy.
            self.board.clear_stack()
            self.has_repeated = False
        elif self.board.is_repetition(2):
            self.has_repeated = True

    def on_out_of_time(self, seat: int) -> None:
        opponent = 1 - seat
        if self.board.has_insufficient_material(COLOURS[opponent]):
            self.announce(f"{self.names[opponent]} cannot mate, so it is a draw.")
            self.finish()
        else:
            self.on_leave(seat)

    def view(self, seat: int | None) -> list[Grid | Prompt | Seats]:
        files = "abcdefgh"
        ranks = "87654321"
        if seat == 1:  # Black sees the board from the other side.
            files = files[::-1]
            ranks = ranks[::-1]
        cells = [[self.cell(file + rank) for file in files] for rank in ranks]
        board = Grid(cells, rows=ranks, columns=files, style="checkered")
        if grounds := self.grounds_for_draw():
            return [board, SEATS, Prompt(f"Move, or claim a draw by {grounds}.")]
        return [board, SEATS]

    def cell(self, name: str) -> Piece | str:
        square = chess.parse_square(name)
        piece = self.board.piece_at(square)
        if piece is None:
            return "."
        is_movers_king = square == self.board.king(self.board.turn)
        is_in_check = is_movers_king and self.board.is_check()
        return Piece(piece.unicode_symbol(), image=image_of(piece), marked=is_in_check)


def image_of(piece: chess.Piece) -> str:
    """The name of its file, such as "white_knight.svg"."""
    colour = chess.COLOR_NAMES[piece.color]
    return f"{colour}_{chess.piece_name(piece.piece_type)}.svg"


def spelled(move: chess.Move) -> str:
    """The move as it is listed: "e2e4", or "e7e8 queen"."""
    squares = move.uci()[:4]
    if move.promotion:
        return f"{squares} {chess.piece_name(move.promotion)}"
    return squares


def readings(text: str) -> list[str]:
    """
    What `text` may mean in algebraic notation, with the likeliest first.

    Only the letter b names both a piece and a file. So bxc3 is a pawn's move if a
    pawn can make it, and otherwise a bishop's. Bxc3 is always a bishop's.
    """
    lower = text.lower()
    if lower.startswith(("o", "0")):
        return [text.upper()]
    if re.match("B[a-hx]", text.capitalize()) and text.startswith("B"):
        return [text, text.capitalize()]
    if re.match("b[1-8][-x]?[a-h]", lower):  # It starts from a square, as b2c3 does.
        return [text, lower]
    return [text, lower, text.capitalize()]

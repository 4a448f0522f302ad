"""
The moves that a `Row` with `pick` spells.

Such a move is the row's own `move` and then those of the selected pieces, as in
"pass 2C QS". A game lists each selection in one order, but a player may type any order.
"""

from collections.abc import Callable, Sequence

from twisted_games.engine.plain_text import Block
from twisted_games.engine.rules import find_move


def picked(text: str, row: Block) -> list[list[str]] | None:
    """
    Return the pieces of `row` that `text` selects, or None if it is no valid selection.

    Each piece is given as the words of its move. They are sorted and in lower case, so
    two texts that select the same pieces have equal results.
    """
    words = _words(text)
    prefix = _words(row["move"])
    if words[: len(prefix)] != prefix:
        return None
    del words[: len(prefix)]

    unselected = [_words(piece.get("move", "")) for piece in row["row"]]
    selected = []
    while words:
        fitting = [
            piece for piece in unselected if piece and words[: len(piece)] == piece
        ]
        if not fitting:
            return None
        longest = max(fitting, key=len)
        selected.append(longest)
        unselected.remove(longest)
        del words[: len(longest)]
    return sorted(selected) if len(selected) in row["pick"] else None


def in_listed_order(
    text: str, moves: Sequence[str], view: Callable[[], list[Block]]
) -> str:
    """
    Return the listed move that selects the same pieces as `text`, or else `text`.

    `view` gives the mover's blocks, which are seldom needed.
    """
    if " " not in text or not moves or find_move(text, moves) is not None:
        return text
    for block in view():
        wanted = picked(text, block) if "pick" in block else None
        if wanted is None:
            continue
        for move in moves:
            if picked(move, block) == wanted:
                return move
    return text


def _words(text: str) -> list[str]:
    return text.casefold().split()

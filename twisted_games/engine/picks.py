"""The moves that a row with `pick` spells."""

from twisted_games.engine.plain_text import Block
from twisted_games.engine.rules import find_move
from twisted_games.events import State


def picked(text: str, row: Block) -> list[list[str]] | None:
    """The words of each piece that `text` names, sorted. None if it is no such pick."""
    words, start = text.casefold().split(), row["move"].casefold().split()
    if words[: len(start)] != start:
        return None
    del words[: len(start)]
    left, found = [piece.get("move", "").casefold().split() for piece in row["row"]], []
    while words:
        fitting = [piece for piece in left if piece and words[: len(piece)] == piece]
        if not fitting:
            return None
        found.append(piece := max(fitting, key=len))
        left.remove(piece)
        del words[: len(piece)]
    return sorted(found) if len(found) in row["pick"] else None


def in_order(text: str, state: State) -> str:
    """The listed move that is `text` but for the order of a pick, or else `text`."""
    if state.moves and find_move(text, state.moves) is None:
        for row in state.view:
            if "pick" in row and (wanted := picked(text, row)) is not None:
                for move in state.moves:
                    if picked(move, row) == wanted:
                        return move
    return text

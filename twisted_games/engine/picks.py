"""The moves that a row with `pick` spells."""

from collections import Counter

from twisted_games.engine.plain_text import Block
from twisted_games.engine.rules import find_move
from twisted_games.events import State


def picked(text: str, row: Block) -> str | None:
    """The move that the row would send for `text`, which may be in any order."""
    words, start = text.casefold().split(), row["move"].casefold().split()
    if words[: len(start)] != start:
        return None
    wanted, moves = Counter(words[len(start) :]), []
    for piece in row["row"]:
        needs = Counter(piece.get("move", "").casefold().split())
        if needs and needs <= wanted:
            wanted -= needs
            moves.append(piece["move"])
    if wanted or len(moves) not in row["pick"]:
        return None
    return " ".join(filter(None, [row["move"], *moves]))


def in_order(text: str, state: State) -> str:
    """The listed move that is `text` but for the order of a pick, or else `text`."""
    if state.moves and find_move(text, state.moves) is None:
        for row in state.view:
            if "pick" in row and (wanted := picked(text, row)) is not None:
                for move in state.moves:
                    if sorted(move.split()) == sorted(wanted.split()):
                        return move
    return text

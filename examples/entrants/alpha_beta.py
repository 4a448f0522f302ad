"""
An entrant for any game for two that has perfect information and lists its moves.

It searches one move deep, then two, and so on until its time is up.
"""

from math import inf
from time import monotonic

#: How long it thinks about a move. The default clock would allow nearly 5 seconds.
SECONDS = 0.05
DEEPEST = 40


def choose(state):
    """Return the best move of the deepest search that ends in time."""
    deadline = monotonic() + SECONDS
    move = state.moves[0]
    try:
        for depth in range(1, DEEPEST):
            _, move = search(state.position, state.seat, depth, -inf, inf, deadline)
    except TimeoutError:
        pass
    return move


def search(position, me, depth, alpha, beta, deadline):
    """
    Return what the position is worth to `me`, and the best move in it.

    Elsewhere, `me` is already sure of `alpha`, and the opponent can hold it to `beta`.
    """
    if monotonic() > deadline:
        raise TimeoutError
    if not position.to_move:
        return result(position, me) * (2 + depth), None  # A sooner win is better.
    # The position says whose turn it is, since a seat may move twice in a row.
    seat = me if me in position.to_move else position.to_move[0]
    if depth == 0 or not position.moves(seat):
        return estimate(position, me), None

    best = None
    for move in position.moves(seat):
        later = position.after(move, seat)
        value, _ = search(later, me, depth - 1, alpha, beta, deadline)
        if seat == me and value > alpha:
            alpha = value
            best = move
        elif seat != me and value < beta:
            beta = value
            best = move
        if alpha >= beta:
            break  # One of the two would never let the match come here.
    return (alpha if seat == me else beta), best


def result(position, me):
    """1 for a win, -1 for a loss, and 0 for a tie."""
    if len(position.winners) != 1:
        return 0
    return 1 if me in position.winners else -1


def estimate(position, me):
    """From -1 to 1, by the game's own guess at the chance that `me` wins."""
    if hasattr(position.rules, "on_evaluate"):
        return 2 * position.rules.on_evaluate(me) - 1
    return 0

"""An entrant for Connect Four: the free column nearest the middle."""


def choose(state):
    """Return one of `state.moves`, which are the free columns from "1" to "7"."""
    return min(state.moves, key=lambda column: abs(int(column) - 4))

"""An entrant for Connect Four: the free column nearest the middle."""


def choose(state):
    return min(state.moves, key=lambda column: abs(int(column) - 4))

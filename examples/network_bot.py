"""Plays Connect Four against a server's easy bot: python network_bot.py [PORT]"""

import sys

from twisted_games.bot import Bot, BotState


def choose(state: BotState) -> str:
    """The free column nearest the middle."""
    return min(state.moves, key=lambda column: abs(int(column) - 4))


port = int(sys.argv[1]) if sys.argv[1:] else 4000
print(Bot("connect4", choose).play("localhost", port, against="easy"))

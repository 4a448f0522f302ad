"""
Write a turn-based game's rules in one small class and get a whole server.

This module has what a game's author needs. To read the server's source, follow a move:

    protocols/connection.py   cuts a socket's bytes into lines
    protocols/native.py       turns a line into a command, and events into lines
    server/sessions.py        passes on one command at a time, and delivers events
    server/hub.py             applies, commits and delivers. Begin here.
    lobby/dispatch.py         finds the player, and the command's handler
    lobby/referee.py          finds the player's match, and notes what to save and tell
    engine/match.py           calls the game's rules
    store/sqlite/store.py     saves
    transports/outlet.py      sends the lines

`service.py` puts those together, and `scheduler.py` shares long work out fairly.
"""

from twisted_games.engine.forms import Form
from twisted_games.engine.position import Position
from twisted_games.engine.rules import Illegal, Rules
from twisted_games.engine.views import (
    Data,
    Grid,
    Picture,
    Piece,
    Prompt,
    Row,
    Seats,
    Table,
)

__all__ = [
    "Data",
    "Form",
    "Grid",
    "Illegal",
    "Picture",
    "Piece",
    "Position",
    "Prompt",
    "Row",
    "Rules",
    "Seats",
    "Table",
]
